//! The commands that run until something else happens: `serve`, `join` and `run --watch`. All is on loopback.

use std::io::{BufRead, BufReader, Lines};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};

const SCENE: &str = "seconds 3
puppet hero team=blue { at 4 0 -5; route { to -4 0 -5 } }
spawn gun is=turret team=red { at 0 0 0 }
";

/// It is ended when it is dropped.
struct Program(Child, Lines<BufReader<ChildStderr>>);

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
        Self(child, lines)
    }

    /// The rest of the next line of its standard error that has this in it.
    fn says(&mut self, words: &str) -> String {
        self.1
            .find_map(|line| Some(line.unwrap().split_once(words)?.1.to_owned()))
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
    let (mut client, mut strangers) = (join(" --key key --log client"), [join(""), join(" --key other")]);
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
fn a_server_with_no_good_key_stays_on_loopback() {
    let folder = folder(&[("a.kdl", SCENE), ("key", "secret")]);
    Program::start(folder.path(), "serve missing.kdl --listen 0.0.0.0:0").says("needs --key");
    Program::start(folder.path(), "serve a.kdl --listen 127.0.0.1:0 --key key").says("64 random hexadecimal digits");
}

#[test]
fn watching_rewrites_the_page_and_outlasts_a_broken_file() {
    let folder = folder(&[("a.kdl", &format!("{SCENE}include \"b.kdl\"")), ("b.kdl", "")]);
    let (mut watcher, page) = (Program::start(folder.path(), "run a.kdl --watch --html a.html"), || {
        std::fs::read(folder.path().join("a.html")).unwrap()
    });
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
