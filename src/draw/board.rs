//! Draws one position: chooses the part to show, and what each cell shows.

use foldhash::HashMap;
use unicode_width::UnicodeWidthStr;

use super::marks::SIDES;
use super::sheet::{Painted, Sheet, pitch};
use super::window::{Room, Window};
use super::{Gates, Looks, Marks, Page, Panel, Role, flow};
use crate::rules::{Expr, ExprKind, Glyph, Id, Node, Point, TileId, Unary};
use crate::world::{Level, Look, State};

/// A tile that blocks only at times, while it does not.
const OPEN_GATE: &str = "░";

pub struct Painter<'a> {
    pub(super) level: &'a Level,
    pub(super) page: Page,
    pub(super) looks: Looks<'a>,
    /// The columns that the widest glyph takes.
    glyph_width: usize,
    /// The tile that tracks may hide, besides the first.
    commonest: TileId,
    /// What to draw for the first tile, if its glyphs are only spellings of one thing.
    ground: Option<Glyph>,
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
        let (commonest, ground) = (commonest_tile(level), ground_glyph(level));
        Self { level, page, looks, glyph_width: glyph_width.unwrap_or(1), commonest, ground }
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
        let mut cells = self.terrain(scene);
        self.add_pieces(scene.state, &mut cells);
        for (at, (text, style)) in &mut cells {
            if let Some(mark) = scene.marks.get(*at).filter(|mark| mark.covers) {
                (*text, *style) = (mark.text().unwrap_or(std::mem::take(text)), mark.style);
            }
        }
        cells
    }

    fn terrain(&self, scene: &Scene) -> HashMap<Point, Painted> {
        let (board, &Scene { state, marks, window, is_moment }) = (self.level.board(), scene);
        let look_at = |at| Some((at, state.terrain.look(board.site(at)?)));
        let fences = window
            .cells()
            .flat_map(|cell| SIDES.into_iter().filter_map(move |side| board.fence(cell, side)));
        let fences = fences
            .filter_map(look_at)
            .filter(|(_, look)| self.looks.role(look.tile) != Role::Ground);
        let mut gates = Gates::new(self.level, state);
        let paint = |(at, mut look): (Point, Look)| {
            let is_first = look.tile.index() == 0;
            look.glyph = self.ground.filter(|_| is_first).unwrap_or(look.glyph);
            let is_gate = is_moment && self.looks.role(look.tile) == Role::Gate;
            let is_open = is_gate && gates.is_open(at, look);
            let text = if is_open { OPEN_GATE.into() } else { self.looks.tile_text(look) };
            let style = self.looks.tile_style(look.tile);
            let painted = match marks.get(at) {
                Some(mark) if is_first || look.tile == self.commonest => {
                    (mark.text().unwrap_or(text), mark.style)
                }
                Some(_) => (text, style.bold().underline()),
                None => (text, style),
            };
            (at, painted)
        };
        window.cells().filter_map(look_at).chain(fences).map(paint).collect()
    }

    /// The first kind declared is most often the player, so it goes on top.
    fn add_pieces(&self, state: &State, cells: &mut HashMap<Point, Painted>) {
        let board = self.level.board();
        let mut pieces: Vec<_> = state.pieces.iter().collect();
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.kind));
        for piece in pieces {
            for at in piece.cells(board) {
                let (Some(cell), Some(site)) = (cells.get_mut(&at), board.site(at)) else {
                    continue;
                };
                let (beneath, style) = (state.terrain.tiles()[site], self.looks.piece_style(piece));
                let is_home = self.looks.role(beneath) == Role::Goal;
                *cell = (
                    self.looks.piece_text(piece, beneath),
                    if is_home { style.underline() } else { style },
                );
            }
        }
    }
}

/// The tile on more than half of the cells that are not walls, or else the first.
fn commonest_tile(level: &Level) -> TileId {
    let rules = &level.rules;
    let mut counts = vec![0_usize; rules.tiles.len()];
    level.initial.terrain.tiles().iter().for_each(|tile| counts[tile.index()] += 1);
    let open = || (0..counts.len()).filter(|&index| !rules.tiles[index].always_blocks());
    let total: usize = open().map(|index| counts[index]).sum();
    let is_plain =
        |index: &usize| rules.tiles[*index].blocks.is_none() && rules.tiles[*index].turns.is_none();
    TileId::from_index(
        open().filter(is_plain).find(|&index| 2 * counts[index] > total).unwrap_or(0),
    )
}

/// A cell that a piece has left has its tile's first glyph, which would stand out in a map that
/// uses another throughout.
fn ground_glyph(level: &Level) -> Option<Glyph> {
    let (terrain, plain) = (&level.initial.terrain, level.rules.tiles[0].glyph);
    let covered: usize = level.initial.pieces.iter().map(|piece| piece.shape.offsets().len()).sum();
    let cells = 0..level.board().cell_count();
    let glyphs = || {
        cells
            .clone()
            .map(|site| terrain.look(site))
            .filter(|it| it.tile.index() == 0)
            .map(|it| it.glyph)
    };
    let other = glyphs().find(|&glyph| glyph != plain)?;
    let is_uniform = glyphs().all(|it| it == plain || it == other)
        && glyphs().filter(|&it| it == plain).count() <= covered;
    let mut nodes = Node::of_play(&level.rules).into_iter().flat_map(Node::descendants);
    let reads_glyph =
        |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellGlyph, _), .. }));
    (is_uniform && !nodes.any(reads_glyph)).then_some(other)
}
