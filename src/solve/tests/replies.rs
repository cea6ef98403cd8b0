//! Invents puzzles in which the world answers each move, so that tables leave `after move` out.

use fastrand::Rng;

use super::mechanics::{MEETINGS, PATROLS};
use super::reference::Truth;
use super::{assert_agreement, inventor, levels, options, pick, seeds};
use crate::compile::Mechanisms;
use crate::solve::explain;
use crate::solve::memory::STACK_BYTES;

const TILES: &[&str] = &[
    "",
    "",
    "on enter { become floor }",
    "on enter by box { n = (n + 1) % 3 }",
    "on enter by box { win }",
    "on enter by box { remove mover }",
    "on enter by box { try { step crate heading } }",
    "on leave { try { step crate up } }",
    "blocks if n == 1",
    "blocks unless time % 2 == 0",
    "blocks unless crate on goal",
    "turns right",
];

const BOXES: &[&str] = &[
    "",
    "passable",
    "passable",
    "rigid",
    "on bump by you { step this heading }",
    "passable on enter by you { remove this }",
];

const CRATES: &[&str] = &[
    "",
    "on bump by you { step this heading }",
    "on bump { step this heading }",
    "passable on enter by box { n = (n + 1) % 3 }",
    "passable on leave by box { lose }",
];

const MOVES: &[&str] = &[
    "(d in adjacent) { step you d",
    "(d in adjacent) { slide you d",
    "(d in adjacent) takes 1 + n { try { step you d }",
    "(p in you | crate, d in adjacent) { step p d",
    "(p in you | crate, d in adjacent) { slide p d",
    "(d in adjacent) { require you + d not on box; step you d",
    "(d in adjacent) { step you d; for p in box where p on you + d { remove p }",
    "(d in adjacent) { step you d; if you on a { n = (n + 1) % 3; fuel = 4 }",
];

const REPLIES: &[&str] = &[
    "for p in box { try { step p p.way } else { p.way = -p.way } }",
    "for p in box { p.way = -p.way; if you on p + p.way { lose } }",
    "for p in box { slide p p.way; p.way = -p.way }",
    "for p in box { place p at cell(p.row, (p.col + 1) % cols) }",
    "for p in box where p.row == you.row and p.col != you.col { remove p }",
    "for p in box { try { step p down } }; if box on a { set a to floor }",
    "if moves % 3 == 0 { try { step box left } } else if time < 4 { try { step box right } }",
    "try { step crate down }",
    "slide box down; if n == 2 and you on goal { win }",
    "try { step you right }; if box on goal { n = 1 }",
    "require fuel > 0; fuel -= 1",
    "for p in box { try { step p (you.cell - old(you.cell)) } }",
    "for p in box { try { step p p.way } else { p.way = -p.way }; if p on old(you.cell) and you on old(p.cell) { lose } }",
    "for p in box | crate where p.cell != old(p.cell) { try { step p down } }; fuel = (fuel + 1) % 5",
    "if n != old(n) or old(you on a) { slide box up }; if old(time % 2) == 1 { fuel = 2 }",
    "if you.row > old(you.row) { require fuel > 0; fuel -= 1 } else if count a < old(count a) { fuel = 4 }",
    "fuel = (fuel + 1) % 5; if fuel == 0 and you on a { n = 1 }",
    "require no p in box: blocked(p, up) and blocked(p, left) and p.row > 0",
    "you.charge = (you.charge + 1) % 4; require you.charge != 0 or you not on a",
];

const GOALS: &[&str] = &[
    "you on goal",
    "you on goal",
    "crate on goal",
    "box on goal",
    "you on goal and n == 1",
    "you on goal and no a",
    "you on goal and time <= 6",
    "you on goal and no box",
    "you on goal and any p in box: p.row == old(p.row)",
];

fn puzzle(rng: &mut Rng) -> String {
    let [tile, boxes, crates, main, goal] =
        [TILES, BOXES, CRATES, MOVES, GOALS].map(|it| pick(rng, it));
    let reply = match rng.u8(..6) {
        0 => pick(rng, PATROLS).into(),
        1 => format!("{}; {}", pick(rng, REPLIES), pick(rng, REPLIES)),
        _ => String::from(pick(rng, REPLIES)),
    };
    let turn = match rng.u8(..4) {
        0 => format!("move main{main}; {reply} }}"),
        _ => format!("move main{main} }}\nafter move {{ {reply} }}"),
    };
    let loss = if rng.bool() { pick(rng, MEETINGS) } else { "false" };
    let way = if reply.contains("way") { "with way: {left, right} = right" } else { "" };
    let charge = if reply.contains("charge") { "with charge: 0..=3 = 0" } else { "" };
    // A state of over two words is not remembered.
    let ballast = pick(rng, &["", "", "", "", "", "start { ballast[0] = 1 }"]);
    let edge = pick(rng, &["", "", "", "outside on enter by you { lose }", "board wraps"]);
    let size = (rng.usize(2..=4), rng.usize(3..=5));
    let mut level = || {
        let count = rng.usize(1..=2);
        let map = inventor::map(rng, "", "...........#aa", count, size);
        let map = map.replacen('.', "c", rng.usize(..=2));
        format!("level {{ map \"\"\"\n{map}\"\"\" }}")
    };
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile a 'a' {tile}\n{edge}\n\
         var n: 0..=2 = 0\nvar fuel: 0..=4 = 4\nvar home: cell = you.cell\n\
         var ballast: [0..=255; 20] = [200; 20]\n{ballast}\n\
         piece you 'Y' {charge}\npiece box 'x', 'y', 'z' {way} {boxes}\npiece crate 'c' {crates}\n\
         {turn}\nlose when {loss}\nwin when {goal}\n{}\n{}",
        level(),
        level(),
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_replies() {
    let (mut apart, mut bounded) = (0, 0);
    for seed in seeds() {
        let text = format!("// seed {seed}\n{}", puzzle(&mut Rng::with_seed(seed)));
        stacker::grow(STACK_BYTES, || {
            for (written, level) in levels(&text) {
                let tables = Mechanisms { layers: false, ..Mechanisms::default() };
                if let Truth::Solved(_) | Truth::Unsolvable =
                    assert_agreement(&written, &level, 500, &text)
                    && let Ok(explained) = explain(&level, &options(tables, 1))
                {
                    let applies =
                        |name| explained.mechanisms.iter().any(|it| it.name == name && it.applies);
                    apart += usize::from(applies("replies"));
                    bounded += usize::from(applies("replies") && applies("derived bounds"));
                }
            }
        });
    }
    assert!(
        apart >= 80 && bounded >= 40,
        "{apart} reply apart, and {bounded} of those have bounds"
    );
}

#[test]
fn a_move_that_changes_nothing_can_still_win_by_looking_back() {
    let text = "tile floor '.'\ntile goal 'G'\npiece you 'Y'\npiece crate 'c'\npiece box 'x' passable\n\
                move main(p in you | crate | box, d in {right, still}) { step p d }\n\
                after move { require box.row == 0 and box.col > 0 }\n\
                win when you on goal and you.cell == old(you.cell) and box.cell == old(box.cell)\n\
                level { map \"\"\"\nYG#x\n###c\n\"\"\" }\ntile wall '#' blocks";
    let (written, level) = &levels(text)[0];
    assert_eq!(assert_agreement(written, level, 100, text), Truth::Solved(vec![2]));
}
