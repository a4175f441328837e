//! Recordings.

use std::sync::atomic::{AtomicBool, Ordering};

use fireteam::node::{Condition, Context, Params};
use fireteam::record::{Recording, ReplayError};
use fireteam::tactics::{BattleDef, Choice};
use fireteam::{ActorDef, Ai, AiDef, Event, Level, Library, Notice, Report};

use crate::game::{RED, library, walls};
use crate::saves::post;
use crate::tactics::battle;

fn through_a_file(recording: &Recording) -> Recording {
    Recording::from_bytes("a", &recording.to_bytes()).unwrap()
}

/// The last hash, and all that happened.
fn play(recording: &Recording) -> (u64, Vec<Report>) {
    let (mut replay, mut reports) = (recording.replay(Library::builder(), BattleDef::default()).unwrap(), Vec::new());
    while replay.step().unwrap() {
        reports.extend(replay.reports());
    }
    (replay.state_hash(), reports)
}

#[test]
fn a_fight_replays_from_the_middle_through_refusals_rollbacks_and_a_reload() {
    let ((mut ai, [guard, gun, hero]), mut reports) = (post(), Vec::new());
    let (mut level, snapshot) = (walls(&[([-1.0, 0.0, -4.0], [1.0, 3.0, -3.0])]), ai.snapshot().unwrap());
    ai.start_recording().unwrap();
    for tick in 0..300u16 {
        ai.set_position(hero, [4.0 - f32::from(tick) / 30.0, 0.0, -6.0]).unwrap();
        match tick {
            50 => ai.restore(&snapshot).unwrap(),
            90 => assert!(ai.set_position(gun, [f32::NAN; 3]).is_err()),
            120 => ai.notify(gun, Notice::new("took-hit").by(hero).kind("Veteran")).unwrap(),
            150 => ai.remove(guard).unwrap(),
            160 => _ = ai.reload(library("agent late extends=turret")).unwrap(),
            170 => _ = ai.add_agent("late", ActorDef::new(RED)).unwrap(),
            _ => {}
        }
        ai.step(&mut level);
        reports.extend(ai.events().iter().map(Event::report));
    }
    let recording = through_a_file(&ai.stop_recording().unwrap());
    assert!(reports.iter().any(|report| report.kind == "lost-sight"));
    assert_eq!(Vec::from_iter(recording.events().map(|(_, report)| report)), reports);
    assert_eq!(play(&recording), (ai.state_hash(), reports));
}

#[cfg(feature = "bake")]
mod navigation {
    use fireteam::nav::{DoorDef, LinkDef, LinkKind, Volume};

    use super::{play, through_a_file};
    use crate::yard::{Yard, at, bake, wall};

    fn assert_replays(mut yard: Yard) {
        let recording = through_a_file(&yard.ai.stop_recording().unwrap());
        assert_eq!(play(&recording).0, yard.ai.state_hash());
    }

    fn crate_at(x: f32) -> Volume {
        Volume::new([x, 0.0, -1.0], [x + 1.0, 2.0, 1.0])
    }

    #[test]
    fn a_rollback_across_a_change_of_navigation_replays() {
        let mut yard = Yard::new("", bake(&[]));
        let without = fireteam::Ai::new(yard.ai.library().clone(), Default::default()).snapshot().unwrap();
        yard.walker(at(-8.0, 0.0), at(8.0, 0.0));
        yard.ai.start_recording().unwrap();
        yard.run(0.3);
        let open = yard.ai.snapshot().unwrap();
        yard.ai.set_navigation(bake(&[wall([0.0, 1.0], [-6.0, 6.0])])).unwrap();
        yard.run(0.3);
        let walled = yard.ai.snapshot().unwrap();
        for snapshot in [&open, &walled, &open] {
            yard.ai.navigation_mut().unwrap().add_obstacle(crate_at(-3.0)).unwrap();
            yard.ai.restore(snapshot).unwrap();
            yard.run(0.3);
        }
        yard.ai.restore(&without).unwrap();
        yard.ai.step(&mut yard.level);
        yard.ai.restore(&walled).unwrap();
        yard.run(0.3);
        assert_replays(yard);
    }

    #[test]
    fn every_kind_of_edit_to_the_navigation_replays() {
        let mut yard = Yard::new("", bake(&[]));
        yard.walker(at(-8.0, 0.0), at(8.0, 0.0));
        yard.ai.start_recording().unwrap();
        let navigation = yard.ai.navigation_mut().unwrap();
        let obstacle = navigation.add_obstacle(crate_at(0.0)).unwrap();
        let [from, to] = [-2.0, 3.0].map(|x| navigation.add_waypoint(at(x, 0.0)).unwrap());
        let link = navigation.add_link(LinkDef::new(LinkKind::Walk, from, to)).unwrap();
        let door = navigation.add_door(&DoorDef::new(at(5.0, 5.0), at(7.0, 5.0))).unwrap();
        yard.run(0.2);
        let navigation = yard.ai.navigation_mut().unwrap();
        navigation.move_obstacle(obstacle, crate_at(-1.0)).unwrap();
        navigation.set_link_enabled(link, false).unwrap();
        navigation.set_device_enabled(door, false).unwrap();
        navigation.update(1);
        yard.run(0.2);
        let tiles = yard.ai.navigation_mut().unwrap().unload_tiles(crate_at(6.0)).unwrap();
        yard.run(0.2);
        let navigation = yard.ai.navigation_mut().unwrap();
        navigation.load_tiles(&tiles).unwrap();
        navigation.remove_obstacle(obstacle).unwrap();
        navigation.update(usize::MAX);
        yard.run(0.2);
        *yard.ai.navigation_mut().unwrap() = bake(&[wall([0.0, 1.0], [-6.0, 6.0])]);
        yard.run(0.2);
        yard.ai.navigation_mut().unwrap().add_obstacle(crate_at(4.0)).unwrap();
        assert_replays(yard);
    }

    #[test]
    fn an_edit_to_the_navigation_is_recorded_as_the_change_alone() {
        let mut navigation = bake(&[]);
        for x in -4..4 {
            navigation.add_obstacle(crate_at(2.5 * x as f32)).unwrap();
        }
        navigation.update(usize::MAX);
        // These are far more than deflating can find again in the last copy.
        let mut random = fastrand::Rng::with_seed(crate::game::seed());
        let waypoints = Vec::from_iter((0..3000).map(|_| {
            let [x, y, z] = [(); 3].map(|()| 100.0 + 50.0 * random.f32());
            navigation.add_waypoint([x, y, z]).unwrap()
        }));
        let link = navigation.add_link(LinkDef::new(LinkKind::Walk, waypoints[0], waypoints[1])).unwrap();
        let size_after = |edits: usize| {
            let mut yard = Yard::new("", navigation.clone());
            yard.ai.start_recording().unwrap();
            for edit in 0..edits {
                yard.ai.navigation_mut().unwrap().set_link_enabled(link, edit % 2 == 1).unwrap();
                yard.step_with(|_, to| to);
            }
            yard.ai.stop_recording().unwrap().to_bytes().len()
        };
        let each = (size_after(101) - size_after(1)) / 100;
        assert!(each < 100, "{each} bytes for each edit");
    }
}

#[test]
fn a_battle_replays_with_a_humans_choices() {
    let (mut battle, units) = battle(&["r..*..b", "r.....b"], "", "teamwork", BattleDef::default());
    let mut recording = Recording::of_battle(&battle, 4);
    battle.answer(Choice::Unit(units[2])).unwrap();
    while !battle.is_over() {
        recording.step_battle(&mut battle);
    }
    assert_eq!(play(&through_a_file(&recording)).0, battle.state_hash());
}

static MOON: AtomicBool = AtomicBool::new(false);

/// It breaks the rules, by reading a global.
struct FullMoon;

impl Condition for FullMoon {
    fn load(_: &mut Params) -> Self {
        Self
    }

    fn holds(&self, _: &Context) -> bool {
        MOON.load(Ordering::Relaxed)
    }
}

#[test]
fn a_replay_names_the_first_tick_and_agent_that_differ() {
    let nodes = Library::builder().presets().condition::<FullMoon>("full-moon");
    let library =
        nodes.clone().source("a", "agent wolf { brain { wait 0.5; when full-moon { hold } } }").build().unwrap();
    let mut ai = Ai::new(library, AiDef::default());
    let [_, wolf] = ["turret", "wolf"].map(|kind| ai.add_agent(kind, ActorDef::new(RED)).unwrap());
    ai.start_recording().unwrap();
    (0..60).for_each(|_| ai.step(&mut Level::default()));
    let recording = ai.stop_recording().unwrap();
    assert!(matches!(recording.replay(Library::builder(), BattleDef::default()), Err(ReplayError::Definitions(_))));
    MOON.store(true, Ordering::Relaxed);
    let mut replay = recording.replay(nodes, BattleDef::default()).unwrap();
    let error = (0..60).find_map(|_| replay.step().err()).unwrap();
    assert!(matches!(error, ReplayError::Diverged { tick: 31, actor, .. } if actor == Some(wolf)), "{error:?}");
}

#[test]
fn a_recording_of_the_first_version_has_its_events() {
    let recording = Recording::from_bytes("v1", include_bytes!("../samples/v1.ftrecord")).unwrap();
    let (_, shot) = recording.events().find(|(_, report)| report.kind == "fired").unwrap();
    assert_eq!((recording.name(shot.actor.unwrap()), shot.details.len()), (Some("gun"), 5));
    let replay = recording.replay(Library::builder(), BattleDef::default());
    assert!(matches!(replay, Err(ReplayError::OtherBehaviour(1))));
}

#[cfg(feature = "bake")]
#[test]
fn a_copy_of_a_recording_has_the_edits_made_since_the_last_step() {
    let mut yard = crate::yard::Yard::new("", crate::yard::bake(&[]));
    yard.ai.start_recording().unwrap();
    yard.ai.navigation_mut().unwrap().add_obstacle(fireteam::nav::Volume::new([0.0; 3], [1.0; 3])).unwrap();
    assert_eq!(yard.ai.recording().unwrap().to_bytes(), yard.ai.stop_recording().unwrap().to_bytes());
}
