//! The header and the generated C# are as the table would make them. With `FIRETEAM_WRITE` set, these tests write them.

use std::fs;
use std::path::{Path, PathBuf};

use fireteam_bindings::Table;
use tempfile::TempDir;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The table, a folder to work in, and the files that have the interface in C's types.
fn exports() -> (Table, TempDir, [PathBuf; 2]) {
    let source = root().join("crates/fireteam-c/src");
    let (table, folder) = (Table::read(&source.join("calls")).unwrap(), tempfile::tempdir().unwrap());
    let files = [source.join("boundary/basics.rs"), folder.path().join("exports.rs")];
    fs::write(&files[1], table.exports()).unwrap();
    (table, folder, files)
}

fn check(path: &str, text: &str) {
    if std::env::var_os("FIRETEAM_WRITE").is_some() {
        fs::write(root().join(path), text).unwrap();
    }
    let stored = fs::read_to_string(root().join(path)).unwrap();
    assert!(stored.lines().eq(text.lines()), "{path} is out of date: run this with FIRETEAM_WRITE=1");
}

#[test]
fn the_header_is_current() {
    let (table, _folder, [basics, exports]) = exports();
    let mut config = cbindgen::Config::from_file(root().join("crates/fireteam-c/cbindgen.toml")).unwrap();
    config.export.include.extend(table.enum_names());
    let mut header = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(basics)
        .with_src(exports)
        .generate()
        .unwrap()
        .write(&mut header);
    check("crates/fireteam-c/include/fireteam.h", &String::from_utf8(header).unwrap());
}

#[test]
fn the_csharp_is_current() {
    let (table, folder, [basics, exports]) = exports();
    let imports = folder.path().join("Native.g.cs");
    csbindgen::Builder::default()
        .input_extern_file(basics)
        .input_extern_file(exports)
        .csharp_namespace("Fireteam")
        .csharp_class_name("Native")
        .csharp_dll_name("fireteam_c")
        .generate_csharp_file(&imports)
        .unwrap();
    // The comments are C's, and the methods over these have their own.
    let imports = fs::read_to_string(imports).unwrap();
    let imports = String::from_iter(imports.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("///")));
    assert_eq!(imports.matches("DllImport(").count(), imports.matches("CallingConvention.Cdecl").count());
    for (name, text) in table.csharp().into_iter().chain([("Native.g.cs", imports)]) {
        check(&format!("csharp/Fireteam/Generated/{name}"), &text);
    }
}
