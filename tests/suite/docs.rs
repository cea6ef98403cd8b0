//! Runs the examples in `README.md` and `docs/`, each page in a folder with a copy of `puzzles/`.
//!
//! The words after a fence's backticks say what is done with its block:
//!
//! | Fence | The block |
//! |---|---|
//! | `puzzle` | is a whole file, which must pass `gridwise test` with no warning |
//! | `puzzle from PATH` | is an excerpt, whose lines must be in that file, in order |
//! | `LANGUAGE NAME` | is also saved under that name, for later commands |
//! | `console` | holds commands after `$ `, each followed by what it prints |
//!
//! Only `gridwise` commands are run. They may use quotes, `< FILE` and `> FILE`. In their output a
//! line of `...` stands for any lines, and a duration for any duration.
//! `INSTA_UPDATE=always cargo test docs` rewrites output that is stale and has no `...`.

use std::fs::{read_to_string, write};
use std::ops::Range;

use crate::support::{Folder, files_in, is_updating, root};

/// Its examples are wrong on purpose, and have a test of their own.
const SKIPPED: &str = "errors.md";
const INVOCATIONS: [&str; 2] = ["$ gridwise ", "$ cargo run --release -- "];
const ELISION: &str = "...";

#[test]
fn every_example_does_what_its_page_says() {
    let mut faults = Vec::new();
    let readme = Some(root().join("README.md")).filter(|readme| readme.exists());
    for path in files_in("docs", "md").into_iter().chain(readme).filter(|it| !it.ends_with(SKIPPED))
    {
        let text = read_to_string(&path).unwrap();
        let page = Page::run(&text);
        if is_updating() && !page.updates.is_empty() {
            write(&path, page.updated()).unwrap();
        }
        faults.extend(page.faults.iter().map(|fault| format!("{}:{fault}", path.display())));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

#[test]
fn a_page_that_is_wrong_in_each_way_is_caught() {
    let level = "use \"maze\"\nlevel { expect 2; map \"\"\"SG\"\"\" }";
    let page = format!(
        "```puzzle\n{level}\n```\n\
         ```puzzle from puzzles/maze.puzzle\nwin when you on gaol\n```\n\
         ```text in.txt\nSG\n```\n\
         ```console\n$ gridwise run maze < in.txt\n1\n$ gridwise run maze 'in.txt'\n...\n2\n```\n"
    );
    let faults = Page::run(&page).faults;
    let lines: Vec<_> = faults.iter().map(|fault| fault.split_once(':').unwrap().0).collect();
    assert_eq!(lines, ["1", "5", "14"], "{faults:#?}");
}

struct Page<'a> {
    lines: Vec<&'a str>,
    folder: Folder,
    /// Each begins with its line number.
    faults: Vec<String>,
    /// Lines of stale output, and what they should be.
    updates: Vec<(Range<usize>, String)>,
}

impl<'a> Page<'a> {
    fn run(text: &'a str) -> Self {
        let folder = Folder::with(&[]);
        for puzzle in files_in("puzzles", "puzzle") {
            let name = format!("puzzles/{}", puzzle.file_name().unwrap().display());
            folder.write(&name, read_to_string(puzzle).unwrap());
        }
        let lines: Vec<_> = text.lines().collect();
        let fences: Vec<_> = (0..lines.len()).filter(|&at| lines[at].starts_with("```")).collect();
        let mut page = Self { lines, folder, faults: Vec::new(), updates: Vec::new() };
        for fence in fences.chunks(2) {
            page.block(fence[0], fence[0] + 1..fence[1]);
        }
        page
    }

    fn fault(&mut self, line: usize, message: String) {
        self.faults.push(format!("{}: {message}", line + 1));
    }

    fn block(&mut self, fence: usize, body: Range<usize>) {
        let text = self.lines[body.clone()].join("\n") + "\n";
        match self.lines[fence]["```".len()..].split_whitespace().collect::<Vec<_>>()[..] {
            ["console"] => self.session(body),
            ["puzzle"] => self.puzzle(fence, "example.puzzle", &text),
            ["puzzle", "from", path] => self.excerpt(fence, path, &text),
            ["puzzle", name] => self.puzzle(fence, name, &text),
            [_, name] => self.folder.write(name, text),
            _ => {}
        }
    }

    fn puzzle(&mut self, fence: usize, name: &str, text: &str) {
        self.folder.write(name, text);
        let command = if text.contains("expect ") { "test" } else { "check" };
        let ran = self.folder.gridwise(&[command, name]);
        if ran.code != 0 || ran.stderr.contains("warning") {
            self.fault(fence, ran.transcript());
        }
    }

    fn excerpt(&mut self, fence: usize, path: &str, text: &str) {
        let source = self.folder.read(path);
        let mut rest = source.lines();
        let is_same = |a: &str, b: &str| a.split_whitespace().eq(b.split_whitespace());
        let mut lines = text.lines().filter(|line| !line.is_empty());
        if let Some(line) = lines.find(|line| !rest.any(|other| is_same(line, other))) {
            self.fault(fence, format!("`{line}` is not in {path}"));
        }
    }

    fn session(&mut self, body: Range<usize>) {
        let prompts: Vec<_> = body.clone().filter(|&at| self.lines[at].starts_with("$ ")).collect();
        for (index, &prompt) in prompts.iter().enumerate() {
            let line = self.lines[prompt];
            if let Some(arguments) = INVOCATIONS.iter().find_map(|it| line.strip_prefix(it)) {
                let end = prompts.get(index + 1).copied().unwrap_or(body.end);
                self.compare(prompt + 1..end, self.execute(arguments));
            }
        }
    }

    /// Gives what a terminal would show.
    fn execute(&self, command: &str) -> String {
        let mut words = words(command);
        let mut redirection = |sign| {
            let at = words.iter().position(|word| *word == sign)?;
            words.drain(at..at + 2).next_back()
        };
        let (input, output) = (redirection("<"), redirection(">"));
        let input = input.map(|name| self.folder.read(name)).unwrap_or_default();
        let mut ran = self.folder.gridwise_with_input(&words, input);
        if let Some(name) = output {
            self.folder.write(name, std::mem::take(&mut ran.stdout));
        }
        ran.stdout + &ran.stderr
    }

    fn compare(&mut self, lines: Range<usize>, printed: String) {
        let shown = self.lines[lines.clone()].join("\n");
        let (expected, actual) = (comparable(&shown), comparable(&printed));
        if matches(&expected, &actual) {
            return;
        }
        if is_updating() && !expected.iter().any(|line| line.trim() == ELISION) {
            self.updates.push((lines, printed));
        } else {
            self.fault(
                lines.start - 1,
                format!("the page shows\n{shown}\nbut it prints\n{printed}"),
            );
        }
    }

    fn updated(&self) -> String {
        let mut lines = self.lines.clone();
        for (stale, printed) in self.updates.iter().rev() {
            lines.splice(stale.clone(), printed.trim_end().lines().map(str::trim_end));
        }
        lines.join("\n") + "\n"
    }
}

/// Splits a command as a shell would, up to any comment.
fn words(command: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), command.trim_start());
    while !rest.is_empty() && !rest.starts_with('#') {
        let (word, after) = match rest.chars().next() {
            Some(quote @ ('\'' | '"')) => rest[1..].split_once(quote).expect("quotes are closed"),
            _ => rest.split_once(' ').unwrap_or((rest, "")),
        };
        words.push(word);
        rest = after.trim_start();
    }
    words
}

/// The lines, with no trailing space and with durations such as `1.5 ms` blanked.
fn comparable(text: &str) -> Vec<String> {
    let blanked = |line: &str| {
        let mut words: Vec<_> = line.trim_end().split(' ').collect();
        for at in 1..words.len() {
            let is_unit = ["µs", "ms", "s"].contains(&words[at].trim_end_matches([',', '.', ')']));
            if is_unit && words[at - 1].trim_start_matches('(').parse::<f64>().is_ok() {
                words[at - 1..=at].fill("");
            }
        }
        words.join(" ")
    };
    text.trim_end().lines().map(blanked).collect()
}

fn matches(expected: &[String], actual: &[String]) -> bool {
    match expected {
        [] => actual.is_empty(),
        [line, rest @ ..] if actual.first() == Some(line) && matches(rest, &actual[1..]) => true,
        [line, rest @ ..] => {
            line.trim() == ELISION && (0..=actual.len()).any(|skip| matches(rest, &actual[skip..]))
        }
    }
}
