//! Times some bundled puzzles on one large board each, and on one with a tenth of the cells.
//!
//! Small levels hide work that grows faster than the board. Each goal is walled in or at the far corner,
//! so that the search must go everywhere.

use std::fs::{self, File};
use std::process::Stdio;

use fastrand::Rng;
use wait4::Wait4;

use crate::workloads::{Map, enclose, scatter, text};
use crate::{ROUNDS, Result, SEED, Usage, gridwise, scratch};

pub struct Board {
    pub puzzle: &'static str,
    /// Of the small board and of the large.
    sides: [usize; 2],
    is_solvable: bool,
    generate: fn(&mut Rng, usize) -> String,
}

pub const BOARDS: [Board; 6] = [
    Board { puzzle: "break-walls", sides: [316, 1000], is_solvable: false, generate: break_walls },
    Board { puzzle: "fire-escape", sides: [316, 1000], is_solvable: false, generate: fire_escape },
    Board { puzzle: "teleporters", sides: [632, 2000], is_solvable: false, generate: teleporters },
    Board { puzzle: "dungeon-3d", sides: [70, 150], is_solvable: false, generate: dungeon },
    Board { puzzle: "crucible", sides: [190, 600], is_solvable: true, generate: crucible },
    Board { puzzle: "rolling-die", sides: [237, 750], is_solvable: false, generate: rolling_die },
];

impl Board {
    pub fn compare(&self) -> Result<()> {
        let [small, large] = self.sides.map(|side| self.solve(side));
        let ((small, few), (large, many)) = (small?, large?);
        println!(
            "| {} | {} | {:.1} million | {:.2} s | {:.0} MiB | {:.1}x | {:.1}x |",
            self.puzzle,
            self.sides[1],
            many / 1e6,
            large.cpu_seconds,
            large.peak_mib,
            many / few,
            large.cpu_seconds / small.cpu_seconds,
        );
        Ok(())
    }

    /// The median run, and its states. `solve` checks a solution by playing it on the plain evaluator.
    fn solve(&self, side: usize) -> Result<(Usage, f64)> {
        let (input, output) = (scratch("board.in"), scratch("board.out"));
        fs::write(&input, (self.generate)(&mut Rng::with_seed(SEED), side))?;
        let mut command = gridwise(&["solve", "--json"], self.puzzle.as_ref());
        command.arg(&input).stderr(Stdio::null());
        let mut usages = Vec::new();
        for _ in 0..ROUNDS {
            usages.push(Usage::of(&command.stdout(File::create(&output)?).spawn()?.wait4()?));
        }
        let report: serde_json::Value = serde_json::from_str(&fs::read_to_string(&output)?)?;
        let expected = if self.is_solvable { "solved" } else { "unsolvable" };
        let states = report["states"].as_f64().filter(|_| report["status"] == expected);
        Ok((Usage::median(usages), states.ok_or(format!("{command:?} did not say {expected}"))?))
    }
}

/// Fills a square at the far corner, and clears a smaller one at the near corner.
fn seal(map: &mut Map, thickness: usize, [wall, ground]: [u8; 2]) {
    let far = map.len() - thickness;
    map[far..].iter_mut().for_each(|row| row[far..].fill(wall));
    map[..4].iter_mut().for_each(|row| row[..4].fill(ground));
}

/// The same with a piece at the near corner, and a goal that no step reaches at the other.
fn seal_goal(map: &mut Map, [piece, goal]: [u8; 2]) {
    let last = map.len() - 1;
    seal(map, 2, *b"#.");
    (map[0][0], map[last][last]) = (piece, goal);
}

fn break_walls(rng: &mut Rng, side: usize) -> String {
    let mut map = scatter(rng, (side, side), b'0', &[(b'1', 300)]);
    seal(&mut map, 12, *b"10");
    format!("{side} {side} 10\n{}", text(&map))
}

fn fire_escape(rng: &mut Rng, side: usize) -> String {
    let mut map = scatter(rng, (side, side), b'.', &[(b'#', 200)]);
    seal(&mut map, 0, *b"#.");
    enclose(&mut map);
    (map[1][1], map[3][3]) = (b'F', b'J');
    format!("1\n{side} {side}\n{}", text(&map))
}

fn teleporters(rng: &mut Rng, side: usize) -> String {
    let mut map = scatter(rng, (side, side), b'.', &[(b'#', 200), (b'a', 780)]);
    map.iter_mut().flatten().filter(|it| **it == b'a').for_each(|pad| *pad = rng.u8(b'a'..=b'z'));
    seal_goal(&mut map, *b"SG");
    format!("{side} {side}\n{}", text(&map))
}

fn dungeon(rng: &mut Rng, side: usize) -> String {
    let mut floors: Vec<_> =
        (0..side).map(|_| scatter(rng, (side, side), b'.', &[(b'#', 280)])).collect();
    seal(&mut floors[1], 1, *b"#.");
    seal_goal(&mut floors[0], *b"SE");
    let floors: Vec<_> = floors.iter().map(text).collect();
    format!("{side} {side} {side}\n{}\n0 0 0\n", floors.join("\n"))
}

fn crucible(rng: &mut Rng, side: usize) -> String {
    text(&(0..side).map(|_| (0..side).map(|_| rng.u8(b'1'..=b'9')).collect()).collect())
}

fn rolling_die(rng: &mut Rng, side: usize) -> String {
    let mut map = scatter(rng, (side, side), b'.', &[(b'#', 150), (b'2', 30), (b'5', 30)]);
    seal_goal(&mut map, *b"DG");
    text(&map)
}
