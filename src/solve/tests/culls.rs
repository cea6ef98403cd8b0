//! Invents games of many mechanics, with levels that have few of them to begin with.

use fastrand::Rng;

use super::reference::Truth;
use super::{
    agree_without_layers, assert_agreement, assert_answer, assert_common, levels, options, pick,
};
use crate::compile::Mechanisms;
use crate::solve::solve;

const RULES: &[&str] = &[
    "after move { for p in you | box where p on belt { try { step p right } } }",
    "after move { set (c in floor where any d in {left, up}: c + d in fire) to fire }",
    "after move { for f in fire where f + down in floor { set f + down to fire } }",
    "after move { if you on belt and time % 2 == 0 { n = 1 } else { time += 1 } }",
    "after move { if no bat or you on fire { n = 0 } else { step bat still; remove (b in bat where b on you) } }",
    "after move { while you on belt and not blocked(you, down) { step you down } }",
    "after move { require n == 0 or no you on fire; add bat at (c in nest where no bat) }",
    "after move { require all b in box: b not on fire; slide box down }",
    "move lay { require you on nest; require n == 0; n = 1; set you.cell to belt }",
    "move hop(c in nest | fire where c.row == you.row) takes 2 { place you at c }",
    "move shove(b in box, d in {left, right}) { step b d }",
    "move rest(d in orthogonal where you + d on box) takes 0 { require n == 0; n = 1 }",
    "move swap { let was = belt; set nest to belt; set was to nest }",
    "start { set nest to fire }",
    "start { if any box { add bat at cell(0, 0) } }",
    "lose when you on fire or (you on bat and n == 1)",
    "lose when not (any bat) and n == 1 and you on nest",
    "lose when old(box) on you and you.row == 0",
    "win when you on nest and all b in bat: b.row > 0",
    "win when any box on goal",
    "outside on enter by box { set cell(0, 0) to nest }",
];

fn puzzle(rng: &mut Rng) -> String {
    let mut rules = RULES.to_vec();
    rng.shuffle(&mut rules);
    let belt = pick(
        rng,
        &[
            "",
            "turns down",
            "on leave { become fire }",
            "on enter by box { remove mover; add bat at (c in nest where no bat) }",
        ],
    );
    let mut level = || {
        let mut cells = *b"YG#.............";
        cells[3..3 + rng.usize(..=3)].fill_with(|| pick(rng, b">Fn$v"));
        rng.shuffle(&mut cells);
        let rows = cells.as_chunks::<4>().0.iter().map(|row| String::from_utf8_lossy(row) + "\n");
        format!("level {{ map \"\"\"\n{}\"\"\" }}\n", rows.collect::<String>())
    };
    format!(
        "tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\ntile belt '>' {belt}\ntile fire 'F' on enter {{ time += 2 }}\n\
         tile nest 'n'\npiece you 'Y'\npiece box '$' on bump by you {{ step this heading }}\n\
         piece bat 'v' passable on enter {{ n = 1 }}\nvar n: 0..=1 = 0\nmove walk(d in orthogonal) {{ step you d }}\n\
         win when you on goal and n == 0\n{}\n{}{}",
        rules[..5].join("\n"),
        level(),
        level(),
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_games() {
    assert_common(&agree_without_layers(puzzle), &["culling"], 300);
}

#[test]
fn a_rule_that_is_culled_still_decides_the_order_of_pieces_on_one_cell() {
    let rules = "piece ball 'a'..='b' passable with k: 0..=9 = 9 - this.col\nvar last: 0..=9 = 0\n\
                 tile spare on enter by ball { if glyph(mover) == 'a' { win } }\nwin when last == 7\n\
                 move gather { for b in ball { place b at goal } }\n\
                 move read { require all ball on goal; for b in ball { last = b.k } }";
    assert_answer(rules, "YabG", Some(2));
}

#[test]
fn a_fault_is_met_beside_a_test_that_is_sure_to_fail() {
    for rule in [
        "lose when 6 / (you.col - 1) == 9 and you on fire",
        "lose when cell(0, 6 / (you.col - 1)) in fire",
        "after move { step bat (6 / (you.col - 1)) * up }",
        "after move { for k in 0..2 where 6 / (you.col - 1) > k, f in fire { lose } }",
    ] {
        let text = format!(
            "tile floor\ntile fire kills\npiece you\npiece bat\nmove go {{ step you right }}\nwin when you.col == 9\n\
             {rule}\nlevel {{ rows = 1; cols = 4; add you at cell(0, 0) }}"
        );
        let [(_, level)] = &levels(&text)[..] else { panic!("{text}") };
        let [plain, culled] =
            [Mechanisms::NONE, Mechanisms { bounds: false, ..Mechanisms::default() }]
                .map(|it| solve(level, &options(it, 100)));
        assert!(plain.is_err() && culled.is_err(), "{text}");
    }
}

#[test]
fn the_answer_stays_when_a_meter_that_breaks_ties_is_left_out() {
    for rule in [
        "tile gate on enter { wear += 1 }",
        "var n: 0..=1 = 0\nlose when n == 0\nstart { n = 1; if you.col > 0 { wear += 1 } }",
    ] {
        let text = format!(
            "meter wear\nminimize time, wear\ntile floor\n{rule}\npiece you\n\
                move walk {{ step you right }}\nwin when you.col == 2\nlevel {{ rows = 1; cols = 3; add you at cell(0, 0) }}"
        );
        let [(written, level)] = &levels(&text)[..] else { panic!("{text}") };
        assert_eq!(assert_agreement(written, level, 9, &text), Truth::Solved(vec![2, 0]));
    }
}
