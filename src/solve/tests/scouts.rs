//! Invents slides that are worked out in locals, after which the piece is placed.

use fastrand::Rng;

use super::{agree_without_layers, assert_answer, assert_common, pick};

/// `@` is what happens on reaching the cell `c`, and `P` is the piece.
const LOOPS: &[&str] = &[
    "let c = P.cell; while c + d in cells - wall { c += d; @ }; place P at c",
    "let c = P.cell; let way = d; let go = true\n\
     while go { if c in turn { way = left }; if c + way not in cells { lose }\n\
     if c + way in wall { go = false } else { c += way; @ } }; place P at c",
    "let c = P.cell; while c in cells - wall { c += d; @ }; require c in cells; place P at c",
    "let c = P.cell; while c + d in cells - wall { c += d; @ }; place P at c; try { step P up }; if c in key { time += 1 }",
    "let c = P.cell; while c + d not in wall { c += d; require c in cells; require c not in turn; @ }; place P at c",
    "let r = P.row; let k = P.col; while cell(r + d.row, k + d.col) not in wall {\n\
     r += d.row; k += d.col; if r < 0 or k < 0 or r >= rows or k >= cols { lose }; let c = cell(r, k); @ }; place P at cell(r, k)",
    "let c = P.cell; try { step P d }; while c + d in cells - wall { c += d; @ }; place P at c",
    "let c = P.cell; while c + d in cells - wall { c += d; @ }; require c != P.cell; place P at c",
    "let r = P.row; let k = P.col; let i = abs(d.row) * (d.row + 1) / 2 + abs(d.col) * (d.col + 5) / 2; let go = true\n\
     while go { if glyph(cell(r, k)) == '<' { i = 2 }; let nr = r + [-1, 1, 0, 0][i]; let nk = k + [0, 0, -1, 1][i]\n\
     if nr < 0 or nr >= rows or nk < 0 or nk >= cols or cell(nr, nk) in wall { go = false }\n\
     else { r = nr; k = nk; let c = cell(r, k); @ } }; place P at cell(r, k)",
    "let r = P.col; let k = P.row\n\
     while cell(r + d.row, k + d.col) in cells - wall { r += d.row; k += d.col }; require cell(r, k) in cells; place P at cell(r, k)",
];
const ARRIVALS: &[&str] = &[
    "",
    "if c in key { set c to floor }",
    "if c in goal { win }",
    "if c in key { time += 1 }",
    "if c in key and you.col > 1 { time += 2 }",
    "if c in key and blocked(rock, left) { time += 2 }",
    "if c in key and old(c in key) { set c to floor }",
];
const BESIDES: &[&str] = &[
    "",
    "",
    "lose when you on goal",
    "lose when rock on key",
    "after move { try { step rock down } }",
];

fn puzzle(rng: &mut Rng) -> String {
    let (binder, piece) = pick(rng, &[("", "you"), ("", "you"), ("p in you | rock, ", "p")]);
    let body = pick(rng, LOOPS).replace('@', pick(rng, ARRIVALS)).replace('P', piece);
    let mut map = *b"YoGkk<####...............";
    rng.shuffle(&mut map);
    let map: Vec<_> = map.chunks(5).map(String::from_utf8_lossy).collect();
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile key 'k'\ntile turn '<'\n\
         piece you 'Y'\npiece rock 'o'\nmove go({binder}d in orthogonal) {{ {body} }}\n{}\n\
         win when you on goal\nlevel {{ map \"\"\"\n{}\n\"\"\" }}",
        pick(rng, BESIDES),
        map.join("\n")
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_scouts() {
    assert_common(&agree_without_layers(puzzle), &["scout"], 30);
}

#[test]
fn a_piece_that_is_added_on_the_way_sees_the_mover_where_it_began() {
    let rules = "tile mud 'm'\npiece mark passable with bad: bool = you on mud\n\
                 move go { let c = you.cell; while c + right in cells { c += right; if c in mud { add mark at c } }; place you at c }\n\
                 win when you on goal\nlose when any m in mark: m.bad";
    assert_answer(rules, "Y.m.G", Some(1));
}
