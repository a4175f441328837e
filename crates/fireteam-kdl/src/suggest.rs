//! Wording that messages share.

use std::borrow::Cow;

/// No name this long is a slip of the fingers, and comparing it would be slow.
const LONGEST_TYPO: usize = 100;
const MOST_LISTED: usize = 16;

/// The end of a message about an unknown name: the nearest known one, or else a list of them.
pub fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    let wanted = name.to_lowercase();
    let nearest = known
        .iter()
        .filter(|candidate| candidate.len().max(name.len()) <= LONGEST_TYPO)
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
        .min()
        .filter(|(distance, candidate)| *distance <= (candidate.len().max(name.len()) + 1) / 3);
    match nearest {
        Some((_, candidate)) => format!("; did you mean `{candidate}`?"),
        None if known.is_empty() || known.len() > MOST_LISTED => String::new(),
        None => format!("; expected one of: {}", known.join(", ")),
    }
}

/// The text with its control characters escaped, so that it cannot steer a terminal or forge a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
