//! Draws tiles, fences and pieces. Their shapes come from their traits.

use std::collections::BTreeMap;

use super::layout::{Layout, PITCH};
use super::markup::{Text, Xy, emit, label, lozenge, placed, xy};
use super::palette::{FAINT, GROUND, INK, PAPER, Paint};
use crate::draw::{Looks, Role};
use crate::rules::{Event, Id, Point, Rules, TileId};
use crate::world::{Level, Look, Piece, State};

/// The classes that the drawings use.
pub const STYLE: &str = include_str!("drawing.css");

/// How one cell or fence looks at some moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Face {
    pub look: Look,
    /// Whether it is a gate that does not block now.
    pub is_open: bool,
}

pub struct Artist<'a> {
    pub layout: Layout,
    pub looks: Looks<'a>,
    rules: &'a Rules,
    /// For each tile, whether its colour alone would not say which glyph a cell has.
    shows_glyph: Vec<bool>,
}

impl<'a> Artist<'a> {
    pub fn new(level: &'a Level) -> Self {
        let (rules, looks) = (&*level.rules, Looks::of(&level.rules));
        let tiles = (0..rules.tiles.len()).map(TileId::from_index);
        let shows_glyph = tiles.map(|tile| shows_glyph(rules, &looks, tile)).collect();
        Self { layout: Layout::of(level.board()), looks, rules, shows_glyph }
    }

    /// All the terrain of a position, with every gate shut.
    pub fn terrain(&self, out: &mut String, state: &State) {
        let board = &self.layout.board;
        for floor in (0..board.floors).filter(|_| board.topology.floors) {
            label(out, "note", self.layout.floor_caption(floor), FAINT, &format!("floor {floor}"));
        }
        let face = |site| Face { look: state.terrain.look(site), is_open: false };
        self.cells(out, board.cells().enumerate().map(|(site, cell)| (cell, face(site))));
    }

    /// Some cells, each hiding whatever was drawn there before. One path holds all of a colour.
    pub fn cells(&self, out: &mut String, cells: impl Iterator<Item = (Point, Face)>) {
        let (mut outlines, mut emblems) = (BTreeMap::<Paint, String>::new(), String::new());
        for (cell, face) in cells {
            let centre = self.layout.centre(cell);
            *outlines.entry(self.fill(face)).or_default() += &self.layout.outline(centre);
            self.emblem(&mut emblems, centre, face);
        }
        for (fill, outline) in outlines {
            emit!(out, r#"<path fill="{fill}" d="{outline}"/>"#);
        }
        *out += &emblems;
    }

    fn paint(&self, tile: TileId) -> Paint {
        Paint::of_tile(self.rules, tile, self.looks.role(tile))
    }

    fn fill(&self, face: Face) -> Paint {
        if face.is_open { GROUND } else { self.paint(face.look.tile) }
    }

    fn emblem(&self, out: &mut String, centre: Xy, face: Face) {
        let (tile, ink) = (face.look.tile, self.fill(face).ink());
        if let Some(heading) = self.rules[tile].turns.as_ref().and_then(|it| it.code.constant()) {
            let ahead = self.layout.offset(Point(heading)).unit() * 10.0;
            if ahead.length() > 0.0 {
                let (tip, wing) = (centre + ahead * 0.6, ahead.turned());
                let (left, right) = (tip - ahead - wing, tip - ahead + wing);
                return emit!(
                    out,
                    r#"<path class="chevron" stroke="{ink}" d="M{left} {tip} {right}"/>"#
                );
            }
        }
        let frame = |class, stroke| format!(r#"class="{class}" stroke="{stroke}""#);
        match self.looks.role(tile) {
            Role::Gate => {
                let stroke = if face.is_open { self.paint(tile) } else { ink };
                lozenge(out, centre, xy(32.0, 32.0), 6.0, frame("gate", stroke));
            }
            Role::Goal => lozenge(out, centre, xy(32.0, 32.0), 16.0, frame("ring", ink)),
            _ => {}
        }
        if self.shows_glyph[tile.index()] {
            glyph(out, centre, ink, &self.looks.tile_text(face.look));
        }
    }

    /// Every fence that is more than bare ground.
    pub fn fences(&self, out: &mut String, state: &State) {
        let mut lines = BTreeMap::<TileId, String>::new();
        for (fence, [from, to]) in self.layout.fences() {
            let site = self.layout.board.site(fence).expect("the layout lists the board's fences");
            *lines.entry(state.terrain.tiles()[site]).or_default() += &format!("M{from} {to}");
        }
        for (tile, lines) in lines {
            let class = match self.looks.role(tile) {
                Role::Ground => continue,
                Role::Wall => "fence",
                _ => "fence broken",
            };
            let stroke = self.paint(tile).for_lines();
            emit!(out, r#"<path class="{class}" stroke="{stroke}" d="{lines}"/>"#);
        }
    }

    /// The pieces in play, with the first kind declared on top, since that is most often the player.
    pub fn pieces(&self, out: &mut String, state: &State) {
        let mut pieces: Vec<_> = state.pieces.iter().filter(|piece| piece.in_play()).collect();
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.kind));
        pieces.into_iter().for_each(|piece| self.piece(out, state, piece));
    }

    pub fn piece(&self, out: &mut String, state: &State, piece: &Piece) {
        let fill = Paint::of_piece(self.rules, piece);
        let site = self.layout.board.cell_site(piece.at);
        let beneath = site.map_or(TileId::GROUND, |site| state.terrain.tiles()[site]);
        self.body(out, piece, fill);
        glyph(
            out,
            self.layout.centre(piece.at),
            fill.ink(),
            &self.looks.piece_text(piece, beneath),
        );
    }

    /// A faint shape, to show where a piece ends up.
    pub fn ghost(&self, out: &mut String, piece: &Piece) {
        emit!(out, r#"<g opacity="0.25">"#);
        self.body(out, piece, Paint::of_piece(self.rules, piece));
        emit!(out, "</g>");
    }

    /// A disc; a square for what can be pushed; or, for a rigid piece, thick lines between its cells.
    fn body(&self, out: &mut String, piece: &Piece, fill: Paint) {
        let kind = &self.rules[piece.kind];
        if kind.rigid {
            return emit!(
                out,
                r#"<path class="rigid" stroke="{fill}" d="{}"/>"#,
                self.bones(piece)
            );
        }
        let is_box = kind.triggers.iter().any(|trigger| trigger.event == Event::Bump);
        let paint = format!(r#"fill="{fill}" stroke="{PAPER}" stroke-width="1.5""#);
        let radius = if is_box { 6.0 } else { 16.0 };
        lozenge(out, self.layout.centre(piece.at), xy(32.0, 32.0), radius, paint);
    }

    /// Joins each cell to those beside it, and across each block of four, which would leave a hole.
    fn bones(&self, piece: &Piece) -> String {
        let board = &self.layout.board;
        let cells: foldhash::HashSet<_> = piece.cells(board).collect();
        let has = |cell, direction| cells.contains(&board.shift(cell, direction));
        let mut onward = board.topology.adjacent();
        onward.retain(|&direction| direction > Point::STILL && direction.floor() == 0);
        let across = Point::new(0, 1, 1);
        let mut bones = String::new();
        for cell in piece.cells(board) {
            let centre = self.layout.centre(cell);
            let is_block = [Point::RIGHT, Point::DOWN, across].iter().all(|&it| has(cell, it));
            let diagonal = (is_block && !board.topology.hex).then_some(across);
            bones += &format!("M{centre}h0");
            for direction in onward.iter().copied().filter(|&it| has(cell, it)).chain(diagonal) {
                let bone = self.layout.centre(board.shift(cell, direction)) - centre;
                // On a board that wraps, the neighbour may be at the far side.
                if (bone - self.layout.offset(direction)).length() < 1.0 {
                    bones += &format!("M{centre}l{bone}");
                }
            }
        }
        bones
    }

    /// A key to the tiles and pieces of a position, in lines of at most `width`. Gives its height.
    pub fn key(&self, out: &mut String, state: &State, width: f64) -> f64 {
        const SCALE: f64 = 0.45;
        const LINE: f64 = 28.0;
        let mut pen = xy(0.0, LINE / 2.0);
        for (name, sample) in self.samples(state) {
            let length = PITCH * SCALE + Text(name).width(12.0) + 18.0;
            if pen.x > 0.0 && pen.x + length > width {
                pen = xy(0.0, pen.y + LINE);
            }
            let corner = self.layout.centre(Point::STILL) - xy(PITCH / 2.0, 0.0);
            placed(out, pen - corner * SCALE, SCALE, &sample);
            label(out, "note", pen + xy(PITCH * SCALE + 5.0, 0.0), INK, name);
            pen.x += length;
        }
        pen.y + LINE / 2.0
    }

    /// One of each kind of piece, and of each tile but the ground, drawn on the first cell.
    fn samples(&self, state: &State) -> Vec<(&'a str, String)> {
        let rules = self.rules;
        let mut samples = Vec::new();
        for (index, kind) in rules.kinds.iter().enumerate() {
            if let Some(piece) = state.pieces.iter().find(|piece| piece.kind.index() == index) {
                let piece = Piece { at: Point::STILL, shape: Default::default(), ..piece.clone() };
                let (mut sample, fill) = (String::new(), Paint::of_piece(rules, &piece));
                self.body(&mut sample, &piece, fill);
                samples.push((kind.name.as_str(), sample));
            }
        }
        for (index, tile) in rules.tiles.iter().enumerate().skip(1) {
            if let Some(site) = state.terrain.tiles().iter().position(|it| it.index() == index) {
                let face = Face { look: state.terrain.look(site), is_open: false };
                let mut sample = String::new();
                self.cells(&mut sample, [(Point::STILL, face)].into_iter());
                samples.push((tile.name.as_str(), sample));
            }
        }
        samples
    }
}

fn glyph(out: &mut String, centre: Xy, ink: Paint, text: &str) {
    if !text.trim().is_empty() {
        let class = if text.chars().count() > 2 { "glyph long" } else { "glyph" };
        label(out, class, centre, ink, text);
    }
}

fn shows_glyph(rules: &Rules, looks: &Looks, tile: TileId) -> bool {
    let entries = || rules.legend.iter().filter(|it| it.tile == tile && it.piece.is_none());
    let has_range = entries().any(|entry| entry.glyphs.start() != entry.glyphs.end());
    let is_letter = || char::from_u32(rules[tile].glyph as u32).is_some_and(char::is_alphabetic);
    let mut others = (0..rules.tiles.len()).map(TileId::from_index).filter(|&it| it != tile);
    let mut has_twin = || others.any(|other| looks.role(other) == looks.role(tile));
    has_range
        || match looks.role(tile) {
            Role::Ground => false,
            Role::Wall => entries().count() > 1 && !rules.topology.fenced,
            Role::Gate | Role::Goal => (is_letter() || has_twin()) && !rules.numeric_map,
            Role::Hazard | Role::Arrow | Role::Other => true,
        }
}
