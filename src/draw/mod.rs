//! Boards and routes as text for a terminal.
//!
//! Every picture is of bounded size, and reads without colour.

mod board;
mod gates;
mod looks;
mod marks;
pub mod notes;
mod panel;
mod readings;
mod sheet;
mod story;
pub mod style;
mod tracks;
mod window;

pub use board::Painter;
pub use gates::Gates;
pub use looks::{Looks, Role};
pub use marks::Marks;
pub use panel::{Panel, flow, wrap};
pub use readings::readings;
pub use story::{route_picture, step_pictures, turn_marks};
pub use tracks::{Step, Tracks, focus};

/// Where a picture is to be shown.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    /// The most columns and lines that one picture may take.
    pub width: usize,
    pub height: usize,
    pub color: bool,
}

impl Page {
    /// For a picture inside a diagnostic.
    pub const NOTE: Self = Self { width: 72, height: 30, color: false };

    pub fn paint(self, style: anstyle::Style, text: impl std::fmt::Display) -> String {
        if self.color { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// What is left after a margin.
    pub fn indented(self, by: usize) -> Self {
        Self { width: self.width.saturating_sub(by), ..self }
    }
}
