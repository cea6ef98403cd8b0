//! Warnings: what is allowed, but is almost surely not what the author meant.
//!
//! Each must be certain from the file alone, since a false alarm teaches people to ignore them.

mod condition;
mod trigger;
mod usage;

pub use usage::Usage;

use std::collections::HashMap;

use super::checker::Checker;
use super::code;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::rules::Rules;
use crate::syntax::tree::{Declaration, DeclarationKind};

impl Checker<'_> {
    /// The warnings that need the whole file. Those about conditions come as each is lowered.
    pub fn lint(&mut self, rules: &Rules) {
        self.lint_unused(rules);
        self.lint_unset_params(rules);
        self.lint_triggers(rules);
        self.lint_ground(rules);
        self.lint_meetings(rules);
        self.lint_duplicates();
    }

    fn lint_duplicates(&mut self) {
        let mut seen = HashMap::new();
        for &declaration in &self.declared.declarations {
            let start = match &declaration.kind {
                DeclarationKind::Move { name, .. } | DeclarationKind::Rule { name, .. } => {
                    name.span
                }
                DeclarationKind::WinWhen(_) | DeclarationKind::LoseWhen(_) => declaration.keyword,
                _ => continue,
            };
            let rest = self.sources.text(Span { start: start.end, ..declaration.span });
            let words: Vec<_> = rest.split_whitespace().collect();
            let key = (std::mem::discriminant(&declaration.kind), words);
            if let Some(earlier) = seen.insert(key, declaration) {
                self.findings.warn(duplicate(declaration, earlier, self.sources));
            }
        }
    }
}

pub fn duplicate(again: &Declaration, earlier: &Declaration, sources: &Sources) -> Diagnostic {
    let what = sources.text(again.keyword);
    Diagnostic::warning(code::DUPLICATE, format!("this `{what}` repeats an earlier one"))
        .label(heading(again), "this adds nothing")
        .label(heading(earlier), "the same as this")
        .help("remove it, or change the part that was meant to differ")
}

/// The declaration up to its body.
fn heading(declaration: &Declaration) -> Span {
    match &declaration.kind {
        DeclarationKind::Move { name, .. } | DeclarationKind::Rule { name, .. } => {
            declaration.keyword.to(name.span)
        }
        _ => declaration.span,
    }
}
