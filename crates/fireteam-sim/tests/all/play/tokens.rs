//! Tokens ration attacks.

use super::*;

/// Five gunners round a puppet, each with this brain once it has a target.
fn gunners(pool: &str, brain: &str, more: &str) -> String {
    let spawns = (0..5)
        .map(|at| format!("spawn g{at} is=gunner team=red {{ at {} 0 8; squad one; set rank {at} }}\n", at * 2 - 4));
    format!(
        "seconds 12
        {pool}
        agent gunner {{
            tuning pressure=2
            sight; blackboard {{ number rank }}
            ability gun tag=Weapon wind-up=0.5 recovery=0.3 cooldown=0
            brain {{ service pick-target {{ when target {{ parallel {{ aim-at target; {brain} }} }} }} }}
        }}
        puppet hero team=blue {{ at 0 0 0 }}
        {}{more}",
        String::from_iter(spawns)
    )
}

#[test]
fn no_more_attack_at_once_than_the_pool_has_tokens_and_all_get_a_turn() {
    let play = expect(&gunners("tokens shot size=2", "token shot { fire Weapon }", ""));
    assert_eq!(play.most_attacks(), 2);
    assert!((0..5).all(|at| play.shots(&format!("g{at}")).len() >= 4));
}

#[test]
fn a_token_rests_for_its_cooldown() {
    let play = expect(&gunners("tokens shot cooldown=2.2", "token shot { fire Weapon }", ""));
    assert_eq!(play.hits_on("hero").len(), 4);
}

#[test]
fn difficulty_changes_the_size_of_a_pool_in_play_and_cuts_no_attack_short() {
    let harder = String::from_iter((0..5).map(|at| format!("tune g{at} pressure 1; ")));
    let more = format!(
        "timeline {{ at 6 {{ {harder} }} }}
        expect red logs fired before=6 at-least=12
        expect red logs fired after=7 at-most=7
        expect red logs ability-ended cancelled=#true at-most=0"
    );
    expect(&gunners("tokens shot size=$pressure", "token shot { repeat { fire Weapon } }", &more));
}

#[test]
fn a_higher_priority_takes_a_token_only_between_attacks() {
    let more = "timeline { at 4.1 { set g0 rank 9 } }
        expect g4 logs fired before=4.1 at-least=4
        expect g4 logs fired after=5 at-most=0
        expect g0 logs fired before=4.1 at-most=0
        expect g0 logs fired at-least=8
        expect red logs ability-ended cancelled=#true at-most=0";
    let play = expect(&gunners("tokens shot", "token shot priority=rank { repeat { fire Weapon } }", more));
    assert_eq!(play.most_attacks(), 1);
}

#[test]
fn turns_go_round_and_neither_a_token_nor_a_permit_is_lost_in_mid_attack() {
    for brain in ["token shot turn=1 { repeat { fire Weapon } }", "permit max=1 turn=1 { repeat { fire Weapon } }"] {
        let play = expect(&gunners("tokens shot", brain, "expect red logs ability-ended cancelled=#true at-most=0"));
        assert!((0..5).all(|at| play.shots(&format!("g{at}")).len() >= 2), "{brain}");
    }
}

#[test]
fn one_who_will_not_wait_does_something_else_and_can_hold_two_tokens() {
    let brain = "sequence { wait \"rank / 5\"; selector { token shot wait=#false { token taunt { cue bark mine; hold } }; state idle { hold } } }";
    let more = "expect red logs cue at-least=1 at-most=1
        expect red logs state-entered state=idle at-least=4 at-most=4
        expect g4 always \"not token-free(shot)\" after=1
        expect g0 always \"token-free(shot)\" after=1";
    let play = expect(&gunners("tokens shot; tokens taunt for=team", brain, more));
    assert!(
        play.explain("g0").contains("holds a token of shot") && play.explain("g0").contains("holds a token of taunt")
    );
}

#[test]
fn each_target_has_its_own_pool_and_a_death_frees_a_token() {
    let more = "puppet other team=blue { at 20 0 -14 }
        spawn far is=gunner team=red { at 20 0 -10 }
        timeline { at 3 { hurt g0 500 } }
        expect far logs token-taken by=1
        expect g0 logs token-returned after=3 by=3.1
        expect g1 logs token-taken after=3 by=3.1";
    expect(&gunners("tokens shot", "sequence { wait \"rank / 5\"; token shot { hold } }", more));
}

#[test]
fn a_shared_cooldown_lets_one_of_a_squad_speak_at_a_time() {
    let play = expect(&gunners("", "shared-cooldown talk 2.5 { cue bark hello }", ""));
    let barks = play.events.iter().filter(|(.., kind)| matches!(kind, EventKind::Cue { .. }));
    let times = Vec::from_iter(barks.map(|(time, ..)| *time));
    assert_eq!(times.len(), 5, "{times:?}");
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= 2.5));
}

#[test]
fn a_misspelt_pool_and_a_missing_tuning_number_are_load_errors() {
    assert!(errors(&gunners("tokens shot", "token shoot { hold }", "")).contains("did you mean `shot`"));
    assert!(
        errors(&gunners("tokens shot size=$many", "token shot { hold }", ""))
            .contains("needs the tuning number `many`")
    );
}

#[test]
fn a_token_is_kept_to_the_end_of_a_committed_attack_though_the_target_changes() {
    expect(
        "seconds 6; tokens turn
        agent bull { sight; ability gore tell=0.3 wind-up=2; brain { wait-until sees target; token turn { fire gore at=target }; hold } }
        spawn a is=bull team=red { at 0 0 0; set target one }
        spawn b is=bull team=red { at 4 0 0 }
        puppet one team=blue { at 2 0 -6 }; puppet other team=blue { at -5 0 -6 }
        timeline { at 0.5 { set b target one }; at 1 { set a target other } }
        expect a logs fired target=#null by=2.5
        expect b logs token-taken at-most=0 by=2.4
        expect b logs fired target=one",
    );
}

#[test]
fn a_token_that_serves_two_nodes_stays_with_the_one_that_ends_last() {
    expect(
        "seconds 3; tokens t for=team cooldown=5
        agent two { brain { parallel finish=wait { token t { wait 0.5 }; token t { cue sound begin; wait 2; cue sound end } }; hold } }
        spawn a is=two team=red { at 0 0 0 }
        expect a logs cue name=end by=2.2
        expect a logs token-returned at-least=1 at-most=1",
    );
}

#[test]
fn a_shut_shared_cooldown_interrupts_nothing_in_a_utility() {
    expect(
        "seconds 3
        agent one { brain { utility { shared-cooldown nade 9 score=2 { wait 0.1 }; sequence score=1 { wait 2.5; cue sound done } } } }
        spawn a is=one team=red { at 0 0 0 }
        expect a logs cue name=done",
    );
}
