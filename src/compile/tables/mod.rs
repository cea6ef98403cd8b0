//! Transition tables: each move, worked out once for each place of the piece that makes it.
//!
//! 1. `probe` runs the evaluator on partly known states, while `inquiry` adds to its `assumptions`.
//! 2. `surveyor` gathers the results into a `chart`, a little at a time for a `draft` and with
//!    a `forecast` of the rest. `stacking` checks that pieces stay apart.
//! 3. From that and the `goal`, `bounds` derives distances, with help from `flags`, `tally` and
//!    `tokens`, and `needs` finds dead ends among tiles and variables, with help from `values` and `stock`.
//! 4. `regroup` and `builder` make a tighter layout and `rows` of masks over it, sorted into `cases`
//!    and `sections`. A `cursor` is a position that variables hold.
//! 5. `space` applies the rows, by way of `solo`, `stencils` or `crowd` where one fits. What they leave out of
//!    a turn is run on a `sideline`, with a `memory` of what it gave.

mod assumptions;
mod bounds;
mod builder;
mod cases;
mod chart;
mod crowd;
mod crush;
mod cursor;
mod draft;
mod fact;
mod flags;
mod forecast;
mod goal;
mod inquiry;
mod locator;
mod lodging;
mod memory;
mod needs;
mod pairs;
mod probe;
mod quick;
mod recall;
mod regions;
mod regroup;
mod rows;
mod sections;
mod sideline;
mod solo;
mod space;
mod stacking;
mod stencils;
mod stock;
mod surveyor;
mod tally;
mod terms;
mod tokens;
mod unknown;
mod values;
mod waiting;

pub use draft::Draft;
pub use space::Tabled;
pub use surveyor::{obstacle_to_reply, obstacle_to_toll};

use super::{Demands, Layout, Obstacle, Opening};
use crate::diagnostic::Span;
use crate::rules::{KindSet, Reply, Toll, VarId};
use bounds::{Bounds, HOPELESS};
use chart::{Chart, Effect};
use cursor::Cursor;
use goal::Goal;
use locator::Locator;
use needs::Needs;
use probe::Probe;
use rows::{Rows, Test};
use stock::Stock;
use tally::Tally;
use tokens::Tokens;

/// Each entry is worked out once for every value of the stored meters.
const MAX_PHASE_BITS: usize = 10;
/// The chart numbers every place of every class.
const MAX_PLACES: u64 = 1 << 22;

pub struct Tables<'a> {
    pub layout: Layout<'a>,
    rows: Rows,
    /// What the rows leave out of a turn.
    pub toll: Option<&'a Toll>,
    pub reply: Option<&'a Reply>,
    /// The variables whose values the places were charted by. `None` if there is no call for that.
    pub modes: Option<Result<Vec<VarId>, Obstacle>>,
    /// No `win when` holds on a state that fails one of these.
    goal_tests: Vec<Test>,
    /// The kinds that the goal constrains, what finds their pieces, and the distance from each place.
    bounded_kinds: KindSet,
    bounded: Locator,
    distances: Vec<u64>,
    carried: u64,
    /// Whether those distances follow the progress of play.
    notices_progress: bool,
    /// Whether two pieces can come to claim one bit of the view.
    may_stack: bool,
    /// Whether no row leads to a state that is lost.
    pub judges_losses: bool,
    pub tokens: Option<Tokens>,
    /// A variable for each of whose many values most rows are listed again.
    pub multiplier: Option<Span>,
    /// Why no bounds could be derived.
    pub bounds_obstacle: Option<Obstacle>,
    /// A move that may be an error, and so counts as a way to win.
    pub faulty: Option<Span>,
    /// Whether the goal tests a variable that only counts where pieces are.
    pub has_tally: bool,
    /// How many places were dropped because nothing can be won from them.
    pub hopeless_places: usize,
    bytes: usize,
}

impl<'a> Tables<'a> {
    fn build<'p>(
        layout: &'p Layout<'a>,
        opening: &Opening,
        demands: &Demands,
        with_bounds: bool,
        (mut probe, mut chart): (Probe<'p>, Chart),
    ) -> Self {
        let stacking = stacking::obstacle(layout, opening, &chart);
        let uncharted = chart
            .uncharted
            .map(|(rule, _)| Obstacle::left_to_the_evaluator(&layout.level.rules[rule]));
        let reply = chart.omitted.reply(layout);
        let late_win = reply.filter(|reply| reply.effects.may_win).map(|reply| {
            Obstacle::at(
                reply.span,
                "This is not in the tables, and may win wherever the pieces are.",
            )
        });
        // The layout may not store those cells yet, and a state that is dropped never asks it to.
        let late_change = reply.and_then(|reply| reply.effects.picks_cells).map(|span| {
            Obstacle::at(
                span,
                "This is not in the tables, and may change cells that they take to be fixed.",
            )
        });
        let bounds_obstacle = uncharted
            .or(stacking)
            .or(late_win)
            .or(late_change)
            .or((!with_bounds).then_some(Obstacle::TURNED_OFF));
        let mut goals = Goal::all_of(layout, &mut probe);
        let (cursor, mut tallies) = (Cursor::find(&chart), Vec::new());
        if cursor.is_none() {
            lodging::lodge(layout, &mut chart);
        }
        let bounds = if bounds_obstacle.is_some() {
            Bounds::none(&chart)
        } else if chart.unlisted_change(layout).is_some() {
            Bounds::of_places(&mut probe, layout, &chart, &goals, &[])
        } else {
            if let Some(cursor) = cursor {
                cursor.drop_unreached(layout, opening, &mut chart);
            }
            values::drop_unreached(layout, opening, &mut chart);
            let is_in_goal = |bits| goals.iter().any(|goal| goal.needs.limit(bits));
            flags::drop_unreached(layout, opening, &mut chart, is_in_goal);
            tallies = Tally::find_all(layout, opening, &chart);
            for tally in &tallies {
                chart.retain(|chart, focus, leaf| tally.admits(layout, chart, focus, leaf));
            }
            for stock in Stock::find_all(layout, opening, &chart) {
                for goal in &mut goals {
                    goal.needs = stock.share_out(std::mem::take(&mut goal.needs));
                }
            }
            Bounds::derive(&mut probe, layout, opening, &chart, &goals, &tallies)
        };

        let regrouped = regroup::regroup(
            layout,
            opening,
            &chart,
            &bounds,
            stacking.is_some() || demands.stacking,
        );
        let rows =
            builder::rows(layout, &chart, &regrouped, &bounds.needs, cursor, stacking.is_some());
        let groups = || regrouped.layout.groups.iter().zip(regrouped.classes.iter().copied());
        let is_bounded = |class: usize| bounds.distances[class].is_some();
        let places =
            groups().flat_map(|(group, class)| group.places.poses().map(move |pose| (class, pose)));
        let distances = places.map(|(class, pose)| bounds.distance(layout, &chart, class, pose));
        Self {
            bounded_kinds: groups()
                .filter(|(_, class)| is_bounded(*class))
                .flat_map(|(group, _)| group.class.kinds(layout.level).iter())
                .collect(),
            bounded: rows.locator(&regrouped.layout, |group| is_bounded(regrouped.classes[group])),
            distances: std::iter::once(0).chain(distances).collect(),
            carried: bounds.carried,
            notices_progress: bounds.notice_progress(&chart),
            multiplier: cursor.and_then(|cursor| cursor.culprit(layout)),
            bounds_obstacle,
            faulty: (chart.faulty.map(|rule| layout.level.rules[rule].span))
                .filter(|_| chart.leaves.iter().any(|leaf| leaf.effect == Effect::Deferred)),
            may_stack: stacking.is_some(),
            // Where many states are left to the evaluator, it is cheaper to judge only new results.
            judges_losses: chart.judges_losses && uncharted.or(stacking).is_none(),
            toll: chart.omitted.toll(layout),
            reply,
            has_tally: tallies.iter().any(|it| goals.iter().any(|goal| goal.needs.limit(it.bits))),
            hopeless_places: bounds
                .distances
                .iter()
                .flatten()
                .flatten()
                .filter(|&&distance| distance == HOPELESS)
                .count(),
            goal_tests: Needs::any_of(goals.into_iter().map(|goal| goal.needs)).tests(),
            bytes: rows.bytes(),
            rows,
            layout: regrouped.layout,
            tokens: bounds.tokens,
            modes: chart.modes,
        }
    }

    /// Whether the rows leave out no toll or reply.
    fn has_whole_turns(&self) -> bool {
        self.toll.is_none() && self.reply.is_none()
    }

    pub fn row_count(&self) -> usize {
        self.rows.count
    }

    /// How many rows were left out because no win can follow what they do to a tile or variable.
    pub fn ruinous_rows(&self) -> usize {
        self.rows.ruinous
    }

    /// The kinds whose distances make up the bound, and the most of those pieces that a move shifts.
    pub fn bounded(&self) -> (KindSet, u64) {
        (self.bounded_kinds, self.carried)
    }

    pub fn bounded_pieces(&self) -> usize {
        self.layout
            .template
            .pieces
            .iter()
            .filter(|piece| self.bounded_kinds.contains(piece.kind))
            .count()
    }

    /// Whether the bounds tell states apart well enough to repay the upkeep of A*. They do not if
    /// they count only pushes, since most moves then go unnoticed.
    pub fn bounds_can_guide(&self) -> bool {
        let unbidden = self.reply.map_or(KindSet::EMPTY, |it| it.effects.shifted);
        self.layout.has_many_states_per_cell(unbidden) && self.distances_show_progress()
            || self.tokens.as_ref().is_some_and(|tokens| tokens.notice_most_moves)
    }

    pub fn distances_show_progress(&self) -> bool {
        self.notices_progress && self.distances.iter().any(|it| (2..HOPELESS).contains(it))
    }
}

fn obstacle(layout: &Layout, opening: &Opening, demands: &Demands) -> Option<Obstacle> {
    let rules = &layout.level.rules;
    let classes = || layout.groups.iter().map(|group| (&group.class, &rules[group.class.kind]));
    if let Some(obstacle) = Obstacle::to_keeping_moves(layout, opening) {
        Some(obstacle)
    } else if let Some((_, kind)) = classes()
        .find(|(class, _)| class.members.len() > 1 && !class.domains(layout.level).is_empty())
    {
        Some(Obstacle::at(
            kind.fields[0].span,
            "The variables of these alike pieces have too many values between them.",
        ))
    } else if layout.meters.iter().map(|stored| stored.bits.width()).sum::<usize>() > MAX_PHASE_BITS
    {
        Some(Obstacle {
            why: "The stored meters have too many values.",
            span: layout.meters[0].precision.because,
        })
    } else if layout.groups.iter().map(|group| group.places.len()).sum::<u64>() * layout.phases()
        > MAX_PLACES
    {
        Some(layout.meters.first().map_or(Obstacle::TOO_LARGE, |stored| Obstacle {
            why: "The board is too large to be listed again for each value of the stored meters.",
            span: stored.precision.because,
        }))
    } else {
        demands.freedom.then_some(Obstacle::plain(
            "Play went off the board, or where the tables did not foresee.",
        ))
    }
}
