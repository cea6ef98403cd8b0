//! Bit-parallel layers: a search for one piece, a layer for each cost and 64 cells at a time.
//!
//! Each [context](surroundings) has a bitboard of the cells seen, and *edges*: from these cells, the
//! piece moves by this much, into that context, at this cost. Edges are learned from the evaluator
//! when the wave first meets new surroundings. What depends on more is evaluated cell by cell.
//!
//! Pieces that move beside it, such as guards, are part of the context. The few cells from which it
//! would meet one are that context's *exceptions*, and are evaluated by themselves too.

mod boards;
mod grid;
mod landing;
mod screen;
mod stages;
mod surroundings;
mod wave;

use super::{Demands, Layout, Obstacle, Opening, StoredReserve};
use crate::diagnostic::Span;
use crate::rules::{Id, Stmt, StmtKind, TileId};
use crate::search::{Cost, Reserve, Reserves};
use crate::world::Level;
use stages::Staging;
pub use stages::obstacle_to_stages;
use surroundings::Walker;
pub use wave::flood;

/// With many more contexts than this, each holds too few states to repay its boards.
const MAX_CONTEXT_BITS: usize = 14;
/// On a board of so few cells, that is so already with this many. The tests' boards are small.
const SMALL_BOARD: (usize, usize) = (if cfg!(test) { 0 } else { 128 }, 4);
/// Any but a plain square board has more kinds of surroundings to learn.
const SMALL_ODD_BOARD: usize = if cfg!(test) { 1 } else { 400 };

/// Of more cells than this, one in so many tells what the board is like.
const MANY_CELLS: usize = 1 << 13;
const SAMPLED: usize = 13;

#[derive(Clone, Copy)]
pub struct Plan {
    walker: Walker,
    /// No move costs less, and no total lies between two that differ by this.
    least_cost: Cost,
    /// Whether tables, and not bytecode, are likely to take over if the layers give way.
    has_tables: bool,
    /// Another search would keep only the best amounts of these.
    reserves: Reserves,
    /// The wave itself does so for this one.
    pub reserve: Option<Reserve>,
    /// `None` if `after move` is run with each move.
    staging: Option<Staging>,
    /// Whether layers would not apply without stages.
    pub needs_stages: bool,
}

impl Plan {
    pub fn is_staged(&self) -> bool {
        self.staging.is_some()
    }
}

/// How to flood the board, or why it cannot be done.
pub fn plan(
    layout: &Layout,
    opening: &Opening,
    demands: &Demands,
    reserves: Reserves,
) -> Result<Plan, Obstacle> {
    let walker = Walker::of(layout).ok_or_else(|| surroundings::too_many_movers(layout))?;
    let rules = &layout.level.rules;
    let (staging, adds) =
        (Staging::of(rules, walker), !(walker.company & rules.survey.added).is_empty());
    // With pieces to push, A* is likelier to pay than a wave that needs stages to begin with.
    let pushed = walker.company.without(rules.survey.company);
    if adds && (staging.is_none() || !pushed.is_empty()) {
        return Err(surroundings::too_many_movers(layout));
    }
    let are_too_many =
        |fields: &[Share]| fields.iter().map(|it| it.0).sum::<usize>() > MAX_CONTEXT_BITS;
    let fields = free_fields(layout, walker, staging.filter(|_| pushed.is_empty()));
    if are_too_many(&fields) {
        let why =
            "The state holds too much besides the piece, and more for this than for anything else.";
        return Err(Obstacle { why, span: widest(fields) });
    }
    let needs_stages = adds || are_too_many(&free_fields(layout, walker, None));
    let staging = staging.filter(|_| demands.stages || needs_stages);
    if layout.level.board().cell_count() <= SMALL_BOARD.0
        && walker.company.is_empty()
        && walker.context_bits(layout) > SMALL_BOARD.1
    {
        return Err(Obstacle::plain(
            "The state holds too much besides the piece for so small a board.",
        ));
    }
    Obstacle::to_learning_costs(layout.level).map_or(Ok(()), Err)?;
    Obstacle::to_judging_states(layout.level, opening).map_or(Ok(()), Err)?;
    if !opening.is_free() {
        Err(Obstacle::plain("They need a start that costs nothing."))
    } else if let Some(span) = usual_slide(layout.level).filter(|_| is_slippery(layout.level)) {
        let why =
            "Little here stops a slide, so it looks too far ahead for its surroundings to repeat.";
        Err(Obstacle::at(span, why))
    } else if let Some(obstacle) = demands.no_layers {
        Err(obstacle)
    } else if rules.topology != Default::default()
        && layout.level.board().cell_count() <= SMALL_ODD_BOARD
    {
        Err(Obstacle::plain("A board of this shape must have over 400 cells to repay them."))
    } else if demands.freedom {
        Err(Obstacle::plain("Play can go on while the piece or position is off the board."))
    } else {
        let is_fine = demands.free_moves || staging.is_some() || rules.survey.objectives.len() > 1;
        let has_tables =
            walker.company.is_empty() && Obstacle::to_keeping_moves(layout, opening).is_none();
        Ok(Plan {
            walker,
            least_cost: if is_fine { 0 } else { 1 },
            has_tables,
            reserves,
            reserve: StoredReserve::widest(layout)
                .and_then(|it| it.field())
                .filter(|_| reserves.exist()),
            staging,
            needs_stages,
        })
    }
}

/// A slide of some piece of the level. One that a trigger sets off is mostly too rare to matter.
fn usual_slide(level: &Level) -> Option<Span> {
    let rules = &level.rules;
    let present = level.initial.kinds() | rules.survey.added;
    let is_most = |tiles| {
        4 * level.initial.terrain.sites_among(tiles).count() >= 3 * level.board().cell_count()
    };
    let slides = |statement: &&Stmt| match statement.kind {
        StmtKind::Slide { .. } => statement.driven().is_some_and(|it| !(it & present).is_empty()),
        // A fall follows a step, so it costs layers little unless it is mostly long.
        StmtKind::Glide { over, ref direction, .. } => {
            over.contains(TileId::GROUND) && (direction.constant().is_none() || is_most(over))
        }
        _ => false,
    };
    let blocks = rules.moves.iter().map(|rule| &rule.body).chain([&rules.after_move.code]);
    blocks.flat_map(|block| Stmt::all_in(block)).find(slides).map(|it| it.span)
}

/// Whether a slide goes on from most of the cells that it can enter.
fn is_slippery(level: &Level) -> bool {
    let (rules, mut counts) = (&level.rules, [0; 256]);
    let cells = &level.initial.terrain.tiles()[..level.board().cell_count()];
    let sample = cells.iter().step_by(if cells.len() > MANY_CELLS { SAMPLED } else { 1 });
    sample.for_each(|tile| counts[tile.index()] += 1);
    let open = rules.tiles.iter().zip(counts).filter(|(tile, _)| !tile.always_blocks());
    let (firm, slick): (Vec<_>, Vec<_>) = open.partition(|(tile, _)| tile.may_stop());
    let total = |tiles: Vec<(_, usize)>| tiles.into_iter().map(|(_, count)| count).sum::<usize>();
    total(slick) >= total(firm)
}

/// The width of a field, and the rule that calls for it.
type Share = (usize, Option<Span>);

/// The rule that calls for the most bits.
fn widest(mut fields: Vec<Share>) -> Option<Span> {
    fields.sort_by_key(|it| it.1);
    let of_rules = fields.chunk_by(|a, b| a.1 == b.1);
    of_rules.max_by_key(|own| own.iter().map(|it| it.0).sum::<usize>())?[0].1
}

/// The fields of the context, but for what moves and changes beside the piece and the fixtures that
/// go or change many at a time. Those mostly take few of their values, so the wave finds out for itself whether
/// they take too many.
fn free_fields(layout: &Layout, walker: Walker, staging: Option<Staging>) -> Vec<Share> {
    let (rules, survey) = (&layout.level.rules, &layout.level.rules.survey);
    let is_free = |id| !walker.is_in(id) && !survey.clockwork.contains(&id);
    let variables = layout.variables.iter().enumerate();
    let variables = variables.filter(|&(index, _)| is_free(Id::from_index(index)));
    let variables = variables.filter_map(|(index, stored)| {
        Some((stored.as_ref()?.width(), Some(rules.variables[index].span)))
    });
    let removed_singly = walker.others & survey.removed_singly;
    let unbidden =
        walker.company | walker.others & (survey.ticking | survey.switched.without(removed_singly));
    let groups = layout.groups.iter().filter(|group| !unbidden.contains(group.class.kind));
    let of_pieces = groups.flat_map(|group| {
        let place = group.lone().filter(|_| removed_singly.contains(group.class.kind));
        let fields = group.class.fields.iter().copied().chain(place.map(|slot| slot.place));
        fields.map(|bits| (bits.width(), Some(rules[group.class.kind].span)))
    });
    let of_meters = layout.meters.iter().map(|it| (it.bits.width(), it.precision.because));
    let sites =
        layout.terrain.iter().filter(|it| !staging.is_some_and(|staging| staging.redraws(it)));
    let of_sites = sites.map(|it| (it.bits.width(), Some(rules[it.looks[0].tile].span)));
    of_pieces.chain(of_meters).chain(of_sites).chain(variables).collect()
}
