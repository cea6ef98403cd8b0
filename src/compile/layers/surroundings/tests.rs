//! Which runs teach something about other cells. That the lessons are true is tested in `solve`.

use super::{Learner, Walker};
use crate::check;
use crate::compile::{Demands, Direct, Layout, Mechanisms, Opening};
use crate::diagnostic::Sources;
use crate::level::Loader;
use crate::search::{Limits, Watch};

/// Whether every gambit from the start is local.
fn is_local(moves: &str) -> bool {
    let guard = if moves.contains("guard") { "...g." } else { "....." };
    let text = format!(
        "tile floor '.'\ntile pad 'p'\npiece you 'Y'\npiece key 'k' passable\npiece guard 'g'\n\
         var spot: cell = you.cell\nwin when spot in pad\n{moves}\n\
         level {{ map \"\"\"\n....p\n.Y...\n....k\n.....\n{guard}\n\"\"\" }}"
    );
    let mut sources = Sources::default();
    let file = sources.add("test", text);
    let checked = check::load(&mut sources, file, &check::from_disk);
    let rules = checked.rules.unwrap_or_else(|| panic!("{moves}: {:?}", checked.diagnostics));
    let level = Loader::new(rules, &mut sources, &[]).unwrap().block(0).unwrap();
    let opening = Opening::of(&level, &mut Watch::new(&Limits::default())).unwrap();
    let layout = Layout::new(&level, &opening, &Demands::new(&level.rules)).unwrap();
    let start = layout.pack_opening(&opening).unwrap();
    let start = start.words();
    let mut direct = Direct::new(&layout, Mechanisms::default());
    let Some(walker) = Walker::of(&layout) else { return false };
    let mut learner = Learner::new(&direct, walker, None, Mechanisms::default());
    learner.gambits(start, 0).unwrap().iter().all(|gambit| {
        learner.play(gambit, start, 0, &mut direct).unwrap();
        learner.lesson().is_local
    })
}

#[test]
fn a_move_is_local_however_it_names_the_cells_around() {
    for moves in [
        "move go(d in orthogonal) { let r = you.row + d.row; require r >= 0 and r < rows; step you d }",
        "move go(d in orthogonal) { require you.col + d.col in 0..cols; step you d }",
        "move go(d in orthogonal) { place you at cell(you.row + d.row, you.col + d.col) }",
        "move go(d in orthogonal) { require (you.row + you.col) % 2 == 0; step you d }",
        "move go(c in cells where manhattan(c, you) == 1) { step you c - you.cell }",
        "move go(d in orthogonal) { step you d; require no c in pad: you on c }",
        "move go(d in orthogonal) { require you + d on (c in cells where c not in pad); step you d }",
        "move go(d in orthogonal) { require any key; step you d }",
        "var lit: set of cell = (c in cells where c.row * c.col > 2)\nmove go(d in orthogonal) { require you + d not on lit; step you d }",
        "let lit = (p in pad, c in cells where c.row * c.col > p.col)\nmove go(d in orthogonal) { step you d; require you.cell not in lit }",
        "move go(d in orthogonal) { spot = spot + d }",
        "move warp(c in pad) { require you on pad; place you at c }",
        "move warp(c in pad where glyph(c) == glyph(you.cell)) { place you at c }",
    ] {
        assert!(is_local(moves), "{moves}");
    }
}

#[test]
fn a_move_is_local_beside_something_that_goes_its_own_way() {
    for reply in [
        "step guard left",
        "for g in guard { step g left; if g on you { lose } }",
        "for g in guard { step g left; require g.cell != you.cell }",
        "let to = guard.cell + left; if to in floor { place guard at to }",
        "step guard left; require manhattan(you, guard) > 1",
        "step guard left; require you not on old(guard) and you.cell != old(guard.cell)",
        "if you.col < guard.col { step guard left }",
        "spot = spot + up_left; require you.cell != spot",
    ] {
        let moves = format!("move go(d in orthogonal) {{ step you d }}\nafter move {{ {reply} }}");
        assert!(is_local(&moves), "{reply}");
    }
    assert!(is_local("move go(d in orthogonal) { step you d; try { step guard -d } }"));
}

#[test]
fn a_move_that_tells_cells_apart_is_not() {
    for moves in [
        "move go(d in orthogonal) { require you.row * you.col < 5; step you d }",
        "move go(d in orthogonal) { require you.row + you.col < 5; step you d }",
        "move go(d in orthogonal) { let r = you.row; r = r + 1; require r > 0; step you d }",
        "move go { place you at cell(you.col, you.row) }",
        "move go(d in orthogonal) { require you.cell != spot; step you d }",
        "move go(d in orthogonal) { require manhattan(you, key) > 1; step you d }",
        "move go(d in orthogonal) { step you d }\nafter move { place guard at you.cell + down }",
        "move go(d in orthogonal) { let from = you.cell; step you d; step guard left; place guard at from }",
        "move warp(c in pad) { require you on floor; place you at c }",
    ] {
        assert!(!is_local(moves), "{moves}");
    }
}
