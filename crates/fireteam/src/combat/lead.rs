//! Where to point so that a projectile and a moving target meet.

use super::Ballistics;
use crate::base::math::Vec3;
use crate::host::Projectile;

/// How many times an arc is corrected for the target's travel while the shot is in the air. With fewer, a slow lob
/// misses a fast target.
const ARC_ROUNDS: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Solution {
    /// A unit vector.
    pub(super) direction: Vec3,
    /// Where the projectile and the target meet, from the origin.
    pub(super) meeting: Vec3,
    /// How far the projectile would go by then with no gravity.
    pub(super) travel: f32,
    /// False if the projectile cannot get that far, in which case the direction is the one that carries furthest.
    pub(super) reaches: bool,
}

/// The target is at `offset` from the origin. The projectile starts `barrel` metres along its way.
pub(super) fn solve(offset: Vec3, velocity: Vec3, barrel: f32, ballistics: Ballistics<'_>) -> Option<Solution> {
    let led = lead(offset, velocity, barrel, ballistics);
    // A target that is in reach, but is running out of reach, may yet stop.
    if led.is_some_and(|led| led.reaches) { led } else { lead(offset, Vec3::ZERO, barrel, ballistics) }
}

fn lead(offset: Vec3, velocity: Vec3, barrel: f32, ballistics: Ballistics<'_>) -> Option<Solution> {
    let Projectile { speed, gravity, lifetime, .. } = *ballistics.projectile;
    let time = if speed > 0.0 { intercept(offset, velocity, barrel, speed) } else { 0.0 };
    let meeting = offset + velocity * time.clamp(0.0, lifetime);
    let travel = meeting.length() - barrel;
    let mut solution = Solution { direction: meeting.try_normalize()?, meeting, travel, reaches: time <= lifetime };
    if gravity > 0.0 {
        for _ in 0..ARC_ROUNDS {
            let gap = solution.meeting - solution.direction * barrel;
            let Some(time) = arc_time(gap, speed, gravity, ballistics.lob) else {
                let direction = (gap.normalize_or_zero() + Vec3::Y).normalize_or(Vec3::Y);
                return Some(Solution { direction, reaches: false, ..solution });
            };
            let direction = (gap + Vec3::Y * (0.5 * gravity * time * time)).normalize_or(solution.direction);
            let meeting = offset + velocity * time;
            solution = Solution { direction, meeting, travel: speed * time, reaches: time <= lifetime };
        }
    }
    Some(solution)
}

/// The first time at which `|offset + velocity t| = barrel + speed t`. For a target that cannot be caught, the
/// time to where it is now, which at least leads it.
fn intercept(offset: Vec3, velocity: Vec3, barrel: f32, speed: f32) -> f32 {
    let gain = speed * speed - velocity.length_squared();
    let closing = barrel * speed - offset.dot(velocity);
    let gap = offset.length_squared() - barrel * barrel;
    let divisor = closing + (closing * closing + gain * gap).sqrt();
    // A negative square gives NaN, which fails the test too.
    if divisor > 0.0 { gap / divisor } else { offset.length() / speed }
}

/// The seconds that a projectile takes across `gap`, from `|gap + g t² / 2| = speed t`.
fn arc_time(gap: Vec3, speed: f32, gravity: f32, lob: bool) -> Option<f32> {
    let spare = speed * speed - gravity * gap.y;
    let discriminant = spare * spare - gravity * gravity * gap.length_squared();
    (spare > 0.0 && discriminant >= 0.0).then(|| {
        let sum = spare + discriminant.sqrt();
        if lob { (2.0 * sum).sqrt() / gravity } else { (2.0 * gap.length_squared() / sum).sqrt() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::combat::Trajectory;

    fn projectile(speed: f32, gravity: f32) -> Projectile {
        Projectile { speed, gravity, lifetime: 10.0, ..Projectile::default() }
    }

    fn aim(offset: Vec3, velocity: Vec3, projectile: &Projectile, lob: bool) -> Solution {
        solve(offset, velocity, 0.0, Ballistics { projectile, lob }).unwrap()
    }

    #[test]
    fn a_crossing_target_is_led_along_a_3_4_5_triangle() {
        let solution = aim(Vec3::X * 8.0, Vec3::Z * 3.0, &projectile(5.0, 0.0), false);
        assert!(solution.meeting.distance(Vec3::new(8.0, 0.0, 6.0)) < 1e-4);
        assert!(solution.reaches && (solution.travel - 10.0).abs() < 1e-4);
    }

    #[test]
    fn a_shot_and_a_moving_target_get_to_the_same_place_at_the_same_time() {
        let mut rng = Rng::for_test();
        for (gravity, lob) in [(0.0, false), (9.81, false), (9.81, true)] {
            let projectile = projectile(25.0, gravity);
            for _ in 0..100 {
                let offset = Vec3::new(8.0 + 12.0 * rng.unit(), 6.0 * rng.unit() - 3.0, 10.0 * rng.unit());
                let velocity = Vec3::new(rng.unit() - 0.5, 0.0, rng.unit() - 0.5) * 4.0;
                let barrel = rng.unit();
                let solution = solve(offset, velocity, barrel, Ballistics { projectile: &projectile, lob }).unwrap();
                let shot =
                    Trajectory::new(solution.direction * barrel, solution.direction, solution.travel, &projectile);
                let target = offset + velocity * shot.seconds(shot.length);
                assert!(solution.reaches && shot.point(shot.length).distance(target) < 0.02, "{offset} at {velocity}");
            }
        }
    }

    #[test]
    fn the_two_arcs_to_half_of_the_longest_range_are_at_15_and_75_degrees() {
        let elevation_sin = |lob| aim(Vec3::X * 20.0, Vec3::ZERO, &projectile(20.0, 10.0), lob).direction.y;
        assert!((elevation_sin(false) - 0.2588).abs() < 1e-3);
        assert!((elevation_sin(true) - 0.9659).abs() < 1e-3);
    }

    #[test]
    fn a_target_beyond_the_longest_range_is_not_reached() {
        let shell = projectile(20.0, 10.0);
        assert!(aim(Vec3::X * 39.0, Vec3::ZERO, &shell, false).reaches);
        let short = aim(Vec3::X * 41.0, Vec3::ZERO, &shell, false);
        assert!(!short.reaches && (short.direction.x - short.direction.y).abs() < 1e-4);
        assert!(!aim(Vec3::X * 51.0, Vec3::ZERO, &projectile(5.0, 0.0), false).reaches);
    }

    #[test]
    fn a_target_that_is_running_out_of_reach_is_aimed_at_where_it_is() {
        let solution = aim(Vec3::X * 38.0, Vec3::X * 5.0, &projectile(20.0, 10.0), false);
        assert!(solution.reaches && solution.meeting == Vec3::X * 38.0);
    }
}
