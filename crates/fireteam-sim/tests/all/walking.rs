//! Bodies in the reference world.

use fireteam::{EventKind, MoveResult};
use fireteam_sim::{Scene, World};
use glam::Vec3;

/// Where everyone ends, and the events of their moves.
fn play(kdl: &str) -> (Vec<Vec3>, Vec<EventKind>) {
    let scene = Scene::parse("test.kdl", kdl, "").unwrap();
    let mut world = World::new(&scene, 1);
    let mut events = Vec::new();
    while !world.is_over() {
        world.step();
        let kinds = world.ai().events().iter().map(|event| event.kind.clone());
        events.extend(kinds.filter(|kind| matches!(kind, EventKind::MoveEnded { .. } | EventKind::LinkReached { .. })));
    }
    (world.characters().iter().map(|character| character.position.into()).collect(), events)
}

#[test]
fn a_walker_climbs_steps_and_a_ladder_jumps_a_gap_and_waits_for_a_gate() {
    let (ends, events) = play(
        "seconds 20
        box { min 0 -1 0; max 30 0 3 }
        box { min 3 0 0; max 9 0.3 3 }
        box { min 9 0 0; max 12 4 3 }
        box { min 15 0 0; max 18 4 3 }
        waypoint top 9.5 4 1.5
        link kind=ladder { from 8.5 0.3 1.5; to top }
        link kind=jump one-way=#true { from 11.6 4 1.5; to 15.5 4 1.5 }
        link kind=drop { from 17.8 4 1.5; to 19 0 1.5 }
        area mud cost=2 { box { min 20 -1 0; max 22 1 3 } }
        obstacle gate { min 24 0 0; max 24.2 2 3 }
        spawn me is=walker team=red { at 1 0 1.5; goal 28 0 1.5 }
        timeline { at 2 { open gate } }",
    );
    assert!(ends[0].distance(Vec3::new(28.0, 0.0, 1.5)) < 0.2);
    assert!(matches!(events[0], EventKind::MoveEnded { result: MoveResult::NoPath, .. }));
    assert_eq!(events.iter().filter(|kind| matches!(kind, EventKind::LinkReached { .. })).count(), 3);
}

#[test]
fn a_wall_that_is_replaced_lets_a_walker_through_and_a_save_has_it_as_it_was_then() {
    let kdl = "seconds 10
        box { min 0 -1 0; max 20 0 9 }
        box { min 10 0 0; max 10.4 3 9 }
        spawn me is=walker team=red { at 1 0 1.5; goal 18 0 1.5 }
        timeline { at 1 { replace { min 10 0 0; max 10.4 3 9; box { min 10 0 0; max 10.4 3 6 } } } }";
    let scene = Scene::parse("test.kdl", kdl, "").unwrap();
    assert_eq!(scene.warnings(), [""; 0]);
    let mut world = World::new(&scene, 1);
    let mut saves = Vec::new();
    while !world.is_over() {
        world.step();
        if [30, 60, 61, 200].contains(&world.ai().tick()) {
            saves.push(world.save());
        }
    }
    assert!(Vec3::from(world.characters()[0].position).distance(Vec3::new(18.0, 0.0, 1.5)) < 0.2);
    for save in saves {
        let mut resumed = World::new(&scene, 1);
        resumed.load("", &save).unwrap();
        while !resumed.is_over() {
            resumed.step();
        }
        assert_eq!(resumed.state_hash(), world.state_hash());
    }
}

#[test]
fn a_walker_climbs_jumps_drops_and_vaults_where_the_scene_generates_links() {
    let (ends, events) = play(
        "seconds 15
        jumps across=2.5 up=1.2 down=4
        box { min 0 -1 0; max 12 0 3 }
        box { min 4 0 0; max 12 1 3 }
        box { min 14 0 0; max 18 1 3 }
        box { min 18 -3 0; max 30 -2 3 }
        box { min 24 -2 0; max 24.3 -1 3 }
        spawn me is=walker team=red { at 1 0 1.5; goal 28 -2 1.5 }",
    );
    assert!(ends[0].distance(Vec3::new(28.0, -2.0, 1.5)) < 0.2);
    let kinds = events.iter().filter_map(|event| match event {
        EventKind::LinkReached { kind, .. } => Some(<&str>::from(kind)),
        _ => None,
    });
    assert_eq!(Vec::from_iter(kinds), ["jump", "jump", "drop", "vault"]);
}

#[test]
fn a_walker_that_is_thrown_or_dropped_goes_back_to_its_goal() {
    let (ends, events) = play(
        "seconds 12
        box { min -12 -1 -12; max 12 0 12 }
        spawn me is=walker team=red { at 0 3 0; goal 2 0 0 }
        timeline { at 2 { push me 0 5 4 }; at 7 { teleport me -8 2 0 } }",
    );
    assert!(ends[0].distance(Vec3::new(2.0, 0.0, 0.0)) < 0.2);
    assert!(
        events.len() == 3
            && events.iter().all(|kind| matches!(kind, EventKind::MoveEnded { result: MoveResult::Arrived, .. })),
        "{events:?}"
    );
}

#[test]
fn mistakes_in_navigation_name_their_lines() {
    for (kdl, cause) in [
        ("spawn me is=walker team=red { at 0 0 0 }", "test.kdl:1:1: the scene's navigation cannot be baked"),
        ("spawn me is=turret team=red { at 0 0 0; patrol { point 1 0 1 } }", "cannot move"),
        ("area mud\nagent a { move { cost mdu 2 } }", "did you mean `mud`"),
        ("place posts 0 0 0\nquery q { places psots }", "did you mean `posts`"),
        ("waypoint top 0 0 0\nlink { from tpo; to 0 0 1 }", "did you mean `top`"),
        ("obstacle gate { min 0 0 0; max 1 1 1 }\ntimeline { at 1 { open gaet } }", "did you mean `gate`"),
    ] {
        let error = Scene::parse("test.kdl", kdl, "").unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs FIRETEAM_DATA"]
fn walkers_get_everywhere_on_real_levels() {
    let data = std::env::var("FIRETEAM_DATA").unwrap();
    for (file, scale) in [
        ("dungeon.obj", 1.0),
        ("dive.glb", 1.0),
        ("yard.glb", 1.0),
        ("zdm2.glb", 1.0),
        ("nav_test.obj", 1.0),
        ("undulating.obj", 1.0),
        ("turbine.obj", 0.07),
    ] {
        let queries = std::fs::read_to_string(format!("{data}/queries/{}.walk.txt", &file[..file.len() - 4])).unwrap();
        let mut kdl = format!("seconds 70\nlevel {:?} scale={scale}\n", format!("{data}/levels/{file}"));
        let mut goals = Vec::new();
        for (at, line) in queries.lines().filter(|line| !line.starts_with('#')).take(60).enumerate() {
            let words: Vec<&str> = line.split_whitespace().collect();
            let start = &words[..3];
            let goal = &words[words.len() - 3..];
            kdl += &format!("spawn w{at} is=walker team=red {{ at {}; goal {} }}\n", start.join(" "), goal.join(" "));
            goals.push(Vec3::from([0, 1, 2].map(|axis| goal[axis].parse().unwrap())));
        }
        let (ends, events) = play(&kdl);
        let lost =
            Vec::from_iter(ends.iter().zip(&goals).enumerate().filter(|(_, (end, goal))| end.distance(**goal) > 1.3));
        let failures = Vec::from_iter(
            events.iter().filter(|kind| !matches!(kind, EventKind::MoveEnded { result: MoveResult::Arrived, .. })),
        );
        assert!(lost.is_empty() && failures.len() <= 1, "{file}: {lost:?} {} {:?}", failures.len(), failures.first());
    }
}

#[test]
fn walkers_take_turns_at_a_link_and_a_stun_does_not_begin_it_again() {
    for (link, crossings) in [("kind=jump", 4), ("kind=walk", 0)] {
        let (ends, events) = play(&format!(
            "seconds 25
            box {{ min -12 -1 -6; max -2 0 6 }}
            box {{ min 2 -1 -6; max 12 0 6 }}
            box {{ min -2 -1 -0.2; max 2 0 0.2 }}
            link {link} {{ from -2.5 0 0; to 2.5 0 0 }}
            spawn a is=walker team=red {{ at -6 0 0; goal 9 0 2 }}
            spawn b is=walker team=red {{ at 6 0 0; goal -9 0 2 }}
            spawn c is=walker team=red {{ at -7 0 1; goal 9 0 -2 }}
            spawn d is=walker team=red {{ at 7 0 1; goal -9 0 -2 }}
            timeline {{ at 1.7 {{ stun a 0.1; stun b 0.1 }} }}"
        ));
        assert!(ends.iter().all(|end| (end.abs() - Vec3::new(9.0, 0.0, 2.0)).length() < 0.5), "{link}: {ends:?}");
        assert_eq!(events.iter().filter(|kind| matches!(kind, EventKind::LinkReached { .. })).count(), crossings);
    }
}
