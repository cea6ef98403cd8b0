//! Collects errors and warnings, so that each mistake is told once.

use std::collections::HashSet;

use super::code;
use crate::diagnostic::{Code, Diagnostic, FileId, Span};

/// Past this many, further errors are dropped, which bounds the time spent on suggestions.
const MAX_ERRORS: usize = 200;

/// Stands for a result that an error spoiled. Whatever is built from it fails too, in silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

pub type Lowered<T> = Result<T, Reported>;

pub struct Findings {
    /// The file being checked, as opposed to those that it uses.
    pub root: FileId,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// A definition is checked at every use, and would otherwise repeat its errors.
    seen: HashSet<(Code, Span)>,
}

impl Findings {
    pub fn new(root: FileId) -> Self {
        Self { root, errors: Vec::new(), warnings: Vec::new(), seen: HashSet::new() }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Whether an error with this code and first label would be kept.
    pub fn is_news(&self, code: Code, span: Span) -> bool {
        self.errors.len() < MAX_ERRORS && !self.seen.contains(&(code, span))
    }

    pub fn is_first_of(&self, code: Code) -> bool {
        self.errors.iter().all(|error| error.code != code)
    }

    pub fn error(&mut self, error: Diagnostic) -> Reported {
        let span = cause(&error);
        if self.is_news(error.code, span) {
            self.seen.insert((error.code, span));
            self.errors.push(error);
        }
        Reported
    }

    /// The author of a file may not be free to change the files that it uses, so those get none.
    pub fn warn(&mut self, warning: Diagnostic) {
        let span = cause(&warning);
        if span.file == self.root && self.seen.insert((warning.code, span)) {
            self.warnings.push(warning);
        }
    }

    /// Reports a second `what` where there may be only one.
    pub fn repeated(&mut self, what: &str, first: Span, second: Span) -> Reported {
        self.error(
            Diagnostic::error(code::REPEATED, format!("{what} is given twice"))
                .label(second, "given again here")
                .label(first, "first given here")
                .help("keep only one, and put in it all that is needed"),
        )
    }

    /// An error can make good code look unused, so errors come without warnings.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let mut diagnostics = if self.has_errors() { self.errors } else { self.warnings };
        diagnostics.sort_by_key(cause);
        diagnostics
    }
}

fn cause(diagnostic: &Diagnostic) -> Span {
    diagnostic.labels.first().map(|label| label.span).unwrap_or_default()
}
