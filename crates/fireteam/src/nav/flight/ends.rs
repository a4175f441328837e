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
pub(super) struct Perch {
    pub(super) room: u32,
    pub(super) point: Vec3,
    /// Whether the body fits all the way from the point that was asked for.
    pub(super) is_joined: bool,
}

impl Air<'_> {
    /// The nearest place that suits and that is in view. One that the body can get to is better than one that is nearer.
    pub(super) fn perch(&self, point: Vec3, suits: impl Fn(u32) -> bool) -> Option<Perch> {
        // Most points are in a room.
        for (space, lattice) in self.sky.lattices.iter().enumerate() {
            let mut rooms =
                lattice.samples([point], 0.5).into_iter().flat_map(|samples| self.sky.rooms_in(space, samples));
            if let Some(room) = rooms
                .next()
                .filter(|room| suits(*room) && self.sky.nearest(*room, point).distance_squared(point) < 1e-6)
            {
                return Some(Perch { room, point, is_joined: true });
            }
        }
        let mut near = SmallVec::<[(u32, u32); 64]>::new();
        for is_wide in [false, true] {
            for (space, lattice) in self.sky.lattices.iter().enumerate() {
                let margin = if is_wide { math::max((SNAP.0 + self.radius()) / lattice.spacing, SNAP.1) } else { 1.0 };
                let rooms =
                    lattice.samples([point], margin).into_iter().flat_map(|samples| self.sky.rooms_in(space, samples));
                for entry in rooms
                    .filter(|room| suits(*room))
                    .map(|room| (self.sky.nearest(room, point).distance_squared(point).to_bits(), room))
                {
                    if let Err(at @ ..TRIES) = near.binary_search(&entry) {
                        near.insert(at, entry);
                        near.truncate(TRIES);
                    }
                }
            }
            let mut perches = near.iter().map(|(_, room)| Perch {
                room: *room,
                point: self.sky.nearest(*room, point),
                is_joined: true,
            });
            let joined = perches.clone().find(|perch| {
                perch.point.distance_squared(point) < 1e-8 || self.is_clear(point, perch.point, self.radius())
            });
            if joined.is_some() || is_wide {
                return joined.or_else(|| {
                    Some(Perch {
                        is_joined: false,
                        ..perches.find(|perch| self.is_in_view(point + Vec3::Y * OFF_FLOOR, perch.point, 0.0))?
                    })
                });
            }
        }
        None
    }

    /// Places for both ends of a path, in one connected part if there are such.
    pub(super) fn perches(&self, from: Vec3, to: Vec3) -> (Option<Perch>, Option<Perch>) {
        let (start, goal) = (self.perch(from, |_| true).or_else(|| self.way_out(from)), self.perch(to, |_| true));
        let Some((start, goal)) = start.zip(goal).filter(|(start, goal)| !self.are_joined(start.room, goal.room))
        else {
            return (start, goal);
        };
        // One may have fallen into a pocket that is too narrow to have been joined up.
        match self.perch(to, |room| self.are_joined(room, start.room)).filter(|other| other.is_joined >= goal.is_joined)
        {
            Some(goal) => (Some(start), Some(goal)),
            None => (
                self.perch(from, |room| self.are_joined(room, goal.room))
                    .filter(|other| other.is_joined >= start.is_joined)
                    .or(Some(start)),
                Some(goal),
            ),
        }
    }

    /// For a point that an obstacle has closed over, the nearest place outside, however far that is.
    fn way_out(&self, point: Vec3) -> Option<Perch> {
        self.sky.blocks.iter().find(|block| block.local(point).abs().cmple(block.half).all())?;
        let mut perches = Vec::from_iter((0..self.sky.rooms.len() as u32).map(|room| Perch {
            room,
            point: self.sky.nearest(room, point),
            is_joined: false,
        }));
        perches.sort_by_key(|perch| perch.point.distance_squared(point).to_bits());
        perches.into_iter().take(TRIES).find(|perch| self.is_in_view(point, perch.point, 0.0))
    }

    pub(super) fn are_joined(&self, one: u32, other: u32) -> bool {
        self.sky.parts[one as usize] == self.sky.parts[other as usize]
    }

    /// The place nearest to a point, of those that can be reached from a room.
    pub(super) fn nearest_joined(&self, point: Vec3, from: Perch) -> Perch {
        let rooms = (0..self.sky.rooms.len() as u32).filter(|room| self.are_joined(*room, from.room));
        let perches = rooms.map(|room| Perch { room, point: self.sky.nearest(room, point), is_joined: false });
        perches.min_by_key(|perch| perch.point.distance_squared(point).to_bits()).unwrap_or(from)
    }

    /// The nearest point at which the body fits, and which connected part that is in.
    pub(crate) fn site(&self, point: Vec3) -> Option<(Vec3, u32)> {
        self.perch(point, |_| true)
            .map(|perch| (if perch.is_joined { point } else { perch.point }, self.sky.parts[perch.room as usize]))
    }
}
