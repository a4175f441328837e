//! Wraps each call of the table in an exported function.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use fireteam_bindings::Table;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/calls");
    let (table, out) = (Table::read(Path::new("src/calls"))?, PathBuf::from(env::var("OUT_DIR")?));
    fs::write(out.join("exports.rs"), table.exports())?;
    Ok(fs::write(out.join("junk_calls.rs"), table.junk_calls())?)
}
