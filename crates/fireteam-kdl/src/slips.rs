//! The mistakes that people make as they type or paste KDL.

use kdl::KdlNode;

use crate::outline::unquoted;

const INVISIBLE: &str = "not valid KDL: this is an invisible character: delete it";
const NO_COMMAS: &str = "separate values with spaces, not commas";

/// The offset of a character that nobody means, and what to do about it. KDL would take most of these for letters of a name.
pub(crate) fn stray_character(line: &str) -> Option<(usize, &'static str)> {
    // The `kdl` crate refuses every control character in quotes but this one.
    if let Some(at) = line.find('\u{7f}') {
        return Some((at, INVISIBLE));
    }
    unquoted(line).find_map(|(at, c)| {
        let starts_word = line[..at].chars().next_back().is_none_or(|before| before.is_whitespace() || before == '=');
        let next = line[at + c.len_utf8()..].chars().next();
        let cause = match c {
            '“' | '”' | '„' | '‘' | '’' | '«' | '»' => {
                "this is a curly quote, as from a word processor: write `\"`"
            }
            '\'' if starts_word => "this is a single quote, which KDL takes for a letter: write `\"`",
            '−' | '–' if starts_word && next.is_some_and(|next| next.is_ascii_digit()) => {
                "this is a dash, and not a minus sign: write `-`"
            }
            ',' if next.is_none_or(char::is_whitespace) => NO_COMMAS,
            '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}' => INVISIBLE,
            _ if c.is_control() && !c.is_whitespace() => INVISIBLE,
            _ => return None,
        };
        Some((at, cause))
    })
}

/// Advice for a line that did not parse, if it shows a common mistake.
pub(crate) fn usual_slip(line: &str) -> Option<String> {
    if line.starts_with('#') || unquoted(line).any(|(at, _)| line[at..].starts_with(" # ")) {
        return Some("a comment starts with `//`".into());
    }
    let name = line.split([' ', '\t', '=']).next().unwrap_or(line);
    if line[name.len()..].trim_start().starts_with('=') {
        return Some(format!("a node's name takes no `=`: write `{name:.40}`, a space and the value"));
    }
    if line.contains('\\') {
        return Some("write a path in quotes, with `/` in place of `\\`".into());
    }
    line.split([' ', '\t', '=']).find_map(|word| {
        let numeric = word.trim_start_matches(['-', '+', '.']).starts_with(|c: char| c.is_ascii_digit());
        match word {
            "true" | "false" | "null" => Some(format!("write `#{word}`")),
            _ if word.starts_with('#') && ["#true", "#false", "#null"].contains(&&*word.to_lowercase()) => {
                Some(format!("write `{}`", word.to_lowercase())).filter(|_| word != word.to_lowercase())
            }
            "nan" | "inf" | "-inf" => Some(format!("`{word}` is not a finite number")),
            _ if numeric && word.matches(',').count() > 1 => Some(NO_COMMAS.into()),
            _ if numeric && word.contains(',') => {
                Some(format!("`{word}` is not a number: use a decimal point, or a space between two numbers"))
            }
            _ if numeric => Some(format!("`{word}` is not a number: write it like 0.5, with no unit, or quote it"))
                .filter(|_| KdlNode::parse(&format!("n {word}")).is_err()),
            _ if word.contains(['/', '#']) && !word.contains('"') && !word.starts_with('#') => {
                Some(format!("put `{word}` in quotes"))
            }
            _ => None,
        }
    })
}
