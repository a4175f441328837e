//! The outline must agree with the `kdl` crate on good files, and survive bad ones.

use fireteam_kdl::{Node, Report, Source, parse};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn read(bytes: impl AsRef<[u8]>) -> Result<String, String> {
    let report = Report::default();
    let nodes = parse(&Source::new("t.kdl", bytes.as_ref()).map_err(|e| e.to_string())?, &report);
    report.finish().map(|()| shape(&nodes)).map_err(|error| error.to_string())
}

fn shape(nodes: &[Node]) -> String {
    nodes.iter().map(|n| format!("{}/{}/{}[{}]", n.name, n.args.len(), n.props.len(), shape(&n.children))).collect()
}

fn their_shape(document: &kdl::KdlDocument) -> String {
    let node = |n: &kdl::KdlNode| {
        let props = n.entries().iter().filter(|entry| entry.name().is_some()).count();
        let children = n.children().map(their_shape).unwrap_or_default();
        format!("{}/{}/{props}[{children}]", n.name().value(), n.entries().len() - props)
    };
    document.nodes().iter().map(node).collect()
}

#[test]
fn agrees_with_the_kdl_crate() {
    for text in [
        "a 1 2; b x=1 { c; d { e } }\nf",
        "a \"{ ; } // \\\" \" #\"raw \" }\"# #true // }\nb",
        "a /* { /* nested */\n } */ 1\nb",
        "a 1 \\ // why\n  2\nb",
        "/-a { b { c } }\nd /-1 2 /-{ e } { f }",
        "/-\na 1\nb",
        "a \"\"\"\n  one } \"\n  \"\"\" 2\nb",
        "a \"one \\\n   two\"\nb",
        "a 1 é=\"ü\"\u{2028}b",
    ] {
        assert_eq!(read(text), Ok(their_shape(&text.parse().unwrap())), "{text}");
    }
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let text = "a é=1 {\n  b\n}\n";
    let units = || format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>().into_iter();
    for bytes in [
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
        text.replace('\n', "\r\r\n").into_bytes(),
    ] {
        assert_eq!(read(bytes).unwrap(), "a/0/1[b/0/0[]]");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_refused_unless_they_are_in_a_comment() {
    let error = read(b"a\nb team=\xd1\xe8\xed\nc \"caf\xe9\"").unwrap_err();
    assert!(
        error.contains("t.kdl:2:8: this is not UTF-8") && error.contains("t.kdl:3:7: this is not UTF-8"),
        "{error}"
    );
    assert_eq!(read(b"a // caf\xe9\nb /* \xe9 */ 1\n/-c { \xe9 }").unwrap(), "a/0/0[]b/1/0[]");
    assert_eq!(read("a \"\u{fffd}\"").unwrap(), "a/1/0[]");
    let unmarked_utf16: Vec<u8> = "a 1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(read(unmarked_utf16).unwrap_err().contains("save it as UTF-8"));
}

#[test]
fn a_line_is_continued_whatever_ends_it() {
    for end in ["\n", "\r", "\r\n", "\r\r\n"] {
        assert_eq!(read(format!("a \\{end} 1{end}b")).unwrap(), "a/1/0[]b/0/0[]");
        assert!(read(format!("a{end}b 2,5")).unwrap_err().starts_with("t.kdl:2:"));
    }
}

#[test]
fn a_type_annotation_is_refused() {
    for text in ["sight radius=(cm)30", "at (cm)30", "(cm)at 30"] {
        assert!(read(text).unwrap_err().contains("the type annotation `(cm)` is not read"), "{text}");
    }
    assert_eq!(read("a /-(cm)30 /-{ b (cm)30 }\n/-c { d (cm)30 }").unwrap(), "a/0/0[]");
}

#[test]
fn a_curly_quote_is_refused_only_outside_strings() {
    for string in [r#""“a”""#, r##"#"say "“a”" \"#"##, r##"#"\"# "“a”""##, "\"\"\"\n 5\" “a”\n \"\"\""]
    {
        assert!(read(format!("say {string}")).is_ok(), "{string}");
        assert!(read(format!("say {string} “b”")).unwrap_err().contains("curly quote"), "{string}");
    }
}

#[test]
fn a_slashdash_needs_no_space_before_it() {
    assert_eq!(read("a \"x/-\"/-1 2/-k=3 4/-{ b }").unwrap(), "a/3/0[]");
    assert!(read("a 1/-2 3/-4 (cm)5").unwrap_err().starts_with("t.kdl:1:13:"));
}

#[test]
fn what_the_specification_forbids_is_refused() {
    for (text, cause) in [
        ("a { b }c", "ends at its `}`"),
        ("a /-{ b } c { d }", "ends at its `}`"),
        ("a #\"\"\"one line\"\"\"#", "starts on the next line"),
        ("a \u{7f}b", "invisible character"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
    assert_eq!(read("a { b { c } }; d { e { f }}").unwrap(), "a/0/0[b/0/0[c/0/0[]]]d/0/0[e/0/0[f/0/0[]]]");
}

#[test]
fn every_bad_line_is_named_with_its_cause() {
    let error = read("a 2,5\nfine\nb x=true\nc { d 5m }\ne x=1 x=2\nf\n{ g }\nh a/b.glb\n# note").unwrap_err();
    let lines: Vec<&str> = error.lines().filter(|line| line.starts_with("t.kdl")).collect();
    let causes =
        [(1, "decimal point"), (3, "#true"), (4, "no unit"), (5, "twice"), (7, "same line"), (8, "quotes"), (9, "//")];
    assert_eq!(lines.len(), causes.len(), "{error}");
    for (line, (number, cause)) in lines.iter().zip(causes) {
        assert!(line.starts_with(&format!("t.kdl:{number}:")) && line.contains(cause), "{line}");
    }
}

#[test]
fn shapeless_and_oversized_files_are_refused() {
    for (text, cause) in [
        ("a\nb { c".to_owned(), "t.kdl:2:3: this `{` is never closed"),
        ("a }".to_owned(), "closes nothing"),
        ("a \"b\nc\"".to_owned(), "t.kdl:1:3: this quoted text is never closed"),
        ("/* /* */".to_owned(), "never closed"),
        ("a {".repeat(100_000), "nested too deep"),
        ("a 1".repeat(100_000), "longer than"),
        ("= =\n".repeat(1000), "and 800 more"),
        ("= =\n".repeat(1_000_000), "and at least 1000 more"),
        (" ".repeat(fireteam_kdl::MAX_BYTES + 1), "16 MiB"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(read(format!("/*{}*/ a", "*".repeat(1_000_000))).unwrap(), "a/0/0[]");
}

#[test]
fn control_characters_stay_out_of_messages() {
    assert!(!read("a \u{1b}[2J 1,").unwrap_err().contains('\u{1b}'));
}

#[test]
fn kept_nodes_keep_their_lines() {
    let source = Source::new("t.kdl", b"a 1; b { c }; d; b\ne\nb 2").unwrap();
    let nodes = parse(&source, &Report::default());
    let kept = source.keeping(nodes.iter().filter(|node| node.name == "b").map(Node::span));
    assert_eq!(kept, "     b { c };    b\n \nb 2");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_or_refused_with_a_line(text in r##"(a|1| |\n|\{|\}|;|"|#|\\|/|-|\*|=|é|\(|\)){0,24}"##) {
        if let Err(error) = read(&text) {
            prop_assert!(error.starts_with("t.kdl:") && error.as_bytes()[6].is_ascii_digit(), "{}", error);
        }
    }
}

#[test]
fn a_slip_of_the_keyboard_or_the_clipboard_is_named() {
    for (text, cause) in [
        ("spawn a team='red'", "single quote"),
        ("spawn a team=red, is=b", "commas"),
        ("spawn a team=red\u{200b}", "invisible"),
        ("a\n\u{feff}b", "invisible"),
        ("a\n\u{1a}", "invisible"),
        ("at 0 −2.5 0", "dash"),
        ("at 4,0,5", "spaces, not commas"),
        ("seconds = 1.5", "no `=`"),
        ("seconds 1.5 # long", "`//`"),
        ("row .#..", "in quotes"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:1", "Git LFS"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
    assert_eq!(read("say don't \"'a', −1\" a–b"), Ok("say/3/0[]".into()));
}

#[test]
fn a_binary_file_that_was_taken_for_text_says_so() {
    for magic in [b"FTBAKE\r\n", b"FTTRACE\n"] {
        let format = fireteam_kdl::Format { magic, version: 1, noun: "a file" };
        let file = String::from_utf8_lossy(&format.seal(b"body")).into_owned();
        let converted = if file.contains("\r\n") { file.replace("\r\n", "\n") } else { file.replace('\n', "\r\n") };
        assert!(format.open(converted.as_bytes()).unwrap_err().contains("line endings"));
    }
}
