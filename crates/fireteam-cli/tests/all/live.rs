//! The commands that run until something else happens: `serve`, `join` and `run --watch`. All is on loopback.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const SCENE: &str = "seconds 3
puppet hero team=blue { at 4 0 -5; route { to -4 0 -5 } }
spawn gun is=turret team=red { at 0 0 0 }
";

/// A program that says nothing for this long is taken to have hung.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running program, and the lines of its standard error. It is ended when it is dropped.
struct Program(Child, Receiver<String>);

impl Program {
    fn start(folder: &Path, args: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fireteam"));
        let mut child = command
            .args(args.split(' '))
            .current_dir(folder)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let (sender, receiver) = channel();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self(child, receiver)
    }

    /// The rest of the next line of its standard error that has this in it.
    fn says(&mut self, words: &str) -> String {
        std::iter::from_fn(|| self.1.recv_timeout(PATIENCE).ok())
            .find_map(|line| Some(line.split_once(words)?.1.to_owned()))
            .unwrap_or_else(|| panic!("it never said {words}"))
    }

    fn status(&mut self) -> Option<i32> {
        self.0.wait().unwrap().code()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn only_clients_with_the_key_get_in_and_one_that_vanishes_disturbs_nobody() {
    let folder = folder(&[("a.kdl", SCENE), ("key", &"5a".repeat(32)), ("other", &"5b".repeat(32))]);
    let mut server = Program::start(folder.path(), "serve a.kdl --listen 127.0.0.1:0 --key key --log server");
    let address = server.says("Listening on ");
    let join = |args: &str| Program::start(folder.path(), &format!("join {address}{args}"));
    let mut client = join(" --key key --log client");
    let mut strangers = [join(""), join(" --key other")];
    let vanishing = join(" --key key");
    std::thread::sleep(std::time::Duration::from_secs(1));
    drop(vanishing);
    assert_eq!([client.status(), server.status()], [Some(0); 2]);
    for stranger in &mut strangers {
        stranger.says("did not let this client in");
        assert_eq!(stranger.status(), Some(1));
    }
    let [fired, shown] = ["server", "client"].map(|log| {
        let lines = std::fs::read_to_string(folder.path().join(log)).unwrap();
        let lines = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        Vec::from_iter(
            lines
                .filter(|line| line["type"] == "fired")
                .map(|line| line["time"].as_f64().unwrap())
                .filter(|time| *time > 1.5),
        )
    });
    assert!(fired.len() > 3 && fired == shown, "{fired:?} {shown:?}");
}

#[test]
fn a_client_sees_a_scene_of_thousands_to_its_end() {
    let puppet = |at: u32| {
        let x = at % 80 * 40;
        let z = at / 80 * 40;
        format!("puppet p{at} team=red speed=4 {{ at {x} 0 {z}; route {{ to {x} 9 {z} }} }}\n")
    };
    let scene = format!("seconds 0.5\n{}", String::from_iter((0..6000).map(puppet)));
    let folder = folder(&[("a.kdl", &scene)]);
    let mut server = Program::start(folder.path(), "serve a.kdl --listen 127.0.0.1:0");
    let address = server.says("Listening on ");
    let mut client = Program::start(folder.path(), &format!("join {address} --log client"));
    assert_eq!([client.status(), server.status()], [Some(0); 2]);

    let log = std::fs::read_to_string(folder.path().join("client")).unwrap();
    let last: serde_json::Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    let actors = last["actors"].as_array().unwrap();
    assert_eq!((last["time"].as_f64(), actors.len()), (Some(0.5), 6000));
    assert!(actors.iter().all(|actor| (actor["pos"][1].as_f64().unwrap() - 2.0).abs() < 0.02));
}

#[test]
fn a_server_with_no_good_key_stays_on_loopback() {
    let folder = folder(&[("a.kdl", SCENE), ("key", "secret")]);
    Program::start(folder.path(), "serve missing.kdl --listen 0.0.0.0:0").says("needs --key");
    Program::start(folder.path(), "serve a.kdl --listen 127.0.0.1:0 --key key").says("64 random hexadecimal digits");
}

#[test]
fn watching_rewrites_the_page_and_outlasts_a_broken_file() {
    let folder = folder(&[("a.kdl", &format!("{SCENE}include \"b.kdl\"")), ("b.kdl", "")]);
    let mut watcher = Program::start(folder.path(), "run a.kdl --watch --html a.html");
    let page = || std::fs::read(folder.path().join("a.html")).unwrap();
    watcher.says("Watching");
    let before = page();
    std::fs::write(folder.path().join("b.kdl"), "agnet x").unwrap();
    watcher.says("b.kdl:1");
    watcher.says("Watching");
    assert!(page() == before);
    std::fs::write(folder.path().join("b.kdl"), "agent turret { brain { hold } }").unwrap();
    watcher.says("Watching");
    assert!(page() != before);
}

#[test]
#[cfg(unix)]
fn watching_follows_missing_files_replaced_folders_buffers_and_links() {
    use std::fs;
    use std::os::unix::fs::symlink;

    const GLTF: &str = r#"{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":36}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],
        "buffers":[{"uri":"floor.bin","byteLength":36}]}"#;
    let folder = folder(&[("one.kdl", "agnet one"), ("two.kdl", "agnet two")]);
    let path = |name: &str| folder.path().join(name);
    let write = |name: &str, bytes: &[u8]| fs::write(path(name), bytes).unwrap();
    let mut watcher = Program::start(folder.path(), "run a.kdl --watch");
    let mut runs_and_says = |words: &str| {
        watcher.says(words);
        watcher.says("Watching");
    };

    runs_and_says("a.kdl: cannot read");
    write("a.kdl", format!("{SCENE}include \"parts/b.kdl\"; level \"floor.gltf\"").as_bytes());
    runs_and_says("b.kdl: cannot read");
    fs::create_dir(path("parts")).unwrap();
    write("parts/b.kdl", b"agnet made");
    runs_and_says("agnet made");

    fs::create_dir(path("newer")).unwrap();
    write("newer/b.kdl", b"agnet swap");
    fs::rename(path("parts"), path("older")).unwrap();
    fs::rename(path("newer"), path("parts")).unwrap();
    runs_and_says("agnet swap");
    write("parts/b.kdl", b"agnet edit");
    runs_and_says("agnet edit");

    let point_at = |target: &str| {
        symlink(target, path("link")).unwrap();
        fs::rename(path("link"), path("parts/b.kdl")).unwrap();
    };
    point_at("../one.kdl");
    runs_and_says("agnet one");
    point_at("../two.kdl");
    runs_and_says("agnet two");
    write("two.kdl", b"agnet new");
    runs_and_says("agnet new");

    write("floor.gltf", GLTF.as_bytes());
    runs_and_says("the buffer `floor.bin`");
    write("floor.bin", &[0; 12]);
    runs_and_says("its 12 bytes");
    write("floor.bin", &[0; 24]);
    runs_and_says("its 24 bytes");
}
