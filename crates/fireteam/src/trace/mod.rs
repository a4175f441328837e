//! Captures a fight for the replay page, which `fireteam view` makes from it. Start at [`Trace`].

mod battle;
mod capture;
mod numbers;
mod pieces;
mod tape;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use fireteam_kdl::{Format, LoadError, file_error};

use crate::base::id::ActorId;
use crate::collision::Mesh;
pub use crate::host::item::{Item, Shape, Topic};
use crate::host::{Detail, Report, Space, Team, Value};
use numbers::Quantized;
use tape::{Key, Tape, WORLD};

const FORMAT: Format = Format { magic: b"FTTRACE\n", version: 1, noun: "a trace" };
/// Capturing stops at this size.
const MAX_BYTES: usize = 256 << 20;
/// Between the fields of a text.
const FIELD: &str = "\u{1f}";
/// Between the rows of a text.
const ROW: &str = "\u{1e}";

/// The details that need no name before them.
const PLAIN: [&str; 12] =
    ["state", "other", "script", "event", "reason", "result", "reaction", "action", "first", "second", "order", "kind"];

/// The kind of the event that ends a trace which has reached its limit.
const FULL: &str = "trace-full";

/// A [`Trace`] has reached its limit of 256 MiB, and has left out the tick that it was given. What it has is still good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the trace has reached its limit of {} MiB, and takes no more", MAX_BYTES >> 20)]
#[non_exhaustive]
pub struct TraceFull;

/// All that the replay page shows of a fight. Give it the names and the level, and then [`capture`](Self::capture) after
/// each step. That changes no result.
pub struct Trace {
    tape: Tape,
    space: Space,
    names: BTreeMap<ActorId, String>,
    teams: BTreeMap<Team, String>,
    /// The actors of whom more than the body is kept, unless that is everyone.
    followed: Option<BTreeSet<ActorId>>,
    tracks: BTreeMap<ActorId, u32>,
    /// The tracks' names. A name that is used twice gets its actor's handle added.
    taken: BTreeSet<String>,
    /// Whether the last capture was taken, so that there is a tick to add to.
    is_open: bool,
    /// Whether it is of a battle, whose places are tiles.
    is_battle: bool,
    /// How many bytes the trace may have.
    limit: usize,
    last_written: capture::LastWritten,
}

impl Trace {
    /// An empty trace, for a game with this space and this many ticks to a second.
    pub fn new(title: &str, space: Space, tick_rate: u32) -> Self {
        Self::around(Tape::new(title, tick_rate.clamp(1, 1000)), space)
    }

    fn around(tape: Tape, space: Space) -> Self {
        Self {
            tape,
            space,
            names: BTreeMap::new(),
            teams: BTreeMap::new(),
            followed: None,
            tracks: BTreeMap::new(),
            taken: BTreeSet::new(),
            is_open: false,
            is_battle: false,
            limit: MAX_BYTES,
            last_written: Default::default(),
        }
    }

    /// Names an actor, or a battle's unit. Do so before it is first captured.
    pub fn set_name(&mut self, actor: impl Into<ActorId>, name: &str) {
        self.names.insert(actor.into(), name.to_owned());
    }

    /// Names a team. The page uses a name such as `red` for its colour.
    pub fn set_team_name(&mut self, team: Team, name: &str) {
        self.teams.insert(team, name.to_owned());
    }

    /// Gives the level to draw. Give it again after a capture in which it has changed.
    pub fn set_level(&mut self, level: &Mesh) {
        let quantized = Quantized::new(&self.space).points(level.triangles().flatten());
        self.tape.write(Key::new(WORLD, "level", "level", "triangles"), "", None, &quantized.numbers);
    }

    /// Draws a navigation's triangles as the level, if they have changed in play since the last call.
    pub(crate) fn follow_level(&mut self, navigation: &crate::nav::Navigation) {
        if std::mem::replace(&mut self.last_written.edits, navigation.edits_hash()) != self.last_written.edits {
            self.set_level(&navigation.triangles());
        }
    }

    /// Keeps only the bodies of all but those that this has been called for. A large fight needs that.
    pub fn follow(&mut self, actor: impl Into<ActorId>) {
        self.followed.get_or_insert_default().insert(actor.into());
    }

    /// Adds something of the game's own, about an actor or the world, to the tick that was captured last. A box is drawn
    /// solid. Give it again after each capture for as long as it lasts.
    pub fn add(&mut self, actor: impl Into<Option<ActorId>>, item: &Item) {
        if self.is_open {
            let track = self.track(actor.into());
            self.show(track, item);
        }
    }

    /// Adds an actor's health to the tick that was captured last.
    pub fn add_health(&mut self, actor: impl Into<ActorId>, health: f32, full: f32) {
        self.add(actor.into(), &Item::new(Topic::Body, "health", format!("{} of {full}", health.ceil())));
    }

    /// Adds an event of the game's own to the tick that was captured last.
    pub fn add_report(&mut self, report: &Report) {
        self.write_event(report, &[]);
    }

    /// Whether the trace has reached its limit of 256 MiB, and takes no more. A file, or a cut that has the last tick,
    /// says so too.
    pub fn is_full(&self) -> bool {
        self.tape.bytes() >= self.limit || self.tape.has(&Key::new(WORLD, tape::EVENT, FULL, "line"))
    }

    /// The names of all who are in it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tape.track_names()
    }

    /// The times of its first and last ticks, in seconds.
    pub fn span(&self) -> (f64, f64) {
        self.tape.span()
    }

    /// The part between two times. If `only` has any names, only the bodies of the rest are kept.
    #[must_use]
    pub fn cut(&self, from: f64, to: f64, only: &[&str]) -> Self {
        Self::around(self.tape.cut(from, to, only), self.space)
    }

    /// The bytes of a trace file.
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&self.tape.to_bytes())
    }

    /// Reads a trace file, or one of [pieces](Self::take_piece). `name` is what errors call it.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        if bytes.starts_with(pieces::FORMAT.magic) {
            return Self::from_pieces(bytes).map_err(|cause| file_error(name, None, cause));
        }
        let tape = FORMAT.open(bytes).and_then(|body| Tape::from_bytes(body).ok_or(Format::DAMAGED.into()));
        Ok(Self::around(tape.map_err(|cause| file_error(name, None, cause))?, Space::Y_UP))
    }

    /// Starts a tick, unless it is not later than the last, as after a rollback. Returns whether it did.
    fn open(&mut self, tick: u32) -> Result<bool, TraceFull> {
        self.is_open = false;
        if self.is_full() {
            self.mark_full();
            return Err(TraceFull);
        }
        self.is_open = self.tape.advance(tick);
        Ok(self.is_open)
    }

    /// Ends the trace with an event that says why, once.
    fn mark_full(&mut self) {
        let key = Key::new(WORLD, tape::EVENT, FULL, "line");
        if !self.tape.has(&key) {
            self.tape.write(key, "", None, &[]);
        }
    }

    fn name(&self, actor: ActorId) -> String {
        self.names.get(&actor).cloned().unwrap_or_else(|| actor.to_string())
    }

    fn team_name(&self, team: Team) -> String {
        self.teams.get(&team).cloned().unwrap_or_else(|| format!("team {}", team.0))
    }

    fn is_followed(&self, actor: ActorId) -> bool {
        self.followed.as_ref().is_none_or(|followed| followed.contains(&actor))
    }

    fn track(&mut self, actor: Option<ActorId>) -> u32 {
        let Some(actor) = actor else { return WORLD };
        self.tracks.get(&actor).copied().unwrap_or_else(|| {
            if !self.taken.insert(self.name(actor)) {
                self.names.insert(actor, format!("{} ({actor})", self.name(actor)));
            }
            let track = self.tape.add_track(&self.name(actor));
            *self.tracks.entry(actor).or_insert(track)
        })
    }

    /// Writes an item for this tick alone, and returns its slot.
    fn show(&mut self, track: u32, item: &Item) -> u32 {
        let (form, quantized) = Quantized::new(&self.space).shape(item.shape.as_ref());
        let topic = <&str>::from(item.topic);
        let slot = self.tape.write(
            Key::new(track, topic, &item.name, form),
            &item.text,
            item.tick.map(|tick| tick as u32),
            &quantized.numbers,
        );
        self.tape.renew(slot);
        slot
    }

    /// Writes an event, with the line of a shot if it has one.
    fn write_event(&mut self, report: &Report, line: &[[f32; 3]]) {
        if !self.is_open || line.is_empty() && report.actor.is_some_and(|actor| !self.is_followed(actor)) {
            return;
        }
        let words = report.details.iter().filter_map(|(name, detail)| {
            let text = match detail {
                Detail::Text(text) if text.is_empty() => return None,
                Detail::Text(text) => text.to_string(),
                Detail::Value(Value::Bool(flag)) => return flag.then(|| name.to_string()),
                Detail::Value(Value::Actor(actor)) => self.name((*actor)?),
                Detail::Value(Value::Number(number)) if *name == "device" => {
                    return self.last_written.devices.get(*number as usize).cloned();
                }
                Detail::Value(Value::Number(number)) => ((number * 100.0).round() / 100.0).to_string(),
                // Each different text is stored, and a place differs nearly every time.
                Detail::Value(Value::Position(point)) if line.is_empty() => {
                    let [x, y, z] = self.space.point_out(self.space.point_in("", (*point)?).ok()?.round());
                    if self.is_battle { format!("({x}, {z})") } else { format!("({x}, {y}, {z})") }
                }
                Detail::Value(_) => return None,
            };
            Some(if PLAIN.contains(&name.as_str()) || name.ends_with("-at") { text } else { format!("{name} {text}") })
        });
        let text = Vec::from_iter(words).join(" · ");
        let track = self.track(report.actor);
        let numbers = Quantized::new(&self.space).points(line.iter().copied()).numbers;
        self.tape.write(Key::new(track, tape::EVENT, &report.kind, "line"), &text, None, &numbers);
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trace").field("span", &self.span()).field("bytes", &self.tape.bytes()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
