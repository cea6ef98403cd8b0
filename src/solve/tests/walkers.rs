//! Invents walks on boards of several blocks, which is where layers have most to get wrong.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::mechanics::BOARDS;
use super::{Truth, assert_agreement, assert_answer, explain, levels, options, pick, seeds};
use crate::compile::Mechanisms;

const WALKS: &[&str] = &[
    "step you d",
    "slide you d",
    "slide you d; require you.cell != old(you.cell)",
    "step you 2 * d + right",
    "step you d; try { step you d }",
    "require you + d not on wall and you.cell + d in cells; place you at you.cell + d",
    "step you d; require not blocked(you, left) or you on ice",
    "step you d; if you + up_left on ice { time += 1 }",
    "step you d; if you.row % 2 == 0 and you.col < 5 { n = 1 }",
    "step you d; if glyph(you.cell + d) == '=' { n = 2 - n }",
    "step you d; if you on ice { try { step you 9 * d } }",
    "step you d; while you on ice { step you d }",
    "choose c in {you.cell + d, you.cell - d}; require c in floor | goal | key; place you at c",
    "step you d; if you + right on lit { n = 1 }",
];
const BESIDES: &[&str] = &[
    "",
    "",
    "move wait takes 2 { }",
    "move drift takes 0 { require you on ice; step you left }",
    "move hop(c in cells where manhattan(you, c) == 2) takes 3 { require c in ice; place you at c }",
    "after move { if you on key { set gate to floor } }",
    "after move { if you on ice { set gate to ice } else if n == 1 { set wall to floor } }",
    "after move { try { step guard way } else { way = -way } }\nlose when you on guard",
    "after move { try { step guard way } else { way = -way } }\nlose when manhattan(you, guard) <= 1",
    "after move { slide guard way; way = -way; require you.cell + right != guard.cell }",
    "lose when you + down_right on gate",
    "lose when you.row * you.col % 3 == 1 and time % 2 == 1 and you.row > 0",
    "lose when time > 3 + you.row * you.col % 5 * 3",
    "lose when any c in gate: manhattan(c, you) <= c.col % 3 and time % 2 == 1",
    "lose when you.row * you.col % 5 == 3 and (n == 1 or you on ice) or you.row * you.col == 4",
    "lose when any d in adjacent: you + d on ice and you.row * you.col % 2 == 0 and (no key or way == d)",
    "lose when any c in key | goal: you.row * c.col == you.col + 1",
    "after move { try { step guard way } else { way = -way } }\nlose when you.row * you.col % 3 == 1 and guard.col == you.col",
    "after move { for d in adjacent { let c = you.cell + d; while c in floor { c += d }; if c in gate and time % 3 == 2 { lose } } }",
    "after move { way = -way; let c = guard.cell; while c + right in floor | ice and not (you on c + right) { c += right }; require c + right != you.cell or way == left }",
];
const ICES: &[&str] = &["", "", "turns right", "on leave { n = 1 }", "on enter { heading = left }"];
const GATES: &[&str] = &[
    "blocks unless time % 2 == 0 stops",
    "blocks if heading == left",
    "blocks on bump { require n == 0; n = 1; become floor }",
    "on enter { n = 2; stop }",
    "kills",
];

fn map(rng: &mut Rng, board: &str) -> String {
    let floors = if board.contains("floors") { rng.usize(1..=3) } else { 1 };
    let (rows, cols) = (pick(rng, &[2, 4, 8, 10]), pick(rng, &[3, 8, 9, 17]));
    let glyph = |rng: &mut Rng| pick(rng, b".............#~~=+");
    let mut cells: Vec<_> = (0..floors * rows * cols).map(|_| glyph(rng)).collect();
    let mut sites: Vec<_> = (0..cells.len()).collect();
    rng.shuffle(&mut sites);
    sites.into_iter().zip(*b"YGkg").for_each(|(site, glyph)| cells[site] = glyph);
    let mut lines: Vec<_> = cells.chunks(cols).map(<[u8]>::to_vec).collect();
    if board.contains("fenced") {
        let mut drawn = vec![vec![b'.'; 2 * cols + 1]; 2 * rows + 1];
        for (row, col) in (0..=2 * rows).flat_map(|row| (0..=2 * cols).map(move |col| (row, col))) {
            drawn[row][col] = match row % 2 == 1 && col % 2 == 1 {
                true => lines[row / 2][col / 2],
                false if row == 2 * rows || col == 2 * cols => {
                    drawn[row % (2 * rows)][col % (2 * cols)]
                }
                false => pick(rng, b"~~~~~~~~#+"),
            };
        }
        lines = drawn;
    }
    let floor = |lines: &[Vec<u8>]| String::from_utf8(lines.join(&b'\n')).unwrap();
    lines.chunks(lines.len() / floors).map(floor).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_walks_over_every_shape_of_board() {
    let boards = [BOARDS, &["", "board floors, wraps"]].concat();
    let mut layered = BTreeMap::new();
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let [board, walk, besides, ice, gate] =
            [&boards, WALKS, BESIDES, ICES, GATES].map(|all| pick(&mut rng, all));
        let (ice, goal) = (
            if board.contains("fenced") { "" } else { ice },
            pick(&mut rng, &["you on goal", "you on goal and no key", "you.col == 2 and n == 1"]),
        );
        let text = format!(
            "// seed {seed}\n{board}\ntile floor '.' stops\ntile wall '#' blocks\ntile ice '~', '=' {ice}\n\
             tile gate '+' {gate}\ntile key 'k' on enter by you {{ become floor }}\ntile goal 'G' stops\n\
             piece you 'Y'\npiece guard 'g' passable\nvar n: 0..=2 = 0\nvar way: {{left, right}} = left\n\
             let lit = (c in cells where c.row * c.col % 3 == 1)\n\
             move walk(d in adjacent) {{ {walk} }}\n{besides}\nwin when {goal}\n\
             level {{ map \"\"\"\n{}\n\"\"\" }}",
            map(&mut rng, board)
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        let truth = assert_agreement(written, level, 600, &text);
        let explained = explain(level, &options(Mechanisms::default(), 600));
        let is_layered = explained.is_ok_and(|it| it.mechanisms[0].applies);
        *layered.entry(board).or_insert(0) +=
            u32::from(is_layered && matches!(truth, Truth::Solved(_)));
    }
    assert!(layered.values().all(|&solved| solved >= 5), "{layered:?}");
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_fixed_sets() {
    const SETS: &[&str] = &[
        "var lit: set of cell = (c in cells where (c.row * c.col + 7 * c.row) % 11 < 3)",
        "let lit = (g in goal, c in cells where (c.row * c.col + g.col + 5 * c.col) % 7 < 2)",
        "let lit = (g in goal, c in cells + up where (c.row * c.row + c.col * c.col) % 5 == 1)",
        "let lit = {cell(4, 4), cell(1, 1), cell(-1, 2)} | goal + up",
        "let lit = cells - floor - goal - {cell(3, 3)} - (c in cells where any g in goal: c.row < g.col - 9)",
        "var lit: set of cell = key | {cell(0, 3), cell(2, 2)}",
    ];
    const USES: &[&str] = &[
        "step you d; require you not on lit",
        "require you.cell + d not in lit; try { step you d } else { n = 1 }",
        "if you on lit + d { step you 2 * d } else { step you d }",
        "step you d; if you + up on lit { n = (n + 1) % 3 }",
        "step you d; if you on lit and you on key { lose }",
        "step you d; if cell(n, 3) in lit { time += 1 }; require you + left not on lit",
        "step you d; try { step guard -d }; require guard not on lit or you + d on lit",
    ];
    let (mut solved, mut layered) = (0, 0);
    for seed in seeds() {
        let mut rng = fastrand::Rng::with_seed(seed);
        let [set, usage] = [SETS, USES].map(|all| pick(&mut rng, all));
        let mut map = [(); 13 * 12].map(|()| if rng.u8(..8) == 0 { "#" } else { "." });
        for glyph in ["k", "k", "g"] {
            map[rng.usize(13..143)] = glyph;
        }
        (map[rng.usize(..13)], map[rng.usize(143..156)]) = ("Y", "G");
        let map: String = map.chunks(13).map(|row| row.concat() + "\n").collect();
        let text = format!(
            "tile floor '.'\ntile wall '#' blocks\ntile key 'k' on enter {{ become floor }}\ntile goal 'G'\n\
             piece you 'Y'\npiece guard 'g' passable\nvar n: 0..=2 = 0\n{set}\n\
             move walk(d in orthogonal) {{ {usage} }}\nwin when you on goal and n != 2\n\
             level {{ map \"\"\"\n{map}\"\"\" }}"
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        solved +=
            u64::from(matches!(assert_agreement(written, level, 600, &text), Truth::Solved(_)));
        let notes = explain(level, &options(Mechanisms::default(), 1)).unwrap().mechanisms;
        layered += u64::from(notes[0].applies);
    }
    assert!(
        solved.min(layered) > seeds().count() as u64 / 3,
        "{solved} solved, {layered} by layers"
    );
}

#[test]
fn a_cell_that_is_safe_on_the_way_out_may_be_too_late_on_the_way_back() {
    let rules = "var has_key: bool = false\ntile key 'k' on enter { has_key = true }\n\
                 move walk(d in orthogonal) { step you d }\nwin when you on goal and has_key\n\
                 lose when time > (if you.col * you.col == 144 then <limit> else 42)";
    let map = "GY..................k";
    assert_answer(&rules.replace("<limit>", "27"), map, Some(39));
    assert_answer(&rules.replace("<limit>", "26"), map, None);
}
