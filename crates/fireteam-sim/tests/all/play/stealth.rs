//! Sight by degrees, the ways that sound takes, searching, and the guard.

use fireteam::EventKind;
use fireteam_sim::{Scene, World};
use glam::Vec3;

use super::{FLOOR, Play, errors, expect, play};

const POST: &str = "spawn g is=guard team=red { at 0 0 0; look-at 0 0 -10 }";
/// Hears, and has the scene bake a navmesh.
const EAR: &str = "seconds 2; agent ear { move; hearing blur=0 }; spawn ear is=ear team=red { at 0 0 0 }
    puppet hero team=blue { at 0 0 6; route { wait 1; noise } }";

/// When a watcher who stands still notices a puppet.
fn noticed(sight: &str, puppet: &str, more: &str) -> Option<f32> {
    let play = play(&format!(
        "seconds 20; agent eye {{ sight build-up=2 {sight} }}; spawn eye is=eye team=red {{ at 0 0 0 }}
         puppet hero team=blue speed=4 {{ {puppet} }}; {more}"
    ));
    play.events_of("eye").find(|(_, kind)| matches!(kind, EventKind::Noticed { .. })).map(|(time, _)| time)
}

fn heard_at(play: &Play) -> Option<Vec3> {
    play.events_of("ear").find_map(|(_, kind)| match kind {
        EventKind::Heard { position, .. } => Some(Vec3::from(*position)),
        _ => None,
    })
}

#[test]
fn each_factor_scales_the_time_to_notice_by_its_curve() {
    let ahead = "at 0 0 -10";
    let fence = "box { min -3 0 -9.5; max 3 1.5 -9.3 }";
    let cases = [
        ("", ahead, "", 2.0),
        ("by-angle 0 1 45 0.5", "at 10 0 -10", "", 4.0),
        ("by-stance 0.7 0.25 1 1", "at 0 0 -10; route { crouch }", "", 8.0),
        ("by-speed 0 1 4 2", "at -3 0 -10; route { to 9 0 -10 }", "", 1.0),
        ("by-exposure 0 0 1 1", ahead, fence, 10.0),
        ("by-exposure 0 0 1 1", ahead, "", 2.0),
        ("", ahead, "shade light=0.4 { min -2 0 -12; max 2 3 -8 }", 5.0),
        ("by-visibility 0.4 2 1 1", ahead, "shade light=0.4 { min -2 0 -12; max 2 3 -8 }", 1.0),
        ("", ahead, "haze clarity=0.5 { min -2 0 -6; max 2 3 -4 }", 8.0),
    ];
    for (curve, puppet, more, seconds) in cases {
        let time = noticed(&format!("{{ by-distance 0 1; {curve} }}"), puppet, more).unwrap();
        assert!((time - seconds).abs() < 0.25, "{curve} {more}: {time} s");
    }
}

#[test]
fn thick_smoke_and_deep_dark_hide_even_from_one_who_notices_at_once_but_not_at_arms_length() {
    for (hides, place, is_seen) in [
        ("haze clarity=0.1 { min -2 0 -6; max 2 3 -4 }", "0 0 -10", false),
        ("shade light=0.01 { min -2 0 -12; max 2 3 0 }", "0 0 -10", false),
        ("shade light=0.01 { min -2 0 -12; max 2 3 0 }", "0 0 -1", true),
    ] {
        let play = play(&format!(
            "seconds 2; spawn t is=turret team=red {{ at 0 0 0 }}; puppet hero team=blue {{ at {place} }}; {hides}"
        ));
        assert_eq!(play.entered("t", "combat").is_some(), is_seen, "{hides}");
        assert_eq!(play.explain("t").contains("too faint"), !is_seen, "{}", play.explain("t"));
    }
}

#[test]
fn a_suspicion_raises_its_event_once_and_fades_only_after_its_delay() {
    expect(
        "seconds 12
        agent eye {
            sight build-up=4 { by-distance 0 1 }
            memory duration=60 fade-delay=3 fade=8 { threshold hmm 0.25 }
            blackboard { position clue }
            brain { wait-for hmm where=clue; hold }
        }
        spawn eye is=eye team=red { at 0 0 0 }
        puppet hero team=blue { at 0 0 -10; route { wait 2; teleport 0 0 10 } }
        expect eye logs suspected threshold=hmm other=hero at-least=1 at-most=1
        expect eye always \"distance(clue) > 9.9 and distance(clue) < 10.1\" after=1.2
        expect eye always \"abs(suspicion() - 0.5) < 0.04\" after=2 by=4.9
        expect eye always \"abs(suspicion() - 0.25) < 0.04\" after=6.9 by=7
        expect eye always \"suspicion() == 0\" after=9.4",
    );
}

#[test]
fn an_agent_that_has_known_an_enemy_is_keener_for_a_while() {
    let second_sighting = |wait: f32| {
        let play = play(&format!(
            "seconds 30; agent eye {{ sight build-up=2 alerted=4 alert-time=10 {{ by-distance 0 1 }}; memory duration=1 }}
             spawn eye is=eye team=red {{ at 0 0 0 }}
             puppet hero team=blue {{ at 0 0 -10; route {{ wait 3; teleport 0 0 10; wait {wait}; teleport 0 0 -10 }} }}"
        ));
        let last = play.events_of("eye").filter(|(_, kind)| matches!(kind, EventKind::Noticed { .. })).last();
        last.unwrap().0 - 3.0 - wait
    };
    assert!((second_sighting(5.0) - 0.5).abs() < 0.15);
    assert!((second_sighting(15.0) - 2.0).abs() < 0.15);
}

#[test]
fn the_meter_rises_a_little_on_every_tick_and_explain_gives_each_factor() {
    let kdl = format!(
        "{FLOOR}; {POST}; puppet hero team=blue {{ at 0 0 -16 }}; shade light=0.5 {{ min -2 0 -18; max 2 3 -14 }}"
    );
    let scene = Scene::parse("test.kdl", kdl, "").unwrap();
    let mut world = World::new(&scene, 1);
    let [guard, hero] = [0, 1].map(|at| world.characters()[at].actor);
    let mut meter = Vec::new();
    for _ in 0..90 {
        world.step();
        meter.push(world.ai().awareness(guard, hero).unwrap());
    }
    assert!(meter[10..].windows(2).all(|pair| (0.002..0.003).contains(&(pair[1] - pair[0]))), "{meter:?}");
    let said = world.ai().explain(guard).unwrap().to_string();
    for factor in [
        "builds by 0.14 a second",
        "distance 16.0 m ×0.35",
        "exposure 100% ×1.00",
        "speed 0.0 m/s ×0.80",
        "visibility 50% ×0.50",
    ] {
        assert!(said.contains(factor), "{said}");
    }
}

#[test]
fn a_curve_that_is_written_wrongly_is_refused_with_its_cause() {
    for (sight, cause) in [
        ("build-up=1 { by-angle 10 1 70 }", "needs pairs of numbers"),
        ("build-up=1 { by-angle 70 1 10 1 }", "must be more than that of the pair before"),
        ("{ by-angle 10 1 }", "needs a `build-up`"),
    ] {
        assert!(errors(&format!("agent eye {{ sight {sight} }}")).contains(cause), "{sight}");
    }
}

#[test]
fn a_sound_comes_through_a_doorway_and_seems_to_come_from_there() {
    let wall = |gap: f32| format!("box {{ min -25 0 2; max {gap} 6 3 }}; box {{ min {} 0 2; max 25 6 3 }}", gap + 1.5);
    let heard = heard_at(&play(&format!("{EAR}; {}", wall(4.0)))).unwrap();
    assert!(heard.distance(Vec3::new(4.3, 0.0, 3.0)) < 1.0, "{heard}");
    // The way round is 17 m, and it hears to 15.
    assert_eq!(heard_at(&play(&format!("{EAR}; {}", wall(8.0)))), None);
}

#[test]
fn a_sound_comes_through_a_thin_wall_and_not_a_thick_one() {
    let behind =
        |thickness: f32| heard_at(&play(&format!("{EAR}; box {{ min -25 0 2; max 25 6 {} }}", 2.0 + thickness)));
    assert_eq!(behind(0.1), Some(Vec3::new(0.0, 0.0, 6.0)));
    assert_eq!(behind(0.5), None);
}

#[test]
fn a_shut_door_muffles_a_sound() {
    let is_heard = |loudness: f32, more: &str| {
        let ear = EAR.replace("noise", &format!("noise loudness={loudness}"));
        let walls = "box { min -25 0 2; max 3 6 3 }; box { min 4.6 0 2; max 25 6 3 }; box { min 3 2.5 2; max 4.6 6 3 }";
        heard_at(&play(&format!(
            "{ear}; {walls}; events knock; door d on=knock seconds=0.2 {{ min 3 0 2.4; max 4.6 2.5 2.6 }}; {more}"
        )))
        .is_some()
    };
    assert!(is_heard(0.9, "timeline { at 0.1 { raise knock } }"));
    assert!(!is_heard(0.9, ""));
    assert!(is_heard(1.4, ""));
}

#[test]
fn a_faint_sound_is_placed_less_surely_than_a_loud_one() {
    let worst_error = |loudness: f32| {
        let noises = format!("wait 0.1; noise loudness={loudness}; ").repeat(18);
        let play = play(&EAR.replace(" blur=0", "").replace("wait 1; noise", &noises));
        let errors = play.events_of("ear").filter_map(|(_, kind)| match kind {
            EventKind::Heard { position, .. } => Some(Vec3::from(*position).distance(Vec3::Z * 6.0)),
            _ => None,
        });
        errors.fold(0.0, f32::max)
    };
    assert!((1.0..2.0).contains(&worst_error(0.42)));
    assert!(worst_error(2.0) < 0.1);
}

/// Three rooms in a row north of the guards, each with a door, and a hero who is seen and then is gone.
fn rooms(preset: &str, count: usize, hides_at: &str) -> String {
    let mut kdl = String::from("seconds 75; box { min -15 0 -16; max 15 3 -15.5 }\n");
    for x in [-15, -5, 5] {
        kdl += &format!(
            "box {{ min {x} 0 -16; max {} 3 -8 }}; box {{ min {x} 0 -8.4; max {} 3 -8 }}\n",
            x as f32 + 0.4,
            x + 8
        );
    }
    for number in 0..count {
        kdl +=
            &format!("spawn g{number} is={preset} team=red {{ at {} 0 3; look-at 0 0 -4; squad one }}\n", 2 * number);
    }
    kdl + &format!(
        "box {{ min 15 0 -16; max 15.4 3 -8 }}; puppet hero team=blue {{ at 0 0 -3; route {{ wait 3; teleport {hides_at} }} }}\n"
    )
}

#[test]
fn searchers_split_up_and_find_one_who_hides_in_any_of_three_rooms() {
    for preset in ["guard", "rifleman"] {
        for place in ["-14 0 -9.5", "-3.5 0 -9.5", "11 0 -9.5"] {
            let play = expect(&(rooms(preset, 3, place) + "expect red logs sighted other=hero after=4.5 by=22"));
            let spread = |time: i32| play.at("g0", time as f32).distance(play.at("g2", time as f32));
            assert!((5..20).map(spread).fold(0.0, f32::max) > 6.0, "{preset} {place}");
        }
    }
}

#[test]
fn the_last_place_to_look_is_left_to_one_of_a_squad() {
    // A hall, and a passage out of it that bends at its far end.
    let play = super::play_bare(&format!(
        "seconds 18; box {{ min -5 -1 -4; max 5 0 4 }}; box {{ min 5 -1 -1; max 17 0 1 }}; box {{ min 15 -1 1; max 17 0 4 }}
        box {{ min 5 0 1; max 15 3 4 }}; puppet hero team=blue {{ at 0 0 -2; route {{ wait 3; teleport 0 90 0 }} }}\n{}",
        String::from_iter((0..3).map(|at| {
            format!("spawn g{at} is=guard team=red {{ at {} 0 3; look-at 0 0 -2; squad one }}\n", 2 * at - 2)
        }))
    ));
    let goers =
        ["g0", "g1", "g2"].into_iter().filter(|name| play.track(name).take(13 * 60).any(|place| place.x > 13.0));
    assert_eq!(goers.count(), 1);
}

#[test]
fn guards_search_a_deck_that_sails_and_turns() {
    expect(
        "seconds 16
        deck ferry speed=4 turn=6 {
            box { min -6 -1 -12; max 6 0 12 }; box { min -6 0 -6; max 3 3 -5.6 }; box { min -3 0 -9; max 6 3 -8.6 }
            at 0 9 0; route { to 80 9 0 }
        }
        spawn g is=guard team=red { at 0 9 8; look-at 0 9 0 }
        puppet hero team=blue { at 0 9 2; route { wait 3; teleport 5 9 -11 } }
        expect g enters search
        expect g logs sighted other=hero after=6",
    );
}

#[test]
fn a_search_is_the_same_wherever_the_target_has_gone_and_ends_in_time() {
    for preset in ["guard", "rifleman", "trooper", "brawler"] {
        let [one, other] = ["-20 90 20", "7 80 -9"].map(|place| play(&rooms(preset, 3, place)));
        assert!(one.track("g1").eq(other.track("g1")), "{preset}");
        assert!(one.entered("g1", "search").is_some());
        assert!(one.end("g1").distance(Vec3::new(2.0, 0.0, 3.0)) < 0.5, "{}", one.explain("g1"));
    }
}

#[test]
fn the_fourth_of_a_squad_watches_a_way_out_and_the_picture_is_drawn() {
    let scene = Scene::parse("test.kdl", format!("{FLOOR}; {}", rooms("guard", 4, "0 90 0")), "").unwrap();
    let mut world = World::new(&scene, 1);
    while world.time() < 9.0 {
        world.step();
    }
    let guards = world.characters()[..4].iter().map(|guard| world.ai().explain(guard.actor).unwrap().to_string());
    assert_eq!(guards.filter(|said| said.contains("is one of 4 searching") && said.contains("keeps watch")).count(), 1);
    assert_eq!(Vec::from_iter(world.ai().inspect_senses().into_iter().map(|item| item.text)), ["likely", "possible"]);
}

#[test]
fn one_of_a_pair_looks_while_the_other_covers_and_both_go_back() {
    let play = expect(
        "seconds 45
        spawn a is=guard team=red { at 0 0 0; look-at 0 0 -10; squad pair }
        spawn b is=guard team=red { at 2 0 0; look-at 2 0 -10; squad pair }
        puppet thief team=blue { at 0 90 0; route { wait 1; throw 0 0 13 } }
        expect a enters investigating
        expect b enters covering
        expect a always \"has-tag(State.Wary)\" after=44",
    );
    assert!(play.nearest("a", [0.0, 0.0, 13.0]) < 4.0);
    assert!((4.0..10.0).contains(&play.nearest("b", [0.0, 0.0, 13.0])));
    assert!(play.end("a").length() < 0.3 && play.facings[0].z < -0.99);
    assert_eq!(
        Vec::from_iter(play.barks().iter().map(|bark| bark.2)),
        ["heard-something", "covering", "nothing-there"]
    );
}

#[test]
fn a_guard_falls_for_a_noise_twice_and_not_a_third_time() {
    let play = expect(&format!(
        "seconds 100; {POST}
        puppet thief team=blue {{ at 0 90 0; route {{ wait 1; throw 0 0 7; wait 35; throw 7 0 0; wait 35; throw -7 0 0 }} }}
        expect g logs state-entered state=investigating at-least=2 at-most=2
        expect g logs cue name=not-again after=70"
    ));
    assert!(play.track("g").skip(70 * 60).all(|place| place.length() < 0.3));
}

#[test]
fn a_guard_calls_those_in_earshot_and_runs_for_the_alarm_which_brings_the_rest() {
    expect(&format!(
        "seconds 12; {POST}; place alarms 14 0 0
        box {{ min -25 0 12; max 25 6 14 }}
        spawn near is=guard team=red {{ at -12 0 8; look-at -20 0 8 }}
        spawn deaf is=guard team=red {{ at 0 0 16; look-at 0 0 20 }}
        puppet hero team=blue {{ at 0 0 -4 }}
        expect near logs state-entered state=search by=1.5
        expect g reaches 14 0 0 by=5
        expect g logs raised event=alarm at-least=1 at-most=1
        expect deaf logs state-entered state=search at-most=0 by=2.5
        expect deaf logs state-entered state=search by=5"
    ));
}

#[test]
fn a_body_is_left_by_a_death_and_is_gone_once_its_owner_is_back() {
    let scene = |more: &str| {
        format!(
            "seconds 12; {more}; box {{ min -6 0 -6; max 6 4 6 }}
            spawn g is=guard team=red {{ at -8 0 -8; patrol {{ point -8 0 -8; point -8 0 8; point 8 0 8 }} }}
            spawn victim is=rifleman team=red {{ at 4 0 9 }}; timeline {{ at 0.5 {{ hurt victim 999 }} }}"
        )
    };
    expect(&scene("expect g logs stimulated kind=body source=victim at-least=1 at-most=1"));
    expect(&scene("respawn 2; expect g logs stimulated at-most=0"));
}

#[test]
fn a_game_that_replaces_what_a_preset_is_built_on_still_loads() {
    play("seconds 1; agent rifleman { sight }; spawn own is=rifleman team=red { at 0 0 0 }");
    assert!(errors("agent rifleman { sight }; agent mine extends=guard").contains("presets/guard.kdl"));
}

#[test]
fn a_sound_from_behind_a_block_comes_round_its_near_corner_and_one_from_high_up_through_the_doorway() {
    let heard = |level: &str, at: &str| {
        let play = play(&format!(
            "seconds 2; agent ear extends=guard {{ hearing blur=0 }}; spawn ear is=ear team=red {{ at 0 0 0 }}; {level}
            puppet hero team=blue {{ at 0 500 0 }}; timeline {{ at 1 {{ throw hero {at} loudness=3 }} }}"
        ));
        let place = |(_, _, kind): &(f32, String, EventKind)| match kind {
            EventKind::Heard { position, .. } => Some(Vec3::from(*position)),
            _ => None,
        };
        play.events.iter().find_map(place).unwrap()
    };
    assert!(heard("box { min -1.6 0 2; max 1.6 6 8 }", "0 0 10").z < 4.0);
    assert!(heard("box { min -25 0 4; max 4 9 5 }; box { min 6 0 4; max 25 9 5 }", "-2 4 9").x > 3.0);
}

#[test]
fn noise_after_noise_does_not_hold_a_guard_for_ever() {
    let bottles =
        (0..15).map(|number| format!("at {} {{ throw hero {} 0 -9 }}\n", 1 + 6 * number, 8 - 16 * (number % 2)));
    expect(&format!(
        "seconds 90; spawn g is=guard team=red {{ at 0 0 0 }}; puppet hero team=blue {{ at 0 500 0 }}
        timeline {{ {} }}; expect g logs cue name=not-again by=60",
        bottles.collect::<String>()
    ));
}

#[test]
fn a_guard_searches_for_a_partner_who_never_reports_back() {
    expect(
        "seconds 45; box { min -25 0 4; max 4 9 5 }; box { min 6 0 4; max 25 9 5 }; puppet hero team=blue { at 0 500 0 }
        spawn near is=guard team=red { at 0 0 0; squad pair }
        spawn far is=guard team=red { at -2 0 -9; squad pair }
        timeline { at 1 { throw hero 5 0 12 }; at 5 { detach near } }
        expect far logs cue name=saw-something at-most=0
        expect far logs state-entered state=search",
    );
}

#[test]
fn a_guard_that_is_shot_from_the_dark_closes_in_and_fires_back() {
    expect(
        "seconds 20; spawn g is=guard team=red { at 0 0 0 }; shade light=0.02 { min -25 0 -25; max 25 3 25 }
        puppet hero team=blue { at 0 0 -10; gun damage=1 every=2 }; expect g logs fired",
    );
}

#[test]
fn a_guard_goes_to_a_friend_who_shouts_and_not_to_the_corner_that_the_shout_came_round() {
    expect(
        "box { min -15 -1 -45; max 15 0 15 }
        box { min -15 0 -16; max 8 4 -15 }
        place alarms -8 0 -6
        spawn sentry is=guard team=red { at 0 0 0; look-at 0 0 10 }
        spawn able is=guard team=red { at 4 0 -38 }
        puppet hero team=blue { at 0 0 7 }
        seconds 15
        expect able reaches -6 0 -3 within=5",
    );
}

#[test]
fn one_more_search_than_the_limit_waits_for_its_turn() {
    // Each is a squad of its own, so no two share a search.
    let spawn =
        |at: i32| format!("spawn s{at} is=seeker team=red {{ at {} 0 {}; squad q{at} }}\n", at % 17 - 8, at / 17 - 8);
    let play = super::play(&format!(
        "seconds 16; agent seeker {{ move run=0.01; sight radius=0.5; brain {{ search-for 20 0 20 radius=2 }} }}\n{}",
        String::from_iter((0..257).map(spawn))
    ));
    let count = |words: &str| play.explanations.iter().filter(|said| said.contains(words)).count();
    assert_eq!([count("is one of 1 searching"), count("waits for a place in a search")], [256, 1]);
}
