//! The files that an editor has open, and the scenes that they are parts of.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use fireteam::{Diagnostic, Library};
use fireteam_kdl::{MAX_BYTES, decode, read_file};
use fireteam_sim::Scene;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::outline::Outline;

/// A scene that includes a file is looked for in its folder and so many above, among so many KDL files of each.
const FOLDERS_UP: usize = 2;
const MAX_NEIGHBOURS: usize = 200;
/// How many of a scene's includes are read.
const MAX_INCLUDES: usize = 256;
/// The characters that are escaped in a file's address.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');

#[derive(Clone)]
pub(super) struct File {
    pub(super) path: PathBuf,
    pub(super) is_preset: bool,
    pub(super) outline: Rc<Outline>,
}

#[derive(Default)]
pub(super) struct Workspace {
    /// Each with its address, as the editor writes that.
    open: BTreeMap<PathBuf, (String, Rc<Outline>)>,
    /// Copies of the presets, for the editor to open.
    presets: OnceCell<Option<TempDir>>,
}

/// The same for any two paths to one file.
fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn path_of(uri: &str) -> PathBuf {
    let path = percent_decode_str(uri.strip_prefix("file://").unwrap_or(uri)).decode_utf8_lossy();
    match path.strip_prefix('/') {
        // An address has a slash before a drive's letter, and none before the name of a server.
        Some(from_drive) if cfg!(windows) => real(Path::new(from_drive)),
        None if cfg!(windows) && uri.starts_with("file://") => real(Path::new(&format!("//{path}"))),
        _ => real(Path::new(&*path)),
    }
}

impl File {
    /// The file that a line of this one names, such as an `include`.
    pub(super) fn named(&self, word: &str) -> PathBuf {
        real(&self.path.parent().unwrap_or(Path::new("")).join(word.trim_matches(['"', '#']).replace("\\\\", "/")))
    }

    fn includes(&self) -> impl Iterator<Item = PathBuf> {
        let Self { outline, .. } = self;
        let lines = outline.lines.iter().filter(|line| line.parent.is_none() && outline.word(line, 0) == "include");
        lines.take(MAX_INCLUDES).map(|line| self.named(outline.word(line, 1)))
    }

    fn diagnostic(&self, found: &Diagnostic) -> Value {
        let Self { outline, .. } = self;
        let is_own = real(Path::new(found.file())) == self.path;
        let (row_start, row) = outline.row(found.line().filter(|_| is_own).unwrap_or(1) - 1);
        let column = found.column().filter(|_| is_own).unwrap_or(1) - 1;
        let start = row.char_indices().nth(column).map_or(row.len(), |(at, _)| at);
        let length = row[start..].find(|c: char| c.is_whitespace() || ";{}".contains(c)).unwrap_or(row.len() - start);
        let message = if is_own {
            found.message().to_owned()
        } else {
            format!("{}:{}: {}", found.file(), found.line().unwrap_or(1), found.message())
        };
        let range = outline.range(row_start + start..row_start + start + length);
        json!({ "range": range, "severity": 1, "source": "fireteam", "message": message })
    }
}

impl Workspace {
    pub(super) fn open(&mut self, uri: &str, text: &str) {
        self.open.insert(path_of(uri), (uri.to_owned(), Outline::new(text).into()));
    }

    pub(super) fn close(&mut self, uri: &str) {
        self.open.retain(|_, (own, _)| own != uri);
    }

    /// An address by which the editor can open a file.
    pub(super) fn uri(&self, path: &Path, is_preset: bool) -> String {
        if let Some((uri, _)) = self.open.get(path) {
            return uri.clone();
        }
        let copies = is_preset.then(|| self.presets.get_or_init(copy_presets).as_ref()).flatten();
        let path = copies.map_or(path.to_owned(), |copies| copies.path().join(path));
        let path = path.to_string_lossy().replace('\\', "/");
        match path.strip_prefix("//?/UNC/") {
            Some(on_server) => format!("file://{}", utf8_percent_encode(on_server, ESCAPED)),
            None => format!("file:///{}", utf8_percent_encode(path.trim_start_matches(['/', '?']), ESCAPED)),
        }
    }

    /// A file as the editor has it, or else as it is saved.
    fn file(&self, path: &Path) -> Option<File> {
        let saved = || Some(Outline::new(&decode(&read_file(path, MAX_BYTES as u64).ok()?)).into());
        let outline =
            self.open.get(path).map(|(_, outline)| outline.clone()).or_else(|| path.is_file().then(saved)?)?;
        Some(File { path: path.to_owned(), is_preset: false, outline })
    }

    /// A scene that includes a file, or else that file. One that is open comes first, and then the nearest.
    fn root_of(&self, file: &File) -> File {
        let kdl_files = |folder: &Path| {
            let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            let paths =
                BTreeSet::from_iter(paths.filter(|path| path.extension().is_some_and(|extension| extension == "kdl")));
            paths.into_iter().take(MAX_NEIGHBOURS)
        };
        let neighbours = file.path.ancestors().skip(1).take(1 + FOLDERS_UP).flat_map(kdl_files);
        let mut scenes = self.open.keys().cloned().chain(neighbours).filter_map(|path| self.file(&real(&path)));
        scenes.find(|scene| scene.includes().any(|path| path == file.path)).unwrap_or(file.clone())
    }

    /// A scene, and the files that it includes.
    fn parts(&self, root: File) -> Vec<File> {
        let included = Vec::from_iter(root.includes().filter_map(|path| self.file(&path)));
        [root].into_iter().chain(included).collect()
    }

    /// An open file, then the others of its scene, and then the presets.
    pub(super) fn files_with(&self, uri: &str) -> Option<Vec<File>> {
        let own = self.file(self.open.iter().find(|(_, (own, _))| own == uri)?.0)?;
        let mut others = self.parts(self.root_of(&own));
        others.retain(|other| other.path != own.path);
        let presets = Library::PRESETS.iter().map(|(name, text)| File {
            path: name.into(),
            is_preset: true,
            outline: Outline::new(text).into(),
        });
        Some([own].into_iter().chain(others).chain(presets).collect())
    }

    /// The errors of each open file's scene, by the address of the file that they are in.
    pub(super) fn errors(&self) -> BTreeMap<String, Vec<Value>> {
        let open = self.open.keys().filter_map(|path| self.file(path));
        let roots = BTreeMap::from_iter(open.map(|file| self.root_of(&file)).map(|root| (root.path.clone(), root)));
        let unsaved = |path: &Path| self.open.get(&real(path)).map(|(_, outline)| outline.text.clone().into_bytes());
        let mut errors = BTreeMap::<_, Vec<_>>::new();
        for root in roots.into_values() {
            let Err(error) = Scene::check(&root.path, &root.outline.text, &unsaved) else { continue };
            let parts = self.parts(root);
            for found in error.diagnostics() {
                let path = real(Path::new(found.file()));
                let file = parts.iter().find(|part| part.path == path).unwrap_or(&parts[0]);
                let known = errors.entry(self.uri(&file.path, false)).or_default();
                known.extend(Some(file.diagnostic(found)).filter(|diagnostic| !known.contains(diagnostic)));
            }
        }
        errors
    }
}

/// The copies are read-only, since a change to one would do nothing.
fn copy_presets() -> Option<TempDir> {
    let folder = TempDir::with_prefix("fireteam-").ok()?;
    for (name, text) in Library::PRESETS {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent()?).and_then(|()| std::fs::write(&path, text)).ok()?;
        let mut permissions = path.metadata().ok()?.permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(path, permissions).ok()?;
    }
    Some(folder)
}
