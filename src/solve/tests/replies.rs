//! Invents puzzles in which the world answers each move, so that tables leave `after move` out.

use fastrand::Rng;

use super::mechanics::{MEETINGS, PATROLS};
use super::tolls::TOLLS;
use super::{agree_without_layers, assert_answer, assert_common, inventor, pick};
use super::{assert_agreement, explain, levels, options};
use crate::compile::Mechanisms;
use crate::rules::Value;
use crate::solve::{Status, solve};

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
    "for p in box where old(blocked(p, down)) { try { step p p.way } else { p.way = -p.way } }",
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
    "(count p in box: p on you) == 2",
    "you on goal and any p in box: p.row == old(p.row)",
];

/// With no `after move`.
const LOOKS_BACK: &[&str] = &[
    "you.row != old(you.row) and any p in box: p.col == you.col",
    "any p in crate: p.cell != old(p.cell) and p.row == you.row",
    "old(any p in box: p.row == 0) and moves > 1",
    "old(count a) > count a and fuel + n < old(fuel)",
    "old(distance(you, box)) == 0 or old(distance(box, a) < 1)",
];

fn puzzle(rng: &mut Rng) -> String {
    let [tile, boxes, crates, main, goal] =
        [TILES, BOXES, CRATES, MOVES, GOALS].map(|it| pick(rng, it));
    let reply = match rng.u8(..6) {
        0 => pick(rng, PATROLS).into(),
        1 => format!("{}; {}", pick(rng, REPLIES), pick(rng, REPLIES)),
        _ => String::from(pick(rng, REPLIES)),
    };
    let main = match rng.u8(..5) {
        0 => main.replacen('{', &format!("{{ {};", pick(rng, TOLLS)), 1),
        _ => main.into(),
    };
    let turn = match rng.u8(..4) {
        0 if rng.bool() => format!("move main{main} }}\nlose when {}", pick(rng, LOOKS_BACK)),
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
    let applied = agree_without_layers(puzzle);
    assert_common(&applied, &["replies"], 100);
    assert_common(&applied, &["replies", "derived bounds"], 40);
}

/// The player may also move `c`, which is walled in.
pub fn assert_solved_in(rules: &str, map: &str, moves: Option<Value>) {
    let width = map.lines().next().unwrap().len();
    let map = format!("{map}\n{:#<width$}\n{:#<width$}", "", "c");
    assert_answer(&format!("piece crate 'c'\n{rules}"), &map, moves);
}

const WALK: &str = "move walk(p in you | crate, d in orthogonal) { step p d }";

#[test]
fn a_move_that_changes_nothing_can_still_win_by_looking_back() {
    let rules = "piece box 'x' passable\n\
                 move main(p in you | crate | box, d in {right, still}) { step p d }\n\
                 after move { require box.row == 0 and box.col > 0 }\n\
                 win when you on goal and you.cell == old(you.cell) and box.cell == old(box.cell)";
    assert_solved_in(rules, "YG#x", Some(2));
}

#[test]
fn a_reply_may_turn_alike_pieces_that_no_move_turns() {
    let rules = "piece box 'x' with lit: bool = false on bump by you { step this heading }\n\
                 after move { for p in box { p.lit = not p.lit } }\n\
                 win when you on goal and all p in box: p.lit";
    assert_solved_in(&format!("{WALK}\n{rules}"), "Y.xG.x", Some(3));
}

#[test]
fn a_reply_knows_which_of_some_alike_pieces_was_pushed() {
    let rules = "piece box 'x' on bump by you { step this heading }\nvar far: bool = false\n\
                 after move { for p in box where manhattan(p, old(p.cell)) > 1 { far = true } }\n\
                 win when far or you on goal";
    assert_solved_in(&format!("{WALK}\n{rules}"), ".Y..G\n.x.x.\n.....\n.....", Some(3));
}

#[test]
fn a_move_meets_every_piece_that_a_reply_has_put_on_one_cell() {
    let count = "var met: 0..=9 = 0\nwin when met == 2";
    let passable = "piece box 'x' passable on enter by you { met += 1; remove this }\n\
                    after move { slide box left }\nlose when met == 1";
    assert_solved_in(&format!("{WALK}\n{count}\n{passable}"), "Y###\n.###\n..xx", Some(2));
    let solid = "piece box 'x' on bump by you { met += 1; remove this }\n\
                 after move { for p in box { place p at cell(2, 0) } }\nlose when met == 1";
    assert_solved_in(&format!("{WALK}\n{count}\n{solid}"), "Y###\n.###\n..xx", Some(2));
}

#[test]
fn a_goal_may_need_two_pieces_that_a_reply_has_put_on_one_cell() {
    let rules = "piece box 'x' passable\nafter move { slide box left }\n\
                 win when (count p in box: p on you) == 2";
    assert_solved_in(&format!("{WALK}\n{rules}"), "Y###\n.###\n..xx", Some(2));
}

#[test]
fn a_reply_that_reads_the_time_has_it_stored() {
    let rules = "piece guard 'g' passable\ntile gate '='\nwin when you on goal\n\
                 after move { try { step guard right }; if you on gate { require time <= 1 } }";
    assert_solved_in(&format!("{WALK}\n{rules}"), "Y.=G\n#...\ng###", Some(5));
}

#[test]
fn a_state_with_a_doubtful_win_still_has_its_other_results_judged() {
    let rules = "move hop { step you 2 * left }\ntile lure 'L' on enter { win }\ntile trap '^'\nwin when you on goal\n\
                 lose when you on lure or you on trap and time % 2 == 1";
    assert_solved_in(&format!("{WALK}\n{rules}"), "L#Y^G", None);
}

#[test]
fn a_goal_may_wait_for_a_cell_that_only_a_reply_changes() {
    let rules = "tile grass 'g'\ntile fire 'F'\npiece me 'z' over grass\nvar home: cell = me.cell\n\
                 move go(d in orthogonal) takes 2 { while me + d on floor { step me d } }\n\
                 after move { for c in fire, e in orthogonal where c + e in floor | grass { set c + e to fire } }\n\
                 win when home in fire\nlose when me on fire";
    super::assert_answer(rules, ".G.\n..g\nF.z\ng..", Some(4));
}

#[test]
fn a_reply_that_looks_back_sees_many_pieces_as_they_are() {
    let rules = "piece guard 'g' passable\nmove walk(d in orthogonal) { step you d }\npiece box 'b' on bump { step this heading }\n\
                 after move { if you.row != old(you.row) { for g in guard { place g at cell(g.row, (g.col + 1) % cols) } } }\n\
                 win when box on goal\nlose when you on guard";
    let text = format!(
        "tile floor '.'\ntile goal 'G'\npiece you 'Y'\n{rules}\nlevel {{ map \"\"\"\nY.gg.\n.b...\ngg.g.\n.g.Gg\n\"\"\" }}"
    );
    let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
    let notes = explain(level, &options(Mechanisms { layers: false, ..Mechanisms::default() }, 1))
        .unwrap()
        .mechanisms;
    assert!(notes.iter().any(|it| it.applies && it.name == "replies"), "{notes:?}");
    assert_agreement(written, level, 5000, &text);
}

#[test]
fn an_early_deadline_beside_old_is_stored_unless_there_is_a_wait() {
    for (gate, answer, has_bytecode) in
        [("", 4, true), ("time += max(0, 50000000 - time)", 50_000_001, false)]
    {
        let text = format!(
            "tile floor '.'\ntile gate 'g' on enter {{ {gate} }}\npiece you 'Y'\nwin when you.col == 4\n\
             move walk(d in orthogonal) {{ step you d }}\nlose when time > 0 and you.row < old(you.row)\n\
             level {{ map \"\"\"\nY..g.\n...g.\n\"\"\" }}"
        );
        let ways =
            options(Mechanisms { layers: false, tables: false, ..Mechanisms::default() }, 100);
        let level = &levels(&text)[0].1;
        assert!(
            matches!(solve(level, &ways).unwrap().status, Status::Solved(it) if it.answer == answer)
        );
        assert_eq!(explain(level, &ways).unwrap().mechanisms[3].applies, has_bytecode);
    }
}
