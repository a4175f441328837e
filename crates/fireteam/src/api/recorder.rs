//! Writes commands and events to a tape while an [`Ai`] is recording.

use std::sync::Arc;

use super::{Ai, Command, Tape};
use crate::base::error::Error;
use crate::base::hash::{encode, hash};
use crate::base::id::ActorId;
use crate::defs::Sources;
use crate::host::Hit;
use crate::nav::Navigation;
use crate::persist::{self, WithNavigation};
use crate::world::Engine;

pub(super) struct Recorder {
    pub(super) tape: Tape,
    /// What the library was when the recording began.
    sources: Arc<Sources>,
    /// While the game may be editing the navigation: how that was before.
    unedited: Option<Arc<Navigation>>,
}

fn navigation(engine: &Engine) -> Option<&Navigation> {
    engine.state.features.movement.navigation().map(Arc::as_ref)
}

fn push_navigation_since(tape: &mut Tape, before: Option<&Navigation>, engine: &Engine) {
    let now = navigation(engine);
    if now.map(std::ptr::from_ref) == before.map(std::ptr::from_ref) {
        return;
    }
    let tick = engine.state.tick.0;
    match now.zip(before).and_then(|(now, before)| now.change_since(before)) {
        Some(change) => tape.push(tick, &Command::ChangeNavigation(&encode(&change))),
        None => tape.push(tick, &Command::SwapNavigation(now.map(Navigation::to_recording).as_deref())),
    }
}

impl Recorder {
    #[cold]
    pub(super) fn record(&mut self, command: &Command<'_>, engine: &Engine) {
        if !self.tape.is_full() {
            self.record_edits(engine);
            self.tape.push(engine.state.tick.0, command);
        }
    }

    /// Keeps the navigation as it is, so that the edits which the game is about to make can be worked out afterwards.
    pub(super) fn expect_edits(&mut self, engine: &Engine) {
        if self.unedited.is_none() {
            self.unedited = engine.state.features.movement.navigation().cloned();
        }
    }

    /// Records the edits that the game has made through `navigation_mut` since the last command.
    pub(super) fn record_edits(&mut self, engine: &Engine) {
        if let Some(before) = self.unedited.take() {
            self.record_navigation_since(Some(&before), engine);
        }
    }

    pub(super) fn record_navigation_since(&mut self, before: Option<&Navigation>, engine: &Engine) {
        push_navigation_since(&mut self.tape, before, engine);
    }

    /// Records the whole state, with what a save leaves out that bears on which casts are asked for.
    pub(super) fn record_state(&mut self, engine: &Engine) {
        self.record(&Command::Restore(&persist::save(engine, WithNavigation::No)), engine);
        for actor in engine.actors().filter(|actor| engine.state.pages.agent(actor.slot()).query_state.kept.is_some()) {
            self.record(&Command::KeepCandidates(actor, true), engine);
        }
    }

    pub(super) fn record_hits(&mut self, hits: &[Option<Hit>], engine: &Engine) {
        let bits = hits.chunks(8).map(|eight| eight.iter().rfold(0, |bits, hit| bits << 1 | u8::from(hit.is_some())));
        self.record(&Command::Hits(&Vec::from_iter(bits)), engine);
    }

    pub(super) fn record_end_of_step(&mut self, engine: &Engine) {
        let actors = actor_hashes(engine).map(|(_, hash)| hash).collect();
        self.record(&Command::StepDone(hash(&engine.state), actors), engine);
        self.record_events(engine);
    }

    pub(super) fn record_events(&mut self, engine: &Engine) {
        for event in &engine.scratch.events {
            self.tape.push_event(engine.state.tick.0, &event.report());
        }
    }
}

fn actor_hashes(engine: &Engine) -> impl Iterator<Item = (ActorId, u16)> {
    engine.state.bodies.iter().map(|body| (body.id, hash(&(body, engine.state.pages.agent(body.id.slot()))) as u16))
}

impl Ai {
    /// Starts to record, in place of any recording that is under way. That changes no result.
    pub fn start_recording(&mut self) -> Result<(), Error> {
        let engine = self.engine();
        engine.check_between_steps()?;
        let mut recorder =
            Recorder { tape: Tape::default(), sources: engine.library.0.sources.clone(), unedited: None };
        if let Some(navigation) = navigation(engine) {
            recorder.record(&Command::SetNavigation(&navigation.to_recording()), engine);
        }
        recorder.record_state(engine);
        self.recorder = Some(recorder);
        Ok(())
    }

    /// Whether it is keeping a [`Recording`](crate::record::Recording).
    #[inline]
    pub fn is_recording(&self) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| !recorder.tape.is_full())
    }

    /// Whether its recording has stopped at the limit of 768 MiB. To go on, [stop](Self::stop_recording) that one and start
    /// another.
    pub fn is_recording_full(&self) -> bool {
        self.recorder.as_ref().is_some_and(|recorder| recorder.tape.is_full())
    }

    pub(crate) fn copy_tape(&self) -> Option<(Arc<Sources>, Tape)> {
        let recorder = self.recorder.as_ref()?;
        let mut tape = recorder.tape.clone();
        if let Some(before) = &recorder.unedited {
            push_navigation_since(&mut tape, Some(before), self.engine());
        }
        Some((recorder.sources.clone(), tape))
    }

    /// Stops recording, and gives the definitions that it began with and the tape.
    pub(crate) fn take_tape(&mut self) -> Option<(Arc<Sources>, Tape)> {
        self.with_recorder(Recorder::record_edits);
        self.recorder.take().map(|recorder| (recorder.sources, recorder.tape))
    }

    /// A little of the hash of each actor, which tells who has diverged.
    pub(crate) fn actor_hashes(&self) -> impl Iterator<Item = (ActorId, u16)> {
        actor_hashes(self.engine())
    }

    /// Replays a [`SwapNavigation`](Command::SwapNavigation) or a [`ChangeNavigation`](Command::ChangeNavigation).
    pub(crate) fn swap_navigation(&mut self, navigation: Option<Navigation>) {
        let Engine { state, scratch, .. } = self.engine_for_bulk_change();
        state.features.movement.swap_navigation(navigation.map(Arc::new), &mut scratch.features.movement);
    }

    /// Replays a [`Restore`](Command::Restore). It is `None` if that makes no sense.
    pub(crate) fn restore_saved(&mut self, bytes: &[u8]) -> Option<()> {
        persist::open_exactly(self.engine(), bytes)?.install(self.engine_for_bulk_change());
        Some(())
    }
}
