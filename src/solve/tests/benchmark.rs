//! The mechanics that the benchmark adds to its puzzles, on the bundled levels.

#[path = "../../../benches/race/spellings.rs"]
#[expect(dead_code, reason = "the spellings are tested from the command line")]
mod catalogue;

use fastrand::Rng;

use super::{Truth, assert_agreement, levels};
use crate::bundled;
use crate::solve::memory::STACK_BYTES;
use catalogue::{Scatter, Spelling};

/// Those levels are small, so each map gets two of each new glyph, whatever its chance. They go on
/// dots, if it draws its floor with those.
fn with_new_glyphs(mechanic: &Spelling, rng: &mut Rng) -> String {
    let mut parts: Vec<Vec<u8>> = mechanic.text.split("\"\"\"").map(Vec::from).collect();
    for map in parts.iter_mut().skip(1).step_by(2) {
        for Scatter { from, to, .. } in mechanic.scatters() {
            let from = if map.contains(&from) { from } else { b'.' };
            let is_indent = |index: usize| {
                map[..index].iter().rev().find(|&&it| it != b' ').is_none_or(|&it| it == b'\n')
                    && map[index] == b' '
            };
            let places = (0..map.len()).filter(|&index| map[index] == from && !is_indent(index));
            rng.choose_multiple(places, 2).into_iter().for_each(|index| map[index] = to);
        }
    }
    String::from_utf8(parts.join(&b"\"\"\""[..])).unwrap()
}

#[test]
fn every_mechanism_agrees_with_the_evaluator_on_the_mechanics_of_the_benchmark() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/mechanics");
    let is_raced = |name: &&str| folder.join(format!("{name}.txt")).exists();
    let names = bundled::ALL.iter().map(|puzzle| puzzle.name).filter(is_raced);
    let mechanics: Vec<_> = names.flat_map(|it| catalogue::in_folder("mechanics", it)).collect();
    assert!(!mechanics.is_empty());
    for mechanic in mechanics {
        let text = with_new_glyphs(&mechanic, &mut Rng::with_seed(0));
        let truths: Vec<_> = stacker::grow(STACK_BYTES, || {
            let levels = levels(&text);
            levels.iter().map(|(written, it)| assert_agreement(written, it, 2000, &text)).collect()
        });
        let is_sound = |truth: &Truth| !matches!(truth, Truth::Fault | Truth::TooWide);
        assert!(!truths.is_empty() && truths.iter().all(is_sound), "{truths:?} in\n{text}");
    }
}
