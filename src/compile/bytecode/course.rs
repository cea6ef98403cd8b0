//! Where a slide ends, for each cell and direction from which it meets nothing that can change.

use bytemuck::{cast_slice, cast_slice_mut};

use super::op::ListId;
use super::registers::site_of;
use super::runway::Runway;
use crate::compile::Layout;
use crate::rules::{Point, TileId, TileSet, Value};
use crate::search::Stack;
use crate::world::{Board, Site};

const MAX_CELLS: usize = 1 << 20;
/// An end is kept as its row and its column, of so many bits each, plus [`FIRST_END`].
pub const COORDINATE_BITS: u32 = 15;
pub const UNKNOWN: u32 = 0;
/// The slide has to be run.
pub const EVENTFUL: u32 = 1;
pub const FIRST_END: u32 = 2;

/// How tiles treat one kind of piece, where nothing else happens.
#[derive(PartialEq)]
pub struct Traits {
    /// Tiles that always turn it the same way, along a row or a column.
    pub arrows: Vec<(TileId, Point)>,
    pub walls: TileSet,
    pub is_walled_in: bool,
}

pub struct Course {
    pub traits: Traits,
    /// Has the tiles that do nothing, and the cells of the pieces that may be met.
    pub runway: u32,
    /// A list with 32 bits for each cell and each of [`Point::ORTHOGONAL`]. Until it is opened, it is
    /// empty and every slide is run.
    pub ends: ListId,
    /// The entries that wait for the end of the slide being measured.
    waiting: Vec<usize>,
}

/// What comes of one step.
enum Step {
    Onward(Point),
    Blocked,
    Eventful,
}

impl Course {
    pub fn fits(board: &Board) -> bool {
        let topology = board.topology;
        !(topology.wraps || topology.hex || topology.floors)
            && board.cell_count() <= MAX_CELLS
            && board.rows.max(board.cols) <= 1 << COORDINATE_BITS
    }

    pub fn new(traits: Traits, runway: u32, ends: ListId) -> Self {
        Self { traits, runway, ends, waiting: Vec::new() }
    }

    pub fn open(&self, board: &Board, lists: &mut [Stack<Value>]) {
        let bytes = Point::ORTHOGONAL.len() * board.cell_count() * size_of::<u32>();
        if lists[self.ends as usize].is_empty() {
            lists[self.ends as usize] = Stack::new(vec![0; bytes / size_of::<Value>()]);
        }
    }

    /// `None` if the slide has to be run.
    #[inline(never)]
    pub fn end(
        &mut self,
        layout: &Layout,
        (runway, lists): (&mut Runway, &mut [Stack<Value>]),
        from: Point,
        heading: Point,
    ) -> Option<Point> {
        let (board, list) = (layout.level.board(), self.ends as usize);
        let (mut at, mut heading) = (from, heading);
        let end = loop {
            let way = Point::ORTHOGONAL.iter().position(|&it| it == heading)?;
            let entry = Point::ORTHOGONAL.len() * site_of(board, at)? + way;
            let known = *cast_slice::<_, u32>(&lists[list]).get(entry)?;
            if known != UNKNOWN {
                break known;
            }
            // A slide that comes round to here again never ends, which is an event.
            cast_slice_mut(&mut lists[list])[entry] = EVENTFUL;
            self.waiting.push(entry);
            at = Point(at.0 + heading.0 * runway.steps(layout, lists, at.0, heading.0));
            match self.step(layout, runway, at, heading) {
                Step::Onward(way) => (at, heading) = (board.shift(at, way), way),
                Step::Blocked => break FIRST_END + (at.row() << COORDINATE_BITS | at.col()) as u32,
                Step::Eventful => break EVENTFUL,
            }
        };
        let ends = cast_slice_mut(&mut lists[list]);
        self.waiting.drain(..).for_each(|entry| ends[entry] = end);
        let end = Value::from(end.checked_sub(FIRST_END)?);
        Some(Point::new(0, end >> COORDINATE_BITS, end % (1 << COORDINATE_BITS)))
    }

    fn step(&self, layout: &Layout, runway: &Runway, at: Point, heading: Point) -> Step {
        let (board, Traits { arrows, walls, is_walled_in }) = (layout.level.board(), &self.traits);
        let lasting = |site: Site| {
            layout.site_number(site).is_none().then(|| layout.template.terrain.tiles()[site])
        };
        // The way on from a site, if nothing else happens there.
        let way_from = |site: Site| {
            let tile = lasting(site).filter(|_| !runway.is_posted(site))?;
            let arrow = arrows.iter().find(|it| it.0 == tile).map(|it| it.1);
            arrow.or(runway.tiles.contains(tile).then_some(heading))
        };
        let Some(way) = board.cell_site(at).and_then(way_from) else { return Step::Eventful };
        for ahead in board.fence(at, way).into_iter().chain([board.shift(at, way)]) {
            match board.site(ahead) {
                Some(site) if way_from(site).is_some() => {}
                Some(site) if lasting(site).is_some_and(|it| walls.contains(it)) => {
                    return Step::Blocked;
                }
                None if *is_walled_in => return Step::Blocked,
                _ => return Step::Eventful,
            }
        }
        Step::Onward(way)
    }
}
