//! An agent: its shared definition, and its own state, which has a part from each feature.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use super::measures::Measures;
use super::{Brain, BrainEvent, Controller, Key, KeyDef, Message, Op, Tree};
use crate::base::attribute::{AttributeDef, AttributeValues, Slot};
use crate::base::id::{ActorId, Name, Owner, Release};
use crate::base::remap::Remap;
use crate::base::rng::Rng;
use crate::base::tag::{Tag, TagMask, TagTable};
use crate::base::time::Tick;
use crate::base::validate::{Checked, require};
use crate::combat::{Aim, Attributes, CombatDefs, Combatant, Weapon, WeaponDef};
use crate::formation::SlotRequest;
use crate::host::{Body, Focus, Shape, Value, View};
use crate::movement::{Destination, Mover, MoverDef};
use crate::nav::Carry;
use crate::perception::{Memory, SenseDef, Senses, StimulusKind};
use crate::portable::Unfinished;
use crate::query::{QueryDef, QueryState};
use crate::schedule::Clock;
use crate::search::SearchRequest;
use crate::squad::{Holdings, PoolDef, Reservations, TicketKind};

/// The definitions that all of a library's agents share, and refer to by index. Each list is in order of name.
pub(crate) struct Symbols {
    pub(crate) combat: CombatDefs,
    /// The bit of the tag `Character`, if any sense filters by that.
    pub(crate) character: TagMask,
    /// The built-in events come first.
    pub(crate) events: Vec<Name>,
    pub(crate) scripts: Vec<Name>,
    pub(crate) tickets: Vec<TicketKind>,
    pub(crate) queries: Vec<QueryDef>,
    pub(crate) agents: Vec<Name>,
    /// The keys that any agent publishes.
    pub(crate) published: Vec<KeyDef>,
    pub(crate) pools: Vec<PoolDef>,
    pub(crate) stimuli: Vec<StimulusKind>,
}

impl Symbols {
    pub(crate) fn tags(&self) -> &TagTable {
        &self.combat.tags
    }
}

pub(crate) struct AgentDef {
    pub(crate) name: Name,
    pub(crate) shape: Shape,
    pub(crate) is_player: bool,
    pub(crate) is_bodiless: bool,
    /// Whether it is on the player's side, so that the difficulty passes over it.
    pub(crate) is_ally: bool,
    /// For a brain with no body, the index of the first agent on foot that it spawns.
    pub(crate) surveys_for: Option<u16>,
    /// Whether it publishes any key.
    pub(crate) publishes: bool,
    pub(crate) tags: Vec<Tag>,
    pub(crate) numbers: Vec<AttributeDef>,
    /// Their values with no effects.
    pub(crate) plain_numbers: AttributeValues,
    /// `target`, the declared keys, and then the subtrees' locals.
    pub(crate) keys: Vec<KeyDef>,
    /// How many keys are not locals.
    pub(crate) shared_keys: usize,
    pub(crate) senses: SenseDef,
    pub(crate) weapon: WeaponDef,
    pub(crate) mover: Option<MoverDef>,
    /// The indices of the upgrades that it offers.
    pub(crate) upgrades: Vec<u16>,
    pub(crate) tree: Option<Tree>,
    pub(crate) measures: Measures,
}

impl AgentDef {
    pub(crate) fn flies(&self) -> bool {
        self.mover.as_ref().is_some_and(|mover| mover.flies)
    }

    /// The keys that are not locals.
    pub(crate) fn blackboard(&self) -> &[KeyDef] {
        &self.keys[..self.shared_keys]
    }

    pub(crate) fn find_key(&self, name: &str) -> Option<usize> {
        self.blackboard().iter().position(|key| key.name == name)
    }

    pub(crate) fn find_attribute(&self, name: &str) -> Option<Slot> {
        self.numbers.iter().position(|number| number.name == name).map(|at| Slot(at as u16))
    }
}

/// All that one actor owns, but for its body. An actor that is no agent has a definition with nothing in it.
///
/// The small vectors hold a usual agent in place, so that stepping and copying it touch little other memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(C, align(64))] // fields that a pass reads together are together
pub(crate) struct Agent {
    pub(crate) attributes: Attributes,
    pub(crate) def: u16,
    /// Whether it has been stopped by a stun or by death.
    pub(crate) halted: bool,
    /// Whether `controller` surely has it run its definition's tree. It is a copy, to save reading that.
    pub(super) runs_own_tree: bool,
    /// Whether the tree that it runs handles events.
    pub(super) listens: bool,
    /// Whether it has died since the last step, even if it has been revived too.
    pub(crate) has_died: bool,
    /// Whether the game has given it a size in place of its definition's.
    pub(crate) has_own_size: bool,
    pub(crate) clock: Clock,
    pub(crate) stunned_until: Tick,
    /// How many events have found no room in its inbox since its last think.
    pub(super) dropped: u32,
    pub(crate) brain: Brain,
    pub(crate) memory: Memory,
    pub(crate) aim: Aim,
    pub(crate) weapon: Weapon,
    pub(super) rng: Rng,
    pub(crate) mover: Mover,
    pub(crate) reservations: Reservations,
    pub(crate) holdings: Holdings,
    pub(crate) slot_request: Option<Box<SlotRequest>>,
    pub(crate) search_request: Option<Box<SearchRequest>>,
    pub(crate) query_state: QueryState,
    /// The tag that `change-weapon` last chose.
    pub(super) wielded: Option<Tag>,
    pub(crate) controller: Controller,
    /// What the game has asked for since the last step.
    pub(crate) next_controller: Option<Box<Controller>>,
    /// The events that wait for its next think.
    pub(super) inbox: ThinVec<BrainEvent>,
    /// The events that it ignores.
    pub(super) muted: ThinVec<u16>,
    /// What it has said to others in this step.
    #[serde(skip)]
    pub(crate) messages: ThinVec<Message>,
}

impl Agent {
    pub(crate) fn new(index: u16, def: &AgentDef, body: &Body, seed: u64) -> Self {
        let brain = Brain::new(def.tree.as_ref(), &def.keys);
        Self::with(index, def, body, brain, Memory::new(&def.senses), Rng::new(seed, body.id))
    }

    fn with(index: u16, def: &AgentDef, body: &Body, brain: Brain, memory: Memory, rng: Rng) -> Self {
        let attributes = Attributes::new(&def.tags, &def.plain_numbers);
        Self {
            def: index,
            halted: false,
            runs_own_tree: true,
            listens: def.tree.as_ref().is_some_and(Tree::listens),
            has_died: false,
            has_own_size: body.shape.radius != def.shape.radius || body.shape.height != def.shape.height,
            clock: Clock::default(),
            stunned_until: Tick::default(),
            brain,
            memory,
            aim: Aim::at_rest(&def.weapon.aim, body, &attributes.numbers),
            weapon: Weapon::new(&def.weapon),
            rng,
            mover: Mover::default(),
            reservations: Reservations::default(),
            holdings: Holdings::default(),
            slot_request: None,
            search_request: None,
            query_state: QueryState::new(def.tree.as_ref().is_some_and(|tree| tree.notes_views)),
            messages: ThinVec::new(),
            wielded: None,
            controller: Controller::default(),
            next_controller: None,
            inbox: ThinVec::new(),
            dropped: 0,
            muted: ThinVec::new(),
            attributes,
        }
    }

    #[inline]
    pub(crate) fn target(&self) -> Option<ActorId> {
        match self.brain.board[usize::from(Key::TARGET.slot)] {
            Value::Actor(target) => target,
            _ => None,
        }
    }

    /// The wielded weapon stands for any tag that it is under.
    pub(super) fn narrow(&self, tag: Tag) -> Tag {
        self.wielded.filter(|wielded| wielded.is_a(tag)).unwrap_or(tag)
    }

    /// Its tags as senses filter by them. A player, and an agent that thinks, moves or sees, counts as a `Character`.
    pub(crate) fn tag_mask(&self, def: &AgentDef, body: &Body, symbols: &Symbols) -> TagMask {
        let is_character = body.is_player || def.tree.is_some() || def.mover.is_some() || def.senses.sight.is_some();
        self.attributes.tag_mask(&symbols.combat) | if is_character { symbols.character } else { 0 }
    }

    /// Lets `work` change the memory. If that makes it forget the target, the key is cleared.
    pub(super) fn sense(
        &mut self,
        def: &AgentDef,
        view: &mut View<'_>,
        work: impl FnOnce(&mut Memory, &Senses<'_>, &mut View<'_>),
    ) {
        let target = self.target();
        let was_contact = target.filter(|target| self.memory.contact(*target).is_some());
        work(&mut self.memory, &Senses { def: &def.senses, numbers: &self.attributes.numbers, target }, view);
        let is_forgotten = was_contact.is_some_and(|target| self.memory.contact(target).is_none());
        if is_forgotten || target.is_some_and(|target| view.world.living(target).is_none()) {
            self.brain.board[usize::from(Key::TARGET.slot)] = Value::Actor(None);
            view.pending.wakes_brain = true;
        }

        if let Some(spot) = &mut self.reservations.spot {
            view.pending.reservations_changed |=
                spot.follow_target(|actor| Some(self.memory.contact(actor)?.aim_point));
        }
    }

    /// Its size when it stands, if the game has given it one in place of its definition's.
    pub(crate) fn own_shape(&self, body: &Body) -> Option<Shape> {
        self.has_own_size.then_some(Shape { height: body.standing_height, ..body.shape })
    }

    /// The labels of the running branches, outermost first.
    pub(crate) fn states<'a>(&'a self, def: &'a AgentDef) -> impl Iterator<Item = &'a str> {
        let nodes = self.tree(def).into_iter().flat_map(|tree| tree.nodes.iter().enumerate());
        nodes.filter_map(|(at, node)| match &node.op {
            Op::State(label) | Op::MachineState(label) if self.brain.is_running(at) => Some(label.as_str()),
            _ => None,
        })
    }

    /// Lets go of what is held. Every end comes this way: a node's exit, a stun or death, and a restart of the brain.
    pub(crate) fn release(&mut self, release: Release, def: &AgentDef, symbols: &Symbols, view: &mut View<'_>) {
        // After a stun or death nothing is left to wake, and effects run their course.
        let goes_on = release != Release::Everyone;
        let (aim, weapon, mut shooter) = self.arms(def, symbols);
        // An ability that is past its commit point outlasts the node that began it.
        let honours_commitment = matches!(release, Release::Node(_));
        if release.includes(weapon.owner) || !honours_commitment && weapon.is_committed() {
            weapon.release(honours_commitment, &mut shooter, view);
            view.pending.wakes_weapon |= goes_on;
        }
        aim.is_locked &= weapon.is_committed();
        if release.includes(aim.owner) {
            aim.release(&mut shooter, view);
            // A task that had the aim before may want it back.
            view.pending.wakes_brain |= goes_on;
        }

        let is_committed = weapon.is_committed();
        let Self {
            attributes,
            reservations,
            holdings,
            slot_request,
            search_request,
            query_state,
            mover,
            memory,
            aim: _,
            weapon: _,
            // Nothing in these has an owner.
            def: _,
            halted: _,
            runs_own_tree: _,
            listens: _,
            has_died: _,
            has_own_size: _,
            clock: _,
            stunned_until: _,
            brain: _,
            rng: _,
            wielded: _,
            controller: _,
            next_controller: _,
            inbox: _,
            dropped: _,
            muted: _,
            messages: _,
        } = self;
        if goes_on {
            attributes.remove(|held| release.includes(held.owner), &symbols.combat, &def.numbers);
        }
        reservations.release(release, view);
        holdings.release(release, is_committed, view);
        slot_request.take_if(|request| release.includes(request.owner));
        search_request.take_if(|request| release.includes(request.owner));
        query_state.release(release);
        mover.release(release, memory, view);
    }

    /// Starts its brain from the top, in another definition. It keeps the keys and the abilities that have the same names as
    /// those in `old_keys` and `old_abilities`.
    pub(crate) fn rebind(&mut self, old_keys: &[Name], old_abilities: &[Name], def: &AgentDef) {
        let old = std::mem::take(&mut self.brain.board);
        self.restart_brain(old_keys.iter().zip(old), def);
        self.weapon = self.weapon.rebound(old_abilities, &def.weapon);
        self.inbox.clear();
    }

    /// Makes its brain ready to start what its controller says, with each of these keys whose name and type still fit.
    pub(super) fn restart_brain<'a>(&mut self, keys: impl Iterator<Item = (&'a Name, Value)>, def: &AgentDef) {
        self.brain.board = def.blackboard().iter().map(|key| key.initial).collect();
        for (name, value) in keys {
            if let Some(at) = def.find_key(name).filter(|at| value.same_type(&def.keys[*at].initial)) {
                self.brain.board[at] = value;
            }
        }
        let tree = self.controller.tree(def);
        self.brain.rebind(tree, def.shared_keys);
        self.listens = tree.is_some_and(Tree::listens);
        self.runs_own_tree = self.controller.is_plain();
    }

    /// Ends the game's aim and has it begin again, so that the effect which a definition gives for being aligned is its own.
    pub(crate) fn realign(&mut self, def: &AgentDef, symbols: &Symbols, view: &mut View<'_>) {
        let (aim, _, mut shooter) = self.arms(def, symbols);
        debug_assert_eq!(aim.owner, Owner::Game);
        let focus = aim.focus;
        aim.release(&mut shooter, view);
        aim.focus = focus;
    }

    /// Changes its indices to those of another library, in which `def` is its definition.
    pub(crate) fn remap(&mut self, remap: &Remap, def: &AgentDef, symbols: &Symbols) {
        let Self {
            attributes,
            weapon,
            holdings,
            query_state,
            wielded,
            inbox,
            muted,
            memory,
            // The caller finds these again by name.
            def: _,
            controller: _,
            next_controller: _,
            // These have no index of a library.
            halted: _,
            runs_own_tree: _,
            listens: _,
            has_died: _,
            has_own_size: _,
            clock: _,
            stunned_until: _,
            brain: _,
            reservations: _,
            slot_request: _,
            search_request: _,
            messages: _,
            aim: _,
            rng: _,
            mover: _,
            dropped: _,
        } = self;
        let granted = weapon.remap(remap).map_or(&[][..], |at| &def.weapon.abilities[usize::from(at)].grants);
        attributes.remap(remap, granted, &symbols.combat, &def.numbers);
        attributes.numbers.share(&def.plain_numbers);
        holdings.remap(remap);
        query_state.remap(remap);
        query_state.notes_views |= def.tree.as_ref().is_some_and(|tree| tree.notes_views);
        memory.retain_stimuli(&symbols.stimuli);
        *wielded = wielded.and_then(|tag| remap.tag(tag));
        inbox.retain_mut(|event| event.remap(remap));
        *muted =
            muted.iter().copied().filter_map(|mut event| remap.events.apply(&mut event).then_some(event)).collect();
    }

    /// Takes the places that it has in mind along with its deck.
    pub(crate) fn carry(&mut self, carry: &Carry<'_>) {
        for value in &mut self.brain.board {
            if let Value::Position(Some(point)) = value {
                carry.array(point);
            }
        }
        if let Focus::Point(point) = &mut self.aim.focus {
            carry.array(point);
        }
        if let Some(spot) = &mut self.reservations.spot {
            carry.place(&mut spot.position);
        }
        if let Some(SlotRequest { anchor: Destination::Point(point), .. }) = self.slot_request.as_deref_mut() {
            carry.place(point);
        }
        if let Some(request) = &mut self.search_request {
            request.carry(carry);
        }
        self.weapon.carry(carry);
        self.memory.carry(carry);
        self.mover.carry(carry);
        self.query_state.carry(carry);
    }

    /// A new agent of the same definition to take its place, and its buffers. The handles of its actions and paths stay stale, and
    /// its random choices go on from where they were.
    pub(crate) fn successor(&mut self, def: &AgentDef, body: &Body) -> Self {
        let brain = self.brain.successor(def.tree.as_ref(), &def.keys);
        let new = Self::with(self.def, def, body, brain, Memory::reusing(&mut self.memory), self.rng.clone());
        Self { mover: self.mover.successor(), ..new }
    }

    /// All that it has begun or holds, whether for its brain or for the game.
    pub(crate) fn unfinished(&self, def: &AgentDef) -> Unfinished {
        let running = self.brain.actions.iter().filter(|(_, result)| result.is_none());
        Unfinished {
            actions: running.map(|(serial, _)| *serial).collect(),
            ability: self.weapon.active().map(|at| def.weapon.abilities[at].name.clone()),
            has_ticket: self.holdings.assignment().is_some(),
            tokens: self.holdings.tokens_held().cloned().collect(),
            spot: self.reservations.spot.map(|spot| spot.position.into()),
            permit: self.reservations.permit.filter(|permit| permit.is_held).map(|permit| permit.target),
            has_move: self.mover.trip.is_some(),
            device: self.mover.held_device().map(|device| device.0),
        }
    }

    /// Checks what holds whatever its definition is, in a world with this many slots.
    pub(crate) fn validate(&self, slots: usize, tick: Tick) -> Checked {
        self.clock.validate(tick)?;
        require(!self.runs_own_tree || self.controller.is_plain(), "an agent is running two brains")?;
        require(matches!(self.aim.owner, Owner::Game | Owner::Node(_)), "neither the game nor a node holds an aim")?;
        self.memory.validate(slots)?;
        self.reservations.validate(slots)?;
        self.holdings.validate()?;
        self.mover.validate()
    }
}
