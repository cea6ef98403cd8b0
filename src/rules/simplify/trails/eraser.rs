//! Takes the changes of terrain out of some rules, and checks that a turn which enters a cell for the
//! first time goes just as it did with them.
//!
//! A turn may change only the cell that it leaves or the one that it enters. It may tell a tile from
//! what that becomes only at the cell that it enters, and only before changing that. So a legal turn of a
//! move with a step must really take it: it may not win first, nor be stopped short.

use super::moment::{Moment, Spot};
use crate::diagnostic::Span;
use crate::rules::{
    Binary, Block, Event, Expr, ExprKind, Id, List, ListKind, LocalId, Move, Node, Rules, Stmt,
    StmtKind, Tile, TileId, TileSet, Unary,
};

/// Fails with the rule that prevents it.
type Erased<T = ()> = Result<T, Span>;

pub struct Eraser {
    inert: TileSet,
    /// The locals that some frame assigns.
    varying: Vec<LocalId>,
    /// Whether the cell that is entered may have been changed by now.
    is_changed: bool,
    /// Each change, with the tiles that it may change.
    changes: Vec<(TileSet, TileId)>,
    /// The sets of tiles that are looked for at any other cell or time. `None` stands for a glyph.
    looks: Vec<(Option<TileSet>, Span)>,
}

impl Eraser {
    pub fn new(rules: &Rules, inert: TileSet) -> Self {
        let nodes = Node::of_play(rules).into_iter().flat_map(Node::descendants);
        let varying = nodes.filter_map(Node::assigned_local).collect();
        Self { inert, varying, is_changed: false, changes: Vec::new(), looks: Vec::new() }
    }

    /// The rules have one kind, which takes at most one step in a turn, and runs `win` only on the `exits`.
    pub fn erase(mut self, rules: &mut Rules, exits: TileSet) -> Erased {
        let halt = rules.triggers().find(|it| it.may_cut_short());
        halt.map_or(Ok(()), |trigger| Err(trigger.span))?;
        let mut by_triggers = false;
        for (index, tile) in rules.tiles.iter_mut().enumerate() {
            self.is_changed = false;
            self.traits(tile, TileId::from_index(index))?;
            by_triggers |= self.is_changed;
        }
        let mut by_moves = by_triggers;
        for rule in &mut rules.moves {
            self.is_changed = false;
            self.turn(rule, by_triggers)?;
            by_moves |= self.is_changed;
        }
        self.is_changed = by_moves;
        let arrived = Moment { own: Some(Spot::Entered), ..Moment::default() };
        self.block(&mut rules.after_move.code, &arrived)?;
        let conditions = rules.win_when.iter().chain(&rules.lose_when).chain(&rules.estimate);
        let triggers = rules.kinds[0].triggers.iter().chain(&rules.outside.triggers);
        let others = triggers.flat_map(|trigger| Node::of_block(&trigger.body.code));
        for node in conditions.map(|it| Node::Expr(&it.code)).chain(others) {
            self.note_looks(node, &Moment::default())?;
        }
        // The last turn may come back to where play began.
        let touches_exit =
            |&(from, to): &(TileSet, TileId)| !((from | TileSet::of(to)) & exits).is_empty();
        let exit = exits.iter().next().filter(|_| self.changes.iter().any(touches_exit));
        let telling = self.looks.iter().find(|it| it.0.is_none_or(|it| self.shows_a_change(it)));
        telling.map(|it| it.1).or(exit.map(|it| rules[it].span)).map_or(Ok(()), Err)
    }

    fn shows_a_change(&self, tiles: TileSet) -> bool {
        self.changes.iter().any(|&(from, to)| {
            !(if tiles.contains(to) { from.without(tiles) } else { from & tiles }).is_empty()
        })
    }

    fn traits(&mut self, tile: &mut Tile, id: TileId) -> Erased {
        let at = |spot| Moment {
            names: vec![(LocalId::THIS, spot)],
            tiles: Some((spot, TileSet::of(id))),
            ..Moment::default()
        };
        if let Some(blocks) = &tile.blocks {
            self.note_looks(Node::Expr(&blocks.code), &at(Spot::Entered))?;
        }
        let is_wall = tile.always_blocks() && tile.triggers.len() == 1;
        for trigger in &mut tile.triggers {
            let (span, body) = (trigger.span, &mut trigger.body.code);
            match trigger.event {
                Event::Enter => {
                    self.block(body, &Moment { own: Some(Spot::Entered), ..at(Spot::Entered) })?
                }
                // A cell may be left for good only on a later visit, as another tile.
                Event::Leave => {
                    self.block(body, &at(Spot::Left))?;
                    body.is_empty().then_some(()).ok_or(span)?
                }
                // A wall that gives way is ground that does the same to whatever enters it.
                Event::Bump if is_wall && has_change(body) && !looks_at_piece(body) => {
                    // With no `try` about the step, to lose is as good as to be blocked.
                    let lose = Stmt { kind: StmtKind::Lose, span };
                    self.approach(body, &mut at(Spot::Entered), (&[], &lose))?;
                    (tile.blocks, trigger.event) = (None, Event::Enter)
                }
                Event::Bump => self.block(body, &Moment::default())?,
            }
        }
        tile.triggers.retain(|it| it.event == Event::Bump || !it.body.code.is_empty());
        Ok(())
    }

    fn turn(&mut self, rule: &mut Move, is_changed_by_triggers: bool) -> Erased {
        let place_of_step = rule.body.iter().position(|it| it.driven().is_some());
        let mut rest = rule.body.split_off(place_of_step.unwrap_or(rule.body.len()));
        let step = (!rest.is_empty()).then(|| rest.remove(0));
        let mut before = Moment { own: Some(Spot::Left), ..Moment::default() };
        let mut leap = None;
        if let Some(Stmt { kind: StmtKind::Step { pieces, direction }, span }) = &step {
            // Any other set might be empty.
            let ListKind::Pieces(kinds) = pieces.kind else { return Err(*span) };
            let win = Stmt::all_in(&rule.body).find(|it| matches!(it.kind, StmtKind::Win));
            win.map_or(Ok(()), |win| Err(win.span))?;
            let is_steady = |id| !self.varying.contains(&id);
            if direction.constant().is_some()
                || Node::Expr(direction).local_used().is_some_and(is_steady)
            {
                let expr = |kind| Box::new(Expr { kind, span: *span });
                let piece = expr(ExprKind::Only(pieces.clone().into()));
                let own = expr(ExprKind::Unary(Unary::CellOf, piece.clone()));
                let target = expr(ExprKind::Binary(Binary::Shift, own, direction.clone().into()));
                let kind = StmtKind::Place { piece: *piece, kinds, at: *target };
                (before.way, leap) = (Some(direction.clone()), Some(Stmt { kind, span: *span }));
            }
            self.note_looks(Node::Expr(direction), &before)?;
        }
        for node in Node::of_binder(&rule.binder).into_iter().chain([Node::Expr(&rule.takes)]) {
            self.note_looks(node, &before)?;
        }
        let filters = rule.binder.iter().filter_map(|binding| binding.filter.as_ref());
        before = filters.fold(before, |now, filter| now.given(filter));
        let Some(step) = step else { return self.block(&mut rule.body, &before) };
        self.approach(&mut rule.body, &mut before, (leap.as_slice(), &step))?;
        self.is_changed |= is_changed_by_triggers;
        self.block(&mut rest, &Moment { own: Some(Spot::Entered), way: None, ..before })?;
        rule.body.append(&mut rest);
        Ok(())
    }

    /// For code that runs just before the piece enters a cell. Where it clears that cell, it is made to end
    /// in a `leap` onto it, and otherwise in the `usual` way.
    fn approach(
        &mut self,
        block: &mut Block,
        now: &mut Moment,
        endings @ (leap, usual): (&[Stmt], &Stmt),
    ) -> Erased {
        let (mut is_cleared, mut statements) =
            (false, std::mem::take(block).into_iter().peekable());
        while let Some(mut statement) = statements.next() {
            let is_fork =
                statements.peek().is_none() && has_change(std::slice::from_ref(&statement));
            match &mut statement.kind {
                StmtKind::SetTile { cells, tile } if now.spot_in(cells) == Some(Spot::Entered) => {
                    self.inert.contains(*tile).then_some(()).ok_or(statement.span)?;
                    self.note_change(Spot::Entered, *tile, now);
                    is_cleared = true;
                }
                StmtKind::If { condition, then, otherwise } if is_fork && !is_cleared => {
                    self.note_looks(Node::Expr(condition), now)?;
                    self.approach(then, &mut now.given(condition), endings)?;
                    self.approach(otherwise, &mut now.clone(), endings)?;
                    block.push(statement);
                    return Ok(());
                }
                _ => block.extend(self.statement(statement, now)?),
            }
        }
        block.extend_from_slice(if is_cleared { leap } else { std::slice::from_ref(usual) });
        Ok(())
    }

    fn block(&mut self, block: &mut Block, now: &Moment) -> Erased {
        let mut now = now.clone();
        for statement in std::mem::take(block) {
            block.extend(self.statement(statement, &mut now)?);
        }
        Ok(())
    }

    /// Gives what is left of it.
    fn statement(&mut self, mut statement: Stmt, now: &mut Moment) -> Erased<Option<Stmt>> {
        match &mut statement.kind {
            StmtKind::SetTile { cells, tile } => {
                let is_reached = |&spot: &Spot| spot == Spot::Left || now.own == Some(spot);
                let spot = now.spot_in(cells).filter(is_reached).ok_or(statement.span)?;
                self.note_change(spot, *tile, now);
                return Ok(None);
            }
            StmtKind::If { condition, then, otherwise } => {
                self.note_looks(Node::Expr(condition), now)?;
                self.block(then, &now.given(condition))?;
                self.block(otherwise, now)?;
            }
            _ => self.note_looks(Node::Stmt(&statement), now)?,
        }
        match &statement.kind {
            StmtKind::Require(condition) => *now = now.given(condition),
            &StmtKind::Let { local, ref value } if !self.varying.contains(&local) => {
                now.names.extend(now.spot_of(value).map(|spot| (local, spot)))
            }
            &StmtKind::LetList { local, ref value } => {
                now.names.extend(now.spot_in(value).map(|spot| (local, spot)))
            }
            _ => {}
        }
        Ok(Some(statement))
    }

    fn note_change(&mut self, spot: Spot, tile: TileId, now: &Moment) {
        let known = now.tiles.filter(|it| it.0 == spot);
        self.changes.push((known.map_or(TileSet::ALL, |it| it.1), tile));
        self.is_changed |= spot == Spot::Entered;
    }

    /// For code that may neither change a tile nor move the piece.
    fn note_looks(&mut self, node: Node, now: &Moment) -> Erased {
        let is_in_time = |spot| spot == Some(Spot::Entered) && !self.is_changed;
        match node {
            Node::Expr(test) if is_in_time(now.tested_by(test).map(|it| it.0)) => return Ok(()),
            Node::Expr(Expr { kind: ExprKind::Unary(Unary::CellGlyph, cell), span })
                if !is_in_time(now.spot_of(cell)) =>
            {
                self.looks.push((None, *span))
            }
            Node::List(&List { kind: ListKind::Tiles(tiles), span, .. }) => {
                self.looks.push((Some(tiles), span))
            }
            Node::Expr(Expr { kind: ExprKind::Blocked { .. }, span })
            | Node::Stmt(Stmt { kind: StmtKind::SetTile { .. } | StmtKind::Step { .. }, span }) => {
                return Err(*span);
            }
            _ => {}
        }
        node.children().into_iter().try_for_each(|child| self.note_looks(child, now))
    }
}

pub fn has_change(block: &[Stmt]) -> bool {
    Stmt::all_in(block).any(|it| matches!(it.kind, StmtKind::SetTile { .. }))
}

fn looks_at_piece(block: &[Stmt]) -> bool {
    block.iter().map(Node::Stmt).any(|it| it.uses(LocalId::MOVER) || !it.kinds_sought().is_empty())
}
