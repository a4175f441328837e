//! Says what an agent is doing and why.

mod senses;
mod weapons;

use std::fmt;

use super::Ai;
use crate::base::attribute::Slot;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::base::math::{Flat, Vec3};
use crate::base::time::Tick;
use crate::behavior::{Agent, AgentDef, Cause, Finding, Op, Tree};
use crate::combat::Arsenal;
use crate::host::{Lod, Value, View};
use crate::query::QueryDef;

/// What an agent is doing and why, for people to read. Print it whole, or show its parts. The wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// Who it is, and what state it is in.
    pub summary: String,
    /// The running nodes from the root down, indented, each with its file and line.
    pub running: Vec<String>,
    /// The last time that a branch was aborted, the last time that a task failed, and branches that are passed over.
    pub reasons: Vec<String>,
    /// Each actor that it knows of or suspects, and whether it can see it. If it knows of no enemy, why not the nearest.
    pub contacts: Vec<String>,
    /// Where it is going and what holds it up, or how its last move ended.
    pub moving: Vec<String>,
    /// What it has claimed, and how its last position query came out.
    pub claims: Vec<String>,
    /// The aim, and for each ability, why it is or is not firing.
    pub weapons: Vec<String>,
    /// Its keys, tags and effects, and the numbers that those have changed.
    pub facts: Vec<String>,
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", fireteam_kdl::printable(&self.summary))?;
        let parts = [
            ("running", &self.running),
            ("why", &self.reasons),
            ("contacts", &self.contacts),
            ("moving", &self.moving),
            ("claims", &self.claims),
            ("weapons", &self.weapons),
            ("facts", &self.facts),
        ];
        for (title, lines) in parts.into_iter().filter(|(_, lines)| !lines.is_empty()) {
            write!(f, "\n  {title}:")?;
            lines.iter().try_for_each(|line| write!(f, "\n    {}", fireteam_kdl::printable(line)))?;
        }
        Ok(())
    }
}

impl Ai {
    /// What an agent is doing and why. Actors are called by their entity ids, or else their handles.
    pub fn explain(&self, agent: ActorId) -> Result<Explanation, Error> {
        self.explain_with_names(agent, |actor| self.usual_name(actor))
    }

    pub(crate) fn usual_name(&self, actor: ActorId) -> String {
        self.entity(actor).ok().flatten().map_or_else(|| actor.to_string(), |entity| format!("entity {entity}"))
    }

    /// Lends `work` what it takes to describe any actor.
    pub(super) fn tell<T>(
        &self,
        actor: ActorId,
        name: &dyn Fn(ActorId) -> String,
        work: impl FnOnce(&Teller<'_>) -> T,
    ) -> Result<T, Error> {
        let (me, (agent, def), state) = (self.body(actor)?, self.actor(actor)?, &self.state);
        let world = state.world(&self.space, self.rate, None);
        let view = View {
            world: &world,
            me,
            now: agent.clock(state.tick),
            span: agent.lod.span(self.rate),
            events: &mut Vec::new(),
            wakes_brain: false,
            reservations_changed: false,
            crowded_out: 0,
        };
        Ok(work(&Teller {
            agent,
            def,
            arsenal: &self.library.0.arsenal,
            queries: &self.library.0.queries,
            is_held: state.avoidance_states[actor.slot()].is_held,
            view,
            name,
        }))
    }

    /// The same, with the game's own names for actors.
    pub fn explain_with_names(&self, agent: ActorId, name: impl Fn(ActorId) -> String) -> Result<Explanation, Error> {
        let (agent_id, (agent, def)) = (agent, self.agent(agent)?);
        self.tell(agent_id, &name, |teller| Explanation {
            summary: teller.summary(),
            running: agent.tree(def).iter().flat_map(|tree| teller.running(tree)).collect(),
            reasons: agent
                .tree(def)
                .iter()
                .flat_map(|tree| {
                    let past = teller.reasons(tree).into_iter().flatten().map(|past| teller.past(past));
                    past.chain(teller.passed_over(tree))
                })
                .collect(),
            contacts: (agent.memory.records().iter().map(|record| teller.contact(record)))
                .chain(teller.unnoticed().into_iter().map(|other| teller.stranger(other)))
                .collect(),
            moving: teller.moving(),
            claims: teller.claims(),
            weapons: teller
                .aim()
                .into_iter()
                .chain(
                    (0..def.weapon.abilities.len())
                        .map(|at| format!("{}: {}", def.weapon.abilities[at].name, teller.ability(at))),
                )
                .collect(),
            facts: teller.facts(),
        })
    }
}

pub(super) struct Teller<'a> {
    pub(super) agent: &'a Agent,
    pub(super) def: &'a AgentDef,
    pub(super) arsenal: &'a Arsenal,
    queries: &'a [QueryDef],
    /// Whether others are in its way.
    is_held: bool,
    pub(super) view: View<'a>,
    pub(super) name: &'a dyn Fn(ActorId) -> String,
}

impl Teller<'_> {
    fn ago(&self, tick: Tick) -> String {
        format!("{:.2} s ago", self.view.seconds_since(tick))
    }

    fn past(&self, (tick, what): (Tick, String)) -> String {
        format!("{}, {what}", self.ago(tick))
    }

    pub(super) fn value(&self, value: Value) -> String {
        match value {
            Value::Actor(Some(actor)) => (self.name)(actor),
            other => other.given_out(self.view.world.space).to_string(),
        }
    }

    fn summary(&self) -> String {
        let states = self.agent.states(self.def).collect::<Vec<_>>().join(" > ");
        let doing = match () {
            () if !self.view.me.alive => "is dead".to_owned(),
            () if self.agent.halted => "is stunned".to_owned(),
            () if self.agent.tree(self.def).is_none() => "has no brain, and does as the game says".to_owned(),
            () if self.agent.controller.script.is_some() => format!("is playing the script {states}"),
            () if states.is_empty() => "is in no labelled state".to_owned(),
            () => format!("is in state {states}"),
        };
        let paused = match self.agent.lod {
            Lod::Asleep => ", asleep",
            _ if self.agent.paused_at.is_some() => ", paused",
            Lod::Distant => ", distant",
            Lod::Full => "",
        };
        format!("{} ({}) {doing}{paused}", (self.name)(self.view.me.id), self.def.name)
    }

    fn running(&self, tree: &Tree) -> Vec<String> {
        let shown = tree
            .notes
            .iter()
            .enumerate()
            .filter(|(at, note)| self.agent.brain.is_running(*at) && !note.text.is_empty());
        let lines: Vec<_> =
            shown.map(|(_, note)| (format!("{:1$}{2}", "", 2 * note.depth, note.text), &note.place)).collect();
        let width = lines.iter().map(|(text, _)| text.chars().count()).max().unwrap_or(0);
        lines.iter().map(|(text, place)| format!("{text:width$}  {place}")).collect()
    }

    /// The last change of branch, and the last failure.
    pub(super) fn reasons(&self, tree: &Tree) -> [Option<(Tick, String)>; 2] {
        // A gate's task has no line of its own, nor has the step round a script's node.
        let note = |at: usize| {
            &tree.notes[match tree.nodes[at].op {
                Op::Step(_) => at + 1,
                _ if tree.notes[at].text.is_empty() => at.saturating_sub(1),
                _ => at,
            }]
        };
        let node = |at: u16| format!("`{}` ({})", note(at.into()).text, note(at.into()).place);
        let with = |finding| match finding {
            Some(Finding::Key(value)) => format!(": its key was {}", self.value(value)),
            Some(Finding::Distance(metres)) => format!(": the distance was {metres:.1} m"),
            Some(Finding::Remark(words)) => format!(": {words}"),
            None => String::new(),
        };
        let change = self.agent.brain.change.map(|(at, tick, cause)| {
            let what = match cause {
                Cause::Passed(value) => format!("{} began to pass and took over{}", node(at), with(value)),
                Cause::Lapsed(value) => format!("{} stopped passing{}", node(at), with(value)),
                Cause::TimedOut => format!("{} ran out", node(at)),
                Cause::Closed => format!("{} lost what it held", node(at)),
                Cause::Jumped => format!("{} changed its state", node(at)),
                Cause::Handled => format!("{} interrupted its state", node(at)),
                Cause::Halted => "a stun or death aborted everything".to_owned(),
            };
            (tick, what)
        });
        let failure =
            self.agent.brain.failure.map(|(at, tick, reason)| (tick, format!("{} failed: {reason}", node(at))));
        [change, failure]
    }

    /// The branches whose guards pass, though a later one is running.
    pub(super) fn passed_over(&self, tree: &Tree) -> Vec<String> {
        let brain = &self.agent.brain;
        let selectors =
            (0..tree.nodes.len()).filter(|at| matches!(tree.nodes[*at].op, Op::Selector) && brain.is_running(*at));
        let earlier = selectors.flat_map(|at| tree.children(at).take_while(|child| !brain.is_running(*child)));
        let failed = earlier
            .filter(|at| matches!(tree.nodes[*at].op, Op::Guard { preempts: true, .. }) && self.lets_in(tree, *at));
        let line = |at: usize| {
            let note = &tree.notes[at];
            format!(
                "`{}` ({}) passes, but its branch failed, and waits for the running one to end",
                note.text, note.place
            )
        };
        failed.map(line).collect()
    }

    /// Whether the guards on the way into a branch passed when they were last looked at.
    fn lets_in(&self, tree: &Tree, at: usize) -> bool {
        match tree.nodes[at].op {
            _ if !tree.nodes[at].watches => true,
            Op::Guard { .. } | Op::Cooldown { .. } => {
                self.agent.brain.read::<bool>(tree.nodes[at].word as usize) && self.lets_in(tree, at + 1)
            }
            _ => tree.entrances(at).any(|child| self.lets_in(tree, child)),
        }
    }

    /// What its move is waiting for, if anything.
    pub(super) fn hindrance(&self) -> Option<String> {
        let mover = &self.agent.mover;
        Some(match mover.ride {
            _ if mover.crossing.is_some() => "waiting for the game to finish a link".to_owned(),
            Some(ride) => format!("{:?} at device {}", ride.phase, ride.passage.device.0).to_lowercase(),
            None if mover.is_airborne => "waiting to land".to_owned(),
            None if mover.path().len() == 0 => "waiting for a path".to_owned(),
            None => return self.is_held.then(|| "giving way to others".to_owned()),
        })
    }

    fn moving(&self) -> Vec<String> {
        let (mover, feet) = (&self.agent.mover, self.view.me.position);
        let going = mover.trip.map(|trip| {
            let (goal, asked) = (self.point(trip.goal), mover.velocity.extend(mover.climb).length());
            let top = self.def.mover.as_ref().map_or(0.0, |def| self.agent.attributes.numbers[def.speeds[mover.gait as usize]]);
            let speed = self.view.me.velocity(self.view.world.tick).length();
            let pace = mover
                .remaining(feet.flat())
                .map(|left| {
                    let gait = format!("{:?}", mover.gait).to_lowercase();
                    format!("{left:.1} m left, going at {speed:.1} m/s and asking for {asked:.1}, of the {top} that it can {gait} at")
                });
            format!("to {goal}: {}", Vec::from_iter(pace.into_iter().chain(self.hindrance())).join(", "))
        });
        let last = mover.last.map(|(why, tick)| format!("{}, a move ended: {}", self.ago(tick), why.describe().1));
        going.into_iter().chain(last).collect()
    }

    fn point(&self, point: Vec3) -> String {
        self.value(point.to_array().into())
    }

    pub(super) fn permit(&self) -> Option<String> {
        let permit = self.agent.reservations.permit?;
        let target = (self.name)(permit.target);
        Some(match permit.is_held {
            true => format!("holds a permit to attack {target}"),
            false => format!("waits for a permit to attack {target}: only {} may hold one", permit.most),
        })
    }

    pub(super) fn ticket(&self) -> Option<String> {
        let (ticket, who, place) = self.agent.reservations.job?.held?;
        let kind = &self.arsenal.tickets[usize::from(ticket.kind)].name;
        Some(format!("holds the ticket {kind}, for {}", who.map_or_else(|| self.point(place), self.name)))
    }

    /// How its last position query came out.
    pub(super) fn answer(&self) -> Option<(Tick, String)> {
        let answer = self.agent.query_state.answer?;
        let (query, (count, worst)) = (&self.queries[usize::from(answer.query)], answer.tally);
        let outcome = match (answer.spot, worst) {
            (Some((spot, _)), _) if answer.is_recheck => format!("still passed {}", self.point(spot)),
            (Some((spot, score)), _) => format!("picked {}, with a score of {score:.2}", self.point(spot)),
            (None, Some((test, rejected @ 1..))) => {
                format!("found nothing: `{}` rejected {rejected} of its {count} candidates", query.rejection(test))
            }
            (None, _) => "had no candidates: its target is not known, or its generators have nothing near".to_owned(),
        };
        Some((answer.time, format!("{} {outcome}", query.name)))
    }

    fn claims(&self) -> Vec<String> {
        let spot = self.agent.reservations.spot.map(|spot| {
            format!(
                "{} the spot at {}",
                if spot.is_reached { "holds" } else { "has claimed" },
                self.point(spot.position)
            )
        });
        [spot, self.permit(), self.ticket(), self.answer().map(|answer| self.past(answer))]
            .into_iter()
            .flatten()
            .collect()
    }

    fn facts(&self) -> Vec<String> {
        let Agent { brain, attributes, .. } = self.agent;
        let keys = self
            .agent
            .tree(self.def)
            .map_or(&self.def.keys, |tree| &tree.keys)
            .iter()
            .zip(&brain.board)
            .map(|(key, value)| format!("{} = {}", key.name, self.value(*value)));
        let tags = attributes.tags().map(|(tag, count)| match count {
            1 => format!("tag {}", self.arsenal.tags.name(tag)),
            _ => format!("tag {} x{count}", self.arsenal.tags.name(tag)),
        });
        let effects = attributes.effects().iter().map(|held| {
            let left = self.view.world.rate.seconds(held.until.since(self.view.now));
            let left = if held.until == Tick::NEVER { String::new() } else { format!(", {left:.2} s left") };
            let effect = self.arsenal.effect(held.effect);
            let grants =
                String::from_iter(effect.grants.iter().map(|tag| format!(", grants {}", self.arsenal.tags.name(*tag))));
            format!("effect {} at level {}{grants}{left}", effect.name, held.level)
        });
        let numbers = self.def.numbers.iter().zip(0..).filter_map(|(number, at)| {
            let (now, usual) = (attributes.numbers[Slot(at)], self.def.plain_numbers[Slot(at)]);
            (now != usual).then(|| format!("{} is {now}, changed from {usual}", number.name))
        });
        keys.chain(tags).chain(effects).chain(numbers).collect()
    }
}
