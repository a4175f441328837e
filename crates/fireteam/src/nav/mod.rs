//! Navigation on foot and in the air: bake it from a level, change it in play, and ask it for paths.
//!
//! None of this needs an agent or an [`Ai`](crate::Ai). Points and lengths are in the [`Space`](crate::Space) that was
//! baked with. Settings such as a body's size are in metres, as in definitions.

mod body_mesh;
#[cfg(feature = "bake")]
mod build;
mod changes;
mod chunk;
mod deck;
mod def;
mod devices;
mod edits;
mod file;
mod filter_cache;
mod fingerprint;
mod flight;
mod geometry;
mod image;
mod links;
mod mesh;
mod motion;
mod navigation;
mod obstacle;
mod path;
mod pathfinder;
mod placement;
mod queries;
mod report;
#[cfg(test)]
pub(crate) mod test_map;
mod tile;
mod traveller;
mod validate;
mod world_ground;

#[cfg(feature = "bake")]
pub use build::ObstacleId;
pub use chunk::Chunk;
pub use def::{AirspaceDef, AreaDef, BakeDef, BodyDef, JumpDef, Volume};
pub(crate) use devices::{Device, Passage};
pub use devices::{DoorDef, LiftDef};
pub use geometry::Terrain;
pub(crate) use image::Image;
pub use links::{GeneratedLink, LinkDef, WaypointId};
pub use navigation::Navigation;
pub use obstacle::ObstacleDef;
pub use path::{Goal, Path, PathPoint, PathStatus};
pub use pathfinder::Pathfinder;
pub use report::{AirPart, BakeReport, BodyReport, Island};
pub use traveller::{Moves, Traveller};

pub use crate::host::{DeviceId, LinkId, LinkKind};

pub(crate) use changes::Changed;
pub(crate) use deck::{Carry, DeckMesh, MIN_DECK_UP, Pose};
pub(crate) use filter_cache::{DeckMap, FilterCache, NavQueries, Walker};
pub(crate) use flight::{Air, OpenDoors};
use mesh::Ground;
pub(crate) use mesh::{Corner, Disc, Flood, FloodLink, NavLocation};
pub(crate) use motion::MovingDisc;
pub(crate) use world_ground::WorldGround;
