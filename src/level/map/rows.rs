//! Takes the lines of one map from an input, using as much of the size as is known.

use super::sheet::Sheet;
use super::{Map, Style, faults};
use crate::level::Faults;
use crate::level::scanner::{Scanner, characters, is_blank, is_numbers, is_space, words};
use crate::level::size::Size;

/// What else ends a map of unknown height, besides a blank line.
#[derive(Clone, Copy, Default)]
pub struct Ending<'a> {
    /// The words that end the input.
    pub terminator: Option<&'a [String]>,
    /// The offset at which text begins again.
    pub text: Option<usize>,
    /// Whether another map may follow, so that two blank lines end the floors of this one.
    pub more_cases: bool,
}

pub fn read_input<'a>(
    style: Style,
    scanner: &mut Scanner<'a>,
    size: Size,
    ending: Ending,
) -> Result<Map, Faults> {
    let mut reader = Reader { style, scanner, size, ending, before_gap: None };
    let (rows, floors) = reader.rows()?;
    Sheet::new(style, *scanner, rows, floors, size)?.decode()
}

struct Reader<'a, 'r> {
    style: Style<'r>,
    scanner: &'r mut Scanner<'a>,
    size: Size,
    ending: Ending<'r>,
    /// The first row that a blank line follows within a floor.
    before_gap: Option<&'a str>,
}

impl<'a> Reader<'a, '_> {
    /// The rows of all floors, and the number of floors.
    fn rows(&mut self) -> Result<(Vec<&'a str>, usize), Faults> {
        let shares_line = self.scanner.is_mid_line() && !self.scanner.line_is_blank();
        if let Some(found) =
            self.board_on_one_line(shares_line).or_else(|| self.board_in_one_word())
        {
            return Ok(found);
        }
        if self.scanner.is_mid_line() {
            let rest = self.scanner.line().unwrap_or_default().trim_matches(is_space);
            if shares_line && self.size.rows.is_none_or(|rows| rows.length == 1) {
                return Ok((vec![rest], 1));
            } else if shares_line {
                return Err(faults::before_map(self.scanner.span(rest), rest).into());
            }
        }
        if let Some(found) = self.floors_one_line_apart() {
            return Ok(found);
        }
        let mut rows = self.floor()?;
        let (height, mut floors, mut is_joined) = (rows.len(), 1, false);
        while self.has_floor_after(floors) {
            is_joined |= !self.scanner.line_is_blank();
            let floor = self.floor();
            self.check_gaps(is_joined)?;
            let floor = floor?;
            if floor.len() != height {
                let first = self.scanner.span(rows[0]);
                let span = self.scanner.span(floor[0]);
                return Err(faults::uneven_floor(span, floor.len(), first, height).into());
            }
            rows.extend(floor);
            floors += 1;
        }
        Ok((rows, floors))
    }

    /// Where space is a glyph, only its place tells a row that an editor has stripped from the line
    /// between two floors. `None` unless the whole map fits that way, and no row is left over.
    fn floors_one_line_apart(&mut self) -> Option<(Vec<&'a str>, usize)> {
        let (legend, mut ahead) = (self.style.legend, *self.scanner);
        let floors = self.size.floors.filter(|_| legend.space().is_some())?.length;
        let mut rows = Vec::new();
        for floor in 0..floors {
            (floor == 0 || ahead.line()?.is_empty()).then_some(())?;
            for _ in 0..self.size.rows?.length {
                rows.push(ahead.line().filter(|line| legend.covers(line))?);
            }
        }
        let is_whole =
            floors > 1 && { ahead }.filled_line().is_none_or(|next| !legend.covers(next));
        is_whole.then(|| {
            *self.scanner = ahead;
            (rows, floors)
        })
    }

    /// Blank lines may be spare or missing, but one of each shows that a floor has the wrong height.
    fn check_gaps(&self, is_joined: bool) -> Result<(), Faults> {
        match (self.before_gap, self.size.rows) {
            (Some(row), Some(rows)) if is_joined && self.style.legend.space().is_none() => {
                Err(faults::gap_in_floor(self.scanner.span(row), rows.span).into())
            }
            _ => Ok(()),
        }
    }

    fn has_floor_after(&self, floors: usize) -> bool {
        if let Some(wanted) = self.size.floors {
            return floors < wanted.length;
        }
        if !self.style.rules.topology.floors {
            return false;
        }
        let mut ahead = *self.scanner;
        let gap = ahead.skip_blank_lines();
        let is_row = |line| !self.ending.more_cases || gap <= 1 && self.style.legend.covers(line);
        ahead.peek_line().is_some_and(is_row) && !self.is_terminator(ahead)
    }

    /// Splits the next line into rows, if it holds exactly a whole board.
    fn board_on_one_line(&mut self, shares_line: bool) -> Option<(Vec<&'a str>, usize)> {
        let width = self.style.drawn(self.size.cols?.length);
        let floors = self.size.floors.map_or(1, |floors| floors.length);
        let height = self.size.rows.map(|rows| floors * self.style.drawn(rows.length));
        let mut ahead = *self.scanner;
        let mut line = ahead.filled_line()?;
        if line.len() < width * height.unwrap_or(2).max(2) {
            return None;
        }
        if shares_line {
            line = line.strip_prefix(is_space).unwrap_or(line);
        }
        let rows = self.split(line, width, height)?;
        let is_whole = match height {
            Some(height) => rows.len() == height,
            None => rows.len() > 1 && rows.len() % floors == 0 && ahead.line_is_blank(),
        };
        is_whole.then(|| {
            *self.scanner = ahead;
            (rows, floors)
        })
    }

    /// The same of the next word, where more of the case follows on its line.
    fn board_in_one_word(&mut self) -> Option<(Vec<&'a str>, usize)> {
        let (legend, mut ahead) = (self.style.legend, *self.scanner);
        let width = self.style.drawn(self.size.cols?.length);
        let floors = self.size.floors.map_or(1, |floors| floors.length);
        let height = floors * self.style.drawn(self.size.rows?.length);
        let word = ahead.word().filter(|word| word.len() >= width * height)?;
        (!legend.numeric && legend.space().is_none() && !ahead.line_is_blank()).then_some(())?;
        let rows = self.join(word, characters(word), width).filter(|rows| rows.len() == height)?;
        *self.scanner = ahead;
        Some((rows, floors))
    }

    /// Cuts a line into rows of `width` cells, unless some would be left over.
    fn split(&self, line: &'a str, width: usize, height: Option<usize>) -> Option<Vec<&'a str>> {
        let legend = self.style.legend;
        if legend.numeric {
            return self.join(line, words(line), width);
        }
        if legend.space().is_some() {
            let filled = characters(line.trim_end_matches(is_space)).count();
            let length = filled.max(width * height.unwrap_or(0));
            return self
                .join(line, characters(line).take(length), width)
                .filter(|_| filled > width);
        }
        self.join(line, characters(line).filter(|cell| !cell.starts_with(is_space)), width)
    }

    fn join(
        &self,
        line: &'a str,
        mut cells: impl Iterator<Item = &'a str>,
        width: usize,
    ) -> Option<Vec<&'a str>> {
        let within = |cell| {
            let (cell, line) = (self.scanner.span(cell), self.scanner.span(line));
            (cell.start - line.start) as usize..(cell.end - line.start) as usize
        };
        let mut rows = Vec::with_capacity(line.len() / width);
        while let Some(first) = cells.next() {
            let last = if width == 1 { first } else { cells.nth(width - 2)? };
            rows.push(&line[within(first).start..within(last).end]);
        }
        Some(rows)
    }

    /// At least one row.
    fn floor(&mut self) -> Result<Vec<&'a str>, Faults> {
        let Some(rows) = self.size.rows else {
            return self.paragraph();
        };
        let height = self.style.drawn(rows.length);
        let mut lines = self.lines(height);
        if lines.len() < height {
            lines.pop_if(|last| self.ending.terminator.is_some_and(|end| words(last).eq(end)));
            return Err(faults::truncated(self.style, self.scanner, &lines, self.size).into());
        }
        Ok(lines)
    }

    /// Up to `height` lines. Where space is a glyph, a blank line may be a row whose spaces an
    /// editor stripped; it is taken as one unless the map is complete without it.
    fn lines(&mut self, height: usize) -> Vec<&'a str> {
        let start = *self.scanner;
        let legend = self.style.legend;
        let width = self.size.cols.map(|cols| self.style.drawn(cols.length));
        let mut passed_blank = false;
        let mut lines = Vec::with_capacity(height);
        while lines.len() < height
            && let Some(line) = self.scanner.line()
        {
            if !is_blank(line) || legend.space().is_some() && Some(line.len()) == width {
                lines.push(line);
            } else {
                passed_blank = true;
                self.before_gap = self.before_gap.or(lines.last().copied());
            }
        }
        let is_complete = || lines.len() == height && lines.iter().all(|line| legend.covers(line));
        if !passed_blank || legend.space().is_none() || is_complete() {
            return lines;
        }
        *self.scanner = start;
        std::iter::from_fn(|| self.scanner.line()).take(height).collect()
    }

    /// The lines up to the next blank one.
    fn paragraph(&mut self) -> Result<Vec<&'a str>, Faults> {
        let Some(first) = self.scanner.filled_line() else {
            return Err(faults::truncated(self.style, self.scanner, &[], self.size).into());
        };
        let mut lines = vec![first];
        while !self.ends_paragraph() {
            lines.extend(self.scanner.line());
        }
        Ok(lines)
    }

    fn ends_paragraph(&self) -> bool {
        let legend = self.style.legend;
        let is_header = |line: &str| {
            is_numbers(line)
                && characters(line).all(|cell| cell == " " || legend.read(cell).is_none())
        };
        self.scanner.line_is_blank()
            || self.ending.text == Some(self.scanner.offset())
            || self.is_terminator(*self.scanner)
            || !legend.numeric && self.scanner.peek_line().is_some_and(is_header)
    }

    /// Whether the terminator comes next, as the last thing in the input. Anywhere else the same
    /// words may be a row.
    fn is_terminator(&self, mut ahead: Scanner) -> bool {
        self.ending.terminator.is_some_and(|words| ahead.eat(words) && ahead.is_finished())
    }
}
