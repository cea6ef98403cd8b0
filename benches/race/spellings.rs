//! Other ways to write the puzzles of the race, read from `benches/spellings/PUZZLE.txt`.
//!
//! There, `= NAME` begins a spelling. `- WORDS` takes out the declaration of the bundled puzzle that
//! begins with those words, and other lines go in its place. `! REASON` marks a spelling that is
//! known to be searched by other mechanisms. `// scatter 'A' 'B' N` turns N in a thousand of the
//! workload's glyphs A into B.

use std::fs::read_to_string;
use std::path::Path;

pub struct Spelling {
    pub name: String,
    /// A whole puzzle file, with the bundled levels.
    pub text: String,
    pub setback: Option<String>,
}

pub struct Scatter {
    pub from: u8,
    pub to: u8,
    pub chance: f64,
}

impl Spelling {
    pub fn scatters(&self) -> impl Iterator<Item = Scatter> {
        self.text.lines().filter_map(|line| line.strip_prefix("// scatter ")).map(|order| {
            let &[b'\'', from, b'\'', b' ', b'\'', to, b'\'', b' ', ..] = order.as_bytes() else {
                panic!("{}: cannot read the glyphs of `{order}`", self.name);
            };
            let count: f64 = order[8..].parse().expect("a number follows the glyphs");
            Scatter { from, to, chance: count / 1000.0 }
        })
    }
}

pub fn of(puzzle: &str) -> Vec<Spelling> {
    in_folder("spellings", puzzle)
}

pub fn in_folder(folder: &str, puzzle: &str) -> Vec<Spelling> {
    let read = |path: String| read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
    let bundled = read(format!("puzzles/{puzzle}.puzzle")).expect("the puzzle is bundled");
    let edits = read(format!("benches/{folder}/{puzzle}.txt")).expect("the puzzle has edits");
    format!("\n{edits}").split("\n= ").skip(1).map(|edit| respell(&bundled, edit)).collect()
}

fn respell(bundled: &str, edit: &str) -> Spelling {
    let (name, edit) = edit.split_once('\n').unwrap_or((edit, ""));
    let mut lines: Vec<_> = bundled.lines().collect();
    let (mut gap, mut added, mut setback) = (lines.len(), Vec::new(), None);
    for line in edit.lines() {
        if let Some(words) = line.strip_prefix("- ") {
            let first = lines.iter().position(|line| line.starts_with(words));
            let first = first.unwrap_or_else(|| panic!("{name}: no line begins with `{words}`"));
            let rest = lines[first + 1..].iter().take_while(|line| line.starts_with([' ', '}']));
            let last = first + rest.count();
            lines.drain(first..=last);
            gap = gap.min(first);
        } else if let Some(reason) = line.strip_prefix("! ") {
            setback = Some(reason.to_owned());
        } else {
            added.push(line);
        }
    }
    lines.splice(gap..gap, added);
    Spelling { name: name.to_owned(), text: lines.join("\n") + "\n", setback }
}
