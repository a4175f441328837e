//! Says whom an agent knows of, and why it has not noticed the rest.

use super::Teller;
use crate::host::{Body, Relation, Sense};
use crate::perception::{MemoryRecord, Sight};

/// How many others that it knows nothing of are named.
const UNNOTICED: usize = 3;

fn word(relation: Relation) -> &'static str {
    match relation {
        Relation::Enemy => "enemy",
        Relation::Neutral => "neutral",
        Relation::Friend => "friend",
    }
}

impl Teller<'_> {
    /// What it is to the agent, whether it is in view, and how it is known.
    pub(in crate::ai) fn standing(&self, record: &MemoryRecord) -> String {
        let relation = word(record.relation);
        let sight = match record.sight {
            Sight::Visible if !record.is_freshly_seen(self.view.now) => {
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
        format!("{relation}: {sight}; {how}")
    }

    pub(super) fn contact(&self, record: &MemoryRecord) -> String {
        let (name, place) = ((self.name)(record.actor), self.value(record.position.to_array().into()));
        let distance = self.view.me.position.distance(record.position);
        let notice =
            if record.known { String::new() } else { format!("; not noticed yet, awareness {:.2}", record.awareness) };
        format!(
            "{name}, {} {distance:.1} m away at {place}, {}{notice}",
            self.standing(record),
            self.ago(record.sensed)
        )
    }

    /// For one that can see and knows of no enemy: the nearest that it would look out for, enemies first, and why it has
    /// not seen each.
    pub(in crate::ai) fn unnoticed(&self) -> Vec<(&Body, String)> {
        let (view, memory, numbers) = (&self.view, &self.agent.memory, &self.agent.attributes.numbers);
        let is_at_ease = !self.agent.halted && memory.contacts().all(|record| record.relation != Relation::Enemy);
        let Some(sight) = self.def.senses.sight.as_ref().filter(|_| is_at_ease) else { return Vec::new() };
        let is_enemy = |other: &Body| view.relation_to(other) == Relation::Enemy;
        let is_sought = |other: &Body| is_enemy(other) || sight.filter.accepts(view, other);
        let mut others = Vec::from_iter(view.world.bodies.iter().filter(|other| {
            other.alive && other.id != view.me.id && is_sought(other) && memory.find(other.id).is_none()
        }));
        // A trace asks on every tick, so only the few that are named are put in order.
        let rank = |other: &&Body| {
            (!is_enemy(other), other.position.distance_squared(view.me.position).to_bits(), other.id.index)
        };
        if others.len() > UNNOTICED {
            others.select_nth_unstable_by_key(UNNOTICED, rank);
            others.truncate(UNNOTICED);
        }
        others.sort_unstable_by_key(rank);
        let (radius, half_angle) = (numbers[sight.radius], numbers[sight.half_angle]);
        let in_cone = sight.cone(self.def.senses.eye_of(view.me), self.agent.gaze(sight, view.me), half_angle);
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

    pub(super) fn stranger(&self, (other, why): (&Body, String)) -> String {
        format!("{}, {why}; {:.1} m away", (self.name)(other.id), other.position.distance(self.view.me.position))
    }
}
