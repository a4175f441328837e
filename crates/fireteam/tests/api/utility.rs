//! The utility selector.

use crate::game::Game;

fn chooser(settings: &str, children: &str) -> Game {
    Game::new(&format!(
        "agent me {{ blackboard {{ number x 0.5; number y 0.4; bool a }}; brain {{ utility {settings} {{ {children} }} }} }}"
    ))
}

const TWO: &str = "state left score=x { hold }; state right score=y { hold }";

#[test]
fn the_best_child_runs_until_another_beats_it_by_the_inertia() {
    let mut game = chooser("", TWO);
    assert_eq!(game.run(60), "+left");
    game.set("y", 0.58);
    assert_eq!(game.run(60), "");
    game.set("y", 0.62);
    assert_eq!(game.run(1), "!left +right");
    assert!(game.explain().contains("scored left 0.5, >right 0.62"), "{}", game.explain());
}

#[test]
fn a_child_has_its_least_time_unless_it_is_ruled_out() {
    let mut game = chooser("at-least=1", TWO);
    game.run(1);
    game.set("y", 9.0);
    game.run(100);
    assert_eq!(game.ticks("+right"), [61]);
    game.set("y", 0.0);
    assert_eq!(game.run(1), "!right +left");
}

#[test]
fn scores_that_jostle_do_not_make_it_dither() {
    let mut game = chooser("", TWO);
    for tick in 0..600 {
        game.set("y", if tick % 2 == 0 { 0.1 } else { 0.9 });
        game.run(1);
    }
    let mut changes = [game.ticks("+left"), game.ticks("+right")].concat();
    changes.sort_unstable();
    assert!(changes.len() > 2 && changes.windows(2).all(|pair| pair[1] - pair[0] >= 30), "{changes:?}");
}

#[test]
fn a_child_that_fails_gives_way_and_is_tried_again_every_two_seconds() {
    let mut game = chooser("", "sequence score=9 { cue x try; fail }; state right score=y { hold }");
    assert_eq!(game.run(30), "try +right");
    assert!(game.explain().contains("sequence 9 (has failed), >right 0.4"), "{}", game.explain());
    game.run(60 * 10);
    assert_eq!(Vec::from_iter(game.ticks("try").iter().map(|tick| tick / 60)), [0, 1, 3, 5, 7, 9]);
}

#[test]
fn children_that_open_each_others_guards_and_fail_end_the_tick() {
    let mut game =
        chooser("", "when a score=1 { clear a; cue x one; fail }; unless a score=1 { set a #true; cue x two; fail }");
    assert_eq!(game.run(1), "two one");
}

#[test]
fn a_child_whose_guard_is_shut_is_passed_over() {
    let mut game = chooser("", "when a score=9 { state left { hold } }; state right score=y { hold }");
    assert_eq!(game.run(60), "+right");
    for _ in 0..2 {
        game.set("a", true);
        assert_eq!(game.run(1), "!right +left");
        game.set("a", false);
        assert_eq!(game.run(40), "!left +right");
    }
}

#[test]
fn it_fails_when_every_child_is_ruled_out() {
    let mut game = Game::new("agent me { brain { selector { utility { hold score=0 }; state idle { hold } } } }");
    assert_eq!(game.run(5), "+idle");
}

#[test]
fn a_save_keeps_the_least_time() {
    let mut game = chooser("at-least=1", TWO);
    game.run(20);
    game.set("y", 9.0);
    let save = game.ai.save().unwrap();
    game.ai = fireteam::Ai::new(game.ai.library().clone(), fireteam::AiDef::default());
    game.ai.load("save", &save).unwrap();
    game.run(60);
    assert_eq!(game.ticks("+right"), [61]);
}
