//! Query files as they are saved.

use std::process::Command;

#[test]
fn every_query_is_answered_whatever_ends_its_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("floor.obj"), "v 0 0 0\nv 0 0 4\nv 4 0 4\nv 4 0 0\nf 1 2 3 4\n").unwrap();
    for end in ["\n", "\r", "\r\n", "\r\r\n"] {
        std::fs::write(folder.path().join("trips.txt"), ["# two", "1 0 1 3 0 3", "3 0 1 1 0 3", ""].join(end)).unwrap();
        let mut program = Command::new(env!("CARGO_BIN_EXE_fireteam"));
        program.args(["path", "floor.obj", "--walk", "--queries", "trips.txt"]).current_dir(&folder);
        let answers = String::from_utf8(program.output().unwrap().stdout).unwrap();
        assert_eq!(answers.matches("\"found\"").count(), 2, "{end:?}");
    }
}
