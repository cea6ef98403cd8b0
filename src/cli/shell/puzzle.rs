//! From the arguments `PUZZLE [LEVELS]` to checked rules and their levels.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueHint;

use super::selection::Selection;
use super::{Answer, Problems, code, wording};
use crate::analyze::Setback;
use crate::diagnostic::{
    Diagnostic, FileId, FileKind, ReadError, Sources, closest, read_file, read_stream,
};
use crate::level::Loader;
use crate::rules::Rules;
use crate::search::Limit;
use crate::solve::Failure;
use crate::world::Level;
use crate::{bundled, check, syntax};

const EXTENSION: &str = "puzzle";

#[derive(clap::Args, Clone, Debug)]
pub struct Source {
    /// A .puzzle file, or the name of a bundled puzzle
    #[arg(value_hint = ValueHint::FilePath)]
    pub puzzle: PathBuf,
    /// Levels in the puzzle's `input` format, or - for standard input [default: its `level` blocks]
    #[arg(value_hint = ValueHint::FilePath)]
    pub levels: Option<PathBuf>,
    #[command(flatten)]
    pub choice: LevelArgs,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct LevelArgs {
    /// Only this level: a name, a number from 1, or a range such as 2..5, which includes both ends
    #[arg(short, long, value_name = "NAME|N|A..B")]
    pub level: Option<Selection>,
    /// Give a param this value in every level
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,
}

impl Source {
    /// Reads the puzzle and the file of levels. It is a fault if neither holds a level.
    pub fn open(&self) -> Result<Puzzle, Problems> {
        self.check_order()?;
        let mut puzzle = Puzzle::open(&self.puzzle, &self.choice)?;
        match &self.levels {
            Some(path) => puzzle.input = Some(read_levels(path, &mut puzzle.sources)?),
            None if puzzle.rules().levels.is_empty() => {
                let message = format!("`{}` has no `level` blocks", self.puzzle.display());
                let help =
                    "add `level { map \"\"\"…\"\"\" }`, or name a file of levels after the puzzle";
                return Err(Diagnostic::error(code::NO_LEVEL, message).help(help).into());
            }
            None => {}
        }
        Ok(puzzle)
    }

    /// Refuses a puzzle file in the place of the levels.
    fn check_order(&self) -> Result<(), Problems> {
        let holds_rules = |path: &&PathBuf| {
            let text = is_puzzle(path).then(|| read_file(path, FileKind::Puzzle).ok()).flatten();
            text.is_some_and(|text| syntax::parse(FileId::default(), &text).1.is_empty())
        };
        let Some(levels) = self.levels.as_ref().filter(holds_rules) else { return Ok(()) };
        let (levels, first) = (levels.display(), self.puzzle.display());
        let help = if is_puzzle(&self.puzzle) || !self.puzzle.is_file() {
            format!(
                "name only `{levels}`; to take its rules from the other, begin it with `use \"{first}\"`"
            )
        } else {
            format!("put the puzzle first: `{levels} {first}`")
        };
        let message = format!("`{levels}` is a puzzle, but stands where a file of levels should");
        Err(Diagnostic::error(code::NO_LEVEL, message).help(help).into())
    }
}

pub struct Puzzle {
    pub sources: Sources,
    pub loader: Loader,
    /// The checker's warnings about the rules.
    pub warnings: Problems,
    /// The file of levels, if one was given.
    pub input: Option<FileId>,
    selection: Option<Selection>,
}

impl Puzzle {
    /// Reads and checks a puzzle, whose levels are its own `level` blocks.
    pub fn open(path: &Path, choice: &LevelArgs) -> Result<Self, Problems> {
        let mut sources = Sources::default();
        let file = read_puzzle(path, &mut sources)?;
        let checked = check::load(&mut sources, file, &check::from_disk);
        let warnings = Problems::new(checked.diagnostics, &sources);
        let Some(rules) = checked.rules else { return Err(warnings) };
        match Loader::new(rules, &mut sources, &choice.set) {
            Ok(loader) => {
                Ok(Self { sources, loader, warnings, input: None, selection: choice.level.clone() })
            }
            Err(faults) => Err(Problems::new(faults, &sources)),
        }
    }

    pub fn rules(&self) -> &Arc<Rules> {
        self.loader.rules()
    }

    pub fn problems(&self, diagnostics: Vec<Diagnostic>) -> Problems {
        Problems::new(diagnostics, &self.sources)
    }

    /// The report on a rule that failed while this level was being played.
    pub fn failure(&self, level: &Level, failure: Failure) -> Problems {
        self.problems(vec![wording::failure(level, failure)])
    }

    /// The report on a level whose answer was needed, and is unknown.
    pub fn unknown(&self, level: &Level, limit: Limit, states: u64, lower_bound: u64) -> Answer {
        let why = wording::gave_up(&level.rules, limit, states, lower_bound);
        let fault = Diagnostic::error(
            code::GAVE_UP,
            format!("gave up on {}: {why}", wording::level_name(level)),
        )
        .label(level.span, "this level")
        .help(wording::limit_help(limit));
        Answer { problems: self.problems(vec![fault]), exit: limit.into(), text: String::new() }
    }

    pub fn setback(&self, level: &Level, setback: Setback) -> Answer {
        match setback {
            Setback::Limited(limit, states) => self.unknown(level, limit, states, 0),
            Setback::Failed(failure) => Answer::fault(self.failure(level, *failure)),
        }
    }

    /// The chosen levels, each read only when it is asked for.
    pub fn levels(&self) -> Box<dyn Iterator<Item = Result<Level, Problems>> + Send + '_> {
        let placed = |level: Result<_, _>| level.map_err(|faults| self.problems(faults));
        let Some(file) = self.input else {
            return Box::new(self.blocks().into_iter().map(|index| self.block(index?)));
        };
        let cases = self.loader.cases(file, &self.sources.get(file).text);
        match &self.selection {
            Some(selection) => {
                Box::new(selection.choose(cases, |level| level.name.clone()).map(placed))
            }
            None => Box::new(cases.map(placed)),
        }
    }

    /// The indexes of the chosen `level` blocks.
    pub fn blocks(&self) -> Vec<Result<usize, Problems>> {
        let blocks = &self.rules().levels;
        let Some(selection) = &self.selection else { return (0..blocks.len()).map(Ok).collect() };
        let chosen =
            selection.choose((0..blocks.len()).map(Ok), |&index| blocks[index].name.clone());
        chosen.map(|index| index.map_err(|faults| self.problems(faults))).collect()
    }

    pub fn block(&self, index: usize) -> Result<Level, Problems> {
        self.loader.block(index).map_err(|faults| self.problems(faults))
    }

    /// The chosen levels, for a command that has nothing to show if there are none.
    pub fn some_levels(
        &self,
    ) -> Result<impl Iterator<Item = Result<Level, Problems>> + Send, Problems> {
        let mut levels = self.levels().peekable();
        if levels.peek().is_some() {
            return Ok(levels);
        }
        let name = self.input.map_or("the puzzle", |file| &self.sources.get(file).name);
        let fault = Diagnostic::error(code::NO_LEVEL, format!("`{name}` holds no levels"));
        Err(fault.help("give it at least one, in the format of the puzzle's `input`").into())
    }

    /// The first of the chosen levels, for a command that works on one.
    pub fn first_level(&self) -> Result<Level, Problems> {
        self.some_levels()?.next().expect("there is a level")
    }
}

/// A file comes before a bundled puzzle of the same name.
fn read_puzzle(path: &Path, sources: &mut Sources) -> Result<FileId, Problems> {
    let name = path.display().to_string();
    if name == "-" {
        return read_standard_input(FileKind::Puzzle, sources);
    }
    let bundled = bundled::find(&name).filter(|_| !path.is_file());
    if let Some(puzzle) = bundled {
        return Ok(sources.add(puzzle.source_name(), puzzle.text.to_owned()));
    }
    match read_file(path, FileKind::Puzzle) {
        Ok(text) => Ok(sources.add(name, text)),
        Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotFound => {
            Err(no_such_puzzle(path, &neighbours(path)).into())
        }
        Err(error) => Err(error.diagnostic(&name).into()),
    }
}

fn read_levels(path: &Path, sources: &mut Sources) -> Result<FileId, Problems> {
    let name = path.display().to_string();
    if name == "-" {
        return read_standard_input(FileKind::Input, sources);
    }
    let text = read_file(path, FileKind::Input).map_err(|error| error.diagnostic(&name))?;
    Ok(sources.add(name, text))
}

pub fn read_standard_input(kind: FileKind, sources: &mut Sources) -> Result<FileId, Problems> {
    const NAME: &str = "<stdin>";
    let text = read_stream(io::stdin().lock(), kind).map_err(|error| error.diagnostic(NAME))?;
    Ok(sources.add(NAME, text))
}

/// The puzzle files in the folder of a path.
fn neighbours(path: &Path) -> Vec<PathBuf> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.map(|entry| folder.join(entry.file_name())).filter(|it| is_puzzle(it)).collect();
    files.sort();
    files
}

fn is_puzzle(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

/// Suggests one of `files`, or a bundled puzzle.
pub fn no_such_puzzle(path: &Path, files: &[PathBuf]) -> Diagnostic {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let files = files.iter().map(|file| (stem(file), file.display().to_string()));
    let known: Vec<_> =
        files.chain(bundled::ALL.iter().map(|it| (it.name.into(), it.name.into()))).collect();
    let (sought, stems) = (stem(path), || known.iter().map(|(stem, _)| stem.as_str()));
    let meant = (stems().find(|stem| *stem == sought))
        .or_else(|| closest(&sought, stems()))
        .or_else(|| stems().find(|stem| sought.len() > 2 && stem.contains(&sought)));
    let help = match known.iter().find(|(stem, _)| Some(stem.as_str()) == meant) {
        Some((_, name)) => format!("did you mean `{name}`?"),
        None => "name a .puzzle file, or one of the puzzles that `gridwise examples` lists".into(),
    };
    Diagnostic::error(code::NO_PUZZLE, format!("there is no puzzle `{}`", path.display()))
        .help(help)
}

/// The paths, with each folder replaced by the puzzle files in and under it, in order of name.
pub fn puzzle_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Problems> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        if path.is_dir() {
            gather(path, &mut files)?
        } else {
            files.push(path.clone())
        }
        if files.len() == before {
            let fault = Diagnostic::error(
                code::NO_PUZZLE,
                format!("`{}` holds no .puzzle files", path.display()),
            );
            return Err(fault.help("name a folder that does, or a file").into());
        }
    }
    Ok(files)
}

/// Hidden entries are passed over, and so are links to folders, which could form a circle.
fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> Result<(), Problems> {
    let unreadable = |error| ReadError::Io(error).diagnostic(&folder.display().to_string());
    let mut entries: Vec<_> = folder.read_dir().and_then(Iterator::collect).map_err(unreadable)?;
    entries.retain(|entry: &std::fs::DirEntry| {
        !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries {
        if entry.file_type().map_err(unreadable)?.is_dir() {
            gather(&entry.path(), files)?;
        } else if is_puzzle(&entry.path()) {
            files.push(entry.path());
        }
    }
    Ok(())
}
