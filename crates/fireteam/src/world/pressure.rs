//! What being shot at does: near misses for agents, and stress for players.

use super::State;
use crate::base::id::ActorId;
use crate::base::math::{self, Vec3};
use crate::base::time::Rate;
use crate::behavior::{BrainEvent, BuiltIn};
use crate::host::{Grid, GridFilter, Relation, Shot, Space};

/// A shot that passes within these metres of a body is felt by it. More suppresses a wider area.
const NEAR_MISS: f32 = 1.2;
/// One who is shot at can tell where from, but no further off than these metres. More would give a hidden sniper away.
const GUESS_DISTANCE: f32 = 6.0;
/// What adds to a player's stress, which is at most 1: each point of damage, with the least for any hit, a near miss, and the
/// death of an enemy at point-blank range.
const STRESS_PER_DAMAGE: f32 = 0.02;
const STRESS_PER_HIT: f32 = 0.05;
const STRESS_PER_MISS: f32 = 0.01;
const STRESS_PER_KILL: f32 = 0.1;
/// An enemy's death counts for less with distance, and for nothing beyond these metres.
const KILL_RADIUS: f32 = 12.0;

impl State {
    /// Tells an actor of a shot along a line, if that came near it and was no friend's.
    pub(crate) fn feel_shot(&mut self, slot: usize, [from, to]: [Vec3; 2], shooter: Option<ActorId>, rate: Rate) {
        let body = &self.bodies[slot];
        let is_hostile = |shooter: ActorId| {
            shooter != body.id && self.relations.get(body.team, self.bodies[shooter.slot()].team) != Relation::Friend
        };
        if !body.is_in_play() || !shooter.is_none_or(is_hostile) || body.capsule().closest(from, to).1 > NEAR_MISS {
            return;
        }
        if body.is_player {
            self.published[slot].stress.add(STRESS_PER_MISS, self.tick, rate);
        }
        let place = Some(
            body.position
                + (from - to).normalize_or_zero().with_y(0.0) * math::min(GUESS_DISTANCE, from.distance(body.position)),
        );
        let agent = self.pages.agent_mut(slot);
        agent.memory.shot_at = Some(agent.clock.now(self.tick));
        BrainEvent { who: shooter, place, ..BuiltIn::NearMiss.into() }.deliver(&mut self.pages, slot);
    }

    /// Has an agent's shot felt by those who are near where it was aimed. `nearby` is an empty buffer.
    pub(super) fn spread_shot(
        &mut self,
        shooter: ActorId,
        shot: &Shot,
        grid: &Grid,
        nearby: &mut Vec<u32>,
        space: &Space,
        rate: Rate,
    ) {
        let Ok((from, aim)) =
            space.point_in("", shot.origin).and_then(|from| Ok((from, space.point_in("", shot.aim_point)?)))
        else {
            return;
        };
        let teams = self.relations.teams(self.bodies[shooter.slot()].team, |relation| relation != Relation::Friend);
        grid.each(&GridFilter::within(aim, NEAR_MISS + 2.0 * grid.largest()).teams(teams), |slot| {
            nearby.push(slot as u32)
        });
        for slot in nearby.drain(..) {
            self.feel_shot(slot as usize, [from, aim], Some(shooter), rate);
        }
    }

    pub(crate) fn feel_hit(&mut self, slot: usize, damage: f32, rate: Rate) {
        let agent = self.pages.agent_mut(slot);
        agent.memory.hit_at = Some(agent.clock.now(self.tick));
        agent.memory.shot_at = agent.memory.hit_at;
        if self.bodies[slot].is_player {
            self.published[slot].stress.add(math::max(STRESS_PER_DAMAGE * damage, STRESS_PER_HIT), self.tick, rate);
        }
    }

    /// Adds to the stress of the players who are near an enemy that has died.
    pub(super) fn feel_death(&mut self, slot: usize, rate: Rate) {
        let dead = &self.bodies[slot];
        for player in self.players.iter().map(|player| &self.bodies[player.slot()]) {
            let nearness = 1.0 - player.position.distance(dead.position) / KILL_RADIUS;
            if nearness > 0.0 && self.relations.get(player.team, dead.team) == Relation::Enemy {
                self.published[player.id.slot()].stress.add(STRESS_PER_KILL * nearness, self.tick, rate);
            }
        }
    }
}
