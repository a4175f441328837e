//! The reference world: bodies, projectiles and health, enough to run `fireteam` from a scene file with no engine.
//!
//! It uses only what `fireteam` gives any game, so it is also a worked example of embedding it.
//!
//! ```
//! use fireteam_sim::{Scene, World};
//!
//! let scene = Scene::demo("turret")?;
//! let mut world = World::new(&scene, 1);
//! while !world.is_over() {
//!     world.step();
//! }
//! assert!(world.characters().iter().any(|character| character.damage_taken > 0.0));
//! # Ok::<(), fireteam::LoadError>(())
//! ```
#![forbid(unsafe_code)]

mod battle;
mod bodies;
mod broad_phase;
mod character;
mod controller;
mod damage;
mod deck;
mod devices;
mod expectation;
mod log;
mod moving;
mod order;
mod physics;
pub mod play;
mod projectile;
mod props;
mod puppet;
mod route;
mod saves;
mod scene;
mod summons;
mod tally;
mod tracing;
mod victory;
mod world;

pub use character::Character;
pub use log::{Log, Sighting};
pub use saves::WorldSnapshot;
pub use scene::Scene;
pub use tally::Tally;
pub use world::{Happening, World};
