//! Draws the tracks of pieces, with the number of each move.
//!
//! A track keeps to the right of the cells' centres, so that going and coming back are both seen.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::{Layout, PITCH};
use super::markup::{Xy, emit, label, lozenge, xy};
use super::palette::{PAPER, Paint};
use crate::draw::Tracks;
use crate::rules::Point;
use crate::world::PieceId;

/// How far a track keeps from the centres.
const LANE: f64 = 9.5;
/// How far before a centre it begins to bend.
const BEND: f64 = 14.0;
/// The height of a move's number, and how far along its first leg it stands.
const BADGE: f64 = 15.0;
const BADGE_AT: f64 = PITCH / 2.0 - 1.0;

/// A straight part of a track.
#[derive(Clone, Copy)]
pub struct Leg {
    pub turn: usize,
    pub from: Xy,
    pub to: Xy,
    /// Whether the piece was placed or changed floors, and so did not travel this line.
    pub is_leap: bool,
}

impl Leg {
    fn ahead(&self) -> Xy {
        (self.to - self.from).unit()
    }

    /// The point in the lane at some distance from the leg's start.
    fn along(&self, distance: f64) -> Xy {
        self.from + self.ahead() * distance + self.ahead().turned() * LANE
    }

    fn start(&self) -> Xy {
        self.along(BEND)
    }

    fn end(&self) -> Xy {
        self.along((self.to - self.from).length() - BEND)
    }
}

/// The whole track of a piece that moved.
pub fn legs(layout: &Layout, tracks: &Tracks, piece: PieceId) -> Vec<Leg> {
    let mut legs = Vec::new();
    let mut last = tracks.first.pieces.get(piece).filter(|it| it.in_play()).map(|it| it.at);
    for step in &tracks.steps[&piece] {
        let Some(from) = step.from.or(last.replace(step.to)).filter(|&from| from != step.to) else {
            continue;
        };
        let is_leap = step.from.is_none() || from.floor() != step.to.floor();
        let leg = |from, to| Leg { turn: step.turn, from, to, is_leap };
        let (start, end) = (layout.centre(from), layout.centre(step.to));
        match past_the_edge(layout, from, step.to).filter(|_| !is_leap) {
            Some(offset) => legs.extend([leg(start, start + offset), leg(end - offset, end)]),
            None => legs.push(leg(start, end)),
        }
    }
    legs
}

/// The direction of a step to a neighbour, if it wraps round the board.
fn past_the_edge(layout: &Layout, from: Point, to: Point) -> Option<Xy> {
    let board = &layout.board;
    let named = board.topology.wraps.then(|| board.topology.directions())?;
    let directions = || named.iter().map(|&(_, direction)| direction);
    let is_plain = directions().any(|direction| direction == board.between(from, to));
    let wrapping = directions().find(|&direction| !is_plain && board.shift(from, direction) == to);
    wrapping.map(|direction| layout.offset(direction))
}

/// For each move of one piece, its first leg and its drawing.
pub fn tracks(legs: &[Leg], stroke: Paint) -> impl Iterator<Item = (Leg, String)> {
    let mut before = None;
    legs.chunk_by(|a, b| a.turn == b.turn).map(move |legs| {
        let mut drawing = String::new();
        track(&mut drawing, &mut before, legs, stroke);
        (legs[0], drawing)
    })
}

/// Draws the legs of one move, which end in an arrowhead. `before` is the latest leg drawn.
fn track(out: &mut String, before: &mut Option<Leg>, legs: &[Leg], stroke: Paint) {
    let (mut solid, mut dotted) = (String::new(), String::new());
    for leg in legs {
        let (start, end) = (leg.start(), leg.end());
        if let Some(before) = before.replace(*leg).filter(|before| before.to == leg.from) {
            let (from, pull) =
                (before.end(), (start - before.end()).length().min(BEND * 1.2) * 0.7);
            let (out_of, into) = (from + before.ahead() * pull, start - leg.ahead() * pull);
            solid += &format!("M{from}C{out_of} {into} {start}");
        }
        *(if leg.is_leap { &mut dotted } else { &mut solid }) += &format!("M{start} {end}");
    }
    for (class, lines) in [("track", solid), ("track leap", dotted)] {
        if !lines.is_empty() {
            emit!(out, r#"<path class="{class}" stroke="{stroke}" d="{lines}"/>"#);
        }
    }
    if let Some(last) = legs.last() {
        let (base, wing) = (last.end() - last.ahead(), last.ahead().turned() * 5.5);
        let (left, tip, right) = (base - wing, base + last.ahead() * 10.0, base + wing);
        emit!(out, r#"<path fill="{stroke}" d="M{left} {tip} {right}z"/>"#);
    }
}

/// The numbers of moves. Those that set out along the same leg share a badge.
#[derive(Default)]
pub struct Badges(BTreeMap<(i64, i64), (Leg, Paint, BTreeSet<usize>)>);

impl Badges {
    pub fn add(&mut self, first: &Leg, paint: Paint) {
        let at = first.along(BADGE_AT);
        let place = (at.y.round() as i64, at.x.round() as i64);
        self.0.entry(place).or_insert((*first, paint, BTreeSet::new())).2.insert(first.turn);
    }

    pub fn draw(self, out: &mut String) {
        for (leg, paint, turns) in self.0.into_values() {
            let turns = Vec::from_iter(turns);
            let text = match turns[..] {
                [first, second] => format!("{first},{second}"),
                [first, _, ..] => format!("{first}+"),
                _ => turns[0].to_string(),
            };
            let size = xy((4.0 + 6.0 * text.len() as f64).max(BADGE), BADGE);
            // A wide badge grows away from the other lane.
            let at = leg.along(BADGE_AT) + xy(leg.ahead().turned().x * (size.x - BADGE) / 2.0, 0.0);
            lozenge(out, at, size, BADGE / 2.0, format_args!(r#"fill="{paint}" stroke="{PAPER}""#));
            label(out, "number", at, PAPER, &text);
        }
    }
}
