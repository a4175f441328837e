//! Doors and lifts.

use fireteam::{Claim, EventKind};
use fireteam_sim::{Scene, World};
use glam::Vec3;

/// Two storeys, and a lift of 2 m square at the origin.
fn tower(lift: &str, rest: &str) -> String {
    format!(
        "seconds 60
        box {{ min -12 -1 -8; max 12 0 8 }}
        box {{ min 1 3.7 -8; max 12 4 8 }}
        lift hoist {lift} {{ stop {{ at 0 0 0; landing -2 0 0 }}; stop {{ at 0 4 0; landing 2 4 0 }} }}
        {rest}"
    )
}

fn walker(name: &str, [x, y, z]: [f32; 3], [to_x, to_y, to_z]: [f32; 3]) -> String {
    format!(
        "spawn {name} is=walker team=red {{ at {x} {y} {z}; goal {to_x} {to_y} {to_z} }}\nexpect {name} reaches {to_x} {to_y} {to_z}\n"
    )
}

/// Plays a scene, which must go as it expects with nobody touching. Returns who was granted a device in order, the
/// most who held one at once, and where everyone ends.
fn play(scene: &Scene) -> (String, usize, Vec<Vec3>) {
    let mut world = World::new(scene, 1);
    let mut order = String::new();
    let mut held = 0;
    let mut most = 0;
    let places =
        |world: &World| Vec::from_iter(world.characters().iter().map(|character| Vec3::from(character.position)));
    while !world.is_over() {
        world.step();
        let count = |wanted: fn(&EventKind) -> bool| {
            Vec::from_iter(world.ai().events().iter().filter(|event| wanted(&event.kind)))
        };
        let granted = count(|kind| matches!(kind, EventKind::Claimed(Claim::Device(_))));
        order.extend(granted.iter().map(|event| world.name_of(event.actor)));
        held = held + granted.len() - count(|kind| matches!(kind, EventKind::Released(Claim::Device(_)))).len();
        most = most.max(held);
        let places = places(&world);
        assert!(
            (0..places.len()).all(|one| (0..one).all(|other| places[one].distance(places[other]) > 0.5)),
            "{} {places:?}",
            world.time()
        );
    }
    assert_eq!((world.disappointments(), held), (Vec::new(), 0));
    (order, most, places(&world))
}

fn run(kdl: &str) -> (String, usize, Vec<Vec3>) {
    play(&Scene::parse("test.kdl", kdl, "").unwrap())
}

#[test]
fn three_people_share_a_lift_for_one_over_three_storeys() {
    let (order, most, _) = play(&Scene::demo("lift").unwrap());
    assert_eq!((order.as_str(), most), ("adabencai", 1));
}

#[test]
fn a_lift_takes_its_fill_in_queue_order_both_ways_at_any_tick_rate() {
    for (tick_rate, capacity) in [(10, 1), (30, 2), (60, 3), (144, 2)] {
        let up = ["a", "b", "c", "d"]
            .iter()
            .zip(0u8..)
            .map(|(name, at)| walker(name, [-5.0 - 2.0 * f32::from(at), 0.0, 0.0], [9.0, 4.0, 2.0 * f32::from(at)]));
        let rest = format!(
            "tick-rate {tick_rate}\n{}{}",
            String::from_iter(up),
            walker("e", [11.0, 4.0, -7.0], [-9.0, 0.0, -5.0])
        );
        let (order, most, _) = run(&tower(&format!("capacity={capacity} start=1"), &rest));
        assert_eq!((order.replace('e', "").as_str(), order.len(), most), ("abcd", 5, capacity));
    }
}

#[test]
fn one_caught_under_a_descending_lift_gets_out() {
    let rest =
        format!("{}spawn fool is=walker team=red {{ at 0.2 0 0.3 }}", walker("a", [-4.0, 0.0, 3.0], [9.0, 4.0, 0.0]));
    let scene = Scene::parse("test.kdl", tower("start=1", &rest), "").unwrap();
    let mut world = World::new(&scene, 1);
    (0..140).for_each(|_| world.step());
    assert!(world.characters()[1].position[0] < -1.3);
    play(&scene);
}

#[test]
fn a_lift_that_is_disabled_reroutes_its_queue() {
    let people = walker("a", [-4.0, 0.0, 0.0], [4.0, 4.0, 0.0]) + &walker("b", [-6.0, 0.0, 0.0], [4.0, 4.0, 2.0]);
    let rest = format!(
        "{people}link kind=ladder cost=5 {{ from 0.3 0 7; to 1.5 4 7 }}\ntimeline {{ at 1.5 {{ disable hoist }} }}"
    );
    assert_eq!(run(&tower("start=1 speed=1", &rest)).0, "a");
}

#[test]
fn an_abort_at_any_moment_leaves_it_on_a_floor_and_frees_the_lift() {
    for tenths in (5..60).step_by(3) {
        for order in ["script a halt", "stun a 1", "disable hoist", "teleport a -9 0 6"] {
            let time = tenths as f32 / 10.0;
            let rest = format!(
                "script up {{ move-to 9 4 0 }}\nscript halt {{ wait 1 }}\nspawn a is=walker team=red {{ at -5 0 0; script up }}
                timeline {{ at {time} {{ {order} }} }}"
            );
            let end = run(&tower("", &rest).replace("seconds 60", "seconds 20\ntick-rate 20")).2[0];
            assert!(
                (end.y.abs() < 0.05 || (end.y - 4.0).abs() < 0.05) && (end.x.abs() > 1.25 || end.z.abs() > 1.25),
                "{order} at {time}: {end}"
            );
        }
    }
}

#[test]
fn a_crowd_gets_both_ways_through_a_door_which_one_of_them_opens_by_its_button() {
    let people = (0..8u8).map(|at| {
        let side = if at % 2 == 0 { 1.0 } else { -1.0 };
        let z = f32::from(at / 2) * 1.5 - 2.0;
        walker(&format!("w{at}"), [6.0 * side, 0.0, z], [-7.0 * side, 0.0, z])
    });
    let kdl = format!(
        "seconds 40
        box {{ min -9 -1 -6; max 9 0 6 }}; box {{ min -0.1 0 0.8; max 0.1 3 6 }}; box {{ min -0.1 0 -6; max 0.1 3 -0.8 }}
        door {{ min -0.1 0 -0.8; max 0.1 3 0.8; button -1 0 4; button 1 0 4 }}
        {}",
        String::from_iter(people)
    );
    assert_eq!(run(&kdl).1, 1);
}

#[test]
fn a_shut_door_hides_whoever_is_behind_it() {
    let kdl = "seconds 3; events open-up
        box { min -9 -1 -6; max 9 0 6 }
        door on=open-up { min -0.1 0 -6; max 0.1 3 6 }
        script knock { wait 1.5; raise open-up }
        spawn gun is=turret team=red { at -4 0 0; look-at 0 0 0; script knock }
        puppet hero team=blue { at 4 0 0 }";
    let scene = Scene::parse("test.kdl", kdl, "").unwrap();
    let mut world = World::new(&scene, 1);
    while world.characters()[1].damage_taken == 0.0 && !world.is_over() {
        world.step();
    }
    assert!((1.8..2.8).contains(&world.time()), "{}", world.time());
}

/// A wall along x = 0 with a door in it, and a gap at its far end if there is a `way_round`.
fn gatehouse(door: &str, way_round: bool, rest: &str) -> String {
    let end = if way_round { 26 } else { 30 };
    format!(
        "seconds 90
        box {{ min -30 -1 -5; max 30 0 30 }}; box {{ min -9 0 -4; max -7 5 -2 }}
        box {{ min -0.2 0 -5; max 0.2 3 -1 }}; box {{ min -0.2 0 1; max 0.2 3 {end} }}
        door gate {door}
        {rest}"
    )
}

#[test]
fn a_door_that_is_no_use_is_gone_round() {
    for button in ["-25 0 0", "-8 5 -3"] {
        let door = format!("stays=1 {{ min -0.2 0 -1; max 0.2 3 1; button {button} }}");
        run(&gatehouse(&door, true, &walker("a", [-5.0, 0.0, 0.0], [5.0, 0.0, 0.0])));
    }
}

#[test]
fn with_no_way_round_it_the_move_fails() {
    let door = "stays=1 { min -0.2 0 -1; max 0.2 3 1; button -25 0 0 }";
    let kdl = gatehouse(door, false, "spawn a is=walker team=red { at -5 0 0; goal 5 0 0 }");
    let scene = Scene::parse("test.kdl", kdl, "").unwrap();
    let mut world = World::new(&scene, 1);
    assert!((0..60 * 45).any(|_| {
        world.step();
        let mut events = world.ai().events().iter();
        events.any(|event| matches!(event.kind, EventKind::MoveEnded { result: fireteam::MoveResult::NoPath, .. }))
    }));
}

#[test]
fn the_timeline_can_open_a_door_by_its_event() {
    let door = "on=alarm { min -0.2 0 -1; max 0.2 3 1; button -8 5 -3 }";
    let rest = "events alarm; timeline { at 0.1 { raise alarm } }; expect a reaches 3 0 0 by=5";
    run(&gatehouse(door, false, &format!("{rest}\n{}", walker("a", [-12.0, 0.0, 0.0], [3.0, 0.0, 0.0]))));
}

#[test]
fn a_rider_goes_on_after_a_stun_or_a_lift_that_is_switched_off_under_it() {
    for order in ["stun a 25", "disable hoist"] {
        let rest = format!(
            "script up {{ move-to 9 4 0 }}; timeline {{ at 3.5 {{ {order} }} }}; expect a reaches 9 4 0
            spawn a is=walker team=red {{ at -5 0 0; {} }}",
            if order == "disable hoist" { "script up" } else { "goal 9 4 0" }
        );
        assert_eq!(run(&tower("", &rest)).0, "a");
    }
}
