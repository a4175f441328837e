//! What a node can see and do.

use super::{Agent, AgentDef, Key, KeyType, Number, Operand, Status};
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, is_sane};
use crate::base::tag::Tag;
use crate::base::time::Tick;
use crate::combat::{Effect, Focus, MAX_LEVEL, Owner, Progress};
use crate::host::{EventKind, MoveResult, Space, Value, View};
use crate::movement::{MoveDef, MoveEnd};
use crate::perception::Contact;

/// One agent, during one of its nodes' turns.
///
/// Whatever the game's [`Space`], lengths here are metres and points are in [`Space::Y_UP`], as in definitions.
/// Other actors show only as contacts, so a node cannot cheat.
pub struct Context<'a> {
    pub(crate) agent: &'a mut Agent,
    pub(crate) def: &'a AgentDef,
    pub(crate) arsenal: &'a crate::combat::Arsenal,
    pub(crate) view: View<'a>,
    /// The task whose turn it is.
    pub(crate) node: u16,
    /// Set when the aim or the weapon has been given something new to do.
    pub(crate) ordered: bool,
    /// The same for the legs.
    pub(crate) has_moved: bool,
    /// And for a position query.
    pub(crate) has_asked: bool,
    /// Whether the script has succeeded, once it is over, and the script that a node has asked for.
    pub(crate) outcome: Option<bool>,
    pub(crate) next_script: Option<u16>,
}

impl Context<'_> {
    /// The agent's own handle.
    pub fn me(&self) -> ActorId {
        self.view.me.id
    }

    /// Where the agent is.
    pub fn position(&self) -> [f32; 3] {
        self.view.me.position.into()
    }

    /// The direction that its body faces.
    pub fn facing(&self) -> [f32; 3] {
        self.view.me.facing.into()
    }

    /// The time on the agent's clock.
    pub fn now(&self) -> Tick {
        self.view.now
    }

    /// The tick that is nearest to this many seconds from now.
    pub fn after(&self, seconds: f32) -> Tick {
        self.view.after(seconds)
    }

    /// The seconds from an earlier tick to now.
    pub fn seconds_since(&self, earlier: Tick) -> f32 {
        self.view.seconds_since(earlier)
    }

    /// For a task that is done at this tick.
    pub(crate) fn sleep_until(&self, tick: Tick) -> Status {
        if self.now() >= tick { Status::Success } else { Status::Sleeping(tick) }
    }

    /// The wielded weapon stands for any tag that it is under.
    fn wielded(&self, tag: Tag) -> Tag {
        self.agent.wielded.filter(|wielded| wielded.is_a(tag)).unwrap_or(tag)
    }

    /// The agent's next random number, from 0 up to but not including 1.
    pub fn random(&mut self) -> f32 {
        self.agent.rng.unit()
    }

    /// A parameter's present value, kept within the range that it was loaded with.
    pub fn number(&self, number: Number) -> f32 {
        let value = f32::from_value(self.operand(number.source)).unwrap_or(0.0);
        math::min(math::max(value, number.range.0), number.range.1)
    }

    pub(crate) fn operand(&self, operand: Operand) -> Value {
        match operand {
            Operand::Literal(value) => value,
            Operand::Tuning(slot) => Value::Number(self.agent.attributes.numbers[slot]),
            Operand::Key(slot) => self.agent.brain.board[usize::from(slot)],
        }
    }

    /// What a key holds.
    pub fn get<T: KeyType>(&self, key: Key<T>) -> T {
        T::from_value(self.operand(Operand::Key(key.slot))).expect("a key's type is checked when its node is loaded")
    }

    /// Writes a key. A value of another type, or one that is not finite, is ignored.
    pub fn set<T: KeyType>(&mut self, key: Key<T>, value: T) {
        let held = &mut self.agent.brain.board[usize::from(key.slot)];
        if let Ok(value) = value.into().taken_in(&Space::Y_UP)
            && value.same_type(held)
            && value != *held
        {
            *held = value;
            self.view.wakes_brain = true;
        }
    }

    /// Everyone that the agent knows of, oldest first.
    pub fn contacts(&self) -> impl Iterator<Item = Contact> + '_ {
        self.agent.memory.contacts().map(|record| record.contact(self.view.now, self.view.world.rate, &Space::Y_UP))
    }

    /// What the agent knows of this actor.
    pub fn contact(&self, actor: ActorId) -> Option<Contact> {
        Some(self.agent.memory.contact(actor)?.contact(self.view.now, self.view.world.rate, &Space::Y_UP))
    }

    /// Forgets a contact now.
    pub fn forget(&mut self, actor: ActorId) {
        self.agent.sense(self.def, &mut self.view, |memory, _, view| memory.forget_actor(actor, view));
    }

    /// Where the last noise was, until it is forgotten.
    pub fn last_noise(&self) -> Option<[f32; 3]> {
        self.agent.memory.last_noise().map(Into::into)
    }

    /// Whether the agent has this tag, or one under it.
    pub fn has_tag(&self, tag: Tag) -> bool {
        self.agent.attributes.has(tag)
    }

    /// Starts an effect on the agent, for this many seconds or else for the effect's own time.
    pub fn apply_effect(&mut self, effect: Effect, level: f32, seconds: Option<f32>) {
        let until = seconds.or(self.arsenal.effect(effect).seconds).map_or(Tick::NEVER, |seconds| self.after(seconds));
        self.start_effect(effect, Owner::Game, level, until);
    }

    /// Starts an effect on the agent that lasts until this node exits.
    pub fn hold_effect(&mut self, effect: Effect, level: f32) {
        let owner = self.taker();
        self.start_effect(effect, owner, level, Tick::NEVER);
    }

    fn start_effect(&mut self, effect: Effect, owner: Owner, level: f32, until: Tick) {
        let level = math::min(math::max(0.0, level), MAX_LEVEL);
        self.agent.attributes.apply(effect, owner, level, until, self.arsenal, &self.def.numbers);
    }

    /// Ends an effect that a node or the game has applied.
    pub fn remove_effect(&mut self, effect: Effect) {
        let (arsenal, numbers) = (self.arsenal, &self.def.numbers);
        self.agent.attributes.remove(|held| (held.effect, held.owner) == (effect, Owner::Game), arsenal, numbers);
    }

    /// Turns the aim to something, until this node exits or another takes the aim.
    pub fn aim_at(&mut self, focus: Focus) {
        let focus = if matches!(focus, Focus::Point(point) if !is_sane(point.into())) { Focus::None } else { focus };
        let owner = self.taker();
        let (aim, _, mut shooter) = self.agent.arms(self.def, self.arsenal);
        self.ordered |= aim.focus != focus;
        aim.take(focus, owner, &mut shooter, &mut self.view);
    }

    /// Whether an ability that the agent's tags allow could hit this contact where it is, given its range, its
    /// projectile and the aim's limits, and has not lately been kept from it. For an agent with none, whether it could aim at it.
    pub fn can_hit(&self, actor: ActorId) -> bool {
        let loadout = self.agent.loadout(self.def, self.arsenal);
        self.agent.memory.contact(actor).is_some_and(|record| loadout.can_hit(record, &self.view))
    }

    /// Whether the aim was on its focus, and that in view, at the end of the last step.
    pub fn is_aligned(&self) -> bool {
        self.agent.aim.aligned
    }

    /// Whether the aim is along its mount's facing.
    pub fn is_at_rest(&self) -> bool {
        self.agent.aim.is_at_rest(&self.def.weapon.aim, self.view.me, &self.agent.attributes.numbers)
    }

    /// Whether an ability with this tag could start now.
    pub fn can_activate(&self, tag: Tag) -> bool {
        self.agent.loadout(self.def, self.arsenal).choose(self.wielded(tag), &self.agent.aim, &self.view).is_ok()
    }

    /// Takes the weapon, and starts the first ability with this tag that the agent's tags allow, as soon as it has
    /// cooled down and reloaded. It is cancelled if this node exits first.
    pub fn activate(&mut self, tag: Tag) {
        let (owner, tag) = (self.taker(), self.wielded(tag));
        let (_, weapon, mut shooter) = self.agent.arms(self.def, self.arsenal);
        weapon.release(&mut shooter, &mut self.view);
        weapon.order(tag, owner);
        self.ordered = true;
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
        let (_, weapon, shooter) = self.agent.arms(self.def, self.arsenal);
        self.ordered = true;
        weapon.reload(tag, &shooter, &mut self.view)
    }

    /// Takes the legs and starts a move, or redirects the one that this node has under way. It is called off if this
    /// node exits first.
    pub fn move_to(&mut self, order: MoveDef) {
        let (owner, order) = (self.taker(), order.taken_in(&Space::Y_UP));
        self.agent.mover.order(order.clone().unwrap_or(MoveDef::to(self.position())), owner, &mut self.view);
        match order {
            _ if self.def.mover.is_none() => self.agent.mover.end(MoveEnd::CannotMove, &mut self.view),
            Ok(_) => self.has_moved = true,
            Err(_) => self.agent.mover.end(MoveEnd::GoalOffMesh, &mut self.view),
        }
    }

    /// How this node's [`move_to`](Self::move_to) stands.
    pub fn movement(&self) -> Status {
        let mover = &self.agent.mover;
        match mover.last.unwrap_or_default().0.describe() {
            _ if mover.owner != Owner::Node(self.node) => Status::Failure("something else took the legs"),
            _ if mover.trip.is_some() => Status::Sleeping(Tick::NEVER),
            (MoveResult::Arrived, _) => Status::Success,
            (_, reason) => Status::Failure(reason),
        }
    }

    /// Whether the game says that its feet are off the ground.
    pub fn is_airborne(&self) -> bool {
        self.agent.mover.is_airborne
    }

    /// Sends the game an [`EventKind::Cue`].
    pub fn cue(&mut self, kind: &Name, name: &Name) {
        self.view.emit(EventKind::Cue { kind: kind.clone(), name: name.clone(), awaited: None });
    }

    /// Lets go of whatever the task whose turn it is holds.
    pub(crate) fn let_go(&mut self) {
        if !self.agent.brain.has_held {
            return;
        }
        let owner = Owner::Node(self.node);
        self.agent.reservations.release(|holder| holder == owner, &mut self.view);
        let query_state = &mut self.agent.query_state;
        if query_state.owner == owner {
            (query_state.request, query_state.is_unread, query_state.owner) = (None, false, Owner::Game);
        }
        if self.agent.mover.owner == owner {
            let Agent { mover, memory, .. } = &mut *self.agent;
            let is_gone = mover.trip.is_some_and(|trip| trip.def.to.locate(memory, &self.view).is_none());
            mover.end(if is_gone { MoveEnd::TargetGone } else { MoveEnd::Aborted }, &mut self.view);
            mover.owner = Owner::Game;
        }
        let (aim, weapon, mut shooter) = self.agent.arms(self.def, self.arsenal);
        if weapon.owner == owner {
            weapon.release(&mut shooter, &mut self.view);
            self.ordered = true;
        }
        if aim.owner == owner {
            aim.release(&mut shooter, &mut self.view);
            // A task that had the aim before may want it back.
            self.view.wakes_brain = true;
        }
        shooter.attributes.remove(|held| held.owner == owner, shooter.arsenal, shooter.number_defs);
    }

    /// The task whose turn it is, as the owner of something that it is taking.
    pub(crate) fn taker(&mut self) -> Owner {
        self.agent.brain.has_held = true;
        Owner::Node(self.node)
    }
}
