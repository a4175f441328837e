//! Tasks for one who is searching, or hiding.

use super::moving::check_moves;
use crate::base::math::{self, Flat, Vec3};
use crate::base::time::Tick;
use crate::behavior::{Context, Number, Params, Status, Task};
use crate::combat::Focus;

pub(super) struct Scan {
    half_angle: Number,
    speed: Number,
    distance: Number,
}

impl Task for Scan {
    /// When it began, and the way that it faced then.
    type State = (Tick, [f32; 2]);

    fn load(params: &mut Params<'_>) -> Self {
        Self {
            half_angle: params.number("half-angle", Some(70.0), 1.0..=180.0),
            speed: params.number("speed", Some(90.0), 0.0..=1e4),
            distance: params.number("distance", Some(10.0), 0.1..=1e4),
        }
    }

    fn start(&self, state: &mut Self::State, cx: &mut Context<'_>) -> Status {
        *state = (cx.now(), Vec3::from(cx.facing()).flat().normalize_or(glam::Vec2::X).into());
        self.update(state, cx)
    }

    fn update(&self, (began, ahead): &mut Self::State, cx: &mut Context<'_>) -> Status {
        let (half, ahead) = (cx.number(self.half_angle), glam::Vec2::from(*ahead));
        // Out to the right, across to the left, and back.
        let phase = (cx.seconds_since(*began) * cx.number(self.speed) + 3.0 * half) % (4.0 * half);
        let (sin, cos) = math::sin_cos(((phase - 2.0 * half).abs() - half).to_radians());
        let offset = (ahead * cos + ahead.perp() * sin) * cx.number(self.distance);
        cx.aim_at(Focus::Point((cx.def.senses.eye_of(cx.view.me) + Vec3::new(offset.x, 0.0, offset.y)).into()));
        Status::Sleeping(cx.now().plus(1))
    }
}

pub(super) struct Crouch;

impl Task for Crouch {
    type State = ();

    fn load(params: &mut Params<'_>) -> Self {
        check_moves(params);
        Self
    }

    fn start(&self, (): &mut (), cx: &mut Context<'_>) -> Status {
        (cx.agent.mover.crouches, cx.has_moved) = (cx.agent.mover.crouches + 1, true);
        Status::Sleeping(Tick::NEVER)
    }

    fn update(&self, (): &mut (), _: &mut Context<'_>) -> Status {
        Status::Sleeping(Tick::NEVER)
    }

    fn abort(&self, (): &mut (), cx: &mut Context<'_>) {
        (cx.agent.mover.crouches, cx.has_moved) = (cx.agent.mover.crouches.saturating_sub(1), true);
    }
}
