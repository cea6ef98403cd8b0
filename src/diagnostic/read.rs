//! Reads a file or a stream to decoded text, refusing one that is too large before memory runs out.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::{Diagnostic, code, decode};

const MIB: u64 = 1 << 20;

/// What a text is for, which sets how large it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Puzzle,
    Input,
}

impl FileKind {
    fn max_bytes(self) -> u64 {
        match self {
            Self::Puzzle => 64 * MIB,
            Self::Input => 256 * MIB,
        }
    }
}

#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    TooLarge(FileKind),
    NotText,
}

pub fn read_file(path: &Path, kind: FileKind) -> Result<String, ReadError> {
    let file = File::open(path).map_err(ReadError::Io)?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > kind.max_bytes() {
        return Err(ReadError::TooLarge(kind));
    }
    read_into(Vec::with_capacity(size as usize), file, kind)
}

/// Reads standard input, or any other stream whose size is not known.
pub fn read_stream(stream: impl Read, kind: FileKind) -> Result<String, ReadError> {
    read_into(Vec::new(), stream, kind)
}

fn read_into(mut bytes: Vec<u8>, stream: impl Read, kind: FileKind) -> Result<String, ReadError> {
    let size = stream.take(kind.max_bytes() + 1).read_to_end(&mut bytes).map_err(ReadError::Io)?;
    if size as u64 > kind.max_bytes() {
        return Err(ReadError::TooLarge(kind));
    }
    decode(bytes)
}

impl ReadError {
    /// The report for the file that the user calls `name`. It has no label.
    pub fn diagnostic(&self, name: &str) -> Diagnostic {
        match self {
            Self::Io(error) => unreadable(name, error),
            Self::TooLarge(kind) => {
                let limit = kind.max_bytes() / MIB;
                Diagnostic::error(code::TOO_LARGE, format!("`{name}` is larger than {limit} MiB"))
                    .help("check that it is the right file, or split it into smaller ones")
            }
            Self::NotText => {
                Diagnostic::error(code::NOT_TEXT, format!("`{name}` is not a text file"))
                    .help("check that it is the right file, and save it as plain text in UTF-8")
            }
        }
    }
}

fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    let (message, help) = match error.kind() {
        ErrorKind::NotFound => (format!("there is no file `{name}`"), "check the path"),
        ErrorKind::IsADirectory => (format!("`{name}` is a folder"), "name a file inside it"),
        _ => (format!("cannot read `{name}`: {error}"), "check the path and its permissions"),
    };
    Diagnostic::error(code::UNREADABLE, message).help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_stream_is_refused() {
        let error = read_stream(io::repeat(b'#'), FileKind::Puzzle).unwrap_err();
        assert_eq!(error.diagnostic("<stdin>").message, "`<stdin>` is larger than 64 MiB");
    }

    #[test]
    fn a_missing_file_is_named() {
        let error = read_file(Path::new("no/such.puzzle"), FileKind::Puzzle).unwrap_err();
        assert_eq!(error.diagnostic("such.puzzle").message, "there is no file `such.puzzle`");
    }
}
