//! Node state as plain words, which is what lets any fight be copied and hashed.

use crate::base::id::ActorId;
use crate::base::time::Tick;

/// A value that fits in a fixed number of 32-bit words.
///
/// Numbers, [`Tick`] and [`ActorId`] are plain, and so are options, arrays and tuples of plain values.
pub trait Plain: Sized {
    /// How many words it takes.
    const WORDS: usize;

    /// Reads back what [`write`](Self::write) wrote. The slice is `WORDS` long.
    fn read(words: &[u32]) -> Self;

    /// Fills the slice, which is `WORDS` long.
    fn write(&self, words: &mut [u32]);
}

macro_rules! one_word {
    ($($type:ty: $read:expr, $write:expr;)*) => {$(
        impl Plain for $type {
            const WORDS: usize = 1;

            fn read(words: &[u32]) -> Self {
                $read(words[0])
            }

            fn write(&self, words: &mut [u32]) {
                words[0] = $write(*self);
            }
        }
    )*};
}

one_word! {
    u32: u32::from, u32::from;
    i32: u32::cast_signed, i32::cast_unsigned;
    bool: |word| word != 0, u32::from;
    Tick: Tick, |tick: Tick| tick.0;
    // Machines disagree on the bits of a NaN.
    f32: f32::from_bits, |number: f32| if number.is_nan() { 0x7FC0_0000 } else { number.to_bits() };
}

impl Plain for ActorId {
    const WORDS: usize = 2;

    fn read(words: &[u32]) -> Self {
        Self { index: words[0], generation: words[1] }
    }

    fn write(&self, words: &mut [u32]) {
        words.copy_from_slice(&[self.index, self.generation]);
    }
}

impl<T: Plain> Plain for Option<T> {
    const WORDS: usize = 1 + T::WORDS;

    fn read(words: &[u32]) -> Self {
        (words[0] != 0).then(|| T::read(&words[1..]))
    }

    fn write(&self, words: &mut [u32]) {
        words.fill(0);
        if let Some(value) = self {
            words[0] = 1;
            value.write(&mut words[1..]);
        }
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    const WORDS: usize = N * T::WORDS;

    fn read(words: &[u32]) -> Self {
        std::array::from_fn(|at| T::read(&words[at * T::WORDS..][..T::WORDS]))
    }

    fn write(&self, words: &mut [u32]) {
        for (at, value) in self.iter().enumerate() {
            value.write(&mut words[at * T::WORDS..][..T::WORDS]);
        }
    }
}

impl Plain for () {
    const WORDS: usize = 0;

    fn read(_: &[u32]) -> Self {}

    fn write(&self, _: &mut [u32]) {}
}

macro_rules! tuple {
    ($($name:ident $index:tt),*) => {
        impl<$($name: Plain),*> Plain for ($($name,)*) {
            const WORDS: usize = 0 $(+ $name::WORDS)*;

            fn read(mut words: &[u32]) -> Self {
                ($($name::read(words.split_off(..$name::WORDS).unwrap_or_default()),)*)
            }

            fn write(&self, mut words: &mut [u32]) {
                $(self.$index.write(words.split_off_mut(..$name::WORDS).unwrap_or_default());)*
            }
        }
    };
}

tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
