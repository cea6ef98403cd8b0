//! Lines up the glyphs of neighbouring tiles and pieces, and the comments of neighbouring lines.

use unicode_width::UnicodeWidthStr;

use super::WIDTH;
use super::lines::{Line, LineKind};

/// The least space before a comment that follows code.
const COMMENT_GAP: usize = 2;

/// A table runs until a blank line or another kind of declaration. Its tiles line up, and so do its
/// pieces, which share the column of the tiles above them if their names are short enough.
pub fn tables(lines: &mut [Line]) {
    let same_table =
        |_: &Line, next: &Line| !next.after_blank && next.kind != LineKind::Declaration;
    for table in lines.chunk_by_mut(same_table) {
        let mut rows: Vec<(&str, usize, &mut String)> = Vec::new();
        for line in table {
            if let LineKind::Row { keyword, head } = line.kind
                && head < line.code.len()
            {
                rows.push((keyword, head, &mut line.code));
            }
        }
        let mut column = 0;
        for group in rows.chunk_by_mut(|row, next| row.0 == next.0) {
            let widths = group.iter().map(|(_, head, code)| code[..*head].width());
            column = widths.fold(column, usize::max);
            for (_, head, code) in group {
                code.insert_str(*head, &" ".repeat(column - code[..*head].width()));
            }
        }
    }
}

/// Pads the code before each comment. A run of commented lines shares a column if all then fit.
pub fn comments(lines: &mut [Line]) {
    let is_plain = |line: &Line| line.comment.is_some() && !line.code.contains('\n');
    let same_run = |line: &Line, next: &Line| is_plain(line) && is_plain(next) && !next.after_blank;
    for run in lines.chunk_by_mut(same_run) {
        let column = run.iter().map(Line::width).max().unwrap_or(0);
        let longest = run.iter().filter_map(|line| line.comment).map(str::width).max();
        let Some(longest) = longest else { continue };
        let fits = column + COMMENT_GAP + longest <= WIDTH;
        for line in run {
            let padding = if fits { column - line.width() } else { 0 };
            line.code.push_str(&" ".repeat(padding + COMMENT_GAP));
        }
    }
}
