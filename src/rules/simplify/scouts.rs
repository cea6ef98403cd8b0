//! Takes a piece along where a `while` sends only a *scout*: a local, or a row and a column, that begins
//! at the piece and to which that is then `place`d. Only a loop that moves a piece can [glide](super::glides).

use super::carrier::{Carrier, Position, Slot};
use super::passes::{Setting, Stepper};
use crate::diagnostic::Span;
use crate::rules::survey::is_old;
use crate::rules::walk::NodeMut;
use crate::rules::{Axis, Block, Expr, ExprKind, KindSet, LocalId, Node, Rules, Stmt, StmtKind};
use crate::rules::{Survey, Target, TileId, Unary};

/// Gives the `place` of each move that it has rewritten.
pub fn recall(rules: &mut Rules, survey: &Survey) -> Vec<Span> {
    // A `lose when` counts even after a `win`, which may leave the piece behind.
    let losses = rules.lose_when.iter().map(|it| Node::Expr(&it.code));
    let (watched, is_flat) = (seen_by(losses), rules.topology.is_flat());
    let (setting, mut placings) = (Setting::of(rules, survey), Vec::new());
    for body in rules.moves.iter_mut().map(|rule| &mut rule.body).filter(|_| survey.held.is_empty())
    {
        let rewritten = (0..body.len()).find_map(|end| {
            let block = taken_along(body, end, (watched, is_flat))?;
            glides(&block, &setting).then_some((block, body[end].span))
        });
        if let Some((block, span)) = rewritten {
            *body = block;
            placings.push(span);
        }
    }
    placings
}

/// The kinds of which some code could tell where a piece is.
fn seen_by<'n>(roots: impl Iterator<Item = Node<'n>>) -> KindSet {
    let sees_all = |node: Node| match node {
        Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. }) => true,
        // The variables of a new piece may start from anything.
        Node::Stmt(Stmt { kind: StmtKind::Add { .. }, .. }) => true,
        Node::Stmt(statement) => statement.driven().is_some(),
        _ => is_old(node),
    };
    let seen = |root: Node| {
        if root.descendants().any(sees_all) { KindSet::ALL } else { root.kinds_sought() }
    };
    roots.map(seen).fold(KindSet::EMPTY, |all, kinds| all | kinds)
}

/// The body with no scout, if the statement at `end` places a piece where one has got to.
fn taken_along(body: &Block, end: usize, (watched, is_flat): (KindSet, bool)) -> Option<Block> {
    let StmtKind::Place { piece, kinds, at } = &body[end].kind else { return None };
    let local = |it: &Expr| if let ExprKind::Local(local) = it.kind { Some(local) } else { None };
    let slot = |local| (Slot::Local(local), 0);
    let (scouts, slots) = match &at.kind {
        ExprKind::Cell(numbers) if is_flat => {
            let (row, col) = (local(&numbers[1])?, local(&numbers[2])?);
            (
                vec![(row, Some(Axis::Row)), (col, Some(Axis::Col))],
                Position::Numbers([slot(row), slot(col)]),
            )
        }
        _ => (vec![(local(at)?, None)], Position::Cell(Slot::Local(local(at)?))),
    };
    let lets = scouts
        .iter()
        .map(|&(scout, axis)| body.iter().position(|it| begins_at(it, scout, piece, axis)));
    let lets: Vec<_> = lets.collect::<Option<_>>()?;
    let (first, scouts) = (*lets.iter().min()?, Vec::from_iter(scouts.into_iter().map(|it| it.0)));
    let between =
        (first..end).filter(|index| !lets.contains(index)).map(|index| body[index].clone());
    let mut between: Block = between.collect();

    // Any other piece in a local could be the same one.
    let uses_piece = |node| {
        matches!(node, Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellOf, _), .. }))
            || local(piece).is_some_and(|it| node.local_used() == Some(it))
    };
    let nodes = || Node::of_block(&between).into_iter().flat_map(Node::descendants);
    let wins = Stmt::all_in(&between).any(|it| matches!(it.kind, StmtKind::Win));
    let seen =
        seen_by(Node::of_block(&between).into_iter()) | if wins { watched } else { KindSet::EMPTY };
    let is_used_later = body[end + 1..].iter().any(|it| Node::Stmt(it).uses_any(&scouts));
    ((seen & *kinds).is_empty() && !nodes().any(uses_piece) && !is_used_later).then_some(())?;

    look_before_leaping(&mut between, &scouts);
    let carrier = Carrier { piece: piece.kind.clone(), kinds: *kinds, slots };
    carrier.replace_assignments(&mut between);
    NodeMut::of_block(&mut between).into_iter().for_each(|root| carrier.replace_reads(root));
    Some([&body[..first], &between, &body[end + 1..]].concat())
}

/// Makes `c = e; require c in cells` into `require e in cells; c = e`, since a scout may leave the board
/// for a moment and a piece may not. The same goes for an `if` that only loses.
fn look_before_leaping(block: &mut Block, scouts: &[LocalId]) {
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|it| look_before_leaping(it, scouts));
    for index in 1..block.len() {
        for later in (1..=index).rev().take(scouts.len()) {
            let [leap, look] = &mut block[later - 1..=later] else { break };
            let StmtKind::Assign { target: Target::Local(scout), value } = &leap.kind else {
                break;
            };
            let test = match &mut look.kind {
                StmtKind::Require(test) => test,
                StmtKind::If { condition, then, otherwise }
                    if matches!(
                        (&then[..], &otherwise[..]),
                        ([Stmt { kind: StmtKind::Lose, .. }], [])
                    ) =>
                {
                    condition
                }
                _ => break,
            };
            // A copy must bind no local a second time.
            let binds = Node::Expr(value).descendants().any(|it| !it.bound_locals().is_empty());
            if binds || !scouts.contains(scout) {
                break;
            }
            NodeMut::Expr(test).visit(&mut |node| match node {
                NodeMut::Expr(read) if read.is_local(*scout) => *read = value.clone(),
                _ => {}
            });
            block.swap(later - 1, later);
        }
    }
}

/// Whether it is `let scout = piece.cell`, or the same of one coordinate.
fn begins_at(statement: &Stmt, scout: LocalId, piece: &Expr, axis: Option<Axis>) -> bool {
    let StmtKind::Let { local, value } = &statement.kind else { return false };
    let cell = match (&value.kind, axis) {
        (ExprKind::Unary(Unary::Coordinate(own), cell), Some(axis)) if *own == axis => cell,
        (_, Some(_)) => return false,
        (_, None) => value,
    };
    *local == scout
        && matches!(&cell.kind, ExprKind::Unary(Unary::CellOf, own) if own.is_same_as(piece))
}

/// Whether some loop only steps a piece over plain ground. Any other would gain nothing, and might take
/// it off the board.
fn glides(block: &Block, setting: &Setting) -> bool {
    block.iter().any(|statement| {
        let StmtKind::While { condition, body } = &statement.kind else { return false };
        let ground = (TileId::GROUND, TileId::GROUND);
        Stepper::of(body).is_some_and(|it| it.only_steps(condition, body, setting, ground))
    })
}
