//! The values of numbers, glyphs and quoted text, or what is wrong with them.

use std::num::IntErrorKind;
use std::ops::Range;

use super::{Parsed, code};
use crate::diagnostic::{Diagnostic, Span};

/// Asks for the coloured or the plain form of the character before it. Emoji pickers add it unseen.
const VARIATION_SELECTORS: [char; 2] = ['\u{fe0f}', '\u{fe0e}'];

/// The part of `span` at `range`, counted from its start.
pub fn within(span: Span, range: Range<usize>) -> Span {
    let start = span.start as usize;
    Span::new(span.file, start + range.start..start + range.end)
}

pub fn number(text: &str, span: Span) -> Parsed<i64> {
    text.replace('_', "").parse::<i64>().map_err(|error| {
        let (message, help) = match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
                ("this number is too large", format!("the largest is {}", i64::MAX - 1))
            }
            _ if text.contains('.') => {
                ("numbers are whole", "scale the values up until none has a fraction".into())
            }
            _ => (
                "this is neither a number nor a name",
                "write a number in decimal digits, a product as `2 * d`, and a name with a letter \
                 first"
                    .into(),
            ),
        };
        Diagnostic::error(code::BAD_NUMBER, message)
            .label(span, "not a valid number")
            .help(help)
            .into()
    })
}

/// The one character of `'…'`.
pub fn character(quoted: &str, span: Span) -> Parsed<char> {
    if quoted == r"'\'" {
        let error = Diagnostic::error(code::BAD_ESCAPE, "a backslash in quotes is written twice");
        let error = error.label(span, "this backslash escapes the closing quote");
        return Err(error.help(r"write `'\\'`").replacement(r"'\\'").into());
    }
    let value = text(quoted, span)?;
    let mut characters = value.chars();
    match (characters.next(), characters.as_str().trim_start_matches(VARIATION_SELECTORS)) {
        (Some(glyph), "") => Ok(glyph),
        _ => Err(not_one_character(&value, span).into()),
    }
}

fn not_one_character(value: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(code::BAD_GLYPH, "a glyph is exactly one character");
    let count = value.chars().count();
    if count == 0 {
        error.label(span, "these quotes are empty").help("for a space, write `' '`")
    } else if value.is_ascii() {
        error
            .label(span, format!("{count} characters"))
            .help("list several glyphs as `'a', 'b'`, and put text in double quotes")
    } else {
        error.label(span, format!("{count} Unicode characters")).help(
            "pick a single character: flags, skin tones, joined emoji and separate accents are \
             made of several",
        )
    }
}

/// What stands between the quotes, with escapes resolved.
pub fn text(quoted: &str, span: Span) -> Parsed<String> {
    let inside = 1..quoted.len() - 1;
    unescape(&quoted[inside.clone()], within(span, inside))
}

pub fn unescape(raw: &str, span: Span) -> Parsed<String> {
    let mut value = String::with_capacity(raw.len());
    let mut at = 0;
    while let Some(plain) = raw[at..].find('\\') {
        value.push_str(&raw[at..at + plain]);
        at += plain;
        let end = at + escape_length(&raw[at..]);
        value.push(escape(&raw[at..end]).ok_or_else(|| bad_escape(within(span, at..end)))?);
        at = end;
    }
    value.push_str(&raw[at..]);
    Ok(value)
}

/// The length of the escape, valid or not, that `text` starts with.
pub fn escape_length(text: &str) -> usize {
    match text.strip_prefix("\\u{").and_then(|digits| digits.find('}')) {
        Some(digits) => "\\u{}".len() + digits,
        None => text.chars().take(2).map(char::len_utf8).sum(),
    }
}

fn escape(text: &str) -> Option<char> {
    match &text[1..] {
        "n" => Some('\n'),
        "t" => Some('\t'),
        "\\" => Some('\\'),
        "'" => Some('\''),
        "\"" => Some('"'),
        other => {
            let digits = other.strip_prefix("u{")?.strip_suffix('}')?;
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        }
    }
}

fn bad_escape(span: Span) -> Diagnostic {
    Diagnostic::error(code::BAD_ESCAPE, "this escape stands for no character")
        .label(span, "unknown escape")
        .help(r#"write `\\` for a backslash; the others are `\n`, `\t`, `\'`, `\"` and `\u{2588}`"#)
}
