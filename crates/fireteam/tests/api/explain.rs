//! What an agent says of why it is not doing something.

use fireteam::{ActorDef, Relation, Team};

use crate::game::{Game, walls};

#[test]
fn it_says_why_it_has_not_noticed_an_enemy() {
    let cases = [
        ([0.0, 0.0, -17.0], "beyond its sight radius of 15 m; 17.0 m away"),
        ([0.0, 0.0, 5.0], "outside its sight cone of 90°"),
        ([0.0, 0.0, -9.0], "hidden behind something"),
    ];
    for (place, words) in cases {
        let mut game = Game::new("agent me extends=turret");
        game.level = walls(&[([-2.0, 0.0, -8.0], [2.0, 3.0, -7.0])]);
        game.enemy(place);
        game.run(30);
        assert!(game.explain().contains(words), "{}", game.explain());
    }
}

#[test]
fn it_names_the_range_and_the_effect_that_has_cut_it() {
    let mut game = Game::new("effect fog { multiply range 0.25; grants Foggy }; agent me extends=turret");
    game.enemy([0.0, 0.0, -9.0]);
    game.ai.apply_effect(game.me, "fog", 1.0).unwrap();
    game.run(30);
    for words in ["out of range, which is 5 m", "effect fog at level 1, grants Foggy", "range is 5, changed from 20"] {
        assert!(game.explain().contains(words), "{}", game.explain());
    }
}

#[test]
fn it_names_a_branch_that_is_passed_over_though_its_guard_passes() {
    let mut game = Game::new("agent me { blackboard { bool hurt }; brain { selector { when hurt { fail }; hold } } }");
    game.run(2);
    assert!(!game.explain().contains("its branch failed"));
    game.set("hurt", true);
    game.run(2);
    assert!(game.explain().contains("`when hurt` (test.kdl:1) passes, but its branch failed"), "{}", game.explain());
}

#[test]
fn of_many_that_it_has_not_noticed_it_names_the_nearest_three_in_order() {
    let mut game = Game::new("agent me extends=turret");
    [9.0, 4.0, 8.0, 2.0, 7.0, 3.0].into_iter().for_each(|z| _ = game.enemy([0.0, 0.0, z]));
    game.run(30);
    let contacts = game.ai.explain(game.me).unwrap().contacts;
    let distances = Vec::from_iter(contacts.iter().map(|line| line.rsplit("; ").next().unwrap()));
    assert_eq!(distances, ["2.0 m away", "3.0 m away", "4.0 m away"]);
}

#[test]
fn nearer_neutrals_do_not_crowd_an_unnoticed_enemy_out() {
    let mut game = Game::new("agent me extends=turret { sight neutrals=#true }");
    game.ai.set_relation(Team(0), Team(7), Relation::Neutral).unwrap();
    for x in [-1.0, 0.0, 1.0] {
        game.ai.add_actor(ActorDef::new(Team(7)).at([x, 0.0, 3.0])).unwrap();
    }
    game.enemy([0.0, 0.0, -20.0]);
    game.run(30);
    let contacts = game.ai.explain(game.me).unwrap().contacts;
    assert!(contacts[0].contains("enemy: unnoticed: beyond its sight radius"), "{contacts:?}");
    assert!(contacts[1].contains("neutral: unnoticed"), "{contacts:?}");
}
