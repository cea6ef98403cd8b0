//! The stored meter by which tiles open and shut, where each turn adds a known amount to it.

use super::effort::Effort;
use super::is_steady;
use crate::compile::bits::Bits;
use crate::compile::meters::Guard;
use crate::compile::{Layout, StoredMeter};
use crate::diagnostic::Span;
use crate::eval::{Observer, Run};
use crate::rules::{
    Expr, Frame, Gait, Id, KindSet, LocalId, MeterId, MeterSet, Node, Rules, Threshold, TileId,
    TileSet, Value,
};
use crate::world::{Site, State};

pub struct Clock {
    pub meter: MeterId,
    /// The field that holds the *phase*, which is as much of the meter as is stored.
    pub bits: Bits,
    /// For each phase, those from which one turn leads to it.
    pub earlier: Vec<Vec<u32>>,
    /// For each cell and then phase, whether the tile there is sure to block.
    shut: Vec<bool>,
}

impl Clock {
    pub fn find(layout: &Layout, gait: &Gait, effort: &mut Effort) -> Option<Self> {
        gait.is_even.then_some(())?;
        layout.meters.iter().find_map(|stored| Self::new(layout, stored, effort))
    }

    fn new(layout: &Layout, stored: &StoredMeter, effort: &mut Effort) -> Option<Self> {
        let (rules, &StoredMeter { meter, precision, bits }) = (&layout.level.rules, stored);
        let (ticks, phases) = (ticks(rules, meter)?, precision.values());
        let tiles = (0..rules.tiles.len()).map(TileId::from_index);
        let timed: Vec<_> =
            tiles.filter_map(|it| Some((it, timetable(rules, it, meter)?))).collect();
        timed.first()?;
        effort.covers_moments(phases.saturating_mul(layout.level.board().cell_count() as u64))?;
        let mut earlier = vec![Vec::new(); phases as usize];
        for (phase, tick) in (0..phases).flat_map(|it| ticks.iter().map(move |&tick| (it, tick))) {
            let later = precision.reduce((phase as Value).checked_add(tick)?);
            earlier[later as usize].push(phase as u32);
        }
        let shut = shut_cells(layout, &timed, (meter, phases as usize), effort)?;
        shut.contains(&true).then_some(Self { meter, bits, earlier, shut })
    }

    #[inline]
    pub fn is_shut(&self, site: Site, phase: usize) -> bool {
        self.shut[site * self.earlier.len() + phase]
    }
}

/// All that a turn can add to a meter, if it adds that before any step.
fn ticks(rules: &Rules, meter: MeterId) -> Option<Vec<Value>> {
    let mut ticks = match meter {
        _ if rules.survey.advanced.contains(meter) => return None,
        MeterId::TIME => {
            let takes = rules.moves.iter().map(|rule| rule.takes.constant().filter(|&it| it >= 0));
            takes.collect::<Option<_>>()?
        }
        MeterId::MOVES => vec![1],
        _ => return None,
    };
    ticks.sort_unstable();
    ticks.dedup();
    Some(ticks)
}

fn shut_cells<'a>(
    layout: &Layout<'a>,
    timed: &[(TileId, &'a Frame<Expr>)],
    (meter, phases): (MeterId, usize),
    effort: &mut Effort,
) -> Option<Vec<bool>> {
    let (board, terrain) = (layout.level.board(), &layout.level.initial.terrain);
    let mut machine = layout.machine(Guard::new(&layout.precisions, false));
    let (mut shut, mut spent) = (vec![false; board.cell_count() * phases], 0);
    for &(tile, blocks) in timed {
        let (differs_by_cell, mut own) = (Node::Expr(&blocks.code).uses(LocalId::THIS), Vec::new());
        for cell in terrain.cells_among(TileSet::of(tile)) {
            let Some(site) = board.cell_site(cell) else { continue };
            if differs_by_cell || own.is_empty() {
                let is_shut = |phase| {
                    machine.refresh();
                    machine.state.meters[meter.index()] = phase;
                    // A test that is an error, or needs more of the meter, is left for the search to meet.
                    let holds = machine.evaluate(blocks, &[cell.0]).unwrap_or(0);
                    spent += 1 + machine.work_done();
                    effort.covers(spent).map(|()| holds != 0)
                };
                own = (0..phases as Value).map(is_shut).collect::<Option<_>>()?;
            }
            shut[site * phases..][..phases].copy_from_slice(&own);
        }
    }
    Some(shut)
}

/// A lasting tile's `blocks`, if that varies, but with nothing that changes besides a meter.
fn timetable(rules: &Rules, tile: TileId, meter: MeterId) -> Option<&Frame<Expr>> {
    let (blocks, survey) = (rules[tile].blocks.as_ref()?, &rules.survey);
    let is_timed = blocks.code.constant().is_none()
        && is_steady(rules, &blocks.code, (KindSet::EMPTY, MeterSet::of(meter)))
        && !survey.changing().contains(tile)
        && !Node::Expr(&blocks.code).uses_any(&[LocalId::MOVER, LocalId::HEADING]);
    is_timed.then_some(blocks)
}

impl Observer for Guard<'_> {
    fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        Guard::period(self, meters, period, span)
    }

    fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        Guard::threshold(self, test, ahead, state)
    }
}
