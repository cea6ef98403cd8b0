//! The SVG image: each level with its route drawn on it, one below another.
//!
//! Where the tracks would be a tangle, as in a crowded tray, each move gets a small picture instead.

use super::markup::{Text, Xy, emit, label, open_svg, placed, xy};
use super::palette::{FAINT, INK, PAPER, Paint};
use super::sprites::{Artist, STYLE};
use super::trail::{self, Badges};
use super::{Figure, MAX_CELLS};
use crate::draw::Tracks;
use crate::route::{self, Spelling};
use crate::world::{PieceId, State};

/// Left and right of the text, to line up with the board.
const INDENT: f64 = 20.0;
const MIN_WIDTH: f64 = 360.0;
const STORY_WIDTH: f64 = 900.0;
const STORY_SCALE: f64 = 0.5;
const MAX_STORY_MOVES: usize = 200;

pub fn picture(title: &str, figures: &[Figure]) -> String {
    let (mut body, mut size) = (String::new(), Xy::default());
    for figure in figures {
        let sheet = Sheet::of(figure);
        placed(&mut body, xy(0.0, size.y), 1.0, &sheet.content);
        size = xy(size.x.max(sheet.size.x), size.y + sheet.size.y);
    }
    let mut out = String::new();
    open_svg(&mut out, size, title);
    emit!(out, "<style>\n{STYLE}</style>");
    emit!(out, r#"<rect width="100%" height="100%" rx="8" fill="{PAPER}"/>"#);
    out + &body + "</svg>\n"
}

/// The drawing of one figure, which grows downwards.
struct Sheet<'a> {
    figure: &'a Figure,
    artist: Artist<'a>,
    tracks: Tracks,
    content: String,
    size: Xy,
}

impl<'a> Sheet<'a> {
    fn of(figure: &'a Figure) -> Self {
        let (artist, tracks) =
            (Artist::new(&figure.level), Tracks::of(&figure.level, &figure.route));
        let size = xy(artist.layout.size().x.max(MIN_WIDTH), 14.0);
        let mut sheet = Self { figure, artist, tracks, content: String::new(), size };
        sheet.line("title", INK, &figure.title);
        sheet.line("note", FAINT, &figure.verdict);
        let movers = sheet.movers();
        sheet.overview(&movers);
        sheet.key();
        if movers.is_empty() {
            sheet.story();
        }
        sheet.size.y += 14.0;
        sheet
    }

    fn line(&mut self, class: &str, ink: Paint, text: &str) {
        let font_size = if class == "title" { 16.0 } else { 12.0 };
        label(&mut self.content, class, xy(INDENT, self.size.y + 10.0), ink, text);
        let width = Text(text).width(font_size) + 2.0 * INDENT;
        self.size = xy(self.size.x.max(width), self.size.y + 20.0);
    }

    fn key(&mut self) {
        let mut key = String::new();
        let height = self.artist.key(&mut key, &self.tracks.first, self.size.x - INDENT);
        placed(&mut self.content, xy(INDENT, self.size.y - 10.0), 1.0, &key);
        self.size.y += height - 10.0;
    }

    /// The pieces whose tracks are drawn. With all their numbers, several need room to be read.
    fn movers(&self) -> Vec<PieceId> {
        let movers = self.tracks.worth_drawing();
        let steps: usize = movers.iter().map(|piece| self.tracks.steps[piece].len()).sum();
        let cells = self.figure.level.board().cell_count();
        let is_tangle = movers.len() > 1 && steps > cells || self.figure.route.len() > 1 + cells;
        if is_tangle { Vec::new() } else { movers }
    }

    fn scenery(&self, state: &State) -> String {
        let mut out = String::new();
        self.artist.terrain(&mut out, state);
        self.artist.fences(&mut out, state);
        out
    }

    /// The first position, with the tracks of some pieces.
    fn overview(&mut self, movers: &[PieceId]) {
        let Tracks { first, last, steps } = &self.tracks;
        let mut out = self.scenery(first);
        let moved = steps.keys().map(|&piece| &last.pieces[piece]);
        let is_on_board = |cell| self.figure.level.board().cell_site(cell).is_some();
        for piece in moved.filter(|piece| is_on_board(piece.at) && !movers.is_empty()) {
            self.artist.ghost(&mut out, piece);
        }
        let mut badges = Badges::default();
        for &piece in movers {
            let stroke = Paint::of_piece(&self.figure.level.rules, &last.pieces[piece]).for_lines();
            let legs = trail::legs(&self.artist.layout, &self.tracks, piece);
            for (first_leg, track) in trail::tracks(&legs, stroke) {
                out += &track;
                badges.add(&first_leg, stroke);
            }
        }
        self.artist.pieces(&mut out, first);
        badges.draw(&mut out);
        // The board's own margin may overlap the text above, unless it holds the floors' names.
        let top = self.size.y - if self.figure.level.rules.topology.floors { 0.0 } else { 10.0 };
        placed(&mut self.content, xy(0.0, top), 1.0, &out);
        self.size.y = top + self.artist.layout.size().y;
    }

    /// The position after each move, with all but the pieces that moved faded.
    fn story(&mut self) {
        let Figure { level, route, .. } = self.figure;
        let labels = Spelling::of(level, route).labels;
        let shown = labels.len().min(MAX_STORY_MOVES).min(MAX_CELLS / level.board().cell_count());
        let widest = labels.iter().map(|it| Text(it).width(12.0) + 40.0).fold(0.0, f64::max);
        let board = self.artist.layout.size() * STORY_SCALE;
        let panel = xy(board.x.max(widest), board.y + 14.0);
        let abreast = ((STORY_WIDTH / panel.x) as usize).clamp(1, shown.max(1));

        let mut panels = Vec::new();
        route::walk(level, &route[..route.len().min(shown + 1)], |before, turn| {
            if turn.action.rule.is_some() {
                panels.push(self.after_move(before, &turn.state));
            }
        });
        for (index, (drawing, name)) in panels.iter().zip(&labels).enumerate() {
            let (column, line) = ((index % abreast) as f64, (index / abreast) as f64);
            let at = xy(INDENT / 2.0 + column * panel.x, self.size.y + 18.0 + line * panel.y);
            let caption = format!("{}. {name}", index + 1);
            label(&mut self.content, "note", at + xy(INDENT / 2.0, 0.0), FAINT, &caption);
            placed(&mut self.content, at, STORY_SCALE, drawing);
        }
        self.size.x = self.size.x.max(INDENT + abreast as f64 * panel.x);
        self.size.y += shown.div_ceil(abreast) as f64 * panel.y;
        if shown < labels.len() {
            let rest = format!("… and {} more; an HTML page shows them all", labels.len() - shown);
            self.line("note", FAINT, &rest);
        }
    }

    fn after_move(&self, before: &State, after: &State) -> String {
        let mut out = self.scenery(after);
        for (id, piece) in after.pieces.iter().enumerate().filter(|(_, piece)| piece.in_play()) {
            let has_moved = before.pieces.get(id) != Some(piece);
            emit!(out, r#"<g opacity="{}">"#, if has_moved { 1.0 } else { 0.4 });
            self.artist.piece(&mut out, after, piece);
            emit!(out, "</g>");
        }
        out
    }
}
