//! Invents files of levels that are all of one size, so that each may recall the chart of the last.

use fastrand::Rng;

use super::{Truth, assert_agreement, assert_agreement_on_series, levels, pick};

/// The type and first value of `n` may differ from level to level, as `k` does.
const VARIABLES: &[&str] =
    &["0..=2 = 0", "0..=k = k", "0..=3 = k", "k..=k + 2 = k", "{0, k, 3} = 3"];

/// What a move does after its step.
const EFFECTS: &[&str] = &[
    "",
    "if n == 0 { n = 3 } else { require d != left }",
    "if p on mud { require n > 0; n -= 1 }",
    "if d.row != 0 { require n != 3 }; if p on mud { n = 3 }",
    "if p on mud and n < 2 { n += 1 }",
    "time += k",
    "require (d.row == 0) != flag or p on mud; flag = d.row == 0",
    "require d not in used; used = {d}",
    "if p on mud { time += n + k }",
    "if p on mud { used += d; try { step p d } }",
    "if p.row * p.col == 1 { time += 2 }",
    "if p on mud { place p at cell(0, 0) }",
    "if p on mud and not blocked(p, d) { place p at p.cell + d }",
    "if p on mud and p + d on floor { place p at p.cell + d }",
    "if cell(p.col, p.row) in mud { time += 1 }",
    "time += count c in cells: c in mud and c.row == p.row",
    "time += count c in mud: c.row == p.row",
    "time += manhattan(p, goal) % 2",
    "if any gem { time += 2 }; if p on gem { set p to floor }",
    "time += count gem; if p on gem { set p to floor }",
    "if p on mud { set gem to wall }",
];

const GOALS: &[&str] = &["you on goal", "box on goal and n != 1", "you on goal and not flag"];

fn puzzle(rng: &mut Rng) -> String {
    let mut text = format!(
        "param k: 1..=2\nvar n: {}\nvar flag: bool = false\nvar used: set of orthogonal = {{}}\n\
         tile floor '.'\ntile wall '#' blocks\ntile mud 'm'\ntile goal 'G'\ntile gem '*'\npiece you '@'\npiece box '$'\n\
         move go(p in you | box, d in orthogonal) {{ step p d; {} }}\nwin when {}\n",
        pick(rng, VARIABLES),
        pick(rng, EFFECTS),
        pick(rng, GOALS),
    );
    let mut cells = *b"@$G#mm...";
    rng.shuffle(&mut cells);
    for _ in 0..4 {
        cells.swap(rng.usize(..9), rng.usize(..9));
        // A level may lack gems, and the next have one.
        if let Some(spare) = cells.iter_mut().find(|it| b".*".contains(it)) {
            *spare = pick(rng, b".*");
        }
        let rows = cells.as_chunks::<3>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
        let (k, map) = (rng.u8(1..=2), rows.collect::<String>());
        text += &format!("level {{ k = {k}; map \"\"\"\n{map}\"\"\" }}\n");
    }
    text
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_series() {
    assert_agreement_on_series(puzzle);
}

/// Tests whose order of looking at pieces depends on how many a level has.
const MEETINGS: &[&str] = &[
    "require box - d on you",
    "require you + d on box",
    "require box on ghost",
    "require no g in ghost: g on mud",
    "for g in ghost where g on mud { lose }",
    "require any b in box: b on ghost",
    "require any c in mud: c on ghost",
];

fn changing_cast(rng: &mut Rng) -> String {
    let mut text = format!(
        "tile floor '.'\ntile mud 'm'\ntile goal 'G'\npiece you '@'\npiece box '$'\npiece ghost 'g' passable\n\
         move walk(d in {{down, left}}) {{ step you d }}\nmove shove(b in box, d in orthogonal) {{ step b d }}\n\
         move drift(g in ghost, d in orthogonal) {{ step g d }}\n\
         move feat(d in {{up, right}}) {{ {}; {} }}\nwin when you on goal\n",
        pick(rng, MEETINGS),
        pick(rng, &["step you d", "step you 2 * d", "choose b in box; step b 2 * d"]),
    );
    let mut cells = *b"@$Ggm?";
    rng.shuffle(&mut cells);
    for _ in 0..4 {
        let rows = cells.as_chunks::<3>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
        let map = rows.collect::<String>().replace('?', pick(rng, &["$", "."]));
        let setup = pick(rng, &["", "", "remove ghost"]);
        text += &format!("level {{ map \"\"\"\n{map}\"\"\"; {setup} }}\n");
    }
    text
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_series_whose_pieces_differ() {
    assert_agreement_on_series(changing_cast);
}

#[test]
fn a_later_level_still_knows_that_a_move_may_put_one_piece_on_another() {
    let level = "level { map \"\"\"\n$.$\n...\n\"\"\" }\n";
    let text = format!(
        "tile floor '.'\npiece box '$'\nwin when all b in box: b.cell == cell(1, 1)\n{level}{level}\
         move go(b in box, d in orthogonal) {{ require b + d on floor; place b at b.cell + d }}"
    );
    for (written, level) in levels(&text) {
        assert_eq!(assert_agreement(&written, &level, 400, &text), Truth::Solved(vec![4]));
    }
}

#[test]
fn a_level_without_some_tile_leaves_no_rows_that_count_on_that() {
    let rules = "tile floor '.'\ntile wall '#' blocks\ntile gem '*'\ntile door 'D' blocks if any gem\n\
                 tile goal 'G'\npiece robot 'R'\nwin when any robot on goal\n\
                 move walk(p in robot, d in orthogonal) { step p d; if p on gem { set p to floor } }";
    let level = |glyph| format!("\nlevel {{ map \"\"\"\nR..#{glyph}\n...##\n.R.DG\n\"\"\" }}");
    let text = [rules, &level('.'), &level('*')].concat();
    let truths = [Truth::Solved(vec![3]), Truth::Unsolvable];
    for ((written, level), truth) in levels(&text).into_iter().zip(truths) {
        assert_eq!(assert_agreement(&written, &level, 400, &text), truth);
    }
}
