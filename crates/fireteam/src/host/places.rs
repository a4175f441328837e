//! Points that a designer has placed by hand.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::math::Vec3;

/// The game's hand-placed points, by the name of their set.
pub(crate) type Places = BTreeMap<String, Arc<[Vec3]>>;
