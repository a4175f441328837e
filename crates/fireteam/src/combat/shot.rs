//! One shot as it would really leave the barrel, with the aim's error.

use std::f32::consts::TAU;

use super::safety::Safety;
use super::{Aim, Hold, Loadout, Target, Trajectory};
use crate::base::id::ActorId;
use crate::base::math::{self, Frame, Vec3};
use crate::base::rng::Rng;
use crate::host::{ProjectileKind, Shot, View};
use crate::perception::MemoryRecord;

/// A projectile that misses is followed for this many times its ability's range, or its flight to the target if that
/// is longer. Beyond that it is left to chance.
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
        Safety { ability, projectile: self.projectile(at), heals, target, is_for_standing: false, view }
    }

    /// Where a flight meets a contact that is in view, if it does.
    fn strikes(path: &Trajectory, record: &MemoryRecord, margin: f32, view: &View<'_>) -> Option<f32> {
        let body = view.world.living(record.actor).filter(|_| record.is_visible())?;
        let target = Target::contact(record, view);
        let known = body.capsule().moved(record.position + (target.point - record.aim_point) - body.position);
        path.meets(&known, target.velocity, margin)
    }

    /// Draws an ability's next shot, and follows it to its end. It is refused if it would harm the shooter's own side.
    pub(super) fn draw_shot(&self, at: usize, aim: &Aim, rng: &mut Rng, view: &View<'_>) -> Result<Trajectory, Hold> {
        let (numbers, projectile) = (&self.attributes.numbers, self.projectile(at));
        let safety = self.safety(at, aim.target(), view);
        let gun = self.gun(view);
        let barrel = gun.mount.turned(aim.yaw, aim.pitch);
        let origin = gun.pivot + barrel.offset(aim.goal.map_or(gun.muzzle, |goal| goal.start));
        let direction = spread(&barrel, numbers.radians(self.def.aim.error), rng);

        let range = numbers[self.def.abilities[at].range];
        let to_goal = aim.goal.map_or(range, |goal| goal.trajectory(projectile).length);
        let has_fuse = projectile.kind == ProjectileKind::Splash;
        let length = match projectile.kind {
            ProjectileKind::Instant | ProjectileKind::Melee => range,
            ProjectileKind::Splash => to_goal,
            _ => math::min(OVERSHOOT * math::max(range, to_goal), projectile.speed * projectile.lifetime),
        };
        let mut path = Trajectory::new(origin, direction, length, projectile);

        // Anyone in the way sets a burst off, so for those it is not only the target that counts.
        let matters = |record: &&MemoryRecord| safety.has_harmful_burst() || Some(record.actor) == aim.target();
        let strikes = self.memory.contacts().filter(matters).filter_map(|record| {
            Some((Self::strikes(&path, record, projectile.radius, view)?, record.radius + projectile.radius))
        });
        let first = strikes.min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((travel, depth)) = first {
            path.length = travel;
            safety.check_burst(&path, depth)?;
            path = path.short_by(depth);
        } else if has_fuse {
            safety.check_burst(&path, 0.0)?;
        }
        let target = aim.tracked(self.memory, view).map(|target| gun.spot_on(target, projectile, view));
        safety.past_friends(path, target.as_ref()).ok_or(Hold::FriendInLane)
    }

    /// What the game is told of a shot.
    pub(super) fn describe_shot(&self, at: usize, path: &Trajectory, aim: &Aim, view: &View<'_>) -> Shot {
        let (ability, numbers, space) = (&self.def.abilities[at], &self.attributes.numbers, view.world.space);
        let range = numbers[ability.range];
        Shot {
            ability: ability.name.clone(),
            tag: self.combat_defs.tags.shared_name(ability.tag),
            projectile: self.projectile(at).in_space(space),
            target: aim.target(),
            origin: space.point_out(path.origin),
            direction: space.direction_out(path.direction),
            aim_point: space.point_out(aim.goal.map_or(path.origin + path.direction * range, |goal| goal.point)),
            range: space.length_out(range),
            damage: numbers[ability.damage],
            loudness: numbers[ability.loudness],
        }
    }
}
