use super::*;
use crate::{bundled, report};

#[test]
fn bundled_puzzles_have_no_errors_or_warnings() {
    let mut reports = String::new();
    for puzzle in bundled::ALL {
        let mut sources = Sources::default();
        let file = sources.add(puzzle.source_name(), puzzle.text.to_owned());
        let checked = load(&mut sources, file, &from_disk);
        reports += &report::render(&checked.diagnostics, &sources, false);
        assert!(checked.rules.is_some() || !reports.is_empty(), "{}", puzzle.name);
    }
    assert!(reports.is_empty(), "{reports}");
}
