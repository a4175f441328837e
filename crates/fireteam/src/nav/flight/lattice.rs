//! One airspace's samples, and blocks of them.

use glam::IVec3;
use serde::{Deserialize, Serialize};

use crate::base::error::Error;
use crate::base::math::{self, Vec3};
use crate::collision::Bounds;
use crate::host::Space;
use crate::nav::def::Block;
use crate::nav::{AirspaceDef, BakeDef};

/// How many samples an airspace can have. Voxelising takes a bit of memory for each.
const MAX_SAMPLES: f32 = 1e9;
/// How many samples an airspace can have along one side. A room keeps its coordinates in 16 bits.
const MAX_SIDE: f32 = 60_000.0;
/// How far a side may exceed a whole number of spacings without gaining a sample, in spacings. This absorbs rounding.
const SIZE_TOLERANCE: f32 = 1e-3;

/// The longest side of a room in a graph, in samples. A change takes time with the neighbours of the rooms that it cuts, so more
/// makes changes slower. Less gives searches more rooms to cross.
const MAX_ROOM: i32 = 64;

/// The first and the last of a box of samples.
pub(in crate::nav) type Samples = (IVec3, IVec3);

pub(super) fn overlap((min, max): Samples, (low, high): Samples) -> bool {
    min.cmple(high).all() && max.cmpge(low).all()
}

/// A box of free samples, from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(in crate::nav) struct Room {
    min: [u16; 3],
    max: [u16; 3],
}

impl Room {
    pub(super) fn new((min, max): (IVec3, IVec3)) -> Self {
        debug_assert!(min.min_element() >= 0 && min.cmple(max).all() && max.max_element() <= u16::MAX.into());
        Self { min: min.to_array().map(|at| at as u16), max: max.to_array().map(|at| at as u16) }
    }

    #[inline]
    pub(super) fn ends(&self) -> (IVec3, IVec3) {
        let wide = |[x, y, z]: [u16; 3]| IVec3::new(x.into(), y.into(), z.into());
        (wide(self.min), wide(self.max))
    }

    #[inline]
    pub(super) fn bounds(&self) -> (Vec3, Vec3) {
        let (min, max) = self.ends();
        (min.as_vec3(), max.as_vec3())
    }

    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        point.max(self.bounds().0).min(self.bounds().1)
    }

    /// The room, cut along each side that is longer than [`MAX_ROOM`].
    pub(super) fn in_blocks(&self) -> impl Iterator<Item = Self> + use<> {
        let (min, max) = self.ends();
        let size = max - min + 1;
        let counts = (size + (MAX_ROOM - 1)) / MAX_ROOM;
        let places = (0..counts.z)
            .flat_map(move |z| (0..counts.y).flat_map(move |y| (0..counts.x).map(move |x| IVec3::new(x, y, z))));
        places.map(move |at| Self::new((min + size * at / counts, min + size * (at + 1) / counts - 1)))
    }

    /// Adds to `left` the rooms that remain of this one without a block of samples.
    pub(super) fn subtract(&self, (low, high): (IVec3, IVec3), left: &mut Vec<Self>) {
        let (mut min, mut max) = self.ends();
        if min.cmpgt(high).any() || max.cmplt(low).any() {
            return left.push(*self);
        }
        for axis in 0..3 {
            let mut below = max;
            let mut above = min;
            below[axis] = low[axis] - 1;
            above[axis] = high[axis] + 1;
            left.extend(
                [(min, below), (above, max)].into_iter().filter(|(min, max)| min[axis] <= max[axis]).map(Self::new),
            );
            min[axis] = min[axis].max(low[axis]);
            max[axis] = max[axis].min(high[axis]);
        }
    }
}

/// An airspace's grid of samples. In the lattice's own coordinates, the samples are at whole numbers from zero.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct Lattice {
    block: Block,
    /// The lattice's axes along the block's, unless they are the same.
    tilt: Option<[Vec3; 3]>,
    pub(super) spacing: f32,
    pub(in crate::nav) size: IVec3,
}

impl Lattice {
    pub(in crate::nav) fn new(def: &AirspaceDef, space: &Space) -> Result<Self, Error> {
        let block = def.volume.to_block(space)?;
        let spacing = Error::check("spacing", def.spacing, 1e-4..=1e4)?;
        let size = (block.half * 2.0 / spacing - SIZE_TOLERANCE).ceil().max(Vec3::ONE);
        if size.max_element() > MAX_SIDE || size.element_product() > MAX_SAMPLES {
            let limits = format!("the limits are {MAX_SIDE} a side and {MAX_SAMPLES} in all");
            return Err(Error::invalid(
                "spacing",
                format!("{spacing} m makes an airspace of {size} samples, and {limits}: use a larger one"),
            ));
        }
        let tilt = def.tilt.map(tilted_axes).transpose()?;
        Ok(Self { block, tilt, spacing, size: size.as_ivec3() })
    }

    /// The lattices of settings that have been checked.
    pub(in crate::nav) fn all(def: &BakeDef) -> Vec<Self> {
        def.airspaces.iter().filter_map(|airspace| Self::new(airspace, &def.space).ok()).collect()
    }

    pub(in crate::nav) fn whole(&self) -> Samples {
        (IVec3::ZERO, self.size - 1)
    }

    /// The one room that an empty airspace is.
    pub(in crate::nav) fn as_room(&self) -> Room {
        Room::new(self.whole())
    }

    pub(super) fn is_tilted(&self) -> bool {
        self.tilt.is_some()
    }

    /// Half of the airspace's size, in metres along its own axes.
    pub(super) fn half(&self) -> Vec3 {
        self.block.half
    }

    /// A point, in metres from the airspace's middle and along its own axes.
    #[inline]
    pub(super) fn offset(&self, point: Vec3) -> Vec3 {
        let upright = self.block.local(point);
        self.tilt.map_or(upright, |axes| axes.map(|axis| axis.dot(upright)).into())
    }

    /// The box in the level round some samples and so many spacings beyond them.
    pub(super) fn bounds(&self, (min, max): Samples, margin: f32) -> Bounds {
        let corners = corners(min.as_vec3() - margin, max.as_vec3() + margin).map(|corner| self.world(corner));
        corners.into_iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)])
    }

    pub(in crate::nav) fn holds(&self, room: &Room) -> bool {
        let (min, max) = room.ends();
        min.cmple(max).all() && max.cmplt(self.size).all()
    }

    fn middle(&self) -> Vec3 {
        (self.size - 1).as_vec3() / 2.0
    }

    pub(super) fn local(&self, point: Vec3) -> Vec3 {
        self.offset(point) / self.spacing + self.middle()
    }

    pub(super) fn world(&self, local: Vec3) -> Vec3 {
        let offset = (local - self.middle()) * self.spacing;
        self.block.world(self.tilt.map_or(offset, |[x, y, z]| x * offset.x + y * offset.y + z * offset.z))
    }

    /// How far the cube round a sample reaches, in spacings.
    pub(super) fn clearance(&self, radius: f32) -> f32 {
        math::max(radius / self.spacing, 0.5)
    }

    /// The samples that are less than `margin` spacings from the box round some points, if there are any.
    pub(super) fn samples(&self, points: impl IntoIterator<Item = Vec3>, margin: f32) -> Option<(IVec3, IVec3)> {
        let (min, max) = points
            .into_iter()
            .map(|point| self.local(point))
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        let low = ((min - margin).floor() + 1.0).as_ivec3().max(IVec3::ZERO);
        let high = ((max + margin).ceil() - 1.0).as_ivec3().min(self.size - 1);
        low.cmple(high).all().then_some((low, high))
    }
}

/// Right, up and back, after a pitch and then a roll.
fn tilted_axes([pitch, roll]: [f32; 2]) -> Result<[Vec3; 3], Error> {
    let (sin, cos) = math::sin_cos(Error::check("pitch", pitch, -1e6..=1e6)?.to_radians());
    let (up, back) = (Vec3::new(0.0, cos, sin), Vec3::new(0.0, -sin, cos));
    let (sin, cos) = math::sin_cos(Error::check("roll", roll, -1e6..=1e6)?.to_radians());
    Ok([Vec3::X * cos - up * sin, Vec3::X * sin + up * cos, back])
}

pub(super) fn corners(min: Vec3, max: Vec3) -> [Vec3; 8] {
    std::array::from_fn(|bits| {
        Vec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { min[axis] } else { max[axis] }))
    })
}
