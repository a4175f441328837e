//! The log: a line of JSON for each tick and for each thing that happened in it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use fireteam::tactics::{Step, UnitId};
use fireteam::{Claim, Event, EventKind, MoveResult, Name, ScriptResult};
use serde::Serialize;

use crate::turns::reaction_name;
use crate::{Character, Happening, World};

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    entry: Entry<'a>,
    time: f64,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Entry<'a> {
    Tick {
        actors: Vec<Actor<'a>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        projectiles: Vec<[f32; 3]>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        devices: Vec<[[f32; 3]; 2]>,
    },
    Fired {
        actor: &'a str,
        target: Option<&'a str>,
        origin: [f32; 3],
        direction: [f32; 3],
        ability: &'a str,
        projectile: &'a str,
    },
    Damaged {
        actor: &'a str,
        by: &'a str,
        amount: f32,
    },
    Died {
        actor: &'a str,
        by: &'a str,
    },
    Noticed {
        actor: &'a str,
        other: &'a str,
    },
    Sighted {
        actor: &'a str,
        other: &'a str,
    },
    LostSight {
        actor: &'a str,
        other: &'a str,
    },
    Forgot {
        actor: &'a str,
        other: &'a str,
    },
    StateEntered {
        actor: &'a str,
        state: &'a str,
    },
    MoveEnded {
        actor: &'a str,
        result: &'a str,
        reason: &'a str,
    },
    Claimed(Held<'a>),
    Released(Held<'a>),
    LinkReached {
        actor: &'a str,
        from: [f32; 3],
        to: [f32; 3],
    },
    ReloadStarted {
        actor: &'a str,
        ability: &'a str,
    },
    Cue {
        actor: &'a str,
        kind: &'a str,
        name: &'a str,
    },
    ActionStarted {
        actor: &'a str,
        action: &'a str,
    },
    Ordered {
        order: &'a str,
        refusal: Option<String>,
    },
    Transition {
        actor: &'a str,
        from: &'a str,
        to: &'a str,
        reason: &'a str,
    },
    Overflow {
        actor: &'a str,
        trail: &'a str,
    },
    Raised {
        actor: &'a str,
        event: &'a str,
    },
    Triggered {
        actor: &'a str,
        event: &'a str,
    },
    ScriptStarted {
        actor: &'a str,
        script: &'a str,
    },
    ScriptFinished {
        actor: &'a str,
        script: &'a str,
    },
    ScriptStopped {
        actor: &'a str,
        script: &'a str,
        reason: &'a str,
    },
    DeviceCalled {
        actor: &'a str,
        stop: usize,
    },
    PickedUp {
        actor: &'a str,
        at: [f32; 3],
    },
    Respawned {
        actor: &'a str,
    },
    Activated {
        actor: &'a str,
        ticket: Option<Name>,
    },
    Declared {
        actor: &'a str,
        first: String,
        second: String,
    },
    ReactionChosen {
        actor: &'a str,
        reaction: &'a str,
    },
    Replanned {
        actor: &'a str,
        second: String,
    },
    Acted {
        actor: &'a str,
        action: String,
    },
    Reacted {
        actor: &'a str,
        reaction: &'a str,
    },
    RoundEnded {
        round: u32,
        scores: BTreeMap<&'a str, u32>,
    },
    End {
        hash: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        winner: Option<&'a str>,
    },
}

#[derive(Serialize)]
struct Held<'a> {
    actor: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    spot: Option<[f32; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permit: Option<&'a str>,
}

#[derive(Serialize)]
struct Actor<'a> {
    name: &'a str,
    pos: [f32; 3],
    #[serde(flatten)]
    agent: Option<Agent<'a>>,
}

#[derive(Serialize)]
struct Agent<'a> {
    aim: [f32; 3],
    state: &'a str,
    target: Option<&'a str>,
    health: Option<f32>,
}

impl World<'_> {
    /// Writes the last tick's lines of the log: the world after it, and then its events.
    pub fn log_tick(&self, out: &mut impl Write) -> io::Result<()> {
        let actors = self.characters().iter().map(|character| Actor {
            name: &character.name,
            pos: character.position,
            agent: self.agent(character),
        });
        let tick = Entry::Tick {
            actors: actors.collect(),
            projectiles: self.flights.iter().map(|flight| flight.position.into()).collect(),
            devices: self.solids.iter().map(|solid| solid.map(Into::into)).collect(),
        };
        let events = self.ai().events().iter().filter_map(|event| self.event(event));
        let happenings = self.happenings().iter().map(|happening| self.happening(happening));
        std::iter::once(tick)
            .chain(self.turn())
            .chain(events)
            .chain(happenings)
            .try_for_each(|entry| self.write(entry, out))
    }

    /// Writes the log's last line.
    pub fn log_end(&self, out: &mut impl Write) -> io::Result<()> {
        self.write(Entry::End { hash: format!("{:016x}", self.state_hash()), winner: self.leader() }, out)
    }

    fn write(&self, entry: Entry<'_>, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, &Line { entry, time: self.time() })?;
        out.write_all(b"\n")
    }

    fn turn(&self) -> Option<Entry<'_>> {
        let (battle, name) = (self.battle()?, |unit: &UnitId| self.characters()[unit.index()].name.as_str());
        Some(match self.battle_step()? {
            Step::Activated { unit, .. } => {
                Entry::Activated { actor: name(unit), ticket: battle.ticket(*unit).map(|ticket| ticket.kind) }
            }
            Step::Declared { unit, plan, .. } => Entry::Declared {
                actor: name(unit),
                first: self.describe(plan.first),
                second: self.describe(plan.second),
            },
            Step::ReactionChosen { unit, reaction, .. } => {
                Entry::ReactionChosen { actor: name(unit), reaction: reaction_name(*reaction) }
            }
            Step::Replanned { unit, second, .. } => {
                Entry::Replanned { actor: name(unit), second: self.describe(*second) }
            }
            Step::Acted { unit, action, .. } => Entry::Acted { actor: name(unit), action: self.describe(*action) },
            Step::Reacted { unit, reaction, .. } => {
                Entry::Reacted { actor: name(unit), reaction: reaction_name(*reaction) }
            }
            Step::RoundEnded { round, .. } => Entry::RoundEnded {
                round: *round,
                scores: battle.scores().map(|(team, score)| (self.team_name(team), score)).collect(),
            },
            _ => return None,
        })
    }

    fn agent(&self, character: &Character) -> Option<Agent<'_>> {
        let (ai, actor) = (self.ai(), character.actor);
        Some(Agent {
            aim: ai.intent(actor).ok()?.aim,
            state: if character.is_alive() { ai.states(actor).ok()?.next().unwrap_or("") } else { "dead" },
            target: ai.target(actor).ok()?.map(|target| self.name_of(target)),
            health: character.health,
        })
    }

    fn event<'e>(&'e self, event: &'e Event) -> Option<Entry<'e>> {
        let actor = self.name_of(event.actor);
        let held = |claim: &Claim| match claim {
            Claim::Spot(spot) => Some(Held { actor, spot: Some(*spot), permit: None }),
            Claim::Permit(target) => Some(Held { actor, spot: None, permit: Some(self.name_of(*target)) }),
            _ => None,
        };
        Some(match &event.kind {
            EventKind::Claimed(claim) => Entry::Claimed(held(claim)?),
            EventKind::Released(claim) => Entry::Released(held(claim)?),
            EventKind::Fired(shot) => Entry::Fired {
                actor,
                target: shot.target.map(|target| self.name_of(target)),
                origin: shot.origin,
                direction: shot.direction,
                ability: &shot.ability,
                projectile: &shot.projectile.name,
            },
            EventKind::Noticed { other, .. } => Entry::Noticed { actor, other: self.name_of(*other) },
            EventKind::Sighted { other, .. } => Entry::Sighted { actor, other: self.name_of(*other) },
            EventKind::LostSight { other, .. } => Entry::LostSight { actor, other: self.name_of(*other) },
            EventKind::Forgot { other, .. } => Entry::Forgot { actor, other: self.name_of(*other) },
            EventKind::StateEntered { state, .. } => Entry::StateEntered { actor, state },
            EventKind::MoveEnded { result, reason, .. } => {
                Entry::MoveEnded { actor, result: result_name(*result), reason }
            }
            EventKind::LinkReached { from, to, .. } => Entry::LinkReached { actor, from: *from, to: *to },
            EventKind::ReloadStarted { ability, .. } => Entry::ReloadStarted { actor, ability },
            EventKind::Cue { kind, name, .. } => Entry::Cue { actor, kind, name },
            EventKind::Transition { from, to, reason, .. } => Entry::Transition { actor, from, to, reason },
            EventKind::Overflow { trail, .. } => Entry::Overflow { actor, trail },
            EventKind::Raised { event, .. } => Entry::Raised { actor, event },
            EventKind::ScriptStarted { script, .. } => Entry::ScriptStarted { actor, script },
            EventKind::ScriptEnded { script, result: ScriptResult::Finished, .. } => {
                Entry::ScriptFinished { actor, script }
            }
            EventKind::ScriptEnded { script, reason, .. } => Entry::ScriptStopped { actor, script, reason },
            EventKind::DeviceCalled { stop, .. } => Entry::DeviceCalled { actor, stop: *stop },
            EventKind::ActionStarted(action) => Entry::ActionStarted { actor, action: action.name() },
            _ => return None,
        })
    }

    fn happening<'e>(&'e self, happening: &'e Happening) -> Entry<'e> {
        let name = |at: &usize| self.characters()[*at].name.as_str();
        match happening {
            Happening::Damaged { victim, by, amount } => {
                Entry::Damaged { actor: name(victim), by: name(by), amount: *amount }
            }
            Happening::Died { victim, by } => Entry::Died { actor: name(victim), by: name(by) },
            Happening::Respawned { who } => Entry::Respawned { actor: name(who) },
            Happening::PickedUp { by, at } => Entry::PickedUp { actor: name(by), at: *at },
            Happening::Triggered { by, event } => Entry::Triggered { actor: name(by), event },
            Happening::Ordered { order, refusal } => {
                Entry::Ordered { order, refusal: refusal.as_ref().map(ToString::to_string) }
            }
        }
    }
}

fn result_name(result: MoveResult) -> &'static str {
    match result {
        MoveResult::Arrived => "arrived",
        MoveResult::NoPath => "no-path",
        MoveResult::Stuck => "stuck",
        MoveResult::TimedOut => "timed-out",
        MoveResult::TargetGone => "target-gone",
        _ => "aborted",
    }
}
