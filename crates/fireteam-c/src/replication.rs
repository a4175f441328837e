//! A server's packets, and a client's view.

use std::ffi::c_char;

use fireteam::Ai;
use fireteam::replicate::{Act, ActKind, Client, Replica, Server};

use crate::actors::FtActor;
use crate::boundary::{
    Fault, FtResult, FtVec3, Growing, give, give_structs, give_text, guard, invalid, offer, slice, text,
};
use crate::handles::{FtHandle, create, with};
use crate::kinds::Numbered;

/// An actor as a client should show it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtReplica {
    pub size: u32,
    pub team: u32,
    pub actor: FtActor,
    pub entity: u64,
    pub position: FtVec3,
    pub facing: FtVec3,
    pub aim: FtVec3,
    pub muzzle: FtVec3,
    /// How far its target is, or 0 while it cannot see one.
    pub distance: f32,
    /// An FtGait.
    pub gait: u32,
    /// Flags.
    pub alive: u32,
    pub aiming: u32,
    pub aligned: u32,
    pub returning: u32,
}

/// What an agent did.
#[repr(u32)]
pub enum FtActKind {
    Other = 0,
    AbilityStarted = 1,
    Fired = 2,
    AbilityEnded = 3,
    AbilityCancelled = 4,
    ReloadStarted = 5,
    Cue = 6,
}

/// Something for a client to show, once.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtAct {
    pub size: u32,
    /// An FtActKind.
    pub kind: u32,
    pub actor: FtActor,
    pub entity: u64,
    /// In the server's seconds.
    pub time: f64,
    /// A shot's.
    pub origin: FtVec3,
    pub direction: FtVec3,
}

unsafe impl Growing for FtReplica {}
unsafe impl Growing for FtAct {}

/// Makes a server for an AI.
#[unsafe(no_mangle)]
pub extern "C" fn ft_server_create(ai: FtHandle, server: Option<&mut FtHandle>) -> FtResult {
    guard(|| create(server, || with(ai, |ai: &mut Ai| Ok(Server::new(ai)))))
}

/// What ft_client_create() takes. Send it once, reliably.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_server_catalogue(
    server: FtHandle,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| with(server, |server: &mut Server| unsafe { give(&server.catalogue(), bytes, capacity, length) }))
}

/// Takes in the last step. `is_new`, which may be NULL, is a flag that the catalogue has changed.
#[unsafe(no_mangle)]
pub extern "C" fn ft_server_update(server: FtHandle, ai: FtHandle, is_new: Option<&mut u32>) -> FtResult {
    guard(|| {
        with(server, |server: &mut Server| with(ai, |ai: &mut Ai| Ok(server.update(ai))))
            .map(|changed| offer(is_new, changed.into()))
    })
}

/// The packet for the client that you know by this number, with these actors, or with the flag, everyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_server_packet(
    server: FtHandle,
    client: u64,
    everyone: u32,
    relevant: *const FtActor,
    count: usize,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(server, |server: &mut Server| {
            let mut listed = unsafe { slice("relevant", relevant, count) }?.to_vec();
            listed.sort_unstable();
            unsafe {
                give(
                    &server.packet(client, |actor| everyone != 0 || listed.binary_search(&actor.to_bits()).is_ok()),
                    bytes,
                    capacity,
                    length,
                )
            }
        })
    })
}

/// Takes a client's acknowledgement.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_server_acknowledge(
    server: FtHandle,
    client: u64,
    bytes: *const u8,
    length: usize,
) -> FtResult {
    guard(|| {
        with(server, |server: &mut Server| {
            unsafe { slice("bytes", bytes, length) }.map(|packet| server.acknowledge(client, packet))
        })
    })
}

/// Forgets a client.
#[unsafe(no_mangle)]
pub extern "C" fn ft_server_remove_client(server: FtHandle, client: u64) -> FtResult {
    guard(|| {
        with(server, |server: &mut Server| {
            server.remove_client(client);
            Ok(())
        })
    })
}

/// Makes a client from a server's catalogue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_client_create(
    catalogue: *const u8,
    length: usize,
    client: Option<&mut FtHandle>,
) -> FtResult {
    guard(|| {
        create(client, || {
            Client::new(unsafe { slice("catalogue", catalogue, length) }?)
                .map_err(|error| Fault(FtResult::BadFile, error.to_string()))
        })
    })
}

/// Takes a packet. One that is stale or damaged is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_client_receive(client: FtHandle, bytes: *const u8, length: usize) -> FtResult {
    guard(|| {
        with(client, |client: &mut Client| {
            unsafe { slice("bytes", bytes, length) }.map(|packet| _ = client.receive(packet))
        })
    })
}

/// What to send back. It is at most 16 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_client_acknowledgement(
    client: FtHandle,
    bytes: *mut u8,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| with(client, |client: &mut Client| unsafe { give(&client.acknowledgement(), bytes, capacity, length) }))
}

/// Lets this many seconds pass.
#[unsafe(no_mangle)]
pub extern "C" fn ft_client_advance(client: FtHandle, seconds: f32) -> FtResult {
    guard(|| {
        with(client, |client: &mut Client| {
            client.advance(seconds);
            Ok(())
        })
    })
}

fn flat_replica(replica: Replica) -> FtReplica {
    let [position, facing, aim, muzzle] =
        [replica.position, replica.facing, replica.aim, replica.muzzle].map(Into::into);
    let [alive, aiming, aligned, returning] =
        [replica.alive, replica.aiming, replica.aligned, replica.returning].map(Into::into);
    let actor = replica.actor.to_bits();
    let entity = replica.entity.unwrap_or(0);
    let distance = replica.distance.unwrap_or(0.0);
    FtReplica {
        size: 0,
        team: replica.team.0.into(),
        actor,
        entity,
        position,
        facing,
        aim,
        muzzle,
        distance,
        gait: replica.gait.number(),
        alive,
        aiming,
        aligned,
        returning,
    }
}

/// Everyone that it is shown, as they are now. Set the first one's `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_client_replicas(
    client: FtHandle,
    replicas: *mut FtReplica,
    capacity: usize,
    count: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(client, |client: &mut Client| unsafe {
            give_structs(Vec::from_iter(client.replicas().map(flat_replica)).into_iter(), replicas, capacity, count)
        })
    })
}

fn flat_act(act: &Act) -> FtAct {
    let of = |kind: FtActKind| FtAct {
        kind: kind as u32,
        actor: act.actor.to_bits(),
        entity: act.entity.unwrap_or(0),
        time: act.time,
        ..FtAct::zeroed()
    };
    match act.kind {
        ActKind::AbilityStarted => of(FtActKind::AbilityStarted),
        ActKind::Fired { origin, direction, .. } => {
            FtAct { origin: origin.into(), direction: direction.into(), ..of(FtActKind::Fired) }
        }
        ActKind::AbilityEnded { cancelled, .. } => {
            of(if cancelled { FtActKind::AbilityCancelled } else { FtActKind::AbilityEnded })
        }
        ActKind::ReloadStarted => of(FtActKind::ReloadStarted),
        ActKind::Cue { .. } => of(FtActKind::Cue),
        _ => of(FtActKind::Other),
    }
}

/// Those that came due in the last ft_client_advance(). Set the first one's `size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_client_acts(
    client: FtHandle,
    acts: *mut FtAct,
    capacity: usize,
    count: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(client, |client: &mut Client| unsafe {
            give_structs(client.acts().iter().map(flat_act), acts, capacity, count)
        })
    })
}

/// Text by a place in those lists: a replica's `definition` or `state`, or an act's `ability`, `projectile`, `kind` or `name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_client_text(
    client: FtHandle,
    index: usize,
    name: *const c_char,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut usize>,
) -> FtResult {
    guard(|| {
        with(client, |client: &mut Client| {
            let act = client.acts().get(index);
            let found = match (unsafe { text("name", name) }?, act.map(|act| &act.kind)) {
                ("definition", _) => client.replicas().nth(index).map(|replica| replica.definition),
                ("state", _) => client.replicas().nth(index).map(|replica| replica.state),
                ("ability", _) => act.map(|act| act.ability.clone()),
                ("projectile", Some(ActKind::Fired { projectile: found, .. }))
                | ("kind", Some(ActKind::Cue { kind: found, .. }))
                | ("name", Some(ActKind::Cue { name: found, .. })) => Some(found.clone()),
                _ => None,
            };
            unsafe {
                give_text(
                    &found.ok_or_else(|| invalid("name", "there is no such text at that place"))?,
                    buffer,
                    capacity,
                    length,
                )
            }
        })
    })
}
