//! The names that files define.

use std::ops::Range;

use fireteam::Library;

use super::outline::Line;
use super::project::File;

/// How many definitions that one extends are looked in.
const MAX_ANCESTORS: usize = 32;

pub(super) struct Symbol<'a> {
    /// The keyword of a definition, such as `query`, or else `key`, `number`, `tag`, `event`, `state`, `character` or `team`.
    pub(super) kind: &'a str,
    pub(super) name: &'a str,
    pub(super) file: &'a File,
    pub(super) range: Range<usize>,
    /// The kind and the name of the definition that it is in.
    owner: (&'a str, &'a str),
}

/// The names that one line defines, each with its kind.
fn defined_by<'a>(file: &'a File, line: &'a Line) -> Vec<(&'a str, Range<usize>)> {
    let outline = &file.outline;
    let parent = outline.ancestors(line.parent).next().map_or("", |parent| outline.word(parent, 0));
    let args = || line.words.iter().skip(1).filter(|word| outline.split_prop(word).is_none()).cloned();
    let all = |kind| args().map(|word| (kind, word)).collect();
    let first = |kind| args().take(1).map(move |word| (kind, word));
    let value = |kind, prop: &str| {
        let word = line.words.iter().find(|word| outline.split_prop(word).is_some_and(|(name, _)| name == prop));
        word.map(|word| (kind, word.start + prop.len() + 1..word.end))
    };
    match (parent, outline.word(line, 0)) {
        (_, "tags" | "grants") => all("tag"),
        ("", "events") => all("event"),
        ("", "stimulus") => first("stimulus").chain(first("event")).collect(),
        ("", "spawn" | "puppet") => first("character").chain(value("team", "team")).collect(),
        ("", kind) if Library::KEYWORDS.contains(&kind) => first(kind).collect(),
        ("blackboard" | "locals", _) => first("key").collect(),
        ("agent", "ability") => value("tag", "tag").or(first("tag").next()).into_iter().collect(),
        (_, "tuning" | "params") => outline.props(line).map(|(name, _)| ("number", name)).collect(),
        (_, "raise" | "threshold") => first("event").collect(),
        (_, "state" | "label" | "role") => first("state").collect(),
        _ => Vec::new(),
    }
}

fn owner_of(file: &File, line: Option<usize>) -> Option<(&str, &str)> {
    let root = file.outline.ancestors(line).last()?;
    Some((file.outline.word(root, 0), file.outline.word(root, 1).trim_matches('"')))
}

/// The symbols that can be meant inside a line of the first file, the likeliest first.
///
/// An agent has the keys and numbers of its own and of those that it extends. A subtree or a query may be any agent's.
pub(super) fn visible(files: &[File], parent: Option<usize>) -> Vec<Symbol<'_>> {
    let mut lineage = Vec::from_iter(owner_of(&files[0], parent));
    while let Some(&(kind, name)) = lineage.last().filter(|_| lineage.len() <= MAX_ANCESTORS) {
        let extended = |File { outline, .. }: &'_ File| {
            let is_it = |line: &&Line| {
                line.parent.is_none() && [0, 1].map(|at| outline.word(line, at).trim_matches('"')) == [kind, name]
            };
            outline.lines.iter().position(|line| is_it(&line))
        };
        let found = files.iter().find_map(|file| Some((&file.outline, extended(file)?)));
        let Some(base) = found.and_then(|(outline, at)| outline.prop(&outline.lines[at], "extends")) else { break };
        lineage.push((kind, base));
    }

    let mut symbols = Vec::new();
    for file in files {
        for (at, line) in file.outline.lines.iter().enumerate() {
            for (kind, range) in defined_by(file, line) {
                let name = file.outline.text[range.clone()].trim_matches('"');
                symbols.push(Symbol { kind, name, file, range, owner: owner_of(file, Some(at)).unwrap_or_default() });
            }
        }
    }
    let is_in_agent = lineage.first().is_some_and(|(kind, _)| *kind == "agent");
    let generation = |symbol: &Symbol<'_>| lineage.iter().position(|owner| *owner == symbol.owner);
    symbols.retain(|symbol| {
        let is_local = ["key", "number"].contains(&symbol.kind);
        !is_local || generation(symbol).is_some() || !is_in_agent && symbol.owner.0 == "agent"
    });
    symbols.sort_by_key(|symbol| generation(symbol).unwrap_or(usize::MAX));
    symbols
}
