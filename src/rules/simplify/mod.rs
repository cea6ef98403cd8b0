//! Rewrites checked rules into a form with the same meaning that is cheaper to run.
//!
//! Different spellings of one rule end up alike, so that speed does not depend on wording.

mod aliases;
mod arithmetic;
mod asides;
mod belongings;
mod binders;
mod caps;
mod carrier;
mod confines;
mod coordinates;
mod counters;
mod counts;
mod covers;
mod culling;
mod deadlines;
mod estimates;
mod folds;
mod glides;
mod idioms;
mod idlers;
mod indexes;
mod limits;
mod locals;
mod losses;
mod marks;
mod memos;
mod movers;
mod nearest;
mod neighbourhoods;
mod parts;
mod passes;
mod paving;
mod pawns;
mod prelude;
mod projections;
mod quantifiers;
mod rays;
mod records;
mod resets;
mod roster;
mod scans;
mod scouts;
mod scratch;
mod spreads;
mod stand_in;
mod stopwatches;
mod strides;
mod swaps;
mod tails;
mod trails;
mod twins;
mod unread;
mod updates;
mod waits;
mod whereabouts;

pub use belongings::Belonging;
pub use caps::{Cap, Increment, Source};
pub use carrier::Position;
pub use confines::Confine;
pub use counters::Counter;
pub use culling::Culler;
pub use indexes::SplitIndex;
pub use paving::Paving;
pub use pawns::Pawn;
use stand_in::Miss;
pub use stand_in::{Rewrite, StandIn};
pub use stopwatches::Stopwatch;
pub use trails::Dig;

use super::survey::{is_old, reserves, toll};
use super::walk::NodeMut;
use super::{
    Binary, Binding, Block, Comparison, Episode, Expr, ExprKind, Frame, Gait, List, ListKind,
    LocalId, MemoId, Node, Reply, Rules, Scalar, StmtKind, Survey, Toll, Unary,
};
use crate::diagnostic::Span;

impl Rules {
    pub fn simplify(mut self) -> Self {
        let survey = self.normalise();
        self.survey = survey.clone();
        let (stand_in, culler) = (self.make_stand_in(&survey, None), Culler::new(&self));
        if stand_in.has(Rewrite::Spread) {
            spreads::fringes::narrow(&mut self, &survey);
        }
        (self.stand_in, self.culler) = (stand_in.into(), Some(culler.into()));
        self.specialise(survey)
    }

    /// Uses only the forms that the checker does. Gives the survey of the rules as they were.
    fn normalise(&mut self) -> Survey {
        aliases::resolve(self);
        let bodies = self.moves.iter_mut().map(|rule| &mut rule.body);
        bodies.chain([&mut self.after_move.code]).for_each(idioms::drop_needless_else);
        // A piece that wins as it steps off the board is still there when the losses are judged.
        let stays = self.outside.always_blocks() && self.outside.triggers.is_empty();
        let losses = self.lose_when.iter_mut().filter(|_| stays);
        let conditions = self.win_when.iter_mut().chain(losses);
        conditions.for_each(|it| idioms::meet_without_distance(&mut it.code));
        let (survey, rigid) = (Survey::of(self), self.kinds_where(|kind| kind.rigid));
        NodeMut::of_play(self).into_iter().for_each(|node| idioms::normalise(node, rigid));
        survey
    }

    fn specialise(mut self, mut survey: Survey) -> Self {
        let rigid = self.kinds_where(|kind| kind.rigid);
        survey.twins = twins::find(&self, &survey);
        NodeMut::of_play(&mut self).into_iter().for_each(updates::split);
        quantifiers::flatten(&mut self, &survey);
        nearest::merge(&mut self, &survey);
        // A toll must stay where it can be told from the choices.
        let toll = toll::lengths(&self, &survey);
        if !matches!(toll, Some(Ok(_))) {
            self.moves.iter_mut().for_each(|rule| idioms::hoist(rule, &survey));
        }
        idioms::lift_goal(&mut self, &mut survey);
        survey.acts_after_move = !only_judges(&self.after_move.code);
        self.win_when.iter_mut().for_each(|goal| counts::spell_out(goal, rigid, &survey));
        deadlines::mark(&mut self, &mut survey);
        waits::mark(&mut self, &mut survey);
        deadlines::unmark_early_ones(&mut self, &survey);
        // Only now is it settled which meter each rule reads.
        survey.reserves = reserves::find(&self, &survey);
        survey.gait = Some(Gait::of(&self, &survey));
        self.part_conditions(&mut survey);
        covers::insert_shortcuts(&mut self, rigid);
        movers::name_lone_pieces(&mut self, &survey);
        binders::narrow(&mut self, &mut survey);
        parts::find_company(&self, &mut survey);
        glides::insert(&mut self, &mut survey);
        // A test that was narrowed might pass over a fault that the loop would meet.
        idlers::guard(&mut self, &survey);
        if parts::are_worth_marking(&self, &survey) {
            parts::mark(&mut self);
            asides::set_apart(&mut self, &survey);
        }
        roster::mark(&mut self, &survey);
        NodeMut::of_play(&mut self).into_iter().for_each(|node| memos::insert(node, &mut survey));
        coordinates::relate(&mut self, &mut survey);
        survey.split_estimate = estimates::split(&self, &survey);
        self.survey = survey;
        self.survey.reply = Reply::of(&self);
        self.survey.episodes = Some(Episode::all_of(&self));
        self.survey.toll = match toll {
            // Later passes have put marks among its statements.
            Some(Ok(_)) => Toll::of(&self),
            Some(Err(as_written)) => Some(Err(as_written)),
            None => None,
        };
        self
    }

    /// Sets the conditions that judge a turn apart from those that judge a state. Neither a
    /// deadline that is fixed for the level nor a goal that counts late uses `old`.
    fn part_conditions(&mut self, survey: &mut Survey) {
        let looks_back = |it: &Frame<Expr>| Node::Expr(&it.code).descendants().any(is_old);
        self.win_when.sort_by_key(|goal| !looks_back(goal));
        self.lose_when.sort_by_key(looks_back);
        survey.turn_goals = self.win_when.iter().filter(|it| looks_back(it)).count();
        survey.turn_losses = self.lose_when.iter().filter(|it| looks_back(it)).count();
    }

    /// Makes the rules ready to run with no rewriting, to hold the rewritten ones against.
    #[cfg(test)]
    pub fn unsimplified(self) -> Self {
        Self { survey: Survey::of(&self), ..self }
    }
}

fn only_judges(block: &Block) -> bool {
    block.iter().all(|statement| match &statement.kind {
        StmtKind::If { then, otherwise, .. } => only_judges(then) && only_judges(otherwise),
        StmtKind::For { body, .. } => only_judges(body),
        StmtKind::Let { .. } | StmtKind::LetList { .. } => true,
        kind => matches!(kind, StmtKind::Require(_) | StmtKind::Lose),
    })
}

impl Survey {
    fn new_memo(&mut self) -> MemoId {
        self.memos += 1;
        MemoId(self.memos as u32 - 1)
    }
}

impl NodeMut<'_> {
    fn reborrow(&mut self) -> NodeMut<'_> {
        match self {
            Self::Expr(expr) => NodeMut::Expr(expr),
            Self::List(list) => NodeMut::List(list),
            Self::Stmt(statement) => NodeMut::Stmt(statement),
        }
    }

    fn shared(&self) -> Node<'_> {
        match self {
            Self::Expr(expr) => Node::Expr(expr),
            Self::List(list) => Node::List(list),
            Self::Stmt(statement) => Node::Stmt(statement),
        }
    }

    /// Visits every node from this one down, children first.
    fn visit(mut self, visit: &mut impl FnMut(NodeMut)) {
        self.reborrow().children().into_iter().for_each(|child| child.visit(visit));
        visit(self);
    }
}

impl Expr {
    /// Whether it is the cell of the piece that a local holds.
    fn is_cell_of(&self, piece: LocalId) -> bool {
        matches!(&self.kind, ExprKind::Unary(Unary::CellOf, own) if own.is_local(piece))
    }

    /// A condition that holds just where this one does not, if there is a plainer one than `not`.
    fn opposite(&self) -> Option<Self> {
        let kind = match &self.kind {
            ExprKind::Unary(Unary::Not, inner) => inner.kind.clone(),
            ExprKind::Binary(Binary::Compare(Comparison::Equal), a, b) => {
                ExprKind::Binary(Binary::Compare(Comparison::NotEqual), a.clone(), b.clone())
            }
            ExprKind::Binary(Binary::Compare(Comparison::NotEqual), a, b) => {
                ExprKind::Binary(Binary::Compare(Comparison::Equal), a.clone(), b.clone())
            }
            ExprKind::Or(a, b) => {
                let not = |it: &Self| Self {
                    kind: ExprKind::Unary(Unary::Not, it.clone().into()),
                    span: it.span,
                };
                let [a, b] = [a, b].map(|it| Box::new(it.opposite().unwrap_or_else(|| not(it))));
                ExprKind::And(a, b)
            }
            _ => return None,
        };
        Some(Self { kind, span: self.span })
    }

    /// Takes the expression out, for a caller that is about to replace it or its parent.
    fn take(&mut self) -> Box<Self> {
        Box::new(Self {
            kind: std::mem::replace(&mut self.kind, ExprKind::Const(0)),
            span: self.span,
        })
    }
}

impl Binding {
    /// Makes its `where` begin with a test.
    fn require_first(&mut self, test: Expr) {
        self.filter = Some(match self.filter.take() {
            Some(filter) => {
                Expr { span: filter.span, kind: ExprKind::And(test.into(), filter.into()) }
            }
            None => test,
        });
    }
}

impl List {
    fn take(&mut self) -> Box<Self> {
        Box::new(Self { kind: std::mem::replace(&mut self.kind, ListKind::Cells), ..*self })
    }

    fn just(local: LocalId, element: Scalar, span: Span) -> Self {
        Self {
            kind: ListKind::Set(vec![Expr { kind: ExprKind::Local(local), span }]),
            element,
            span,
        }
    }

    /// Of a set of pieces.
    fn cells(self) -> Self {
        Self { span: self.span, kind: ListKind::CellsOf(self.into()), element: Scalar::Cell }
    }

    /// Whether it is the cells of the piece that a local holds.
    fn is_cells_of(&self, piece: LocalId) -> bool {
        matches!(&self.kind, ListKind::CellsOf(pieces) if pieces.is_just(piece))
    }
}
