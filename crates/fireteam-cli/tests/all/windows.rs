//! Paths, line ends and outputs as Windows has them.
#![cfg(windows)]

use std::fs;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::process::{Command, Output};

fn run(folder: &Path, args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_fireteam")).current_dir(folder).args(args).output().unwrap()
}

fn succeed(folder: &Path, args: &[&str]) -> String {
    let output = run(folder, args);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn names(folder: &Path) -> Vec<String> {
    let mut names =
        Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

#[test]
fn a_scene_as_notepad_saves_it_runs_the_same_from_any_spelling_of_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let (top, game) = (folder.path(), folder.path().join("Mes jeux é"));
    fs::write(top.join("floor.obj"), "v -20 0 -20\r\nv -20 0 20\r\nv 20 0 20\r\nv 20 0 -20\r\nf 1 2 3 4\r\n").unwrap();
    succeed(top, &["new", "Mes jeux é", "--level", r".\floor.obj"]);
    assert!(fs::read_to_string(game.join("scene.kdl")).unwrap().contains("level \"../floor.obj\""));
    // The first line has the path as it was given.
    let account = |folder: &Path, path: &str| succeed(folder, &["run", path]).split_once('\n').unwrap().1.to_owned();
    let clean = account(&game, "scene.kdl");
    for name in ["scene.kdl", "enemy.kdl"] {
        let text = fs::read_to_string(game.join(name)).unwrap();
        fs::write(game.join(name), format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    }
    let [whole, verbatim] = [game.join("scene.kdl"), game.join("scene.kdl").canonicalize().unwrap()];
    for path in [r"mes jeux é\SCENE.KDL", whole.to_str().unwrap(), verbatim.to_str().unwrap()] {
        assert_eq!(account(top, path), clean, "{path}");
    }
}

#[test]
fn outputs_are_whole_or_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let game = folder.path();
    succeed(game, &["new", "."]);
    let run_with = |outputs: &[&str]| run(game, &[&["run", "scene.kdl"], outputs].concat()).status.success();
    assert!(run_with(&["--log", "NUL"]));
    assert!(!run_with(&["--log", "fight.out", "--html", "FIGHT.OUT"]) && !run_with(&["--log", "Enemy.KDL"]));

    fs::write(game.join("fight.log"), "old").unwrap();
    // As a program has it that lets no other replace it.
    let held = fs::OpenOptions::new().read(true).share_mode(1).open(game.join("fight.log")).unwrap();
    assert!(!run_with(&["--log", "fight.log"]));
    drop(held);
    assert_eq!(fs::read_to_string(game.join("fight.log")).unwrap(), "old");
    assert!(run_with(&["--log", "fight.log"]) && fs::metadata(game.join("fight.log")).unwrap().len() > 3);
    assert_eq!(names(game), ["enemy.kdl", "fight.log", "scene.kdl"]);
}
