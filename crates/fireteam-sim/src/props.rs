//! Things that act on whoever walks into them: triggers, avoid markers, pickups, shade and haze.

use std::collections::BTreeSet;

use fireteam::{Ai, Error, Haze, Notice};
use glam::Vec3;

use crate::{Character, Happening};

/// How near to a body a pickup is taken, in metres. Less lets an agent that has arrived beside one miss it.
const PICKUP_RADIUS: f32 = 0.5;
/// How far above its place a pickup floats, in metres, which puts it beside a body's capsule.
const PICKUP_HEIGHT: f32 = 0.5;

#[derive(Clone, Debug)]
pub(crate) enum Prop {
    /// A box that raises an event when a player enters it.
    Trigger {
        volume: [Vec3; 2],
        event: String,
        audience: Option<String>,
        is_once: bool,
    },
    /// A sphere that startles whoever enters it.
    Marker {
        at: Vec3,
        radius: f32,
    },
    Pickup(Pickup),
    /// A box in which everyone has this visibility.
    Shade {
        volume: [Vec3; 2],
        light: f32,
    },
    /// A box of smoke or foliage.
    Haze {
        volume: [Vec3; 2],
        clarity: f32,
    },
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
    /// Whether a character takes this pickup now. A character at full health leaves a pickup that only heals.
    fn is_taken_by(&self, character: &Character) -> bool {
        let is_useless = character.health == character.full_health
            && self.health > 0.0
            && self.effect.is_none()
            && self.score == 0.0;
        character.health.is_some()
            && !is_useless
            && character.distance_to(self.at + Vec3::Y * PICKUP_HEIGHT) < PICKUP_RADIUS
    }

    pub(crate) fn give(&self, character: &mut Character, ai: &mut Ai) -> Result<(), Error> {
        let healed =
            character.health.zip(character.full_health).map(|(health, full)| (health + self.health).clamp(0.0, full));
        character.set_health(healed, ai)?;
        character.score += self.score;
        if let Some(effect) = &self.effect {
            ai.apply_effect(character.actor, effect, 1.0)?;
        }
        let mut notice = Notice::new("got-item").at(self.at).amount(self.health + self.score);
        if let Some(kind) = &self.kind {
            notice = notice.kind(kind);
        }
        ai.notify(character.actor, notice)
    }
}

/// Tells the AI of the hazes at the start, and of each change in the light that a character is in.
fn light(props: &[Prop], characters: &[Character], ai: &mut Ai) -> Result<(), Error> {
    for (at, prop) in props.iter().enumerate() {
        if let Prop::Haze { volume: [min, max], clarity } = *prop
            && ai.tick() == 0
        {
            ai.set_haze(&format!("haze {at}"), Some(Haze::cuboid(min, max).clarity(clarity)))?;
        }
    }
    let shades = props.iter().filter_map(|prop| match prop {
        Prop::Shade { volume, light } => Some((volume, *light)),
        _ => None,
    });
    for character in characters.iter().take_while(|_| shades.clone().next().is_some()) {
        let around =
            shades.clone().filter(|([min, max], _)| character.centre().clamp(*min, *max) == character.centre());
        let light = around.map(|(_, light)| light).min_by(f32::total_cmp).unwrap_or(1.0);
        if ai.visibility(character.actor)? != light {
            ai.set_visibility(character.actor, light)?;
        }
    }
    Ok(())
}

/// How a scene's props stand in one run.
#[derive(Clone, Debug)]
pub(crate) struct PropState {
    /// For each prop, the time from which it is active.
    pub(crate) ready_at: Vec<f64>,
    /// The index of a prop and of a character, for each character who was inside a prop in the last tick.
    pub(crate) overlaps: BTreeSet<(usize, usize)>,
    /// How many pickups the AI was last told of, or `None` if one has been taken since.
    pub(crate) listed_pickups: Option<usize>,
}

impl PropState {
    pub(crate) fn new(props: &[Prop]) -> Self {
        Self { ready_at: vec![0.0; props.len()], overlaps: BTreeSet::new(), listed_pickups: None }
    }

    pub(crate) fn count(&self) -> usize {
        self.ready_at.len()
    }

    /// The pickups that can be taken at this time.
    pub(crate) fn pickups<'a>(&'a self, props: &'a [Prop], time: f64) -> impl Iterator<Item = &'a Pickup> + Clone {
        props.iter().zip(&self.ready_at).filter_map(move |(prop, ready_at)| match prop {
            Prop::Pickup(pickup) if *ready_at <= time => Some(pickup),
            _ => None,
        })
    }

    pub(crate) fn update(
        &mut self,
        props: &[Prop],
        time: f64,
        characters: &mut [Character],
        ai: &mut Ai,
        happenings: &mut Vec<Happening>,
    ) -> Result<(), Error> {
        light(props, characters, ai)?;
        for (at, prop) in props.iter().enumerate() {
            for (index, character) in characters.iter_mut().enumerate() {
                let is_inside = character.is_in_play()
                    && self.ready_at[at] <= time
                    && match prop {
                        Prop::Trigger { volume: [min, max], .. } => {
                            character.is_player && character.centre().clamp(*min, *max) == character.centre()
                        }
                        Prop::Marker { at, radius } => character.distance_to(*at) < *radius,
                        Prop::Pickup(pickup) => pickup.is_taken_by(character),
                        Prop::Shade { .. } | Prop::Haze { .. } => false,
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
                        Prop::Shade { .. } | Prop::Haze { .. } => {}
                        Prop::Pickup(pickup) => {
                            pickup.give(character, ai)?;
                            self.ready_at[at] = time + f64::from(pickup.respawn);
                            self.listed_pickups = None;
                            happenings.push(Happening::PickedUp { by: index, at: pickup.at.into() });
                        }
                    }
                }
            }
        }
        let available = self.pickups(props, time);
        if props.iter().any(|prop| matches!(prop, Prop::Pickup(_)))
            && self.listed_pickups != Some(available.clone().count())
        {
            ai.set_places("health", available.clone().filter(|pickup| pickup.health > 0.0).map(|pickup| pickup.at))?;
            ai.set_places(
                "items",
                available
                    .clone()
                    .filter(|pickup| pickup.effect.is_some() || pickup.score > 0.0)
                    .map(|pickup| pickup.at),
            )?;
            self.listed_pickups = Some(available.count());
        }
        Ok(())
    }
}
