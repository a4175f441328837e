//! How a sound gets to an ear that it has no clear line to: along the navmesh and through its doors, or through a thin wall.

use glam::Vec2;
use smallvec::SmallVec;

use crate::base::math::{self, Vec3};
use crate::host::{DeviceId, LinkKind};
use crate::nav::{Flood, FloodLink, NavLocation, Navigation, WorldGround};

/// A shut door counts as this many more metres of the way. More makes it worth a player's while to shut doors.
const DOOR_LOSS: f32 = 7.0;
/// A wall counts as the first number's metres, and the second's for each metre of its thickness. With less, agents hear
/// through rock.
const WALL_LOSS: f32 = 4.0;
const LOSS_PER_METRE: f32 = 25.0;
/// A sound that has come round a corner seems to be this many metres beyond it, so that one who goes there can see round.
const BEYOND_OPENING: f32 = 1.5;

/// The floor under a sound is looked for at steps of this many metres, and so many of them. Longer steps could miss a storey.
const DROP_STEP: f32 = 1.5;
const MAX_DROPS: f32 = 16.0;

/// What sound needs of the navigation.
#[derive(Clone, Copy)]
pub(crate) struct Acoustics<'a> {
    pub(crate) navigation: Option<&'a Navigation>,
    pub(crate) is_door_open: &'a dyn Fn(DeviceId) -> bool,
}

/// How a sound has got to one ear.
#[derive(Clone, Debug)]
pub(super) struct Arrival {
    /// The metres that it has come, with its losses.
    pub(super) length: f32,
    /// From the listener's end to the sound's. The line is straight if there are none.
    pub(super) corners: SmallVec<[Vec3; 4]>,
}

impl Arrival {
    pub(super) fn straight(length: f32) -> Self {
        Self { length, corners: SmallVec::new() }
    }

    /// Where a sound that was made at `source` seems to come from.
    pub(super) fn apparent(&self, source: Vec3) -> Vec3 {
        let Some((&opening, further)) = self.corners.split_first() else { return source };
        let mut left = BEYOND_OPENING;
        further.iter().chain([&source]).fold(opening, |from, to| {
            let reached = from.move_towards(*to, left);
            left = math::max(left - from.distance(*to), 0.0);
            reached
        })
    }
}

impl Acoustics<'_> {
    /// Finds the ways that a sound takes over the mesh.
    pub(super) fn spread(&self, flood: &mut Flood, ground: &WorldGround<'_>, from: NavLocation, range: f32) {
        flood.run(ground, from, range, |FloodLink { kind, device, .. }| match kind {
            LinkKind::Door if !device.is_some_and(self.is_door_open) => Some(DOOR_LOSS),
            // A special link may be a teleporter.
            LinkKind::Lift | LinkKind::Special => None,
            _ => Some(0.0),
        });
    }

    /// The way straight through whatever is between an ear and a sound that are `distance` apart, if it is within `range`.
    pub(super) fn through_wall(&self, ends: [Vec3; 2], distance: f32, range: f32, layers: u32) -> Option<Arrival> {
        let navigation = self.navigation.filter(|_| distance + WALL_LOSS <= range)?;
        let thickness = navigation.thickness_between(ends[0], ends[1], layers)?;
        Some(Arrival::straight(distance + WALL_LOSS + LOSS_PER_METRE * thickness))
    }
}

/// Where a sound joins the mesh, and how far it has come down to there from high in the air, which is at most `range`.
pub(super) fn floor_under(place: Vec3, range: f32, ground: &WorldGround<'_>) -> Option<(NavLocation, f32)> {
    let mut drops = (0..=math::min(range / DROP_STEP, MAX_DROPS) as u8).map(|step| f32::from(step) * DROP_STEP);
    drops.find_map(|drop| Some((ground.location(place - Vec3::Y * drop)?, drop)))
}

/// The way over the mesh to a listener's feet, after [`Acoustics::spread`].
pub(super) fn along_mesh(flood: &Flood, ground: &WorldGround<'_>, feet: Vec3) -> Option<Arrival> {
    let way = flood.way_to(ground, ground.location(feet)?)?;
    Some(Arrival { length: way.length, corners: flood.corners(way).collect() })
}

/// Moves a place by up to `radius`, over the floor and never through a wall. `noise` says which way, and how far.
pub(super) fn blur(place: Vec3, radius: f32, noise: u32, ground: &WorldGround<'_>) -> Vec3 {
    let Some(location) = ground.location(place) else { return place };
    let [turn, reach] = [noise >> 16, noise & 0xFFFF].map(|bits| bits as f32 / 65536.0);
    let (sin, cos) = math::sin_cos(turn * std::f32::consts::TAU);
    let (end, _) = ground.walk(location, Vec2::new(cos, sin) * (radius * reach.sqrt()));
    place + (ground.feet(end) - ground.feet(location))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sound_seems_to_come_from_just_beyond_the_last_opening() {
        let source = Vec3::new(-9.0, 0.0, 3.0);
        let arrival =
            Arrival { length: 12.0, corners: [Vec3::new(0.0, 0.0, 2.0), Vec3::new(0.0, 0.0, 3.0)][..].into() };
        assert_eq!(arrival.apparent(source), Vec3::new(-0.5, 0.0, 3.0));
        assert_eq!(Arrival::straight(9.0).apparent(source), source);
    }
}
