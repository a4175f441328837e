//! The server.

use std::collections::BTreeSet;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use fireteam::replicate::Server;
use fireteam_sim::World;
use renet::{ConnectionConfig, RenetServer, ServerEvent};
use renet_netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig};

use super::{ANY_SERVER, FAREWELL, GREETING, MESSAGES, NAP, PROTOCOL, SENDS, UPDATES, wall_clock};
use crate::args::ServeArgs;
use crate::output::LogFile;
use crate::{Failure, Outcome, load_scene};

const MAX_CLIENTS: usize = 64;
/// How long it waits at the end for its clients to take their leave.
const LINGER: Duration = Duration::from_secs(2);

struct Host {
    transport: NetcodeServerTransport,
    renet: RenetServer,
    replicator: Server,
    greeting: Vec<u8>,
    /// A client is sent nothing until it speaks. The transport repeats the last packet of its handshake only on a quiet
    /// line, so one who had lost that would never get in.
    greeted: BTreeSet<u64>,
    polled: Instant,
    sent: Instant,
    /// How many clients have joined, and the updates that they have been sent with their bytes.
    clients: u64,
    updates: (u64, usize),
}

impl Host {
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
        let period = Duration::from_secs_f64(1.0 / SENDS);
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
            if !self.greeted.contains(&client) {
                continue;
            }
            let update = self.replicator.packet(client, |_| true);
            self.updates = (self.updates.0 + 1, self.updates.1 + update.len());
            self.renet.send_message(client, UPDATES, update);
        }
        self.transport.send_packets(&mut self.renet);
        Ok(())
    }
}

pub(crate) fn serve(args: &ServeArgs) -> Outcome {
    if !args.listen.ip().is_loopback() && args.net.key.is_none() {
        return Err(format!("{} can be reached from other machines, so it needs --key FILE", args.listen).into());
    }
    let (private_key, scene) = (args.net.secret()?, load_scene(&args.scene)?);
    let mut world = World::new(&scene, args.seed);
    if world.battle().is_some() {
        return Err(format!("{}: a turn-based scene cannot be served", args.scene.display()).into());
    }
    let mut log = LogFile::create(args.net.log.as_deref(), scene.files().chain(args.net.key.as_deref()))?;
    let socket = UdpSocket::bind(args.listen).map_err(|error| format!("cannot listen on {}: {error}", args.listen))?;
    eprintln!("Listening on {}", socket.local_addr()?);
    let authentication = ServerAuthentication::Secure { private_key };
    let config = ServerConfig {
        current_time: wall_clock(),
        max_clients: MAX_CLIENTS,
        protocol_id: PROTOCOL,
        public_addresses: vec![ANY_SERVER],
        authentication,
    };
    let (replicator, names) =
        (Server::new(world.ai()), Vec::from_iter(world.characters().iter().map(|character| &character.name)));
    let mut host = Host {
        greeting: [vec![GREETING], serde_json::to_vec(&names)?, vec![b'\n'], replicator.catalogue()].concat(),
        transport: NetcodeServerTransport::new(config, socket)?,
        renet: RenetServer::new(ConnectionConfig::default()),
        replicator,
        greeted: BTreeSet::new(),
        polled: Instant::now(),
        sent: Instant::now(),
        clients: 0,
        updates: (0, 0),
    };
    while host.updates.0 == 0 {
        std::thread::sleep(NAP);
        host.exchange()?;
    }
    let began = Instant::now();
    while !world.is_over() {
        if world.time() < began.elapsed().as_secs_f64() {
            world.step();
            host.replicator.update(world.ai());
            log.write(|out| world.log_tick(out))?;
        } else {
            std::thread::sleep(NAP);
        }
        host.exchange()?;
    }
    log.write(|out| world.log_end(out))?;
    log.commit()?;

    let (ended, rate) = (Instant::now(), host.updates.1 as f64 / host.updates.0 as f64 * SENDS);
    host.renet.broadcast_message(MESSAGES, [&[FAREWELL][..], &world.time().to_le_bytes()].concat());
    while host.renet.has_connections() && ended.elapsed() < LINGER {
        std::thread::sleep(NAP);
        host.exchange()?;
    }
    host.transport.disconnect_all(&mut host.renet);
    Ok(format!(
        "Served {:.1} s. Clients: {}. Updates took {rate:.0} bytes a second for each.\nFinal state {:016x}\n",
        world.time(),
        host.clients,
        world.state_hash()
    ))
}
