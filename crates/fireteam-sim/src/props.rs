//! Things that act on whoever walks into them: triggers, avoid markers and pickups.

use std::collections::BTreeSet;

use fireteam::{Ai, Error, Notice};
use glam::Vec3;

use crate::{Character, Happening};

/// How near to a body a pickup is taken, in metres.
const GRASP: f32 = 0.5;

#[derive(Clone, Debug)]
pub(crate) enum Prop {
    /// A player sets it off.
    Trigger {
        volume: [Vec3; 2],
        event: String,
        audience: Option<String>,
        is_once: bool,
    },
    Marker {
        at: Vec3,
        radius: f32,
    },
    Pickup(Pickup),
}

#[derive(Clone, Debug)]
pub(crate) struct Pickup {
    pub(crate) at: Vec3,
    pub(crate) health: f32,
    pub(crate) effect: Option<String>,
    pub(crate) score: f32,
    /// The tag that `got-item` gives as its kind.
    pub(crate) kind: Option<String>,
    pub(crate) respawn: f32,
}

impl Pickup {
    /// One of health alone is left by those who are whole.
    fn tempts(&self, character: &Character) -> bool {
        let is_whole = character.health == character.full_health
            && self.health > 0.0
            && self.effect.is_none()
            && self.score == 0.0;
        character.health.is_some() && !is_whole && character.gap_to(self.at + Vec3::Y * 0.5) < GRASP
    }

    pub(crate) fn give(&self, character: &mut Character, ai: &mut Ai) -> Result<(), Error> {
        let healed =
            character.health.zip(character.full_health).map(|(health, full)| (health + self.health).clamp(0.0, full));
        character.set_health(healed, ai)?;
        character.score += self.score;
        self.effect.iter().try_for_each(|effect| ai.apply_effect(character.actor, effect, 1.0))?;
        let notice = Notice::new("got-item").at(self.at).amount(self.health + self.score);
        ai.notify(character.actor, self.kind.iter().fold(notice, |notice, kind| notice.kind(kind)))
    }
}

/// How a scene's props stand in one run.
#[derive(Clone, Debug)]
pub(crate) struct PropState {
    /// By prop: the time from which it works.
    pub(crate) ready_at: Vec<f64>,
    /// Which characters were in which props on the last tick.
    pub(crate) overlaps: BTreeSet<(usize, usize)>,
    /// How many pickups the AI was last told of, and whether any has gone since.
    pub(crate) listed_pickups: Option<usize>,
}

impl PropState {
    pub(crate) fn new(props: &[Prop]) -> Self {
        Self { ready_at: vec![0.0; props.len()], overlaps: BTreeSet::new(), listed_pickups: None }
    }

    pub(crate) fn count(&self) -> usize {
        self.ready_at.len()
    }

    /// The pickups that are out.
    pub(crate) fn pickups<'a>(&'a self, props: &'a [Prop], time: f64) -> impl Iterator<Item = &'a Pickup> + Clone {
        props.iter().zip(&self.ready_at).filter_map(move |(prop, ready_at)| match prop {
            Prop::Pickup(pickup) if *ready_at <= time => Some(pickup),
            _ => None,
        })
    }

    pub(crate) fn work(
        &mut self,
        props: &[Prop],
        time: f64,
        characters: &mut [Character],
        ai: &mut Ai,
        happenings: &mut Vec<Happening>,
    ) -> Result<(), Error> {
        for (at, prop) in props.iter().enumerate() {
            for (index, character) in characters.iter_mut().enumerate() {
                let is_inside = character.is_alive()
                    && self.ready_at[at] <= time
                    && match prop {
                        Prop::Trigger { volume: [min, max], .. } => {
                            character.is_player && character.centre().clamp(*min, *max) == character.centre()
                        }
                        Prop::Marker { at, radius } => character.gap_to(*at) < *radius,
                        Prop::Pickup(pickup) => pickup.tempts(character),
                    };
                if !is_inside {
                    self.overlaps.remove(&(at, index));
                } else if self.overlaps.insert((at, index)) {
                    match prop {
                        Prop::Trigger { event, audience, is_once, .. } => {
                            ai.notify_all(
                                audience.as_deref(),
                                Notice::new(event).by(character.actor).at(character.position),
                            )?;
                            self.ready_at[at] = if *is_once { f64::INFINITY } else { time };
                            happenings.push(Happening::Triggered { by: index, event: event.clone() });
                        }
                        Prop::Marker { at, radius } => {
                            ai.notify(character.actor, Notice::new("startled").at(*at).amount(*radius))?
                        }
                        Prop::Pickup(pickup) => {
                            pickup.give(character, ai)?;
                            (self.ready_at[at], self.listed_pickups) = (time + f64::from(pickup.respawn), None);
                            happenings.push(Happening::PickedUp { by: index, at: pickup.at.into() });
                        }
                    }
                }
            }
        }
        let out = self.pickups(props, time);
        if props.iter().any(|prop| matches!(prop, Prop::Pickup(_))) && self.listed_pickups != Some(out.clone().count())
        {
            ai.set_places("health", out.clone().filter(|pickup| pickup.health > 0.0).map(|pickup| pickup.at))?;
            ai.set_places(
                "items",
                out.clone().filter(|pickup| pickup.effect.is_some() || pickup.score > 0.0).map(|pickup| pickup.at),
            )?;
            self.listed_pickups = Some(out.count());
        }
        Ok(())
    }
}
