//! One plain type for the errors and warnings of every phase.
//!
//! A diagnostic only holds facts. The terminal, JSON and the editor each present it their own way.

pub mod code;
mod decode;
mod lines;
mod number;
mod read;
mod source;
mod spelling;

pub use decode::{decode, encode_like};
pub use lines::{Lines, line_ends};
pub use number::{counted, grouped};
pub use read::{FileKind, ReadError, read_file, read_stream};
pub use source::{FileId, Source, Sources, Span};
pub use spelling::closest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
}

/// The stable name of a kind of diagnostic, such as `map::unknown_glyph`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Code(pub &'static str);

/// Declares a phase's codes. A test finds each use of it, and holds it against `docs/errors.md`.
macro_rules! codes {
    ($($name:ident = $text:literal,)*) => {
        $(pub const $name: $crate::diagnostic::Code = $crate::diagnostic::Code($text);)*
    };
}
pub(crate) use codes;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// What is wrong, in the puzzle author's words.
    pub message: String,
    /// The first marks the cause. The rest mark other places involved, in any file.
    pub labels: Vec<Label>,
    /// What to type.
    pub help: String,
    /// Preformatted context, such as the board on which a rule failed.
    pub notes: Vec<String>,
    /// Text that an editor may put in place of the first label's span.
    pub replacement: Option<String>,
}

impl Diagnostic {
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            labels: Vec::new(),
            help: String::new(),
            notes: Vec::new(),
            replacement: None,
        }
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn replacement(mut self, text: impl Into<String>) -> Self {
        self.replacement = Some(text.into());
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
