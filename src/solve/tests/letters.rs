//! Invents files of levels whose pieces are found by glyph, so that each may recall the last's chart.

use fastrand::Rng;

use super::{Truth, assert_agreement, for_each_invented, levels, pick, seeds};

/// Each is given a letter `g` and a direction `d`.
const MOVES: &[&str] = &[
    "for p in car where glyph(p) == g { step p d }",
    "let found = false; for p in car { if glyph(p) == g { found = true; step p d } }; require found",
    "choose p in car where glyph(p) == g; step p d",
    "choose p in car where upper(glyph(p)) == g; slide p d",
    "choose p in car where glyph(p) in {g, lower(g)}; step p d",
    "choose p in car where glyph(p) == g; require g != 'B' or d != left; step p d",
    "choose p in car where glyph(p) == g; if g == 'A' { slide p d } else { step p d }",
    "require no p in car: glyph(p) == g + 1; choose p in car where glyph(p) == g; step p d",
    "require g == 'A' or any p in car: glyph(p) == g - 1; step (p in car where glyph(p) == g) d",
    "choose p in car where glyph(p) == g; step p d; if any q in car: glyph(q) == 'C' { time += 1 }",
    "if no p in car: glyph(p) == g { step (p in car where glyph(p) == 'A') d }",
    "for p in car where glyph(p) == g { step p d }; for p in car where glyph(p) == g + 2 { step p -d }",
];

const GOALS: &[&str] =
    &["any p in car: glyph(p) == 'A' and p on goal", "all p in car: p.row == 0", "car on goal"];

fn puzzle(rng: &mut Rng) -> String {
    let mut text = format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece car 'A'..='C', 'a' {}\n\
         move go(g in 'A'..='C', d in orthogonal) {{ {} }}\nwin when {}\n",
        pick(rng, &["", "", "rigid"]),
        pick(rng, MOVES),
        pick(rng, GOALS),
    );
    let mut cells = *b"A..G#....";
    rng.shuffle(&mut cells);
    for _ in 0..6 {
        let mut own = cells;
        for _ in 0..2 {
            let cell = Some(&mut own[rng.usize(..9)]).filter(|cell| **cell == b'.');
            cell.into_iter().for_each(|cell| *cell = pick(rng, b"ABBCCa"));
        }
        let rows = own.as_chunks::<3>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
        text += &format!("level {{ map \"\"\"\n{}\"\"\" }}\n", rows.collect::<String>());
    }
    text
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_letters() {
    let mut solved = 0;
    for_each_invented(puzzle, |text| {
        for (written, level) in levels(text) {
            let truth = assert_agreement(&written, &level, 400, text);
            solved += usize::from(matches!(truth, Truth::Solved(_)));
        }
    });
    assert!(solved >= 2 * seeds().count(), "only {solved} were solved");
}
