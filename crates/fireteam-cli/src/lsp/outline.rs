//! The nodes and words of a text that may be broken anywhere, and the places in it as an editor counts them.

use std::ops::Range;

use serde_json::{Value, json};

/// A node's line, which may go on over several.
pub(super) struct Line {
    /// The index of the line whose braces it is in.
    pub(super) parent: Option<usize>,
    /// Its name, and then its arguments and properties.
    pub(super) words: Vec<Range<usize>>,
    /// Where its last word could be followed by another.
    end: usize,
    /// What is between its braces.
    body: Option<Range<usize>>,
}

pub(super) struct Outline {
    pub(super) text: String,
    pub(super) lines: Vec<Line>,
    comments: Vec<Range<usize>>,
    row_starts: Vec<usize>,
}

/// Whether a character can be in a name, as in `$stand-off` or `Weapon.Rifle`.
fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "$#-_.".contains(c)
}

/// The length of the word that a text starts with. Quotes that are left open end with their row.
fn word_length(text: &str) -> usize {
    let mut is_quoted = false;
    let mut is_escaped = false;
    for (at, c) in text.char_indices() {
        let is_break =
            c.is_whitespace() || ";{}\\".contains(c) || text[at..].starts_with("//") || text[at..].starts_with("/*");
        if c == '\n' || is_break && !is_quoted {
            return at;
        }
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}

impl Outline {
    pub(super) fn new(text: &str) -> Self {
        let text = Vec::from_iter(fireteam_kdl::lines(text)).join("\n");
        let row_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut lines: Vec<Line> = Vec::new();
        let mut comments = Vec::new();
        let mut parents = Vec::new();
        let mut current: Option<usize> = None;
        let mut is_continued = false;
        let mut at = 0;
        while let Some(c) = text[at..].chars().next() {
            let rest = &text[at..];
            let mut length = c.len_utf8();
            if rest.starts_with("//") || rest.starts_with("/*") {
                length = if rest.starts_with("//") { rest.find('\n') } else { rest.find("*/").map(|end| end + 2) }
                    .unwrap_or(rest.len());
                comments.push(at + 1..at + length + usize::from(rest.starts_with("//")));
            } else if c == '\\' || c == '\n' && is_continued {
                is_continued = c == '\\';
            } else if "\n;{}".contains(c) {
                let ended = current.take();
                ended.inspect(|ended| lines[*ended].end = at);
                if c == '{' && parents.len() < fireteam_kdl::MAX_DEPTH {
                    ended.inspect(|ended| lines[*ended].body = Some(at + 1..text.len()));
                    parents.push(ended);
                } else if c == '}'
                    && let Some(Some(closed)) = parents.pop()
                    && let Some(body) = &mut lines[closed].body
                {
                    body.end = at;
                }
            } else if !c.is_whitespace() {
                length = word_length(rest).max(length);
                let line = *current.get_or_insert_with(|| {
                    lines.push(Line {
                        parent: parents.last().copied().flatten(),
                        words: Vec::new(),
                        end: text.len(),
                        body: None,
                    });
                    lines.len() - 1
                });
                lines[line].words.push(at..at + length);
            }
            at += length;
        }
        Self { text, lines, comments, row_starts }
    }

    pub(super) fn word(&self, line: &Line, index: usize) -> &str {
        line.words.get(index).map_or("", |word| &self.text[word.clone()])
    }

    /// A line's properties, each as the range of its name and its value.
    pub(super) fn props<'a>(&'a self, line: &'a Line) -> impl Iterator<Item = (Range<usize>, &'a str)> {
        line.words.iter().skip(1).filter_map(|word| {
            let (name, value) = self.split_prop(word)?;
            Some((word.start..word.start + name.len(), value.trim_matches('"')))
        })
    }

    pub(super) fn prop<'a>(&'a self, line: &'a Line, name: &str) -> Option<&'a str> {
        self.props(line).find(|(own, _)| self.text[own.clone()] == *name).map(|(_, value)| value)
    }

    /// The name and the value of a word that is a property.
    pub(super) fn split_prop(&self, word: &Range<usize>) -> Option<(&str, &str)> {
        self.text[word.clone()].split_once('=').filter(|(name, _)| !name.contains('"'))
    }

    /// The lines that one is inside, from its parent outwards.
    pub(super) fn ancestors(&self, parent: Option<usize>) -> impl Iterator<Item = &Line> {
        std::iter::successors(parent.map(|at| &self.lines[at]), |line| line.parent.map(|at| &self.lines[at]))
    }

    pub(super) fn is_in_comment(&self, offset: usize) -> bool {
        self.comments.iter().any(|comment| comment.contains(&offset))
    }

    pub(super) fn line_at(&self, offset: usize) -> Option<&Line> {
        self.lines.iter().rfind(|line| (line.words[0].start..=line.end).contains(&offset))
    }

    /// The index of the innermost line whose braces hold a place.
    pub(super) fn parent_at(&self, offset: usize) -> Option<usize> {
        self.lines
            .iter()
            .rposition(|line| line.body.as_ref().is_some_and(|body| (body.start..=body.end).contains(&offset)))
    }

    /// The name that a place is in or beside, which may be empty.
    pub(super) fn name_at(&self, offset: usize) -> Range<usize> {
        let start = self.text[..offset].trim_end_matches(is_in_name).len();
        start..self.text.len() - self.text[offset..].trim_start_matches(is_in_name).len()
    }

    /// The text of a row, and where that starts.
    pub(super) fn row(&self, row: usize) -> (usize, &str) {
        let start = self.row_starts.get(row).copied().unwrap_or(self.text.len());
        (start, self.text[start..].split('\n').next().unwrap_or(""))
    }

    pub(super) fn row_of(&self, offset: usize) -> usize {
        self.row_starts.partition_point(|start| *start <= offset) - 1
    }

    /// The place of an editor's position, whose column is in UTF-16 units.
    pub(super) fn offset(&self, row: usize, column: usize) -> usize {
        let (start, text) = self.row(row);
        let mut units = 0;
        let is_there = |c: char| {
            units += c.len_utf16();
            units > column
        };
        start + text.find(is_there).unwrap_or(text.len())
    }

    pub(super) fn range(&self, range: Range<usize>) -> Value {
        let position = |offset: usize| {
            let row = self.row_of(offset);
            json!({ "line": row, "character": self.text[self.row_starts[row]..offset].encode_utf16().count() })
        };
        json!({ "start": position(range.start), "end": position(range.end) })
    }
}
