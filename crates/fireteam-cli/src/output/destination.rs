//! Works out where the bytes for a path will really go.

use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use same_file::Handle;

/// A path with more links than this in a row is taken for a loop. Linux has the same limit.
const MAX_LINKS: usize = 40;

#[derive(PartialEq)]
pub(super) enum Destination {
    /// A plain file, which may not exist yet, by a path that has no links in it. It is replaced whole.
    File(PathBuf),
    /// These two are written through the descriptors that the program was given, which keeps the shell's `>>` and the order
    /// of all that is printed.
    StandardOutput,
    StandardError,
    /// A pipe, a device or another open descriptor, which is added to.
    Stream,
}

impl Destination {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        if is_windows_device(path) {
            return Ok(Self::Stream);
        }
        let descriptors = Path::new("/dev/fd").canonicalize().ok();
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let (folder, name) = split(&path)?;
            path = folder.join(&name);
            if Some(&folder) == descriptors.as_ref() {
                return match name.to_str() {
                    Some("1") => Ok(Self::StandardOutput),
                    Some("2") => Ok(Self::StandardError),
                    _ => path.metadata().map(|_| Self::Stream),
                };
            }
            match path.symlink_metadata() {
                Ok(found) if found.is_symlink() => path = folder.join(path.read_link()?),
                Ok(found) if found.is_dir() => return Err(io::Error::other("it is a folder")),
                Ok(found) if !found.is_file() => return Ok(Self::Stream),
                Ok(_) if is_open_as(&path, Handle::stdout()) => return Ok(Self::StandardOutput),
                Ok(_) if is_open_as(&path, Handle::stderr()) => return Ok(Self::StandardError),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its links go round in a circle"))
    }
}

/// Such as `NUL`, `CON` or a named pipe. With its folder's full path before it, `NUL` would be a file that nothing can delete.
fn is_windows_device(path: &Path) -> bool {
    let is_device =
        |part: Component<'_>| matches!(part, Component::Prefix(prefix) if matches!(prefix.kind(), Prefix::DeviceNS(_)));
    std::path::absolute(path).is_ok_and(|path| path.components().next().is_some_and(is_device))
}

/// Whether two files in folders that have no links in their paths are one. Windows and macOS take no notice of case.
pub(super) fn is_same_name(one: &Path, other: &Path) -> bool {
    let folded = |path: &Path| path.to_string_lossy().to_lowercase();
    one == other || cfg!(any(windows, target_os = "macos")) && folded(one) == folded(other)
}

/// A path's folder, with no links in it, and its last part.
fn split(path: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let ends_in_separator = path.to_string_lossy().ends_with(std::path::is_separator);
    let name = path.file_name().filter(|_| !ends_in_separator).ok_or(io::Error::other("it is a folder"))?;
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    match folder.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(io::Error::other("its folder does not exist")),
        folder => Ok((folder?, name.into())),
    }
}

fn is_open_as(file: &Path, stream: io::Result<Handle>) -> bool {
    stream.is_ok_and(|stream| Handle::from_path(file).is_ok_and(|file| file == stream))
}
