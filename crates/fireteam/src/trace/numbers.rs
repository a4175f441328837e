//! Shapes as whole numbers: centimetres with Y up, thousandths of a unit vector, and degrees.

use super::Shape;
use crate::base::math::Vec3;
use crate::host::Space;

/// A list of whole numbers that is being built from shapes in the game's space.
pub(super) struct Quantized<'a> {
    pub(super) numbers: Vec<i32>,
    space: &'a Space,
}

/// Rounds to the nearest whole number. An infinity gives the nearest that there is, and NaN gives zero.
pub(super) fn round_to_int(number: f32) -> i32 {
    (number + 0.5f32.copysign(number)) as i32
}

impl<'a> Quantized<'a> {
    pub(super) fn new(space: &'a Space) -> Self {
        Self { numbers: Vec::new(), space }
    }

    fn vector(mut self, vector: Vec3) -> Self {
        self.numbers.extend(vector.to_array().map(round_to_int));
        self
    }

    pub(super) fn points(self, points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        let space = self.space;
        points
            .into_iter()
            .fold(self, |numbers, point| numbers.vector(space.point_in("", point).unwrap_or_default() * 100.0))
    }

    fn direction(self, direction: [f32; 3]) -> Self {
        let unit = self.space.direction_in("", direction).unwrap_or(Vec3::Y);
        self.vector(unit * 1000.0)
    }

    fn length(self, length: f32) -> Self {
        let metres = length / self.space.length_out(1.0);
        self.plain(metres * 100.0)
    }

    fn plain(mut self, number: f32) -> Self {
        self.numbers.push(round_to_int(number));
        self
    }

    /// Adds a shape, and returns the name of its form too.
    pub(super) fn shape(self, shape: Option<&Shape>) -> (&'static str, Self) {
        let Some(shape) = shape else { return ("", self) };
        match *shape {
            Shape::Point(point) => ("point", self.points([point])),
            Shape::Points(ref points) => ("points", self.points(points.iter().copied())),
            Shape::Line(ref points) => ("line", self.points(points.iter().copied())),
            Shape::Ray { from, direction, length } => ("ray", self.points([from]).direction(direction).length(length)),
            Shape::Disc { centre, radius } => ("disc", self.points([centre]).length(radius)),
            Shape::Box { min, max } => ("box", self.points([min, max])),
            Shape::Cone { apex, direction, radius, half_angle } => {
                ("cone", self.points([apex]).direction(direction).length(radius).plain(half_angle))
            }
            Shape::Body { feet, up, facing, radius, height } => {
                ("body", self.points([feet]).direction(up).direction(facing).length(radius).length(height))
            }
        }
    }
}
