//! Which files a scene is made of.

use std::path::{Path, PathBuf};

use fireteam_kdl::{MAX_BYTES, Report, Source, read_file};

use super::{Purpose, Reader, Scene};

impl Scene {
    /// The files that a scene is made of: the one at `path`, those that it includes, its levels and their buffers. Nothing
    /// is compiled or baked, and they need not exist, so this says what to watch even when [`load`](Self::load) fails.
    pub fn source_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let mut files = vec![path.to_owned()];
        files.extend(Self::included_files(path));
        #[cfg(feature = "import")]
        files.extend(Self::named_files(path, "level").into_iter().flat_map(fireteam::Mesh::source_files));
        files
    }

    /// The files of definitions that a scene includes.
    pub fn included_files(path: &Path) -> Vec<PathBuf> {
        Self::named_files(path, "include")
    }

    /// The files that a scene's nodes of one kind name.
    fn named_files(path: &Path, kind: &str) -> Vec<PathBuf> {
        let Ok(bytes) = read_file(path, MAX_BYTES as u64) else { return Vec::new() };
        let Ok(source) = Source::new(&path.display().to_string(), &bytes) else { return Vec::new() };

        // Errors are left for loading to report.
        let report = Report::default();
        let nodes = fireteam_kdl::parse(&source, &report);
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut reader = Reader::new(nodes.iter().collect(), &report, folder, Purpose::Run);
        reader.all(&[kind]).iter_mut().filter_map(|fields| reader.path(fields)).collect()
    }
}
