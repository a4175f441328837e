//! Turn-based scenes.

use fireteam_sim::{Scene, World};

const MAPS: [&str; 3] = [
    include_str!("../../scenes/tickets-vs-none.kdl"),
    include_str!("../maps/corners.kdl"),
    include_str!("../maps/rooms.kdl"),
];

/// How many of 100 matches red wins, and blue.
fn wins(kdl: &str) -> [usize; 2] {
    let scene = Scene::parse("test.kdl", kdl, "").unwrap();
    let winners = Vec::from_iter((1..=100).map(|seed| {
        let mut world = World::new(&scene, seed);
        while !world.is_over() {
            world.step();
        }
        world.leader().map(str::to_owned)
    }));
    ["red", "blue"].map(|team| winners.iter().filter(|winner| winner.as_deref() == Some(team)).count())
}

#[test]
fn tickets_beat_none_on_each_map() {
    let wins = MAPS.map(wins);
    assert!(wins[0][0] >= 65 && wins.iter().all(|[red, blue]| red > blue), "{wins:?}");
}

#[test]
fn a_mirror_match_is_even() {
    let [red, blue] = wins(&MAPS[0].replace("doctrine=freelance", "doctrine=teamwork"));
    assert!(red.abs_diff(blue) <= 20, "{red} to {blue}");
}

#[test]
fn faults_in_a_battle_give_their_lines() {
    let fault = |kdl: &str| Scene::parse("test.kdl", kdl, "").unwrap_err().to_string();
    let ragged = fault("battle {\n row \"...\"\n row \"..\"\n}");
    assert!(ragged.contains("test.kdl:3") && ragged.contains("row 2, column 3"), "{ragged}");
    assert!(
        fault("battle { row \"..\"; team blue }\nspawn a is=soldier team=bleu { tile 1 0 }")
            .contains("did you mean `blue`")
    );
    let walled = fault("battle { row \".#\" }\nspawn a is=soldier team=red { tile 1 0 }");
    assert!(walled.contains("test.kdl:2") && walled.contains("not a free floor"), "{walled}");
}
