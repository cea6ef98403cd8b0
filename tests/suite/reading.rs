//! Maps, inputs and `--set`: the many spellings of a level give one answer.

use crate::support::{Folder, Ran};

pub const MAZE: &str = "
tile floor '.'
tile wall '#' blocks
tile goal 'G'
piece you 'S'
move walk(d in adjacent) { step you d }
win when you on goal
";

pub const COUNTED: &str = "input counted { read rows, cols; read map }";

pub const CRATES: &str = "
tile floor ' ', '-', '_'
tile wall '#' blocks
tile goal '.'
piece porter '@', '+' over goal
piece box '$', '*' over goal on bump by porter { step this heading }
move walk(d in orthogonal) { step porter d }
win when all box on goal
input until end skipping text { read map }
";

pub fn run(rules: &[&str], input: &str, flags: &[&str]) -> Ran {
    let folder = Folder::with(&[("p.puzzle", &rules.join("\n")), ("in.txt", input)]);
    folder.gridwise(&[&["run", "p.puzzle", "in.txt"], flags].concat())
}

/// The answers, with spaces between them.
#[track_caller]
fn answers(rules: &[&str], input: &str) -> String {
    run(rules, input, &[]).exits(0).stdout.lines().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn all_give(rules: &[&str], inputs: &[&str], expected: &str) {
    for input in inputs {
        assert_eq!(answers(rules, input), expected, "{input:?}");
    }
}

#[track_caller]
fn levels_pass(rules: &[&str]) {
    Folder::with(&[("p.puzzle", &rules.join("\n"))]).gridwise(&["test", "p.puzzle"]).exits(0);
}

fn names(input: &str) -> Vec<String> {
    let folder = Folder::with(&[("p.puzzle", CRATES), ("in.txt", input)]);
    let levels = folder.gridwise(&["solve", "p.puzzle", "in.txt", "--json"]).exits(0).json();
    levels.iter().map(|level| level["level"].to_string().trim_matches('"').to_owned()).collect()
}

#[test]
fn a_sized_map_may_be_laid_out_in_any_unambiguous_way() {
    let inputs = [
        "1\n2 3\nS#G\n...\n",
        "1\r\n2 3\r\nS#G\r\n...",
        "1\r2 3\rS#G\r...\r",
        "1\r\r\n2 3\r\r\nS#G\r\r\n...\r\r\n\x1a",
        "\n\n1 \n\n2\t3 \n\nS#G  \n\n...\t\n\n\n",
        "1\n2 3\n  S#G\n ...\n",
        "1\n2 3\nS # G\n. . .\n",
        "1\n2 3\nS#G...\n",
        "1 2 3 S#G ...",
    ];
    all_give(&[MAZE, COUNTED], &inputs, "4");
}

#[test]
fn any_part_of_the_size_may_be_left_to_the_map() {
    all_give(&[MAZE], &["S#G\n...\n\n\nSG\n", "  S#G \n  ...\n \nS G"], "4 1");
    all_give(&[MAZE, "input until end { read rows; read map }"], &["2\nS#G\n...\n1\nSG"], "4 1");
    let inputs = ["3\nS#G\n...\n\n2\nSG", "3\nS#G\n...\n2\nSG", "3\nS#G...\n\n2 SG"];
    all_give(&[MAZE, "input until end { read cols; read map }"], &inputs, "4 1");
}

#[test]
fn the_terminator_is_optional_at_a_clean_end() {
    let rules = [MAZE, "input until \"0 0\" { read rows, cols; read map }"];
    all_give(&rules, &["1 2\nSG\n0 0\n", "1 2\nSG\n 0\n0", "1 2\nSG\n"], "1");
    all_give(&[MAZE, "input until \"END\" { read map }"], &["SG\nEND\n", "SG\n\nEND"], "1");
    all_give(&rules, &["", "0 0"], "");
}

#[test]
fn glyphs_may_be_any_character() {
    let rules = MAZE.replace('#', "█").replace("'G'", "'❤'").replace("'S'", "'🐭'");
    let inputs = ["1\n2 3\n🐭█❤\n...", "1\n2 3\n🐭█❤\u{FE0F}\n...", "1\n2 3\n🐭█❤\u{FE0F}..."];
    all_give(&[&rules, COUNTED], &inputs, "4");
}

#[test]
fn maps_of_numbers() {
    let rules =
        MAZE.replace("'.'", "0").replace("'#'", "-1").replace("'G'", "300").replace("'S'", "2");
    all_give(&[&rules, COUNTED], &["1\n2 3\n2 -1 300\n0  0\t0", "1 2 3 2 -1 300 0 0 0"], "4");
}

#[test]
fn stripped_spaces_are_put_back() {
    let rules = MAZE.replace("'.'", "' '");
    let inputs = [
        "1\n2 3\nS#G\n   \n",
        "1\n2 3\nS#G\n\n",
        "1\n2 3\n\nS#G\n",
        "1\n\n2 3\n\nS#G     \n\n #\n",
    ];
    all_give(&[&rules, COUNTED], &inputs[..3], "4");
    all_give(&[&rules, COUNTED], &inputs[3..], "-1");
    all_give(&[&rules], &["S#G\n  #\n", "S#G   \n #\n"], "-1");
}

#[test]
fn fences_lie_between_cells_and_corners_mean_nothing() {
    let rules =
        ["board fenced", &MAZE.replace("'.'", "'.', ' '").replace("'#'", "'|', '-'"), COUNTED];
    let inputs =
        ["1\n2 2\n+-+-+\n|S|G|\n+ + +\n|. .|\n+-+-+", "1\n2 2\n┌-┬-┐\n|S|G\n\n|. .\n└-┴-┘"];
    all_give(&rules, &inputs, "3");
    all_give(&rules, &["1\n2 2\n+-+-+\n|S|G|\n+ +-+\n|. .|\n+-+-+"], "-1");
}

#[test]
fn blank_lines_part_floors() {
    let sized = ["board floors", MAZE, "input { read floors, rows, cols; read map }"];
    all_give(&sized, &["2 1 3\nS#G\n\n...\n", "2 1 3\nS#G\n...", "2 1 3\nS#G..."], "4");
    all_give(&["board floors", MAZE], &["S#G\n\n...\n\n\nS\n\nG"], "4 1");
    levels_pass(&["board floors", MAZE, "level { expect 4\nmap \"\"\"\n S#G\n\n\n ...\n \"\"\" }"]);
}

#[test]
fn a_hex_map_may_show_its_shift() {
    all_give(&["board hex", MAZE], &["#S\nG#", "# S\n G #"], "1");
}

#[test]
fn the_closing_quotes_set_the_left_edge_of_a_map() {
    let rules = MAZE.replace("'.'", "' '");
    let level = |answer, margin| {
        format!("level {{ expect {answer}\nmap \"\"\"\n\t S\n\t #\n\t G\n{margin}\"\"\" }}")
    };
    levels_pass(&[
        &rules,
        &level("unsolvable", "\t "),
        &level("4", "\t"),
        "level { expect 2; map \"\"\"S G\"\"\" }",
    ]);
}

#[test]
fn pieces_added_before_the_map_stay() {
    let rules = [MAZE, "input { read r, c; add you at cell(r, c); read map }"];
    all_give(&rules, &["1 0\n.#G\n..."], "3");
}

#[test]
fn words_lines_characters_and_arrays_are_read() {
    let rules = [
        MAZE,
        "param name: text\nparam motto: text\nparam mark: 'a'..='z'\nparam n: int\nparam costs: [0..=9; n]",
        "input { read word name, mark, n; read costs; read line motto; read map }",
        "output \"{name}|{mark}|{costs[2]}|{motto}|{answer}|{case}\" else \"none\"",
    ];
    all_give(&rules, &["Ann q 3\n4 5\n6\n go on \nSG"], "Ann|q|6|go on|1|1");
}

#[test]
fn collections_are_named_from_titles_before_or_after() {
    let map = "#####\n#@$.#\n#####\n";
    let before = format!("My set\nAuthor: A\n\n; 1\n\n{map}\n; 2\n'Duh!'\n{map}Уровень 3\n{map}");
    assert_eq!(names(&before), ["1", "Duh!", "Уровень 3"]);
    let after =
        format!("Title: My set\n\n{map}Title: One\nAuthor: A\n\n{map}Author: B\nTitle: Two\n");
    assert_eq!(names(&after), ["One", "Two"]);
    let keyed = format!("Title: One\nAuthor: A\n{map}Title: Two\n{map}");
    assert_eq!(names(&keyed), ["One", "Two"]);
}

#[test]
fn ruled_lines_and_banners_are_not_maps() {
    let map = "#####\n#@$.#\n#####\n";
    for text in [
        "-----",
        "...",
        "* * *",
        "-*-*-*-",
        "#1",
        "# 12",
        "; #@$.#",
        "=====",
        ":-)",
        "a@b.c",
        "#########\n# Title #\n#########",
        "-----\nLevel 1\n-----",
        "*****\n* 1 *\n*****",
    ] {
        assert_eq!(
            answers(&[CRATES], &format!("{text}\n\n{map}\n{text}\n\n{map}\n{text}")),
            "1 1",
            "{text}"
        );
    }
}

#[test]
fn text_is_skipped_around_headers_too() {
    let rules = [MAZE, "input counted skipping text { read rows, cols; read map }"];
    all_give(
        &rules,
        &["Two mazes\n2\n\nFirst\n1 2\nSG\n12 monkeys\n1 3\nthe map:\nS.G\nThe end"],
        "1 2",
    );
}

#[test]
fn set_overrides_every_type_whatever_the_input_says() {
    let rules = [
        MAZE,
        "param n: 0..=9\nparam b: bool = false\nparam g: 'a'..='z' = 'a'\nparam d: orthogonal = up",
        "var s: {calm, cross} = calm\nparam c: cell = cell(0, 0)\nparam t: text = \"\"\nparam a: [0..=9; 2] = [0, 0]",
        "input { read n; read map }\noutput \"{n} {b} {g} {d} {s} {c} {t} {a[1]}\" else \"\"",
    ];
    let sets = ["n=1", "n=7", "b=true", "g=q", "d=left", "s=cross", "c=0,1", "t=a=b", "a=[3, 4]"];
    let flags: Vec<_> = sets.into_iter().flat_map(|set| ["--set", set]).collect();
    assert_eq!(run(&rules, "99\nSG", &flags).exits(0).stdout, "7 true q left cross r0c1 a=b 4\n");
}

#[test]
fn several_pieces_are_fine_where_the_rules_speak_of_several() {
    all_give(&[&MAZE.replace("step you d", "for p in you { try { step p d } }")], &["S..GS"], "1");
    all_give(&[&MAZE.replace("you on goal", "any p in you: p on goal")], &["S.GS.."], "2");
    all_give(&[&MAZE.replace("you on goal", "all you on goal")], &["S.GS.G"], "2");
}

#[test]
fn a_piece_that_the_rules_guard_may_be_absent() {
    let rules = [MAZE, "piece cat 'c'\nlose when not no cat and cat.row == you.row"];
    all_give(&rules, &["SG"], "1");
}

#[test]
fn a_board_of_two_thousand_a_side_is_read() {
    let mut rows = vec!["#".repeat(2000); 2000];
    rows[1999].replace_range(1997.., "S.G");
    all_give(&[MAZE], &[&rows.join("\n")], "2");
}

#[test]
fn a_stripped_row_is_told_from_the_gap_between_floors() {
    let rules = [
        "board floors",
        &MAZE.replace("'.'", "' '"),
        "input until end { read floors, rows, cols; read map }",
    ];
    all_give(&rules, &["2 2 2\nS#\n\n\n##\nG#\n", "2 2 2\nS#\n  \n\n##\nG#\n"], "2");
    all_give(&rules, &["2 2 2\nS#\n##\n\n\nG#\n2 1 1\nS\n\nG"], "2 1");
    all_give(&rules, &["2 2 2\n\nS#\n##\n\nG#\n##", "2 2 2\nS#\n##\n\n\nG#\n##"], "1");
}

#[test]
fn corners_with_no_glyph_do_not_make_a_line_text() {
    let maze = MAZE.replace("'.'", "' '").replace("'#'", "'|', '-'");
    let rules = |input| ["board fenced", &maze, input];
    all_give(&rules("input { read rows, cols; read map }"), &["1 2\n\n+-+-+\n|S G|\n+-+-+\n"], "1");
    let titled = "One\n+-+-+\n|S G|\n+-+-+\n\nTwo\n+-+-+\n|S|G|\n+-+-+\n";
    all_give(&rules("input until end skipping text { read map }"), &[titled], "1 -1");
}
