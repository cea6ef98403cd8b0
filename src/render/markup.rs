//! Writing SVG and HTML: text that stays text, and points on the page.

use std::fmt::{self, Display};
use std::ops::{Add, Mul, Sub};

use unicode_width::UnicodeWidthStr;

use crate::report::terminal_safe;

/// Appends a formatted line to a `String`.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write;
        writeln!($out, $($format)*).expect("a string takes any text")
    }};
}
pub(super) use emit;

/// Displays escaped, fit for an element or a quoted attribute.
pub struct Text<'a>(pub &'a str);

impl Text<'_> {
    /// A generous guess, since the font is the viewer's.
    pub fn width(&self, font_size: f64) -> f64 {
        self.0.width() as f64 * font_size * 0.6
    }
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        terminal_safe(self.0).chars().try_for_each(|character| match character {
            '&' => out.write_str("&amp;"),
            '<' => out.write_str("&lt;"),
            '>' => out.write_str("&gt;"),
            '"' => out.write_str("&quot;"),
            // XML has no way to write these.
            '\u{fffe}' | '\u{ffff}' => out.write_str("\u{fffd}"),
            _ => character.fmt(out),
        })
    }
}

/// A place or an offset on the page, in pixels. It displays as `x,y`, to a tenth of one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Xy {
    pub x: f64,
    pub y: f64,
}

pub const fn xy(x: f64, y: f64) -> Xy {
    Xy { x, y }
}

impl Xy {
    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    pub fn unit(self) -> Self {
        self * (1.0 / self.length().max(f64::EPSILON))
    }

    /// A quarter turn clockwise.
    pub fn turned(self) -> Self {
        xy(-self.y, self.x)
    }
}

impl Add for Xy {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        xy(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Xy {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Xy {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        xy(self.x * factor, self.y * factor)
    }
}

impl Display for Xy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{},{}", tenths(self.x), tenths(self.y))
    }
}

/// Adding zero turns `-0` into `0`.
fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0 + 0.0
}

/// A line of text, centred on `at` unless its class says otherwise.
pub fn label(out: &mut String, class: &str, at: Xy, ink: impl Display, text: &str) {
    let (x, y, text) = (tenths(at.x), tenths(at.y), Text(text));
    emit!(out, r#"<text class="{class}" x="{x}" y="{y}" fill="{ink}">{text}</text>"#);
}

/// A rounded rectangle around `centre`. `paint` holds its other attributes.
pub fn lozenge(out: &mut String, centre: Xy, size: Xy, radius: f64, paint: impl Display) {
    let corner = centre - size * 0.5;
    let [x, y, width, height] = [corner.x, corner.y, size.x, size.y].map(tenths);
    emit!(
        out,
        r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}" {paint}/>"#
    );
}

/// Some markup, moved and scaled.
pub fn placed(out: &mut String, at: Xy, scale: f64, content: &str) {
    emit!(out, "<g transform=\"translate({at}) scale({scale})\">\n{content}</g>");
}

/// The opening tag of an image, with its title.
pub fn open_svg(out: &mut String, size: Xy, title: &str) {
    let (width, height) = (size.x.ceil(), size.y.ceil());
    let frame = format!(r#"width="{width}" height="{height}" viewBox="0 0 {width} {height}""#);
    emit!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" {frame} role="img">"#);
    emit!(out, "<title>{}</title>", Text(title));
}
