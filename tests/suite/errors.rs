//! Keeps `docs/errors.md` true: it lists every code, and each example gives its own code alone.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::{Folder, Ran, root};

fn page() -> String {
    fs::read_to_string(root().join("docs/errors.md")).unwrap().replace("\r\n", "\n")
}

/// The first line and the rest of each part that begins with `marker`.
fn parts<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.split(marker).skip(1).map(|part| part.split_once('\n').unwrap())
}

/// What follows each opening fence, and the text inside it.
fn fenced(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// Writes out each `⟪COUNT × TEXT⟫`.
fn expand(text: &str) -> String {
    let Some((before, rest)) = text.split_once('⟪') else { return text.to_owned() };
    let (repeat, after) = rest.split_once('⟫').unwrap();
    let (count, unit) = repeat.split_once(" × ").unwrap();
    let unit = unit.replace("\\n", "\n").replace("\\t", "\t").replace("\\0", "\0");
    [before, &unit.repeat(count.parse().unwrap()), &expand(after)].concat()
}

fn run_example(example: &str, maze: &str) -> Ran {
    let folder = Folder::with(&[("maze.puzzle", maze)]);
    let mut arguments = vec!["solve", "example.puzzle"];
    for (sort, text) in fenced(example) {
        match sort.split_once(' ') {
            Some((_, name)) => {
                folder.write(name, expand(text));
                arguments.extend((name == "cases.txt").then_some(name));
            }
            None if sort == "sh" => arguments = text.split_whitespace().skip(1).collect(),
            None => folder.write("example.puzzle", expand(text)),
        }
    }
    match &arguments[..] {
        [arguments @ .., "<", file] => folder.gridwise_with_input(arguments, folder.read(file)),
        arguments => folder.gridwise(arguments),
    }
}

fn codes_in(report: &str) -> BTreeSet<&str> {
    let headers = report.lines().map(str::trim_start);
    headers
        .filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning[")))
        .map(|rest| rest.trim_end_matches(']'))
        .collect()
}

#[test]
fn each_example_gives_its_code() {
    let page = page();
    let (_, maze) = fenced(&page).next().unwrap();
    let mut wrong = String::new();
    let sections: Vec<_> = parts(&page, "\n## ")
        .map(|(title, section)| {
            let reports = parts(section, "\n### ").map(|(heading, example)| {
                let ran = run_example(example, maze);
                let report = format!("{:=<80}\n{}--- exit {}\n", "", ran.stderr, ran.code);
                if codes_in(&ran.stderr) != BTreeSet::from([heading.trim_matches('`')]) {
                    wrong += &format!("{heading} gives:\n{report}");
                }
                report
            });
            (title.to_lowercase().replace(' ', "_"), reports.collect::<String>())
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong}");
    for (name, reports) in sections {
        insta::assert_snapshot!(name, reports);
    }
}

/// The codes in every `codes!` under a folder. Most of their modules are private to a phase.
fn declared_codes(path: &Path) -> Vec<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| declared_codes(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap_or_default();
    let lists = text.split("codes! {").skip(1).map(|rest| rest.split_once('}').unwrap().0);
    lists.flat_map(|list| list.split('"').skip(1).step_by(2)).map(String::from).collect()
}

#[test]
fn the_page_lists_every_code_once() {
    let page = page();
    let listed: Vec<_> = parts(&page, "\n### ").map(|(it, _)| it.trim_matches('`')).collect();
    let declared = declared_codes(&root().join("src"));
    for code in declared.iter().map(String::as_str).chain(listed.iter().copied()) {
        let on_page = listed.iter().filter(|&&each| each == code).count();
        let in_source = declared.iter().filter(|&each| each == code).count();
        assert_eq!((on_page, in_source), (1, 1), "`{code}` in docs/errors.md, and in src/");
    }
}

#[test]
fn a_total_that_is_too_large_is_blamed_on_a_move_and_not_on_the_estimate() {
    let text = "tile floor\npiece you\nmeter wear\nminimize time, moves, wear\nestimate 0\nwin when you.col == 3\n\
                move go takes 2 - you.col % 2 { step you right; wear += 4_000_000_000_000 }\n\
                level { rows = 1; cols = 4; add you at cell(0, 0) }";
    let ran = Folder::with(&[("a.puzzle", text)]).gridwise(&["solve", "a.puzzle"]);
    assert!(ran.stderr.contains("a move fails at the start"), "{}", ran.stderr);
}

#[test]
fn a_fault_in_the_estimate_is_blamed_on_it() {
    let text = "tile floor\npiece you\npiece cat\nestimate 1 / (2 - you.col)\nwin when you.col == 3\n\
                move go(p in you | cat) { step p right }\n\
                level { rows = 2; cols = 4; add you at cell(0, 0); add cat at cell(1, 0) }";
    let ran = Folder::with(&[("a.puzzle", text)]).gridwise(&["solve", "a.puzzle"]);
    assert!(ran.stderr.contains("the `estimate` fails after"), "{}", ran.stderr);
}

#[test]
fn counting_from_a_fence_is_not_called_an_overflow() {
    for cell in ["this + right", "you.cell + (this - you.cell)"] {
        let text = format!(
            "board fenced\ntile floor '.' on enter {{ require {cell} in cells }}\npiece you\n\
             move go {{ step you right }}\nwin when you.col == 1\n\
             level {{ rows = 1; cols = 2; add you at cell(0, 0) }}"
        );
        let ran = Folder::with(&[("a.puzzle", &text)]).gridwise(&["solve", "a.puzzle"]);
        assert!(ran.stderr.contains("a fence is not a cell"), "{}", ran.stderr);
    }
}

#[test]
fn a_fence_is_not_shown_as_the_cell_beside_it() {
    let text = "board fenced\ntile floor '.' on enter { last = this }\npiece you\nvar last: cell = you.cell\n\
                move go { step you right }\nwin when last.col == 1\n\
                level { rows = 1; cols = 2; add you at cell(0, 0) }";
    let ran = Folder::with(&[("a.puzzle", text)]).gridwise(&["solve", "a.puzzle"]);
    assert!(ran.stderr.contains("`last` cannot hold a fence"), "{}", ran.stderr);
}
