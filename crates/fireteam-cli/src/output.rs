//! Writes a file so that it is either whole or as it was before.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

pub(crate) struct Output {
    pub(crate) writer: BufWriter<File>,
    /// The file being written and the one that it will replace. A pipe or a device is written directly.
    staging: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Refuses to replace any of `inputs`.
    pub(crate) fn create<'a>(path: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> io::Result<Self> {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Self { writer: BufWriter::new(File::options().write(true).open(path)?), staging: None });
        }
        // Through a link, the file that it leads to is the one to replace.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            return Err(io::Error::other("it is one of the files being read"));
        }
        let folder =
            target.parent().filter(|folder| folder.is_dir()).ok_or(io::Error::other("its folder does not exist"))?;
        let (file, staged) =
            tempfile::Builder::new().prefix(".fireteam").make_in(folder, |path| File::create_new(path))?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), staging: Some((staged, target)) })
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        if let Some((staged, target)) = self.staging {
            file.sync_all()?;
            drop(file);
            staged.persist(target)?;
        }
        Ok(())
    }
}
