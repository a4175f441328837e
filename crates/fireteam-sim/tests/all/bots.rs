//! The `bot` preset, and the parts of a deathmatch.

use std::collections::BTreeSet;

use fireteam::EventKind;
use fireteam_sim::{Happening, Scene, World};

const FLOOR: &str = "box { min -20 -1 -20; max 20 0 20 }";

fn scene(kdl: &str) -> Scene {
    Scene::parse("test.kdl", kdl, "").unwrap()
}

/// The world at the end, and the states that the first character entered.
fn play(scene: &Scene, seed: u64) -> (World<'_>, Vec<String>) {
    let mut world = World::new(scene, seed);
    let mut states = Vec::new();
    while !world.is_over() {
        world.step();
        for event in world.ai().events() {
            assert!(!matches!(event.kind, EventKind::Overflow { .. }), "{event:?}");
            if let (EventKind::StateEntered { state, .. }, Some(0)) = (&event.kind, event.entity) {
                states.push(state.to_string());
            }
        }
    }
    (world, states)
}

#[test]
fn a_deathmatch_goes_through_every_state_and_is_won() {
    let scene = Scene::demo("bots").unwrap();
    let mut seen = BTreeSet::new();
    for seed in 1..=6 {
        let (world, states) = play(&scene, seed);
        let kills = world
            .characters()
            .iter()
            .filter(|character| Some(character.team.as_str()) == world.leader())
            .map(|character| character.kills);
        assert!(kills.sum::<u32>() >= 12 && world.time() < f64::from(scene.seconds()));
        seen.extend(states);
    }
    for state in ["roaming", "hunting", "charging", "strafing", "staking-out", "retreating", "dead"] {
        assert!(seen.contains(state), "{state}");
    }
}

#[test]
fn a_hit_while_charging_makes_it_dodge_and_keep_charging() {
    let scene = scene(&format!(
        "{FLOOR}; seconds 2\nspawn me is=bot team=red {{ at 0 0 19; look-at 0 0 0 }}
        agent pea extends=turret {{ tuning range=40 damage=1 health=900; sight radius=40 lose-radius=40 }}
        spawn gun is=pea team=blue {{ at 0 0 -9; look-at 0 0 0 }}"
    ));
    let (world, states) = play(&scene, 1);
    let dodge = states.iter().position(|state| state == "dodging").unwrap();
    assert!(states[dodge - 1] == "charging" && states[dodge..].iter().all(|state| state == "dodging"), "{states:?}");
    assert!(world.characters()[0].position[0].abs() > 0.5 && world.characters()[0].position[2] < 16.0);
}

#[test]
fn it_fetches_a_weapon_and_is_startled_off_a_marker() {
    let scene = scene(&format!(
        "{FLOOR}; seconds 20; avoid 0 0 0 radius=2; pickup 9 0 9 effect=launcher score=3 respawn=100
        spawn me is=bot team=red {{ at 0.5 0 0 }}"
    ));
    let (world, states) = play(&scene, 1);
    assert_eq!(states.iter().filter(|state| *state == "startled").count(), 1);
    assert!(
        world.ai().has_tag(world.characters()[0].actor, "Has.Launcher").unwrap() && world.characters()[0].score == 3.0
    );
}

#[test]
fn the_dead_respawn_whole_and_far_from_the_living() {
    let scene = scene(&format!(
        "{FLOOR}; seconds 9; respawn 1; place respawn 0 0 -3; place respawn 0 0 19
        spawn me is=walker team=red health=8 {{ at 0 0 -5 }}; spawn gun is=turret team=blue {{ at 0 0 0 }}"
    ));
    let mut world = World::new(&scene, 1);
    while !world.happenings().iter().any(|happening| matches!(happening, Happening::Respawned { .. })) {
        assert!(!world.is_over());
        world.step();
    }
    let [me, gun] = world.characters() else { panic!() };
    assert_eq!((me.position, me.health, me.deaths, gun.kills), ([0.0, 0.0, 19.0], Some(8.0), 1, 1));
}

#[test]
fn high_skill_wins_at_least_four_in_five_of_two_hundred_duels() {
    let arena = include_str!("../../scenes/bots.kdl")
        .lines()
        .filter(|line| ["box", "pickup", "agent"].iter().any(|kind| line.starts_with(kind)));
    let arena = Vec::from_iter(arena).join("\n");
    let wins = [("ace", "rookie"), ("rookie", "ace")].map(|(west, east)| {
        let scene = scene(&format!("{arena}\nseconds 60; win last-standing; tick-rate 30
            spawn a is={west} team={west} {{ at -19 0 -19; look-at 0 0 0 }}; spawn b is={east} team={east} {{ at 19 0 19; look-at 0 0 0 }}"));
        (1..=100).filter(|seed| play(&scene, *seed).0.leader() == Some("ace")).count()
    });
    assert!(wins[0] + wins[1] >= 160, "{wins:?}");
}

#[cfg(feature = "import")]
#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn eight_play_for_ten_minutes_on_real_levels_and_none_is_stuck() {
    let data = std::path::PathBuf::from(std::env::var_os("FIRETEAM_DATA").expect("FIRETEAM_DATA names the test data"));
    for (name, ending) in [("dungeon", "obj"), ("dive", "glb"), ("yard", "glb")] {
        let mut kdl = format!("level \"levels/{name}.{ending}\"; seconds 600; respawn 3\n");
        for (line, at) in
            std::fs::read_to_string(data.join(format!("queries/{name}.walk.txt"))).unwrap().lines().zip(0..14)
        {
            let place = Vec::from_iter(line.split(' ').take(3)).join(" ");
            kdl += &match at {
                ..8 => format!(
                    "spawn b{at} is=bot team=t{at} {{ at {place} }}; place respawn {place}; expect b{at} keeps-moving every=5\n"
                ),
                _ => format!("pickup {place} {}\n", ["health=50", "effect=launcher"][at % 2]),
            };
        }
        let scene = Scene::parse(name, kdl, &data).unwrap();
        let (world, _) = play(&scene, 1);
        assert_eq!(world.disappointments(), [""; 0]);
        assert!(world.characters().iter().all(|character| character.kills > 5));
    }
}

#[test]
fn a_squad_goal_out_of_reach_does_not_root_a_bot() {
    let scene = scene(&format!(
        "{FLOOR}; box {{ min 40 -1 0; max 50 0 9 }}; squad-goal alpha 45 0 5; expect me keeps-moving every=3
        spawn me is=bot team=red {{ at 0 0 0; squad alpha }}"
    ));
    assert_eq!(play(&scene, 1).0.disappointments(), Vec::<String>::new());
}

#[test]
fn a_fall_is_death_and_allies_stand_last_together() {
    let scene = scene(&format!(
        "{FLOOR}; win last-standing; relation red green friend; timeline {{ at 1 {{ teleport c 30 0 0 }} }}
        spawn a is=walker team=red {{ at 0 0 0 }}; spawn b is=walker team=green {{ at 3 0 0 }}
        spawn c is=walker team=blue {{ at 6 0 0 }}"
    ));
    let (world, _) = play(&scene, 1);
    assert!(world.characters()[2].deaths == 1 && (3.0..6.0).contains(&world.time()), "{}", world.time());
}
