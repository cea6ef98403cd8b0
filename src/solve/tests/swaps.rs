//! Invents loops and locals that give each cell a tile by the one that it has.

use fastrand::Rng;

use super::{agree_without_layers, assert_common, pick};

/// Each `$` is one of the [`TILES`].
const SWAPS: &[&str] = &[
    "let was = $; set $ to $; set was to $",
    "let was = red; set blue to red; set was to blue",
    "let a = $; let b = $ | $; set b - a to $; set a to $",
    "let a = red; let b = blue; let c = green; set a to $; set b to $; set c to $",
    "let was = $; set $ to $; n = count was % 2",
    "let was = $; set $ to $; try { step you left }; set was to $",
    "let was = (c in red | blue where c not in $); set $ to $; for c in was { set c to $ }",
    "for c in red | blue { set c to if c in red then blue else red }",
    "for c in cells { if c in $ { set c to $ } else if c in $ { set c to $ } }",
    "for c in cells - floor where c in $ or not c in $ | goal { set c to $; if c in $ and c in cells { set c to $ } }",
    "for c in red | blue | green { set c to if c in red then blue else if c in blue then green else red }",
    "for c in red | blue | green | grey { if c in red | green { set c to if c in red then green else red } else { set c to if c in blue then grey else blue } }",
    "for c in $ | $ { set c to if c + left in $ then $ else $ }",
    "for c in $ { set c to if n == 0 then $ else $ }",
    "for c in red | blue { set c to if you.cell in red then blue else red }",
    "let here = you.cell; for c in red | blue { set c to if here in blue | floor then blue else red }",
    "for c in $ { set $ to $ }",
    "for c in $ where c + right in cells { set c + right to $ }",
];

const TILES: &[&str] = &["red", "red", "blue", "blue", "green", "grey"];

fn puzzle(rng: &mut Rng) -> String {
    let mut swap = pick(rng, SWAPS).to_owned();
    while swap.contains('$') {
        swap = swap.replacen('$', pick(rng, TILES), 1);
    }
    let rule = pick(rng, &["after move { # }", "move flip { # }", "tile lever 'L' on enter { # }"])
        .replace('#', &swap);
    let lever = if rule.contains("lever") { "" } else { "tile lever 'L'" };
    let other = pick(
        rng,
        &[
            "",
            "",
            "lose when glyph(you.cell) == 'R'",
            "piece rock 'o'",
            "move wipe { set you.cell to grey }",
        ],
    );
    let (rows, cols) = (rng.usize(2..=4), rng.usize(3..=6));
    let rock = if other.contains("rock") { 'o' } else { '.' };
    let mut map: Vec<_> = (0..rows * cols).map(|_| pick(rng, b"...rRbbgy") as char).collect();
    map.iter_mut().zip(['Y', 'G', 'L', rock]).for_each(|(cell, glyph)| *cell = glyph);
    rng.shuffle(&mut map);
    let map: String = map.chunks(cols).flat_map(|row| row.iter().chain(&['\n'])).collect();
    format!(
        "tile floor '.'\ntile goal 'G'\ntile red 'r', 'R'\ntile blue 'b' blocks\ntile green 'g' kills\n\
         tile grey 'y' on enter {{ time += 2 }}\n{lever}\n{rule}\n{other}\npiece you 'Y'\nvar n: 0..=1 = 0\n\
         move walk(d in orthogonal) {{ step you d }}\nwin when you on goal\nlevel {{ map \"\"\"\n{map}\"\"\" }}"
    )
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_invented_swaps() {
    assert_common(&agree_without_layers(puzzle), &["swap"], 100);
}
