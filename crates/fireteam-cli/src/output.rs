//! Reads a file within a limit, and writes one so that it is either whole or as it was before.
//!
//! A command first names its inputs and outputs to an [`Outputs`], so that a bad one is refused before any work is done.

mod destination;

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use fireteam::LoadError;
use fireteam_kdl::{Format, file_error, read_file};

use crate::terminal::shown;
use destination::Destination;

/// How many bytes of a log are gathered for each write.
const LOG_BUFFER: usize = 1 << 16;
/// File systems allow 255 bytes, and the name that a file has just before it is put in place is 8 longer.
const MAX_NAME: usize = 247;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, LoadError> {
    read_file(path, Format::MAX_BYTES).map_err(|message| file_error(&path.display().to_string(), None, message))
}

/// Checks the files that one command will write, against its inputs and each other.
pub(crate) struct Outputs {
    inputs: Vec<PathBuf>,
    taken: Vec<PathBuf>,
}

impl Outputs {
    pub(crate) fn new(inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().collect(), taken: Vec::new() }
    }

    /// `noun` is what an error calls the file.
    pub(crate) fn add(&mut self, path: &Path, noun: &'static str) -> Result<Output, String> {
        let destination = self.check(path).map_err(|error| failure(path, noun, &error))?;
        Ok(Output { path: path.to_owned(), noun, destination })
    }

    /// Does as [`add`](Self::add) for an option that may not have been given.
    pub(crate) fn add_if_given(&mut self, path: Option<&Path>, noun: &'static str) -> Result<Option<Output>, String> {
        path.map(|path| self.add(path, noun)).transpose()
    }

    fn check(&mut self, path: &Path) -> io::Result<Destination> {
        // Comparing two files opens them, which would wait on a pipe.
        let is_output = |input: &PathBuf| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
        if path.is_file() && self.inputs.iter().any(is_output) {
            return Err(io::Error::other("it is one of the files being read"));
        }
        let destination = Destination::of(path)?;
        if let Destination::File(file) = &destination {
            if file.file_name().is_some_and(|name| name.len() > MAX_NAME) {
                return Err(io::Error::other(format!("its name is longer than the limit of {MAX_NAME} bytes")));
            }
            if self.taken.iter().any(|taken| destination::is_same_name(taken, file)) {
                return Err(io::Error::other("two outputs are given this file"));
            }
            // This shows that its folder can be written to.
            unnamed_beside(file)?;
            self.taken.push(file.clone());
        }
        Ok(destination)
    }
}

fn failure(path: &Path, noun: &str, error: &io::Error) -> String {
    format!("{}: cannot write the {noun}: {error}", shown(path))
}

/// A file with no name, which the system frees however the program ends.
fn unnamed_beside(file: &Path) -> io::Result<File> {
    tempfile::tempfile_in(file.parent().unwrap_or(file))
}

#[cfg(not(windows))]
fn replace(path: &Path, mut content: impl Read) -> io::Result<()> {
    let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
    io::copy(&mut content, file.as_file_mut())?;
    file.commit()
}

/// Windows refuses to replace a file that another program has open, and `atomic_write_file` would then leave its draft behind.
#[cfg(windows)]
fn replace(path: &Path, mut content: impl Read) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    io::copy(&mut content, &mut draft)?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path().persist(path)?)
}

/// A file that has been checked, and can be written.
pub(crate) struct Output {
    path: PathBuf,
    noun: &'static str,
    destination: Destination,
}

impl Output {
    /// The path as it was given.
    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn write(&self, bytes: &[u8]) -> Result<(), String> {
        self.copy_from(bytes).map_err(|error| self.failure(&error))
    }

    fn copy_from(&self, mut content: impl Read) -> io::Result<()> {
        if let Destination::File(path) = &self.destination {
            return replace(path, content);
        }
        let mut stream = self.open_stream()?;
        io::copy(&mut content, &mut stream)?;
        stream.flush()
    }

    fn open_stream(&self) -> io::Result<Box<dyn Write + Send>> {
        Ok(match self.destination {
            Destination::StandardOutput => Box::new(io::stdout()),
            Destination::StandardError => Box::new(io::stderr()),
            _ => Box::new(File::options().append(true).open(&self.path)?),
        })
    }

    fn failure(&self, error: &io::Error) -> String {
        failure(&self.path, self.noun, error)
    }
}

/// The file that `--log` names, if it was given.
pub(crate) struct LogFile<'a>(Option<OpenLog<'a>>);

struct OpenLog<'a> {
    output: &'a Output,
    writer: LogWriter,
    /// For a plain file: the unnamed one that `writer` fills until the log is whole.
    unfinished: Option<File>,
}

pub(crate) type LogWriter = BufWriter<Box<dyn Write + Send>>;

impl<'a> OpenLog<'a> {
    fn new(output: &'a Output) -> io::Result<Self> {
        let unfinished = match &output.destination {
            Destination::File(path) => Some(unnamed_beside(path)?),
            _ => None,
        };
        let stream = match &unfinished {
            Some(file) => Box::new(file.try_clone()?),
            None => output.open_stream()?,
        };
        Ok(Self { output, writer: BufWriter::with_capacity(LOG_BUFFER, stream), unfinished })
    }

    fn commit(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        let Some(file) = &mut self.unfinished else { return Ok(()) };
        file.rewind()?;
        self.output.copy_from(file)
    }
}

impl<'a> LogFile<'a> {
    pub(crate) fn create(output: Option<&'a Output>) -> Result<Self, String> {
        let Some(output) = output else { return Ok(Self(None)) };
        let log = OpenLog::new(output).map_err(|error| output.failure(&error))?;
        Ok(Self(Some(log)))
    }

    pub(crate) fn write(&mut self, lines: impl FnOnce(&mut LogWriter) -> io::Result<()>) -> Result<(), String> {
        let Some(log) = &mut self.0 else { return Ok(()) };
        lines(&mut log.writer).map_err(|error| log.output.failure(&error))
    }

    pub(crate) fn commit(self) -> Result<(), String> {
        let Some(mut log) = self.0 else { return Ok(()) };
        log.commit().map_err(|error| log.output.failure(&error))
    }
}
