//! The interpreter's state for one agent.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::sightlines::Subjects;
use super::{Finding, KeyDef, Plain, Tree};
use crate::base::cache::prefetch;
use crate::base::time::Tick;
use crate::host::Value;
use crate::perception::SightlineBits;

/// What made a brain leave a branch.
#[derive(Clone, Copy, Debug)]
pub(super) enum Cause {
    Passed(Option<Finding>),
    Lapsed(Option<Finding>),
    TimedOut,
    /// A utility selector has found a better child.
    Outscored,
    /// Its squad has given it another role.
    Reassigned,
    /// A decorator closed, as when a claim or a permit is lost.
    Closed,
    Halted,
    /// A `goto`, or a handler that did not end at once.
    Jumped,
    Handled,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[repr(C)] // what a think reads is together
pub(crate) struct Brain {
    /// Whether any task has ever taken a channel or held an effect. If not, exits need not look at those.
    pub(crate) has_held: bool,
    /// The running task, if there is just one and nothing else in the tree needs a turn before this tick.
    pub(super) alone: Option<(u16, Tick)>,
    words: SmallVec<[u32; 10]>,
    pub(crate) board: SmallVec<[Value; 8]>,
    /// The serial number of each game action that is running, and its result if that has come.
    pub(crate) actions: ThinVec<(u32, Option<bool>)>,
    pub(crate) actions_started: u32,
    /// What the last look found of its tree's sightlines.
    pub(super) sightlines: SightlineBits,
    pub(super) subjects: Subjects,
    /// Whether it has taken over since the last think, and so has yet to be told who is in view.
    pub(super) is_new: bool,
    /// The last tick that had too many jumps.
    pub(super) overflowed: Option<Tick>,
    /// The last abort and the last failed task, with their nodes. They only serve explanations.
    #[serde(skip)]
    pub(super) change: Option<Change>,
    #[serde(skip)]
    pub(super) failure: Option<Failure>,
    /// What an expression read when it caused the last abort.
    #[serde(skip)]
    pub(super) terms: ThinVec<f32>,
}

impl Brain {
    pub(super) fn new(tree: Option<&Tree>, keys: &[KeyDef]) -> Self {
        let words = smallvec::smallvec![0; tree.map_or(0, |tree| tree.words)];
        Self { words, board: keys.iter().map(|key| key.initial).collect(), ..Self::default() }
    }

    /// A new brain to take this one's place, and its buffers. The handles of its actions stay stale.
    pub(super) fn successor(&mut self, tree: Option<&Tree>, keys: &[KeyDef]) -> Self {
        let mut words = std::mem::take(&mut self.words);
        words.clear();
        words.resize(tree.map_or(0, |tree| tree.words), 0);
        let mut board = std::mem::take(&mut self.board);
        board.clear();
        board.extend(keys.iter().map(|key| key.initial));
        Self { words, board, actions_started: self.actions_started, ..Self::default() }
    }

    pub(super) fn forget_sightlines(&mut self) {
        self.sightlines = SightlineBits::default();
        self.subjects.clear();
    }

    /// Makes it ready to start a tree. It keeps the first `shared` keys.
    pub(crate) fn rebind(&mut self, tree: Option<&Tree>, shared: usize) {
        self.words = smallvec::smallvec![0; tree.map_or(0, |tree| tree.words)];
        self.board.truncate(shared);
        self.board.extend(tree.into_iter().flat_map(|tree| &tree.keys[shared..]).map(|key| key.initial));
        self.alone = None;
        self.change = None;
        self.failure = None;
        self.forget_sightlines();
        self.is_new = true;
    }

    /// Whether one from a file has the words and the keys that a tree needs.
    pub(crate) fn fits(&self, tree: Option<&Tree>, shared: &[KeyDef]) -> bool {
        let keys = tree.map_or(shared, |tree| &tree.keys);
        self.words.len() == tree.map_or(0, |tree| tree.words)
            && self.board.len() == keys.len()
            && keys.iter().zip(&self.board).all(|(key, value)| key.initial.same_type(value))
    }

    /// Prefetches the part that every think reads.
    pub(crate) fn prefetch(&self) {
        prefetch(&self.words);
        prefetch(&self.board);
    }

    /// Prefetches the words and the keys that did not fit in place.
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

/// A branch that was aborted.
#[derive(Clone, Copy, Debug)]
pub(super) struct Change {
    /// The node that caused it.
    pub(super) by: u16,
    pub(super) tick: Tick,
    pub(super) cause: Cause,
}

/// A task that failed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failure {
    pub(super) node: u16,
    pub(super) tick: Tick,
    pub(super) reason: &'static str,
}
