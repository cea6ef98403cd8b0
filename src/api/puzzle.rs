//! Checked rules, and the levels that are made from them.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, iter};

use super::{Diagnostic, Error, Level, with_stack};
use crate::check::{self, Resolver, no_files};
use crate::diagnostic::{FileKind, ReadError, Sources, read_file, read_stream};
use crate::level::{Faults, Loader};
use crate::{bundled, world};

const PUZZLE_NAME: &str = "<puzzle>";
const INPUT_NAME: &str = "<input>";

/// The checked rules of a puzzle file, with its `level` blocks.
#[derive(Clone)]
pub struct Puzzle {
    loader: Arc<Loader>,
    warnings: Vec<Diagnostic>,
}

impl Puzzle {
    /// Checks the text of a puzzle file. No file is read, so `use` finds only bundled puzzles.
    pub fn from_text(text: &str) -> Result<Self, Error> {
        let text = admit(PUZZLE_NAME, text, FileKind::Puzzle)?;
        Self::load(PUZZLE_NAME.to_owned(), text.to_owned(), &no_files)
    }

    /// Reads and checks a puzzle file, and the files that it names with `use`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        let text = read_file(path.as_ref(), FileKind::Puzzle).map_err(unreadable(&name))?;
        Self::load(name, text, &check::from_disk)
    }

    /// The puzzle that `gridwise examples` lists under this name, such as `sokoban`.
    pub fn bundled(name: &str) -> Option<Self> {
        let puzzle = bundled::find(name)?;
        let loaded = Self::load(puzzle.source_name(), puzzle.text.to_owned(), &no_files);
        Some(loaded.expect("bundled puzzles are sound"))
    }

    fn load(name: String, text: String, resolver: Resolver) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let file = sources.add(name, text);
        with_stack(|| {
            let checked = check::load(&mut sources, file, resolver);
            let Some(rules) = checked.rules else {
                return Err(Error::new(checked.diagnostics, &sources));
            };
            let loader = Loader::new(rules, &mut sources, &[]);
            Ok(Self {
                loader: Arc::new(loader.map_err(|faults| Error::new(faults, &sources))?),
                warnings: Diagnostic::all(checked.diagnostics, &sources),
            })
        })
    }

    /// What the rules say that is allowed, but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The level of each `level` block, in order. Each is built when it is asked for.
    pub fn levels(&self) -> impl Iterator<Item = Result<Level, Error>> {
        (0..self.loader.rules().levels.len())
            .map(|index| self.level(with_stack(|| self.loader.block(index)), self.loader.sources()))
    }

    /// The cases of a text in the puzzle's `input` format, in order. Each is read when it is asked
    /// for, and an error is the last item.
    ///
    /// ```
    /// let puzzle = gridwise::Puzzle::bundled("swipe-bo").unwrap();
    /// let mut levels = puzzle.read_levels("1 3\nSKE\n1 3\nS?E\n");
    /// assert_eq!(levels.next().unwrap().unwrap().number(), 1);
    ///
    /// let error = levels.next().unwrap().unwrap_err();
    /// let fault = &error.diagnostics()[0];
    /// assert_eq!(fault.code(), "map::unknown_glyph");
    /// assert_eq!((fault.line(), fault.column()), (Some(4), Some(2)));
    /// ```
    pub fn read_levels<'a>(&'a self, input: &'a str) -> impl Iterator<Item = Result<Level, Error>> {
        let mut sources = self.loader.sources().clone();
        let admitted = admit(INPUT_NAME, input, FileKind::Input);
        let refusal = admitted.clone().err().map(Err);
        let mut cases = (admitted.ok())
            .map(|text| self.loader.cases(sources.add(INPUT_NAME, text.to_owned()), text));
        refusal.into_iter().chain(iter::from_fn(move || {
            Some(self.level(with_stack(|| cases.as_mut()?.next())?, &sources))
        }))
    }

    fn level(
        &self,
        built: Result<world::Level, Faults>,
        sources: &Sources,
    ) -> Result<Level, Error> {
        let level = built.map_err(|faults| Error::new(faults, sources))?;
        Ok(Level::new(level, self.loader.clone(), sources.clone()))
    }
}

impl fmt::Debug for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Puzzle").field("title", &self.loader.rules().title).finish_non_exhaustive()
    }
}

/// Holds a text to the same limits as a file, and drops its byte-order mark.
fn admit<'a>(name: &str, text: &'a str, kind: FileKind) -> Result<&'a str, Error> {
    read_stream(text.as_bytes(), kind).map_err(unreadable(name))?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

fn unreadable(name: &str) -> impl Fn(ReadError) -> Error {
    move |error| Error::new(vec![error.diagnostic(name)], &Sources::default())
}
