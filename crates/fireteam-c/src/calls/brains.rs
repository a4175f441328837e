//! Keys, states, notices, scripts and actions.

use fireteam::{ActionId, ActorId};

use super::Ai;
use super::kinds::ValueKind;
use crate::boundary::{List, Outcome, Point};

/// What a key holds, an action's argument, or an event's detail.
#[derive(Default)]
pub struct Value {
    /// Which of the other fields counts. The rest are zero.
    pub kind: ValueKind,
    /// An actor, who may be nobody.
    pub actor: Option<ActorId>,
    /// A bool, or for a position, whether it is set.
    pub flag: bool,
    /// A number, in its definition's units.
    pub number: f32,
    /// A position.
    pub position: Point,
}

/// The details of an event for a brain, which its handler can ask for.
pub struct Notice {
    /// How much, such as of damage.
    pub amount: f32,
    /// Who caused it.
    pub by: Option<ActorId>,
    /// Where it happened.
    pub at: Option<Point>,
    /// The push that came with it.
    pub momentum: Option<Point>,
}

impl From<fireteam::Value> for Value {
    fn from(value: fireteam::Value) -> Self {
        match value {
            fireteam::Value::Bool(flag) => Self { flag, ..Self::default() },
            fireteam::Value::Number(number) => Self { kind: ValueKind::Number, number, ..Self::default() },
            fireteam::Value::Actor(actor) => Self { kind: ValueKind::Actor, actor, ..Self::default() },
            fireteam::Value::Position(point) => Self {
                kind: ValueKind::Position,
                flag: point.is_some(),
                position: point.unwrap_or_default(),
                ..Self::default()
            },
            _ => Self::default(),
        }
    }
}

impl From<Value> for fireteam::Value {
    fn from(value: Value) -> Self {
        match value.kind {
            ValueKind::Bool => Self::Bool(value.flag),
            ValueKind::Number => Self::Number(value.number),
            ValueKind::Actor => Self::Actor(value.actor),
            ValueKind::Position => Self::Position(value.flag.then_some(value.position)),
        }
    }
}

impl Notice {
    fn of<'a>(&self, event: &'a str, kind: Option<&'a str>) -> fireteam::Notice<'a> {
        let notice = fireteam::Notice::new(event).amount(self.amount);
        let notice = self.by.into_iter().fold(notice, fireteam::Notice::by);
        let notice = self.at.into_iter().fold(notice, fireteam::Notice::at);
        let notice = self.momentum.into_iter().fold(notice, fireteam::Notice::momentum);
        kind.into_iter().fold(notice, fireteam::Notice::kind)
    }
}

/// Writes one of an agent's keys.
pub fn agent_set_key(ai: &mut Ai, agent: ActorId, key: &str, value: Value) -> Outcome {
    Ok(ai.set_key(agent, key, value)?)
}

/// What one of an agent's keys holds.
pub fn agent_key(ai: &Ai, agent: ActorId, key: &str) -> Outcome<Value> {
    Ok(ai.key(agent, key)?.into())
}

/// What an agent's `target` key holds.
pub fn agent_target(ai: &Ai, agent: ActorId) -> Outcome<Option<ActorId>> {
    Ok(ai.target(agent)?)
}

/// The label of an agent's outermost state.
pub fn agent_state(ai: &Ai, agent: ActorId) -> Outcome<Option<&str>> {
    Ok(ai.states(agent)?.next())
}

/// The labels of all the states that an agent is in, outermost first.
pub fn agent_states<'a>(ai: &'a Ai, agent: ActorId, labels: List<&'a str>) -> Outcome {
    labels.fill(ai.states(agent)?)
}

/// Raises an event for an actor's brain. A `took-hit` also tells it where the attacker is.
pub fn actor_notify(ai: &mut Ai, actor: ActorId, event: &str, by: Option<ActorId>, amount: f32) -> Outcome {
    Ok(ai.notify(actor, Notice { amount, by, at: None, momentum: None }.of(event, None))?)
}

/// Raises an event for an actor's brain, with all its details. `kind` is a tag such as `Damage.Fire`.
#[doc(alias = "Notify")]
pub fn actor_notify_with(ai: &mut Ai, actor: ActorId, event: &str, notice: Notice, kind: Option<&str>) -> Outcome {
    Ok(ai.notify(actor, notice.of(event, kind))?)
}

/// Raises an event for every agent, or for those with the `tag`.
pub fn ai_notify_all(ai: &mut Ai, event: &str, notice: Notice, kind: Option<&str>, tag: Option<&str>) -> Outcome {
    Ok(ai.notify_all(tag, notice.of(event, kind))?)
}

/// Switches one event off for an agent, or on again.
pub fn agent_set_muted(ai: &mut Ai, agent: ActorId, event: &str, muted: bool) -> Outcome {
    Ok(ai.set_muted(agent, event, muted)?)
}

/// Has a script take over, or with none, hands back to the brain.
pub fn agent_play_script(ai: &mut Ai, agent: ActorId, script: Option<&str>) -> Outcome {
    Ok(match script {
        Some(script) => ai.play_script(agent, script),
        None => ai.stop_script(agent),
    }?)
}

/// Plays a script that is made in play. `steps` is the KDL that would be between its braces, in metres with Y up.
pub fn agent_play_steps(ai: &mut Ai, agent: ActorId, name: &str, steps: &str) -> Outcome {
    Ok(ai.play_steps(agent, name, steps)?)
}

/// The name of the script that an agent is playing.
pub fn agent_script(ai: &Ai, agent: ActorId) -> Outcome<Option<&str>> {
    Ok(ai.script(agent)?)
}

/// Makes one of the library's trees an agent's brain, or with none, its definition's again.
pub fn agent_set_brain(ai: &mut Ai, agent: ActorId, tree: Option<&str>) -> Outcome {
    Ok(ai.set_brain(agent, tree)?)
}

/// Detaches an agent's brain, as while a player drives it, or attaches it again.
pub fn agent_set_detached(ai: &mut Ai, agent: ActorId, detached: bool) -> Outcome {
    Ok(ai.set_detached(agent, detached)?)
}

/// Gives the result of an action, or says that an awaited cue is over. Gives whether it was still running.
pub fn agent_finish_action(ai: &mut Ai, agent: ActorId, token: u32, success: bool) -> Outcome<bool> {
    Ok(ai.finish_action(ActionId::from_bits((agent.to_bits(), token)), success)?)
}

/// Whether an action is still waiting for its result.
pub fn agent_is_running(ai: &Ai, agent: ActorId, token: u32) -> Outcome<bool> {
    Ok(ai.is_running(ActionId::from_bits((agent.to_bits(), token))))
}
