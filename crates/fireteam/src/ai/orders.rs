//! What the game changes in an actor: keys, tags, effects, upgrades and weapons.

use super::Ai;
use super::input::Input;
use super::schedule::Work;
use crate::base::attribute::NumberDef;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::behavior::AgentDef;
use crate::combat::{Arsenal, Attributes, Effect, Focus, MAX_LEVEL, Owner, Weapon};
use crate::host::{ActionId, Value};

pub(super) fn find_key(def: &AgentDef, name: &str) -> Result<usize, Error> {
    Error::find("key", name, def.keys[..def.shared_keys].iter().map(|key| key.name.as_str()))
}

pub(super) fn find_ability(def: &AgentDef, name: &str) -> Result<usize, Error> {
    Error::find("ability", name, def.weapon.abilities.iter().map(|ability| ability.name.as_str()))
}

impl Ai {
    /// Writes one of an agent's blackboard keys. If that changes it, the agent thinks in the next step.
    pub fn set_key(&mut self, agent: ActorId, key: &str, value: impl Into<Value>) -> Result<(), Error> {
        let value = value.into();
        self.note(Input::SetKey(agent, key, value));
        self.check_between_steps()?;
        let (at, value) = (find_key(self.agent(agent)?.1, key)?, value.taken_in(&self.space)?);
        if let Value::Actor(Some(other)) = value {
            self.body(other)?;
        }
        let held = &mut self.state.agent_mut(agent.slot()).brain.board[at];
        if !value.same_type(held) {
            let (wanted, given) = (held.type_name(), value.type_name());
            return Err(Error::invalid("value", format!("the key `{key}` has type {wanted}, not {given}")));
        }
        if std::mem::replace(held, value) != value {
            self.state.wake(Work::Think, agent.slot());
        }
        Ok(())
    }

    /// Gives the result of an action that an [`ActionStarted`](crate::EventKind::ActionStarted) asked for.
    ///
    /// Returns false, and does nothing, if the action is already over: a result may cross with an abort.
    pub fn finish_action(&mut self, action: ActionId, success: bool) -> Result<bool, Error> {
        self.note(Input::FinishAction(action, success));
        self.check_between_steps()?;
        let Ok(slot) = self.writable(action.actor) else { return Ok(false) };
        let mut running = self.state.agent_mut(slot).brain.actions.iter_mut();
        let Some((_, result)) = running.find(|run| **run == (action.serial, None)) else { return Ok(false) };
        *result = Some(success);
        self.state.wake(Work::Think, slot);
        Ok(true)
    }

    pub(super) fn find_tag(&self, name: &str) -> Result<Tag, Error> {
        let tags = &self.library.0.arsenal.tags;
        tags.find(name).ok_or_else(|| Error::unknown("tag", name, tags.names()))
    }

    fn find_effect(&self, name: &str) -> Result<Effect, Error> {
        Error::find("effect", name, self.library.0.arsenal.effect_names()).map(|at| Effect(at as u16))
    }

    /// Changes an actor's tags or effects, and lets those who depend on them know.
    fn change_attributes<T>(
        &mut self,
        slot: usize,
        change: impl FnOnce(&mut Attributes, &Arsenal, &[NumberDef]) -> T,
    ) -> T {
        let (library, agent) = (&self.library.0, self.state.agent_mut(slot));
        let result = change(&mut agent.attributes, &library.arsenal, &library.agents[usize::from(agent.def)].numbers);
        if agent.attributes.take_changed() {
            self.state.publish(slot, library);
            self.state.wake(Work::Upkeep, slot);
            self.state.wake(Work::Think, slot);
        }
        result
    }

    /// Gives an actor a tag. Tags are counted, so each add needs its own remove.
    ///
    /// The library must know the tag: something grants it, or a `tags` node declares it. An agent that gains one
    /// plays the script that is bound to it.
    pub fn add_tag(&mut self, actor: ActorId, tag: &str) -> Result<(), Error> {
        self.note(Input::AddTag(actor, tag));
        let (slot, tag) = (self.writable(actor)?, self.find_tag(tag)?);
        let agent = self.state.agent(slot);
        if let Some(script) = self.bound_script(agent.def, &[tag], |tag| agent.attributes.has(tag))? {
            self.reseat(actor, |controller| controller.play(Some(script)))?;
        }
        self.change_attributes(slot, |attributes, _, _| attributes.add_tag(tag));
        Ok(())
    }

    /// Takes back one count of a tag that the game or the definition gave, and says whether there was one.
    /// A sense's `friends-have` no longer gives the actor that tag.
    pub fn remove_tag(&mut self, actor: ActorId, tag: &str) -> Result<bool, Error> {
        self.note(Input::RemoveTag(actor, tag));
        let (slot, tag) = (self.writable(actor)?, self.find_tag(tag)?);
        let bit = self.library.0.arsenal.tags.bit(tag).unwrap_or(0) & !self.state.bodies[slot].removed_tags;
        if bit != 0 {
            self.state.bodies[slot].removed_tags |= bit;
            self.state.change_sides(slot);
        }
        Ok(self.change_attributes(slot, |attributes, _, _| attributes.remove_tag(tag)))
    }

    /// Starts an effect, for as long as its definition says. Applying it again replaces its level and restarts its time.
    pub fn apply_effect(&mut self, actor: ActorId, effect: &str, level: f32) -> Result<(), Error> {
        let seconds = self.library.0.arsenal.effect(self.find_effect(effect)?).seconds;
        self.apply_effect_for(actor, effect, level, seconds.unwrap_or(f32::INFINITY))
    }

    /// Starts an effect for this many seconds. With infinity it lasts until it is removed.
    pub fn apply_effect_for(&mut self, actor: ActorId, effect: &str, level: f32, seconds: f32) -> Result<(), Error> {
        self.note(Input::ApplyEffectFor(actor, effect, level, seconds));
        let (slot, effect) = (self.writable(actor)?, self.find_effect(effect)?);
        let level = Error::check("level", level, 0.0..=MAX_LEVEL)?;
        let ticks = self.rate.ticks(Error::check("seconds", seconds, 0.0..=f32::INFINITY)?);
        let until = self.state.agent(slot).clock(self.state.tick).plus(1).plus(ticks);
        self.change_attributes(slot, |attributes, arsenal, defs| {
            attributes.apply(effect, Owner::Game, level, until, arsenal, defs)
        });
        Ok(())
    }

    /// Ends an effect that was applied, and says whether the actor had it.
    pub fn remove_effect(&mut self, actor: ActorId, effect: &str) -> Result<bool, Error> {
        self.note(Input::RemoveEffect(actor, effect));
        let (slot, wanted) = (self.writable(actor)?, (self.find_effect(effect)?, Owner::Game));
        Ok(self.change_attributes(slot, |attributes, arsenal, defs| {
            attributes.remove(|held| (held.effect, held.owner) == wanted, arsenal, defs)
        }))
    }

    /// Applies the next level of one of the [`upgrades`](Self::upgrades) on offer. Charging for it is the game's part.
    pub fn apply_upgrade(&mut self, agent: ActorId, upgrade: &str) -> Result<(), Error> {
        self.note(Input::ApplyUpgrade(agent, upgrade));
        let slot = self.writable_agent(agent)?;
        let ((held, def), arsenal) = (self.agent(agent)?, &self.library.0.arsenal);
        let offered = |at: usize| &arsenal.upgrades[usize::from(def.upgrades[at])];
        let names = (0..def.upgrades.len()).map(|at| arsenal.effect(offered(at).effect).name.as_str());
        let found = offered(Error::find("upgrade", upgrade, names)?);
        let refused = |why: String| Error::invalid("upgrade", format!("`{upgrade}` is not on offer: {why}"));
        let (effect, level) = (found.effect, found.next_level(&held.attributes, arsenal).map_err(refused)?);
        self.change_attributes(slot, |attributes, arsenal, defs| {
            attributes.apply(effect, Owner::Upgrade, level as f32, Tick::NEVER, arsenal, defs)
        });
        Ok(())
    }

    /// Makes one of an agent's abilities fire this projectile, whatever its effects say. `None` undoes that.
    pub fn set_projectile(&mut self, agent: ActorId, ability: &str, projectile: Option<&str>) -> Result<(), Error> {
        self.note(Input::SetProjectile(agent, ability, projectile));
        let (slot, at) = (self.writable_agent(agent)?, find_ability(self.agent(agent)?.1, ability)?);
        let names = self.library.0.arsenal.projectile_names();
        let projectile = projectile.map(|name| Error::find("projectile", name, names)).transpose()?;
        self.state.agent_mut(slot).weapon.set_projectile(at, projectile.map(|at| at as u16));
        Ok(())
    }

    /// Turns an agent's aim to something, until this is called again, a node takes the aim, or the agent is stunned.
    /// With [`activate`](Self::activate), this lets the game's own logic drive an agent that has no brain.
    pub fn aim_at(&mut self, agent: ActorId, focus: Focus) -> Result<(), Error> {
        self.note(Input::AimAt(agent, focus));
        let slot = self.writable_agent(agent)?;
        let focus = match focus {
            Focus::Point(point) => Focus::Point(self.space.point_in("focus", point)?.into()),
            Focus::Actor(other) => Focus::Actor(self.body(other)?.id),
            other => other,
        };
        let aim = &mut self.state.agent_mut(slot).aim;
        (aim.focus, aim.owner) = (focus, Owner::Game);
        self.state.wake(Work::Act, slot);
        Ok(())
    }

    /// Starts the first ability with this tag that the agent's tags allow, as soon as it has cooled down and reloaded.
    ///
    /// Returns false, and does nothing, if the agent is stunned, dead or busy with another. Otherwise an
    /// `AbilityStarted` or an `AbilityRefused` follows, unless the order is cut short while it waits.
    pub fn activate(&mut self, agent: ActorId, tag: &str) -> Result<bool, Error> {
        self.note(Input::Activate(agent, tag));
        let (tag, (held, _)) = (self.find_tag(tag)?, self.agent(agent)?);
        let is_free = !held.halted && !held.weapon.is_busy();
        self.work_weapon(agent, |weapon, _| is_free.then(|| weapon.order(tag, Owner::Game)).is_some())
    }

    /// Lets the next shot of a `release=game` ability leave in the next step, as from an animation's event.
    /// Returns whether one was waiting.
    pub fn release_shot(&mut self, agent: ActorId) -> Result<bool, Error> {
        self.note(Input::ReleaseShot(agent));
        self.work_weapon(agent, |weapon, def| weapon.release_shot(&def.weapon))
    }

    /// Ends the active ability in the next step. That is how an `end=game` ability finishes; one with shots still
    /// to come is cancelled. Returns whether there was one.
    pub fn end_ability(&mut self, agent: ActorId) -> Result<bool, Error> {
        self.note(Input::EndAbility(agent));
        self.work_weapon(agent, |weapon, _| weapon.end())
    }

    fn work_weapon(
        &mut self,
        agent: ActorId,
        work: impl FnOnce(&mut Weapon, &AgentDef) -> bool,
    ) -> Result<bool, Error> {
        let slot = self.writable_agent(agent)?;
        let agent = self.state.agent_mut(slot);
        let changed = work(&mut agent.weapon, &self.library.0.agents[usize::from(agent.def)]);
        if changed {
            self.state.wake(Work::Think, slot);
            self.state.wake(Work::Act, slot);
        }
        Ok(changed)
    }
}
