//! Finds the meters that count moves, however that is written.

use super::Survey;
use crate::rules::{Expr, ExprKind, Id, MeterId, MeterSet, Move, Rules, Stmt, StmtKind, Value};

/// The meters to which every turn adds exactly 1, and nothing else adds anything.
pub fn move_counters(rules: &Rules) -> MeterSet {
    let statements: Vec<_> = Stmt::of_play(rules).collect();
    let may_end_early = statements.iter().any(|statement| matches!(statement.kind, StmtKind::Win));
    let counts = |&meter: &MeterId| {
        // What a block is sure to add, once for each statement that adds it.
        let sure = |block: &[Stmt]| -> Vec<Value> {
            let before_any_win = block.iter().take_while(|it| !may_end_early || it.is_quiet());
            before_any_win.filter_map(|statement| addition(statement, meter)?).collect()
        };
        let reply = if may_end_early { Vec::new() } else { sure(&rules.after_move.code) };
        let mut accounted = reply.len();
        let each_adds_one = rules.moves.iter().all(|rule| {
            let built_in = match meter {
                MeterId::TIME => rule.takes.constant(),
                _ => Some((meter == MeterId::MOVES).into()),
            };
            let own = sure(&rule.body);
            accounted += own.len();
            let total = |first| {
                own.iter().chain(&reply).try_fold(first, |sum: Value, &more| sum.checked_add(more))
            };
            built_in.and_then(total) == Some(1)
        });
        each_adds_one && accounted == statements.iter().filter_map(|it| addition(it, meter)).count()
    };
    (0..rules.meters.len()).map(MeterId::from_index).filter(counts).collect()
}

/// A later meter breaks no tie if it stays at 0, or counts moves as an earlier one does.
pub fn objectives(rules: &Rules, survey: &Survey) -> Vec<MeterId> {
    let mut kept = vec![rules.minimize[0]];
    for &meter in &rules.minimize[1..] {
        let grows =
            [MeterId::TIME, MeterId::MOVES].contains(&meter) || survey.advanced.contains(meter);
        let repeats = survey.counts_moves(meter) && kept.iter().any(|&it| survey.counts_moves(it));
        kept.extend((grows && !repeats).then_some(meter));
    }
    kept
}

pub fn has_free_turns(rules: &Rules, survey: &Survey) -> bool {
    let always_grows = |&meter: &MeterId| {
        survey.counts_moves(meter)
            || rules.moves.iter().all(|rule| least_gain(rule, meter, survey) > 0)
    };
    !survey.objectives.iter().any(always_grows)
}

/// A turn of a move is sure to add so much to a meter.
pub fn least_gain(rule: &Move, meter: MeterId, survey: &Survey) -> u64 {
    match meter {
        MeterId::TIME => least_of(&rule.takes).max(0) as u64,
        _ => (meter == MeterId::MOVES || survey.counts_moves(meter)).into(),
    }
}

fn least_of(cost: &Expr) -> Value {
    match &cost.kind {
        ExprKind::If { then, otherwise, .. } => least_of(then).min(least_of(otherwise)),
        ExprKind::Bind { body, .. } => least_of(body),
        _ => cost.constant().unwrap_or(0),
    }
}

/// If the statement adds to the meter: how much, if that is a constant.
fn addition(statement: &Stmt, to: MeterId) -> Option<Option<Value>> {
    match &statement.kind {
        StmtKind::Advance { meter, by } if *meter == to => Some(by.constant()),
        _ => None,
    }
}
