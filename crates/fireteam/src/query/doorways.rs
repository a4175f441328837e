//! Finds doorways on the navmesh: narrow gaps between the corner of a wall and another wall. A room is what they shut off.

use glam::Vec2;

use crate::base::math::{Flat, Vec3};
use crate::nav::WorldGround;

/// The widest opening that is a doorway, in metres. With more, the neck of a hall is one.
const WIDEST: f32 = 2.6;
/// Something that is less than these metres round is a prop, and a gap beside it is no doorway.
const PROP_GIRTH: f32 = 14.0;
/// Doorways whose middles are within these metres are one, as the two faces of a thick wall's are.
const SAME_DOORWAY: f32 = 1.6;
/// Two gaps are in one wall if the cosine between them is above this.
const PARALLEL: f32 = 0.9;
/// Two walls are on one storey within these metres of height.
const SAME_STOREY: f32 = 1.0;
/// Two ends of walls are joined within these metres.
const JOINED: f32 = 0.02;
/// A gap is a doorway only if there is this much more room across it, in metres, on one side or the other. With less, a kink
/// in a corridor is one.
const OPENS_BY: f32 = 1.0;
/// How far to each side that is measured, in metres.
const OPENS_AT: f32 = 1.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Doorway([Vec3; 2]);

impl Doorway {
    pub(super) fn middle(&self) -> Vec3 {
        self.0[0].midpoint(self.0[1])
    }

    /// A unit vector through it.
    pub(super) fn through(&self) -> Vec2 {
        (self.0[1] - self.0[0]).flat().perp().normalize_or(Vec2::X)
    }

    /// Whether a straight stretch of a path goes through it.
    pub(super) fn is_crossed(&self, from: Vec3, to: Vec3) -> bool {
        let [near, far] = [from, to].map(|end| (end - self.middle()).flat().dot(self.through()));
        let offset = from.lerp(to, near / (near - far)) - self.middle();
        let half_width = self.0[0].distance(self.0[1]) / 2.0;
        (near < 0.0) != (far < 0.0) && offset.flat().length() <= half_width + 0.2 && offset.y.abs() <= SAME_STOREY
    }
}

/// An edge of the navmesh, with the floor on the side that the `perp` of its direction points to.
struct Wall {
    start: Vec3,
    end: Vec3,
    /// The index of the wall that starts at its end.
    next: Option<usize>,
    /// If it is a prop's, the lowest index among that prop's walls.
    prop: Option<usize>,
}

impl Wall {
    fn span(&self) -> Vec2 {
        (self.end - self.start).flat()
    }

    fn nearest_to(&self, point: Vec3) -> Vec3 {
        let share = (point - self.start).flat().dot(self.span()) / self.span().length_squared();
        self.start.lerp(self.end, share.clamp(0.0, 1.0))
    }
}

fn walls(ground: &WorldGround<'_>, centre: Vec3, radius: f32) -> Vec<Wall> {
    let mut walls = Vec::new();
    ground.walls_near(centre, radius, |start, end| walls.push(Wall { start, end, next: None, prop: None }));
    walls.retain(|wall| wall.span() != Vec2::ZERO);
    let bits = |wall: &Wall| [wall.start, wall.end].map(|end| end.to_array().map(f32::to_bits));
    walls.sort_unstable_by(|a, b| a.start.x.total_cmp(&b.start.x).then(bits(a).cmp(&bits(b))));
    walls.dedup_by_key(|wall| bits(wall));
    for at in 0..walls.len() {
        let end = walls[at].end;
        let first = walls.partition_point(|wall| wall.start.x < end.x - JOINED);
        let mut near = (first..walls.len()).take_while(|other| walls[*other].start.x <= end.x + JOINED);
        walls[at].next = near.find(|other| {
            (walls[*other].start - end).flat().length() <= JOINED && (walls[*other].start.y - end.y).abs() < SAME_STOREY
        });
    }
    for at in 0..walls.len() {
        let mut girth = 0.0;
        let mut lowest = at;
        let mut round = std::iter::successors(walls[at].next, |wall| walls[*wall].next).take_while(|wall| {
            girth += walls[*wall].span().length() + JOINED;
            lowest = lowest.min(*wall);
            girth < PROP_GIRTH
        });
        walls[at].prop = round.any(|wall| wall == at).then_some(lowest);
    }
    walls
}

/// The doorways within a radius, for a body of `body_radius`.
pub(super) fn find(ground: &WorldGround<'_>, centre: Vec3, radius: f32, body_radius: f32) -> Vec<Doorway> {
    let walls = walls(ground, centre, radius + WIDEST);
    let widest = WIDEST - 2.0 * body_radius;
    let mut gaps = Vec::new();
    for wall in &walls {
        let Some(next) = wall.next.map(|next| &walls[next]).filter(|next| wall.span().perp_dot(next.span()) < 0.0)
        else {
            continue;
        };
        let corner = wall.end;
        // The gap must be the shortest way across from both of its ends.
        let across = |other: &Wall| {
            let point = other.nearest_to(corner);
            let span = (point - corner).flat();
            let is_opposite = span.dot(wall.span()) >= -JOINED * wall.span().length()
                && span.dot(next.span()) <= JOINED * next.span().length()
                && span.dot(other.span().perp()) < -0.5 * span.length() * other.span().length();
            (is_opposite && span.length() <= widest && (point.y - corner.y).abs() < SAME_STOREY)
                .then_some((point, other.prop))
        };
        let opposite = walls.iter().filter(|other| other.prop.is_none() || wall.prop.is_none()).filter_map(across);
        let nearest = opposite.min_by_key(|(point, _)| point.distance_squared(corner).to_bits());
        gaps.extend(nearest.map(|(point, prop)| (Doorway([corner, point]), prop.or(wall.prop))));
    }
    gaps.sort_by_key(|(gap, _)| gap.0[0].distance_squared(gap.0[1]).to_bits());

    // A door is a hole in the mesh, so it is no gap.
    let door = |[one, other]: [Vec3; 2]| {
        let across = (other - one).cross(Vec3::Y).normalize_or(Vec3::X) * (WIDEST / 2.0);
        Doorway([one.midpoint(other) - across, one.midpoint(other) + across])
    };
    let mut found = Vec::from_iter(ground.doors().map(door).filter(|door| door.middle().distance(centre) <= radius));
    for (gap, prop) in &gaps {
        // What has a gap at each end is the wall between two doorways, and no prop.
        let has_twin = |(other, its): &(Doorway, Option<usize>)| {
            its == prop
                && other.through().dot(gap.through()).abs() > PARALLEL
                && (other.middle() - gap.middle()).flat().perp_dot(gap.through()).abs() > SAME_DOORWAY
        };
        let is_new = found.iter().all(|other| other.middle().distance(gap.middle()) > SAME_DOORWAY);
        if is_new
            && gap.middle().distance(centre) <= radius
            && (prop.is_none() || gaps.iter().any(has_twin))
            && opens_out(ground, gap)
        {
            found.push(*gap);
        }
    }
    found
}

/// Whether a gap can be walked through, and there is more room on one side of it.
fn opens_out(ground: &WorldGround<'_>, gap: &Doorway) -> bool {
    let Some(middle) = ground.location(gap.middle()) else { return false };
    let wanted = gap.0[0].distance(gap.0[1]) + OPENS_BY;
    let is_wide = |side: f32| {
        let (beyond, _) = ground.walk(middle, gap.through() * side * OPENS_AT);
        let [left, right] =
            [wanted, -wanted].map(|reach| ground.place(ground.walk(beyond, gap.through().perp() * reach).0));
        left.distance(right) >= wanted
    };
    is_wide(1.0) || is_wide(-1.0)
}
