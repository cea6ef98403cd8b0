//! Finds the line that holds an offset. A line ends at LF, CRLF or a lone CR.

use std::borrow::Cow;
use std::ops::Range;

/// The lines of one text, counted from 0. Text that ends with a line end has an empty last line.
#[derive(Debug)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Cow<'a, [u32]>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: line_starts(text).into() }
    }

    pub(super) fn with_starts(text: &'a str, starts: &'a [u32]) -> Self {
        Self { text, starts: starts.into() }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// The bytes of a line, without its line end.
    pub fn range(&self, line: usize) -> Option<Range<usize>> {
        let start = *self.starts.get(line)? as usize;
        let next = self.starts.get(line + 1).map_or(self.text.len(), |&next| next as usize);
        Some(start..start + self.text[start..next].trim_end_matches(['\n', '\r']).len())
    }

    /// The line that holds `offset`, and the text of that line before it.
    pub fn locate(&self, offset: usize) -> (usize, &'a str) {
        let line = self.line_of(offset);
        (line, &self.text[self.starts[line] as usize..offset])
    }
}

pub(super) fn line_starts(text: &str) -> Vec<u32> {
    std::iter::once(0).chain(line_ends(text).map(|end| end as u32)).collect()
}

/// The offset just past each line end.
pub fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes);
    breaks.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}
