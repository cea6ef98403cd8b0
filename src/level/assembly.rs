//! Makes a level from parts that a program chose, as a `level` block giving them would.

use super::map::{self, Style};
use super::{Faults, Loader, size};
use crate::diagnostic::{FileId, Span};
use crate::eval::setup::{self, Host, Stage, Staged};
use crate::rules::{Frame, Setup, Stmt, StmtKind, Value, VarId};
use crate::world::{Level, Piece, Terrain};

#[derive(Clone, Copy)]
pub enum Ground<'a> {
    /// The rows of a map, not indented.
    Drawn(&'a str),
    Given(&'a Terrain),
}

impl Loader {
    /// The spans in the level and in its faults mean nothing, since it stands in no file.
    pub fn assemble(
        &self,
        ground: Ground,
        added: &[Piece],
        values: &[(VarId, Vec<Value>)],
    ) -> Result<Level, Faults> {
        let (terrain, mut pieces) = match ground {
            Ground::Given(terrain) => (terrain.clone(), Vec::new()),
            Ground::Drawn(rows) => {
                let (style, text) =
                    (Style { rules: &self.rules, legend: &self.legend }, format!("\"\n{rows}"));
                let map =
                    map::read_literal(style, &text, Span::new(FileId::default(), 1..text.len()))?;
                (map.terrain, map.pieces.into_iter().map(|(piece, _)| piece).collect())
            }
        };
        pieces.extend_from_slice(added);
        let span = self.rules.tiles[0].span;
        size::check_shape(terrain.board(), span)?;
        let body =
            Frame { locals: 0, code: vec![Stmt { kind: StmtKind::Setup(Setup::ReadMap), span }] };
        let mut parts = Parts(Some((terrain, pieces)));
        let setup::Built { initial, domains, given } =
            setup::build(&self.rules, &body, values, span, &mut parts)?;
        Ok(Level {
            rules: self.rules.clone(),
            number: 1,
            name: None,
            span,
            initial,
            domains,
            given,
            expectations: Vec::new(),
        })
    }
}

struct Parts(Option<(Terrain, Vec<Piece>)>);

impl Host for Parts {
    fn perform<'a>(&mut self, stage: &mut Stage<'a, '_, '_>, _: &'a Setup, _: Span) -> Staged<()> {
        if let Some((terrain, pieces)) = self.0.take() {
            stage.set_terrain(terrain);
            pieces.into_iter().for_each(|piece| stage.add_piece(piece));
        }
        Ok(())
    }
}
