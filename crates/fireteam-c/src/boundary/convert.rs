//! Plain values, in each direction.

use std::ffi::c_char;

use fireteam::nav::Moves;
use fireteam::tactics::UnitId;
use fireteam::{ActionId, ActorId, Name, Team};

use super::{FtMaybeVec3, FtVec3, Names, Outcome, invalid};

/// A point or a direction.
pub type Point = [f32; 3];

/// A type of C's. Any bytes at all make a value of it.
pub trait Raw: Copy {
    /// For a struct that starts with its size as a `u32`, the sizes that it has had before.
    const OLD_SIZES: Option<&[usize]> = None;
}

/// What C can give.
pub trait FromC: Sized {
    type Raw: Raw;

    fn from_c(field: &str, raw: Self::Raw) -> Outcome<Self>;
}

/// What C can be given.
pub trait ToC {
    type Raw: Raw;

    fn to_c(self, names: Names) -> Self::Raw;
}

impl Raw for FtVec3 {}
impl Raw for FtMaybeVec3 {}
impl Raw for *const c_char {}

/// Each row has a type, its type in C, and how it comes in, goes out, or both.
macro_rules! crossings {
    ($($type:ty as $raw:ty { $(from |$field:pat_param, $given:ident| $from:expr;)? $(to |$own:ident, $names:pat_param| $to:expr;)? })*) => {
        $(crossings!(@from $type, $raw $(, $field, $given, $from)?); crossings!(@to $type, $raw $(, $own, $names, $to)?);)*
    };
    (@from $type:ty, $raw:ty $(, $field:pat_param, $given:ident, $from:expr)?) => {
        $(impl $crate::boundary::FromC for $type {
            type Raw = $raw;

            fn from_c($field: &str, $given: $raw) -> $crate::boundary::Outcome<Self> {
                $from
            }
        })?
    };
    (@to $type:ty, $raw:ty $(, $own:ident, $names:pat_param, $to:expr)?) => {
        $(impl $crate::boundary::ToC for $type {
            type Raw = $raw;

            fn to_c(self, $names: $crate::boundary::Names) -> $raw {
                let $own = self;
                $to
            }
        })?
    };
}
pub(crate) use crossings;

/// A number is itself. One that may be left out is 0 then.
macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Raw for $number {}

        crossings! {
            $number as $number { from |_, raw| Ok(raw); to |own, _| own; }
            Option<$number> as $number {
                from |_, raw| Ok((raw != <$number>::default()).then_some(raw));
                to |own, _| own.unwrap_or_default();
            }
        }
    )*};
}

numbers!(u8, i16, i32, u32, u64, usize, f32, f64);

crossings! {
    bool as u32 { from |_, raw| Ok(raw != 0); to |own, _| own.into(); }
    Point as FtVec3 { from |_, raw| Ok([raw.x, raw.y, raw.z]); to |own, _| FtVec3 { x: own[0], y: own[1], z: own[2] }; }
    Option<Point> as FtMaybeVec3 {
        from |field, raw| (raw.is_set != 0).then(|| Point::from_c(field, raw.point)).transpose();
        to |own, names| FtMaybeVec3 { is_set: own.is_some().into(), point: own.unwrap_or_default().to_c(names) };
    }
    Option<ActorId> as u64 {
        from |_, raw| Ok((raw != 0).then(|| ActorId::from_bits(raw)));
        to |own, _| own.map_or(0, ActorId::to_bits);
    }
    Team as u32 {
        from |field, raw| raw.try_into().map(Team).map_err(|_| invalid(field, "it must be from 0 to 65535"));
        to |own, _| own.0.into();
    }
    Moves as u32 { from |_, raw| Ok(Moves::from_bits(raw)); to |own, _| own.to_bits(); }
    ActionId as u32 { to |own, _| own.to_bits().1; }
    Option<ActionId> as u32 { to |own, names| own.map_or(0, |id| id.to_c(names)); }
    UnitId as u32 { to |own, _| own.index() as u32; }
    &str as *const c_char { to |own, names| names.keep(own); }
    String as *const c_char { to |own, names| names.keep(&own); }
    Name as *const c_char { to |own, names| names.keep(&own); }
    Option<Name> as *const c_char { to |own, names| own.map_or(std::ptr::null(), |name| names.keep(&name)); }
}
