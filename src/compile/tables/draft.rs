//! Tables in the making. Some take far longer than the search, so they can be made a little at a time.

use super::Tables;
use super::chart::Chart;
use super::cursor::Cursor;
use super::fact::ClassId;
use super::surveyor::{Stop, Surveyor};
use crate::compile::bytecode::LoneSlider;
use crate::compile::{
    Demand, Demands, Layout, Mechanisms, Obstacle, Opening, StoredReserve, Trouble,
};
use crate::search::{Progress, Wanted, Watch};

/// Work that is not worth a second thought: so much, and so much more for each cell if a piece goes far.
const FIRST_WORK: u64 = 1 << 16;
const FIRST_WORK_PER_CELL: u64 = 1 << 6;
/// Only so much is for several pieces on a middling board, whose searches are often over at once.
const FIRST_WORK_OF_SEVERAL: u64 = 1 << 14;
/// Nor is what compiling bytecode would take. That grows about as the cube of the pieces that move, until
/// they are so many.
const WORK_TO_COMPILE: u64 = 1 << 9;
const MANY_MOVERS: usize = 10;
/// Bytecode first does so much alone, which is enough to end a small search.
const HEAD_START: u64 = 1 << 14;
/// The tables of pieces that only step pay once there are some dozen states for each cell and phase.
const HEAD_START_PER_CELL: u64 = if cfg!(test) { 0 } else { 1 << 7 };
/// Those of pieces that go far list each cell at which one may meet another.
const FAR_HEAD_START_PER_CELL: u64 = 2 * HEAD_START_PER_CELL;
/// With so few bits besides a lone one, each of its rows would serve only a handful of states.
const VERY_FEW_CONTEXT_BITS: usize = 4;
/// With more bits than this besides the piece, the bounds and the tighter layout of tables beat habits.
const FEW_CONTEXT_BITS: usize = 7;
/// On fewer cells, a lone piece's tables take no longer than compiling does.
const MANY_CELLS: usize = 1 << 10;
/// On so few, the same goes for several.
const FEW_CELLS: usize = 64;

pub struct Draft<'d, 'a> {
    layout: &'d Layout<'a>,
    opening: &'d Opening,
    demands: &'d Demands,
    first_work: u64,
    work_to_compile: u64,
    /// Whether a lone piece has one.
    has_reserve: bool,
    surveyor: Result<Surveyor<'d>, Obstacle>,
}

impl<'d, 'a> Draft<'d, 'a> {
    pub fn new(
        layout: &'d Layout<'a>,
        opening: &'d Opening,
        demands: &'d Demands,
        mechanisms: Mechanisms,
    ) -> Self {
        let begin = || Ok(Surveyor::new(layout, opening, mechanisms.bytecode));
        let obstacle = match mechanisms.tables {
            true => super::obstacle(layout, opening, demands),
            false => Some(Obstacle::TURNED_OFF),
        };
        let surveyor = obstacle.map_or_else(begin, Err);
        let level = layout.level;
        let cells = if level.rules.survey.goes_far { level.board().cell_count() as u64 } else { 0 };
        let work_to_compile = WORK_TO_COMPILE * layout.mover_count().min(MANY_MOVERS).pow(3) as u64;
        let first_work = FIRST_WORK + FIRST_WORK_PER_CELL * cells;
        let has_reserve = mechanisms.reserves
            && layout.mover_count() == 1
            && StoredReserve::chief(layout).is_some_and(|it| it.field().is_some());
        Self { layout, opening, demands, first_work, work_to_compile, has_reserve, surveyor }
    }

    /// Whether bytecode should have its head start before any work is done, as it mostly needs no tables.
    pub fn can_wait(&self) -> bool {
        is_lone_slider(self.layout, FEW_CONTEXT_BITS)
    }

    /// Whether there is more to do.
    pub fn is_pending(&self) -> bool {
        self.surveyor.as_ref().is_ok_and(|surveyor| !surveyor.is_done())
    }

    /// Whether the tables can now be had at once.
    pub fn is_ready(&self) -> bool {
        self.surveyor.as_ref().is_ok_and(Surveyor::is_done)
    }

    /// The work that bytecode should do before more is spent on the tables.
    pub fn head_start(&self) -> u64 {
        let layout = self.layout;
        let per_cell = match layout.level.rules.survey.goes_far {
            true if has_several_on_a_middling_board(layout) => FAR_HEAD_START_PER_CELL,
            true if is_lone_slider(layout, VERY_FEW_CONTEXT_BITS) => HEAD_START_PER_CELL,
            true => 0,
            false => HEAD_START_PER_CELL * layout.phases(),
        };
        HEAD_START + per_cell * layout.level.board().cell_count() as u64
    }

    /// Finding a rule to blame takes a pass over the chart, so it is done only for one who asks why.
    pub fn why_unfinished(&self, wanted: Wanted) -> Obstacle {
        let chart = match &self.surveyor {
            Ok(surveyor) => &surveyor.chart,
            Err(obstacle) => return *obstacle,
        };
        let blamed = (wanted == Wanted::Reasons).then(|| self.multiplier(chart)).flatten();
        blamed.unwrap_or(Obstacle::plain("Making them would take longer than the search does."))
    }

    /// A variable that most rows are repeated for, or else a trigger of the pieces that most rows meet.
    fn multiplier(&self, chart: &Chart) -> Option<Obstacle> {
        if let Some(span) = Cursor::find(chart).and_then(|cursor| cursor.culprit(self.layout)) {
            let why = "Making them for each value of this would take longer than the search does.";
            return Some(Obstacle::at(span, why));
        }
        let rules = &self.layout.level.rules;
        let trigger_of =
            |(class, _): (ClassId, _)| rules[self.layout.groups[class].class.kind].triggers.first();
        let mut met =
            chart.leaves.iter().filter_map(|leaf| chart.present(leaf).find_map(trigger_of));
        let why = "Making them for each way in which this can be set off would take longer than the search does.";
        let is_most = 2 * met.clone().count() > chart.leaves.len();
        met.next_back().filter(|_| is_most).map(|trigger| Obstacle::at(trigger.span, why))
    }

    pub fn bytes(&self) -> usize {
        self.surveyor.as_ref().map_or(0, |surveyor| 3 * surveyor.chart.bytes())
    }

    /// Does one small piece of work, unless the whole is forecast to take over `extra` units beyond the
    /// first. Says whether it did.
    pub fn advance(&mut self, extra: u64) -> Result<bool, Demand> {
        let Ok(surveyor) = &mut self.surveyor else { return Ok(false) };
        let (first, more) = match (surveyor.chart.omitted.any(), self.has_reserve) {
            // A toll or a reply needs bytecode in any case, so such tables save less.
            (true, _) => (self.first_work, extra / 2),
            // A lone piece comes to each place with few of a reserve's values, but each has its rows.
            (false, true) => (self.first_work, extra / 8),
            _ if has_several_on_a_middling_board(self.layout) => {
                (FIRST_WORK_OF_SEVERAL + self.work_to_compile, extra)
            }
            _ => (self.first_work + self.work_to_compile, extra),
        };
        if surveyor.is_done() || surveyor.forecast() > first.saturating_add(more) {
            return Ok(false);
        }
        match surveyor.advance() {
            Ok(()) => {}
            Err(Stop::Obstacle(obstacle)) => self.surveyor = Err(obstacle),
            Err(Stop::Cramped(demand)) => return Err(demand),
        }
        Ok(true)
    }

    /// Goes on for as long as [`Draft::advance`] does.
    pub fn advance_all(&mut self, extra: u64, watch: &mut Watch) -> Result<(), Trouble> {
        while self.advance(extra)? {
            watch.hold(self.bytes())?;
            watch.tick(Progress { states: 0, lower_bound: 0 })?;
        }
        Ok(())
    }

    pub fn finish(
        mut self,
        with_bounds: bool,
        watch: &mut Watch,
    ) -> Result<Result<Tables<'a>, Obstacle>, Trouble> {
        self.advance_all(u64::MAX, watch)?;
        let Self { layout, opening, demands, surveyor, .. } = self;
        Ok(surveyor.map(|it| Tables::build(layout, opening, demands, with_bounds, it.finish())))
    }
}

fn is_lone_slider(layout: &Layout, most_other_bits: usize) -> bool {
    LoneSlider::of(layout).is_some_and(|it| it.other_bits(layout) <= most_other_bits)
        && layout.level.board().cell_count() >= MANY_CELLS
}

fn has_several_on_a_middling_board(layout: &Layout) -> bool {
    layout.mover_count() > 1
        && (FEW_CELLS + 1..MANY_CELLS).contains(&layout.level.board().cell_count())
}
