//! Walkers and flyers get where they are going.

use std::fmt::Write;

use fireteam::MoveResult::{self, Arrived, NoPath};
use glam::Vec3;

use super::{play, play_bare};

/// A wall along X with a door 1 m wide at the origin, as far as 12 m.
const NEAR_DOOR: &str = "box { min -25 0 -0.2; max -0.5 3 0.2 }; box { min 0.5 0 -0.2; max 12 3 0.2 }";

#[test]
fn a_walker_goes_round_one_who_stands_by_a_corner_without_stopping() {
    for place in ["0.6 0 0.6", "0.35 0 0.35", "0.9 0 0.3", "-1 0 0.7", "0.6 0 -1.5"] {
        let play = play(&format!(
            "seconds 4.6; box {{ min -10 0 -10; max 0 3 0 }}; puppet player team=red {{ at {place} }}
            spawn mover is=walker team=red {{ at -5 0 0.5; goal 0.5 0 -5 }}"
        ));
        assert_eq!(play.moves("mover"), [Arrived], "{place}");
    }
}

#[test]
fn a_walker_goes_round_a_body_of_any_size_and_a_row_of_them() {
    for (radius, legs) in [(1.0, ""), (3.2, ""), (8.0, ""), (2.5, "move")] {
        let play = play(&format!(
            "seconds 13; agent tank {{ body radius={radius} height=4; {legs} }}; spawn tank is=tank team=blue {{ at 0 0 0 }}
            spawn mover is=walker team=red {{ at -14 0 0; goal 14 0 0 }}"
        ));
        assert!(play.moves("mover") == [Arrived] && play.nearest("mover", [0.0; 3]) > radius + 0.29, "{radius}");
        assert!(play.end("tank").length() < 0.1);
    }
    let row =
        String::from_iter((-12..=12).map(|at| format!("puppet p{at} team=blue {{ at 0 0 {} }}\n", at as f32 * 0.8)));
    let play = play(&format!("seconds 20; spawn mover is=walker team=red {{ at -8 0 0; goal 8 0 0 }}\n{row}"));
    assert_eq!(play.moves("mover"), [Arrived]);
}

#[test]
fn a_walker_whose_door_is_filled_waits_a_moment_and_then_takes_another_way() {
    let scene = |rest: &str, route: &str| {
        play(&format!(
            "seconds 20; {NEAR_DOOR}; {rest}; puppet player team=red {{ at 0 0 0; route {{ {route} }} }}
            spawn mover is=walker team=red {{ at 0 0 5; goal 0 0 -5 }}"
        ))
    };
    let far_door = "box { min 14 0 -0.2; max 25 3 0.2 }";
    let ladder = "box { min 12 0 -0.2; max 25 3 0.2 }; link kind=ladder { from -6 0 1; to -6 0 -1 }";
    for rest in [far_door, ladder] {
        assert_eq!(scene(rest, "wait 30").moves("mover"), [Arrived], "{rest}");
    }
    let passing = scene(far_door, "wait 0.9; to 0 0 -1; to -6 0 -2");
    assert!(passing.moves("mover") == [Arrived] && passing.track("mover").all(|place| place.x < 2.0));
}

#[test]
fn a_walker_takes_another_way_when_the_player_shuffles_in_its_door() {
    for (reach, speed) in [(0.05, 1.0), (0.1, 0.3), (0.1, 3.0), (0.19, 0.3), (0.19, 4.0)] {
        let shuffle = format!("to {reach} 0 0; to -{reach} 0 0; ").repeat(200);
        let play = play(&format!(
            "seconds 14; {NEAR_DOOR}; box {{ min 14 0 -0.2; max 25 3 0.2 }}
            puppet player team=red speed={speed} {{ at 0 0 0; route {{ {shuffle} }} }}
            spawn mover is=walker team=red {{ at 0 0 5; goal 0 0 -5 }}"
        ));
        assert_eq!(play.moves("mover"), [Arrived], "{reach} m at {speed} m/s");
    }
}

#[test]
fn a_walker_with_every_door_filled_says_so_stays_put_and_goes_when_one_is_free() {
    let play = play(&format!(
        "seconds 26; {NEAR_DOOR}; box {{ min 13 0 -0.2; max 25 3 0.2 }}
        puppet one team=red {{ at 0 0 0; route {{ wait 14; to -4 0 -4 }} }}; puppet two team=red {{ at 12.5 0 0 }}
        spawn mover is=walker team=red {{ at 0 0 5; goal 0 0 -5 }}"
    ));
    let waiting = Vec::from_iter(play.track("mover").skip(8 * 60).take(6 * 60));
    assert!(waiting.iter().all(|place| place.distance(waiting[0]) < 1.5));
    assert!(play.moves("mover").contains(&MoveResult::Stuck) && play.moves("mover").last() == Some(&Arrived));
}

#[test]
fn twenty_never_jam_in_a_narrow_door() {
    let mut seed = crate::seed() as u32;
    let mut jitter = || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / (1 << 24) as f32 * 0.4
    };
    for start in 0..36 {
        let half = [0.45, 0.5, 0.55, 0.6][start % 4];
        let mut kdl = format!(
            "seconds 11; box {{ min -8 -1 -5; max 14 0 5 }}\n box {{ min 1.85 0 -5; max 2.15 3 -{half} }}; box {{ min 1.85 0 {half}; max 2.15 3 5 }}\n"
        );
        for at in 0..20u8 {
            let row = f32::from(at / 5);
            let column = f32::from(at % 5);
            let x = -2.0 - row * 1.2 - jitter();
            let z = column * 1.2 - 2.6 + jitter();
            let goal = format!("{} 0 {}", 13.0 - row * 1.5, column * 1.5 - 3.0);
            writeln!(kdl, "spawn w{at} is=walker team=red {{ at {x} 0 {z}; goal {goal} }}").unwrap();
        }
        assert!(play_bare(&kdl).places.last().unwrap().iter().all(|place| place.x > 3.0), "{kdl}");
    }
}

#[test]
fn one_who_is_thrown_on_furniture_gets_down_but_one_on_a_tower_stays() {
    for (half, height, can, gets_down) in [
        (1.0, 0.8, "", true),
        (0.25, 0.9, "", true),
        (0.35, 1.0, "", true),
        (3.0, 1.0, "", true),
        (1.0, 2.2, "can drop", true),
        (1.0, 2.2, "", false),
        (1.0, 5.0, "can drop", false),
    ] {
        let play = play(&format!(
            "seconds 9; box {{ min -{half} 0 {}; max {half} {height} {} }}
            agent courier {{ move {{ {can} }}; blackboard {{ position goal }}; brain {{ move-to goal; hold }} }}
            spawn mover is=courier team=red {{ at -8 0 0; goal 8 0 0 }}
            timeline {{ at 1 {{ teleport mover 0 {height} 5 }} }}",
            5.0 - half,
            5.0 + half
        ));
        assert_eq!(play.moves("mover")[0], if gets_down { Arrived } else { NoPath }, "{half} {height} {can}");
    }
}

#[test]
fn a_goal_on_or_in_a_prop_is_reached_but_not_one_behind_a_wall() {
    let table = "box { min -0.8 0 -0.8; max 0.8 0.8 0.8 }";
    let rock = "box { min -1.6 0 -1.6; max 1.6 3 1.6 }";
    let wall = "box { min -25 0 0.5; max 25 3 0.7 }";
    for (solid, goal, within, result, furthest) in [
        (table, [0.0, 0.8, 0.0], "within=2", Arrived, 2.05),
        (table, [0.0, 0.8, 0.0], "", Arrived, 1.7),
        ("box { min -2 0 -3; max 2 0.8 0.5 }", [0.0, 0.8, 0.0], "", Arrived, 1.5),
        (&format!("{wall}; box {{ min -0.8 0 -1; max 0.8 0.8 0.3 }}"), [0.0, 0.8, 0.0], "within=2", NoPath, 9.0),
        (rock, [0.0, 0.0, 0.0], "within=2.5", Arrived, 2.55),
        (rock, [0.0, 0.0, 0.0], "within=1", NoPath, 9.0),
        (wall, [0.0, 0.0, 0.0], "within=2", NoPath, 9.0),
    ] {
        let [x, y, z] = goal;
        let play = play(&format!(
            "seconds 5; {solid}; agent fetcher extends=walker {{ brain {{ try {{ move-to goal {within} }}; hold }} }}
            spawn mover is=fetcher team=red {{ at 0 0 8; goal {x} {y} {z} }}"
        ));
        assert!(
            play.moves("mover") == [result] && play.end("mover").distance(goal.into()) < furthest,
            "{solid} {within}"
        );
    }
}

#[test]
fn a_heavy_mover_with_a_free_way_arrives() {
    for (speed, acceleration, flies) in
        [(8.0, 4.0, "#false"), (12.0, 2.0, "#false"), (6.0, 0.4, "#false"), (12.0, 1.0, "#true")]
    {
        let play = play(&format!(
            "seconds 90; box {{ min -25 0 -3; max 5 20 -2.8 }}; box {{ min -5 0 2.8; max 25 20 3 }}
            airspace {{ min -25 0 -25; max 25 5 25 }}
            agent charger {{ move run={speed} acceleration={acceleration} flies={flies}; brain {{ try {{ move-to -10 1 -8 }}; hold }} }}
            spawn mover is=charger team=red {{ at 10 1 8 }}"
        ));
        assert_eq!(play.moves("mover"), [Arrived], "{speed} {acceleration} {flies}");
    }
}

#[test]
fn a_flyer_goes_through_a_door_only_while_it_is_open() {
    let play = play_bare(
        "seconds 12; box { min -8 -1 -8; max 8 0 8 }; box { min -8 3 -8; max 8 3.3 8 }
        box { min -9 0 -0.2; max -1 3 0.2 }; box { min 1 0 -0.2; max 9 3 0.2 }
        events unlock; door gate on=unlock stays=3 { min -1 0 -0.2; max 1 3 0.2 }
        airspace spacing=0.4 { min -8 0 -8; max 8 3 8 }
        agent errand { body radius=0.3 height=0.6; move flies=#true
            brain { try { repeat { invert { move-to 4 1.5 -5 }; wait 0.2 } }; wait 4; try { move-to 4 1.5 5 }; hold } }
        spawn mover is=errand team=red { at 4 1.5 5 }
        timeline { at 1 { raise unlock } }",
    );
    assert!(play.reached("mover", [4.0, 1.5, -5.0]).is_some_and(|time| time > 2.0));
    assert!(play.moves("mover").ends_with(&[NoPath, Arrived, NoPath]), "{:?}", play.moves("mover"));
}

#[test]
fn a_flyer_patrols_open_air_outside_its_airspaces_and_misses_what_is_there() {
    for airspace in ["min -24 0 -24; max -18 6 -18", "min -3 0 -3; max 4 6 4"] {
        let patrol = |solid: &str| {
            play(&format!(
                "seconds 25; airspace {{ {airspace} }}; {solid}
                spawn scout is=drone team=red {{ at 0 3 0; patrol {{ point 0 3 0; point 10 3 0; point 10 3 10; point 0 3 10 }} }}"
            ))
        };
        let open = patrol("");
        for point in [[10.0, 3.0, 0.0], [10.0, 3.0, 10.0], [0.0, 3.0, 10.0]] {
            assert!(open.nearest("scout", point) < 0.6);
        }
        let play = patrol("box { min 10.5 0 4; max 12 6 6 }");
        assert!(play.nearest("scout", [0.0, 3.0, 10.0]) < 0.6 && play.moves("scout").is_empty());
        let gap = |place: Vec3| place.distance(place.clamp(Vec3::new(10.5, 0.0, 4.0), Vec3::new(12.0, 6.0, 6.0)));
        assert!(play.track("scout").all(|place| gap(place) > 0.29));
    }
}

#[test]
fn an_interrupted_patrol_goes_on_to_the_point_that_it_was_making_for() {
    let play = play(
        "seconds 17; spawn guard is=walker team=red { at 0 0 0; patrol { point 0 0 0; point 20 0 0; point 20 0 20 } }
        timeline { at 4 { stun guard 1 } }",
    );
    assert!(play.reached("guard", [20.0, 0.0, 0.0]).is_some_and(|time| time < 14.5));
}

#[test]
fn an_interceptor_heads_a_runner_off() {
    let caught = |intercept: &str| {
        let play = play(&format!(
            "seconds 12; agent hunter {{ move run=4; sight radius=60 half-angle=180
                brain {{ service pick-target {{ when has-target {{ move-toward target {intercept}; state caught {{ hold }} }} }} }} }}
            spawn hunter is=hunter team=red {{ at 0 0 15 }}; puppet hero team=blue {{ at -20 0 0; route {{ to 24 0 0 }} }}"
        ));
        play.entered("hunter", "caught").unwrap_or(f32::INFINITY)
    };
    assert!(caught("intercept=#true") < 5.0 && caught("") > 6.0, "{} {}", caught("intercept=#true"), caught(""));
}

#[test]
fn a_move_passes_the_pickups_that_are_worth_the_way() {
    let play = play(
        "seconds 12; place ammo -4 0 3; place ammo 5 0 -2; place ammo 0 0 20
        agent looter { move; brain { move-to 12 0 0 via=ammo worth=4; hold } }
        spawn mover is=looter team=red { at -12 0 0 }",
    );
    assert!(play.nearest("mover", [-4.0, 0.0, 3.0]) < 0.35 && play.nearest("mover", [5.0, 0.0, -2.0]) < 0.35);
    assert!(play.nearest("mover", [0.0, 0.0, 20.0]) > 15.0 && play.moves("mover") == [Arrived]);
}

#[test]
fn agents_move_far_from_the_origin_as_they_do_near_it() {
    let scene = |far: f32| {
        let at = |x: f32, y: f32, z: f32| format!("{} {y} {}", x + far, z - far);
        play_bare(&format!(
            "seconds 24; box {{ min {}; max {} }}; box {{ min {}; max {} }}
            agent slow {{ move; brain {{ move-to {} gait=crouch; hold }} }}
            agent flyer {{ body radius=0.3 height=0.6; move flies=#true; brain {{ move-to {} gait=walk; hold }} }}
            spawn runner is=walker team=red {{ at {}; goal {} }}
            spawn slow is=slow team=red {{ at {} }}; spawn flyer is=flyer team=red {{ at {} }}",
            at(-14.0, -1.0, -14.0),
            at(14.0, 0.0, 14.0),
            at(-1.0, 0.0, -5.0),
            at(1.0, 3.0, 5.0),
            at(9.0, 0.0, -3.0),
            at(8.0, 4.0, 3.0),
            at(-10.0, 0.0, 0.0),
            at(10.0, 0.0, 1.0),
            at(-9.0, 0.0, -2.0),
            at(-8.0, 2.0, 9.0),
        ))
    };
    let near = scene(0.0);
    let far = scene(300_000.0);
    for name in ["runner", "slow", "flyer"] {
        assert_eq!(far.moves(name), [Arrived], "{name}");
        let [near, far] = [&near, &far].map(|play| {
            play.events_of(name).find(|(_, kind)| matches!(kind, fireteam::EventKind::MoveEnded { .. })).unwrap().0
        });
        assert!((near - far).abs() < 0.05 * near, "{name}: {near} and {far}");
    }
}

#[test]
fn a_walker_is_not_wedged_in_a_gap_of_exactly_its_own_width() {
    for other in ["spawn NAME is=walker", "puppet NAME"] {
        let [one, two] = ["one", "two"].map(|name| other.replace("NAME", name));
        let play = play(&format!(
            "seconds 4; {one} team=red {{ at 0 0 0.599 }}; {two} team=red {{ at 0 0 -0.599 }}
            spawn mover is=walker team=red {{ at -0.05 0 0; goal 5 0 0 }}"
        ));
        assert_eq!(play.moves("mover"), [Arrived], "{other}");
    }
}

#[test]
fn a_walker_that_is_slowed_on_its_way_is_given_the_time() {
    let play = super::expect(
        "seconds 50; effect mire { multiply speed 0.2 }; timeline { at 1 { effect w mire } }
        spawn w is=walker team=red { at -15 0 0; goal 15 0 0 }",
    );
    assert_eq!(play.moves("w").iter().filter(|result| **result == MoveResult::TimedOut).count(), 0);
    assert!(play.reached("w", [15.0, 0.0, 0.0]).is_some());
}

#[test]
fn one_who_waits_for_a_path_is_not_taken_for_the_back_of_a_crowd_at_the_goal() {
    super::expect(
        "seconds 2; puppet hero team=blue { at 0 0 10 }; spawn c is=rifleman team=red { at 0 0 0; look-at 0 0 10; squad s }
        spawn a is=rifleman team=red { at 12 0 -18; squad s }; spawn b is=rifleman team=red { at 12 0 -18; squad s }
        expect a enters approach by=1
        expect a logs move-ended result=arrived after=0.3 at-most=0
        expect b logs move-ended result=arrived after=0.3 at-most=0",
    );
}

/// Checks that a move to `goal` arrives at each of these stopping distances, in centimetres, and takes no lift that is not there.
fn arrives_within_each(level: &str, goal: [f32; 3], distances: std::ops::Range<u16>) {
    let [x, y, z] = goal;
    for within in distances.step_by(7).map(|cm| f32::from(cm) / 100.0) {
        let play = super::play_bare(&format!(
            "seconds 20; {level}; spawn w is=w team=red {{ at -8 0 0 }}; expect w logs link-reached at-most=0
            agent w {{ move; brain {{ sequence {{ move-to {x} {y} {z} within={within}; hold }} }} }}"
        ));
        assert_eq!((play.moves("w"), &play.unmet), (vec![Arrived], &vec![]), "{within}");
        assert!(play.end("w").distance(goal.into()) < within + 0.2, "{within}");
    }
}

#[test]
fn a_move_arrives_though_its_stopping_point_is_in_a_doorway() {
    let level = "box { min -12 -1 -3; max 12 0 3 }; door d { min -0.2 0 -0.8; max 0.2 3 0.8 }
        box { min -0.2 0 -4; max 0.2 3 -0.8 }; box { min -0.2 0 0.8; max 0.2 3 4 }";
    arrives_within_each(level, [2.0, 0.0, 0.0], 70..360);
}

#[test]
fn a_move_that_may_stop_at_a_lift_does_not_go_up_without_it() {
    let level = "box { min -12 -1 -3; max 12 0 3 }; box { min 1 3.8 -3; max 12 4 3 }
        lift hoist start=1 { stop { at 0 0 0; landing -2 0 0 }; stop { at 0 4 0; landing 2 4 0 } }";
    arrives_within_each(level, [4.0, 4.0, 0.0], 580..820);
}

#[test]
fn a_move_along_waypoints_arrives_though_it_may_stop_before_the_last() {
    let level = "box { min -12 -1 -3; max -5 0 3 }; box { min 5 -1 -3; max 12 0 3 }; box { min -5 -1 -0.1; max 5 0 0.1 }
        waypoint a -2 0 0; waypoint b 2 0 0; link { from -6 0 0; to a }; link { from a; to b }; link { from b; to 6 0 0 }";
    arrives_within_each(level, [8.0, 0.0, 0.0], 550..650);
}
