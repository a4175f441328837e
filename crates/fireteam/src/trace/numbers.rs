//! Shapes as whole numbers: centimetres with Y up, thousandths of a unit vector, and degrees.

use super::Shape;
use crate::base::math::Vec3;
use crate::host::Space;

pub(super) struct AttributeValues<'a>(pub(super) Vec<i32>, &'a Space);

/// A number that is not finite is the nearest that there is, or zero.
pub(super) fn whole(number: f32) -> i32 {
    (number + 0.5f32.copysign(number)) as i32
}

impl<'a> AttributeValues<'a> {
    pub(super) fn new(space: &'a Space) -> Self {
        Self(Vec::new(), space)
    }

    fn vector(mut self, vector: Vec3) -> Self {
        self.0.extend(vector.to_array().map(whole));
        self
    }

    pub(super) fn points(self, points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        let space = self.1;
        points
            .into_iter()
            .fold(self, |numbers, point| numbers.vector(space.point_in("", point).unwrap_or_default() * 100.0))
    }

    fn direction(self, direction: [f32; 3]) -> Self {
        let unit = self.1.direction_in("", direction).unwrap_or(Vec3::Y);
        self.vector(unit * 1000.0)
    }

    fn length(self, length: f32) -> Self {
        let metres = length / self.1.length_out(1.0);
        self.plain(metres * 100.0)
    }

    fn plain(mut self, number: f32) -> Self {
        self.0.push(whole(number));
        self
    }

    /// With the name of its form.
    pub(super) fn shape(self, shape: Option<&Shape>) -> (&'static str, Self) {
        let Some(shape) = shape else { return ("", self) };
        match *shape {
            Shape::Point(point) => ("point", self.points([point])),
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
