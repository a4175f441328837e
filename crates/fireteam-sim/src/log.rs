//! The log: a line of JSON for each tick and for each thing that happened in it.

use std::io::{self, Write};

use fireteam::{ActorId, Ai, Detail, Report, Value};
use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::ser::Formatter;

use crate::World;

/// Writes the lines of a log.
#[doc(hidden)] // for the program, and not promised
pub struct Log<'a, W> {
    out: W,
    time: f64,
    name: &'a dyn Fn(ActorId) -> &'a str,
}

/// One actor in a `tick` line.
#[derive(Clone, Copy, Debug, Serialize)]
#[doc(hidden)] // for the program, and not promised
pub struct Sighting<'a> {
    name: &'a str,
    pos: [f32; 3],
    #[serde(flatten)]
    agent: Option<AgentStatus<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    health: Option<f32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    crouched: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct AgentStatus<'a> {
    aim: [f32; 3],
    state: &'a str,
    target: Option<&'a str>,
}

impl<'a> Sighting<'a> {
    /// An actor that is not an agent.
    pub fn new(name: &'a str, position: [f32; 3]) -> Self {
        Self { name, pos: position, agent: None, health: None, crouched: false }
    }

    /// Adds an agent's aim and state.
    #[must_use]
    pub fn aiming(self, aim: [f32; 3], state: &'a str) -> Self {
        Self { agent: Some(AgentStatus { aim, state, target: None }), ..self }
    }
}

/// Compact JSON that is safe to show in a terminal. JSON itself escapes only the ASCII control characters.
struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, c)) = text.char_indices().find(|(_, c)| fireteam_kdl::needs_escape(*c)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(c))?;
            text = &text[at + c.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

#[derive(Serialize)]
struct Tick<'a> {
    r#type: &'static str,
    actors: &'a [Sighting<'a>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    projectiles: &'a [[f32; 3]],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    devices: &'a [[[f32; 3]; 2]],
    time: f64,
}

impl<'a, W: Write> Log<'a, W> {
    /// For the lines of one moment. `name` names any actor.
    pub fn new(out: W, time: f64, name: &'a dyn Fn(ActorId) -> &'a str) -> Self {
        Self { out, time, name }
    }

    /// An actor as the AI has it.
    pub fn sighting(&self, ai: &'a Ai, actor: ActorId) -> Sighting<'a> {
        let agent = || {
            let state = if ai.is_alive(actor).ok()? { ai.states(actor).ok()?.next().unwrap_or("") } else { "dead" };
            Some(AgentStatus { aim: ai.intent(actor).ok()?.aim, state, target: ai.target(actor).ok()?.map(self.name) })
        };
        Sighting { agent: agent(), ..Sighting::new((self.name)(actor), ai.position(actor).unwrap_or_default()) }
    }

    /// Writes a `tick` line.
    pub fn tick(&mut self, actors: &[Sighting<'_>]) -> io::Result<()> {
        self.tick_with(actors, &[], &[])
    }

    fn tick_with(
        &mut self,
        actors: &[Sighting<'_>],
        projectiles: &[[f32; 3]],
        devices: &[[[f32; 3]; 2]],
    ) -> io::Result<()> {
        let tick = Tick { r#type: "tick", actors, projectiles, devices, time: self.time };
        tick.serialize(&mut serde_json::Serializer::with_formatter(&mut self.out, Escaping))?;
        self.out.write_all(b"\n")
    }

    /// Writes an event's line.
    pub fn report(&mut self, report: &Report) -> io::Result<()> {
        let mut json = serde_json::Serializer::with_formatter(&mut self.out, Escaping);
        let mut line = json.serialize_map(None)?;
        line.serialize_entry("type", &report.kind)?;
        if let Some(actor) = report.actor {
            line.serialize_entry("actor", (self.name)(actor))?;
        }
        for (name, detail) in &report.details {
            match detail {
                Detail::Text(text) => line.serialize_entry(name, text),
                Detail::Value(Value::Bool(flag)) => line.serialize_entry(name, flag),
                Detail::Value(Value::Number(number)) => line.serialize_entry(name, number),
                Detail::Value(Value::Actor(actor)) => line.serialize_entry(name, &actor.map(self.name)),
                Detail::Value(Value::Position(point)) => line.serialize_entry(name, point),
                _ => Ok(()),
            }?;
        }
        line.serialize_entry("time", &self.time)?;
        line.end()?;
        self.out.write_all(b"\n")
    }

    /// Writes the last line.
    pub fn end(&mut self, hash: u64, winner: Option<&str>) -> io::Result<()> {
        let mut end = Report::new(None, "end").with("hash", format!("{hash:016x}").as_str());
        if let Some(winner) = winner {
            end = end.with("winner", winner);
        }
        self.report(&end)
    }
}

impl World<'_> {
    /// Writes the last tick's lines of the log: the world after it, and then its events.
    pub fn log_tick(&self, out: &mut impl Write) -> io::Result<()> {
        let name = |actor| self.name_of(actor);
        let mut log = Log::new(out, self.time(), &name);
        let actors = Vec::from_iter(self.characters().iter().map(|character| Sighting {
            pos: character.position,
            health: character.health,
            crouched: character.crouched_from.is_some()
                || character.controller.as_ref().is_some_and(|own| character.height < own.standing_height),
            ..log.sighting(self.ai(), character.actor)
        }));
        let projectiles = Vec::from_iter(self.projectiles.iter().map(|projectile| projectile.position.into()));
        log.tick_with(
            &actors,
            &projectiles,
            &Vec::from_iter(self.device_boxes.iter().map(|solid| solid.map(Into::into))),
        )?;
        self.all_reports().try_for_each(|report| log.report(&report))
    }

    /// All that happened in the last tick.
    pub(crate) fn all_reports(&self) -> impl Iterator<Item = Report> {
        let battle_report = self.battle().zip(self.battle_step()).and_then(|(battle, step)| battle.report(step));
        let events = self.ai().events().iter().map(fireteam::Event::report);
        battle_report.into_iter().chain(events).chain(self.reports())
    }

    /// Writes the log's last line.
    pub fn log_end(&self, out: &mut impl Write) -> io::Result<()> {
        Log::new(out, self.time(), &|_| "").end(self.state_hash(), self.leader())
    }
}
