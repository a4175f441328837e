//! Fights in which a person is the player.

use std::collections::BTreeMap;
use std::sync::Arc;

use fireteam_sim::play::{Controls, Fight, Stage};
use fireteam_sim::{Scene, World};

const YARD: &str = "box { min -20 -1 -20; max 20 0 20 }
spawn foe is=sentry team=red { at 0 0 -9; look-at 0 0 0 }
puppet hero team=blue { at 0 0 0; route { to 9 0 9 } }
timeline { at 0.5 { teleport hero 5 0 5; hurt foe 50 by=hero } }
seconds 1; expect hero unharmed
";

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn stage(&self, kdl: &str) -> Arc<Stage> {
        let path = self.0.path().join("scene.kdl");
        std::fs::write(&path, kdl).unwrap();
        Stage::load(&path).unwrap().into()
    }
}

fn run(fight: &mut Fight, seconds: f32, json: &str) {
    let controls: Controls = serde_json::from_str(json).unwrap();
    for tick in 0..(60.0 * seconds) as u32 {
        fight.step(&if tick == 0 { controls } else { controls.held() });
    }
}

fn health(fight: &Fight, character: usize) -> f32 {
    fight.world().characters()[character].health.unwrap()
}

#[test]
fn each_built_in_scene_can_be_played_at_random_and_kept_as_a_scene_that_plays_out_alike() {
    let mut rng = fastrand::Rng::with_seed(crate::seed());
    for name in Stage::demos() {
        let mut fight = Fight::new(Stage::demo(name).unwrap().into(), BTreeMap::new());
        let start = fight.world().characters()[fight.stage().player()].position;
        fight.place("brawler", [start[0] + 1.5, start[1], start[2]]).unwrap();
        for _ in 0..8 {
            let [x, z, aim_x, aim_z] = [(); 4].map(|()| rng.f32() * 2.0 - 1.0);
            let [crouch, fire, throw, jump] = [(); 4].map(|()| rng.u8(..3) == 0);
            let aim = [20.0 * aim_x, 1.0, 20.0 * aim_z];
            let json = serde_json::json!({ "heading": [x, z], "aim": aim, "crouch": crouch, "fire": fire, "throw": throw, "jump": jump });
            run(&mut fight, 0.4, &json.to_string());
        }
        let kept = fight.to_scene().unwrap();
        assert!(kept.is_exact, "{name}");
        let scene = Scene::parse(name, &kept.text, "").unwrap();
        let mut world = World::new(&scene, 1);
        while !world.is_over() {
            world.step();
        }
        assert_eq!((world.disappointments(), world.time()), (Vec::new(), fight.world().time()), "{name}");
    }
}

#[test]
fn the_player_is_stopped_by_walls_opens_doors_and_is_heard_only_at_a_run() {
    let stage = Folder::new().stage(
        "box { min -20 -1 -20; max 20 0 20 }; box { min -20 0 4; max -1 3 4.3 }; box { min 1 0 4; max 20 3 4.3 }
        door gate { min -1 0 4; max 1 3 4.3 }; agent ear { hearing }
        spawn ear is=ear team=red { at 3 0 0 }; puppet hero team=blue { at 0 0 0 }",
    );
    let mut fight = Fight::new(stage, BTreeMap::new());
    let is_known =
        |fight: &Fight| fight.world().ai().contacts(fight.world().characters()[0].actor).unwrap().count() > 0;
    run(&mut fight, 4.0, r#"{"heading": [0, 1], "walk": true}"#);
    assert!((3.5..4.0).contains(&fight.world().characters()[1].position[2]) && !is_known(&fight));
    run(&mut fight, 1.5, r#"{"heading": [0, 1], "operate": true}"#);
    assert!(fight.world().characters()[1].position[2] > 6.0 && is_known(&fight));
}

#[test]
fn a_reload_goes_on_from_where_the_fight_is_and_its_recording_plays() {
    let folder = Folder::new();
    let scene = |damage: f32, more: &str| {
        folder.stage(&format!("{YARD}agent sentry extends=rifleman {{ tuning damage={damage} skill=1 }}\n{more}"))
    };
    let mut fight = Fight::new(scene(0.0, ""), BTreeMap::new());
    run(&mut fight, 2.0, "{}");
    assert_eq!((fight.world().characters()[1].position[0], health(&fight, 0), fight.ending()), (0.0, 100.0, None));

    fight.tune("sentry", "damage", 1.0).unwrap();
    fight.tune("sentry", "health", 300.0).unwrap();
    run(&mut fight, 1.0, "{}");
    let before = health(&fight, 1);
    assert!((140.0..150.0).contains(&before) && health(&fight, 0) == 300.0);

    fight.reload(&scene(10.0, "")).unwrap();
    assert_eq!(Vec::from_iter(fight.tuning()["sentry"].keys()), ["health"]);
    run(&mut fight, 2.0, "{}");
    assert!(health(&fight, 1) < before && (before - health(&fight, 1)) % 10.0 == 0.0);
    let recording = fireteam::record::Recording::from_bytes("", &fight.to_recording().unwrap()).unwrap();
    let mut replay = recording.replay(fireteam::Library::builder(), Default::default()).unwrap();
    while replay.step().unwrap() {}
    assert_eq!(replay.tick(), 300);

    fight.reload(&scene(10.0, "box { min -19 0 -5; max 19 4 -4 }")).unwrap();
    let before = health(&fight, 1);
    run(&mut fight, 1.0, "{}");
    assert_eq!((health(&fight, 1), fight.world().time()), (before, 6.0));
    assert!(fight.reload(&scene(10.0, "spawn more is=guard team=red { at 5 0 5 }")).is_err());
}

#[test]
fn an_error_keeps_its_line_and_a_battle_is_refused() {
    let folder = Folder::new();
    let path = folder.0.path().join("scene.kdl");
    std::fs::write(&path, format!("{YARD}agent sentry {{ sihgt }}")).unwrap();
    assert_eq!(Stage::load(&path).unwrap_err().diagnostics()[0].line(), Some(6));
    assert!(Stage::demo("tactics").unwrap_err().to_string().contains("cannot be played"));
}

#[test]
fn numbers_are_written_back_however_the_agent_is_laid_out() {
    let folder = Folder::new();
    let written = |kdl: &str, agent: &str| {
        let rewrite = folder.stage(kdl).write_back(agent, &BTreeMap::from([("range".to_owned(), 14.5)])).unwrap();
        String::from_utf8(rewrite.after).unwrap()
    };
    for (before, after) in [
        (" { tuning range = 13/* é */ }", " { tuning range = 14.5/* é */ }"),
        (" { tuning damage=1 }", " { tuning range=14.5 damage=1 }"),
        (" { sight }", " { tuning range=14.5; sight }"),
        (" {\n    sight\n}", " {\n    tuning range=14.5\n    sight\n}"),
        (" // plain", " { tuning range=14.5 } // plain"),
    ] {
        let [before, after] = [before, after].map(|rest| format!("{YARD}agent sentry extends=rifleman{rest}\n"));
        assert_eq!(written(&before, "sentry"), after);
    }
    let variant = "agent my-guard extends=guard {\n    tuning range=14.5\n}\n\nspawn foe is=my-guard";
    assert_eq!(written(&YARD.replace("sentry", "guard"), "guard"), YARD.replace("spawn foe is=sentry", variant));
}

#[test]
fn a_file_overtakes_a_slider_that_was_moved_while_paused_and_changes_bodies_and_the_players_health() {
    let folder = Folder::new();
    let mut fight =
        Fight::new(folder.stage(&format!("{YARD}agent sentry {{ move; tuning health=90 old=1 }}")), BTreeMap::new());
    fight.tune("sentry", "old", 2.0).unwrap();
    run(&mut fight, 0.1, "{}");
    fight.tune("sentry", "health", 250.0).unwrap();
    fight
        .reload(&folder.stage(&format!(
            "{YARD}player health=999; agent sentry {{ move; tuning health=40; body radius=1 height=3 }}"
        )))
        .unwrap();
    run(&mut fight, 0.1, "{}");
    let size = fight.world().ai().size(fight.world().characters()[0].actor).unwrap();
    assert_eq!((health(&fight, 0), health(&fight, 1), size), (40.0, 999.0, (1.0, 3.0)));

    run(&mut fight, 10.0, r#"{"heading": [1, 0]}"#);
    assert_eq!(fight.ending().as_deref(), Some("You died"));
    assert!(fight.to_scene().unwrap().text.contains("expect hero logs died"));
}

#[test]
fn a_number_that_would_not_load_is_not_written() {
    let stage = Folder::new().stage(&format!("{YARD}agent sentry extends=rifleman"));
    let refusal = stage.write_back("sentry", &BTreeMap::from([("sight".to_owned(), 60.0)])).unwrap_err();
    assert!(refusal.contains("is less than `sight.radius`"), "{refusal}");
}

#[test]
fn a_replay_has_the_players_shots_and_the_deaths_on_their_own_ticks() {
    let mut fight = Fight::new(Folder::new().stage(&format!("{YARD}agent sentry")), BTreeMap::new());
    run(&mut fight, 1.0, r#"{"aim": [0, 1, -9], "fire": true}"#);
    let recording = fireteam::record::Recording::from_bytes("", &fight.to_recording().unwrap()).unwrap();
    let mut replay = recording.replay(fireteam::Library::builder(), Default::default()).unwrap();
    let mut told = Vec::new();
    while replay.step().unwrap() {
        told.extend(replay.reports().map(|report| format!("{} {}", replay.tick(), report.kind)));
    }
    assert_eq!(told[..2], ["1 fired", "1 damaged"]);
    assert_eq!(told[told.len() - 3..], ["49 fired", "49 damaged", "49 died"]);
}

#[test]
fn a_player_can_do_everything_at_once_among_definitions_that_publish_no_key() {
    let kdl = "box { min -4 -1 -4; max 4 0 4 }; door d { min -1 0 1; max 1 2 1.2 }; puppet p team=blue { at 0 0 -2 }
        agent companion; spawn a is=walker team=red { at 0 0 -3.5 }";
    let mut fight = Fight::new(Folder::new().stage(kdl), BTreeMap::new());
    run(&mut fight, 2.0, r#"{"heading":[0,0.5],"aim":[0,1,-3.5],"fire":true,"throw":true,"jump":true,"operate":true}"#);
    assert!(health(&fight, 1) < 100.0);
}
