//! Lays out a puzzle file in the one canonical way: text in, text out.
//!
//! It changes only white space and `;`, so comments and meaning are kept. Where a statement or an
//! expression breaks across lines is the author's choice, so a short block stays on one line.
//! Invariant: formatting its own output changes nothing.

mod align;
mod breaks;
mod lines;
mod map;
#[cfg(test)]
mod tests;

use crate::diagnostic::{Diagnostic, FileId, line_ends};
use crate::syntax::{self, role};

/// A line with more columns of code than this has its blocks opened up.
const WIDTH: usize = 100;

const INDENT: &str = "  ";

/// The formatted text, or the syntax errors that make formatting unsafe.
pub fn format(file: FileId, text: &str) -> Result<String, Vec<Diagnostic>> {
    let (_, errors) = syntax::parse(file, text);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut tokens = breaks::without_separators(role::annotate(file, text));
    let mut lines = loop {
        breaks::settle(&mut tokens);
        let lines = lines::lay_out(&tokens);
        let mut opened = false;
        for line in lines.iter().filter(|line| line.width() > WIDTH) {
            opened |= breaks::open_blocks(&mut tokens[line.tokens.clone()]);
        }
        if !opened {
            break lines;
        }
    };
    align::tables(&mut lines);
    align::comments(&mut lines);

    let mut formatted = String::with_capacity(text.len());
    lines.iter().for_each(|line| line.write(&mut formatted));
    let uses_crlf = line_ends(text).next().is_some_and(|end| text[..end].ends_with("\r\n"));
    Ok(if uses_crlf { formatted.replace('\n', "\r\n") } else { formatted })
}
