//! Small phrases that the messages about levels share.

use super::Faults;
pub use crate::diagnostic::counted;

/// The most characters of the user's text that a message repeats.
const MAX_QUOTED: usize = 24;

/// A piece of the input in backquotes, with its code point if it would be hard to see.
pub fn quoted(text: &str) -> String {
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some(' '), None) => "a space".to_owned(),
        (Some(only), None) if is_invisible(only) => format!("U+{:04X}", u32::from(only)),
        (Some(only), None) if !only.is_ascii() => format!("`{only}` (U+{:04X})", u32::from(only)),
        _ => match text.char_indices().nth(MAX_QUOTED) {
            Some((end, _)) => format!("`{}…`", &text[..end]),
            None => format!("`{text}`"),
        },
    }
}

fn is_invisible(character: char) -> bool {
    character.is_whitespace()
        || unicode_width::UnicodeWidthChar::width(character).is_none_or(|width| width == 0)
}

/// "`a`", "`a` or `b`".
pub fn either<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ")
}

/// `level "corner"`, or `level 3`.
pub fn level_name(number: usize, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("level \"{name}\""),
        None => format!("level {number}"),
    }
}

/// Says in each message which level or case it is about.
pub fn within(place: &str, mut faults: Faults) -> Faults {
    for fault in &mut faults {
        fault.message = format!("{place}: {}", fault.message);
    }
    faults
}
