//! Goes through only those members of a large, fixed set that a [sieve](crate::compile::bytecode::sieve) keeps.

mod constants;
mod translation;

use super::list::{Aim, Visit};
use super::members::Members;
use super::source::Source;
use super::{Const, Lowering, Op, enter};
use crate::compile::Obstacle;
use crate::compile::bytecode::sieve::Sieve;
use crate::diagnostic::Span;
use crate::rules::{Axis, Binding, Expr, ExprKind, Id, LocalId, Unary, Value};
use crate::world::Domain;
use translation::Translator;

/// Fewer members than this are soon gone through. The tests' boards are small.
const MANY: usize = if cfg!(test) { 2 } else { 24 };

/// A number that is worked out before the members are gone through: all of a value, or one coordinate.
type Input<'a> = (Source<'a>, Option<Axis>);

/// What is to be found among a binding's members.
pub struct Question<'q, 'a> {
    pub binding: &'a Binding,
    /// A member matters only if they all hold.
    pub conditions: &'q [&'a Expr],
    pub aim: Aim<'a>,
    /// The locals that have no value yet.
    pub unbound: &'q [LocalId],
}

#[derive(Clone, Copy)]
pub struct Sifting<'a> {
    /// That of the set.
    pub span: Span,
    sieve: u32,
    inputs: [Option<Input<'a>>; 2],
    /// Whether it knows all that the test reads, and its members are few for the board.
    pub is_sharp: bool,
}

/// All of a [`Question`], with each part of the rules known by where it is.
type Key = (*const Binding, Vec<*const Expr>, Option<*const Expr>, Vec<LocalId>);

/// The questions so far. One has `None` if there was no call for a sieve.
#[derive(Default)]
pub struct Siftings<'a>(Vec<(Key, Option<Result<Sifting<'a>, Obstacle>>)>);

impl Siftings<'_> {
    /// The span of each set that has a sieve, and the obstacle for each that might have had one.
    pub fn outcomes(&self) -> Vec<Result<Span, Obstacle>> {
        let mut made: Vec<_> =
            self.0.iter().filter_map(|(_, it)| Some((*it)?.map(|it| it.span))).collect();
        made.dedup_by_key(|it| it.map_err(|obstacle| obstacle.span));
        made
    }
}

impl<'a> Lowering<'_, 'a> {
    /// `None` unless the set is large and fixed, and a sieve can be made.
    pub(super) fn sifting(&mut self, question: &Question<'_, 'a>) -> Option<Sifting<'a>> {
        let key = (
            std::ptr::from_ref(question.binding),
            question.conditions.iter().copied().map(std::ptr::from_ref).collect(),
            question.aim.body().map(std::ptr::from_ref),
            question.unbound.to_vec(),
        );
        if let Some((_, known)) = self.shared.siftings.0.iter().find(|it| it.0 == key) {
            return (*known)?.ok();
        }
        let made = self.many_fixed_members(question).and_then(|it| self.make_sieve(question, it));
        self.shared.siftings.0.push((key, made));
        made?.ok()
    }

    fn many_fixed_members(&mut self, question: &Question<'_, 'a>) -> Option<Vec<Value>> {
        let is_asked = !question.conditions.is_empty() || question.aim.body().is_some();
        is_asked.then_some(())?;
        self.fixed_members(&question.binding.set).filter(|members| members.len() >= MANY)
    }

    /// `None` if the question is not about a place.
    fn make_sieve(
        &mut self,
        question: &Question<'_, 'a>,
        members: Vec<Value>,
    ) -> Option<Result<Sifting<'a>, Obstacle>> {
        let translation = match Translator::translate(self, question, &members)? {
            Ok(translation) => translation,
            Err(obstacle) => return Some(Err(obstacle)),
        };
        let [rows, cols] =
            [0, 1].map(|axis| self.extent_of(translation.inputs[axis], Axis::OF_A_FLOOR[axis]));
        let span = question.binding.set.span;
        let is_sharp = translation.is_whole && 8 * members.len() <= self.board.cell_count();
        let sieve = Sieve::new(translation.formula, members, rows.max(cols));
        let samples =
            [[rows / 2, cols / 2], [rows / 5, cols / 3]].map(|it| it.map(|it| it as Value));
        if !(cfg!(test) || samples.into_iter().any(|cell| sieve.is_fine_at(cell))) {
            return Some(Err(Obstacle::at(
                span,
                "Most of these may matter at any one cell, so all are gone through.",
            )));
        }
        let sieve = enter(&mut self.runner.core.tables.sieves, sieve);
        Some(Ok(Sifting { span, sieve, inputs: translation.inputs, is_sharp }))
    }

    /// How high an input is likely to go.
    fn extent_of(&self, input: Option<Input>, axis: Axis) -> usize {
        const MOST: Value = 1 << 30;
        match input {
            Some((Source::Value(&Expr { kind: ExprKind::Variable(id), .. }), None))
                if let Domain::Range(_, high) = self.layout.level.domains.variables[id.index()] =>
            {
                self.board.size(axis).max(high.clamp(0, MOST) as usize)
            }
            _ => self.board.size(axis),
        }
    }

    pub(super) fn visit_sifted(
        &mut self,
        Sifting { sieve, inputs, .. }: Sifting<'a>,
        binding: &'a Binding,
        visit: Visit<Self>,
    ) {
        let [row, col] = inputs.map(|input| {
            let value = input.map_or(Const(0), |(source, axis)| {
                let value = self.value_of(source);
                axis.map_or(value, |axis| self.unary(Unary::Coordinate(axis), value))
            });
            self.reg(value)
        });
        let list = self.new_list(Vec::new());
        self.code.emit(Op::Sift { list, sieve, row, col });
        self.walk(Members::Made(list), binding.set.element, visit)
    }
}
