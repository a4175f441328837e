//! Which actions are legal, and how each is resolved.

use super::flood::Flood;
use super::{Action, Attack, Battle, Outcome, Posture, Reaction, Tile, Unit, UnitId};
use crate::base::error::Error;
use crate::base::math;

/// The longest move that a game's rules can give, in tiles. The cost of planning grows with its square.
const MAX_STRIDE: f32 = 64.0;

/// Only units within this many strides can block a move. A step costs at least 1 and covers at most √2 tiles, so this must
/// be above √2. More only makes the search slower.
const BLOCKER_STRIDES: f32 = 1.5;

/// A number from a game's rules, clamped to between 0 and `most`. NaN is 0.
fn clamped(number: f32, most: f32) -> f32 {
    if number > 0.0 { math::min(number, most) } else { 0.0 }
}

/// Where a unit can get to in one move.
pub(super) struct MoveRange<'a> {
    battle: &'a Battle,
    mover: &'a Unit,
    from: Tile,
    /// The other living units that are near enough to be in the way.
    others: Vec<&'a Unit>,
    flood: Flood,
}

impl MoveRange<'_> {
    /// The cost of one step, which may pass a friend but not an enemy.
    fn step_cost(battle: &Battle, mover: &Unit, others: &[&Unit], from: Tile, to: Tile) -> Option<f32> {
        let is_blocked = others.iter().any(|other| other.tile == to && other.team != mover.team);
        battle.rules().step_cost(&battle.shared.map, from, to).filter(|_| !is_blocked)
    }

    fn contains(&self, tile: Tile) -> bool {
        tile != self.from
            && self.flood.cost(tile).is_finite()
            && self.others.iter().all(|other| other.tile != tile)
            && self.battle.rules().allows(self.battle.field(), self.mover, self.from, Action::Move(tile))
    }

    /// The tiles that the unit may stop on.
    pub(super) fn tiles(&self) -> impl Iterator<Item = Tile> {
        self.flood.tiles().filter(|tile| self.contains(*tile))
    }

    pub(super) fn path(&self, to: Tile) -> Vec<Tile> {
        self.flood.path(to, |from, to| Self::step_cost(self.battle, self.mover, &self.others, from, to))
    }
}

impl Battle {
    /// All that a unit could do now, if it were its turn.
    pub fn legal_actions(&self, unit: UnitId) -> Result<Vec<Action>, Error> {
        self.legal_actions_from(unit, self.unit(unit)?.tile)
    }

    /// All that it could do from a tile, as for the second action of a plan whose first is a move.
    pub fn legal_actions_from(&self, unit: UnitId, from: Tile) -> Result<Vec<Action>, Error> {
        let unit = self.unit(unit)?;
        if !self.shared.map.is_open(from) {
            return Err(Error::invalid("from", format!("{from} is not a floor of the map")));
        }
        let aimed = self.field().living().flat_map(|other| [Action::Shoot(other.id), Action::Heal(other.id)]);
        let others = aimed.chain([Action::Hide, Action::Hold, Action::Wait]);
        let mut actions = Vec::from_iter(self.range(unit, from).tiles().map(Action::Move));
        actions.extend(others.filter(|action| self.is_legal(unit, from, *action)));
        Ok(if unit.is_alive() { actions } else { Vec::new() })
    }

    /// The tiles that a unit would cross in a move, from its own on. There are none if that is too far.
    pub fn path(&self, unit: UnitId, to: Tile) -> Result<Vec<Tile>, Error> {
        self.unit(unit).map(|unit| self.range(unit, unit.tile).path(to))
    }

    /// The chance that a unit would have from a tile, given any dodge that the target has declared.
    pub fn hit_chance(&self, shooter: UnitId, from: Tile, target: UnitId) -> Result<f32, Error> {
        Ok(self.chance(&self.attack(self.unit(shooter)?, from, self.unit(target)?)))
    }

    /// The chance that a unit's reaction to the active one would have. With none, it cannot choose to shoot.
    pub fn reaction_chance(&self, unit: UnitId) -> Result<f32, Error> {
        Ok(self.reaction_shot(self.unit(unit)?).map_or(0.0, |shot| self.chance(&shot)))
    }

    pub(super) fn stride(&self, unit: &Unit) -> f32 {
        clamped(self.rules().stride(self.field(), unit), MAX_STRIDE)
    }

    pub(super) fn range<'a>(&'a self, mover: &'a Unit, from: Tile) -> MoveRange<'a> {
        let stride = self.stride(mover);
        let is_near = |other: &&Unit| other.id != mover.id && other.tile.distance(from) <= BLOCKER_STRIDES * stride;
        let others = Vec::from_iter(self.field().living().filter(is_near));
        let flood = Flood::new(&self.shared.map, &[from], stride, |from, to| {
            MoveRange::step_cost(self, mover, &others, from, to)
        });
        MoveRange { battle: self, mover, from, others, flood }
    }

    pub(super) fn attack<'a>(&self, shooter: &'a Unit, from: Tile, target: &'a Unit) -> Attack<'a> {
        let is_dodged = self.reactions().any(|chosen| chosen == (target.id, Reaction::Dodge));
        Attack { from, is_dodged, ..Attack::new(shooter, target) }
    }

    /// A unit's reaction to the one who is active, at the tile where that has the best chance. `None` if it has none.
    pub(super) fn reaction_shot<'a>(&'a self, shooter: &'a Unit) -> Option<Attack<'a>> {
        let activation = self.state.activation.as_ref()?;
        let exposed = if self.state.options.watch_paths {
            &activation.path
        } else {
            activation.path.last_chunk::<1>()?.as_slice()
        };
        let usual = Attack { is_reaction: true, ..Attack::new(shooter, self.known_unit(activation.unit)) };
        let attacks = exposed.iter().map(|at| Attack { at: *at, ..usual });
        attacks.max_by_key(|attack| self.chance(attack).to_bits()).filter(|attack| self.chance(attack) > 0.0)
    }

    pub(super) fn chance(&self, attack: &Attack<'_>) -> f32 {
        clamped(self.rules().hit_chance(self.field(), attack), 1.0)
    }

    pub(super) fn damage(&self, attack: &Attack<'_>) -> f32 {
        clamped(self.rules().damage(self.field(), attack), math::LARGEST)
    }

    /// What a heal would give back to a patient who has this much health.
    pub(super) fn healing(&self, healer: &Unit, from: Tile, patient: &Unit, health: f32) -> f32 {
        clamped(self.rules().healing(self.field(), healer, from, patient), patient.kind.health - health)
    }

    pub(super) fn is_legal(&self, unit: &Unit, from: Tile, action: Action) -> bool {
        let living = |id: UnitId| self.unit(id).ok().filter(|other| other.is_alive());
        let is_possible = match action {
            Action::Wait => return true,
            Action::Move(to) => return self.range(unit, from).contains(to),
            Action::Shoot(target) => living(target)
                .is_some_and(|target| target.team != unit.team && self.chance(&self.attack(unit, from, target)) > 0.0),
            Action::Heal(patient) => living(patient).is_some_and(|patient| {
                patient.team == unit.team && self.healing(unit, from, patient, patient.health) > 0.0
            }),
            Action::Hide | Action::Hold => true,
        };
        is_possible && self.rules().allows(self.field(), unit, from, action)
    }

    /// Carries out an action, which must be legal.
    pub(super) fn carry_out(&mut self, id: UnitId, action: Action) -> Outcome {
        let unit = self.known_unit(id);
        let mut outcome = Outcome::default();
        let mut posture = Posture::Standing;
        match action {
            Action::Move(to) => {
                outcome.path = self.range(unit, unit.tile).path(to);
                self.state.units[id.index()].tile = to;
            }
            Action::Shoot(target) => {
                outcome = self.roll(self.outcome_if_hit(&self.attack(unit, unit.tile, self.known_unit(target))))
            }
            Action::Heal(patient) => {
                let healing = self.healing(unit, unit.tile, self.known_unit(patient), self.known_unit(patient).health);
                outcome.target = Some(patient);
                outcome.healing = healing;
                posture = unit.posture;
                self.state.units[patient.index()].health += healing;
            }
            Action::Hide => posture = Posture::Hiding,
            Action::Hold => posture = Posture::Holding,
            Action::Wait => posture = unit.posture,
        }
        self.state.units[id.index()].posture = posture;
        outcome
    }

    /// The outcome of a shot if it hits.
    pub(super) fn outcome_if_hit(&self, attack: &Attack<'_>) -> Outcome {
        let damage = self.damage(attack);
        let health = attack.target.health;
        Outcome {
            path: vec![attack.from, attack.at],
            target: Some(attack.target.id),
            chance: self.chance(attack),
            damage: math::min(damage, health),
            healing: 0.0,
            is_kill: damage >= health,
        }
    }

    /// Draws a random number to decide whether a shot hits, and deals its damage if it does.
    pub(super) fn roll(&mut self, hit: Outcome) -> Outcome {
        let Some(target) = hit.target.filter(|_| self.state.rng.unit() < hit.chance) else {
            return Outcome { damage: 0.0, is_kill: false, ..hit };
        };
        self.state.units[target.index()].health -= hit.damage;
        debug_assert_eq!(hit.is_kill, !self.known_unit(target).is_alive());
        hit
    }
}
