//! Reads a line of plain words and numbers, which is nearly every line. The `kdl` crate takes over a second for each megabyte.

use crate::Value;

/// An entry's offset in its line, its name if it is a property, and its value.
pub(crate) type RawEntry = (usize, Option<String>, Value);

/// Longer numbers are left to the `kdl` crate, which refuses those that overflow.
const MAX_DIGITS: usize = 18;

/// A node's name and entries, unless the line has anything that needs the whole of KDL's grammar.
pub(crate) fn read(line: &str) -> Option<(String, Vec<RawEntry>)> {
    let mut words = line.split(' ');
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
    let quoted = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    if let Some(text) = Some(quoted.unwrap_or(word)).filter(|text| is_name(text)) {
        return Some(Value::Text(text.to_owned()));
    }
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits =
        |part: &str| (1..=MAX_DIGITS).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    // The sign of a zero depends on whether it has a point.
    let is_plain = is_digits(whole) && is_digits(fraction) && (word.contains('.') || !word.starts_with("-0"));
    word.parse().ok().filter(|_| is_plain).map(Value::Number)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_plain_line_reads_as_the_kdl_crate_reads_it(
            line in r#"[a$][a1.-]{0,2}( {1,2}([a$]=)?([a$_."=-]{1,3}|"a"|#?true|#false|inf|nan|truer|-?[019]{1,20}(\.[019]{0,3})?)){0,3} ?"#
        ) {
            if let Some(plain) = super::read(&line) {
                let whole = crate::parse::raw_node(&kdl::KdlNode::parse(&line).unwrap(), |at| at);
                prop_assert_eq!(format!("{plain:?}"), format!("{whole:?}"));
            }
        }
    }
}
