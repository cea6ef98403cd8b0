//! Leaves out a fire or a flood that takes over the adjacent cells in each turn, whatever the player does.
//!
//! After so many turns it holds just the cells within that distance of where it began. So a test of a
//! cell's tile compares `moves` with a `distance` instead, and the terrain never changes.

pub mod fringes;
mod pattern;
mod reckoner;

use super::{Miss, Rewrite};
use crate::diagnostic::Span;
use crate::rules::walk::NodeMut;
use crate::rules::{
    Block, Event, Expr, ExprKind, Id, MeterId, Node, Rules, Stmt, StmtKind, Survey, TileId,
};
use pattern::Spread;
use reckoner::{Moment, Reckoner};

/// Gives the statement that it has left out. A level must have just one piece.
pub fn take_out(rules: &mut Rules, survey: &Survey, misses: &mut Vec<Miss>) -> Option<Span> {
    let (spread, span, places) = find(rules, survey)?;
    let mut reckoned = rules.clone();
    let remnant = Reckoner { spread: &spread, span, moment: Moment::After }.remnant();
    let holders = blocks_mut(&mut reckoned).zip(&places).filter(|it| it.1.holds_spread);
    holders.for_each(|(block, it)| drop(block.splice(it.earlier..=it.earlier, remnant.clone())));
    let places: Vec<_> = places.iter().map(|it| it.earlier).collect();
    if let Err(span) = reckon(&mut reckoned, survey, (&spread, span), &places) {
        let why = "Tiles that spread need no room if they take over only plain ground, and the rules ask \
                   only about single cells, at a known moment of the turn. This goes beyond that.";
        misses.push(Miss { rewrite: Rewrite::Spread, why: why.into(), span });
        return None;
    }
    *rules = reckoned;
    Some(span)
}

/// The bodies of the moves, and then `after move`.
fn blocks(rules: &Rules) -> impl Iterator<Item = &Block> {
    rules.moves.iter().map(|it| &it.body).chain([&rules.after_move.code])
}

fn blocks_mut(rules: &mut Rules) -> impl Iterator<Item = &mut Block> {
    rules.moves.iter_mut().map(|it| &mut it.body).chain([&mut rules.after_move.code])
}

/// Where one of the [`blocks`] stands to the spread.
struct Place {
    /// How many of its statements come before that.
    earlier: usize,
    holds_spread: bool,
}

/// The one spread of each turn, in `after move` or else in every move, with the place of each block.
fn find(rules: &Rules, survey: &Survey) -> Option<(Spread, Span, Vec<Place>)> {
    let find_in = |block: &Block| {
        let mut statements = block.iter().enumerate();
        statements.find_map(|(place, it)| Some((Spread::of(it, rules, survey)?, it.span, place)))
    };
    let at = |earlier| Place { earlier, holds_spread: true };
    let apart = |earlier| Place { earlier, holds_spread: false };
    if let Some((spread, span, place)) = find_in(&rules.after_move.code) {
        let places = rules.moves.iter().map(|it| apart(it.body.len())).chain([at(place)]);
        return Some((spread, span, places.collect()));
    }
    let found: Vec<_> = rules.moves.iter().map(|it| find_in(&it.body)).collect::<Option<_>>()?;
    let &(spread, span, _) =
        found.first().filter(|first| found.iter().all(|it| it.0 == first.0))?;
    Some((spread, span, found.iter().map(|it| at(it.2)).chain([apart(0)]).collect()))
}

fn drives(block: &[Stmt]) -> bool {
    Stmt::all_in(block).any(|it| it.driven().is_some())
}

/// Fails with the rule that prevents it.
fn reckon(
    rules: &mut Rules,
    survey: &Survey,
    (spread, span): (&Spread, Span),
    places: &[usize],
) -> Result<(), Span> {
    let is_change = |it: &&Stmt| matches!(it.kind, StmtKind::SetTile { .. } | StmtKind::Add { .. });
    let obstacles = [
        Stmt::of_play(rules).find(is_change).map(|it| it.span),
        rules.start.code.first().map(|it| it.span),
        rules.kinds.iter().find(|it| it.rigid).map(|it| it.span),
        spread.fuel.without(survey.inert).iter().next().map(|it| rules[it].span),
        rules[spread.fire].turns.as_ref().map(|it| it.code.span),
        rules[spread.fire].triggers.iter().find(|it| drives(&it.body.code)).map(|it| it.span),
        survey.old,
        (rules.topology.fenced || survey.advanced.contains(MeterId::MOVES)).then_some(span),
    ];
    obstacles.into_iter().flatten().next().map_or(Ok(()), Err)?;

    let of_steps = moment_of_steps(rules, places)?;
    if let Some(win) = early_win(rules, spread, places, of_steps) {
        return Err(win);
    }
    let at = |moment| Reckoner { spread, span, moment };
    for (block, &place) in blocks_mut(rules).zip(places) {
        for (index, statement) in block.iter_mut().enumerate() {
            at(Moment::of(index, place)).restate(NodeMut::Stmt(statement))?;
        }
    }
    let Rules { tiles, outside, kinds, moves, win_when, lose_when, estimate, .. } = rules;
    let choices = moves.iter_mut().flat_map(|rule| {
        NodeMut::of_binder(&mut rule.binder).into_iter().chain([NodeMut::Expr(&mut rule.takes)])
    });
    let conditions = win_when.iter_mut().chain(lose_when).chain(estimate);
    // `moves` has not grown yet when a move is chosen.
    for node in choices.chain(conditions.map(|it| NodeMut::Expr(&mut it.code))) {
        at(Moment::After).restate(node)?;
    }
    let of_tiles = tiles.iter_mut().chain([outside]).flat_map(NodeMut::of_tile);
    let of_kinds = kinds.iter_mut().flat_map(|kind| NodeMut::of_triggers(&mut kind.triggers));
    of_tiles.chain(of_kinds).flatten().try_for_each(|node| at(of_steps).restate(node))?;

    let fire = rules[spread.fire].clone();
    spread
        .fuel
        .iter()
        .for_each(|tile| at(of_steps).lend_traits(&fire, &mut rules.tiles[tile.index()]));
    Ok(())
}

/// When the traits of tiles come into play. Fails unless that is on one side of the spread.
fn moment_of_steps(rules: &Rules, places: &[usize]) -> Result<Moment, Span> {
    let nodes = Node::of_play(rules).into_iter().flat_map(Node::descendants);
    let is_probe =
        |it: &Node| matches!(it, Node::Expr(Expr { kind: ExprKind::Blocked { .. }, .. }));
    nodes.filter(is_probe).try_for_each(|probe| Err(probe.span()))?;
    let mut found = None;
    for (block, &place) in blocks(rules).zip(places) {
        for (index, statement) in block.iter().enumerate() {
            let moment = Moment::of(index, place);
            let steps = drives(std::slice::from_ref(statement));
            if steps && *found.get_or_insert(moment) != moment {
                return Err(statement.span);
            }
        }
    }
    Ok(found.unwrap_or(Moment::After))
}

/// A `win` that passes over the spread, so that a `lose when` is judged on tiles that lag a turn behind
/// `moves`. That is no matter if the piece is on a tile that never burns, and the loss looks only there.
fn early_win(rules: &Rules, spread: &Spread, places: &[usize], of_steps: Moment) -> Option<Span> {
    let win_in = |block: &[Stmt]| {
        Stmt::all_in(block).find(|it| matches!(it.kind, StmtKind::Win)).map(|it| it.span)
    };
    let losses = rules.lose_when.iter().flat_map(|it| Node::Expr(&it.code).descendants());
    let asked: Vec<_> = losses.filter_map(|node| reckoner::test_in(node, spread)).collect();
    if asked.is_empty() {
        return None;
    }
    let looks_only_at_piece = asked.iter().all(|it| reckoner::is_under_piece(&it.0));
    let is_safe = |tile: usize| {
        looks_only_at_piece
            && (tile == rules.tiles.len() || !spread.touches(TileId::from_index(tile)))
    };
    let of_tiles = rules.tiles_and_outside().enumerate().flat_map(|(tile, it)| {
        // Any of its triggers may have put the piece elsewhere.
        let is_safe = is_safe(tile) && !it.triggers.iter().any(|it| drives(&it.body.code));
        it.triggers.iter().filter(move |trigger| !is_safe || trigger.event != Event::Enter)
    });
    let triggers = of_tiles.filter(|_| of_steps == Moment::Before).map(|it| &it.body.code[..]);
    triggers.chain(blocks(rules).zip(places).map(|(it, &place)| &it[..place])).find_map(win_in)
}
