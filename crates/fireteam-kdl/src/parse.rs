//! Text to nodes: the outline gives the shape, and the `kdl` crate reads each node's line.

use std::ops::Range;
use std::sync::Arc;

use kdl::{KdlNode, KdlValue};

use crate::outline::{Piece, outline};
use crate::{Entry, Node, Place, Report, Source, Value};

/// How long one node may be, without its children.
const MAX_HEAD_BYTES: usize = 16 << 10;

/// The nodes of a file. One with a syntax error is reported and left out.
pub fn parse(source: &Arc<Source>, report: &Report) -> Vec<Node> {
    match outline(source.text()) {
        Ok(outline) => Parser { source, report, text: &outline.text }.nodes(&mut outline.pieces.into_iter()).0,
        Err((at, message)) => {
            report.error(&Place::new(source, at), message);
            Vec::new()
        }
    }
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    report: &'a Report,
    text: &'a str,
}

impl Parser<'_> {
    /// The nodes up to the closing brace, and the offset after it.
    fn nodes(&self, pieces: &mut impl Iterator<Item = Piece>) -> (Vec<Node>, usize) {
        let mut nodes: Vec<Node> = Vec::new();
        // Whether the last head became the last node, and whether it has had its braces.
        let (mut kept, mut has_children) = (false, false);
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Head(range) => {
                    let node = self.head(range);
                    (kept, has_children) = (node.is_some(), false);
                    nodes.extend(node);
                }
                Piece::Open { at, commented, detached } => {
                    let (children, end) = self.nodes(pieces);
                    if commented {
                        continue;
                    }
                    if detached || std::mem::replace(&mut has_children, true) {
                        self.error(at, "this `{` belongs to no node: put it on the same line as its node");
                    } else if let Some(node) = nodes.last_mut().filter(|_| kept) {
                        (node.children, node.end) = (children, end);
                    }
                }
                Piece::Close(at) => return (nodes, at + 1),
            }
        }
        (nodes, self.text.len())
    }

    fn head(&self, range: Range<usize>) -> Option<Node> {
        let line = &self.text[range.clone()];
        if line.starts_with("/-") && line.len() > 2 {
            return None;
        }
        if line.len() > MAX_HEAD_BYTES {
            self.error(range.start, format!("this node is longer than the limit of {} KiB", MAX_HEAD_BYTES >> 10));
            return None;
        }
        if let Some(at) = curly_quote(line) {
            self.error(range.start + at, "this is a curly quote, as from a word processor: write `\"`");
            return None;
        }
        let parsed = KdlNode::parse(line).inspect_err(|error| self.syntax_error(range.start, line, error)).ok()?;
        let mut node = Node {
            name: parsed.name().value().to_owned(),
            place: Place::new(self.source, range.start),
            args: Vec::new(),
            props: Vec::new(),
            children: Vec::new(),
            end: range.end,
        };
        for entry in parsed.entries() {
            let place = Place::new(self.source, range.start + entry.span().offset());
            let value = match entry.value() {
                KdlValue::Null => Value::Null,
                KdlValue::Bool(value) => Value::Bool(*value),
                KdlValue::Integer(value) => Value::Number(*value as f64),
                KdlValue::Float(value) => Value::Number(*value),
                KdlValue::String(value) => Value::Text(value.clone()),
            };
            match entry.name().map(|name| name.value()) {
                None => node.args.push(Entry { name: node.name.clone(), value, place }),
                Some(name) if node.prop(name).is_some() => {
                    self.report.error(&place, format!("`{name}` is given twice"))
                }
                Some(name) => node.props.push(Entry { name: name.to_owned(), value, place }),
            }
        }
        Some(node)
    }

    fn syntax_error(&self, start: usize, line: &str, error: &kdl::KdlError) {
        let first = error.diagnostics.first();
        let cause = usual_slip(line).or_else(|| first?.message.clone()).unwrap_or("cannot read this node".into());
        self.error(start + first.map_or(0, |first| first.span.offset()), format!("not valid KDL: {cause}"));
    }

    fn error(&self, at: usize, message: impl Into<String>) {
        self.report.error(&Place::new(self.source, at), message);
    }
}

/// One that stands outside any real quotes, where KDL would take it for a letter.
fn curly_quote(line: &str) -> Option<usize> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    line.find(|c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        !is_quoted && "“”„‘’«»".contains(c)
    })
}

/// Advice for a line that did not parse, if it shows a common mistake.
fn usual_slip(line: &str) -> Option<String> {
    if line.starts_with('#') {
        return Some("a comment starts with `//`".into());
    }
    if line.contains('\\') {
        return Some("write a path in quotes, with `/` in place of `\\`".into());
    }
    line.split([' ', '\t', '=']).find_map(|word| {
        let numeric = word.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit());
        match word {
            "true" | "false" | "null" => Some(format!("write `#{word}`")),
            _ if word.starts_with('#') && ["#true", "#false", "#null"].contains(&&*word.to_lowercase()) => {
                Some(format!("write `{}`", word.to_lowercase())).filter(|_| word != word.to_lowercase())
            }
            "nan" | "inf" | "-inf" => Some(format!("`{word}` is not a finite number")),
            _ if numeric && word.ends_with(',') => Some("separate numbers with spaces, not commas".into()),
            _ if numeric && word.contains(',') => Some(format!("`{word}` is not a number: use a decimal point")),
            _ if numeric => Some(format!("`{word}` is not a number: write it like 0.5, with no unit, or quote it"))
                .filter(|_| KdlNode::parse(&format!("n {word}")).is_err()),
            _ if word.contains('/') && !word.contains('"') => Some(format!("put `{word}` in quotes")),
            _ => None,
        }
    })
}
