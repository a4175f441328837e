//! What the program writes: files, streams and the terminal.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

const SCENE: &str = r#"level "floor.gltf"
seconds 2
puppet hero team=blue { at 0 0 -5 }
spawn gun is=turret team=red { at 0 0 0; look-at 0 0 -5 }
"#;
/// One triangle. Nothing refers to the second buffer.
const GLTF: &str = r#"{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],"bufferViews":[{"buffer":0,"byteLength":36}],
"buffers":[{"uri":"the%2Dfloor.bin","byteLength":36},{"uri":"spare.bin","byteLength":5}]}"#;

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let corners = [-9f32, 0.0, -9.0, 0.0, 0.0, 9.0, 9.0, 0.0, -9.0].map(f32::to_le_bytes).concat();
    fs::write(folder.path().join("the-floor.bin"), corners).unwrap();
    for (name, text) in [("a.kdl", SCENE), ("floor.gltf", GLTF), ("spare.bin", "spare")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn program(folder: &tempfile::TempDir, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fireteam"));
    command.args(args.split(' ')).current_dir(folder);
    command
}

fn succeed(folder: &tempfile::TempDir, args: &str) -> String {
    let Output { status, stdout, stderr } = program(folder, args).output().unwrap();
    assert!(status.success(), "{args}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[track_caller]
fn assert_refused(folder: &tempfile::TempDir, args: &str, cause: &str) {
    let before = contents(folder.path());
    let output = program(folder, args).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && errors.contains(cause), "{args}: {errors}");
    assert!(contents(folder.path()) == before, "{args} changed the folder");
}

/// The name of everything in a folder, with the bytes of those that are files.
fn contents(folder: &Path) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut contents = Vec::from_iter(paths.map(|path| (path.clone(), fs::read(path).ok())));
    contents.sort();
    contents
}

#[test]
fn no_output_replaces_an_input_by_any_spelling_or_link() {
    let folder = folder();
    let path = |name: &str| folder.path().join(name);
    succeed(&folder, "run a.kdl --save save --save-at 1 --record record");
    fs::create_dir(path("sub")).unwrap();
    symlink("the-floor.bin", path("soft")).unwrap();
    symlink(".", path("here")).unwrap();
    fs::hard_link(path("the-floor.bin"), path("hard")).unwrap();

    let mut commands = vec![
        "run a.kdl --resume save --save-at 1.5 --save ./save".to_owned(),
        "replay record --html here/record".to_owned(),
        "join 127.0.0.1:1 --key spare.bin --log sub/../spare.bin".to_owned(),
    ];
    for input in ["the-floor.bin", "sub/../the-floor.bin", "soft", "hard", "here/floor.gltf", "spare.bin"] {
        for command in ["bake floor.gltf --out", "bake a.kdl --out", "serve a.kdl --listen 127.0.0.1:0 --log"] {
            commands.push(format!("{command} {input}"));
        }
        for option in ["--log", "--html", "--record", "--save-at 1 --save", "--watch --log"] {
            commands.push(format!("run a.kdl {option} {input}"));
        }
    }
    for command in commands {
        assert_refused(&folder, &command, "one of the files being read");
    }
}

#[test]
fn a_bad_output_is_refused_before_any_work() {
    let folder = folder();
    symlink("new", folder.path().join("dangling")).unwrap();
    symlink("circle", folder.path().join("circle")).unwrap();
    for (args, cause) in [
        ("run a.kdl --log log --html gone/page", "gone/page: cannot write the page: its folder does not exist"),
        ("run a.kdl --log log --record a.kdl/record", "cannot write the recording"),
        ("run a.kdl --log log --record .", "it is a folder"),
        ("run a.kdl --log log --record new/", "it is a folder"),
        ("run a.kdl --log log --record circle", "circle"),
        ("run a.kdl --log new --record dangling", "two outputs"),
        ("run missing.kdl --save gone/save --save-at 1", "cannot write the save"),
        ("bake missing.obj --out gone/bake", "cannot write the bake"),
        ("replay missing --html gone/page", "cannot write the page"),
        ("view missing --html gone/page", "cannot write the page"),
    ] {
        assert_refused(&folder, args, cause);
    }
    assert_refused(&folder, &format!("run a.kdl --log {}", "a".repeat(248)), "the limit of 247 bytes");
    succeed(&folder, &format!("run a.kdl --log {}", "a".repeat(247)));
}

#[test]
fn an_interrupted_run_leaves_its_folder_as_it_was() {
    let folder = folder();
    fs::write(folder.path().join("log"), "the last log").unwrap();
    let before = contents(folder.path());
    // A server opens its log, says where it is listening, and then waits.
    let mut server =
        program(&folder, "serve a.kdl --listen 127.0.0.1:0 --log log").stderr(Stdio::piped()).spawn().unwrap();
    let said = BufReader::new(server.stderr.take().unwrap()).lines().next();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(said.unwrap().unwrap().starts_with("Listening"));
    assert!(contents(folder.path()) == before);
}

#[test]
fn a_log_to_standard_output_keeps_the_shells_redirection() {
    let folder = folder();
    let account = succeed(&folder, "run a.kdl --log log");
    let whole = fs::read_to_string(folder.path().join("log")).unwrap() + &account;
    let out = folder.path().join("out");
    for name in ["/dev/stdout", "/dev/fd/1"] {
        for is_appending in [true, false] {
            fs::write(&out, "earlier\n").unwrap();
            let stream = if is_appending { File::options().append(true).open(&out) } else { File::create(&out) };
            let status = program(&folder, &format!("run a.kdl --log {name}")).stdout(stream.unwrap()).status();
            assert!(status.unwrap().success());
            let earlier = if is_appending { "earlier\n" } else { "" };
            assert!(fs::read_to_string(&out).unwrap() == format!("{earlier}{whole}"), "{name} {is_appending}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_error_is_no_failure() {
    let folder = folder();
    let scene = "box { min -9 -1 -9; max 9 0 9 }; box { min -1 0 -1; max 1 5 1 }
        spawn eye is=drone team=red { at -4 2 0; patrol { point -4 2 0; point 4 2 0 } }";
    fs::write(folder.path().join("b.kdl"), scene).unwrap();
    let old_recording = concat!(env!("CARGO_MANIFEST_DIR"), "/../fireteam/tests/samples/v1.ftrecord");
    fs::copy(old_recording, folder.path().join("old")).unwrap();
    for (args, status) in [("check b.kdl", 0), ("replay old", 0), ("run gone.kdl", 1), ("run", 2)] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_eq!(program(&folder, args).stderr(full).output().unwrap().status.code(), Some(status), "{args}");
    }
}

#[test]
fn no_name_reaches_a_terminal_with_its_escape_or_direction_characters() {
    const NAME: &str = "a\u{1b}[2J\u{9b}\u{7f}\u{202e}\u{2066}\u{2028}z";
    let folder = folder();
    let scene = SCENE.replace("hero", &format!("\"{}\"", NAME.escape_default()));
    fs::write(folder.path().join(NAME), &scene).unwrap();
    fs::write(folder.path().join("bad.kdl"), scene.replace("turret", &format!("\"{}\"", NAME.escape_default())))
        .unwrap();
    for args in [
        format!("run {NAME} --explain gun@1 --log /dev/stdout --record {NAME}.record --html {NAME}.html"),
        format!("replay {NAME}.record --explain gun@1"),
        format!("check {NAME}"),
        format!("batch {NAME} --seeds 1..1"),
        format!("batch {NAME} --seeds 1..1 --json"),
        format!("inspect {NAME}"),
        format!("new {NAME}.new"),
        "check bad.kdl".to_owned(),
        "run a.kdl --seed [2J\u{202e}".to_owned(),
    ] {
        let output = program(&folder, &args).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let is_raw = |c: char| NAME.contains(c) && !c.is_ascii_graphic();
        assert!(text.contains("[2J") && !text.contains(is_raw), "{args:?}: {text:?}");
    }
    let totals: Value = serde_json::from_str(&succeed(&folder, &format!("batch {NAME} --seeds 1..1 --json"))).unwrap();
    assert!(totals["agents"][NAME].is_object());
    let log = succeed(&folder, &format!("run {NAME} --log /dev/stdout"));
    let tick: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert_eq!(tick["actors"][0]["name"], NAME);
}
