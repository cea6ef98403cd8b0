//! The colours of all that the commands print, apart from diagnostics.
//!
//! They are among the sixteen that a terminal's theme defines, so they suit dark and light alike.

use anstyle::{Ansi256Color, AnsiColor, Style};

use crate::rules::Color;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = PLAIN.bold();
pub const FAINT: Style = PLAIN.dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const MOVES: Style = AnsiColor::Cyan.on_default();

/// One of a few colours that are easily told apart, in turn.
pub fn hue(index: usize) -> Style {
    use AnsiColor::{Blue, Cyan, Green, Magenta, Red, Yellow};
    const HUES: [AnsiColor; 6] = [Cyan, Yellow, Magenta, Blue, Red, Green];
    HUES[index % HUES.len()].on_default()
}

/// The nearest colour in the cube of 216, which more terminals have than true colour.
pub fn declared(Color(red, green, blue): Color) -> Style {
    let step = |level: u8| if level < 48 { 0 } else { (level.max(75) - 35) / 40 };
    Ansi256Color(16 + 36 * step(red) + 6 * step(green) + step(blue)).on_default()
}
