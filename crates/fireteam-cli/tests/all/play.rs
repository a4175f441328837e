//! The server of `play` and of `view --follow`, as a tab meets it. All is on loopback. `tools/page` has the tests in browsers.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use fireteam::trace::Trace;
use fireteam_sim::{Scene, World};
use tungstenite::{Message, WebSocket};

struct Served {
    child: Child,
    host: String,
    token: String,
}

impl Served {
    fn start(folder: &Path, args: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fireteam"));
        let mut child = command
            .args(args.split(' '))
            .current_dir(folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { child, host: host.into(), token: token.into() }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream
    }

    fn status(&self, target: &str, headers: &str) -> String {
        let mut stream = self.connect();
        let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
        write!(stream, "GET {target} HTTP/1.1\r\n{headers}\r\n{upgrade}\r\n\r\n").unwrap();
        let mut line = [0; 12];
        stream.read_exact(&mut line).unwrap();
        String::from_utf8_lossy(&line[9..]).into_owned()
    }

    fn tab(&self) -> Tab {
        let address = format!("ws://{}/socket?token={}", self.host, self.token);
        Tab { socket: tungstenite::client(address, self.connect()).unwrap().0, pieces: Vec::new() }
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}

struct Tab {
    socket: WebSocket<TcpStream>,
    pieces: Vec<u8>,
}

impl Tab {
    fn send(&mut self, text: &str) {
        self.socket.send(text.into()).unwrap();
    }

    /// Takes in one message, and returns its text.
    fn read(&mut self) -> String {
        match self.socket.read().unwrap() {
            Message::Binary(more) => self.pieces.extend(more),
            Message::Text(text) if text.contains("\"start\"") => self.pieces.clear(),
            Message::Text(text) => return text.to_string(),
            _ => {}
        }
        String::new()
    }

    fn hears(&mut self, words: &str) {
        while !self.read().contains(words) {}
    }

    fn end(&self) -> Option<f64> {
        Trace::from_bytes("", &self.pieces).ok().map(|trace| trace.span().1)
    }
}

#[test]
fn it_refuses_a_wrong_token_host_or_origin() {
    let served = Served::start(Path::new("."), "play demo:turret");
    let Served { host, token, .. } = &served;
    assert!(
        host.starts_with("127.0.0.1:")
            && token.len() == 32
            && *token != Served::start(Path::new("."), "play demo:turret").token
    );
    for (path, admitted) in [("/", "200"), ("/socket", "101")] {
        let own = format!("{path}?token={token}");
        assert_eq!(served.status(&own, &format!("Host: {host}\r\nOrigin: http://{host}")), admitted);
        for (target, headers) in [
            (path, format!("Host: {host}")),
            (&own[..own.len() - 1], format!("Host: {host}")),
            (&own, format!("Host: {}", host.replace("127.0.0.1", "elsewhere.invalid"))),
            (&own, format!("Host: {host}\r\nOrigin: http://elsewhere.invalid")),
            (&own, format!("Host: {host}\r\nOrigin: null")),
        ] {
            assert_eq!(served.status(target, &headers), "403", "{target} {headers}");
        }
    }
}

#[test]
fn bad_messages_and_a_tab_that_never_reads_do_no_harm() {
    let served = Served::start(Path::new("."), "play demo:turret");
    let _idle = served.tab();
    let mut tab = served.tab();
    for (message, answer) in [
        ("{", "not understood"),
        (r#"{"type":"tune","agent":"turret","number":"range","value":1e30}"#, "`range` cannot be"),
        (r#"{"type":"tune","agent":"nobody","number":"range","value":1}"#, "no tuning number"),
        (r#"{"type":"place","agent":"guard","at":[1e30,0,0]}"#, "too far off"),
        (r#"{"type":"scene","name":"../x"}"#, "no such scene"),
        (r#"{"type":"write","agent":"turret"}"#, "no slider"),
    ] {
        tab.send(message);
        tab.hears(answer);
    }

    let mut loud = served.tab();
    loud.send(&" ".repeat(4097));
    while loud.socket.read().is_ok() {}

    while tab.end().is_none_or(|end| end < 0.5) {
        tab.send(r#"{"type":"resume"}"#);
        tab.send(r#"{"type":"controls","heading":[1e38,1e38],"aim":[1e39,0,0],"fire":true}"#);
        tab.read();
    }
    // With nothing more from its player, it pauses.
    tab.hears(r#""driver":null"#);
}

#[test]
fn view_follows_a_trace_that_is_made_grows_and_is_begun_afresh() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.fttrace");
    let served = Served::start(folder.path(), "view game.fttrace --follow");
    let mut tab = served.tab();
    tab.hears("waiting for the game");

    let scene = Scene::demo("turret").unwrap();
    for seconds in [2, 1] {
        let mut world = World::new(&scene, 1);
        let mut trace = world.trace(&format!("{seconds} s"));
        let mut file = std::fs::File::create(&path).unwrap();
        for _ in 0..60 * seconds {
            world.step();
            world.capture(&mut trace).unwrap();
            trace.take_piece().chunks(50).for_each(|part| file.write_all(part).unwrap());
        }
        while tab.end() != Some(f64::from(seconds)) {
            tab.read();
        }
        assert_eq!(tab.pieces, std::fs::read(&path).unwrap());
    }
}
