//! Whether a shot would harm the shooter's own side: a friend in its trajectory, or anyone in its blast.
//!
//! Each friend is tested twice, where it is and where it will be, since it may either stop or go on.

use super::trajectory::Chord;
use super::{AbilityDef, Refusal, Target, Trajectory};
use crate::base::id::ActorId;
use crate::base::math::STANDING;
use crate::base::math::{self, Vec3};
use crate::host::{Body, Capsule, GridFilter, Projectile, ProjectileKind, Relation, View};

/// Friends are looked for as far off as one could come from at this speed, in metres a second, while the shot is in the
/// air. With less, a faster friend can run into a shot. More searches further.
const FASTEST_FRIEND: f32 = 10.0;
/// A blow is swung aside from a friend by at most this share of the angle at which it would miss. With more, a small
/// step by the target makes it miss.
const SWING_SHARE: f32 = 0.8;
/// The sine of the widest angle by which a blow is swung aside. With more, blows at close range go out sideways.
const WIDEST_SWING: f32 = 0.6;
/// The shares of the widest swing that are tried, in order. Between two friends, only a slight swing may be clear of
/// both.
const SWINGS: [f32; 8] = [0.15, -0.15, 0.3, -0.3, 0.6, -0.6, 1.0, -1.0];

/// A homing projectile trails its target, and so meets it up to this many times as far on as a straight one would. More
/// is safer for friends, and holds fire more often.
const PURSUIT_FACTOR: f32 = 1.3;
/// The lines that stand for a homing projectile's curve end this many metres apart. With more, a friend fits between two.
const FAN_SPACING: f32 = 0.6;
/// The most gaps between the lines that stand for a homing projectile's curve. More costs time against a fast target.
const MAX_FAN_GAPS: u32 = 16;

/// One ability's care for its own side, for one shot.
pub(super) struct Safety<'a> {
    pub(super) ability: &'a AbilityDef,
    pub(super) projectile: &'a Projectile,
    /// Whether the shot heals, and so need not be kept from anyone.
    pub(super) heals: bool,
    /// Who is meant to be hit, friend or not.
    pub(super) target: Option<ActorId>,
    /// Whether friends who are on the move are left out.
    pub(super) ignores_moving_friends: bool,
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

    /// Whether the bystander is within `reach` of a point at any time in the next `seconds`.
    fn comes_within(&self, reach: f32, point: Vec3, seconds: f32) -> bool {
        let (_, gap) = self.body.closest(point, point - self.velocity * seconds);
        gap < reach
    }
}

impl Safety<'_> {
    pub(super) fn has_harmful_blast(&self) -> bool {
        self.projectile.splash > 0.0 && !self.heals
    }

    fn blast_reach(&self) -> f32 {
        self.projectile.splash + self.ability.clearance
    }

    /// Whether `test` is true of any friend who could come within `reach` of a trajectory.
    fn any_friend(&self, trajectory: &Trajectory, reach: f32, mut test: impl FnMut(Bystander) -> bool) -> bool {
        let view = self.view;
        let Some(grid) = view.world.grid.filter(|_| self.ability.avoids_friends && !self.heals) else { return false };
        let centre = trajectory.origin.midpoint(trajectory.point(trajectory.length));
        let extent = trajectory.rays().fold(0.0, |extent, [from, _]| math::max(extent, from.distance(centre)));
        let radius = extent + reach + grid.largest() + FASTEST_FRIEND * trajectory.seconds(trajectory.length);
        let filter = GridFilter::within(centre, radius).teams(view.world.relations.friends(view.me.team));
        let is_friend = |body: &&Body| {
            body.id != view.me.id && Some(body.id) != self.target && view.relation_to(body) == Relation::Friend
        };
        grid.search(&filter, &mut |slots| {
            let bodies = slots.iter().map(|slot| &view.world.bodies[*slot as usize]);
            let friends = bodies.filter(is_friend).map(|body| Bystander::of(body, view));
            friends.filter(|friend| !self.ignores_moving_friends || friend.velocity.length() < STANDING).any(&mut test)
        })
    }

    pub(super) fn has_friend_in_the_way(&self, trajectory: &Trajectory) -> bool {
        // A blow is wide enough to have its own clearance. With more, nobody in a pack could strike past a neighbour.
        let margin = match self.projectile.kind {
            ProjectileKind::Melee => math::max(self.ability.clearance, self.projectile.radius),
            _ => self.ability.clearance + self.projectile.radius,
        };
        self.any_friend(trajectory, margin, |friend| {
            // A gun shoots out of the vehicle that it is mounted in.
            let is_mount = || {
                friend.body.gap_to(self.view.me.position) < 0.0 || friend.body.gap_to(self.view.me.capsule().base) < 0.0
            };
            friend.velocities().any(|velocity| trajectory.meets(&friend.body, velocity, margin).is_some())
                && !is_mount()
        })
    }

    /// The trajectory, if no friend is in its way. A blow may be swung to one side of its target to get past a friend.
    pub(super) fn past_friends(&self, trajectory: Trajectory, target: Option<&Target>) -> Option<Trajectory> {
        if !self.has_friend_in_the_way(&trajectory) {
            return Some(trajectory);
        }
        let target = target.filter(|_| self.projectile.kind == ProjectileKind::Melee)?;
        let half_width = SWING_SHARE * (target.radius + self.projectile.radius);
        let widest = math::min(half_width / trajectory.origin.distance(target.point), WIDEST_SWING);
        let aside = trajectory.direction.cross(self.view.me.up).try_normalize()?;
        let swing = |sin: f32| trajectory.turned(trajectory.direction * (1.0 - sin * sin).sqrt() + aside * sin);
        SWINGS.into_iter().map(|share| swing(share * widest)).find(|swing| !self.has_friend_in_the_way(swing))
    }

    /// Whether a friend is in the fan that a homing projectile may curve through: from where its target is, to somewhat
    /// beyond where a straight shot would meet the target.
    pub(super) fn has_friend_in_pursuit(&self, straight: &Trajectory, target: &Target) -> bool {
        let sweep = (straight.point(straight.length) - target.point) * PURSUIT_FACTOR;
        let gaps = ((sweep.length() / FAN_SPACING) as u32).saturating_add(1).min(MAX_FAN_GAPS);
        (0..=gaps).any(|step| {
            let span = target.point + sweep * (step as f32 / gaps as f32) - straight.origin;
            let trajectory = Trajectory::new(straight.origin, span.normalize_or_zero(), span.length(), self.projectile);
            self.has_friend_in_the_way(&trajectory.short_by(target.radius))
        })
    }

    /// Checks that the shooter is clear of a blast that goes off within `spread` of a point, after this many seconds.
    pub(super) fn check_blast_on_self(&self, point: Vec3, spread: f32, seconds: f32) -> Result<(), Refusal> {
        let is_caught = self.has_harmful_blast()
            && self.ability.avoids_self
            && Bystander::of(self.view.me, self.view).comes_within(self.blast_reach() + spread, point, seconds);
        if is_caught { Err(Refusal::TooNear) } else { Ok(()) }
    }

    /// Checks the blast at the end of a trajectory. `spread` is how far from the end it may go off.
    pub(super) fn check_blast(&self, trajectory: &Trajectory, spread: f32) -> Result<(), Refusal> {
        if !self.has_harmful_blast() {
            return Ok(());
        }
        let end = trajectory.point(trajectory.length);
        let seconds = trajectory.seconds(trajectory.length);
        self.check_blast_on_self(end, spread, seconds)?;
        let reach = self.blast_reach() + spread;
        let is_caught = self.any_friend(trajectory, reach, |friend| friend.comes_within(reach, end, seconds));
        if is_caught { Err(Refusal::FriendInBlast) } else { Ok(()) }
    }

    /// Adds the rays along the parts of a trajectory where hitting the level would catch the shooter or a friend in the
    /// blast.
    pub(super) fn add_dangerous_rays(&self, trajectory: &Trajectory, rays: &mut Vec<[Vec3; 2]>) {
        let mut add = |bystander: Bystander| {
            let around = self.blast_reach() + bystander.body.radius + bystander.body.base.distance(bystander.body.top);
            for velocity in bystander.velocities() {
                for chord in trajectory.chords() {
                    let (travel, gap) = trajectory.closest(chord, &bystander.body, velocity);
                    if gap < self.blast_reach() {
                        let part = Chord {
                            from: math::max(travel - around, chord.from),
                            to: math::min(travel + around, chord.to),
                        };
                        rays.push([trajectory.point(part.from), trajectory.point(part.to)]);
                    }
                }
            }
        };
        if self.ability.avoids_self {
            add(Bystander::of(self.view.me, self.view));
        }
        self.any_friend(trajectory, self.blast_reach(), |friend| {
            add(friend);
            false
        });
    }
}
