//! Cuts the few lines around some labels out of a file, made safe for miette and for a terminal.
//!
//! miette is never shown a user's file: it would print long lines whole, count columns in bytes,
//! pass control characters on, and miss lone CR line ends.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use super::{terminal_safe, visible};
use crate::diagnostic::{Label, Lines, Source, Sources, Span};

/// How many characters of a line are shown.
const WIDTH: usize = 120;

/// How many characters stay before a label when the start of its line is cropped.
const LEAD: usize = 40;

/// Excerpts that show all the labels. The first shows the first label.
pub fn excerpts(labels: &[Label], sources: &Sources) -> Vec<Excerpt> {
    let mut groups: Vec<Vec<&Label>> = Vec::new();
    for label in labels {
        let file = File::of(label, sources);
        match groups.iter_mut().find(|group| file.are_near(group[0].span, label.span)) {
            Some(group) => group.push(label),
            None => groups.push(vec![label]),
        }
    }
    groups.iter().map(|group| File::of(group[0], sources).excerpt(group)).collect()
}

/// A file that a label points into.
pub struct File<'a> {
    pub source: &'a Source,
    lines: Lines<'a>,
}

impl<'a> File<'a> {
    pub fn of(label: &Label, sources: &'a Sources) -> Self {
        let source = sources.get(label.span.file);
        Self { source, lines: source.lines() }
    }

    /// The bytes to mark. The end of the file is shown at the end of its last line of text.
    pub fn shown(&self, span: Span) -> Range<usize> {
        let text = &self.source.text;
        let start = text.floor_char_boundary(span.start as usize);
        if start == text.len() {
            let end = text.trim_end().len();
            return end..end;
        }
        start..text.ceil_char_boundary(span.end as usize).max(start)
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let (line, before) = self.lines.locate(offset);
        (line + 1, before.chars().count() + 1)
    }

    /// The line, and how many characters are cropped from its start, to show `span`.
    fn window(&self, span: Span) -> (usize, usize) {
        let (line, column) = self.position(self.shown(span).start);
        (line - 1, if column < WIDTH - LEAD / 2 { 0 } else { column - 1 - LEAD })
    }

    /// Whether `other` falls in the excerpt around `first`, or close enough to extend it.
    fn are_near(&self, first: Span, other: Span) -> bool {
        first.file == other.file && {
            let (line, cropped) = self.window(first);
            let (other_line, column) = self.position(self.shown(other).start);
            line.abs_diff(other_line - 1) <= 4 && (cropped + 1..cropped + WIDTH).contains(&column)
        }
    }

    fn excerpt(&self, labels: &[&Label]) -> Excerpt {
        let (_, cropped) = self.window(labels[0].span);
        let line_of = |label: &Label| self.lines.line_of(self.shown(label.span).start);
        let lines = || labels.iter().map(|label| line_of(label));
        let first_line = lines().min().unwrap_or(0).saturating_sub(1);
        let last_line = lines().max().unwrap_or(0) + 1;

        let (line, column) = self.position(self.shown(labels[0].span).start);
        let mut excerpt = Excerpt {
            place: format!("{}:{line}:{column}", terminal_safe(&self.source.name)),
            text: String::new(),
            first_line,
            labels: Vec::new(),
        };
        for line in first_line..=last_line {
            let Some(range) = self.lines.range(line) else { break };
            if range.is_empty() && line == last_line {
                break;
            }
            let offsets = excerpt.push_line(&self.source.text, range, cropped);
            let moved = |offset| {
                let index = offsets.partition_point(|&(in_file, _)| in_file < offset);
                offsets[index.min(offsets.len() - 1)].1
            };
            for label in labels.iter().filter(|label| line_of(label) == line) {
                let shown = self.shown(label.span);
                let text =
                    Some(terminal_safe(&label.text).into_owned()).filter(|text| !text.is_empty());
                excerpt
                    .labels
                    .push(LabeledSpan::new_with_span(text, moved(shown.start)..moved(shown.end)));
            }
        }
        excerpt
    }
}

/// A few lines of a file. A label that runs over several lines marks only its first.
#[derive(Debug)]
pub struct Excerpt {
    /// `file:line:column` of its first label.
    pub place: String,
    text: String,
    pub first_line: usize,
    pub labels: Vec<LabeledSpan>,
}

impl Excerpt {
    /// Adds the visible part of a line. Gives each character's offset in the file and here, and
    /// last those of the line's end.
    fn push_line(&mut self, file: &str, line: Range<usize>, cropped: usize) -> Vec<(usize, usize)> {
        if cropped > 0 && !line.is_empty() {
            self.text.push('…');
        }
        let mut offsets = Vec::new();
        let mut characters = file[line.clone()].char_indices().skip(cropped);
        for (offset, character) in characters.by_ref().take(WIDTH) {
            offsets.push((line.start + offset, self.text.len()));
            self.text.push(if character == '\t' { '\t' } else { visible(character) });
        }
        offsets.push((line.end, self.text.len()));
        if characters.next().is_some() {
            self.text.push('…');
        }
        self.text.push('\n');
        offsets
    }
}

impl SourceCode for Excerpt {
    /// Gives the whole excerpt, whatever is asked for, so that miette draws it as one.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (name, data) = (self.place.clone(), self.text.as_bytes());
        let (span, lines) = ((0..data.len()).into(), self.text.lines().count());
        Ok(Box::new(MietteSpanContents::new_named(name, data, span, self.first_line, 0, lines)))
    }
}
