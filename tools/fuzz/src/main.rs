//! Fuzzes the reader that `READER` names, starting from the seeds that it writes to the folder `CORPUS`.
#![no_main]

mod documents;
mod messages;
#[path = "../../../crates/fireteam-sim/tests/all/hard/readers.rs"]
mod readers;

use std::path::PathBuf;
use std::sync::LazyLock;

// The program's modules ask the root of the crate for these.
type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outcome = Result<String, Failure>;

static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").expect("set READER"));

fn seeds() -> Vec<Vec<u8>> {
    match READER.as_str() {
        "documents" => documents::seeds(),
        "messages" => messages::seeds(),
        reader => readers::seeds(reader),
    }
}

/// Returns whether the reader took it.
fn read(bytes: &[u8]) -> bool {
    match READER.as_str() {
        "documents" => str::from_utf8(bytes).is_ok_and(documents::read),
        "messages" => str::from_utf8(bytes).is_ok_and(messages::read),
        reader => readers::read(reader, bytes),
    }
}

libfuzzer_sys::fuzz_target!(
    init: {
        let corpus = PathBuf::from(std::env::var_os("CORPUS").expect("set CORPUS"));
        for (at, seed) in seeds().into_iter().enumerate() {
            assert!(read(&seed), "seed {at} is refused");
            std::fs::write(corpus.join(format!("seed-{at}")), seed).expect("the corpus is a folder");
        }
    },
    |bytes: &[u8]| {
        read(bytes);
    }
);
