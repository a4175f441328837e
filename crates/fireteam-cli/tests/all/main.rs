//! The program's tests. They are one program, since each program takes time to link.

mod live;
mod manual;
mod outputs;
mod play;
mod program;
mod queries;
mod windows;
