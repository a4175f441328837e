//! The errors that users read.

use std::fmt;

use crate::printable;

/// How many errors are counted beyond those that are told. A syntax error is slow to read, and the wrong file has millions.
pub(crate) const MAX_COUNTED: usize = 1000;

/// One thing that is wrong with a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub(crate) file: String,
    pub(crate) line: Option<usize>,
    pub(crate) column: Option<usize>,
    pub(crate) message: String,
    /// The text round the fault, and how many of its characters come before it.
    pub(crate) excerpt: Option<(String, usize)>,
}

impl Diagnostic {
    /// The file's name, as it was given.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, counted from 1, if the fault has one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The column in characters, counted from 1, if the fault has one.
    pub fn column(&self) -> Option<usize> {
        self.column
    }

    /// What is wrong and, where that is known, what to write instead.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.file))?;
        for number in [self.line, self.column].into_iter().flatten() {
            write!(f, ":{number}")?;
        }
        write!(f, ": {}", printable(&self.message))?;
        if let Some((text, before)) = &self.excerpt {
            write!(f, "\n    {text}\n    {:before$}^", "")?;
        }
        Ok(())
    }
}

/// Everything that is wrong with the files that were loaded, in the order of their lines.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) omitted: usize,
}

impl LoadError {
    /// The faults: at least one, and at most 200.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n" })?;
        }
        match self.omitted {
            0 => {}
            MAX_COUNTED.. => write!(f, "\n... and at least {MAX_COUNTED} more")?,
            omitted => write!(f, "\n... and {omitted} more")?,
        }
        Ok(())
    }
}

// `unwrap` and `?` in `main` print the debug form, and that should be readable too.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}

/// An error in a file that is not KDL, or in a file as a whole.
pub fn file_error(file: &str, line: Option<usize>, message: impl Into<String>) -> LoadError {
    let diagnostic = Diagnostic { file: file.to_owned(), line, column: None, message: message.into(), excerpt: None };
    LoadError { diagnostics: vec![diagnostic], omitted: 0 }
}
