//! The program's tests. They are one program, since each program takes time to link.

mod live;
mod manual;
mod outputs;
mod program;
mod queries;
