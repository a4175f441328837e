//! The end that only shows.

use std::collections::VecDeque;

use super::HISTORY;
use super::catalogue::Catalogue;
use super::packet::{self, Deed, Frame, Moment};
use super::pose::{Pose, Replica};
use crate::base::error::Error;
use crate::base::id::{ActorId, Name};
use crate::base::time::Rate;
use crate::combat::CueTime;

/// The share of its error that the clock makes up with each packet, and the seconds of error beyond which it jumps.
const EASING: f64 = 0.05;
const LEAP: f64 = 0.5;

/// Something that an agent did, for the client to show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Act {
    /// Its handle on the server.
    pub actor: ActorId,
    /// The game's id for it.
    pub entity: Option<u64>,
    /// When, in the server's seconds.
    pub time: f64,
    /// The ability's name.
    pub ability: Name,
    /// What.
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

/// Shows what a [`Server`](super::Server) sends, a little in the past so that there is an update on each side.
#[derive(Debug)]
pub struct Client {
    catalogue: Catalogue,
    key: u64,
    frames: VecDeque<Frame>,
    /// Those that are not due yet, oldest first, each with its agent as the packet had it.
    deeds: VecDeque<(Deed, Pose)>,
    /// Each with its tick, and what it follows.
    cues: Vec<(u32, CueTime, Act)>,
    acts: Vec<Act>,
    delay: f64,
    /// In ticks: where it takes the newest update to be by now, and what it is showing.
    clock: f64,
    shown: f64,
}

impl Client {
    /// Takes what [`Server::catalogue`](super::Server::catalogue) gave.
    pub fn new(catalogue: &[u8]) -> Result<Self, Error> {
        let catalogue = Catalogue::from_bytes(catalogue).map_err(|cause| Error::invalid("catalogue", cause))?;
        let (frames, deeds, cues, acts) = Default::default();
        Ok(Self { key: catalogue.key(), catalogue, frames, deeds, cues, acts, delay: 0.15, clock: 0.0, shown: 0.0 })
    }

    /// How many seconds behind the newest update it shows. The default is 0.15, which at twenty packets a second rides out the
    /// loss of two together.
    pub fn set_delay(&mut self, seconds: f32) -> Result<(), Error> {
        Error::check("delay", seconds, 0.0..=10.0).map(|seconds| self.delay = seconds.into())
    }

    fn rate(&self) -> f64 {
        self.catalogue.tick_rate.into()
    }

    /// Takes a packet, and says whether it was news. One that is stale, doubled, damaged or not a packet at all changes nothing.
    pub fn receive(&mut self, packet: &[u8]) -> bool {
        let newest = self.frames.back().map(|frame| frame.tick);
        let read = packet::read(packet, self.key, |tick| self.frames.iter().rfind(|frame| frame.tick == tick));
        let Some((frame, deeds)) = read.filter(|(frame, _)| Some(frame.tick) > newest) else { return false };
        self.deeds.extend(
            deeds
                .into_iter()
                .filter(|deed| Some(deed.tick) > newest)
                .filter_map(|deed| Some((deed, *frame.pose(deed.slot)?))),
        );
        let tick = f64::from(frame.tick);
        let error = f64::from(frame.tick) - self.clock;
        self.clock =
            if newest.is_none() || error.abs() > LEAP * self.rate() { tick } else { self.clock + EASING * error };
        self.frames.push_back(frame);
        self.frames.drain(..self.frames.len().saturating_sub(HISTORY));
        self.shown = self.shown.clamp(self.frames[0].tick.into(), f64::MAX);
        true
    }

    /// What to send to [`Server::acknowledge`](super::Server::acknowledge) after news. It does not have to arrive.
    pub fn acknowledgement(&self) -> Vec<u8> {
        self.frames.back().map_or(Vec::new(), |frame| packet::write_ack(frame.tick, self.key))
    }

    /// Lets this many seconds pass. It never shows a time beyond the newest update, and never goes back.
    pub fn advance(&mut self, seconds: f32) {
        self.acts.clear();
        let Some(newest) = self.frames.back().map(|frame| f64::from(frame.tick)) else { return };
        self.clock += if seconds > 0.0 { f64::from(seconds).clamp(0.0, 3600.0) * self.rate() } else { 0.0 };
        self.shown = (self.clock - self.delay * self.rate()).clamp(self.shown, newest);
        while let Some((deed, pose)) = self.deeds.pop_front_if(|(deed, _)| f64::from(deed.tick) <= self.shown) {
            self.play_cues(f64::from(deed.tick) - 1.0);
            self.show(deed, &pose);
        }
        self.play_cues(self.shown);
    }

    /// The server's time that it is showing, in seconds, once it has had a packet.
    pub fn time(&self) -> Option<f64> {
        self.frames.back().map(|_| self.shown / self.rate())
    }

    /// Those that came due in the last [`advance`](Self::advance). Each is given exactly once.
    pub fn acts(&self) -> &[Act] {
        &self.acts
    }

    /// Everyone who is relevant to it, as they are at that time.
    pub fn replicas(&self) -> impl Iterator<Item = Replica> + '_ {
        let poses = self.around(self.shown).into_iter().flat_map(|(before, ..)| &before.poses);
        poses.filter_map(|(slot, _)| self.replica(*slot, self.shown))
    }

    /// The frames on each side of a tick, and how far it is from one to the other.
    fn around(&self, tick: f64) -> Option<(&Frame, &Frame, f32)> {
        let at = self.frames.partition_point(|frame| f64::from(frame.tick) <= tick);
        let before = self.frames.get(at.saturating_sub(1))?;
        let after = self.frames.get(at).unwrap_or(before);
        Some((before, after, ((tick - f64::from(before.tick)) / f64::from((after.tick - before.tick).max(1))) as f32))
    }

    fn replica(&self, slot: u32, tick: f64) -> Option<Replica> {
        let (before, after, share) = self.around(tick)?;
        let pose = before.pose(slot)?;
        pose.replica(slot, after.pose(slot).unwrap_or(pose), share, &self.catalogue)
    }

    fn play_cues(&mut self, until: f64) {
        self.acts.extend(self.cues.extract_if(.., |(tick, ..)| f64::from(*tick) <= until).map(|(.., act)| act));
    }

    fn show(&mut self, deed: Deed, pose: &Pose) -> Option<()> {
        let actor = pose.actor(deed.slot);
        let catalogue = &self.catalogue;
        let rate = self.rate();
        if deed.moment == Moment::Death {
            self.cues.retain(|(.., cue)| cue.actor != actor);
            return None;
        }
        let then = self.replica(deed.slot, deed.tick.into()).filter(|then| then.actor == actor);
        let then = then.or_else(|| pose.replica(deed.slot, pose, 0.0, catalogue))?;
        let ability = catalogue.kinds.get(pose.kind())?.abilities.get(deed.ability as usize)?;
        let projectile =
            catalogue.projectiles.get(deed.projectile.unwrap_or(ability.projectile.into()) as usize)?.clone();
        let (kind, on) = match deed.moment {
            Moment::Start => (ActKind::AbilityStarted, CueTime::Start),
            Moment::Shot => (ActKind::Fired { projectile, origin: then.muzzle, direction: then.aim }, CueTime::Shot),
            Moment::Reload => (ActKind::ReloadStarted, CueTime::Reload),
            moment => (ActKind::AbilityEnded { cancelled: moment == Moment::Cancel }, CueTime::End),
        };
        if deed.moment == Moment::Cancel {
            self.cues.retain(|(_, on, cue)| (cue.actor, &cue.ability, *on) != (actor, &ability.name, CueTime::Start));
        }
        let act = |tick: u32, kind| Act {
            actor,
            entity: then.entity,
            time: f64::from(tick) / rate,
            ability: ability.name.clone(),
            kind,
        };
        self.acts.push(act(deed.tick, kind));
        for cue in ability.cues.iter().filter(|cue| cue.on == on) {
            let tick = deed.tick.saturating_add(Rate(rate as f32).ticks(cue.delay / deed.rate));
            let act = act(tick, ActKind::Cue { kind: cue.kind.clone(), name: cue.name.clone() });
            if tick == deed.tick { self.acts.push(act) } else { self.cues.push((tick, on, act)) }
        }
        Some(())
    }
}
