//! The order of a turn: the move, the world's reply, then the verdict.

use super::{Change, Fault, Halt, Machine, Observer, Owner, Run};
use crate::diagnostic::Span;
use crate::rules::{Block, Expr, Frame, Id, MeterId, MoveId, Point, Stmt, StmtKind, Value};

/// How the statements of a turn ended, before `lose when` and `win when` are looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Illegal,
    Open,
    Won,
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Playing,
    Won,
    Lost,
}

/// Why a move is not legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The `step` at `span` met something at a cell or fence.
    Blocked { span: Span, by: Owner, at: Point },
    /// A `require` or a `where` does not hold.
    Unmet(Span),
    /// There is nothing to choose in this set.
    Unavailable(Span),
}

impl Refusal {
    /// The rule that refuses.
    pub fn span(self) -> Span {
        match self {
            Self::Blocked { span, .. } | Self::Unmet(span) | Self::Unavailable(span) => span,
        }
    }
}

impl<'a, O: Observer> Machine<'a, O> {
    /// Runs `start` with the script's choices.
    pub fn attempt_start(&mut self) -> Run<Ending> {
        self.script.restart();
        ending(self.run_frame(&self.rules.start))
    }

    /// Runs a move and `after move` with the script's choices, leaving the changes on the trail.
    #[inline]
    pub fn attempt(&mut self, id: MoveId) -> Run<Ending> {
        let rule = &self.rules[id];
        self.script.restart();
        let ran = self.in_frame(rule.locals, &[], |machine| {
            machine.spend(1, rule.span)?;
            machine.choose(&rule.binder)?;
            let takes = machine.eval(&rule.takes)?;
            machine.advance(MeterId::TIME, takes, rule.takes.span)?;
            machine.advance(MeterId::MOVES, 1, rule.span)?;
            let body = &rule.body[machine.observer.prepaid(id)..];
            match body.split_last() {
                // Such a test often goes through much of the state, only to forbid standing still.
                Some((last @ Stmt { kind: StmtKind::Require(_), .. }, rest))
                    if machine.observer.ignores_idle_turns() =>
                {
                    machine.run(rest)?;
                    machine.require_change()?;
                    machine.run(std::slice::from_ref(last))
                }
                _ => machine.run(body),
            }
        });
        ending(ran.and_then(|()| {
            if self.rules.survey.old.is_some() && self.observer.ignores_idle_turns() {
                self.require_change()?;
            }
            if self.observer.replying() { self.run_frame(&self.rules.after_move) } else { Ok(()) }
        }))
    }

    /// Runs only some statements of `after move`, which share no local with the others.
    pub fn attempt_reply(&mut self, statements: &'a [Stmt]) -> Run<Ending> {
        ending(self.in_frame(self.rules.after_move.locals, &[], |machine| machine.run(statements)))
    }

    fn require_change(&mut self) -> Run<()> {
        if self.unchanged_since(0) { Err(Halt::Fail) } else { Ok(()) }
    }

    /// The same, and then the conditions that use `old`, which leaves only the state to be judged.
    #[inline]
    pub fn attempt_and_look_back(&mut self, id: MoveId) -> Run<Ending> {
        let ending = self.attempt(id)?;
        self.look_back(ending)
    }

    /// Only the conditions.
    #[inline]
    pub fn look_back(&mut self, ending: Ending) -> Run<Ending> {
        let conditions = self.rules.turn_conditions();
        if conditions.is_empty() || ending == Ending::Illegal {
            return Ok(ending);
        }
        let outcome = match self.verdict(ending, conditions.losses, conditions.goals) {
            // An earlier `lose when` may hold, so that the fault is never met.
            Err(Halt::Fault) => self.judge(ending),
            outcome => outcome,
        };
        Ok(match outcome? {
            Outcome::Playing => Ending::Open,
            Outcome::Won => Ending::Won,
            Outcome::Lost => Ending::Lost,
        })
    }

    /// Runs a move, or else `start`, and judges it. Gives `None` if it is illegal.
    pub fn take_turn(&mut self, rule: Option<MoveId>) -> Run<Option<Outcome>> {
        let ending = match rule {
            Some(id) => self.attempt(id)?,
            None => self.attempt_start()?,
        };
        match (ending, rule) {
            (Ending::Illegal, _) => Ok(None),
            (ending, Some(_)) => self.judge(ending).map(Some),
            (ending, None) => self.judge_start(ending).map(Some),
        }
    }

    /// Makes only the first choices of a move, and says whether there were any to make. It does not
    /// look at the `where` of the last.
    pub fn bind(&mut self, id: MoveId, choices: usize) -> Run<bool> {
        let rule = &self.rules[id];
        self.script.restart();
        self.in_frame(rule.locals, &[], |machine| {
            machine.spend(1, rule.span)?;
            match rule.binder[..choices].iter().try_for_each(|binding| machine.pick(binding, &[])) {
                Err(Halt::Fail) => Ok(false),
                picked => picked.map(|()| true),
            }
        })
    }

    /// Why the latest attempt was illegal.
    pub fn refusal(&self) -> Refusal {
        self.refusal
    }

    /// The verdict on a legal turn.
    pub fn judge(&mut self, ending: Ending) -> Run<Outcome> {
        self.verdict(ending, &self.rules.lose_when, &self.rules.win_when)
    }

    /// The verdict on what `start` made. No move has begun, so `old` sees the state as it is.
    pub fn judge_start(&mut self, ending: Ending) -> Run<Outcome> {
        self.looking_back = true;
        let outcome =
            self.verdict(ending, &self.rules.lose_when, self.rules.goals_from_the_start());
        self.looking_back = false;
        outcome
    }

    /// The verdict on a state by some of the `lose when` conditions, and by the goals that
    /// do not use `old` if it `may_win`. The caller knows that the other conditions do not hold.
    #[inline]
    pub fn judge_state(&mut self, lose_when: &'a [Frame<Expr>], may_win: bool) -> Run<Outcome> {
        self.verdict(
            Ending::Open,
            lose_when,
            if may_win { self.rules.state_conditions().goals } else { &[] },
        )
    }

    #[inline]
    fn verdict(
        &mut self,
        ending: Ending,
        lose_when: &'a [Frame<Expr>],
        win_when: &'a [Frame<Expr>],
    ) -> Run<Outcome> {
        Ok(if ending == Ending::Lost || self.any_holds(lose_when)? {
            Outcome::Lost
        } else if ending == Ending::Won || self.is_won(win_when)? {
            Outcome::Won
        } else {
            Outcome::Playing
        })
    }

    /// A goal that counts late was written as a `win`, which passes over a fault in any other goal.
    #[inline]
    fn is_won(&mut self, goals: &'a [Frame<Expr>]) -> Run<bool> {
        let won = self.any_holds(goals);
        if won != Err(Halt::Fault) {
            return won;
        }
        let late = &self.rules.win_when[self.rules.goals_from_the_start().len()..];
        if !self.looking_back && self.any_holds(late)? { Ok(true) } else { won }
    }

    #[inline]
    pub fn any_holds(&mut self, conditions: &'a [Frame<Expr>]) -> Run<bool> {
        for condition in conditions {
            self.observer.afresh();
            if self.evaluate(condition, &[])? != 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    pub(super) fn run_frame(&mut self, block: &'a Frame<Block>) -> Run<()> {
        if block.code.is_empty() {
            return Ok(());
        }
        self.in_frame(block.locals, &[], |machine| machine.run(&block.code))
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, meter: MeterId, by: Value, span: Span) -> Run<()> {
        if by < 0 {
            return self.raise(span, Fault::NegativeCost(by));
        }
        match self.state.meters[meter.index()].checked_add(by) {
            Some(total) if total < Value::MAX => self.change(Change::Meter(meter, total)),
            _ => return self.raise(span, Fault::Overflow),
        }
        Ok(())
    }
}

#[inline]
fn ending(ran: Run<()>) -> Run<Ending> {
    match ran {
        Ok(()) | Err(Halt::Stop) => Ok(Ending::Open),
        Err(Halt::Fail) => Ok(Ending::Illegal),
        Err(Halt::Win) => Ok(Ending::Won),
        Err(Halt::Lose) => Ok(Ending::Lost),
        Err(halt) => Err(halt),
    }
}
