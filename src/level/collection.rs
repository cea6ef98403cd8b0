//! `skipping text`: finds the maps among a collection's titles and comments, and names them.
//!
//! A line of glyphs is a row, and so is one that only a slip keeps from being a row, so that the
//! slip is reported. A run of rows is a map unless it is a ruled line or a banner.

use super::legend::Legend;
use super::scanner::{Scanner, characters, is_blank, is_integer, is_numbers, is_space, words};
use crate::rules::KindSet;

/// A longer line before a map is prose, not a title.
const MAX_TITLE: usize = 60;
const COMMENT_MARKS: [char; 6] = [';', '/', '%', '\'', '"', ':'];

pub struct Collection<'a> {
    legend: &'a Legend,
    /// The pieces that every map must draw.
    needed: KindSet,
    /// Where the run of rows found last ends.
    run_end: usize,
    /// The title found since the last map.
    title: Option<Title<'a>>,
}

#[derive(Clone, Copy)]
struct Title<'a> {
    text: &'a str,
    /// Whether it was written as `Title: …`.
    keyed: bool,
    touches_map: bool,
}

impl<'a> Collection<'a> {
    pub fn new(legend: &'a Legend, needed: KindSet) -> Self {
        Self { legend, needed, run_end: 0, title: None }
    }

    /// Where the text after the current map begins.
    pub fn run_end(&self) -> usize {
        self.run_end
    }

    /// Passes over text, up to a map or a line that `is_header` accepts.
    pub fn skip_text(&mut self, scanner: &mut Scanner<'a>, is_header: impl Fn(Scanner) -> bool) {
        let mut starts_paragraph = true;
        while scanner.offset() >= self.run_end {
            if scanner.skip_blank_lines() > 0 {
                starts_paragraph = true;
                self.title.iter_mut().for_each(|title| title.touches_map = false);
            }
            if scanner.is_finished() || is_header(*scanner) {
                return;
            }
            let (rows, after) = self.run(*scanner);
            if !rows.is_empty() && !self.is_decoration(&rows) {
                self.run_end = after.offset();
            } else if !rows.is_empty() {
                *scanner = after;
            } else if let Some(title) = scanner.line().and_then(title_in) {
                let is_outranked = self.title.is_some_and(|held| held.keyed && !title.keyed);
                if starts_paragraph || !is_outranked {
                    self.title = Some(title);
                }
                starts_paragraph = false;
            }
        }
    }

    /// The name of the map just read: from the text before it or, in the other common layout,
    /// from the text directly under it, which is then passed over.
    pub fn take_title(&mut self, scanner: &mut Scanner<'a>) -> Option<String> {
        let before = self.title.take();
        let mut ahead = *scanner;
        let mut under = Vec::new();
        while ahead.offset() >= self.run_end
            && let Some(line) = ahead.peek_line()
            && !(is_blank(line) || is_numbers(line) || self.is_row(line))
        {
            under.extend(ahead.line().and_then(title_in));
        }
        let leads_to_map = !ahead.line_is_blank();
        let own = match (before, under.iter().find(|title| title.keyed)) {
            (Some(before), _) if before.keyed && before.touches_map => None,
            (_, Some(keyed)) => Some(keyed),
            (None, None) if !leads_to_map => under.first(),
            _ => None,
        };
        if own.is_some() || !leads_to_map && under.iter().all(|title| !title.keyed) {
            *scanner = ahead;
        }
        own.copied().or(before).map(|title| title.text.to_owned())
    }

    /// The rows that come next, and the scanner after them.
    fn run(&self, mut scanner: Scanner<'a>) -> (Vec<&'a str>, Scanner<'a>) {
        let mut rows = Vec::new();
        loop {
            let mut ahead = scanner;
            let Some(line) = ahead.line() else { break };
            let is_enclosed = || {
                let next_is_row = ahead.peek_line().is_some_and(|next| self.is_row(next));
                !rows.is_empty() && next_is_row && self.has_glyphs_at_both_ends(line)
            };
            if !(self.is_row(line) || is_enclosed()) {
                break;
            }
            rows.push(line);
            scanner = ahead;
        }
        (rows, scanner)
    }

    /// The cells of a line, without its white space.
    fn cells<'t>(&self, line: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        let (numbers, glyphs) = if self.legend.numeric { (line, "") } else { ("", line) };
        words(numbers).chain(characters(glyphs).filter(|cell| !cell.starts_with(is_space)))
    }

    fn is_glyph(&self, cell: &str) -> bool {
        self.legend.read(cell).is_some()
    }

    fn is_row(&self, line: &str) -> bool {
        let (mut glyphs, mut strays) = (0, 0);
        for cell in self.cells(line) {
            *(if self.is_glyph(cell) { &mut glyphs } else { &mut strays }) += 1;
        }
        let is_comment = |first: &str| first.starts_with(COMMENT_MARKS) && !self.is_glyph(first);
        let is_slip = || {
            (glyphs > 2 * strays || glyphs >= strays && self.has_glyphs_at_both_ends(line))
                && !self.cells(line).next().is_some_and(is_comment)
                && !self.has_word(line)
        };
        glyphs > 0 && (strays == 0 || is_slip()) || self.legend.is_line_of_fences(line)
    }

    fn has_glyphs_at_both_ends(&self, line: &str) -> bool {
        let is_glyph = |cell: Option<&str>| cell.is_some_and(|cell| self.is_glyph(cell));
        is_glyph(self.cells(line).next()) && is_glyph(self.cells(line).last())
    }

    /// Whether three letters stand together that are not all glyphs, nor all the same.
    fn has_word(&self, line: &str) -> bool {
        line.split(|character: char| !character.is_alphabetic()).any(|word| {
            let mut strays: Vec<_> = characters(word).filter(|cell| !self.is_glyph(cell)).collect();
            strays.dedup();
            characters(word).count() >= 3 && strays.len() >= 2
        })
    }

    /// Whether some rows are only ruled lines, such as `-----`, or words framed by them.
    fn is_decoration(&self, rows: &[&str]) -> bool {
        let cells = || rows.iter().flat_map(|row| self.cells(row));
        let distinct_glyphs = |row: &str| {
            let mut glyphs: Vec<_> = self.cells(row).filter(|cell| self.is_glyph(cell)).collect();
            glyphs.sort_unstable();
            glyphs.dedup();
            glyphs.len()
        };
        let could_be_level = match rows {
            _ if !self.needed.is_empty() => {
                let drawn = cells().filter_map(|cell| self.legend.read(cell)?.piece).collect();
                self.needed.without(drawn).is_empty()
            }
            [row] => distinct_glyphs(row) > 1 || row.contains(char::is_alphanumeric),
            _ => !rows.iter().any(|row| self.has_word(row)),
        };
        let is_plain = |row: &&str| match rows.len() {
            1 => distinct_glyphs(row) <= 2,
            _ => self.has_word(row) || distinct_glyphs(row) <= 1 && self.is_uniform_or_titled(row),
        };
        !could_be_level && rows.iter().all(is_plain)
    }

    /// Whether a row is all one glyph, or one glyph around a number.
    fn is_uniform_or_titled(&self, row: &str) -> bool {
        self.cells(row).all(|cell| self.is_glyph(cell) || is_integer(cell))
    }
}

/// The title that a line of text offers. `Author: …` and the like offer none.
fn title_in(line: &str) -> Option<Title<'_>> {
    let is_ornament = |character| is_space(character) || ";/%#*=-_~".contains(character);
    let text = line.trim_matches(is_ornament);
    let (text, keyed) = match text.split_once(':') {
        Some((key, value)) if key.trim().eq_ignore_ascii_case("title") => (value.trim(), true),
        Some((key, _)) if !key.contains(|it: char| it == ' ' || it.is_numeric()) => return None,
        _ => (text, false),
    };
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let text = unquoted('\'').or_else(|| unquoted('"')).unwrap_or(text);
    let is_title = !text.is_empty() && (keyed || text.chars().count() <= MAX_TITLE);
    is_title.then_some(Title { text, keyed, touches_map: true })
}
