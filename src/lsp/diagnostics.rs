//! Our diagnostics as an editor's, and their replacements as quick fixes.

use std::collections::HashMap;

use gen_lsp_types as lsp;

use super::analysis::Analysis;
use super::position::Positions;
use crate::diagnostic::{Diagnostic, Span};

/// More than this many in one file help nobody, and each takes time to place.
const MAX_SHOWN: usize = 200;

pub fn all(analysis: &Analysis) -> Vec<lsp::Diagnostic> {
    let positions = analysis.positions();
    analysis
        .diagnostics
        .iter()
        .take(MAX_SHOWN)
        .map(|it| convert(analysis, &positions, it))
        .collect()
}

/// A fault in a used file is shown where it touches this one, or else at the `use`.
fn convert(analysis: &Analysis, positions: &Positions, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let spans = || diagnostic.labels.iter().map(|label| label.span);
    let own = spans().find(|span| span.file == analysis.file).or(analysis.names.first_use);
    let shown = own.unwrap_or(Span::new(analysis.file, 0..0));
    let elsewhere = diagnostic.labels.iter().filter(|label| label.span != shown);
    let related = elsewhere.filter_map(|label| {
        let location = analysis.location(label.span)?;
        Some(lsp::DiagnosticRelatedInformation { location, message: label.text.clone() })
    });
    let mut message = match spans().next().filter(|first| first.file != analysis.file) {
        Some(first) => format!("in {}: ", analysis.sources.get(first.file).name),
        None => String::new(),
    };
    message += &diagnostic.message;
    message.extend(diagnostic.notes.iter().flat_map(|note| ["\n", note]));
    if !diagnostic.help.is_empty() {
        message.extend(["\nhelp: ", &diagnostic.help]);
    }
    lsp::Diagnostic {
        range: positions.range(shown),
        severity: Some(match diagnostic.is_error() {
            true => lsp::DiagnosticSeverity::Error,
            false => lsp::DiagnosticSeverity::Warning,
        }),
        code: Some(diagnostic.code.0.to_string().into()),
        source: Some("gridwise".to_string()),
        message: message.into(),
        related_information: Some(related.collect()),
        ..lsp::Diagnostic::default()
    }
}

/// A fix for each diagnostic that has a replacement and lies on the lines asked about.
pub fn quick_fixes(analysis: &Analysis, asked: lsp::Range) -> Vec<lsp::CodeActionResponse> {
    let positions = analysis.positions();
    let fix = |diagnostic: &Diagnostic| {
        let new_text = diagnostic.replacement.clone()?;
        let span = diagnostic.labels.first().filter(|first| first.span.file == analysis.file)?.span;
        let range = positions.range(span);
        if range.end.line < asked.start.line || asked.end.line < range.start.line {
            return None;
        }
        let title = format!("Change to `{}`", new_text.trim());
        let changes =
            HashMap::from([(analysis.uri.clone(), vec![lsp::TextEdit { range, new_text }])]);
        Some(lsp::CodeAction {
            title,
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![convert(analysis, &positions, diagnostic)]),
            is_preferred: Some(true),
            edit: Some(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }),
            ..Default::default()
        })
    };
    analysis.diagnostics.iter().take(MAX_SHOWN).filter_map(fix).map(Into::into).collect()
}
