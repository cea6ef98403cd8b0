//! Goes through only those cells of a set that lie in the rows and columns which some conditions allow.

use super::list::{Aim, Visit};
use super::sifting::Question;
use super::{Const, Lowering, Op, Operand};
use crate::rules::{Axis, Band, Binary, Centre, Expr, ExprKind, List, Node, Unary, Value};

/// A band whose bound changes is taken to hold this share of the board.
const USUAL_SHARE: usize = 4;

/// For rows and for columns, the middle and how far from that to go, if not all the way.
pub type Window = [Option<[Operand; 2]>; 2];

impl<'a> Lowering<'_, 'a> {
    /// `None` unless it spares many of the binding's cells.
    pub(super) fn window(
        &mut self,
        &Question { binding, conditions, aim, unbound }: &Question<'_, 'a>,
    ) -> Option<Window> {
        let tiles = binding.set.tiles().filter(|_| self.board.topology.is_flat())?;
        let wanted = if let Aim::Holding(body) = aim { Some(body) } else { None };
        let tests = || conditions.iter().copied().chain(wanted);
        let mut bands: Vec<_> = tests()
            .flat_map(Expr::conjuncts)
            .flat_map(|it| Band::all_of(it, binding.local))
            .collect();
        bands.retain(|band| !band.parts().any(|part| Node::Expr(part).uses_any(unbound)));
        (!bands.is_empty()).then_some(())?;
        // A bound is the same for every cell, so a fault in it can be met beforehand.
        let mut bounds = Vec::new();
        for test in tests().flat_map(Expr::conjuncts).filter(|&it| self.may_fault(Node::Expr(it))) {
            let ExprKind::Binary(Binary::Compare(_), a, b) = &test.kind else { return None };
            for side in [&**a, b].into_iter().filter(|&it| self.may_fault(Node::Expr(it))) {
                bounds.push(bands.iter().find(|it| std::ptr::eq(it.bound, side))?.bound);
            }
        }
        bounds.into_iter().for_each(|bound| _ = self.value(bound));
        let window = Axis::OF_A_FLOOR
            .map(|axis| bands.iter().filter(|it| it.axis == axis).find_map(|it| self.measure(it)));
        let breadth = |band: Option<[Operand; 2]>, size: usize| match band {
            Some([_, Const(radius)]) => {
                size.min((radius.max(0) as usize).saturating_mul(2).saturating_add(1))
            }
            Some(_) => size / USUAL_SHARE,
            None => size,
        };
        let (area, members) = (
            breadth(window[0], self.board.rows) * breadth(window[1], self.board.cols),
            self.candidates(tiles),
        );
        let is_worth_it =
            matches!(self.length(&members), Const(count) if 2 * area < count as usize);
        // The tests' boards are small.
        (is_worth_it || cfg!(test)).then_some(window)
    }

    fn measure(&mut self, band: &Band<'a>) -> Option<[Operand; 2]> {
        let radius = match self.value(band.bound) {
            Const(square) if band.is_squared => Const(square.max(0).isqrt()),
            bound => (!band.is_squared).then(|| self.pin(bound))?,
        };
        let middle = match band.centre {
            Centre::Number(number) => self.value(number),
            Centre::Cell(cell) => {
                let cell = self.value(cell);
                self.unary(Unary::Coordinate(band.axis), cell)
            }
        };
        Some([self.pin(middle), radius])
    }

    /// In reading order.
    pub(super) fn visit_window(&mut self, [rows, cols]: Window, set: &'a List, visit: Visit<Self>) {
        let ([top, bottom], [left, right]) =
            (self.ends(rows, self.board.rows), self.ends(cols, self.board.cols));
        self.count_through(top, bottom, &mut |this, row| {
            this.count_through(left, right, &mut |this, col| {
                let [floor, row, col] = [Const(0), row, col].map(|it| this.reg(it));
                let cell = this.make(|to| Op::Cell { to, floor, row, col });
                this.only_if(
                    |this, yes, no| this.contains(set, cell, yes, no),
                    |this| visit(this, cell),
                )
            })
        })
    }

    /// The first and last of a band that are on the board.
    fn ends(&mut self, band: Option<[Operand; 2]>, size: usize) -> [Operand; 2] {
        let [first, last] = [Const(0), Const(size as Value - 1)];
        let Some([middle, radius]) = band else { return [first, last] };
        let [low, high] = [Binary::Subtract, Binary::Add].map(|it| self.binary(it, middle, radius));
        [self.binary(Binary::Max, low, first), self.binary(Binary::Min, high, last)]
    }
}
