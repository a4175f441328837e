//! What it costs to show a hundred fighting turrets to sixteen clients.

use cpu_time::ThreadTime;
use fireteam::replicate::{Client, Server};
use fireteam::{ActorDef, Ai, AiDef, Level, Library, Team};
use glam::Vec2;

use crate::Error;
use crate::race::Outcome;

const TURRETS: u16 = 100;
const CLIENTS: usize = 16;
const SECONDS: usize = 10;
/// The ticks from one packet to the next.
const EVERY: usize = 3;

/// The time of a second's steps, over that of making its packets.
pub(crate) fn race() -> Result<Outcome, Error> {
    let kdl = "agent gun extends=turret { sight half-angle=180 }";
    let mut ai = Ai::new(Library::builder().presets().source("gun.kdl", kdl).build()?, AiDef::default());
    for at in 0..TURRETS {
        ai.add_agent("gun", ActorDef::new(Team(0)).at([f32::from(at % 10) / 2.0, 0.0, f32::from(at / 10) / 2.0]))?;
    }
    let (hero, mut server) = (ai.add_actor(ActorDef::new(Team(1)))?, Server::new(&ai));
    let mut clients = (0..CLIENTS).map(|_| Client::new(&server.catalogue())).collect::<Result<Vec<_>, _>>()?;
    let (mut bytes, mut stepping, mut sending) = (0, 0.0, 0.0);
    for tick in 0..60 * SECONDS {
        let place = Vec2::from_angle(tick as f32 / 100.0) * 9.0;
        ai.set_position(hero, [place.x, 0.0, place.y])?;
        let start = ThreadTime::now();
        ai.step(&mut Level::default());
        let middle = start.elapsed();
        server.update(&ai);
        let packets =
            Vec::from_iter((0..CLIENTS as u64).filter(|_| tick % EVERY == 0).map(|id| server.packet(id, |_| true)));
        (stepping, sending) = (stepping + middle.as_secs_f64(), sending + (start.elapsed() - middle).as_secs_f64());
        for ((client, packet), id) in clients.iter_mut().zip(packets).zip(0..) {
            if !client.receive(&packet) {
                return Err("a client refused a packet".into());
            }
            bytes += packet.len();
            server.acknowledge(id, &client.acknowledgement());
        }
    }
    let notes = vec![
        format!("{} bytes a second for each turret and client", bytes / (SECONDS * CLIENTS * usize::from(TURRETS))),
        format!("the server spends {:.1} ms a second on all of its packets", sending * 1e3 / SECONDS as f64),
    ];
    Ok(Outcome { peer: "the fight's own steps", speedup: stepping / sending, peer_time: stepping * 1e9, notes })
}
