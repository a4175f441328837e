//! Reads a `.3dmap`: `voxel W H D`, and then a solid `x y z` on each line.

use std::path::Path;

use fireteam_kdl::{LoadError, NOT_UTF8, decode, file_error, read_file, refuse_lfs_pointer};

use super::MAX_BYTES;
use crate::collision::Voxels;

impl Voxels {
    /// Reads a `.3dmap` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let name = path.as_ref().display().to_string();
        Self::from_bytes(
            &name,
            &read_file(path.as_ref(), MAX_BYTES).map_err(|message| file_error(&name, None, message))?,
        )
    }

    /// Reads a `.3dmap` from memory. `name` is what errors call it.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, LoadError> {
        refuse_lfs_pointer(bytes).map_err(|message| file_error(name, None, message))?;
        let text = decode(bytes);
        let mut lines = fireteam_kdl::lines(&text).map(str::trim).zip(1..).filter(|(text, _)| !text.is_empty());
        let (header, line) = lines.next().unwrap_or(("", 1));
        let size = header
            .strip_prefix("voxel")
            .and_then(three)
            .ok_or_else(|| misfit("a map begins with `voxel W H D`", header));
        let voxels = size.and_then(|size| Self::new(size).map_err(|error| error.to_string()));
        let mut voxels = voxels.map_err(|message| file_error(name, Some(line), message))?;
        for (text, line) in lines {
            let cell = three(text).ok_or_else(|| misfit("a voxel needs three whole numbers, `x y z`", text));
            cell.and_then(|cell| voxels.fill(cell).map_err(|error| error.to_string()))
                .map_err(|message| file_error(name, Some(line), message))?;
        }
        Ok(voxels)
    }
}

/// Says that a line is not as it should be, with any character in it that is not ASCII spelt out.
fn misfit(rule: &str, text: &str) -> String {
    if text.contains(['\0', char::REPLACEMENT_CHARACTER]) {
        return NOT_UTF8.into();
    }
    format!("{rule}, and this line is `{}`", String::from_iter(text.escape_default().take(60)))
}

fn three(text: &str) -> Option<[u32; 3]> {
    let mut words = text.split_whitespace().map(str::parse);
    Some([words.next()?.ok()?, words.next()?.ok()?, words.next()?.ok()?]).filter(|_| words.next().is_none())
}
