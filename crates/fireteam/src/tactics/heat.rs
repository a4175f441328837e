//! The AI's judgement: what each tile in range is worth to a unit, and how to react.

use std::borrow::Cow;

use super::flood::Flood;
use super::{Action, Attack, Battle, Posture, Reaction, Subject, Tile, Unit, UnitId, Weights};
use crate::base::hash::hash;
use crate::base::math;
use crate::base::rng::Rng;

/// Scores this close are a tie. Less would let rounding favour one side of the map, and more would hide real differences.
const TIE: f32 = 1e-4;
/// The distance of a tile with no way to the goal, in tiles. It only has to be longer than a real route.
const UNREACHABLE: f32 = 1e4;
/// The most progress towards the goal that counts, in strides, which is what two moves can make. More would let a step into an
/// unreachable tile outweigh every other term.
const MAX_PROGRESS: f32 = 2.0;
/// The share of its weapon's range that a unit is taken to close to before it shoots. More makes units stop further from
/// their targets, and fear enemies from further away.
const ENGAGEMENT_RANGE: f32 = 0.5;
/// The first flood fill from a goal unit allows for a route this many times as long as the straight line. Less needs a
/// second fill more often, and more fills tiles for nothing.
const DETOUR: f32 = 1.2;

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

/// What it is worth just to be on a tile, with the weights applied.
#[derive(Clone, Copy)]
struct TileValue {
    cover: f32,
    walls: f32,
    objective: f32,
    friends: f32,
    enemies: f32,
    /// The share of its health that the enemies' own activations are likely to cost the unit there. It has no weight yet.
    threat: f32,
}

/// What an action is worth, apart from the tile that it ends on.
struct ActionValue {
    own: f32,
    /// The worth of the best second action after it.
    next: f32,
    /// The share of its health that the unit is likely to lose.
    damage: f32,
}

/// What a unit is making for.
struct Goal<'a> {
    subject: Subject,
    /// The cost of walking to the subject from each tile.
    distances: Cow<'a, Flood>,
    /// Within this cost, the unit has arrived.
    arrival_radius: f32,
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
    /// The enemies who could matter within two moves.
    enemies: Vec<&'a Unit>,
    /// The friends who could matter within two moves.
    friends: Vec<&'a Unit>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(battle: &'a Battle, me: &'a Unit, from: Tile, health: f32) -> Self {
        let field = battle.field();
        let weights = &battle.doctrine(me.team).weights;
        let stride = math::max(battle.stride(me), 1.0);
        let reach = |unit: &Unit| battle.rules().reach(field, unit);
        let is_near = |other: &&Unit| {
            other.id != me.id && other.tile.distance(from) <= 2.0 * stride + math::max(reach(me), reach(other))
        };
        let (friends, enemies) = field.living().filter(is_near).partition(|other| other.team == me.team);
        let stance = if health < weights.wary * me.kind.health { Stance::Protecting } else { Stance::Pressing };
        let ticket_goal = me.ticket.map(|ticket| Goal::new(battle, me, from, battle.subject(ticket)));
        let goal = ticket_goal
            .filter(|goal| goal.distances.cost(from).is_finite())
            .or_else(|| default_goal(battle, me, from).map(|subject| Goal::new(battle, me, from, subject)));
        Self { battle, me, from, health, stride, weights, stance, goal, enemies, friends }
    }

    /// The planner for the second action, after a move to `from`.
    pub(super) fn moved(self, from: Tile) -> Self {
        Self { from, ..self }
    }

    /// Scores the unit's own tile and every tile in its range, for its first action or its second.
    pub(super) fn heat_map(&self, is_first: bool) -> HeatMap {
        let range = self.battle.range(self.me, self.from);
        let values =
            Vec::from_iter(std::iter::once(self.from).chain(range.tiles()).map(|tile| (tile, self.tile_value(tile))));
        let reactors = self.possible_reactors();
        let score = |&(tile, value): &(Tile, TileValue)| {
            let (stay, stay_worth) = self.best_on_the_spot(tile, Some(value.threat));
            let (action, own) = match stay {
                _ if tile != self.from => (Action::Move(tile), 0.0),
                // A posture would be no use until the activation is over.
                Action::Hide | Action::Hold if is_first => self.best_on_the_spot(tile, None),
                _ => (stay, stay_worth),
            };
            if !is_first {
                return self.heat(tile, action, ActionValue { own, next: 0.0, damage: value.threat }, value);
            }
            let move_worth = match action {
                // A unit that backs off gets nothing for being able to come back.
                Action::Move(_) if self.distance(tile) > self.distance(self.from) => 0.0,
                Action::Move(_) => self.progress(math::max(self.distance(tile) - self.stride, 0.0)) - value.objective,
                _ => values.iter().map(|(_, other)| self.worth(*other) - self.worth(value)).fold(0.0, math::max),
            };
            let next = self.weights.next * math::max(stay_worth, move_worth);
            let reactions: f32 =
                reactors.iter().map(|enemy| self.expected_damage(enemy, tile, Posture::Standing, true)).sum();
            self.heat(tile, action, ActionValue { own, next, damage: value.threat + reactions }, value)
        };
        let tiles = Vec::from_iter(values.iter().map(score));
        let best = self.pick(&tiles);
        HeatMap {
            unit: self.me.id,
            stance: self.stance,
            goal: self.goal.as_ref().map(|goal| goal.subject),
            tiles,
            best,
        }
    }

    /// The enemies who see the unit now, and then, if paths are watched, the others.
    fn possible_reactors(&self) -> Vec<&'a Unit> {
        let sees = |enemy: &&Unit| self.battle.rules().sees(self.battle.field(), enemy, self.from);
        let (mut reactors, others): (Vec<&Unit>, Vec<&Unit>) = self.enemies.iter().copied().partition(sees);
        if self.battle.state.options.watch_paths {
            reactors.extend(others);
        }
        reactors
    }

    /// The index of the best tile. A tie goes to the unit's own tile, or else to a random one.
    fn pick(&self, tiles: &[Heat]) -> usize {
        debug_assert_eq!(tiles[0].tile, self.from);
        let top = tiles.iter().map(|heat| heat.score).fold(f32::MIN, math::max);
        let state = &self.battle.state;
        let mut rng = Rng::seeded(hash(&(state.tie_break_seed, state.round, self.me.id, self.from)));
        let tied = (0..tiles.len()).filter(|index| tiles[*index].score >= top - TIE);
        tied.min_by_key(|index| (*index > 0, rng.unit().to_bits())).unwrap_or(0)
    }

    fn heat(&self, tile: Tile, action: Action, action_value: ActionValue, tile_value: TileValue) -> Heat {
        let ActionValue { own, next, damage } = action_value;
        let TileValue { cover, walls, objective, friends, enemies, threat: _ } = tile_value;
        // Subtracting from zero, unlike negating, never gives -0.
        let response = 0.0 - self.weights.response * damage;
        let stance = match self.stance {
            Stance::Pressing => self.weights.press * (own + next + objective),
            Stance::Protecting => self.weights.protect * (response + cover + walls),
        };
        let terms = [own, next, response, cover, walls, objective, friends, enemies, stance];
        Heat { tile, action, score: terms.iter().sum(), terms }
    }

    fn worth(&self, value: TileValue) -> f32 {
        let TileValue { cover, walls, objective, friends, enemies, threat } = value;
        cover + walls + objective + friends + enemies - self.weights.response * threat
    }

    /// How far a tile is from being at the goal. With no way there, every tile is the same.
    fn distance(&self, tile: Tile) -> f32 {
        let left = self.goal.as_ref().map(|goal| math::max(goal.distances.cost(tile) - goal.arrival_radius, 0.0));
        left.filter(|left| left.is_finite()).unwrap_or(UNREACHABLE)
    }

    /// The worth of being this far from the goal: the strides gained, and one more for being there.
    fn progress(&self, distance: f32) -> f32 {
        let gained = ((self.distance(self.from) - distance) / self.stride).clamp(-MAX_PROGRESS, MAX_PROGRESS);
        self.weights.objective * (gained + f32::from(distance == 0.0))
    }

    fn tile_value(&self, tile: Tile) -> TileValue {
        let map = &self.battle.shared.map;
        let weights = self.weights;
        let share = |test: &dyn Fn(Tile) -> bool| {
            self.enemies.iter().filter(|enemy| test(enemy.tile)).count() as f32 / self.enemies.len().max(1) as f32
        };
        let nearness = |units: &[&Unit]| {
            let nearness = |unit: &&Unit| 1.0 - unit.tile.distance(tile) / (2.0 * self.stride);
            units.iter().map(nearness).fold(0.0, math::max)
        };
        TileValue {
            cover: weights.cover * share(&|enemy| map.is_covered(tile, enemy)),
            walls: weights.walls * share(&|enemy| !map.sees(tile, enemy)),
            objective: self.progress(self.distance(tile)),
            friends: weights.friends * nearness(&self.friends),
            enemies: weights.enemies * nearness(&self.enemies),
            threat: self.threat(tile, Posture::Standing),
        }
    }

    /// The share of its health that the enemies' own activations are likely to cost the unit on a tile.
    fn threat(&self, tile: Tile, posture: Posture) -> f32 {
        self.enemies.iter().map(|enemy| self.expected_damage(enemy, tile, posture, false)).sum()
    }

    /// The share of its health that one enemy's shot is likely to cost the unit on a tile.
    fn expected_damage(&self, enemy: &Unit, at: Tile, posture: Posture, is_reaction: bool) -> f32 {
        let battle = self.battle;
        let attack = Attack { at, posture, is_reaction, ..Attack::new(enemy, self.me) };
        let mut chance = battle.chance(&attack);
        if chance == 0.0
            && !is_reaction
            && enemy.tile.distance(at) <= battle.stride(enemy) + ENGAGEMENT_RANGE * enemy.kind.range
        {
            chance = self.weights.approach * if posture == Posture::Hiding { 1.0 - self.me.kind.hide } else { 1.0 };
        }
        if chance > 0.0 { chance * battle.damage(&attack) / self.me.kind.health } else { 0.0 }
    }

    /// The best action on a tile that is not a move, and its worth. Postures are weighed only if the threat there is given.
    fn best_on_the_spot(&self, tile: Tile, threat: Option<f32>) -> (Action, f32) {
        let battle = self.battle;
        let me = self.me;
        let weights = self.weights;
        let ticket_bonus = |other: &Unit| {
            let is_subject = me.ticket.is_some_and(|ticket| battle.subject(ticket) == Subject::Unit(other.id));
            1.0 + weights.ticket * f32::from(is_subject)
        };
        let shots = self.enemies.iter().map(|enemy| {
            (Action::Shoot(enemy.id), ticket_bonus(enemy) * battle.shot_worth(&battle.attack(me, tile, enemy), weights))
        });
        let hurt = self.friends.iter().chain([&me]).filter(|friend| friend.health < friend.kind.health);
        let heals = hurt.map(|friend| {
            let healing =
                battle.healing(me, tile, friend, if friend.id == me.id { self.health } else { friend.health });
            (Action::Heal(friend.id), ticket_bonus(friend) * weights.heal * healing / friend.kind.health)
        });
        let damage_avoided =
            threat.filter(|threat| *threat > 0.0).map_or(0.0, |threat| threat - self.threat(tile, Posture::Hiding));
        let postures = [
            (Action::Hide, weights.response * damage_avoided),
            (Action::Hold, weights.hold * (1 + self.enemies.len()) as f32),
        ];
        let postures = postures.into_iter().filter(|_| threat.is_some());
        let mut best_action = Action::Wait;
        let mut best_worth = 0.0;
        for (action, worth) in shots.chain(heals).chain(postures) {
            if worth > best_worth && battle.rules().allows(battle.field(), me, tile, action) {
                best_action = action;
                best_worth = worth;
            }
        }
        (best_action, best_worth)
    }
}

impl<'a> Goal<'a> {
    fn new(battle: &'a Battle, me: &Unit, from: Tile, subject: Subject) -> Self {
        let other = match subject {
            Subject::Objective(at) => {
                return Self { subject, distances: Cow::Borrowed(&battle.shared.distances[at]), arrival_radius: 0.0 };
            }
            Subject::Unit(other) => battle.known_unit(other),
        };
        // The fill is just large enough for the unit's two moves. Its limit doubles while a wall keeps it from the unit.
        let map = &battle.shared.map;
        let moves = 2.0 * battle.stride(me);
        let mut limit = DETOUR * other.tile.distance(from) + moves + 1.0;
        let mut reached = 0;
        let distances = loop {
            let flood = Flood::new(map, &[other.tile], limit, |from, to| battle.rules().step_cost(map, to, from));
            let count = flood.tiles().count();
            if flood.cost(from).is_finite() || count == reached {
                break Cow::Owned(flood);
            }
            reached = count;
            limit *= 2.0;
        };
        let arrival_radius = me
            .ticket
            .map_or(ENGAGEMENT_RANGE * me.kind.range, |ticket| battle.ticket_kinds()[usize::from(ticket.kind)].radius);
        Self { subject, distances, arrival_radius }
    }
}

/// The nearest objective that no friend is holding already, or else the nearest of all, or with none, the nearest enemy.
fn default_goal(battle: &Battle, me: &Unit, from: Tile) -> Option<Subject> {
    let field = battle.field();
    let distances = &battle.shared.distances;
    let mut is_held = vec![false; distances.len()];
    let friends = field.living().filter(|other| other.team == me.team && other.id != me.id);
    for objective in friends.filter_map(|friend| field.map.objective_at(friend.tile)) {
        is_held[objective] = true;
    }
    let reachable = (0..distances.len()).filter(|at| distances[*at].cost(from).is_finite());
    let enemies = field.living().filter(|other| other.team != me.team);
    // A hash breaks a tie, since the map's order would favour one side.
    let tie_break = |at: usize| hash(&(battle.state.tie_break_seed, me.id, at as u32));
    match reachable.min_by_key(|at| (is_held[*at], distances[*at].cost(from).to_bits(), tie_break(*at))) {
        Some(objective) => Some(Subject::Objective(objective)),
        None => enemies.min_by_key(|enemy| enemy.tile.distance(from).to_bits()).map(|enemy| Subject::Unit(enemy.id)),
    }
}

impl Battle {
    /// What a shot is worth to a team with these weights.
    fn shot_worth(&self, attack: &Attack<'_>, weights: &Weights) -> f32 {
        let chance = self.chance(attack);
        let target = attack.target;
        if chance == 0.0 {
            return 0.0;
        }
        let damage = math::min(self.damage(attack), target.health);
        let hit = weights.damage * damage / target.kind.health + weights.kill * f32::from(damage == target.health);
        chance * hit * (1.0 + weights.deny * f32::from(self.shared.map.objective_at(attack.at).is_some()))
    }

    /// A reactor shoots, unless dodging the shots that are declared at it is worth more.
    pub(super) fn choose_reaction(&self, me: &Unit) -> Reaction {
        let Some(activation) = &self.state.activation else { return Reaction::None };
        let Some(plan) = activation.plan else { return Reaction::None };
        let active = self.known_unit(activation.unit);
        let weights = &self.doctrine(me.team).weights;
        let from = activation.path.last().copied().unwrap_or(active.tile);
        let [plain, dodged] = [false, true]
            .map(|is_dodged| self.shot_worth(&Attack { from, is_dodged, ..Attack::new(active, me) }, weights));
        let shots = [plan.first, plan.second].iter().filter(|action| **action == Action::Shoot(me.id)).count();
        let dodge = shots as f32 * (plain - dodged);
        let shoot = self.reaction_shot(me).map_or(0.0, |shot| self.shot_worth(&shot, weights));
        if dodge > shoot {
            Reaction::Dodge
        } else if shoot > 0.0 {
            Reaction::Shoot
        } else {
            Reaction::None
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::tactics::testing::{FIRST, battle};

    fn term(heat: &HeatMap, tile: Tile, name: &str) -> f32 {
        let heat = heat.tiles().iter().find(|heat| heat.tile == tile).unwrap();
        heat.terms().find(|(known, _)| *known == name).unwrap().1
    }

    #[test]
    fn progress_is_measured_round_walls() {
        let heat = battle(&["......", ".####.", "..s#*.", "######", "S....."], 0).heat_map(FIRST).unwrap();
        assert_eq!(heat.goal, Some(Subject::Objective(0)));
        assert_eq!(heat.best().action, Action::Move(Tile::new(0, 0)));
        assert_eq!(term(&heat, Tile::new(2, 2), "objective"), 0.0);
        assert_eq!(term(&heat, Tile::new(0, 2), "objective"), 0.5);
    }

    #[test]
    fn cover_and_walls_score_and_lower_the_expected_damage() {
        let heat = battle(&["..#....", "s.+...S", "......."], 0).heat_map(FIRST).unwrap();
        let [hidden, covered, open] = [0, 1, 2].map(|y| Tile::new(1, y));
        assert!(term(&heat, covered, "cover") > 0.0 && term(&heat, open, "cover") == 0.0);
        assert!(term(&heat, hidden, "walls") > 0.0 && term(&heat, covered, "walls") == 0.0);
        assert!(term(&heat, open, "response") < term(&heat, covered, "response"));
    }

    #[test]
    fn a_unit_passes_over_an_objective_that_a_friend_holds() {
        let mut battle = battle(&["*.s.s....*#S"], 0);
        assert_eq!(battle.heat_map(FIRST).unwrap().goal, Some(Subject::Objective(0)));
        battle.state.units[1].tile = Tile::new(0, 0);
        assert_eq!(battle.heat_map(FIRST).unwrap().goal, Some(Subject::Objective(1)));
    }

    #[test]
    fn a_shot_goes_to_the_enemy_that_it_can_kill() {
        let mut battle = battle(&["S..s..S"], 0);
        for weak in [0, 2] {
            let mut battle = battle.clone();
            battle.state.units[weak].health = 1.0;
            let own_tile = battle.heat_map(UnitId(1)).unwrap().tiles()[0];
            assert_eq!(own_tile.action, Action::Shoot(UnitId(weak as u32)));
        }
        battle.state.units[1].health = 1.0;
        assert_eq!(battle.heat_map(UnitId(1)).unwrap().stance, Stance::Protecting);
    }

    #[test]
    fn ties_between_moves_go_both_ways_and_a_tie_with_staying_stays() {
        let mut battle = battle(&["...*###", "s##*#S.", "...*###"], 0);
        let mut rows = BTreeSet::new();
        for seed in 0..20 {
            battle.state.tie_break_seed = seed;
            rows.insert(battle.heat_map(FIRST).unwrap().best().tile.y);

            let unit = battle.known_unit(FIRST);
            let planner = Planner::new(&battle, unit, unit.tile, unit.health);
            let level =
                Vec::from_iter(planner.heat_map(true).tiles.into_iter().map(|heat| Heat { score: 1.0, ..heat }));
            assert_eq!(planner.pick(&level), 0);
        }
        assert_eq!(Vec::from_iter(rows), [0, 2]);
    }
}
