//! A lunge: a straight dash that an ability asks for. Any move waits meanwhile.

use glam::Vec2;

use super::crowd::Neighbours;
use super::follow::Course;
use super::inertia::Inertia;
use super::steering::{Situation, Walked};
use super::{AvoidanceState, Mover, Steering};
use crate::base::math::{self, Flat};
use crate::combat::Lunge;
use crate::host::{Gait, View};

impl Mover {
    /// Whether its feet are on the floor, and its own.
    pub(super) fn can_lunge(&self) -> bool {
        self.crossing.is_none() && !self.is_airborne && !self.is_on_lift() && !self.leg.is_free
    }
}

impl Steering<'_> {
    /// Works out a walker's velocity during a lunge, which stops short of walls and of bodies.
    #[cold]
    pub(super) fn lunge(&self, mover: &mut Mover, lunge: Lunge, view: &mut View<'_>) -> Walked {
        let defined = self.numbers[self.def.acceleration];
        let inertia = Inertia { acceleration: mover.response.acceleration(defined), seconds: view.update_seconds() };
        mover.response.observe(mover.velocity, self.crowd.velocity_of(view.me, view), defined, inertia.seconds);
        let max_travel = math::max(lunge.speed, mover.velocity.length()) * mover.begin_update(view);
        match self.ground {
            Some(ground) => mover.track(ground, view, max_travel),
            None => mover.track_without_mesh(max_travel, view),
        }
        let coast = mover.response.coast();
        let here = mover.feet.flat() + coast;
        let floor = self.ground.zip(mover.location).map(|(ground, location)| (ground, ground.slide(location, here)));
        let mut left = math::max((lunge.end.flat() - here).dot(lunge.heading), 0.0);
        if let Some((ground, location)) = floor {
            left = ground.place(ground.walk(location, lunge.heading * left).0).distance(ground.place(location));
        }
        let wanted = lunge.heading * math::min(lunge.speed, inertia.speed_to_stop_in(left));
        let mut others = Neighbours::new();
        self.crowd.neighbours(coast, inertia.stopping_distance(lunge.speed), view, &mut others);
        let course = Course { heading: lunge.heading, to_steer_target: left, to_stop: left, is_lined_up: true };
        mover.leg.has_strayed = true;
        let situation =
            Situation { here, floor, course, max_speed: math::max(lunge.speed, mover.velocity.length()), inertia };
        let facing = self.accelerate(mover, wanted, wanted == Vec2::ZERO, &others, &situation, view);
        mover.gait = if wanted == Vec2::ZERO { Gait::Walk } else { Gait::Sprint };
        // It shows no wish to avoid anyone, so others get out of its way.
        let avoidance = AvoidanceState { velocity: mover.velocity, ..AvoidanceState::default() };
        Walked { avoidance, next: view.now.plus(1), facing }
    }
}
