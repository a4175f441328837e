//! Takes one step of a [`Battle`] into a trace.

use super::numbers::round_to_int;
use super::tape::{Key, TABLE, WORLD};
use super::{FIELD, Item, Shape, Topic, Trace, TraceFull};
use crate::base::id::ActorId;
use crate::host::Space;
use crate::tactics::{Battle, HeatMap, Posture, Step, Subject, Tile, Unit, UnitId};

/// How tall a unit is drawn, in tiles.
const HEIGHT: f32 = 1.3;
/// The share of a unit's height at which its shots are drawn.
const SHOT_HEIGHT: f32 = 0.7;
/// The share of its height at which a unit that is hiding is drawn.
const HIDING_HEIGHT: f32 = 0.6;
/// How wide a unit is drawn, as a radius in tiles.
const RADIUS: f32 = 0.28;
/// How many of a ticket's best-fitting units are listed. More makes the table wider, and the trace larger.
const MAX_FITS: usize = 6;

impl Trace {
    /// Takes in a battle as its next tick, with the step that it has just played. Give none at the start.
    ///
    /// It fails once the trace has reached its limit.
    pub fn capture_battle(&mut self, battle: &Battle, step: Option<&Step>) -> Result<(), TraceFull> {
        let field = battle.field();
        let next = self.tape.last_tick().map_or(0, |last| last.saturating_add(1));
        if matches!(step, Some(Step::Waiting(_) | Step::Over)) || !self.open(next)? {
            return Ok(());
        }
        self.space = Space::Y_UP;
        self.is_battle = true;
        if next == 0 {
            self.tape.write(Key::new(WORLD, "battle", "map", ""), &field.map.to_string(), None, &[]);
        }
        let scores = battle.scores().flat_map(|(team, score)| [self.team_name(team), score.to_string()]);
        let scores = Vec::from_iter(std::iter::once(field.round.to_string()).chain(scores));
        self.tape.write(Key::new(WORLD, "battle", "scores", ""), &scores.join(FIELD), None, &[]);
        for unit in field.units {
            self.take_unit(battle, unit);
        }
        self.take_tickets(battle);
        if let Some(heat) = battle.last_heat_map() {
            self.take_heat(battle, heat);
        }
        if let Some(step) = step {
            self.take_step(battle, step);
        }
        Ok(())
    }

    fn take_step(&mut self, battle: &Battle, step: &Step) {
        let Some(report) = battle.report(step) else { return };
        let (Step::Acted { outcome, .. } | Step::Reacted { outcome, .. }) = step else {
            return self.write_event(&report, &[]);
        };
        let path = Vec::from_iter(outcome.path.iter().map(|tile| <[f32; 3]>::from(*tile)));
        if outcome.chance > 0.0 {
            return self
                .write_event(&report, &Vec::from_iter(path.iter().map(|[x, _, z]| [*x, SHOT_HEIGHT * HEIGHT, *z])));
        }
        self.add(report.actor, &Item::new(Topic::Moving, "walked", "").shape(Shape::Line(path)));
        self.write_event(&report, &[]);
    }

    fn take_unit(&mut self, battle: &Battle, unit: &Unit) {
        let state = match unit.posture {
            _ if !unit.is_alive() => "dead",
            _ if battle.active().is_some_and(|(active, _)| active == unit.id) => "active",
            Posture::Hiding => "hiding",
            Posture::Holding => "holding",
            Posture::Standing => "",
        };
        let enemies = battle.field().units.iter().filter(|other| other.is_alive() && other.team != unit.team);
        let nearest_enemy = enemies
            .min_by_key(|other| other.tile.distance(unit.tile).to_bits())
            .map_or(Tile::default(), |other| other.tile);
        let facing = [f32::from(nearest_enemy.x - unit.tile.x), 0.0, f32::from(nearest_enemy.y - unit.tile.y)];
        let height = HEIGHT * if unit.posture == Posture::Hiding { HIDING_HEIGHT } else { 1.0 };
        let body = Shape::Body { feet: unit.tile.into(), up: [0.0, 1.0, 0.0], facing, radius: RADIUS, height };
        let items = [
            Item::new(Topic::Body, "body", "walker").shape(body),
            Item::new(Topic::Body, "definition", unit.definition.as_str()),
            Item::new(Topic::Body, "team", self.team_name(unit.team)),
            Item::new(Topic::Body, "state", state),
        ];
        let ticket = battle.ticket(unit.id).map(|ticket| {
            Item::new(Topic::Claims, "ticket", format!("{} for {}", ticket.kind, self.subject(battle, ticket.subject)))
        });
        for item in items.into_iter().chain(ticket) {
            self.add(ActorId::from(unit.id), &item);
        }
        self.add_health(unit.id, unit.health, unit.kind.health);
    }

    fn subject(&self, battle: &Battle, subject: Subject) -> String {
        match subject {
            Subject::Unit(unit) => self.name(unit.into()),
            Subject::Objective(at) => {
                battle.field().map.objectives().nth(at).map_or(String::new(), |tiles| tiles[0].to_string())
            }
        }
    }

    fn take_tickets(&mut self, battle: &Battle) {
        for ticket in battle.tickets() {
            let name = |unit: &UnitId| self.name((*unit).into());
            let holders = Vec::from_iter(ticket.holders.iter().map(name)).join(", ");
            let fits =
                Vec::from_iter(ticket.fits.iter().take(MAX_FITS).map(|(unit, fit)| format!("{} {fit:.1}", name(unit))))
                    .join(", ");
            let key = [self.team_name(ticket.team), ticket.kind.to_string(), self.subject(battle, ticket.subject)]
                .join(FIELD);
            let text = [ticket.priority.to_string(), ticket.cap.to_string(), holders, fits].join(FIELD);
            let slot = self.tape.write(Key::new(WORLD, "tickets", &key, ""), &text, None, &[]);
            self.tape.renew(slot);
        }
    }

    /// Writes a heat map. The text is the unit's name, its stance, its goal and the terms' names. The numbers are the
    /// best tile, and then each tile with its score and terms, in hundredths.
    fn take_heat(&mut self, battle: &Battle, heat: &HeatMap) {
        let goal = heat.goal.map_or(String::new(), |goal| self.subject(battle, goal));
        let head = [self.name(heat.unit.into()), <&str>::from(heat.stance).to_owned(), goal];
        let text =
            Vec::from_iter(head.into_iter().chain(heat.best().terms().map(|(name, _)| name.to_owned()))).join(FIELD);
        let mut numbers = vec![heat.best().tile.x.into(), heat.best().tile.y.into()];
        for tile in heat.tiles() {
            numbers.extend([tile.tile.x, tile.tile.y].map(i32::from));
            numbers.extend(
                std::iter::once(tile.score)
                    .chain(tile.terms().map(|(_, term)| term))
                    .map(|term| round_to_int(term * 100.0)),
            );
        }
        let slot = self.tape.write(Key::new(WORLD, "battle", "heat", TABLE), &text, None, &numbers);
        self.tape.renew(slot);
    }
}
