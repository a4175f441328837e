//! The manual's KDL, commands and links. Its Rust examples are the library's doctests.

use std::path::{Path, PathBuf};
use std::process::Command;

use fireteam_sim::{Scene, World};

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).chain([root.join("README.md")]);
    let pages = pages.filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    pages.map(|page| (page.clone(), std::fs::read_to_string(page).unwrap())).collect()
}

fn blocks<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language))
}

#[test]
fn every_kdl_example_loads_and_does_as_it_expects() {
    let mut examples = 0;
    for (page, text) in pages() {
        let mut previous = "";
        for kdl in blocks(&text, "kdl") {
            // The tutorial's test includes the file that its reader has just written.
            let whole = kdl.replace(r#"include "enemy.kdl""#, std::mem::replace(&mut previous, kdl));
            let scene = Scene::parse(&page.display().to_string(), &whole, "").unwrap();
            let mut world = World::new(&scene, 1);
            while !world.is_over() {
                world.step();
            }
            assert_eq!([scene.warnings(), world.disappointments()].concat(), [""; 0]);
            examples += 1;
        }
    }
    assert!(examples >= 20);
}

/// `serve`, `join` and `play` wait for others, and have tests of their own.
#[test]
fn every_command_of_the_program_runs() {
    let folder = tempfile::tempdir().unwrap();
    let mut commands = 0;
    for (_, text) in pages() {
        for args in blocks(&text, "sh").flat_map(str::lines).filter_map(|line| line.strip_prefix("fireteam ")) {
            let help = ["serve", "join", "play"].iter().any(|command| args.starts_with(command)).then_some("--help");
            let mut command = Command::new(env!("CARGO_BIN_EXE_fireteam"));
            let output = command.args(args.split(' ').chain(help)).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{args}: {}", String::from_utf8_lossy(&output.stderr));
            commands += 1;
        }
    }
    assert!(commands >= 5);
}

#[test]
fn every_link_leads_somewhere() {
    for (page, text) in pages() {
        let prose = String::from_iter(text.split("```").step_by(2));
        for link in
            prose.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || {
                let slug = |title: &str| {
                    title.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "")
                };
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && slug(line.trim_start_matches(['#', ' '])) == anchor)
            };
            assert!(target.exists() && (anchor.is_empty() || has_anchor()), "{}: {link}", page.display());
        }
    }
}
