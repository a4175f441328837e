//! A scene's library: the presets, its own definitions, and the files that it includes.

use std::collections::BTreeSet;
use std::sync::Arc;

use fireteam::{Library, LoadError};
use fireteam_kdl::{MAX_BYTES, Node, Report, Source, read_file};

use super::Reader;

const MAX_INCLUDES: usize = 256;

pub(super) struct Agents {
    pub(super) names: BTreeSet<String>,
    /// Whether every file could be read.
    is_complete: bool,
}

impl Agents {
    /// A name that is like no other may be in a file that could not be read, and that has its own error.
    pub(super) fn surely_lacks(&self, name: &str) -> bool {
        let is_typo = || fireteam_kdl::nearest(name, self.names.iter().map(String::as_str)).is_some();
        !self.names.contains(name) && (self.is_complete || is_typo())
    }
}

impl Reader<'_> {
    /// The library, and its agents' names. Those are known even if it has errors, so that spawns can still be checked.
    pub(super) fn library(&mut self, source: &Arc<Source>) -> (Result<Library, LoadError>, Agents) {
        let mut is_complete = true;
        let own = self.nodes.iter().filter(|node| Library::KEYWORDS.contains(&node.name.as_str()));
        let mut texts = vec![(source.name().to_owned(), source.keeping(own.map(|node| node.span())).into_bytes())];
        for (index, mut fields) in self.all(&["include"]).into_iter().enumerate() {
            let Some(path) = self.path(&mut fields) else { continue };
            let name = path.display().to_string();
            let bytes = match index {
                ..MAX_INCLUDES => self.purpose.unsaved(&path).map_or_else(|| read_file(&path, MAX_BYTES as u64), Ok),
                _ => Err(format!("a scene can include at most {MAX_INCLUDES} files")),
            };
            match bytes {
                Ok(bytes) => texts.push((name, bytes)),
                Err(message) => {
                    self.report.error(&fields.node.place, format!("{name}: {message}"));
                    is_complete = false;
                }
            }
        }

        // Reading the presets would take nearly all of a fuzzer's time.
        let presets = || if cfg!(fuzzing) { Library::builder() } else { Library::builder().presets() };
        let names = |library: &Library| library.agents().map(str::to_owned).collect::<BTreeSet<_>>();
        let library = texts.iter().fold(presets(), |builder, (name, text)| builder.source(name, text)).build();
        let agents = library.as_ref().map(names).unwrap_or_else(|_| {
            let sources = texts[1..].iter().filter_map(|(name, text)| Source::new(name, text).ok());
            let syntax = Report::default();
            let included: Vec<Node> = sources.flat_map(|source| fireteam_kdl::parse(&source, &syntax)).collect();
            is_complete &= syntax.is_clean();
            let nodes = self.nodes.iter().copied().chain(&included);
            let written = nodes.filter(|node| node.name == "agent").filter_map(Node::title).map(str::to_owned);
            presets().build().iter().flat_map(names).chain(written).collect()
        });
        (library, Agents { names: agents, is_complete })
    }
}
