//! Turns tokens whose line breaks are settled into indented lines with canonical spacing.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::{INDENT, map};
use crate::syntax::role::{Annotated, Construct, Role};
use crate::syntax::token::TokenKind;

/// One line of output, or several if it holds a map.
pub struct Line<'a> {
    pub tokens: Range<usize>,
    pub after_blank: bool,
    /// With its indentation. A comment on a line of its own counts as code.
    pub code: String,
    pub comment: Option<&'a str>,
    pub kind: LineKind<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineKind<'a> {
    /// The first line of a `tile` or a `piece`, with the length of its keyword and name.
    Row {
        keyword: &'a str,
        head: usize,
    },
    /// The first line of any other declaration.
    Declaration,
    Other,
}

impl Line<'_> {
    /// The columns that the code takes, up to any map of several lines.
    pub fn width(&self) -> usize {
        self.code.lines().next().unwrap_or_default().width()
    }

    pub fn write(&self, out: &mut String) {
        if self.after_blank {
            out.push('\n');
        }
        out.extend([&self.code, self.comment.unwrap_or_default(), "\n"]);
    }
}

pub fn lay_out<'a>(tokens: &[Annotated<'a>]) -> Vec<Line<'a>> {
    let mut nesting = Nesting { open: Vec::new(), owner: 0 };
    let mut next_code = 0;
    let mut start = 0;
    let lay_out_line = |on_line: &[Annotated<'a>]| {
        next_code = next_code.max(start);
        while tokens.get(next_code).is_some_and(|it| it.role == Role::Comment) {
            next_code += 1;
        }
        let indent = tokens.get(next_code).map_or(0, |code| {
            nesting.indent(code) + usize::from(next_code > start && code.token.is_closer())
        });
        on_line.iter().for_each(|it| nesting.pass(it, indent));
        let range = start..start + on_line.len();
        start = range.end;
        line(on_line, range, indent)
    };
    tokens.chunk_by(|_, next| !next.token.starts_line()).map(lay_out_line).collect()
}

/// The brackets open at some point, as levels of indentation.
struct Nesting {
    /// For each open bracket: the level of its closer, and the `owner` outside it.
    open: Vec<(usize, Role, usize)>,
    /// The level of the line on which the current declaration, trait or statement began.
    owner: usize,
}

impl Nesting {
    /// The level of a line that starts with `first`.
    fn indent(&self, first: &Annotated) -> usize {
        match (self.open.last(), first.begins) {
            (_, Some(Construct::Declaration)) => 0,
            (_, Some(Construct::Trait)) => 1,
            (Some(&(level, ..)), _) if first.token.is_closer() => level,
            (Some(&(level, ..)), Some(Construct::Statement)) => level + 1,
            (Some(&(level, role, _)), _) if role != Role::OpenBlock => level + 1,
            _ if matches!(first.role, Role::Else | Role::OpenBlock) => self.owner,
            _ => self.owner + 1,
        }
    }

    fn pass(&mut self, it: &Annotated, indent: usize) {
        if it.begins.is_some() {
            self.owner = indent;
        }
        if it.token.is_opener() {
            let level = if it.role == Role::OpenBlock { self.owner } else { indent };
            self.open.push((level, it.role, self.owner));
        } else if it.token.is_closer()
            && let Some((_, _, owner)) = self.open.pop()
        {
            self.owner = owner;
        }
    }
}

fn line<'a>(tokens: &[Annotated<'a>], range: Range<usize>, indent: usize) -> Line<'a> {
    let first = &tokens[0];
    let mut code = INDENT.repeat(indent);
    let mut comment = None;
    for (index, it) in tokens.iter().enumerate() {
        let text = it.token.text;
        match it.token.kind {
            TokenKind::Comment if index > 0 => comment = Some(text.trim_end()),
            TokenKind::Comment => code.push_str(text.trim_end()),
            kind => {
                code.extend(tokens[..index].last().map(|before| gap(before, it)));
                match kind {
                    TokenKind::Map => map::write(&mut code, text, &INDENT.repeat(indent + 1)),
                    _ => code.push_str(text),
                }
            }
        }
    }
    let kind = match (first.begins, first.token.text) {
        (Some(Construct::Declaration), keyword @ ("tile" | "piece")) => {
            LineKind::Row { keyword, head: keyword.len() + 1 + tokens[1].token.text.len() }
        }
        (Some(Construct::Declaration), _) => LineKind::Declaration,
        _ => LineKind::Other,
    };
    let after_blank = range.start > 0 && first.token.breaks > 1;
    Line { tokens: range, after_blank, code, comment, kind }
}

/// What stands between two tokens on one line.
fn gap(before: &Annotated, it: &Annotated) -> &'static str {
    if it.begins == Some(Construct::Statement) && before.role != Role::OpenBlock {
        return "; ";
    }
    let touches = match (before.role, it.role) {
        (Role::Sign, Role::Sign) | (Role::OpenBlock, _) | (_, Role::CloseBlock) => false,
        (Role::Sign | Role::Joiner, _) | (_, Role::Joiner | Role::Attached) => true,
        (Role::Operator, _) if before.token.text == "count" => it.token.text == "(",
        _ => {
            before.token.is_opener()
                || it.token.is_closer()
                || matches!(it.token.text, "," | ";" | ":")
        }
    };
    if touches { "" } else { " " }
}
