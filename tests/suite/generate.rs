//! `gridwise generate`: its levels are valid, right, repeatable and readable as an input.

use crate::reading::{COUNTED, MAZE};
use crate::support::{Folder, gridwise, gridwise_with_input, root, with_level};

fn generate(puzzle: &str, flags: &str) -> String {
    gridwise(&["generate", puzzle].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>())
        .exits(0)
        .stdout
}

fn expectations(blocks: &str) -> Vec<&str> {
    blocks.lines().filter_map(|line| line.trim().strip_prefix("expect ")).collect()
}

/// The rows of each map.
fn maps(blocks: &str) -> Vec<Vec<&str>> {
    let maps = blocks.split("\"\"\"").skip(1).step_by(2);
    maps.map(|map| map.lines().map(str::trim).filter(|row| !row.is_empty()).collect()).collect()
}

fn solved_answers(puzzle: &str, input: &str) -> Vec<String> {
    let levels = gridwise_with_input(&["solve", puzzle, "-", "--json"], input).exits(0).json();
    levels.iter().map(|level| level["answer"].to_string().replace("null", "unsolvable")).collect()
}

#[test]
fn every_bundled_puzzle_gets_levels_that_pass_and_inputs_that_read_back() {
    let mut puzzles: Vec<_> =
        root().join("puzzles").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    puzzles.retain(|path| path.extension().is_some_and(|extension| extension == "puzzle"));
    puzzles.retain(|path| std::fs::read_to_string(path).unwrap().contains("\nlevel "));
    assert!(!puzzles.is_empty());
    for path in puzzles {
        let (puzzle, flags) = (path.to_str().unwrap(), "--max-states 3000");
        let blocks = generate(puzzle, flags);
        let pack = format!("use {puzzle:?}\n{blocks}");
        Folder::with(&[("pack.puzzle", &pack)]).gridwise(&["test", "pack.puzzle"]).exits(0);
        let input = generate(puzzle, &format!("{flags} --format input"));
        assert_eq!(
            solved_answers(puzzle, &input),
            expectations(&blocks),
            "{puzzle}\n{blocks}{input}"
        );
    }
}

#[test]
fn the_seed_decides_the_levels() {
    let first = generate("swipe-bo", "--count 3 --seed 5");
    assert_eq!(first, generate("swipe-bo", "--count 3 --seed 5"));
    assert_ne!(maps(&first), maps(&generate("swipe-bo", "--count 3 --seed 6")));
}

#[test]
fn wishes_are_met() {
    let blocks = generate("periodic-stones", "--count 4 --size 5x9 --min-answer 16");
    assert_eq!(
        expectations(&blocks).iter().filter(|answer| answer.parse::<u32>().unwrap() >= 16).count(),
        4
    );
    assert!(
        maps(&blocks).iter().all(|rows| rows.len() == 5 && rows.iter().all(|row| row.len() == 9))
    );
    let input = generate("swipe-bo", "--count 3 --unsolvable --format input");
    assert_eq!(solved_answers("swipe-bo", &input), ["unsolvable"; 3]);
}

#[test]
fn the_border_the_pieces_and_their_goals_are_kept() {
    let folder = Folder::with(&[("seed.txt", "  ####\n###  #\n#@$ .#\n# $ .#\n######")]);
    let blocks =
        folder.gridwise(&["generate", "sokoban", "seed.txt", "--count", "5"]).exits(0).stdout;
    assert_eq!(maps(&blocks).len(), 5);
    for rows in maps(&blocks) {
        let count =
            |glyphs: &str| rows.concat().chars().filter(|&glyph| glyphs.contains(glyph)).count();
        assert_eq!([count("@+"), count("$*"), count(".*+")], [1, 2, 2], "{rows:?}");
        assert!(
            [rows[0], rows[rows.len() - 1]].concat().chars().all(|glyph| glyph == '#'),
            "{rows:?}"
        );
        assert!(rows.iter().all(|row| row.starts_with('#') && row.ends_with('#')), "{rows:?}");
    }
}

#[test]
fn climbing_beats_sampling_and_a_timed_climb_can_be_repeated() {
    let answer = |flags| expectations(&generate("swipe-bo", flags))[0].parse::<u32>().unwrap();
    assert!(answer("--size 7x7 --hardest --attempts 2000") >= 2 * answer("--size 7x7"));
    let timed = gridwise(&["generate", "swipe-bo", "--hardest", "--timeout", "300ms"]).exits(0);
    let attempts =
        timed.stderr.split_whitespace().find(|word| word.parse::<u64>().is_ok()).unwrap();
    assert_eq!(generate("swipe-bo", &format!("--hardest --attempts {attempts}")), timed.stdout);
}

#[test]
fn coordinates_and_lists_of_them_are_written_back() {
    let input = "input counted {
        read rows, cols, walls
        read r, c; add you at cell(r - 1, c - 1)
        read r, c; set cell(r - 1, c - 1) to goal
        repeat walls { read r, c; set cell(r - 1, c - 1) to wall }
    }";
    let folder = Folder::with(&[
        ("p.puzzle", &[MAZE, input].concat()),
        ("in.txt", "1\n3 3 2\n1 1\n1 3\n1 2\n2 2"),
    ]);
    let flags = ["generate", "p.puzzle", "in.txt", "--count", "4"];
    let blocks = folder.gridwise(&flags).exits(0).stdout;
    let written = folder.gridwise(&[&flags[..], &["--format", "input"]].concat()).exits(0).stdout;
    let answers = folder.gridwise_with_input(&["run", "p.puzzle"], written).exits(0).stdout;
    assert_eq!(answers.lines().collect::<Vec<_>>(), expectations(&blocks));
}

#[test]
fn a_board_that_cannot_be_drawn_is_solved_as_it_is_written() {
    let rules = "tile ground '1'..='9'\ntile goal\npiece you '@'\nwin when you on goal
        move walk(d in orthogonal) takes value(you.cell) { step you d }
        level { set cell(1, 2) to goal; map \"\"\"\n@57\n298\n\"\"\" }";
    let flags = ["generate", "p.puzzle", "--count", "3"];
    let blocks = Folder::with(&[("p.puzzle", rules)]).gridwise(&flags).exits(0).stdout;
    assert_eq!(expectations(&blocks).len(), 3);
    let pack = format!("use \"p.puzzle\"\n{blocks}");
    Folder::with(&[("p.puzzle", rules), ("pack.puzzle", &pack)])
        .gridwise(&["test", "pack.puzzle"])
        .exits(0);
}

#[test]
fn the_layout_of_the_given_input_is_kept() {
    for (seed, written) in [("1\n2 2\nS .\n. G", vec![1, 3, 5, 5]), ("1\n2 2\nS..G", vec![1, 3, 6])]
    {
        let folder = Folder::with(&[("p.puzzle", &[MAZE, COUNTED].concat()), ("in.txt", seed)]);
        let ran = folder
            .gridwise(&["generate", "p.puzzle", "in.txt", "--size", "2x3", "--format", "input"])
            .exits(0);
        assert_eq!(ran.stdout.lines().map(str::len).collect::<Vec<_>>(), written, "{}", ran.stdout);
    }
}

#[test]
fn requests_that_cannot_be_met() {
    let level = "level { k = 4; map \"\"\"S.G\"\"\" }\nparam k: 0..=99\nlose when time > k\n";
    let report = |input: &str, flags: &str| {
        let folder = Folder::with(&[("p.puzzle", &[MAZE, level, input].concat())]);
        folder
            .gridwise(
                &["generate", "p.puzzle"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(),
            )
            .transcript()
    };
    let reports = [
        report("", "--size 1x4 --min-answer 9 --attempts 200"),
        report("", "--size 1x1 --attempts 200"),
        report("input { read n; k = n * n; read map }", "--format input"),
        report("input { read k; read map }", "--format input --count 2"),
        report("input { read k, rows; cols = rows; read map }", "--format input --size 2x3"),
        report("input { read map }", "--format input --attempts 200"),
        report("board hex, wraps", "--size 3x4"),
    ];
    insta::assert_snapshot!(reports.concat());
}

#[test]
fn sets_and_odd_texts_are_written_as_they_were_solved() {
    let walk = "tile floor '.'\npiece you 'S'\nmove walk(d in orthogonal) { step you d }\n\
                win when you.col == cols - 1";
    let mines = "mines = {cell(0, 3), cell(1, 1), cell(2, 2), cell(3, 0), cell(3, 3)}";
    for (rules, body) in [
        ("param mines: set of cell\nlose when you.cell in mines", mines),
        ("param n: 0..=0\nparam a: [0..=9; n]\nlose when 7 in a", "n = 0; a = [0; n]"),
        ("param s: text\nlose when count s == you.row", "s = \"a\\nb\""),
    ] {
        let puzzle = with_level(&format!("{walk}\n{rules}"), body, "S....\n.....\n.....\n.....");
        let folder = Folder::with(&[("p.puzzle", &puzzle)]);
        let blocks = folder.gridwise(&["generate", "p.puzzle", "--count", "4"]).exits(0).stdout;
        folder.write("pack.puzzle", format!("use \"p.puzzle\"\n{blocks}"));
        folder.gridwise(&["test", "pack.puzzle"]).exits(0);
    }
}

#[test]
fn a_board_too_small_for_a_rigid_piece_gives_no_level() {
    let rules = "tile floor '.'\ntile wall '#' blocks\npiece car 'A' rigid\n\
                 move drive(d in orthogonal) { step car d }\nwin when car on cell(rows - 1, cols - 1)";
    let folder =
        Folder::with(&[("p.puzzle", &with_level(rules, "", "AAA..\n..#..\n.....\n....."))]);
    let flags = ["generate", "p.puzzle", "--size", "2x2", "--attempts", "2000"];
    assert!(folder.gridwise(&flags).exits(3).stderr.contains("generate::not_found"));
}

#[test]
fn cases_differ_and_do_not_run_into_each_other() {
    let cases = |ground: &str, input: &str, map, flags: &[&str]| {
        let rules = format!(
            "tile floor {ground}\ntile wall '#' blocks\ntile goal 'G'\npiece you 'S'\n{input}\n\
             move walk(d in orthogonal) {{ step you d }}\nwin when you on goal"
        );
        let folder = Folder::with(&[("p.puzzle", &with_level(&rules, "", map))]);
        let text = folder
            .gridwise(&[&["generate", "p.puzzle", "--format", "input"], flags].concat())
            .stdout;
        folder.gridwise_with_input(&["run", "p.puzzle"], text).exits(0).stdout.lines().count()
    };
    assert_eq!(cases("'1'..='3'", "", "S1G2", &["--count", "4", "--size", "1x2"]), 2);
    assert_eq!(
        cases("' '", "input until end { rows = 3; read map }", "S #\n#  \n# G", &["--count", "40"]),
        40
    );
}
