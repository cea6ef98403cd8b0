//! The HTML page: each level with a player that steps through its solution.
//!
//! Everything is drawn here, as layers that name the moves between which they are seen. The script
//! only shows, hides and glides them, so it knows nothing of the rules.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::Figure;
use super::markup::{Text, Xy, emit, open_svg, placed, xy};
use super::palette::Paint;
use super::sprites::{Artist, Face, STYLE};
use super::trail::{self, Leg};
use crate::draw::{Gates, Role, Tracks, readings};
use crate::route::{self, Spelling};
use crate::rules::KindId;
use crate::world::{Level, PieceId, Site, State};

/// Gates are drawn shut if following them would take more tests than this.
const MAX_GATE_TESTS: usize = 300_000;

pub fn page(title: &str, figures: &[Figure]) -> String {
    let mut out = String::from("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n");
    emit!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#);
    emit!(out, "<title>{}</title>", Text(title));
    emit!(out, "<style>\n{}{STYLE}</style>", include_str!("player.css"));
    figures.iter().for_each(|figure| section(&mut out, figure));
    emit!(out, "<script>\n{}</script>\n</html>", include_str!("player.js"));
    out
}

fn section(out: &mut String, figure: &Figure) {
    let Figure { level, route, title, verdict } = figure;
    let film = Film::of(figure);
    emit!(out, "<section>\n<h2>{}</h2>\n<p>{}</p>", Text(title), Text(verdict));
    film.draw(out, title);
    let labels = Spelling::of(level, route).labels;
    if !labels.is_empty() {
        *out += include_str!("controls.html");
        emit!(out, "<ol>");
        let names = std::iter::once("start").chain(labels.iter().map(String::as_str));
        for (name, status) in names.zip(&film.statuses) {
            emit!(out, r#"<li><button data-status="{}">{}</button>"#, Text(status), Text(name));
        }
        emit!(out, "</ol>");
    }
    emit!(out, "</section>");
}

/// A drawing that is seen from one move until, but not at, another.
struct Layer {
    from: usize,
    until: Option<usize>,
    /// The offsets through which it glides to its place.
    glide: Vec<Xy>,
    content: String,
}

impl Layer {
    fn since(from: usize, content: String) -> Self {
        Self { from, until: None, glide: Vec::new(), content }
    }

    fn draw(&self, out: &mut String) {
        let mut attributes = format!(r#"data-from="{}""#, self.from);
        if let Some(until) = self.until {
            attributes += &format!(r#" data-until="{until}""#);
        }
        if !self.glide.is_empty() {
            let offsets: Vec<_> = self.glide.iter().map(Xy::to_string).collect();
            attributes += &format!(r#" data-glide="{}""#, offsets.join(" "));
        }
        let hidden = if self.from > 0 { r#" display="none""# } else { "" };
        emit!(out, "<g {attributes}{hidden}>\n{}</g>", self.content);
    }
}

/// Ends the latest of some layers, and begins another.
fn replace(layers: &mut Vec<Layer>, next: Layer) {
    if let Some(latest) = layers.last_mut() {
        latest.until.get_or_insert(next.from);
    }
    layers.push(next);
}

/// The layers of a whole solution.
struct Film<'a> {
    level: &'a Level,
    artist: Artist<'a>,
    tracks: Tracks,
    legs: BTreeMap<PieceId, Vec<Leg>>,
    most_gates: usize,
    /// The cells whose gates are followed, and how every cell looks so far.
    gates: Vec<Site>,
    faces: Vec<Face>,
    /// Each is painted over those before it.
    patches: Vec<Layer>,
    fences: Vec<Layer>,
    pieces: BTreeMap<(Reverse<KindId>, PieceId), Vec<Layer>>,
    statuses: Vec<String>,
}

impl<'a> Film<'a> {
    fn of(figure: &'a Figure) -> Self {
        let Figure { level, route, .. } = figure;
        let (artist, tracks) = (Artist::new(level), Tracks::of(level, route));
        let first = tracks.first.clone();
        let face = |site| Face { look: first.terrain.look(site), is_open: false };
        let legs = tracks.steps.keys().map(|&id| (id, trail::legs(&artist.layout, &tracks, id)));
        let (legs, faces) = (legs.collect(), (0..level.board().cell_count()).map(face).collect());
        let (gates, patches, fences, pieces, statuses) = Default::default();
        let most_gates = MAX_GATE_TESTS / route.len().max(1);
        let mut film = Self {
            level,
            artist,
            tracks,
            legs,
            most_gates,
            gates,
            faces,
            patches,
            fences,
            pieces,
            statuses,
        };
        film.record(None, &first);
        route::walk(level, route, |before, turn| {
            if turn.action.rule.is_some() {
                film.record(Some(before), &turn.state);
            }
        });
        film
    }

    fn record(&mut self, before: Option<&State>, state: &State) {
        let turn = self.statuses.len();
        let is_repainted = before.is_none_or(|it| !Arc::ptr_eq(&it.terrain, &state.terrain));
        self.patch(turn, state, is_repainted);
        if is_repainted && self.level.board().topology.fenced {
            let mut fences = String::new();
            self.artist.fences(&mut fences, state);
            if self.fences.last().is_none_or(|latest| latest.content != fences) {
                replace(&mut self.fences, Layer::since(turn, fences));
            }
        }
        for id in 0..state.pieces.len() {
            self.piece(turn, before, state, id);
        }
        self.statuses.push(readings(self.level, state).join(" "));
    }

    /// Paints the cells that look different now.
    fn patch(&mut self, turn: usize, state: &State, is_repainted: bool) {
        let board = self.level.board();
        let all = || 0..board.cell_count();
        if is_repainted {
            let is_gate =
                |&site: &Site| self.artist.looks.role(state.terrain.tiles()[site]) == Role::Gate;
            let gates: Vec<_> = all().filter(is_gate).collect();
            self.gates = if gates.len() <= self.most_gates { gates } else { Vec::new() };
        }
        let sites = if is_repainted { all().collect() } else { self.gates.clone() };
        let mut gates = Gates::new(self.level, state);
        let mut changed = Vec::new();
        for site in sites {
            let (cell, look) = (board.point(site), state.terrain.look(site));
            let is_open = self.gates.binary_search(&site).is_ok() && gates.is_open(cell, look);
            let face = Face { look, is_open };
            if std::mem::replace(&mut self.faces[site], face) != face {
                changed.push((cell, face));
            }
        }
        if !changed.is_empty() {
            let mut patch = String::new();
            self.artist.cells(&mut patch, changed.into_iter());
            self.patches.push(Layer::since(turn, patch));
        }
    }

    /// Draws a piece anew if it has moved, or the tile under it has changed. One that is gone is seen only while it glides.
    fn piece(&mut self, turn: usize, earlier: Option<&State>, state: &State, id: PieceId) {
        let (piece, before) = (&state.pieces[id], earlier.and_then(|it| it.pieces.get(id)));
        let site = self.level.board().cell_site(piece.at);
        let beneath = |state: &State| site.map(|site| state.terrain.tiles()[site]);
        let legs = self.legs.get(&id).map_or(&[][..], |legs| of_turn(legs, turn));
        if legs.is_empty()
            && before.is_some_and(|before| before.at == piece.at)
            && earlier.map(beneath) == Some(beneath(state))
        {
            return;
        }
        let mut layer = Layer::since(turn, String::new());
        let drawn_at = Some(piece).filter(|it| it.in_play()).or(before.filter(|it| it.in_play()));
        if let Some(drawn) = drawn_at {
            let place = self.artist.layout.centre(drawn.at);
            self.artist.piece(&mut layer.content, state, drawn);
            layer.glide = legs.iter().flat_map(|leg| [leg.from - place, leg.to - place]).collect();
        }
        layer.until = (!piece.in_play()).then_some(turn);
        replace(self.pieces.entry((Reverse(piece.kind), id)).or_default(), layer);
    }

    fn draw(&self, out: &mut String, title: &str) {
        let (board, mut key) = (self.artist.layout.size(), String::new());
        let width = board.x.max(360.0);
        let key_height = self.artist.key(&mut key, &self.tracks.first, width - 20.0);
        open_svg(out, xy(width, board.y + key_height), title);
        self.artist.terrain(out, &self.tracks.first);
        emit!(out, r#"<g class="after-glide">"#);
        self.patches.iter().for_each(|layer| layer.draw(out));
        for id in self.tracks.worth_drawing() {
            let stroke = Paint::of_piece(&self.level.rules, &self.tracks.last.pieces[id]);
            for (first, track) in trail::tracks(&self.legs[&id], stroke.for_lines()) {
                Layer::since(first.turn, format!("<g opacity=\"0.45\">{track}</g>")).draw(out);
            }
        }
        emit!(out, "</g>");
        self.fences.iter().chain(self.pieces.values().flatten()).for_each(|layer| layer.draw(out));
        placed(out, xy(20.0, board.y - 8.0), 1.0, &key);
        emit!(out, "</svg>");
    }
}

fn of_turn(legs: &[Leg], turn: usize) -> &[Leg] {
    let rest = &legs[legs.partition_point(|leg| leg.turn < turn)..];
    &rest[..rest.partition_point(|leg| leg.turn == turn)]
}
