//! The ways in which a command ends.

use std::io;
use std::process::ExitCode;

use crate::diagnostic::{Diagnostic, Sources};

/// In order of precedence: a command that meets several ends with the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Answered,
    /// A limit was reached.
    Unknown,
    /// An `expect`, a replay or a comparison failed.
    Failed,
    /// A bad file or command line, or a rule that failed while running.
    Fault,
    Interrupted,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Answered => 0,
            Exit::Failed => 1,
            Exit::Fault => 2,
            Exit::Unknown => 3,
            Exit::Interrupted => 130,
        })
    }
}

pub type Outcome = Result<Exit, Stop>;

/// Why a command cannot go on.
#[derive(Debug)]
pub enum Stop {
    Fault(Problems),
    /// Standard output cannot be written.
    Output(io::Error),
}

/// Diagnostics, with the texts that they point into.
#[derive(Clone, Debug, Default)]
pub struct Problems {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

impl Problems {
    pub fn new(diagnostics: Vec<Diagnostic>, sources: &Sources) -> Self {
        if diagnostics.is_empty() {
            return Self::default();
        }
        Self { diagnostics, sources: sources.clone() }
    }
}

/// For a diagnostic with no label.
impl From<Diagnostic> for Problems {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostics: vec![diagnostic], sources: Sources::default() }
    }
}

impl<T: Into<Problems>> From<T> for Stop {
    fn from(problems: T) -> Self {
        Self::Fault(problems.into())
    }
}
