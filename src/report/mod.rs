//! Presents diagnostics: as miette reports for people, and as JSON lines for programs.
//!
//! Whatever a user's file holds, a report is of bounded size and holds no control characters of
//! the user's.

mod excerpt;
mod json;
#[cfg(test)]
mod tests;
mod text;

use std::borrow::Cow;

pub use json::json_lines;
pub use text::{render, render_within};

use crate::diagnostic::{Diagnostic, Sources};

/// The line and the column in characters, both from 1, at which a report marks the cause.
pub fn position(diagnostic: &Diagnostic, sources: &Sources) -> Option<(usize, usize)> {
    let cause = diagnostic.labels.first()?;
    let file = excerpt::File::of(cause, sources);
    Some(file.position(file.shown(cause.span).start))
}

/// `text` with each character that a terminal would act on, line ends included, replaced by one
/// visible character.
pub fn terminal_safe(text: &str) -> Cow<'_, str> {
    if text.chars().all(|character| visible(character) == character) {
        Cow::Borrowed(text)
    } else {
        text.chars().map(visible).collect()
    }
}

fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
        '\x7f' => '␡',
        // The second set of controls, line separators, and marks that reorder the text.
        '\u{80}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    }
}
