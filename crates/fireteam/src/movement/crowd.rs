//! What those on foot show each other, and who is near whom.

use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::flock::Wing;
use super::links::Booking;
use crate::base::math::Flat;
use crate::base::time::Tick;
use crate::host::{Grid, GridFilter, Relation, View};

/// How many of the nearest it heeds.
const HEEDED: usize = 10;
/// How far ahead of its own skin it looks for others, in metres.
const RANGE: f32 = 3.4;

/// What one mover showed at its last turn, as a passer-by would read it from its bearing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AvoidanceState {
    /// After this tick it is no longer true, and its body is just something in the way.
    pub(super) until: Tick,
    pub(crate) velocity: Vec2,
    /// The velocity that it would have if it were alone, and its general direction. Zero if it is idle.
    pub(super) preferred_velocity: Vec2,
    pub(super) path_direction: Vec2,
    /// Where it is going, or went last.
    pub(super) goal: Vec2,
    /// When its stream's turn began, and who began it. The later turn has the right of way.
    pub(super) turn: (Tick, u32),
    /// When the latest turn that it has heard of began, whoever's that is, and when it set off itself.
    pub(super) last_change: Tick,
    pub(super) set_off: Tick,
    /// When anyone in its part of the crowd last got on.
    pub(super) last_flow: Tick,
    /// When anyone in its part of the crowd last met someone who was going the other way.
    pub(super) last_opposed: Tick,
    pub(super) booking: Option<Booking>,
    /// Whether it is in the line for a door or a lift.
    pub(crate) is_in_line: bool,
    /// For a flyer, in place of all the rest.
    pub(super) wing: Option<Wing>,
    /// How badly it needs room. This falls by one with each that it is passed on to.
    pub(super) urgency: u8,
    /// Until when it asks those who stand in its way to step aside.
    pub(super) presses_until: Tick,
    /// Until when it stands aside for another stream.
    pub(super) waits_until: Tick,
    /// Whether others are what keeps it from going as it would.
    pub(crate) is_held: bool,
}

impl AvoidanceState {
    pub(super) fn shares_goal_with(&self, other: &Self) -> bool {
        self.goal.distance_squared(other.goal) < 0.25
    }

    pub(super) fn is_idle(&self) -> bool {
        self.preferred_velocity == Vec2::ZERO
    }
}

pub(super) struct Neighbour<'a> {
    pub(super) slot: u32,
    /// From the one who looks: to its centre, the same as a unit vector, and the space between their bodies.
    pub(super) offset: Vec2,
    pub(super) direction: Vec2,
    pub(super) gap: f32,
    pub(super) velocity: Vec2,
    pub(super) is_enemy: bool,
    /// Whether the path goes round it already.
    pub(super) is_bypassed: bool,
    /// Whether it is who the move is going to.
    pub(super) is_quarry: bool,
    /// `None` for one that will not give way, such as the player.
    pub(super) avoidance: Option<&'a AvoidanceState>,
}

impl Neighbour<'_> {
    /// How fast it is going away, if it is being chased and is no agent. A chaser may count on that, or at a low tick rate
    /// it could never close.
    pub(super) fn flees(&self) -> f32 {
        if self.is_quarry && self.avoidance.is_none() {
            crate::base::math::max(self.velocity.dot(self.direction), 0.0)
        } else {
            0.0
        }
    }
}

pub(super) type Neighbours<'a> = SmallVec<[Neighbour<'a>; HEEDED]>;

#[derive(Clone, Copy)]
pub(crate) struct Crowd<'a> {
    pub(crate) grid: &'a Grid,
    /// By slot.
    pub(crate) avoidance_states: &'a [AvoidanceState],
}

impl<'a> Crowd<'a> {
    /// What the body in a slot is showing, unless it is one that will not give way.
    pub(super) fn signal_of(&self, slot: usize, view: &View<'_>) -> Option<&'a AvoidanceState> {
        Some(&self.avoidance_states[slot]).filter(|avoidance| view.world.tick <= avoidance.until)
    }

    /// Those on the same storey whose skins are nearest, nearest first.
    pub(super) fn neighbours(&self, view: &View<'_>, found: &mut Neighbours<'a>) {
        let me = view.me;
        let bodies = view.world.bodies;
        let widest = self.grid.widest();
        let feet = me.above_feet(0.0);
        let mut nearest = [u64::MAX; HEEDED];
        let mut count = 0;
        let filter = GridFilter::within(me.position, RANGE + me.shape.radius + widest).or_sample(view.draw());
        self.grid.each(&filter, |slot| {
            let to_skin = bodies[slot].position.flat().distance(feet.flat()) - bodies[slot].shape.radius;
            // Only a number that is not negative has bits that sort as it does.
            let entry = u64::from((to_skin + widest).abs().to_bits()) << 32 | slot as u64;
            if slot == me.id.slot() || entry > nearest[HEEDED - 1] || to_skin > RANGE + me.shape.radius {
                return;
            }
            let rise = bodies[slot].above_feet(0.0).y - feet.y;
            if rise < me.shape.height && -rise < bodies[slot].shape.height {
                count = HEEDED.min(count + 1);
                nearest[..count]
                    .iter_mut()
                    .fold(entry, |entry, kept| std::mem::replace(kept, entry.min(*kept)).max(entry));
            }
        });
        for slot in nearest[..count].iter().map(|entry| *entry as u32) {
            let other = &bodies[slot as usize];
            let avoidance = self.signal_of(slot as usize, view);
            let offset = (other.position - me.position).flat();
            let distance = offset.length();
            found.push(Neighbour {
                slot,
                offset,
                direction: if distance > 1e-4 { offset / distance } else { parting(me.id.index, slot) },
                gap: distance - me.shape.radius - other.shape.radius,
                velocity: avoidance
                    .map_or_else(|| other.velocity(view.world.tick).flat(), |avoidance| avoidance.velocity),
                is_enemy: avoidance.is_none() && view.relation_to(other) == Relation::Enemy,
                is_bypassed: false,
                is_quarry: false,
                avoidance,
            });
        }
    }
}

/// For two on the same spot: directions that are opposite for the pair, and differ from pair to pair.
fn parting(me: u32, other: u32) -> Vec2 {
    let (sin, cos) = crate::base::math::sin_cos(((me + other) % 64) as f32 * 2.4);
    Vec2::new(cos, sin) * if me < other { 1.0 } else { -1.0 }
}
