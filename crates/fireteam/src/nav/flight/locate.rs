//! From a point to a place in a room, on its own side of any wall.

use smallvec::SmallVec;

use super::Air;
use crate::base::math::{self, Vec3};

/// How far a point may be from any room: this many metres beyond the radius, or this many spacings.
const SNAP: (f32, f32) = (1.5, 2.5);
/// A point that is on a floor counts as this many metres above it.
const OFF_FLOOR: f32 = 0.005;

/// How many of the nearest rooms are tried.
const TRIES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub(super) struct FlightLocation {
    pub(super) room: u32,
    pub(super) point: Vec3,
    /// Whether the body fits all the way from the point that was asked for.
    pub(super) is_direct: bool,
}

impl Air<'_> {
    /// The nearest place that suits and that is in view. One that the body can get to is better than one that is nearer.
    pub(super) fn locate(&self, point: Vec3, suits: impl Fn(u32) -> bool) -> Option<FlightLocation> {
        // Most points are in a room.
        for (airspace, lattice) in self.graph.lattices.iter().enumerate() {
            let mut rooms =
                lattice.samples([point], 0.5).into_iter().flat_map(|samples| self.graph.rooms_in(airspace, samples));
            if let Some(room) = rooms
                .next()
                .filter(|room| suits(*room) && self.graph.nearest(*room, point).distance_squared(point) < 1e-6)
            {
                return Some(FlightLocation { room, point, is_direct: true });
            }
        }
        let mut near = SmallVec::<[(u32, u32); 64]>::new();
        for is_wide in [false, true] {
            for (airspace, lattice) in self.graph.lattices.iter().enumerate() {
                let margin = if is_wide { math::max((SNAP.0 + self.radius()) / lattice.spacing, SNAP.1) } else { 1.0 };
                let rooms = lattice
                    .samples([point], margin)
                    .into_iter()
                    .flat_map(|samples| self.graph.rooms_in(airspace, samples));
                for entry in rooms
                    .filter(|room| suits(*room))
                    .map(|room| (self.graph.nearest(room, point).distance_squared(point).to_bits(), room))
                {
                    if let Err(at @ ..TRIES) = near.binary_search(&entry) {
                        near.insert(at, entry);
                        near.truncate(TRIES);
                    }
                }
            }
            let mut locate_ends = near.iter().map(|(_, room)| FlightLocation {
                room: *room,
                point: self.graph.nearest(*room, point),
                is_direct: true,
            });
            let joined = locate_ends.clone().find(|locate| {
                locate.point.distance_squared(point) < 1e-8 || self.is_clear(point, locate.point, self.radius())
            });
            if joined.is_some() || is_wide {
                return joined.or_else(|| {
                    Some(FlightLocation {
                        is_direct: false,
                        ..locate_ends.find(|locate| self.is_in_view(point + Vec3::Y * OFF_FLOOR, locate.point, 0.0))?
                    })
                });
            }
        }
        None
    }

    /// Places for both ends of a path, in one connected part if there are such.
    pub(super) fn locate_ends(&self, from: Vec3, to: Vec3) -> (Option<FlightLocation>, Option<FlightLocation>) {
        let (start, goal) =
            (self.locate(from, |_| true).or_else(|| self.escape_obstacle(from)), self.locate(to, |_| true));
        let Some((start, goal)) = start.zip(goal).filter(|(start, goal)| !self.are_connected(start.room, goal.room))
        else {
            return (start, goal);
        };
        // One may have fallen into a pocket that is too narrow to have been joined up.
        match self
            .locate(to, |room| self.are_connected(room, start.room))
            .filter(|other| other.is_direct >= goal.is_direct)
        {
            Some(goal) => (Some(start), Some(goal)),
            None => (
                self.locate(from, |room| self.are_connected(room, goal.room))
                    .filter(|other| other.is_direct >= start.is_direct)
                    .or(Some(start)),
                Some(goal),
            ),
        }
    }

    /// For a point that an obstacle has closed over, the nearest place outside, however far that is.
    fn escape_obstacle(&self, point: Vec3) -> Option<FlightLocation> {
        self.graph.blocks.iter().find(|block| block.local(point).abs().cmple(block.half).all())?;
        let mut locate_ends = Vec::from_iter((0..self.graph.rooms.len() as u32).map(|room| FlightLocation {
            room,
            point: self.graph.nearest(room, point),
            is_direct: false,
        }));
        locate_ends.sort_by_key(|locate| locate.point.distance_squared(point).to_bits());
        locate_ends.into_iter().take(TRIES).find(|locate| self.is_in_view(point, locate.point, 0.0))
    }

    pub(super) fn are_connected(&self, one: u32, other: u32) -> bool {
        self.graph.components[one as usize] == self.graph.components[other as usize]
    }

    /// The place nearest to a point, of those that can be reached from a room.
    pub(super) fn nearest_connected(&self, point: Vec3, from: FlightLocation) -> FlightLocation {
        let rooms = (0..self.graph.rooms.len() as u32).filter(|room| self.are_connected(*room, from.room));
        let locate_ends =
            rooms.map(|room| FlightLocation { room, point: self.graph.nearest(room, point), is_direct: false });
        locate_ends.min_by_key(|locate| locate.point.distance_squared(point).to_bits()).unwrap_or(from)
    }

    /// The nearest point at which the body fits, and which connected part that is in.
    pub(crate) fn site(&self, point: Vec3) -> Option<(Vec3, u32)> {
        self.locate(point, |_| true).map(|locate| {
            (if locate.is_direct { point } else { locate.point }, self.graph.components[locate.room as usize])
        })
    }
}
