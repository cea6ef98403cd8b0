//! Invents puzzles, rules and all, by drawing from lists of mechanics and by composing new ones.
//!
//! Every puzzle declares the same names, so any mechanic may speak of any tile, piece or variable.

use fastrand::Rng;

use super::composer;

const TRAITS: &[&str] = &[
    "",
    "blocks unless time % 2 == 0",
    "blocks unless (time + 1) / 2 % 3 == 0",
    "blocks if time < 4",
    "blocks if moves > 3",
    "blocks if min(time, 5) == this.col + 2",
    "blocks unless max(0, 6 - time - cost) % 3 == 0",
    "blocks unless time % (this.row + 1) == 0",
    "blocks if no a",
    "blocks unless no b",
    "blocks unless n == 2",
    "blocks unless 1 in bag",
    "blocks unless heading == right",
    "blocks if mover in box",
    "blocks unless no box",
    "blocks if box on this + heading",
    "blocks unless box on goal",
    "blocks unless all goal on box",
    "blocks if cost > 1",
    "blocks on bump { become floor }",
    "blocks on bump { become a; stop }",
    "blocks on bump { heading = -heading }",
    "blocks on bump { n = (n + 1) % 3 }",
    "kills",
    "stops",
    "turns left",
    "turns clockwise(heading)",
    "on enter { become floor }",
    "on enter { become floor; n = min(n + 1, 2) }",
    "on leave { become wall }",
    "on leave { for p in box where p on this + heading + clockwise(heading) { step p -clockwise(heading) } }",
    "on enter { n = (n + 1) % 3 }",
    "on enter { bag += this.col % 3 }",
    "on enter { bag = {} }",
    "on enter { require fuel >= 0; fuel -= 1 }",
    "blocks if fuel < 1 on leave { if fuel > 0 { fuel -= 2 } }",
    "on enter { bag = (bag | {this.col}) - (3..=20) - {n}; bag = (bag - {0}) | {count bag % 3} }",
    "on enter { row[n] = 1 - row[n] }",
    "on enter { cost += 2 }",
    "on enter { time += 2 }",
    "on enter by you { time += 1 + n; if n == 1 { win } }",
    "blocks unless (time + this.row - this.col) % 3 == 0",
    "on enter { heading = clockwise(heading) }",
    "on enter by box { remove mover; become floor }",
    "on enter by you { if n == 1 { win } }",
    "on enter by you { if no b { win } }",
    "on enter { try { step mover heading } }",
    "on enter { for c in goal { place mover at c } }",
    "on enter by you { choose d in adjacent; heading = d }",
    "on enter { set wall to b }",
    "on enter { set b to floor }",
    "on enter { if n == 0 { set b to wall; n = 1 } else { for c in wall { set c to b }; n = 0 } }",
    "on enter { set (c in a where glyph(c) == glyph(this)) to wall }",
    "on enter { set (c in b where c.row == this.row) to floor }",
    "on enter { remove box }",
    "on enter by you { if box on goal { win } }",
    "on enter { for c in goal { if mover.row >= c.row { n = 1 } } }",
    "on enter by you { if this + heading in wall { set this + heading to floor } }",
    "on leave by you { become floor; add box at this }",
    "on enter { require glyph(this + heading) != '#' }",
    "on enter { if glyph(this) == 'A' { cost += 3; time += 1 } }",
    "on enter { for c in {this + left, this + right} { n = if c in wall then 1 else 0 } }",
    "blocks unless this - mover.cell == heading",
    "on enter { if any wall { set wall to floor } else { set b to wall } }",
    "blocks on bump { set a | b to wall; if n == 0 { set wall to a }; n = 1 - n % 2 }",
    "blocks unless count got == count box",
    "on enter { for p in got { try { step p heading } }; got = {} }",
];

const BOXES: &[&str] = &[
    "",
    "on bump by you { step this heading }",
    "on bump by you { step this heading }",
    "on bump { step this heading; cost += 1 }",
    "on bump by you { slide this heading }",
    "on bump { remove this }",
    "rigid on bump by you { step this heading }",
    "rigid",
    "passable on enter by you { remove this }",
    "passable kills",
    "passable on enter { require time % 2 == 0 }",
    "with seen: bool = false passable on enter { if this.seen { n = 1 }; this.seen = true }",
    "passable",
    "passable on leave { remove this; n = min(n + 1, 2) }",
    "rigid passable on enter { try { step mover heading } }",
    "on bump { if n == 1 { remove this } else { n = 1 } }",
    "with hits: 0..=1 = 0 on bump { if this.hits == 1 { remove this } else { this.hits = 1; stop } }",
    "with hits: 0..=1 = 0 on bump by you { if this.hits == 1 { step this heading }; this.hits = 1 - this.hits }",
    "with home: bool = this on goal on bump by you { step this heading; this.home = this on goal }",
    "with hits: 0..=2 = this.col % 2, way: {right, down} = right on bump { this.hits = (this.hits + 1) % 3; if this.hits == 0 { this.way = if heading == down then down else right }; step this this.way }",
    "with hits: 0..=1 = this.row % 2 passable on enter { if this.hits == 1 { n = (n + 1) % 3 }; this.hits = 1 - this.hits; try { step this heading } }",
    "with hits: 0..=1 = 0 rigid on bump by you { step this heading; if this on a { this.hits = 1 } else if this.hits == 1 { remove this } }",
    "on bump by you { if glyph(this) == 'x' { step this heading } }",
    "with way: {right, down} = if this.row == 0 then right else down on bump by you { step this this.way }",
    "with saw: bool = glyph(this.cell) == 'A' passable on enter { if this.saw { n = 1 } }",
    "with cost: 0..=1 = this.col % 2 passable on enter by you { time += this.cost; remove this }",
    "on bump by you { let to = this.cell + heading; require not blocked(this, heading); remove this; add box at to }",
    "on bump by you { let to = this.cell + heading; require to in floor; remove this; add box at to }",
    "on bump by you { let to = this.cell; place this at mover.cell; place mover at to; stop }",
    "passable on enter { got += {this}; if count got == 2 { n = 1 } }",
    "passable on enter { if this in got { n = (n + 1) % 3; remove this }; got = {this} }",
    "on bump by you { if pet == this { step this heading }; pet = this }",
    "with hits: 0..=1 = this.col % 2 on bump { for p in got { p.hits = this.hits }; got = {this}; remove this }",
];

const MAIN_MOVES: &[&str] = &[
    "(d in adjacent) { step you d }",
    "(d in adjacent) { step you d }",
    "(d in adjacent) { step you d }",
    "(d in adjacent) { slide you d }",
    "(d in adjacent) { let way = d; while not blocked(you, way) { if you on b { cost += 1 }; step you way; if you on a { way = clockwise(way) } } }",
    "(p in you | box, d in adjacent) { while p + d on cells - wall - b and not blocked(p, d) { try { step p d }; require p not on a or n == 0 } }",
    "(d in adjacent) takes if d == right then 40 else 1 { step you d }",
    "(d in adjacent) { let from = you.cell; let was = from in floor; if was { set from to wall }; step you d; if was { set from to floor } }",
    "(d in adjacent) { step you d; cost += 1 }",
    "(d in adjacent) takes 0 { time += 1; slide you d }",
    "(d in adjacent) takes 0 { step you d; time += 1 }",
    " { choose d in adjacent where not blocked(you, d); step you d }",
    "(d in adjacent) takes if you + d in a then 0 else 1 { step you d }",
    "(d in adjacent) takes if you on a | goal or you + left on goal then 0 else 1 { step you d; if you on goal { win } }",
    "(d in adjacent) takes 1 + n { step you d }",
    "(p in you | box, d in adjacent) { step p d }",
    "(d in adjacent, p in you | box) { slide p d }",
    "(d in adjacent) { slide (you | box) d }",
    "(p in you | box, d in adjacent) { require worn != p.col + 3; step p d; worn = (worn + p.row) % 12 }",
    "(d in adjacent) { for p in box where p on you + d { step p d }; step you d }",
    "(d in adjacent where d != -you.facing) { you.facing = d; step you d }",
    "(d in adjacent) { step you d; while you on a { step you d } }",
    "(d in adjacent) takes if d == left then 3 else 1 { step you d; if you on b { win } }",
    "(d in adjacent) { for p in box { if p on you + d { step p d } }; step you d }",
    "(d in adjacent) { for p in box { if p.cell == you.cell + d { slide p d; cost += 1 } }; step you d }",
    "(d in adjacent) { for p in box { if p on you + d { step p d; step you d } } }",
    "(d in adjacent) { slide you d; require you.cell != old(you.cell) or count a < old(count a) }",
    "(d in adjacent) { let to = home + d; require to in cells - wall and (to not in a or time % 2 == 0); home = to }",
    "(to in {home + left, home + 2 * right, cell(home.row + 1, home.col)}) { require to.row < rows and to.col in 0..cols; home = to }",
    "(to in floor | goal | b where manhattan(home, to) == 1) takes 1 + n { home = to; if to in b { n = 1 - n % 2 } }",
    "(c in cells where manhattan(c, you) == 1) { step you c - you.cell }",
    "(c in floor | goal | a where manhattan(you, c) <= 2) { require not (box on c); place you at c }",
    "(d in adjacent) { let r = you.row + d.row; require r >= 1 or you.col + d.col in 0..2; step you d }",
    "(d in adjacent) { let to = you.cell + d; require to in cells - wall; for p in box where p on to { require to + d in cells - wall and not (box on to + d); place p at to + d }; place you at to }",
    "(d in adjacent) { require manhattan(you, goal) != 2; while not blocked(you, d) and you not on b { step you d } }",
    "(d in adjacent) { if time % 3 == 0 { set wall to b } else { set b to wall }; step you d }",
    "(d in adjacent) { let way = d; let going = true; while going and n != 2 { if you on a { way = -d; n = 1 }; if blocked(you, way) { going = false } else { step you way } } }",
    "(d in adjacent) { let done = false; while not done { let to = you.cell + d; if to in cells - wall and not blocked(you, d) { step you d; if to in b { done = true } } else { done = true } } }",
    "(p in you | box, d in adjacent) { if upper(glyph(p)) == 'X' { require n < 2; n += 1 }; step p d }",
    "(d in adjacent) { step pet d; for p in you | box where p on pet.cell + d { pet = p } }",
    "(d in adjacent) { step you d; for p in box where p on you + d { got += {p}; remove p } }",
    "(d in adjacent) { step you d; if any got and you on a { n = 1 } }",
    "(p in you | box, d in adjacent) takes if p == pet then 0 else 1 { slide p d; pet = p }",
    "(d in adjacent) { let way = d; let going = true; while going { let g = glyph(you.cell); if g == 'A' { way = -d }; let to = you.cell + way; if to in cells - wall { place you at to; if glyph(to) == 'G' { going = false } } else { going = false } } }",
    "(p in you | box, d in adjacent) { while p.cell + d in cells - wall and glyph(p.cell + d) != 'b' and n < 2 { place p at p.cell + d; if p on a { n += 1 } } }",
    "(c in cells where c not on you | box and c not in wall, d in adjacent, p in you | box where p on c + d) { require glyph(p) > 'x' or c.row < 2; step p -d }",
    "(p in you | box, d in adjacent) { let to = p.cell + d; require to in cells - wall and to not on you | box; if glyph(p) > 'x' { cost += 1 }; place p at to }",
    "(p in you | box, d in adjacent) { if (count c in cells: c.row < 2 and c.col < 3 and c on you | box) > 1 and glyph(p) < 'z' { n = (n + 1) % 3 }; step p d }",
    "(d in adjacent) { step (p in box where p.cell - you.cell == d) d; step you d }",
    "(d in adjacent) { step you d; choose far in {false, true}; if far { require fuel > 0; fuel -= 1; step you d } }",
    "(p in you | box, d in adjacent) { step p d; if not blocked(p, d) { choose more in {true, false}; if more { step p d } } }",
    "(d in adjacent) { for p in box where glyph(p) == 'x' { try { step p -d } }; step you d }",
    "(d in adjacent) { step you d; if any p in box: glyph(p) == 'y' and p.row == you.row { n = 1 - min(n, 1) } }",
    "(d in adjacent) { for p in box where you.cell - p.cell == d or p.cell + d == you.cell { n = 1 }; step you d; for p in box where you.cell - p.cell == 2 * d { step p d } }",
    "(d in adjacent) { for p in box where p.cell + d == you.cell { try { step p -d } }; for p in box where p + clockwise(d) on you { cost += 1 }; step you d }",
    "(d in adjacent where you.cell + d in (if (time + 1) % 2 == 0 then cells else cells - a - b)) { step you d; if you on b { bag = {you.col % 3} | (bag - {n, 7}) } }",
    "(d in adjacent) { step you d; repeat 2 { choose more in {false, true}; if more { step you d } } }",
];

const OTHER_MOVES: &[&str] = &[
    " { }",
    " takes 2 { n = (n + 1) % 3 }",
    " takes 0 { require you on a; bag += 1 }",
    "(d in adjacent) { step you 2 * d; cost += 1 }",
    "(d in adjacent, far in 2..=3) { repeat far { step you d } }",
    "(c in a | b where glyph(c) == glyph(you.cell)) { place you at c }",
    "(c in cells where c != you.cell and c.row % 2 == you.row % 2) { require you on b; place you at c; require n < 2 }",
    "(c in a) { require you on b; place you at c }",
    "(c in floor where you on b) takes 3 { place you at c }",
    " { if you on b { choose c in floor where you + left on floor; place you at c } }",
    "(c in cells where glyph(c) == glyph(you.cell + left)) takes 2 { place you at c }",
    "(c in cells where c.col == 0) { require you on floor; place you at c }",
    " { require you on a; choose c in cells; place you at c; n = 1 }",
    "(p in box, d in adjacent) { step p d }",
    "(p in box where manhattan(p, you) == 1) { let to = p.cell; place p at you.cell; place you at to }",
    " { choose p in box where manhattan(you, p) <= 1 and p not on a; choose d in adjacent; step p d }",
    "(p in box) { require manhattan(p, you) < 3; remove p }",
    "(p in box) { require no box or you on a; place you at p.cell }",
    "(c in {you.cell + 2 * left, you.cell + 2 * right}) { require c in floor; place you at c }",
    " { cost += 1 }",
    "(p in box, d in adjacent, q in box where q on p + d and q != p) { remove q; step p d }",
    "(d in adjacent, p in box where p on you - d) { step you d; step p d }",
    " { try { choose d in adjacent where you + d in a; step you d } else { n = 0 } }",
    " { require count box < 2; add box at you.cell }",
    " { require you in you and n == 0; n = 1; set you.cell to b }",
    "(d in adjacent, c in {you.cell + d, you.cell + 2 * d}, far in 0..=c.row % 2) { require c in floor; place you at c; n = far }",
    " { row = [row[1], row[2], row[0]] }",
    "(p in box, d in adjacent) { require you + d in floor; place p at you.cell + d; step you d }",
    "(d in adjacent) takes 40 { step you 2 * d }",
    "(d in adjacent) takes 7 { step you 2 * d; cost += 3 }",
    "(d in adjacent) { let from = you.cell; require from in floor; set from to wall; step you 2 * d; set from to floor }",
    "(p in box, d in adjacent) { step p d; for q in box where q on p.cell { if q != p { win } } }",
    "(p in box, d in adjacent) { for q in box where q on p.cell { if q != p { win } }; step p d }",
    " { set a to wall; set b to a; if any wall and n == 1 { set wall to b } }",
    " { require pet in box; place you at pet.cell }",
    "(d in adjacent) { step pet d }",
    "(p in you | box) { require p != pet; pet = p }",
    "(p in got) { require you on a; place p at you.cell + right; got -= {p} }",
    " { require count box == 1 and you.row == box.row; place you at box.cell }",
    "(p in got, d in adjacent) { require p in box and p.cell != you.cell + d; step p d }",
];

const GOALS: &[&str] = &[
    "you on goal",
    "you on goal",
    "you on goal",
    "you on goal and n == 1",
    "you on goal and no a",
    "you on goal and time % 3 == 0",
    "you on goal and time >= 6",
    "you on goal and time <= 5",
    "you + min(2, time / 3) * left on goal",
    "you on goal and max(7 - moves, n) <= 2",
    "you on goal and (row[0] == 1 or count bag == 2)",
    "you on cell(rows - 1, cols - 1)",
    "you.row == rows - 1 and n == 0",
    "you.cell == cell(1, 2) or you.col == cols - 1",
    "all goal on you",
    "(count p in box: p on goal) == count goal",
    "you on goal or box on a",
    "box on goal",
    "all box on goal",
    "all goal on box",
    "all box on goal and you on a",
    "(count p in box: p on goal) == count box",
    "count (p in box where not p on goal) == 0",
    "no box",
    "you on box",
    "you on goal and no box",
    "box on cell(0, 1) and n == 1",
    "(sum p in box: if p on goal then 0 else 1) == 0",
    "no you",
    "you on goal and old(you on a)",
    "you.col == cols and n == 1 or you.row == 1 and you on a",
    "any p in you, q in box: manhattan(p.cell, q.cell) > 3",
    "(count p in box: p on goal | a) == 2",
    "no box on floor",
    "you on goal and fuel <= 0 or fuel == 7",
    "any p in you | box where glyph(p) == 'x': p.col + 2 >= cols",
    "(all p in box where 'y' == glyph(p): p.row == 0) and (sum p in box: p.col) % 2 == 1",
    "any p in box, q in box: glyph(q) == 'z' and p.row < q.row and p.col == 0",
    "any box on floor | a and you on goal",
    "n < 2 and 2 / (2 - n) <= (count p in you | box: p.row == 0)",
    "(count c in goal: box on c) >= rows - 1",
    "(count p in you | box: p on goal) == count box",
    "count box > 1 or count box == 1 and you.cell == box.cell + left",
    "count box == 1 and you.cell == box.cell",
    "(p in box where glyph(p) == 'x') on cell(0, 1)",
];

const EXTRAS: &[&str] = &[
    "outside kills",
    "outside on enter { cost += 1 }",
    "lose when no you",
    "outside on enter by you { if n > 0 { win } }",
    "lose when time > 6",
    "lose when moves >= 5 or you on b",
    "lose when not (time < 4) and you on a",
    "lose when time == 3 and you on floor",
    "lose when time >= distance(b, you)",
    "lose when cost > 2",
    "lose when box on a",
    "lose when n == 2 and you on b or row[0] == 1 and no a",
    "lose when any p in box: p + left on wall or n == 1 and p on b",
    "lose when you on a and old(you on floor)",
    "lose when time > 4 and old(you on a)",
    "lose when you on old(box + left)",
    "lose when you on b and time % 2 == 1",
    "win when no b and no a",
    "minimize cost",
    "minimize cost, moves",
    "minimize moves",
    "minimize moves, time",
    "minimize time, cost, moves",
    "estimate if you on goal then 0 else 0",
    "estimate (sum p in you | box: manhattan(p, cell(0, 1)) + (if p on a then 1 else 0)) / 99 - n",
    "estimate min(0, sum p in box: p.row - p.col)",
    "estimate (sum i in 0..3 where i != 1: 7 * i * row[i] + row[i]) - 15 - n",
    "estimate (sum p in box where p not on goal: p.col) / 99",
    "after move { if you on a or box on b { worn = (worn + 5) % 12 }; require worn != 3 }",
    "after move { if all box on goal { win } }",
    "after move { for p in box where p on you + right { try { step p right } } }",
    "estimate (sum c in cells where c.row == 0 and c.col < 3: 5 * row[2 - c.col]) - 15",
    "estimate (sum i in 0..2: row[i] * row[i + 1] + row[row[i]]) - 4",
    "after move { if you on floor and n == 0 and time != 1 { win } }",
    "after move { slide box right }",
    "lose when pet in box and pet.row == 0",
    "lose when count got == 2",
    "after move { for p in got { pet = p }; if pet in box and pet.col == 0 { n = 1 } }",
    "after move { for p in box where p on you { pet = p }; if pet != you and n == 0 { got = {} } }",
    "win when (count c in goal | b: has_box(c)) == count box",
    "win when count box <= (count c in floor: box on c) and n == 1",
    "win when got == box and you on b",
    "win when pet in box and pet.col == 0",
    "after move { if time % 2 == 0 { set b to wall } else { set wall to b }; require you not on wall }",
    "start { choose shut in {true, false}; if shut { set b to wall } }",
    "after move { if you on a { n = 2 } }",
    "after move { for p in box { try { step p (you.cell - old(you.cell)) } } }",
    "start { choose d in adjacent; try { step you d } }",
    "start { choose first in 0..=2; n = first; cost += first }",
    "start { set cell(0, 0) to a; add box at cell(1, 1) }",
];

/// Tile `a`, the box, the main move and the goal, where they seldom make sense apart.
const THEMES: &[[&str; 4]] = &[
    [
        "blocks",
        "",
        "(d in adjacent) { let to = you.cell + d; if to in a { require to + d in floor | b; set to + d to if to + d in b then wall else a; set to to floor }; step you d }",
        "no a",
    ],
    [
        "on enter { become b } on leave { bag += this.col % 3 }",
        "on bump by you { step this heading }",
        "(d in adjacent) { step you d; if you on b and d == left { set you.cell to floor; row[1] = 1 - row[1] } }",
        "you on goal and no b and row[1] == 0 and 1 not in bag",
    ],
    [
        "on enter by box { n += 1 } on leave by box { n -= 1 }",
        "on bump by you { step this heading }",
        "(d in adjacent) { step you d }",
        "n == 1",
    ],
    [
        "on enter by box { n += 1 } on leave by box { n -= 1 }",
        "on bump by you { slide this heading }",
        "(p in you | box, d in adjacent) { step p d }",
        "n == 2 and you on goal",
    ],
    [
        "on enter by box { remove mover; n += 1 }",
        "on bump by you { step this heading }",
        "(d in adjacent) { step you d }",
        "n >= 1 and n != 2",
    ],
    [
        "",
        "with hits: 0..=2 = this.col % 2",
        "(p in box, d in adjacent) { step p d; if d == right or p on a { p.hits = (p.hits + 1) % 3 } }",
        "box on goal and (all p in box: p.hits != 0)",
    ],
];

/// What moves beside `you` in every turn.
const PATROLS: &[&str] = &[
    "for p in box { try { step p right } else { try { step p 2 * left } } }",
    "if time % 2 == 0 { try { step box down } else { try { step box up_left } } }",
    "for p in box { if blocked(p, right) { for c in {cell(p.row, 0)} { place p at c } } else { step p right }; if p on you { lose } }",
    "for p in box { let to = p.cell + left; if to in floor and not (you on to) { place p at to } else { n = (n + 1) % 3 } }",
    "for p in box { let from = p.cell; if from in floor { set from to wall; try { step p down }; set from to floor } }",
    "for p in box { try { step p left }; if p.cell == you.cell { lose } }; for q in you { if q.cell + up == cell(0, 2) { n = 1 } }",
    "try { step box up }; if you on box + down { n = 1 }; if all box on a { lose }",
    "for p in box { try { step p (if p.col < you.col then right else left) } }",
    "home = if home + right in floor then home + right else cell(home.row, 0); if you on home { lose }",
    "home = if home.row + 1 < rows then home + down else cell(0, home.col); require home != you.cell",
];

const MEETINGS: &[&str] = &[
    "you on box",
    "box on you + left",
    "you on old(box) and box on old(you)",
    "any p in box: manhattan(p, you) <= 1",
    "any p in box: p + up on you",
    "count box == 1 and you.cell == box.cell",
    "count box == 1 and manhattan(you, box) < 2",
    "count box == 1 and you.row == box.row and box.col == you.col",
    "count box == 1 and you.cell == old(box.cell) and old(you.cell) == box.cell",
    "you on home and time % 3 == 2",
];

/// Boxes that are only members of a set, and goals for them.
const PUSH_LOAD: &str = "(d in adjacent) { let to = you.cell + d; if to in loads { require to + d in cells - wall - loads; loads -= to; if to + d not in a { loads += to + d } }; step you d }";
const LOAD_GOALS: &[&str] = &[
    "loads == goal",
    "goal == loads",
    "loads != {} and no (loads - goal - floor)",
    "all c in loads: c.col == 0 or c in goal",
    "all c in loads: c + right in loads or c.row == 0 and n == 0",
    "not (loads on floor) or you on a",
    "no (loads - goal)",
    "count loads == 1 and loads on goal",
    "(sum c in loads: c.col) == 0",
    "all c in goal: c in loads",
    "cell(0, 0) in loads",
    "cell(0, 0) in loads and cell(1, 0) in loads or n == 2",
];

const BOARDS: &[&str] = &[
    "board wraps",
    "board hex",
    "board floors",
    "board fenced",
    "board hex, wraps",
    "board fenced, wraps",
];

pub fn puzzle(rng: &mut Rng) -> String {
    let composes = rng.bool();
    let mut mechanic = |listed: &[&str], compose: fn(&mut Rng) -> String| {
        if composes && rng.bool() { compose(rng) } else { listed[rng.usize(..listed.len())].into() }
    };
    let [a, b] = [(); 2].map(|()| mechanic(TRAITS, composer::tile_trait));
    let [main, other] = [MAIN_MOVES, OTHER_MOVES].map(|moves| mechanic(moves, composer::turn));
    let goal = mechanic(GOALS, |rng| format!("you on goal and {}", composer::condition(rng)));
    let loss = mechanic(EXTRAS, |rng| format!("lose when {}", composer::condition(rng)));
    let mut parts = [a, BOXES[rng.usize(..BOXES.len())].into(), main, goal];
    if rng.u8(..5) == 0 {
        let themed = parts.iter_mut().zip(THEMES[rng.usize(..THEMES.len())]);
        themed.filter(|_| rng.u8(..8) > 0).for_each(|(part, theme)| *part = theme.into());
    }
    let [mut a, mut boxes, mut main, mut goal] = parts;
    let (mut other, mut more) = (rng.bool().then_some(other), Vec::new());
    match rng.u8(..10) {
        0 | 1 => {
            let listed = PATROLS[rng.usize(..PATROLS.len())];
            let patrol = if composes && rng.bool() { composer::patrol(rng) } else { listed.into() };
            if rng.u8(..3) > 0 {
                main = "(d in adjacent) { step you d }".into();
            }
            match rng.u8(..4) {
                0 => main = format!("(e in adjacent) {{ try {{ step you e }}; {patrol} }}"),
                1 => main = "(d in adjacent) { try { step box -d }; step you d }".into(),
                _ => more.push(format!("after move {{ {patrol} }}")),
            }
            let meeting = MEETINGS[rng.usize(..MEETINGS.len())];
            more.extend((rng.u8(..4) > 0).then(|| format!("lose when {meeting}")));
        }
        2 => {
            let first = rng.usize(..2);
            let last = ["", "=", "=2 + "][rng.usize(first..3)];
            let low = rng.usize(..=first);
            more.push(format!("var r: {low}..{last}rows = you.row + {first}"));
            more.push(format!("var c: {low}..{last}cols = you.col + {first}"));
            (a, other, main) = (String::new(), None, composer::reckoning(rng, first));
            boxes = ["", "passable"][rng.usize(..2)].into();
            goal = match rng.bool() {
                true => format!("cell(r - {first}, c - {first}) in goal"),
                false => "r == rows - 1 and c == 1 and n != 1".into(),
            };
        }
        3 if !composes => {
            (main, goal) = (PUSH_LOAD.into(), LOAD_GOALS[rng.usize(..LOAD_GOALS.len())].into());
            let first = ["b", "{cell(1, 1)}", "{cell(0, 1), cell(1, 2)}"][rng.usize(..3)];
            more.push(format!("var loads: set of cells = {first}"));
        }
        // Few of the other moves go through a hub.
        4 if !composes => other = Some("(c in a) { require you on b; place you at c }".into()),
        _ => {}
    }
    let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
    let mut lines = vec![
        "meter cost".to_string(),
        "var n: 0..=2 = 0".into(),
        "var worn: 0..=11 = 0".into(),
        "var fuel: -1..=9 = rows % 3".into(),
        "var bag: set of 0..=2 = {}".into(),
        "var row: [0..=1; 3] = [0, 0, 1]".into(),
        "var home: cell = you.cell".into(),
        "tile floor '.'".into(),
        composer::HELPERS.into(),
        "tile wall '#' blocks".into(),
        "tile goal 'G'".into(),
        format!("tile a 'a', 'A' {a}"),
        format!("tile b 'b' {b}"),
        format!("piece box 'x', 'y', 'z' {boxes}"),
        format!("move main{main}"),
        format!("win when {goal}"),
    ];
    let (board, extras) = (pick(BOARDS), [pick(EXTRAS), &loss]);
    let faces = lines.iter().any(|line| line.contains("facing"));
    lines.push(format!(
        "piece you 'Y' {}",
        if faces { "with facing: adjacent = right" } else { "" }
    ));
    lines.extend(other.map(|other| format!("move other{other}")));
    let boxes_move = boxes.contains("step") || boxes.contains("slide") || main.contains("box");
    let has_patrol = more.iter().any(|line| line.contains("box"));
    lines.extend(more);
    lines.extend(extras.into_iter().filter(|_| rng.u8(..5) < 2).map(String::from));
    // Merely declaring one of these tells the boxes apart.
    for (name, rest) in [("got", "set of box = {}"), ("pet", "you | box = you")] {
        let is_used = lines.iter().any(|line| line.contains(name));
        lines.extend(is_used.then(|| format!("var {name}: {rest}")));
    }
    let board = if rng.u8(..3) == 0 { board } else { "" };
    lines.push(board.into());
    // Where a variable walks in place of the piece, the game is about that.
    if main.contains("home = to") {
        let about_home = |line: &String| {
            line.replace("when you on", "when home on")
                .replace("you.row", "home.row")
                .replace("you.cell ==", "home ==")
        };
        lines = lines.iter().map(about_home).collect();
    }
    let needs_boxes = a.contains("by box")
        || lines.iter().any(|line| line.starts_with("win") && line.contains("box"));
    // Levels of one size can share what is learned on the first.
    let small = (rng.usize(2..=4), rng.usize(3..=5));
    for _ in 0..3 {
        let boxes = if needs_boxes || has_patrol || rng.bool() { rng.usize(1..=3) } else { 0 };
        let is_wide = (boxes == 0 || has_patrol || !boxes_move) && rng.bool();
        // A board for one walker is sometimes wide enough to span the blocks of a bitboard.
        let size = if is_wide { (rng.usize(2..=11), rng.usize(3..=12)) } else { small };
        lines.push(format!("level {{ map \"\"\"\n{}\"\"\" }}", map(rng, board, boxes, size)));
    }
    lines.join("\n")
}

fn map(rng: &mut Rng, board: &str, boxes: usize, (rows, cols): (usize, usize)) -> String {
    let floors = if board.contains("floors") { 2 } else { 1 };
    let mut glyph = |options: &str| char::from(options.as_bytes()[rng.usize(..options.len())]);
    let mut cells: Vec<_> = (0..floors * rows * cols).map(|_| glyph("............##aAb")).collect();
    let mut marks = vec!['Y', 'G'];
    marks.extend((0..boxes).map(|_| glyph("xxxyz")).chain((1..boxes).map(|_| 'G')));
    let mut spots: Vec<_> = (0..cells.len()).collect();
    rng.shuffle(&mut spots);
    spots.into_iter().zip(marks).for_each(|(spot, mark)| cells[spot] = mark);

    let mut fence = || char::from(b"......#a"[rng.usize(..8)]);
    let (mut text, wraps) = (String::new(), board.contains("wraps"));
    for (index, line) in cells.chunks(cols).enumerate() {
        if board.contains("fenced") {
            text.extend((0..cols).flat_map(|_| ['#', fence()]).chain(['#', '\n']));
            let mut drawn: Vec<_> = line.iter().flat_map(|&cell| [fence(), cell]).collect();
            drawn.extend([if wraps { drawn[0] } else { '#' }, '\n']);
            text.extend(drawn);
        } else {
            text.extend(
                (index == rows)
                    .then_some('\n')
                    .into_iter()
                    .chain(line.iter().copied())
                    .chain(['\n']),
            );
        }
    }
    if board.contains("fenced") {
        let width = 2 * cols + 1;
        text += &(if wraps { text[..width].to_owned() } else { "#".repeat(width) } + "\n");
    }
    text
}
