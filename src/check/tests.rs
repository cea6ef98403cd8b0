use std::io::ErrorKind;
use std::path::Path;

use super::*;
use crate::diagnostic::{Code, ReadError};
use crate::{bundled, report};

/// A sound puzzle, to which each test adds a mistake.
const MAZE: &str = "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you 'Y'\n\
                    move walk(d in orthogonal) { step you d }\nwin when you on goal\n";

/// Checks the first file, which may use the others.
fn check_files(files: &[(&str, &str)]) -> (Checked, Sources) {
    let resolver = |path: &Path| match files.iter().find(|(name, _)| Path::new(name) == path) {
        Some(&(_, text)) => Ok(text.to_owned()),
        None => Err(ReadError::Io(ErrorKind::NotFound.into())),
    };
    let mut sources = Sources::default();
    let file = sources.add(files[0].0, files[0].1.to_owned());
    (load(&mut sources, file, &resolver), sources)
}

fn codes_of(files: &[(&str, &str)]) -> Vec<Code> {
    check_files(files).0.diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

/// On a stack of the size that a program's main thread has.
fn codes(addition: &str) -> Vec<Code> {
    let text = format!("{MAZE}{addition}");
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    thread.spawn(move || codes_of(&[("maze.puzzle", &text)])).unwrap().join().unwrap()
}

/// Each file in `cases/` holds additions to [`MAZE`], parted by `---`.
#[test]
fn wording() {
    insta::glob!("cases/*.txt", |path| {
        let mut reports = String::new();
        for case in std::fs::read_to_string(path).unwrap().split("---\n") {
            let (checked, sources) = check_files(&[("maze.puzzle", &format!("{MAZE}\n{case}"))]);
            assert!(!checked.diagnostics.is_empty(), "nothing is said of:\n{case}");
            let report = report::render(&checked.diagnostics, &sources, false);
            reports += &format!("{:=<80}\n{case}\n{report}\n", "");
        }
        insta::assert_snapshot!(reports);
    });
}

#[test]
fn bundled_puzzles_have_no_errors_or_warnings() {
    for puzzle in bundled::ALL {
        let (checked, sources) = check_files(&[(&puzzle.source_name(), puzzle.text)]);
        let report = report::render(&checked.diagnostics, &sources, false);
        assert!(checked.rules.is_some() && checked.diagnostics.is_empty(), "{report}");
    }
}

#[test]
fn sound_code_gets_no_warning() {
    for addition in [
        "let hard = false\nlet size = 3\nlose when hard or size > 5",
        "let far(n) = n > 2\nlose when far(1) and far(you.row)",
        "move spin { while true { step you up } }\nmove never { require false }",
        "move idle(_side in orthogonal) { for i in 0..3 { step you up } }",
        "input { read rows, cols, ignored; read map }",
        "piece ghost 'g' passable\nlose when you on ghost",
        "piece cat 'c'\nafter move { place cat at goal }\nlose when you on cat",
        "tile trap 't' on leave { step cat up }\npiece cat 'c' on enter by you { win }",
        "piece cat 'c'\nlose when old(you) on cat or you + up on cat",
        "param k: 1..=9\nlose when time / k >= 3 or 20 - 2 * time < you.row",
        "meter cost\nlet score = cost * time\nmove pay { cost += 1 }\noutput \"{score}\"",
        "param k: 0..=9223372036854775807 = 1\nlose when you.row > k",
        "param a: [0..=9; 2]\nparam b: int\nrule fill { b = 1 }\nlose when a[0] > b\n\
         input { read map; for i in 0..2 { read a[i] }; fill }",
        "let twice(s) = s | s\nlose when no twice(twice(goal))",
        "move paint(cell in cells) { require cell != cell(0, 0); set cell to wall }",
    ] {
        assert_eq!(codes(addition), [], "{addition}");
    }
}

#[test]
fn a_syntax_error_brings_no_errors_about_what_it_hides() {
    let found = codes("var fuel: 0..=9 = = 9\nlose when fuel == 0 or feul == 1");
    assert_eq!(found, [crate::syntax::code::UNEXPECTED, code::UNKNOWN_NAME]);
}

#[test]
fn a_used_file_gives_its_rules_once_and_keeps_its_levels() {
    let rules = format!("puzzle \"Rules\"\n{MAZE}let spare = 1\nlevel {{ }}\noutput \"a\"");
    let (checked, _) = check_files(&[
        (
            "pack/all.puzzle",
            "use \"lava.puzzle\"\nuse \"maze.puzzle\"\npuzzle \"Pack\"\noutput \"b\"",
        ),
        ("pack/lava.puzzle", "tile lava '~' kills\nuse \"maze.puzzle\""),
        ("pack/maze.puzzle", &rules),
    ]);
    assert_eq!(checked.diagnostics, []);
    let rules = checked.rules.unwrap();
    let tiles: Vec<_> = rules.tiles.iter().map(|tile| tile.name.as_str()).collect();
    assert_eq!(tiles, ["floor", "wall", "goal", "lava"]);
    assert_eq!((rules.title.as_deref(), rules.levels.len()), (Some("Pack"), 0));
    assert!(
        matches!(&rules.output.solved.code[..], [crate::rules::Part::Text(text)] if text == "b")
    );
}

#[test]
fn a_file_beside_the_user_comes_before_a_bundled_one() {
    let title = |files: &[(&str, &str)]| check_files(files).0.rules.unwrap().title.clone();
    let user = ("a.puzzle", "use \"sokoban.puzzle\"");
    assert_eq!(title(&[user]).as_deref(), Some("Sokoban"));
    assert_eq!(title(&[user, ("sokoban.puzzle", MAZE)]), None);
}

#[test]
fn a_bare_name_never_passes_over_a_file_in_silence() {
    let user = ("a.puzzle", "use \"sokoban\"");
    assert_eq!(codes_of(&[user, ("sokoban.puzzle", MAZE)]), [code::AMBIGUOUS]);
    assert_eq!(codes_of(&[user, ("sokoban.puzzle", bundled::find("sokoban").unwrap().text)]), []);
    assert_eq!(codes_of(&[("sokoban.puzzle", user.1)]), []);
}

#[test]
fn a_circle_of_uses_is_one_error() {
    let files = [("a", "use \"b\""), ("b", "use \"c\""), ("c", "use \"b\"")];
    assert_eq!(codes_of(&files), [code::CIRCULAR_USE]);
}

/// `count` lines, each of which is `line` with `$` for its number and `@` for the one before.
fn chain(line: &str, count: usize) -> String {
    let numbered = |n: usize| line.replace('$', &n.to_string()).replace('@', &(n - 1).to_string());
    (1..=count).map(|n| numbered(n) + "\n").collect()
}

#[test]
fn what_expands_too_far_is_one_error() {
    let backwards = |lines: String| lines.lines().rev().collect::<Vec<_>>().join("\n");
    for addition in [
        format!("let a0 = 1\n{}", chain("let a$ = a@ + a@", 60)),
        format!("rule r0 {{ }}\n{}", chain("rule r$ { r@; r@ }", 60)),
        format!("let f(s) = s | s\nlose when no {}goal{}", "f(".repeat(60), ")".repeat(60)),
        format!("let a0 = 1\n{}", backwards(chain("let a$ = abs(a@)", 5000))),
        format!("let a0(s) = s\n{}", backwards(chain("let a$(s) = a@(s)", 5000))),
        format!("let a0 = true\n{}", backwards(chain("let a$ = any c in cells where a@", 5000))),
        format!("rule r0 {{ }}\n{}", backwards(chain("rule r$ { for c in cells { r@ } }", 5000))),
        format!("param p0: int\n{}", backwards(chain("param p$: 0..=p@", 5000))),
        format!("start {{\n{}}}", chain("let x$ = 1", 5000)),
    ] {
        assert_eq!(codes(&addition), [code::TOO_COMPLEX], "{}", &addition[..60]);
    }
}

#[test]
fn a_variable_is_not_unused_if_it_is_assigned_along_with_another_kind_s() {
    let kinds = "piece cat 'c' with naps: 0..=9 = 0\npiece dog 'd' with naps: 0..=9 = 0\n\
                 lose when any c in cat: c.naps > 1\n";
    assert_eq!(codes(&format!("{kinds}move nap(p in cat | dog) {{ p.naps += 1 }}")), []);
    assert_eq!(codes(&format!("{kinds}move nap(p in cat) {{ p.naps += 1 }}")), [code::UNUSED]);
}
