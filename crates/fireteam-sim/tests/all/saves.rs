//! Every built-in scene, saved, rolled back and replayed.

use fireteam::Library;
use fireteam::nav::Traveller;
use fireteam::record::Recording;
use fireteam::tactics::BattleDef;
use fireteam_sim::{Scene, World};

/// Those, and one whose obstacles change its mesh and its airspace.
fn scenes() -> impl Iterator<Item = (&'static str, Scene)> {
    let crates = "seconds 6; box { min -20 -1 -20; max 20 0 20 }
        obstacle wall { min -1 0 -12; max 1 9 12 }; obstacle shed open=#true { min 4 0 -9; max 6 9 9 }
        spawn a is=walker team=red { at -9 0 0; goal 12 0 0 }
        spawn b is=drone team=red { at -9 3 0; patrol { point -9 3 0; point 9 3 15 } }
        timeline { at 1 { open wall; close shed }; at 3 { close wall } }";
    Scene::demos()
        .map(|name| (name, Scene::demo(name).unwrap()))
        .chain([("crates", Scene::parse("crates", crates, "").unwrap())])
}

/// Plays a tick, and returns its lines and its hash.
fn step(world: &mut World) -> (String, u64) {
    let mut lines = Vec::new();
    world.step();
    world.log_tick(&mut lines).unwrap();
    (String::from_utf8(lines).unwrap(), world.state_hash())
}

#[test]
fn a_save_of_any_tick_goes_on_identically_in_a_fresh_world() {
    for (name, scene) in scenes() {
        let mut world = World::new(&scene, 5);
        let mut copy = World::new(&scene, 5);
        while !world.is_over() {
            // Each is made from the last, so a fault cannot heal.
            let mut fresh = World::new(&scene, 0);
            assert_eq!(fresh.load(name, &copy.save()).unwrap(), Default::default());
            copy = fresh;
            assert_eq!(step(&mut copy), step(&mut world), "{name}");
        }
    }
}

#[test]
fn rolling_back_eight_ticks_on_every_tick_changes_nothing() {
    for (name, scene) in scenes() {
        let mut world = World::new(&scene, 5);
        let mut copy = World::new(&scene, 5);
        let mut past = std::collections::VecDeque::new();
        while !world.is_over() {
            if past.len() == 8 {
                copy.restore(&past.pop_front().unwrap()).unwrap();
                (0..8).for_each(|_| copy.step());
            }
            past.push_back(copy.snapshot());
            assert_eq!(step(&mut copy), step(&mut world), "{name}");
        }
    }
}

#[test]
fn a_recording_replays_alone_and_changes_no_result() {
    for (name, scene) in scenes() {
        let mut world = World::new(&scene, 5);
        let mut plain = World::new(&scene, 5);
        world.start_recording();
        while !world.is_over() {
            assert_eq!(step(&mut world), step(&mut plain), "{name}");
        }
        let recording = Recording::from_bytes(name, &world.stop_recording().unwrap().to_bytes()).unwrap();
        let mut replay = recording.replay(Library::builder(), BattleDef::default()).unwrap();
        while replay.step().unwrap() {}
        assert_eq!(replay.state_hash(), world.state_hash(), "{name}");
    }
}

#[test]
fn a_save_of_the_first_version_goes_on_and_another_scene_refuses_it() {
    let scene = Scene::parse("a", include_str!("../samples/ride.kdl"), "").unwrap();
    let save = include_bytes!("../samples/v1.ftscene");
    let mut world = World::new(&scene, 1);
    // It is of another behaviour version, so every brain restarts.
    let restarted = world.load("v1", save).unwrap().restarted;
    assert_eq!(Vec::from_iter(restarted.iter().map(|agent| world.name_of(*agent))), ["porter", "guard", "wasp"]);
    assert_eq!(world.time(), 3.0);
    while !world.is_over() {
        world.step();
    }
    assert_eq!(world.disappointments(), [""; 0]);
    assert!(
        World::new(&Scene::demo("turret").unwrap(), 1)
            .load("v1", save)
            .unwrap_err()
            .to_string()
            .contains("another scene")
    );
}

#[test]
fn a_save_of_the_second_version_has_its_seed_and_tallies_and_one_of_the_first_counts_from_then() {
    let scene = Scene::parse("a", include_str!("../samples/ride.kdl"), "").unwrap();
    let mut world = World::new(&scene, 1);
    let counts = |world: &World<'_>| Vec::from_iter(world.tallies().iter().map(|tally| (tally.shots, tally.hits)));
    world.load("v2", include_bytes!("../samples/v2.ftscene")).unwrap();
    assert_eq!((world.ai().seed(), world.time(), world.tallies_since()), (7, 3.0, 0.0));
    assert_eq!(counts(&world), [(0, 0), (0, 0), (9, 9), (0, 0)]);
    world.load("v1", include_bytes!("../samples/v1.ftscene")).unwrap();
    assert_eq!((counts(&world), world.tallies_since()), (vec![(0, 0); 4], 3.0));
}

#[test]
fn a_patched_scene_keeps_its_obstacles_and_refuses_what_it_cannot_match() {
    let kdl = "seconds 9; box { min -12 -1 -3; max 12 0 3 }; obstacle gate open=#true { min -1 0 -4; max 1 3 4 }
        agent post extends=turret; spawn g is=post team=red { at -9 0 2 }
        spawn a is=walker team=red { at -9 0 0 }; expect a reaches -9 0 0
        timeline { at 1 { close gate }; at 4 { set a goal 9 0 0 } }";
    let scene = Scene::parse("a", kdl, "").unwrap();
    let mut world = World::new(&scene, 1);
    (0..120).for_each(|_| world.step());
    let resumed = |kdl: String| {
        let scene = Scene::parse("b", kdl, "").unwrap();
        let mut later = World::new(&scene, 1);
        later.load("save", &world.save()).map_err(|error| error.to_string())?;
        while !later.is_over() {
            later.step();
        }
        Ok::<_, String>(later.disappointments().len())
    };
    assert_eq!(resumed(kdl.replace("reaches -9", "reaches 9") + "; box { min 11 0 2; max 12 1 3 }"), Ok(1));
    assert_eq!(
        resumed(
            kdl.replace("extends=turret", "extends=walker").replace("at 4 {", "at 4 { set g goal -4 0 2;")
                + "; expect g reaches -4 0 2"
        ),
        Ok(0)
    );
    assert!(resumed(kdl.replace("is=post", "is=turret")).unwrap_err().contains("`g` was of another kind"));
    assert!(resumed(kdl.to_owned() + "; door d { min 5 0 -3; max 5.2 3 3 }").unwrap_err().contains("doors"));
}

/// Whether the siege's crate has been cut out of the navmesh.
fn has_crate(world: &World<'_>) -> bool {
    let middle = [4.5, 0.0, 4.0];
    let nearest = world.ai().navigation().unwrap().nearest_point(&Traveller::default(), middle).unwrap();
    nearest.is_none_or(|point| (point[0] - middle[0]).abs() + (point[2] - middle[2]).abs() > 0.4)
}

/// Checks a save of `siege.kdl` at 4 s with seed 5, and plays it to its end.
fn assert_siege_goes_on(save: &[u8]) {
    // The extra line shows that the crate's handle still works.
    let kdl = include_str!("../samples/siege.kdl").to_owned() + "timeline { at 20 { open crate } }";
    let scene = Scene::parse("siege", kdl, "").unwrap();
    let mut world = World::new(&scene, 1);
    assert!(!has_crate(&world));
    world.load("siege", save).unwrap();
    assert_eq!((world.time(), world.ai().seed()), (4.0, 5));

    let characters =
        Vec::from_iter(world.characters().iter().map(|character| (character.name.as_str(), character.health)));
    let full = Some(100.0);
    assert_eq!(characters, [("hero", None), ("one", full), ("two", full), ("porter", full), ("watch", full)]);
    assert_eq!(world.characters()[0].position, [-10.0, 0.0, -7.0]);
    assert!(world.characters()[0].damage_taken > 0.0);
    let mut lines = Vec::new();
    world.log_tick(&mut lines).unwrap();
    let open_door = r#""devices":[[[-0.1,3.0,-1.0],[0.1,3.0,1.0]]]"#;
    assert!(String::from_utf8(lines).unwrap().contains(open_door));

    while world.time() < 5.0 {
        world.step();
    }
    assert!(has_crate(&world));
    while !world.is_over() {
        world.step();
    }
    assert!(!has_crate(&world));
    assert_eq!(world.disappointments(), [""; 0]);
}

#[test]
fn a_siege_that_was_just_saved_goes_on() {
    let scene = Scene::parse("siege", include_str!("../samples/siege.kdl"), "").unwrap();
    let mut world = World::new(&scene, 5);
    while world.time() < 4.0 {
        world.step();
    }
    assert_siege_goes_on(&world.save());
}

#[test]
fn a_siege_saved_in_the_first_version_goes_on() {
    assert_siege_goes_on(include_bytes!("../samples/v1-siege.ftscene"));
}

#[test]
fn a_siege_saved_in_the_third_version_goes_on() {
    let save = std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/v3-siege.ftscene")).unwrap();
    assert_eq!(fireteam_kdl::Format::version_of(&save), 3);
    assert_siege_goes_on(&save);
}
