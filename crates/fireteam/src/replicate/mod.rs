//! Turns what a client must show into small packets, for any transport that delivers them whole or not at all.
//!
//! Only the [`Server`] has an [`Ai`](crate::Ai). A [`Client`] needs no definitions and no level.

mod bits;
mod catalogue;
mod client;
mod packet;
mod pose;
mod server;

pub use client::{Act, ActKind, Client};
pub use pose::Replica;
pub use server::{ClientId, Server};

/// How many updates each end keeps, to take differences from. With fewer, a client with a long round trip is sent whole
/// frames.
const HISTORY: usize = 64;
