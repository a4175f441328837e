//! How flyers keep clear of each other, and of those on foot.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Crowd;
use crate::base::math::{self, Vec3};
use crate::host::{GridFilter, View};

/// How far a flyer looks for neighbours, in metres, beyond twice its longest stopping line. A neighbour's line is taken
/// to be no longer. With less, large bodies are noticed late.
const EXTRA_RANGE: f32 = 2.0;
/// The gap that a flyer keeps when it gives way, in metres. With less, the other has no room to get by.
const YIELDING_GAP: f32 = 0.4;
/// The gap that a flyer keeps when it goes first, in metres. With more, it stalls behind those who are making room.
const LEADING_GAP: f32 = 0.1;
/// How fast gaps are closed or opened, in gaps a second. More is stiffer, and overshoots at low tick rates.
const GAP_RATE: f32 = 3.0;
/// Of two streams that meet, the one that heads more this way goes first. Any direction will do that is square to no
/// likely corridor.
const RIGHT_OF_WAY_DIRECTION: Vec3 = Vec3::new(0.81, 0.23, 0.54);
/// A neighbour is dead ahead, and is passed to one side, if the cosine to it is above this. With less, flyers swerve
/// for neighbours that they would slide past.
const DEAD_AHEAD_COS: f32 = 0.9;
/// A flyer's liking for passing on the right, as a share of its speed. With more, it crosses in front of a neighbour
/// that is already on its right.
const RIGHT_BIAS: f32 = 0.1;
/// The metres that are kept between two bodies at the ends of their stopping lines. With none, rounding lets them
/// touch.
const SAFETY_GAP: f32 = 0.02;
/// The metres by which a stopping line may cross a separating plane, so that rounding does not forbid hovering on it.
const PLANE_TOLERANCE: f32 = 1e-5;
/// Keeps a share of a segment finite where the segment has no length, or two are parallel.
const LENGTH_EPSILON: f32 = 1e-12;

/// What a flyer showed at its last update.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct FlyerState {
    pub(super) velocity: Vec3,
    /// The flyer's stopping line: from where its velocity will have taken it, to where it could stop.
    pub(super) stopping_line: Vec3,
    pub(super) preferred_velocity: Vec3,
    /// The distance to the corner that the flyer steers for. Of two who are making for one gap, the nearer goes first.
    pub(super) to_steer_target: f32,
}

/// A body near a flyer, as that flyer sees it.
pub(super) struct FlyerNeighbour {
    slot: u32,
    /// A unit vector towards the neighbour's body.
    direction: Vec3,
    /// The space between the two bodies.
    gap: f32,
    /// The normal of the separating plane, which lies halfway between the two stopping lines, less a radius.
    plane_normal: Vec3,
    /// How far along the normal the flyer's stopping line may end.
    plane_offset: f32,
    /// `None` for a neighbour on foot.
    flyer: Option<FlyerState>,
    /// How fast the neighbour is going away, if it is on foot and is being chased.
    escape_speed: Option<f32>,
}

pub(super) type FlyerNeighbours = SmallVec<[FlyerNeighbour; 12]>;

impl FlyerNeighbour {
    /// Lets a chaser come up to one on foot, who is taken to need as long to stop as the chaser does.
    pub(super) fn note_chased(&mut self, slot: u32, stopping_distance: impl Fn(f32) -> f32, view: &View<'_>) {
        if self.slot == slot && self.flyer.is_none() {
            let velocity = view.world.bodies[slot as usize].velocity(view.world.tick);
            let escape_speed = math::max(velocity.dot(self.direction), 0.0);
            self.escape_speed = Some(escape_speed);
            self.plane_offset += stopping_distance(escape_speed);
        }
    }

    /// Whether a stopping line that ends here keeps to the flyer's side of the separating plane.
    pub(super) fn allows(&self, end: Vec3) -> bool {
        end.dot(self.plane_normal) <= self.plane_offset
    }

    /// What is left of a velocity after making room for this neighbour.
    pub(super) fn give_room(
        &self,
        mut wanted: Vec3,
        preferred_velocity: Vec3,
        to_steer_target: f32,
        view: &View<'_>,
    ) -> Vec3 {
        if let Some(escape_speed) = self.escape_speed {
            let most = escape_speed + math::max(self.gap, 0.0) * GAP_RATE;
            return wanted - self.direction * math::max(wanted.dot(self.direction) - most, 0.0);
        }
        let velocity = self.flyer.map_or(Vec3::ZERO, |flyer| flyer.velocity);
        let theirs = self.flyer.map_or(Vec3::ZERO, |flyer| flyer.preferred_velocity);
        let goes_first = |flyer: FlyerState| {
            if theirs.dot(preferred_velocity) < 0.0 {
                (theirs - preferred_velocity).dot(RIGHT_OF_WAY_DIRECTION) > 0.0
            } else {
                theirs != Vec3::ZERO && (flyer.to_steer_target, self.slot) < (to_steer_target, view.me.id.index)
            }
        };
        let gives_way = self.flyer.map_or(preferred_velocity != Vec3::ZERO, goes_first);
        let receding = velocity.dot(self.direction);
        let most = if gives_way {
            receding + (self.gap - YIELDING_GAP) * GAP_RATE
        } else {
            math::max(receding, 0.0) + (self.gap - LEADING_GAP) * GAP_RATE
        };
        let excess = wanted.dot(self.direction) - most;
        if excess > 0.0 {
            wanted -= self.direction * excess;
            // A neighbour that is dead ahead, and not going the same way, is passed on the right.
            if theirs.dot(preferred_velocity) <= 0.0
                && preferred_velocity.normalize_or_zero().dot(self.direction) > DEAD_AHEAD_COS
            {
                let right = self.direction.cross(Vec3::Y).normalize_or(Vec3::X * self.direction.y);
                let aside = preferred_velocity.reject_from_normalized(self.direction)
                    + right * RIGHT_BIAS * preferred_velocity.length();
                wanted += aside.normalize_or_zero() * math::min(excess, preferred_velocity.length() / 2.0);
            }
        }
        wanted
    }
}

impl Crowd<'_> {
    fn flyer(&self, slot: usize) -> Option<FlyerState> {
        self.flyer_states.get(slot).filter(|_| self.avoidance_states[slot].is_flying).copied()
    }

    /// Finds a flyer's neighbours, furthest first. `reach` is the length of its longest stopping line.
    pub(super) fn flyers(&self, reach: f32, view: &View<'_>, found: &mut FlyerNeighbours) {
        let me = view.me;
        let line = |slot: usize| self.flyer(slot).map_or(Vec3::ZERO, |flyer| flyer.stopping_line);
        self.grid.each(&GridFilter::within(me.position, 2.0 * reach + EXTRA_RANGE).or_sample(view.draw()), |slot| {
            let body = &view.world.bodies[slot];
            let flyer = self.flyer(slot);
            let position = body.position;
            let [from, to] = match flyer {
                Some(_) => [position, position + line(slot)],
                None => {
                    [body.shape.radius, body.shape.height - body.shape.radius].map(|height| body.above_feet(height))
                }
            };
            let radii = me.shape.radius + body.shape.radius;
            let separation_direction = Vec3::X * if slot < me.id.slot() { -1.0 } else { 1.0 };
            let (mine, theirs) = nearest_points([me.position, me.position + line(me.id.slot())], [from, to]);
            let nearest = if flyer.is_some() {
                position
            } else {
                let (_, on_axis) = nearest_points([me.position; 2], [from, to]);
                on_axis
            };
            let offset = nearest - me.position;
            let normal = (theirs - mine).normalize_or(separation_direction);
            let room = math::max(mine.distance(theirs) - radii - SAFETY_GAP, 0.0);
            if slot != me.id.slot() {
                found.push(FlyerNeighbour {
                    slot: slot as u32,
                    direction: offset.normalize_or(separation_direction),
                    gap: offset.length() - radii,
                    plane_normal: normal,
                    plane_offset: mine.dot(normal) + room / 2.0 + PLANE_TOLERANCE,
                    flyer,
                    escape_speed: None,
                });
            }
        });
        found.sort_unstable_by(|a, b| b.gap.total_cmp(&a.gap).then(a.slot.cmp(&b.slot)));
    }
}

/// The point of each of two segments that is nearest to the other segment.
fn nearest_points([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> (Vec3, Vec3) {
    let one = b - a;
    let other = d - c;
    let on = |start: Vec3, span: Vec3, point: Vec3| {
        start + span * ((point - start).dot(span) / (span.length_squared() + LENGTH_EPSILON)).clamp(0.0, 1.0)
    };
    let normal = one.cross(other);
    let share = ((c - a).cross(other).dot(normal) / (normal.length_squared() + LENGTH_EPSILON)).clamp(0.0, 1.0);
    let theirs = on(c, other, a + one * share);
    let mine = on(a, one, theirs);
    (mine, on(c, other, mine))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::host::testing::TestWorld;
    use crate::movement::AvoidanceState;

    /// Calls `test` with what each of two flyers makes of the other. One is at the origin, and one is a metre along X.
    fn pair<T>(preferred_velocities: [Vec3; 2], test: impl Fn(&FlyerNeighbour, Vec3, &View<'_>) -> T) -> [T; 2] {
        let mut world = TestWorld::default();
        world.add(0, [0.0; 3]);
        world.add(0, [1.0, 0.0, 0.0]);
        let states = [AvoidanceState { is_flying: true, ..AvoidanceState::default() }; 2];
        let flyers = preferred_velocities.map(|preferred_velocity| FlyerState {
            preferred_velocity,
            to_steer_target: 5.0,
            ..FlyerState::default()
        });
        [0, 1].map(|slot| {
            world.view(slot, |view| {
                let mut found = FlyerNeighbours::new();
                Crowd { grid: view.world.grid.unwrap(), avoidance_states: &states, flyer_states: &flyers, deck: None }
                    .flyers(1.0, view, &mut found);
                assert_eq!(found.len(), 1);
                test(&found[0], preferred_velocities[slot], view)
            })
        })
    }

    #[test]
    fn each_of_two_flyers_may_stop_in_its_own_half_of_the_gap() {
        // Their bodies are 0.4 m apart, of which the safety gap is kept.
        let allows = |metres: f32| {
            pair([Vec3::ZERO; 2], |other, _, view| other.allows(view.me.position + other.direction * metres))
        };
        assert_eq!(allows(0.18), [true; 2]);
        assert_eq!(allows(0.2), [false; 2]);
    }

    #[test]
    fn of_two_flyers_that_meet_head_on_one_gives_way_and_both_keep_right() {
        let [east, west] =
            pair([Vec3::X * 3.0, Vec3::NEG_X * 3.0], |other, wanted, view| other.give_room(wanted, wanted, 5.0, view));
        assert!(east.x > 0.5 && west.x.abs() < 1e-3, "{east} and {west}");
        assert!(east.z > 0.5 && west.z < -0.5, "{east} and {west}");
    }

    #[test]
    fn no_two_points_of_two_segments_are_nearer_than_the_nearest() {
        let mut rng = Rng::for_test();
        for case in 0..200 {
            let [a, b, c, d] = [(); 4].map(|()| Vec3::new(rng.unit(), rng.unit(), rng.unit()) * 4.0);
            // A hovering flyer's stopping line has no length.
            let b = if case % 4 == 0 { a } else { b };
            let (mine, theirs) = nearest_points([a, b], [c, d]);
            let along = |from: Vec3, to: Vec3| (0..=20).map(move |step| from.lerp(to, step as f32 / 20.0));
            let sampled =
                along(a, b).flat_map(|one| along(c, d).map(move |other| one.distance(other))).fold(f32::MAX, math::min);
            assert!((sampled - 0.35..sampled + 1e-3).contains(&mine.distance(theirs)));
        }
    }
}
