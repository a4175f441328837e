//! An agent: its shared definition, and its own state.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::sightlines::Subjects;
use super::{BrainEvent, Controller, Finding, Key, KeyDef, Plain, Tree};
use crate::base::attribute::{NumberDef, Numbers};
use crate::base::cache::prefetch;
use crate::base::id::{ActorId, Name};
use crate::base::math::Vec3;
use crate::base::rng::Rng;
use crate::base::tag::{Tag, TagMask};
use crate::base::time::Tick;
use crate::combat::{Aim, Arsenal, Attributes, Loadout, Shooter, Weapon, WeaponDef};
use crate::host::{Body, Lod, Shape, Value, View};
use crate::movement::{Mover, MoverDef};
use crate::nav::Walker;
use crate::perception::{Memory, SenseDef, Senses, SightDef};
use crate::query::QueryState;
use crate::squad::Reservations;

pub(crate) struct AgentDef {
    pub(crate) name: Name,
    pub(crate) shape: Shape,
    pub(crate) is_player: bool,
    pub(crate) tags: Vec<Tag>,
    pub(crate) numbers: Vec<NumberDef>,
    /// Their values with no effects.
    pub(crate) plain_numbers: Numbers,
    /// `target`, the declared keys, and then the subtrees' locals.
    pub(crate) keys: Vec<KeyDef>,
    /// How many keys are not locals.
    pub(crate) shared_keys: usize,
    pub(crate) senses: SenseDef,
    pub(crate) weapon: WeaponDef,
    pub(crate) mover: Option<MoverDef>,
    /// Which of the arsenal's it offers.
    pub(crate) upgrades: Vec<u16>,
    pub(crate) tree: Option<Tree>,
}

impl AgentDef {
    pub(crate) fn flies(&self) -> bool {
        self.mover.as_ref().is_some_and(|mover| mover.flies)
    }
}

/// What made a brain leave a branch.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cause {
    Passed(Option<Finding>),
    Lapsed(Option<Finding>),
    TimedOut,
    /// A claim or a permit was lost.
    Closed,
    Halted,
    /// A `goto`, or a handler that did not end at once.
    Jumped,
    Handled,
}

/// The interpreter's state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)] // as for `Agent`
pub(crate) struct Brain {
    /// Whether any task has ever taken a channel or held an effect. If not, exits need not look at those.
    pub(crate) has_held: bool,
    /// The running task, if there is just one and nothing else in the tree needs a turn before this tick.
    pub(super) alone: Option<(u16, Tick)>,
    words: SmallVec<[u32; 10]>,
    pub(crate) board: SmallVec<[Value; 8]>,
    /// The serial number of each game action that is running, and its result if that has come.
    pub(crate) actions: SmallVec<[(u32, Option<bool>); 2]>,
    pub(crate) actions_started: u32,
    /// A bit for each of its tree's sightlines: whether it was clear at the last look, and whether in the cone too.
    pub(crate) sightlines: (u32, u32),
    #[serde(default)]
    pub(crate) subjects: Subjects,
    /// Whether it has taken over since the last think, and so has yet to be told who is in view.
    #[serde(default)]
    pub(super) is_new: bool,
    /// The last tick that had too many jumps.
    pub(super) overflowed: Option<Tick>,
    /// The last abort and the last failed task, with their nodes. They only serve explanations.
    #[serde(skip)]
    pub(crate) change: Option<(u16, Tick, Cause)>,
    #[serde(skip)]
    pub(crate) failure: Option<(u16, Tick, &'static str)>,
}

impl Brain {
    /// Makes it ready to start a tree. It keeps the first `shared` keys.
    pub(crate) fn rebind(&mut self, tree: Option<&Tree>, shared: usize) {
        self.words = smallvec::smallvec![0; tree.map_or(0, |tree| tree.words)];
        self.board.truncate(shared);
        self.board.extend(tree.into_iter().flat_map(|tree| &tree.keys[shared..]).map(|key| key.initial));
        (self.alone, self.change, self.failure, self.sightlines) = (None, None, None, (0, 0));
        self.subjects.clear();
        self.is_new = true;
    }

    /// Whether one from a file has the words and the keys that a tree needs.
    pub(crate) fn fits(&self, tree: Option<&Tree>, shared: &[KeyDef]) -> bool {
        let keys = tree.map_or(shared, |tree| &tree.keys);
        self.words.len() == tree.map_or(0, |tree| tree.words)
            && self.board.len() == keys.len()
            && keys.iter().zip(&self.board).all(|(key, value)| key.initial.same_type(value))
    }

    /// The part of itself that every think reads.
    pub(crate) fn prefetch(&self) {
        prefetch(&self.words);
        prefetch(&self.board);
    }

    /// What did not fit in that.
    pub(crate) fn prefetch_spilled(&self) {
        if self.words.spilled() {
            prefetch(&self.words[..]);
        }
        if self.board.spilled() {
            prefetch(&self.board[..]);
        }
    }

    pub(crate) fn is_running(&self, node: usize) -> bool {
        self.words[node / 32] >> (node % 32) & 1 != 0
    }

    pub(super) fn set_running(&mut self, node: usize, running: bool) {
        let word = &mut self.words[node / 32];
        *word = *word & !(1 << (node % 32)) | u32::from(running) << (node % 32);
    }

    pub(crate) fn read<T: Plain>(&self, word: usize) -> T {
        T::read(&self.words[word..][..T::WORDS])
    }

    pub(crate) fn write<T: Plain>(&mut self, word: usize, value: &T) {
        value.write(&mut self.words[word..][..T::WORDS]);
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
    /// What `controller` comes to: whether it surely runs its definition's tree, and whether what it runs handles events.
    pub(crate) runs_own_tree: bool,
    pub(crate) listens: bool,
    pub(crate) lod: Lod,
    /// Whether the game has paused it. Sleep stops its clock too.
    pub(crate) is_paused: bool,
    /// Whether it has died since the last step, even if it has been revived too.
    pub(crate) has_died: bool,
    #[serde(default)]
    pub(crate) has_own_size: bool,
    /// How many ticks its clock is behind the step's, from pauses.
    pub(crate) lag: u32,
    pub(crate) paused_at: Option<Tick>,
    pub(crate) stunned_until: Tick,
    pub(crate) brain: Brain,
    pub(crate) memory: Memory,
    /// When it may next tell its friends of its target.
    pub(crate) next_tip: Tick,
    pub(crate) aim: Aim,
    pub(crate) weapon: Weapon,
    pub(crate) rng: Rng,
    pub(crate) mover: Mover,
    pub(crate) reservations: Reservations,
    pub(crate) query_state: QueryState,
    /// What `change-weapon` last chose.
    pub(crate) wielded: Option<Tag>,
    pub(crate) controller: Controller,
    /// What the game has asked for since the last step.
    pub(crate) next_controller: Option<Controller>,
    pub(crate) inbox: Vec<BrainEvent>,
    /// How many events have found that full since its last think.
    #[serde(default)]
    pub(crate) dropped: u32,
    pub(crate) muted: Vec<u16>,
}

impl Agent {
    pub(crate) fn new(index: u16, def: &AgentDef, body: &Body, seed: u64) -> Self {
        let attributes = Attributes::new(&def.tags, &def.plain_numbers);
        Self {
            def: index,
            halted: false,
            runs_own_tree: true,
            listens: def.tree.as_ref().is_some_and(|tree| !tree.listeners.is_empty()),
            wielded: None,
            controller: Controller::default(),
            next_controller: None,
            inbox: Vec::new(),
            dropped: 0,
            muted: Vec::new(),
            lod: Lod::Full,
            is_paused: false,
            lag: 0,
            brain: Brain {
                words: smallvec::smallvec![0; def.tree.as_ref().map_or(0, |tree| tree.words)],
                board: def.keys.iter().map(|key| key.initial).collect(),
                ..Brain::default()
            },
            has_died: false,
            has_own_size: (body.shape.radius, body.shape.height) != (def.shape.radius, def.shape.height),
            stunned_until: Tick::default(),
            paused_at: None,
            rng: Rng::new(seed, body.id),
            aim: Aim::at_rest(&def.weapon.aim, body, &attributes.numbers),
            weapon: Weapon::new(&def.weapon),
            memory: Memory::new(&def.senses),
            mover: Mover::default(),
            reservations: Reservations::default(),
            query_state: QueryState::default(),
            next_tip: Tick::default(),
            attributes,
        }
    }

    /// The time on its own clock at this tick of the step.
    pub(crate) fn clock(&self, tick: Tick) -> Tick {
        Tick(self.paused_at.unwrap_or(tick).0 - self.lag)
    }

    pub(crate) fn target(&self) -> Option<ActorId> {
        match self.brain.board[usize::from(Key::TARGET.slot)] {
            Value::Actor(target) => target,
            _ => None,
        }
    }

    /// Its tags as senses filter by them. A player, and an agent that thinks, moves or sees, counts as a `Character`.
    pub(crate) fn tag_mask(&self, def: &AgentDef, body: &Body, arsenal: &Arsenal) -> TagMask {
        let is_character = body.is_player || def.tree.is_some() || def.mover.is_some() || def.senses.sight.is_some();
        self.attributes.tag_mask(arsenal) | if is_character { arsenal.character } else { 0 }
    }

    pub(crate) fn senses<'a>(&'a self, def: &'a AgentDef) -> Senses<'a> {
        Senses { def: &def.senses, numbers: &self.attributes.numbers, keep: self.target() }
    }

    /// Lets `work` change the memory. If that makes it forget the target, the key is cleared.
    pub(crate) fn sense(
        &mut self,
        def: &AgentDef,
        view: &mut View<'_>,
        work: impl FnOnce(&mut Memory, &Senses<'_>, &mut View<'_>),
    ) {
        let keep = self.target();
        let was_contact = keep.filter(|target| self.memory.contact(*target).is_some());
        work(&mut self.memory, &Senses { def: &def.senses, numbers: &self.attributes.numbers, keep }, view);
        let forgotten = was_contact.is_some_and(|target| self.memory.contact(target).is_none());
        if forgotten || keep.is_some_and(|target| view.world.living(target).is_none()) {
            self.brain.board[usize::from(Key::TARGET.slot)] = Value::Actor(None);
            view.wakes_brain = true;
        }
        self.memory.set_lookup_hint(self.aim.target().or(keep));
    }

    /// Splits off the aim and the weapon from what they work with.
    pub(crate) fn arms<'a>(
        &'a mut self,
        def: &'a AgentDef,
        arsenal: &'a Arsenal,
    ) -> (&'a mut Aim, &'a mut Weapon, Shooter<'a>) {
        let Self { aim, weapon, attributes, memory, rng, .. } = self;
        (aim, weapon, Shooter { arsenal, def: &def.weapon, number_defs: &def.numbers, attributes, memory, rng })
    }

    /// Its size when it stands, if the game has given it one in place of its definition's.
    pub(crate) fn own_shape(&self, body: &Body) -> Option<Shape> {
        self.has_own_size.then_some(Shape { height: body.standing_height, ..body.shape })
    }

    pub(crate) fn walker(&self, view: &View<'_>) -> Walker {
        let shape = self.own_shape(view.me);
        Walker { def: self.def, shape, moves: self.mover.moves, avoided_device: None }
    }

    pub(crate) fn loadout<'a>(&'a self, def: &'a AgentDef, arsenal: &'a Arsenal) -> Loadout<'a> {
        Loadout { weapon: &self.weapon, def: &def.weapon, attributes: &self.attributes, arsenal, memory: &self.memory }
    }

    /// The labels of the running branches, outermost first.
    pub(crate) fn states<'a>(&'a self, def: &'a AgentDef) -> impl Iterator<Item = &'a str> {
        let nodes = self.tree(def).into_iter().flat_map(|tree| tree.nodes.iter().enumerate());
        nodes.filter_map(|(at, node)| match &node.op {
            super::Op::State(label) | super::Op::Mode(label) if self.brain.is_running(at) => Some(label.as_str()),
            _ => None,
        })
    }

    /// The middle of its sight cone.
    pub(crate) fn gaze(&self, sight: &SightDef, body: &Body) -> Vec3 {
        if sight.follows_aim { self.aim.barrel(body).forward } else { body.facing }
    }
}
