//! `fireteam replay`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use fireteam::record::{Recording, Replay, ReplayError};
use fireteam::tactics::BattleDef;
use fireteam::{ActorId, Ai, EventKind, Library};
use fireteam_kdl::printable;
use fireteam_sim::{Log, Sighting};

use crate::args::ReplayArgs;
use crate::output::{self, LogFile, Outputs};
use crate::terminal::{self, shown};
use crate::{Failure, Outcome, page};

/// Without `--log`, no more stored events than this are printed.
const MAX_LINES: usize = 200;
const MAX_NAMES: usize = 20;

/// A summary of what an agent did.
#[derive(Default)]
struct Summary {
    /// When it first noticed anyone.
    noticed: Option<f64>,
    shots: usize,
    /// When it first died.
    died: Option<f64>,
}

impl Summary {
    fn update(all: &mut BTreeMap<ActorId, Self>, ai: &Ai, time: f64) {
        for agent in ai.actors().filter(|actor| matches!(ai.definition(*actor), Ok(Some(_)))) {
            let own = all.entry(agent).or_default();
            own.noticed = own.noticed.or_else(|| ai.contacts(agent).ok()?.next().map(|_| time));
            own.died = own.died.or((ai.is_alive(agent) == Ok(false)).then_some(time));
        }
        for event in ai.events().iter().filter(|event| matches!(event.kind, EventKind::Fired(_))) {
            all.entry(event.actor).or_default().shots += 1;
        }
    }
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.noticed {
            Some(time) => write!(f, "first contact at {time:.1} s; shots: {}", self.shots),
            None => write!(f, "no contact; shots: {}", self.shots),
        }?;
        self.died.map_or(Ok(()), |time| write!(f, "; died at {time:.1} s"))
    }
}

/// Everyone's name, or else their handle.
struct Names(BTreeMap<ActorId, String>);

impl Names {
    fn learn(&mut self, recording: &Recording, actors: impl Iterator<Item = ActorId>) {
        for actor in actors {
            self.0.entry(actor).or_insert_with(|| recording.name(actor).map_or(actor.to_string(), str::to_owned));
        }
    }

    fn of(&self, actor: ActorId) -> &str {
        self.0.get(&actor).map_or("", String::as_str)
    }

    /// A line that says who there is to ask about.
    fn list(&self, summaries: &BTreeMap<ActorId, Summary>) -> String {
        let entry = |(actor, name): (&ActorId, &String)| {
            summaries
                .get(actor)
                .map_or(printable(name).to_string(), |summary| format!("{} ({summary})", printable(name)))
        };
        let listed = Vec::from_iter(self.0.iter().take(MAX_NAMES).map(entry)).join(", ");
        let more =
            if self.0.len() > MAX_NAMES { format!(" and {} more", self.0.len() - MAX_NAMES) } else { String::new() };
        format!(
            "In it: {listed}{more}.\n`--explain NAME@SECONDS` says what one is doing, and `--html FILE` shows it all.\n"
        )
    }
}

pub(crate) fn warn_if_full(path: &Path, recording: &Recording) {
    if recording.is_full() {
        let last_tick = recording.events().last().map_or(0, |(tick, _)| tick);
        let end = last_tick as f64 / f64::from(recording.tick_rate());
        terminal::warn(&format!(
            "{}: the recording reached its limit at {end:.1} s, and has nothing later",
            shown(path)
        ));
    }
}

pub(crate) fn replay(args: &ReplayArgs) -> Outcome {
    let path = args.recording.as_path();
    let file = shown(&args.recording);
    let mut outputs = Outputs::new([path.to_owned()]);
    let log = outputs.add_if_given(args.log.as_deref(), "log")?;
    let page = outputs.add_if_given(args.html.as_deref(), "page")?;
    let recording = Recording::from_bytes(&file, &output::read(path)?)?;
    warn_if_full(path, &recording);
    let mut log = LogFile::create(log.as_ref())?;
    let mut names = Names(BTreeMap::new());
    let mut replay = match recording.replay(Library::builder(), BattleDef::default()) {
        Ok(replay) => replay,
        Err(ReplayError::Damaged) => return Err(format!("{file}: {}", ReplayError::Damaged).into()),
        Err(error) => {
            let text = stored_events(&recording, log)?;
            terminal::tell(format_args!(
                "warning: {file} cannot be played again, so these are its stored events: {error}"
            ));
            return crate::judged(
                text,
                args.html.as_ref().map(|_| "A page needs it to be played again.".to_owned()).as_slice(),
            );
        }
    };
    let mut trace = args.html.as_ref().map(|_| replay.trace(&path.file_name().unwrap_or_default().to_string_lossy()));
    let time = |replay: &Replay<'_>| replay.tick() as f64 / f64::from(recording.tick_rate());
    let start = time(&replay);
    let mut fault = None;
    let mut questions = args.explain.clone();
    let mut answers = String::new();
    let mut summaries = BTreeMap::new();
    loop {
        if let Some(trace) = &mut trace {
            // The replay goes on when its trace is full. Writing the page warns of that.
            _ = replay.capture(trace);
        }
        let units = replay
            .battle()
            .iter()
            .flat_map(|battle| battle.field().units)
            .map(|unit| unit.id.into())
            .collect::<Vec<_>>();
        names.learn(&recording, replay.ai().actors().chain(units));
        Summary::update(&mut summaries, replay.ai(), time(&replay));
        if time(&replay) > start {
            log.write(|out| log_tick(&replay, time(&replay), &names, out))?;
        }
        questions.retain(|(name, when)| {
            let is_due = *when <= time(&replay) + 1e-9;
            if is_due && let Some(answer) = explain(&replay, name, &names) {
                answers += &format!("At {:.2} s, {answer}\n\n", time(&replay));
                return false;
            }
            true
        });
        if fault.is_some() {
            break;
        }
        match replay.step() {
            Ok(true) => {}
            Ok(false) => break,
            Err(error) => fault = Some(error),
        }
    }
    log.write(|out| Log::new(out, time(&replay), &|_| "").end(replay.state_hash(), None))?;
    log.commit()?;
    let verdict = if fault.is_some() { "" } else { ", as it was recorded on every tick" };
    let mut text = format!(
        "{answers}{file}: played from {start:.2} s to {:.2} s{verdict}\n{}Final state {:016x}\n",
        time(&replay),
        names.list(&summaries),
        replay.state_hash()
    );
    if let Some((page, trace)) = page.zip(trace) {
        text += &page::write(&page, &[args.cut.apply(&trace)?])?;
    }
    let complaint = fault.map(|fault| match fault {
        ReplayError::Diverged { actor: Some(actor), .. } => {
            format!("{file}: {fault}, in {}", printable(names.of(actor)))
        }
        fault => format!("{file}: {fault}"),
    });
    let unanswered = questions.iter().map(|(name, when)| {
        let known = names.0.values().map(String::as_str);
        match names.0.iter().find(|(_, known)| *known == name) {
            Some((actor, _)) if summaries.contains_key(actor) => {
                format!("--explain: the recording does not have `{name}` at {when} s or later")
            }
            Some(_) => format!("--explain: `{name}` has no brain to explain: it is a player or a battle's unit"),
            None => format!("--explain: the recording has no agent `{name}`{}", fireteam_kdl::hint(name, known)),
        }
    });
    crate::judged(text, &Vec::from_iter(complaint.into_iter().chain(unanswered)))
}

fn explain(replay: &Replay<'_>, name: &str, names: &Names) -> Option<fireteam::Explanation> {
    let mut agents = replay.ai().actors().filter(|actor| names.of(*actor) == name);
    agents.find_map(|agent| replay.ai().explain_with_names(agent, |actor| names.of(actor).to_owned()).ok())
}

fn log_tick(replay: &Replay<'_>, time: f64, names: &Names, out: impl Write) -> io::Result<()> {
    let name = |actor| names.of(actor);
    let mut log = Log::new(out, time, &name);
    let units = replay.battle().into_iter().flat_map(|battle| battle.field().units);
    let units = units.map(|unit| Sighting::new(name(unit.id.into()), unit.tile.into()));
    log.tick(&Vec::from_iter(replay.ai().actors().map(|actor| log.sighting(replay.ai(), actor)).chain(units)))?;
    replay.reports().try_for_each(|report| log.report(&report))
}

/// Writes all of a recording's stored events to the log, and returns the first of them.
fn stored_events(recording: &Recording, mut log: LogFile<'_>) -> Result<String, Failure> {
    let mut names = Names(BTreeMap::new());
    let mut first = Vec::new();
    let mut count = 0;
    for (tick, report) in recording.events() {
        let others = report.details.iter().filter_map(|(_, detail)| match detail {
            fireteam::Detail::Value(fireteam::Value::Actor(actor)) => *actor,
            _ => None,
        });
        names.learn(recording, others.chain(report.actor));
        let name = |actor| names.of(actor);
        let time = tick as f64 / f64::from(recording.tick_rate());
        log.write(|out| Log::new(out, time, &name).report(&report))?;
        if count < MAX_LINES {
            Log::new(&mut first, time, &name).report(&report)?;
        }
        count += 1;
    }
    log.commit()?;
    Ok(format!("{}{count} events. `--log FILE` keeps them all.\n", String::from_utf8_lossy(&first)))
}
