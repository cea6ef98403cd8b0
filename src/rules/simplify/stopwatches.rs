//! Reads the moves off their meter in place of a variable that counts them, such as fuel that is never
//! refilled. A limit on it can then be a deadline, which needs no state.
//!
//! The variable keeps its first value, from which its later ones are reckoned.

use super::counters::is_fixed;
use super::{deadlines, losses};
use crate::rules::{Binary, Block, Comparison, Expr, ExprKind, Form, Holder, KindSet, MeterId};
use crate::rules::{Node, Rules, Scalar, Stmt, StmtKind, Survey, Threshold, Unary, VarId};

#[derive(Clone, Debug)]
pub struct Stopwatch {
    pub variable: VarId,
    /// By how much each turn changes it. A level must make that positive.
    pub stride: Expr,
}

pub fn take_out(rules: &mut Rules, survey: &Survey) -> Vec<Stopwatch> {
    if !survey.counts_moves(rules.minimize[0]) || !survey.keeps_step(MeterId::MOVES) {
        return Vec::new();
    }
    let holders = Holder::variables(rules, survey, KindSet::EMPTY);
    let take_out = |holder| {
        let reckoner = Reckoner::of(holder, rules, survey)?;
        // A stored meter would be no better than the variable.
        let is_better = |new: &Rules| stored_bounds(new.clone()) <= stored_bounds(rules.clone());
        *rules = reckoner.replace_in(rules.clone()).filter(is_better)?;
        Some(Stopwatch { variable: reckoner.variable, stride: reckoner.stride })
    };
    holders.into_iter().filter_map(take_out).collect()
}

/// How many tests of a meter against a bound would not become deadlines.
fn stored_bounds(mut rules: Rules) -> usize {
    let mut survey = rules.normalise();
    losses::restate(&mut rules, &survey, &mut Vec::new());
    deadlines::mark(&mut rules, &mut survey);
    let nodes = Node::of_play(&rules).into_iter().flat_map(Node::descendants);
    nodes.filter_map(Node::threshold).filter(|test| !test.deadline).count()
}

struct Reckoner<'s> {
    variable: VarId,
    /// Whether each *tick* adds to it, or else takes away, and how much.
    rises: bool,
    stride: Expr,
    /// Whether that is in `after move`, or else once in each move.
    ticks_late: bool,
    survey: &'s Survey,
}

impl<'s> Reckoner<'s> {
    fn of(holder: Holder, rules: &Rules, survey: &'s Survey) -> Option<Self> {
        let Holder::Variable(variable) = holder else { return None };
        let declared = &rules[variable];
        (matches!(declared.form, Form::Single) && declared.element == Scalar::Int).then_some(())?;
        let ticks: Vec<_> =
            Stmt::of_play(rules).filter(|it| it.assigned() == Some(variable)).collect();
        let (rises, stride) = change_of(ticks.first()?, holder)?;
        let has_one =
            |block: &Block| block.iter().filter(|it| it.assigned() == Some(variable)).count() == 1;
        let ticks_late = has_one(&rules.after_move.code);
        let is_each_turn = match ticks_late {
            true => ticks.len() == 1,
            false => {
                ticks.len() == rules.moves.len() && rules.moves.iter().all(|it| has_one(&it.body))
            }
        };
        let is_alike = |tick: &&Stmt| {
            change_of(tick, holder).is_some_and(|it| it.0 == rises && it.1.is_same_as(stride))
        };
        (is_each_turn && is_fixed(stride, survey) && ticks.iter().all(is_alike)).then(|| Self {
            variable,
            rises,
            stride: stride.clone(),
            ticks_late,
            survey,
        })
    }

    /// `None` unless it is only compared with fixed numbers, and only to end or refuse a turn.
    fn replace_in(&self, mut rules: Rules) -> Option<Rules> {
        let holder = Holder::Variable(self.variable);
        let reads = |root| {
            Node::descendants(root).filter(|it| it.variable_read() == Some(self.variable)).count()
        };
        let mut left: usize =
            Node::of_play_with(&rules, self.survey.added).into_iter().map(reads).sum();
        // A loss is judged even after a `win` that has passed over the tick.
        let mut losses = Block::new();
        let may_be_stale = self.may_win_first(&rules);
        for loss in rules
            .lose_when
            .iter_mut()
            .filter(|it| holder.uses(vec![Node::Expr(&it.code)]).next().is_some())
        {
            if may_be_stale {
                // It stays too, to judge the start.
                losses.push(losing_if(self.threshold(&loss.code, true)?));
                left -= 1;
            } else {
                left -= self.restate(&mut loss.code, true);
            }
        }
        for goal in &mut rules.win_when {
            left -= self.restate(&mut goal.code, true);
        }
        // The meter has not yet grown either.
        for binding in rules.moves.iter_mut().flat_map(|rule| &mut rule.binder) {
            left -= binding.filter.as_mut().map_or(0, |filter| self.restate(filter, true));
        }
        let bodies = rules.moves.iter_mut().map(|it| (&mut it.body, false));
        for (block, mut has_ticked) in
            bodies.chain([(&mut rules.after_move.code, !self.ticks_late)])
        {
            for mut statement in std::mem::take(block) {
                if statement.assigned() == Some(self.variable) {
                    block.extend(losses.iter().cloned());
                    (has_ticked, left) = (true, left - 1);
                    continue;
                }
                left -= test_of(&mut statement).map_or(0, |test| self.restate(test, has_ticked));
                block.push(statement);
            }
        }
        (left == 0).then_some(rules)
    }

    fn may_win_first(&self, rules: &Rules) -> bool {
        let ticks_first = |body: &Block| {
            body.iter()
                .take_while(|it| it.is_quiet())
                .any(|it| it.assigned() == Some(self.variable))
        };
        Stmt::of_play(rules).any(|it| matches!(it.kind, StmtKind::Win))
            && !rules.moves.iter().all(|it| ticks_first(&it.body))
    }

    /// Gives the number of comparisons that it has restated.
    fn restate(&self, test: &mut Expr, has_ticked: bool) -> usize {
        if let Some(threshold) = self.threshold(test, has_ticked) {
            *test = threshold;
            return 1;
        }
        match &mut test.kind {
            ExprKind::Unary(Unary::Not, inner) => self.restate(inner, has_ticked),
            ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                self.restate(a, has_ticked) + self.restate(b, has_ticked)
            }
            _ => 0,
        }
    }

    /// What a comparison says of the meter, which is a move ahead until the turn's tick.
    fn threshold(&self, test: &Expr, has_ticked: bool) -> Option<Expr> {
        let ExprKind::Binary(Binary::Compare(comparison), a, b) = &test.kind else { return None };
        let (comparison, sum, limit) = match is_fixed(b, self.survey) {
            true => (*comparison, a, b),
            false => is_fixed(a, self.survey).then_some((comparison.mirrored(), b, a))?,
        };
        // The sum then gives its own first value, as the variable does.
        let holder = Holder::Variable(self.variable);
        (holder.is(sum) || offset_of(sum, holder).is_some_and(|it| is_fixed(it.1, self.survey)))
            .then_some(())?;
        let comparison = if self.rises { comparison } else { comparison.mirrored() };
        let new = |kind| Box::new(Expr { kind, span: test.span });
        let binary = |operator, a, b| new(ExprKind::Binary(operator, a, b));
        let (far, near) = if self.rises { (limit, sum) } else { (sum, limit) };
        let gap = binary(Binary::Subtract, far.clone(), near.clone());
        let stride = Box::new(self.stride.clone());
        let negated = |number| new(ExprKind::Unary(Unary::Negate, number));
        let ticks = match comparison {
            _ if self.stride.constant() == Some(1) => gap,
            Comparison::Greater | Comparison::LessOrEqual => binary(Binary::Divide, gap, stride),
            Comparison::Less | Comparison::GreaterOrEqual => {
                negated(binary(Binary::Divide, negated(gap), stride))
            }
            Comparison::Equal | Comparison::NotEqual => return None,
        };
        let bound = binary(Binary::Add, ticks, new(ExprKind::Const((!has_ticked).into())));
        Some(Threshold::of_meter(MeterId::MOVES, comparison, *bound))
    }
}

fn change_of(tick: &Stmt, holder: Holder) -> Option<(bool, &Expr)> {
    let StmtKind::Assign { value, .. } = &tick.kind else { return None };
    offset_of(value, holder)
}

/// Whether it adds to the variable or else takes from it, and how much. `None` if it does neither.
fn offset_of(sum: &Expr, holder: Holder) -> Option<(bool, &Expr)> {
    match &sum.kind {
        ExprKind::Binary(Binary::Add, a, b) if holder.is(b) => Some((true, a)),
        ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), a, b) if holder.is(a) => {
            Some((*operator == Binary::Add, b))
        }
        _ => None,
    }
}

/// That of a statement which can only refuse the turn or lose.
fn test_of(statement: &mut Stmt) -> Option<&mut Expr> {
    match &mut statement.kind {
        StmtKind::Require(test) => Some(test),
        StmtKind::If { condition, then, otherwise } => {
            matches!((&then[..], &otherwise[..]), ([Stmt { kind: StmtKind::Lose, .. }], []))
                .then_some(condition)
        }
        _ => None,
    }
}

fn losing_if(condition: Expr) -> Stmt {
    let span = condition.span;
    let then = vec![Stmt { kind: StmtKind::Lose, span }];
    Stmt { kind: StmtKind::If { condition, then, otherwise: Block::new() }, span }
}
