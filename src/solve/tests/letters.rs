//! Invents files of levels whose pieces are found by glyph, so that each may recall the last's chart.

use fastrand::Rng;

use super::{Truth, assert_agreement, assert_agreement_on_series, assert_answer, levels, pick};

/// Each is given a letter `g` and a direction `d`.
const MOVES: &[&str] = &[
    "for p in car where glyph(p) == g { step p d }",
    "let found = false; for p in car { if glyph(p) == g { found = true; step p d } }; require found",
    "choose p in car where glyph(p) == g; step p d",
    "choose p in car where upper(glyph(p)) == g; slide p d",
    "require any p in car: upper(glyph(p)) == g; for p in car where upper(glyph(p)) == g { step p d }",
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
    assert_agreement_on_series(puzzle);
}

/// Each pair has as many pieces, since a crowded board shares no rows with a roomy one.
#[test]
fn a_later_level_may_have_other_pieces_of_a_letter_or_none() {
    for (traits, body, maps) in [
        (
            "",
            "for p in car where glyph(p) == g { require false }; step (p in car where glyph(p) == 'A') d",
            [("A.G\nB.C", None), ("A.G\nB.Z", Some(2))],
        ),
        (
            "",
            "for p in car where upper(glyph(p)) == g { step p d }",
            [("A.G\nB.Z", Some(2)), ("A.G\nB.a", None)],
        ),
        (
            "with lane: 0..=1 = this.row",
            "for p in car where glyph(p) == g { require p.row == p.lane; step p d }",
            [("A.G\nB.Z", Some(2)), ("A.G\nB.A", None)],
        ),
    ] {
        let level = |(map, _)| format!("level {{ map \"\"\"\n{map}\n\"\"\" }}\n");
        let text = format!(
            "tile floor '.'\ntile goal 'G'\npiece car 'A'..='C', 'Z', 'a' {traits}\n\
             move go(g in 'A'..='C', d in {{right}}) {{ {body} }}\nwin when car on goal\n{}",
            maps.map(level).concat()
        );
        let truths = levels(&text).into_iter().map(|it| assert_agreement(&it.0, &it.1, 400, &text));
        let wanted = maps.map(|it| it.1.map_or(Truth::Unsolvable, |it| Truth::Solved(vec![it])));
        assert_eq!(truths.collect::<Vec<_>>(), wanted, "{text}");
    }
}

#[test]
fn a_piece_may_be_sought_by_either_of_two_different_marks() {
    let rules = "piece box 'x'\nwin when box on goal\n\
                 move go { for p in you | box where glyph(p) == 'Y' or upper(glyph(p)) == 'X' { step p right } }";
    assert_answer(rules, "Y..\nx.G", Some(2));
}

#[test]
fn a_level_may_lack_a_piece_that_only_a_later_alternative_names() {
    let rules = "piece key 'k'\nwin when you on goal\n\
                 move go { for p in you where glyph(p) == 'Y' or glyph(p) == glyph(key) { step p right } }";
    assert_answer(rules, "Y.G", Some(2));
}
