//! The library, through its public API. One binary, because linking is most of the build.
#![allow(clippy::disallowed_methods)] // tests may measure with the platform's own arithmetic

#[cfg(feature = "bake")]
mod airspaces;
#[cfg(feature = "bake")]
mod awkward;
#[cfg(feature = "bake")]
mod baking;
#[cfg(feature = "bake")]
mod bodies;
mod casts;
#[cfg(feature = "bake")]
mod changes;
#[cfg(feature = "bake")]
mod chunks;
#[cfg(feature = "bake")]
mod crowds;
#[cfg(feature = "bake")]
mod decks;
mod determinism;
#[cfg(feature = "bake")]
mod drone;
mod economy;
mod effects;
mod explain;
mod expressions;
#[cfg(feature = "bake")]
mod flight;
#[cfg(feature = "bake")]
mod floors;
#[cfg(feature = "bake")]
mod fort;
mod game;
mod host;
#[cfg(feature = "import")]
mod import;
mod inheritance;
#[cfg(feature = "bake")]
mod jumps;
mod layers;
#[cfg(feature = "bake")]
mod leaks;
#[cfg(feature = "bake")]
mod life_cycle;
mod load_errors;
#[cfg(feature = "bake")]
mod lod;
mod machines;
#[cfg(feature = "bake")]
mod migrations;
#[cfg(feature = "bake")]
mod moving;
#[path = "../../src/nodes/mod.rs"]
mod nodes;
mod own_nodes;
#[cfg(feature = "bake")]
mod paths;
mod profile;
#[cfg(feature = "bake")]
mod queries;
mod recordings;
mod replication;
mod saves;
#[cfg(feature = "bake")]
mod scripts;
mod senses;
#[cfg(feature = "bake")]
mod soak;
#[cfg(feature = "bake")]
mod spaces;
#[cfg(feature = "bake")]
mod squads;
mod tactics;
#[cfg(feature = "bake")]
mod terrain;
mod tickets;
mod traces;
mod tree_properties;
mod trees;
mod turret;
mod utility;
mod weapons;
#[cfg(feature = "bake")]
mod yard;

// The built-in nodes are compiled here too, as a game's would be. These are the public names that they use.
use fireteam::{ActorId, Contact, Focus, Gait, MoveDef, Name, Relation, Request, Value, node};
