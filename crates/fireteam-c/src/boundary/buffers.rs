//! The caller's memory: text, structs and arrays to read, and places and lists to fill.

use std::ffi::{CStr, c_char};

use super::{Fault, FromC, FtResult, Names, Outcome, Raw, ToC, invalid};

/// No struct will ever be larger.
const MAX_SIZE: usize = 4096;

fn null(field: &str) -> Fault {
    invalid(field, "it is NULL")
}

pub(crate) unsafe fn optional_text<'a>(field: &str, text: *const c_char) -> Outcome<Option<&'a str>> {
    let read = || unsafe { CStr::from_ptr(text) }.to_str().map_err(|_| invalid(field, "it is not UTF-8"));
    (!text.is_null()).then(read).transpose()
}

pub(crate) unsafe fn text<'a>(field: &str, text: *const c_char) -> Outcome<&'a str> {
    unsafe { optional_text(field, text) }?.ok_or_else(|| null(field))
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

pub(crate) unsafe fn take_each<T: FromC>(field: &str, first: *const T::Raw, count: usize) -> Outcome<Vec<T>> {
    unsafe { slice(field, first, count) }?.iter().map(|raw| T::from_c(field, *raw)).collect()
}

/// How many bytes the caller's version of a type has.
unsafe fn size<T: Raw>(field: &str, pointer: *const T) -> Outcome<usize> {
    if pointer.is_null() {
        return Err(null(field));
    }
    let Some(old_sizes) = T::OLD_SIZES else { return Ok(size_of::<T>()) };
    match unsafe { pointer.cast::<u32>().read_unaligned() } as usize {
        size if (size_of::<T>()..=MAX_SIZE).contains(&size) || old_sizes.contains(&size) => Ok(size),
        0 => Err(invalid(field, "its `size` has not been set")),
        size => Err(invalid(field, &format!("its `size` is {size}, and should be {}", size_of::<T>()))),
    }
}

/// Reads a struct. Fields that the caller's version lacks are zero, and those that this version lacks have to be.
pub(crate) unsafe fn take<T: FromC>(field: &str, pointer: *const T::Raw) -> Outcome<T> {
    let bytes = unsafe { slice(field, pointer.cast::<u8>(), size(field, pointer)?) }?;
    let (known, newer) = bytes.split_at(bytes.len().min(size_of::<T::Raw>()));
    if newer.iter().any(|byte| *byte != 0) {
        return Err(invalid(field, "it sets a field that is newer than this library"));
    }
    let mut raw: T::Raw = unsafe { std::mem::zeroed() };
    unsafe { known.as_ptr().copy_to_nonoverlapping((&raw mut raw).cast(), known.len()) };
    T::from_c(field, raw)
}

/// Where the caller wants a result.
pub struct Place<T: ToC> {
    pointer: *mut T::Raw,
    size: usize,
    names: Names,
}

impl<T: ToC> Place<T> {
    pub(crate) unsafe fn new(field: &str, pointer: *mut T::Raw, names: Names) -> Outcome<Self> {
        Ok(Self { pointer, size: unsafe { size(field, pointer) }?, names })
    }

    pub(crate) unsafe fn optional(field: &str, pointer: *mut T::Raw, names: Names) -> Outcome<Option<Self>> {
        (!pointer.is_null()).then(|| unsafe { Self::new(field, pointer, names) }).transpose()
    }

    /// Fields that the caller's version lacks are left out.
    pub(crate) fn set(self, value: T) {
        let raw = value.to_c(self.names);
        unsafe {
            if self.size >= size_of::<T::Raw>() {
                self.pointer.write_unaligned(raw);
            } else {
                self.pointer.cast::<u8>().copy_from_nonoverlapping((&raw const raw).cast(), self.size);
            }
            if T::Raw::OLD_SIZES.is_some() {
                self.pointer.cast::<u32>().write_unaligned(self.size as u32);
            }
        }
    }
}

/// The caller's array, to fill.
pub struct List<T: ToC> {
    first: *mut T::Raw,
    /// The bytes from one item to the next.
    stride: usize,
    capacity: usize,
    count: Option<Place<usize>>,
    names: Names,
}

impl<T: ToC> List<T> {
    pub(crate) unsafe fn new(
        field: &str,
        first: *mut T::Raw,
        capacity: usize,
        count: *mut usize,
        names: Names,
    ) -> Outcome<Self> {
        let stride = if capacity == 0 { 0 } else { unsafe { size(field, first) }? };
        Ok(Self { first, stride, capacity, count: unsafe { Place::optional("count", count, names) }?, names })
    }

    fn make_room(&mut self, wanted: usize) -> Outcome {
        if let Some(count) = self.count.take() {
            count.set(wanted);
        }
        if wanted > self.capacity {
            return Err(Fault(
                FtResult::TooSmall,
                format!("the buffer holds {}, and {wanted} are needed", self.capacity),
            ));
        }
        Ok(())
    }

    /// Writes all of them, or none.
    pub(crate) fn fill(self, items: impl IntoIterator<Item = T>) -> Outcome {
        let items = items.into_iter();
        match items.size_hint() {
            (least, Some(most)) if least == most => self.fill_exactly(least, items),
            _ => {
                let items = Vec::from_iter(items);
                self.fill_exactly(items.len(), items.into_iter())
            }
        }
    }

    fn fill_exactly(mut self, count: usize, items: impl Iterator<Item = T>) -> Outcome {
        self.make_room(count)?;
        for (at, item) in items.take(count).enumerate() {
            Place { pointer: unsafe { self.first.byte_add(at * self.stride) }, size: self.stride, names: self.names }
                .set(item);
        }
        Ok(())
    }
}

impl List<u8> {
    pub(crate) fn fill_bytes(mut self, bytes: &[u8]) -> Outcome {
        self.make_room(bytes.len())?;
        if !bytes.is_empty() {
            unsafe { self.first.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        }
        Ok(())
    }

    pub(crate) fn fill_text(self, text: &str) -> Outcome {
        self.fill_exactly(text.len() + 1, text.bytes().chain([0]))
    }
}
