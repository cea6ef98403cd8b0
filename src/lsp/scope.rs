//! Finds the locals of a declaration, and the stretch of text in which each can be seen.

use super::names::{Kind, Names, as_name};
use crate::syntax::tree::{
    Binder, Block, Declaration, DeclarationKind, Expr, ExprKind, Name, Read, Statement,
    StatementKind, TemplatePart, Thing, Trait, TraitKind,
};

pub fn declare_locals(names: &mut Names, declaration: &Declaration) {
    Walk { names }.declaration(declaration);
}

struct Walk<'a> {
    names: &'a mut Names,
}

impl Walk<'_> {
    fn local(&mut self, name: &Name, from: u32, to: u32) {
        self.names.add(name, Kind::Local, Some(from..to));
    }

    fn declaration(&mut self, declaration: &Declaration) {
        use DeclarationKind as D;
        let end = declaration.span.end;
        if let D::Let { parameters, .. } | D::Rule { parameters, .. } = &declaration.kind {
            parameters.iter().for_each(|name| self.local(name, name.span.end, end));
        }
        match &declaration.kind {
            D::Tile(Thing { traits, .. }) | D::Piece(Thing { traits, .. }) | D::Outside(traits) => {
                traits.iter().for_each(|it| self.in_trait(it));
            }
            D::Param(variable) | D::Var(variable) => self.values(&variable.value),
            D::Let { value, .. } | D::WinWhen(value) | D::LoseWhen(value) | D::Estimate(value) => {
                self.value(value);
            }
            D::Move { binder, takes, body, .. } => {
                binder.iter().for_each(|binder| self.binder(binder, end));
                self.values(takes);
                self.block(body);
            }
            D::Start(body) | D::AfterMove(body) => self.block(body),
            D::Rule { body, .. } | D::Input { body, .. } | D::Level { body, .. } => {
                self.block(body)
            }
            D::Output { solved, unsolved, .. } => {
                for part in unsolved.iter().chain([solved]).flat_map(|text| &text.parts) {
                    if let TemplatePart::Value(value) = part {
                        self.value(value);
                    }
                }
            }
            D::Broken { names } => self.guess(names),
            D::Title(_) | D::Use(_) | D::Board(_) | D::Meter(_) | D::Minimize(_) => {}
        }
    }

    /// In a half-typed declaration, a new name after `let` or before `in` is taken for a local. The
    /// cursor is often past its last token, so the scope runs on to the end of the file.
    fn guess(&mut self, words: &[Name]) {
        for [before, name, after] in words.array_windows() {
            if (before.text == "let" || after.text == "in") && self.names.is_new(name) {
                self.local(name, name.span.end, u32::MAX);
            }
        }
    }

    fn in_trait(&mut self, it: &Trait) {
        match &it.kind {
            TraitKind::BlocksIf(value)
            | TraitKind::BlocksUnless(value)
            | TraitKind::Turns(value) => {
                self.value(value);
            }
            TraitKind::On { body, .. } => self.block(body),
            TraitKind::With(field) => self.values(&field.value),
            _ => {}
        }
    }

    fn block(&mut self, block: &Block) {
        block.statements.iter().for_each(|statement| self.statement(statement, block.span.end));
    }

    fn statement(&mut self, statement: &Statement, block_end: u32) {
        use StatementKind as S;
        match &statement.kind {
            S::Step { pieces: first, direction: second }
            | S::Slide { pieces: first, direction: second }
            | S::Place { piece: first, at: second }
            | S::Set { cells: first, tile: second }
            | S::Assign { target: first, value: second, .. } => self.values([first, second]),
            S::Require(value) | S::Remove(value) | S::Become(value) | S::Add { at: value, .. } => {
                self.value(value);
            }
            S::Choose(binder) => self.binder(binder, block_end),
            S::Let { name, value } => {
                self.value(value);
                self.local(name, statement.span.end, block_end);
            }
            S::Try { body, otherwise } => {
                otherwise.iter().chain([body]).for_each(|it| self.block(it))
            }
            S::If { condition, then, otherwise } => {
                self.value(condition);
                otherwise.iter().chain([then]).for_each(|it| self.block(it));
            }
            S::For { binder, body } => {
                self.binder(binder, body.span.end);
                self.block(body);
            }
            S::Repeat { times: value, body } | S::While { condition: value, body } => {
                self.value(value);
                self.block(body);
            }
            S::Call { arguments, .. } => self.values(arguments),
            S::Read(reads) => reads.iter().for_each(|read| self.read(read, block_end)),
            S::Stop | S::Win | S::Lose | S::Map(_) | S::Expect(_) => {}
        }
    }

    /// Reading into an undeclared name makes a local.
    fn read(&mut self, read: &Read, block_end: u32) {
        if let Read::Value(target) | Read::Word(target) | Read::Line(target) = read
            && let Some(name) = as_name(target).filter(|name| self.names.is_new(name))
        {
            self.local(&name, name.span.end, block_end);
        }
    }

    fn binder(&mut self, binder: &Binder, end: u32) {
        for binding in &binder.bindings {
            self.value(&binding.set);
            self.local(&binding.name, binding.set.span.end, end);
            self.values(&binding.filter);
        }
    }

    fn values<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) {
        values.into_iter().for_each(|value| self.value(value));
    }

    fn value(&mut self, value: &Expr) {
        use ExprKind as E;
        match &value.kind {
            E::Number(_) | E::Character(_) | E::Text(_) | E::Name(_) => {}
            E::Call { arguments, .. } => self.values(arguments.iter().map(|it| &it.value)),
            E::Field { owner: inner, .. } | E::Unary { operand: inner, .. } => self.value(inner),
            E::Index { array: first, index: second }
            | E::Binary { left: first, right: second, .. }
            | E::Filled { value: first, length: second }
            | E::QuantifiedOn { members: first, place: second, .. } => {
                self.values([&**first, second]);
            }
            E::If { condition, then, otherwise } => self.values([&**condition, then, otherwise]),
            E::Set(items) | E::Array(items) => self.values(items),
            E::Comprehension(binder) => self.binder(binder, value.span.end),
            E::Quantified { binder, body, .. } => {
                self.binder(binder, value.span.end);
                self.values(body.as_deref());
            }
        }
    }
}
