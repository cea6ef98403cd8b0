//! The levels on offer, and the files that they came from, watched for changes.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use crate::cli::shell::{Problems, Puzzle, Source};
use crate::diagnostic::Sources;
use crate::world::Level;

/// When a file was changed and how long it is, if it can be seen.
type Stamp = Option<(SystemTime, u64)>;

pub struct Shelf {
    source: Source,
    pub puzzle: Puzzle,
    /// Never empty.
    pub levels: Vec<Arc<Level>>,
    watched: Vec<(String, Stamp)>,
}

impl Shelf {
    pub fn open(source: Source) -> Result<Self, Problems> {
        let puzzle = source.open()?;
        let levels =
            puzzle.some_levels()?.map(|level| level.map(Arc::new)).collect::<Result<_, _>>()?;
        let mut shelf = Self { source, puzzle, levels, watched: Vec::new() };
        shelf.watch(&shelf.puzzle.sources.clone());
        Ok(shelf)
    }

    /// A name that is not a file's, such as a bundled puzzle's, never changes its stamp. Standard
    /// input cannot be read again, so what came partly from it is not watched.
    fn watch(&mut self, sources: &Sources) {
        let mut paths = self.source.levels.iter().chain([&self.source.puzzle]);
        if paths.any(|path| path == Path::new("-")) {
            return;
        }
        for source in sources.files().map(|file| sources.get(file)) {
            if self.watched.iter().all(|(name, _)| *name != source.name) {
                self.watched.push((source.name.clone(), stamp(&source.name)));
            }
        }
    }

    /// Reads everything again if a file has been saved. After a fault, the old levels stay.
    pub fn refresh(&mut self) -> Option<Result<(), Problems>> {
        let mut has_changed = false;
        for (name, old) in &mut self.watched {
            let new = stamp(name);
            has_changed |= std::mem::replace(old, new) != new;
        }
        // The stamps from before the reading are kept, so a save during it is seen next time.
        has_changed.then(|| {
            let fresh = Self::open(self.source.clone())
                .inspect_err(|problems| self.watch(&problems.sources))?;
            self.watch(&fresh.puzzle.sources);
            (self.puzzle, self.levels) = (fresh.puzzle, fresh.levels);
            Ok(())
        })
    }
}

fn stamp(path: &str) -> Stamp {
    let metadata = std::fs::metadata(path).ok().filter(|metadata| metadata.is_file())?;
    Some((metadata.modified().ok()?, metadata.len()))
}
