//! Lowers the items of a `read`. Reading into an undeclared name declares a local.

use super::assign::Destination;
use crate::check::checker::{Checker, Holds, Local, Origin};
use crate::check::code;
use crate::check::declaration::Shape;
use crate::check::expr::Builtin;
use crate::check::findings::{Lowered, Reported};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Block, ReadTarget, Scalar, Setup, Stmt, StmtKind, Target};
use crate::syntax::tree::{self, Read};

impl<'a> Checker<'a> {
    #[inline(never)]
    pub(super) fn read(&mut self, item: &'a Read, out: &mut Block) -> Lowered<()> {
        let (target, into) = match item {
            Read::Map(span) => {
                out.push(Stmt { kind: StmtKind::Setup(Setup::ReadMap), span: *span });
                return Ok(());
            }
            Read::Value(target) => (target, self.read_value(target)?),
            Read::Word(target) => (target, self.read_text(target, false)?),
            Read::Line(target) => (target, self.read_text(target, true)?),
        };
        let name = self.sources.text(target.span).to_owned();
        self.charge(name.len(), target.span)?;
        out.push(Stmt { kind: StmtKind::Setup(Setup::Read { into, name }), span: target.span });
        Ok(())
    }

    fn read_value(&mut self, target: &'a tree::Expr) -> Lowered<ReadTarget> {
        if let Some(name) = self.undeclared(target) {
            let local = self.new_local();
            self.bind_read(name, target.span, Holds::Single(local, Scalar::Int, None))?;
            return Ok(ReadTarget::Number(Target::Local(local)));
        }
        Ok(match self.destination(target)? {
            Destination::Size(axis) => ReadTarget::Size(axis),
            Destination::Single(into, Scalar::Int) => ReadTarget::Number(into),
            Destination::Single(into, Scalar::Glyph) => ReadTarget::Glyph(into),
            Destination::Whole(variable, Shape::Text, _) => {
                ReadTarget::Text { variable, whole_line: false }
            }
            Destination::Whole(variable, Shape::Array, Scalar::Int | Scalar::Glyph) => {
                ReadTarget::Array(variable)
            }
            _ => {
                let help =
                    "read numbers and build it from them, as in `read r, c; goal = cell(r, c)`";
                return Err(self.unreadable(
                    target.span,
                    "a number, a character or an array of them",
                    help,
                ));
            }
        })
    }

    fn read_text(&mut self, target: &'a tree::Expr, whole_line: bool) -> Lowered<ReadTarget> {
        if let Some(name) = self.undeclared(target) {
            let local = self.new_local();
            self.bind_read(name, target.span, Holds::Array(local, Scalar::Glyph))?;
            return Ok(ReadTarget::LocalText { local, whole_line });
        }
        if let tree::ExprKind::Name(name) = &target.kind
            && let Some(Local { origin: Origin::Read, holds: Holds::Array(local, _), .. }) =
                self.local(name)
        {
            return Ok(ReadTarget::LocalText { local, whole_line });
        }
        match self.destination(target)? {
            Destination::Whole(variable, Shape::Text | Shape::Array, Scalar::Glyph) => {
                Ok(ReadTarget::Text { variable, whole_line })
            }
            _ => Err(self.unreadable(
                target.span,
                "text",
                "read into a new name, or a `param` of type `text`",
            )),
        }
    }

    fn undeclared(&self, target: &'a tree::Expr) -> Option<&'a str> {
        let tree::ExprKind::Name(name) = &target.kind else { return None };
        let is_size =
            matches!(Builtin::named(name, self.declared.topology), Some(Builtin::Size(_)));
        (self.is_unshadowed(name) && !is_size).then_some(name)
    }

    fn bind_read(&mut self, name: &'a str, span: Span, holds: Holds<'a>) -> Lowered<()> {
        if self.declared.may_have_declared(name) {
            return Err(Reported);
        }
        self.usage.watch_read(name, span, matches!(holds, Holds::Single(..)));
        self.bind(name, span, Origin::Read, holds);
        Ok(())
    }

    fn unreadable(&mut self, target: Span, wanted: &str, help: &str) -> Reported {
        self.error(
            Diagnostic::error(code::WRONG_TYPE, format!("cannot read into {}", self.quote(target)))
                .label(target, format!("this is not {wanted}"))
                .help(help),
        )
    }
}
