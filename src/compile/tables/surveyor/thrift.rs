//! When a chart is too much work, or would be of no use.

use super::{Begun, Surveyor};
use crate::compile::Obstacle;
use crate::compile::tables::assumptions::Subject;
use crate::compile::tables::fact::Fact;
use crate::compile::tables::inquiry::MAX_FORKS;
use crate::diagnostic::Span;
use crate::rules::{Id, MoveId};

/// Beyond these, charting would cost more than it is likely to save.
const MAX_RUNS_PER_ENTRY: usize = 1 << 14;
const MAX_RUNS: usize = 1 << 21;
const MAX_WORK_PER_ENTRY: u64 = 1 << 24;
const MAX_WORK: u64 = 1 << 28;
/// A long slide past pieces has a leaf for each cell, with a fact for each cell before that.
const MAX_FACTS: usize = 1 << 22;
/// An entry that takes more work than this is not kept for other levels.
const MAX_RECALLABLE_WORK: u64 = 1 << 15;
/// After each so many runs, a move is given up if its choices so far promise so many in all.
const RUNS_PER_FORECAST: usize = 1 << 10;
const HOPELESS_RUNS: f64 = (4 * MAX_RUNS_PER_ENTRY) as f64;
/// The same by the values of variables. That forecast is often far too high, since other values may
/// lead to fewer questions.
const HOPELESS_VALUES: f64 = (1 << 22) as f64;
/// A run that has met every piece serves one state. So many such, and half of all, show tables useless.
const MAX_WHOLE_RUNS: usize = 1 << 7;
/// For a lone piece, one in so many does: `any key` ends early in most runs, but multiplies them all.
const RUNS_OF_A_SCAN: usize = 8;
/// A lone piece must see so many bits. With fewer, modes may yet make the tables small.
const MANY_BITS: usize = 5;
/// On so few cells, its tables are small in any case.
const FEW_CELLS: usize = 64;

impl Surveyor<'_> {
    /// Gives the tables up if the latest run shows them to be too much work, or useless.
    pub(super) fn weigh(&mut self, entry: &Begun) -> Result<(), Obstacle> {
        let (rule, work) = (MoveId::from_index(entry.rule), self.probe.machine.work_done());
        let has_met_all = self.has_met_all();
        let has_run_away = self.probe.machine.observer.has_run_away();
        let glimpse = &mut self.probe.machine.observer.glimpse;
        glimpse.take_if(|_| work > MAX_RECALLABLE_WORK || has_met_all);
        let own_runs = entry.earlier_runs + entry.runs;
        if own_runs > MAX_RUNS_PER_ENTRY
            || work > MAX_WORK_PER_ENTRY
            || has_run_away
            || self.chart.facts.len() > MAX_FACTS
            || glimpse.is_none() && (self.runs + own_runs > MAX_RUNS || self.work + work > MAX_WORK)
            || glimpse.is_none() && entry.runs == 1 && self.promises_too_much()
            || entry.runs.is_multiple_of(RUNS_PER_FORECAST) && self.is_hopeless(entry.runs as f64)
        {
            return Err(self.why_too_many_ways(rule));
        }
        if has_met_all {
            self.whole_runs += 1;
            let one_in = if self.layout.mover_count() == 1 { RUNS_OF_A_SCAN } else { 2 };
            if self.whole_runs > MAX_WHOLE_RUNS.max((self.runs + own_runs) / one_in) {
                let why = match self.layout.mover_count() {
                    1 => "This move looks at all that can change, so nothing would be used twice.",
                    _ => "This move looks at every piece, so nothing would be used twice.",
                };
                return Err(Obstacle::at(self.layout.level.rules[rule].span, why));
            }
        }
        Ok(())
    }

    /// Whether so many runs of a move have got through too few of its choices, or of its values.
    fn is_hopeless(&self, runs: f64) -> bool {
        let forks = self.probe.machine.observer.forks.iter().rev();
        let share_of_values = forks
            .filter(|fork| matches!(fork.subject, Subject::Element(..) | Subject::Member(..)))
            .fold(1.0, |inner, fork| (fork.taken as f64 + inner) / fork.options as f64);
        runs > HOPELESS_RUNS * self.probe.share_begun() || runs > HOPELESS_VALUES * share_of_values
    }

    /// Whether the forecast is so high that the work would be given up long before its end.
    fn promises_too_much(&self) -> bool {
        let forecast = |so_far: usize| so_far as f64 * self.forecast() as f64 / self.effort as f64;
        let facts = self.chart.facts.len();
        self.runs > MAX_RUNS / 64 && forecast(self.runs) > (4 * MAX_RUNS) as f64
            || facts > MAX_FACTS / 16 && forecast(facts) > MAX_FACTS as f64
    }

    /// Whether the latest run has met each of several pieces, which are nearly all of the state; or else
    /// a lone one that goes far, and all of many other bits.
    fn has_met_all(&self) -> bool {
        let (layout, known) = (self.layout, self.probe.known().len());
        if layout.level.rules.survey.goes_far && layout.mover_count() == 1 {
            let free_bits = layout.context_bits - layout.phases().ilog2() as usize;
            let seen = || self.probe.facts().filter_map(Fact::field).map(|it| it.0.width());
            return free_bits >= MANY_BITS
                && layout.level.board().cell_count() > FEW_CELLS
                && seen().sum::<usize>() >= free_bits;
        }
        known > 3 && layout.context_bits <= 2 && known == layout.template.pieces.len()
    }

    /// Blames a variable, if the latest run is one of very many for the values of such.
    fn why_too_many_ways(&self, rule: MoveId) -> Obstacle {
        let (rules, forks) = (&self.layout.level.rules, &self.probe.machine.observer.forks);
        let of_variables = || {
            forks.iter().filter_map(|fork| match fork.subject {
                Subject::Element(id, _) | Subject::Member(id, _) => Some((fork.options, id)),
                _ => None,
            })
        };
        let ways = of_variables().fold(1_u64, |ways, (options, _)| ways.saturating_mul(options));
        match of_variables().max().filter(|_| ways > MAX_FORKS) {
            Some((_, variable)) => Obstacle::at(
                rules[variable].span,
                "A move must be listed for each value of the variables that it looks at, such as \
                 this, and they have too many. Pieces need fewer, where they can serve instead.",
            ),
            None if let Some(span) = self.piece_in_the_way() => Obstacle::at(
                span,
                "A long move may meet this anywhere on its way, and so can go too many ways for all to be listed.",
            ),
            None => Obstacle::at(
                rules[rule].span,
                "This move can go too many ways on this level for all to be listed.",
            ),
        }
    }

    /// The one kind that moves but has no moves of its own, if the leaves ask about pieces on many cells.
    fn piece_in_the_way(&self) -> Option<Span> {
        const MANY_CELLS: usize = 4;
        let (rules, groups) = (&self.layout.level.rules, &self.layout.groups);
        let movers = self.layout.fixtures_and_movers().0.len()..groups.len();
        let mut kinds =
            movers.filter(|&it| !self.probe.owns_moves(it)).map(|it| groups[it].class.kind);
        let kind = kinds.next().filter(|&first| kinds.all(|it| it == first))?;
        let asked = self.chart.facts.iter().filter(|fact| fact.field().is_none()).count();
        (rules.survey.goes_far && asked > MANY_CELLS * self.chart.leaves.len())
            .then_some(rules[kind].span)
    }

    /// Half of the entries may be of no use, and a few more early on; but not that of no piece,
    /// which applies to every state.
    pub(super) fn gap_allowance(&self) -> usize {
        if self.probe.machine.observer.focus.is_some() {
            16 + self.chart.entries.len() / 2
        } else {
            0
        }
    }
}
