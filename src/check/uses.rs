//! Follows `use` from a file to one flat list of declarations, those of used files first.

use std::io::ErrorKind;
use std::mem::discriminant;
use std::path::{Path, PathBuf};

use super::code;
use super::findings::{Findings, Lowered};
use crate::bundled;
use crate::diagnostic::{
    Diagnostic, FileId, FileKind, ReadError, Sources, Span, closest, read_file,
};
use crate::syntax::{self, tree};
use tree::{Declaration, DeclarationKind};

const MAX_FILES: usize = 64;

/// Gives the text of a used file. An editor answers from its open buffers.
pub type Resolver<'a> = &'a dyn Fn(&Path) -> Result<String, ReadError>;

/// The usual [`Resolver`]. It passes over folders, and pipes, which might never end.
pub fn from_disk(path: &Path) -> Result<String, ReadError> {
    if path.metadata().map_err(ReadError::Io)?.is_file() {
        read_file(path, FileKind::Puzzle)
    } else {
        Err(ReadError::Io(ErrorKind::NotFound.into()))
    }
}

/// The [`Resolver`] that leaves only the bundled puzzles to be used.
pub fn no_files(_: &Path) -> Result<String, ReadError> {
    Err(ReadError::Io(ErrorKind::NotFound.into()))
}

pub struct Program {
    pub declarations: Vec<Declaration>,
    /// A used file is lacking, and might have declared anything.
    pub incomplete: bool,
}

pub fn gather(
    sources: &mut Sources,
    root: FileId,
    resolver: Resolver,
    findings: &mut Findings,
) -> Program {
    let name = &sources.get(root).name;
    let origin = match bundled::ALL.iter().find(|puzzle| puzzle.source_name() == *name) {
        Some(puzzle) => Origin::Bundled(puzzle.name),
        None => Origin::of_file(Path::new(name)),
    };
    let mut loader = Loader { sources, resolver, findings, files: Vec::new(), incomplete: false };
    let declarations = loader.declarations(root, origin);
    Program { declarations, incomplete: loader.incomplete }
}

/// What tells one file from another, however its path was spelt.
#[derive(PartialEq, Eq)]
enum Origin {
    File(PathBuf),
    Bundled(&'static str),
}

impl Origin {
    fn of_file(path: &Path) -> Self {
        Self::File(path.canonicalize().unwrap_or_else(|_| path.to_owned()))
    }
}

struct Visit {
    origin: Origin,
    /// The `use` in this file that is being followed now.
    following: Option<Span>,
}

struct Found {
    origin: Origin,
    name: String,
    text: String,
}

struct Loader<'a> {
    sources: &'a mut Sources,
    resolver: Resolver<'a>,
    findings: &'a mut Findings,
    files: Vec<Visit>,
    incomplete: bool,
}

impl Loader<'_> {
    fn declarations(&mut self, file: FileId, origin: Origin) -> Vec<Declaration> {
        let visit = self.files.len();
        self.files.push(Visit { origin, following: None });
        let (tree, errors) = syntax::parse(file, &self.sources.get(file).text);
        for error in errors {
            self.findings.error(error);
        }
        let mut all = Vec::new();
        for declaration in &tree.declarations {
            let DeclarationKind::Use(path) = &declaration.kind else { continue };
            self.files[visit].following = Some(path.span);
            match self.follow(path, visit) {
                Ok(used) => all.extend(used),
                Err(_) => self.incomplete = true,
            }
        }
        self.files[visit].following = None;
        all.retain(|used| is_taken(used, &tree.declarations));
        all.extend(tree.declarations);
        all
    }

    fn follow(&mut self, path: &tree::Text, from: usize) -> Lowered<Vec<Declaration>> {
        let found = self.find(path, from)?;
        match self.files.iter().find(|visit| visit.origin == found.origin) {
            Some(Visit { following: None, .. }) => Ok(Vec::new()),
            Some(Visit { following: Some(first), .. }) => {
                Err(self.findings.error(circular(path, *first)))
            }
            None if self.files.len() > MAX_FILES => Err(self.findings.error(
                Diagnostic::error(code::TOO_MANY, format!("over {MAX_FILES} files are used"))
                    .label(path.span, "one too many")
                    .help("merge some of them"),
            )),
            None => {
                let file = self.sources.add(found.name, found.text);
                Ok(self.declarations(file, found.origin))
            }
        }
    }

    fn find(&mut self, path: &tree::Text, from: usize) -> Lowered<Found> {
        let user = Path::new(&self.sources.get(path.span.file).name);
        let beside = user.parent().unwrap_or(Path::new("")).join(&path.value);
        let name = beside.display().to_string();
        if let Origin::File(_) = self.files[from].origin {
            match (self.resolver)(&beside) {
                Ok(text) => return Ok(Found { origin: Origin::of_file(&beside), name, text }),
                Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    let error = error.diagnostic(&name).label(path.span, "used here");
                    return Err(self.findings.error(error));
                }
            }
        }
        let namesake = self.namesake(&name, from);
        let error = match bundled::find(&path.value) {
            Some(puzzle)
                if namesake.as_ref().is_none_or(|text| text.lines().eq(puzzle.text.lines())) =>
            {
                let (name, text) = (puzzle.source_name(), puzzle.text.to_owned());
                return Ok(Found { origin: Origin::Bundled(puzzle.name), name, text });
            }
            Some(_) => ambiguous(path),
            None => missing(path, &name, namesake.is_some()),
        };
        Err(self.findings.error(error))
    }

    /// The text of the file that `path` would name with `.puzzle` added, unless that is the user.
    fn namesake(&self, path: &str, from: usize) -> Option<String> {
        let (path, user) = (PathBuf::from(format!("{path}.puzzle")), &self.files[from].origin);
        let is_other = matches!(user, Origin::File(_)) && *user != Origin::of_file(&path);
        is_other.then(|| (self.resolver)(&path).ok())?
    }
}

/// Levels stay behind, and a file's own title, `input` and `output` replace the used ones.
fn is_taken(used: &Declaration, own: &[Declaration]) -> bool {
    use DeclarationKind::{Input, Level, Output, Title};
    match used.kind {
        Level { .. } => false,
        Title(_) | Input { .. } | Output { .. } => {
            own.iter().all(|own| discriminant(&own.kind) != discriminant(&used.kind))
        }
        _ => true,
    }
}

fn circular(path: &tree::Text, first: Span) -> Diagnostic {
    let error = Diagnostic::error(code::CIRCULAR_USE, format!("`{}` uses itself", path.value));
    if first == path.span {
        return error.label(path.span, "this is the file that it is in").help("remove this `use`");
    }
    error
        .label(path.span, "this closes the circle")
        .label(first, "which begins here")
        .help("move what the files share into another file, and use that from each")
}

fn ambiguous(path: &tree::Text) -> Diagnostic {
    let file = format!("{:?}", format!("{}.puzzle", path.value));
    Diagnostic::error(code::AMBIGUOUS, format!("`{}` could be either of two puzzles", path.value))
        .label(path.span, "both a bundled puzzle and a file beside this one have the name")
        .help(format!("write `{file}` for the file; for the bundled puzzle, rename the file"))
        .replacement(file)
}

fn missing(path: &tree::Text, tried: &str, lacks_ending: bool) -> Diagnostic {
    let error = Diagnostic::error(code::MISSING_USE, format!("cannot find `{}`", path.value))
        .label(path.span, format!("there is no file `{tried}`, and no such bundled puzzle"));
    let stem = path.value.trim_end_matches(".puzzle");
    let meant = if lacks_ending {
        Some(format!("{}.puzzle", path.value))
    } else {
        let names = bundled::ALL.iter().map(|puzzle| puzzle.name);
        closest(stem, names).map(String::from)
    };
    match meant.map(|meant| format!("{meant:?}")) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")).replacement(meant),
        None => error.help(
            "give the path from this file's folder, or a name that `gridwise examples` lists",
        ),
    }
}
