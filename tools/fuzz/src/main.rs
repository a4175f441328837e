//! Fuzzes the reader that `READER` names, starting from the seeds that it writes to the folder `CORPUS`.
#![no_main]

#[path = "../../../crates/fireteam-sim/tests/all/hard/readers.rs"]
mod readers;

use std::path::PathBuf;
use std::sync::LazyLock;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("set READER"));

libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = PathBuf::from(std::env::var_os("CORPUS").expect("set CORPUS"));
        for (at, seed) in readers::seeds(&READER).into_iter().enumerate() {
            std::fs::write(corpus.join(format!("seed-{at}")), seed).expect("the corpus is a folder");
        }
    },
    |bytes: &[u8]| {
        readers::read(&READER, bytes);
    }
);
