//! Takes the numbers, characters, words and maps that `read` asks for from an input.

use super::collection::Collection;
use super::format::{Format, Opening};
use super::legend::Legend;
use super::map::{self, Ending, Map, Style};
use super::scanner::{EMOJI_SELECTOR, Scanner, is_integer, is_numbers, is_space, words};
use super::size::Size;
use super::wording::quoted;
use super::{Faults, Loader, code};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Cases, Value};

pub struct Reader<'a> {
    pub scanner: Scanner<'a>,
    format: &'a Format,
    legend: &'a Legend,
    /// Present if text is skipped.
    collection: Option<Collection<'a>>,
    /// Where the latest map ended.
    map_end: Option<usize>,
}

/// One item of a `read`.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub name: &'a str,
    pub span: Span,
}

impl<'a> Reader<'a> {
    pub fn new(loader: &'a Loader, scanner: Scanner<'a>) -> Self {
        let Loader { format, legend, cast, .. } = loader;
        let collection = format.input.skipping_text.then(|| Collection::new(legend, cast.needed()));
        Self { scanner, format, legend, collection, map_end: None }
    }

    pub fn terminator(&self) -> Option<&'a [String]> {
        match &self.format.input.cases {
            Cases::Until(words) => Some(words),
            _ => None,
        }
    }

    /// If text is skipped, passes over it up to the terminator or something that opens so.
    pub fn skip_text(&mut self, opening: Opening) {
        let terminator = self.terminator();
        let Some(collection) = &mut self.collection else { return };
        if self.scanner.is_mid_line() && !self.scanner.line_is_blank() {
            return;
        }
        collection.skip_text(&mut self.scanner, |mut ahead| {
            let line = ahead.peek_line().unwrap_or_default();
            let opens = match opening {
                Opening::Map => false,
                Opening::Numbers => is_numbers(line),
                Opening::Number => words(line).next().is_some_and(is_integer),
                Opening::Text => true,
            };
            opens || terminator.is_some_and(|words| ahead.eat(words))
        });
    }

    /// The name of the case just read.
    pub fn title(&mut self) -> Option<String> {
        self.collection.as_mut()?.take_title(&mut self.scanner)
    }

    pub fn map(&mut self, style: Style, size: Size) -> Result<Map, Faults> {
        self.skip_text(Opening::Map);
        let ending = Ending {
            terminator: self.terminator(),
            text: self.collection.as_ref().map(Collection::run_end),
            more_cases: !matches!(self.format.input.cases, Cases::One),
        };
        let map = map::read_input(style, &mut self.scanner, size, ending)?;
        self.map_end = Some(self.scanner.offset());
        Ok(map)
    }

    /// Whether the next line looks like one more row of the map before it.
    pub fn is_at_extra_row(&self) -> bool {
        let is_row = |line| !self.scanner.line_is_blank() && self.legend.covers(line);
        self.map_end == Some(self.scanner.offset()) && self.scanner.peek_line().is_some_and(is_row)
    }

    pub fn number(&mut self, wanted: Wanted) -> Result<(Value, Span), Faults> {
        let before = self.scanner;
        let word = self.scanner.word().ok_or_else(|| self.truncated(wanted))?;
        // The two extremes stand for "not set" and "infinite".
        match word.parse().ok().filter(|&value| value != Value::MIN && value != Value::MAX) {
            Some(value) => Ok((value, self.scanner.span(word))),
            None => {
                self.scanner = before;
                Err(self.not_a_number(word, wanted).into())
            }
        }
    }

    pub fn character(&mut self, wanted: Wanted) -> Result<(Value, Span), Faults> {
        let character = self.scanner.character().ok_or_else(|| self.truncated(wanted))?;
        Ok((
            character.chars().next().map_or(0, |first| first as Value),
            self.scanner.span(character),
        ))
    }

    /// The characters of the next word, or of what is left of the next line that has any.
    pub fn text(&mut self, whole_line: bool, wanted: Wanted) -> Result<Vec<(Value, Span)>, Faults> {
        let text = if whole_line { self.scanner.filled_line() } else { self.scanner.word() };
        let text = text.ok_or_else(|| self.truncated(wanted))?.trim_matches(is_space);
        let characters = text.char_indices().filter(|&(_, character)| character != EMOJI_SELECTOR);
        Ok(characters
            .map(|(at, it)| (it as Value, self.scanner.span(&text[at..at + it.len_utf8()])))
            .collect())
    }

    fn truncated(&self, wanted: Wanted) -> Diagnostic {
        let fault = Diagnostic::error(
            code::TRUNCATED,
            format!("the input ends where {} should be", wanted.noun()),
        );
        match self.scanner.last_line() {
            last if last.range().is_empty() => fault
                .label(wanted.span, "it is read here")
                .help("the input is empty: give a file, or pipe one in"),
            last => fault
                .label(last, "nothing follows this")
                .label(wanted.span, "it is read here")
                .help("add the rest of the case"),
        }
    }

    fn not_a_number(&self, word: &str, wanted: Wanted) -> Diagnostic {
        let (label, help) = if is_integer(word) {
            ("too large for 64 bits", "give a number of at most 18 digits")
        } else if self.is_at_extra_row() {
            (
                "this looks like a row",
                "the map above has more rows than its size says: correct one of them",
            )
        } else if self.legend.covers(word) {
            ("this looks like a row", "add the missing number, or make `input` match the file")
        } else {
            (
                "not a whole number",
                "correct the input, or make `input` match it; `skipping text` passes over titles",
            )
        };
        Diagnostic::error(
            code::UNEXPECTED,
            format!("expected a number for {}, but found {}", wanted.noun(), quoted(word)),
        )
        .label(self.scanner.span(word), label)
        .label(wanted.span, "it is read here")
        .help(help)
    }
}

impl Wanted<'_> {
    /// Stands for the number that `input counted` reads first.
    pub fn case_count(span: Span) -> Self {
        Self { name: "", span }
    }

    fn noun(self) -> String {
        if self.name.is_empty() {
            "the count of cases".to_owned()
        } else {
            format!("`{}`", self.name)
        }
    }
}
