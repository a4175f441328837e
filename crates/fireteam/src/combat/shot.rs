//! One shot as it would really leave the barrel, with the aim's error.

use std::f32::consts::{PI, TAU};

use super::gun::Gun;
use super::safety::Safety;
use super::{Aim, Loadout, Refusal, Target, Trajectory, skill};
use crate::base::id::ActorId;
use crate::base::math::{self, Frame, Vec3};
use crate::base::rng::Rng;
use crate::host::{ProjectileKind, Shot, View};
use crate::perception::MemoryRecord;

/// A projectile that misses is followed for this many times its ability's range, or its travel to the target if that is
/// longer. Beyond that it is left to chance. More holds fire for friends who are far behind the target.
const OVERSHOOT: f32 = 2.0;

/// A direction in the cone of this half-angle about a barrel.
fn spread(barrel: &Frame, half_angle: f32, rng: &mut Rng) -> Vec3 {
    if half_angle == 0.0 {
        return barrel.forward;
    }
    // The root spreads shots evenly over the cone.
    let (stray, stay) = math::sin_cos(half_angle * rng.unit().sqrt());
    let (up, right) = math::sin_cos(TAU * rng.unit());
    barrel.forward * stay + (barrel.right * right + barrel.up * up) * stray
}

impl<'a> Loadout<'a> {
    pub(super) fn safety(&self, at: usize, target: Option<ActorId>, view: &'a View<'a>) -> Safety<'a> {
        let ability = &self.def.abilities[at];
        let heals = self.attributes.numbers[ability.damage] < 0.0;
        Safety { ability, projectile: self.projectile(at), heals, target, ignores_moving_friends: false, view }
    }

    /// The travel at which a trajectory meets a contact that is in view, if it does.
    fn strikes(trajectory: &Trajectory, record: &MemoryRecord, margin: f32, view: &View<'_>) -> Option<f32> {
        let body = view.world.living(record.actor).filter(|_| record.is_visible())?;
        let target = Target::contact(record, view);
        let known = body.capsule_at(record.position + (target.point - record.aim_point));
        trajectory.meets(&known, target.velocity, margin)
    }

    /// Draws the direction of a shot from `origin`.
    fn draw_direction(
        &self,
        at: usize,
        origin: Vec3,
        barrel: &Frame,
        aim: &Aim,
        rng: &mut Rng,
        view: &View<'_>,
    ) -> Vec3 {
        let numbers = &self.attributes.numbers;
        let error = numbers.radians(self.def.aim.error);
        let Some(skill) = self.def.aim.skill.map(|skill| numbers[skill]) else { return spread(barrel, error, rng) };
        let direction = spread(barrel, math::min(error + aim.hand.error(skill).to_radians(), PI), rng);

        let projectile = self.projectile(at);
        let record = aim.target().and_then(|target| self.memory.contact(target)).filter(|record| record.is_visible());
        let is_straight = projectile.gravity == 0.0 && projectile.kind != ProjectileKind::Melee;
        let Some((record, goal)) = record.zip(aim.goal).filter(|_| is_straight) else { return direction };
        let direction = (direction * origin.distance(goal.point) + aim.hand.lag(skill, record)).normalize_or(direction);
        // A burst that was brought nearer would hurt more.
        match view.world.living(record.actor).filter(|_| projectile.splash == 0.0) {
            Some(body) => skill::show_miss(
                origin,
                direction,
                goal.point,
                (record.aim_point - body.above_feet_at(record.position, 0.0)).dot(body.up),
                body,
            ),
            None => direction,
        }
    }

    /// Draws the line of an ability's next shot, as far as it could go.
    fn draw_line(&self, at: usize, gun: &Gun, aim: &Aim, rng: &mut Rng, view: &View<'_>) -> Trajectory {
        let numbers = &self.attributes.numbers;
        let projectile = self.projectile(at);
        let barrel = gun.mount.turned(aim.yaw, aim.pitch);
        let origin = gun.pivot + barrel.offset(aim.goal.map_or(gun.muzzle, |goal| goal.start));
        let direction = self.draw_direction(at, origin, &barrel, aim, rng, view);

        let range = numbers[self.def.abilities[at].range];
        let to_goal = aim.goal.map_or(range, |goal| goal.trajectory(projectile).length);

        let length = match projectile.kind {
            ProjectileKind::Instant | ProjectileKind::Melee => range,
            ProjectileKind::Splash => to_goal,
            _ => math::min(OVERSHOOT * math::max(range, to_goal), projectile.speed * projectile.lifetime),
        };
        Trajectory::new(origin, direction, length, projectile)
    }

    /// Draws a shot that goes whatever is in its way. A blow still swings past a friend if it can.
    pub(super) fn draw_committed_shot(&self, at: usize, aim: &Aim, rng: &mut Rng, view: &View<'_>) -> Trajectory {
        let safe = self.draw_shot(at, aim, &mut rng.clone(), view);
        let line = self.draw_line(at, &self.gun(view), aim, rng, view);
        safe.unwrap_or(line)
    }

    /// Draws an ability's next shot, and follows it to its end. The shot is refused if it would harm the shooter's own
    /// side.
    pub(super) fn draw_shot(
        &self,
        at: usize,
        aim: &Aim,
        rng: &mut Rng,
        view: &View<'_>,
    ) -> Result<Trajectory, Refusal> {
        let projectile = self.projectile(at);
        let safety = self.safety(at, aim.target(), view);
        let gun = self.gun(view);
        let has_fuse = projectile.kind == ProjectileKind::Splash;
        let mut trajectory = self.draw_line(at, &gun, aim, rng, view);

        // Anyone in the way sets a blast off, so for a shot with a blast it is not only the target that counts.
        let matters = |record: &&MemoryRecord| safety.has_harmful_blast() || Some(record.actor) == aim.target();
        let strikes = self.memory.contacts().filter(matters).filter_map(|record| {
            Some((Self::strikes(&trajectory, record, projectile.radius, view)?, record.radius + projectile.radius))
        });
        let first = strikes.min_by(|(one, _), (other, _)| one.total_cmp(other));
        if let Some((travel, depth)) = first {
            trajectory.length = travel;
            safety.check_blast(&trajectory, depth)?;
            trajectory = trajectory.short_by(depth);
        } else if has_fuse {
            safety.check_blast(&trajectory, 0.0)?;
        }
        let target = aim.tracked(self.memory, view).map(|target| gun.point_to_hit(target, projectile, view));
        safety.past_friends(trajectory, target.as_ref()).ok_or(Refusal::FriendInLane)
    }

    /// What the game is told of a shot.
    pub(super) fn describe_shot(&self, at: usize, trajectory: &Trajectory, aim: &Aim, view: &View<'_>) -> Shot {
        let ability = &self.def.abilities[at];
        let numbers = &self.attributes.numbers;
        let space = view.world.space;
        let range = numbers[ability.range];
        Shot {
            ability: ability.name.clone(),
            tag: self.combat_defs.tags.shared_name(ability.tag),
            projectile: self.projectile(at).in_space(space),
            target: aim.target().filter(|_| !aim.has_strayed).filter(|target| {
                self.memory.contact(*target).is_some_and(|record| !aim.is_locked || record.is_freshly_seen(view.now))
            }),
            origin: space.point_out(trajectory.origin),
            direction: space.direction_out(trajectory.direction),
            aim_point: space
                .point_out(aim.goal.map_or(trajectory.origin + trajectory.direction * range, |goal| goal.point)),
            range: space.length_out(range),
            damage: numbers[ability.damage],
            loudness: numbers[ability.loudness],
        }
    }
}
