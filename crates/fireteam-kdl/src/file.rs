//! Reads a file that a user named.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// A plain file of at most `limit` bytes, or why not. A device or a pipe might never end, so those go unopened.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let failed = |error: std::io::Error| format!("cannot read the file: {error}");
    let metadata = path.metadata().map_err(|error| failed(error) + &other_case(path).unwrap_or_default())?;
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

/// Refuses the few lines that stand in for a large file in a clone that was made without Git LFS.
pub fn refuse_lfs_pointer(bytes: &[u8]) -> Result<(), String> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("this is a Git LFS pointer, not the file itself: install Git LFS and run `git lfs pull`".into());
    }
    Ok(())
}

/// Advice for a path that would be right on a system that ignores the case of letters.
fn other_case(path: &Path) -> Option<String> {
    let missing = path.ancestors().take_while(|part| !part.as_os_str().is_empty() && !part.exists()).last()?;
    let name = missing.file_name()?.to_string_lossy().to_lowercase();
    let folder = Path::new(".").join(missing.parent()?);
    let names = folder.read_dir().ok()?.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let meant = names.filter(|known| known.to_lowercase() == name).min()?;
    Some(format!("; did you mean `{meant}`? The case of its letters differs"))
}
