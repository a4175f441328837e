//! Whole numbers in as few bits as their size needs, by exponential Golomb codes, and the checksum that ends a packet.

use xxhash_rust::xxh3::xxh3_64_with_seed;

fn checksum(bytes: &[u8], key: u64) -> [u8; 4] {
    (xxh3_64_with_seed(bytes, key) as u32).to_le_bytes()
}

/// Packs bits into bytes, lowest bit first.
#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    count: usize,
}

impl Writer {
    /// Writes one bit, and returns it.
    pub(super) fn flag(&mut self, flag: bool) -> bool {
        self.bytes.resize(self.count / 8 + 1, 0);
        self.bytes[self.count / 8] |= u8::from(flag) << (self.count % 8);
        self.count += 1;
        flag
    }

    /// Writes a number in `width` bits, highest first.
    pub(super) fn fixed(&mut self, number: u64, width: u32) {
        debug_assert!(number.checked_shr(width).is_none_or(|rest| rest == 0), "the number fits its width");
        for bit in (0..width).rev() {
            self.flag(number >> bit & 1 != 0);
        }
    }

    /// Writes a number as an exponential Golomb code, in which zero takes one bit.
    pub(super) fn unsigned(&mut self, number: u32) {
        let number = u64::from(number) + 1;
        self.fixed(0, number.ilog2());
        self.fixed(number, number.ilog2() + 1);
    }

    /// Writes a number in zigzag form, so that small ones of either sign are short.
    pub(super) fn signed(&mut self, number: i32) {
        self.unsigned((number << 1 ^ number >> 31) as u32);
    }

    /// The finished packet, with its checksum.
    pub(super) fn seal(mut self, key: u64) -> Vec<u8> {
        self.bytes.extend(checksum(&self.bytes, key));
        self.bytes
    }
}

/// Reads what a [`Writer`] wrote. Each read gives `None` past the end of the packet.
pub(super) struct Reader<'a> {
    bytes: &'a [u8],
    count: usize,
}

impl<'a> Reader<'a> {
    /// `None` if the checksum is wrong for this key.
    pub(super) fn open(packet: &'a [u8], key: u64) -> Option<Self> {
        packet
            .split_last_chunk()
            .filter(|(bytes, sum)| cfg!(fuzzing) || checksum(bytes, key) == **sum)
            .map(|(bytes, _)| Self { bytes, count: 0 })
    }

    pub(super) fn flag(&mut self) -> Option<bool> {
        let bit = self.bytes.get(self.count / 8)? >> (self.count % 8) & 1;
        self.count += 1;
        Some(bit != 0)
    }

    pub(super) fn fixed(&mut self, width: u32) -> Option<u64> {
        (0..width).try_fold(0, |number, _| Some(number << 1 | u64::from(self.flag()?)))
    }

    pub(super) fn unsigned(&mut self) -> Option<u32> {
        let width = (0..=32).find(|_| self.flag() == Some(true))?;
        u32::try_from((1 << width | self.fixed(width)?) - 1).ok()
    }

    pub(super) fn signed(&mut self) -> Option<i32> {
        self.unsigned().map(|number| (number >> 1) as i32 ^ -((number & 1) as i32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: u64 = 7;

    #[test]
    fn small_numbers_have_their_exponential_golomb_codes() {
        let mut out = Writer::default();
        for number in 0..4 {
            out.unsigned(number);
        }
        // The codes are 1, 010, 011 and 00100, and a byte fills from its lowest bit.
        assert_eq!(out.count, 12);
        assert_eq!(out.bytes, [0b0110_0101, 0b0010]);
    }

    #[test]
    fn numbers_of_every_size_come_back_as_they_were() {
        let numbers =
            Vec::from_iter((0..32).flat_map(|bit| [1u32 << bit, u32::MAX >> bit, u32::MAX << bit]).chain([0]));
        let mut out = Writer::default();
        for number in &numbers {
            out.unsigned(*number);
            out.signed(*number as i32);
            out.fixed((*number).into(), 33);
        }
        let packet = out.seal(KEY);
        let mut reader = Reader::open(&packet, KEY).unwrap();
        for number in numbers {
            assert_eq!(reader.unsigned(), Some(number));
            assert_eq!(reader.signed(), Some(number as i32));
            assert_eq!(reader.fixed(33), Some(number.into()));
        }
        assert_eq!(reader.unsigned(), None);
    }

    #[test]
    fn a_code_for_more_than_32_bits_is_refused() {
        let mut out = Writer::default();
        out.fixed(0, 32);
        out.fixed((1 << 32) + 1, 33);
        assert_eq!(Reader::open(&out.seal(KEY), KEY).unwrap().unsigned(), None);
    }

    #[test]
    fn a_packet_with_a_flipped_bit_or_another_key_does_not_open() {
        let mut out = Writer::default();
        out.unsigned(123_456);
        let packet = out.seal(KEY);
        assert!(Reader::open(&packet, KEY + 1).is_none());
        for bit in 0..8 * packet.len() {
            let mut damaged = packet.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(Reader::open(&damaged, KEY).is_none());
        }
    }
}
