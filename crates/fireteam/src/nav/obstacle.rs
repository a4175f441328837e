//! Things that block the way for a while: their shapes, and the list of them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::f32::consts::{PI, TAU};

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::Volume;
use super::def::Block;
use super::flight::PatchKey;
use super::motion::Motion;
use super::tile::TileKey;
use crate::base::error::Error;
use crate::base::math::{self, Flat, Vec3};
use crate::host::Space;

/// How many sides stand for a cylinder's. More follows it closer, and gives paths more corners.
const CYLINDER_SIDES: u32 = 12;
/// How many points an outline can be made from.
const MAX_POINTS: usize = 4096;
/// The least width and height of a shape, in metres. A box that is thinner is taken to be this thick.
const MIN_SIZE: f32 = 1e-3;

/// The shape of an obstacle, in the game's space. A [`Volume`] turns into one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct ObstacleDef(Shape);

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Box(Volume),
    Cylinder { base: [f32; 3], radius: f32, height: f32 },
    Convex(Vec<[f32; 3]>),
}

impl From<Volume> for ObstacleDef {
    fn from(volume: Volume) -> Self {
        Self(Shape::Box(volume))
    }
}

impl ObstacleDef {
    /// An upright cylinder, with the middle of its bottom at `base`.
    pub fn cylinder(base: impl Into<[f32; 3]>, radius: f32, height: f32) -> Self {
        Self(Shape::Cylinder { base: base.into(), radius, height })
    }

    /// The convex outline round these points as seen from above, from the lowest of them up to the highest. They can be a
    /// collider's vertices, in any order.
    pub fn convex<P: Into<[f32; 3]>>(points: impl IntoIterator<Item = P>) -> Self {
        Self(Shape::Convex(points.into_iter().map(Into::into).collect()))
    }

    #[cfg_attr(not(feature = "bake"), expect(dead_code))]
    pub(super) fn to_obstacle(&self, space: &Space) -> Result<Obstacle, Error> {
        match &self.0 {
            Shape::Box(volume) => Ok(Obstacle::new(volume.to_block(space)?, Vec::new())),
            &Shape::Cylinder { base, radius, height } => {
                let radius =
                    Error::check("radius", space.length_in("radius", radius)?, MIN_SIZE..=math::LARGEST / 2.0)?;
                let height = Error::check("height", space.length_in("height", height)?, MIN_SIZE..=math::LARGEST)?;
                // The corners are outside the circle, so that the sides touch it.
                let reach = radius / math::cos(PI / CYLINDER_SIDES as f32);
                let corner = |side: u32| {
                    let (sin, cos) = math::sin_cos(TAU * (side as f32 + 0.5) / CYLINDER_SIDES as f32);
                    Vec2::new(cos, sin) * reach
                };
                let half = Vec3::new(radius, height / 2.0, radius);
                let block =
                    Block { centre: space.point_in("base", base)? + Vec3::Y * half.y, half, sin: 0.0, cos: 1.0 };
                Ok(Obstacle::new(block, (0..CYLINDER_SIDES).map(corner).collect()))
            }
            Shape::Convex(points) if points.len() > MAX_POINTS => {
                Err(Error::invalid("outline", format!("it has more than the limit of {MAX_POINTS} points")))
            }
            Shape::Convex(points) => {
                let points = points.iter().map(|point| space.point_in("outline", *point));
                Obstacle::round(&points.collect::<Result<Vec<_>, _>>()?)
            }
        }
    }
}

/// An upright prism, in the library's own space. The first four fields are those of the [`Block`] round it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Obstacle {
    centre: Vec3,
    half: Vec3,
    sin: f32,
    cos: f32,
    /// Its corners along the block's own axes, with the inside to the left. A box has none.
    #[serde(default)]
    pub(super) outline: Vec<Vec2>,
}

impl Obstacle {
    pub(super) fn new(Block { centre, half, sin, cos }: Block, outline: Vec<Vec2>) -> Self {
        Self { centre, half, sin, cos, outline }
    }

    /// The block lies along whichever side of the outline makes it narrowest.
    fn round(points: &[Vec3]) -> Result<Self, Error> {
        let flat = || Error::invalid("outline", "seen from above, its points are all on one line");
        let first = *points.first().ok_or_else(flat)?;
        let hull = convex_hull(points.iter().map(|point| (*point - first).flat().into()).collect());
        let along = |(from, to): (DVec2, DVec2)| {
            let axis = (to - from).normalize_or_zero().as_vec2();
            let frame = Block { centre: first, half: Vec3::ZERO, sin: axis.y, cos: axis.x };
            let locals = points.iter().map(|point| frame.local(*point));
            let (min, max) = locals.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
            Block { centre: frame.world(min.midpoint(max)), half: (max - min) / 2.0, ..frame }
        };
        let narrowest = sides(&hull).map(along).min_by_key(|block| block.half.z.to_bits());
        let block = narrowest.filter(|block| hull.len() >= 3 && 2.0 * block.half.z >= MIN_SIZE).ok_or_else(flat)?;
        if 2.0 * block.half.y < MIN_SIZE {
            return Err(Error::invalid("outline", "its points are all at one height: give its top as well"));
        }
        let outline = convex_hull(points.iter().map(|point| block.local(*point).flat().into()).collect());
        Ok(Self::new(block, outline.iter().map(|corner| corner.as_vec2()).collect()))
    }

    pub(super) fn block(&self) -> Block {
        Block { centre: self.centre, half: self.half, sin: self.sin, cos: self.cos }
    }

    /// The least and greatest corners of the box round the outline itself. The block of an outline can turn about as that trembles.
    #[cfg(feature = "bake")]
    pub(super) fn bounds(&self) -> [Vec3; 2] {
        let block = self.block();
        let corners =
            self.corners().into_iter().map(|corner| block.world(Vec3::new(corner.x as f32, 0.0, corner.y as f32)));
        let [min, max] = corners.fold([Vec3::MAX, Vec3::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        [min - Vec3::Y * self.half.y, max + Vec3::Y * self.half.y]
    }

    /// Whether an obstacle from a file is safe to use.
    pub(super) fn is_sound(&self) -> bool {
        let is_sane = |corner: &Vec2| math::is_sane(corner.extend(0.0));
        self.block().is_sound() && self.outline.len() <= MAX_POINTS && self.outline.iter().all(is_sane)
    }

    /// The point of the outline that is nearest to a place, and the direction from there into the obstacle. All are along the
    /// block's own axes.
    pub(super) fn nearest(&self, place: Vec2) -> (Vec2, Vec2) {
        let place = place.as_dvec2();
        let corners = self.corners();
        let on_side = |(from, to): (DVec2, DVec2)| {
            let along = (to - from).normalize_or(DVec2::X);
            (from + along * (place - from).dot(along).clamp(0.0, from.distance(to)), along.perp())
        };
        let nearest = sides(&corners).map(on_side).min_by_key(|(point, _)| point.distance_squared(place).to_bits());
        let (point, normal) = nearest.unwrap_or_default();
        let is_outside = (point - place).dot(normal) > 0.0;
        (point.as_vec2(), if is_outside { (point - place).normalize_or(normal) } else { normal }.as_vec2())
    }

    /// Its corners along the block's own axes, whatever its shape.
    pub(super) fn corners(&self) -> SmallVec<[DVec2; CYLINDER_SIDES as usize]> {
        if !self.outline.is_empty() {
            return self.outline.iter().map(|corner| corner.as_dvec2()).collect();
        }
        let half = self.half.flat().max(Vec2::splat(MIN_SIZE / 2.0)).as_dvec2();
        smallvec![-half, half.with_y(-half.y), half, half.with_x(-half.x)]
    }
}

/// Each side of a closed loop of points.
pub(super) fn sides<T: Copy>(points: &[T]) -> impl Iterator<Item = (T, T)> {
    points.iter().copied().zip(points.iter().copied().cycle().skip(1))
}

/// The corners of the convex outline round some points, with the inside to the left. This is Andrew's monotone chain.
pub(super) fn convex_hull(mut points: Vec<DVec2>) -> Vec<DVec2> {
    // Adding zero makes -0 sort as 0.
    points.sort_by(|a, b| (a.x + 0.0).total_cmp(&(b.x + 0.0)).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::<DVec2>::new();
    for _ in 0..2 {
        let first = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[first..]
                && (b - a).perp_dot(point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Obstacles {
    #[serde(rename = "blocks")]
    pub(super) by_id: BTreeMap<u32, Obstacle>,
    pub(super) added: u32,
    #[serde(rename = "is_sky_stale")]
    pub(super) is_flight_graph_dirty: bool,
    /// The tiles that are waiting to be rebuilt, each with its body.
    #[serde(rename = "stale")]
    pub(super) dirty: BTreeSet<(u8, TileKey)>,
    /// The dirty tiles, in the order that they will be rebuilt.
    pub(super) queue: VecDeque<(u8, TileKey)>,
    /// The obstacles that each tile's generated links keep clear of: those that were near when they were last generated.
    #[serde(default)]
    pub(super) near_jumps: BTreeMap<(u8, TileKey), Vec<Block>>,
    /// The obstacles that have been moved lately, by their ids.
    #[serde(default)]
    pub(super) motions: BTreeMap<u32, Motion>,
    /// The dirty tiles that are not in the mesh yet.
    #[serde(default)]
    pub(super) arriving: BTreeSet<(u8, TileKey)>,
    /// The blocks of air whose triangles have changed.
    #[serde(default)]
    pub(super) dirty_air: BTreeSet<PatchKey>,
}

impl Obstacles {
    /// Whether obstacles from a file are safe to use.
    pub(super) fn is_sound(&self) -> bool {
        self.by_id.values().all(Obstacle::is_sound)
            && self.near_jumps.values().flatten().all(Block::is_sound)
            && self.motions.values().all(Motion::is_sound)
    }

    /// Whether an obstacle is left out of the mesh for now.
    pub(super) fn is_moving(&self, id: u32) -> bool {
        self.motions.get(&id).is_some_and(Motion::is_moving)
    }
}
