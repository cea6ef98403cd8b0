//! Lays painted cells out in lines: square, hex or between fences.

use anstyle::Style;
use foldhash::HashMap;
use unicode_width::UnicodeWidthStr;

use super::window::Window;
use super::{Marks, Page, Panel, style};
use crate::rules::Point;
use crate::world::Board;

pub type Painted = (String, Style);

/// The columns from one cell to the next.
pub fn pitch(board: &Board, cell_width: usize, is_packed: bool) -> usize {
    match (board.topology.fenced, is_packed) {
        (true, true) => cell_width + 1,
        (true, false) => cell_width + 3,
        (false, true) => cell_width,
        // A hex board's odd rows are shifted by half of it.
        (false, false) if board.topology.hex => (cell_width + 1).next_multiple_of(2),
        (false, false) => cell_width + 1,
    }
}

/// Painted cells, to be laid out in lines.
pub struct Sheet<'a> {
    pub page: Page,
    pub board: &'a Board,
    pub window: &'a Window,
    pub marks: &'a Marks,
    /// Every cell in the window, and the fences that are more than bare ground.
    pub cells: HashMap<Point, Painted>,
    /// Of the widest cell.
    pub width: usize,
    /// Whether the cells have no gaps between them.
    pub is_packed: bool,
}

impl Sheet<'_> {
    pub fn floor(&self, floor: i64) -> Panel {
        let window = self.window;
        let pitch = pitch(self.board, self.width, self.is_packed);
        let mut panel = Panel::default();
        for row in window.rows.clone() {
            let mut line = Line::new(self.page);
            if self.board.topology.hex && row % 2 == 1 {
                line.push(&" ".repeat(pitch / 2), style::PLAIN);
            }
            for col in window.cols.clone() {
                let gap = if col == window.cols.start { 0 } else { pitch - self.width };
                self.cell(&mut line, Point::new(floor, row, col), gap);
            }
            panel.push(line.text, line.width);
        }
        panel
    }

    /// A cell, set to the right of its room, after a gap.
    fn cell(&self, line: &mut Line, at: Point, gap: usize) {
        let (text, style) = &self.cells[&at];
        self.bridge(line, at, Point::LEFT, gap + self.width - text.width());
        line.push(text, *style);
    }

    /// Room beside a cell, which is blank unless a track runs through it.
    fn bridge(&self, line: &mut Line, at: Point, side: Point, width: usize) {
        match self.marks.get(at).filter(|mark| mark.crosses(side)) {
            Some(mark) => line.push(&"─".repeat(width), mark.style),
            None => line.push(&" ".repeat(width), style::PLAIN),
        }
    }

    fn fence(&self, at: Point, side: Point) -> Option<&Painted> {
        self.cells.get(&self.board.fence(at, side)?)
    }

    pub fn fenced(&self) -> Panel {
        let window = self.window;
        let mut panel = Panel::default();
        let mut push = |line: Line| panel.push(line.text, line.width);
        push(self.fence_line(window.rows.start, Point::UP));
        for row in window.rows.clone() {
            push(self.fenced_row(row));
            push(self.fence_line(row, Point::DOWN));
        }
        panel
    }

    fn fenced_row(&self, row: i64) -> Line {
        let (cols, padding) = (&self.window.cols, usize::from(!self.is_packed));
        let mut line = Line::new(self.page);
        let post = |line: &mut Line, at, side| match self.fence(at, side) {
            Some((text, style)) => line.push(text, *style),
            None => self.bridge(line, at, side, 1),
        };
        post(&mut line, Point::new(0, row, cols.start), Point::LEFT);
        for at in cols.clone().map(|col| Point::new(0, row, col)) {
            self.cell(&mut line, at, padding);
            self.bridge(&mut line, at, Point::RIGHT, padding);
            post(&mut line, at, Point::RIGHT);
        }
        line
    }

    /// The fences above or below a row, between their corners.
    fn fence_line(&self, row: i64, side: Point) -> Line {
        let padding = usize::from(!self.is_packed);
        let span = self.width + 2 * padding;
        let mut line = Line::new(self.page);
        line.push("+", style::FAINT);
        for at in self.window.cols.clone().map(|col| Point::new(0, row, col)) {
            let end = line.width + span;
            match (self.fence(at, side), self.marks.get(at).filter(|it| it.crosses(side))) {
                (Some((text, style)), _) => line.push(&text.repeat(span / text.width()), *style),
                (None, Some(mark)) => {
                    line.push(&format!("{:>1$}", "│", span - padding), mark.style)
                }
                (None, None) => {}
            }
            line.push(&" ".repeat(end - line.width), style::PLAIN);
            line.push("+", style::FAINT);
        }
        line
    }
}

struct Line {
    page: Page,
    text: String,
    width: usize,
}

impl Line {
    fn new(page: Page) -> Self {
        Self { page, text: String::new(), width: 0 }
    }

    fn push(&mut self, text: &str, style: Style) {
        self.width += text.width();
        if self.page.color && !text.is_empty() {
            self.text.push_str(&self.page.paint(style, text));
        } else {
            self.text.push_str(text);
        }
    }
}
