//! Levels of detail.

use fireteam::nav::Traveller;
use fireteam::{ActorDef, Cast, EventKind, Level, Lod, MoveDef, MoveResult};
use glam::Vec3;

use crate::flight::aviary;
use crate::game::BLUE;
use crate::yard::{Yard, at, bake, doorway, wall, yard};

#[test]
fn a_distant_walker_keeps_to_the_mesh_and_arrives_whenever_its_detail_changes() {
    for every in [7, 41, u64::MAX] {
        let mut yard = Yard::new("", bake(&doorway(1.2, 1.0)));
        let (agent, exact) = (yard.send(at(-8.0, 9.0), at(8.0, 9.0)), Traveller::default().reach(0.0));
        yard.until(12.0, |yard| {
            yard.ai.set_lod(agent, [Lod::Distant, Lod::Full][(yard.ai.tick() / every % 2) as usize]).unwrap();
            let feet = yard.position(agent);
            let floor = yard.ai.navigation().unwrap().nearest_point(&exact, feet).unwrap().unwrap();
            assert!(Vec3::from(floor).with_y(0.0).distance(feet) < 0.02, "{feet}");
            !yard.results(agent).is_empty()
        });
        assert_eq!(yard.results(agent), [MoveResult::Arrived]);
    }
}

#[test]
fn a_distant_flyer_goes_round_a_wall_without_touching_it() {
    let solids = [wall([-0.2, 0.2], [-12.0, 5.0])];
    let (mut air, level) = (aviary("", &solids, 60), Level::new(&yard(&solids)));
    let flyer = air.add("wings", Vec3::new(-6.0, 1.0, 0.0));
    air.ai.set_lod(flyer, Lod::Distant).unwrap();
    air.ai.move_to(flyer, MoveDef::to([6.0, 1.0, 0.0])).unwrap();
    air.until(15.0, |air| {
        assert!(!level.blocks(&Cast::sphere(air.position(flyer), air.position(flyer), 0.29)));
        !air.results(flyer).is_empty()
    });
    assert_eq!(air.results(flyer), [MoveResult::Arrived]);
}

#[test]
fn a_distant_rifleman_still_fights_in_far_fewer_turns() {
    let [(full, _), (distant, shots)] = [Lod::Full, Lod::Distant].map(|lod| {
        let (mut yard, mut turns) = (Yard::new("", bake(&[])), 0);
        let rifleman = yard.add("rifleman", at(0.0, 10.0));
        yard.ai.add_actor(ActorDef::new(BLUE).at(at(2.0, -10.0))).unwrap();
        yard.ai.set_lod(rifleman, lod).unwrap();
        for _ in 0..900 {
            yard.step_with(|_, to| to);
            let stats = yard.ai.stats();
            turns += stats.looks + stats.thinks + stats.moves + stats.acts + stats.queries;
        }
        (turns, yard.events.iter().filter(|(_, kind)| matches!(kind, EventKind::Fired(_))).count())
    });
    assert!(full > 10 * distant && shots >= 8, "{full} {distant} {shots}");
}

#[test]
fn sleep_and_a_pause_each_stop_the_clock_until_both_are_over() {
    let mut yard = Yard::new("", bake(&[]));
    let walker = yard.walker(at(-8.0, 0.0), at(8.0, 0.0));
    yard.run(1.0);
    let place = yard.position(walker);
    yard.ai.set_lod(walker, Lod::Asleep).unwrap();
    yard.ai.set_paused(walker, true).unwrap();
    yard.ai.set_lod(walker, Lod::Full).unwrap();
    yard.run(10.0);
    yard.ai.set_lod(walker, Lod::Asleep).unwrap();
    yard.ai.set_paused(walker, false).unwrap();
    yard.run(10.0);
    assert_eq!(
        (yard.position(walker), yard.ai.stats(), yard.ai.velocity(walker)),
        (place, Default::default(), Ok([0.0; 3]))
    );

    let asleep = yard.ai.save().unwrap();
    yard.ai.set_alive(walker, false).unwrap();
    assert_eq!(yard.ai.lod(walker), Ok(Lod::Full));
    yard.ai.load("a", &asleep).unwrap();
    assert_eq!(yard.ai.lod(walker), Ok(Lod::Asleep));
    yard.ai.set_lod(walker, Lod::Full).unwrap();
    assert_eq!(yard.finish(walker, 5.0), MoveResult::Arrived);
}
