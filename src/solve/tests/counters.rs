//! Invents puzzles that keep their own clock in a variable of many values.

use fastrand::Rng;

use super::{agree_without_layers, assert_answer, assert_common, filled_in, pick, random_map};

const TESTS: &[&str] = &[
    "n % k == 0",
    "(n + 1) % 3 == 0",
    "(this.col - n) % k == 1",
    "n / 2 % k == 0",
    "(n / k + n) % 2 == 0",
    "2 * n % (k + 1) == 0",
    "n * n / 3 % 2 == 0",
    "n % -k == 1",
    "n % 4 < 2 and n % 6 > 0",
    "n % 7 % 2 == 0",
    "n % you.pace == 0",
    "n % (you.col + 2) == 0",
    "n / (you.row + 1) % 2 == 0",
    "n % 2 == 0 or n > 9",
    "abs(n - 6) % 4 == 1",
];
const COUNTS: &[&str] = &[
    "after move { n += 1 }",
    "after move { n -= 1 }",
    "after move { n += 1 + you.col % 2 }",
    "after move { n += 1 }\nstart { n += 4; you.pace = 3 }",
    "after move { n += 1; require (n - old(n)) % 5 == 1 }",
    "after move { n += 1 }\nmove halve { n = n / 2 }",
    "after move { n += 1 }\nmove reset takes 2 { n = 0 }",
    "after move { n += 1 + n % 3 }",
    "after move { n += 1 }\nlose when n % 5 == 4 and you.row == 0",
    "move wait { n += 1 }",
];

fn puzzle(rng: &mut Rng) -> String {
    let template = "param k: 2..=5\nvar n: -5000..=5000 = FIRST\ntile floor '.'\ntile goal 'G'\n\
                    tile stone '#' blocks unless TEST\npiece you 'Y' with pace: 2..=3 = 2\nCOUNT\n\
                    move walk(d in orthogonal) { step you d }\nwin when you on goal\n";
    let parts = [
        ("FIRST", pick(rng, &["0", "-7", "3"])),
        ("TEST", pick(rng, TESTS)),
        ("COUNT", pick(rng, COUNTS)),
    ];
    let (k, map) = (rng.u8(2..=5), random_map(rng, (3, 5), b".##", "YG"));
    format!("{}level {{ k = {k}; map \"\"\"\n{map}\"\"\" }}", filled_in(template, &parts))
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_counters() {
    assert_common(&agree_without_layers(puzzle), &["counter"], 40);
}

#[test]
fn a_period_may_be_what_start_gives_to_a_piece() {
    let rules = "var n: 0..=1000 = 0\npiece clock 'c' passable with k: 2..=5 = 2\nstart { clock.k = 3 }\n\
                 tile stone 'o' blocks unless n % clock.k == 0\n\
                 move walk(d in orthogonal) { n += 1; step you d }\nwin when you on goal";
    assert_answer(rules, "YcoG", Some(7));
}
