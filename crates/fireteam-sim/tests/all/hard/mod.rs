//! Inputs as people make them, and as a fuzzer does.

#[cfg(feature = "import")]
mod encodings;
mod lints;
#[cfg(feature = "import")]
mod readers;

/// Each file in `cases` is named for its reader, which must neither panic nor hang on it.
#[cfg(feature = "import")]
#[test]
fn the_readers_take_their_seeds_and_outlast_what_fuzzing_has_found() {
    for name in readers::NAMES {
        assert!(readers::seeds(name).iter().all(|seed| readers::read(name, seed)), "{name}");
    }
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/hard/cases")).unwrap() {
        let path = entry.unwrap().path();
        readers::read(&path.extension().unwrap().to_string_lossy(), &std::fs::read(&path).unwrap());
    }
}
