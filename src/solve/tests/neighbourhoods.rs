//! Invents conditions that keep a guard near the player, which are looked up in the cells around.

use fastrand::Rng;

use super::reference::Truth;
use super::{
    agree_without_layers, assert_agreement, assert_common, for_each_invented, levels, pick, seeds,
};
use crate::eval::game::Game;
use crate::rules::{List, ListKind, Node};
use crate::world::Level;

/// A binding of `g`, with its cell and its range.
const GUARDS: &[[&str; 3]] = &[
    ["g in mast", "g", "value(g)"],
    ["g in mast | tower", "g", "value(g)"],
    ["g in mast | wall", "g", "2"],
    ["g in cells", "g", "1"],
    ["g in post", "g.cell", "2"],
    ["g in post", "g.cell", "you.col % 3"],
];
/// Each is of the cell `@` of a guard, and the cell `$`.
const GAPS: &[&str] = &[
    "manhattan(@, $)",
    "manhattan($, @)",
    "max(abs(@.row - $.row), abs($.col - @.col))",
    "abs(@.row - $.row) + abs(@.col - $.col)",
    "(@.row - $.row) * (@.row - $.row) + (@.col - $.col) * (@.col - $.col)",
    "abs(@.row - $.row + 1) + 2 * abs(@.col - $.col)",
    "min(abs(@.row - $.row), abs(@.col - $.col))",
    "abs(@.row - $.row) * abs(@.col - $.col)",
    "(@.row - $.row) * (@.col - $.col)",
    "abs(@.row - $.col) + abs(@.col - $.row)",
    "abs(@.row + $.row - 4) + abs(@.col - $.col)",
    "manhattan(@, $) - $.row % 2",
];
/// `%` is a gap, and `^` a guard's range.
const BOUNDS: &[&str] =
    &["% <= ^", "% == ^", "^ > %", "not (% > ^)", "(% == 1 or % == ^)", "% < 4"];
const BESIDES: &[&str] = &[
    "true",
    "@.row == $.row",
    "@.col > $.col",
    "@.col + 1 != $.col",
    "@.row > 1",
    "not (@.row < $.row and @.col >= $.col)",
    "(@.row == $.row or @ + up in wall)",
    "@.row - $.row == @.col - $.col",
];

/// Gives a binding and a condition on it.
fn invent_test(rng: &mut Rng) -> (&'static str, String) {
    let [binding, cell, range] = pick(rng, GUARDS);
    let (gap, mut parts) = (pick(rng, GAPS), [pick(rng, BOUNDS), pick(rng, BESIDES)]);
    rng.shuffle(&mut parts);
    let test = parts.join(" and ").replace('%', &format!("({gap})")).replace('^', range);
    let here = pick(rng, &["you.cell", "you.cell", "(you.cell + left)"]);
    (binding, test.replace('@', cell).replace('$', here))
}

fn puzzle(rng: &mut Rng, rules: &str, (size, things): (usize, &[u8])) -> String {
    let board = pick(rng, &["", "", "", "board wraps", "board hex", "board floors"]);
    let (floors, size) = if board.contains("floors") { (6, size / 2) } else { (1, size) };
    let mut map = things.to_vec();
    map.resize(floors * size * size, b'.');
    rng.shuffle(&mut map);
    let draw =
        |floor: &[u8]| Vec::from_iter(floor.chunks(size).map(String::from_utf8_lossy)).join("\n");
    let map: Vec<_> = map.chunks(size * size).map(draw).collect();
    let rules =
        if board.contains("hex") { rules.replace("+ up", "+ up_left") } else { rules.into() };
    format!(
        "{board}\ntile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile mast '1'..='2'\ntile tower '3'\n\
         piece you 'Y'\npiece post 'p' on bump {{ step this heading }}\nwin when you on goal\n{rules}\n\
         level {{ map \"\"\"\n{}\n\"\"\" }}",
        map.join("\n\n")
    )
}

#[test]
fn invented_conditions_hold_of_as_many_guards_when_those_are_looked_up() {
    let invent = |rng: &mut Rng| {
        let (binding, test) = invent_test(rng);
        let rules = format!(
            "move jump(c in cells) {{ place you at c; time += count {binding} where {test} }}"
        );
        puzzle(rng, &rules, (8, b"YG###11223ppppp"))
    };
    let counts = |level: &Level| -> Vec<_> {
        let attempts = Game::new(level).attempts(&level.initial).unwrap();
        attempts.into_iter().map(|it| it.legal().unwrap().state.meters).collect()
    };
    let is_narrow = |node: Node| {
        matches!(
            node,
            Node::List(List { kind: ListKind::Among { .. } | ListKind::PiecesOn(..), .. })
        )
    };
    let mut narrowed = 0;
    for_each_invented(invent, |text| {
        let [(written, level)] = &levels(text)[..] else { panic!("{text}") };
        assert_eq!(counts(written), counts(level), "{text}");
        let mut nodes = Node::of_play(&level.rules).into_iter().flat_map(Node::descendants);
        narrowed += usize::from(nodes.any(is_narrow));
    });
    assert!(narrowed > seeds().count() / 5, "{narrowed}");
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_neighbourhoods() {
    let invent = |rng: &mut Rng| {
        let (binding, test) = invent_test(rng);
        let rule = match rng.u8(..3) {
            0 => format!("lose when any {binding}: {test} and time % 2 == 1"),
            1 => format!("after move {{ if any {binding}: {test} {{ time += 3 }} }}"),
            _ => format!("after move {{ for {binding} where {test} {{ time += 1 }} }}"),
        };
        let rules = format!("move walk(d in adjacent) {{ step you d }}\n{rule}");
        let things = pick(rng, &[&b"YG###1123"[..], b"YG#12p"]);
        puzzle(rng, &rules, (6, things))
    };
    assert_common(&agree_without_layers(invent), &["derived bounds"], 10);
}

/// The first cell that is judged has no guard near it, and so teaches a verdict for many others.
#[test]
fn layers_carry_what_a_cell_is_not_only_to_cells_of_which_that_stays_true() {
    let cases = [
        ("board wraps\nlose when you + 2 * left on mast", Some(18)),
        ("lose when you + up on mast", Some(28)),
        ("lose when you + 2 * left on mast", Some(18)),
        (
            "tile lit\nafter move { set mast to lit; require not (you on lit); set lit to mast }",
            None,
        ),
    ];
    for (rule, answer) in cases {
        let text = format!(
            "tile floor\ntile mast\ntile goal\npiece you\nmove walk(d in orthogonal) {{ step you d }}\n\
             win when you on goal\n{rule}\n\
             level {{ rows = 24; cols = 24; add you at cell(5, 5); for r in 0..rows {{ set cell(r, 22) to mast }}\n\
             set cell(5, 23) to goal }}"
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        let truth = answer.map_or(Truth::Unsolvable, |it| Truth::Solved(vec![it]));
        assert_eq!(assert_agreement(written, level, 1000, &text), truth, "{text}");
    }
}

#[test]
fn lookups_within_lookups_keep_the_rules_small() {
    for (lookup, depth) in
        [("manhattan(p, x) <= 3 and p.col > x.col", 5), ("p.cell == x.cell + 3 * right", 14)]
    {
        let posts = "..p".repeat(depth);
        let text = format!(
            "tile floor '.'\npiece you 'Y'\npiece post 'p'\nmove wait {{ }}\nlet next(x) = (p in post where {lookup})\n\
             win when {}you{}.col == 3 * {depth}\nlevel {{ map \"\"\"\nY{posts}\n\"\"\" }}",
            "next(".repeat(depth),
            ")".repeat(depth)
        );
        let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
        let nodes = Node::of_play(&level.rules).into_iter().flat_map(Node::descendants);
        assert!(nodes.count() < 20_000, "{text}");
    }
}
