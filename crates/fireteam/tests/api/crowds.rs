//! Agents in each other's way.

use fireteam::nav::Volume;
use fireteam::{ActorDef, MoveResult};
use glam::Vec3;

use crate::game::BLUE;
use crate::yard::{Yard, at, bake, doorway};

#[test]
fn an_exactly_head_on_pair_passes_in_the_open_and_in_a_corridor_for_one() {
    for (solids, seconds) in [(&[][..], 5.2), (&doorway(0.9, 6.0), 11.0)] {
        let mut yard = Yard::new("", bake(solids));
        let pair = [-8.0, 8.0].map(|x| yard.send(at(x, 0.0), at(-x, 0.0)));
        yard.until(seconds, |yard| pair.iter().all(|agent| yard.results(*agent) == [MoveResult::Arrived]));
        assert!(yard.closest > 0.59);
    }
}

#[test]
fn agents_that_are_spawned_on_one_point_separate_and_come_to_rest() {
    for count in [2, 12] {
        let mut yard = Yard::new("", bake(&[]));
        (0..count).for_each(|_| _ = yard.add("walker", at(3.0, 3.0)));
        yard.run(3.0);
        yard.closest = f32::INFINITY;
        yard.run(0.2);
        assert!(
            yard.closest > 0.58 && yard.agents.iter().all(|agent| yard.ai.intent(*agent).unwrap().velocity == [0.0; 3]),
            "{count}"
        );
    }
}

#[test]
fn an_idle_agent_is_walked_round_if_there_is_room_and_steps_out_of_a_doorway_if_not() {
    for (solids, stays) in [(&[][..], true), (&doorway(1.0, 1.0), false)] {
        let mut yard = Yard::new("", bake(solids));
        let (idler, runner) = (yard.add("walker", Vec3::ZERO), yard.send(at(-8.0, 0.0), at(8.0, 0.0)));
        assert_eq!(yard.finish(runner, 6.5), MoveResult::Arrived);
        assert!(
            (yard.position(idler) == Vec3::ZERO) == stays && yard.position(idler).length() < 3.0 && yard.closest > 0.59
        );
    }
}

#[test]
fn someone_who_will_not_give_way_is_walked_round_or_reported() {
    for (solids, result) in [(&[][..], MoveResult::Arrived), (&doorway(1.0, 1.0), MoveResult::Stuck)] {
        let mut yard = Yard::new("", bake(solids));
        yard.ai.add_actor(ActorDef::new(BLUE)).unwrap();
        let runner = yard.send(at(-8.0, 0.0), at(8.0, 0.0));
        assert_eq!(yard.finish(runner, 6.5), result);
    }
}

#[test]
fn many_who_are_sent_to_one_point_gather_round_it_and_rest() {
    let mut yard = Yard::new("", bake(&[]));
    (0..20u8).for_each(|n| _ = yard.walker(at(-10.0, f32::from(n) - 10.0), at(5.0, 0.0)));
    yard.run(12.0);
    let places = |yard: &Yard| Vec::from_iter(yard.agents.iter().map(|agent| yard.position(*agent)));
    let before = places(&yard);
    yard.run(3.0);
    assert!(
        places(&yard)
            .iter()
            .zip(before)
            .all(|(now, then)| now.distance(at(5.0, 0.0)) < 4.0 && now.distance(then) < 0.1),
        "{:?}",
        places(&yard)
    );
}

fn streams(door: f32, tick_rate: u32) -> (Yard, Vec<Vec3>) {
    let (mut yard, mut goals) = (Yard::at_rate("", bake(&doorway(door, 0.4)), tick_rate), Vec::new());
    for n in 0..100u8 {
        let (side, row, z) =
            (if n < 50 { 1.0 } else { -1.0 }, f32::from(n / 10 % 5) * 1.4, f32::from(n % 10) * 1.4 - 6.3);
        goals.push(at(-side * (11.0 - row), z));
        yard.walker(at(side * (4.0 + row), z), goals[usize::from(n)]);
    }
    (yard, goals)
}

#[test]
fn opposing_streams_get_through_a_door_and_nobody_overlaps() {
    for (door, tick_rate, seconds) in [(1.5, 60, 35.0), (1.0, 60, 55.0), (1.5, 20, 55.0)] {
        let (mut yard, goals) = streams(door, tick_rate);
        yard.until(seconds, |yard| {
            yard.agents.iter().zip(&goals).all(|(agent, goal)| yard.position(*agent).distance(*goal) < 0.6)
        });
        assert!(yard.closest > 0.59, "{door} m at {tick_rate} Hz: {}", yard.closest);
    }
}

#[test]
fn a_crowd_is_the_same_on_any_threads_and_after_a_rollback_over_an_obstacle() {
    let play = |threads, rolls_back: bool| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (mut yard, _) = streams(1.5, 60);
            for second in 0..4u8 {
                let (snapshot, x) = (yard.ai.snapshot().unwrap(), f32::from(second) * 2.0 + 1.5);
                for is_rehearsal in [true, false].into_iter().skip(usize::from(!rolls_back)) {
                    yard.ai
                        .navigation_mut()
                        .unwrap()
                        .add_obstacle(Volume::new([x, 0.0, 3.0], [x + 0.5, 2.0, 4.0]))
                        .unwrap();
                    yard.run(1.0);
                    if is_rehearsal {
                        yard.ai.restore(&snapshot).unwrap();
                    }
                }
            }
            yard.ai.state_hash()
        })
    };
    assert!(play(1, false) == play(3, false) && play(1, false) == play(1, true));
}

#[test]
fn a_steady_step_of_patrols_allocates_nothing() {
    let mut yard = Yard::new("", bake(&doorway(3.0, 0.4)));
    for z in (0..12u8).map(|n| f32::from(n) - 6.0) {
        let walker = yard.add("walker", at(-4.0, z));
        yard.ai.set_patrol(walker, [at(-4.0, z), at(4.0, -z)]).unwrap();
    }
    yard.run(120.0);
    let mut allocations = 0;
    for _ in 0..900 {
        allocations += allocation_counter::measure(|| yard.ai.step(&mut yard.level)).count_total;
        yard.step_with(|_, to| to);
    }
    assert_eq!(allocations, 0);
}

#[test]
fn opposing_streams_form_lanes_in_a_corridor_for_two() {
    let mut yard = Yard::new("", bake(&doorway(1.6, 10.0)));
    for (side, n) in [-1.0, 1.0].into_iter().flat_map(|side| (0..6u8).map(move |n| (side, f32::from(n)))) {
        yard.send(at(side * (6.0 + n), 0.0), at(-side * 10.0, n * 1.5 - 4.0));
    }
    // Taking turns would need twice as long.
    yard.until(9.0, |yard| yard.agents.iter().all(|agent| yard.results(*agent) == [MoveResult::Arrived]));
    assert!(yard.closest > 0.59);
}

#[test]
fn a_file_that_sets_off_together_does_not_swerve() {
    let mut yard = Yard::new("", bake(&[]));
    let file = [-6.0, -7.0, -8.0].map(|x| yard.send(at(x, 0.0), at(x + 15.0, 0.0)));
    for _ in 0..30 {
        yard.run(0.1);
        assert!(file.iter().all(|agent| yard.position(*agent).z.abs() < 0.05));
    }
}

#[test]
fn one_who_stands_at_its_goal_in_a_corridor_lets_another_by_and_goes_back() {
    let mut yard = Yard::new("", bake(&doorway(1.1, 8.0)));
    let (runner, stander) = (yard.send(at(-8.0, 0.0), at(8.0, 0.0)), yard.walker(Vec3::ZERO, Vec3::ZERO));
    assert_eq!(yard.finish(runner, 9.0), MoveResult::Arrived);
    yard.until(6.0, |yard| yard.position(stander).length() < 0.5);
}
