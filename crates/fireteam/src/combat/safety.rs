//! Whether a shot would harm the shooter's own side: a friend in its path, or anyone in its burst.
//!
//! Each friend is tested twice, where it is and where it will be, since it may either stop or go on.

use super::trajectory::Chord;
use super::{AbilityDef, Hold, Target, Trajectory};
use crate::base::id::ActorId;
use crate::base::math::STANDING;
use crate::base::math::{self, Vec3};
use crate::host::{Body, Capsule, GridFilter, Projectile, ProjectileKind, Relation, View};

/// Friends are looked for as far off as one could come from at this speed, in metres a second, during a flight.
const FASTEST_FRIEND: f32 = 10.0;
/// A blow is swung aside from a friend by at most this share of the angle at which it would miss.
const SWING: f32 = 0.8;
/// The sine of the widest such swing.
const WIDEST_SWING: f32 = 0.6;
/// The shares of that which are tried, in order. Between two friends, only a slight swing may be clear of both.
const SWINGS: [f32; 8] = [0.15, -0.15, 0.3, -0.3, 0.6, -0.6, 1.0, -1.0];

/// A homing projectile meets its target up to this many times as far on as a straight one would, since it trails it.
const PURSUIT: f32 = 1.3;
/// The lines that stand for its curve end this many metres apart, unless that would make more than this many gaps.
const FAN_SPACING: f32 = 0.6;
const MAX_FAN_GAPS: u32 = 16;

/// One ability's care for its own side, for one shot.
pub(super) struct Safety<'a> {
    pub(super) ability: &'a AbilityDef,
    pub(super) projectile: &'a Projectile,
    /// Whether its burst heals, and so need not be kept from anyone.
    pub(super) heals: bool,
    /// Who is meant to be hit, friend or not.
    pub(super) target: Option<ActorId>,
    /// Whether friends who are on the move are left out.
    pub(super) is_for_standing: bool,
    pub(super) view: &'a View<'a>,
}

/// Someone who must not be harmed.
#[derive(Clone, Copy)]
struct Bystander {
    body: Capsule,
    velocity: Vec3,
}

impl Bystander {
    fn of(body: &Body, view: &View<'_>) -> Self {
        Self { body: body.standing_capsule(), velocity: body.velocity(view.world.tick) }
    }

    fn velocities(&self) -> impl Iterator<Item = Vec3> + use<> {
        std::iter::once(Vec3::ZERO).chain((self.velocity != Vec3::ZERO).then_some(self.velocity))
    }

    /// Whether it is within `reach` of a point at any time in the next `seconds`.
    fn comes_within(&self, reach: f32, point: Vec3, seconds: f32) -> bool {
        self.body.closest(point, point - self.velocity * seconds).1 < reach
    }
}

impl Safety<'_> {
    pub(super) fn has_harmful_burst(&self) -> bool {
        self.projectile.splash > 0.0 && !self.heals
    }

    fn burst_reach(&self) -> f32 {
        self.projectile.splash + self.ability.clearance
    }

    /// Whether `test` is true of any friend who could come within `reach` of a flight.
    fn any_friend(&self, path: &Trajectory, reach: f32, mut test: impl FnMut(Bystander) -> bool) -> bool {
        let view = self.view;
        let Some(grid) = view.world.grid.filter(|_| self.ability.avoids_friends) else { return false };
        let centre = path.origin.midpoint(path.point(path.length));
        let extent = path.rays().fold(0.0, |extent, [from, _]| math::max(extent, from.distance(centre)));
        let radius = extent + reach + grid.largest() + FASTEST_FRIEND * path.seconds(path.length);
        let filter = GridFilter::within(centre, radius).teams(view.world.relations.friends(view.me.team));
        let is_friend = |body: &&Body| {
            body.id != view.me.id && Some(body.id) != self.target && view.relation_to(body) == Relation::Friend
        };
        grid.search(&filter, &mut |slots| {
            let bodies = slots.iter().map(|slot| &view.world.bodies[*slot as usize]);
            let friends = bodies.filter(is_friend).map(|body| Bystander::of(body, view));
            friends.filter(|friend| !self.is_for_standing || friend.velocity.length() < STANDING).any(&mut test)
        })
    }

    pub(super) fn has_friend_in_path(&self, path: &Trajectory) -> bool {
        // A blow is wide enough to have its own clearance. With more, none in a pack could strike past its neighbours.
        let margin = match self.projectile.kind {
            ProjectileKind::Melee => math::max(self.ability.clearance, self.projectile.radius),
            _ => self.ability.clearance + self.projectile.radius,
        };
        self.any_friend(path, margin, |friend| {
            // A gun shoots out of the vehicle that it is mounted in.
            let is_mount = || {
                friend.body.gap_to(self.view.me.position) < 0.0 || friend.body.gap_to(self.view.me.capsule().base) < 0.0
            };
            friend.velocities().any(|velocity| path.meets(&friend.body, velocity, margin).is_some()) && !is_mount()
        })
    }

    /// The flight, if no friend is in it. A blow may be swung to one side of its target to get past one.
    pub(super) fn past_friends(&self, path: Trajectory, target: Option<&Target>) -> Option<Trajectory> {
        if !self.has_friend_in_path(&path) {
            return Some(path);
        }
        let target = target.filter(|_| self.projectile.kind == ProjectileKind::Melee)?;
        let half_width = SWING * (target.radius + self.projectile.radius);
        let widest = math::min(half_width / path.origin.distance(target.point), WIDEST_SWING);
        let aside = path.direction.cross(self.view.me.up).try_normalize()?;
        let swing = |sin: f32| path.turned(path.direction * (1.0 - sin * sin).sqrt() + aside * sin);
        SWINGS.into_iter().map(|share| swing(share * widest)).find(|swing| !self.has_friend_in_path(swing))
    }

    /// Whether a friend is in the fan that a homing projectile may curve through: from where its target is, to somewhat
    /// beyond where a straight shot would meet that.
    pub(super) fn has_friend_in_pursuit(&self, straight: &Trajectory, target: &Target) -> bool {
        let sweep = (straight.point(straight.length) - target.point) * PURSUIT;
        let gaps = ((sweep.length() / FAN_SPACING) as u32).saturating_add(1).min(MAX_FAN_GAPS);
        (0..=gaps).any(|step| {
            let span = target.point + sweep * (step as f32 / gaps as f32) - straight.origin;
            let path = Trajectory::new(straight.origin, span.normalize_or_zero(), span.length(), self.projectile);
            self.has_friend_in_path(&path.short_by(target.radius))
        })
    }

    /// Checks a burst that goes off within `spread` of a point, after this many seconds.
    pub(super) fn check_burst_on_self(&self, point: Vec3, spread: f32, seconds: f32) -> Result<(), Hold> {
        let is_caught = self.has_harmful_burst()
            && self.ability.avoids_self
            && Bystander::of(self.view.me, self.view).comes_within(self.burst_reach() + spread, point, seconds);
        if is_caught { Err(Hold::TooNear) } else { Ok(()) }
    }

    /// Checks the burst at the end of a flight. `spread` is how far from that it may go off.
    pub(super) fn check_burst(&self, path: &Trajectory, spread: f32) -> Result<(), Hold> {
        if !self.has_harmful_burst() {
            return Ok(());
        }
        let end = path.point(path.length);
        let seconds = path.seconds(path.length);
        self.check_burst_on_self(end, spread, seconds)?;
        let reach = self.burst_reach() + spread;
        let is_caught = self.any_friend(path, reach, |friend| friend.comes_within(reach, end, seconds));
        if is_caught { Err(Hold::FriendInBurst) } else { Ok(()) }
    }

    /// Adds the rays along those parts of a flight where hitting the level would catch the shooter or a friend in the burst.
    pub(super) fn add_dangerous_rays(&self, path: &Trajectory, rays: &mut Vec<[Vec3; 2]>) {
        let mut add = |bystander: Bystander| {
            let around = self.burst_reach() + bystander.body.radius + bystander.body.base.distance(bystander.body.top);
            for velocity in bystander.velocities() {
                for chord in path.chords() {
                    let (travel, gap) = path.closest(chord, &bystander.body, velocity);
                    if gap < self.burst_reach() {
                        let part = Chord {
                            from: math::max(travel - around, chord.from),
                            to: math::min(travel + around, chord.to),
                        };
                        rays.push([path.point(part.from), path.point(part.to)]);
                    }
                }
            }
        };
        if self.ability.avoids_self {
            add(Bystander::of(self.view.me, self.view));
        }
        self.any_friend(path, self.burst_reach(), |friend| {
            add(friend);
            false
        });
    }
}
