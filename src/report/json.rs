//! Diagnostics as JSON, one object to a line. Lines and columns count characters from 1.

use serde::Serialize;

use super::excerpt::File;
use crate::diagnostic::{Diagnostic, Label, Sources};

#[derive(Serialize)]
struct Report<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    help: &'a str,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    labels: Vec<Mark<'a>>,
    notes: &'a [String],
    replacement: Option<&'a str>,
}

/// A label. Its end is the position just after its last character.
#[derive(Serialize)]
struct Mark<'a> {
    text: &'a str,
    file: &'a str,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

/// Every diagnostic, each followed by a line end. One with no label has a null place.
pub fn json_lines(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    let line = |diagnostic| {
        let report = report(diagnostic, sources);
        serde_json::to_string(&report).expect("a report holds only strings and numbers") + "\n"
    };
    diagnostics.iter().map(line).collect()
}

fn report<'a>(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Report<'a> {
    let labels: Vec<Mark> = diagnostic.labels.iter().map(|label| mark(label, sources)).collect();
    Report {
        severity: if diagnostic.is_error() { "error" } else { "warning" },
        code: diagnostic.code.0,
        message: &diagnostic.message,
        help: &diagnostic.help,
        file: labels.first().map(|first| first.file),
        line: labels.first().map(|first| first.line),
        column: labels.first().map(|first| first.column),
        labels,
        notes: &diagnostic.notes,
        replacement: diagnostic.replacement.as_deref(),
    }
}

fn mark<'a>(label: &'a Label, sources: &'a Sources) -> Mark<'a> {
    let file = File::of(label, sources);
    let range = file.shown(label.span);
    let ((line, column), (end_line, end_column)) =
        (file.position(range.start), file.position(range.end));
    Mark { text: &label.text, file: &file.source.name, line, column, end_line, end_column }
}
