//! Composes mechanics from a grammar, to reach the combinations that no list would hold.
//!
//! In a template, `<name>` stands for a random phrase of that name. Each phrase is well typed with
//! the names that every invented puzzle declares, and `d`, `it` and `here` are always bound.

use fastrand::Rng;

/// Definitions that every invented puzzle has.
pub const HELPERS: &str = "let has_box(x) = any q in box: q.cell == x
let is_clear(x) = no q in you | box: q on x
let covered(p) = (x in cells where p on x)
let around(x) = {x + left, x + right, x + 2 * right}
let others(p) = (q in you | box where q != p)
let ways(p) = (w in adjacent where not blocked(p, w))
let is_on(x, tiles) = x in tiles
let divides(k, t) = t % k == 0 and t / k % 2 == 0
let bent_at(x, w) = if x in a then clockwise(w) else w
let bent(p, w) = bent_at(p.cell, w)
rule shove(p, w) { step p w }
rule roll(p, first) { let w = first; while is_on(p.cell + bent(p, w), cells - wall) { w = bent(p, w); shove(p, w) } }";

/// Each name's plain phrases, and those that nest.
#[rustfmt::skip]
const GRAMMAR: &[(&str, &[&str], &[&str])] = &[
    ("dir", &["d", "d", "-d", "clockwise(d)", "left", "2 * d"], &["(if <test> then <dir> else <dir>)"]),
    ("cell", &["here", "(here + d)", "(here - d)", "cell(1, 1)", "home"], &["(<cell> + <dir>)", "cell(<row>, <col>)"]),
    ("tile", &["floor", "a", "b", "wall"], &[]),
    ("cells", &["a", "b", "goal", "floor", "(a | goal)"], &["(<cells> + <dir>)", "{<cell>, <cell>}", "(e in <cells> where e not on box and e.row != 1)"]),
    ("pieces", &["you", "box", "it", "(you | box)"], &["(q in box where q on <cell>)"]),
    ("small", &["0", "1", "2", "n", "row[n]", "(time % 3)", "min(moves, 2)", "(count box % 3)"], &[
        "((<small> + <small>) % 3)", "(<cell>.col % 3)", "((<row> - <col> + time) % 3)", "(<col> % 2)", "(count <cells> % 3)",
        "min(2, manhattan(<cell>, <cell>))", "(if <test> then <small> else <small>)",
    ]),
    ("row", &["it.row", "here.row", "(it.row + d.row)", "1", "(rows - 2)"], &[
        "<cell>.row", "(<row> + <small>)", "(rows - <row>)", "(<row> - <row>)", "(<row> + <col>)", "old(<row>)",
    ]),
    ("col", &["it.col", "here.col", "(it.col + d.col)", "2", "(cols - 1)"], &[
        "<cell>.col", "(<col> - <small>)", "(-<col>)", "(<col> + <col>)", "min(<col>, 3)",
    ]),
    ("is", &["==", "==", "!=", "<", "<=", ">", ">="], &[]),
    ("ground", &["it on <tile>", "it not on <tile>", "it + d not on <tile>", "it.cell + d in cells - <tile>", "not blocked(it, d)"], &[
        "(<ground> or <ground>)", "(<ground> and <test>)",
    ]),
    ("near", &["it on c", "c == <cell>", "manhattan(c, it) <is> 1", "manhattan(<cell>, c) <is> 2", "c.row == <row> and c.col == <col>"], &[]),
    ("test", &["n == 1", "no box", "no a", "time % 2 == 0", "time < 4", "cost > 1", "d == left"], &[
        "<cell> in <cells>", "<pieces> on <cells>", "box on <cell>", "<small> < <small>",
        "<small> in bag", "blocked(it, <dir>)", "glyph(<cell>) == 'A'", "<cell> == <cell>",
        "(not <test>)", "(<test> and <test>)", "(<test> or <test>)", "(all r in box: r on <cells>)",
        "(any r in box: r.row == <small>)", "<row> <is> <row>", "<col> <is> <col>", "<col> in 1..cols",
        "(any c in <cells>: <near>)", "(all c in cells: not (<near>))", "manhattan(<cell>, <cell>) <is> 0",
        "(any r in box: r.col == <col> and r.row == <row>)", "old(<test>)",
        "has_box(<cell>)", "is_clear(<cell>)", "is_on(<cell>, <cells>)", "divides(2, time)", "(count covered(<pieces>) == 1)",
        "(any c in {<cell>}: c on others(it))", "(all c in covered(it): c not on (q in box where q.row == <row>))", "(any w in ways(it): w == <dir>)",
    ]),
    ("number", &["r", "c", "(r + d.row)", "(c - 1)", "1", "n"], &[
        "(<number> + <number>)", "(<number> - <number>)", "old(<number>)", "(<number> % 2)", "goal.row", "cell(<number>, <number>).col",
    ]),
    ("spot", &["cell(r, c)", "cell(r + d.row, c + d.col)", "(cell(r, c) - d)", "cell(r - 1, c - 1)"], &["cell(<number>, <number>)"]),
    ("reckoning", &["n == 1", "time % 2 == 0", "<spot> in floor", "<spot> not in a", "<number> <is> <number>", "box on <spot>"], &[
        "<number> in 1..cols", "<spot> == <spot>", "(<reckoning> or <reckoning>)", "(any e in b: e == <spot>)",
    ]),
    ("reckon", &["require <reckoning>", "if <reckoning> { n = (n + 1) % 3 }", "if <reckoning> { lose }"], &[
        "if <number> in 1..rows { r = 1 }", "let x = <number>; if x in 1..cols { c = x }", "if r + 2 < rows and <reckoning> { r += 2 }",
        "try { c += 1; require <reckoning> and c < cols }", "<reckon>; <reckon>", "for e in {<spot>} where e in a { set e to b }",
    ]),
    ("beyond", &["nr < 0", "nr < 1", "nr <= 0", "nr >= rows", "nr > rows", "rows - 1 < nr", "nr == rows", "nc not in 0..cols", "nc not in 1..=cols", "nc > cols - 2", "nc == -1"], &["<beyond> or <beyond>"]),
    ("aim", &["aim = d", "aim = d", "aim = -d", "if n == 1 { aim = d }", "if n == 1 { aim = d; try { step you aim } }; aim = right", "try { aim = d; require n == 0 }"], &["<aim>; <aim>", "aim = <dir>"]),
    ("aimed", &["step you aim", "slide you aim", "while aim != still { if you on a { aim = clockwise(aim) }; try { step you aim } else { aim = still } }"], &[
        "<aimed>; <do>", "let w = aim; <do>; step you w", "try { <aimed> }; <aim>", "<aimed>; if old(aim) == left { n = 1 }",
    ]),
    ("do", &["step it d", "cost += 1", "n = (n + 1) % 3", "time += 1"], &[
        "step <pieces> <dir>", "slide <pieces> <dir>", "try { step <pieces> <dir> }",
        "n = <small>", "cost += <small>", "bag += <small>", "bag -= <small>", "row[<small>] = n % 2",
        "require <test>", "if <test> { <do> }", "if <test> { <do> } else { <do> }",
        "if <test> { win }", "if <test> { lose }", "try { <do>; <do> } else { <do> }",
        "while not blocked(it, d) and <ground> { step it d; if <ground> { <do> } }",
        "while <ground> { if not (<ground>) { <do> }; step it d }",
        "try { choose c in <cells> where c in cells and <near>; home = c }; choose k in 0..=1; n = k",
        "shove(it, <dir>)", "roll(it, d)", "choose w in ways(it); shove(it, w)", "for q in others(it) { try { shove(q, d) } }",
        "let v = d; let u = v; v = -v; step it u", "let k = 1; let j = k; if <test> { k = 2 }; n = (j + k) % 3",
        "<do>; <do>", "repeat <small> { <do> }", "remove (q in box where q on <cell>)",
        "for c in {<cell>} where c in cells { set c to <tile> }",
        "for c in {<cell>} where c in cells { place it at c }",
        "for c in {<cell>} where c in cells { home = c }",
        "for it in box { if it on <cell> { <do> } }",
        "for c in {<cell>} where c in floor and count box < 3 { add box at c }",
        "let x = <col>; require x <is> <col>", "let y = <row>; if y < 2 { y = 1 }; n = y % 3",
        "for q in box where q on <cell>, c in {<cell>} where c in floor { remove q; add box at c }",
        "for q in box where q on <cell>, c in {<cell>} where c in floor and not (box | you on c) { place q at c }",
    ]),
];

/// A trait for a tile.
pub fn tile_trait(rng: &mut Rng) -> String {
    const BOUND: &str = "let d = heading; let it = mover; let here = this";
    match rng.usize(..5) {
        0 => format!(
            "blocks if any d in {{heading}}, it in {{mover}}, here in {{this}}: {}",
            fill(rng, "<test>", 3)
        ),
        1 => format!("blocks on bump {{ {BOUND}; {}; stop }}", fill(rng, "<do>", 3)),
        2 => format!("on leave {{ {BOUND}; {} }}", fill(rng, "<do>", 3)),
        _ => format!("on enter {{ {BOUND}; {} }}", fill(rng, "<do>", 3)),
    }
}

/// A move, from its binder on.
pub fn turn(rng: &mut Rng) -> String {
    let pieces = ["you", "you", "you | box"][rng.usize(..3)];
    let body = ["step it d; <do>", "<do>; step it d", "<do>; slide it d", "<do>"][rng.usize(..4)];
    format!("(it in {pieces}, d in adjacent) {{ let here = it.cell; {} }}", fill(rng, body, 3))
}

/// What the boxes do by themselves in each turn.
pub fn patrol(rng: &mut Rng) -> String {
    let body = [
        "try { step it d } else { <do> }",
        "try { step it d } else { try { step it -d } }; if <test> { lose }",
        "try { <do> }",
    ];
    let way = ["right", "down_left", "if time % 4 < 2 then left else right"][rng.usize(..3)];
    let body = body[rng.usize(..body.len())];
    format!("for it in box {{ let here = it.cell; let d = {way}; {} }}", fill(rng, body, 2))
}

/// A move of a position that is kept in the numbers `r` and `c`, which begin at `first`.
pub fn reckoning(rng: &mut Rng, first: usize) -> String {
    let step = format!(
        "let to = cell(r - {first}, c - {first}) + d; require to in cells - wall; r = to.row + {first}; c += d.col"
    );
    let slide = format!(
        "let go = true; while go {{ let nr = r + d.row; let nc = d.col + c; let to = cell(nr - {first}, nc - {first}); \
         if <beyond> or to not in cells - wall {{ go = false }} else {{ r = nr; c = nc; if to in b {{ <reckon> }} }} }}"
    );
    let body =
        [format!("{step}; <reckon>"), format!("<reckon>; {step}"), step, slide.clone(), slide];
    let body = &body[rng.usize(..body.len())];
    format!("(d in orthogonal) {{ {} }}", fill(rng, body, 2))
}

/// A move that keeps its direction in `aim`, and perhaps leaves the rest to `after move`.
pub fn aiming(rng: &mut Rng) -> String {
    const BOUND: &str = "let here = you.cell; let it = you";
    let body = match rng.u8(..3) {
        0 => format!("{BOUND}; <aim> }}\nafter move {{ {BOUND}; let d = up_left; <aimed>"),
        1 => format!(
            "{BOUND}; <aim> }}\nmove on_right {{ aim = right }}\nafter move {{ slide you aim }}\nafter move {{ if you on b {{ n = 1 }}"
        ),
        _ => format!("{BOUND}; <aim>; <aimed>"),
    };
    format!("(d in adjacent) {{ {} }}", fill(rng, &body, 1))
}

/// What a `win when` or a `lose when` could say.
pub fn condition(rng: &mut Rng) -> String {
    format!("any it in you, here in {{it.cell}}, d in {{right}}: {}", fill(rng, "<test>", 3))
}

fn fill(rng: &mut Rng, template: &str, depth: usize) -> String {
    let hole = |(name, ..): &(&str, _, _)| template.find(&format!("<{name}>"));
    let first = GRAMMAR.iter().filter_map(|entry| Some((hole(entry)?, entry))).min();
    let Some((at, (name, plain, nesting))) = first else { return template.to_owned() };
    let nests = depth > 0 && !nesting.is_empty() && rng.usize(..=depth) > 0;
    let phrases = if nests { nesting } else { plain };
    let phrase = phrases[rng.usize(..phrases.len())];
    let (phrase, rest) =
        (fill(rng, phrase, depth.saturating_sub(1)), &template[at + name.len() + 2..]);
    format!("{}{phrase}{}", &template[..at], fill(rng, rest, depth))
}
