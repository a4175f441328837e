//! Taking things out of an inherited agent, and replacing a branch of its brain.

use fireteam::Library;

use crate::game::Game;

const BASE: &str = "agent base { sight build-up=0; ability gun tag=Weapon; ability knife tag=Weapon; blackboard { number out }
    brain { state first { cue x one }; machine { state second { on done { goto third }; cue x two }; state third { hold } } } }";

fn child(inside: &str) -> String {
    format!("{BASE}\nagent me extends=base {{ {inside} }}")
}

fn error(inside: &str) -> String {
    Library::builder().source("bad.kdl", child(inside)).build().unwrap_err().to_string()
}

#[test]
fn a_labelled_branch_is_replaced_and_the_rest_is_kept() {
    let mut game = Game::new(&child("brain { replace first { cue x new } }"));
    assert_eq!(game.run(5), "+first new -first +second two -second Transition +third");
    let mut game = Game::new(&child("brain { replace second { cue x new; hold } }"));
    assert_eq!(game.run(5), "+first one -first +second new");
}

#[test]
fn a_grandchild_keeps_or_overrides_its_parents_replacements() {
    let mut game = Game::new(&format!(
        "{BASE}\nagent middle extends=base {{ brain {{ replace first {{ cue x a }}; replace second {{ cue x b; hold }} }} }}
        agent me extends=middle {{ brain {{ replace first {{ cue x c }} }} }}"
    ));
    assert_eq!(game.run(5), "+first c -first +second b");
}

#[test]
fn a_section_or_an_ability_is_removed() {
    for (inside, contacts) in [("", 1), ("remove sight", 0)] {
        let mut game = Game::new(&child(inside));
        game.enemy([0.0, 0.0, -5.0]);
        game.run(30);
        assert_eq!(game.contacts().len(), contacts);
    }
    let mut game =
        Game::new(&child("remove ability gun; brain { pick-target; parallel { fire Weapon; aim-at target } }"));
    game.enemy([0.0, 0.0, -5.0]);
    game.run(120);
    let log = format!("{:?}", game.log);
    assert!(log.contains("knife") && !log.contains("gun"), "{log}");
}

#[test]
fn a_new_tuning_number_may_be_used_in_an_expression_alone() {
    let mut game = Game::new(
        r#"agent base { tuning range=9 }
        agent me extends=base { tuning rage=2; brain { when "1 + $rage == 3"; cue x yes; hold } }"#,
    );
    assert_eq!(game.run(1), "yes");
}

#[test]
fn a_name_that_is_not_inherited_is_an_error() {
    assert!(error("remove sihgt").contains("did you mean `sight`?"));
    assert!(error("remove ability knif").contains("did you mean `knife`?"));
    assert!(error("brain { replace frist { hold } }").contains("did you mean `first`?"));
}
