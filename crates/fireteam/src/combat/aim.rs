//! Turns the barrel towards its focus, at true rates and within its limits.

use std::f32::consts::{PI, TAU};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::gun::{Goal, Gun, MAX_LEAD_TURN};
use super::skill::Hand;
use super::{AimDef, Ballistics, Owner, Shooter, Target};
use crate::base::attribute::AttributeValues;
use crate::base::id::ActorId;
use crate::base::math::{self, Flat, Frame, Vec3};
use crate::base::time::Tick;
use crate::host::Focus;
use crate::host::{Body, View};
use crate::perception::Memory;

/// The fewest times a second that an aim is worked out while neither its body nor its focus moves. Fewer is cheaper, and has
/// a hand settle in coarser steps.
pub(super) const STILL_RATE: f32 = 10.0;

/// How soon an aim needs another update.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    /// On the next tick.
    Turning,
    /// At [`STILL_RATE`], or with each look.
    OnFocus,
    /// Not until it is given a focus.
    Idle,
}

/// A direction of the barrel on its mount, in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Angles {
    yaw: f32,
    pitch: f32,
}

/// Where an agent's barrel points, and what at.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Aim {
    pub(crate) focus: Focus,
    pub(crate) owner: Owner,
    /// To the right of the mount's facing.
    pub(crate) yaw: f32,
    /// Above the mount's plane.
    pub(crate) pitch: f32,
    pub(crate) goal: Option<Goal>,
    /// Whether the barrel is within tolerance of a place, or of a contact that is in view.
    pub(crate) aligned: bool,
    /// Whether an ability has committed, so that the goal stays as it was then.
    pub(crate) is_locked: bool,
    /// Whether the focus has left the actor whom it is locked on. The shot is then for nobody.
    pub(super) has_strayed: bool,
    pub(super) hand: Hand,
}

impl AimDef {
    /// The nearest angles within the limits.
    fn limit(&self, yaw: f32, pitch: f32, numbers: &AttributeValues) -> Angles {
        let [left, right] = self.yaw_limits.map(|slot| numbers.radians(slot));
        let [low, high] = self.pitch_limits.map(|slot| numbers.radians(slot));
        let nearer_stop = || if math::wrap(yaw - left).abs() < math::wrap(yaw - right).abs() { left } else { right };
        let yaw = if self.turns_freely(numbers) || (left..=right).contains(&yaw) { yaw } else { nearer_stop() };
        Angles { yaw, pitch: math::min(math::max(pitch, low), high) }
    }

    fn turns_freely(&self, numbers: &AttributeValues) -> bool {
        numbers[self.yaw_limits[1]] - numbers[self.yaw_limits[0]] >= 360.0
    }

    fn rest(&self, body: &Body, mount: &Frame, numbers: &AttributeValues) -> Angles {
        let (_, pitch) = mount.angles(body.facing);
        self.limit(0.0, pitch, numbers)
    }

    /// Whether the limits let the barrel point this way.
    pub(crate) fn covers(&self, direction: Vec3, mount: &Frame, numbers: &AttributeValues) -> bool {
        let (yaw, pitch) = mount.angles(direction);
        let yaw = yaw.unwrap_or(0.0);
        let tolerance = numbers.radians(self.tolerance);
        let nearest = self.limit(yaw, pitch, numbers);
        math::wrap(nearest.yaw - yaw).abs() <= tolerance && (nearest.pitch - pitch).abs() <= tolerance
    }
}

impl Aim {
    pub(crate) fn at_rest(def: &AimDef, body: &Body, numbers: &AttributeValues) -> Self {
        let Angles { yaw, pitch } = def.rest(body, &body.frame(), numbers);
        Self { yaw, pitch, ..Self::default() }
    }

    fn angles(&self) -> Angles {
        Angles { yaw: self.yaw, pitch: self.pitch }
    }

    pub(crate) fn is_at_rest(&self, def: &AimDef, body: &Body, numbers: &AttributeValues) -> bool {
        self.angles() == def.rest(body, &body.frame(), numbers)
    }

    pub(crate) fn barrel(&self, body: &Body) -> Frame {
        body.frame().turned(self.yaw, self.pitch)
    }

    /// The barrel, and where its muzzle is.
    pub(crate) fn pose(&self, def: &AimDef, body: &Body, numbers: &AttributeValues) -> (Frame, Vec3) {
        let gun = Gun::new(def, body, numbers);
        let barrel = gun.mount.turned(self.yaw, self.pitch);
        (barrel, gun.pivot + barrel.offset(gun.muzzle))
    }

    pub(crate) fn target(&self) -> Option<ActorId> {
        match self.focus {
            Focus::Actor(actor) => Some(actor),
            _ => None,
        }
    }

    /// The focus as a target, if the agent knows where it is.
    pub(super) fn tracked(&self, memory: &Memory, view: &View<'_>) -> Option<Target> {
        match self.focus {
            Focus::Point(point) => Some(Target::place(point.into())),
            Focus::Actor(actor) => Some(Target::contact(memory.contact(actor)?, view)),
            Focus::None | Focus::Rest => None,
        }
    }

    /// The way that a body that can turn should face.
    pub(crate) fn heading(&self, memory: &Memory, body: &Body) -> Option<Vec2> {
        let goal = self.goal.filter(|_| self.focus != Focus::None || self.is_locked)?;
        let Some(record) =
            self.target().filter(|_| goal.leads_far && !self.is_locked).and_then(|target| memory.contact(target))
        else {
            return Some(goal.direction.flat());
        };
        let straight = (record.position - body.position).flat();
        Some(straight.rotate(MAX_LEAD_TURN.with_y(MAX_LEAD_TURN.y.copysign(straight.perp_dot(goal.direction.flat())))))
    }

    /// Turns for one tick and works out the alignment afresh.
    pub(crate) fn turn(
        &mut self,
        ballistics: Ballistics<'_>,
        shooter: &mut Shooter<'_>,
        view: &mut View<'_>,
    ) -> Motion {
        let def = &shooter.def.aim;
        let numbers = &shooter.attributes.numbers;
        let gun = Gun::new(def, view.me, numbers);
        let mount = gun.mount;
        let record = self.target().and_then(|target| shooter.memory.contact(target));
        if !self.is_locked {
            self.has_strayed = false;
            self.goal = self.tracked(shooter.memory, view).and_then(|target| {
                let target = gun.point_to_hit(target, ballistics.projectile, view);
                gun.solve(&target, ballistics, || Some(mount.turned(self.yaw, self.pitch)))
            });
        }
        let ideal = self.goal.map(|goal| {
            let (yaw, pitch) = mount.angles(goal.direction);
            Angles { yaw: yaw.unwrap_or(self.yaw), pitch }
        });
        let wanted = match ideal {
            Some(Angles { yaw, pitch }) => def.limit(yaw, pitch, numbers),
            None if self.focus == Focus::Rest => def.rest(view.me, &mount, numbers),
            None => self.angles(),
        };
        let was_there = self.angles() == wanted;
        self.slew(wanted, def, numbers, view.update_seconds());
        let is_there = self.angles() == wanted;
        view.pending.wakes_brain |= self.focus == Focus::Rest && is_there && !was_there;

        let on_goal = |goal: Goal| {
            let error = || math::angle_between(mount.turned(self.yaw, self.pitch).forward, goal.direction);
            ideal == Some(self.angles()) || error() <= numbers.radians(def.tolerance)
        };
        let in_view = record.is_none_or(|record| record.is_freshly_seen(view.now));
        let is_on_goal = self.goal.is_some_and(on_goal);
        if let Some(skill) = def.skill {
            self.hand.update(numbers[skill], record.filter(|_| in_view), shooter.memory, view);
        }
        let is_reacting = self.hand.is_reacting_to(self.target(), view.now);
        let is_focus_moving = record.is_some_and(|record| record.is_visible() && record.velocity != Vec3::ZERO);
        self.set_aligned(in_view && !is_reacting && is_on_goal, shooter, view);
        match self.focus {
            _ if !is_there => Motion::Turning,
            Focus::None | Focus::Rest => Motion::Idle,
            _ if !was_there || is_reacting || is_focus_moving => Motion::Turning,
            Focus::Actor(_) | Focus::Point(_) => Motion::OnFocus,
        }
    }

    /// Lets go of the focus.
    pub(crate) fn release(&mut self, shooter: &mut Shooter<'_>, view: &mut View<'_>) {
        self.focus = Focus::None;
        self.owner = Owner::Game;
        self.goal.take_if(|_| !self.is_locked);
        self.has_strayed = self.is_locked;
        self.set_aligned(false, shooter, view);
    }

    /// Takes a focus. The old alignment says nothing of a new focus, so it ends here and not at the next update.
    pub(crate) fn take(&mut self, focus: Focus, owner: Owner, shooter: &mut Shooter<'_>, view: &mut View<'_>) {
        if self.target().is_some_and(|old| focus != Focus::Actor(old)) {
            self.release(shooter, view);
        }
        self.focus = focus;
        self.owner = owner;
    }

    fn set_aligned(&mut self, aligned: bool, shooter: &mut Shooter<'_>, view: &mut View<'_>) {
        if std::mem::replace(&mut self.aligned, aligned) == aligned {
            return;
        }
        view.pending.wakes_brain = true;
        match shooter.def.aim.effect {
            Some(effect) if aligned => shooter.attributes.apply(
                effect,
                Owner::Aim,
                1.0,
                Tick::NEVER,
                shooter.combat_defs,
                shooter.attribute_defs,
            ),
            _ => {
                _ = shooter.attributes.remove(
                    |active| active.owner == Owner::Aim,
                    shooter.combat_defs,
                    shooter.attribute_defs,
                )
            }
        }
    }

    /// Turns towards some angles for this many seconds, at no more than the mount's rates.
    fn slew(&mut self, Angles { yaw, pitch }: Angles, def: &AimDef, numbers: &AttributeValues, seconds: f32) {
        let step_towards = |from: f32, gap: f32, to: f32, rate| {
            let step = numbers.radians(rate) * seconds;
            if gap.abs() <= step { to } else { from + step.copysign(gap) }
        };
        // A mount with stops goes the long way round where the short way would cross them.
        let gap = yaw - self.yaw;
        let gap = if gap.abs() > PI && def.turns_freely(numbers) { gap - TAU.copysign(gap) } else { gap };
        self.yaw = math::wrap(step_towards(self.yaw, gap, yaw, def.yaw_rate));
        self.pitch = step_towards(self.pitch, pitch - self.pitch, pitch, def.pitch_rate);
    }
}
