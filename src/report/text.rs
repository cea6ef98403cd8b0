//! Diagnostics as text for people, drawn by miette.

use std::fmt::{self, Display};

use miette::{GraphicalReportHandler, GraphicalTheme, LabeledSpan, SourceCode};

use super::excerpt::{Excerpt, excerpts};
use super::terminal_safe;
use crate::diagnostic::{Diagnostic, Sources};

/// How many reports are drawn. The rest are only counted.
const MAX_SHOWN: usize = 20;

/// Where messages and helps wrap.
const WIDTH: usize = 100;
const MIN_WIDTH: usize = 30;

/// How many characters of one line of a message, help or note are shown.
const MAX_LINE: usize = 600;

/// The reports, with a blank line between two and a line end after the last. If there are too many
/// to show, errors are kept before warnings.
pub fn render(diagnostics: &[Diagnostic], sources: &Sources, color: bool) -> String {
    render_within(diagnostics, sources, color, WIDTH)
}

/// Like [`render`], for a screen that may be narrower than a report and cuts off what passes its edge.
pub fn render_within(
    diagnostics: &[Diagnostic],
    sources: &Sources,
    color: bool,
    width: usize,
) -> String {
    let mut shown: Vec<&Diagnostic> = diagnostics.iter().collect();
    if shown.len() > MAX_SHOWN {
        shown.sort_by_key(|diagnostic| diagnostic.severity);
        shown.truncate(MAX_SHOWN);
    }
    let theme = if color { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_width(width.clamp(MIN_WIDTH, WIDTH))
        .with_links(false)
        .with_break_words(false);
    let mut reports: Vec<String> = shown.iter().map(|one| report(one, sources, &handler)).collect();
    if diagnostics.len() > shown.len() {
        reports.push(format!("… and {} more not shown\n", diagnostics.len() - shown.len()));
    }
    reports.join("\n")
}

/// miette draws one source for each report, so ours is joined from parts: the heading, each
/// excerpt, the notes and the help.
fn report(diagnostic: &Diagnostic, sources: &Sources, handler: &GraphicalReportHandler) -> String {
    let draw = |part: Part| {
        let mut text = String::new();
        handler.render_report(&mut text, &part).expect("an excerpt holds all its labels");
        text.trim_start_matches('\n').replacen("\n\n", "\n", 1)
    };
    let mut text = draw(Part::Heading(diagnostic));
    for excerpt in excerpts(&diagnostic.labels, sources) {
        // miette adds the position at which the excerpt starts; its name has the right one.
        let header = format!("{}:{}:1", excerpt.place, excerpt.first_line + 1);
        text += &draw(Part::Excerpt(&excerpt)).replacen(&header, &excerpt.place, 1);
    }
    for note in &diagnostic.notes {
        text.extend(safe_lines(note).lines().map(|line| format!("  {line}\n")));
    }
    if !diagnostic.help.is_empty() {
        text += &draw(Part::Help(&diagnostic.help));
    }
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn safe_lines(text: &str) -> String {
    let safe = |line: &str| match line.char_indices().nth(MAX_LINE) {
        Some((end, _)) => format!("{}…", terminal_safe(&line[..end])),
        None => terminal_safe(line).into_owned(),
    };
    text.lines().map(safe).collect::<Vec<_>>().join("\n")
}

#[derive(Debug)]
enum Part<'a> {
    Heading(&'a Diagnostic),
    Excerpt(&'a Excerpt),
    Help(&'a str),
}

impl Display for Part<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Heading(diagnostic) => out.write_str(&safe_lines(&diagnostic.message)),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Part<'_> {}

impl miette::Diagnostic for Part<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        let Self::Heading(diagnostic) = self else { return None };
        let severity = if diagnostic.is_error() { "error" } else { "warning" };
        Some(Box::new(format!("{severity}[{}]", diagnostic.code.0)))
    }

    fn severity(&self) -> Option<miette::Severity> {
        let Self::Heading(diagnostic) = self else { return None };
        (!diagnostic.is_error()).then_some(miette::Severity::Warning)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        let Self::Help(help) = self else { return None };
        Some(Box::new(safe_lines(help)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        let Self::Excerpt(excerpt) = self else { return None };
        Some(*excerpt)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let Self::Excerpt(excerpt) = self else { return None };
        Some(Box::new(excerpt.labels.iter().cloned()))
    }
}
