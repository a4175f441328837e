//! The reference world's tests. They are one program, since each program takes time to link.

mod battles;
mod bots;
mod devices;
mod hard;
mod play;
mod saves;
mod scenes;
mod traces;
mod walking;
