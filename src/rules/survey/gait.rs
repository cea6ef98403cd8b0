//! Finds how far one turn can take the piece that the goal is about, if it only ever steps.

use super::{Survey, pace};
use crate::diagnostic::Span;
use crate::rules::{
    Binary, Binding, Event, Expr, ExprKind, Id, KindId, KindSet, List, ListKind, LocalId, MeterId,
    Node, Point, Rules, Stmt, StmtKind, Target, TileId, TileSet, Unary, Variable,
};

/// A direction may be worked out from so many others, one from the next.
const MAX_DEPTH: usize = 6;
const MAX_WAYS: usize = 64;

#[derive(Clone, Debug)]
pub struct Gait {
    pub kind: KindId,
    /// The tiles on which it must be for a `win` to run, which may be before a turn's step.
    pub exits: TileSet,
    /// Every direction that it can step in.
    pub ways: Vec<Point>,
    /// The most steps in one turn, and the least that a turn with any adds to the first minimised meter.
    pub steps: u64,
    pub cost: u64,
    /// If that is 0, a move whose `takes` varies, and may yet be more at each cell.
    pub free: Option<Span>,
    /// The first move that steps at no cost, with no such hope.
    gratis: Option<Span>,
    /// Whether a turn takes at most one step, and adds that much even if it takes none.
    pub is_even: bool,
    /// Whether a turn may leave the piece where it is.
    pub may_rest: bool,
}

/// The rule that leaves a puzzle without a gait.
#[derive(Clone, Copy, Debug)]
pub enum Gaitless {
    Goal(Option<Span>),
    Motion(Span),
    Cost(Span),
}

impl Gait {
    pub fn of(rules: &Rules, survey: &Survey) -> Result<Self, Gaitless> {
        let gait = Self::at_any_cost(rules, survey)?;
        match gait.gratis {
            Some(span) => Err(Gaitless::Cost(span)),
            None => Ok(gait),
        }
    }

    /// The same, though a step may be known to cost nothing.
    pub fn at_any_cost(rules: &Rules, survey: &Survey) -> Result<Self, Gaitless> {
        let (kind, exits) = goal_kind(rules, survey)?;
        if let Some(span) = other_motion(rules, survey, kind) {
            return Err(Gaitless::Motion(span));
        }
        let mut gait = Self {
            kind,
            exits,
            ways: Vec::new(),
            steps: 1,
            cost: u64::MAX,
            free: None,
            gratis: None,
            is_even: false,
            may_rest: true,
        };
        let in_reply = gait.add_steps(rules, &[], &rules.after_move.code)?;
        for rule in &rules.moves {
            let steps = in_reply + gait.add_steps(rules, &rule.binder, &rule.body)?;
            if steps > 0 {
                let cost = pace::least_gain(rule, survey.objectives[0], survey);
                let varies =
                    survey.objectives[0] == MeterId::TIME && rule.takes.constant().is_none();
                gait.gratis = gait.gratis.or((cost == 0 && !varies).then_some(rule.span));
                gait.free = gait.free.or((cost == 0).then_some(rule.span));
                (gait.steps, gait.cost) = (gait.steps.max(steps), gait.cost.min(cost));
            }
        }
        gait.ways.sort_unstable();
        gait.ways.dedup();
        let costs_enough = |rule| pace::least_gain(rule, survey.objectives[0], survey) >= gait.cost;
        gait.is_even = gait.steps == 1 && rules.moves.iter().all(costs_enough);
        gait.may_rest = gait.ways.contains(&Point::STILL)
            || rules.moves.iter().any(|rule| !must_step(&rule.body, kind))
            || rules.triggers().any(|it| it.by.contains(kind) && it.may_cut_short());
        let is_modest = gait.ways.len() <= MAX_WAYS;
        is_modest.then_some(gait).ok_or(Gaitless::Motion(rules[kind].span))
    }

    /// The statements of a block that step its piece, however deep.
    pub fn steps_in<'b>(&self, block: &'b [Stmt]) -> impl Iterator<Item = &'b Stmt> + use<'b> {
        let kind = self.kind;
        Stmt::all_in(block).filter(move |it| drives(it, kind))
    }

    /// Takes in the ways of a frame's steps, and gives the most that one run of it can take.
    fn add_steps(
        &mut self,
        rules: &Rules,
        binder: &[Binding],
        body: &[Stmt],
    ) -> Result<u64, Gaitless> {
        let frame = Frame { rules, binder, statements: Stmt::all_in(body).collect() };
        for statement in self.steps_in(body) {
            let ways = match &statement.kind {
                StmtKind::Step { direction, .. } => frame.ways(direction, MAX_DEPTH),
                _ => None,
            };
            self.ways.extend(ways.ok_or(Gaitless::Motion(statement.span))?);
        }
        most_steps(body, self.kind)
    }
}

/// The one kind that every part of every goal is about, and the tiles on which a `win` can run.
fn goal_kind(rules: &Rules, survey: &Survey) -> Result<(KindId, TileSet), Gaitless> {
    let exits = exits(rules, survey);
    let is_stray = |node: &Node| match node {
        Node::Stmt(win @ Stmt { kind: StmtKind::Win, .. }) => {
            !exits.iter().any(|exit| std::ptr::eq(exit.win, *win))
        }
        _ => false,
    };
    if let Some(win) = Node::of_turns(rules).into_iter().flat_map(Node::descendants).find(is_stray)
    {
        return Err(Gaitless::Goal(Some(win.span())));
    }
    let parts = rules.win_when.iter().flat_map(|goal| goal.code.conjuncts());
    let parts = parts.map(|part| (Node::Expr(part).kinds_sought(), part.span));
    let mut parts = parts.chain(exits.iter().map(|exit| (exit.kinds, exit.win.span))).peekable();
    let first = parts.peek().and_then(|part| part.0.iter().next());
    if let Some((_, other)) = parts.find(|part| Some(part.0) != first.map(KindSet::of)) {
        return Err(Gaitless::Goal(Some(other)));
    }
    let tiles = exits.iter().fold(TileSet::EMPTY, |all, exit| all | exit.tiles);
    Ok((first.ok_or(Gaitless::Goal(None))?, tiles))
}

/// A `win` that asks only that a piece of some kinds be on one of some tiles.
struct Exit<'r> {
    win: &'r Stmt,
    kinds: KindSet,
    tiles: TileSet,
}

fn exits<'r>(rules: &'r Rules, survey: &Survey) -> Vec<Exit<'r>> {
    let win_in = |block: &'r [Stmt]| block.iter().find(|it| matches!(it.kind, StmtKind::Win));
    let movers = rules.kinds_where(|_| true).without(survey.fixtures);
    let mut exits = Vec::new();
    // Any tile may be a fence, and a piece that crosses one is not on it.
    for (index, tile) in rules.tiles.iter().enumerate().filter(|_| !rules.topology.fenced) {
        let tiles = TileSet::of(TileId::from_index(index));
        for trigger in tile.triggers.iter().filter(|it| it.event == Event::Enter) {
            let kinds = trigger.by & movers;
            exits.extend(win_in(&trigger.body.code).map(|win| Exit { win, kinds, tiles }));
        }
    }
    let under = |cells: &List| match &cells.kind {
        ListKind::CellsOf(pieces) if let ListKind::Pieces(kinds) = pieces.kind => Some(kinds),
        _ => None,
    };
    for statement in rules.moves.iter().flat_map(|it| &it.body).chain(&rules.after_move.code) {
        if let StmtKind::If { condition, then, .. } = &statement.kind
            && let Some(win) = win_in(then).filter(|_| then.len() == 1)
        {
            let place = match &condition.kind {
                ExprKind::Meets(a, b) => under(a).zip(b.tiles()).or(under(b).zip(a.tiles())),
                ExprKind::Contains { list, member } if matches!(&member.kind, ExprKind::Unary(Unary::CellOf, piece) if matches!(piece.kind, ExprKind::Only(_))) => {
                    Some(Node::Expr(member).kinds_sought()).zip(list.tiles())
                }
                _ => None,
            };
            exits.extend(place.map(|(kinds, tiles)| Exit { win, kinds, tiles }));
        }
    }
    exits
}

/// A trigger or a tile that may move or turn a piece of a kind, or else a way for one to come or go.
fn other_motion(rules: &Rules, survey: &Survey, kind: KindId) -> Option<Span> {
    let in_trigger = rules.triggers().find_map(|trigger| {
        Stmt::all_in(&trigger.body.code).find(|it| drives(it, kind)).or(trigger.steering(kind))
    });
    let turning = rules.tiles_and_outside().find(|tile| tile.turns.is_some());
    (in_trigger.map(|statement| statement.span))
        .or(turning.map(|tile| tile.span))
        .or((!survey.lasting.contains(kind)).then_some(rules[kind].span))
}

fn most_steps(block: &[Stmt], kind: KindId) -> Result<u64, Gaitless> {
    let of_statement = |statement: &Stmt| {
        let inner = statement.blocks().into_iter().map(|block| most_steps(block, kind));
        let inner = inner.collect::<Result<Vec<_>, _>>()?.into_iter().max().unwrap_or(0);
        match statement.kind {
            // A `try` that fails is undone before its other block runs.
            StmtKind::If { .. } | StmtKind::Try { .. } => Ok(inner),
            _ if inner > 0 => Err(Gaitless::Motion(statement.span)),
            _ => Ok(drives(statement, kind).into()),
        }
    };
    block.iter().map(of_statement).sum()
}

/// Whether every run of a block that does not fail steps the pieces of a kind.
fn must_step(block: &[Stmt], kind: KindId) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StmtKind::Step { pieces: List { kind: ListKind::Pieces(kinds), .. }, .. } => {
            kinds.contains(kind)
        }
        StmtKind::If { .. } | StmtKind::Try { .. } => {
            statement.blocks().into_iter().all(|block| must_step(block, kind))
        }
        _ => false,
    })
}

fn drives(statement: &Stmt, kind: KindId) -> bool {
    statement.driven().is_some_and(|kinds| kinds.contains(kind))
}

/// A move, or `after move`.
struct Frame<'r> {
    rules: &'r Rules,
    binder: &'r [Binding],
    statements: Vec<&'r Stmt>,
}

impl Frame<'_> {
    /// All the directions that an expression may give.
    fn ways(&self, direction: &Expr, depth: usize) -> Option<Vec<Point>> {
        let depth = depth.checked_sub(1)?;
        let scaled = |inner: &Expr, by: i64| {
            let scale = |way: Point| {
                let [floor, row, col] =
                    [way.floor(), way.row(), way.col()].map(|it| it.checked_mul(by));
                Point::checked(floor?, row?, col?)
            };
            self.ways(inner, depth)?.into_iter().map(scale).collect()
        };
        let of_type = |variable: &Variable| self.members(&variable.values.as_ref()?.code, depth);
        match &direction.kind {
            ExprKind::Const(way) => Some(vec![Point(*way)]),
            ExprKind::Local(local) => self.ways_of_local(*local, depth),
            ExprKind::Variable(id) => of_type(&self.rules[*id]),
            ExprKind::Field(field) if let [(kind, id)] = field.ids[..] => {
                of_type(&self.rules[kind].fields[id.index()])
            }
            ExprKind::Unary(Unary::Reverse, inner) => scaled(inner, -1),
            ExprKind::Binary(Binary::Scale, inner, by) => scaled(inner, by.constant()?),
            ExprKind::If { then, otherwise, .. } => {
                joined([then, otherwise].map(|it| self.ways(it, depth)))
            }
            _ => None,
        }
    }

    /// Whatever any statement gives it.
    fn ways_of_local(&self, local: LocalId, depth: usize) -> Option<Vec<Point>> {
        let (mut bindings, mut values) = (Vec::from_iter(self.binder), Vec::new());
        for statement in &self.statements {
            match &statement.kind {
                StmtKind::Choose(binder) | StmtKind::For { binder, .. } => bindings.extend(binder),
                StmtKind::Let { local: own, value }
                | StmtKind::Assign { target: Target::Local(own), value }
                    if *own == local =>
                {
                    values.push(value)
                }
                _ => {}
            }
        }
        let sets = bindings.into_iter().filter(|it| it.local == local).map(|it| &it.set);
        let chosen = sets.map(|set| self.members(set, depth));
        joined(chosen.chain(values.into_iter().map(|value| self.ways(value, depth))))
    }

    fn members(&self, set: &List, depth: usize) -> Option<Vec<Point>> {
        match &set.kind {
            ListKind::Set(ways) => joined(ways.iter().map(|way| self.ways(way, depth))),
            ListKind::Union(a, b) => joined([a, b].map(|it| self.members(it, depth))),
            ListKind::Difference(all, _) => self.members(all, depth),
            _ => None,
        }
    }
}

fn joined(parts: impl IntoIterator<Item = Option<Vec<Point>>>) -> Option<Vec<Point>> {
    parts.into_iter().try_fold(Vec::new(), |mut all, part| {
        all.extend(part?);
        (all.len() <= MAX_WAYS).then_some(all)
    })
}
