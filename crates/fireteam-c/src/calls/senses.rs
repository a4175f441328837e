//! What agents sense and know.

use fireteam::{ActorId, Haze, Relation, Sense, StimulusId};

use super::Ai;
use crate::boundary::{List, Outcome, Point};

/// An actor that an agent has noticed and not yet forgotten.
pub struct Contact {
    /// What it is to the agent.
    pub relation: Relation,
    pub actor: ActorId,
    /// Whether the last look found it. If not, it is remembered.
    pub visible: bool,
    /// The sense that its position comes from.
    pub sense: Sense,
    /// Its last known position.
    pub position: Point,
    /// Its velocity when it was last seen.
    pub velocity: Point,
    /// For how long it has been in view, or was the last time.
    pub seen_for: f32,
    /// How long it is since it was last sensed.
    pub age: f32,
}

/// Makes a noise, which is heard within the hearing radius times `loudness`, unless solids are in the way.
pub fn ai_report_noise(ai: &mut Ai, position: Point, loudness: f32, source: Option<ActorId>) -> Outcome {
    Ok(ai.report_noise(position, loudness, source)?)
}

/// Says that `attacker` has hurt `victim`, who then learns where the attacker is.
pub fn ai_report_damage(ai: &mut Ai, victim: ActorId, attacker: ActorId) -> Outcome {
    Ok(ai.report_damage(victim, attacker)?)
}

/// Says that a shot which was no agent's has gone along a line. Those whom it came near get a `near-miss`.
pub fn ai_report_shot(ai: &mut Ai, from: Point, to: Point, shooter: Option<ActorId>) -> Outcome {
    Ok(ai.report_shot(from, to, shooter)?)
}

/// Posts a stimulus of a kind that the library declares, such as `body` or `grenade`. `cause` is whoever it is owed to.
pub fn ai_post_stimulus(ai: &mut Ai, kind: &str, position: Point, cause: Option<ActorId>) -> Outcome<StimulusId> {
    Ok(ai.post_stimulus(kind, position, cause)?)
}

/// Moves a stimulus, as when a grenade rolls. Gives whether it was still there.
pub fn ai_move_stimulus(ai: &mut Ai, stimulus: StimulusId, position: Point) -> Outcome<bool> {
    Ok(ai.move_stimulus(stimulus, position)?)
}

/// Ends a stimulus before its life is over. Gives whether it was still there.
pub fn ai_end_stimulus(ai: &mut Ai, stimulus: StimulusId) -> Outcome<bool> {
    Ok(ai.end_stimulus(stimulus)?)
}

/// Adds or changes smoke or foliage in a box. `clarity` is the share of sight that each metre lets through.
pub fn ai_set_box_haze(ai: &mut Ai, name: &str, min: Point, max: Point, clarity: f32) -> Outcome {
    Ok(ai.set_haze(name, Some(Haze::cuboid(min, max).clarity(clarity)))?)
}

/// Adds or changes smoke or foliage in a ball. `clarity` is the share of sight that each metre lets through.
pub fn ai_set_sphere_haze(ai: &mut Ai, name: &str, centre: Point, radius: f32, clarity: f32) -> Outcome {
    Ok(ai.set_haze(name, Some(Haze::sphere(centre, radius).clarity(clarity)))?)
}

/// Removes the haze of this name.
pub fn ai_remove_haze(ai: &mut Ai, name: &str) -> Outcome {
    Ok(ai.set_haze(name, None)?)
}

/// Says how well an actor shows, from 0 to 10, for the light that it is in or its camouflage. Full light is 1.
pub fn actor_set_visibility(ai: &mut Ai, actor: ActorId, visibility: f32) -> Outcome {
    Ok(ai.set_visibility(actor, visibility)?)
}

/// How well an actor shows.
pub fn actor_visibility(ai: &Ai, actor: ActorId) -> Outcome<f32> {
    Ok(ai.visibility(actor)?)
}

/// How hard pressed a player is, from 0 to 1.
pub fn actor_stress(ai: &Ai, player: ActorId) -> Outcome<f32> {
    Ok(ai.stress(player)?)
}

/// Tells an agent where another actor is, whatever its senses.
pub fn agent_reveal(ai: &mut Ai, agent: ActorId, other: ActorId) -> Outcome {
    Ok(ai.reveal(agent, other)?)
}

/// How near an agent is to noticing another actor, from 0 to 1, as for a stealth game's meter.
pub fn agent_awareness(ai: &Ai, agent: ActorId, other: ActorId) -> Outcome<f32> {
    Ok(ai.awareness(agent, other)?)
}

/// Everyone that an agent has noticed and not forgotten, oldest first.
pub fn agent_contacts(ai: &Ai, agent: ActorId, contacts: List<Contact>) -> Outcome {
    contacts.fill(ai.contacts(agent)?.map(|contact| {
        let fireteam::Contact { relation, actor, visible, sense, position, velocity, seen_for, age, .. } = contact;
        Contact { relation, actor, visible, sense, position, velocity, seen_for, age }
    }))
}
