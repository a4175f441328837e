//! Scenes, and the reference world that plays them.

use fireteam_sim::{Happening, Scene, World};

const DUEL: &str = "box { min -30 -1 -30; max 30 0 30 }
    spawn gun is=gun team=red { at 0 0 0; look-at 0 0 -9 }";

fn scene(kdl: &str) -> Scene {
    Scene::parse("test.kdl", kdl, "").unwrap()
}

/// Each hit as its time, its victim's name and its amount.
fn hits(scene: &Scene) -> Vec<(f64, String, f32)> {
    let mut world = World::new(scene, 1);
    let mut hits = Vec::new();
    while !world.is_over() {
        world.step();
        for happening in world.happenings() {
            if let Happening::Damaged { victim, amount, .. } = happening {
                hits.push((world.time(), world.characters()[*victim].name.clone(), *amount));
            }
        }
    }
    hits
}

/// One shot of this projectile, fired at 0.4 s.
fn one_shot(projectile: &str, rest: &str) -> Vec<(f64, String, f32)> {
    hits(&scene(&format!(
        "projectile test {projectile}
        agent gun extends=turret {{ tuning damage=10 turn-rate=9000; ability gun projectile=test burst=1 cooldown=99 avoid-friends=#false }}
        seconds 6\n{DUEL}\n{rest}"
    )))
}

#[test]
fn every_kind_of_projectile_hits_a_runner_in_its_own_time() {
    let runner = "puppet hero team=blue speed=2 { at -3 0 -10; route { to 30 0 -10 } }";
    for (projectile, flight) in [
        ("kind=instant", 0.0),
        ("kind=melee", 0.0),
        ("kind=straight speed=10", 1.0),
        ("kind=ballistic speed=20", 0.5),
        ("kind=ballistic speed=20 lob=#true", 4.0),
        ("kind=homing speed=10", 1.0),
        ("kind=splash speed=10", 1.0),
    ] {
        let hits = one_shot(projectile, runner);
        assert!(matches!(&hits[..], [(time, _, 10.0)] if (time - 0.5 - flight).abs() < 0.15), "{projectile}: {hits:?}");
    }
}

#[test]
fn a_dodge_beats_a_straight_shot_but_not_a_homing_one_or_a_burst() {
    let dodger = "puppet hero team=blue speed=2 { at 0 0 -10; route { wait 0.6; to 2 0 -10 } }";
    assert!(one_shot("kind=straight speed=10", dodger).is_empty());
    assert_eq!(one_shot("kind=homing speed=10", dodger)[0].2, 10.0);
    assert!((4.0..6.0).contains(&one_shot("kind=splash speed=10 splash=3", dodger)[0].2));
}

#[test]
fn walls_shield_from_bursts_and_friends_are_spared_unless_the_scene_says() {
    let crowd = "puppet hero team=blue { at 0 0 -10 }; puppet open team=blue { at 1.5 0 -10.5 }
        puppet hidden team=blue { at -1.5 0 -10 }; puppet pal team=red { at 1 0 -9 }
        box { min -1 0 -12; max -0.9 3 -8 }";
    let victims = |rest: &str| {
        one_shot("kind=instant splash=3", &format!("{crowd}\n{rest}")).into_iter().map(|hit| hit.1).collect::<Vec<_>>()
    };
    assert_eq!(victims(""), ["hero", "open"]);
    assert_eq!(victims("friendly-fire #true"), ["hero", "open", "pal"]);
}

#[test]
fn an_agent_dies_and_is_left_alone() {
    let duel = format!(
        "agent gun extends=turret\n{DUEL}\nspawn weak is=turret team=blue health=10 {{ at 0 0 -9; look-at 0 0 -20 }}"
    );
    assert_eq!(hits(&scene(&duel)).iter().map(|hit| hit.2).collect::<Vec<_>>(), [4.0; 3]);
}

#[test]
fn relations_and_the_timeline_change_a_fight() {
    let hits = hits(&scene(&format!(
        "agent gun extends=turret\n{DUEL}\nseconds 9\npuppet hero team=blue {{ at 0 0 -9 }}\nrelation red blue neutral
        timeline {{ at 6 {{ team hero red }}; at 2 {{ relation red blue enemy }}; at 3 {{ stun gun 2 }} }}"
    )));
    let seconds: std::collections::BTreeSet<u32> = hits.iter().map(|hit| hit.0 as u32).collect();
    assert_eq!(Vec::from_iter(seconds), [2, 5]);
}

#[test]
fn every_error_in_a_scene_is_reported_with_its_line() {
    let kdl = "seconds 2,5                                         // decimal point
        agent gun extends=turret { sigth }                         // `sight`
        spawn a is=gun team=red { at 0 0 0 }
        spawn a is=turet team=red { at 0 0 0 }                     // already taken // `turret`
        spawn b is=turret { at 0 0 0; lookat 0 0 1 }               // `team=` // `look-at`
        spawn c is=turret team=red                                 // `at x y z`
        spawn d is=turret team=red { at 1 2 3; look-at 1 2 3 }     // other than `at`
        puppet e team=blue speed=0 { at 0 #nan 0; route { go 1 } } // from 0.001 // finite // `to`
        box { min 1 1 1; max 0 0 0 }                               // beyond max
        level \"gone.glb\"                                         // gone.glb
        include \"gone.kdl\"                                       // gone.kdl
        relation red bleu friend                                   // `blue`
        timeline { at 1 { stun z 1 } }                             // unknown character
        bxo                                                        // `box`";
    let error = Scene::parse("test.kdl", kdl, "").unwrap_err();
    let wanted: Vec<_> = kdl
        .lines()
        .zip(1..)
        .flat_map(|(line, at)| line.split("// ").skip(1).map(move |part| (at, part.trim())))
        .collect();
    assert_eq!(error.diagnostics().len(), wanted.len(), "{error}");
    for (found, (line, part)) in error.diagnostics().iter().zip(wanted) {
        assert!(found.line() == Some(line) && found.message().contains(part), "{found}: {part}");
    }
}

#[test]
fn a_syntax_error_brings_no_false_errors() {
    let kdl = "agent grunt extends=rifleman {
            tuning nerve=2m
            brain { wait $nerve }
        }
        agent other extends=grunt, { tags Unit.Other }
        agent third extends=other { brain { when has-tag Unit.Other { hold } } }
        spawn a is=grunt team=red, { at 2 0 0 }
        spawn b is=grunt team=red { at 2,5 0 0 }
        spawn c is=grunt team=red
        { at 4 0 0 }
        expect a logs fired
        expect nobody logs fired";
    let error = Scene::parse("test.kdl", kdl, "").unwrap_err();
    let lines = Vec::from_iter(error.diagnostics().iter().filter_map(|found| found.line()));
    assert_eq!(lines, [2, 5, 7, 8, 10, 12], "{error}");
}

#[test]
fn errors_that_a_syntax_error_cannot_have_caused_are_told() {
    let kdl = format!(
        "agent a {{ tuning nerve=2m; brain {{ {} }} }}
        agent b {{ brain {{ sequence {{ wait 1 }} selector {{ wait 2s }} }} }}
        agent b {{ sight radius=2m }}
        agent c {{ brain {{ sight; sequence {{ wait 2s }} }} }}
        agent d extends=nobody",
        "wait $nerve; ".repeat(250)
    );
    let error = Scene::parse("test.kdl", kdl, "").unwrap_err().to_string();
    for told in ["a node ends at its `}`", "already defined", "`sight`", "unknown agent `nobody`"] {
        assert!(error.contains(told), "{told}: {error}");
    }
    assert!(!error.contains("unknown tuning") && !error.contains(" needs ") && !error.contains(" more"), "{error}");
}

#[test]
fn orders_that_the_ai_would_refuse_are_load_errors() {
    let kdl = "spawn gun is=turret team=red { at 0 0 0; upgrade rocket }\npuppet hero team=blue { at 0 0 5 }
        timeline { at 1 { stun hero 1; tag gun State.Alined } }";
    let error = Scene::parse("test.kdl", kdl, "").unwrap_err().to_string();
    assert!(
        ["did you mean `rockets`", "`hero` is not one", "`State.Aligned`"].iter().all(|part| error.contains(part)),
        "{error}"
    );
}

#[cfg(feature = "import")]
#[test]
fn levels_and_includes_are_found_beside_the_scene() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("art")).unwrap();
    write("art/wall.obj", "v -900 500 0\nv 900 500 0\nv 900 500 300\nv -900 500 300\nf 1 2 3 4");
    write("guns.kdl", "agent gun extends=turret");
    for (options, is_hit) in [("", true), ("scale=0.01 up=z", false)] {
        write(
            "a.kdl",
            &format!(
                "include \"guns.kdl\"\nlevel \"art\\\\wall.obj\" {options}\n{DUEL}\npuppet hero team=blue {{ at 0 0 -9 }}"
            ),
        );
        assert_eq!(!hits(&Scene::load(folder.path().join("a.kdl")).unwrap()).is_empty(), is_hit);
    }
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn turrets_fight_on_real_levels_and_never_fire_at_what_they_cannot_see() {
    use fireteam::{Cast, EventKind, Level, Mesh};
    let data = std::path::PathBuf::from(std::env::var_os("FIRETEAM_DATA").expect("FIRETEAM_DATA names the test data"));
    for file in ["dungeon.obj", "dive.glb", "yard.glb"] {
        let walks = std::fs::read_to_string(data.join("queries").join(file).with_extension("walk.txt")).unwrap();
        let corners =
            |line: &str| line.split_whitespace().collect::<Vec<_>>().chunks(3).map(|xyz| xyz.join(" ")).collect();
        let walks: Vec<Vec<String>> = walks.lines().filter(|line| !line.starts_with('#')).map(corners).collect();
        let mut kdl = format!("level \"levels/{file}\"\nseconds 20\n");
        for (at, walk) in walks.iter().take(40).enumerate() {
            kdl += &match at % 4 {
                0 => format!("puppet p{at} team=blue {{ at {}; route {{ to {} }} }}\n", walk[0], walk.join("; to ")),
                _ => format!("spawn t{at} is=turret team=red {{ at {}; look-at {} }}\n", walk[0], walk[1]),
            };
        }
        let scene = Scene::parse(file, kdl, &data).unwrap();
        let level = Level::new(&Mesh::load(data.join("levels").join(file), Default::default()).unwrap());
        let mut world = World::new(&scene, 1);
        let mut shots = 0;
        let mut places: Vec<Vec<[f32; 3]>> = Vec::new();
        while !world.is_over() {
            world.step();
            places.push(world.characters().iter().map(|character| character.position).collect());
            for event in world.ai().events() {
                let EventKind::Fired(shot) = &event.kind else { continue };
                let target = world.index_of(shot.target.unwrap()).unwrap();
                let recent = places.iter().rev().take(18).map(|places| places[target]);
                let mut points = recent.flat_map(|[x, y, z]| [0.63, 1.26, 1.656].map(|height| [x, y + height, z]));
                assert!(
                    points.any(|point| !level.blocks(&Cast::ray(shot.origin, point))),
                    "{file} at {}",
                    world.time()
                );
                shots += 1;
            }
        }
        let taken: f32 = world.characters().iter().map(|character| character.damage_taken).sum();
        assert!(shots > 100 && taken > 0.6 * 4.0 * shots as f32, "{file}: {shots} shots did {taken}");
    }
}

#[test]
fn a_scene_can_expect_a_shot_and_a_state() {
    for (z, unmet) in [(-5, 0), (5, 2)] {
        let kdl = format!(
            "seconds 2; spawn gun is=turret team=red {{ at 0 0 0 }}; puppet hero team=blue {{ at 0 0 {z} }}
            expect gun fires; expect gun enters combat; expect gun enters idle"
        );
        let refusal = |from, to| Scene::parse("a.kdl", kdl.replace(from, to), "").unwrap_err().to_string();
        assert!(
            refusal("combat", "combta").contains("did you mean `combat`")
                && refusal("gun fires", "hero fires").contains("agent")
        );
        let scene = Scene::parse("a.kdl", &kdl, "").unwrap();
        let mut world = World::new(&scene, 1);
        (0..120).for_each(|_| world.step());
        assert_eq!(world.disappointments().len(), unmet);
    }
}

#[test]
fn an_expected_state_is_one_that_the_agent_can_enter() {
    let scene = |kind: &str, label: &str| {
        let kdl = format!(
            "tree phase {{ params name=#null; state $name {{ wait 9 }} }}
            tree sulk {{ state sulking {{ wait 9 }} }}
            script greet {{ wait 1 }}
            agent named extends=turret {{ brain {{ state label=guarding {{ wait 9 }} }} }}
            agent called extends=turret {{ brain {{ run phase name=guarding }} }}
            spawn gun is={kind} team=red {{ at 0 0 0 }}
            timeline {{ at 0.5 {{ script gun greet }}; at 2 {{ brain gun sulk }} }}
            expect gun fires; expect gun enters {label}"
        );
        Scene::parse("a.kdl", kdl, "").map_err(|error| error.to_string())
    };
    for (kind, label) in [("named", "guarding"), ("called", "guarding"), ("turret", "greet"), ("turret", "sulking")] {
        let scene = scene(kind, label).unwrap();
        let mut world = World::new(&scene, 1);
        (0..180).for_each(|_| world.step());
        assert_eq!(world.disappointments().len(), 1, "{kind} enters {label}, and has nobody to fire at");
    }
    assert!(scene("turret", "guarding").unwrap_err().contains("state `guarding`"));
    let misspelt = scene("turet", "idle").unwrap_err();
    assert!(misspelt.contains("did you mean `turret`") && !misspelt.contains("real-time"), "{misspelt}");
}

#[test]
fn two_teams_that_look_alike_are_refused() {
    for [one, other] in [["red", "\"red \""], ["ros\u{e9}", "rose\u{301}"], ["red", "\"red\u{200b}\""]] {
        let kdl = format!("puppet a team={one} {{ at 0 0 0 }}; puppet b team={other} {{ at 1 0 0 }}");
        let error = Scene::parse("a.kdl", kdl, "").unwrap_err().to_string();
        assert!(error.contains("look alike"), "{error}");
    }
}
