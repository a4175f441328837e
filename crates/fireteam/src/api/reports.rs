//! What the game reads of an actor.

use glam::Vec2;

use super::Ai;
use crate::base::cache::prefetch;
use crate::base::error::Error;
use crate::base::id::{ActorId, Name};
use crate::base::math::{self, Flat, Vec3};
use crate::host::{Gait, Relation, Team};

/// What an agent wants its body to do, after the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intent {
    /// The velocity to move at until the next step. It is level for one on foot: slopes and steps are the game's part.
    pub velocity: [f32; 3],
    /// The direction that its body should face, which need not be the way that it is going.
    pub facing: [f32; 3],
    /// For animation: the degrees to the right of its facing that it is going. 90 is a strafe, and 180 backwards.
    pub travel_angle: f32,
    /// Its gait. One who crouches should be made shorter.
    pub gait: Gait,
    /// Where it is going.
    pub destination: Option<[f32; 3]>,
    /// The barrel's direction, as a unit vector.
    pub aim: [f32; 3],
    /// The barrel as joint angles: degrees to the right of the mount's facing, about its up.
    pub yaw: f32,
    /// Degrees from the mount's plane towards its up.
    pub pitch: f32,
    /// Where shots leave from.
    pub muzzle: [f32; 3],
    /// Where it is trying to hit, lead included.
    pub aim_point: Option<[f32; 3]>,
    /// Whether the barrel is on that, and the target in view.
    pub aligned: bool,
}

/// An upgrade that can be applied now, for a menu.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Upgrade {
    /// What [`Ai::apply_upgrade`] takes.
    pub name: Name,
    /// What to call it in the menu.
    pub title: Name,
    /// What to say of it there.
    pub description: Name,
    /// Its `cost`, in whatever the game counts.
    pub cost: f32,
    /// The level that applying it would reach, from 1.
    pub level: u32,
    /// The highest level.
    pub levels: u32,
}

/// How many slots ahead [`Ai::velocity`] prefetches. Nearer leaves too little time for the memory to arrive.
const VELOCITIES_AHEAD: usize = 8;

impl Ai {
    /// Every actor and agent, the dead too.
    pub fn actors(&self) -> impl Iterator<Item = ActorId> + '_ {
        self.engine().actors()
    }

    /// Whether the handle is good.
    pub fn contains(&self, actor: ActorId) -> bool {
        self.engine().body(actor).is_ok()
    }

    /// The actor that has this id of the game's.
    pub fn actor_of(&self, entity: u64) -> Option<ActorId> {
        self.engine().state.entities.get(&entity).copied()
    }

    /// The game's id for an actor, if it gave one.
    pub fn entity(&self, actor: ActorId) -> Result<Option<u64>, Error> {
        Ok(self.engine().body(actor)?.entity)
    }

    /// Where the game last said that an actor is.
    pub fn position(&self, actor: ActorId) -> Result<[f32; 3], Error> {
        Ok(self.engine().space.point_out(self.engine().body(actor)?.position))
    }

    /// The name of an agent's definition, or `None` for an actor that has none.
    pub fn definition(&self, actor: ActorId) -> Result<Option<&str>, Error> {
        Ok(Some(self.engine().actor(actor)?.1.name.as_str()).filter(|name| !name.is_empty()))
    }

    /// Whether an actor is alive.
    pub fn is_alive(&self, actor: ActorId) -> Result<bool, Error> {
        Ok(self.engine().body(actor)?.alive)
    }

    /// An actor's team.
    pub fn team(&self, actor: ActorId) -> Result<Team, Error> {
        Ok(self.engine().body(actor)?.team)
    }

    /// The name of an actor's squad.
    pub fn squad(&self, actor: ActorId) -> Result<Option<&str>, Error> {
        let squad = self.engine().body(actor)?.squad;
        Ok(squad.map(|squad| self.engine().state.squads[usize::from(squad)].name.as_str()))
    }

    /// Whether an actor is a player.
    pub fn is_player(&self, actor: ActorId) -> Result<bool, Error> {
        Ok(self.engine().body(actor)?.is_player)
    }

    /// An actor's radius and height. Both are zero for a brain with no body.
    pub fn size(&self, actor: ActorId) -> Result<(f32, f32), Error> {
        self.engine().body(actor).map(|body| {
            (self.engine().space.length_out(body.shape.radius), self.engine().space.length_out(body.shape.height))
        })
    }

    /// How two teams regard each other.
    pub fn relation(&self, a: Team, b: Team) -> Relation {
        self.engine().state.relations.get(a, b)
    }

    /// Just the velocity of an agent's [`intent`](Self::intent). It is much quicker, for bodies that nobody is drawing.
    #[inline]
    pub fn velocity(&self, agent: ActorId) -> Result<[f32; 3], Error> {
        let body = self.engine().body(agent)?;
        // Games mostly go through their agents in the order that they were added.
        if agent.slot() + VELOCITIES_AHEAD < self.engine().state.bodies.len() {
            let later = self.engine().state.pages.agent(agent.slot() + VELOCITIES_AHEAD);
            prefetch(&later.def);
            prefetch(&later.mover.velocity);
        }
        let (agent, _) = self.engine().agent(agent)?;
        let mover = &agent.mover;
        let is_still = agent.clock.is_stopped() || !body.alive;
        Ok(if is_still {
            [0.0; 3]
        } else {
            self.engine().space.point_out(Vec3::new(mover.velocity.x, mover.climb, mover.velocity.y))
        })
    }

    /// How an agent wants to move, and where it is aiming.
    pub fn intent(&self, agent: ActorId) -> Result<Intent, Error> {
        let body = self.engine().body(agent)?;
        let (agent, def) = self.engine().agent(agent)?;
        let mover = &agent.mover;
        let (barrel, muzzle) = agent.aim.pose(&def.weapon.aim, body, &agent.attributes.numbers);
        let is_still = agent.clock.is_stopped() || !body.alive;
        let facing = body.facing.flat();
        let velocity = if is_still { Vec2::ZERO } else { mover.velocity };
        Ok(Intent {
            velocity: self.engine().space.point_out(Vec3::new(
                velocity.x,
                if is_still { 0.0 } else { mover.climb },
                velocity.y,
            )),
            facing: self.engine().space.direction_out(body.facing),
            travel_angle: math::atan2(facing.perp_dot(velocity), facing.dot(velocity) + 0.0).to_degrees(),
            gait: mover.gait,
            destination: mover.trip.map(|trip| self.engine().space.point_out(trip.goal)),
            aim: self.engine().space.direction_out(barrel.forward),
            yaw: agent.aim.yaw.to_degrees(),
            pitch: agent.aim.pitch.to_degrees(),
            muzzle: self.engine().space.point_out(muzzle),
            aim_point: agent.aim.goal.map(|goal| self.engine().space.point_out(goal.point)),
            aligned: agent.aim.aligned,
        })
    }

    /// The upgrades that an agent's definition lists, that its tags allow, and that have a level left.
    pub fn upgrades(&self, agent: ActorId) -> Result<impl Iterator<Item = Upgrade> + '_, Error> {
        let (agent, def) = self.engine().agent(agent)?;
        let combat = &self.engine().library.0.symbols.combat;
        Ok(def.upgrades.iter().map(|at| &combat.upgrades[usize::from(*at)]).filter_map(|upgrade| {
            Some(Upgrade {
                level: upgrade.next_level(&agent.attributes, combat).ok()?,
                name: combat.effect(upgrade.effect).name.clone(),
                title: upgrade.title.clone(),
                description: upgrade.description.clone(),
                cost: upgrade.cost,
                levels: upgrade.levels,
            })
        }))
    }
}
