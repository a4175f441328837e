//! What a scene's timeline does to the fight, standing in for a game's own logic.

use fireteam::{Ai, Error, Relation, Team, Value};

use crate::Character;

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Upgrade(String),
    Stun(f32),
    Team(Team),
    Tag(String),
    Untag(String),
    Effect(String, f32),
    Set(String, Value),
    /// A noise of this loudness at its feet.
    Noise(f32),
}

#[derive(Clone, Debug)]
pub(crate) enum Order {
    /// To the character with this index.
    Change(usize, Change),
    Relation(Team, Team, Relation),
}

/// An order with its time, and its line as it was written.
#[derive(Clone, Debug)]
pub(crate) struct Scheduled {
    pub(crate) time: f32,
    pub(crate) order: Order,
    pub(crate) text: String,
    pub(crate) place: fireteam_kdl::Place,
}

impl Order {
    pub(crate) fn carry_out(&self, ai: &mut Ai, characters: &[Character]) -> Result<(), Error> {
        let (character, change) = match self {
            Self::Relation(a, b, relation) => return ai.set_relation(*a, *b, *relation),
            Self::Change(at, change) => (&characters[*at], change),
        };
        let actor = character.actor;
        match change {
            Change::Upgrade(name) => ai.apply_upgrade(actor, name),
            Change::Stun(seconds) => ai.stun(actor, *seconds),
            Change::Team(team) => ai.set_team(actor, *team),
            Change::Tag(tag) => ai.add_tag(actor, tag),
            Change::Untag(tag) => ai.remove_tag(actor, tag).map(drop),
            Change::Effect(name, level) => ai.apply_effect(actor, name, *level),
            Change::Set(key, value) => ai.set_key(actor, key, *value),
            Change::Noise(loudness) => ai.report_noise(character.position, *loudness, Some(actor)),
        }
    }
}
