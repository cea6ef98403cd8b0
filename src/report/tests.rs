use super::*;
use crate::diagnostic::{Code, Diagnostic, Sources, Span};

fn error() -> Diagnostic {
    Diagnostic::error(Code("test::sample"), "something is wrong").help("put it right")
}

/// Adds a file, and gives the span of the last `needle` in it.
fn place(sources: &mut Sources, name: &str, text: &str, needle: &str) -> Span {
    let start = text.rfind(needle).unwrap();
    Span::new(sources.add(name, text.to_string()), start..start + needle.len())
}

fn pointing_at(text: &str, needle: &str) -> String {
    let mut sources = Sources::default();
    let span = place(&mut sources, "a.txt", text, needle);
    render(&[error().label(span, "here")], &sources, false)
}

#[test]
fn labels_in_two_files_with_a_note() {
    let mut sources = Sources::default();
    let input = place(&mut sources, "in.txt", "1\r\n2 x\r\n..\r\n", "x");
    let read = place(&mut sources, "a.puzzle", "input {\n\tread rows, cols\n}", "cols");
    let rows = Span { start: read.start - 6, end: read.start - 2, ..read };
    let report = error().label(input, "found").label(read, "wanted").label(rows, "after this");
    insta::assert_snapshot!(render(&[report.note("S.#\n..G")], &sources, false));
}

#[test]
fn a_long_line_is_cropped_around_the_label() {
    let row = ".".repeat(100_000);
    insta::assert_snapshot!(pointing_at(&format!("{row}{row}\n{row}?{row}\n"), "?"));
}

#[test]
fn the_end_of_a_file_keeps_its_label() {
    insta::assert_snapshot!(pointing_at("3 3\n...\n\n", ""));
    assert!(pointing_at("", "").contains("here"));
}

#[test]
fn columns_count_characters_and_any_line_end_counts() {
    assert!(pointing_at("one\rtwo\r\n迷路é?", "?").contains("[a.txt:3:4]"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let nasty = "\x1b[2J\x07\u{9b}\u{202e}";
    let mut sources = Sources::default();
    let span = place(&mut sources, nasty, nasty, "\x07");
    let report = Diagnostic::warning(Code("a"), nasty).label(span, nasty).help(nasty).note(nasty);
    let text = render(&[report], &sources, false);
    assert_eq!(text.matches("␛[2J␇��").count(), 6, "{text}");
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'));
}

#[test]
fn a_flood_is_cut_short_and_keeps_its_errors() {
    let mut reports = vec![Diagnostic::warning(Code("test::noise"), "noise"); 30];
    reports.push(error());
    let text = render(&reports, &Sources::default(), false);
    assert!(
        text.starts_with("error[test::sample]\n  × something is wrong\n  help: put it right\n")
    );
    assert!(text.ends_with("… and 11 more not shown\n"));
}

#[test]
fn json_has_every_field() {
    let mut sources = Sources::default();
    let span = place(&mut sources, "a\x1b.txt", "one\né tlie", "tlie");
    let reports = [error().label(span, "here").replacement("tile"), error()];
    insta::assert_snapshot!(json_lines(&reports, &sources));
}
