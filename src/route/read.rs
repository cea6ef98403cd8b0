//! Reads a sequence of moves from text, in any of the forms that gridwise prints.

use std::ops::Range;

use super::code;
use super::spell::LETTERS;
use crate::diagnostic::{Diagnostic, FileId, Span};
use crate::rules::{Id, MoveId, Point, Rules, Stmt, StmtKind};

/// The most moves in one text, once repeats are counted.
pub const MAX_MOVES: usize = 5_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub wish: Wish,
    pub repeats: usize,
    pub span: Span,
}

/// An action as it was written, which only a position can resolve.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wish {
    /// The move that takes nothing but this direction.
    Toward(Point),
    /// A move, or `None` for `start`, with the text of each value.
    Label(Option<MoveId>, Vec<String>),
}

pub fn read(rules: &Rules, file: FileId, text: &str) -> Result<Vec<Word>, Box<Diagnostic>> {
    let (mut words, mut total) = (Vec::new(), 0_usize);
    for range in split(text, |it| it.is_whitespace() || ",;[]\"".contains(it)) {
        let (token, span) = (&text[range.clone()], Span::new(file, range));
        let whole = || word(rules, token, span, words.is_empty()).map(|word| vec![word]);
        // A move may be named like some letters, but then its label has values.
        let lacks_values = rules.moves.iter().any(|it| it.name == token && !it.binder.is_empty());
        let more = match lacks_values {
            true => letters(token, span).or_else(whole),
            false => whole().or_else(|| letters(token, span)),
        };
        for word in more.ok_or_else(|| unreadable(rules, token, span))? {
            total = total.saturating_add(word.repeats);
            if total > MAX_MOVES {
                let fault = Diagnostic::error(
                    code::UNREADABLE,
                    format!("there are more than {MAX_MOVES} moves"),
                );
                return Err(fault
                    .label(word.span, "the limit is passed here")
                    .help("check the count")
                    .into());
            }
            words.push(word);
        }
    }
    Ok(words)
}

/// The stretches between separators. None counts within parentheses or a glyph's quotes.
fn split(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<Range<usize>> {
    let (mut ranges, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match character {
            '\'' if characters.as_str().chars().nth(1) == Some('\'') => drop(characters.nth(1)),
            '\'' if let Some(rest) = characters.as_str().strip_prefix("\\u{")
                && let Some(digits) = rest.find("}'") =>
            {
                characters.nth("\\u{}".len() + digits);
            }
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 && is_separator(character) => {
                ranges.push(start..index);
                start = index + character.len_utf8();
            }
            _ => {}
        }
    }
    ranges.push(start..text.len());
    ranges.retain(|range| !range.is_empty());
    ranges
}

/// Such as `ride`, `3*walk(up)` or `up`.
fn word(rules: &Rules, token: &str, span: Span, is_first: bool) -> Option<Word> {
    let counted = token.split_once('*').and_then(|(count, rest)| Some((number(count)?, rest)));
    let (repeats, token) = counted.unwrap_or((1, token));
    let (name, values) = match token.split_once('(') {
        Some((name, rest)) => (name, rest.strip_suffix(')')?),
        None => (token, ""),
    };
    let values: Vec<_> = split(values, |it| it == ',')
        .into_iter()
        .map(|range| values[range].trim().to_owned())
        .collect();
    // A move may be named `start` too.
    let start_chooses =
        || Stmt::all_in(&rules.start.code).any(|it| matches!(it.kind, StmtKind::Choose(_)));
    let wish = match rules.moves.iter().position(|rule| rule.name == name) {
        _ if name == "start" && is_first && !values.is_empty() && start_chooses() => {
            Wish::Label(None, values)
        }
        Some(index) => Wish::Label(Some(MoveId::from_index(index)), values),
        None if name == "start" => Wish::Label(None, values),
        None => {
            let named = rules
                .topology
                .directions()
                .into_iter()
                .find(|(known, _)| known.eq_ignore_ascii_case(token));
            Wish::Toward(named.map(|(_, direction)| direction).or_else(|| letter(token))?)
        }
    };
    Some(Word { wish, repeats, span })
}

/// Such as `LURD` or `3r2d`. Counts follow their letters only if the word ends in one, as `R3D2` does.
fn letters(token: &str, span: Span) -> Option<Vec<Word>> {
    let is_letter = |it: char| !it.is_ascii_digit();
    let mut starts: Vec<_> = match token.ends_with(is_letter) {
        true => [0]
            .into_iter()
            .chain(token.match_indices(is_letter).map(|(at, it)| at + it.len()))
            .collect(),
        false => token.match_indices(is_letter).map(|(at, _)| at).collect(),
    };
    starts.push(token.len());
    starts.dedup();
    let word = |range: Range<usize>| {
        let text = &token[range.clone()];
        let count = text.trim_matches(is_letter);
        Some(Word {
            wish: Wish::Toward(letter(text.trim_matches(|it| !is_letter(it)))?),
            repeats: if count.is_empty() { 1 } else { number(count)? },
            span: Span::new(
                span.file,
                span.start as usize + range.start..span.start as usize + range.end,
            ),
        })
    };
    (starts[0] == 0).then(|| starts.windows(2).map(|pair| word(pair[0]..pair[1])).collect())?
}

fn letter(text: &str) -> Option<Point> {
    let is_it =
        |letter: char| text.len() == 1 && text.starts_with([letter, letter.to_ascii_lowercase()]);
    LETTERS.iter().find(|&&(letter, _)| is_it(letter)).map(|&(_, direction)| direction)
}

/// A count too large to hold is simply too large.
fn number(text: &str) -> Option<usize> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(usize::MAX)).filter(|&count| count > 0)
}

fn unreadable(rules: &Rules, token: &str, span: Span) -> Diagnostic {
    let names = || rules.moves.iter().map(|rule| rule.name.as_str());
    let name = token.rsplit('*').next().and_then(|rest| rest.split('(').next()).unwrap_or(token);
    let listed: Vec<_> = names().map(|name| format!("`{name}`")).collect();
    Diagnostic::error(code::UNREADABLE, "this is not a move of the puzzle")
        .label(span, "cannot read this")
        .help(format!(
            "write moves as `gridwise solve` prints them, such as `2U R` or `name(a,b)`; the puzzle has {}",
            listed.join(", ")
        ))
        .did_you_mean(name, names())
}
