//! Invents hazards whose places follow from the time, and the ways to ask whether one is on the player.

use fastrand::Rng;

use super::routines::{Tally, compare};
use super::{agree_without_layers, assert_common, filled_in, for_each_invented, pick, random_map};

/// A binding of `g`, with the cell at which that hazard begins.
const HAZARDS: &[[&str; 2]] = &[
    ["g in mast", "g"],
    ["g in mast | wall", "g"],
    ["g in mast where g.row != n", "g"],
    ["g in post", "g.cell"],
    ["g in post where g.range > 0", "(g.cell + g.range * down)"],
    ["g in 0..4", "cell(ys[g], xs[g])"],
    ["g in 0..5", "cell(ys[g], xs[g])"],
    ["g in mast, i in 0..=value(g)", "(g + i * right)"],
    ["g in mast, c in cells where c == g + left", "c"],
    ["g in coin", "g.cell"],
    ["g in lamp", "(g.cell + g.range * left)"],
    ["g in mud", "g"],
    ["g in marks", "g"],
];

/// Where a hazard that began at `@` is now.
const PLACES: &[&str] = &[
    "@",
    "(@ + (time % 3) * right)",
    "cell(@.row, (@.col + time) % cols)",
    "cell((@.row - time) % rows, (@.col + n) % cols)",
    "(@ + ways[(time + @.col) % 4])",
    "(if @ + down in wall then @ else @ + n * down)",
    "(if @ + left in mud then @ else @ + up)",
    "(if coin on @ + left then @ else @ + up)",
    "(@ + (crate.col % 2) * down)",
    "cell(@.row, 6 / (@.col + n - 3))",
    "drift(@, n + 1)",
    "drift(@, you.row)",
    "(@ + (if glyph(@) == '.' then up else still))",
];

/// `%` is a hazard's place.
const TESTS: &[&str] = &[
    "you on %",
    "% == you.cell",
    "you.row == %.row and you.col == %.col",
    "%.col == you.col - 1 and %.row == you.row and @.col != k",
    "you on % and time > 2 + @.row",
    "you on % or you on % + down",
    "you on {%, % + left}",
    "you.cell in {%, @}",
    "you on % or @.col == 0 and n == 2",
    "you.row == %.row or you.col == %.col",
    "you.row == %.row and you.row == @.row",
    "you.row == %.row and n == @.col ~ 3 and k == @.row",
    "if @.row > 1 then you on % else not (you.cell != @)",
    "you on % and all e in {left, up}: @ + e not in wall",
    "any e in {still, up}: you on % + e",
    "hits(%, you.cell)",
    "old(you.cell) == % and you on @",
    "crate on % and time ~ 2 == @.row ~ 2",
];

/// `#` is a binding, `?` a test and `~` a remainder.
const USES: &[&str] = &[
    "}\nlose when any #: ?\nafter move {",
    "}\nlose when not all #: not (?)\nafter move {",
    "require no #: ?",
    "if any #: ? { n = (n + 1) ~ 3 }",
    "if all #: not (?) { k = 0 } else { time += 1 }",
    "if old(any #: ?) { n = 1 } else if any #: ? { n = 2 }",
    "for e in {0, 1} { n = e; if any #: ? { k = e + 1 } }",
];

fn puzzle(rng: &mut Rng) -> String {
    let [binding, cell] = pick(rng, HAZARDS);
    let place = pick(rng, PLACES).replace('%', "~");
    let parts = [("?", pick(rng, TESTS)), ("%", &place), ("~", "%"), ("#", binding), ("@", cell)];
    let rule = filled_in(pick(rng, USES), &parts);
    let board = pick(rng, &["", "", "", "", "board wraps", "board hex"]);
    with_rule(rng, board, &rule)
}

fn with_rule(rng: &mut Rng, board: &str, rule: &str) -> String {
    let (rows, cols) = (rng.usize(4..=7), rng.usize(4..=7));
    let map = random_map(rng, (rows, cols), b"................#01p", "YG12ppccllmmb");
    let [ys, xs] = [(); 2].map(|()| [(); 4].map(|()| rng.i8(-1..7)));
    let push = pick(rng, &["", "", "on bump { step this heading }"]);
    format!(
        "{board}\ntile floor '.'\ntile wall '#' blocks\ntile mast '0'..='2'\ntile goal 'G'\npiece you 'Y'\n\
         tile mud 'm' on enter by you {{ become floor; marks += this }}\npiece crate 'b' {push}\n\
         piece post 'p' passable with range: 0..=2 = this.row % 3\npiece coin 'c' passable on enter {{ remove this }}\n\
         piece lamp 'l' passable with range: 0..=1 = 0 on enter {{ this.range = 1 }}\n\
         var n: 0..=2 = 0\nvar k: 0..=2 = 0\nvar marks: set of cell = {{cell(1, 1), cell(2, 3)}}\n\
         param ys: [int; 4] = {ys:?}\nparam xs: [int; 4] = {xs:?}\nlet ways = [up, left, down, right]\n\
         let drift(c, by) = c + (by % 2) * right\nlet hits(a, b) = a == b\n\
         move walk(d in adjacent) {{ step you d; {rule} }}\nwin when you on goal\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
    )
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_hazards() {
    let mut tally = Tally::default();
    for_each_invented(puzzle, |text| compare(text, &mut tally));
    assert!(tally.moves > 20_000 && tally.bails < tally.moves / 4, "{tally:?}");
}

#[test]
fn a_plot_counts_on_nothing_that_can_change() {
    for test in [
        "any g in cells: you on g + down and g in marks",
        "any g in cells: you on g + down and glyph(g) == 'm'",
        "any g in cells: you on g + down and coin on g",
        "any g in mast: (any e in {up, left}: you.row == (g + e).row or you.row == e.col) and (any i in 0..3: you.col == i + g.col)",
    ] {
        let (mut tally, mut rng) = (Tally::default(), Rng::with_seed(0));
        let rule = format!("n = if {test} then 1 else 0");
        (0..8).for_each(|_| compare(&with_rule(&mut rng, "", &rule), &mut tally));
        assert!(tally.moves > 500 && tally.bails < tally.moves / 10, "{tally:?} with {rule}");
    }
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_hazards() {
    assert_common(&agree_without_layers(puzzle), &["plot"], 30);
}
