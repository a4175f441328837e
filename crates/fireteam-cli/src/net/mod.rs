//! `fireteam serve` and `fireteam join`: replication over UDP.
//!
//! Small updates and acknowledgements go unreliably. The server sends three kinds of message reliably: a greeting, an update
//! that takes many datagrams, and the end of the scene.

mod join;
mod serve;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, SystemTime};

use renet::ConnectionConfig;

pub(crate) use join::join;
pub(crate) use serve::serve;

use crate::args::NetArgs;
use crate::terminal::shown;
use crate::{Failure, output};

const PROTOCOL: u64 = u64::from_le_bytes(*b"firetm02");
/// Two of `renet`'s default channels: the unreliable one, and the reliable one that keeps its order.
const UPDATES: u8 = 0;
const MESSAGES: u8 = 2;
/// How many times a second each end sends. More lags less, and takes more bandwidth.
const SEND_RATE: f64 = 20.0;
/// How long each end sleeps between polls of its socket. Less keeps better time, and uses more of a core.
const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// A token has to name its server, which behind a router does not know its own address. So every token names this, and nothing
/// is ever sent to it.
const ANY_SERVER: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// The first byte of a reliable message. A greeting goes on with a line of JSON that has the names by entity, and then the
/// catalogue. The end of the scene has the time of the last tick.
const GREETING: u8 = 0;
const END_OF_SCENE: u8 = 1;
const LARGE_UPDATE: u8 = 2;

/// The most that the server sends to one client at a time, in bytes. More would overflow a socket's usual buffer.
const BURST: usize = 60_000;
/// How many bytes of reliable messages may be on their way to one client. It is only a cap, and has room for the names of
/// the largest scene.
const MESSAGE_MEMORY: usize = 128 << 20;

fn connection_config() -> ConnectionConfig {
    let mut config = ConnectionConfig { available_bytes_per_tick: BURST as u64, ..ConnectionConfig::default() };
    config.server_channels_config[usize::from(MESSAGES)].max_memory_usage_bytes = MESSAGE_MEMORY;
    config
}

fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

impl NetArgs {
    /// With no file it is all zeros, which anyone has.
    fn secret(&self) -> Result<[u8; 32], Failure> {
        let Some(path) = &self.key else { return Ok([0; 32]) };
        let bytes = output::read(path)?;
        let digits: Option<Vec<u32>> =
            fireteam_kdl::decode(&bytes).trim().chars().map(|digit| digit.to_digit(16)).collect();
        let digits = digits.filter(|digits| digits.len() == 64 && digits.iter().any(|digit| *digit != 0));
        let digits = digits.ok_or_else(|| {
            format!("{}: a key is 64 random hexadecimal digits, such as `openssl rand -hex 32` prints", shown(path))
        })?;
        Ok(std::array::from_fn(|at| (digits[2 * at] << 4 | digits[2 * at + 1]) as u8))
    }
}
