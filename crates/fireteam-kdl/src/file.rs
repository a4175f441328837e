//! Reads a file that a user named.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A plain file of at most `limit` bytes, or why not. A device or a pipe might never end, so those go unopened.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let failed = |error: std::io::Error| format!("cannot read the file: {error}");
    let metadata = path.metadata().map_err(failed)?;
    if !metadata.is_file() {
        return Err("this is not a plain file".into());
    }
    if metadata.len() > limit {
        return Err(format!("the file is larger than the limit of {} MiB", limit >> 20));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes)).map_err(failed)?;
    Ok(bytes)
}
