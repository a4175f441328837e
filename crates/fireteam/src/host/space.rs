//! The game's axes and units.

use serde::{Deserialize, Serialize};

use crate::base::attribute::ANY;
use crate::base::error::Error;
use crate::base::math::{LARGEST, Vec3, is_sane};
use crate::base::value::Value;

/// One of the game's axes, with its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
    Z,
    NegX,
    NegY,
    NegZ,
}

impl Axis {
    const fn index(self) -> usize {
        self as usize % 3
    }

    fn sign(self) -> f32 {
        if (self as usize) < 3 { 1.0 } else { -1.0 }
    }
}

/// The game's axes and unit of length.
///
/// Every point, direction and length that [`Ai`](crate::Ai) takes or gives is in this space. Definitions are in
/// metres, and say "right", "up" and "forward", so they suit any game.
///
/// A space also knows how the game winds its triangles, which only a bake asks. Two spaces that differ in nothing else
/// are equal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Space {
    axes: [Axis; 3],
    units_per_metre: f32,
    /// No file needs it: a bake file is matched against its level in both windings.
    #[serde(skip)]
    is_clockwise: bool,
}

impl PartialEq for Space {
    fn eq(&self, other: &Self) -> bool {
        self.axes == other.axes && self.units_per_metre == other.units_per_metre
    }
}

impl Space {
    /// Metres, Y up, right-handed, -Z forward, with counterclockwise triangles: glTF and Bevy. The default.
    pub const Y_UP: Self = Self { axes: [Axis::X, Axis::Y, Axis::NegZ], units_per_metre: 1.0, is_clockwise: false };
    /// The axes and units of [`Y_UP`](Self::Y_UP), with clockwise triangles.
    pub const GODOT: Self = Self::Y_UP.clockwise(true);
    /// Metres, Y up, left-handed, Z forward, with clockwise triangles.
    pub const UNITY: Self = Self { axes: [Axis::X, Axis::Y, Axis::Z], units_per_metre: 1.0, is_clockwise: true };
    /// Centimetres, Z up, left-handed, X forward, with counterclockwise triangles.
    pub const UNREAL: Self = Self { axes: [Axis::Y, Axis::Z, Axis::X], units_per_metre: 100.0, is_clockwise: false };

    /// The space in which an unturned character has these three directions. They imply the handedness.
    ///
    /// Its triangles are clockwise if it is left-handed, unless it has Unreal's axes.
    pub fn new(right: Axis, up: Axis, forward: Axis, units_per_metre: f32) -> Result<Self, Error> {
        if 1 << right.index() | 1 << up.index() | 1 << forward.index() != 0b111 {
            return Err(Error::invalid("axes", "right, up and forward must lie along three different axes"));
        }
        let units_per_metre = Error::check("units_per_metre", units_per_metre, 1e-3..=1e6)?;
        let space = Self { axes: [right, up, forward], units_per_metre, is_clockwise: false };
        Ok(space.clockwise(space.is_mirrored() && space.axes != Self::UNREAL.axes))
    }

    /// Says whether a triangle's corners go clockwise on the screen, seen from its front.
    #[must_use]
    pub const fn clockwise(self, is_clockwise: bool) -> Self {
        Self { is_clockwise, ..self }
    }

    pub(crate) fn is_clockwise(&self) -> bool {
        self.is_clockwise
    }

    /// Checks one that has come from a file.
    pub(crate) fn check(&self) -> Result<(), Error> {
        Self::new(self.axes[0], self.axes[1], self.axes[2], self.units_per_metre).map(drop)
    }

    /// Whether it is left-handed.
    pub(crate) fn is_mirrored(&self) -> bool {
        let [x, y, z] = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| self.axes_in(axis.into()));
        x.cross(y).dot(z) < 0.0
    }

    #[inline]
    fn axes_in(&self, vector: [f32; 3]) -> Vec3 {
        let [right, up, forward] = self.axes.map(|axis| vector[axis.index()] * axis.sign());
        // Adding zero turns -0 into 0, so that every space leads to the same state.
        Vec3::new(right, up, -forward) + 0.0
    }

    /// Takes in a point or a velocity that the game gave as `field`.
    #[inline]
    pub(crate) fn point_in(&self, field: &'static str, point: [f32; 3]) -> Result<Vec3, Error> {
        let inner =
            if *self == Self::Y_UP { Vec3::from(point) + 0.0 } else { self.axes_in(point) / self.units_per_metre };
        if is_sane(inner) {
            return Ok(inner);
        }
        Err(out_of_bounds(field, point))
    }

    /// Takes in a direction of any length.
    pub(crate) fn direction_in(&self, field: &'static str, direction: [f32; 3]) -> Result<Vec3, Error> {
        let unit = self.axes_in(direction).try_normalize();
        unit.ok_or_else(|| Error::invalid(field, format!("{direction:?} is not a finite direction")))
    }

    pub(crate) fn length_in(&self, field: &'static str, length: f32) -> Result<f32, Error> {
        Ok(Error::check(field, length, 0.0..=LARGEST)? / self.units_per_metre)
    }

    #[inline]
    pub(crate) fn direction_out(&self, direction: Vec3) -> [f32; 3] {
        let mut outer = [0.0; 3];
        for (axis, part) in self.axes.into_iter().zip([direction.x, direction.y, -direction.z]) {
            outer[axis.index()] = part * axis.sign() + 0.0;
        }
        outer
    }

    #[inline]
    pub(crate) fn point_out(&self, point: Vec3) -> [f32; 3] {
        if *self == Self::Y_UP { (point + 0.0).into() } else { self.direction_out(point * self.units_per_metre) }
    }

    pub(crate) fn length_out(&self, metres: f32) -> f32 {
        metres * self.units_per_metre
    }
}

#[cold]
fn out_of_bounds(field: &'static str, point: [f32; 3]) -> Error {
    Error::invalid(field, format!("{point:?} is not finite and within {LARGEST} m"))
}

impl Default for Space {
    fn default() -> Self {
        Self::Y_UP
    }
}

impl Value {
    /// Checks a value from the game, and brings a position into the library's space.
    pub(crate) fn taken_in(self, space: &Space) -> Result<Self, Error> {
        Ok(match self {
            Self::Number(number) => Self::Number(Error::check("value", number, ANY)?),
            Self::Position(Some(point)) => Self::Position(Some(space.point_in("value", point)?.into())),
            other => other,
        })
    }

    /// The value with any position in the game's space.
    pub(crate) fn given_out(self, space: &Space) -> Self {
        match self {
            Self::Position(Some(point)) => Self::Position(Some(space.point_out(point.into()))),
            other => other,
        }
    }
}
