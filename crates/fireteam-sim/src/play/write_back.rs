//! Puts sliders' values in the files that they belong in, and changes nothing else there.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use fireteam_kdl::{Entry, Node, Report, Source, Value};

use super::{Stage, word};
use crate::Scene;

/// A file as it was read, and as it should be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rewrite {
    /// The scene's file, or one that it includes.
    pub path: PathBuf,
    /// Do not write it unless it still has these bytes.
    pub before: Vec<u8>,
    /// The bytes to write.
    pub after: Vec<u8>,
    /// For a preset, the new agent that has the numbers.
    pub variant: Option<String>,
}

/// A file that is being changed.
struct Draft {
    bytes: Vec<u8>,
    source: Arc<Source>,
    nodes: Vec<Node>,
}

impl Draft {
    fn new(bytes: Vec<u8>) -> Option<Self> {
        let source = Source::new("", &bytes).ok()?;
        let report = Report::default();
        let nodes = fireteam_kdl::parse(&source, &report);
        report.is_clean().then_some(Self { bytes, source, nodes })
    }

    fn agent(&self, name: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.name == "agent" && node.title() == Some(name))
    }

    /// The file with some ASCII `old` at an offset replaced.
    fn with(&self, at: usize, old: &str, new: &str) -> Option<Self> {
        let is_there = !old.is_empty() && old.is_ascii() && self.source.text()[at..].starts_with(old);
        Self::new(self.source.splice(&self.bytes, at..at + old.len(), new)).filter(|_| is_there)
    }

    fn with_value(&self, entry: &Entry, value: &str) -> Option<Self> {
        let text = self.source.text();
        let after_equals = text[entry.place.offset()..].split_once('=')?.1.trim_start();
        let old = after_equals.split(|c: char| c.is_whitespace() || ";{}/\\".contains(c)).next()?;
        self.with(text.len() - after_equals.len(), old, value)
    }

    fn with_number(&self, agent: &str, number: &str, value: f32) -> Option<Self> {
        let node = self.agent(agent)?;
        let setting = format!("{}={value}", word(number));
        let text = self.source.text();
        let last_entry = node.args.iter().chain(&node.props).map(|entry| entry.place.offset()).max()?;
        let draft = match (
            node.children.iter().find(|child| child.name == "tuning"),
            text[last_entry..node.span().end].find('{'),
        ) {
            (Some(tuning), _) => match tuning.prop(number) {
                Some(entry) => self.with_value(entry, &value.to_string())?,
                None => self.with(tuning.span().start, "tuning", &format!("tuning {setting}"))?,
            },
            (None, Some(brace)) => {
                let at = last_entry + brace;
                let is_line_end = text[at + 1..].trim_start_matches([' ', '\t']).starts_with('\n');
                self.with(
                    at,
                    "{",
                    &if is_line_end { format!("{{\n    tuning {setting}") } else { format!("{{ tuning {setting};") },
                )?
            }
            (None, None) => {
                let at = text[..node.span().end].trim_end().len() - 1;
                let last = text.get(at..=at)?;
                self.with(at, last, &format!("{last} {{ tuning {setting} }}"))?
            }
        };
        let written = draft.agent(agent)?.children.iter().find(|child| child.name == "tuning")?.prop(number)?;
        matches!(written.value, Value::Number(written) if written as f32 == value).then_some(draft)
    }

    /// The scene with a new agent that extends a preset, and that its spawns of that preset now are.
    fn with_variant(mut self, preset: &str, variant: &str) -> Option<Self> {
        let first = self.nodes.iter().find(|node| ["spawn", "puppet"].contains(&node.name.as_str()))?;
        self = self.with(
            first.span().start,
            &first.name,
            &format!("agent {variant} extends={preset} {{\n}}\n\n{}", first.name),
        )?;
        let uses_preset = |entry: &&Entry| entry.as_text() == Some(preset);
        while let Some(entry) =
            self.nodes.iter().filter(|node| node.name == "spawn").filter_map(|node| node.prop("is")).find(uses_preset)
        {
            self = self.with_value(entry, variant)?;
        }
        Some(self)
    }
}

impl Stage {
    /// The change that gives a kind of agent these tuning numbers. A preset is no file of the scene's, so the scene gains an agent that
    /// extends it, and spawns that instead.
    pub fn write_back(&self, definition: &str, numbers: &BTreeMap<String, f32>) -> Result<Rewrite, String> {
        let defines = |(_, bytes): &&(PathBuf, Vec<u8>)| {
            Draft::new(bytes.clone()).is_some_and(|draft| draft.agent(definition).is_some())
        };
        let own = self.files.iter().find(defines);
        let (path, before) = own
            .or(self.files.first())
            .ok_or("a built-in scene has no file: start one of your own with `fireteam new`")?;

        let mut agent = definition.to_owned();
        let mut draft = Draft::new(before.clone());
        if own.is_none() {
            while self.scene.library.tuning(&agent).is_ok() {
                agent.insert_str(0, "my-");
            }
            draft = draft.and_then(|draft| draft.with_variant(definition, &agent));
        }
        for (number, value) in numbers {
            draft = draft.and_then(|draft| draft.with_number(&agent, number, *value));
        }
        let draft = draft
            .ok_or_else(|| format!("{}: give `{definition}` a plain `tuning` line, and try again", path.display()))?;
        let scene = &self.files[0];
        let scene_text = fireteam_kdl::decode(if *path == scene.0 { &draft.bytes } else { &scene.1 });
        Scene::check(&scene.0, &scene_text, &|other| (other == path).then(|| draft.bytes.clone())).map_err(
            |error| format!("Nothing was written, since it would not load: {}", error.diagnostics()[0].message()),
        )?;
        Ok(Rewrite {
            path: path.clone(),
            before: before.clone(),
            after: draft.bytes,
            variant: own.is_none().then_some(agent),
        })
    }
}
