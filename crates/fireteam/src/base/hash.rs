//! A hash of any serialisable value that is the same on every machine.

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use xxhash_rust::xxh3::Xxh3Default;

struct Hasher(Xxh3Default);

impl Flavor for Hasher {
    type Output = u64;

    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.update(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<u64> {
        Ok(self.0.digest())
    }
}

/// Hashes the value's postcard form, which has no padding and no trace of the word size.
pub(crate) fn hash(value: &impl Serialize) -> u64 {
    postcard::serialize_with_flavor(value, Hasher(Xxh3Default::new())).expect("derived `Serialize` cannot fail")
}

/// The value's postcard form.
pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(value, Vec::new()).expect("derived `Serialize` cannot fail")
}
