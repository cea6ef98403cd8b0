//! Takes the rows of a map from between the quotes of a level's `map`.

use super::sheet::{Sheet, indentation};
use super::{Map, Style, faults};
use crate::diagnostic::{Diagnostic, Span};
use crate::level::Faults;
use crate::level::scanner::{Scanner, is_blank, is_space};
use crate::level::size::Size;

/// `span` is the raw text between the quotes, within `source`.
pub fn read_literal(style: Style, source: &str, span: Span) -> Result<Map, Faults> {
    sheet(style, source, span)?.decode()
}

pub fn sheet<'a>(style: Style<'a>, source: &'a str, span: Span) -> Result<Sheet<'a>, Faults> {
    let scanner = Scanner::within(span, source);
    let mut lines: Vec<_> =
        std::iter::repeat(()).scan(scanner, |scanner, ()| scanner.line()).collect();
    if let Some(first) = lines.first_mut() {
        *first = first.trim_start_matches(is_space);
    }
    // Where space is no glyph, any indentation can go, and the sheet sees to that.
    if style.legend.space().is_some() {
        let last_line = source[span.range()].rsplit(['\n', '\r']).next().unwrap_or_default();
        strip_indentation(&scanner, &mut lines, last_line)?;
    }
    let floors = floors(style, &lines);
    let Some(first) = floors.first() else {
        return Err(faults::empty(Span { start: span.start - 1, end: span.start, ..span }).into());
    };
    if let Some(odd) = floors.iter().find(|floor| floor.len() != first.len()) {
        let (odd_span, first_span) = (scanner.span(odd[0]), scanner.span(first[0]));
        return Err(faults::uneven_floor(odd_span, odd.len(), first_span, first.len()).into());
    }
    Sheet::new(style, scanner, floors.concat(), floors.len(), Size::default())
}

/// A warning if the closing quotes line up with `map` by habit, and so add a column of spaces.
pub fn wide_margin(style: Style, source: &str, span: Span) -> Option<Diagnostic> {
    style.legend.space()?;
    let opening = source[..span.start as usize].rsplit(['\n', '\r']).next()?;
    let (_, rows) = source[span.range()].split_once(['\n', '\r'])?;
    let mut lines = rows.split(['\n', '\r']);
    let margin = lines.next_back().filter(|last| *last == indentation(opening))?;
    let spare = lines.filter(|row| !is_blank(row)).map(|row| indentation(row).get(margin.len()..));
    let least = spare.min_by_key(|spaces| spaces.map(str::len))?.filter(|it| !it.is_empty())?;
    let quotes = Span { start: span.end, end: span.end + 3, ..span };
    Some(faults::wide_margin(quotes, Scanner::within(span, source).span(least)))
}

/// Strips the indentation of the closing quotes or, if they end a row, of the least indented row.
fn strip_indentation<'a>(
    scanner: &Scanner,
    lines: &mut [&'a str],
    last_line: &'a str,
) -> Result<(), Faults> {
    let rows = || lines.iter().skip(1).filter(|line| !is_blank(line));
    let margin = if is_blank(last_line) {
        last_line
    } else {
        let least = rows().map(|row| indentation(row)).min_by_key(|it| it.len());
        least.unwrap_or_default()
    };
    for line in lines.iter_mut().skip(1) {
        *line = match line.strip_prefix(margin) {
            Some(row) => row,
            None if is_blank(line) => &line[..0],
            None => return Err(faults::outdented(scanner, line, margin).into()),
        };
    }
    Ok(())
}

fn floors<'a>(style: Style, lines: &[&'a str]) -> Vec<Vec<&'a str>> {
    let filled = |line: &&str| !is_blank(line);
    let (Some(first), Some(last)) = (lines.iter().position(filled), lines.iter().rposition(filled))
    else {
        return Vec::new();
    };
    let lines = &lines[first..=last];
    if style.rules.topology.floors {
        let floors = lines.split(|line| is_blank(line)).filter(|floor| !floor.is_empty());
        floors.map(<[_]>::to_vec).collect()
    } else if style.legend.space().is_some() {
        vec![lines.to_vec()]
    } else {
        vec![lines.iter().copied().filter(filled).collect()]
    }
}
