//! Works out for one level the narrower types that a stand-in gives some variables.

use crate::compile::{common_factor, common_period};
use crate::eval::{Machine, Plain};
use crate::rules::{
    Cap, Counter, Holder, Id, Increment, Source, SplitIndex, Stopwatch, TileSet, Value,
};
use crate::world::{Board, Domain, Domains, Level, State};

/// A number of so few values may well be meant never to run out of them.
const FEW_VALUES: u64 = 256;
/// On a larger board even a short search of the real rules may take far longer than the stand-in's.
const FEW_CELLS: usize = 1 << 10;
/// Tables list no move for more values than this, so a longer list would gain nothing on a range.
const MAX_LISTED: u64 = 256;

/// Whether the real rules are worth a short search for a fault in one of some variables.
pub fn may_run_out(unchecked: &[Holder], domains: &Domains, board: &Board) -> bool {
    let has_few_values = |&holder: &Holder| match holder {
        Holder::Variable(id) => domains.variables[id.index()].len() <= FEW_VALUES,
        Holder::Field(kind, id) => domains.fields[kind.index()][id.index()].len() <= FEW_VALUES,
        Holder::Meter(_) => false,
    };
    board.cell_count() <= FEW_CELLS && unchecked.iter().any(has_few_values)
}

/// Keeps only a counter's remainder, and adds its period. `None` unless that leaves it fewer values.
pub fn wrap(
    counter: &Counter,
    level: &Level,
    domains: &mut Domains,
    (initial, from): (&mut State, Option<&mut State>),
) -> Option<()> {
    let (index, period) = (counter.variable.index(), period_of(counter, level, initial)?);
    (domains.variables[index].len() > period as u64).then_some(())?;
    domains.variables[index] = Domain::Range(0, period - 1);
    domains.variables.push(Domain::Range(period, period));
    for State { variables, .. } in from.into_iter().chain([initial]) {
        variables[index][0] = variables[index][0].rem_euclid(period);
        variables.push(vec![period]);
    }
    Some(())
}

/// Gives a stopwatch its first value, however far play has got. `None` unless its stride is positive.
pub fn rewind(
    Stopwatch { variable, stride }: &Stopwatch,
    level: &Level,
    (initial, from): (&State, Option<&mut State>),
) -> Option<()> {
    reckoner(level, initial).evaluate_in(0, &[], stride).ok().filter(|&stride| stride > 0)?;
    let first = &initial.variables[variable.index()];
    from.into_iter().for_each(|from| from.variables[variable.index()].clone_from(first));
    Some(())
}

/// Leaves in a number's type only the values that it can come to from a state. With a fault in one of
/// the cap's own numbers, nothing is known.
pub fn cap(cap: &Cap, level: &Level, domains: &mut Domains, state: &State) -> Option<()> {
    let domain = &mut domains.variables[cap.variable.index()];
    let Domain::Range(low, high) = *domain else { return None };
    let mut machine = reckoner(level, state);
    let first = state.variables[cap.variable.index()][0];
    let (mut least, mut most, mut stride) = (first, first, 0);
    for limit in &cap.limits {
        let limit = machine.evaluate_in(0, &[], limit).ok()?;
        (least, most) = (least.min(limit), most.max(limit));
        stride = common_factor(stride, limit.abs_diff(first));
    }
    for Increment { source, sign, amount } in &cap.increments {
        let by = machine.evaluate_in(0, &[], amount).ok()?.checked_mul(*sign)?;
        let times = match *source {
            Source::Limit if by > 0 => Some(1),
            Source::Endless | Source::Limit => None,
            Source::Tile(tile) => Some(state.terrain.sites_among(TileSet::of(tile)).count()),
            Source::Kind(kind) => Some(state.pieces.iter().filter(|it| it.kind == kind).count()),
        };
        let total = times.and_then(|times| by.checked_mul(times as Value));
        match by.signum() {
            1 => most = total.map_or(high, |total| most.saturating_add(total)),
            -1 => least = total.map_or(low, |total| least.saturating_add(total)),
            _ => {}
        }
        // Any other number may be a reserve, which must be a range.
        let is_tally = matches!(source, Source::Tile(_) | Source::Kind(_));
        stride = common_factor(stride, if is_tally { by.unsigned_abs() } else { 1 });
    }
    let least = least.clamp(low, high);
    let most = most.max(least.saturating_add(1)).min(high);
    *domain = Domain::Range(least.min(most.saturating_sub(1)).max(low), most);
    if stride > 1 && stride < domain.len() && domain.len() / stride < MAX_LISTED {
        let lowest = first.wrapping_sub_unsigned(first.abs_diff(least) / stride * stride);
        *domain = Domain::Listed((lowest..=most).step_by(stride as usize).collect());
    }
    Some(())
}

/// A machine for the fixed numbers of a stand-in, whose state may have more variables than the level's.
fn reckoner<'a>(level: &'a Level, state: &State) -> Machine<'a, Plain> {
    let mut machine = Machine::new(level, Plain::default());
    machine.state.variables.clone_from(&state.variables);
    machine
}

/// The least number by which a counter can change unseen, if there is one.
fn period_of(counter: &Counter, level: &Level, initial: &State) -> Option<Value> {
    let mut machine = reckoner(level, initial);
    let common = counter.periods.iter().try_fold(1, |common, factors| {
        let period = factors.iter().try_fold(1_u64, |product, factor| {
            product.checked_mul(machine.evaluate_in(0, &[], factor).ok()?.unsigned_abs())
        });
        common_period(common, period.filter(|&it| it > 0)?)
    });
    common?.try_into().ok()
}

/// Some cells, and all that may ever hold one of some tiles. Where those are most, any is as good.
pub fn confined(level: &Level, tiles: TileSet, first: impl Iterator<Item = Value>) -> Domain {
    let (board, sources) = (level.board(), level.rules.survey.sources_of(tiles));
    let cells = level.initial.terrain.cells_among(sources).map(|cell| cell.0);
    let listed = Domain::listed(cells.chain(first).collect());
    if 2 * listed.len() <= board.cell_count() as u64 { listed } else { Domain::Cells(*board) }
}

/// `None` unless the variable's type has just one value for each cell.
pub fn split<'s>(
    SplitIndex { variable, first }: SplitIndex,
    board: &Board,
    domains: &mut Domains,
    states: impl Iterator<Item = &'s mut State>,
) -> Option<()> {
    let (rows, cols) = (board.rows as Value, board.cols as Value);
    let domain = &mut domains.variables[variable.index()];
    (*domain == Domain::Range(first, first + rows * cols - 1)).then_some(())?;
    *domain = Domain::Range(0, rows - 1);
    domains.variables.push(Domain::Range(0, cols - 1));
    for State { variables, .. } in states {
        let index = variables[variable.index()][0] - first;
        variables[variable.index()][0] = index / cols;
        variables.push(vec![index % cols]);
    }
    Some(())
}
