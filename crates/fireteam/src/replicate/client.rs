//! The client's end of replication, which only shows what the server sends.

use std::collections::VecDeque;

use super::HISTORY;
use super::catalogue::Catalogue;
use super::packet::{self, EventType, Frame, ReplicatedEvent};
use super::pose::{Pose, Replica};
use crate::base::error::Error;
use crate::base::id::{ActorId, Name};
use crate::base::time::Rate;
use crate::combat::CueTime;

/// The share of its error that the clock makes up with each packet. More follows the server sooner, and shows the
/// network's jitter.
const CLOCK_CORRECTION: f64 = 0.05;
/// The seconds of error beyond which the clock jumps. With less, a late packet makes everyone jump.
const CLOCK_SNAP_SECONDS: f64 = 0.5;
/// The default interpolation delay, in seconds. More rides out more lost packets, and shows an older world.
const DEFAULT_DELAY: f64 = 0.15;
/// The most seconds that one call lets pass, which keeps the clock finite.
const MAX_ADVANCE_SECONDS: f64 = 3600.0;

/// Something that an agent did, for the client to show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Act {
    /// The agent's handle on the server.
    pub actor: ActorId,
    /// The game's id for the agent.
    pub entity: Option<u64>,
    /// When, in the server's seconds.
    pub time: f64,
    /// The ability's name.
    pub ability: Name,
    /// What the agent did.
    pub kind: ActKind,
}

/// What an [`Act`] is. Each is as the [`EventKind`](crate::EventKind) of the same name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ActKind {
    AbilityStarted,
    /// The direction is the barrel's, without the shot's own scatter.
    #[non_exhaustive]
    Fired {
        projectile: Name,
        origin: [f32; 3],
        direction: [f32; 3],
    },
    #[non_exhaustive]
    AbilityEnded {
        cancelled: bool,
    },
    ReloadStarted,
    #[non_exhaustive]
    Cue {
        kind: Name,
        name: Name,
    },
}

/// A cue that is waiting out its delay.
#[derive(Debug)]
struct DelayedCue {
    tick: u32,
    /// The moment of the ability that the cue is timed from.
    on: CueTime,
    act: Act,
}

/// The frames on each side of a moment.
struct Interval<'a> {
    before: &'a Frame,
    after: &'a Frame,
    /// How far the moment is from one frame to the other, from 0 to 1.
    share: f32,
}

/// Shows what a [`Server`](super::Server) sends, a little in the past so that there is an update on each side.
#[derive(Debug)]
pub struct Client {
    catalogue: Catalogue,
    key: u64,
    frames: VecDeque<Frame>,
    /// The events that are not due yet, oldest first, each with its agent as the packet had it.
    events: VecDeque<(ReplicatedEvent, Pose)>,
    cues: Vec<DelayedCue>,
    acts: Vec<Act>,
    delay: f64,
    /// The tick that the newest update is taken to have reached by now.
    clock: f64,
    /// The tick that is being shown.
    shown: f64,
}

impl Client {
    /// Takes what [`Server::catalogue`](super::Server::catalogue) gave.
    pub fn new(catalogue: &[u8]) -> Result<Self, Error> {
        let catalogue = Catalogue::from_bytes(catalogue).map_err(|cause| Error::invalid("catalogue", cause))?;
        Ok(Self {
            key: catalogue.key(),
            catalogue,
            frames: VecDeque::new(),
            events: VecDeque::new(),
            cues: Vec::new(),
            acts: Vec::new(),
            delay: DEFAULT_DELAY,
            clock: 0.0,
            shown: 0.0,
        })
    }

    /// How many seconds behind the newest update it shows. The default is 0.15, which at twenty packets a second rides out the
    /// loss of two together.
    pub fn set_delay(&mut self, seconds: f32) -> Result<(), Error> {
        self.delay = Error::check("delay", seconds, 0.0..=10.0)?.into();
        Ok(())
    }

    fn rate(&self) -> f64 {
        self.catalogue.tick_rate.into()
    }

    /// Takes a packet, and says whether it was new. One that is stale, doubled, damaged or not a packet at all changes
    /// nothing.
    pub fn receive(&mut self, packet: &[u8]) -> bool {
        let newest = self.frames.back().map(|frame| frame.tick);
        let read = packet::read(packet, self.key, |tick| self.frames.iter().rfind(|frame| frame.tick == tick));
        let Some((frame, events)) = read.filter(|(frame, _)| Some(frame.tick) > newest) else { return false };
        self.events.extend(
            events
                .into_iter()
                .filter(|event| Some(event.tick) > newest)
                .filter_map(|event| Some((event, event.departed.or(frame.pose(event.slot).copied())?))),
        );
        let tick = f64::from(frame.tick);
        let error = f64::from(frame.tick) - self.clock;
        self.clock = if newest.is_none() || error.abs() > CLOCK_SNAP_SECONDS * self.rate() {
            tick
        } else {
            self.clock + CLOCK_CORRECTION * error
        };
        debug_assert!(self.frames.back().is_none_or(|last| last.tick < frame.tick), "frames are in order of tick");
        self.frames.push_back(frame);
        self.frames.drain(..self.frames.len().saturating_sub(HISTORY));
        self.shown = self.shown.clamp(self.frames[0].tick.into(), f64::MAX);
        true
    }

    /// What to send to [`Server::acknowledge`](super::Server::acknowledge) after a new packet. It does not have to
    /// arrive.
    pub fn acknowledgement(&self) -> Vec<u8> {
        self.frames.back().map_or(Vec::new(), |frame| packet::write_ack(frame.tick, self.key))
    }

    /// Lets this many seconds pass. It never shows a time beyond the newest update, and never goes back.
    pub fn advance(&mut self, seconds: f32) {
        self.acts.clear();
        let Some(newest) = self.frames.back().map(|frame| f64::from(frame.tick)) else { return };
        self.clock +=
            if seconds > 0.0 { f64::from(seconds).clamp(0.0, MAX_ADVANCE_SECONDS) * self.rate() } else { 0.0 };
        self.shown = (self.clock - self.delay * self.rate()).clamp(self.shown, newest);
        while let Some((event, pose)) = self.events.pop_front_if(|(event, _)| f64::from(event.tick) <= self.shown) {
            self.play_cues(f64::from(event.tick) - 1.0);
            self.show(event, &pose);
        }
        self.play_cues(self.shown);
    }

    /// The server's time that it is showing, in seconds, once it has had a packet.
    pub fn time(&self) -> Option<f64> {
        self.frames.back().map(|_| self.shown / self.rate())
    }

    /// The acts that came due in the last [`advance`](Self::advance). Each is given exactly once.
    pub fn acts(&self) -> &[Act] {
        &self.acts
    }

    /// Everyone who is relevant to this client, as they are at the time that it is showing.
    pub fn replicas(&self) -> impl Iterator<Item = Replica> + '_ {
        let poses = self.around(self.shown).into_iter().flat_map(|interval| &interval.before.poses);
        poses.filter_map(|(slot, _)| self.replica(*slot, self.shown))
    }

    fn around(&self, tick: f64) -> Option<Interval<'_>> {
        let at = self.frames.partition_point(|frame| f64::from(frame.tick) <= tick);
        let before = self.frames.get(at.saturating_sub(1))?;
        let after = self.frames.get(at).unwrap_or(before);
        let share = (tick - f64::from(before.tick)) / f64::from((after.tick - before.tick).max(1));
        Some(Interval { before, after, share: share as f32 })
    }

    fn replica(&self, slot: u32, tick: f64) -> Option<Replica> {
        let Interval { before, after, share } = self.around(tick)?;
        let pose = before.pose(slot)?;
        pose.replica(slot, after.pose(slot).unwrap_or(pose), share, &self.catalogue)
    }

    fn play_cues(&mut self, until: f64) {
        self.acts.extend(self.cues.extract_if(.., |cue| f64::from(cue.tick) <= until).map(|cue| cue.act));
    }

    fn show(&mut self, event: ReplicatedEvent, pose: &Pose) -> Option<()> {
        let actor = pose.actor(event.slot);
        let catalogue = &self.catalogue;
        let rate = self.rate();
        if event.kind == EventType::Death {
            self.cues.retain(|cue| cue.act.actor != actor);
            return None;
        }
        let then = self.replica(event.slot, event.tick.into()).filter(|then| then.actor == actor);
        let then = then.or_else(|| pose.replica(event.slot, pose, 0.0, catalogue))?;
        let ability = catalogue.definitions.get(pose.definition())?.abilities.get(event.ability as usize)?;
        let projectile =
            catalogue.projectiles.get(event.projectile.unwrap_or(ability.projectile.into()) as usize)?.clone();
        let (kind, on) = match event.kind {
            EventType::Start => (ActKind::AbilityStarted, CueTime::Start),
            EventType::Shot => (ActKind::Fired { projectile, origin: then.muzzle, direction: then.aim }, CueTime::Shot),
            EventType::Reload => (ActKind::ReloadStarted, CueTime::Reload),
            kind => (ActKind::AbilityEnded { cancelled: kind == EventType::Cancel }, CueTime::End),
        };
        if event.kind == EventType::Cancel {
            let is_of_wind_up = |cue: &DelayedCue| {
                cue.act.actor == actor && cue.act.ability == ability.name && cue.on == CueTime::Start
            };
            self.cues.retain(|cue| !is_of_wind_up(cue));
        }
        let act = |tick: u32, kind| Act {
            actor,
            entity: then.entity,
            time: f64::from(tick) / rate,
            ability: ability.name.clone(),
            kind,
        };
        self.acts.push(act(event.tick, kind));
        for cue in ability.cues.iter().filter(|cue| cue.on == on) {
            let tick = event.tick.saturating_add(Rate(rate as f32).ticks(cue.delay / event.rate));
            let act = act(tick, ActKind::Cue { kind: cue.kind.clone(), name: cue.name.clone() });
            if tick == event.tick { self.acts.push(act) } else { self.cues.push(DelayedCue { tick, on, act }) }
        }
        Some(())
    }
}
