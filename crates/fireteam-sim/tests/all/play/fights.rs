//! Human aim, barks, and the presets that fight: the trooper, the brawler, the companion and the director.

use fireteam::EventKind;
use fireteam_sim::{Scene, World};
use glam::Vec3;

use super::{Play, expect, play};

/// A rifleman's fight with a puppet 12 m ahead of it.
fn range(tuning: &str, puppet: &str, more: &str) -> Play {
    play(&format!(
        "seconds 30; agent shooter extends=rifleman {{ {tuning} }}; spawn r is=shooter team=red health=99999 {{ at 0 0 0 }}
         puppet hero team=blue {{ at 0 0 -12; {puppet} }}; {more}"
    ))
}

fn first_shot(play: &Play, after: f32) -> f32 {
    play.events_of("r").find(|(time, kind)| *time > after && matches!(kind, EventKind::Fired(_))).unwrap().0 - after
}

fn hit_share(play: &Play) -> f32 {
    play.hits_on("hero").len() as f32 / play.shots("r").len() as f32
}

fn squad(preset: &str, count: usize, z: f32, more: &str) -> String {
    let spawn = |number: usize| {
        format!(
            "spawn s{number} is={preset} team=red {{ at {} 0 {z}; look-at 0 0 0; squad one; {more} }}\n",
            2.0 * number as f32 - 3.0
        )
    };
    (0..count).map(spawn).collect()
}

#[test]
fn more_skill_reacts_sooner_and_hits_more() {
    let plays = [0.0, 0.3, 0.6, 1.0].map(|skill| range(&format!("tuning skill={skill}"), "", ""));
    assert!(plays.is_sorted_by(|a, b| first_shot(a, 0.0) > first_shot(b, 0.0) && hit_share(a) <= hit_share(b)));
    assert!(first_shot(&plays[0], 0.0) > 0.9 && hit_share(&plays[0]) < 0.4);
    assert!(first_shot(&plays[3], 0.0) < 0.45 && hit_share(&plays[3]) > 0.99);
}

#[test]
fn the_changelogs_way_to_the_old_aim_fires_at_once_and_never_misses() {
    let play = range("aim human=#false error=1.2", "", "");
    assert!(first_shot(&play, 0.0) < 0.25 && hit_share(&play) > 0.99);
}

#[test]
fn a_surprise_takes_longer_than_one_who_comes_out_where_expected() {
    let play = range(
        "tuning leash=0.1",
        "route { wait 5; teleport 0 90 -12; wait 1; teleport 0 0 -12; wait 5; teleport 0 90 -12; wait 6; teleport 0 0 -12 }",
        "",
    );
    assert!(first_shot(&play, 6.0) + 0.2 < first_shot(&play, 17.0));
}

#[test]
fn dodging_and_shooting_back_both_spoil_the_aim() {
    let zigzag = format!("route {{ {} }}", "to 2 0 -12; to -2 0 -12; ".repeat(14));
    let near_misses = format!("route {{ {} }}", "shoot 0.9 1.5 0; wait 0.2; ".repeat(150));
    let [still, dodging, suppressing, hitting] =
        ["", &zigzag, &near_misses, "gun damage=1 every=0.3"].map(|puppet| hit_share(&range("", puppet, "")));
    assert!(
        still > 0.9 && dodging < 0.75 && suppressing < 0.75 && hitting < suppressing,
        "{still} {dodging} {suppressing} {hitting}"
    );
}

#[test]
fn every_miss_passes_within_sight_of_its_target() {
    let play = range("tuning skill=0", "", "");
    for shot in play.shots("r") {
        let at_target = Vec3::from(shot.origin) + Vec3::from(shot.direction) * (12.0 / -shot.direction[2]);
        assert!(at_target.x.abs() < 1.5 && (-0.5..1.9).contains(&at_target.y), "{at_target}");
    }
}

#[test]
fn a_difficulty_can_change_in_play_and_holds_for_those_who_come_later() {
    expect(
        "seconds 4; difficulty easy
        agent caller { body none=#true; brain { wait 3; spawn brawler 0 0 0; hold } }
        spawn caller is=caller team=red { at 9 0 9 }
        spawn r is=rifleman team=red { at 5 0 0 }
        spawn c is=companion team=red { at -5 0 0 }
        timeline { at 2 { difficulty hard } }
        expect c always \"$skill == 0.5\"
        expect r always \"$skill == 0.25\" after=0.1 by=1.9
        expect r always \"$skill == 0.7\" after=2.1",
    )
    .explain("brawler#1")
    .find("at-once is 3")
    .unwrap();
}

#[test]
fn barks_come_one_at_a_time_by_priority_and_are_answered_and_not_repeated() {
    let play = expect(
        "seconds 6
        agent a { brain { bark chatter wait=5; hold } }
        agent b { brain { bark look-out answer=got-it priority=1; hold } }
        agent c { brain { bark stale wait=0.5; hold } }
        spawn a is=a team=red { at 0 0 0; squad one }
        spawn twin is=a team=red { at 9 0 0; squad one }
        spawn b is=b team=red { at 2 0 0; squad one }
        spawn c is=c team=red { at 5 0 0 }",
    );
    let said = Vec::from_iter(play.barks().into_iter().map(|(time, speaker, line)| (time.round(), speaker, line)));
    assert_eq!(said, [(0.0, "b", "look-out"), (1.0, "a", "got-it"), (2.0, "twin", "chatter")]);
}

#[test]
fn troopers_suppress_a_camper_and_flush_it_out_with_a_grenade_after_a_warning() {
    let play = expect(&format!(
        "seconds 20; friendly-fire #true; {}
        agent rooted extends=trooper {{ tuning flankers=0 leash=3 }}
        box {{ min 1 0 1; max 9 2.2 1.4 }}
        puppet hero team=blue {{ at 0 0 0; route {{ wait 4; to 3.5 0 0 }} }}
        expect red logs fired target=#null ability=rifle at-least=4 after=5 by=9
        expect red logs fired ability=grenade at-least=1 at-most=2
        expect hero logs damaged after=9
        expect red logs damaged at-most=0",
        squad("rooted", 3, 12.0, "")
    ));
    let warning = play.barks().into_iter().find(|bark| bark.2 == "grenade-out").unwrap();
    let throw =
        play.events_of(warning.1).find(|(_, kind)| matches!(kind, EventKind::Fired(shot) if shot.ability == "grenade"));
    assert!((0.3..2.0).contains(&(throw.unwrap().0 - warning.0)));
}

#[test]
fn a_trooper_flanks_while_the_rest_fire_and_says_so_truly() {
    let play = expect(&format!("seconds 20; {}; puppet hero team=blue {{ at 0 0 0 }}", squad("trooper", 4, 12.0, "")));
    let (time, flanker, _) = play.barks().into_iter().find(|bark| bark.2 == "flanking").unwrap();
    assert!(play.at(flanker, time).angle_between(play.at(flanker, time + 4.5)).to_degrees() > 45.0);
    assert!(play.hits.iter().any(|(at, _, by)| (time + 0.5..time + 2.0).contains(at) && by != flanker));
    assert!(play.barks().iter().any(|bark| bark.2 == "covering" && bark.1 != flanker));
}

#[test]
fn a_trooper_ducks_behind_cover_when_it_is_hit_and_reloads_there() {
    expect(&format!(
        "seconds 25; {}; box {{ min -5 0 10.6; max -1 1.25 11.2 }}
        puppet hero team=blue {{ at 0 0 0; gun damage=1 every=1.5 }}
        expect s0 logs state-entered state=hiding at-least=3
        expect s0 ever \"crouches(self) and ammo(Weapon) < 8\"
        expect s0 logs cue name=reloading
        expect s0 logs fired at-least=25",
        squad("trooper", 1, 12.0, "")
    ));
}

#[test]
fn troopers_run_from_a_live_grenade() {
    let play = expect(&format!(
        "seconds 3; {}; timeline {{ at 1 {{ post grenade -2 0 11 }} }}",
        squad("trooper", 2, 12.0, "")
    ));
    assert!(["s0", "s1"].iter().all(|name| play.at(name, 2.8).distance(Vec3::new(-2.0, 0.0, 11.0)) > 4.5));
}

#[test]
fn troopers_fall_back_when_their_leader_or_half_of_them_is_down_and_then_rally() {
    for (leader, dead, falls_back) in
        [("leader s0", "hurt s0 999", true), ("", "hurt s0 999", false), ("", "hurt s0 999; hurt s1 999", true)]
    {
        let play = expect(&format!(
            "seconds 16; {}; box {{ min -3 0 17; max 5 3 18 }}; puppet hero team=blue {{ at 0 0 0 }}
            timeline {{ at 2 {{ {dead} }} }}; expect s3 logs fired after=10",
            squad("trooper", 4, 12.0, leader)
        ));
        assert_eq!(play.entered("s3", "retreat").is_some(), falls_back, "{leader} {dead}");
    }
}

#[test]
fn a_pack_surrounds_its_target_and_all_take_turns_two_at_a_time() {
    let play = expect(&format!("seconds 30; {}; puppet hero team=blue {{ at 0 0 0 }}", squad("brawler", 6, 12.0, "")));
    let names = ["s0", "s1", "s2", "s3", "s4", "s5"];
    assert!(names.iter().map(|name| play.at(name, 20.0).normalize()).sum::<Vec3>().length() < 1.5);
    assert!(names.iter().all(|name| (3..=7).contains(&play.shots(name).len())));
    assert_eq!(play.most_attacks(), 2);
}

#[test]
fn a_blow_misses_one_who_steps_aside_after_its_tell() {
    let scene = |route: &str| {
        format!("seconds 4.2; {}; puppet hero team=blue speed=5 {{ at 0 0 0; {route} }}", squad("brawler", 1, 10.0, ""))
    };
    let standing = play(&scene(""));
    let commit =
        standing.events_of("s0").find(|(_, kind)| matches!(kind, EventKind::AbilityCommitted { .. })).unwrap().0;
    assert!(standing.hits_on("hero")[0] < commit + 0.6);
    let dodging = play(&scene(&format!("route {{ wait {}; to 3 0 1 }}", commit - 0.02)));
    assert!(dodging.hits_on("hero").iter().all(|time| *time > commit + 1.0));
}

const PAL: &str = "spawn pal is=companion team=blue { at 1 0 22; leader hero }";

#[test]
fn a_companion_keeps_an_even_pace_and_backs_out_of_a_passage() {
    let play = expect(&format!(
        "seconds 30; {PAL}; box {{ min -5 0 -20; max -0.6 3 -8 }}; box {{ min 0.6 0 -20; max 5 3 -8 }}
        puppet hero team=blue speed=3 {{ at 0 0 20; route {{ to 0 0 -17; wait 2; to 0 0 5 }} }}
        expect pal always \"speed(self) > 2.5 and speed(self) < 3.5\" after=1.5 by=8
        expect pal always \"distance(hero) > 1 and distance(hero) < 5\""
    ));
    assert!(play.at("pal", 25.0).distance(play.end("pal")) < 0.01);
}

#[test]
fn a_companion_sneaks_with_its_leader_and_opens_fire_on_the_leaders_target() {
    expect(&format!(
        "seconds 8; {PAL}
        puppet hero team=blue {{ at 0 0 20; gun damage=1; route {{ crouch; wait 4; shoot far }} }}
        puppet close team=red {{ at 3 0 16 }}
        puppet far team=red {{ at -4 0 10 }}
        expect pal always \"crouches(self)\" after=0.5
        expect pal logs fired at-most=0 by=4
        expect pal logs fired target=far
        expect pal logs fired target=close at-most=0"
    ));
}

#[test]
fn a_companion_waits_goes_and_follows_as_it_is_told() {
    expect(&format!(
        "seconds 24; {PAL}; puppet hero team=blue {{ at 0 0 20; route {{ wait 1; to 0 0 0 }} }}
        timeline {{ at 0.5 {{ set pal stay #true }}; at 8 {{ set pal goal 15 0 15 }}; at 15 {{ set pal goal #null; set pal stay #false }} }}
        expect pal always \"distance(hero) > 19\" after=7 by=8
        expect pal reaches 15 0 15 by=14
        expect pal always \"distance(hero) < 4\" after=22"
    ));
}

#[test]
fn a_companion_asks_for_a_teleport_only_when_it_is_cut_off_and_unseen() {
    let scene = |wall: f32, face: &str, count: u32| {
        format!(
            "seconds 12; {PAL}; box {{ min -25 0 5; max 25 {wall} 6 }}; puppet hero team=blue {{ at 0 0 -10; look-at 0 0 {face} }}
            expect pal logs requested at-least={count} at-most={count}"
        )
    };
    assert!(expect(&scene(4.0, "20", 1)).end("pal").z < -10.0);
    expect(&scene(0.8, "20", 0));
}

#[test]
fn the_director_spawns_out_of_sight_and_rests_after_a_peak() {
    let scene = Scene::demo("director").unwrap();
    let mut world = World::new(&scene, 1);
    let mut phases = Vec::new();

    while !world.is_over() {
        let count = world.characters().len();
        world.step();
        for event in world.ai().events() {
            if let EventKind::StateEntered { state, .. } = &event.kind
                && ["build-up", "peak", "rest"].contains(&state.as_str())
            {
                phases.push((state.to_string(), world.time()));
            }
        }
        if let Some(newcomer) = world.characters().get(count) {
            let [from, to] = [newcomer, &world.characters()[1]].map(|one| Vec3::from(one.position) + Vec3::Y * 1.6);
            assert!(scene.level().blocks(&fireteam::Cast::ray(from, to)));
            assert_ne!(phases.last().unwrap().0, "rest");
        }
    }
    assert_eq!(
        Vec::from_iter(phases[..4].iter().map(|phase| phase.0.as_str())),
        ["build-up", "peak", "rest", "build-up"]
    );
    assert!(
        (3.0..=5.05).contains(&(phases[2].1 - phases[1].1)) && (30.0..=45.05).contains(&(phases[3].1 - phases[2].1))
    );
}

#[test]
fn the_director_keeps_to_its_budget_and_spawns_nobody_who_is_walled_off() {
    let play = expect(
        "seconds 20; agent mean extends=director { tuning budget=5 nearest=6 farthest=16 peak=2 }
        box { min -25 0 5; max 25 4 6 }; box { min -6 0 -5; max 6 4 -4 }
        spawn d is=mean team=red { at 0 0 0 }; puppet hero team=blue { at 0 0 0 }
        expect red logs spawned at-least=5 at-most=5",
    );
    assert!(play.places.last().unwrap().iter().all(|place| place.z < 5.0));
}

#[test]
fn the_boss_goes_through_its_phases_and_is_open_to_harm_after_a_charge() {
    let scene = Scene::demo("boss").unwrap();
    let mut world = World::new(&scene, 1);
    let mut states = Vec::new();
    let mut taken = std::collections::BTreeSet::new();
    while !world.is_over() {
        let before = world.characters()[0].damage_taken;
        world.step();
        taken.insert((world.characters()[0].damage_taken - before).round() as u32);
        for event in world.ai().events() {
            if let EventKind::StateEntered { state, .. } = &event.kind {
                states.push(state.to_string());
            }
        }
    }
    for state in ["slamming", "charging", "winded", "summoning", "hurling", "roaring"] {
        assert!(states.iter().any(|entered| entered == state), "{state}");
    }
    assert_eq!(Vec::from_iter(taken), [0, 7, 28]);
}

#[test]
fn a_brawler_strikes_one_who_stands_on_a_crate_and_easy_leaves_a_lone_attacker_its_turn() {
    expect(
        "seconds 12; difficulty easy; agent loner extends=brawler { tuning at-once=1 }
        box { min -0.6 0 -0.6; max 0.6 1.2 0.6 }; puppet hero team=blue { at 0 1.2 0 }
        spawn b is=loner team=red { at 0 0 9 }; expect hero logs damaged at-least=2",
    );
}

#[test]
fn a_companion_turns_to_a_fight_behind_it() {
    expect(
        "seconds 8; puppet hero team=blue { at 0 0 0 }; spawn pal is=companion team=blue { at 2 0 1; leader hero }
        puppet foe team=red { at -3 0 12; route { wait 1; shoot hero; wait 1; shoot hero } }; expect pal logs fired target=foe",
    );
}

#[test]
fn the_director_rests_a_player_whom_it_cannot_press() {
    expect(
        "seconds 40; spawn d is=director team=red { at 0 0 0 }; puppet hero team=blue { at 0 0 0 }
        expect d logs state-entered state=rest after=33 by=35.1",
    );
}

#[test]
fn a_trooper_under_fire_in_the_open_does_not_shuttle_between_two_spots() {
    expect(
        "seconds 12; spawn a is=trooper team=red health=1000 { at 0 0 0; look-at 0 0 10 }
        puppet hero team=blue { at 0 0 10; gun damage=1 every=0.6 }
        expect a logs state-entered state=reposition at-least=1 at-most=3",
    );
}
