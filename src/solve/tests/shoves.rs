//! Invents crowded boards of rigid pieces that push each other.

use fastrand::Rng;

use super::routines::{Tally, compare};
use super::{assert_agreement, explain, for_each_invented, levels, options, pick, solve};
use crate::compile::Mechanisms;
use crate::world::Level;

const BUMPS: &[&str] = &[
    "on bump { step this heading }",
    "on bump { try { step this heading } }",
    "on bump { step this heading; stop }",
    "on bump { slide this heading }",
    "on bump { require this + heading on this; step this heading }",
    "on bump { step this clockwise(heading) }",
    "on bump { heading = clockwise(heading) }",
    "on bump { n = (n + 1) % 3; if n == 0 { remove this } }",
    "on bump { remove mover }",
    "on bump { n = 1; heading = still }",
    "on bump by red { step this heading }",
    "",
];

const TILES: &[&str] = &[
    "",
    "blocks",
    "blocks on bump { become floor }",
    "blocks on bump { n = (n + 1) % 3 }",
    "blocks if n == 1 on bump { n = 0 }",
    "turns left",
    "on enter { n = 1 }",
    "on leave { stop }",
];

const MOVES: &[&str] = &[
    "step v d",
    "slide v d",
    "try { step v d } else { n = 2 }",
    "require v + d on v; choose far in 1..=2; repeat far { step v d }",
    "step car d",
];

/// Each is some cells of a map five wide.
const SHAPES: &[&[usize]] =
    &[&[0], &[0, 1], &[0, 1], &[0, 5], &[0, 5], &[0, 1, 2], &[0, 1, 5], &[0, 2]];

fn level(rng: &mut Rng, shapes: &[&[usize]]) -> String {
    let mut cells = *b"......a.....a......G";
    for glyph in *b"ABCDEF" {
        let shape = pick(rng, shapes);
        let first = 5 * rng.usize(..3) + rng.usize(..3);
        if shape.iter().all(|offset| cells[first + offset] == b'.') || glyph == b'A' {
            shape.iter().for_each(|offset| cells[first + offset] = glyph);
        }
    }
    let rows = cells.as_chunks::<5>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
    format!("level {{ map \"\"\"\n{}\"\"\" }}\n", rows.collect::<String>())
}

fn puzzle(rng: &mut Rng) -> String {
    let level = level(rng, SHAPES);
    rules(rng) + &level
}

/// The levels have few shapes, so that many have the same classes, but not as many pieces of each.
fn series(rng: &mut Rng) -> String {
    let shapes = [pick(rng, SHAPES), pick(rng, SHAPES)];
    let levels = [(); 6].map(|()| level(rng, &shapes));
    rules(rng) + &levels.concat()
}

fn rules(rng: &mut Rng) -> String {
    format!(
        "{}\nvar n: 0..=2 = 0\ntile floor '.'\ntile goal 'G'\ntile a 'a' {}\n\
         piece red 'A' rigid {}\npiece car 'B'..='F' rigid {}\n\
         move go(v in red | car, d in orthogonal) {{ {} }}\nwin when red on goal\n",
        pick(rng, &["", "", "", "board wraps", "outside on enter { }"]),
        pick(rng, TILES),
        pick(rng, &["", "", BUMPS[0]]),
        pick(rng, BUMPS),
        pick(rng, MOVES),
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_shoves() {
    let mut tally = Tally::default();
    for_each_invented(puzzle, |text| {
        for (written, level) in levels(text) {
            assert_agreement(&written, &level, 100, text);
        }
        compare(text, &mut tally);
    });
    assert!(tally.moves > 10_000 && tally.bails < tally.moves / 5, "{tally:?}");
}

#[test]
fn bytecode_follows_a_long_chain_of_pieces_of_many_shapes() {
    let text = "tile floor '.'\npiece car 'A'..='Z' rigid on bump { step this heading }\n\
                move go(v in car, d in orthogonal) { step v d }\nwin when car on cell(5, 6)\n\
                level { map \"\"\"\nAABCD..\nEEBCD..\nFFFCG..\n.HH.G..\n.......\n.......\n\"\"\" }";
    let mut tally = Tally::default();
    compare(text, &mut tally);
    assert!(tally.moves > 100 && tally.bails == 0, "{tally:?}");
}

#[test]
fn the_tables_of_invented_shoves_are_the_same_whatever_earlier_levels_left_to_recall() {
    let tables = options(Mechanisms { tables: true, bounds: true, ..Mechanisms::NONE }, 200);
    let outcome = |level: &Level| {
        let report = solve(level, &tables).ok().map(|it| (it.states, format!("{:?}", it.status)));
        (report, explain(level, &tables).ok().map(|it| format!("{:?}", it.mechanisms)))
    };
    for_each_invented(series, |text| {
        let in_turn: Vec<_> = levels(text).iter().map(|(_, level)| outcome(level)).collect();
        // Rules that are read anew have nothing to recall.
        let last = levels(text).pop().map(|(_, level)| outcome(&level));
        assert_eq!(in_turn.last(), last.as_ref(), "{text}");
    });
}
