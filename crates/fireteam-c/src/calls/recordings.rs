//! Recordings, which play a fight again, and traces, which the replay page shows.

use fireteam::tactics::BattleDef;
use fireteam::trace::{Item, Topic};
use fireteam::{ActorId, Team};

use super::Ai;
use super::brains::Value;
use super::debugging::Shape;
use super::levels::Mesh;
use super::library::Library;
use crate::boundary::{Fault, FtResult, List, Outcome};

/// All that the game said to an AI, from which `fireteam replay` plays the fight again.
pub type Recording = fireteam::record::Recording;

/// All that the replay page shows of a fight. `fireteam view` opens its file.
#[doc(alias = "FightTrace")]
pub type Trace = kept::Trace;

/// An event of the game's own, such as a player's shot or a death, for a recording or a trace.
pub type Report = fireteam::Report;

pub(super) mod kept {
    pub struct Trace {
        pub(crate) trace: fireteam::trace::Trace,
        /// Pieces that have been taken, and did not fit the caller's buffer.
        pub(super) pieces: Vec<u8>,
        /// Whether anything has been captured since those were taken.
        pub(super) has_more: bool,
    }

    impl From<fireteam::trace::Trace> for Trace {
        fn from(trace: fireteam::trace::Trace) -> Self {
            Self { trace, pieces: Vec::new(), has_more: false }
        }
    }
}

/// Makes a report of a kind such as `died`, with no details yet.
pub fn report_create(kind: &str, actor: Option<ActorId>) -> Outcome<Report> {
    Ok(Report::new(actor, kind))
}

/// Adds a detail that is text.
#[doc(alias = "Add")]
pub fn report_add_text(report: &mut Report, name: &str, words: &str) -> Outcome {
    *report = report.clone().with(name, words);
    Ok(())
}

/// Adds a detail that is not text.
#[doc(alias = "Add")]
pub fn report_add_value(report: &mut Report, name: &str, value: Value) -> Outcome {
    *report = report.clone().with(name, fireteam::Value::from(value));
    Ok(())
}

/// Starts to record, in place of any recording that is under way. That changes no result.
pub fn ai_start_recording(ai: &mut Ai) -> Outcome {
    Ok(ai.start_recording()?)
}

/// Whether it is recording.
pub fn ai_is_recording(ai: &Ai) -> Outcome<bool> {
    Ok(ai.is_recording())
}

/// Whether its recording has stopped at the limit of 768 MiB.
pub fn ai_is_recording_full(ai: &Ai) -> Outcome<bool> {
    Ok(ai.is_recording_full())
}

/// Puts an event of the game's own in the recording.
pub fn ai_record_report(ai: &mut Ai, report: &Report) -> Outcome {
    Ok(ai.record_report(report)?)
}

/// Puts an actor's health in the recording. Call it when that changes.
pub fn ai_record_health(ai: &mut Ai, actor: ActorId, health: f32, full: f32) -> Outcome {
    Ok(ai.record_health(actor, health, full)?)
}

fn not_recording() -> Fault {
    crate::boundary::invalid("ai", "it is not recording")
}

/// A copy of what has been recorded so far. The recording goes on.
pub fn ai_copy_recording(ai: &Ai) -> Outcome<Recording> {
    ai.recording().ok_or_else(not_recording)
}

/// Stops, and gives the recording.
pub fn ai_stop_recording(ai: &mut Ai) -> Outcome<Recording> {
    ai.stop_recording().ok_or_else(not_recording)
}

/// The bytes of a recording's file.
#[doc(alias = "Save")]
pub fn recording_bytes(recording: &Recording, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&recording.to_bytes())
}

/// Reads a recording's file.
pub fn recording_load(bytes: &[u8]) -> Outcome<Recording> {
    Ok(Recording::from_bytes("the recording", bytes)?)
}

/// Whether it reached its limit, so that it lacks the end of the fight.
pub fn recording_is_full(recording: &Recording) -> Outcome<bool> {
    Ok(recording.is_full())
}

/// Names an actor, for the replay page.
pub fn recording_set_name(recording: &mut Recording, actor: ActorId, name: &str) -> Outcome {
    recording.set_name(actor, name);
    Ok(())
}

/// Names a team. The page uses a name such as `red` for its colour.
pub fn recording_set_team_name(recording: &mut Recording, team: Team, name: &str) -> Outcome {
    recording.set_team_name(team, name);
    Ok(())
}

/// Adds the level, for the replay page. Without it, that shows what the navigation was baked from.
pub fn recording_set_level(recording: &mut Recording, mesh: &Mesh) -> Outcome {
    recording.set_level(mesh);
    Ok(())
}

/// Plays it again, and gives the trace. It is refused, with the tick, if the fight does not go as it was recorded.
pub fn recording_replay(recording: &Recording, title: &str) -> Outcome<Trace> {
    let refused = |error: fireteam::record::ReplayError| Fault(FtResult::BadFile, error.to_string());
    let mut replay = recording.replay(Library::builder(), BattleDef::default()).map_err(refused)?;
    let mut trace = replay.trace(title);
    loop {
        replay.capture(&mut trace)?;
        if !replay.step().map_err(refused)? {
            return Ok(trace.into());
        }
    }
}

/// Makes an empty trace of an AI.
pub fn trace_create(ai: &Ai, title: &str) -> Outcome<Trace> {
    Ok(fireteam::trace::Trace::new(title, ai.space(), ai.tick_rate()).into())
}

/// Takes in the AI as it is, with the last step's events. Call it once before the first step too.
pub fn trace_capture(trace: &mut Trace, ai: &mut Ai) -> Outcome {
    trace.has_more = true;
    Ok(trace.trace.capture(ai)?)
}

/// Names an actor. Do so before it is first captured.
pub fn trace_set_name(trace: &mut Trace, actor: ActorId, name: &str) -> Outcome {
    trace.trace.set_name(actor, name);
    Ok(())
}

/// Names a team. The page uses a name such as `red` for its colour.
pub fn trace_set_team_name(trace: &mut Trace, team: Team, name: &str) -> Outcome {
    trace.trace.set_team_name(team, name);
    Ok(())
}

/// Gives the level to draw.
pub fn trace_set_level(trace: &mut Trace, mesh: &Mesh) -> Outcome {
    trace.trace.set_level(mesh);
    Ok(())
}

/// Keeps only the bodies of all but those that this has been called for. A large fight needs that.
pub fn trace_follow(trace: &mut Trace, actor: ActorId) -> Outcome {
    trace.trace.follow(actor);
    Ok(())
}

/// Adds something of the game's own, about an actor or the world, to the tick that was captured last.
pub fn trace_add(
    trace: &mut Trace,
    topic: Topic,
    name: &str,
    words: &str,
    shape: Shape,
    actor: Option<ActorId>,
) -> Outcome {
    let item = Option::from(shape).into_iter().fold(Item::new(topic, name, words), Item::shape);
    trace.trace.add(actor, &item);
    Ok(())
}

/// Adds an actor's health to the tick that was captured last.
pub fn trace_add_health(trace: &mut Trace, actor: ActorId, health: f32, full: f32) -> Outcome {
    trace.trace.add_health(actor, health, full);
    Ok(())
}

/// Adds an event of the game's own to the tick that was captured last.
pub fn trace_add_report(trace: &mut Trace, report: &Report) -> Outcome {
    trace.trace.add_report(report);
    Ok(())
}

/// Whether it has reached its limit of 256 MiB, and takes no more.
pub fn trace_is_full(trace: &Trace) -> Outcome<bool> {
    Ok(trace.trace.is_full())
}

/// The part between two times.
pub fn trace_cut(trace: &Trace, from: f64, to: f64) -> Outcome<Trace> {
    Ok(trace.trace.cut(from, to, &[]).into())
}

/// The bytes of a trace file.
pub fn trace_save(trace: &Trace, bytes: List<u8>) -> Outcome {
    bytes.fill_bytes(&trace.trace.to_bytes())
}

/// All that has been captured since the last call. Add each piece to the end of one file, and `fireteam view --follow` shows
/// the fight as that grows.
pub fn trace_take_piece(trace: &mut Trace, bytes: List<u8>) -> Outcome {
    let Trace { trace, pieces, has_more } = trace;
    if std::mem::take(has_more) || pieces.is_empty() {
        pieces.extend(trace.take_piece());
    }
    bytes.fill_bytes(pieces)?;
    pieces.clear();
    Ok(())
}
