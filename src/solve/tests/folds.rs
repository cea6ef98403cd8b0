//! Invents loops that set a flag or keep a count in a local, and other long ways to ask where boxes are.

use fastrand::Rng;

use super::{agree_without_layers, assert_answer, assert_common, levels, options, pick};
use crate::compile::Mechanisms;
use crate::solve::solve;

/// Each leaves a condition in `ok`. Each `$` is one of the [`TESTS`].
const LOOPS: &[&str] = &[
    "let ok = true; for b in box { if $ { ok = false } }",
    "let ok = false; for b in box where $ { ok = true }",
    "let ok = true; for b in box { if $ { } else { ok = false } }",
    "let ok = true; for b in box { ok = ok and $ }",
    "let ok = you on goal; for b in box { ok = ok or $ }",
    "let ok = false; let other = ok; for b in box { if $ { if $ { ok = true } } }; ok = ok != other",
    "let ok = true; for b in box { for d in orthogonal { let c = b.cell + d; if c in goal and $ { ok = false } } }",
    "let ok = true; for b in box { if $ { ok = false } }; for b in box { if $ { ok = true } }",
    "let ok = true; for b in box { if ok and $ { ok = false } }",
    "let ok = true; for b in box { if $ { ok = not ok } }",
    "let ok = true; for b in box { if $ { ok = false } else { ok = true } }",
    "let k = 0; for b in box { if $ { k += 1 } }; let ok = k == count box",
    "let k = 2; for b in box { if $ { k -= 1 } }; let ok = k <= 0",
    "let k = 0; for b in box { k += b.col }; let ok = k == 3",
    "let k = 0; for b in box where k == 0 { k += 1 }; let ok = k == 2 and you on goal",
    "let k = 1; for b in box { if $ { k += k } }; let ok = k == 4",
    "let k = 0; for b in box { let seen = k; if $ and seen == 0 { k += 1 } }; let ok = k == 1",
    "let k = 3; for b in box { if $ { k = 5 } }; let ok = k == 5",
    "let ok = false; repeat 2 { for b in box { if $ { ok = true } }; try { step box left } }",
    "let ok = false; for b in box { let own = false; for g in goal { if b on g { own = true } }; ok = ok or own }",
    "for b in box { require $ or you on floor }; let ok = all box on goal",
    "for b in box { if $ { require b.col != you.col } }; let ok = all box on goal",
    "let k = 0; for r in 0..rows { for c in 0..cols { if cell(r, c) on box and cell(r, c) not in goal { k += 1 } } }; let ok = k == 0",
    "let ok = all r in 0..rows, c in 0..cols where cell(r, c) in goal: cell(r, c) on box",
    "let ok = any r in 0..rows, c in 0..cols: cell(r, c) on box and r == 0 and cell(r, c) not in wall",
    "let ok = (count r in 0..rows, c in 0..cols - 1: cell(r, c) on box) == 1",
    "let ok = any r in 1..rows, c in 0..cols: cell(r, c) on box and cell(r, c) in goal",
    "let ok = any r in 0..rows, c in 0..cols: cell(r, c) on box and cell(c, r) in goal",
    "let ok = (sum b in box: min g in goal: manhattan(b, g)) == 0",
    "let ok = (sum b in box: min g in goal: b.col - g.col) == 0",
    "let ok = no (goal - (c in cells where any b in box: b.cell == c))",
    "let ok = you.cell + up in cells - (c in floor where box on c) - (e in cells where e + left on box) and you on goal",
    "let ok = you.cell + right in goal | (c in cells where box on c + up)",
    "let ok = false; let r = you.row; for b in box { if b.row == r and b.col == you.col + 1 { ok = true; try { step b down } } }",
    "let r = you.row; for b in box { if b.row == r and b.col == 1 { r += 1; time += 1 } }; let ok = r == 2",
    "let c = you.cell + right; for b in box { if b on c { c += right; time += 1 } }; let ok = c in wall or c in goal",
    "let ok = you on goal; for b in box { let own = 0; own += 1 }",
    "let k = 0; for b in box { if $ { k += 1 } }; if k == 0 { win }; let ok = k == 2",
    "let ok = false; repeat 1 { let k = 0; for b in box { if $ { k += 1 } }; if k == 0 { ok = true } }",
    "let ok = false; repeat 1 { let k = 0; for b in box { if $ { k += 1 } }; if k > 0 { ok = k == 2 } }",
];
/// Likewise, with no loop. Some need not go through all their members.
const QUANTIFIERS: &[&str] = &[
    "let ok = all c in cells: not (c on box and c not in goal)",
    "let ok = any c in cells where c not in floor: c on box and c.col > 0",
    "let ok = any c in cells: c in goal and c + left on box",
    "let ok = any c in cells where c in goal: you.cell + right on box and c.row == 0",
    "let ok = (sum c in cells: (if c on box | you and c in goal then 2 else 0)) == 4",
    "let ok = (sum c in cells: (if c on box and c in goal then 0 else 1)) == 0",
    "let ok = (sum b in box: (if $ then 2 else 0)) == 0",
    "let ok = all c in goal: c.col <= you.col",
    "let ok = all c in goal | lever where c.row > 0: you.col < c.col",
    "let ok = any c in cells - floor: c.row + c.col < you.col",
    "let ok = any c in goal where c.row == 1: c.col >= you.col + 2",
    "let ok = any c in goal: c.col == you.col",
    "let ok = any c in cells: c on box and c.row + 1 == you.row",
    "let ok = all c in goal: c.col + you.row > c.row",
    "let ok = any c in cells: 3 / (2 - c.row) > you.row",
    "let ok = you on (c in floor where c.col == count {1, 2})",
    "let ok = (min g in goal: manhattan(g, you)) == 0",
    "let ok = (min g in goal | lever: manhattan(you, g)) == 1",
    "let ok = all b in box: (min g in goal: manhattan(g, b)) <= 1",
    "let ok = all b in box: (min g in goal: manhattan(g, b)) != 0",
    "let ok = (min g in goal: manhattan(g, you)) > 1",
    "let ok = (min g in goal where g.col > 0: manhattan(g, you)) < 1",
];
const TESTS: &[&str] = &[
    "b on goal",
    "b not on goal",
    "b.col == 0",
    "manhattan(b, you) > 1",
    "b + up on wall",
    "(b.row == 1 or b on goal)",
];
const USES: &[&str] = &[
    "after move { #; if ok { win } }",
    "after move { #; if not ok { win } }",
    "after move { #; if ok { time += 2 } }\nwin when all box on goal",
    "tile lever 'L' on enter by you { #; require ok; win }",
];

fn puzzle(rng: &mut Rng, conditions: &[&str]) -> String {
    let mut rule = pick(rng, USES).replace('#', pick(rng, conditions));
    while rule.contains('$') {
        rule = rule.replacen('$', pick(rng, TESTS), 1);
    }
    let lever = if rule.contains("lever") { "" } else { "tile lever 'L'" };
    let mut map = *b"YbbGGL#.....";
    rng.shuffle(&mut map);
    let map: Vec<_> = map.chunks(4).map(String::from_utf8_lossy).collect();
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\n{lever}\npiece you 'Y'\n\
         piece box 'b' on bump by you {{ step this heading }}\nmove walk(d in orthogonal) {{ step you d }}\n\
         {rule}\nlevel {{ map \"\"\"\n{}\n\"\"\" }}",
        map.join("\n")
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_flags_and_counts() {
    assert_common(&agree_without_layers(|rng| puzzle(rng, LOOPS)), &["fold"], 100);
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_quantifiers() {
    assert_common(&agree_without_layers(|rng| puzzle(rng, QUANTIFIERS)), &[], 200);
}

#[test]
fn a_loop_may_change_the_cell_on_which_it_looks_for_its_next_piece() {
    let rules = "piece box 'b'\nwin when you on goal\n\
                 move hop { let c = you.cell + right; for b in box { if b on c { c += right } }; place you at c }";
    assert_answer(rules, "YbbG", Some(1));
}

#[test]
fn a_piece_on_its_way_out_is_on_none_of_the_cells() {
    let rules = "outside on enter { if no c in cells, p in you: p on c { win } }\nmove go { step you right }";
    assert_answer(rules, "Y.", Some(2));
}

#[test]
fn the_extreme_of_some_digits_stands_for_all_of_them() {
    for (test, answer) in [
        ("all c in hill: value(c) <= you.col", Some(3)),
        ("any c in hill: value(c) < you.col", Some(2)),
        ("all c in hill: you.col > value(c)", None),
    ] {
        let rules = format!("tile hill '0'..='9'\nmove go {{ step you right }}\nwin when {test}");
        assert_answer(&rules, "Y231", answer);
    }
}

#[test]
fn there_is_no_nearest_of_no_tiles() {
    let text = "tile floor '.'\ntile goal 'G'\npiece you 'Y'\nmove wait { }\n\
                win when (min g in goal: manhattan(g, you)) > 0\nlevel { map \"\"\"\nY.\n\"\"\" }";
    assert!(solve(&levels(text)[0].1, &options(Mechanisms::default(), 10)).is_err());
}

#[test]
fn the_cells_of_rigid_pieces_are_still_taken_in_reading_order() {
    let text = "tile floor '.'\npiece car 'A', 'B' rigid\nmove wait { }\n\
                win when any c in cells, p in car: p on c and c.col / (1 - c.row) == 1\n\
                level { map \"\"\"\nAB\nA.\n\"\"\" }";
    assert!(solve(&levels(text)[0].1, &options(Mechanisms::default(), 10)).is_ok());
}
