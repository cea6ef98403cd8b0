//! Lowers statements. One statement may become several, as when a rule is expanded.

mod assign;
mod read;
mod terrain;

use super::checker::{Checker, Holds, Origin, all};
use super::code;
use super::findings::{Lowered, Reported};
use super::place::Action;
use super::term::{ANY_PIECE, Term};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Block, Expr, List, Scalar, Stmt, StmtKind};
use crate::syntax::keyword;
use crate::syntax::tree::{self, Name, StatementKind as Syntax};

/// For suggestions, since a misspelt one looks like the call of a rule.
const BARE_STATEMENTS: [&str; 3] = ["stop", "win", "lose"];

impl<'a> Checker<'a> {
    pub fn block(&mut self, block: &'a tree::Block) -> Lowered<Block> {
        self.statements(&block.statements)
    }

    pub fn statements(
        &mut self,
        statements: impl IntoIterator<Item = &'a tree::Statement>,
    ) -> Lowered<Block> {
        let mut out = Block::new();
        self.scoped(|this| {
            all(statements.into_iter().map(|statement| {
                this.descend(statement.span, |this| this.statement(statement, &mut out))
            }))
        })?;
        Ok(out)
    }

    fn statement(&mut self, statement: &'a tree::Statement, out: &mut Block) -> Lowered<()> {
        let span = statement.span;
        let allowed = match action(&statement.kind) {
            Some(action) => self.may_do(action, self.first_word(span)),
            None => Ok(()),
        };
        match &statement.kind {
            Syntax::Let { name, value } => self.let_statement(name, value, out),
            Syntax::Call { rule, arguments } => self.call_rule(rule, arguments, span, out),
            Syntax::Set { cells, tile } => self.set_tile(Some(cells), tile, span, out),
            Syntax::Become(tile) => self.set_tile(None, tile, span, out),
            Syntax::Read(items) => all(items.iter().map(|item| self.read(item, out))).map(drop),
            Syntax::Map(_) | Syntax::Expect(_) => Err(self.outside_level(span)),
            _ => self.control(&statement.kind, span).map(|kind| out.push(Stmt { kind, span })),
        }
        .and(allowed)
    }

    /// The statements that hold blocks.
    fn control(&mut self, statement: &'a Syntax, span: Span) -> Lowered<StmtKind> {
        Ok(match statement {
            Syntax::Try { body, otherwise } => {
                let (body, otherwise) = (self.block(body), self.optional_block(otherwise));
                StmtKind::Try { body: body?, otherwise: otherwise? }
            }
            Syntax::If { condition, then, otherwise } => {
                let (condition, then) = (self.condition(condition), self.block(then));
                let otherwise = self.optional_block(otherwise);
                StmtKind::If { condition: condition?, then: then?, otherwise: otherwise? }
            }
            Syntax::For { binder, body } => {
                let (binder, body) =
                    self.scoped(|this| (this.binder(binder, false), this.block(body)));
                StmtKind::For { binder: binder?, body: body? }
            }
            Syntax::Repeat { times, body } => {
                let (times, body) = (self.value(times, Scalar::Int), self.block(body));
                StmtKind::Repeat { times: times?, body: body? }
            }
            Syntax::While { condition, body } => {
                // `while true` is a fair way to write a loop, so it gets no warning.
                let (condition, body) = (self.value(condition, Scalar::Bool), self.block(body));
                StmtKind::While { condition: condition?, body: body? }
            }
            _ => return self.simple(statement, span),
        })
    }

    /// Kept apart from the recursion, so that its locals take no room on the stack meanwhile.
    #[inline(never)]
    fn simple(&mut self, statement: &'a Syntax, span: Span) -> Lowered<StmtKind> {
        Ok(match statement {
            Syntax::Step { pieces, direction } => {
                let (pieces, direction) = self.motion(pieces, direction)?;
                StmtKind::Step { pieces, direction }
            }
            Syntax::Slide { pieces, direction } => {
                let (pieces, direction) = self.motion(pieces, direction)?;
                StmtKind::Slide { pieces, direction }
            }
            Syntax::Choose(binder) => StmtKind::Choose(self.binder(binder, true)?),
            Syntax::Require(condition) => StmtKind::Require(self.requirement(condition)?),
            Syntax::Place { piece, at } => {
                let piece = self.term(piece).and_then(|piece| {
                    let kinds = piece.kinds();
                    self.usage.placed |= kinds;
                    Ok((self.as_value(piece, ANY_PIECE)?, kinds))
                });
                let at = self.value(at, Scalar::Cell);
                let (piece, kinds) = piece?;
                StmtKind::Place { piece, kinds, at: at? }
            }
            Syntax::Remove(pieces) => StmtKind::Remove(self.set(pieces, ANY_PIECE)?),
            Syntax::Add { kind, at } => self.add_piece(kind, at)?,
            Syntax::Assign { target, operator, value } => {
                self.assign(target, *operator, value, span)?
            }
            Syntax::Stop => StmtKind::Stop,
            Syntax::Lose => StmtKind::Lose,
            Syntax::Win => {
                self.usage.wins = true;
                StmtKind::Win
            }
            _ => unreachable!("`statement` and `control` take the others"),
        })
    }

    /// `require false` is the way to fail, so it gets no warning.
    fn requirement(&mut self, condition: &'a tree::Expr) -> Lowered<Expr> {
        match &condition.kind {
            tree::ExprKind::Name(name) if name == "false" => self.value(condition, Scalar::Bool),
            _ => self.condition(condition),
        }
    }

    fn optional_block(&mut self, block: &'a Option<tree::Block>) -> Lowered<Block> {
        block.as_ref().map_or(Ok(Block::new()), |block| self.block(block))
    }

    fn motion(&mut self, pieces: &'a tree::Expr, by: &'a tree::Expr) -> Lowered<(List, Expr)> {
        let pieces = self.term(pieces);
        if let Ok(first) = &pieces
            && first.scalar() == Some(Scalar::Direction)
        {
            let second = self.term(by)?;
            let message = |_: &str, _: &str| "the piece comes before the direction".to_owned();
            return Err(self.clash(first, &second, message, "write `step PIECE DIRECTION`"));
        }
        let pieces = pieces.and_then(|pieces| {
            self.usage.stepping |= pieces.kinds();
            self.as_set(pieces, ANY_PIECE)
        });
        let direction = self.value(by, Scalar::Direction);
        Ok((pieces?, direction?))
    }

    fn let_statement(
        &mut self,
        name: &'a Name,
        value: &'a tree::Expr,
        out: &mut Block,
    ) -> Lowered<()> {
        let value = self.term(value);
        let holds = self.keep(value, out);
        let result = if let Holds::Spoiled = holds { Err(Reported) } else { Ok(()) };
        self.bind_watched(name, Origin::Let, holds);
        result
    }

    /// Adds the statement that keeps a value in a new local.
    pub fn keep(&mut self, term: Lowered<Term>, out: &mut Block) -> Holds<'a> {
        let Ok(term) = term else { return Holds::Spoiled };
        let (local, span) = (self.new_local(), term.span());
        let (holds, kind) = match term {
            Term::Single(it) => (
                Holds::Single(local, it.scalar, it.growth),
                StmtKind::Let { local, value: it.expr },
            ),
            Term::Set(value) => {
                (Holds::Set(local, value.element), StmtKind::LetList { local, value })
            }
            Term::Array(value) => {
                (Holds::Array(local, value.element), StmtKind::LetList { local, value })
            }
            Term::Empty(_) => {
                self.untyped(span);
                return Holds::Spoiled;
            }
        };
        out.push(Stmt { kind, span });
        holds
    }

    fn call_rule(
        &mut self,
        name: &Name,
        arguments: &'a [tree::Expr],
        span: Span,
        out: &mut Block,
    ) -> Lowered<()> {
        let text = name.text.as_str();
        if let Some(&(index, _)) = self.declared.rule_names.get(text) {
            return self.expand_rule(index, arguments, span, out);
        }
        for argument in arguments {
            let _ = self.term(argument);
        }
        if !self.is_surely_unknown(text, name.span) {
            return Err(Reported);
        }
        if let Some(statement) = keyword::find(text, keyword::Place::Statement) {
            return Err(self.findings.error(
                Diagnostic::error(
                    code::WRONG_ARGUMENTS,
                    format!("`{text}` is not written like this"),
                )
                .label(span, "this reads as the call of a rule")
                .help(format!("write it like `{}`", statement.example)),
            ));
        }
        let error = Diagnostic::error(code::UNKNOWN_NAME, format!("there is no rule `{text}`"))
            .label(name.span, "not a statement or a rule");
        let error = match text {
            _ if self.declared.move_names.contains_key(text) => error.help(format!(
                "`{text}` is a move, which only the player makes; put what they share in a `rule`"
            )),
            _ if !self.is_unshadowed(text) => error.help(format!(
                "`{text}` is a value; to insist on a condition, write `require {text}`"
            )),
            "return" | "break" | "continue" => error.help(
                "use `if` to skip statements; `stop` ends a slide, and `win` or `lose` the turn",
            ),
            "fail" => error.help("to make the move illegal, write `require false`"),
            "die" | "kill" | "kills" => error.help("to end the game, write `lose`"),
            _ => error.help(format!("declare it, as in `rule {text} {{ … }}`")).did_you_mean(
                text,
                self.declared.rule_names.keys().copied().chain(BARE_STATEMENTS),
            ),
        };
        Err(self.findings.error(error))
    }

    fn outside_level(&mut self, statement: Span) -> Reported {
        let word = self.first_word(statement);
        let message = format!("{} belongs directly inside a `level`", self.quote(word));
        self.error(
            Diagnostic::error(code::MISPLACED, message)
                .label(word, "not allowed here")
                .help("move it into `level { … }`; `input` takes its map with `read map`"),
        )
    }

    pub fn first_word(&self, span: Span) -> Span {
        let length = self.sources.text(span).bytes().take_while(u8::is_ascii_alphabetic).count();
        Span { end: span.start + length as u32, ..span }
    }
}

/// What the statement's place must allow.
fn action(statement: &Syntax) -> Option<Action> {
    match statement {
        Syntax::Step { .. } | Syntax::Slide { .. } | Syntax::Try { .. } => Some(Action::Play),
        Syntax::Win | Syntax::Lose => Some(Action::Play),
        Syntax::Choose(_) => Some(Action::Choose),
        Syntax::Stop => Some(Action::Stop),
        Syntax::Read(_) => Some(Action::Read),
        _ => None,
    }
}
