//! Says whom an agent knows of, and why it has not noticed the rest.

use super::{MemoryRecord, Observer, Sight, gaze};
use crate::host::item::{Item, Shape, Topic};
use crate::host::{Body, Describer, Relation, Sense};

/// How many others that it knows nothing of are named.
const UNNOTICED: usize = 3;

fn word(relation: Relation) -> &'static str {
    match relation {
        Relation::Enemy => "enemy",
        Relation::Neutral => "neutral",
        Relation::Friend => "friend",
    }
}

/// The lines of an explanation: one for each contact, and then for the nearest that it has not noticed.
pub(crate) fn lines<A: Observer>(agent: &A, def: &A::Def, say: &Describer<'_>) -> Vec<String> {
    let distance = |position| say.view.me.position.distance(position);
    let mut lines = Vec::new();
    for record in agent.memory().records() {
        let mut line = format!(
            "{}, {} {:.1} m away at {}, {}",
            say.name(record.actor),
            status(record, say),
            distance(record.position),
            say.point(record.position),
            say.ago(record.sensed_at)
        );
        if !record.is_noticed {
            line += &format!("; not noticed yet, awareness {:.2}", record.awareness);
        }
        lines.push(line);
    }
    for (other, why) in unnoticed(agent, def, say) {
        lines.push(format!("{}, {why}; {:.1} m away", say.name(other.id), distance(other.position)));
    }
    lines
}

/// Adds the sight cone and the contacts.
pub(crate) fn items<A: Observer>(agent: &A, def: &A::Def, say: &Describer<'_>, items: &mut Vec<Item>) {
    let senses = agent.senses(def);
    let space = say.space();
    if let Some(sight) = senses.def.sight.as_ref().filter(|_| !agent.is_halted()) {
        items.push(Item::new(Topic::Sight, "cone", "").shape(Shape::Cone {
            apex: space.point_out(senses.def.eye_of(say.view.me)),
            direction: space.direction_out(gaze(agent, sight, say.view.me)),
            radius: space.length_out(senses.numbers[sight.radius]),
            half_angle: senses.numbers[sight.half_angle],
        }));
    }
    for record in agent.memory().records() {
        let text = status(record, say) + if record.is_noticed { "" } else { "; not noticed yet" };
        let item = Item::new(Topic::Contacts, say.name(record.actor), text).at(record.position, space);
        let tick = (!record.is_visible()).then(|| agent.clock().step_tick(record.sensed_at).0.into());
        items.push(Item { tick, ..item });
    }
    for (other, why) in unnoticed(agent, def, say) {
        items.push(Item::new(Topic::Contacts, say.name(other.id), why));
    }
}

/// What a contact is to the agent, whether it is in view, and how it is known.
fn status(record: &MemoryRecord, say: &Describer<'_>) -> String {
    let sight = match record.sight {
        Sight::Visible if !record.is_freshly_seen(say.view.now) => {
            "in view at the last look, which is too old to fire on"
        }
        sight => sight.describe(),
    };
    let how = match record.sense {
        Sense::Sight => "seen",
        Sense::Hearing => "heard",
        Sense::Damage => "shot from",
        Sense::Told => "reported",
    };
    format!("{}: {sight}; {how}", word(record.relation))
}

/// For one that can see and knows of no enemy: the nearest that it would look out for, enemies first, and why it has
/// not seen each.
fn unnoticed<'a, A: Observer>(agent: &A, def: &A::Def, say: &Describer<'a>) -> Vec<(&'a Body, String)> {
    let view = &say.view;
    let senses = agent.senses(def);
    let is_at_ease = !agent.is_halted() && agent.memory().contacts().all(|record| record.relation != Relation::Enemy);
    let Some(sight) = senses.def.sight.as_ref().filter(|_| is_at_ease) else { return Vec::new() };
    let is_enemy = |other: &Body| view.relation_to(other) == Relation::Enemy;
    let is_sought =
        |other: &Body| other.alive && other.id != view.me.id && (is_enemy(other) || sight.filter.accepts(view, other));
    let mut others = Vec::from_iter(
        view.world.bodies.iter().filter(|other| is_sought(other) && agent.memory().find(other.id).is_none()),
    );

    // A trace asks on every tick, so only the few that are named are put in order.
    let rank =
        |other: &&Body| (!is_enemy(other), other.position.distance_squared(view.me.position).to_bits(), other.id.index);
    if others.len() > UNNOTICED {
        others.select_nth_unstable_by_key(UNNOTICED, rank);
        others.truncate(UNNOTICED);
    }
    others.sort_unstable_by_key(rank);

    let radius = senses.numbers[sight.radius];
    let half_angle = senses.numbers[sight.half_angle];
    let in_cone = sight.cone(senses.def.eye_of(view.me), gaze(agent, sight, view.me), half_angle);
    let why = |other: &Body| match sight.judge(other, radius, &in_cone, view) {
        Sight::TooFar => format!("beyond its sight radius of {radius} m"),
        Sight::OutsideCone => format!("outside its sight cone of {half_angle}° each way"),
        Sight::Blocked => "in its sight cone, so hidden behind something, or not looked for yet".to_owned(),
        verdict => verdict.describe().to_owned(),
    };
    others
        .into_iter()
        .map(|other| (other, format!("{}: unnoticed: {}", word(view.relation_to(other)), why(other))))
        .collect()
}
