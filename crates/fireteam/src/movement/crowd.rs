//! What movers show each other for local avoidance, and the search for a mover's neighbours.

use std::cmp::Ordering;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::flock::FlyerState;
use super::inertia::BRAKING_SHARE;
use super::links::LinkReservation;
use crate::base::math::{self, Flat};
use crate::base::time::Tick;
use crate::host::{Body, Grid, GridFilter, Relation, View};
use crate::nav::{MovingDisc, Pose, WorldGround};

/// How many of its nearest neighbours a mover avoids. More is smoother in a dense crowd, and slower.
pub(super) const MAX_NEIGHBOURS: usize = 10;
/// How far beyond its own body a mover looks for neighbours, in metres, unless it needs more to stop. With less, two who run at each other notice too
/// late.
const NEIGHBOUR_RANGE: f32 = 3.4;
/// Two goals are the same if the square of the metres between them is less than this. With more, a mover stops behind
/// someone who only stands near its goal.
const SAME_GOAL_SQUARED: f32 = 0.25;
/// Two bodies within this many metres are on the same spot, and rounding decides the direction between them.
const SAME_SPOT: f32 = 1e-4;
/// In radians. Its multiples spread evenly round a circle.
const GOLDEN_ANGLE: f32 = 2.4;
/// How many different directions pairs on the same spot part in. With few, a heap of bodies leaves in clumps.
const SEPARATION_DIRECTIONS: u32 = 64;
/// A body that is this many times as wide as another never gives way to it. With more, small agents shove giants.
const LARGE_RADII: f32 = 2.0;
/// The slot of a neighbour that is part of a moving obstacle. No actor has it.
pub(super) const OBSTACLE_SLOT: u32 = u32::MAX;

/// A stream's right of way. The one that was taken later outranks the other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct RightOfWay {
    pub(super) since: Tick,
    /// The slot of the mover that took the right of way. Until any has, this is only a number that ranks new movers.
    pub(super) taken_by: u32,
}

/// What one mover showed at its last update, for its neighbours to read.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AvoidanceState {
    /// After this tick the state is out of date, and the mover's body is just something in the way.
    pub(super) until: Tick,
    pub(crate) velocity: Vec2,
    /// How far the mover's body trails behind what has been asked of it.
    pub(super) coast: Vec2,
    /// The seconds in which the mover can shed a metre a second.
    pub(super) sluggishness: f32,
    /// The velocity that the mover would have if it were alone. Zero if it is idle.
    pub(super) preferred_velocity: Vec2,
    /// The general direction of the next few metres of the path. Zero if the mover is idle.
    pub(super) path_direction: Vec2,
    /// Where the mover is going, or went last.
    pub(super) goal: Vec2,
    /// Whether the mover is idle only because it has no path yet, and so has not got as near to its goal as it can.
    pub(super) awaits_path: bool,
    /// The right of way of the mover's stream.
    pub(super) right_of_way: RightOfWay,
    /// When any stream last took the right of way, as far as the mover has heard.
    pub(super) last_handover: Tick,
    /// When the mover set off.
    pub(super) started_at: Tick,
    /// When anyone in the mover's part of the crowd last made progress.
    pub(super) last_flow: Tick,
    /// When anyone in the mover's part of the crowd last met someone who was going the other way.
    pub(super) last_opposed: Tick,
    pub(super) link_reservation: Option<LinkReservation>,
    /// Whether the mover is queueing for or using a door or a lift.
    pub(crate) is_using_device: bool,
    /// Whether the mover is showing a [`FlyerState`] too.
    pub(super) is_flying: bool,
    /// How badly the mover needs room. Urgency falls by one with each neighbour that it is passed on to.
    pub(super) urgency: u8,
    /// Until when the mover asks idle agents in its way to step aside.
    pub(super) pushes_until: Tick,
    /// Until when the mover stands aside for another stream.
    pub(super) waits_until: Tick,
    /// Whether neighbours are keeping the mover from its preferred velocity.
    pub(crate) is_impeded: bool,
}

impl AvoidanceState {
    pub(super) fn shares_goal_with(&self, other: &Self) -> bool {
        self.goal.distance_squared(other.goal) < SAME_GOAL_SQUARED
    }

    pub(super) fn is_idle(&self) -> bool {
        self.preferred_velocity == Vec2::ZERO
    }
}

/// A body near a mover on foot, as that mover sees it.
pub(super) struct Neighbour<'a> {
    pub(super) slot: u32,
    /// From the mover's centre to the neighbour's, once both bodies have caught up with what has been asked of them.
    pub(super) offset: Vec2,
    /// The offset as a unit vector.
    pub(super) direction: Vec2,
    /// The space between the two bodies, which is negative if they overlap.
    pub(super) gap: f32,
    pub(super) velocity: Vec2,
    pub(super) is_enemy: bool,
    /// How it compares with the mover, if one of the two is far wider.
    pub(super) size: Ordering,
    /// Whether the mover's path already goes round this neighbour.
    pub(super) is_bypassed: bool,
    /// Whether this neighbour is the actor that the move is going to.
    pub(super) is_chased: bool,
    /// `None` for a neighbour that will not give way, such as the player.
    pub(super) avoidance: Option<&'a AvoidanceState>,
}

impl Neighbour<'_> {
    /// How much further off the neighbour would come to rest, if it braked now. It is below zero for one who is coming
    /// nearer, and zero for one who is no agent, since that may stop dead.
    #[inline]
    pub(super) fn stopping_offset(&self) -> f32 {
        let receding = self.velocity.dot(self.direction);
        // The worst case is that one who goes away brakes as hard as it can, and one who comes only as hard as it plans to.
        let share = if receding > 0.0 { 1.0 } else { BRAKING_SHARE };
        self.avoidance.map_or(0.0, |theirs| receding * receding.abs() * theirs.sluggishness / (2.0 * share))
    }

    /// How fast the neighbour is going away, if it is being chased and is no agent. A chaser may count on that speed,
    /// since at a low tick rate it could otherwise never close.
    pub(super) fn escape_speed(&self) -> f32 {
        if self.is_chased && self.avoidance.is_none() { math::max(self.velocity.dot(self.direction), 0.0) } else { 0.0 }
    }
}

pub(super) type Neighbours<'a> = SmallVec<[Neighbour<'a>; MAX_NEIGHBOURS]>;

#[derive(Clone, Copy)]
pub(crate) struct Crowd<'a> {
    pub(crate) grid: &'a Grid,
    /// By slot.
    pub(crate) avoidance_states: &'a [AvoidanceState],
    pub(super) flyer_states: &'a [FlyerState],
    /// The deck that the mover is on, which all of its velocities are relative to.
    pub(crate) deck: Option<&'a Pose>,
}

impl<'a> Crowd<'a> {
    /// What the body in a slot is showing, unless it is one that will not give way.
    pub(super) fn avoidance_of(&self, slot: usize, view: &View<'_>) -> Option<&'a AvoidanceState> {
        Some(&self.avoidance_states[slot]).filter(|avoidance| view.world.tick <= avoidance.until)
    }

    /// A body's velocity over the floor that the mover is on.
    #[inline]
    pub(super) fn velocity_of(&self, body: &Body, view: &View<'_>) -> Vec2 {
        let velocity = body.velocity(view.world.tick);
        self.deck.map_or(velocity, |deck| velocity - deck.velocity_at(body.position)).flat()
    }

    /// Finds the bodies on the mover's storey whose surfaces are nearest to it, nearest first. The mover has this `coast`,
    /// and needs `stopping_distance` to stop.
    pub(super) fn neighbours(&self, coast: Vec2, stopping_distance: f32, view: &View<'_>, found: &mut Neighbours<'a>) {
        let me = view.me;
        let range = math::max(NEIGHBOUR_RANGE, 2.0 * (stopping_distance + coast.length())) + me.shape.radius;
        let bodies = view.world.bodies;
        let widest = self.grid.widest();
        let feet = me.above_feet(0.0);
        let mut nearest = [u64::MAX; MAX_NEIGHBOURS];
        let mut count = 0;
        let filter = GridFilter::within(me.position, range + widest).or_sample(view.draw());
        self.grid.each(&filter, |slot| {
            let to_surface = bodies[slot].position.flat().distance(feet.flat()) - bodies[slot].shape.radius;
            // Only a number that is not negative has bits that sort as it does.
            let entry = u64::from((to_surface + widest).abs().to_bits()) << 32 | slot as u64;
            if slot == me.id.slot() || entry > nearest[MAX_NEIGHBOURS - 1] || to_surface > range {
                return;
            }
            let rise = bodies[slot].above_feet(0.0).y - feet.y;
            if rise < me.shape.height && -rise < bodies[slot].shape.height {
                count = MAX_NEIGHBOURS.min(count + 1);
                // An insertion sort, with no branches.
                let mut carried = entry;
                for kept in &mut nearest[..count] {
                    let further = carried.max(*kept);
                    *kept = carried.min(*kept);
                    carried = further;
                }
            }
        });
        debug_assert!(nearest.is_sorted(), "neighbours are in order of distance");
        found.extend(nearest[..count].iter().map(|entry| self.neighbour(*entry as u32, coast, view)));
    }

    /// Finds again those of a mover's neighbours that are still there, with no search.
    pub(super) fn recall(&self, slots: &[u32], coast: Vec2, view: &View<'_>, found: &mut Neighbours<'a>) {
        let is_there = |slot: &&u32| view.world.bodies.get(**slot as usize).is_some_and(Body::is_in_play);
        for slot in slots.iter().filter(is_there) {
            found.push(self.neighbour(*slot, coast, view));
        }
    }

    #[inline]
    fn neighbour(&self, slot: u32, coast: Vec2, view: &View<'_>) -> Neighbour<'a> {
        let me = view.me;
        let other = &view.world.bodies[slot as usize];
        let avoidance = self.avoidance_of(slot as usize, view);
        let offset =
            (other.position - me.position).flat() + avoidance.map_or(Vec2::ZERO, |theirs| theirs.coast) - coast;
        let distance = offset.length();
        Neighbour {
            slot,
            offset,
            direction: if distance > SAME_SPOT { offset / distance } else { separation_direction(me.id.index, slot) },
            gap: distance - me.shape.radius - other.shape.radius,
            velocity: avoidance.map_or_else(|| self.velocity_of(other, view), |avoidance| avoidance.velocity),
            is_enemy: avoidance.is_none() && view.relation_to(other) == Relation::Enemy,
            size: compare_sizes(other.shape.radius, me.shape.radius),
            is_bypassed: false,
            is_chased: false,
            avoidance,
        }
    }
}

/// Adds the obstacles that are moving past a walker, as bodies that will not give way.
#[inline]
pub(super) fn add_moving_obstacles(ground: &WorldGround<'_>, view: &View<'_>, found: &mut Neighbours<'_>) {
    let bodies = found.len();
    let feet = view.me.above_feet(0.0);
    ground.moving_obstacles(feet, NEIGHBOUR_RANGE, |MovingDisc { centre, radius, velocity }| {
        let offset = centre - feet.flat();
        found.push(Neighbour {
            slot: OBSTACLE_SLOT,
            offset,
            direction: offset.normalize_or(Vec2::X),
            gap: offset.length() - radius - view.me.shape.radius,
            velocity,
            is_enemy: false,
            size: Ordering::Equal,
            is_bypassed: false,
            is_chased: false,
            avoidance: None,
        });
    });
    if found.len() > bodies {
        found.sort_by(|a, b| a.gap.total_cmp(&b.gap));
    }
}

/// Two radii are equal unless one is far larger.
#[inline]
pub(super) fn compare_sizes(radius: f32, other: f32) -> Ordering {
    (radius > LARGE_RADII * other).cmp(&(other > LARGE_RADII * radius))
}

/// The direction between two bodies on the same spot. The two get opposite directions, which differ from pair to pair.
fn separation_direction(me: u32, other: u32) -> Vec2 {
    let (sin, cos) = math::sin_cos(((me + other) % SEPARATION_DIRECTIONS) as f32 * GOLDEN_ANGLE);
    Vec2::new(cos, sin) * if me < other { 1.0 } else { -1.0 }
}

#[cfg(test)]
impl Neighbour<'_> {
    /// A standing body that is no agent. It and the mover each have a radius of 0.3 m.
    pub(super) fn standing_at(offset: Vec2) -> Self {
        Self {
            slot: 1,
            offset,
            direction: offset.normalize(),
            gap: offset.length() - 0.6,
            velocity: Vec2::ZERO,
            is_enemy: false,
            size: Ordering::Equal,
            is_bypassed: false,
            is_chased: false,
            avoidance: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::host::testing::TestWorld;

    #[test]
    fn neighbours_are_the_nearest_bodies_on_the_same_storey() {
        let mut rng = Rng::for_test();
        let mut world = TestWorld::default();
        world.add(0, [0.0; 3]);
        for index in 0..30 {
            let height = if index % 3 == 0 { 2.5 } else { 0.0 };
            world.add(0, [8.0 * rng.unit() - 4.0, height, 8.0 * rng.unit() - 4.0]);
        }
        let distance = |slot: &u32| world.bodies[*slot as usize].position.length();
        let is_near =
            |slot: &u32| world.bodies[*slot as usize].position.y == 0.0 && distance(slot) <= NEIGHBOUR_RANGE + 0.6;
        let mut expected = Vec::from_iter((1..=30).filter(is_near));
        expected.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        expected.truncate(MAX_NEIGHBOURS);

        let states = [AvoidanceState::default(); 31];
        let slots = world.view(0, |view| {
            let mut found = Neighbours::new();
            Crowd { grid: view.world.grid.unwrap(), avoidance_states: &states, flyer_states: &[], deck: None }
                .neighbours(Vec2::ZERO, 0.0, view, &mut found);
            Vec::from_iter(found.iter().map(|other| other.slot))
        });
        assert_eq!(slots, expected);
    }

    #[test]
    fn two_on_the_same_spot_part_in_opposite_directions() {
        assert_eq!(separation_direction(3, 8), -separation_direction(8, 3));
        assert!(separation_direction(3, 8).distance(separation_direction(3, 9)) > 0.5);
    }
}
