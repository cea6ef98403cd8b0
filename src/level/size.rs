//! The size of a board while it is still being given, and the limits on it.

use super::wording::counted;
use super::{Faults, code};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Axis, Point, Topology, Value};
use crate::world::Board;

/// The most cells, fences included, that a board may have: 4096 x 4096.
pub const MAX_SITES: usize = 1 << 24;
pub const MAX_SIDE: usize = 1_000_000;
const MAX_FLOORS: usize = Point::MAX_FLOOR as usize;

/// The length of one axis, and where it was given.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub length: usize,
    pub span: Span,
}

/// What has been said so far of `floors`, `rows` and `cols`. It is always within the limits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub floors: Option<Extent>,
    pub rows: Option<Extent>,
    pub cols: Option<Extent>,
}

pub fn axis_name(axis: Axis) -> &'static str {
    match axis {
        Axis::Floor => "floors",
        Axis::Row => "rows",
        Axis::Col => "cols",
    }
}

impl Size {
    pub fn set(
        &mut self,
        topology: Topology,
        axis: Axis,
        value: Value,
        span: Span,
    ) -> Result<(), Faults> {
        let name = axis_name(axis);
        let Some(length) = usize::try_from(value).ok().filter(|&length| length > 0) else {
            let help = match value {
                0 => {
                    "if zeros mark the end of the input, list exactly those: `input until \"0 0\" { … }`"
                }
                _ => "give a size of 1 or more",
            };
            let message = format!("`{name}` is {value}, but a board needs at least 1");
            return Err(Diagnostic::error(code::BAD_SIZE, message)
                .label(span, "given here")
                .help(help)
                .into());
        };
        let slot = match axis {
            Axis::Floor => &mut self.floors,
            Axis::Row => &mut self.rows,
            Axis::Col => &mut self.cols,
        };
        *slot = Some(Extent { length, span });
        if length > if axis == Axis::Floor { MAX_FLOORS } else { MAX_SIDE } {
            return Err(too_large(&format!("{length} {name}"), span).into());
        }
        check_limits(&self.board(topology), span)
    }

    /// The board so far. It has no cells until both `rows` and `cols` are given.
    pub fn board(&self, topology: Topology) -> Board {
        let length = |extent: Option<Extent>| extent.map(|extent| extent.length);
        Board {
            topology,
            floors: length(self.floors).unwrap_or(1),
            rows: length(self.rows).unwrap_or(0),
            cols: length(self.cols).unwrap_or(0),
        }
    }
}

/// Refuses a board that is too large, before anything is allocated for it.
pub fn check_limits(board: &Board, span: Span) -> Result<(), Faults> {
    let Board { floors, rows, cols, .. } = *board;
    // Testing the sides first keeps their product from overflowing.
    if floors <= MAX_FLOORS && rows.max(cols) <= MAX_SIDE && board.site_count() <= MAX_SITES {
        return Ok(());
    }
    let floors = if floors > 1 { format!("{floors} x ") } else { String::new() };
    Err(too_large(&format!("{floors}{rows} x {cols} cells"), span).into())
}

fn too_large(size: &str, span: Span) -> Diagnostic {
    Diagnostic::error(code::BOARD_TOO_LARGE, format!("a board of {size} is too large"))
        .label(span, "past the limit")
        .help(format!(
            "keep to {MAX_SITES} cells (4096 x 4096, fences included), {MAX_SIDE} on a side and \
             {MAX_FLOORS} floors"
        ))
}

/// Refuses a board that the rules cannot be played on.
pub fn check_shape(board: &Board, span: Span) -> Result<(), Faults> {
    if board.topology.hex && board.topology.wraps && board.rows % 2 == 1 {
        let message = format!("a hex board with {} cannot wrap", counted(board.rows, "row"));
        return Err(Diagnostic::error(code::BAD_SIZE, message)
            .label(span, "its first and last rows would not interlock")
            .help("give it an even number of rows")
            .into());
    }
    Ok(())
}
