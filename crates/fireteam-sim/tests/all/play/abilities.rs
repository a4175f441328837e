//! Tells, commit points, lunges, least ranges, and firing at places.

use super::*;

/// A brute at the origin with one ability and this brain, and a puppet with this route.
fn brute(ability: &str, brain: &str, puppet: &str, more: &str) -> Play {
    expect(&format!(
        "seconds 4
        bodies acceleration=20
        projectile fist kind=melee
        agent brute {{
            move; sight half-angle=180; blackboard {{ bool calm }}
            ability blow tag=Weapon cooldown=10 {ability}
            brain {{ service pick-target {{ selector {{ when calm {{ hold }}; when target {{ {brain} }} }} }} }}
        }}
        spawn brute is=brute team=red {{ at 0 0 0 }}
        puppet hero team=blue speed=6 {{ {puppet} }}
        {more}"
    ))
}

const FIRE: &str = "fire Weapon at=target";
const SLAM: &str = "tell=1 wind-up=0.5";

#[test]
fn a_target_who_steps_aside_in_the_tell_is_followed_and_one_who_does_so_after_the_commit_point_is_missed() {
    let early = brute(
        SLAM,
        FIRE,
        "at 0 0 -6; route { wait 0.4; to 2 0 -6 }",
        "expect brute logs ability-committed after=1 by=1.3",
    );
    assert_eq!(early.hits_on("hero").len(), 1);
    let late =
        brute(SLAM, FIRE, "at 0 0 -6; route { wait 1.25; to 2 0 -6 }", "expect brute logs fired after=1.5 by=1.8");
    assert_eq!(late.hits_on("hero"), [0.0; 0]);
}

#[test]
fn a_brain_can_call_off_a_tell_but_only_a_stun_stops_what_has_committed() {
    let run = |order: &str| brute(SLAM, FIRE, "at 0 0 -6", &format!("timeline {{ {order} }}")).hits_on("hero").len();
    assert_eq!(run("at 0.8 { set brute calm #true }"), 0);
    assert_eq!(run("at 1.3 { set brute calm #true }"), 1);
    assert_eq!(run("at 1.3 { stun brute 1 }"), 0);
}

#[test]
fn an_order_that_comes_during_a_committed_ability_waits_for_its_end() {
    let more = "expect brute logs ability-ended cancelled=#true at-most=0";
    let play = brute(
        "commit=#true wind-up=1; ability other tag=Other",
        "try { timeout 0.5 { fire Weapon at=target } }; fire Other at=target; hold",
        "at 0 0 -6",
        more,
    );
    assert_eq!(Vec::from_iter(play.shots("brute").iter().map(|shot| shot.ability.as_str())), ["blow", "other"]);
}

const CHARGE: &str = "projectile=fist range=1 tell=0.6 lunge=12 lunge-speed=9 recovery=1";

#[test]
fn a_charge_hits_one_who_stands_and_runs_straight_past_one_who_dodges() {
    let stands = brute(CHARGE, FIRE, "at 0 0 -8", "");
    assert_eq!(stands.hits_on("hero").len(), 1);
    assert!((-7.5..-6.5).contains(&stands.end("brute").z), "{}", stands.end("brute"));
    let dodges = brute(CHARGE, FIRE, "at 0 0 -8; route { wait 1; to 3 0 -8 }", "expect brute logs fired");
    assert_eq!(dodges.hits_on("hero"), [0.0; 0]);
    assert!(dodges.end("brute").distance(Vec3::new(0.0, 0.0, -12.0)) < 0.4, "{}", dodges.end("brute"));
}

#[test]
fn a_charge_stops_at_a_wall_and_does_not_start_across_a_low_one() {
    let wall = "box { min -9 0 -10.5; max 9 3 -10 }; expect brute logs ability-ended cancelled=#false";
    let dodges = brute(CHARGE, FIRE, "at 0 0 -8; route { wait 1; to 3 0 -8 }", wall);
    assert!((-9.75..-9.3).contains(&dodges.end("brute").z), "{}", dodges.end("brute"));
    let fence = "box { min -9 0 -4.2; max 9 0.9 -4 }; expect brute logs ability-started at-most=0";
    let fenced = brute(CHARGE, "parallel { aim-at target; fire Weapon }", "at 0 0 -8", fence);
    assert!(fenced.explain("brute").contains("no straight run"), "{}", fenced.explain("brute"));
}

#[test]
fn keep_firing_takes_the_first_of_its_abilities_that_the_range_allows() {
    let abilities = "min-range=5; ability knife tag=Knife range=4.5; ability unused tag=Other";
    let more = "expect brute logs fired ability=blow by=1
        expect brute logs fired ability=knife after=1.5
        expect brute logs fired ability=unused at-most=0";
    let brain = "parallel { aim-at target; keep-firing Weapon Knife }";
    brute(abilities, brain, "at 0 0 -9; route { wait 1; to 0 0 -2 }", more);
    let close = brute("min-range=5", brain.replace(" Knife", "").as_str(), "at 0 0 -3", "expect hero unharmed");
    assert!(close.explain("brute").contains("nearer than its least range"));
}

#[test]
fn fire_at_a_hidden_target_goes_to_where_it_was_last_seen() {
    let wall = "box { min 1 0 -9; max 9 3 -8.5 }; expect brute logs fired target=#null; expect hero unharmed";
    let play = brute(
        "",
        "wait-until lost target for=1; fire Weapon at=target",
        "at 0 0 -10; route { wait 0.5; to 6 0 -10 }",
        wall,
    );
    let aim_point = Vec3::from(play.shots("brute")[0].aim_point);
    assert!(aim_point.x < 2.0 && (aim_point.z + 10.0).abs() < 0.5, "{aim_point}");
}

#[test]
fn a_rifleman_who_has_healed_a_friend_still_judges_its_spot_by_its_rifle() {
    expect(
        "seconds 8; projectile touch kind=melee
        agent medic extends=rifleman {
            ability medkit tag=Heal projectile=touch damage=-30 range=1.5
            blackboard { actor leader }
            brain { fire Heal at=leader; service pick-target { parallel { run take-position; aim-at target; run shoot } } }
        }
        spawn doc is=medic team=red { at 0 0 0; leader patient }
        puppet patient team=red { at 1.2 0 0 }; puppet hero team=blue { at 0 0 -10 }
        expect doc logs fired ability=medkit
        expect doc logs fired ability=rifle
        expect doc always \"distance(hero) > 8\"",
    );
}

#[test]
fn a_blow_cannot_fire_at_a_far_target_just_because_nothing_is_aimed_at_yet() {
    expect(
        "seconds 2; projectile fist kind=melee
        agent thug { sight; ability punch projectile=fist range=1; brain { pick-target; wait-until can-fire punch; cue sound now; hold } }
        spawn thug is=thug team=red { at 0 0 0 }; puppet hero team=blue { at 0 0 -14 }
        expect thug logs cue at-most=0",
    );
}
