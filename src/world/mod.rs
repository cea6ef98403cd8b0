//! Boards, positions and levels as plain data. Nothing here runs a rule.

mod board;
pub mod describe;
mod domain;
mod state;

use std::sync::Arc;

pub use board::{Board, Site};
pub use domain::Domain;
pub use state::{Look, Piece, PieceId, Shape, State, Terrain};

use crate::diagnostic::Span;
use crate::rules::{Expectation, Point, Rules, VarId};

/// One fixed level: the result of a `level` block or of one case of the input.
#[derive(Clone, Debug)]
pub struct Level {
    pub rules: Arc<Rules>,
    /// Its place in its file, from 1.
    pub number: usize,
    pub name: Option<String>,
    /// Its name, or the first line of its case.
    pub span: Span,
    /// The position before `start` runs. Every piece is on the board or removed, every variable is
    /// within its domain, and the meters are 0.
    pub initial: State,
    pub domains: Domains,
    /// The variables that were not left to their defaults.
    pub given: Vec<VarId>,
    pub expectations: Vec<(Expectation, Span)>,
}

#[derive(Clone, Debug, Default)]
pub struct Domains {
    /// For each param and var.
    pub variables: Vec<Domain>,
    /// For each kind of piece, for each of its `with` variables.
    pub fields: Vec<Vec<Domain>>,
}

impl Level {
    pub fn board(&self) -> &Board {
        self.initial.terrain.board()
    }

    /// Its name, or failing that its number.
    pub fn title(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.number.to_string())
    }
}

/// Whether some cell comes twice.
pub fn has_repeat(cells: impl Iterator<Item = Point>) -> bool {
    let mut cells: Vec<_> = cells.collect();
    cells.sort_unstable();
    cells.windows(2).any(|pair| pair[0] == pair[1])
}
