//! Invents puzzles that keep records, some of which a rule does depend on.

use fastrand::Rng;

use super::{
    agree_without_layers, assert_answer, assert_common, levels, options, pick, random_map,
};
use crate::compile::Mechanisms;
use crate::solve::{Status, answer, solve};

const KEEPING: &[&str] = &[
    "n = min(n + 1, 5)",
    "n = max(n, you.col)",
    "if you.row > n { n = you.row }",
    "let more = n + 1; n = more % 4",
    "let more = n + 1; n = more % 4; require more != 3 or d != up",
    "m = n; n = (m + you.col) % 3",
    "if n == 1 { m = 2 } else { n = 1 }",
    "if n == 1 { try { step you d } } else { n = 1 }",
    "seen += you.cell",
    "if you.cell not in seen { seen += you.cell; m = min(m + 1, 2) }",
    "if you.cell in seen { time += 1 }; seen = {you.cell + d} - (cells - floor)",
    "tally[you.row] = 1 - tally[you.row]",
    "tally[n % 3] = 1; n = (n + 1) % 3",
    "for b in box where b on you + d { b.trips = min(b.trips + 1, 2) }",
    "for p in box | you where p.row == 0 { p.trips = 1 - min(p.trips, 1) }",
    "try { n = (n + 1) % 3; require n != 2 } else { time += 2 }",
];
const READING: &[&str] = &[
    "",
    "",
    "",
    "lose when m == 2",
    "lose when count seen > 3",
    "lose when tally[0] + tally[1] == 2",
    "lose when you.trips == 1 and you.row == 2",
    "win when any b in box: b.trips == 2",
    "start { n = 2; m = n }",
    "lose when old(n) == 2 and you.col == 0",
];

fn puzzle(rng: &mut Rng) -> String {
    let [first, second, reading] = [KEEPING, KEEPING, READING].map(|it| pick(rng, it));
    format!(
        "var n: 0..=5 = 0\nvar m: 0..=5 = 0\nvar seen: set of cell = {{}}\nvar tally: [0..=1; 3] = [0; 3]\n\
         tile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you 'Y' with trips: 0..=2 = 0\n\
         piece box 'b' with trips: 0..=2 = 0 on bump by you {{ step this heading }}\n\
         move walk(d in orthogonal) {{ step you d; {first} }}\nmove leap(d in orthogonal) takes 3 {{ step you 2 * d; {second} }}\n\
         {reading}\nwin when you on goal\nlevel {{ map \"\"\"\n{}\"\"\" }}",
        random_map(rng, (3, 4), b"...#", "YGbb")
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_records() {
    assert_common(&agree_without_layers(puzzle), &["unread variables"], 60);
}

/// Whether it is a record, or a counter that is read under `%`.
#[test]
fn a_count_is_an_error_where_a_solution_outgrows_it_or_it_is_small_and_there_is_none() {
    let uses = ["", "lose when n % 2 == 1 and you.col == 0"];
    for (use_of_count, (most, map, expected)) in uses.into_iter().flat_map(|it| {
        let cases = [
            (4, "Y...G", Ok(Some(4))),
            (3, "Y...G", Err(())),
            (9, "Y..#G", Err(())),
            (1_000_000, "Y..#G", Ok(None)),
        ];
        std::iter::repeat(it).zip(cases)
    }) {
        let text = format!(
            "var n: 0..={most} = 0\ntile floor '.'\ntile wall '#' blocks\ntile goal 'G'\npiece you 'Y'\n\
             move walk(d in orthogonal) {{ n += 1; step you d }}\nwin when you on goal\n{use_of_count}\n\
             level {{ map \"\"\"\n{map}\n\"\"\" }}"
        );
        let level = &levels(&text)[0].1;
        let options = options(Mechanisms { sorties: false, ..Mechanisms::default() }, 100);
        let whole = solve(level, &options).map(|report| report.map(|it| it.answer));
        for report in [whole, answer(level, &options)] {
            let found = report.map_err(|_| ()).map(|it| match it.status {
                Status::Solved(answer) => Some(answer),
                Status::Unsolvable => None,
                Status::GaveUp { .. } => panic!("{text}"),
            });
            assert_eq!(found, expected, "{text}");
        }
    }
}

#[test]
fn a_record_still_puts_removed_pieces_in_order() {
    let kinds = "piece box 'a'..='b' with trips: 0..=9 = 0 with worth: 1..=2 = (if glyph(this) == 'a' then 1 else 2)\n\
                 var last: 0..=2 = 0\nvar taken: set of box = {}";
    for turn in [
        "a.trips += 1; remove a; remove b; for p in {a, b} { last = p.worth } }",
        "a.trips = 1; taken = box; remove box; for p in taken { last = p.worth } }",
        "a.trips += 1; slide b up; slide a up; for p in {a, b} { last = p.worth } }\noutside on enter { }",
    ] {
        for (last, answer) in [(1, Some(1)), (2, None)] {
            let rules = format!(
                "{kinds}\nwin when last == {last}\nmove take(a in box, b in box where a.col < b.col) {{ {turn}"
            );
            assert_answer(&rules, "Yab", answer);
        }
    }
}

#[test]
fn a_fault_of_start_in_a_record_is_met_though_there_is_no_solution() {
    let text = "var n: 0..=1000 = 0\ntile floor\npiece you\nstart { n = 5000 + you.col }\nwin when you.col == 9\n\
                move walk { n += 1; step you right }\nlevel { rows = 1; cols = 3; add you at cell(0, 0) }";
    assert!(solve(&levels(text)[0].1, &options(Mechanisms::default(), 100)).is_err());
}
