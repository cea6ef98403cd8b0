//! Invents crowded boards of rigid pieces that push each other.

use fastrand::Rng;

use super::routines::{Tally, compare};
use super::{assert_agreement, for_each_invented, levels, pick};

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

fn puzzle(rng: &mut Rng) -> String {
    let mut cells = *b"......a.....a......G";
    for glyph in *b"ABCDEF" {
        let shape = pick(rng, SHAPES);
        let first = 5 * rng.usize(..3) + rng.usize(..3);
        if shape.iter().all(|offset| cells[first + offset] == b'.') || glyph == b'A' {
            shape.iter().for_each(|offset| cells[first + offset] = glyph);
        }
    }
    let rows = cells.as_chunks::<5>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
    format!(
        "{}\nvar n: 0..=2 = 0\ntile floor '.'\ntile goal 'G'\ntile a 'a' {}\n\
         piece red 'A' rigid {}\npiece car 'B'..='F' rigid {}\n\
         move go(v in red | car, d in orthogonal) {{ {} }}\nwin when red on goal\n\
         level {{ map \"\"\"\n{}\"\"\" }}",
        pick(rng, &["", "", "", "board wraps", "outside on enter { }"]),
        pick(rng, TILES),
        pick(rng, &["", "", BUMPS[0]]),
        pick(rng, BUMPS),
        pick(rng, MOVES),
        rows.collect::<String>(),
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
