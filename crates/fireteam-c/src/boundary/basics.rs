//! The part of the header that does not come from the table.

use std::ffi::c_char;

use super::{List, Names, destroy, guard, last_error};

/// How a call went.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FtResult {
    /// It was done.
    Ok = 0,
    /// An argument is NULL, NaN or otherwise of no use.
    Invalid = 1,
    /// A handle or an actor is gone, or never was.
    Stale = 2,
    /// The definitions have nothing of that name.
    Unknown = 3,
    /// A step is waiting for its hits, or none is.
    OutOfOrder = 4,
    /// A file's contents are refused.
    BadFile = 5,
    /// A buffer is too small.
    TooSmall = 6,
    /// fireteam has a bug. Destroy the handles that the call was given.
    Panic = 7,
    /// The bake was cancelled.
    Cancelled = 8,
    /// A trace has reached its limit.
    Full = 9,
}

/// A handle to any object. No number is used twice.
pub type FtHandle = u64;

/// Anything but 0 is yes.
pub type FtFlag = u32;

/// A point or a direction, in the game's space.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A point, or none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct FtMaybeVec3 {
    pub is_set: FtFlag,
    pub point: FtVec3,
}

/// Why this thread's last refused call was refused. Unlike other text, it is cut short to fit. Returns the whole length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_error(buffer: *mut c_char, capacity: usize) -> usize {
    let message = last_error();
    let part = &message[..message.floor_char_boundary(capacity.saturating_sub(1))];
    _ = unsafe { List::new("buffer", buffer.cast(), capacity, std::ptr::null_mut(), Names::NONE) }
        .and_then(|buffer| buffer.fill_text(part));
    message.len() + 1
}

/// Destroys any object. Others that were made from it go on working. 0 is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn ft_destroy(handle: FtHandle) -> FtResult {
    guard(|| if handle == 0 { Ok(()) } else { destroy(handle) })
}
