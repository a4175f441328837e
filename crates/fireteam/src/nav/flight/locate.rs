//! From a point to a place in a room, on the point's own side of any wall.

use smallvec::SmallVec;

use super::Air;
use crate::base::math::{self, Vec3};

/// How far a point may be from any room, in metres beyond the radius. More moves the ends of a path further.
const SNAP_DISTANCE: f32 = 1.5;
/// The least that the snap distance can be, in spacings. With less, a coarse lattice would have no sample in range.
const SNAP_SPACINGS: f32 = 2.5;
/// A point that is on a floor counts as this many metres above it, so that the floor does not hide every room.
const OFF_FLOOR: f32 = 0.005;
/// How many of the nearest rooms are tried. Each takes a cast, and with fewer a wall may hide them all.
const TRIES: usize = 24;
/// A point is in a room if the square of its distance from the room is below this, in square metres.
const IN_ROOM_SQUARED: f32 = 1e-6;
/// Two points are one if the square of their distance is below this, in square metres.
pub(super) const SAME_POINT_SQUARED: f32 = 1e-8;

/// A point in a room.
#[derive(Clone, Copy, Debug)]
pub(super) struct FlightLocation {
    pub(super) room: u32,
    pub(super) point: Vec3,
    /// Whether the body can fly straight here from the point that was asked for.
    pub(super) is_direct: bool,
}

impl Air<'_> {
    /// The nearest location that is in view, in a room that suits. A location that the body can fly to is better than a
    /// nearer one.
    pub(super) fn locate(&self, point: Vec3, suits: impl Fn(u32) -> bool) -> Option<FlightLocation> {
        let graph = self.graph;
        let distance_squared = |room: u32| graph.nearest(room, point).distance_squared(point);
        // Most points are in a room.
        for (airspace, lattice) in graph.lattices.iter().enumerate() {
            if let Some(samples) = lattice.samples([point], 0.5)
                && let Some(room) = graph.rooms_in(airspace, samples).next()
                && suits(room)
                && distance_squared(room) < IN_ROOM_SQUARED
            {
                return Some(FlightLocation { room, point, is_direct: true });
            }
        }
        // The bits of each room's squared distance, its key and the room, nearest first.
        let mut near = SmallVec::<[_; 32]>::new();
        for is_wide in [false, true] {
            for (airspace, lattice) in graph.lattices.iter().enumerate() {
                let margin = if is_wide {
                    math::max((SNAP_DISTANCE + self.radius()) / lattice.spacing, SNAP_SPACINGS)
                } else {
                    1.0
                };
                let Some(samples) = lattice.samples([point], margin) else { continue };
                for room in graph.rooms_in(airspace, samples).filter(|room| suits(*room)) {
                    let entry = (distance_squared(room).to_bits(), graph.key(room), room);
                    if let Err(at @ ..TRIES) = near.binary_search(&entry) {
                        near.insert(at, entry);
                        near.truncate(TRIES);
                    }
                }
            }
            let mut locations = near.iter().map(|(.., room)| self.nearest_in(*room, point));
            let direct = locations.clone().find(|location| {
                location.point.distance_squared(point) < SAME_POINT_SQUARED
                    || self.is_clear(point, location.point, self.radius())
            });
            if let Some(direct) = direct {
                return Some(FlightLocation { is_direct: true, ..direct });
            }
            if is_wide {
                return locations.find(|location| self.is_in_view(point + Vec3::Y * OFF_FLOOR, location.point, 0.0));
            }
        }
        None
    }

    /// The location in a room that is nearest to a point. It is not known to be direct.
    fn nearest_in(&self, room: u32, point: Vec3) -> FlightLocation {
        FlightLocation { room, point: self.graph.nearest(room, point), is_direct: false }
    }

    /// Locations for both ends of a path, in one component if there are such.
    pub(super) fn locate_ends(&self, from: Vec3, to: Vec3) -> (Option<FlightLocation>, Option<FlightLocation>) {
        let start = self.locate(from, |_| true).or_else(|| self.escape_obstacle(from));
        let goal = self.locate(to, |_| true);
        let Some((start, goal)) = start.zip(goal).filter(|(start, goal)| !self.are_connected(start.room, goal.room))
        else {
            return (start, goal);
        };
        // An end may have fallen into a pocket that is too narrow to have been joined up.
        let other_goal = self.locate(to, |room| self.are_connected(room, start.room));
        if let Some(goal) = other_goal.filter(|other| other.is_direct >= goal.is_direct) {
            return (Some(start), Some(goal));
        }
        let other_start = self.locate(from, |room| self.are_connected(room, goal.room));
        let start = other_start.filter(|other| other.is_direct >= start.is_direct).unwrap_or(start);
        (Some(start), Some(goal))
    }

    /// For a point that an obstacle has closed over, the nearest location outside, however far away.
    fn escape_obstacle(&self, point: Vec3) -> Option<FlightLocation> {
        self.graph.cuts.blocks.iter().find(|block| block.local(point).abs().cmple(block.half).all())?;
        let mut locations = Vec::from_iter(self.graph.live_rooms().map(|room| self.nearest_in(room, point)));
        locations.sort_by_key(|location| self.nearness(location, point));
        locations.into_iter().take(TRIES).find(|location| self.is_in_view(point, location.point, 0.0))
    }

    fn nearness(&self, location: &FlightLocation, point: Vec3) -> impl Ord + use<> {
        (location.point.distance_squared(point).to_bits(), self.graph.key(location.room))
    }

    pub(super) fn are_connected(&self, one: u32, other: u32) -> bool {
        self.graph.components[one as usize] == self.graph.components[other as usize]
    }

    /// The location nearest to a point, of those that can be reached from another location.
    pub(super) fn nearest_connected(&self, point: Vec3, from: FlightLocation) -> FlightLocation {
        let rooms = self.graph.live_rooms().filter(|room| self.are_connected(*room, from.room));
        let locations = rooms.map(|room| self.nearest_in(room, point));
        locations.min_by_key(|location| self.nearness(location, point)).unwrap_or(from)
    }

    /// The nearest point at which the body fits, and that point's component.
    pub(crate) fn site(&self, point: Vec3) -> Option<(Vec3, u32)> {
        let location = self.locate(point, |_| true)?;
        let point = if location.is_direct { point } else { location.point };
        Some((point, self.graph.components[location.room as usize]))
    }
}
