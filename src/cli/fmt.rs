//! `gridwise fmt`: rewrites puzzle files in the canonical layout.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::ValueHint;
use tempfile::NamedTempFile;

use super::shell::{Console, Exit, Outcome, Problems, Stop, code, puzzle_files};
use crate::check::{self, Checked};
use crate::diagnostic::{
    Code, Diagnostic, FileId, FileKind, Sources, encode_like, read_file, read_stream,
};
use crate::format::format;
use crate::level::Loader;
use crate::report::terminal_safe;

/// Lay out puzzle files in the canonical way
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise fmt mine.puzzle
  gridwise fmt --check puzzles/
  gridwise fmt - < mine.puzzle")]
pub struct Args {
    /// Puzzle files or folders of them; `-` formats standard input to standard output
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and exit with code 1 if there is one
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let mut exit = Exit::Answered;
    for path in puzzle_files(&args.paths)? {
        exit = exit.max(match format_file(&path, args.check, console) {
            Err(Stop::Fault(problems)) => {
                console.report(&problems);
                Exit::Fault
            }
            outcome => outcome?,
        });
    }
    Ok(exit)
}

fn format_file(path: &Path, only_check: bool, console: &Console) -> Outcome {
    let is_stdin = path == Path::new("-");
    let (name, text) = if is_stdin {
        ("<stdin>".to_string(), read_stream(io::stdin(), FileKind::Puzzle))
    } else {
        (path.display().to_string(), read_file(path, FileKind::Puzzle))
    };
    let mut sources = Sources::default();
    let file = sources.add(&name, text.map_err(|error| error.diagnostic(&name))?);
    let errors = errors_in(&mut sources, file);
    if !errors.is_empty() {
        return Err(Problems::new(errors, &sources).into());
    }
    let text = &sources.get(file).text;
    let formatted = format(file, text).map_err(|errors| Problems::new(errors, &sources))?;

    if is_stdin && !only_check {
        console.print(&formatted)?;
    } else if formatted != *text && only_check {
        let same = text.bytes().zip(formatted.bytes()).take_while(|(old, new)| old == new).count();
        let line = sources.get(file).lines().line_of(same) + 1;
        console.print(&format!("{}:{line}: not formatted\n", terminal_safe(&name)))?;
        return Ok(Exit::Failed);
    } else if formatted != *text {
        replace(path, &formatted).map_err(|error| {
            Diagnostic::error(code::UNWRITABLE, format!("cannot replace `{name}`: {error}"))
                .help("the file is as it was; check its permissions and those of its folder")
        })?;
        console.print(&format!("formatted {}\n", terminal_safe(&name)))?;
    }
    Ok(Exit::Answered)
}

/// What `check` calls an error in the rules or in a level. A file that is there to be used by
/// others need not be a whole puzzle.
fn errors_in(sources: &mut Sources, file: FileId) -> Vec<Diagnostic> {
    const INCOMPLETE: [Code; 3] = [check::code::NO_TILE, check::code::NO_MOVE, check::code::NO_WIN];
    let Checked { rules, mut diagnostics, .. } = check::load(sources, file, &check::from_disk);
    diagnostics.retain(|it| it.is_error() && !INCOMPLETE.contains(&it.code));
    let Some(loader) = rules.and_then(|rules| Loader::new(rules, sources, &[]).ok()) else {
        return diagnostics;
    };
    (0..loader.rules().levels.len())
        .filter_map(|index| loader.block(index).err())
        .flatten()
        .collect()
}

/// Swaps in a complete new file, so that a crash leaves the old text or the new and never a part.
/// A link keeps pointing at the file, and the file keeps its permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target = path.canonicalize()?;
    let old = target.metadata()?;
    if !old.is_file() || old.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is not a writable file"));
    }
    let mut new = NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    new.write_all(&encode_like(text, &std::fs::read(&target)?))?;
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(&target)?;
    Ok(())
}
