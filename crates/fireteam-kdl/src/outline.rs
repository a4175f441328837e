//! Finds where nodes start and end, without reading them.
//!
//! The `kdl` crate recurses on braces, on each star in a comment and on each error that it recovers from, so a
//! damaged file can overflow its stack. Given one node's line at a time it does none of that, and one bad line
//! does not hide the next.

use std::ops::Range;

/// How deep braces may nest.
pub const MAX_DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
pub(crate) enum Piece {
    /// A node's name and entries.
    Head(Range<usize>),
    /// A brace that opens the children of the head before it, unless it is `detached` from any head.
    Open {
        at: usize,
        commented: bool,
        detached: bool,
    },
    Close(usize),
}

pub(crate) struct Outline {
    /// The text with spaces in place of its comments.
    pub(crate) text: String,
    /// In order, and with balanced braces.
    pub(crate) pieces: Vec<Piece>,
    /// Those that leave the shape clear.
    pub(crate) faults: Vec<Fault>,
}

/// An offset and a message.
pub(crate) type Fault = (usize, String);

struct Scanner<'a> {
    source: &'a str,
    text: Vec<u8>,
    pieces: Vec<Piece>,
    faults: Vec<Fault>,
    at: usize,
    head: Option<Range<usize>>,
    /// Whether a brace here would belong to a node.
    in_node: bool,
    /// Whether that node has had braces, after which it can have no more values.
    after_children: bool,
    /// Where the last `/-` is, if nothing has followed it yet.
    slashdash: Option<usize>,
    /// Whether a backslash has joined the next line to this one.
    continued: bool,
    open: Vec<usize>,
}

/// Fails on a fault that leaves the rest of the file without a shape.
pub(crate) fn outline(source: &str) -> Result<Outline, Fault> {
    let mut scanner = Scanner {
        source,
        text: source.as_bytes().to_vec(),
        pieces: Vec::new(),
        faults: Vec::new(),
        at: 0,
        head: None,
        in_node: false,
        after_children: false,
        slashdash: None,
        continued: false,
        open: Vec::new(),
    };
    while let Some(c) = source[scanner.at..].chars().next() {
        scanner.at += scanner.token(c)?;
    }
    scanner.end_head();
    if let Some(at) = scanner.open.pop() {
        return Err((at, "this `{` is never closed".into()));
    }
    let text = String::from_utf8_lossy(&scanner.text).into_owned();
    Ok(Outline { text, pieces: scanner.pieces, faults: scanner.faults })
}

fn is_newline(c: char) -> bool {
    matches!(c, '\n' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Scanner<'_> {
    /// Deals with what starts at `c`, and returns its length.
    fn token(&mut self, c: char) -> Result<usize, Fault> {
        let at = self.at;
        let rest = &self.source[self.at..];
        let comment = match c {
            '/' if rest.starts_with("//") => rest.find(is_newline).unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => block_comment(rest).ok_or((at, "this comment is never closed".into()))?,
            _ => 0,
        };
        if comment > 0 {
            self.text[at..at + comment].fill(b' ');
            return Ok(comment);
        }
        match c {
            '/' if rest.starts_with("/-") => {
                self.slashdash = Some(at);
                return Ok(2);
            }
            '"' | '#' => {
                let length = string(rest).ok_or((at, "this quoted text is never closed".into()))?;
                // The `kdl` crate checks this only for text that is not raw.
                let after_quotes = rest[..length].trim_start_matches('#').strip_prefix("\"\"\"");
                if c == '#' && after_quotes.is_some_and(|text| !text.starts_with(is_newline)) {
                    self.faults.push((at, "not valid KDL: text in three quotes starts on the next line".into()));
                }
                self.extend_head(length);
                return Ok(length);
            }
            '{' => self.open_brace()?,
            '}' => {
                self.end_head();
                self.open.pop().ok_or((at, "this `}` closes nothing".into()))?;
                self.pieces.push(Piece::Close(at));
                self.in_node = true;
                self.after_children = true;
            }
            ';' => self.end_head(),
            '\\' if !self.continued && !rest[1..].starts_with(|c: char| c != '/' && !c.is_whitespace()) => {
                self.continued = true;
            }
            _ if is_newline(c) => {
                if !std::mem::take(&mut self.continued) && self.slashdash.is_none() {
                    self.end_head();
                }
            }
            _ if c.is_whitespace() => {}
            _ => self.extend_head(c.len_utf8()),
        }
        Ok(c.len_utf8())
    }

    fn open_brace(&mut self) -> Result<(), Fault> {
        if self.open.len() == MAX_DEPTH {
            return Err((self.at, format!("nodes are nested too deep: the limit is {MAX_DEPTH}")));
        }
        let piece = Piece::Open { at: self.at, commented: self.slashdash.take().is_some(), detached: !self.in_node };
        self.end_head();
        self.pieces.push(piece);
        self.open.push(self.at);
        Ok(())
    }

    fn extend_head(&mut self, length: usize) {
        if std::mem::take(&mut self.after_children) {
            self.faults.push((self.at, "not valid KDL: a node ends at its `}`: put a `;` or a new line here".into()));
        }
        let first = self.slashdash.take().unwrap_or(self.at);
        self.head = Some(self.head.as_ref().map_or(first, |head| head.start)..self.at + length);
        self.in_node = true;
        self.continued = false;
    }

    fn end_head(&mut self) {
        if let Some(stray) = self.slashdash.take() {
            self.head = Some(self.head.as_ref().map_or(stray, |head| head.start)..stray + 2);
        }
        self.pieces.extend(self.head.take().map(Piece::Head));
        self.in_node = false;
        self.after_children = false;
    }
}

/// The length of the comment that `text` starts with. Comments nest.
fn block_comment(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut depth = 1;
    let mut at = 2;
    while depth > 0 {
        match bytes.get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(at)
}

/// The characters of a node's line that are not in quotes, with their offsets.
pub(crate) fn unquoted(line: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted_until = 0;
    line.char_indices().filter(move |&(at, c)| {
        if at >= quoted_until && matches!(c, '"' | '#') {
            quoted_until = string(&line[at..]).map_or(line.len(), |length| at + length);
        }
        at >= quoted_until
    })
}

/// The length of the string that `text` starts with, or of its hashes if they start a keyword instead.
fn string(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let hashes = bytes.iter().take_while(|byte| **byte == b'#').count();
    let quotes = match &bytes[hashes..] {
        [b'"', b'"', b'"', ..] => 3,
        [b'"', ..] => 1,
        _ => return Some(hashes),
    };
    let closing = ["\"".repeat(quotes), "#".repeat(hashes)].concat();
    let mut at = closing.len();
    while !bytes.get(at..)?.starts_with(closing.as_bytes()) {
        at += match bytes.get(at)? {
            b'\\' if hashes == 0 => 1 + bytes[at + 1..].iter().take_while(|b| b.is_ascii_whitespace()).count().max(1),
            b'\n' if quotes == 1 => return None,
            _ => 1,
        };
    }
    Some(at + closing.len())
}
