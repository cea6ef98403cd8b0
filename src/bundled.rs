//! The puzzles in `puzzles/`, built into the program.

pub struct Puzzle {
    /// The file's name without `.puzzle`.
    pub name: &'static str,
    pub text: &'static str,
}

/// In order of name. `build.rs` writes the list.
pub const ALL: &[Puzzle] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The puzzle of this name, which may end in `.puzzle`.
pub fn find(name: &str) -> Option<&'static Puzzle> {
    let name = name.strip_suffix(".puzzle").unwrap_or(name);
    ALL.iter().find(|puzzle| puzzle.name == name)
}

impl Puzzle {
    /// What reports call it.
    pub fn source_name(&self) -> String {
        format!("<bundled>/{}.puzzle", self.name)
    }
}
