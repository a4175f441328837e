//! The server's end of replication, which has the AI.

use std::collections::{BTreeMap, VecDeque};

use super::HISTORY;
use super::catalogue::Catalogue;
use super::packet::{self, EventType, Frame, ReplicatedEvent};
use super::pose::{Flag, Pose};
use crate::api::Ai;
use crate::base::id::ActorId;
use crate::host::{Body, Event, EventKind};

/// For how many seconds an event is sent again to a client that has not acknowledged it. More makes packets larger
/// after an outage, with events that are too late to show.
const RESEND_SECONDS: u32 = 2;

/// The game's own number for a client.
pub type ClientId = u64;

#[derive(Debug)]
struct Peer {
    /// The frames that the client has been sent, from the last that it acknowledged on.
    sent: VecDeque<Frame>,
    /// The tick that the client last acknowledged, or before any, the tick of its first packet.
    baseline_tick: u32,
    has_acknowledged: bool,
}

/// Makes each client's packets. Call [`update`](Self::update) after every step, load and reload, and [`packet`](Self::packet) for each client ten
/// or twenty times a second.
#[derive(Debug)]
pub struct Server {
    catalogue: Catalogue,
    /// The hash of the catalogue.
    key: u64,
    /// The fingerprint of the library that the catalogue is from.
    fingerprint: u64,
    frame: Frame,
    events: VecDeque<ReplicatedEvent>,
    peers: BTreeMap<ClientId, Peer>,
}

impl Server {
    /// A server with no clients.
    pub fn new(ai: &Ai) -> Self {
        let catalogue = Catalogue::new(ai);
        let fingerprint = ai.library().0.fingerprint;
        let frame = Frame { tick: ai.tick() as u32, poses: Vec::new() };
        let mut server = Self {
            key: catalogue.key(),
            catalogue,
            fingerprint,
            frame,
            events: VecDeque::new(),
            peers: BTreeMap::new(),
        };
        server.frame.poses = server.poses(ai);
        server
    }

    /// What [`Client::new`](super::Client::new) takes. Send it once, reliably.
    pub fn catalogue(&self) -> Vec<u8> {
        self.catalogue.to_bytes()
    }

    fn poses(&self, ai: &Ai) -> Vec<(u32, Pose)> {
        let engine = ai.engine();
        let pose = |body: &Body| {
            let agent = engine.state.pages.agent(body.id.slot());
            let def = &engine.library.0.agents[usize::from(agent.def)];
            (body.id.index, Pose::new(body, agent, def, agent.clock.now(engine.state.tick), &self.catalogue))
        };
        engine.state.bodies.iter().filter(|body| body.present).map(pose).collect()
    }

    /// Takes in the last step. Returns whether the catalogue has changed, as it may after a reload. Each client then has to be
    /// made anew from it.
    pub fn update(&mut self, ai: &Ai) -> bool {
        let mut is_new = false;
        if std::mem::replace(&mut self.fingerprint, ai.library().0.fingerprint) != self.fingerprint {
            self.catalogue = Catalogue::new(ai);
            is_new = std::mem::replace(&mut self.key, self.catalogue.key()) != self.key;
        }
        if is_new {
            self.peers.clear();
            self.events.clear();
        }
        // The clients' clock goes on through a load or a rollback.
        let frame = Frame { tick: self.frame.tick.saturating_add(1).max(ai.tick() as u32), poses: self.poses(ai) };
        for event in self.events.iter_mut().filter(|event| event.departed.is_none()) {
            let has_gone = |old: &Pose| frame.pose_of(old.actor(event.slot)).is_none();
            event.departed = self.frame.pose(event.slot).copied().filter(has_gone);
        }
        self.events.extend(ai.events().iter().filter_map(|event| replicated(ai, event, &frame, &self.frame)));
        let dead = frame.poses.iter().filter(|(slot, pose)| {
            pose.has(Flag::Dead) && self.frame.pose(*slot).is_some_and(|old| !old.has(Flag::Dead))
        });
        self.events.extend(dead.map(|(slot, _)| ReplicatedEvent {
            tick: frame.tick,
            slot: *slot,
            kind: EventType::Death,
            ability: 0,
            projectile: None,
            rate: 1.0,
            departed: None,
        }));
        let is_late = |event: &ReplicatedEvent| frame.tick - event.tick > RESEND_SECONDS * self.catalogue.tick_rate;
        self.events.drain(..self.events.partition_point(is_late));
        self.frame = frame;
        is_new
    }

    /// The packet for a client, with the actors that `is_relevant` picks. A client is known from its first packet on.
    pub fn packet(&mut self, client: ClientId, is_relevant: impl Fn(ActorId) -> bool) -> Vec<u8> {
        let tick = self.frame.tick;
        let peer = self.peers.entry(client).or_insert(Peer {
            sent: VecDeque::new(),
            baseline_tick: tick,
            has_acknowledged: false,
        });
        // The client may have either of two packets for one tick, so they must say the same.
        if peer.sent.back().is_none_or(|last| last.tick != tick) {
            let poses = self.frame.poses.iter().filter(|(slot, pose)| is_relevant(pose.actor(*slot)));
            peer.sent.push_back(Frame { tick, poses: poses.copied().collect() });
            peer.sent.drain(..peer.sent.len().saturating_sub(HISTORY));
        }
        let base = peer
            .sent
            .front()
            .filter(|base| peer.has_acknowledged && base.tick == peer.baseline_tick && base.tick < tick);
        let events = self.events.range(self.events.partition_point(|event| event.tick <= peer.baseline_tick)..);
        // The game cannot be asked whether one who is gone is relevant. It was if the client has been shown it.
        let was_shown = |actor| peer.sent.iter().any(|frame| frame.pose_of(actor).is_some());
        let events = events.filter(|event| event.departed.is_none_or(|pose| was_shown(pose.actor(event.slot))));
        packet::write(&peer.sent[peer.sent.len() - 1], base, events, self.key)
    }

    /// Takes what a client's [`acknowledgement`](super::Client::acknowledgement) gave. Anything else is ignored.
    pub fn acknowledge(&mut self, client: ClientId, packet: &[u8]) {
        let Some((peer, tick)) = self.peers.get_mut(&client).zip(packet::read_ack(packet, self.key)) else { return };
        if let Some(at) = peer.sent.iter().position(|frame| frame.tick == tick) {
            peer.sent.drain(..at);
            peer.baseline_tick = tick;
            peer.has_acknowledged = true;
        }
    }

    /// Forgets a client.
    pub fn remove_client(&mut self, client: ClientId) {
        self.peers.remove(&client);
    }
}

/// The form in which an event is sent, if it is of a kind that is sent. The game may have removed its agent since the step.
fn replicated(ai: &Ai, event: &Event, frame: &Frame, before: &Frame) -> Option<ReplicatedEvent> {
    let (kind, name) = match &event.kind {
        EventKind::Fired(shot) => (EventType::Shot, &shot.ability),
        EventKind::AbilityStarted { ability } => (EventType::Start, ability),
        EventKind::AbilityEnded { ability, cancelled: true } => (EventType::Cancel, ability),
        EventKind::AbilityEnded { ability, cancelled: false } => (EventType::End, ability),
        EventKind::ReloadStarted { ability } => (EventType::Reload, ability),
        _ => return None,
    };
    let shot = if let EventKind::Fired(shot) = &event.kind { Some(shot) } else { None };
    let agent = ai.engine().actor(event.actor).ok().map(|(agent, _)| agent);
    let pose = frame.pose_of(event.actor).or(before.pose_of(event.actor))?;
    let def = ai.library().0.agents.get(pose.definition())?;
    let (ability, at) = def.weapon.abilities.iter().zip(0..).find(|(ability, _)| ability.name == *name)?;
    let projectile = shot.and_then(|shot| {
        ai.library().0.symbols.combat.projectile_names().position(|known| shot.projectile.name == known)
    });
    let has_delays = ability.cues.iter().any(|cue| cue.delay > 0.0);
    Some(ReplicatedEvent {
        tick: frame.tick,
        slot: event.actor.index,
        kind,
        ability: at,
        projectile: projectile.filter(|at| *at != usize::from(ability.projectile)).map(|at| at as u32),
        rate: agent.filter(|_| has_delays).map_or(1.0, |agent| agent.attributes.numbers[ability.rate]),
        departed: agent.is_none().then_some(*pose),
    })
}
