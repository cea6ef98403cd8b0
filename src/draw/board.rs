//! Draws one position: chooses the part to show, and what each cell shows.

use foldhash::HashMap;
use unicode_width::UnicodeWidthStr;

use super::sheet::{Painted, Sheet, pitch};
use super::window::{Room, Window};
use super::{Gates, Looks, Marks, Page, Panel, Role, flow};
use crate::rules::{Id, Point};
use crate::world::{Level, Look, State};

/// A tile that blocks only at times, while it does not.
pub const OPEN_GATE: &str = "░";

pub struct Painter<'a> {
    pub(super) level: &'a Level,
    pub(super) page: Page,
    pub(super) looks: Looks<'a>,
    /// The columns that the widest glyph takes.
    glyph_width: usize,
}

/// A position, and how to show it.
pub(super) struct Scene<'a> {
    pub state: &'a State,
    pub marks: &'a Marks,
    pub window: &'a Window,
    /// Whether the picture is of one moment, so that a gate can be seen to be open.
    pub is_moment: bool,
}

impl<'a> Painter<'a> {
    pub fn new(level: &'a Level, page: Page) -> Self {
        let looks = Looks::of(&level.rules);
        let (terrain, pieces) = (&level.initial.terrain, &level.initial.pieces);
        let glyphs = || terrain.glyphs().iter().copied().chain(pieces.iter().map(|it| it.glyph));
        let width = |glyph| looks.tile_text(Look { tile: Id::from_index(0), glyph }).width();
        let glyph_width = if level.rules.numeric_map {
            glyphs().min().into_iter().chain(glyphs().max()).map(width).max()
        } else {
            glyphs().filter(|&glyph| glyph > 0x7f).map(width).max()
        };
        Self { level, page, looks, glyph_width: glyph_width.unwrap_or(1) }
    }

    /// A position as it is at this moment. Of a big board, it shows the part around `focus`.
    pub fn position(&self, state: &State, marks: &Marks, focus: Point) -> Panel {
        let board = self.level.board();
        let around = Window::holding([focus]).unwrap_or(Window::whole(board));
        let window = around.resized(board, self.room());
        self.scene(&Scene { state, marks, window: &window, is_moment: true })
    }

    /// All the marks of a picture that spans many moments, or `None` if they cannot fit the page.
    pub fn overview(&self, state: &State, marks: &Marks) -> Option<Panel> {
        let window = self.frame(marks.cells())?;
        Some(self.scene(&Scene { state, marks, window: &window, is_moment: false }))
    }

    /// The whole board if it fits the page, or else some cells and a margin, if they do.
    pub(super) fn frame(&self, cells: impl IntoIterator<Item = Point>) -> Option<Window> {
        const MARGINS: Room = [0, 4, 4];
        let (board, room) = (self.level.board(), self.room());
        let whole = Window::whole(board);
        if whole.fits(room) {
            return Some(whole);
        }
        let cells = cells.into_iter().filter(|&cell| board.cell_site(cell).is_some());
        let held = Window::holding(cells).filter(|held| held.fits(room))?;
        let size = std::array::from_fn(|axis| room[axis].min(held.size()[axis] + MARGINS[axis]));
        Some(held.resized(board, size))
    }

    fn room(&self) -> Room {
        let (board, page) = (self.level.board(), self.page);
        let pitch = pitch(board, self.glyph_width, self.can_pack(self.glyph_width));
        let cols = page.width.saturating_sub(1) / pitch;
        let lines_each = if board.topology.fenced { 2 } else { 1 };
        let rows = page.height.saturating_sub(lines_each) / lines_each;
        let abreast = (page.width + 4) / ((board.cols * (pitch + 1)).max(8) + 4);
        [abreast.max(1) * (page.height / (board.rows + 2)).max(1), rows, cols]
    }

    /// Whether cells can do without the gaps between them, as in the map itself.
    fn can_pack(&self, cell_width: usize) -> bool {
        let topology = self.level.rules.topology;
        !(topology.hex || self.level.rules.numeric_map) && cell_width == self.glyph_width
    }

    pub(super) fn scene(&self, scene: &Scene) -> Panel {
        let board = self.level.board();
        let cells = self.cells(scene);
        let width = cells.values().map(|(text, _)| text.width()).fold(self.glyph_width, usize::max);
        let is_tight = scene.window.size()[2] * pitch(board, width, false) >= self.page.width;
        let is_packed = is_tight && self.can_pack(width);
        let Scene { window, marks, .. } = *scene;
        let sheet = Sheet { page: self.page, board, window, marks, cells, width, is_packed };
        let floors = scene.window.floors.clone().map(|floor| match board.topology {
            topology if topology.fenced => sheet.fenced(),
            topology if topology.floors => {
                sheet.floor(floor).caption(self.page, &format!("floor {floor}"))
            }
            _ => sheet.floor(floor),
        });
        let picture = flow(self.page, floors);
        match scene.window.caption(board) {
            Some(caption) => picture.caption(self.page, &caption),
            None => picture,
        }
    }

    /// What to draw on each cell in view, and on each fence that is more than bare ground.
    fn cells(&self, scene: &Scene) -> HashMap<Point, Painted> {
        let Scene { state, marks, window, .. } = *scene;
        let (board, rules) = (self.level.board(), &self.level.rules);
        let mut gates = Gates::new(self.level, state);
        let mut cells = HashMap::default();
        let look_at = |at| board.site(at).map(|site| state.terrain.look(site));
        let fences = window.cells().flat_map(|cell| {
            let sides = [Point::UP, Point::DOWN, Point::LEFT, Point::RIGHT];
            sides.into_iter().filter_map(move |side| board.fence(cell, side))
        });
        let fences = fences
            .filter(|&at| look_at(at).is_some_and(|it| self.looks.role(it.tile) != Role::Ground));
        for (at, look) in window.cells().chain(fences).filter_map(|at| Some((at, look_at(at)?))) {
            let role = self.looks.role(look.tile);
            let (mut text, mut style) =
                (self.looks.tile_text(look), self.looks.tile_style(look.tile));
            if role == Role::Gate && scene.is_moment && gates.is_open(at, look) {
                text = OPEN_GATE.into();
            }
            match marks.get(at) {
                Some(mark) if look.tile.index() == 0 => {
                    (text, style) = (mark.text().unwrap_or(text), mark.style)
                }
                Some(_) => style = style.bold().underline(),
                None => {}
            }
            cells.insert(at, (text, style));
        }
        // The first kind declared is most often the player, so it goes on top.
        let mut pieces: Vec<_> = state.pieces.iter().collect();
        pieces.sort_by_key(|piece| (!rules[piece.kind].passable, std::cmp::Reverse(piece.kind)));
        for piece in pieces {
            for at in piece.cells(board) {
                if let (Some(cell), Some(look)) = (cells.get_mut(&at), look_at(at)) {
                    let style = self.looks.piece_style(piece);
                    let is_home = self.looks.role(look.tile) == Role::Goal;
                    *cell = (
                        self.looks.piece_text(piece, look.tile),
                        if is_home { style.underline() } else { style },
                    );
                }
            }
        }
        for (at, (text, style)) in &mut cells {
            if let Some(mark) = marks.get(*at).filter(|mark| mark.covers) {
                *style = mark.style;
                *text = mark.text().unwrap_or(std::mem::take(text));
            }
        }
        cells
    }
}
