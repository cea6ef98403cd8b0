//! Lowers the statements that name a tile or a kind of piece as such: `set`, `become` and `add`.

use crate::check::checker::Checker;
use crate::check::findings::{Lowered, Reported};
use crate::check::place::{Owner, Place};
use crate::check::term::Term;
use crate::check::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Block, List, ListKind, LocalId, Scalar, Stmt, StmtKind};
use crate::syntax::tree::{self, Name};

impl<'a> Checker<'a> {
    /// `cells` is `None` for `become`.
    #[inline(never)]
    pub(super) fn set_tile(
        &mut self,
        cells: Option<&'a tree::Expr>,
        tile: &'a tree::Expr,
        span: Span,
        out: &mut Block,
    ) -> Lowered<()> {
        let first = self.cells_to_set(cells, span);
        let tile = match self.term(tile)? {
            Term::Set(list) => list,
            other => return Err(self.not_a_tile(other)),
        };
        // Each branch of a choice between tiles needs a copy of the cells with its own locals.
        let mut first = Some(first?);
        let mut next_cells = |this: &mut Self| match first.take() {
            Some(first) => Ok(first),
            None => this.scoped(|this| {
                this.context.copying = true;
                this.cells_to_set(cells, span)
            }),
        };
        out.extend(self.set_to(tile, &mut next_cells, span)?);
        Ok(())
    }

    fn set_to(
        &mut self,
        tile: List,
        cells: &mut impl FnMut(&mut Self) -> Lowered<List>,
        span: Span,
    ) -> Lowered<Block> {
        let kind = match tile.kind {
            ListKind::Tiles(tiles) => {
                let tile = tiles.iter().next().expect("a tile's name stands for one tile");
                self.usage.laid |= tiles;
                StmtKind::SetTile { cells: cells(self)?, tile }
            }
            ListKind::If { condition, then, otherwise } => {
                let then = self.set_to(*then, cells, span);
                let otherwise = self.set_to(*otherwise, cells, span);
                StmtKind::If { condition: *condition, then: then?, otherwise: otherwise? }
            }
            ListKind::Bind { local, value, body } => {
                let mut block = vec![Stmt { kind: StmtKind::Let { local, value: *value }, span }];
                block.extend(self.set_to(*body, cells, span)?);
                return Ok(block);
            }
            ListKind::CellsOf(pieces) => return Err(self.not_a_tile(Term::Set(*pieces))),
            _ => return Err(self.not_a_tile(Term::Set(tile))),
        };
        Ok(vec![Stmt { kind, span }])
    }

    fn cells_to_set(&mut self, cells: Option<&'a tree::Expr>, statement: Span) -> Lowered<List> {
        if let Some(cells) = cells {
            return self.set(cells, Scalar::Cell);
        }
        let word = self.first_word(statement);
        let help = match self.context.place {
            _ if self.context.scope.expansion.is_some() => {
                "a rule does not see `this`; pass the cell to it, and write `set CELL to TILE`"
            }
            Place::Trait { owner: Owner::Tile, .. } => {
                return Ok(node::singleton(node::local(LocalId::THIS, word), Scalar::Cell));
            }
            Place::Trait { owner: Owner::Piece(_), .. } => {
                "write `remove this` to take the piece away, \
                 or `set this to TILE` for the ground under it"
            }
            _ => "say which cell changes: `set CELL to TILE`",
        };
        Err(self.findings.error(
            Diagnostic::error(code::MISPLACED, "`become` belongs in a trigger of a tile")
                .label(word, "there is no tile here to change")
                .help(help),
        ))
    }

    fn not_a_tile(&mut self, found: Term) -> Reported {
        let help = if found.has_pieces() {
            "to put a piece there, write `add KIND at CELL`"
        } else {
            "name one tile, or choose with `if … then TILE else TILE`"
        };
        let message = format!("{} is not the name of a tile", self.quote(found.span()));
        self.error(
            Diagnostic::error(code::WRONG_TYPE, message)
                .label(found.span(), format!("this is {}", self.describe(&found)))
                .help(help),
        )
    }

    pub(super) fn add_piece(&mut self, name: &Name, at: &'a tree::Expr) -> Lowered<StmtKind> {
        let kind = self.name(&name.text, name.span).and_then(|term| match term {
            Term::Set(List { kind: ListKind::Pieces(kinds), .. }) => {
                Ok(kinds.iter().next().expect("a piece's name stands for one kind"))
            }
            other => Err(self.error(
                Diagnostic::error(
                    code::WRONG_TYPE,
                    format!("`{}` is not a kind of piece", name.text),
                )
                .label(name.span, format!("this is {}", self.describe(&other)))
                .help(
                    "name something declared with `piece`; to lay a tile, write `set CELL to TILE`",
                ),
            )),
        });
        let (at, kind) = (self.set(at, Scalar::Cell), kind?);
        self.note_added(kind, name.span);
        Ok(StmtKind::Add { kind, at: at? })
    }
}
