//! The server.

use std::collections::BTreeSet;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use fireteam::replicate::Server;
use fireteam_sim::World;
use renet::{RenetServer, ServerEvent};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};

use super::{
    ANY_SERVER, BURST, END_OF_SCENE, GREETING, LARGE_UPDATE, MESSAGE_MEMORY, MESSAGES, POLL_INTERVAL, PROTOCOL,
    SEND_RATE, UPDATES, connection_config, wall_clock,
};
use crate::args::ServeArgs;
use crate::output::{LogFile, Outputs};
use crate::terminal::{self, shown};
use crate::{Failure, Outcome, load_scene, scene_files};

const MAX_CLIENTS: usize = 64;
/// How long the server waits at the end for its clients to disconnect.
const LINGER: Duration = Duration::from_secs(2);
/// How long the server goes on at the end while a large scene is still on its way to a client.
const LONGEST_DELIVERY: Duration = Duration::from_secs(60);
/// The largest update that is sent unreliably, in bytes, which is four datagrams. Losing any one loses the update, so a larger
/// one would seldom get through a poor line. A reliable one is held up by each loss instead.
const SMALL_UPDATE: usize = 4800;
/// A client that has more bytes than this on their way to it is sent no new update. The next one has all that it has missed, so
/// a scene that is too large for the line is shown at a lower rate. More would use a slow line better, and lag further.
const MAX_BACKLOG: usize = 2 * BURST;

struct Host {
    transport: NetcodeServerTransport,
    renet: RenetServer,
    replicator: Server,
    greeting: Vec<u8>,
    /// A client is sent nothing until it speaks. The transport repeats the last packet of its handshake only on a quiet
    /// line, so one who had lost that would never get in.
    greeted: BTreeSet<u64>,
    /// The clients who have been sent the last tick reliably, and so need nothing until the next.
    up_to_date: BTreeSet<u64>,
    polled: Instant,
    sent: Instant,
    /// How many clients have joined.
    clients: u64,
    /// How many updates have been sent.
    updates: u64,
    /// The size of all those updates together.
    update_bytes: usize,
}

impl Host {
    /// How many bytes of reliable messages a client has yet to acknowledge.
    fn backlog(&self, client: u64) -> usize {
        MESSAGE_MEMORY - self.renet.channel_available_memory(client, MESSAGES)
    }

    /// Whether a large message is still on its way to anyone.
    fn is_delivering(&self) -> bool {
        self.renet.clients_id_iter().any(|client| self.backlog(client) > SMALL_UPDATE)
    }

    fn send_update(&mut self, client: u64) {
        let update = self.replicator.packet(client, |_| true);
        self.updates += 1;
        self.update_bytes += update.len();
        if update.len() <= SMALL_UPDATE {
            self.renet.send_message(client, UPDATES, update);
        } else {
            self.renet.send_message(client, MESSAGES, [&[LARGE_UPDATE][..], &update].concat());
            self.up_to_date.insert(client);
        }
    }

    /// Tells the clients when the scene ended, and goes on until they have shown that much and left.
    fn shut_down(&mut self, end: f64) -> Result<(), Failure> {
        self.renet.broadcast_message(MESSAGES, [&[END_OF_SCENE][..], &end.to_le_bytes()].concat());
        let ended = Instant::now();
        let mut delivered = ended;
        while self.renet.has_connections() && delivered.elapsed() < LINGER && ended.elapsed() < LONGEST_DELIVERY {
            std::thread::sleep(POLL_INTERVAL);
            self.exchange()?;
            if self.is_delivering() {
                delivered = Instant::now();
            }
        }
        let is_cut_short = self.is_delivering();
        self.transport.disconnect_all(&mut self.renet);
        if is_cut_short {
            return Err("a client did not get the whole scene: its line is too slow for so many actors".into());
        }
        Ok(())
    }

    /// Hears from the clients, and sends to them if that is due.
    fn exchange(&mut self) -> Result<(), Failure> {
        let elapsed = std::mem::replace(&mut self.polled, Instant::now()).elapsed();
        self.renet.update(elapsed);
        self.transport.update(elapsed, &mut self.renet)?;
        while let Some(event) = self.renet.get_event() {
            if let ServerEvent::ClientDisconnected { client_id, .. } = event {
                self.replicator.remove_client(client_id);
                self.greeted.remove(&client_id);
            }
        }
        let period = Duration::from_secs_f64(1.0 / SEND_RATE);
        if self.sent.elapsed() < period {
            return Ok(());
        }
        self.sent = (self.sent + period).max(Instant::now() - period);
        for client in self.renet.clients_id() {
            while let Some(packet) = self.renet.receive_message(client, UPDATES) {
                if self.greeted.insert(client) {
                    self.renet.send_message(client, MESSAGES, self.greeting.clone());
                    self.clients += 1;
                }
                self.replicator.acknowledge(client, &packet);
            }
            let needs_update = self.greeted.contains(&client) && !self.up_to_date.contains(&client);
            if needs_update && self.backlog(client) <= MAX_BACKLOG {
                self.send_update(client);
            }
        }
        self.transport.send_packets(&mut self.renet);
        Ok(())
    }
}

pub(crate) fn serve(args: &ServeArgs) -> Outcome {
    if !args.listen.ip().is_loopback() && args.net.key.is_none() {
        return Err(format!("{} can be reached from other machines, so it needs --key FILE", args.listen).into());
    }
    let inputs = scene_files(&args.scene).into_iter().chain(args.net.key.clone());
    let log = Outputs::new(inputs).add_if_given(args.net.log.as_deref(), "log")?;
    let private_key = args.net.secret()?;
    let scene = load_scene(&args.scene)?;
    let mut world = World::new(&scene, args.seed);
    if world.battle().is_some() {
        return Err(format!("{}: a turn-based scene cannot be served", shown(&args.scene)).into());
    }
    let mut log = LogFile::create(log.as_ref())?;
    let socket = UdpSocket::bind(args.listen).map_err(|error| format!("cannot listen on {}: {error}", args.listen))?;
    terminal::tell(format_args!("Listening on {}", socket.local_addr()?));
    let authentication = ServerAuthentication::Secure { private_key };
    let config = ServerConfig {
        current_time: wall_clock(),
        max_clients: MAX_CLIENTS,
        protocol_id: PROTOCOL,
        public_addresses: vec![ANY_SERVER],
        authentication,
    };
    let replicator = Server::new(world.ai());
    let names = Vec::from_iter(world.characters().iter().map(|character| &character.name));
    let mut host = Host {
        greeting: [vec![GREETING], serde_json::to_vec(&names)?, vec![b'\n'], replicator.catalogue()].concat(),
        transport: NetcodeServerTransport::new(config, socket)?,
        renet: RenetServer::new(connection_config()),
        replicator,
        greeted: BTreeSet::new(),
        up_to_date: BTreeSet::new(),
        polled: Instant::now(),
        sent: Instant::now(),
        clients: 0,
        updates: 0,
        update_bytes: 0,
    };
    while host.updates == 0 {
        std::thread::sleep(POLL_INTERVAL);
        host.exchange()?;
    }
    let began = Instant::now();
    while !world.is_over() {
        if world.time() < began.elapsed().as_secs_f64() {
            world.step();
            host.replicator.update(world.ai());
            host.up_to_date.clear();
            log.write(|out| world.log_tick(out))?;
        } else {
            std::thread::sleep(POLL_INTERVAL);
        }
        host.exchange()?;
    }
    log.write(|out| world.log_end(out))?;
    log.commit()?;

    let rate = host.update_bytes as f64 / host.updates as f64 * SEND_RATE;
    host.shut_down(world.time())?;
    Ok(format!(
        "Served {:.1} s. Clients: {}. Updates took {rate:.0} bytes a second for each.\nFinal state {:016x}\n",
        world.time(),
        host.clients,
        world.state_hash()
    ))
}
