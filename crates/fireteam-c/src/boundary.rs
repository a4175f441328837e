//! All that crosses: results, text, buffers, and structs that carry their size.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use fireteam::{Error, LoadError};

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
}

/// A point or a direction, in the game's space.
#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FtVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

impl From<FtVec3> for [f32; 3] {
    fn from(FtVec3 { x, y, z }: FtVec3) -> Self {
        [x, y, z]
    }
}

impl From<[f32; 3]> for FtVec3 {
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self { x, y, z }
    }
}

pub(crate) struct Fault(pub(crate) FtResult, pub(crate) String);

pub(crate) type Outcome<T = ()> = Result<T, Fault>;

pub(crate) fn invalid(field: &str, problem: &str) -> Fault {
    Fault(FtResult::Invalid, format!("invalid {field}: {problem}"))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let result = match error {
            Error::StaleActor(_) => FtResult::Stale,
            Error::Unknown { .. } => FtResult::Unknown,
            Error::MidStep | Error::NoStep => FtResult::OutOfOrder,
            _ => FtResult::Invalid,
        };
        Self(result, error.to_string())
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        Self(FtResult::BadFile, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

pub(crate) fn guard(call: impl FnOnce() -> Outcome) -> FtResult {
    let panicked = |cause: Box<dyn std::any::Any + Send>| {
        let words = cause.downcast_ref::<&str>().copied().or(cause.downcast_ref::<String>().map(String::as_str));
        Err(Fault(FtResult::Panic, format!("fireteam panicked: {}", words.unwrap_or("no reason was given"))))
    };
    let Err(Fault(result, message)) = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(panicked) else {
        return FtResult::Ok;
    };
    _ = LAST_ERROR.try_with(|last| last.replace(message));
    result
}

/// Why this thread's last refused call was refused. Unlike other text, it is cut short to fit. Returns the whole length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ft_error(buffer: *mut c_char, capacity: usize) -> usize {
    let message = LAST_ERROR.try_with(|last| last.borrow().clone()).unwrap_or_default();
    _ = unsafe {
        give_text(&message[..message.floor_char_boundary(capacity.saturating_sub(1))], buffer, capacity, None)
    };
    message.len() + 1
}

pub(crate) fn needed<T>(field: &str, pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| invalid(field, "it is NULL"))
}

/// Sets a result that the caller may have no use for.
pub(crate) fn offer<T>(out: Option<&mut T>, value: T) {
    if let Some(out) = out {
        *out = value;
    }
}

pub(crate) unsafe fn optional_text<'a>(field: &str, text: *const c_char) -> Outcome<Option<&'a str>> {
    (!text.is_null())
        .then(|| unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| invalid(field, "it is not UTF-8")))
        .transpose()
}

pub(crate) unsafe fn text<'a>(field: &str, text: *const c_char) -> Outcome<&'a str> {
    needed(field, unsafe { optional_text(field, text) }?)
}

/// With a count of zero, it may be NULL.
pub(crate) unsafe fn slice<'a, T>(field: &str, first: *const T, count: usize) -> Outcome<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if first.is_null() || !first.is_aligned() => Err(invalid(field, "it is NULL, or not aligned")),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(invalid(field, "its count is too large")),
        _ => Ok(unsafe { std::slice::from_raw_parts(first, count) }),
    }
}

fn check_room(is_null: bool, capacity: usize, wanted: usize, count: Option<&mut usize>) -> Outcome {
    offer(count, wanted);
    if wanted > capacity {
        return Err(Fault(FtResult::TooSmall, format!("the buffer holds {capacity}, and {wanted} are needed")));
    }
    if is_null && wanted > 0 { Err(invalid("buffer", "it is NULL")) } else { Ok(()) }
}

pub(crate) unsafe fn give<T: Copy>(items: &[T], buffer: *mut T, capacity: usize, count: Option<&mut usize>) -> Outcome {
    check_room(buffer.is_null(), capacity, items.len(), count)?;
    items.iter().enumerate().for_each(|(at, item)| unsafe { buffer.add(at).write_unaligned(*item) });
    Ok(())
}

pub(crate) unsafe fn give_text(
    text: &str,
    buffer: *mut c_char,
    capacity: usize,
    length: Option<&mut usize>,
) -> Outcome {
    unsafe { give(&[text.as_bytes(), &[0]].concat(), buffer.cast(), capacity, length) }
}

/// A struct that starts with its size.
///
/// # Safety
/// That must be a `u32`, and any bytes at all must make a value of it.
pub(crate) unsafe trait Growing: Copy {
    fn zeroed() -> Self {
        unsafe { std::mem::zeroed() }
    }
}

/// The caller's size for a struct.
unsafe fn size<T: Growing>(field: &str, pointer: *const T) -> Outcome<usize> {
    let size =
        unsafe { needed(field, (!pointer.is_null()).then_some(pointer))?.cast::<u32>().read_unaligned() } as usize;
    if (size_of::<u32>()..=4096).contains(&size) {
        Ok(size)
    } else {
        Err(invalid(field, "its `size` has not been set"))
    }
}

/// Fields that the caller's version lacks are zero.
pub(crate) unsafe fn take<T: Growing>(field: &str, pointer: *const T) -> Outcome<T> {
    let mut value = T::zeroed();
    unsafe {
        pointer.cast::<u8>().copy_to_nonoverlapping((&raw mut value).cast(), size(field, pointer)?.min(size_of::<T>()))
    };
    Ok(value)
}

/// Fills an array whose first `size` is that of each. Fields that the caller's version lacks are left out.
pub(crate) unsafe fn give_structs<T: Growing>(
    items: impl ExactSizeIterator<Item = T>,
    first: *mut T,
    capacity: usize,
    count: Option<&mut usize>,
) -> Outcome {
    check_room(first.is_null(), capacity, items.len(), count)?;
    let stride = if items.len() == 0 { 0 } else { unsafe { size("buffer", first) }? };
    for (at, item) in items.enumerate() {
        unsafe {
            let place = first.cast::<u8>().add(at * stride);
            place.copy_from_nonoverlapping((&raw const item).cast(), stride.min(size_of::<T>()));
            place.cast::<u32>().write_unaligned(stride as u32);
        }
    }
    Ok(())
}

pub(crate) unsafe fn give_struct<T: Growing>(item: T, out: *mut T) -> Outcome {
    unsafe { give_structs([item].into_iter(), out, 1, None) }
}

#[test]
fn a_panic_stops_at_the_boundary() {
    let mut words = [0; 24];
    assert_eq!(guard(|| panic!("oops, and more")), FtResult::Panic);
    assert_eq!(
        unsafe { (ft_error(words.as_mut_ptr(), 24), CStr::from_ptr(words.as_ptr())) },
        (34, c"fireteam panicked: oops")
    );
}
