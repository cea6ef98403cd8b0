//! Finds the numbers whose type is far wider than their rules let them get, as where keys are counted
//! in `0..=1000000`. Tables list a move for each value of a type.
//!
//! A cap must never be too low: the bounds would take a door that needs more to be shut for good.

use super::counters::is_fixed;
use crate::rules::{
    Binary, Block, Comparison, Event, Expr, ExprKind, Form, Holder, Id, KindId, KindSet,
};
use crate::rules::{
    List, LocalId, Rules, Scalar, Stmt, StmtKind, Survey, TileId, Unary, Value, VarId, Variable,
};

/// A type that ends lower costs little as it is.
const HIGH: Value = 100;

/// A number gets no further from its first value, or from one of its limits, than all its changes take it.
#[derive(Clone, Debug)]
pub struct Cap {
    pub variable: VarId,
    /// The level settles them.
    pub limits: Vec<Expr>,
    pub increments: Vec<Increment>,
}

/// A `+=` or a `-=`.
#[derive(Clone, Debug)]
pub struct Increment {
    pub source: Source,
    pub sign: Value,
    /// The level settles it.
    pub amount: Expr,
}

/// How often a change can count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Endless,
    /// Once as a gain, since a limit is tested with it.
    Limit,
    /// Once for each, which is then used up.
    Tile(TileId),
    Kind(KindId),
}

pub fn find(rules: &Rules, survey: &Survey) -> Vec<Cap> {
    let holders = Holder::variables(rules, survey, KindSet::EMPTY).into_iter();
    holders.filter_map(|holder| cap_of(holder, rules, survey)).collect()
}

fn cap_of(holder: Holder, rules: &Rules, survey: &Survey) -> Option<Cap> {
    let Holder::Variable(variable) = holder else { return None };
    let Variable { form: Form::Single, element: Scalar::Int, values, .. } = &rules[variable] else {
        return None;
    };
    let high = values.as_ref()?.code.range()?.1.constant().filter(|&it| it >= HIGH)?;
    let cap = Cap { variable, limits: Vec::new(), increments: Vec::new() };
    let mut tracer = Tracer { cap, rules, survey };
    let tiles = (0..)
        .map(|it| Source::Tile(TileId::from_index(it)))
        .zip(rules.tiles.iter().map(|it| &it.triggers));
    let kinds = (0..)
        .map(|it| Source::Kind(KindId::from_index(it)))
        .zip(rules.kinds.iter().map(|it| &it.triggers));
    // Another piece could then enter a cell before the first has set off all its triggers.
    let may_nest = rules.triggers().any(|trigger| {
        trigger.event != Event::Bump
            && Stmt::all_in(&trigger.body.code).any(|it| it.driven().is_some())
    });
    for (owner, triggers) in tiles.chain(kinds) {
        for trigger in triggers {
            let owner = (trigger.event == Event::Enter && !may_nest).then_some(owner);
            tracer.trace(&trigger.body.code, owner, None)?;
        }
    }
    let others = (rules.moves.iter().map(|it| &it.body))
        .chain([&rules.start.code, &rules.after_move.code])
        .chain(rules.outside.triggers.iter().map(|it| &it.body.code));
    others.into_iter().try_for_each(|block| tracer.trace(block, None, None))?;
    let is_low = |limit: &Expr| limit.constant().is_none_or(|it| it < high / 2);
    // The layout itself narrows a number that only counts down.
    let is_countdown =
        |it: &Increment| it.source == Source::Endless && it.is_a_gain() == Some(false);
    Some(tracer.cap)
        .filter(|cap| !cap.increments.iter().all(is_countdown) && cap.limits.iter().all(is_low))
}

impl Increment {
    /// `None` if that depends on the level.
    fn is_a_gain(&self) -> Option<bool> {
        Some(self.amount.constant()?.signum() == self.sign)
    }
}

struct Tracer<'r> {
    cap: Cap,
    rules: &'r Rules,
    survey: &'r Survey,
}

impl Tracer<'_> {
    /// Fails if a block may raise the number without end. It may be in a trigger of an `owner`, and
    /// begin just after a test.
    fn trace(&mut self, block: &Block, owner: Option<Source>, test: Option<&Expr>) -> Option<()> {
        let may_stop = Stmt::all_in(block).any(|it| matches!(it.kind, StmtKind::Stop));
        let owner_used_up =
            owner.filter(|&it| !may_stop && block.iter().any(|own| self.uses_up(own, it)));
        for (index, statement) in block.iter().enumerate() {
            if let StmtKind::If { condition, then, otherwise } = &statement.kind {
                self.trace(then, owner, Some(condition))?;
                self.trace(otherwise, owner, None)?;
                continue;
            }
            statement.blocks().into_iter().try_for_each(|it| self.trace(it, None, None))?;
            let StmtKind::Assign { value, .. } = &statement.kind else { continue };
            if statement.assigned() != Some(self.cap.variable) {
                continue;
            }
            let (sign, amount) = match &value.kind {
                _ if is_fixed(value, self.survey) => {
                    self.cap.limits.push(value.clone());
                    continue;
                }
                ExprKind::Binary(Binary::Add, own, by) if self.is_it(own) => (1, by),
                ExprKind::Binary(Binary::Subtract, own, by) if self.is_it(own) => (-1, by),
                _ => return None,
            };
            let before = if index == 0 { test } else { required(&block[index - 1]) };
            let tests = before.into_iter().chain(block.get(index + 1).and_then(required));
            let limit = tests.flat_map(Expr::conjuncts).find_map(|it| self.limit_in(it));
            for amount in self.parts_of(amount)? {
                let mut increment = Increment { source: Source::Endless, sign, amount };
                match (owner_used_up, limit, increment.is_a_gain()) {
                    (Some(owner), ..) => increment.source = owner,
                    (None, Some(limit), None | Some(true)) => {
                        increment.source = Source::Limit;
                        self.cap.limits.push(limit.clone());
                    }
                    (None, None, Some(true)) => return None,
                    _ => {}
                }
                self.cap.increments.push(increment);
            }
        }
        Some(())
    }

    /// Fixed numbers whose sum an amount cannot pass, and whose common factors it has.
    fn parts_of(&self, amount: &Expr) -> Option<Vec<Expr>> {
        let constant = |value| Expr { kind: ExprKind::Const(value), span: amount.span };
        match amount.kind {
            ExprKind::Unary(Unary::Digit, _) => Some(vec![constant(1), constant(8)]),
            _ => is_fixed(amount, self.survey).then(|| vec![amount.clone()]),
        }
    }

    fn is_it(&self, number: &Expr) -> bool {
        Holder::Variable(self.cap.variable).is(number)
    }

    fn limit_in<'e>(&self, test: &'e Expr) -> Option<&'e Expr> {
        let ExprKind::Binary(
            Binary::Compare(Comparison::Less | Comparison::LessOrEqual),
            own,
            limit,
        ) = &test.kind
        else {
            return None;
        };
        (self.is_it(own) && is_fixed(limit, self.survey)).then_some(limit)
    }

    /// Whether a statement of a trigger does away with its owner, of which no more are ever made.
    fn uses_up(&self, statement: &Stmt, owner: Source) -> bool {
        let is_this = |it: &List| it.is_just(LocalId::THIS);
        match (&statement.kind, owner) {
            (StmtKind::SetTile { cells, .. }, Source::Tile(own)) => {
                let lays =
                    |it: &Stmt| matches!(it.kind, StmtKind::SetTile { tile, .. } if tile == own);
                is_this(cells) && !Stmt::of_play(self.rules).any(lays)
            }
            (StmtKind::Remove(pieces), Source::Kind(own)) => {
                let brings_back = |it: &Stmt| matches!(it.kind, StmtKind::Place { kinds, .. } if kinds.contains(own));
                is_this(pieces)
                    && !(self.rules[own].rigid || self.survey.added.contains(own))
                    && !Stmt::of_play(self.rules).any(brings_back)
            }
            _ => false,
        }
    }
}

fn required(statement: &Stmt) -> Option<&Expr> {
    if let StmtKind::Require(test) = &statement.kind { Some(test) } else { None }
}
