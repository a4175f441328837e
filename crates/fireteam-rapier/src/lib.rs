//! fireteam on [`rapier3d`]: its casts, a level from its colliders, and agents on its kinematic character controller.
//!
//! Both work in metres with Y up, which is fireteam's default [`Space`](fireteam::Space).

mod casts;
mod character;
mod level;
mod sweep;

pub use casts::{Casts, user_data};
pub use character::Character;
pub use level::level_mesh;
/// The version of rapier that this is built on.
pub use rapier3d;

/// The manual's examples, as tests.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/rapier.md")]
mod manual {}
