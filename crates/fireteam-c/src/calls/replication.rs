//! A server's packets, and a client's view.

use fireteam::replicate::{self, ActKind as Done};
use fireteam::{ActorId, Gait, Name, Team};

use super::Ai;
use super::kinds::ActKind;
use crate::boundary::{Fault, FtResult, List, Outcome, Point, invalid};

/// Makes each client's packets. Update it after every step, and ask for each client's packet ten or twenty times a second.
#[doc(alias = "ReplicationServer")]
pub type Server = kept::Server;

/// Shows what a server sends, a little in the past so that there is an update on each side.
#[doc(alias = "ReplicationClient")]
pub type Client = replicate::Client;

mod kept {
    pub struct Server {
        pub(super) server: super::replicate::Server,
        /// A packet that did not fit the caller's buffer, with whom it was for and about, until anything changes.
        pub(super) unsent: Option<(super::Asked, Vec<u8>)>,
    }
}

type Asked = (u64, bool, Vec<u64>);

/// An actor as a client should show it.
pub struct Replica {
    pub team: Team,
    pub actor: ActorId,
    pub entity: Option<u64>,
    pub position: Point,
    pub facing: Point,
    pub aim: Point,
    pub muzzle: Point,
    /// How far its target is, or 0 while it cannot see one.
    pub distance: Option<f32>,
    pub gait: Gait,
    pub alive: bool,
    /// The barrel is turning to a focus, or following one.
    pub aiming: bool,
    /// The barrel is on its focus.
    pub aligned: bool,
    /// The barrel is on its way back to rest.
    pub returning: bool,
    /// It is empty for an actor that is no agent.
    pub definition: Name,
    /// The label of its outermost state.
    pub state: Name,
    pub up: Point,
}

/// Something for a client to show, once.
pub struct Act<'a> {
    pub kind: ActKind,
    pub actor: ActorId,
    pub entity: Option<u64>,
    /// In the server's seconds.
    pub time: f64,
    /// A shot's.
    pub origin: Point,
    /// A shot's, without its scatter.
    pub direction: Point,
    pub ability: &'a str,
    /// A shot's projectile, or a cue's name.
    pub name: &'a str,
    /// A cue's kind.
    pub cue_kind: &'a str,
}

/// Makes a server for an AI.
pub fn server_create(ai: &Ai) -> Outcome<Server> {
    Ok(Server { server: replicate::Server::new(ai), unsent: None })
}

/// What a client is made from. Send it once, reliably.
pub fn server_catalogue(server: &Server, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&server.server.catalogue())
}

/// Takes in the last step. Gives whether the catalogue has changed, in which case each client has to be made anew.
pub fn server_update(server: &mut Server, ai: &Ai) -> Outcome<bool> {
    server.unsent = None;
    Ok(server.server.update(ai))
}

/// The packet for the client that you know by this number, with everyone, or else with these actors.
#[doc(alias = "MakePacket")]
pub fn server_packet(
    server: &mut Server,
    client: u64,
    everyone: bool,
    relevant: Vec<ActorId>,
    bytes: List<u8>,
) -> Outcome {
    let mut listed = Vec::from_iter(relevant.into_iter().map(ActorId::to_bits));
    listed.sort_unstable();
    let asked = (client, everyone, listed);
    let packet = match server.unsent.take().filter(|(last, _)| *last == asked) {
        Some((_, packet)) => packet,
        None => server.server.packet(client, |actor| everyone || asked.2.binary_search(&actor.to_bits()).is_ok()),
    };
    bytes.fill_bytes(&packet).inspect_err(|_| server.unsent = Some((asked, packet)))
}

/// Takes a client's acknowledgement.
pub fn server_acknowledge(server: &mut Server, client: u64, bytes: &[u8]) -> Outcome {
    server.server.acknowledge(client, bytes);
    Ok(())
}

/// Forgets a client.
pub fn server_remove_client(server: &mut Server, client: u64) -> Outcome {
    server.unsent = None;
    server.server.remove_client(client);
    Ok(())
}

/// Makes a client from a server's catalogue.
pub fn client_create(catalogue: &[u8]) -> Outcome<Client> {
    Client::new(catalogue).map_err(|error| Fault(FtResult::BadFile, error.to_string()))
}

/// Sets how far behind the newest update it shows. The default is 0.15 seconds.
pub fn client_set_delay(client: &mut Client, seconds: f32) -> Outcome {
    Ok(client.set_delay(seconds)?)
}

/// Takes a packet. One that is stale or damaged is ignored.
pub fn client_receive(client: &mut Client, bytes: &[u8]) -> Outcome {
    client.receive(bytes);
    Ok(())
}

/// What to send back. It is at most 16 bytes.
pub fn client_acknowledgement(client: &Client, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&client.acknowledgement())
}

/// Lets this much time pass.
pub fn client_advance(client: &mut Client, seconds: f32) -> Outcome {
    client.advance(seconds);
    Ok(())
}

/// The server's time that it is showing, or -1 until it has had a packet.
pub fn client_time(client: &Client) -> Outcome<f64> {
    Ok(client.time().unwrap_or(-1.0))
}

/// Everyone that it is shown, as they are now.
pub fn client_replicas(client: &Client, replicas: List<Replica>) -> Outcome {
    replicas.fill(client.replicas().map(|replica| Replica {
        team: replica.team,
        actor: replica.actor,
        entity: replica.entity,
        position: replica.position,
        facing: replica.facing,
        aim: replica.aim,
        muzzle: replica.muzzle,
        distance: replica.distance,
        gait: replica.gait,
        alive: replica.alive,
        aiming: replica.aiming,
        aligned: replica.aligned,
        returning: replica.returning,
        definition: replica.definition,
        state: replica.state,
        up: replica.up,
    }))
}

fn flattened(act: &replicate::Act) -> Act<'_> {
    let &replicate::Act { actor, entity, time, ref ability, .. } = act;
    let of = |kind| Act {
        kind,
        actor,
        entity,
        time,
        origin: [0.0; 3],
        direction: [0.0; 3],
        ability,
        name: "",
        cue_kind: "",
    };
    match act.kind {
        Done::AbilityStarted => of(ActKind::AbilityStarted),
        Done::Fired { ref projectile, origin, direction, .. } => {
            Act { origin, direction, name: projectile, ..of(ActKind::Fired) }
        }
        Done::AbilityEnded { cancelled: true, .. } => of(ActKind::AbilityCancelled),
        Done::AbilityEnded { .. } => of(ActKind::AbilityEnded),
        Done::ReloadStarted => of(ActKind::ReloadStarted),
        Done::Cue { ref kind, ref name, .. } => Act { name, cue_kind: kind, ..of(ActKind::Cue) },
        _ => of(ActKind::Other),
    }
}

/// The acts that came due in the last ft_client_advance().
pub fn client_acts<'a>(client: &'a Client, acts: List<Act<'a>>) -> Outcome {
    acts.fill(client.acts().iter().map(flattened))
}

/// Copies text by a place in those lists: a replica's `definition` or `state`, or an act's `ability`, `projectile`, `kind` or
/// `name`.
#[doc(hidden)]
pub fn client_text(client: &Client, index: usize, name: &str) -> Outcome<String> {
    let act = client.acts().get(index).map(flattened);
    let found = match (name, act) {
        ("definition", _) => client.replicas().nth(index).map(|replica| replica.definition.to_string()),
        ("state", _) => client.replicas().nth(index).map(|replica| replica.state.to_string()),
        ("ability", Some(Act { ability: found, .. }))
        | ("projectile", Some(Act { kind: ActKind::Fired, name: found, .. }))
        | ("kind", Some(Act { kind: ActKind::Cue, cue_kind: found, .. }))
        | ("name", Some(Act { kind: ActKind::Cue, name: found, .. })) => Some(found.to_owned()),
        _ => None,
    };
    found.ok_or_else(|| invalid("name", "there is no such text at that place"))
}
