//! The tests of a candidate that need rays: `sees`, `covered`, `can-hit`, `in-players-sight`, `since-seen` and `exposure`.

use smallvec::SmallVec;

use super::context::{Anchor, QueryContext};
use super::{Measure, Test};
use crate::base::attribute::Operand;
use crate::base::math::{self, LARGEST, Vec3};
use crate::combat::Target;
use crate::host::Cast;
use crate::nav::Pathfinder;

/// A recheck of `can-hit` is from where the asker really stands, once the asker is within this many metres of its spot.
/// With less, an agent keeps a spot that it stands beside and cannot shoot from.
const AT_SPOT: f32 = 0.5;

/// A way is tested for exposure every so many metres, but at no more than the second number of points. More of them cost casts.
const EXPOSURE_STEP: f32 = 1.5;
const MAX_EXPOSURE_POINTS: usize = 16;
/// The share of its height at which a body is tested for exposure.
const CHEST_SHARE: f32 = 0.7;

/// The share of its height at which a player's eye is taken to be.
const EYE_SHARE: f32 = 0.9;
/// The metres above a candidate at which a player would see someone who stood there.
const SHOWING_HEIGHTS: [f32; 2] = [1.0, 1.8];

/// A test's rays, in groups. What they mean is up to the test.
#[derive(Default)]
struct Rays {
    ends: SmallVec<[[Vec3; 2]; 4]>,
    /// How many rays each group has.
    groups: SmallVec<[usize; 2]>,
    /// For a measure of time or length, what each ray stands for if it gets through.
    values: SmallVec<[f32; 4]>,
    /// The entity that the rays are about, which does not stop them.
    other: Option<u64>,
}

impl Rays {
    fn add_group(&mut self, ends: impl Iterator<Item = [Vec3; 2]>) {
        let before = self.ends.len();
        self.ends.extend(ends);
        self.groups.push(self.ends.len() - before);
    }

    /// Adds rays to an eye from points that are evenly spaced along a way, each with the metres that it stands for.
    fn add_way(&mut self, way: &[Vec3], lift: Vec3, eye: Vec3) {
        let length: f32 = way.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        let count = ((length / EXPOSURE_STEP).ceil() as usize).min(MAX_EXPOSURE_POINTS);
        let step = length / count as f32;
        let mut next = step / 2.0;
        for ends in way.windows(2) {
            let stretch = ends[0].distance(ends[1]);
            while next < stretch && self.ends.len() < count {
                self.ends.push([ends[0].move_towards(ends[1], next) + lift, eye]);
                self.values.push(step);
                next += step;
            }
            next -= stretch;
        }
    }
}

/// The offsets to both sides of a line that is `width` wide, or with no width, just zero.
fn sides(from: Vec3, to: Vec3, width: f32) -> impl Iterator<Item = Vec3> {
    let side = (to - from).cross(Vec3::Y).normalize_or_zero() * (width / 2.0);
    [side, -side].into_iter().take(if width > 0.0 { 2 } else { 1 })
}

impl QueryContext<'_> {
    /// A test's rays for one candidate. `None` for a test that needs no rays, or that does not apply.
    fn rays(&self, test: &Test, point: Vec3, pathfinder: &mut Pathfinder) -> Option<Rays> {
        if self.is_recheck && test.measure.is_from_asker() {
            return None;
        }
        // A spot that is already reserved is not lost for want of room to spare.
        let spare = |width: f32| if self.is_recheck { 0.0 } else { width };
        let mut rays = Rays::default();
        let anchor = match test.measure {
            Measure::Sees { of, height, width } => {
                let anchor = self.anchor(of)?;
                let start = point + Vec3::Y * height.unwrap_or(self.asker.muzzle);
                rays.add_group(
                    sides(start, anchor.aim_point, spare(width)).map(|side| [start + side, anchor.aim_point]),
                );
                anchor
            }
            Measure::Covered { from, height, width, within, .. } => {
                let anchor = self.anchor(from)?;
                let start = point + Vec3::Y * height.unwrap_or(self.asker.standing_height / 2.0);
                let ray = |from: Vec3| [from, from + (anchor.eye - from).clamp_length_max(within)];
                rays.add_group(sides(start, anchor.eye, width).map(|side| ray(start + side)));
                anchor
            }
            Measure::CanHit { width } => {
                let anchor = self.anchor(Operand::TARGET)?;
                self.add_trajectories(&mut rays, point, &anchor, spare(width))?;
                anchor
            }
            Measure::InPlayersSight => {
                let world = self.asker.view.world;
                for player in world.players.iter().filter_map(|player| world.living(*player)) {
                    // The rays end just clear of the player's own body.
                    let eye = player.above_feet(EYE_SHARE * player.shape.height);
                    for start in SHOWING_HEIGHTS.map(|height| point + Vec3::Y * height) {
                        rays.add_group(std::iter::once([start, eye.move_towards(start, 2.0 * player.shape.radius)]));
                    }
                }
                return Some(rays);
            }
            Measure::SinceSeen { height } => {
                let view = self.asker.view;
                let end = point + Vec3::Y * height.unwrap_or(self.asker.standing_height / 2.0);
                for from in self.asker.viewpoints.facing(end, view) {
                    rays.ends.push([from.eye, end]);
                    rays.values.push(view.world.rate.seconds(view.world.tick.since(from.tick)));
                }
                return Some(rays);
            }
            Measure::Exposure { to, height } => {
                let anchor = self.anchor(to)?;
                let lift = Vec3::Y * height.unwrap_or(CHEST_SHARE * self.asker.standing_height);
                match self.way(self.asker.origin, point, pathfinder) {
                    Some(way) => rays.add_way(&way, lift, anchor.eye),
                    None => rays.values.push(LARGEST),
                }
                anchor
            }
            _ => return None,
        };
        rays.other = anchor.actor.and_then(|actor| self.asker.view.world.living(actor)?.entity);
        Some(rays)
    }

    /// Adds a group for each trajectory by which the asker could hit an anchor from a candidate.
    fn add_trajectories(&self, rays: &mut Rays, point: Vec3, anchor: &Anchor, width: f32) -> Option<()> {
        let asker = self.asker;
        let view = self.asker.view;
        let is_there = self.is_recheck && asker.origin.distance(point) < AT_SPOT;
        let feet = view.me.above_feet(0.0) + if is_there { Vec3::ZERO } else { point - asker.origin };
        let body = anchor.actor.and_then(|actor| view.world.living(actor));
        let target = body.map_or(Target::place(anchor.aim_point), |body| Target::standing(body, anchor.aim_point));
        for trajectory in asker.loadout.trajectories_from(feet, target, view)? {
            // The room to spare is all at the muzzle, and narrows to nothing at the target.
            let whole = math::max(feet.distance(anchor.aim_point), f32::EPSILON);
            let spread = |side: Vec3, end: Vec3| end + side * (end.distance(anchor.aim_point) / whole).clamp(0.0, 1.0);
            let beside = |side: Vec3| trajectory.rays().map(move |ends| ends.map(|end| spread(side, end)));
            rays.add_group(sides(feet, anchor.aim_point, width).flat_map(beside));
        }
        Some(())
    }

    pub(super) fn add_casts(&self, test: &Test, point: Vec3, pathfinder: &mut Pathfinder, casts: &mut Vec<Cast>) {
        let Some(Rays { ends, other, .. }) = self.rays(test, point, pathfinder) else { return };
        casts.extend(ends.iter().map(|[from, to]| self.asker.view.sight_cast(*from, *to, self.asker.layers, other)));
    }

    /// Takes a test's answers from the front of `stopped`, and returns its measure, which for yes or no is 1 or 0.
    pub(super) fn read_casts(
        &self,
        test: &Test,
        point: Vec3,
        pathfinder: &mut Pathfinder,
        stopped: &mut &[bool],
    ) -> Option<f32> {
        let rays = self.rays(test, point, pathfinder)?;
        if let Measure::SinceSeen { .. } | Measure::Exposure { .. } = test.measure {
            let answers = stopped.split_off(..rays.ends.len())?;
            let mut clear = rays
                .values
                .iter()
                .enumerate()
                .filter(|(at, _)| answers.get(*at) != Some(&true))
                .map(|(_, value)| *value);
            return Some(if let Measure::SinceSeen { .. } = test.measure {
                clear.next().unwrap_or(LARGEST)
            } else {
                clear.sum()
            });
        }
        let mut passes = false;
        for count in rays.groups {
            let group = stopped.split_off(..count)?;
            passes |= match test.measure {
                Measure::Covered { is_whole: true, .. } => !group.contains(&false),
                Measure::Covered { .. } => group.contains(&true),
                _ => !group.contains(&true),
            };
        }
        Some(passes.into())
    }
}
