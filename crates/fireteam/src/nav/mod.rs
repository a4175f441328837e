//! Navigation on foot: bake it from a level, change it in play, and ask it for paths.
//!
//! None of this needs an agent or an [`Ai`](crate::Ai). Points and lengths are in the [`Space`](crate::Space) that was
//! baked with. Settings such as a body's size are in metres, as in definitions.
//!
//! ```
//! # #[cfg(feature = "bake")] {
//! use fireteam::Mesh;
//! use fireteam::nav::{BakeDef, Goal, Navigation, PathStatus, Pathfinder, Traveller};
//!
//! let mut mesh = Mesh::new();
//! mesh.add_box([-10.0, -1.0, -10.0], [10.0, 0.0, 10.0], Mesh::DEFAULT_LAYER)?;
//! mesh.add_box([-1.0, 0.0, -4.0], [1.0, 3.0, 4.0], Mesh::DEFAULT_LAYER)?;
//! let navigation = Navigation::bake(&mesh, &BakeDef::default())?;
//!
//! let mut pathfinder = Pathfinder::new();
//! let path = pathfinder.find(&navigation, &Traveller::default(), [-5.0, 0.0, 0.0], &Goal::point([5.0, 0.0, 0.0]))?;
//! assert_eq!(path.status, PathStatus::Found);
//! assert!(path.length > 12.0);
//! # }
//! # Ok::<(), fireteam::Error>(())
//! ```

mod atlas;
#[cfg(feature = "bake")]
mod bake;
mod def;
mod file;
mod ground;
mod links;
mod navigation;
mod path;
mod pathfinder;
mod queries;
mod report;
mod tile;
mod traveller;

#[cfg(feature = "bake")]
pub use bake::ObstacleId;
pub use def::{AreaDef, BakeDef, BodyDef, Volume};
pub use links::{LinkDef, WaypointId};
pub use navigation::Navigation;
pub use path::{Goal, Path, PathPoint, PathStatus};
pub use pathfinder::Pathfinder;
pub use report::{BakeReport, BodyReport, Island};
pub use traveller::{Moves, Traveller};

pub use crate::host::{LinkId, LinkKind};

pub(crate) use atlas::{Atlas, Maps};
pub(crate) use ground::{Corner, Footing, Ground};
