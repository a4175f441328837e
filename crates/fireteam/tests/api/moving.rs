//! One agent on the move.

use fireteam::nav::{AreaDef, BakeDef, LinkDef, LinkKind, Navigation, Volume};
use fireteam::{ActorDef, Budget, EventKind, Gait, Library, MoveDef, MoveResult};
use glam::Vec3;

use crate::game::{BLUE, RED, degrees};
use crate::yard::{Yard, at, bake, doorway, wall, yard};

const CHASER: &str = "agent chaser {
    move
    sight radius=40 half-angle=180
    brain { service pick-target { when has-target abort=none { move-toward target offset=2; cue state caught; hold } } }
}";

#[test]
fn it_goes_round_corners_at_its_gait_and_stops_on_the_spot_at_any_tick_rate() {
    let navigation = bake(&[wall([-3.0, -2.0], [-12.0, 4.0]), wall([2.0, 3.0], [-4.0, 12.0])]);
    for (tick_rate, gait, speed) in
        [(60, Gait::Run, 3.5), (10, Gait::Sprint, 6.0), (144, Gait::Walk, 1.5), (30, Gait::Crouch, 1.2)]
    {
        let mut yard = Yard::at_rate("", navigation.clone(), tick_rate);
        let agent = yard.add("legs", at(-8.0, 0.0));
        yard.ai.move_to(agent, MoveDef::to(at(8.0, 0.0)).gait(gait)).unwrap();
        let took = yard.until(30.0, |yard| {
            let place = yard.position(agent);
            let in_wall = |x: f32, z: f32| (place.x - x).abs() < 0.75 && place.z * z.signum() < 4.15;
            assert!(!in_wall(-2.5, 1.0) && !in_wall(2.5, -1.0), "{place}");
            !yard.results(agent).is_empty()
        });
        yard.run(1.0);
        assert!((24.5..28.0).contains(&((took - 0.3) * speed)), "{tick_rate}: {took}");
        assert!(yard.results(agent) == [MoveResult::Arrived] && yard.position(agent).distance(at(8.0, 0.0)) < 0.15);
        assert_eq!(yard.ai.intent(agent).unwrap().velocity, [0.0; 3]);
    }
}

#[test]
fn a_move_ends_once_and_says_why() {
    let mut yard = Yard::new("", bake(&doorway(0.0, 1.0)));
    let agent = yard.send(at(-8.0, 0.0), at(8.0, 0.0));
    assert_eq!(yard.finish(agent, 0.1), MoveResult::NoPath);
    assert!(yard.ai.explain(agent).unwrap().to_string().contains("nothing that it can use leads to the goal"));
    yard.ai.move_to(agent, MoveDef::to(at(8.0, 0.0)).or_partial()).unwrap();
    assert!(yard.finish(agent, 3.0) == MoveResult::NoPath && yard.position(agent).x > -1.0);

    yard.events.clear();
    // A body that never moves, and one that is thrown back as far as it gets.
    for share in [0.0, 1.0] {
        yard.ai.move_to(agent, MoveDef::to(at(-11.0, 11.0))).unwrap();
        for tick in 0..900 {
            yard.step_with(|from, to| from.lerp(to, if tick % 120 < 60 { share } else { -share }));
        }
    }
    for _ in 0..2 {
        yard.ai.move_to(agent, MoveDef::to(at(-11.0, -11.0))).unwrap();
        yard.run(0.2);
    }
    yard.ai.stun(agent, 1.0).unwrap();
    yard.run(0.1);
    assert_eq!(
        yard.results(agent),
        [MoveResult::Stuck, MoveResult::TimedOut, MoveResult::Aborted, MoveResult::Aborted]
    );
    assert!(
        !yard.ai.move_to(agent, MoveDef::to(at(-5.0, 0.0))).unwrap()
            && yard.ai.intent(agent).unwrap().velocity == [0.0; 3]
    );
}

#[test]
fn a_chase_repaths_only_when_it_matters_and_needs_little_budget() {
    let mut yard = Yard::new(CHASER, bake(&[wall([-1.0, 1.0], [-8.0, 8.0])]));
    yard.ai.set_budget(Budget::default().path_nodes(1)).unwrap();
    let chasers = [-3.0, 0.0, 3.0].map(|z| yard.add("chaser", at(-8.0, z)));
    let (prey, mut paths) = (yard.ai.add_actor(ActorDef::new(BLUE).at(at(8.0, 0.0))).unwrap(), 0);
    yard.until(12.0, |yard| {
        yard.ai.set_position(prey, at(8.0, 0.0) + at(yard.time().sin(), yard.time().cos() - 1.0) * 2.0).unwrap();
        paths += yard.ai.stats().paths;
        assert!(yard.ai.stats().paths <= 1);
        chasers.iter().all(|chaser| yard.results(*chaser) == [MoveResult::Arrived])
    });
    assert!(paths < 30, "{paths}");
}

#[test]
fn a_chase_ends_when_the_target_is_gone_or_in_water() {
    let pond = AreaDef::new("pond", 1.0).water().volume(Volume::new([8.0, -1.0, -12.0], [12.0, 1.0, 12.0]));
    let mut yard = Yard::new(CHASER, Navigation::bake(&yard(&[]), &BakeDef::default().area(pond)).unwrap());
    let (chaser, prey) =
        (yard.add("chaser", at(-10.0, 0.0)), yard.ai.add_actor(ActorDef::new(BLUE).at(at(7.0, 0.0))).unwrap());
    yard.run(1.0);
    yard.ai.set_position(prey, at(8.6, 0.0)).unwrap();
    assert_eq!(yard.finish(chaser, 0.3), MoveResult::NoPath);
    assert!(yard.ai.explain(chaser).unwrap().to_string().contains("in water"));
    yard.ai.set_position(prey, at(7.0, 0.0)).unwrap();
    yard.run(0.5);
    yard.ai.remove(prey).unwrap();
    assert_eq!(yard.finish(chaser, 0.1), MoveResult::TargetGone);
}

#[test]
fn it_strafes_while_it_watches_and_finishes_a_turn() {
    let kdl = "agent guard { move turn-rate=90; blackboard { position spot 8 0 0; position sight 0 1.6 900; position back 900 1.6 0 }
        brain { finish-rotation sight; cue state turned; parallel { move-to spot; aim-at sight }; hold } }";
    let mut yard = Yard::new(kdl, bake(&[]));
    let guard = yard.add("guard", at(-8.0, 0.0));
    let took = yard.until(3.0, |yard| yard.events.iter().any(|(_, kind)| matches!(kind, EventKind::Cue { .. })));
    assert!((took - 169.0 / 90.0).abs() < 0.1, "{took}");
    yard.run(2.0);
    let intent = yard.ai.intent(guard).unwrap();
    assert!(
        degrees(intent.facing, Vec3::Z) < 1.0
            && degrees(intent.aim, Vec3::Z) < 1.0
            && (intent.travel_angle + 90.0).abs() < 1.0
    );
    assert_eq!(intent.destination, Some([8.0, 0.0, 0.0]));
}

#[test]
fn it_crouches_for_a_low_roof_and_only_there() {
    let mut yard = Yard::new("", bake(&[([-1.0, 1.4, -12.0], [1.0, 3.0, 12.0])]));
    let agent = yard.send(at(-5.0, 0.0), at(5.0, 2.0));
    yard.until(8.0, |yard| {
        let (x, is_low) = (yard.position(agent).x.abs(), yard.ai.intent(agent).unwrap().gait == Gait::Crouch);
        assert!(if is_low { x < 2.1 } else { x > 1.2 }, "{x}");
        yard.results(agent) == [MoveResult::Arrived]
    });
}

#[test]
fn the_game_is_asked_to_take_it_across_a_link() {
    let mut navigation = bake(&doorway(0.0, 1.0));
    let [near, far] = [-0.7, 1.0].map(|x| navigation.add_waypoint(at(x, 4.0)).unwrap());
    navigation.add_link(LinkDef::new(LinkKind::Jump, near, far)).unwrap();
    for (answer, result) in
        [(Some(true), MoveResult::Arrived), (Some(false), MoveResult::Stuck), (None, MoveResult::TimedOut)]
    {
        let mut yard = Yard::new("", navigation.clone());
        let agent = yard.send(at(-8.0, 0.0), at(8.0, 0.0));
        yard.until(4.0, |yard| {
            matches!(yard.events[..], [(_, EventKind::LinkReached { kind: LinkKind::Jump, to: [1.0, _, 4.0], .. })])
        });
        yard.run(3.0);
        assert!(yard.position(agent).distance(at(-0.7, 4.0)) < 0.3);
        yard.ai.set_position(agent, at(1.0, 4.0)).unwrap();
        assert!(answer.is_none_or(|answer| yard.ai.finish_link(agent, answer).unwrap()));
        assert_eq!(yard.finish(agent, 15.0), result);
    }
}

#[test]
fn it_walks_a_graph_of_waypoints_and_can_be_redirected_between_two() {
    let mut navigation = Navigation::without_mesh(&BakeDef::default()).unwrap();
    let points = [at(0.0, 0.0), at(9.0, 0.0), at(9.0, 9.0)].map(|point| navigation.add_waypoint(point).unwrap());
    points.windows(2).for_each(|pair| _ = navigation.add_link(LinkDef::new(LinkKind::Walk, pair[0], pair[1])).unwrap());
    let mut yard = Yard::new("", navigation);
    let agent = yard.send(at(0.5, 0.5), at(9.0, 9.0));
    yard.until(5.0, |yard| yard.position(agent).z > 4.0);
    yard.ai.move_to(agent, MoveDef::to(at(0.0, 0.0))).unwrap();
    yard.until(9.0, |yard| yard.results(agent) == [MoveResult::Aborted, MoveResult::Arrived]);
    assert!(yard.position(agent).length() < 0.2);
}

#[test]
fn it_copes_with_pushes_teleports_and_falls() {
    let kdl =
        "agent jumper { move; blackboard { position spot 8 0 0 }; brain { wait-for-landing; move-to spot; hold } }";
    let mut yard = Yard::new(kdl, bake(&doorway(1.5, 1.0)));
    let agent = yard.add("jumper", at(-8.0, 0.0));
    yard.ai.set_airborne(agent, true).unwrap();
    yard.run(20.0);
    assert_eq!(yard.position(agent), at(-8.0, 0.0));
    yard.ai.set_airborne(agent, false).unwrap();
    (0..90).for_each(|_| yard.step_with(|_, to| (to + at(0.0, 0.1)).min(at(-0.6, 11.0))));
    yard.until(5.0, |yard| yard.position(agent).x > 4.0);
    yard.ai.set_position(agent, at(-2.0, -10.0)).unwrap();
    assert_eq!(yard.finish(agent, 6.5), MoveResult::Arrived);
}

#[test]
fn it_feels_its_way_round_a_wall_that_the_mesh_lacks_if_that_is_switched_on() {
    for (switch, result) in [("#true", MoveResult::Arrived), ("#false", MoveResult::Stuck)] {
        let mut yard = Yard::new(&format!("agent me {{ move adjust-from-walls={switch} }}"), bake(&[]));
        let agent = yard.add("me", at(-5.0, 0.0));
        yard.ai.move_to(agent, MoveDef::to(at(5.0, 0.0))).unwrap();
        for _ in 0..420 {
            yard.step_with(|from, to| if from.x <= 0.0 && to.z.abs() < 2.0 { to.with_x(to.x.min(0.0)) } else { to });
            if yard.position(agent).x == 0.0 {
                yard.ai.report_wall(agent, Vec3::NEG_X).unwrap();
            }
        }
        assert_eq!(yard.results(agent), [result]);
    }
}

#[test]
fn closing_a_route_reroutes_closing_all_reports_it_and_reopening_resumes() {
    let mut yard = Yard::new("", bake(&[[-12.0, -1.0], [1.0, 7.0], [9.0, 12.0]].map(|z| wall([-0.2, 0.2], z))));
    let (walker, door) =
        (yard.walker(at(-10.0, 0.0), at(8.0, 0.0)), |z: f32| Volume::new([-0.2, 0.0, z - 1.0], [0.2, 2.0, z + 1.0]));
    yard.run(0.5);
    let near = yard.ai.navigation_mut().unwrap().add_obstacle(door(0.0)).unwrap();
    yard.run(1.0);
    assert!(yard.ai.path(walker).unwrap().next().unwrap()[2] > 7.0 && yard.results(walker).is_empty());
    yard.ai.navigation_mut().unwrap().add_obstacle(door(8.0)).unwrap();
    assert_eq!(yard.finish(walker, 0.2), MoveResult::NoPath);
    yard.run(2.0);
    assert_eq!(yard.ai.states(walker).unwrap().next(), Some("blocked"));
    yard.ai.navigation_mut().unwrap().remove_obstacle(near).unwrap();
    yard.until(6.0, |yard| yard.position(walker).distance(at(8.0, 0.0)) < 0.2);
}

#[test]
fn a_patrol_is_a_loop_that_starts_at_the_nearest_point_and_skips_what_cannot_be_reached() {
    let mut yard = Yard::new("", bake(&doorway(0.0, 1.0)));
    let (walker, points) =
        (yard.add("walker", at(-3.0, 2.0)), [at(-8.0, 0.0), at(-3.0, 3.0), at(5.0, 0.0), at(-3.0, -3.0)]);
    yard.ai.set_patrol(walker, points).unwrap();
    yard.run(0.3);
    for point in [1, 3, 0, 1, 3].map(|at| points[at]) {
        yard.until(4.5, |yard| {
            assert!(Vec3::from(yard.ai.intent(walker).unwrap().velocity).length() > 0.1);
            yard.position(walker).distance(point) < 0.4
        });
    }
}

#[test]
fn misuse_is_refused_with_the_cause() {
    let error = Library::builder().source("a.kdl", "agent post { brain { move-to target } }").build().unwrap_err();
    assert!(error.to_string().contains("give it a `move` section"));
    let mut yard = Yard::new("", bake(&[]));
    let (turret, legs) = (yard.ai.add_agent("turret", ActorDef::new(RED)).unwrap(), yard.add("legs", at(5.0, 0.0)));
    assert!(yard.ai.stop(turret).unwrap_err().to_string().contains("cannot move"));
    assert!(yard.ai.move_to(legs, MoveDef::to([f32::NAN; 3])).unwrap_err().to_string().contains("destination"));
}

#[test]
fn a_patrol_that_is_cut_off_says_so_without_spinning() {
    let mut yard = Yard::new("", bake(&doorway(0.0, 1.0)));
    let (cut, post) = (yard.add("walker", at(-5.0, 0.0)), yard.add("walker", at(-5.0, 5.0)));
    yard.ai.set_patrol(cut, [at(-5.0, 0.0), at(5.0, 0.0)]).unwrap();
    yard.ai.set_patrol(post, [at(-5.0, 5.0), at(-5.0, 5.1)]).unwrap();
    yard.run(5.0);
    assert!(yard.results(cut).len() < 25 && yard.results(post).len() < 10);
    assert!(
        yard.events
            .iter()
            .any(|(_, kind)| matches!(kind, EventKind::StateEntered { state, .. } if *state == "blocked"))
    );
}

#[test]
fn one_who_is_left_off_the_mesh_walks_back_to_it() {
    let mut yard = Yard::new("", bake(&[]));
    let walker = yard.walker(at(-5.0, 5.0), at(8.0, 0.0));
    yard.ai.navigation_mut().unwrap().add_obstacle(Volume::new([-8.0, 0.0, 2.0], [-2.0, 2.0, 8.0])).unwrap();
    assert_eq!(yard.finish(walker, 7.0), MoveResult::Arrived);
}

#[test]
fn a_deadline_outlasts_changes_elsewhere_and_a_body_with_no_speed_is_stuck() {
    let mut yard = Yard::new("agent rooted { move run=0 }", bake(&[]));
    let (lost, rooted) = (yard.send(at(-8.0, 0.0), at(8.0, 0.0)), yard.add("rooted", at(0.0, 8.0)));
    yard.ai.move_to(rooted, MoveDef::to(at(5.0, 8.0))).unwrap();
    for second in 0..20 {
        yard.ai.navigation_mut().unwrap().add_waypoint(at(0.0, -9.0)).unwrap();
        (0..60).for_each(|_| yard.step_with(|from, to| from.lerp(to, if second % 2 == 0 { 1.0 } else { -1.0 })));
    }
    assert_eq!([yard.results(lost), yard.results(rooted)], [[MoveResult::TimedOut], [MoveResult::Stuck]]);
}

#[test]
fn a_body_that_wades_at_a_fifth_of_its_speed_arrives() {
    let mut yard = Yard::new("", bake(&[]));
    let wader = yard.send(at(-8.0, 0.0), at(8.0, 0.0));
    (0..30 * 60).for_each(|_| yard.step_with(|from, to| from.lerp(to, 0.2)));
    assert_eq!(yard.results(wader), [MoveResult::Arrived]);
}

#[test]
fn a_goal_that_slips_through_a_thin_wall_is_followed_round_it() {
    let kdl = "agent me { move; blackboard { position spot -0.1 0 0 }; brain { move-to spot; hold } }";
    let mut yard = Yard::new(kdl, bake(&[wall([0.1, 0.15], [-9.0, 9.0])]));
    let agent = yard.add("me", at(-5.0, 0.0));
    yard.run(0.5);
    yard.ai.set_key(agent, "spot", [0.35, 0.0, 0.0]).unwrap();
    assert!(yard.finish(agent, 9.0) == MoveResult::Arrived && yard.position(agent).x > 0.3);
}

#[test]
fn a_move_stops_at_its_distance_though_its_path_goes_on_through_a_door() {
    let mut navigation = bake(&doorway(1.6, 0.4));
    navigation.add_obstacle(Volume::new([-0.2, 0.0, -0.8], [0.2, 3.0, 0.8])).unwrap();
    navigation.add_door(&fireteam::nav::DoorDef::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0])).unwrap();
    for (start, within) in [(at(10.0, 0.0), 7.0), (at(10.0, 5.0), 7.0), (at(4.6, 4.0), 4.0)] {
        let mut yard = Yard::new("", navigation.clone());
        let agent = yard.add("legs", start);
        yard.ai.move_to(agent, MoveDef::to(at(-2.0, 0.0)).within(within)).unwrap();
        assert_eq!(yard.finish(agent, 5.0), MoveResult::Arrived);
        let left = yard.position(agent).distance(at(1.0, 0.0)) + 3.0;
        assert!((left - within).abs() < 0.4, "{left} m from {start}");
        assert!(yard.events.iter().all(|(_, kind)| !matches!(kind, EventKind::DeviceCalled { .. })));
    }
}
