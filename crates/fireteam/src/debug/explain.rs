//! Says what an agent is doing and why.

use std::fmt;

use super::Subject;
use crate::base::error::Error;
use crate::base::id::ActorId;
use crate::host::Lod;
use crate::world::Engine;
use crate::{behavior, combat, movement, perception, query, squad};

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

pub(crate) fn explain(
    engine: &Engine,
    actor: ActorId,
    names: &dyn Fn(ActorId) -> String,
) -> Result<Explanation, Error> {
    engine.agent(actor)?;
    Subject::with(engine, actor, names, |subject| {
        let Subject { agent, def, symbols, tree, movement, features, say } = *subject;
        let mut claims = squad::describe::lines(&agent.reservations, say);
        claims.extend(
            squad::describe::holdings(&agent.holdings, &symbols.tickets, say).into_iter().map(|(_, text)| text),
        );
        claims.extend(agent.slot_request.as_ref().map(|request| request.describe(say)));
        claims.extend(agent.search_request.as_ref().map(|request| features.search.describe(request, say)));
        let sound = perception::describe::sound_item(actor, &engine.scratch.features.perception, say);
        claims.extend(
            query::describe::last_answer(&agent.query_state, &symbols.queries, say).map(|answer| say.past(answer)),
        );
        let mut facts = behavior::describe::key_lines(agent, def, say);
        facts.extend(combat::describe::attribute_lines(
            &agent.attributes,
            &def.numbers,
            &def.plain_numbers,
            &symbols.combat,
            say,
        ));
        Explanation {
            summary: summary(subject),
            running: tree.map_or(Vec::new(), |tree| behavior::describe::running(&agent.brain, tree)),
            reasons: reasons(subject),
            contacts: perception::describe::lines(agent, def, &features.perception.clarity, say)
                .into_iter()
                .chain(sound.map(|item| format!("the last sound {}", item.text)))
                .chain(agent.memory.stimulus_lines(say))
                .collect(),
            moving: movement::describe::lines(
                &agent.mover,
                def.mover.as_ref(),
                &agent.attributes.numbers,
                movement,
                say,
            ),
            claims,
            weapons: subject.weapons().lines(),
            facts,
        }
    })
}

fn summary(Subject { agent, def, tree, say, .. }: &Subject<'_>) -> String {
    let states = Vec::from_iter(agent.states(def)).join(" > ");
    let doing = if !say.view.me.alive {
        "is dead".to_owned()
    } else if agent.halted {
        "is stunned".to_owned()
    } else if tree.is_none() {
        "has no brain, and does as the game says".to_owned()
    } else if agent.controller.script.is_some() {
        format!("is playing the script {states}")
    } else if states.is_empty() {
        "is in no labelled state".to_owned()
    } else {
        format!("is in state {states}")
    };
    let clock = match agent.clock.lod {
        Lod::Asleep => ", asleep",
        _ if agent.clock.is_stopped() => ", paused",
        Lod::Distant => ", distant",
        Lod::Full => "",
    };
    format!("{} ({}) {doing}{clock}", say.name(say.view.me.id), def.name)
}

fn reasons(Subject { agent, tree, say, .. }: &Subject<'_>) -> Vec<String> {
    use behavior::describe::{last_change, last_failure, passed_over, scores};

    let Some(tree) = tree else { return Vec::new() };
    let past = [last_change(&agent.brain, tree, say), last_failure(&agent.brain, tree)];
    past.into_iter()
        .flatten()
        .chain(scores(&agent.brain, tree))
        .map(|past| say.past(past))
        .chain(passed_over(&agent.brain, tree))
        .collect()
}
