//! The line or arc that a projectile follows, and whom it passes.

use crate::base::math::{self, Vec3};
use crate::host::{Capsule, Projectile};

/// The most that a chord may stray from the arc that it stands for, in metres. Less costs more rays.
const SAG: f32 = 0.05;
/// The most chords on each side of an arc's top. With fewer, a long arc sags more than it should.
const MAX_CHORDS: u32 = 16;
/// In shortening an arc, a metre of travel counts as at least this many metres. With less, a lob that ends near its top
/// loses most of its length.
const MIN_METRES_PER_TRAVEL: f32 = 0.5;

/// The way that a shot goes from a muzzle.
///
/// Places on a trajectory are given by their `travel`: how far the projectile would have gone by then with no gravity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trajectory {
    pub(super) origin: Vec3,
    /// A unit vector.
    pub(super) direction: Vec3,
    /// The travel at which the trajectory ends.
    pub(super) length: f32,
    /// Seconds for each metre of travel. Zero for a shot that arrives at once.
    slowness: f32,
    /// The projectile has fallen by this times the square of its travel.
    drop: f32,
}

/// A part of a trajectory that is nearly straight, as the travel at each of its ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chord {
    pub(super) from: f32,
    pub(super) to: f32,
}

impl Trajectory {
    pub(super) fn new(origin: Vec3, direction: Vec3, length: f32, projectile: &Projectile) -> Self {
        let slowness = if projectile.speed > 0.0 { 1.0 / projectile.speed } else { 0.0 };
        let drop = 0.5 * projectile.gravity * slowness * slowness;
        Self { origin, direction, length: math::max(length, 0.0), slowness, drop }
    }

    pub(super) fn point(&self, travel: f32) -> Vec3 {
        self.origin + self.direction * travel - Vec3::Y * (self.drop * travel * travel)
    }

    pub(super) fn seconds(&self, travel: f32) -> f32 {
        travel * self.slowness
    }

    pub(super) fn turned(self, direction: Vec3) -> Self {
        Self { direction, ..self }
    }

    /// The same trajectory, ended this many metres sooner.
    pub(super) fn short_by(self, metres: f32) -> Self {
        let metres_per_travel = (self.direction - Vec3::Y * (2.0 * self.drop * self.length)).length();
        Self {
            length: math::max(self.length - metres / math::max(metres_per_travel, MIN_METRES_PER_TRAVEL), 0.0),
            ..self
        }
    }

    /// The whole trajectory in order. An arc has a joint at its top, so that no ceiling is missed.
    pub(super) fn chords(&self) -> impl Iterator<Item = Chord> + use<> {
        let is_arc = self.drop > 0.0;
        let top = if is_arc { (self.direction.y / (2.0 * self.drop)).clamp(0.0, self.length) } else { 0.0 };
        // A chord that spans this much travel sags by `drop * longest² / 4`.
        let longest = if is_arc { (4.0 * SAG / self.drop).sqrt() } else { f32::INFINITY };
        let sides = [(0.0, top), (top, self.length - top)].into_iter().filter(|(_, span)| *span > 0.0);
        sides.flat_map(move |(start, span)| {
            let count = ((span / longest) as u32).saturating_add(1).min(MAX_CHORDS);
            let joint = move |at: u32| start + span * (at as f32 / count as f32);
            (0..count).map(move |at| Chord { from: joint(at), to: joint(at + 1) })
        })
    }

    /// The ends of the rays that cover the trajectory.
    pub(crate) fn rays(&self) -> impl Iterator<Item = [Vec3; 2]> + use<> {
        let trajectory = *self;
        self.chords().map(move |chord| [trajectory.point(chord.from), trajectory.point(chord.to)])
    }

    /// The travel at which a chord is nearest to a body that keeps its velocity, and the gap between them then.
    pub(super) fn closest(&self, chord: Chord, body: &Capsule, velocity: Vec3) -> (f32, f32) {
        let relative = |travel: f32| self.point(travel) - velocity * self.seconds(travel);
        let (share, gap) = body.closest(relative(chord.from), relative(chord.to));
        (chord.from + (chord.to - chord.from) * share, gap)
    }

    /// The travel at which the projectile first comes within `margin` of a body that keeps its velocity.
    ///
    /// A body that the projectile only ever moves away from is met only if the muzzle is inside that body.
    pub(super) fn meets(&self, body: &Capsule, velocity: Vec3, margin: f32) -> Option<f32> {
        self.chords().find_map(|chord| {
            let (travel, gap) = self.closest(chord, body, velocity);
            (gap < if travel > 0.0 { margin } else { 0.0 }).then_some(travel)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lob() -> Trajectory {
        let shell = Projectile { speed: 16.0, gravity: 9.81, ..Projectile::default() };
        Trajectory::new(Vec3::ZERO, Vec3::new(0.28, 0.96, 0.0), 50.0, &shell)
    }

    #[test]
    fn chords_keep_close_to_an_arc_and_touch_its_top() {
        let trajectory = lob();
        let top = (0.96f32 * 16.0) * (0.96 * 16.0) / (2.0 * 9.81);
        assert!(trajectory.rays().any(|[from, _]| (from.y - top).abs() < 1e-3));
        for Chord { from, to } in trajectory.chords() {
            let middle = trajectory.point(from).midpoint(trajectory.point(to));
            assert!(middle.distance(trajectory.point(from.midpoint(to))) <= SAG);
        }
    }

    #[test]
    fn a_body_is_met_where_it_will_be() {
        let trajectory = lob();
        let landing = trajectory.point(49.0);
        let velocity = Vec3::Z * 3.0;
        let feet = landing - Vec3::Y - velocity * trajectory.seconds(49.0);
        let body = Capsule { base: feet, top: feet + Vec3::Y * 1.5, radius: 0.3 };
        assert!(trajectory.meets(&body, velocity, 0.0).is_some_and(|travel| travel > 47.0));
        assert_eq!(trajectory.meets(&body, Vec3::ZERO, 0.0), None);
    }
}
