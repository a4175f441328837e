//! Turns a mover's body towards its focus, or the way that it is going.

use glam::Vec2;

use super::{AvoidanceState, Mover, Steering};
use crate::base::math::{self, Flat, Vec3};
use crate::host::View;

/// A body faces the right way if the sine of its error is less than this. With less, it never settles, and is updated
/// on every tick.
const FACING_TOLERANCE: f32 = 1e-3;
/// Up to a radian, a sine is more than this share of its angle. The bound saves working out a sine for a small turn.
const SINE_BOUND: f32 = 0.8;

impl Steering<'_> {
    /// The facing after one update's turn towards the focus, or else the way that the mover is going. `None` if the facing
    /// is unchanged.
    pub(crate) fn turn(
        &self,
        mover: &Mover,
        avoidance: &AvoidanceState,
        focus: Option<Vec2>,
        view: &View<'_>,
    ) -> Option<Vec3> {
        // A mover looks where it means to go, so that a sidestep or a nudge does not spin it round.
        let travel = mover.velocity + avoidance.preferred_velocity;
        // One that cannot go backwards has to turn its back on its focus to get away.
        let focus = focus
            .filter(|focus| self.numbers[self.def.reverse] > 0.0 || focus.dot(avoidance.preferred_velocity) >= 0.0);
        let wanted = focus.or((!avoidance.is_idle()).then_some(travel))?.try_normalize()?;
        let facing = view.me.facing.flat().normalize_or(wanted);
        let sin = facing.perp_dot(wanted);
        let cos = facing.dot(wanted);
        if cos > 0.0 && sin.abs() < FACING_TOLERANCE {
            return None;
        }
        let most = self.numbers.radians(self.def.turn_rate) * view.update_seconds();
        if cos > 0.0 && sin.abs() < SINE_BOUND * math::min(most, 1.0) {
            return Some(Vec3::new(wanted.x, 0.0, wanted.y));
        }
        let (most_sin, most_cos) = math::sin_cos(math::min(most, std::f32::consts::PI));
        let turned = if cos >= most_cos { wanted } else { facing * most_cos + facing.perp() * most_sin.copysign(sin) };
        Some(Vec3::new(turned.x, 0.0, turned.y))
    }
}
