//! What is said about a map that cannot be read.

use super::sheet::{Sheet, indentation};
use super::{MAX_PIECE_CELLS, Style};
use crate::diagnostic::{Diagnostic, Span};
use crate::level::scanner::{Scanner, characters, is_integer, is_numbers, words};
use crate::level::size::Size;
use crate::level::wording::{counted, quoted};
use crate::level::{Faults, code};
use crate::rules::Glyph;

/// The most faults of one kind that are reported in one map.
const MAX_FAULTS: usize = 5;

const SWAPPED: &str =
    "the map is as wide as `rows`: if the width comes first, write `read cols, rows`";

/// Every independent reason why a sheet did not decode. There is at least one.
pub fn explain(sheet: &Sheet) -> Faults {
    if let Some(fault) = tab(sheet).or_else(|| comment(sheet)).or_else(|| header_for_row(sheet)) {
        return fault.into();
    }
    let mut faults = unknown_glyphs(sheet);
    // A width that only faulty rows have says nothing against the others.
    let is_sound =
        |row: &&str| sheet.cells(row).count() == sheet.width && sheet.style.legend.covers(row);
    if faults.is_empty() || sheet.size.cols.is_some() || sheet.rows.iter().any(is_sound) {
        faults.extend(ragged_rows(sheet));
    }
    faults.sort_by_key(|fault| fault.labels[0].span);
    faults
}

fn tab(sheet: &Sheet) -> Option<Diagnostic> {
    let mut cells = sheet.rows.iter().flat_map(|row| sheet.cells(row));
    let tab = cells.find(|&cell| cell == "\t" && sheet.style.legend.read(cell).is_none())?;
    Some(tab_at(sheet.scanner.span(tab)))
}

fn tab_at(span: Span) -> Diagnostic {
    Diagnostic::error(code::TAB, "the map holds a tab, which could stand for any number of cells")
        .label(span, "this is a tab")
        .help("replace each tab in the map with the glyphs or spaces that it stands for")
}

fn comment(sheet: &Sheet) -> Option<Diagnostic> {
    let mut rows = sheet.rows.iter().filter(|_| sheet.style.legend.read("/").is_none());
    let comment = rows.find_map(|row| Some(&row[row.find("// ")?..]))?;
    Some(
        Diagnostic::error(code::UNKNOWN_GLYPH, "a comment cannot stand in a map")
            .label(sheet.scanner.span(comment), "this would be read as cells")
            .help("move it out of the map"),
    )
}

/// A map with too few rows runs into the header of the next case.
fn header_for_row(sheet: &Sheet) -> Option<Diagnostic> {
    let rows = sheet.size.rows?;
    let legend = sheet.style.legend;
    let is_header = |row: &&str| {
        let is_row = !row.contains(' ') && sheet.cells(row).count() == sheet.width;
        !legend.numeric && is_numbers(row) && !is_row && !legend.covers(row)
    };
    let found = sheet.rows.iter().position(is_header)?;
    let message = format!("the map has {}, but needs {}", counted(found, "row"), sheet.rows.len());
    let help = match found {
        0 => "if these numbers belong to the case, `read` them before `read map`",
        _ if is_transposed(sheet.style, &sheet.rows[..found], sheet.size) => SWAPPED,
        _ => "add the missing rows, or correct the number of rows",
    };
    Some(
        Diagnostic::error(code::MISSING_ROWS, message)
            .label(sheet.scanner.span(sheet.rows[found]), "expected a row of the map")
            .label(rows.span, "the number of rows")
            .help(help),
    )
}

/// Whether the first row would fit if `rows` and `cols` changed places.
fn is_transposed(style: Style, lines: &[&str], size: Size) -> bool {
    let (Some(rows), Some(cols), Some(first)) = (size.rows, size.cols, lines.first()) else {
        return false;
    };
    let width = |row: &str| match style.legend.numeric {
        true => words(row).count(),
        false => characters(row.trim_end()).count(),
    };
    rows.length != cols.length
        && width(first) == style.drawn(rows.length)
        && lines.iter().take(cols.length).all(|row| width(row) == width(first))
}

fn unknown_glyphs(sheet: &Sheet) -> Vec<Diagnostic> {
    let mut unknown = Vec::new();
    for (line, row) in sheet.rows.iter().enumerate() {
        for (index, cell) in sheet.cells(row).enumerate() {
            let is_known = sheet.is_corner(line, index) || sheet.style.legend.read(cell).is_some();
            if !is_known && unknown.len() < MAX_FAULTS && !unknown.contains(&cell) {
                unknown.push(cell);
            }
        }
    }
    unknown.into_iter().map(|cell| unknown_glyph(sheet, cell)).collect()
}

fn unknown_glyph(sheet: &Sheet, cell: &str) -> Diagnostic {
    let legend = sheet.style.legend;
    let literal = match cell.chars().next() {
        Some(first) if !legend.numeric => legend.literal(first as Glyph),
        _ => cell.to_owned(),
    };
    let declare = format!("declare it, as in `tile NAME {literal}`");
    let help = match legend.listing() {
        _ if cell != " " && cell.chars().all(char::is_whitespace) => {
            "it only looks like a space: delete it, or type the glyph that it stands for".to_owned()
        }
        _ if legend.numeric && !is_integer(cell) => {
            "the glyphs are numbers, so write the map as numbers parted by spaces".to_owned()
        }
        _ if legend.numeric
            && cell.len() > 1
            && sheet.rows.iter().all(|row| !row.contains(' ')) =>
        {
            "if each digit is a cell, declare the glyphs as characters: `'0'`, not `0`".to_owned()
        }
        listing if listing.is_empty() => declare,
        listing => format!("use one of {listing}; or {declare}"),
    };
    let message = format!("the map uses {}, which no tile or piece declares", quoted(cell));
    Diagnostic::error(code::UNKNOWN_GLYPH, message)
        .label(sheet.scanner.span(cell), "first used here")
        .label(legend.span, "the tiles are declared here")
        .help(help)
}

fn ragged_rows(sheet: &Sheet) -> Vec<Diagnostic> {
    let is_padded = sheet.style.legend.space().is_some();
    let mut ragged: Vec<(usize, usize)> = Vec::new();
    for (line, row) in sheet.rows.iter().enumerate() {
        let width = sheet.cells(row).count();
        let is_wrong = width > sheet.width || width < sheet.width && !is_padded;
        // Against a stated size, one slip in the header would make every row wrong.
        let most = if sheet.size.cols.is_some() { 1 } else { MAX_FAULTS };
        if is_wrong && ragged.len() < most {
            ragged.push((line, width));
        }
    }
    ragged.into_iter().map(|(line, width)| ragged_row(sheet, line, width)).collect()
}

fn ragged_row(sheet: &Sheet, line: usize, width: usize) -> Diagnostic {
    let (row, wanted) = (sheet.rows[line], sheet.width);
    let noun = if sheet.style.legend.numeric { "number" } else { "glyph" };
    let message =
        format!("row {} of the map has {}, but needs {wanted}", line + 1, counted(width, noun));
    let span = |text| sheet.scanner.span(text);
    let last = sheet.cells(row).last().unwrap_or(row);
    let (place, label, change) = match sheet.cells(row).nth(wanted) {
        Some(extra) => {
            let count = width - wanted;
            let change = format!("remove {}", counted(count, noun));
            (span(extra).to(span(last)), format!("{count} too many"), change)
        }
        None => {
            let count = wanted - width;
            (span(row), format!("{count} too few"), format!("add {}", counted(count, noun)))
        }
    };
    let fault = Diagnostic::error(code::RAGGED, message).label(place, label);
    let Some(cols) = sheet.size.cols else {
        let usual = sheet.rows.iter().find(|row| sheet.cells(row).count() == wanted);
        return fault
            .label(span(usual.unwrap_or(&sheet.rows[0])), format!("this row has {wanted}"))
            .help(format!("{change}, so that all rows are the same length"));
    };
    let help = if is_transposed(sheet.style, &sheet.rows, sheet.size) {
        SWAPPED.to_owned()
    } else if sheet.board.topology.fenced {
        format!("{change}: a fenced row of {} cells is drawn {wanted} wide", cols.length)
    } else {
        format!("{change}, or correct the size")
    };
    fault.label(cols.span, "the number of columns").help(help)
}

/// The input ended after these lines of a map.
pub fn truncated(style: Style, scanner: &Scanner, lines: &[&str], size: Size) -> Diagnostic {
    let fault = |message: String| {
        Diagnostic::error(code::TRUNCATED, message)
            .label(scanner.last_line(), "nothing follows this")
    };
    let Some(rows) = size.rows.filter(|_| !lines.is_empty()) else {
        return fault("the input ends where a map should be".to_owned())
            .help("add the rest of the case");
    };
    let height = style.drawn(rows.length);
    let help = match size.cols {
        _ if is_transposed(style, lines, size) => SWAPPED.to_owned(),
        Some(cols) if lines.len() == 1 && lines[0].len() > 2 * style.drawn(cols.length) => {
            format!(
                "a board on one line needs exactly {} glyphs",
                height * style.drawn(cols.length)
            )
        }
        _ if style.rules.topology.fenced => {
            format!(
                "the size counts cells, so {} are drawn as {height} lines",
                counted(rows.length, "row")
            )
        }
        _ => "add the missing rows, or correct the number of rows".to_owned(),
    };
    fault(format!("the input ends after {} of the map's {height} rows", lines.len()))
        .label(rows.span, "the number of rows")
        .help(help)
}

pub fn before_map(span: Span, text: &str) -> Diagnostic {
    Diagnostic::error(code::UNEXPECTED, format!("expected the map, but found {}", quoted(text)))
        .label(span, "nothing has read this")
        .help("start the map on a new line; if this belongs to the case, `read` it before the map")
}

pub fn empty(span: Span) -> Diagnostic {
    Diagnostic::error(code::EMPTY_MAP, "the map is empty")
        .label(span, "no rows follow")
        .help("draw the level between the quotes, one row to a line")
}

pub fn uneven_floor(floor: Span, rows: usize, first: Span, wanted: usize) -> Diagnostic {
    let message = format!("this floor has {}, but the first has {wanted}", counted(rows, "row"));
    Diagnostic::error(code::UNEVEN_FLOORS, message)
        .label(floor, "it starts here")
        .label(first, "the first floor")
        .help("give every floor the same number of rows, and put blank lines only between floors")
}

pub fn gap_in_floor(row: Span, rows: Span) -> Diagnostic {
    Diagnostic::error(code::UNEVEN_FLOORS, "a blank line parts the floors in the wrong place")
        .label(row, "one follows this row, in the middle of a floor")
        .label(rows, "the number of rows")
        .help("give every floor that many rows, and put blank lines only between floors")
}

pub fn wide_margin(quotes: Span, spaces: Span) -> Diagnostic {
    Diagnostic::warning(
        code::INDENTATION,
        "every row of the map begins with spaces, which are cells",
    )
    .label(spaces, "these are part of the map")
    .label(quotes, "the map's left edge is here")
    .help("indent the closing quotes to where the map begins")
}

pub fn outdented(scanner: &Scanner, row: &str, margin: &str) -> Diagnostic {
    let own = indentation(row);
    if let Some(tabbed) = [own, margin].into_iter().find(|text| text.contains('\t')) {
        return tab_at(scanner.span(tabbed))
            .help("indent the rows and the closing quotes alike, best with spaces");
    }
    Diagnostic::error(code::INDENTATION, "this row starts to the left of the closing quotes")
        .label(scanner.span(row), "indented too little")
        .label(scanner.span(margin), "the map's left edge is where this ends")
        .help("move the closing `\"\"\"` left, to line up with the leftmost row")
}

pub fn hex_indented(span: Span) -> Diagnostic {
    Diagnostic::error(code::INDENTATION, "the first row of a hex map is indented")
        .label(span, "it is the second row that sits to the right")
        .help("draw the rows without indentation: rows 1, 3, 5… (counting from 0) are shifted for you")
}

pub fn fenced_size(sheet: &Sheet, height: usize) -> Diagnostic {
    let message = format!("a fenced map cannot be drawn {height} x {}", sheet.width);
    Diagnostic::error(code::FENCES, message)
        .label(sheet.scanner.span(sheet.rows[0]), "the map starts here")
        .help("draw R x C cells as 2R+1 lines of 2C+1 glyphs, with fences between and around them")
}

pub fn uneven_seam([one, other]: [Span; 2]) -> Diagnostic {
    Diagnostic::error(code::FENCES, "the two sides of a joined edge are drawn differently")
        .label(one, "this fence")
        .label(other, "is the same fence as this")
        .help("the board `wraps`, so draw opposite edges alike")
}

pub fn piece_on_fence(span: Span, kind: &str) -> Diagnostic {
    Diagnostic::error(code::FENCES, format!("`{kind}` is drawn on a fence"))
        .label(span, "this lies between two cells")
        .help("move it to a cell: every second glyph of every second line")
}

pub fn too_many_pieces(row: Span) -> Diagnostic {
    Diagnostic::error(code::TOO_MANY_PIECES, "the map draws too many pieces")
        .label(row, format!("by this row they cover more than {MAX_PIECE_CELLS} cells"))
        .help("declare what never moves as a `tile`")
}
