//! How a node moves the agent.

use super::Context;
use crate::base::id::Owner;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::behavior::{Place, Status};
use crate::formation::{Escort, Floor, Formation, SlotRequest};
use crate::host::{Gait, MoveResult, Space, Value};
use crate::movement::{ARMS_LENGTH, Destination, Mobile, MoveDef, MoveEnd, contact_distance};
use crate::query::Querier;

/// A chaser closes to this share of its range. The rest is left for a target that is moving.
const SURE_REACH: f32 = 0.7;

/// The least gap that a chaser leaves between the two bodies, in metres. With none, they would push each other.
const LEAST_GAP: f32 = 0.05;

/// The loop of points that the game has given an agent.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Patrol<'a> {
    points: &'a [Vec3],
    /// It changes whenever the points do.
    pub version: u32,
    /// The index that was last given to [`Context::set_next_patrol_point`], since the points changed.
    pub next: Option<u32>,
}

impl Patrol<'_> {
    /// The points, of which there is at least one.
    pub fn points(&self) -> impl ExactSizeIterator<Item = [f32; 3]> + '_ {
        self.points.iter().map(Vec3::to_array)
    }

    /// The point at an index, which wraps round.
    pub fn point(&self, index: u32) -> [f32; 3] {
        self.points[index as usize % self.points.len()].into()
    }

    /// An order for a flyer to go round and round a spline through the points.
    pub fn circuit(&self) -> MoveDef {
        MoveDef::new(Destination::Patrol)
    }
}

impl Context<'_> {
    /// Takes the legs and starts a move, or redirects the one that this node has under way. It is called off if this
    /// node exits first.
    pub fn move_to(&mut self, order: MoveDef) {
        let owner = self.owner();
        let order = order.taken_in(&Space::Y_UP).ok();
        self.agent.mover.order(order.unwrap_or(MoveDef::to(self.position())), owner, &mut self.view);
        if self.def.mover.is_none() {
            self.agent.mover.end(MoveEnd::CannotMove, &mut self.view);
        } else if order.is_none() {
            self.agent.mover.end(MoveEnd::GoalOffMesh, &mut self.view);
        } else {
            self.view.pending.wakes_mover = true;
        }
    }

    /// How this node's [`move_to`](Self::move_to) stands.
    pub fn movement(&self) -> Status {
        let mover = &self.agent.mover;
        match mover.last.unwrap_or_default().0.describe() {
            _ if mover.owner != Owner::Node(self.node) => Status::Failure("something else took the legs"),
            _ if mover.trip.is_some() => Status::Sleeping(Tick::NEVER),
            (MoveResult::Arrived, _) => Status::Success,
            (_, reason) => Status::Failure(reason),
        }
    }

    /// Keeps the agent in a slot of a formation round a place, until this node exits. It fails if the place is not known, or
    /// there is no way to the slot.
    pub fn join_formation(&mut self, around: Place, formation: Formation) -> Status {
        let anchor = self.order_to(around).map(|order| order.to).filter(|_| self.position_of(around).is_some());
        let Some(anchor) = anchor else { return Status::Failure("the key holds nobody and nowhere to form up on") };
        if matches!(anchor, Destination::Actor(actor) if actor == self.me()) {
            return Status::Failure("it cannot form up on itself");
        }
        let owner = self.owner();
        let formation = formation.limited();
        self.view.pending.reservations_changed |= self.agent.slot_request.is_none();
        let new = || Box::new(SlotRequest { owner, anchor, formation, slot: None, is_in_place: false });
        let request = self.agent.slot_request.get_or_insert_with(new);
        if request.owner != owner {
            return Status::Failure("another node is keeping it in a formation");
        }
        request.anchor = anchor;
        request.formation = formation;
        let mover = &self.agent.mover;
        match mover.last.filter(|_| mover.owner == owner && mover.trip.is_none()).map(|(end, _)| end.describe()) {
            Some((MoveResult::NoPath, reason)) => Status::Failure(reason),
            _ => Status::Running,
        }
    }

    /// Steers the agent to keep about `distance` metres from a leader, at its pace and out of its way. Call it on each turn. A
    /// leader who is neither a friend, nor `player`, nor in view is sought where it was last known to be.
    pub fn follow(&mut self, leader: Place, distance: f32) -> Status {
        let Some(position) = self.position_of(leader) else { return Status::Failure("the key holds nobody to follow") };
        let distance = math::min(math::max(0.1, distance), 1000.0);
        let me = self.view.me;
        let Some((body, def)) = self.knowledge().watched(leader.0).zip(self.def.mover.as_ref()) else {
            if self.agent.mover.trip.is_some() || me.position.distance(position.into()) > distance + 1.0 {
                self.move_to(MoveDef::to(position).within(distance).or_partial());
            }
            return Status::Running;
        };

        let is_mine = self.agent.mover.owner == Owner::Node(self.node) && self.agent.mover.trip.is_some();
        let remaining = is_mine.then(|| self.agent.mover.remaining(me.above_feet(0.0).flat()).unwrap_or(0.0));
        let escort = Escort { follower: me, leader: body, distance, remaining, now: self.view.world.tick };
        let course = self.surroundings.and_then(|around| {
            let air = def.flies.then(|| around.maps.air(me.shape.radius)).flatten();
            around.maps.with_ground(self.agent.walker(me), |ground| escort.course(Floor::new(ground, air, me)))
        });
        match course {
            Some(course) => {
                let is_enough = |gait: &Gait| course.pace <= self.agent.attributes.numbers[def.speeds[*gait as usize]];
                let gait = [Gait::Walk, Gait::Run].into_iter().find(is_enough).unwrap_or(Gait::Sprint);
                let lift = if def.flies { Vec3::Y * body.shape.height } else { Vec3::ZERO };
                self.move_to(MoveDef::to(course.goal + lift).within(0.2).gait(gait).at_most(course.pace).or_partial());
            }
            None if is_mine => self.agent.mover.end(MoveEnd::Arrived, &mut self.view),
            None => {}
        }
        Status::Running
    }

    /// Whether the agent is within a metre of its slot in a formation.
    pub fn is_in_formation(&self) -> bool {
        self.agent.slot_request.as_ref().is_some_and(|request| request.is_in_place)
    }

    /// Whether the game says that its feet are off the ground.
    pub fn is_airborne(&self) -> bool {
        self.agent.mover.is_airborne
    }

    /// Whether the agent flies.
    pub fn flies(&self) -> bool {
        self.def.flies()
    }

    /// An order to go to a place, if that holds an actor or a position.
    pub fn order_to(&self, place: Place) -> Option<MoveDef> {
        match self.resolve(place) {
            Value::Actor(actor) if place.is_player() => actor.map(|actor| MoveDef::new(Destination::Player(actor))),
            Value::Actor(actor) => actor.map(MoveDef::toward),
            Value::Position(point) => point.map(MoveDef::to),
            _ => None,
        }
    }

    /// Has a move to an actor end nearer than arm's length, if the agent's abilities would not reach from there.
    pub fn within_reach(&self, order: MoveDef) -> MoveDef {
        let (Destination::Actor(other) | Destination::Player(other)) = order.to else { return order };
        let Some(range) = self.agent.loadout(self.def, self.symbols).longest_range() else { return order };
        let gap = (SURE_REACH * range - self.view.me.shape.radius).clamp(LEAST_GAP, ARMS_LENGTH);
        order.within(contact_distance(other, &self.view) + gap)
    }

    /// Keeps the agent crouched until this node exits.
    pub fn hold_crouch(&mut self) {
        let owner = self.owner();
        if !self.agent.mover.crouched_by.contains(&owner) {
            self.agent.mover.crouched_by.push(owner);
            self.view.pending.wakes_mover = true;
        }
    }

    /// Sets the [usual gait](Self::usual_gait) until this node exits.
    pub fn hold_gait(&mut self, gait: Gait) {
        self.agent.mover.usual_gait = Some((gait, self.owner()));
    }

    /// The gait that a node is holding for the moves that name none.
    pub fn usual_gait(&self) -> Option<Gait> {
        self.agent.mover.usual_gait.map(|(gait, _)| gait)
    }

    /// The agent's patrol, if it has one.
    pub fn patrol(&self) -> Option<Patrol<'_>> {
        let patrol = self.agent.mover.patrol.as_ref().filter(|patrol| !patrol.points.is_empty())?;
        Some(Patrol { points: &patrol.points, version: patrol.version, next: patrol.next })
    }

    /// Notes which point of its patrol the agent is making for. That outlasts this node.
    pub fn set_next_patrol_point(&mut self, index: u32) {
        if let Some(patrol) = &mut self.agent.mover.patrol {
            patrol.next = Some(index);
        }
    }
}
