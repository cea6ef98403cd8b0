//! Works out for one level the narrower types that a stand-in gives some variables.

use crate::compile::common_period;
use crate::eval::{Machine, Plain};
use crate::rules::{Cap, Counter, Holder, Id, Source, SplitIndex, TileSet, Value};
use crate::world::{Board, Domain, Domains, Level, State};

/// A number of so few values may well be meant never to run out of them.
const FEW_VALUES: u64 = 256;
/// On a larger board even a short search of the real rules may take far longer than the stand-in's.
const FEW_CELLS: usize = 1 << 10;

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

/// Ends a number's type at the most that it can come to from any of some states.
pub fn cap<'s>(
    cap: &Cap,
    level: &Level,
    domains: &mut Domains,
    states: impl Iterator<Item = &'s State>,
) {
    if let Domain::Range(low, high) = &mut domains.variables[cap.variable.index()] {
        let most = states.map(|state| highest(cap, level, state));
        *high = most.fold(low.saturating_add(1), Value::max).min(*high);
    }
}

/// A machine for the fixed numbers of a stand-in, whose state may have more variables than the level's.
fn reckoner<'a>(level: &'a Level, state: &State) -> Machine<'a, Plain> {
    let mut machine = Machine::new(level, Plain::default());
    machine.state.variables.clone_from(&state.variables);
    machine
}

/// The most that a number can come to from a state on.
fn highest<'a>(cap: &'a Cap, level: &'a Level, state: &State) -> Value {
    let mut machine = reckoner(level, state);
    let limits = cap.limits.iter().map(|it| machine.evaluate_in(0, &[], it).unwrap_or(Value::MAX));
    let first = limits.fold(state.variables[cap.variable.index()][0], Value::max);
    cap.gains.iter().fold(first, |most, &(source, gain)| {
        let times = match source {
            Source::Limit => 1,
            Source::Tile(tile) => state.terrain.sites_among(TileSet::of(tile)).count(),
            Source::Kind(kind) => state.pieces.iter().filter(|it| it.kind == kind).count(),
        };
        most.saturating_add(gain.saturating_mul(times as Value))
    })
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
