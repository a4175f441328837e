//! What a game can change about how a battle goes.

use super::{Action, Field, Map, Posture, Subject, Tile, Unit};
use crate::base::math;

/// What a diagonal step costs, where a straight one costs 1. It is near √2, and sums of it are exact.
const DIAGONAL_COST: f32 = 1.5;
/// A distance, in tiles, that takes in the eight neighbours of a tile and no others.
const ADJACENT: f32 = 1.5;

/// A shot that is being weighed or taken. Go by its tiles and posture, since the units may not be there yet.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attack<'a> {
    /// Who shoots.
    pub shooter: &'a Unit,
    /// From where.
    pub from: Tile,
    /// At whom.
    pub target: &'a Unit,
    /// Where that one is.
    pub at: Tile,
    /// How it stands.
    pub posture: Posture,
    /// Whether the shot is a reaction.
    pub is_reaction: bool,
    /// Whether the target has declared a dodge.
    pub is_dodged: bool,
}

impl<'a> Attack<'a> {
    /// A unit's own shot at another, with both as they are now.
    pub fn new(shooter: &'a Unit, target: &'a Unit) -> Self {
        let from = shooter.tile;
        let at = target.tile;
        let posture = target.posture;
        Self { shooter, from, target, at, posture, is_reaction: false, is_dodged: false }
    }
}

/// A game's rules. Each method has ours as its default, so write only those that differ. The AI plans with the same
/// methods that settle what happens, so they must depend on nothing but their arguments.
#[allow(unused_variables)]
pub trait Rules: Send + Sync {
    /// How much a unit can spend on one move, up to 64.
    fn stride(&self, field: Field<'_>, unit: &Unit) -> f32 {
        unit.kind.stride
    }

    /// What a step to a neighbouring tile costs, at least 1, or `None` if it cannot be taken. Ours is 1.5 for a
    /// diagonal, which may cut no corner.
    fn step_cost(&self, map: &Map, from: Tile, to: Tile) -> Option<f32> {
        let is_clear = [to, Tile::new(from.x, to.y), Tile::new(to.x, from.y)].iter().all(|tile| map.is_open(*tile));
        is_clear.then_some(if from.x == to.x || from.y == to.y { 1.0 } else { DIAGONAL_COST })
    }

    /// The farthest that a unit sees, shoots or heals. The AI looks no further.
    fn reach(&self, field: Field<'_>, unit: &Unit) -> f32 {
        math::max(math::max(unit.kind.sight, unit.kind.range), ADJACENT)
    }

    /// Whether a unit sees a tile, and so may react to an enemy there.
    fn sees(&self, field: Field<'_>, unit: &Unit, tile: Tile) -> bool {
        unit.tile.distance(tile) <= unit.kind.sight && field.map.sees(unit.tile, tile)
    }

    /// From 0 to 1. A shot with no chance is not legal.
    fn hit_chance(&self, field: Field<'_>, attack: &Attack<'_>) -> f32 {
        let gun = &attack.shooter.kind;
        let body = &attack.target.kind;
        let distance = attack.from.distance(attack.at);
        if distance > gun.range || !field.map.sees(attack.from, attack.at) {
            return 0.0;
        }
        let losses = [
            (field.map.is_covered(attack.at, attack.from), body.cover),
            (attack.posture == Posture::Hiding, body.hide),
            (attack.is_dodged, body.dodge),
            (attack.is_reaction && attack.shooter.posture != Posture::Holding, 1.0 - gun.reaction),
        ];
        let losses = losses.into_iter().filter(|(applies, _)| *applies);
        losses.fold(math::max(gun.accuracy - gun.falloff * distance, 0.0), |chance, (_, loss)| chance * (1.0 - loss))
    }

    /// What a hit takes off.
    fn damage(&self, field: Field<'_>, attack: &Attack<'_>) -> f32 {
        attack.shooter.kind.damage
    }

    /// What a healer on the tile `from` gives back to a friend, or to itself. A heal of nothing is not legal.
    fn healing(&self, field: Field<'_>, healer: &Unit, from: Tile, patient: &Unit) -> f32 {
        if healer.id == patient.id || from.distance(patient.tile) < ADJACENT { healer.kind.heal } else { 0.0 }
    }

    /// Whether an action that is otherwise possible from a tile is allowed. Ours lets a unit hide only beside cover or
    /// a wall.
    fn allows(&self, field: Field<'_>, unit: &Unit, from: Tile, action: Action) -> bool {
        action != Action::Hide || from.neighbours()[..4].iter().any(|tile| !field.map.is_open(*tile))
    }

    /// What an objective is worth at the end of a round.
    fn points(&self, field: Field<'_>, objective: usize) -> u32 {
        1
    }

    /// Whether a ticket should be on a team's board. `usual` is what its kind's own conditions say.
    fn wants_ticket(&self, field: Field<'_>, kind: &str, subject: Subject, usual: bool) -> bool {
        usual
    }

    /// How well a unit fits a ticket, where higher is better and `None` is not at all. `usual` is by its kind's `fit`.
    fn fit(&self, field: Field<'_>, kind: &str, subject: Subject, unit: &Unit, usual: Option<f32>) -> Option<f32> {
        usual
    }
}

/// The rules with nothing changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct StandardRules;

impl Rules for StandardRules {}
