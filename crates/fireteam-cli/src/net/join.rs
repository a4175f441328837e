//! The client.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::time::Instant;

use fireteam::Report;
use fireteam::replicate::{ActKind, Client};
use fireteam_sim::{Log, Sighting};
use renet::RenetClient;
use renet_netcode::{ClientAuthentication, ConnectToken, NetcodeClientTransport, generate_random_bytes};

use super::{
    ANY_SERVER, END_OF_SCENE, GREETING, LARGE_UPDATE, MESSAGES, POLL_INTERVAL, PROTOCOL, SEND_RATE, UPDATES,
    connection_config, wall_clock,
};
use crate::args::JoinArgs;
use crate::output::{LogFile, Outputs};
use crate::{Failure, Outcome};

/// How many frames the client shows a second.
const FRAME_RATE: f64 = 60.0;
/// The seconds of silence after which either end gives the other up.
const TIMEOUT: i32 = 8;
/// The seconds for which a token is good, which allows for the two machines' clocks to differ.
const TOKEN_LIFE: u64 = 3600;

/// What the client has of the server's scene.
struct ClientView {
    client: Client,
    /// Each entity's name.
    names: Vec<String>,
    frames: u64,
    shots: usize,
}

impl ClientView {
    fn new(greeting: &[u8]) -> Result<Self, Failure> {
        let (names, catalogue) = greeting
            .split_at(greeting.iter().position(|byte| *byte == b'\n').ok_or("the server's greeting is damaged")?);
        Ok(Self { client: Client::new(&catalogue[1..])?, names: serde_json::from_slice(names)?, frames: 0, shots: 0 })
    }

    fn name(&self, entity: Option<u64>) -> &str {
        entity.and_then(|entity| self.names.get(entity as usize)).map_or("", String::as_str)
    }

    /// Writes the last frame's lines of the log. `is_new` is whether the client's time has moved on.
    fn log(&self, is_new: bool, mut out: impl Write) -> io::Result<()> {
        for act in self.client.acts() {
            let of = |kind| Report::new(act.actor, kind).with("ability", &act.ability);
            let report = match &act.kind {
                ActKind::Fired { projectile, origin, direction, .. } => {
                    of("fired").with("origin", *origin).with("direction", *direction).with("projectile", projectile)
                }
                ActKind::Cue { kind, name, .. } => of("cue").with("kind", kind).with("name", name),
                _ => continue,
            };
            Log::new(&mut out, act.time, &|_| self.name(act.entity)).report(&report)?;
        }
        let Some(time) = self.client.time().filter(|_| is_new) else { return Ok(()) };
        let replicas = Vec::from_iter(self.client.replicas());
        let actors = replicas.iter().map(|replica| {
            Sighting::new(self.name(replica.entity), replica.position).aiming(replica.aim, &replica.state)
        });
        Log::new(out, time, &|_| "").tick(&Vec::from_iter(actors))
    }

    fn advance(&mut self, seconds: f64, log: &mut LogFile<'_>) -> Result<(), String> {
        let before = self.client.time();
        self.client.advance(seconds as f32);
        let is_new = self.client.time() > before;
        self.frames += u64::from(is_new);
        self.shots += self.client.acts().iter().filter(|act| matches!(act.kind, ActKind::Fired { .. })).count();
        log.write(|out| self.log(is_new, out))
    }
}

fn connect(args: &JoinArgs) -> Result<NetcodeClientTransport, Failure> {
    let own: IpAddr = match args.server.ip() {
        server if server.is_loopback() => {
            if server.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            }
        }
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let id = u64::from_le_bytes(generate_random_bytes());
    let mut connect_token = ConnectToken::generate(
        wall_clock(),
        PROTOCOL,
        TOKEN_LIFE,
        id,
        TIMEOUT,
        vec![ANY_SERVER],
        None,
        &args.net.secret()?,
    )?;
    connect_token.server_addresses[0] = Some(args.server);
    Ok(NetcodeClientTransport::new(
        wall_clock(),
        ClientAuthentication::Secure { connect_token },
        UdpSocket::bind(SocketAddr::new(own, 0))?,
    )?)
}

pub(crate) fn join(args: &JoinArgs) -> Outcome {
    let log = Outputs::new(args.net.key.clone()).add_if_given(args.net.log.as_deref(), "log")?;
    let mut log = LogFile::create(log.as_ref())?;
    let mut transport = connect(args)?;
    let mut renet = RenetClient::new(connection_config());
    let mut view: Option<ClientView> = None;
    let mut end: Option<f64> = None;
    let began = Instant::now();
    let mut polled = Instant::now();
    let mut frames = 0.0;
    let mut sends = 0.0;
    let lost = loop {
        std::thread::sleep(POLL_INTERVAL);
        let elapsed = std::mem::replace(&mut polled, Instant::now()).elapsed();
        renet.update(elapsed);
        if let Err(error) = transport.update(elapsed, &mut renet) {
            break Some(error);
        }
        while let Some(message) = renet.receive_message(MESSAGES) {
            match message.split_first() {
                Some((&GREETING, rest)) => view = Some(ClientView::new(rest)?),
                Some((&END_OF_SCENE, rest)) => end = rest.try_into().ok().map(f64::from_le_bytes),
                Some((&LARGE_UPDATE, update)) => {
                    if let Some(view) = &mut view {
                        view.client.receive(update);
                    }
                }
                _ => {}
            }
        }
        while let Some(update) = renet.receive_message(UPDATES) {
            if let Some(view) = &mut view {
                view.client.receive(&update);
            }
        }
        let now = began.elapsed().as_secs_f64();
        if now * SEND_RATE >= sends && renet.is_connected() {
            sends = (now * SEND_RATE).floor() + 1.0;
            renet.send_message(UPDATES, view.as_ref().map_or_else(|| vec![0], |view| view.client.acknowledgement()));
            transport.send_packets(&mut renet)?;
        }
        let frame = (now * FRAME_RATE).floor();
        let due = frame - frames;
        frames = frame;
        if let Some(view) = view.as_mut().filter(|_| due > 0.0) {
            view.advance(due / FRAME_RATE, &mut log)?;
            if end.zip(view.client.time()).is_some_and(|(end, time)| time >= end - 1e-9) {
                break None;
            }
        }
    };
    transport.disconnect();
    let Some(mut view) = view else {
        return Err(format!(
            "{} did not let this client in: no server is there, it is full, or it has another key or version",
            args.server
        )
        .into());
    };
    view.advance(1.0, &mut log)?;
    log.commit()?;
    let text = format!(
        "Showed {} frames and {} shots, up to {:.2} s\n",
        view.frames,
        view.shots,
        view.client.time().unwrap_or(0.0)
    );
    crate::judged(
        text,
        lost.filter(|_| end.is_none())
            .map(|error| format!("{}: lost the server before the scene's end: {error}", args.server))
            .as_slice(),
    )
}
