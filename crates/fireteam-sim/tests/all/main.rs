//! The reference world's tests. They are one program, since each program takes time to link.

mod battles;
mod bots;
mod devices;
mod hard;
mod heavy;
mod play;
mod played;
mod saves;
mod scenes;
mod traces;
mod walking;

/// The seed for a test with random inputs: `FIRETEAM_SEED`, or else 1.
fn seed() -> u64 {
    std::env::var("FIRETEAM_SEED").map_or(1, |seed| seed.parse().expect("FIRETEAM_SEED is a whole number"))
}
