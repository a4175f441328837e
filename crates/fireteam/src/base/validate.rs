//! The helpers of the validators, which check a whole structure: one from a file, or one that a test has exercised.

use super::math::Vec3;

/// The outcome of a check. An error says what is wrong.
pub(crate) type Checked = Result<(), &'static str>;

pub(crate) fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The longest length that a save may have, in metres. It is far beyond what a game can give, and its square is still finite.
pub(crate) const LONGEST: f32 = 1e15;

/// Whether a point or a velocity from a save is small enough to work with.
pub(crate) fn is_place(vector: Vec3) -> bool {
    vector.abs().cmple(Vec3::splat(LONGEST)).all()
}
