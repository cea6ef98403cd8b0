//! Invents moves with choices that are narrowed by their conditions, or made in a loop.

use fastrand::Rng;

use crate::rules::Rewrite;

use super::reference::Truth;
use super::routines::{Tally, compare};
use super::{
    assert_agreement, assert_answer, every_way, flocks, for_each_invented, levels, options, pick,
    seeds,
};
use crate::solve::memory::STACK_BYTES;
use crate::solve::solve;

/// A `$` stands for one of the [`NEAR`] or of the [`ROADS`].
const BLINKS: &[&str] = &[
    "(c in floor where $) { place you at c }",
    "(c in cells) { require n != 1; require $; n = 1; place you at c }",
    "(c in floor) { n = (n + 1) % 3; require $; place you at c }",
    "(c in cells - wall) takes 9 - c.col { require $; place you at c }",
    "(c in floor) { require 5 / (c.col - 2) != 9; require $; place you at c }",
    "(c in floor) { let near = $; require near or c.row == 0; place you at c }",
    "(c in floor, d in {left, right}) { require $ and c + d not in wall; place you at c }",
    " { require n != 2; choose c in floor; require $; n += 1; place you at c }",
    " { try { choose c in floor; require $; place you at c } else { n = 2 } }",
    " { choose c in floor; try { step you left }; require $; place you at c }",
    " { choose c in floor; require $; time += you.col; place you at c; n = 0 }",
    " { choose c in floor; require $; n = (n + c.col) % 3; require n != 1; place you at c }",
    " { choose c in floor; require $; let was = you.row; n = was % 3; place you at c }",
];

/// Each looks at the cells [`NEAR`], in some way that their order or their number may show in.
const SCANS: &[&str] = &[
    "require no c in wall: $",
    "if any c in wall, e in {left, right} where $: c + e in floor { n = 1 }",
    "n = (count c in floor: $) % 3",
    "n = (sum c in cells where $: c.col) % 3",
    "if any c in floor: 5 / (c.col - 2) == 9 or $ { n = 2 }",
    "for c in wall where $ { n = (2 * n + c.row) % 3 }",
];

/// Moves by two numbers.
const HOPS: &[&str] = &[
    "(r in -rows..=rows, c in -cols..=cols where r * r + c * c == 5)",
    "(r in -9..=9, c in 0..cols where r + 2 * c == 3 and r != n)",
    "(r in -rows..=rows, c in -2..=2 where abs(r * c) == 2 + n)",
    "(r in -rows..=rows, c in -2..=2 where 6 / (r + 3) == c and abs(r * c) <= 2)",
    "(k in 0..2, r in -rows..=rows, c in -2..=2 where r - c == k)",
];

const NEAR: &[&str] = &[
    "manhattan(c, you) <= 4",
    "manhattan(you, c) < cols - 2",
    "rows / 2 >= manhattan(c, you)",
    "manhattan(c, you.cell + right) == min(rows, 5)",
    "manhattan(c, you) <= 1 + n",
    "manhattan(c, you) <= 6 / (you.col + 1)",
    "manhattan(c, you) <= 4 / (you.col - 3) and c.row != 1",
    "manhattan(c, you) > rows",
    "manhattan(c, you) <= c.col",
    "max(abs(c.row - you.row), abs(you.col - c.col)) <= rows / 3",
    "abs(c.row - you.row) <= 1 and abs(c.col - 2 * you.col) < 2 + n",
    "abs(c.row - you.row) + (c.col - you.col) <= 1",
    "abs(c.row - c.col) + abs(c.col - you.col) <= 2",
    "square(c.row - you.row) + square(c.col - you.col) <= cols",
    "square(c.row - you.row) + square(c.col - you.col) == 4 + n",
    "(c.row - you.row) * (c.row - you.row) + abs(c.col - you.col) <= 4",
    "(c.row - you.row) * (c.row - you.col) + abs(c.col - you.col) <= 1",
    "c.col == you.col",
    "c.col % 2 == n % 2 and time % 2 == 0",
];

const LEAPS: &[&str] = &[
    "(d in adjacent, far in 1..=6) { require $; try { step you far * d } }",
    "(d in adjacent, far in 2..=rows where $) { try { step you far * d } }",
    "(d in {right, left}) { repeat 2 { choose far in 1..=2; require $; try { step you far * d }; try { choose e in 0..2; n = e } } }",
    "(far in 0..5, d in adjacent) { require $; try { step you far * d } }",
    "(d in adjacent) { choose far in 1..cols; let to = you.cell + far * d; require to in cells; require $; place you at to }",
    "(d in adjacent, far in 1..=4) { try { step you d }; require $; try { step you far * d } }",
];

const ROADS: &[&str] = &[
    "(all i in 1..=far: you.cell + i * d not in wall)",
    "(all i in 1..far: you.cell + i * d in floor)",
    "(no i in 2..=far: you.cell + i * d in wall)",
    "(any i in 1..=far: you.cell + i * d in wall)",
    "not (all i in 1..=far: you.cell + i * d not in wall)",
    "(all i in 1..=far where i != 2: you.cell + i * d not in wall)",
    "(all i in 1..=far: i + far != 4)",
    "(all i in 0..=far: i != 2 + time % 2)",
];

/// A `$` stands for one of the [`TALLIES`], which may or may not be the same for each option.
const SURVEYS: &[&str] = &[
    "(k in 0..3) { let seen = $; n = (seen + k) % 3; try { step you right } }",
    "(k in 1..=2, d in adjacent where $ != k) takes 1 + k { require you.col != 3; step you d }",
    "(k in -1..=1) takes 1 + k { require $ > 0; step you k * right }",
    "(d in adjacent, k in 0..2) { require $ % 2 == k; step you d; n = $ % 3 }",
    "(k in 0..2) { let j = k + n; require k == 0 or (any b in bird: b.col % 2 == j % 2) or $ > 1; step you right }",
    "(d in adjacent) { try { step you d }; choose k in 0..3; require square($) % 3 != k; n = k }",
    " { let k = 0; choose e in 0..2; let a = $; k += e; require a == $; step you right }",
    " { for k in 0..2 { choose e in 0..2; require $ % 2 == e }; step you right }",
    " { for k in 0..3 { for j in 0..4 { choose e in 0..=j / 3; require $ != 2 * e + j } }; step you right }",
];

const TALLIES: &[&str] = &[
    "(count b in bird: b.col > you.col)",
    "(count b in bird: b.col % 3 > k)",
    "(sum c in wall where c.row == you.row: c.col + n)",
    "(count c in wall: (c.col + time) % 2 == 0)",
    "count (c in floor where c.col == you.col)",
    "(min c in wall where c.col >= you.col: c.col)",
    "(if any c in wall: c.col == you.col + k then 1 else 2)",
];

const LOOPS: &[&str] = &[
    " { for b in bird { choose d in {left, right, still}; step b d } }",
    " { for p in you | post { let was = p.cell; choose d in {right, left}; try { step p d }; require p.cell != was or n == 0 } }",
    " { for p in you | post { if p.col % 2 == 0 { try { step p left } } else { choose d in adjacent; step p d } } }",
    " { let far = 0; for k in 1..=2 { choose d in adjacent; step you d; far += k * abs(d.col) }; n = far % 3 }",
    " { for b in bird where b.row > 0 { choose d in {left, still}; step b d; remove post } }",
    " { repeat 3 { for k in 0..4 { choose e in 0..=(if k == 3 then 1 else 0); n = (2 * n + e + k) % 3 }; try { step you right } } }",
    " { repeat 2 { choose d in adjacent; step you d } }",
    " { for b in bird { choose gone in {false, true}; if gone { remove b } } }",
];

fn puzzle(rng: &mut Rng) -> String {
    let own = match rng.u8(..7) {
        0 => pick(rng, BLINKS).replace('$', pick(rng, NEAR)),
        1 => pick(rng, LEAPS).replace('$', pick(rng, ROADS)),
        2 => format!(
            "(d in adjacent) {{ step you d; {} }}",
            pick(rng, SCANS).replace('$', pick(rng, NEAR))
        ),
        3 => format!(
            "{} {{ let to = cell(you.row + r, you.col + c); require to in floor; place you at to }}",
            pick(rng, HOPS)
        ),
        4 | 5 => pick(rng, SURVEYS).replace('$', pick(rng, TALLIES)),
        _ => pick(rng, LOOPS).into(),
    };
    let walk = pick(rng, &["", "move walk(d in adjacent) takes 2 { step you d }"]);
    // Cells there have three coordinates.
    let is_usable =
        |text: &String| !(text.contains("board floors") && text.contains("cell(you.row"));
    std::iter::repeat_with(|| {
        flocks::puzzle(rng, &format!("let square(x) = x * x\nmove own{own}\n{walk}"), 2)
    })
    .find(is_usable)
    .unwrap()
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_choices() {
    let (mut solved, mut projected) = (0, 0);
    for_each_invented(puzzle, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        let truth = assert_agreement(written, level, 150, text);
        solved += u64::from(matches!(truth, Truth::Solved(_)));
        projected += usize::from(level.rules.stand_in.has(Rewrite::Projection));
    });
    assert!(solved > seeds().count() as u64 / 4 && projected >= 10, "{solved}, {projected}");
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_choices() {
    let mut tally = Tally::default();
    for_each_invented(puzzle, |text| compare(text, &mut tally));
    assert!(tally.bails < tally.moves / 4, "{tally:?}");
}

#[test]
fn a_choice_deep_in_many_loops_is_not_written_out() {
    let (open, close) = ("repeat 4 { ".repeat(8), " }".repeat(8));
    let text = format!(
        "param hard: bool = false\ntile floor\npiece you\nwin when you.col == 3\n\
         move go {{ step you right; if you.col == 9 {{ {open}if hard {{ choose e in orthogonal }}{close} }} }}\n\
         level {{ rows = 1; cols = 4; add you at cell(0, 0) }}"
    );
    stacker::grow(STACK_BYTES, || {
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        assert_eq!(assert_agreement(written, level, 10, &text), Truth::Solved(vec![3]));
    });
}

#[test]
fn a_fault_is_met_at_an_option_that_a_later_test_would_refuse() {
    for rules in [
        "move go { require you.row >= 0; choose c in cells; require 5 / (c.col - 3) != 9; require c == you.cell + right; place you at c }",
        "move go(c in cells) { require 5 / (c.col - 3) != 9; require manhattan(c, you) <= cols - 3; place you at c }",
        "move go(c in cells) takes 2 - c.col { require manhattan(c, you) <= cols - 3; place you at c }",
        "move go { step you right; require no c in cells: 5 / (c.col - 3) != 9 and manhattan(c, you) <= cols - 4 and c.row > 0 }",
        "move go(n in -1..=1) takes n { require you.col == 2; step you right }\nmove on_ { step you right }",
        "var fuel: 0..=9 = 0\nmove go takes 12 / fuel { require fuel > 0; step you right; fuel -= 1 }",
        "move go(r in -9..=9, c in -9..=9 where 5 / (c - 3) != 9 and r * r + c * c == 1) { step you c * right }",
    ] {
        let text = format!(
            "tile floor\npiece you\nwin when you.col == 1\n{rules}\nlevel {{ rows = 1; cols = 4; add you at cell(0, 0) }}"
        );
        let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
        for mechanisms in every_way() {
            assert!(solve(level, &options(mechanisms, 100)).is_err(), "{mechanisms:?} in {text}");
        }
    }
}

#[test]
fn a_test_after_a_choice_sees_what_the_move_has_done_so_far() {
    let timed = "move go(k in 1..=2) { require time == 1; step you k * right }";
    assert_answer(&format!("{timed}\nwin when you on goal"), "Y.G", Some(1));
    let counted = "var used: 0..=1 = 0\nmove walk { step you right }\n\
                   move jump { require used == 0; choose c in floor | goal; used += 1; require used == 1; place you at c }";
    assert_answer(&format!("{counted}\nwin when you on goal"), "Y#........G", Some(1));
}

#[test]
fn a_piece_may_overlap_itself_across_a_joined_edge() {
    let rules = "board wraps\npiece car 'x' rigid\nwin when car on goal\n\
                 move go(p in car, d in {down}) { require p + d on p; step p right }";
    assert_answer(rules, "xx.GY", Some(2));
}

#[test]
fn a_road_that_was_clear_is_looked_at_again_on_the_next_pass() {
    let rules = "tile fork 'F' on enter { choose wait in 0..2; time += wait }\nwin when you on goal\n\
                 move dash { repeat 2 { choose n in 1..=3; require all i in 1..=n: you + i * right not on wall; step you n * right } }";
    assert_answer(rules, "YF#G", None);
}

#[test]
fn a_quantifier_is_worked_out_again_for_another_time_or_another_pass() {
    let timed =
        "move go(k in 1..=2) takes k { require any c in goal: time % 2 == c.row; step you right }";
    assert_answer(&format!("{timed}\nwin when you on goal"), "Y.........G", Some(20));
    let looped = "move go { for k in 0..3 { for j in 0..4 { choose e in 0..=j / 3\n\
                  let n = count c in you: c.row + k == 2; time += n } }; step you right }";
    assert_answer(&format!("{looped}\nwin when you on goal"), "Y.........G", Some(50));
}
