//! Checks a world that has come from a save, so that playing it cannot panic.

use glam::Vec3;

use super::WorldState;
use crate::devices::{Device, Mechanism};
use crate::{Character, Scene, World};

/// The largest coordinate or number that the AI takes.
pub(crate) const LARGEST: f32 = 1e9;
/// A count of kills or deaths above this might overflow before the scene ends.
const MAX_COUNT: u32 = u32::MAX / 2;

/// The outcome of a check. An error says what is wrong.
pub(super) type Checked = Result<(), &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

pub(crate) fn is_in_range(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(LARGEST)).all()
}

/// Whether a vector's length is about 1.
pub(crate) fn is_direction(vector: Vec3) -> bool {
    (0.9..1.1).contains(&vector.length())
}

pub(crate) fn is_size(number: f32) -> bool {
    (0.0..=LARGEST).contains(&number)
}

impl WorldState {
    pub(super) fn validate(&self, scene: &Scene) -> Checked {
        require(self.characters.iter().all(is_valid), "a character has a number that is out of range")?;
        require(
            self.projectiles.iter().all(|projectile| projectile.is_valid()),
            "a shot has a number that is out of range",
        )?;

        let mut devices = self.nav_objects.devices.iter().zip(&scene.nav_objects.devices);
        require(devices.all(|(saved, own)| is_state_of(saved, own)), "a link, a door or a lift is not the scene's")?;

        let is_tallied =
            self.tallies.as_ref().is_none_or(|tallies| tallies.by_character.len() == self.characters.len());
        require(is_tallied, "its tallies are not of its characters")
    }
}

fn is_valid(character: &Character) -> bool {
    let healths = character.health.into_iter().chain(character.full_health).map(f32::abs);
    healths.chain([character.radius, character.height]).chain(character.crouched_from).all(is_size)
        && (!character.is_alive() || character.full_health.is_none_or(is_size))
        && is_in_range(character.position.into())
        && is_in_range(character.push_velocity)
        && is_in_range(character.rounding_error)
        && is_direction(character.up)
        && character.kills.max(character.deaths) <= MAX_COUNT
        && character.controller.as_ref().is_none_or(|controller| controller.is_valid())
}

/// Whether a door or a lift could have got from how the scene has it to how it was saved.
fn is_state_of(saved: &Device, own: &Device) -> bool {
    let mut reset = saved.mechanism.clone();
    let is_valid = match (&mut reset, &own.mechanism) {
        (Mechanism::Door { openness, held_for, .. }, Mechanism::Door { .. }) => {
            *held_for = 0.0;
            (0.0..=1.0).contains(&std::mem::take(openness))
        }
        (Mechanism::Lift { stops, platform, calls, rests_for, .. }, Mechanism::Lift { platform: start, .. }) => {
            *rests_for = 0.0;
            let are_stops = calls.drain(..).all(|stop| stop < stops.len());
            are_stops && is_in_range(std::mem::replace(platform, *start))
        }
        _ => false,
    };
    is_valid && reset == own.mechanism
}

impl World<'_> {
    /// Checks that the AI which has been loaded has the scene's characters and links, and can take the calls for `state`.
    pub(super) fn validate_ai(&self, state: &WorldState, restarted: &[fireteam::ActorId]) -> Checked {
        let actors = self.ai.actors().map(|actor| (actor, self.index_of(actor)));
        let characters = state.characters.iter().enumerate().map(|(at, character)| (character.actor, Some(at)));
        require(actors.eq(characters), "its actors are not its characters")?;

        let links =
            |navigation: &fireteam::nav::Navigation| Vec::from_iter(navigation.links().map(|(_, kind, _)| kind));
        require(
            self.ai.navigation().map(links) == self.scene.navigation().map(links),
            "its links are not the scene's",
        )?;

        let (own, summoned) = state.characters.split_at(self.scene.spawns.len());
        for saved in summoned {
            let walks = self.ai.number(saved.actor, "move.run").is_ok() && !saved.flies;
            let is_alike = saved.controller.is_some() == walks && self.ai.flies(saved.actor) == Ok(saved.flies);
            require(
                is_alike && self.ai.intent(saved.actor).is_ok(),
                "one who was spawned in play is of another kind now",
            )?;
        }
        for (saved, own) in own.iter().zip(&self.characters) {
            let walks_alike = saved.controller.is_some() == own.controller.is_some() || restarted.contains(&own.actor);
            require(walks_alike, "a character has lost or gained its ability to walk")?;
        }
        let units = self.battle.as_ref().map(|battle| battle.field().units.len());
        require(units.is_none_or(|units| units == state.characters.len()), "its units are not its characters")
    }
}
