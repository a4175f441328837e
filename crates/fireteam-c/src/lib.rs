//! fireteam's C interface. The head of `include/fireteam.h` gives its conventions, which are also what each `unsafe` function
//! here asks of its caller.
#![allow(unsafe_code, unreachable_pub, missing_docs)] // all of it is reached through its symbols
#![allow(clippy::missing_safety_doc)] // that is one rule for all, as above
#![allow(clippy::too_many_arguments)] // a buffer takes three

mod actors;
mod ai;
mod boundary;
mod events;
mod handles;
mod kinds;
mod navigation;
mod replication;
mod tactics;

/// With `FIRETEAM_WRITE` set, this writes it.
#[test]
fn the_header_is_current() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut header = Vec::new();
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(folder.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut header);
    if std::env::var_os("FIRETEAM_WRITE").is_some() {
        std::fs::write(folder.join("include/fireteam.h"), &header).unwrap();
    }
    assert!(std::fs::read(folder.join("include/fireteam.h")).unwrap() == header, "run this with FIRETEAM_WRITE=1");
}
