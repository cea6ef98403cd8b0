//! Invents rules that go through all the guards, as tiles, as pieces or in arrays, for those near a cell.

use fastrand::Rng;

use super::reference::truth;
use super::routines::{Tally, compare};
use super::{
    agree_without_layers, assert_common, filled_in, for_each_invented, levels, pick, random_map,
};

/// A binding of `g`, with the cell and the range of that guard.
const GUARDS: &[[&str; 3]] = &[
    ["g in mast", "g", "value(g)"],
    ["g in mast | wall", "g", "g.col % 3"],
    ["g in post", "g.cell", "g.range"],
    ["g in post", "g.cell", "value(g.cell + still) % 3"],
    ["g in 0..4", "cell(ys[g], xs[g])", "ys[3 - g] % 3"],
    ["g in 0..5", "cell(ys[g], xs[g])", "1"],
    ["g in spots", "g", "2"],
    ["g in coin", "g.cell", "1"],
    ["g in lamp", "g.cell", "g.range"],
];

const HERE: &[&str] =
    &["you.cell", "you.cell", "(you.cell + d)", "old(you.cell)", "cell(n, you.col)", "cell(n, k)"];

/// Each is of the cell `@` of a guard, and the cell `$`.
const GAPS: &[&str] = &[
    "manhattan(@, $)",
    "manhattan($, @ + left)",
    "max(abs(@.row - $.row), abs($.col - @.col))",
    "square(@.row - $.row) + square(@.col - $.col)",
    "min(abs(@.row - $.row), abs(@.col - $.col))",
    "abs(abs((@ - $).row) - abs((@ - $).col))",
    "manhattan(@, $) + n",
    "manhattan(@, $) - you.col",
    "(if @.row < $.row then 9 else -$.col + @.col)",
    "gap(@, $) * (1 - n)",
    "manhattan(@, $) + distance(@, goal)",
    "manhattan(@, $) + 6 / (@.col - 4)",
    "manhattan(@, $) + 6 / (9 + $.row - 2 * @.col)",
    "manhattan(@, $) / 2",
];

/// `%` is a gap, and `^` a guard's range.
const TESTS: &[&str] = &[
    "% <= ^",
    "% < ^ and n != 1",
    "% == ^ or @ == $",
    "not (% > ^)",
    "^ >= % and @ != $",
    "you on @ or @ == $",
    "@ == $ + left or $ == @ and n == 0",
    "% <= ^ and time ~ (1 + ^) == 0",
    "% <= 2 and time > ^",
    "% != 1 and % <= 2",
    "@.row <= $.row and $.row < @.row + ^ and $.col > @.col",
];

/// `#` is a binding, `?` a test and `~` a remainder.
const USES: &[&str] = &[
    "require no #: ?",
    "if all #: not (?) { n = 0 } else { n = 1 }",
    "n = (count #: ?) ~ 3",
    "time += sum #: max(0, 3 - (%))",
    "time += abs(min(9, min #: %))",
    "n = min(9, max #: %) ~ 3",
    "if any #: ? { n = min(9, min # where ?: % - ^) ~ 3 }",
    "for # where ? { n = (2 * n + @.col) ~ 3 }",
    "for # { if ? { n = (2 * n + @.col) ~ 3; try { step you left } } }",
    "for # { let gap = %; require gap != 1; if ? { lose } else if gap == 0 { n = 2 } }",
    "for # { if @.row == $.row { if ? { k = 2 } } else { require n != 2 or not (?) } }",
    "choose # where ?; n = @.col ~ 3",
    "choose #; require ?; n = @.row ~ 3",
    "if any # where ?, e in {left, right}: @ + e in floor { n = 2 }",
    "try { choose # where ?; n = @.row ~ 3; require n != 1 } else { k = 1 }",
];

fn puzzle(rng: &mut Rng) -> String {
    let [binding, cell, range] = pick(rng, GUARDS);
    let parts = [
        ("?", pick(rng, TESTS)),
        ("%", pick(rng, GAPS)),
        ("~", "%"),
        ("#", binding),
        ("@", cell),
        ("^", range),
        ("$", pick(rng, HERE)),
    ];
    let rule = filled_in(pick(rng, USES), &parts);
    let board = pick(rng, &["", "", "", "", "board wraps", "board hex"]);
    with_rule(rng, board, &rule)
}

fn with_rule(rng: &mut Rng, board: &str, rule: &str) -> String {
    let (rows, cols) = (rng.usize(4..=9), rng.usize(4..=9));
    let map = random_map(rng, (rows, cols), b"..............#012ppcl", "YG1pcl");
    let [ys, xs] = [(); 2].map(|()| [(); 4].map(|()| rng.i8(-1..9)));
    format!(
        "{board}\ntile floor '.'\ntile wall '#' blocks\ntile mast '0'..='2'\ntile goal 'G'\npiece you 'Y' passable\n\
         piece post 'p' with range: 0..=2 = this.row % 3\npiece coin 'c' on enter {{ remove this }}\n\
         piece lamp 'l' with range: 0..=1 = 0 on enter {{ this.range = 1 }}\n\
         var n: 0..=2 = 0\nvar k: -1..=20 = 0\nparam ys: [int; 4] = {ys:?}\nparam xs: [int; 4] = {xs:?}\n\
         param spots: set of cell = (c in floor where c.row == c.col)\n\
         let square(x) = x * x\nlet gap(a, b) = manhattan(b + up, a + up)\nlet off_by(a, b) = manhattan(a, b + left)\n\
         move walk(d in adjacent) {{ step you d; k = 3 * you.col % 22 - 1; {rule} }}\n\
         win when you on goal and n != 1\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
    )
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_guards() {
    let mut tally = Tally::default();
    for_each_invented(puzzle, |text| compare(text, &mut tally));
    assert!(tally.moves > 20_000 && tally.bails < tally.moves / 4, "{tally:?}");
}

fn compare_on_some_levels(rule: &str) -> Tally {
    let (mut tally, mut rng) = (Tally::default(), Rng::with_seed(0));
    (0..8).for_each(|_| compare(&with_rule(&mut rng, "", rule), &mut tally));
    tally
}

#[test]
fn a_sieve_counts_on_nothing_that_can_change_or_has_no_value_yet() {
    for rule in [
        "time += min g in mast | goal where g in goal or (g.col + n) % 2 == 0: manhattan(g, you)",
        "n = (count g in coin: glyph(g) == 'c' and you.col > 1) % 3",
        "set (c in mast where c.row == you.row) to mast; n = (count g in mast: manhattan(g, you) <= 3 - value(g)) % 3",
        "choose g in mast | goal, e in {left, down} where manhattan(g, you.cell + e) <= 3 + g.row; n = g.col % 3",
        "n = (count g in mast: off_by(g, you.cell + d) <= value(g)) % 3",
    ] {
        let tally = compare_on_some_levels(rule);
        assert!(tally.moves > 500 && tally.bails < tally.moves / 10, "{tally:?} with {rule}");
    }
}

#[test]
fn a_quantifier_over_distances_agrees_with_the_rules_as_written() {
    let mut rng = Rng::with_seed(0);
    for comparison in ["<", "<=", ">", ">=", "=="] {
        for (set, quantifier) in
            [("mast", "any"), ("mast", "all"), ("wall", "no"), ("mast - mast", "any")]
        {
            for test in [
                format!("distance(g, you) {comparison} 3"),
                format!("not (time {comparison} distance(you, g))"),
                format!("distance(g, you) {comparison} distance(you, goal, through: goal)"),
                format!("distance(g, you) {comparison} g.col"),
            ] {
                let rule = format!(
                    "if {quantifier} g in {set}: {test} {{ time += 3 }}; time += min(4, min g in mast: distance(g, you))"
                );
                let text = with_rule(&mut rng, "", &rule);
                let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
                let [wanted, found] = [written, level].map(|it| truth(it, 300));
                assert_eq!(found, wanted, "{text}");
            }
        }
    }
}

#[test]
fn a_fence_is_far_from_every_cell() {
    let text = "board fenced\ntile floor '.', ' '\ntile mast 'm'\npiece you 'Y'\nvar n: 0..=9 = 0\nwin when n == 9\n\
                tile wire '|', '-', '+' on enter { n = count g in mast: manhattan(g, this) > 1 }\n\
                move walk(d in orthogonal) { step you d }\n\
                level { map \"\"\"\n+-+-+-+\n|Y|m|m|\n+-+-+-+\n|m|.|m|\n+-+-+-+\n\"\"\" }";
    let mut tally = Tally::default();
    compare(text, &mut tally);
    assert!(tally.moves > 0 && tally.bails == 0, "{tally:?}");
}

#[test]
fn a_fault_is_met_at_a_member_that_is_too_far_away_to_pass() {
    for set in ["mast", "cells"] {
        let tally = compare_on_some_levels(&format!(
            "if any g in {set}: 6 / (g.row - you.row - 3) != 9 and abs(g.row - you.row) < 2 and g.col > 99 {{ n = 1 }}"
        ));
        assert!(tally.moves > 0, "{set}");
    }
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_guards() {
    assert_common(&agree_without_layers(puzzle), &["sieve"], 15);
}
