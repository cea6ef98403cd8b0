//! Invents puzzles on larger boards of every shape: of many alike pieces that go at once, and of
//! costs that read the time.

use fastrand::Rng;

use super::reference::Truth;
use super::routines::{Tally, compare};
use super::{assert_agreement, levels, pick, seeds};
use crate::solve::memory::STACK_BYTES;

const BOARDS: &[&str] = &[
    "",
    "",
    "",
    "board wraps",
    "board hex",
    "board floors",
    "board floors, wraps",
    "board fenced",
];

/// The variables of a bird, and a way to change them.
const VARIABLES: &[(&str, &str)] = &[
    ("", "n = 1"),
    ("", "n = (n + 1) % 3"),
    ("with k: 0..=2 = this.col % 3", "b.k = (b.k + 1) % 3"),
    ("with k: -300..=300 = this.row", "b.k = 1 - b.k"),
    ("with k: {7, 9} = 9 with way: adjacent = left", "b.k = 16 - b.k; b.way = -d"),
    ("with way: adjacent | {still} = still", "b.way = if d.floor == 0 then clockwise(d) else d"),
    ("with k: 1..=1 = 1 with home: cell = this.cell", "b.home = b.cell"),
];

const FLIGHTS: &[&str] = &[
    "step bird d",
    "slide bird d",
    "step bird d + right",
    "try { step bird d }; slide bird right",
    "let before = bird; slide bird d; for b in before { n = b.col % 3 }; if d == left { for b in bird { place b at cell0 } }",
    "for b in bird { try { step b d } else { <change> } }",
    "for b in bird where b.col % 2 == 0 { <change>; try { step b d } }",
    "choose b in bird; step b d; <change>",
    "choose b in bird where b + d in cells; place b at b + d; cost += b.row",
    "for b in bird { try { step b d } else { remove b } }",
    "step you d; if you.col == 1 and no egg { add egg at you.cell }",
    "choose b in bird; step b d; if count bird < 5 and d == left { add bird at cell0 }",
    "step you d; if count bird < 5 and no (b in bird where b on old(you.cell)) { add bird at old(you.cell) }",
    "step you d; if count bird < 4 { add bird at cell0 }; n = old(count (b in bird where b.col > 0)) % 3",
    "slide you d; remove (p in post where p on you); for b in bird where b.row == you.row { <change> }",
];

const EXTRAS: &[&str] = &[
    "",
    "",
    "outside on enter { }",
    "minimize cost, time",
    "minimize time, cost, moves",
    "lose when you on post and time % 3 == 1",
    "lose when time > 1 and (any b in bird: b on you) and time < 4",
    "tile belt turns right",
    "var pet: post = post\nlose when pet in post and no bird",
];

pub fn puzzle(rng: &mut Rng, moves: &str, most_birds: usize) -> String {
    let [board, extra, solidity] = [BOARDS, EXTRAS, &["", "passable"]].map(|all| pick(rng, all));
    let (variables, change) = pick(rng, VARIABLES);
    let (floor, size) = if board.contains("floors") { ("1, ", "floors = 3; ") } else { ("", "") };
    let (rows, cols) = (rng.usize(3..=12), rng.usize(3..=12));
    let mut cells: Vec<_> =
        (0..rows * cols).map(|it| format!("cell({floor}{}, {})", it / cols, it % cols)).collect();
    rng.shuffle(&mut cells);
    let birds = [2, 3, most_birds][rng.usize(..3)].min(rng.usize(2..cells.len() / 2));
    let (walls, rest) = cells.split_at(rng.usize(1..=cells.len() / 4));
    let ([you, post, goal], birds) = (&rest.as_chunks().0[0], rest[3..][..birds].join(", "));
    let belt = if extra.contains("belt") { format!("set {post} to belt") } else { String::new() };
    format!(
        "{board}\nmeter cost\nvar n: 0..=2 = 0\nlet cell0 = {goal}\ntile floor\ntile wall blocks\n\
         piece you passable\npiece post passable\npiece egg passable\npiece bird {solidity} {variables}\n{extra}\n{}\n\
         win when you on cell0 and n != 1 and count bird != 1\n\
         level {{ {size}rows = {rows}; cols = {cols}; set {{{}}} to wall; add you at {you}; \
         add post at {post}; add bird at {{{birds}}}\n{belt}\n}}",
        moves.replace("<change>", change),
        walls.join(", "),
    )
}

#[test]
fn bytecode_agrees_with_the_evaluator_in_each_state_of_invented_flocks() {
    let mut tally = Tally::default();
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let flight = pick(&mut rng, FLIGHTS);
        let moves = format!("move fly(d in adjacent) {{ {flight} }}");
        let most_birds = [6, 6, 20, 50][rng.usize(..4)];
        let text = format!("// seed {seed}\n{}", puzzle(&mut rng, &moves, most_birds));
        stacker::grow(STACK_BYTES, || {
            assert_eq!(levels(&text).len(), 1, "{text}");
            compare(&text, &mut tally);
        });
    }
    assert!(tally.bails < tally.moves / 4, "{tally:?}");
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_waits() {
    const COSTS: &[&str] = &[
        "max(0, due - time)",
        "max(0, due - time)",
        "max(due + 1 - time, 1) + n",
        "if n == 0 then max(0, -time + due) else 2",
        "due - min(time, due)",
        "min(time, 2) + max(0, due - time)",
        "max(0, due - time) + max(0, 5 - time)",
        "max(0, due - 2 * time)",
        "2 * max(0, due - time)",
        "max(0, due - time - moves)",
        "if time < due then due else 0",
        "if max(0, 3 - time) == 1 then 0 else 9",
    ];
    const OTHERS: &[&str] = &[
        "",
        "",
        "lose when time > 11",
        "lose when time < 6 and you.col == 1",
        "after move { time += max(0, 2 * you.row - time) }",
        "move hop(c in cells where c.col == 0) takes 4 { place you at c }",
        "estimate if you on cell0 then 0 else 1\nafter move { time += 1 }",
    ];
    let (mut solved, mut waits) = (0, 0);
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let [cost, other, body] = [
            COSTS,
            OTHERS,
            &[
                "takes <cost> { step you d }",
                "takes 0 { step you d; time += <cost> }",
                "{ try { time += <cost>; step you d } else { n = 2 } }",
                "{ slide you d; time += <cost> }",
                "{ step you d; let before = time; time += <kept>; time += <kept> }",
            ],
        ]
        .map(|all| pick(&mut rng, all));
        let moves = format!(
            "let due = (7 * you.row + 5 * you.col) % 12\nmove go(d in adjacent) {}\n{other}",
            body.replace("<cost>", cost).replace("<kept>", &cost.replace("time", "before"))
        );
        let text = format!("// seed {seed}\n{}", puzzle(&mut rng, &moves, 2));
        stacker::grow(STACK_BYTES, || {
            let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
            if let Truth::Solved(_) = assert_agreement(written, level, 600, &text) {
                solved += 1;
                waits += usize::from(level.rules.survey.wait.is_some());
            }
        });
    }
    assert!(waits >= 15 && solved >= 2 * waits, "{waits} of {solved} have waits");
}
