//! One mover's choice, with one neighbour on open ground.

use super::*;
use crate::host::testing::TestWorld;

const SPEED: f32 = 3.0;

fn going(direction: Vec2, taken_by: u32) -> AvoidanceState {
    AvoidanceState {
        velocity: direction * SPEED,
        preferred_velocity: direction * SPEED,
        path_direction: direction,
        right_of_way: RightOfWay { since: Tick::default(), taken_by },
        ..AvoidanceState::default()
    }
}

/// The velocity that a mover chooses with a neighbour this far ahead of it along X.
fn choice(own: &AvoidanceState, theirs: Option<&AvoidanceState>, gap: f32) -> Vec2 {
    let mut world = TestWorld::default();
    world.add(0, [0.0; 3]);
    world.view(0, |view| {
        let other = Neighbour {
            size: std::cmp::Ordering::Equal,
            slot: 1,
            offset: Vec2::X * (gap + 2.0 * view.me.shape.radius),
            direction: Vec2::X,
            gap,
            velocity: theirs.map_or(Vec2::ZERO, |theirs| theirs.velocity),
            is_enemy: false,
            is_bypassed: false,
            is_chased: false,
            avoidance: theirs,
        };
        let mut state = *own;
        let mut avoidance =
            Avoidance { before: own, state: &mut state, max_speed: SPEED, horizon: 9.0, is_blocked: false };
        avoidance.steer(&[other], |velocity| velocity, view)
    })
}

#[test]
fn of_two_who_meet_only_the_one_without_the_right_of_way_turns_aside() {
    let oncoming = going(-Vec2::X, 5);
    assert_eq!(choice(&going(Vec2::X, 6), Some(&oncoming), 2.0), Vec2::X * SPEED);
    assert!(choice(&going(Vec2::X, 4), Some(&oncoming), 2.0).y.abs() > 0.5);
}

#[test]
fn a_body_that_will_not_give_way_is_gone_round_whatever_the_right_of_way() {
    let velocity = choice(&going(Vec2::X, u32::MAX), None, 1.0);
    assert!(velocity.y.abs() > 0.5 && velocity.x > 1.0, "{velocity}");
}

#[test]
fn a_mover_queues_behind_its_own_stream() {
    let own = going(Vec2::X, 1);
    let held_up = AvoidanceState { velocity: Vec2::ZERO, ..own };
    assert_eq!(choice(&own, Some(&own), 0.5), own.velocity);
    assert_eq!(choice(&own, Some(&held_up), 0.1), Vec2::ZERO);
}

#[test]
fn two_who_overlap_move_apart() {
    let idle = AvoidanceState::default();
    assert!(choice(&idle, Some(&idle), -0.1).x < -0.5);
}
