//! Reads a file within a limit, and writes one so that it is either whole or as it was before.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use fireteam::LoadError;
use fireteam_kdl::{Format, file_error, read_file};
use tempfile::TempPath;

struct Output {
    writer: BufWriter<File>,
    /// The file being written and the one that it will replace. A pipe or a device is written directly.
    staging: Option<(TempPath, PathBuf)>,
}

impl Output {
    /// Refuses to replace any of `inputs`.
    fn create<'a>(path: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> io::Result<Self> {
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

    fn commit(self) -> io::Result<()> {
        let file = self.writer.into_inner()?;
        if let Some((staged, target)) = self.staging {
            file.sync_all()?;
            drop(file);
            staged.persist(target)?;
        }
        Ok(())
    }
}

/// `noun` is what an error calls the file.
pub(crate) fn write<'a>(
    path: &Path,
    noun: &str,
    bytes: &[u8],
    inputs: impl Iterator<Item = &'a Path>,
) -> Result<(), String> {
    let written = Output::create(path, inputs)
        .and_then(|mut output| output.writer.write_all(bytes).and_then(|()| output.commit()));
    written.map_err(|error| format!("{}: cannot write the {noun}: {error}", path.display()))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, LoadError> {
    read_file(path, Format::MAX_BYTES).map_err(|message| file_error(&path.display().to_string(), None, message))
}

/// The file that `--log` names, if it was given.
pub(crate) struct LogFile<'a>(Option<(&'a Path, Output)>);

fn failed(path: &Path, error: &io::Error) -> String {
    format!("{}: cannot write the log: {error}", path.display())
}

impl<'a> LogFile<'a> {
    pub(crate) fn create<'i>(path: Option<&'a Path>, inputs: impl Iterator<Item = &'i Path>) -> Result<Self, String> {
        let output = path.map(|path| Output::create(path, inputs).map_err(|error| failed(path, &error))).transpose()?;
        Ok(Self(path.zip(output)))
    }

    pub(crate) fn write(&mut self, lines: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<(), String> {
        self.0.as_mut().map_or(Ok(()), |(path, output)| lines(&mut output.writer).map_err(|error| failed(path, &error)))
    }

    pub(crate) fn commit(self) -> Result<(), String> {
        self.0.map_or(Ok(()), |(path, output)| output.commit().map_err(|error| failed(path, &error)))
    }
}

/// Refuses two outputs that would replace each other.
pub(crate) fn check_distinct(paths: &[&Option<PathBuf>]) -> Result<(), String> {
    let files =
        paths.iter().copied().flatten().filter(|path| path.metadata().ok().is_none_or(|existing| existing.is_file()));
    let mut files =
        Vec::from_iter(files.filter_map(|path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok()));
    files.sort();
    files
        .windows(2)
        .find(|pair| pair[0] == pair[1])
        .map_or(Ok(()), |pair| Err(format!("{}: two outputs are given this file", pair[0].display())))
}
