//! Finds the variables of type `cell` or `set of cell` that only ever get the cells of some tiles.
//!
//! A set of the keys that have been taken then needs a bit for each key, and not one for each cell.

use crate::rules::{
    Binding, Expr, ExprKind, Form, Id, KindSet, List, ListKind, LocalId, Node, Rules,
};
use crate::rules::{Stmt, StmtKind, Survey, TileId, TileSet, Unary, VarId};

/// Besides what it begins with, a variable gets only cells that hold one of the tiles at some time.
#[derive(Clone, Copy, Debug)]
pub struct Confine {
    pub variable: VarId,
    pub tiles: TileSet,
}

pub fn find(rules: &Rules, survey: &Survey) -> Vec<Confine> {
    let may_hold_any = |&id: &VarId| {
        let values = rules[id].values.as_ref().map(|it| &it.code.kind);
        survey.assigned[id.index()].is_some() && matches!(values, Some(ListKind::Cells))
    };
    let variables = (0..rules.variables.len()).map(VarId::from_index).filter(may_hold_any);
    variables
        .filter_map(|variable| Some(Confine { variable, tiles: tiles_of(variable, rules)? }))
        .collect()
}

fn tiles_of(variable: VarId, rules: &Rules) -> Option<TileSet> {
    let (is_set, rigid) =
        (matches!(rules[variable].form, Form::Set), rules.kinds_where(|it| it.rigid));
    let tracer = Tracer { variable, is_set, rigid };
    let of_tiles = rules.tiles.iter().enumerate().flat_map(|(index, tile)| {
        let this = (Name::Local(LocalId::THIS), TileSet::of(TileId::from_index(index)));
        tile.triggers.iter().map(move |it| (&it.body.code, vec![this]))
    });
    let triggers = rules.kinds.iter().flat_map(|it| &it.triggers).chain(&rules.outside.triggers);
    let others = (rules.moves.iter().map(|it| &it.body))
        .chain([&rules.start.code, &rules.after_move.code])
        .chain(triggers.map(|it| &it.body.code));
    let mut blocks = of_tiles.chain(others.map(|block| (block, Vec::new())));
    blocks.try_fold(TileSet::EMPTY, |all, (block, known)| Some(all | tracer.block(block, known)?))
}

/// What stands for a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Name {
    Local(LocalId),
    /// That of the one piece of some kinds.
    Piece(KindSet),
}

/// Cells, each with the tiles of which it has been seen to hold one.
type Known = Vec<(Name, TileSet)>;

struct Tracer {
    variable: VarId,
    is_set: bool,
    rigid: KindSet,
}

impl Tracer {
    /// The tiles whose cells a block may give the variable, if it gives no others.
    fn block(&self, block: &[Stmt], mut known: Known) -> Option<TileSet> {
        let mut tiles = TileSet::EMPTY;
        for statement in block {
            if statement.assigned() == Some(self.variable) {
                tiles |= self.given_by(statement, &known)?;
            }
            let before = known.clone();
            known.retain(|&(name, _)| !may_change(statement, name));
            // A loop may come to the start of its body again.
            let within = if let StmtKind::If { .. } = statement.kind { &before } else { &known };
            for (index, inner) in statement.blocks().into_iter().enumerate() {
                let learned = self.learned_by(statement).into_iter().filter(|_| index == 0);
                tiles |= self.block(inner, within.iter().copied().chain(learned).collect())?;
            }
            if let StmtKind::Require(_) = statement.kind {
                known.extend(self.learned_by(statement));
            }
        }
        Some(tiles)
    }

    fn given_by(&self, statement: &Stmt, known: &Known) -> Option<TileSet> {
        match &statement.kind {
            StmtKind::Include { present: false, .. } => Some(TileSet::EMPTY),
            StmtKind::Include { members: value, .. } | StmtKind::AssignList { value, .. }
                if self.is_set =>
            {
                self.members(value, known)
            }
            StmtKind::Assign { value, .. } => tiles_under(value, known),
            _ => None,
        }
    }

    fn members(&self, list: &List, known: &Known) -> Option<TileSet> {
        match &list.kind {
            ListKind::Tiles(tiles) => Some(*tiles),
            ListKind::Variable(id) if *id == self.variable => Some(TileSet::EMPTY),
            ListKind::Difference(all, _) => self.members(all, known),
            ListKind::Union(a, b) => Some(self.members(a, known)? | self.members(b, known)?),
            ListKind::Set(cells) => {
                cells.iter().try_fold(TileSet::EMPTY, |all, it| Some(all | tiles_under(it, known)?))
            }
            _ => None,
        }
    }

    /// What holds in a statement's first block or, if it is a `require`, after it. A single cell that is
    /// tested so is mostly a walker's, which must be able to hold any.
    fn learned_by(&self, statement: &Stmt) -> Known {
        match &statement.kind {
            _ if !self.is_set => Known::new(),
            StmtKind::If { condition, .. } | StmtKind::Require(condition) => {
                let tested = condition.conjuncts().into_iter().filter_map(tested_by);
                let is_rigid =
                    |name| matches!(name, Name::Piece(kinds) if !(kinds & self.rigid).is_empty());
                tested.filter(|it| !is_rigid(it.0)).collect()
            }
            StmtKind::For { binder, .. } => {
                let bound = |it: &Binding| Some((Name::Local(it.local), it.set.named_tiles()?));
                binder.iter().filter_map(bound).collect()
            }
            _ => Known::new(),
        }
    }
}

fn tiles_under(cell: &Expr, known: &Known) -> Option<TileSet> {
    let name = name_of(cell)?;
    known.iter().rfind(|it| it.0 == name).map(|it| it.1)
}

fn name_of(cell: &Expr) -> Option<Name> {
    match &cell.kind {
        ExprKind::Local(local) => Some(Name::Local(*local)),
        ExprKind::Unary(Unary::CellOf, piece) => match &piece.kind {
            ExprKind::Only(pieces) => name_of_only(pieces),
            _ => None,
        },
        _ => None,
    }
}

fn name_of_only(pieces: &List) -> Option<Name> {
    if let ListKind::Pieces(kinds) = pieces.kind { Some(Name::Piece(kinds)) } else { None }
}

/// `c in key`, or `you on key`.
fn tested_by(test: &Expr) -> Option<(Name, TileSet)> {
    match &test.kind {
        ExprKind::Contains { list, member } => Some((name_of(member)?, list.named_tiles()?)),
        ExprKind::Meets(covered, tiles) if let ListKind::CellsOf(pieces) = &covered.kind => {
            Some((name_of_only(pieces)?, tiles.named_tiles()?))
        }
        _ => None,
    }
}

fn may_change(statement: &Stmt, name: Name) -> bool {
    Stmt::all_in(std::slice::from_ref(statement)).any(|it| match name {
        Name::Local(local) => Node::Stmt(it).assigned_local() == Some(local),
        Name::Piece(_) => {
            it.driven().is_some() || matches!(it.kind, StmtKind::Add { .. } | StmtKind::Remove(_))
        }
    })
}
