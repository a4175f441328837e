//! Files as people save them give the clean file's result, or a message that names the cause.

use fireteam_sim::{Scene, World};

const CLEAN: &str = "level \"new/floor.obj\" scale=0.5
friendly-fire #true
seconds 1
puppet hero team=blue { at 0 0 -5 }
spawn gun is=turret team=red { at 0 0 0 }
spawn other is=turret team=red { at 3 0 0 }
";

fn play(kdl: impl AsRef<[u8]>) -> Result<u64, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("new")).unwrap();
    std::fs::write(folder.path().join("new/floor.obj"), "v -9 0 -9\nv 0 0 9\nv 9 0 -9\nf 1 2 3").unwrap();
    let scene = Scene::parse("a.kdl", kdl, folder.path()).map_err(|error| error.to_string())?;
    let mut world = World::new(&scene, 1);
    (0..60).for_each(|_| world.step());
    Ok(world.state_hash())
}

#[test]
fn encodings_line_ends_and_slashes_make_no_difference() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes));
    let texts = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace("new/", r"new\\"),
        CLEAN.replace(r#""new/floor.obj""#, r##"#"new\floor.obj"#"##),
        CLEAN.replace("seconds 1", "seconds\u{a0}1 // “short”"),
    ];
    for text in texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(play(&text), Ok(play(CLEAN).unwrap()), "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn other_slips_are_named() {
    let cases = [
        ("new/", r"new\", 1, "with `/`"),
        ("new/", r"new\y", 1, "with `/`"),
        ("0.5", "0,5", 1, "decimal point"),
        ("#true", "true", 2, "write `#true`"),
        ("#true", "True", 2, "#true or #false"),
        ("#true", "#True", 2, "write `#true`"),
        (r#""new/floor.obj""#, "“new/floor.obj”", 1, "curly quote"),
        ("team=blue", "team=“blue”", 4, "curly quote"),
        ("team=blue", "team=‘blue’", 4, "curly quote"),
        ("seconds", "Seconds", 3, "did you mean `seconds`"),
        ("gun is=turret", "gun is=Turret", 5, "did you mean `turret`"),
        ("red { at 3", "Red { at 3", 6, "case of their letters"),
    ];
    for (clean, slip, line, words) in cases {
        let error = play(CLEAN.replace(clean, slip)).unwrap_err();
        assert!(error.contains(&format!("a.kdl:{line}")) && error.contains(words), "{slip}: {error}");
    }
    // Some systems ignore the case of a file's name.
    for (slip, meant) in [("New/floor", "`new`"), ("new/Floor", "`floor.obj`")] {
        let result = play(CLEAN.replace("new/floor", slip));
        assert!(result == play(CLEAN) || result.as_ref().is_err_and(|error| error.contains(meant)), "{result:?}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_not_followed_by_errors_about_what_it_defines() {
    let error = play(CLEAN.replace("gun is=turret", "gun is=mine") + "include \"mine.kdl\"").unwrap_err();
    assert!(error.contains("mine.kdl") && !error.contains("a.kdl:5"), "{error}");
}
