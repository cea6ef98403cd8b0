//! Pictures of a whole route: all at once, or move by move.

use std::collections::BTreeMap;

use super::board::Scene;
use super::{Marks, Painter, Panel, Tracks, flow, focus, tracks};
use crate::eval::game::{Action, Turn};
use crate::report::terminal_safe;
use crate::route;
use crate::rules::Point;
use crate::world::PieceId;

/// Playing a move may copy the terrain, so this bounds the cells times the moves of a picture.
const MAX_CELL_MOVES: usize = 1 << 30;

/// The most moves that are drawn one by one.
const MAX_STEPS: usize = 2000;

/// The route on the starting position and, if that does not say all, the last position beside it.
/// `None` if the route is too large to draw.
pub fn route_picture(painter: &Painter, route: &[Action]) -> Option<Panel> {
    let (board, page) = (painter.level.board(), painter.page);
    if board.site_count().saturating_mul(route.len()) > MAX_CELL_MOVES {
        return None;
    }
    let tracks = Tracks::of(painter.level, route);
    let (first, last, drawn) = (&tracks.first, &tracks.last, tracks.worth_drawing());
    let mut marks = Marks::default();
    for id in &drawn {
        marks.track(board, &tracks.steps[id], painter.looks.piece_style(&last.pieces[*id]));
    }
    let steps = tracks.steps.values().flatten();
    let visited = steps.flat_map(|step| step.from.into_iter().chain([step.to]));
    let window = painter.frame(visited.chain(repainted(&tracks)))?;
    let scene =
        |state, marks| painter.scene(&Scene { state, marks, window: &window, is_moment: false });

    let has_changed =
        |id: PieceId| first.pieces.get(id).map(|piece| piece.at) != Some(last.pieces[id].at);
    let is_told = drawn.len() <= 1
        && first.terrain == last.terrain
        && (0..last.pieces.len()).all(|id| drawn.contains(&id) || !has_changed(id));
    if is_told {
        return Some(scene(first, &marks));
    }
    let caption = if drawn.is_empty() { "start" } else { "route" };
    let unmarked = Marks::default();
    Some(flow(
        page,
        [scene(first, &marks).caption(page, caption), scene(last, &unmarked).caption(page, "end")],
    ))
}

fn repainted(tracks: &Tracks) -> impl Iterator<Item = Point> {
    let (before, after) = (&tracks.first.terrain, &tracks.last.terrain);
    let sites = 0..before.board().cell_count();
    sites
        .filter(|&site| before.look(site) != after.look(site))
        .map(|site| before.board().point(site))
}

/// The position after `start` and after each move, with the track of that move.
pub fn step_pictures(painter: &Painter, route: &[Action]) -> Panel {
    let (level, page) = (painter.level, painter.page);
    let mut panels = Vec::new();
    let (shown, rest) = route.split_at(route.len().min(1 + MAX_STEPS));
    route::walk(level, shown, |before, turn| {
        let label = turn.action.label(level, before);
        let caption = match panels.len() {
            0 => label,
            number => format!("{number}. {label}"),
        };
        let picture = painter.position(
            &turn.state,
            &turn_marks(painter, turn),
            focus(&turn.state, Some(turn)),
        );
        panels.push(picture.caption(page, &terminal_safe(&caption)));
    });
    let more = format!("… and {} more", rest.len());
    panels.extend((!rest.is_empty()).then(|| Panel::default().caption(page, &more)));
    flow(page, panels)
}

/// The tracks that the small pieces left in one turn.
pub fn turn_marks(painter: &Painter, turn: &Turn) -> Marks {
    let mut steps = BTreeMap::new();
    tracks::record(&mut steps, 0, turn);
    let mut marks = Marks::default();
    for (id, steps) in steps {
        let piece = &turn.state.pieces[id];
        if piece.shape.is_single() {
            marks.lines(painter.level.board(), &steps, painter.looks.piece_style(piece));
        }
    }
    marks
}
