//! What a node can see and do. The files beside this one have the calls for each feature.

mod combat;
mod movement;
mod search;
mod senses;
mod squad;
mod tokens;

pub use movement::Patrol;
pub use squad::Ticket;
pub use tokens::TokenTerms;

use super::{
    Agent, AgentDef, AgentId, Argument, EventId, Key, KeyChange, KeyType, Knowledge, Message, Number, ScriptId, Status,
    Symbols, Who,
};
use crate::base::attribute::Operand;
use crate::base::id::{ActorId, Name, Owner, Release};
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::base::value::ValueType;
use crate::host::{ActionId, EventKind, Request, Space, Value, View};
use crate::query::Surroundings;
use crate::schedule::Update;

/// One agent, during one of its nodes' turns.
///
/// Whatever the game's [`Space`], lengths here are metres and points are in [`Space::Y_UP`], as in definitions.
/// Other actors show only as contacts, so a node cannot cheat.
pub struct Context<'a> {
    pub(super) agent: &'a mut Agent,
    pub(super) def: &'a AgentDef,
    pub(super) symbols: &'a Symbols,
    pub(super) view: View<'a>,
    surroundings: Option<&'a Surroundings<'a>>,
    /// The task whose turn it is.
    pub(super) node: u16,
    /// Whether the script has succeeded, once it is over.
    pub(super) outcome: Option<bool>,
    /// The script that a node has asked for.
    pub(super) next_script: Option<u16>,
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

    /// The agent's next random number, from 0 up to but not including 1.
    pub fn random(&mut self) -> f32 {
        self.agent.rng.unit()
    }

    /// Writes a key. A value of another type, or one that is not finite, is ignored.
    pub fn set<T: KeyType>(&mut self, key: Key<T>, value: T) {
        if let Ok(value) = value.into().taken_in(&Space::Y_UP) {
            self.change_key(key.slot, KeyChange::Set(value));
        }
    }

    /// Adds to a key. If the squad shares that key, all who add to it in one step count.
    pub fn add(&mut self, key: Key<f32>, amount: f32) {
        if amount.is_finite() {
            self.change_key(key.slot, KeyChange::Add(amount));
        }
    }

    /// The actor that a parameter stands for now.
    pub fn actor(&self, who: Who) -> Option<ActorId> {
        self.agent.read(who.0, &self.view).actor()
    }

    /// What a parameter's value would be, if a key held this.
    pub fn number_if<T: KeyType>(&mut self, key: Key<T>, value: T, number: Number) -> f32 {
        let slot = usize::from(key.slot);
        let held = self.agent.brain.board[slot];
        let supposed = value.into().taken_in(&Space::Y_UP).ok().filter(|value| value.same_type(&held));
        self.agent.brain.board[slot] = supposed.unwrap_or(held);
        let result = self.number(number);
        self.agent.brain.board[slot] = held;
        result
    }

    /// Succeeds if this tick has come, and otherwise sleeps until it does.
    pub fn sleep_until(&self, tick: Tick) -> Status {
        if self.now() >= tick { Status::Success } else { Status::Sleeping(tick) }
    }

    /// When a routine check that is made every so many seconds is next due. A distant agent makes them less often.
    pub fn next_check(&self, seconds: f32) -> Tick {
        self.after(self.view.slowed(seconds))
    }

    /// A parameter's present value, kept within the range that it was loaded with.
    pub fn number(&self, number: Number) -> f32 {
        let value = match number.source {
            Operand::Expression(index) => self.evaluate(index),
            source => f32::from_value(self.agent.read(source, &self.view)).unwrap_or(0.0),
        };
        math::min(math::max(value, number.range.0), number.range.1)
    }

    /// A parameter's present value.
    pub fn value(&self, argument: Argument) -> Value {
        match argument.source {
            Operand::Expression(index) if argument.holds == ValueType::Bool => Value::Bool(self.evaluate(index) != 0.0),
            Operand::Expression(index) => Value::Number(self.evaluate(index)),
            source if argument.holds == ValueType::Position => {
                self.knowledge().position(source).map(<[f32; 3]>::from).into()
            }
            source => self.agent.read(source, &self.view),
        }
    }

    /// What a key holds.
    pub fn get<T: KeyType>(&self, key: Key<T>) -> T {
        T::from_value(self.agent.brain.board[usize::from(key.slot)])
            .expect("a key's type is checked when its node is loaded")
    }

    /// Makes a key false, zero or unset.
    pub fn clear(&mut self, key: Key<Value>) {
        self.set(key, self.get(key).cleared());
    }

    /// Sends the game an [`EventKind::Cue`].
    pub fn cue(&mut self, kind: &Name, name: &Name) {
        self.view.emit(EventKind::Cue { kind: kind.clone(), name: name.clone(), awaited: None });
    }

    /// Sends the game a cue whose end it is to report, and returns a handle for [`action_status`](Self::action_status). If this
    /// node is aborted first, it must call [`abort_action`](Self::abort_action).
    pub fn awaited_cue(&mut self, kind: &Name, name: &Name) -> u32 {
        let id = self.start_action();
        self.view.emit(EventKind::Cue { kind: kind.clone(), name: name.clone(), awaited: Some(id) });
        id.serial
    }

    /// How an awaited cue stands. Its result is given once.
    pub fn action_status(&mut self, handle: u32) -> Status {
        let actions = &mut self.agent.brain.actions;
        let finished = actions.iter().position(|(serial, result)| *serial == handle && result.is_some());
        match finished.and_then(|at| actions.remove(at).1) {
            Some(true) => Status::Success,
            Some(false) => Status::Failure("the game said that it failed"),
            None => Status::Sleeping(Tick::NEVER),
        }
    }

    /// Tells the game to stop an awaited cue, unless it has finished.
    pub fn abort_action(&mut self, handle: u32) {
        let actions = &mut self.agent.brain.actions;
        if let Some((serial, None)) =
            actions.iter().position(|(serial, _)| *serial == handle).map(|at| actions.remove(at))
        {
            self.view.emit(EventKind::ActionAborted(ActionId { actor: self.me(), serial }));
        }
    }

    /// Asks the game for something that only it can do.
    pub fn request(&mut self, request: Request) {
        let request = match request {
            Request::Teleport(point) => Request::Teleport(self.view.world.space.point_out(point.into())),
            other => other,
        };
        self.view.emit(EventKind::Requested(request));
    }

    /// Asks the game to add an agent at a point. It is to face this agent's target, or else as this agent does.
    pub fn request_spawn(&mut self, agent: AgentId, position: [f32; 3]) {
        let space = self.view.world.space;
        let position = Vec3::from(position);
        let to_target =
            self.knowledge().position(Operand::TARGET).and_then(|target| (target - position).flat().try_normalize());
        let facing = to_target.map_or(self.view.me.facing, |level| Vec3::new(level.x, 0.0, level.y));
        self.view.emit(EventKind::Requested(Request::Spawn {
            definition: self.symbols.agents[usize::from(agent.0)].clone(),
            position: space.point_out(position),
            facing: space.direction_out(facing),
            target: self.agent.target(),
        }));
    }

    /// Switches one event off for the agent, or on again.
    pub fn set_muted(&mut self, event: EventId, muted: bool) {
        self.agent.mute(event.0, muted);
    }

    /// Has a script take over when this think ends.
    pub fn play_script(&mut self, script: ScriptId) {
        self.next_script = Some(script.0);
    }

    /// Lets go of all that this node holds, as its exit would.
    pub fn release(&mut self) {
        if self.agent.brain.has_held {
            self.agent.release(Release::Node(self.node), self.def, self.symbols, &mut self.view);
        }
    }
}

impl Context<'_> {
    /// Lends `work` a context for the agent that is being updated.
    #[inline(always)]
    pub(crate) fn lend<T>(
        update: &mut Update<'_, Agent>,
        surroundings: Option<&Surroundings<'_>>,
        work: impl FnOnce(&mut Context<'_>) -> T,
    ) -> T {
        let view = View { events: &mut *update.view.events, ..update.view };
        let mut cx = Context {
            agent: update.agent,
            def: update.def,
            symbols: update.symbols,
            view,
            surroundings,
            node: 0,
            outcome: None,
            next_script: None,
        };
        let result = work(&mut cx);
        update.view.pending = cx.view.pending;
        result
    }

    #[inline(never)]
    fn evaluate(&self, expression: u32) -> f32 {
        let tree = self.agent.tree(self.def).expect("a node runs only while its tree is in charge");
        tree.expressions[expression as usize].value(&self.knowledge())
    }

    #[inline]
    pub(super) fn knowledge(&self) -> Knowledge<'_> {
        Knowledge::new(self.agent, self.def, self.symbols, &self.view, self.surroundings)
    }

    #[inline]
    fn change_key(&mut self, slot: u16, change: KeyChange) {
        let held = &mut self.agent.brain.board[usize::from(slot)];
        let value = change.apply(*held);
        if !value.same_type(held) || value == *held {
            return;
        }
        *held = value;
        self.view.pending.wakes_brain = true;
        if self.def.blackboard().get(usize::from(slot)).is_some_and(|key| key.is_squads) {
            self.send(Message::Key(slot, change));
        }
    }

    #[cold]
    pub(super) fn send(&mut self, message: Message) {
        self.agent.messages.push(message);
        self.view.pending.has_messages = true;
    }

    /// Notes a new run of one of the game's actions.
    pub(super) fn start_action(&mut self) -> ActionId {
        let brain = &mut self.agent.brain;
        brain.actions_started = brain.actions_started.wrapping_add(1);
        brain.actions.push((brain.actions_started, None));
        ActionId { actor: self.view.me.id, serial: brain.actions_started }
    }

    /// The task whose turn it is, as the owner of something that it is taking.
    pub(super) fn owner(&mut self) -> Owner {
        self.agent.brain.has_held = true;
        Owner::Node(self.node)
    }
}
