//! From the text of a puzzle file to [`Rules`]: resolves names, proves types, and expands
//! definitions. Nothing here knows any level.
//!
//! `uses` gathers the declarations of every file, `declared` indexes them by name, and a
//! `Checker` lowers them: `declaration`, `stmt` and `expr` each hold one part of that walk.
//!
//! Invariant: there are rules exactly when there is no error.

mod board;
mod checker;
pub mod code;
mod convert;
mod declaration;
mod declared;
mod expand;
mod expr;
mod findings;
mod lint;
mod mismatch;
mod node;
mod place;
mod stmt;
mod term;
#[cfg(test)]
mod tests;
mod uses;

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, FileId, Sources};
use crate::rules::Rules;
use checker::Checker;
use declared::Declared;
use findings::Findings;
pub use uses::{Resolver, from_disk, no_files};

#[derive(Debug)]
pub struct Checked {
    /// `None` if any of the diagnostics is an error.
    pub rules: Option<Arc<Rules>>,
    /// In order of place. Warnings are given only when there is no error.
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses and checks `file`, whose name is its path. The files that it uses join `sources`.
pub fn load(sources: &mut Sources, file: FileId, resolver: Resolver) -> Checked {
    let (rules, diagnostics) = lower(sources, file, resolver);
    Checked { rules: rules.map(Rules::simplify).map(Arc::new), diagnostics }
}

/// The same, but gives the rules as they were written.
pub fn lower(
    sources: &mut Sources,
    file: FileId,
    resolver: Resolver,
) -> (Option<Rules>, Vec<Diagnostic>) {
    let mut findings = Findings::new(file);
    let program = uses::gather(sources, file, resolver, &mut findings);
    let declared = Declared::index(&program, sources, &mut findings);
    let rules = Checker::new(sources, &declared, &mut findings).rules();
    let rules = rules.ok().filter(|_| !findings.has_errors());
    (rules, findings.into_diagnostics())
}
