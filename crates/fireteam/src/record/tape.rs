//! The calls and the events of a recording, as bytes, up to a limit.

use serde::{Deserialize, Serialize};

use crate::Report;
use crate::ai::input::Input;
use crate::base::hash::encode;

/// A recording takes no more steps once it has this many bytes. The rest of a file's 1 GiB is for the step that is under
/// way, the level and the definitions.
const MAX_BYTES: usize = 768 << 20;

/// The last event of a recording that has reached its limit.
fn full_report() -> Report {
    Report::new(None, "recording-full")
}

/// Both lists are runs of postcard.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tape {
    /// Each is a tick and a `Report`. This layout is kept in every version.
    pub(super) events: Vec<u8>,
    pub(super) inputs: Vec<u8>,
    /// How many bytes it may have.
    #[serde(skip)]
    limit: usize,
    #[serde(skip)]
    is_full: bool,
    /// While the game may be editing the navigation: how that was before.
    #[serde(skip)]
    pub(crate) unedited: Option<std::sync::Arc<crate::nav::Navigation>>,
}

impl Default for Tape {
    fn default() -> Self {
        Self { events: Vec::new(), inputs: Vec::new(), limit: MAX_BYTES, is_full: false, unedited: None }
    }
}

impl Tape {
    /// Whether it has reached its limit, and takes no more.
    pub(crate) fn is_full(&self) -> bool {
        self.is_full
    }

    /// Works out whether a tape from a file had reached its limit. In behaviour version 1, only its length says so.
    pub(super) fn reopen(&mut self) {
        self.limit = MAX_BYTES;
        self.is_full = self.events.ends_with(&encode(&full_report())) || self.bytes() > MAX_BYTES;
    }

    fn bytes(&self) -> usize {
        self.events.len() + self.inputs.len()
    }

    /// Closes the tape after `tick` if `more` bytes would take it past its limit.
    pub(super) fn close_unless_room(&mut self, more: usize, tick: u32) {
        if self.bytes() + more > self.limit {
            self.push_event(tick, &full_report());
            self.is_full = true;
        }
    }

    /// Adds an input if there is room. A step that has begun always has room, so that a tape ends between steps.
    pub(crate) fn push(&mut self, tick: u32, input: &Input<'_>) {
        let bytes = encode(input);
        if !matches!(input, Input::Hits(..) | Input::Done(..)) {
            self.close_unless_room(bytes.len(), tick);
        }
        if !self.is_full {
            self.inputs.extend(bytes);
        }
    }

    pub(crate) fn push_event(&mut self, tick: u32, report: &Report) {
        if !self.is_full {
            self.events.extend(encode(&(tick, report)));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::record::Recording;
    use crate::tactics::{Battle, BattleDef, Map};
    use crate::{ActorDef, Ai, AiDef, Level, Library, Team};

    fn through_a_file(recording: &Recording) -> Recording {
        Recording::from_bytes("", &recording.to_bytes()).unwrap()
    }

    #[test]
    fn a_full_recording_ends_between_steps_and_says_so_before_and_after_it_is_saved() {
        let library = Library::builder().presets().build().unwrap();
        // The limit falls in every part of a step.
        for room in 1000..1100 {
            let mut ai = Ai::new(library.clone(), AiDef::default());
            ai.add_agent("turret", ActorDef::new(Team(0))).unwrap();
            ai.add_actor(ActorDef::new(Team(1)).at([0.0, 0.0, -5.0])).unwrap();
            ai.start_recording().unwrap();
            let tape = ai.tape.as_mut().unwrap();
            tape.limit = tape.bytes() + room;
            let mut hashes = vec![ai.state_hash()];
            for _ in 0..200 {
                ai.step(&mut Level::default());
                hashes.push(ai.state_hash());
            }
            assert!(ai.is_recording_full() && !ai.is_recording());

            let recording = ai.stop_recording().unwrap();
            assert!(recording.is_full() && !ai.is_recording_full());
            let recording = through_a_file(&recording);
            assert!(recording.is_full());
            let (last_tick, last) = recording.events().last().unwrap();
            assert_eq!(last.kind, "recording-full");
            let mut replay = recording.replay(Library::builder(), BattleDef::default()).unwrap();
            while replay.step().unwrap() {}
            assert_eq!((replay.tick(), replay.state_hash()), (last_tick, hashes[last_tick as usize]));
        }
    }

    #[test]
    fn the_recording_of_a_battle_has_the_same_limit() {
        let library = Library::builder().presets().build().unwrap();
        let mut battle = Battle::new(library, Map::parse(["..*.."]).unwrap(), BattleDef::default());
        let mut recording = Recording::of_battle(&battle, 4);
        assert!(!through_a_file(&recording).is_full());
        recording.0.tape.limit = 0;
        recording.step_battle(&mut battle);
        assert!(through_a_file(&recording).is_full());
    }
}
