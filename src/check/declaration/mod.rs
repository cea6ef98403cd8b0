//! Lowers each declaration, and assembles the [`Rules`].

mod legend;
mod setup;
mod thing;
mod variable;

pub use variable::{Shape, Variables};

use super::checker::{Checker, all};
use super::declared::{BUILTIN_METERS, Meaning};
use super::expr::Builtin;
use super::findings::{Lowered, Reported};
use super::place::Place;
use super::{code, node};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Block, Expr, Frame, MAX_OBJECTIVES, MeterId, Move, Rules, Scalar, Survey};
use crate::syntax::tree::{self, DeclarationKind as Syntax, Name};

/// The chosen part of each declaration that matches a pattern, with the span of its keyword.
macro_rules! each {
    ($checker:expr, $pattern:pat => $part:expr) => {
        $checker.declared.declarations.iter().filter_map(|declaration| match &declaration.kind {
            $pattern => Some(($part, declaration.keyword)),
            _ => None,
        })
    };
}
use each;

impl<'a> Checker<'a> {
    /// Everything is checked before anything is given up on, so that all errors come in one run.
    pub fn rules(mut self) -> Lowered<Rules> {
        // Any other code may read a piece's variables, while theirs reads only params.
        self.check_fields();
        self.check_definitions();
        self.only(each!(self, Syntax::Board(_) => ()));
        let title = self.only(each!(self, Syntax::Title(title) => title));
        let variables = self.all_variables();
        let legend = self.legend();
        let (tiles, outside, kinds) = (self.tiles(), self.outside(), self.kinds());
        let minimize = self.minimize();
        let moves = self.moves();
        let start = self.blocks(Place::Turn, each!(self, Syntax::Start(body) => body));
        let after_move =
            self.blocks(Place::AfterMove, each!(self, Syntax::AfterMove(body) => body));
        let win_when = self.goals(each!(self, Syntax::WinWhen(goal) => goal));
        let lose_when = self.goals(each!(self, Syntax::LoseWhen(goal) => goal));
        let estimate = self.estimate();
        let (input, output) = (self.input(), self.output());
        let levels = self.levels(minimize.as_ref().map_or(MAX_OBJECTIVES, Vec::len));
        self.check_held_pieces();
        self.check_playable()?;

        let declared_meters = self.declared.meters.iter().map(|name| name.text.as_str());
        let rules = Rules {
            title: title.map(|(title, _)| title.value.clone()),
            topology: self.declared.topology,
            numeric_map: self.declared.numeric_map(),
            legend: legend?,
            tiles: tiles?,
            outside: outside?,
            kinds: kinds?,
            variables: variables?,
            symbols: self.declared.symbols.iter().map(|&name| name.to_owned()).collect(),
            meters: BUILTIN_METERS.into_iter().chain(declared_meters).map(String::from).collect(),
            minimize: minimize?,
            moves: moves?,
            start: start?,
            after_move: after_move?,
            win_when: win_when?,
            lose_when: lose_when?,
            estimate: estimate?,
            input: input?,
            output: output?,
            levels: levels?,
            survey: Survey::default(),
            stand_in: Default::default(),
            culler: None,
        };
        if !self.findings.has_errors() {
            self.lint(&rules);
        }
        Ok(rules)
    }

    /// The first of the declarations or traits of which there may be only one.
    fn only<T>(&mut self, mut found: impl Iterator<Item = (T, Span)>) -> Option<(T, Span)> {
        let first = found.next()?;
        for (_, again) in found {
            self.findings.repeated(&self.quote(again), first.1, again);
        }
        Some(first)
    }

    fn minimize(&mut self) -> Lowered<Vec<MeterId>> {
        let Some((names, _)) = self.only(each!(self, Syntax::Minimize(names) => names)) else {
            return Ok(vec![MeterId::TIME]);
        };
        if let Some(extra) = names.get(MAX_OBJECTIVES) {
            let message = format!("at most {MAX_OBJECTIVES} meters can be minimised");
            return Err(self.error(
                Diagnostic::error(code::TOO_MANY, message)
                    .label(extra.span, "one too many")
                    .help("later meters only break ties, so leave the last ones out"),
            ));
        }
        all(names.iter().enumerate().map(|(index, name)| {
            match names[..index].iter().find(|earlier| earlier.text == name.text) {
                Some(first) => {
                    Err(self.findings.repeated(&self.quote(name.span), first.span, name.span))
                }
                None => self.objective(name),
            }
        }))
    }

    fn objective(&mut self, name: &Name) -> Lowered<MeterId> {
        let text = name.text.as_str();
        let error =
            match (self.declared.values.get(text), Builtin::named(text, self.declared.topology)) {
                (Some(&(Meaning::Meter(meter), _)), _) | (None, Some(Builtin::Meter(meter))) => {
                    return Ok(meter);
                }
                (Some((Meaning::Spoiled, _)), _) => return Err(Reported),
                (None, _) if self.declared.may_have_declared(text) => return Err(Reported),
                (Some(&(_, declaration)), _) => {
                    Diagnostic::error(code::WRONG_TYPE, format!("`{text}` is not a meter"))
                        .label(name.span, "only a total that never falls can be minimised")
                        .label(declaration, "declared here")
                        .help(format!(
                            "declare it as `meter {text}`, and add to it with `{text} += 1`"
                        ))
                }
                (None, _) => {
                    let declared = self.declared.meters.iter().map(|meter| meter.text.as_str());
                    Diagnostic::error(code::UNKNOWN_NAME, format!("there is no meter `{text}`"))
                        .label(name.span, "not declared")
                        .help(format!("declare `meter {text}`, or minimise `time` or `moves`"))
                        .did_you_mean(text, declared.chain(BUILTIN_METERS))
                }
            };
        Err(self.error(error))
    }

    fn moves(&mut self) -> Lowered<Vec<Move>> {
        let moves =
            each!(self, Syntax::Move { name, binder, takes, body } => (name, binder, takes, body));
        all(moves.map(|((name, binder, takes, body), _)| {
            let frame = self.frame(Place::Turn, |this| {
                let binder = binder.as_ref().map_or(Ok(Vec::new()), |it| this.binder(it, true));
                let takes = match takes {
                    Some(takes) => this.value(takes, Scalar::Int),
                    None => Ok(node::constant(1, name.span)),
                };
                let body = this.block(body);
                Ok((binder?, takes?, body?))
            })?;
            let (locals, (binder, takes, body)) = (frame.locals, frame.code);
            Ok(Move { name: name.text.clone(), span: name.span, locals, binder, takes, body })
        }))
    }

    /// Joins blocks into one frame.
    fn blocks(
        &mut self,
        place: Place,
        blocks: impl Iterator<Item = (&'a tree::Block, Span)>,
    ) -> Lowered<Frame<Block>> {
        self.frame(place, |this| {
            Ok(all(blocks.map(|(block, _)| this.block(block)))?.into_iter().flatten().collect())
        })
    }

    fn goals(
        &mut self,
        goals: impl Iterator<Item = (&'a tree::Expr, Span)>,
    ) -> Lowered<Vec<Frame<Expr>>> {
        all(goals.map(|(goal, _)| self.frame(Place::Goal, |this| this.condition(goal))))
    }

    fn estimate(&mut self) -> Lowered<Option<Frame<Expr>>> {
        self.only(each!(self, Syntax::Estimate(bound) => bound))
            .map(|(bound, _)| self.frame(Place::Estimate, |this| this.value(bound, Scalar::Int)))
            .transpose()
    }

    /// A puzzle needs a tile, a move and a way to win.
    fn check_playable(&mut self) -> Lowered<()> {
        let wins = self.usage.wins || each!(self, Syntax::WinWhen(_) => ()).next().is_some();
        let needs = [
            (!self.declared.tiles.is_empty(), code::NO_TILE, "no tile", "tile floor '.'"),
            (
                !self.declared.move_names.is_empty(),
                code::NO_MOVE,
                "no move",
                "move walk(d in orthogonal) { step you d }",
            ),
            (wins, code::NO_WIN, "no way to win", "win when you on goal"),
        ];
        let mut own = self.declared.declarations.iter().map(|declaration| declaration.keyword);
        let root = self.findings.root;
        let top = own.find(|keyword| keyword.file == root).unwrap_or(Span::new(root, 0..0));
        all(needs.into_iter().map(|(is_met, code, lack, example)| match is_met {
            true => Ok(()),
            false if self.declared.has_gaps || self.past_limit => Err(Reported),
            false => Err(self.findings.error(
                Diagnostic::error(code, format!("the puzzle has {lack}"))
                    .label(top, "in this file")
                    .help(format!("add a line such as `{example}`")),
            )),
        }))
        .map(drop)
    }
}
