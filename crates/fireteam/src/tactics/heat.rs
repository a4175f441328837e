//! The AI's judgement: what each tile in range is worth to a unit, and how to react.

use std::borrow::Cow;

use super::flood::Flood;
use super::{Action, Attack, Battle, Posture, Reaction, Subject, Tile, Unit, UnitId, Weights};
use crate::base::math;
use crate::base::rng::Rng;

/// Scores this close are a tie.
const TIE: f32 = 1e-4;

/// What a unit cares for most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Stance {
    /// Points and kills.
    Pressing,
    /// Its own life.
    Protecting,
}

const TERMS: [&str; 9] = ["action", "next", "response", "cover", "walls", "objective", "friends", "enemies", "stance"];

/// One tile of a [`HeatMap`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heat {
    /// Which.
    pub tile: Tile,
    /// The action that it is scored for: the move there, or for the unit's own tile, the best that it can do on it.
    pub action: Action,
    /// The sum of its terms.
    pub score: f32,
    terms: [f32; TERMS.len()],
}

impl Heat {
    /// Its terms by name, with their weights applied.
    pub fn terms(&self) -> impl Iterator<Item = (&'static str, f32)> {
        TERMS.into_iter().zip(self.terms)
    }
}

/// What every tile in range is worth to a unit, for one action.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeatMap {
    /// Whose it is.
    pub unit: UnitId,
    /// What it cared for.
    pub stance: Stance,
    /// What it was making for, by its ticket or its own judgement.
    pub goal: Option<Subject>,
    tiles: Vec<Heat>,
    best: usize,
}

impl HeatMap {
    /// Its own tile, and then each that it can move to.
    pub fn tiles(&self) -> &[Heat] {
        &self.tiles
    }

    /// The one that it picks.
    pub fn best(&self) -> &Heat {
        &self.tiles[self.best]
    }
}

/// What it is worth just to be on a tile: cover, walls, objective, friends and enemies, and the harm that awaits it there.
#[derive(Clone, Copy)]
struct Standing {
    terms: [f32; 5],
    threat: f32,
}

/// Something to make for, the distances from it, and how near is near enough.
struct Goal<'a> {
    subject: Subject,
    distances: Cow<'a, Flood>,
    enough: f32,
}

/// One unit's view of the field, from a tile that it may not have got to yet.
pub(super) struct Planner<'a> {
    battle: &'a Battle,
    me: &'a Unit,
    from: Tile,
    health: f32,
    stride: f32,
    weights: &'a Weights,
    stance: Stance,
    goal: Option<Goal<'a>>,
    /// Only those who could matter within two moves.
    enemies: Vec<&'a Unit>,
    friends: Vec<&'a Unit>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(battle: &'a Battle, me: &'a Unit, from: Tile, health: f32) -> Self {
        let (field, weights, stride) =
            (battle.field(), &battle.doctrine(me.team).weights, math::max(battle.stride(me), 1.0));
        let reach = |unit: &Unit| battle.rules().reach(field, unit);
        let is_near = |other: &&Unit| {
            other.id != me.id && other.tile.distance(from) <= 2.0 * stride + math::max(reach(me), reach(other))
        };
        let (friends, enemies) = field.living().filter(is_near).partition(|other| other.team == me.team);
        let stance = if health < weights.wary * me.kind.health { Stance::Protecting } else { Stance::Pressing };
        let duty = me.ticket.map(|ticket| Goal::new(battle, me, from, battle.subject(ticket)));
        let goal = duty
            .filter(|goal| goal.distances.cost(from).is_finite())
            .or_else(|| own_judgement(battle, me, from).map(|subject| Goal::new(battle, me, from, subject)));
        Self { battle, me, from, health, stride, weights, stance, goal, enemies, friends }
    }

    /// The same, after a first move.
    pub(super) fn moved(self, from: Tile) -> Self {
        Self { from, ..self }
    }

    pub(super) fn heat_map(&self, is_first: bool) -> HeatMap {
        let range = self.battle.range(self.me, self.from);
        let tiles =
            Vec::from_iter(std::iter::once(self.from).chain(range.tiles()).map(|tile| (tile, self.standing(tile))));
        let sees = |enemy: &&Unit| self.battle.rules().sees(self.battle.field(), enemy, self.from);
        let (watchers, others): (Vec<&Unit>, Vec<&Unit>) = self.enemies.iter().copied().partition(sees);
        let others = if self.battle.state.options.watch_paths { &others[..] } else { &[] };
        let score = |&(tile, standing): &(Tile, Standing)| {
            let (stay, worth) = self.best_on_the_spot(tile, Some(standing.threat));
            let (action, own) = match stay {
                _ if tile != self.from => (Action::Move(tile), 0.0),
                // A posture would be no use until the activation is over.
                Action::Hide | Action::Hold if is_first => self.best_on_the_spot(tile, None),
                _ => (stay, worth),
            };
            if !is_first {
                return self.heat(tile, action, [own, 0.0, standing.threat], standing);
            }
            let onward = match action {
                // One that backs off gets nothing for being able to come back.
                Action::Move(_) if self.distance(tile) > self.distance(self.from) => 0.0,
                Action::Move(_) => self.progress(math::max(self.distance(tile) - self.stride, 0.0)) - standing.terms[2],
                _ => tiles.iter().map(|(_, other)| self.worth(*other) - self.worth(standing)).fold(0.0, math::max),
            };
            let reactions: f32 =
                watchers.iter().chain(others).map(|enemy| self.harm(enemy, tile, Posture::Standing, true)).sum();
            self.heat(
                tile,
                action,
                [own, self.weights.next * math::max(worth, onward), standing.threat + reactions],
                standing,
            )
        };
        let tiles = Vec::from_iter(tiles.iter().map(score));
        let top = tiles.iter().map(|heat| heat.score).fold(f32::MIN, math::max);
        // It stays unless a move is better, and otherwise draws lots.
        let state = &self.battle.state;
        let mut whim =
            Rng::seeded(crate::base::hash::hash(&(state.tie_break_seed, state.round, self.me.id, self.from)));
        let tied = (0..tiles.len()).filter(|at| tiles[*at].score >= top - TIE);
        let best = tied.map(|at| (at > 0, whim.unit().to_bits(), at)).min().map_or(0, |(.., at)| at);
        HeatMap {
            unit: self.me.id,
            stance: self.stance,
            goal: self.goal.as_ref().map(|goal| goal.subject),
            tiles,
            best,
        }
    }

    fn heat(&self, tile: Tile, action: Action, [own, next, harm]: [f32; 3], standing: Standing) -> Heat {
        let ([cover, walls, objective, friends, enemies], response) =
            (standing.terms, 0.0 - self.weights.response * harm);
        let stance = match self.stance {
            Stance::Pressing => self.weights.press * (own + next + objective),
            Stance::Protecting => self.weights.protect * (response + cover + walls),
        };
        let terms = [own, next, response, cover, walls, objective, friends, enemies, stance];
        Heat { tile, action, score: terms.iter().sum(), terms }
    }

    fn worth(&self, standing: Standing) -> f32 {
        standing.terms.iter().sum::<f32>() - self.weights.response * standing.threat
    }

    /// How far a tile is from being at the goal. With no way there, every tile is the same.
    fn distance(&self, tile: Tile) -> f32 {
        let left = self.goal.as_ref().map(|goal| math::max(goal.distances.cost(tile) - goal.enough, 0.0));
        left.filter(|left| left.is_finite()).unwrap_or(1e4)
    }

    /// The worth of being this far from the goal: the strides gained, and one more for being there.
    fn progress(&self, distance: f32) -> f32 {
        let gained = ((self.distance(self.from) - distance) / self.stride).clamp(-2.0, 2.0);
        self.weights.objective * (gained + f32::from(distance == 0.0))
    }

    fn standing(&self, tile: Tile) -> Standing {
        let (map, weights) = (&self.battle.shared.map, self.weights);
        let share = |test: &dyn Fn(Tile) -> bool| {
            self.enemies.iter().filter(|enemy| test(enemy.tile)).count() as f32 / self.enemies.len().max(1) as f32
        };
        let nearness = |units: &[&Unit]| {
            let nearness = |unit: &&Unit| 1.0 - unit.tile.distance(tile) / (2.0 * self.stride);
            units.iter().map(nearness).fold(0.0, math::max)
        };
        let terms = [
            weights.cover * share(&|enemy| map.is_covered(tile, enemy)),
            weights.walls * share(&|enemy| !map.sees(tile, enemy)),
            self.progress(self.distance(tile)),
            weights.friends * nearness(&self.friends),
            weights.enemies * nearness(&self.enemies),
        ];
        Standing { terms, threat: self.threat(tile, Posture::Standing) }
    }

    /// The share of its health that the enemies' own activations are likely to cost it on a tile.
    fn threat(&self, tile: Tile, posture: Posture) -> f32 {
        self.enemies.iter().map(|enemy| self.harm(enemy, tile, posture, false)).sum()
    }

    fn harm(&self, enemy: &Unit, at: Tile, posture: Posture, is_reaction: bool) -> f32 {
        let (battle, attack) = (self.battle, Attack { at, posture, is_reaction, ..Attack::new(enemy, self.me) });
        let mut chance = battle.chance(&attack);
        if chance == 0.0 && !is_reaction && enemy.tile.distance(at) <= battle.stride(enemy) + 0.5 * enemy.kind.range {
            chance = self.weights.approach * if posture == Posture::Hiding { 1.0 - self.me.kind.hide } else { 1.0 };
        }
        if chance > 0.0 { chance * battle.damage(&attack) / self.me.kind.health } else { 0.0 }
    }

    /// The best action on a tile that is not a move, and its worth. Postures are weighed only if the threat there is given.
    fn best_on_the_spot(&self, tile: Tile, threat: Option<f32>) -> (Action, f32) {
        let (battle, me, weights) = (self.battle, self.me, self.weights);
        let duty = |other: &Unit| {
            let is_subject = me.ticket.is_some_and(|ticket| battle.subject(ticket) == Subject::Unit(other.id));
            1.0 + weights.ticket * f32::from(is_subject)
        };
        let shots = self.enemies.iter().map(|enemy| {
            (Action::Shoot(enemy.id), duty(enemy) * battle.shot_worth(&battle.attack(me, tile, enemy), weights))
        });
        let hurt = self.friends.iter().chain([&me]).filter(|friend| friend.health < friend.kind.health);
        let heals = hurt.map(|friend| {
            let healing =
                battle.healing(me, tile, friend, if friend.id == me.id { self.health } else { friend.health });
            (Action::Heal(friend.id), duty(friend) * weights.heal * healing / friend.kind.health)
        });
        let spared =
            threat.filter(|threat| *threat > 0.0).map_or(0.0, |threat| threat - self.threat(tile, Posture::Hiding));
        let postures =
            [(Action::Hide, weights.response * spared), (Action::Hold, weights.hold * (1 + self.enemies.len()) as f32)];
        shots.chain(heals).chain(postures.into_iter().filter(|_| threat.is_some())).fold(
            (Action::Wait, 0.0),
            |best, (action, worth)| {
                if worth > best.1 && battle.rules().allows(battle.field(), me, tile, action) {
                    (action, worth)
                } else {
                    best
                }
            },
        )
    }
}

impl<'a> Goal<'a> {
    fn new(battle: &'a Battle, me: &Unit, from: Tile, subject: Subject) -> Self {
        let other = match subject {
            Subject::Objective(at) => {
                return Self { subject, distances: Cow::Borrowed(&battle.shared.distances[at]), enough: 0.0 };
            }
            Subject::Unit(other) => battle.known_unit(other),
        };
        // It spreads no further than it must to take in the unit's moves, and twice as far each time that a wall is in the way.
        let (map, moves) = (&battle.shared.map, 2.0 * battle.stride(me));
        let (mut limit, mut reached) = (1.2 * other.tile.distance(from) + moves + 1.0, 0);
        let distances = loop {
            let flood = Flood::new(map, &[other.tile], limit, |from, to| battle.rules().step_cost(map, to, from));
            let count = flood.tiles().count();
            if flood.cost(from).is_finite() || std::mem::replace(&mut reached, count) == count {
                break Cow::Owned(flood);
            }
            limit *= 2.0;
        };
        let enough =
            me.ticket.map_or(0.5 * me.kind.range, |ticket| battle.ticket_kinds()[usize::from(ticket.kind)].radius);
        Self { subject, distances, enough }
    }
}

/// The nearest objective that no friend is holding already, or else the nearest of all, or with none, the nearest enemy.
fn own_judgement(battle: &Battle, me: &Unit, from: Tile) -> Option<Subject> {
    let (field, distances) = (battle.field(), &battle.shared.distances);
    let mut is_held = vec![false; distances.len()];
    let friends = field.living().filter(|other| other.team == me.team && other.id != me.id);
    friends.filter_map(|friend| field.map.objective_at(friend.tile)).for_each(|objective| is_held[objective] = true);
    let reachable = (0..distances.len()).filter(|at| distances[*at].cost(from).is_finite());
    let enemies = field.living().filter(|other| other.team != me.team);
    // Lots settle a tie, since the map's order would favour one side.
    let lot = |at: usize| crate::base::hash::hash(&(battle.state.tie_break_seed, me.id, at as u32));
    match reachable.min_by_key(|at| (is_held[*at], distances[*at].cost(from).to_bits(), lot(*at))) {
        Some(objective) => Some(Subject::Objective(objective)),
        None => enemies.min_by_key(|enemy| enemy.tile.distance(from).to_bits()).map(|enemy| Subject::Unit(enemy.id)),
    }
}

impl Battle {
    /// What a shot is worth to a team with these weights.
    fn shot_worth(&self, attack: &Attack<'_>, weights: &Weights) -> f32 {
        let (chance, target) = (self.chance(attack), attack.target);
        if chance == 0.0 {
            return 0.0;
        }
        let damage = math::min(self.damage(attack), target.health);
        let hit = weights.damage * damage / target.kind.health + weights.kill * f32::from(damage == target.health);
        chance * hit * (1.0 + weights.deny * f32::from(self.shared.map.objective_at(attack.at).is_some()))
    }

    /// It shoots, unless the declared shots at it are worth more to dodge.
    pub(super) fn choose_reaction(&self, me: &Unit) -> Reaction {
        let Some((activation, plan)) = self.state.activation.as_ref().and_then(|known| Some((known, known.plan?)))
        else {
            return Reaction::None;
        };
        let (active, weights) = (self.known_unit(activation.unit), &self.doctrine(me.team).weights);
        let from = activation.path.last().copied().unwrap_or(active.tile);
        let [plain, dodged] = [false, true]
            .map(|is_dodged| self.shot_worth(&Attack { from, is_dodged, ..Attack::new(active, me) }, weights));
        let shots = [plan.first, plan.second].iter().filter(|action| **action == Action::Shoot(me.id)).count();
        let (dodge, shoot) = (
            shots as f32 * (plain - dodged),
            self.reaction_shot(me).map_or(0.0, |shot| self.shot_worth(&shot, weights)),
        );
        match () {
            () if dodge > shoot => Reaction::Dodge,
            () if shoot > 0.0 => Reaction::Shoot,
            () => Reaction::None,
        }
    }
}
