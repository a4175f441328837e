//! A file's text, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::text::{decode_noting_loss, lines};
use crate::{Diagnostic, LoadError, file_error};

/// The size of the largest KDL file that is read.
pub const MAX_BYTES: usize = 16 << 20;
/// How many characters of a long line are shown on each side of a fault.
const EXCERPT_REACH: usize = 80;

/// A KDL file's name and text.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    /// Whether some of its bytes were not text, and became U+FFFD.
    pub(crate) is_lossy: bool,
}

impl Source {
    /// Decodes a file's bytes.
    pub fn new(name: &str, bytes: &[u8]) -> Result<Arc<Self>, LoadError> {
        if bytes.len() > MAX_BYTES {
            return Err(file_error(
                name,
                None,
                format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20),
            ));
        }
        crate::refuse_lfs_pointer(bytes).map_err(|message| file_error(name, None, message))?;
        let (text, is_lossy) = decode_noting_loss(bytes);
        let text = Vec::from_iter(lines(&text)).join("\n");
        if let Some(at) = text.find('\0') {
            let line = text[..at].matches('\n').count() + 1;
            return Err(file_error(name, Some(line), "it holds a zero byte: save it as UTF-8 text"));
        }
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Ok(Arc::new(Self { name: name.to_owned(), text, line_starts, is_lossy }))
    }

    /// The name that errors give.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it says.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text with all but these ascending ranges blanked, so that they keep their lines and columns.
    pub fn keeping(&self, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
        let mut kept = String::new();
        let mut done = 0;
        for range in ranges {
            let gap = &self.text[done..range.start];
            // Two nodes on one line need something between them still.
            let shares_line = done > 0 && !gap.contains('\n');
            kept.extend(gap.chars().enumerate().map(|(at, c)| match c {
                '\n' => c,
                _ if at == 0 && shares_line => ';',
                _ => ' ',
            }));
            kept.push_str(&self.text[range.clone()]);
            done = range.end;
        }
        kept
    }
}

/// A place in a file.
#[derive(Clone)]
pub struct Place {
    source: Arc<Source>,
    offset: usize,
}

impl Place {
    pub(crate) fn new(source: &Arc<Source>, offset: usize) -> Self {
        Self { source: source.clone(), offset: source.text.floor_char_boundary(offset) }
    }

    pub(crate) fn nowhere() -> Self {
        let source = Source { name: String::new(), text: String::new(), line_starts: vec![0], is_lossy: false };
        Self { source: Arc::new(source), offset: 0 }
    }

    /// The name of its file.
    pub fn file(&self) -> &str {
        &self.source.name
    }

    /// The place of a byte of the quoted `text` that is written here. With escapes before that byte, it is this place.
    pub fn within(&self, text: &str, offset: usize) -> Self {
        let rest = &self.source.text[self.offset..];
        let start = rest.find('"').map(|quote| quote + 1);
        let start = start.filter(|start| text.get(..offset).is_some_and(|before| rest[*start..].starts_with(before)));
        start.map_or_else(|| self.clone(), |start| Self::new(&self.source, self.offset + start + offset))
    }

    /// How many bytes of its file's text come before it.
    pub fn offset(&self) -> usize {
        self.offset
    }

    fn line(&self) -> usize {
        self.source.line_starts.partition_point(|start| *start <= self.offset)
    }

    pub(crate) fn diagnose(&self, message: String) -> Diagnostic {
        let line = self.line();
        let before = &self.source.text[self.source.line_starts[line - 1]..self.offset];
        let lead = before.trim_start().chars().count();
        let shown = before.trim_start().chars().skip(lead.saturating_sub(EXCERPT_REACH));
        let after = self.source.text[self.offset..].chars().take_while(|c| *c != '\n').take(EXCERPT_REACH);
        let excerpt: String = shown.chain(after).map(|c| if crate::needs_escape(c) { ' ' } else { c }).collect();
        Diagnostic {
            file: self.source.name.clone(),
            line: Some(line),
            column: Some(before.chars().count() + 1),
            message,
            excerpt: Some((excerpt.trim_end().to_owned(), lead.min(EXCERPT_REACH))),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
