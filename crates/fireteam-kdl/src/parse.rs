//! Text to nodes: the outline gives the shape, and the `kdl` crate reads each node's line that is not `plain`.

use std::ops::Range;
use std::sync::Arc;

use kdl::{KdlIdentifier, KdlNode, KdlValue};

use crate::outline::{Piece, outline, unquoted};
use crate::plain::{self, RawEntry};
use crate::slips::{stray_character, usual_slip};
use crate::{Entry, NOT_UTF8, Node, Place, Report, Source, Value};

/// How long one node may be, without its children.
const MAX_HEAD_BYTES: usize = 16 << 10;

/// The nodes of a file. One with a syntax error is reported and left out.
pub fn parse(source: &Arc<Source>, report: &Report) -> Vec<Node> {
    match outline(source.text()) {
        Ok(outline) => {
            let parser = Parser { source, report, text: &outline.text, is_commented: false };
            for (at, message) in outline.faults {
                parser.error(at, message);
            }
            parser.nodes(&mut outline.pieces.into_iter(), None).0
        }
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
    /// Whether these nodes are under a `/-`, so that only their syntax matters.
    is_commented: bool,
}

impl Parser<'_> {
    /// The nodes up to the closing brace, and the offset after it.
    fn nodes(&self, pieces: &mut impl Iterator<Item = Piece>, parent: Option<&Place>) -> (Vec<Node>, usize) {
        let mut nodes: Vec<Node> = Vec::new();
        // Whether the last head became the last node, and whether it has had its braces.
        let mut kept = false;
        let mut has_children = false;
        let mut is_head_commented = false;
        while let Some(piece) = pieces.next().filter(|_| !self.report.is_full()) {
            match piece {
                Piece::Head(range) => {
                    is_head_commented = range.len() > 2 && self.text[range.clone()].starts_with("/-");
                    let node = if is_head_commented { None } else { self.head(range.clone()) };
                    kept = node.is_some();
                    if !kept && !is_head_commented && !self.is_commented {
                        self.report.note_unread(|unread| {
                            unread.add_text(&self.text[range]);
                            unread.add_parent(parent);
                        });
                    }
                    has_children = false;
                    nodes.extend(node);
                }
                Piece::Open { at, commented, detached } => {
                    let is_commented = self.is_commented || commented || is_head_commented;
                    let owner = nodes.last().filter(|_| kept).map(|node| &node.place);
                    let (children, end) = Self { is_commented, ..*self }.nodes(pieces, owner);
                    if commented {
                        continue;
                    }
                    if detached || std::mem::replace(&mut has_children, true) {
                        self.error(at, "this `{` belongs to no node: put it on the same line as its node");
                        self.report.note_unread(|unread| unread.add_parent(owner));
                    } else if let Some(node) = nodes.last_mut().filter(|_| kept) {
                        node.children = children;
                        node.end = end;
                        continue;
                    }
                    if !is_commented {
                        self.report.note_unread(|unread| children.iter().for_each(|child| unread.add_node(child)));
                    }
                }
                Piece::Close(at) => return (nodes, at + 1),
            }
        }
        (nodes, self.text.len())
    }

    fn head(&self, range: Range<usize>) -> Option<Node> {
        let line = &self.text[range.clone()];
        if line.len() > MAX_HEAD_BYTES {
            self.error(range.start, format!("this node is longer than the limit of {} KiB", MAX_HEAD_BYTES >> 10));
            return None;
        }
        let (name, entries) = plain::read(line).or_else(|| self.read_line(line, range.start))?;
        let mut node = Node {
            name,
            place: Place::new(self.source, range.start),
            args: Vec::new(),
            props: Vec::new(),
            children: Vec::new(),
            end: range.end,
        };
        for (at, name, value) in entries {
            let place = Place::new(self.source, range.start + at);
            match name {
                None => node.args.push(Entry { name: node.name.clone(), value, place }),
                Some(name) if node.prop(&name).is_some() => {
                    self.report.error(&place, format!("`{name}` is given twice"))
                }
                Some(name) => node.props.push(Entry { name, value, place }),
            }
        }
        Some(node)
    }

    /// The name and the entries of any line, which is at `start` in the file.
    fn read_line(&self, line: &str, start: usize) -> Option<(String, Vec<RawEntry>)> {
        if let Some((at, cause)) = self.bad_character(line) {
            self.error(start + at, cause);
            return None;
        }
        let spaced = SpacedLine::new(line);
        let offset = |in_spaced: usize| start + spaced.original_offset(in_spaced);
        let parsed = KdlNode::parse(&spaced.text).inspect_err(|error| self.syntax_error(offset, line, error)).ok()?;
        self.refuse_annotation(parsed.ty(), start);
        parsed.entries().iter().for_each(|entry| self.refuse_annotation(entry.ty(), offset(entry.span().offset())));
        Some(raw_node(&parsed, |at| spaced.original_offset(at)))
    }

    /// The offset of a character that cannot be in a node's line, and why not.
    fn bad_character(&self, line: &str) -> Option<(usize, &'static str)> {
        let lost = line.find(char::REPLACEMENT_CHARACTER).filter(|_| self.source.is_lossy && !self.is_commented);
        lost.map(|at| (at, NOT_UTF8)).or_else(|| stray_character(line))
    }

    /// No setting reads a type annotation, and to ignore `(cm)` would give a length a hundred times too long.
    fn refuse_annotation(&self, annotation: Option<&KdlIdentifier>, at: usize) {
        if let Some(name) = annotation.map(KdlIdentifier::value).filter(|_| !self.is_commented) {
            let advice = "remove it, and give numbers in metres, seconds and degrees";
            self.error(at, format!("the type annotation `({name:.40})` is not read: {advice}"));
        }
    }

    /// `offset` gives the place in the file for one in the error.
    fn syntax_error(&self, offset: impl Fn(usize) -> usize, line: &str, error: &kdl::KdlError) {
        let first = error.diagnostics.first();
        let cause = usual_slip(line).or_else(|| first?.message.clone()).unwrap_or("cannot read this node".into());
        self.error(offset(first.map_or(0, |first| first.span.offset())), format!("not valid KDL: {cause}"));
    }

    fn error(&self, at: usize, message: impl Into<String>) {
        self.report.error(&Place::new(self.source, at), message);
    }
}

/// A node's name and entries. `offset` gives the place in its line for one in the parsed text.
pub(crate) fn raw_node(parsed: &KdlNode, offset: impl Fn(usize) -> usize) -> (String, Vec<RawEntry>) {
    let entries = parsed.entries().iter().map(|entry| {
        let value = match entry.value() {
            KdlValue::Null => Value::Null,
            KdlValue::Bool(value) => Value::Bool(*value),
            KdlValue::Integer(value) => Value::Number(*value as f64),
            KdlValue::Float(value) => Value::Number(*value),
            KdlValue::String(value) => Value::Text(value.clone()),
        };
        (offset(entry.span().offset()), entry.name().map(|name| name.value().to_owned()), value)
    });
    (parsed.name().value().to_owned(), entries.collect())
}

/// A node's line with a space before each `/-`. KDL needs none there, but the `kdl` crate does.
struct SpacedLine {
    text: String,
    /// Where in `text` the added spaces are, in order.
    added: Vec<usize>,
}

impl SpacedLine {
    fn new(line: &str) -> Self {
        let mut spaced = Self { text: String::with_capacity(line.len()), added: Vec::new() };
        let mut copied = 0;
        for (at, _) in unquoted(line).filter(|(at, _)| *at > 0 && line[*at..].starts_with("/-")) {
            spaced.text.push_str(&line[copied..at]);
            spaced.added.push(spaced.text.len());
            spaced.text.push(' ');
            copied = at;
        }
        spaced.text.push_str(&line[copied..]);
        spaced
    }

    fn original_offset(&self, offset: usize) -> usize {
        offset - self.added.partition_point(|added| *added < offset)
    }
}
