//! Invents small boards of pieces that get in each other's way, as stencils and their sequels serve.

use fastrand::Rng;

use super::{
    agree_without_layers, assert_answer, assert_common, for_each_invented, levels, options, pick,
};
use crate::compile::Mechanisms;
use crate::solve::{Status, solve};

const MOVES: &[&str] = &[
    "move go(p in all_of_them, d in orthogonal) { step p d }",
    "move go(p in all_of_them, d in {right, down}) { step p d }",
    "move go(p in all_of_them, d in orthogonal, n in 1..=3) { repeat n { step p d } }",
    "move go(p in all_of_them, d in orthogonal, n in {1, 3}) { repeat n { step p d } }",
    "move go(p in all_of_them, d in orthogonal, n in 1..=2) { step p n * d }",
    "move go(p in bar, d in orthogonal, n in 1..=4) { require p + d on p; repeat n { step p d } }\n\
     move walk(p in you | dot, d in {left, right, 2 * left, 3 * right}) { step p d }",
    "move go(p in all_of_them, d in {left, right}, n in 1..=2) { step p n * d }\n\
     move run(p in all_of_them, d in {left, right}) { repeat 3 { step p d } }",
    "move go(p in all_of_them, d in orthogonal) { step p d; require p not on goal or lit }\n\
     move turn(p in dot where p.row == 0) { lit = not lit }",
    "move go(p in all_of_them, d in orthogonal) { step p d; step p clockwise(d) }",
    "move go(p in all_of_them, d in orthogonal) { require not blocked(p, -d); step p d }",
    "move go(p in all_of_them, d in orthogonal) takes 1 + p.row { step p d }",
    "move go(p in all_of_them, d in orthogonal) { require lit == (d.row == 0); step p d }\nmove turn { lit = not lit }",
    "move go(p in all_of_them, d in orthogonal) { step p d; if d == up { lit = true } }",
    "move go(p in all_of_them, d in orthogonal) { step p d }\nmove lift(p in dot where p on goal) { remove p }",
    "move go(p in you | bar, d in orthogonal) { step p d }\n\
     move hop(p in dot, d in orthogonal, q in dot where q on p + d) { step p 2 * d; remove q }",
];
const MUDS: &[&str] = &[
    "",
    "",
    "blocks",
    "kills",
    "blocks if heading == left",
    "blocks unless lit",
    "on enter { lit = not lit }",
    "on leave by you { become wall }",
    "on enter { time += 2 }",
];
const GOALS: &[&str] = &[
    "win when you on goal",
    "win when you on goal and no dot on mud",
    "after move { if you on goal { win } }",
    "move out(d in orthogonal) { require you on goal and not blocked(you, d); win }",
];
const EXTRAS: &[&str] = &[
    "",
    "",
    "",
    "lose when any dot on mud",
    "lose when any d in dot: d.row == you.row and d.col > you.col",
    "lose when time > 6",
    "after move { require you.row + you.col != 3 }",
    "minimize moves, time",
];

fn with_goal(rng: &mut Rng, goal: &str) -> String {
    let rules = format!(
        "var lit: bool = false\ntile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile mud 'm' {}\n\
         piece you 'Y'\npiece dot 'o'\npiece bar 'A'..='B' rigid\nlet all_of_them = you | dot | bar\n{}\n{}\n{goal}",
        pick(rng, MUDS),
        pick(rng, MOVES),
        pick(rng, EXTRAS),
    );
    let mut level = || {
        let mut map = *b"YGoo#m......";
        rng.shuffle(&mut map);
        for (glyph, stride) in [(b'A', 1), (b'B', 4)] {
            let is_free = |at: usize| map.get(at) == Some(&b'.');
            let fits =
                |&at: &usize| is_free(at) && is_free(at + stride) && (at % 4 < 3 || stride > 1);
            if let Some(at) = (rng.usize(..12)..12).find(fits) {
                (map[at], map[at + stride]) = (glyph, glyph);
            }
        }
        let map: Vec<_> = map.chunks(4).map(String::from_utf8_lossy).collect();
        format!("level {{ map \"\"\"\n{}\n\"\"\" }}", map.join("\n"))
    };
    [rules, level(), level()].join("\n")
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_jams() {
    let puzzle = |rng: &mut Rng| {
        let goal = pick(rng, GOALS);
        with_goal(rng, goal)
    };
    assert_common(&agree_without_layers(puzzle), &["stencils"], 60);
}

/// An answer seldom shows that a state was lost, or met late. So this counts those within a deadline.
#[test]
fn stencils_reach_each_state_of_invented_jams_as_soon_as_bytecode_does() {
    let puzzle = |rng: &mut Rng| {
        let deadline = format!("lose when time > {}", pick(rng, &[3, 5, 99]));
        with_goal(rng, &format!("{deadline}\nwin when you on wall and you on goal"))
    };
    let tables =
        Mechanisms { layers: false, bounds: false, stand_in: false, ..Mechanisms::default() };
    for_each_invented(puzzle, |text| {
        for (_, level) in levels(text) {
            let [by_tables, by_bytecode] =
                [tables, Mechanisms { tables: false, ..tables }].map(|way| {
                    let report = solve(&level, &options(way, 100_000)).unwrap();
                    assert!(matches!(report.status, Status::Unsolvable), "{text}");
                    report.states
                });
            assert_eq!(by_tables, by_bytecode, "{text}");
        }
    });
}

#[test]
fn a_move_may_have_to_wait_for_one_that_changes_no_cell_on_its_way() {
    let rules = "var lit: bool = false\npiece dot 'o'\npiece cat 'c'\nwin when you on goal\n\
                 move go(p in you | dot | cat, d in orthogonal) { step p d; require p not on goal or lit }\n\
                 move turn { require cat on cell(1, 3); lit = true }";
    assert_answer(rules, "YG#o.\n###.c", Some(3));
}

#[test]
fn a_start_from_which_no_move_can_win_is_not_searched() {
    let text = "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you 'Y'\npiece dot 'o'\nmeter rests\n\
                move go(p in you | dot, d in orthogonal) { step p d }\nmove out { require you on goal; win }\n\
                move rest { rests += 1 }\nminimize rests, moves\nlevel { map \"\"\"\nY#o..\n#..oG\n\"\"\" }";
    let report = solve(&levels(text)[0].1, &options(Mechanisms::default(), 1000)).unwrap();
    assert!(matches!(report.status, Status::Unsolvable) && report.states == 0, "{report:?}");
}
