//! The program, run as a user runs it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

const SCENE: &str = "box { min -9 -1 -9; max 9 0 9 }
seconds 2
puppet hero team=blue { at 0 0 -5 }
spawn gun is=turret team=red { at 0 0 0; look-at 0 0 -5 }
";

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        std::fs::write(folder.0.path().join(name), content).unwrap();
        folder
    }

    /// The exit status, and what was printed to standard output and to standard error.
    fn run(&self, args: &str) -> (i32, String, String) {
        let output =
            Command::new(env!("CARGO_BIN_EXE_fireteam")).args(args.split(' ')).current_dir(&self.0).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn log(&self, args: &str) -> String {
        assert_eq!(self.run(&format!("run {args} --log out.jsonl")).0, 0);
        self.read("out.jsonl")
    }
}

#[test]
fn the_demo_tells_a_fight_from_an_empty_folder() {
    let (status, out, _) = Folder::with("unused", "").run("demo");
    assert_eq!(status, 0);
    for gun in ["floor-gun", "wall-gun", "roof-gun", "mortar"] {
        assert!(
            out.contains(&format!("{gun} opens fire on runner")) && out.contains(&format!("{gun} goes to idle")),
            "{out}"
        );
    }
}

#[test]
fn the_log_has_a_line_for_each_tick_and_ends_with_the_hash() {
    let log = Folder::with("a.kdl", SCENE).log("a.kdl");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let of = |kind: &str| lines.iter().filter(|line| line["type"] == kind).collect::<Vec<_>>();
    assert!(of("tick").len() == 120 && lines.iter().all(|line| line["time"].is_number()));
    let actors = &of("tick")[119]["actors"];
    assert_eq!(actors[0], json!({ "name": "hero", "pos": [0.0, 0.0, -5.0] }));
    assert_eq!([&actors[1]["state"], &actors[1]["target"]], ["combat", "hero"]);
    assert_eq!([&of("fired")[0]["origin"], &of("fired")[0]["direction"]], [&json!([0.0, 1.6, 0.0]), &actors[1]["aim"]]);
    assert_eq!(
        *of("damaged")[0],
        json!({ "type": "damaged", "time": of("fired")[0]["time"], "actor": "hero", "by": "gun", "amount": 4.0 })
    );
    assert!(lines.last().unwrap()["hash"].is_string());
}

#[test]
fn the_log_depends_on_the_scene_and_not_on_its_spelling_or_the_threads() {
    let clean = Folder::with("a.kdl", SCENE).log("a.kdl --threads 1");
    let utf16: Vec<u8> =
        format!("\u{feff}{}", SCENE.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(clean == Folder::with("b.kdl", utf16).log("b.kdl --threads 5"));
    assert!(clean == Folder::with("c.kdl", SCENE.replace("red", "\"red\"").replace("s 2", "s 2.0 // é")).log("c.kdl"));
    assert_ne!(
        clean.lines().last(),
        Folder::with("a.kdl", SCENE.replace("{ at 0 0 -5", "{ at 1 0 -5")).log("a.kdl").lines().last()
    );
}

#[test]
fn explain_answers_in_the_scenes_own_names() {
    let folder = Folder::with("a.kdl", SCENE);
    let (_, out, _) = folder.run("run a.kdl --explain gun@1");
    assert!(out.contains("1.00  gun (turret) is in state combat") && out.contains("hero, enemy: in view"), "{out}");
    assert!(folder.run("run a.kdl --explain gum@1").2.contains("did you mean `gun`?"));
}

#[test]
fn exit_statuses_tell_bad_input_from_bad_usage() {
    let folder = Folder::with("a.kdl", SCENE.replace("turret", "turet"));
    let (status, out, errors) = folder.run("check a.kdl");
    assert!(
        status == 1
            && out.is_empty()
            && errors.starts_with("a.kdl:4:11: unknown agent `turet`; did you mean `turret`?")
    );
    let statuses = [
        "check demo:turret",
        "run gone.kdl",
        "run demo:gone",
        "run .",
        "inspect a.kdl",
        "run",
        "run a.kdl --threads 0",
    ];
    assert_eq!(statuses.map(|args| folder.run(args).0), [0, 1, 1, 1, 1, 2, 2]);
}

#[test]
fn a_failed_run_loses_nothing() {
    let folder = Folder::with("a.kdl", SCENE);
    let log = folder.log("a.kdl");
    assert!(folder.run("run a.kdl --log ./a.kdl").2.contains("one of the files being read"));
    assert!(folder.run("run a.kdl --log gone/out.jsonl").2.contains("gone/out.jsonl: cannot write"));
    assert_eq!(folder.run("run gone.kdl --log out.jsonl").0, 1);
    assert!(
        folder.read("a.kdl") == SCENE
            && folder.read("out.jsonl") == log
            && folder.0.path().read_dir().unwrap().count() == 2
    );
}

#[test]
fn names_stay_text() {
    let folder = Folder::with("a.kdl", SCENE.replace("gun", r#""a\"\n\u{1b}[2J""#));
    assert!(!folder.run("run a.kdl").1.contains('\u{1b}'));
    let first: Value = serde_json::from_str(folder.log("a.kdl").lines().next().unwrap()).unwrap();
    assert_eq!(first["actors"][1]["name"], "a\"\n\u{1b}[2J");
}

#[test]
fn inspect_counts_and_measures() {
    let (_, out, _) = Folder::with("a.obj", "v 0 0 0\nv 4 0 0\nv 0 8 2\nv 9 9 9\nf 1 2 3\nf 1 1 1")
        .run("inspect a.obj --json --scale 0.5 --up z");
    assert_eq!(out, "{\"triangles\":2,\"min\":[0.0,0.0,-4.0],\"max\":[2.0,1.0,0.0]}\n");
}

#[test]
fn jumps_join_two_floors_and_show_in_the_report() {
    let floors = "v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\nf 1 2 3 4\nv 11 0 0\nv 11 0 9\nv 20 0 9\nv 20 0 0\nf 5 6 7 8\n";
    let folder = Folder::with("gap.obj", floors);
    std::fs::write(folder.0.path().join("trips.txt"), "1 0 1 19 0 8\n").unwrap();
    assert!(folder.run("bake gap.obj --jumps 2.5,1.2,4").1.contains("generated links: jumps: "));
    for (more, status) in [("", "unreachable"), (" --jumps 2.5,1.2,4", "found")] {
        let line = folder.run(&format!("path gap.obj --walk --queries trips.txt{more}")).1;
        assert_eq!(serde_json::from_str::<Value>(&line).unwrap()["status"], status);
    }
}

#[test]
fn a_level_is_baked_and_asked_for_paths() {
    let folder = Folder::with("floor.obj", "v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\nf 1 2 3 4\n");
    std::fs::write(folder.0.path().join("trips.txt"), "# two\n1 0 1 8 0 8 9.9\r\n1 0 1 80 0 8\n").unwrap();
    let (status, report, _) = folder.run("bake floor.obj --also ogre:0.8:3");
    assert!(status == 0 && report.contains("ogre: ") && report.contains("islands: 1"));
    for more in ["", " --bake floor.ftbake"] {
        let lines = folder.run(&format!("path floor.obj --walk --queries trips.txt{more}")).1;
        let answers: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!([&answers[0]["status"], &answers[1]["status"]], ["found", "goal-off-mesh"]);
        assert_eq!(answers[0]["points"][1][0], json!(8.0));
    }
    assert!(
        folder.run("path floor.obj --walk --queries trips.txt --bake floor.ftbake --scale 2").2.contains("has changed")
    );
    assert!(
        folder.run("path floor.obj --walk --queries floor.obj").2.contains("floor.obj:1: a query needs six numbers")
    );
    assert!(folder.run("bake floor.obj --up z").2.contains("nowhere on it to stand"));
}

#[test]
fn flight_paths_are_found_in_a_voxel_map_and_a_bad_map_names_its_line() {
    let folder = Folder::with("map.3dmap", "voxel 5 2 1\r\n2 0 0\r\n");
    std::fs::write(folder.0.path().join("q.txt"), "0.5 0.5 0.5 4.5 0.5 0.5\n0.5 0.5 0.5 40 0 0\n").unwrap();
    assert!(folder.run("bake map.3dmap --fly").1.contains("; parts: 1"));
    for args in ["--radius 0.4", "--bake map.ftbake"] {
        let out = folder.run(&format!("path map.3dmap --fly --queries q.txt {args}")).1;
        let lines: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(lines[0]["points"].as_array().unwrap().iter().any(|point| point[1].as_f64() > Some(1.3)));
        assert_eq!((&lines[1]["status"], &lines[1]["points"]), (&json!("goal-off-mesh"), &json!([])));
    }
    for (map, error) in
        [("voxel 5 2 1\n1 1 0\n5 0 0", "map.3dmap:3"), ("voxel 1 2", "voxel W H D"), ("voxel 9999 9999 9999", "limits")]
    {
        std::fs::write(folder.0.path().join("map.3dmap"), map).unwrap();
        let (status, _, errors) = folder.run("path map.3dmap --fly --queries q.txt");
        assert!(status == 1 && errors.contains(error), "{errors}");
    }
}

#[test]
fn check_warns_of_a_spline_that_meets_the_level() {
    let scene = "box { min -9 -1 -9; max 9 0 9 }\nbox { min -1 0 -1; max 1 5 1 }
        spawn eye is=drone team=red { at -4 2 0; patrol { point -4 2 0; point 4 2 0 } }";
    let (status, _, errors) = Folder::with("a.kdl", scene).run("check a.kdl");
    assert!(status == 0 && errors.contains("a.kdl:3") && errors.contains("meets the level"), "{errors}");
    assert_eq!(Folder::with("unused", "").run("check demo:drone").2, "");
}

#[test]
fn a_failed_expectation_fails_the_run_and_names_its_line() {
    let folder = Folder::with(
        "a.kdl",
        format!("{SCENE}expect gun survives\nexpect hero unharmed\nexpect hero reaches 9 0 9 by=1"),
    );
    let (status, out, errors) = folder.run("run a.kdl");
    assert!(status == 1 && out.contains("opens fire") && errors.lines().count() == 2, "{errors}");
    assert!(
        errors.contains("a.kdl:6: expect hero unharmed: it was hurt at") && errors.contains("never got there"),
        "{errors}"
    );
    assert!(folder.run("batch a.kdl --seeds 1..3").2.contains("3 runs did not go as expected"));
}

#[test]
fn batch_counts_wins_and_draws_alike_on_any_threads() {
    let duel = "agent wild extends=turret { tuning health=20; aim error=4 }
        spawn a is=wild team=red { at 0 0 0; look-at 0 0 -9 }
        spawn b is=wild team=blue { at 0 0 -9; look-at 0 0 0 }\n";
    for (rules, is_drawn) in [
        ("win last-standing", false),
        ("win kills 1; respawn 1; seconds 20", false),
        ("win score 1; seconds 0.1", true),
        ("seconds 5", true),
    ] {
        let folder = Folder::with("a.kdl", format!("{duel}{rules}"));
        let out = folder.run("batch a.kdl --seeds 5..44 --json").1;
        assert_eq!(out, folder.run("batch a.kdl --seeds 5..44 --json --threads 1").1);
        let result: Value = serde_json::from_str(&out).unwrap();
        let [red, blue, draws] =
            [&result["wins"]["red"], &result["wins"]["blue"], &result["draws"]].map(|count| count.as_u64().unwrap());
        assert!(red + blue + draws == 40 && if is_drawn { draws == 40 } else { red > 5 && blue > 5 }, "{out}");
        let [low, high] = [0, 1].map(|end| result["intervals"]["red"][end].as_f64().unwrap() * 40.0);
        assert!(low <= red as f64 + 1e-9 && red as f64 <= high && result["agents"]["a"]["dealt"]["margin"].is_number());
    }
    assert_eq!(Folder::with("a.kdl", duel).run("batch a.kdl --seeds 9..1").0, 2);
}

#[test]
fn a_games_trace_becomes_a_page_and_a_bad_cut_is_refused() {
    let folder = Folder::with("a.fttrace", include_bytes!("../../../fireteam/tests/samples/v1.fttrace"));
    assert_eq!(folder.run("view a.fttrace --from 0.5 --only gun").0, 0);
    assert!(folder.read("a.html").contains("<canvas"));
    for (args, cause) in
        [("--only gum", "did you mean `gun`"), ("--from 9", "leave nothing"), ("--html a.fttrace", "being read")]
    {
        let (status, _, error) = folder.run(&format!("view a.fttrace {args}"));
        assert!(status == 1 && error.contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs real levels in FIRETEAM_DATA"]
fn a_minute_of_fifty_on_a_real_level_is_a_small_page() {
    let data =
        std::path::absolute(std::env::var_os("FIRETEAM_DATA").expect("FIRETEAM_DATA names the test data")).unwrap();
    let mut kdl = format!("level {:?}; seconds 60; respawn 3\n", data.join("levels/yard.glb"));
    for (line, at) in std::fs::read_to_string(data.join("queries/yard.walk.txt")).unwrap().lines().zip(0..50) {
        kdl += &format!(
            "spawn b{at} is=bot team=t{} {{ at {} }}\n",
            at % 2,
            Vec::from_iter(line.split(' ').take(3)).join(" ")
        );
    }
    let folder = Folder::with("a.kdl", kdl);
    assert_eq!(folder.run("run a.kdl --html a.html").0, 0);
    assert!(folder.read("a.html").len() < 10_000_000);
}

#[test]
fn a_run_is_resumed_and_replayed_to_the_same_end() {
    let folder = Folder::with("a.kdl", SCENE);
    let whole = folder.log("a.kdl --save s --save-at 1 --record r");
    let rest = folder.log("a.kdl --resume s");
    assert!(whole.ends_with(&rest) && rest.matches("\"tick\"").count() == 60);
    assert_eq!(folder.run("replay r --log again --html page").0, 0);
    assert_eq!(folder.read("again").lines().last(), whole.lines().last());
    for (args, cause) in [
        ("replay s", "s: this is not a recording"),
        ("run a.kdl --log x --record x", "two outputs"),
        ("run demo:drone --resume s", "another scene"),
        ("run a.kdl --save s --save-at 9", "after the scene's end"),
    ] {
        let (status, _, error) = folder.run(args);
        assert!(status == 1 && error.contains(cause), "{error}");
    }
}

#[test]
fn a_new_scene_is_clean_and_has_a_fight_and_nothing_is_overwritten() {
    let floor = "v -900 0 -900\nv -900 0 900\nv 900 0 900\nv 900 0 -900\nf 1 2 3 4";
    let folder = Folder::with("my-floor.obj", floor);
    for (name, level) in [("a", ""), ("b/c", " --level my-floor.obj --scale 0.01")] {
        assert_eq!(folder.run(&format!("new {name}{level}")).0, 0);
        assert_eq!(folder.run(&format!("check {name}/scene.kdl --strict")).0, 0);
        let log = folder.log(&format!("{name}/scene.kdl"));
        assert!(log.contains(r#""type":"fired""#) && log.contains(r#""by":"hero""#));
    }
    assert!(folder.read("b/c/scene.kdl").contains(r#"level "../../my-floor.obj" scale=0.01"#));
    std::fs::write(folder.0.path().join("a/enemy.kdl"), "mine").unwrap();
    assert_eq!((folder.run("new d --scale 2").0, folder.run("new d --level none.obj").0), (2, 1));
    assert!(!folder.0.path().join("d").exists());
    assert_eq!((folder.run("new a").0, folder.read("a/enemy.kdl")), (1, "mine".into()));
}

#[test]
fn a_recording_says_why_a_guard_held_its_fire() {
    let folder = Folder::with("a.kdl", format!("{SCENE}timeline {{ at 1 {{ stun gun 5 }} }}"));
    assert_eq!(folder.run("run a.kdl --record a.ftrecord").0, 0);
    let (status, out, _) = folder.run("replay a.ftrecord --explain gun@1.5");
    assert!(
        status == 0 && out.contains("gun (turret) is stunned") && out.contains("hero, gun (first contact at"),
        "{out}"
    );
    assert!(folder.run("replay a.ftrecord --explain hero@1").2.contains("no brain to explain"));
    assert!(folder.run("replay a.ftrecord --explain gnu@1").2.contains("did you mean `gun`"));
}

#[test]
fn a_resumed_run_gives_the_seed_and_the_tallies_of_the_whole_run() {
    let folder = Folder::with("a.kdl", SCENE);
    for scene in ["a.kdl", "demo:tactics"] {
        let whole = folder.run(&format!("run {scene} --seed 7 --save s --save-at 1")).1;
        let rest = folder.run(&format!("run {scene} --resume s")).1;
        assert!(rest.lines().next().unwrap().ends_with("seed 7, resumed at 1.00 s"), "{rest}");
        let table = |account: &str| account.split_once("shots   hits").unwrap().1.to_owned();
        assert_eq!(table(&rest), table(&whole));
    }
}

#[test]
fn a_trace_or_a_recording_that_reached_its_limit_says_so_when_it_is_opened() {
    let folder = Folder::with("a.fttrace", include_bytes!("../../../fireteam/tests/samples/v1-full.fttrace"));
    for args in ["view a.fttrace", "view a.fttrace --to 0.5"] {
        let (status, _, warnings) = folder.run(args);
        assert!(status == 0 && warnings.contains("the trace reached its limit at 1.0 s"), "{warnings}");
    }
    let folder = Folder::with("a.ftrecord", include_bytes!("../../../fireteam/tests/samples/v1-full.ftrecord"));
    let (_, _, warnings) = folder.run("replay a.ftrecord");
    assert!(warnings.contains("a.ftrecord: the recording reached its limit at"), "{warnings}");
}

#[test]
fn a_profile_lists_the_passes_and_changes_no_result() {
    let folder = Folder::with("a.kdl", SCENE);
    let (_, plain, _) = folder.run("run a.kdl");
    let (status, profiled, _) = folder.run("run a.kdl --profile");
    let table = profiled.strip_prefix(&plain).unwrap();
    let passes = Vec::from_iter(table.lines().filter_map(|line| line.split_whitespace().next()));
    assert!(status == 0 && passes.contains(&"sight") && passes.ends_with(&["casts", "step"]), "{table}");
    assert!(table.ends_with(" 100%\n"), "{table}");
}

#[test]
fn a_shot_that_heals_is_told_as_healing() {
    let scene = "agent nurse extends=turret { tuning damage=-5 }
        spawn nurse is=nurse team=red { at 0 0 0 }
        puppet hero team=blue { at 0 0 -5 }
        seconds 3";
    let (_, out, errors) = Folder::with("a.kdl", scene).run("run a.kdl");
    assert!(out.contains("nurse heals hero") && !out.contains("opens fire"), "{out}{errors}");
}

#[test]
fn a_run_explains_one_who_is_spawned_and_counts_its_expectations() {
    let folder = Folder::with(
        "a.kdl",
        "seconds 1; agent caller { body none=#true; brain { spawn turret 0 0 0; hold } }
        spawn c is=caller team=red { at 0 0 0 }; expect red logs spawned",
    );
    let (status, out, errors) = folder.run("run a.kdl --explain turret#1@0.5");
    assert!(status == 0 && out.contains("turret#1 (turret) is") && out.contains("met: 1 of 1"), "{out}{errors}");
}
