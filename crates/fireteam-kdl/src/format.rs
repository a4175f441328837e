//! The frame round every binary file: eight bytes that say which kind, a version, a checksum, and then the body.

use xxhash_rust::xxh3::xxh3_64;

/// One kind of binary file.
pub struct Format {
    /// What its files start with.
    pub magic: &'static [u8; 8],
    /// The one that is written. Earlier ones are opened too, so the reader of the body must understand those.
    pub version: u32,
    /// What errors call such a file, such as "a save".
    pub noun: &'static str,
}

impl Format {
    /// The size of the largest file that is read.
    pub const MAX_BYTES: u64 = 1 << 30;
    /// What is said of a file whose checksum or contents are wrong.
    pub const DAMAGED: &str = "it is damaged or cut short";
    /// What to say of a binary file that has been taken for text.
    pub const CONVERTED: &str =
        "its line endings have been converted, as if it were text: copy it again, and have Git treat it as binary";

    /// A whole file. Its numbers are little-endian.
    pub fn seal(&self, body: &[u8]) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes(), &xxh3_64(body).to_le_bytes(), body].concat()
    }

    /// The version that a file says it has, or 0 if it is too short to say.
    pub fn version_of(bytes: &[u8]) -> u32 {
        bytes.get(8..).and_then(<[u8]>::first_chunk).map_or(0, |version| u32::from_le_bytes(*version))
    }

    /// Why a file starts with something else. Most magic numbers end in a line ending, so that a conversion shows.
    fn why_not(&self, bytes: &[u8]) -> String {
        let letters = self.magic.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
        match bytes.strip_prefix(letters) {
            Some([b'\r' | b'\n', ..]) if bytes.len() > self.magic.len() => Self::CONVERTED.into(),
            _ => format!("this is not {}", self.noun),
        }
    }

    /// A file's body, or why it cannot be had.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<&'a [u8], String> {
        crate::refuse_lfs_pointer(bytes)?;
        let rest = bytes.strip_prefix(self.magic).ok_or_else(|| self.why_not(bytes))?;
        let (version, rest) = rest.split_first_chunk().ok_or(Self::DAMAGED)?;
        let version = u32::from_le_bytes(*version);
        if !(1..=self.version).contains(&version) {
            return Err(format!("it has format version {version}, and this fireteam reads up to {}", self.version));
        }
        let whole =
            rest.split_first_chunk().filter(|(sum, body)| cfg!(fuzzing) || u64::from_le_bytes(**sum) == xxh3_64(body));
        Ok(whole.ok_or(Self::DAMAGED)?.1)
    }
}
