//! Which files a level is made of.

use std::path::{Path, PathBuf};

use fireteam_kdl::read_file;

use super::document;
use crate::collision::Mesh;
use crate::collision::import::MAX_BYTES;

/// The path that a buffer's URI stands for.
pub(super) fn path_of(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/")
}

impl Mesh {
    /// The files that a level is made of: the one at `path` and, for a glTF, its buffers. They need not exist, so this
    /// says what to watch even when [`load`](Self::load) fails.
    pub fn source_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut files = vec![path.to_owned()];
        if let Ok(bytes) = read_file(path, MAX_BYTES)
            && let Ok((document, _)) = document::parse(&bytes)
        {
            let uris = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
            files.extend(uris.filter(|uri| !uri.starts_with("data:")).map(|uri| folder.join(path_of(uri))));
        }
        files
    }
}
