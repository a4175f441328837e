//! Agents notice what anyone would, and no more, and their brains lose none of it.

use fireteam::EventKind;
use fireteam_sim::Scene;
use glam::Vec3;

use super::{Play, play};

fn has_noticed(play: &Play, name: &str) -> bool {
    play.events_of(name).any(|(_, kind)| matches!(kind, EventKind::Noticed { .. }))
}

#[test]
fn every_fighting_preset_hears_an_enemy_behind_it() {
    for preset in ["rifleman", "turret", "drone", "bot"] {
        let scene = |timeline: &str| {
            let height = if preset == "drone" { 2 } else { 0 };
            play(&format!(
                "seconds 0.9; agent still extends={preset} {{ sight half-angle=10 }}
                spawn guard is=still team=red {{ at 0 {height} 0 }}; puppet hero team=blue {{ at 1 0 9 }}; {timeline}"
            ))
        };
        assert!(has_noticed(&scene("timeline { at 0.1 { noise hero } }"), "guard"), "{preset}");
        assert!(preset == "bot" || !has_noticed(&scene(""), "guard"), "{preset}");
    }
}

#[test]
fn a_friend_being_shot_is_noticed_by_those_who_see_or_hear_it_and_the_sniper_is_not_given_away() {
    let play = play(
        "seconds 6; box { min 8 0 -25; max 14 6 25 }
        box { min -6 0 19; max 6 4 19.3 }
        spawn pal is=rifleman team=red { at 0 0 0 }
        spawn watcher is=rifleman team=red { at -20 0 -3; look-at 0 0 -12 }
        spawn hearer is=rifleman team=red { at 0 0 -6 }
        spawn walled is=rifleman team=red { at 14.5 0 0; look-at 0 0 0 }
        puppet sniper team=blue { at 3 0 20 }
        timeline { at 1 { hurt pal 200 by=sniper } }",
    );
    assert!(play.entered("watcher", "combat").is_some() && play.entered("hearer", "combat").is_some());
    assert!(!has_noticed(&play, "walled"));
    assert!(play.explain("hearer").contains("0.0, 5.9)"), "{}", play.explain("hearer"));
}

#[test]
fn a_body_behind_a_pole_is_seen_and_shot() {
    for half in [0.03, 0.1, 0.15] {
        let play = play(&format!(
            "seconds 3; box {{ min -{half} 0 -9.5; max {half} 3 -9.4 }}
            spawn guard is=turret team=red {{ at 0 0 0 }}; puppet hero team=blue {{ at 0 0 -10 }}"
        ));
        assert!(play.hits_on("hero").len() > 3, "{half}");
    }
}

#[test]
fn sound_goes_round_small_things_and_corners_but_not_through_rock() {
    let rock = "box { min -25 0 -7; max 25 20 -2 }";
    for (solids, hearing, noise, is_heard) in [
        ("", "", "", true),
        ("box { min -0.4 0 -5; max 0.4 6 -4 }", "", "", true),
        ("box { min -8 0 -5; max 8 2 -4 }", "", "", true),
        ("box { min -25 0 -5.2; max 3 9 -4.8 }", "", "", true),
        (rock, "", "", false),
        (rock, "", "loudness=20", false),
        (rock, "through-walls=#true", "", true),
    ] {
        let play = play(&format!(
            "seconds 1; {solids}
            agent listener {{ hearing {hearing} }}
            spawn ear is=listener team=red {{ at 0 0 0 }}; puppet hero team=blue {{ at 0 0 -10 }}
            timeline {{ at 0.5 {{ noise hero {noise} }} }}"
        ));
        assert_eq!(has_noticed(&play, "ear"), is_heard, "{solids} {hearing} {noise}");
    }
}

#[test]
fn a_noise_gives_its_loudness_as_the_amount() {
    let play = play(
        "seconds 1
        agent ear { hearing; blackboard { number loud }; brain { wait-for heard-noise amount=loud; when loud is=3 { state startled { hold } } } }
        spawn ear is=ear team=red { at 0 0 0 }; puppet hero team=blue { at 0 0 -5 }
        timeline { at 0.2 { noise hero loudness=3 } }",
    );
    assert!(play.entered("ear", "startled").is_some());
}

#[test]
fn a_sighting_that_still_holds_is_raised_once_when_the_agent_is_free() {
    let watching = "state watching { on saw-player { cue seen it }; hold }";
    for (brain, outfit) in [
        (format!("machine {{ state busy {{ ignore saw-player; on done {{ goto watching }}; wait 1 }}; {watching} }}"), ""),
        (format!("machine {{ state busy {{ on done {{ goto watching }}; wait 1 }}; {watching} }}"), ""),
        (format!("machine {{ {watching} }}"), "script pause"),
        ("machine { state deaf { on saw-player { cue seen it }; mute saw-player; wait 1; unmute saw-player; hold } }".into(), ""),
        ("wait 1; wait-for saw-player; cue seen it".into(), ""),
    ] {
        let play = play(&format!(
            "seconds 4; script pause {{ wait 1 }}; agent guard {{ sight; brain {{ {brain} }} }}
            spawn guard is=guard team=red {{ at 0 0 0; {outfit} }}; puppet hero team=blue {{ at 0 0 -5 }}"
        ));
        let cues = play.events_of("guard").filter(|(_, kind)| matches!(kind, EventKind::Cue { .. }));
        let times = Vec::from_iter(cues.map(|(time, _)| time));
        assert!(matches!(times[..], [1.0..1.2]), "{brain}: {times:?}");
    }
}

#[test]
fn a_loss_of_sight_is_raised_again_only_if_the_target_is_still_hidden() {
    for (route, is_raised) in [("to 6 0 -5", true), ("to 6 0 -5; to 0 0 -5", false)] {
        let play = play(&format!(
            "seconds 6; box {{ min 1 0 -3; max 9 3 -2.8 }}
            agent guard {{ sight; memory duration=9; brain {{ service pick-target {{ machine {{
                state busy {{ ignore enemy-not-visible; on done {{ goto free }}; wait 4 }}
                state free {{ on enemy-not-visible {{ goto searching }}; hold }}
                state searching {{ hold }}
            }} }} }} }}
            spawn guard is=guard team=red {{ at 0 0 0 }}; puppet hero team=blue {{ at 0 0 -5; route {{ {route} }} }}"
        ));
        assert_eq!(play.entered("guard", "searching").is_some(), is_raised, "{route}");
    }
}

#[test]
fn a_line_of_sight_answers_for_the_value_that_its_key_has_now() {
    for test in [
        "when line-of-sight p abort=none { cue is open }",
        "when line-of-sight p { cue is open }",
        "sequence { when can-see p; cue is open }",
    ] {
        let ask = format!("selector {{ {test}; cue is hidden }}");
        let play = play(&format!(
            "seconds 1; box {{ min 1 0 -3; max 9 3 -2.8 }}
            agent scout {{ sight rate=1; blackboard {{ position p; position open 0 0 -5; position shut 6 0 -5 }}
                brain {{ set p open; {ask}; set p shut; {ask}; set p open; {ask}; clear p; {ask}; hold }} }}
            spawn scout is=scout team=red {{ at 0 0 0 }}"
        ));
        let cues = play
            .events_of("scout")
            .filter_map(|(_, kind)| if let EventKind::Cue { name, .. } = kind { Some(name.as_str()) } else { None });
        assert_eq!(Vec::from_iter(cues), ["open", "hidden", "open", "hidden"], "{test}");
    }
}

#[test]
fn a_line_of_sight_follows_a_key_that_keeps_moving() {
    let play = play(
        "seconds 3; box { min 4 0 -3; max 20 3 -2.8 }
        agent scout { sight; hearing through-walls=#true; blackboard { position p }
            brain { service pick-target { parallel { selector { when line-of-sight p { state open { hold } }; state hidden { hold } }; locate target p } } } }
        spawn scout is=scout team=red { at 0 0 0 }; puppet hero team=blue speed=9 { at -9 0 -5; route { to 14 0 -5 } }
        timeline { at 2.5 { noise hero } }",
    );
    let states = play.events_of("scout").filter_map(|(_, kind)| {
        if let EventKind::StateEntered { state, .. } = kind { Some(state.as_str()) } else { None }
    });
    assert_eq!(Vec::from_iter(states), ["hidden", "open", "hidden"]);
}

#[test]
fn a_recheck_skips_all_that_is_measured_from_self() {
    for test in ["sees of=self not=#true", "covered from=self within=5"] {
        let play = play(&format!(
            "seconds 12; box {{ min -6 0 -0.25; max 6 3 0.25 }}; place look 0 0 -4; place look 0 0 4
            query unseen {{ places look; {test} }}
            agent scout {{ move; blackboard {{ position spot }}; brain {{ claim unseen into=spot {{ move-to spot; hold }} }} }}
            spawn scout is=scout team=red {{ at 0 0 8 }}"
        ));
        assert!(
            play.end("scout").distance(Vec3::new(0.0, 0.0, -4.0)) < 0.2 && play.moves("scout").len() == 1,
            "{test}"
        );
    }
}

#[test]
fn open_ground_sees_a_position_on_the_floor_and_a_kerb_is_no_cover_from_it() {
    for (test, passes) in [("sees of=p", true), ("covered from=p within=9", false)] {
        let play = play(&format!(
            "seconds 1; box {{ min 3 0 3; max 9 0.7 3.2 }}; place look 0 0 -4; place look 12 0 -4
            query asked {{ places look; {test} }}
            agent scout {{ move; blackboard {{ position p 0 0 8 }}; brain {{ find-spot asked; state found {{ hold }} }} }}
            spawn scout is=scout team=red {{ at 0 0 0 }}"
        ));
        assert_eq!(play.entered("scout", "found").is_some(), passes, "{test}");
    }
}

#[test]
fn lanes_about_a_friend_mind_only_the_others() {
    let play = play(
        "seconds 3; tags Hurt; place look 0 0 6; place look 7 0 0
        query beside { places look; lanes; distance to=target best=0 worst=20 }
        agent medic { move; sight friends=#true { needs Hurt }; blackboard { position spot }
            brain { wait 0.3; pick-target anyone=#true; find-spot beside into=spot; move-to spot; hold } }
        spawn medic is=medic team=red { at 3 0 3; look-at -5 0 -5 }
        puppet hurt team=red { at 0 0 0; tags Hurt }; agent statue; spawn other is=statue team=red { at 0 0 4.5 }",
    );
    assert!(play.end("medic").distance(Vec3::new(7.0, 0.0, 0.0)) < 0.2, "{}", play.explain("medic"));
}

#[test]
fn a_permit_or_a_claim_inside_another_is_refused_at_load() {
    for (outer, inner) in [("permit max=2", "permit max=1"), ("claim near", "claim near")] {
        let kdl = format!(
            "query near {{ here }}\ntree inner {{ {inner} {{ hold }} }}\nagent a {{ brain {{ {outer} {{ run inner }} }} }}"
        );
        let error = Scene::parse("test.kdl", &kdl, "").unwrap_err().to_string();
        assert!(
            error.contains("test.kdl:2:") && error.contains("at test.kdl:3,") && error.contains("at a time"),
            "{error}"
        );
    }
}

#[test]
fn permits_in_branches_side_by_side_take_turns() {
    let play = play(
        "seconds 3
        agent a { sight; brain { service pick-target { when has-target {
            parallel finish=wait { permit max=1 { state one { wait 1 } }; permit max=1 { state two { wait 1 } } }; hold
        } } } }
        spawn a is=a team=red { at 0 0 0 }; puppet hero team=blue { at 0 0 -5 }",
    );
    assert!(play.entered("a", "one").is_some_and(|time| time < 0.3), "{}", play.explain("a"));
    assert!(play.entered("a", "two").is_some_and(|time| (1.0..1.5).contains(&time)));
}

#[test]
fn a_drone_hunts_characters_and_leaves_props_alone() {
    for (other, is_hunted) in [
        ("agent crate { body radius=0.5 height=1 }; spawn it is=crate team=blue { at 0 0 -8 }", false),
        ("agent dummy { tags Character }; spawn it is=dummy team=blue { at 0 0 -8 }", true),
        ("spawn it is=walker team=blue { at 0 0 -8 }", true),
        ("puppet it team=blue { at 0 0 -8 }", true),
    ] {
        let play = play(&format!("seconds 1; spawn scout is=drone team=red {{ at 0 3 0 }}; {other}"));
        assert_eq!(play.entered("scout", "chase").is_some(), is_hunted, "{other}");
    }
}

#[test]
fn a_guard_who_is_back_at_its_post_watches_the_way_that_it_did() {
    let play = play(
        "seconds 25; box { min -25 0 -21; max 25 4 -20 }
        spawn guard is=rifleman team=red { at 0 0 0; look-at 6 0 -8 }
        puppet hero team=blue speed=6 { at 0 0 -18; route { wait 2; to 0 0 -22 } }",
    );
    assert!(play.entered("guard", "search").is_some() && play.end("guard").length() < 0.2, "{}", play.end("guard"));
    assert!(play.facings[0].dot(Vec3::new(0.6, 0.0, -0.8)) > 0.995, "{}", play.facings[0]);
}

#[test]
fn a_handler_whose_line_of_sight_fails_passes_the_event_on() {
    for (solid, state) in [("", "seen"), ("box { min -1 0 -2; max 1 3 -1.8 }", "unseen")] {
        let play = play(&format!(
            "seconds 2; {solid}
            agent guard {{ sight; hearing; blackboard {{ position p }}; brain {{ machine {{
                state waiting {{ on heard-noise where=p {{ when line-of-sight p; goto seen }}; on heard-noise {{ goto unseen }}; hold }}
                state seen {{ hold }}; state unseen {{ hold }}
            }} }} }}
            spawn guard is=guard team=red {{ at 0 0 0 }}; puppet hero team=blue {{ at 0 0 -5 }}; timeline {{ at 1 {{ noise hero }} }}"
        ));
        assert!(play.entered("guard", state).is_some_and(|time| time < 1.1), "{state}");
    }
}

#[test]
fn can_see_holds_for_a_contact_out_to_the_lose_radius() {
    super::expect(
        "seconds 5; puppet hero team=blue speed=2 { at 0 0 -9; route { to 0 0 -19 } }; spawn s is=scout team=red { at 0 0 0 }
        agent scout {
            sight radius=10 lose-radius=15
            brain { service pick-target { selector { when can-see target { state seen { hold } }; state unseen { hold } } } }
        }
        expect s enters seen by=0.5
        expect s logs state-entered state=unseen after=0.5 by=2.7 at-most=0
        expect s enters unseen after=2.7",
    );
}
