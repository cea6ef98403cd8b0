//! Invents boards with enough pads of one letter for their jumps to go through a hub.

use fastrand::Rng;

use super::{agree_without_layers, assert_common, levels, options, pick};
use crate::compile::Mechanisms;
use crate::solve::solve;

const JUMPS: &[&str] = &[
    "(c in pad where glyph(c) == glyph(you.cell)) { place you at c }",
    "(c in pad where glyph(c) == glyph(you.cell) and c != you.cell) takes 3 { place you at c }",
    "(c in pad where glyph(c) == glyph(you.cell) and c.row >= you.row) { place you at c }",
    "(c in pad where glyph(c) == glyph(you.cell)) { require c.col > you.col; place you at c }",
    "(c in pad where glyph(c) == glyph(you.cell)) takes 0 { require has_key; place you at c }",
    "(c in pad where glyph(c) == glyph(you + up)) { require you.row > 1; place you at c }",
    "(c in pad where glyph(c) == glyph(you.cell)) { has_key = false; place you at c }",
    "(c in pad where glyph(c) == glyph(you.cell)) { place you at c; step you down }",
];
const OTHERS: &[&str] = &[
    "",
    "on enter { time += 2 }",
    "on enter { has_key = true }",
    "on enter { has_key = not has_key }",
    "blocks unless time % 2 == 0",
];
const GOALS: &[&str] = &["you on goal", "you on goal and has_key"];

fn puzzle(rng: &mut Rng) -> String {
    let rules = format!(
        "var has_key: bool = false\ntile floor '.'\ntile wall '#' blocks\ntile goal 'G'\n\
         tile pad 'a'..='b'\ntile other 'o' {}\npiece you 'Y'\nwin when {}\n\
         move walk(d in orthogonal) {{ step you d }}\nmove jump{}",
        pick(rng, OTHERS),
        pick(rng, GOALS),
        pick(rng, JUMPS),
    );
    let mut level = || {
        let mut map = *b"YGoooaaaaaaaaaabbbbbbbbb################........";
        rng.shuffle(&mut map);
        let map: Vec<_> = map.chunks(8).map(String::from_utf8_lossy).collect();
        format!("level {{ map \"\"\"\n{}\n\"\"\" }}", map.join("\n"))
    };
    [rules, level()].join("\n")
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_pads() {
    assert_common(&agree_without_layers(puzzle), &["hubs"], 20);
}

#[test]
fn a_fault_in_what_a_jump_takes_is_met_before_its_guard() {
    let text = "tile floor '.'\ntile pad 'p'\npiece you 'Y'\nmove wait { }\nwin when you.col == 30\n\
                move jump(t in pad) takes 9 / (39 - time % 40) { require you on pad; place you at t }\n\
                level { map \"\"\"\nYpppppppppppp\n\"\"\" }";
    let bytecode = Mechanisms { layers: false, tables: false, ..Mechanisms::default() };
    assert!(solve(&levels(text)[0].1, &options(bytecode, 5000)).is_err());
}
