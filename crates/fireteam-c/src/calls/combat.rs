//! Tags, numbers, effects, upgrades and weapons.

use fireteam::{ActorId, Focus, Name};

use super::Ai;
use super::kinds::FocusKind;
use crate::boundary::{List, Outcome, Point};

/// An upgrade that can be applied now, for a menu.
pub struct Upgrade {
    /// In whatever the game counts.
    pub cost: f32,
    /// The level that applying it would reach, from 1.
    pub level: u32,
    /// The highest level.
    pub levels: u32,
    /// What ft_agent_apply_upgrade() takes.
    pub name: Name,
    pub title: Name,
    pub description: Name,
}

/// Gives an actor a tag, or takes it back. Tags are counted, so each that is given has to be taken back.
pub fn actor_set_tag(ai: &mut Ai, actor: ActorId, tag: &str, has: bool) -> Outcome {
    Ok(if has { ai.add_tag(actor, tag) } else { ai.remove_tag(actor, tag).map(drop) }?)
}

/// Whether an actor has this tag, or one under it.
pub fn actor_has_tag(ai: &Ai, actor: ActorId, tag: &str) -> Outcome<bool> {
    Ok(ai.has_tag(actor, tag)?)
}

/// A tuning number such as `range` or a setting such as `sight.radius`, effects included, in its definition's units.
pub fn agent_number(ai: &Ai, agent: ActorId, name: &str) -> Outcome<f32> {
    Ok(ai.number(agent, name)?)
}

/// Gives one agent its own value for a number, in its definition's units. Effects work on top of that.
pub fn agent_set_number(ai: &mut Ai, agent: ActorId, name: &str, value: f32) -> Outcome {
    Ok(ai.set_number(agent, name, value)?)
}

/// Goes back to its definition's value for a number.
pub fn agent_reset_number(ai: &mut Ai, agent: ActorId, name: &str) -> Outcome {
    Ok(ai.set_number(agent, name, None)?)
}

/// Starts an effect, for as long as its definition says.
pub fn actor_apply_effect(ai: &mut Ai, actor: ActorId, effect: &str, level: f32) -> Outcome {
    Ok(ai.apply_effect(actor, effect, level)?)
}

/// Starts an effect for this long. With infinity it lasts until it is removed.
#[doc(alias = "ApplyEffect")]
pub fn actor_apply_effect_for(ai: &mut Ai, actor: ActorId, effect: &str, level: f32, seconds: f32) -> Outcome {
    Ok(ai.apply_effect_for(actor, effect, level, seconds)?)
}

/// Ends an effect.
pub fn actor_remove_effect(ai: &mut Ai, actor: ActorId, effect: &str) -> Outcome {
    Ok(ai.remove_effect(actor, effect).map(drop)?)
}

/// Gives every agent but allies an effect such as `easy` or `hard`, in place of the last one. Later agents get it too.
pub fn ai_set_difficulty(ai: &mut Ai, effect: Option<&str>) -> Outcome {
    Ok(ai.set_difficulty(effect)?)
}

/// The upgrades that an agent could be given now.
pub fn agent_upgrades(ai: &Ai, agent: ActorId, upgrades: List<Upgrade>) -> Outcome {
    upgrades.fill(ai.upgrades(agent)?.map(|upgrade| {
        let fireteam::Upgrade { cost, level, levels, name, title, description, .. } = upgrade;
        Upgrade { cost, level, levels, name, title, description }
    }))
}

/// Applies the next level of an upgrade.
pub fn agent_apply_upgrade(ai: &mut Ai, agent: ActorId, upgrade: &str) -> Outcome {
    Ok(ai.apply_upgrade(agent, upgrade)?)
}

/// Makes one of an agent's abilities fire this projectile, or with none, its own again.
pub fn agent_set_projectile(ai: &mut Ai, agent: ActorId, ability: &str, projectile: Option<&str>) -> Outcome {
    Ok(ai.set_projectile(agent, ability, projectile)?)
}

/// The shots left in an ability's magazine, or -1 if it has no limit.
pub fn agent_rounds(ai: &Ai, agent: ActorId, ability: &str) -> Outcome<i32> {
    Ok(ai.rounds(agent, ability)?.map_or(-1, |rounds| rounds.try_into().unwrap_or(i32::MAX)))
}

/// Turns an agent's aim to something, until this is called again or a node takes the aim. The `focus` says whether `actor` or
/// `point` counts.
pub fn agent_aim_at(ai: &mut Ai, agent: ActorId, focus: FocusKind, actor: ActorId, point: Point) -> Outcome {
    let focus = match focus {
        FocusKind::None => Focus::None,
        FocusKind::Rest => Focus::Rest,
        FocusKind::Actor => Focus::Actor(actor),
        FocusKind::Point => Focus::Point(point),
    };
    Ok(ai.aim_at(agent, focus)?)
}

/// Starts the first ability with this tag as soon as it is ready. Gives false if the agent is stunned, dead or busy.
pub fn agent_activate(ai: &mut Ai, agent: ActorId, tag: &str) -> Outcome<bool> {
    Ok(ai.activate(agent, tag)?)
}

/// Lets the next shot of a `release=game` ability leave, as from an animation's event.
pub fn agent_release_shot(ai: &mut Ai, agent: ActorId) -> Outcome {
    Ok(ai.release_shot(agent).map(drop)?)
}

/// Ends the active ability, as an `end=game` one needs.
pub fn agent_end_ability(ai: &mut Ai, agent: ActorId) -> Outcome {
    Ok(ai.end_ability(agent).map(drop)?)
}
