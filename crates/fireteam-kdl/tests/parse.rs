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
        "(kind)a (unit)1 é=\"ü\"\u{2028}b",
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
        units().skip(1).flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(read(bytes).unwrap(), "a/0/1[b/0/0[]]");
    }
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
