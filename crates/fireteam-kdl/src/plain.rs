//! Reads a line of words, numbers and text with no escapes, which is nearly every line. The `kdl` crate takes over a second for
//! each megabyte.

use crate::Value;

/// An entry's offset in its line, its name if it is a property, and its value.
pub(crate) type RawEntry = (usize, Option<String>, Value);

/// Longer numbers are left to the `kdl` crate, which refuses those that overflow.
const MAX_DIGITS: usize = 18;

/// A node's name and entries, unless the line has anything that needs the whole of KDL's grammar.
pub(crate) fn read(line: &str) -> Option<(String, Vec<RawEntry>)> {
    let mut is_quoted = false;
    let mut words = line.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && matches!(c, ' ' | '\t')
    });
    let name = words.next().filter(|word| is_name(word))?;
    let mut entries = Vec::new();
    let mut at = name.len() + 1;
    for word in words {
        match word.split_once('=') {
            _ if word.is_empty() => {}
            Some((key, text)) if is_name(key) => entries.push((at, Some(key.to_owned()), value(text)?)),
            _ => entries.push((at, None, value(word)?)),
        }
        at += word.len() + 1;
    }
    Some((name.to_owned(), entries))
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '$')
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"$-_.".contains(&byte))
        && !["true", "false", "null", "inf", "nan"].contains(&word)
}

fn value(word: &str) -> Option<Value> {
    if let "#true" | "#false" = word {
        return Some(Value::Bool(word == "#true"));
    }
    let text = quoted(word).or(is_name(word).then_some(word));
    text.map(|text| Value::Text(text.to_owned())).or_else(|| number(word).map(Value::Number))
}

fn quoted(word: &str) -> Option<&str> {
    let is_plain = |c: char| matches!(c, ' '..='~') && c != '"' && c != '\\' || c.is_alphanumeric();
    word.strip_prefix('"')?.strip_suffix('"').filter(|text| text.chars().all(is_plain))
}

fn number(word: &str) -> Option<f64> {
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let is_digits =
        |part: &str| (1..=MAX_DIGITS).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain = [whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)].into_iter().all(is_digits);
    // An integer has no negative zero.
    word.parse().ok().filter(|_| is_plain && (whole != unsigned || !word.starts_with("-0")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn what_people_and_scripts_write_is_plain() {
        for line in ["when \"distance(target) < 10\" abort=both", "at\t1e-05\t-0.0\t2E+3", "bark \"Là\" once=#true"] {
            assert!(super::read(line).is_some(), "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 10_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_plain_line_reads_as_the_kdl_crate_reads_it(
            line in r##"[a$][a1.-]{0,2}([ \t]{1,2}([a$]=)?([a$_."=-]{1,3}|#?"[a é=;{#"\\]{0,4}"|#?true|#false|inf|nan|truer|-?[019]{1,20}(\.[019]{0,3})?([eE][+-]{0,2}[019]{0,3})?)){0,3} ?"##
        ) {
            if let Some(plain) = super::read(&line) {
                let whole = crate::parse::raw_node(&kdl::KdlNode::parse(&line).unwrap(), |at| at);
                prop_assert_eq!(format!("{plain:?}"), format!("{whole:?}"));
            }
        }
    }
}
