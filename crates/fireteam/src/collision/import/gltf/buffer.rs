//! The bytes behind buffer views, fetched and decompressed when they are first needed.

use std::borrow::Cow;
use std::path::Path;

use base64::Engine;
use fireteam_kdl::{read_file, refuse_lfs_pointer};

use super::document::{get, refuse_converted};
use super::schema::{Compressed, Document};
use crate::collision::import::MAX_BYTES;

/// How many values all accessors together may yield. A small file can name a large accessor many times.
const MAX_VALUES: u64 = 200_000_000;

pub(super) struct Buffers<'a> {
    pub(super) document: &'a Document,
    binary: Option<&'a [u8]>,
    folder: Option<&'a Path>,
    buffers: Vec<Option<Cow<'a, [u8]>>>,
    decompressed: Vec<Option<Vec<u8>>>,
    bytes_left: u64,
    values_left: u64,
}

impl<'a> Buffers<'a> {
    pub(super) fn new(document: &'a Document, binary: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self {
            document,
            binary,
            folder,
            buffers: vec![None; document.buffers.len()],
            decompressed: vec![None; document.buffer_views.len()],
            bytes_left: MAX_BYTES,
            values_left: MAX_VALUES,
        }
    }

    /// Counts values that are about to be read against the limit.
    pub(super) fn allow_values(&mut self, count: u64) -> Result<(), String> {
        let left = self.values_left.checked_sub(count);
        self.values_left = left.ok_or(format!("the level has more than the limit of {MAX_VALUES} values"))?;
        Ok(())
    }

    /// A view's bytes, and its stride if it has one.
    pub(super) fn view(&mut self, index: usize) -> Result<(&[u8], Option<usize>), String> {
        let view = get(&self.document.buffer_views, index, "buffer view")?;
        let stride = view.byte_stride.map(|stride| stride.index()).filter(|stride| *stride > 0);
        let Some(compressed) = view.extensions.as_ref().and_then(|extensions| extensions.meshopt()) else {
            let offset = view.byte_offset.unwrap_or_default().0;
            return Ok((self.slice(view.buffer.index(), offset, view.byte_length.0)?, stride));
        };
        let bytes = match self.decompressed[index].take() {
            Some(bytes) => bytes,
            None => self.decompress(compressed).map_err(|fault| format!("meshopt data in view {index}: {fault}"))?,
        };
        Ok((self.decompressed[index].insert(bytes), stride))
    }

    fn decompress(&mut self, view: &Compressed) -> Result<Vec<u8>, String> {
        let size = view.count.0.saturating_mul(view.byte_stride.0);
        self.bytes_left =
            self.bytes_left.checked_sub(size).ok_or(format!("it passes the limit of {} MiB", MAX_BYTES >> 20))?;
        let mut bytes = decode(view, self.slice(view.buffer.index(), view.byte_offset.0, view.byte_length.0)?)?;
        match (view.filter.as_deref(), view.byte_stride.0) {
            (None | Some("NONE"), _) => {}
            (Some("EXPONENTIAL"), _) => bytes.as_chunks_mut::<4>().0.iter_mut().for_each(|word| {
                let mut value = [[u32::from_le_bytes(*word)]];
                meshopt::decode_filter_exp(&mut value);
                *word = value[0][0].to_le_bytes();
            }),
            (Some("QUATERNION"), 8) => bytes.as_chunks_mut::<8>().0.iter_mut().for_each(|word| {
                let mut value = [[0, 2, 4, 6].map(|at| i16::from_le_bytes([word[at], word[at + 1]]))];
                meshopt::decode_filter_quat(&mut value);
                word.copy_from_slice(value[0].map(i16::to_le_bytes).as_flattened());
            }),
            (Some(filter), _) => return Err(format!("the filter {filter:.20} does not suit positions or rotations")),
        }
        Ok(bytes)
    }

    fn slice(&mut self, buffer: usize, offset: u64, length: u64) -> Result<&[u8], String> {
        let declared = get(&self.document.buffers, buffer, "buffer")?;
        let bytes = match (self.buffers[buffer].take(), declared.uri.as_deref()) {
            (Some(bytes), _) => bytes,
            (None, Some(uri)) => self.fetch(uri, declared.byte_length.map(|length| length.index()))?.into(),
            (None, None) => self.binary.filter(|_| buffer == 0).ok_or(format!("buffer {buffer} has no data"))?.into(),
        };
        let bytes = self.buffers[buffer].insert(bytes);
        if offset.saturating_add(length) > bytes.len() as u64 {
            return Err(format!("buffer {buffer} is cut short: a view runs past its {} bytes", bytes.len()));
        }
        Ok(&bytes[offset as usize..][..length as usize])
    }

    fn fetch(&mut self, uri: &str, length: Option<usize>) -> Result<Vec<u8>, String> {
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) = data.split_once(";base64,").ok_or("an embedded buffer is not in base64")?;
            let decoded = base64::prelude::BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
            return decoded.map_err(|error| format!("an embedded buffer is damaged: {error}"));
        }
        let named = |fault: String| format!("the buffer `{uri:.200}`: {fault}");
        let relative = super::files::path_of(uri);
        if relative.contains(':') || relative.starts_with('/') {
            return Err(named("only a path relative to the level is followed".into()));
        }
        let folder = self.folder.ok_or_else(|| named("a level that is read from memory must embed it".into()))?;
        let path = folder.join(relative);
        if path.metadata().is_ok_and(|file| file.len() > self.bytes_left) {
            return Err(named(format!("it takes the level's buffers past the limit of {} MiB", MAX_BYTES >> 20)));
        }
        let bytes = read_file(&path, self.bytes_left).map_err(named)?;
        refuse_lfs_pointer(&bytes).map_err(named)?;
        refuse_converted(&bytes, length.unwrap_or(bytes.len())).map_err(named)?;
        self.bytes_left -= bytes.len() as u64;
        Ok(bytes)
    }
}

/// The decoder asserts on sizes that it does not expect, so they are checked here.
fn decode(view: &Compressed, encoded: &[u8]) -> Result<Vec<u8>, String> {
    let count = view.count.index();
    let stride = view.byte_stride.index();
    let narrow = |indices: Vec<u32>| indices.iter().flat_map(|at| at.to_le_bytes().into_iter().take(stride)).collect();
    // The safe decoder takes the stride from a type.
    macro_rules! attributes {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => meshopt::decode_vertex_buffer::<[[u8; 4]; $words]>(encoded, count)
                    .map(|vertices| vertices.into_flattened().into_flattened()),)*
                _ => return Err(format!("the stride {stride} is not a multiple of 4 up to 128")),
            }
        };
    }
    let decoded = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", _) => {
            attributes!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32)
        }
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => meshopt::decode_index_buffer(encoded, count).map(narrow),
        ("INDICES", 2 | 4) => meshopt::decode_index_sequence(encoded, count).map(narrow),
        (mode, _) => return Err(format!("{count} values of {stride} bytes do not suit the mode {mode:.20}")),
    };
    decoded.map_err(|_| "it is damaged".into())
}
