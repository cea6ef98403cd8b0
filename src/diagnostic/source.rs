//! The texts that diagnostics point into, and places within them.

use std::sync::{Arc, OnceLock};

use super::lines::{Lines, line_starts};

/// A text's place in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// A range of bytes in one decoded text. Both ends lie on character boundaries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The limit on file size keeps every offset within 32 bits.
    pub fn new(file: FileId, range: std::ops::Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A decoded file: UTF-8 with no byte-order mark. Its line ends are as they were saved.
#[derive(Debug)]
pub struct Source {
    /// The path as the user gave it, or a stand-in such as `<stdin>`.
    pub name: String,
    pub text: String,
    /// Found once, since a large input may be the subject of many reports.
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn lines(&self) -> Lines<'_> {
        Lines::with_starts(&self.text, self.line_starts.get_or_init(|| line_starts(&self.text)))
    }
}

/// Every text read so far. Cloning shares the texts.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: String) -> FileId {
        self.0.push(Arc::new(Source { name: name.into(), text, line_starts: OnceLock::new() }));
        FileId(self.0.len() as u32 - 1)
    }

    pub fn get(&self, file: FileId) -> &Arc<Source> {
        &self.0[file.0 as usize]
    }

    /// In the order in which they were added.
    pub fn files(&self) -> impl DoubleEndedIterator<Item = FileId> + use<> {
        (0..self.0.len() as u32).map(FileId)
    }

    pub fn text(&self, span: Span) -> &str {
        &self.get(span.file).text[span.range()]
    }
}
