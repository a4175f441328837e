//! How a node aims, fires and applies effects.

use super::Context;
use crate::base::id::{ActorId, Owner};
use crate::base::math::{self, is_sane};
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::behavior::Status;
use crate::combat::{Combatant, Effect, MAX_LEVEL, Progress};
use crate::host::{EventKind, Focus};

impl Context<'_> {
    /// Whether the agent has this tag, or one under it.
    pub fn has_tag(&self, tag: Tag) -> bool {
        self.agent.attributes.has(tag)
    }

    /// Starts an effect on the agent, for this many seconds or else for the effect's own time.
    pub fn apply_effect(&mut self, effect: Effect, level: f32, seconds: Option<f32>) {
        let until =
            seconds.or(self.symbols.combat.effect(effect).seconds).map_or(Tick::NEVER, |seconds| self.after(seconds));
        self.start_effect(effect, Owner::Game, level, until);
    }

    /// Starts an effect on the agent that lasts until this node exits.
    pub fn hold_effect(&mut self, effect: Effect, level: f32) {
        let owner = self.owner();
        self.start_effect(effect, owner, level, Tick::NEVER);
    }

    fn start_effect(&mut self, effect: Effect, owner: Owner, level: f32, until: Tick) {
        let level = math::min(math::max(0.0, level), MAX_LEVEL);
        self.agent.attributes.apply(effect, owner, level, until, &self.symbols.combat, &self.def.numbers);
    }

    /// Turns the aim to something, until this node exits or another takes the aim.
    pub fn aim_at(&mut self, focus: Focus) {
        let focus = if matches!(focus, Focus::Point(point) if !is_sane(point.into())) { Focus::None } else { focus };
        let owner = self.owner();
        let (aim, _, mut shooter) = self.agent.arms(self.def, self.symbols);
        self.view.pending.wakes_weapon |= aim.focus != focus;
        aim.take(focus, owner, &mut shooter, &mut self.view);
    }

    /// Whether an ability that the agent's tags allow could hit this contact where it is, given its range, its
    /// projectile and the aim's limits, and has not lately been kept from it. For an agent with none, whether it could aim at it.
    pub fn can_hit(&self, actor: ActorId) -> bool {
        self.knowledge().can_hit(actor)
    }

    /// Whether the aim was on its focus, and that in view, at the end of the last step.
    pub fn is_aligned(&self) -> bool {
        self.agent.aim.aligned
    }

    /// Whether the aim is along its mount's facing.
    pub fn is_at_rest(&self) -> bool {
        self.agent.aim.is_at_rest(&self.def.weapon.aim, self.view.me, &self.agent.attributes.numbers)
    }

    /// Whether an ability with this tag could start now. While nothing is aimed at, any target must be within its range.
    pub fn can_activate(&self, tag: Tag) -> bool {
        self.knowledge().can_fire(tag)
    }

    /// How this node's [`activate`](Self::activate) stands.
    pub fn activation(&self) -> Status {
        match self.agent.weapon.progress {
            _ if self.agent.weapon.owner != Owner::Node(self.node) => Status::Failure("another node took the weapon"),
            Progress::Waiting(_) | Progress::Active(_) => Status::Sleeping(Tick::NEVER),
            Progress::Done => Status::Success,
            Progress::Failed(hold) => Status::Failure(hold.reason()),
        }
    }

    /// Starts to reload the abilities with this tag that are not full, and says whether any is reloading.
    pub fn reload(&mut self, tag: Tag) -> bool {
        let (_, weapon, shooter) = self.agent.arms(self.def, self.symbols);
        self.view.pending.wakes_weapon = true;
        weapon.reload(tag, &shooter, &mut self.view)
    }

    /// Ends an effect that a node or the game has applied.
    pub fn remove_effect(&mut self, effect: Effect) {
        self.agent.attributes.remove(
            |held| held.effect == effect && held.owner == Owner::Game,
            &self.symbols.combat,
            &self.def.numbers,
        );
    }

    /// Takes the weapon, and starts the first ability with this tag that the agent's tags allow, as soon as it has
    /// cooled down and reloaded. It is cancelled if this node exits before its commit point.
    pub fn activate(&mut self, tag: Tag) {
        let owner = self.owner();
        let tag = self.agent.narrow(tag);
        let (_, weapon, mut shooter) = self.agent.arms(self.def, self.symbols);
        weapon.release(true, &mut shooter, &mut self.view);
        weapon.order(tag, owner);
        self.view.pending.wakes_weapon = true;
    }

    /// The tag of each of the agent's abilities, in the order that they are tried.
    pub fn abilities(&self) -> impl Iterator<Item = Tag> + '_ {
        self.def.weapon.abilities.iter().map(|ability| ability.tag)
    }

    /// Makes this tag stand for any that it is under, when the agent fires. The game is told of a change.
    pub fn wield(&mut self, tag: Tag) {
        if self.agent.wielded.replace(tag) != Some(tag) {
            self.view.emit(EventKind::WeaponChanged { tag: self.symbols.tags().shared_name(tag) });
        }
    }

    /// The tag that was last given to [`wield`](Self::wield).
    pub fn wielded(&self) -> Option<Tag> {
        self.agent.wielded
    }
}
