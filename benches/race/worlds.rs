//! Times hazards that are played out in `after move`, against the same ones reckoned from `time`.
//!
//! `benches/worlds/` has the two as `NAME.puzzle` and `NAME-reckoned.puzzle`.

use std::fs;
use std::path::Path;

use fastrand::Rng;

use crate::workloads::{scatter, text};
use crate::{Result, SEED, answers_in_json, gridwise, scratch, take_turns_on};

pub struct World {
    pub name: &'static str,
    side: usize,
    /// Each glyph, with its chance in a thousand.
    chances: &'static [(u8, u32)],
}

pub const WORLDS: [World; 5] = [
    World { name: "storms", side: 80, chances: &[(b'>', 90), (b'<', 90), (b'^', 90), (b'v', 90)] },
    World { name: "shots", side: 200, chances: &[(b'#', 100), (b'>', 10)] },
    World { name: "flames", side: 200, chances: &[(b'#', 100), (b'P', 20)] },
    World { name: "logs", side: 80, chances: &[(b'~', 600), (b'>', 900)] },
    World { name: "lasers", side: 200, chances: &[(b'#', 50), (b'P', 5)] },
];

impl World {
    pub fn compare(&self) -> Result<()> {
        let (input, folder) =
            (scratch("world.in"), Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/worlds"));
        let map = self.map();
        fs::write(&input, format!("{0} {0}\n{map}", self.side))?;
        let mut solvers = ["", "-reckoned"].map(|spelling| {
            let puzzle = folder.join(format!("{}{spelling}.puzzle", self.name));
            let mut command = gridwise(&["solve", "--json"], &puzzle);
            command.arg(&input);
            command
        });
        let usages = take_turns_on(&mut solvers, "world", answers_in_json)?;
        let report: serde_json::Value =
            serde_json::from_str(&fs::read_to_string(scratch("world.out"))?)?;
        println!(
            "| {} | {} | {} | {} | {:.2} s | {:.2} s |",
            self.name,
            self.side,
            map.matches(['>', '<', '^', 'v', 'P']).count(),
            report["states"],
            usages[0].cpu_seconds,
            usages[1].cpu_seconds,
        );
        Ok(())
    }

    /// The goal is in the middle, since the far corner is near where edges are joined.
    fn map(&self) -> String {
        let mut map =
            scatter(&mut Rng::with_seed(SEED), (self.side, self.side), b'.', self.chances);
        map[..3].iter_mut().for_each(|row| row[..3].fill(b'.'));
        (map[0][0], map[self.side / 2][self.side / 2]) = (b'Y', b'G');
        text(&map)
    }
}
