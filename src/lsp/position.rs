//! Byte offsets to and from an editor's positions, in the encoding agreed with it.

use gen_lsp_types::{Position, PositionEncodingKind, Range};

use crate::diagnostic::{Lines, Source, Span};

/// The unit in which columns are counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    /// The editor's first choice that we know, or the protocol's default.
    pub fn choose(offered: &[PositionEncodingKind]) -> Self {
        let known = |kind: &PositionEncodingKind| {
            [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| it.kind() == *kind)
        };
        offered.iter().find_map(known).unwrap_or(Self::Utf16)
    }

    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    fn width(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
            Self::Utf32 => 1,
        }
    }

    pub fn length(self, text: &str) -> u32 {
        text.chars().map(|character| self.width(character)).sum()
    }
}

/// The positions of one text.
pub struct Positions<'a> {
    text: &'a str,
    pub lines: Lines<'a>,
    encoding: Encoding,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str, encoding: Encoding) -> Self {
        Self { text, lines: Lines::new(text), encoding }
    }

    pub fn of(source: &'a Source, encoding: Encoding) -> Self {
        Self { text: &source.text, lines: source.lines(), encoding }
    }

    pub fn position(&self, offset: usize) -> Position {
        let (line, before) = self.lines.locate(self.text.floor_char_boundary(offset));
        Position { line: line as u32, character: self.encoding.length(before) }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start as usize), end: self.position(span.end as usize) }
    }

    /// A position past the end of its line or of the text means that end, and one inside a
    /// character means its start.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.lines.range(position.line as usize) else { return self.text.len() };
        let mut column = 0;
        let within = self.text[line.clone()].char_indices().find(|&(_, character)| {
            column += self.encoding.width(character);
            column > position.character
        });
        within.map_or(line.end, |(offset, _)| line.start + offset)
    }
}
