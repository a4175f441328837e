//! Completion, hover and go to definition, for one place in a file.

use std::collections::BTreeSet;
use std::ops::Range;

use fireteam::{NodeHelp, SettingHelp};
use serde_json::{Value, json};

use super::outline::{Line, Outline};
use super::project::{File, Workspace};
use super::symbols::{self, Symbol};

/// The nodes whose first argument is another node, with where the schema has that.
const WRAPPERS: [(&str, &str); 4] = [("when", "test"), ("unless", "test"), ("wait-until", "test"), ("service", "task")];
/// A word of what a setting takes, and the kind of symbol that it stands for.
const KINDS: [(&str, &str); 12] = [
    ("key", "key"),
    ("tag", "tag"),
    ("query", "query"),
    ("effect", "effect"),
    ("event", "event"),
    ("stimulus", "stimulus"),
    ("tokens", "tokens"),
    ("script", "script"),
    ("agent", "agent"),
    ("ticket", "ticket"),
    ("character", "character"),
    ("team", "team"),
];
/// The keys that every agent has.
const BUILT_IN_KEYS: [&str; 3] = ["target", "self", "player"];

/// The protocol's numbers for the kinds of thing that are offered.
mod item {
    pub(super) const FUNCTION: u8 = 3;
    pub(super) const VARIABLE: u8 = 6;
    pub(super) const PROPERTY: u8 = 10;
    pub(super) const VALUE: u8 = 12;
    pub(super) const KEYWORD: u8 = 14;
}

/// What the name at the cursor is to its line.
#[derive(Clone, Copy, PartialEq)]
enum Role<'a> {
    Node,
    /// A property's name.
    Property,
    /// The value of the property with this name.
    Value(&'a str),
    /// An argument, with this many before it. It may yet become a property.
    Argument(usize),
}

pub(super) struct Cursor<'a> {
    schema: &'a [NodeHelp],
    workspace: &'a Workspace,
    file: &'a File,
    outline: &'a Outline,
    symbols: Vec<Symbol<'a>>,
    line: Option<&'a Line>,
    parent: Option<usize>,
    name: Range<usize>,
    role: Role<'a>,
    is_quoted: bool,
}

/// What a setting means, takes and defaults to.
fn describe(SettingHelp { help, takes, is_tunable, unit, default, .. }: &SettingHelp) -> String {
    let tunable = if *is_tunable { ", or a `$tuning` number" } else { "" };
    let unit = if unit.is_empty() { String::new() } else { format!(" Unit: {unit}.") };
    let default = match default.as_str() {
        "" => String::new(),
        "required" => " It is required.".to_owned(),
        default => format!(" Default: {default}."),
    };
    format!("{help}. Takes {takes}{tunable}.{unit}{default}")
}

fn node_name(node: &NodeHelp) -> &str {
    node.title.split(' ').next().unwrap_or("")
}

impl<'a> Cursor<'a> {
    /// It is at an offset in the first of the files.
    pub(super) fn new(schema: &'a [NodeHelp], workspace: &'a Workspace, files: &'a [File], offset: usize) -> Self {
        let outline = &*files[0].outline;
        let line = outline.line_at(offset);
        let parent = line.map_or_else(|| outline.parent_at(offset), |line| line.parent);
        let words = line.map_or(&[][..], |line| &line.words);
        let before = &words[..words.partition_point(|word| word.end < offset)];
        let word = words.get(before.len()).filter(|word| word.start <= offset);
        let role = match word.and_then(|word| Some((word.start, outline.split_prop(word)?.0))) {
            _ if before.is_empty() => Role::Node,
            Some((start, name)) if offset <= start + name.len() => Role::Property,
            Some((_, name)) => Role::Value(name),
            None => Role::Argument(before[1..].iter().filter(|word| outline.split_prop(word).is_none()).count()),
        };
        let is_quoted = word.is_some_and(|word| outline.text[word.start..offset].contains('"'));
        let symbols = symbols::visible(files, parent);
        Self {
            schema,
            workspace,
            file: &files[0],
            outline,
            symbols,
            line,
            parent,
            name: outline.name_at(offset),
            role,
            is_quoted,
        }
    }

    fn text(&self) -> &'a str {
        &self.outline.text[self.name.clone()]
    }

    fn word(&self, index: usize) -> &'a str {
        self.line.map_or("", |line| self.outline.word(line, index))
    }

    /// Where the schema has the nodes that can stand here.
    fn places(&self) -> Vec<&'a str> {
        let path = Vec::from_iter(self.outline.ancestors(self.parent).map(|line| self.outline.word(line, 0)));
        match path[..] {
            [] => vec!["top"],
            ["query"] => vec!["generator", "measure"],
            [parent @ ("locals" | "roles"), ..] => vec![parent],
            [.., "brain", "agent"] | [.., "tree" | "script"] => vec!["branch", "task"],
            [parent, ..] => vec![parent],
        }
    }

    fn nodes_in(&self, places: &[&str]) -> Vec<&'a NodeHelp> {
        self.schema.iter().filter(|node| places.contains(&node.within)).collect()
    }

    /// The place in the schema of the node that the line's first argument names, for a line such as `when near`.
    fn wrapped_place(&self) -> Option<&'static str> {
        WRAPPERS.iter().find(|(name, _)| *name == self.word(0)).map(|(_, place)| *place)
    }

    /// The schema of the line's node, and of any that it wraps.
    fn nodes(&self) -> [Vec<&'a NodeHelp>; 2] {
        let named = |places: &[&str], name: &str| {
            let mut nodes = self.nodes_in(places);
            nodes.retain(|node| node_name(node) == name);
            nodes
        };
        let mut wrapped = named(self.wrapped_place().as_slice(), self.word(1));
        if wrapped.is_empty() {
            wrapped = named(self.wrapped_place().as_slice(), "KEY");
        }
        [named(&self.places(), self.word(0)), wrapped]
    }

    fn settings(&self) -> Vec<&'a SettingHelp> {
        self.nodes().concat().into_iter().flat_map(|node| &node.settings).collect()
    }

    /// The setting whose name or value the cursor is at.
    fn setting(&self) -> Option<&'a SettingHelp> {
        let [own, wrapped] = self.nodes();
        let (node, index) = match self.role {
            Role::Node => return None,
            Role::Property => return self.settings().into_iter().find(|setting| setting.name == self.text()),
            Role::Value(name) => return self.settings().into_iter().find(|setting| setting.name == name),
            Role::Argument(index) if self.wrapped_place().is_some() => (*wrapped.first()?, index.checked_sub(1)?),
            Role::Argument(index) => (*own.first()?, index),
        };
        node.settings.iter().filter(|setting| setting.default == "required").nth(index)
    }

    /// The kinds of symbol that can be written here. Where that is not known, there are none.
    fn kinds(&self) -> Vec<&'a str> {
        let is_in_brain = self.places().iter().any(|place| ["branch", "measure", "roles"].contains(place));
        match (self.role, self.word(0)) {
            _ if self.text().starts_with('$') => vec!["number"],
            (Role::Node, _) => {
                if is_in_brain {
                    vec!["action"]
                } else {
                    Vec::new()
                }
            }
            (Role::Property, "run" | "tuning") => vec!["number"],
            (Role::Property, _) => Vec::new(),
            _ if self.is_quoted && is_in_brain => vec!["key", "tag", "tokens", "stimulus"],
            (Role::Value("extends"), kind) => vec![kind],
            (Role::Value("projectile"), _) => vec!["projectile"],
            (Role::Value("effect"), _) => vec!["effect"],
            (Role::Argument(0), "run") => vec!["tree"],
            (Role::Argument(0), "goto" | "replace") => vec!["state"],
            (Role::Argument(0), "when" | "unless" | "wait-until") => vec!["key"],
            (Role::Argument(0), "set" | "add" | "multiply") if !is_in_brain && self.setting().is_none() => {
                vec!["number"]
            }
            (Role::Argument(_), "tags" | "needs" | "grants" | "blocked-by" | "ignores" | "friends-have") => vec!["tag"],
            (Role::Argument(_), "upgrade" | "upgrades") => vec!["upgrade"],
            (Role::Argument(_), "ignore") => vec!["event"],
            (Role::Argument(0), _) if self.places() == ["at"] && self.setting().is_none() => vec!["character"],
            _ => {
                let takes = self.setting().map_or("", |setting| &setting.takes);
                let is_taken = |word: &str| takes.split([' ', ',']).any(|own| own == word);
                KINDS.iter().filter(|(word, _)| is_taken(word)).map(|(_, kind)| *kind).collect()
            }
        }
    }

    /// The symbol that the name at the cursor stands for.
    fn symbol(&self) -> Option<&Symbol<'a>> {
        let kinds = self.kinds();
        let is_anything = kinds.is_empty() && matches!(self.role, Role::Value(_) | Role::Argument(_));
        let fitting = || self.symbols.iter().filter(|symbol| is_anything || kinds.contains(&symbol.kind));
        let name = self.text().trim_start_matches('$');
        // A tag stands for those under it, and `leader.health` is a key of another's.
        let is_under = |symbol: &&Symbol<'_>| {
            symbol.kind == "tag" && symbol.name.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'))
        };
        let last = name.rsplit('.').next();
        fitting()
            .find(|symbol| symbol.name == name)
            .or_else(|| fitting().find(is_under))
            .or_else(|| fitting().find(|symbol| Some(symbol.name) == last))
    }

    pub(super) fn definition(&self) -> Value {
        if self.parent.is_none() && self.word(0) == "include" {
            return json!({ "uri": self.workspace.uri(&self.file.named(self.word(1)), false), "range": self.outline.range(0..0) });
        }
        let Some(Symbol { file, range, .. }) = self.symbol() else { return Value::Null };
        json!({ "uri": self.workspace.uri(&file.path, file.is_preset), "range": file.outline.range(range.clone()) })
    }

    pub(super) fn hover(&self) -> Value {
        let [own, wrapped] = self.nodes();
        let nodes = match self.role {
            Role::Node => own,
            _ if self.is_quoted => self.nodes_in(&["expression"]),
            Role::Argument(0) => wrapped,
            _ => Vec::new(),
        };
        let mut paragraphs = Vec::new();
        if let Some(node) = nodes.iter().find(|node| node_name(node) == self.text()) {
            paragraphs.push(format!("**{}** {}.", node_name(node), node.help));
            paragraphs
                .extend(node.settings.iter().map(|setting| format!("- `{}`: {}", setting.name, describe(setting))));
        }
        paragraphs.extend(self.setting().map(|setting| format!("**{}**: {}", setting.name, describe(setting))));
        if let Some(Symbol { file, range, .. }) = self.symbol() {
            // An indented block is code whatever it holds.
            let row = file.outline.row_of(range.start);
            let name = file.path.file_name().unwrap_or_default().to_string_lossy();
            paragraphs.push(format!(
                "Defined by:\n\n    // {}:{}\n    {:.200}",
                fireteam_kdl::printable(&name),
                row + 1,
                file.outline.row(row).1.trim()
            ));
        }
        if paragraphs.is_empty() || self.name.is_empty() || self.outline.is_in_comment(self.name.start) {
            return Value::Null;
        }
        json!({ "contents": { "kind": "markdown", "value": paragraphs.join("\n\n") }, "range": self.outline.range(self.name.clone()) })
    }

    pub(super) fn complete(&self) -> Value {
        let mut labels = BTreeSet::new();
        let mut items = Vec::new();
        let range = self.outline.range(self.name.clone());
        for (label, kind, detail) in self.offers().into_iter().filter(|_| !self.outline.is_in_comment(self.name.start))
        {
            if labels.insert(label.clone()) {
                let order = format!("{:05}", items.len());
                items.push(json!({ "label": label, "kind": kind, "detail": detail, "sortText": order, "textEdit": { "range": range, "newText": label } }));
            }
        }
        items.into()
    }

    /// All that can be written here, each with its kind and a line of help.
    fn offers(&self) -> Vec<(String, u8, String)> {
        let mut offers = Vec::new();
        let kinds = self.kinds();
        let setting = self.setting().filter(|_| self.role != Role::Property);
        let is_number = self.text().starts_with('$');
        let is_expression = self.is_quoted && kinds.contains(&"key");

        let (places, kind) = match self.role {
            _ if is_number => (Vec::new(), item::KEYWORD),
            _ if is_expression => (vec!["expression"], item::FUNCTION),
            Role::Node => (self.places(), item::KEYWORD),
            Role::Argument(0) => (Vec::from_iter(self.wrapped_place()), item::KEYWORD),
            _ => (Vec::new(), item::KEYWORD),
        };
        let nodes = self.nodes_in(&places).into_iter().filter(|node| node.title != "KEY");
        offers.extend(nodes.map(|node| (node_name(node).to_owned(), kind, node.help.clone())));

        if let Some(SettingHelp { takes, help, .. }) = setting.filter(|_| !is_number && !is_expression) {
            let words = if takes == "a switch" { "`#true` `#false`" } else { takes };
            let keywords = words.split('`').skip(1).step_by(2).filter(|word| !word.contains(' '));
            offers.extend(keywords.map(|word| (word.to_owned(), item::VALUE, help.clone())));
        }
        if kinds.contains(&"key") {
            offers.extend(BUILT_IN_KEYS.map(|key| (key.to_owned(), item::VARIABLE, "key".to_owned())));
        }
        let takes_numbers = is_number || is_expression || setting.is_some_and(|setting| setting.is_tunable);
        for symbol in
            self.symbols.iter().filter(|symbol| !std::ptr::eq(symbol.file, self.file) || symbol.range != self.name)
        {
            if symbol.kind == "number" && takes_numbers {
                offers.push((format!("${}", symbol.name), item::VARIABLE, "tuning number".to_owned()));
            } else if kinds.contains(&symbol.kind) {
                offers.push((symbol.name.to_owned(), item::VARIABLE, symbol.kind.to_owned()));
            } else if symbol.kind == "number" && self.word(0) == "tuning" && matches!(self.role, Role::Argument(_)) {
                offers.push((format!("{}=", symbol.name), item::PROPERTY, "inherited tuning number".to_owned()));
            }
        }
        if matches!(self.role, Role::Argument(_) | Role::Property) && !is_number && !self.is_quoted {
            let is_given = |name: &str| self.line.is_some_and(|line| self.outline.prop(line, name).is_some());
            let equals = if self.role == Role::Property { "" } else { "=" };
            let left =
                self.settings().into_iter().filter(|setting| setting.default != "required" && !is_given(&setting.name));
            offers.extend(left.map(|setting| (format!("{}{equals}", setting.name), item::PROPERTY, describe(setting))));
            if self.parent.is_none() && fireteam::Library::KEYWORDS.contains(&self.word(0)) {
                offers.push((
                    format!("extends{equals}"),
                    item::PROPERTY,
                    "the definition that it starts from".to_owned(),
                ));
            }
        }
        offers
    }
}

#[test]
fn every_place_in_a_file_that_is_cut_short_anywhere_gets_an_answer() {
    let schema = [fireteam::Library::schema(), fireteam_sim::Scene::schema()].concat();
    let text = "agent é extends=é { /* 👀 */ tuning a=1 \\\r\n \"b\"=2; brain { when \"$a > \\\" x\" { run ; } } } } {{ // ß\n=\nspawn x is=é";
    let mut answers = 0;
    for (end, _) in text.char_indices() {
        let file = File { path: "a.kdl".into(), is_preset: false, outline: Outline::new(&text[..end]).into() };
        let files = [file];
        let workspace = Workspace::default();
        for (row, column) in (0..4).flat_map(|row| (0..60).map(move |column| (row, column))) {
            let cursor = Cursor::new(&schema, &workspace, &files, files[0].outline.offset(row, column));
            answers += usize::from(!cursor.hover().is_null())
                + usize::from(!cursor.definition().is_null())
                + cursor.offers().len().min(1);
        }
    }
    assert!(answers > 10_000);
}
