//! The wording of syntax errors. Each snapshot shows its source above its reports.

use crate::diagnostic::{Diagnostic, Sources};
use crate::{report, syntax};

fn errors(source: &str) -> (Sources, Vec<Diagnostic>) {
    let mut sources = Sources::default();
    let file = sources.add("test.puzzle", source.to_string());
    (sources, syntax::parse(file, source).1)
}

#[test]
fn wording() {
    insta::glob!("cases/*.txt", |path| {
        let source = std::fs::read_to_string(path).unwrap();
        let (sources, errors) = errors(&source);
        insta::assert_snapshot!(format!(
            "{source}---\n{}",
            report::render(&errors, &sources, false)
        ));
    });
}

#[test]
fn a_replacement_repairs_its_mistake() {
    let cases = [
        ("tlie a", "tile a"),
        ("tile a \"#*\"", "tile a '#', '*'"),
        ("tile a # blocks", "tile a '#' blocks"),
        ("tile a ‘#’", "tile a '#'"),
        ("tile a '\\'", "tile a '\\\\'"),
        ("# note", "// note"),
        ("win when a&&b", "win when a and b"),
        ("win when (!a)", "win when (not a)"),
        ("win when a = b", "win when a == b"),
        ("start { x++ }", "start { x += 1 }"),
        ("start { if a { } elif b { } }", "start { if a { } else if b { } }"),
    ];
    for (wrong, right) in cases {
        let [error] = &errors(wrong).1[..] else { panic!("not one error in {wrong}") };
        let mut repaired = wrong.to_string();
        repaired.replace_range(error.labels[0].span.range(), error.replacement.as_ref().unwrap());
        assert_eq!(repaired, right);
        assert_eq!(errors(right).1, []);
    }
}

/// Cutting a file short or dropping a token is how half-typed files arise.
#[test]
fn every_fragment_of_a_puzzle_parses_or_is_explained() {
    for puzzle in crate::bundled::ALL.iter().step_by(8) {
        for token in syntax::token::scan(Default::default(), puzzle.text).take(150) {
            let (before, after) = puzzle.text.split_at(token.span.start as usize);
            for text in [before.to_string(), format!("{before} {}", &after[token.text.len()..])] {
                let errors = errors(&text).1;
                assert!(errors.len() <= 2, "follow-on errors in {text}\n{errors:#?}");
                for error in errors {
                    assert!(!error.help.is_empty() && !error.message.contains("something else"));
                }
            }
        }
    }
}
