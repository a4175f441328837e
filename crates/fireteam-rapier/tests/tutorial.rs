//! The programmer's tutorial is the example `first-game`, and that plays out as the page says.

use std::process::Command;

fn code(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with("//!")).collect()
}

#[test]
fn the_pages_blocks_make_up_the_example() {
    let blocks =
        include_str!("../../../docs/first-game.md").split("```").filter_map(|block| block.strip_prefix("rust\n"));
    assert_eq!(code(&String::from_iter(blocks)), code(include_str!("../examples/first-game.rs")));
}

#[test]
fn the_squad_kills_the_player() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let mut command = Command::new(env!("CARGO"));
    command.args(["run", "--quiet", "--example", "first-game", "--manifest-path", manifest]).current_dir(&folder);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let hits = String::from_utf8(output.stdout).unwrap();
    let left = hits.trim_end_matches(" left\n").rsplit(' ').next().unwrap();
    assert!(left.parse::<f32>().is_ok_and(|left| left <= 0.0), "{hits}");
    assert!(folder.path().join("arena.fttrace").exists());
}
