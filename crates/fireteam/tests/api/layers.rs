//! No import circles: each folder of the library uses only those that `lib.rs` lists before it.

use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// A file's code, without its comments and its tests.
fn code(text: &str) -> String {
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    Vec::from_iter(lines.map(|line| line.split("//").next().unwrap())).join("\n")
}

/// The first name of each path that starts at `root`, which ends in `::`.
fn names_under<'a>(code: &'a str, root: &str) -> Vec<&'a str> {
    let first_name = |path: &'a str| {
        path.trim_start().split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap()
    };
    let mut names = Vec::new();
    for path in code.split(root).skip(1) {
        let Some(group) = path.strip_prefix('{') else {
            names.push(first_name(path));
            continue;
        };
        names.push(first_name(group));
        let mut depth = 0;
        for (at, letter) in group.char_indices() {
            match letter {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => names.push(first_name(&group[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// What a file uses that it must not. `depth` is how many `super`s lead from it to the crate's root.
fn faults<'a>(code: &'a str, folder: &str, depth: usize, folders: &[&str]) -> Vec<&'a str> {
    let mut used = names_under(code, "crate::");
    used.extend(names_under(code, &"super::".repeat(depth)));
    let rank = |name: &str| folders.iter().position(|folder| *folder == name);
    // A public name at the root could hide a circle, except in the nodes, which may use nothing else.
    used.retain(|name| match rank(name) {
        _ if *name == folder || *name == "BEHAVIOUR_VERSION" => false,
        Some(used) => folder == "nodes" || Some(used) > rank(folder),
        None => folder != "nodes",
    });
    used
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = std::fs::read_to_string(source.join("lib.rs")).unwrap();
    let modules =
        root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let folders = Vec::from_iter(modules.filter(|module| source.join(module).is_dir()));
    assert!(folders.len() > 20, "{folders:?}");

    let mut found = Vec::new();
    for folder in &folders {
        for file in files(&source.join(folder))
            .iter()
            .filter(|file| !file.file_name().unwrap().to_string_lossy().starts_with("test"))
        {
            let path = file.strip_prefix(&source).unwrap();
            let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
            let code = code(&std::fs::read_to_string(file).unwrap());
            found.extend(
                faults(&code, folder, depth, &folders).iter().map(|name| format!("{} uses `{name}`", path.display())),
            );
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn the_check_finds_each_way_to_reach_upwards() {
    let folders = ["base", "combat", "world", "api"];
    let code = code(
        "use crate::base::math; // crate::api\nuse crate::{base::{a, b}, world::State};\nuse super::super::api::X;\ncrate::Ai::new()",
    );
    assert_eq!(faults(&code, "combat", 2, &folders), ["world", "Ai", "api"]);
    assert_eq!(faults(&code, "api", 2, &folders), ["Ai"]);
}
