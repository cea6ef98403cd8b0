//! Moves a map to a new indentation without changing what it draws.

use crate::syntax::token::MAP_QUOTES;

/// Writes `map`, quotes included, with its rows and closing quotes at `indent`. A map is moved only
/// if its quotes are on lines of their own and set a margin that every row keeps to.
pub fn write(out: &mut String, map: &str, indent: &str) {
    // These are the line ends that a map is read by.
    let map = map.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let lines: Vec<&str> =
        map[MAP_QUOTES.len()..map.len() - MAP_QUOTES.len()].split('\n').collect();
    let is_blank = |line: &str| line.trim_matches([' ', '\t']).is_empty();
    match lines.as_slice() {
        [first, rows @ .., margin]
            if is_blank(first)
                && is_blank(margin)
                && rows.iter().all(|row| row.starts_with(margin) || is_blank(row)) =>
        {
            out.extend([MAP_QUOTES, "\n"]);
            for row in rows.iter().map(|row| row.strip_prefix(margin).unwrap_or_default()) {
                out.extend([if row.is_empty() { "" } else { indent }, row, "\n"]);
            }
            out.extend([indent, MAP_QUOTES]);
        }
        _ => out.push_str(&map),
    }
}
