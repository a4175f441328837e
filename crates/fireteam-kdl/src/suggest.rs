//! Wording that messages share.

use std::borrow::Cow;

/// No name this long is a slip of the fingers, and comparing it would be slow.
const LONGEST_TYPO: usize = 100;
const MOST_LISTED: usize = 24;

/// The known name that `name` is most likely a slip for, if any is close.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    let length = |candidate: &str| candidate.len().max(name.len());
    let (distance, candidate) = known
        .into_iter()
        .filter(|candidate| !candidate.is_empty() && length(candidate) <= LONGEST_TYPO)
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.to_lowercase()), candidate))
        .min()?;
    (distance <= (length(candidate) + 1) / 3).then_some(candidate)
}

/// The end of a message about an unknown name: the nearest known one, or else a list of them.
pub fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let mut known: Vec<&str> = known.into_iter().filter(|name| !name.is_empty()).collect();
    known.sort_unstable();
    known.dedup();
    match nearest(name, known.iter().copied()) {
        Some(meant) => format!("; did you mean `{meant}`?"),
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
