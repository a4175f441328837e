//! Tags, effects, upgrades and weapons.

use super::brains::{bound_script, change_controller};
use super::{Ai, Command};
use crate::base::attribute::{AttributeDef, Slot};
use crate::base::error::Error;
use crate::base::id::{ActorId, Owner};
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::behavior::AgentDef;
use crate::combat::{Attributes, CombatDefs, Effect, MAX_LEVEL, Weapon};
use crate::host::Focus;
use crate::schedule::Work;
use crate::world::Engine;

pub(super) fn find_tag(engine: &Engine, name: &str) -> Result<Tag, Error> {
    let tags = engine.library.0.symbols.tags();
    tags.find(name).ok_or_else(|| Error::unknown("tag", name, tags.names()))
}

fn find_effect(engine: &Engine, name: &str) -> Result<Effect, Error> {
    Error::find("effect", name, engine.library.0.symbols.combat.effect_names()).map(|at| Effect(at as u16))
}

fn find_ability(def: &AgentDef, name: &str) -> Result<usize, Error> {
    Error::find("ability", name, def.weapon.abilities.iter().map(|ability| ability.name.as_str()))
}

/// Changes an actor's tags or effects, and lets those who depend on them know.
fn change_attributes<T>(
    engine: &mut Engine,
    slot: usize,
    change: impl FnOnce(&mut Attributes, &CombatDefs, &[AttributeDef]) -> T,
) -> T {
    let library = &engine.library.0;
    let agent = engine.state.pages.agent_mut(slot);
    let result =
        change(&mut agent.attributes, &library.symbols.combat, &library.agents[usize::from(agent.def)].numbers);
    if agent.attributes.take_changed() {
        engine.state.publish_attributes(slot, library);
        engine.state.pages.wake(Work::Upkeep, slot);
        engine.state.pages.wake(Work::Think, slot);
    }
    result
}

/// Lets `work` change an agent's weapon, and wakes the agent if it says that it has.
fn change_weapon(
    engine: &mut Engine,
    agent: ActorId,
    work: impl FnOnce(&mut Weapon, &AgentDef) -> bool,
) -> Result<bool, Error> {
    let slot = engine.agent_slot(agent)?;
    let (agent, mut timers) = engine.state.pages.agent_and_timers(slot);
    let has_changed = work(&mut agent.weapon, &engine.library.0.agents[usize::from(agent.def)]);
    if has_changed {
        timers.wake(Work::Think);
        timers.wake(Work::Act);
    }
    Ok(has_changed)
}

impl Ai {
    /// Gives an actor a tag. Tags are counted, so each add needs its own remove.
    ///
    /// The library must know the tag: something grants it, or a `tags` node declares it. An agent that gains one
    /// plays the script that is bound to it.
    pub fn add_tag(&mut self, actor: ActorId, tag: &str) -> Result<(), Error> {
        let engine = self.command(Command::AddTag(actor, tag))?;
        let (agent, _) = engine.actor(actor)?;
        let tag = find_tag(engine, tag)?;
        if let Some(script) = bound_script(engine, agent.def, &[tag], |tag| agent.attributes.has(tag))? {
            change_controller(engine, actor, |controller| controller.play(Some(script)))?;
        }
        change_attributes(engine, actor.slot(), |attributes, _, _| attributes.add_tag(tag));
        Ok(())
    }

    /// Takes back one count of a tag that the game or the definition gave, and says whether there was one.
    /// A sense's `friends-have` no longer gives the actor that tag.
    pub fn remove_tag(&mut self, actor: ActorId, tag: &str) -> Result<bool, Error> {
        let engine = self.command(Command::RemoveTag(actor, tag))?;
        let slot = engine.slot(actor)?;
        let tag = find_tag(engine, tag)?;
        let bit = engine.library.0.symbols.tags().bit(tag).unwrap_or(0) & !engine.state.bodies[slot].removed_tags;
        if bit != 0 {
            engine.state.bodies[slot].removed_tags |= bit;
            engine.state.change_sides(slot);
        }
        Ok(change_attributes(engine, slot, |attributes, _, _| attributes.remove_tag(tag)))
    }

    /// Whether an actor has this tag, or one under it: owning `Weapon.Rocket` matches `Weapon`.
    pub fn has_tag(&self, actor: ActorId, tag: &str) -> Result<bool, Error> {
        Ok(self.engine().actor(actor)?.0.attributes.has(find_tag(self.engine(), tag)?))
    }

    /// A tuning number such as `range` or a setting such as `sight.radius`, effects included, in its definition's units.
    pub fn number(&self, agent: ActorId, name: &str) -> Result<f32, Error> {
        let (agent, def) = self.engine().agent(agent)?;
        let at = Error::find("number", name, def.numbers.iter().map(|number| number.name.as_str()))?;
        Ok(agent.attributes.numbers[Slot(at as u16)])
    }

    /// Gives one agent its own value for a [`number`](Self::number), in place of its definition's. Effects work on top of that,
    /// and settings that name a tuning number follow it. `None` goes back to the definition's.
    pub fn set_number(&mut self, agent: ActorId, name: &str, value: impl Into<Option<f32>>) -> Result<(), Error> {
        let value = value.into();
        let engine = self.command(Command::SetNumber(agent, name, value))?;
        let (_, def) = engine.agent(agent)?;
        let at = Error::find("number", name, def.numbers.iter().map(|number| number.name.as_str()))?;
        let value = value.map(|value| Error::check("value", value, def.numbers[at].range.clone())).transpose()?;
        change_attributes(engine, agent.slot(), |attributes, combat, defs| {
            attributes.set_number(&defs[at].name, value, combat, defs)
        });
        Ok(())
    }

    /// Starts an effect, for as long as its definition says. Applying it again replaces its level and restarts its time.
    pub fn apply_effect(&mut self, actor: ActorId, effect: &str, level: f32) -> Result<(), Error> {
        let seconds = self.library().0.symbols.combat.effect(find_effect(self.engine(), effect)?).seconds;
        self.apply_effect_for(actor, effect, level, seconds.unwrap_or(f32::INFINITY))
    }

    /// Starts an effect for this many seconds. With infinity it lasts until it is removed.
    pub fn apply_effect_for(&mut self, actor: ActorId, effect: &str, level: f32, seconds: f32) -> Result<(), Error> {
        let engine = self.command(Command::ApplyEffectFor(actor, effect, level, seconds))?;
        let now = engine.actor(actor)?.0.clock.now(engine.state.tick);
        let effect = find_effect(engine, effect)?;
        let level = Error::check("level", level, 0.0..=MAX_LEVEL)?;
        let until = now.plus(1).plus(engine.rate.ticks(Error::check("seconds", seconds, 0.0..=f32::INFINITY)?));
        change_attributes(engine, actor.slot(), |attributes, combat, defs| {
            attributes.apply(effect, Owner::Game, level, until, combat, defs)
        });
        Ok(())
    }

    /// Gives every agent an effect such as the presets' `easy` or `hard`, in place of the last that was set so. Agents that are
    /// added later get it too, and those with `body ally=#true` never do.
    pub fn set_difficulty(&mut self, effect: Option<&str>) -> Result<(), Error> {
        let engine = self.command(Command::SetDifficulty(effect))?;
        if let Some(effect) = effect {
            find_effect(engine, effect)?;
        }
        let Engine { state, library, .. } = engine;
        let earlier = std::mem::replace(&mut state.difficulty, effect.map(Into::into));
        for slot in 0..state.bodies.len() {
            if state.bodies[slot].present {
                state.fit_difficulty(slot, earlier.as_ref(), &library.0);
            }
        }
        Ok(())
    }

    /// Ends an effect that was applied, and says whether the actor had it.
    pub fn remove_effect(&mut self, actor: ActorId, effect: &str) -> Result<bool, Error> {
        let engine = self.command(Command::RemoveEffect(actor, effect))?;
        let slot = engine.slot(actor)?;
        let effect = find_effect(engine, effect)?;
        Ok(change_attributes(engine, slot, |attributes, combat, defs| {
            attributes.remove(|held| held.effect == effect && held.owner == Owner::Game, combat, defs)
        }))
    }

    /// Applies the next level of one of the [`upgrades`](Self::upgrades) on offer. Charging for it is the game's part.
    pub fn apply_upgrade(&mut self, agent: ActorId, upgrade: &str) -> Result<(), Error> {
        let engine = self.command(Command::ApplyUpgrade(agent, upgrade))?;
        let (own, def) = engine.agent(agent)?;
        let combat = &engine.library.0.symbols.combat;
        let offered = |at: usize| &combat.upgrades[usize::from(def.upgrades[at])];
        let names = (0..def.upgrades.len()).map(|at| combat.effect(offered(at).effect).name.as_str());
        let found = offered(Error::find("upgrade", upgrade, names)?);
        let refused = |why: String| Error::invalid("upgrade", format!("`{upgrade}` is not on offer: {why}"));
        let level = found.next_level(&own.attributes, combat).map_err(refused)? as f32;
        let effect = found.effect;
        change_attributes(engine, agent.slot(), |attributes, combat, defs| {
            attributes.apply(effect, Owner::Upgrade, level, Tick::NEVER, combat, defs)
        });
        Ok(())
    }

    /// Makes one of an agent's abilities fire this projectile, whatever its effects say. `None` undoes that.
    pub fn set_projectile(&mut self, agent: ActorId, ability: &str, projectile: Option<&str>) -> Result<(), Error> {
        let engine = self.command(Command::SetProjectile(agent, ability, projectile))?;
        let at = find_ability(engine.agent(agent)?.1, ability)?;
        let names = engine.library.0.symbols.combat.projectile_names();
        let projectile = projectile.map(|name| Error::find("projectile", name, names)).transpose()?;
        engine.agent_mut(agent)?.weapon.set_projectile(at, projectile.map(|at| at as u16));
        Ok(())
    }

    /// The shots left in an ability's magazine, or `None` if it has no limit.
    pub fn rounds(&self, agent: ActorId, ability: &str) -> Result<Option<u32>, Error> {
        let (agent, def) = self.engine().agent(agent)?;
        let at = find_ability(def, ability)?;
        Ok(agent.weapon.rounds(at, &def.weapon.abilities[at], &agent.attributes))
    }

    /// Turns an agent's aim to something, until this is called again, a node takes the aim, or the agent is stunned.
    /// With [`activate`](Self::activate), this lets the game's own logic drive an agent that has no brain.
    pub fn aim_at(&mut self, agent: ActorId, focus: Focus) -> Result<(), Error> {
        let engine = self.command(Command::AimAt(agent, focus))?;
        let slot = engine.agent_slot(agent)?;
        let focus = match focus {
            Focus::Point(point) => Focus::Point(engine.space.point_in("focus", point)?.into()),
            Focus::Actor(other) => Focus::Actor(engine.body(other)?.id),
            other => other,
        };
        let (agent, mut timers) = engine.state.pages.agent_and_timers(slot);
        agent.aim.focus = focus;
        agent.aim.owner = Owner::Game;
        timers.wake(Work::Act);
        Ok(())
    }

    /// Starts the first ability with this tag that the agent's tags allow, as soon as it has cooled down and reloaded.
    ///
    /// Returns false, and does nothing, if the agent is stunned, dead or busy with another. Otherwise an
    /// `AbilityStarted` or an `AbilityRefused` follows, unless the order is cut short while it waits.
    pub fn activate(&mut self, agent: ActorId, tag: &str) -> Result<bool, Error> {
        let engine = self.command(Command::Activate(agent, tag))?;
        let tag = find_tag(engine, tag)?;
        let (own, _) = engine.agent(agent)?;
        if own.halted || own.weapon.is_busy() {
            return Ok(false);
        }
        change_weapon(engine, agent, |weapon, _| {
            weapon.order(tag, Owner::Game);
            true
        })
    }

    /// Lets the next shot of a `release=game` ability leave in the next step, as from an animation's event.
    /// Returns whether one was waiting.
    pub fn release_shot(&mut self, agent: ActorId) -> Result<bool, Error> {
        change_weapon(self.command(Command::ReleaseShot(agent))?, agent, |weapon, def| weapon.release_shot(&def.weapon))
    }

    /// Ends the active ability in the next step. That is how an `end=game` ability finishes; one with shots still
    /// to come is cancelled. Returns whether there was one.
    pub fn end_ability(&mut self, agent: ActorId) -> Result<bool, Error> {
        change_weapon(self.command(Command::EndAbility(agent))?, agent, |weapon, _| weapon.end())
    }
}
