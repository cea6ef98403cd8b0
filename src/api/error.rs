//! Errors and warnings, each holding the texts that it points into.

use std::fmt;

use crate::diagnostic::{self, Sources};
use crate::report;

/// Why a puzzle or a level was refused, or how one of its rules failed while running.
///
/// It displays as the reports that the command line prints, without colour.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    pub(super) fn new(faults: Vec<diagnostic::Diagnostic>, sources: &Sources) -> Self {
        Self { diagnostics: Diagnostic::all(faults, sources) }
    }

    /// The independent faults that were found. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let facts: Vec<_> = self.diagnostics.iter().map(|it| it.facts.clone()).collect();
        f.write_str(report::render(&facts, &self.diagnostics[0].sources, false).trim_end())
    }
}

impl std::error::Error for Error {}

/// One error or warning.
///
/// It displays as the report that the command line prints, source lines included, without colour.
#[derive(Clone)]
pub struct Diagnostic {
    facts: diagnostic::Diagnostic,
    sources: Sources,
}

impl Diagnostic {
    pub(super) fn all(all: Vec<diagnostic::Diagnostic>, sources: &Sources) -> Vec<Self> {
        all.into_iter().map(|facts| Self { facts, sources: sources.clone() }).collect()
    }

    /// The stable name of its kind, such as `map::unknown_glyph`.
    pub fn code(&self) -> &str {
        self.facts.code.0
    }

    /// What is wrong. The wording may change between versions.
    pub fn message(&self) -> &str {
        &self.facts.message
    }

    /// What to try.
    pub fn help(&self) -> &str {
        &self.facts.help
    }

    /// The file of the cause: a path, or a stand-in such as `<puzzle>` or `<input>`.
    ///
    /// A fault with no place in a text, such as a missing file, has no file, line or column.
    pub fn file(&self) -> Option<&str> {
        Some(&self.sources.get(self.facts.labels.first()?.span.file).name)
    }

    /// The line of the cause, from 1.
    pub fn line(&self) -> Option<usize> {
        report::position(&self.facts, &self.sources).map(|(line, _)| line)
    }

    /// The column of the cause, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        report::position(&self.facts, &self.sources).map(|(_, column)| column)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = report::render(std::slice::from_ref(&self.facts), &self.sources, false);
        f.write_str(text.trim_end())
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Diagnostic")
            .field("code", &self.code())
            .field("message", &self.message())
            .field("file", &self.file())
            .field("line", &self.line())
            .field("column", &self.column())
            .finish_non_exhaustive()
    }
}
