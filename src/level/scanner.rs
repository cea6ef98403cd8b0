//! A cursor that hands out the words and lines of a text.
//!
//! Everything handed out is a slice of the text, so its span is worked out only when it is needed.
//! A line ends at `\n`, `\r\n` or a lone `\r`.

use crate::diagnostic::{FileId, Span};

/// Asks for the emoji form of the character before it. Editors add and drop it unseen.
pub const EMOJI_SELECTOR: char = '\u{FE0F}';

/// The most characters of a line that stand for the case which it starts.
const MAX_MARKED: usize = 60;

#[derive(Clone, Copy, Debug)]
pub struct Scanner<'a> {
    file: FileId,
    whole: &'a str,
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(file: FileId, whole: &'a str) -> Self {
        Self { file, whole, rest: whole }
    }

    /// Reads only the part of a file's text that lies in `span`.
    pub fn within(span: Span, whole: &'a str) -> Self {
        Self { file: span.file, whole, rest: &whole[span.range()] }
    }

    /// Where a slice of the text lies.
    pub fn span(&self, slice: &str) -> Span {
        let start = self.offset_of(slice);
        Span::new(self.file, start..start + slice.len())
    }

    fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.whole.as_ptr().addr()
    }

    pub fn offset(&self) -> usize {
        self.offset_of(self.rest)
    }

    /// The last line read that is not blank, which is where an input that ends too soon is marked.
    pub fn last_line(&self) -> Span {
        let read = self.whole[..self.offset()].trim_end_matches(is_gap);
        self.span(&read[read.rfind(is_line_end).map_or(0, |end| end + 1)..])
    }

    /// The rest of the line on which the next word starts. Of a long line, only the beginning.
    pub fn upcoming(&self) -> Option<Span> {
        let text = self.rest.trim_start_matches(is_gap);
        let end = text
            .char_indices()
            .enumerate()
            .find(|&(count, (_, next))| count == MAX_MARKED || is_line_end(next));
        let line = &text[..end.map_or(text.len(), |(_, (end, _))| end)];
        (!line.is_empty()).then(|| self.span(line.trim_end_matches(is_space)))
    }

    /// Whether only white space is left.
    pub fn is_finished(&self) -> bool {
        self.rest.chars().all(is_gap)
    }

    /// Whether part of the current line has been read.
    pub fn is_mid_line(&self) -> bool {
        self.whole[..self.offset()].ends_with(|last| !is_line_end(last))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// The next run of characters that are not white space, on this line or a later one.
    pub fn word(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start_matches(is_gap);
        let length = self.rest.find(is_gap).unwrap_or(self.rest.len());
        (length > 0).then(|| self.take(length))
    }

    /// The next character that is not white space.
    pub fn character(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start_matches(is_gap);
        characters(self.rest).next().map(|first| self.take(first.len()))
    }

    /// The rest of the current line, without its end.
    pub fn line(&mut self) -> Option<&'a str> {
        if self.rest.is_empty() {
            return None;
        }
        let length = memchr::memchr2(b'\n', b'\r', self.rest.as_bytes());
        let line = self.take(length.unwrap_or(self.rest.len()));
        // Converting a file's line ends twice leaves `\r\r\n`.
        let end = match self.rest.as_bytes() {
            [] => 0,
            [b'\r', b'\r', b'\n', ..] => 3,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        self.take(end);
        Some(line)
    }

    /// The next line that is not blank.
    pub fn filled_line(&mut self) -> Option<&'a str> {
        std::iter::from_fn(|| self.line()).find(|line| !is_blank(line))
    }

    pub fn peek_line(mut self) -> Option<&'a str> {
        self.line()
    }

    /// Passes over blank lines, and tells how many there were.
    pub fn skip_blank_lines(&mut self) -> usize {
        let mut skipped = 0;
        while self.line_is_blank() && self.line().is_some() {
            skipped += 1;
        }
        skipped
    }

    /// Whether the rest of the current line is white space.
    pub fn line_is_blank(&self) -> bool {
        self.rest.chars().find(|&next| !is_space(next)).is_none_or(is_line_end)
    }

    /// Passes over these words, if they are what comes next.
    pub fn eat(&mut self, words: &[String]) -> bool {
        let mut ahead = *self;
        let found = words.iter().all(|word| ahead.word() == Some(word));
        if found {
            *self = ahead;
        }
        found
    }
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// White space within a line. Old judges' files end with a Ctrl-Z.
pub fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\x0C' | '\x1A')
}

fn is_gap(character: char) -> bool {
    is_space(character) || is_line_end(character)
}

pub fn is_blank(line: &str) -> bool {
    line.chars().all(is_space)
}

pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_space).filter(|word| !word.is_empty())
}

/// Each character of a text, together with the [`EMOJI_SELECTOR`] after it.
pub fn characters(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut after = text.chars();
        after.next()?;
        let rest = after.as_str().trim_start_matches(EMOJI_SELECTOR);
        let character = &text[..text.len() - rest.len()];
        text = rest;
        Some(character)
    })
}

/// Whether a word is written as an integer, however large.
pub fn is_integer(word: &str) -> bool {
    let digits = word.strip_prefix(['-', '+']).unwrap_or(word);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a line holds integers and nothing else, as the header of a case does.
pub fn is_numbers(line: &str) -> bool {
    !is_blank(line) && words(line).all(is_integer)
}
