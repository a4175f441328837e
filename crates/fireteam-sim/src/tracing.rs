//! What the world adds to a trace.

use fireteam::trace::{Item, Shape, Topic, Trace, TraceFull};
use fireteam::{Cast, Report, Space};
use glam::Vec3;

use crate::order::Order;
use crate::props::Prop;
use crate::{Happening, World};

impl World<'_> {
    /// A trace with the scene's names and level, and no tick yet.
    pub fn trace(&self, title: &str) -> Trace {
        let mut trace = Trace::new(title, Space::Y_UP, self.scene.tick_rate);
        trace.set_level(&self.level.to_mesh().unwrap_or_default());
        self.characters.iter().for_each(|character| trace.set_name(character.actor, &character.name));
        trace
    }

    /// Makes ready for a trace whose first tick comes later.
    pub fn prepare(&mut self, trace: &Trace) {
        trace.prepare(&mut self.ai);
    }

    /// Adds the world as it is, with what happened in the last tick. It fails once the trace has reached its limit.
    pub fn capture(&mut self, trace: &mut Trace) -> Result<(), TraceFull> {
        self.teams.iter().for_each(|(name, team)| trace.set_team_name(*team, name));
        for newcomer in &self.characters[self.scene.spawns.len()..] {
            trace.set_name(newcomer.actor, &newcomer.name);
        }
        match &self.battle {
            Some(battle) => trace.capture_battle(battle, self.battle_step.as_ref())?,
            None => trace.capture(&mut self.ai)?,
        }
        let given = &self.scene.timeline[..self.orders_given];
        let replacements = given.iter().filter(|line| matches!(line.order, Order::Replace(..))).count();
        if std::mem::replace(&mut self.replacements_drawn, replacements) != replacements {
            trace.set_level(&self.level.to_mesh().unwrap_or_default());
        }
        for character in &self.characters {
            if let Some((left, full)) = character.health.zip(character.full_health) {
                trace.add_health(character.actor, left, full);
            }
        }
        // Each item's key is its place in the order that they are added.
        let mut count = 0;
        let mut add = |topic: Topic, text: &str, shape: Shape| {
            trace.add(None, &Item::new(topic, count.to_string(), text).shape(shape));
            count += 1;
        };
        for &[min, max] in &self.device_boxes {
            add(Topic::Devices, "solid", Shape::Box { min: min.into(), max: max.into() });
        }
        for outline in self.scene.decks.iter().flat_map(|deck| deck.outlines(self.time())) {
            add(Topic::Devices, "deck", Shape::Line(outline));
        }
        for prop in &self.scene.props {
            match *prop {
                Prop::Marker { at, radius } => add(Topic::Game, "avoid", Shape::Disc { centre: at.into(), radius }),
                Prop::Trigger { volume: [min, max], .. } => {
                    let corners = [min, min.with_x(max.x), max.with_y(min.y), min.with_z(max.z), min];
                    add(Topic::Game, "trigger", Shape::Line(corners.map(Into::into).into()));
                }
                Prop::Shade { volume: [min, max], .. } => {
                    add(Topic::Game, "shade", Shape::Box { min: min.into(), max: max.into() })
                }
                Prop::Pickup(_) | Prop::Haze { .. } => {}
            }
        }
        for pickup in self.props.pickups(&self.scene.props, self.time()) {
            add(Topic::Game, if pickup.health > 0.0 { "health" } else { "pickup" }, Shape::Point(pickup.at.into()));
        }
        for projectile in &self.projectiles {
            add(Topic::Shots, "projectile", Shape::Point(projectile.position.into()));
        }
        for happening in &self.happenings {
            if let Happening::Fired { by, origin, direction, .. } = *happening {
                let end = Vec3::from(origin) + Vec3::from(direction) * self.scene.spawns[by].gun.range;
                let share = self.level.cast(&Cast::ray(origin, end)).map_or(1.0, |hit| hit.fraction);
                let line = Shape::Line(vec![origin, Vec3::from(origin).lerp(end, share).into()]);
                trace.add(self.characters[by].actor, &Item::new(Topic::Shots, "tracer", "").shape(line));
            }
        }
        self.reports().for_each(|report| trace.add_report(&report));
        if let Some(result) = self.result() {
            trace.add(None, &Item::new(Topic::Game, "result", result));
        }
        Ok(())
    }

    /// What the world did in the last tick, for a log.
    pub(crate) fn reports(&self) -> impl Iterator<Item = Report> {
        let actor = |at: &usize| self.characters[*at].actor;
        self.happenings.iter().map(move |happening| match happening {
            Happening::Damaged { victim, by, amount } => {
                Report::new(actor(victim), "damaged").with("by", actor(by)).with("amount", *amount)
            }
            Happening::Died { victim, by } => Report::new(actor(victim), "died").with("by", actor(by)),
            Happening::Healed { patient, by, amount } => {
                Report::new(actor(patient), "healed").with("by", actor(by)).with("amount", *amount)
            }
            Happening::Blocked { victim, by } => Report::new(actor(victim), "blocked").with("by", actor(by)),
            Happening::Fired { by, target, origin, direction } => Report::new(actor(by), "fired")
                .with("target", target.as_ref().map(actor))
                .with("origin", *origin)
                .with("direction", *direction)
                .with("ability", "gun")
                .with("projectile", ""),
            Happening::Spawned { who, by } => Report::new(actor(who), "spawned").with("by", actor(by)),
            Happening::SpawnRefused { by, refusal } => {
                Report::new(actor(by), "spawn-refused").with("refusal", refusal.as_str())
            }
            Happening::Respawned { who } => Report::new(actor(who), "respawned"),
            Happening::PickedUp { by, at } => Report::new(actor(by), "picked-up").with("at", *at),
            Happening::Triggered { by, event } => Report::new(actor(by), "triggered").with("event", event.as_str()),
            Happening::Ordered { order, refusal } => {
                let report = Report::new(None, "ordered").with("order", order.as_str());
                match refusal {
                    Some(refusal) => report.with("refusal", refusal.to_string().as_str()),
                    None => report,
                }
            }
        })
    }
}
