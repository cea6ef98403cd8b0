//! Lowers what surrounds play: `level` blocks, `input` and `output`.

use super::each;
use crate::check::checker::{Checker, all};
use crate::check::code;
use crate::check::declared::Meaning;
use crate::check::findings::{Lowered, Reported};
use crate::check::node;
use crate::check::place::{Place, Reading};
use crate::check::term::Term;
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{Cases, Expectation, Frame, Input, LevelBlock, LocalId, Output, Part};
use crate::rules::{Scalar, Setup, Stmt, StmtKind};
use crate::syntax::tree::{self, DeclarationKind as Syntax, Name, StatementKind, TemplatePart};

impl<'a> Checker<'a> {
    pub(super) fn input(&mut self) -> Lowered<Option<Input>> {
        let inputs = each!(self, Syntax::Input { cases, skipping_text, body } => {
            (cases, *skipping_text, body)
        });
        let Some(((cases, skipping_text, body), span)) = self.only(inputs) else { return Ok(None) };
        let cases = match cases {
            tree::Cases::One => Cases::One,
            tree::Cases::Counted => Cases::Counted,
            tree::Cases::UntilEnd => Cases::UntilEnd,
            tree::Cases::Until(text) => match text.value.trim() {
                "" => Cases::UntilEnd,
                tokens => Cases::Until(tokens.split_whitespace().map(String::from).collect()),
            },
        };
        let body = self.frame(Place::Input, |this| this.block(body))?;
        Ok(Some(Input { cases, skipping_text, body, span }))
    }

    pub(super) fn output(&mut self) -> Lowered<Output> {
        let outputs = each!(self, Syntax::Output { solved, unsolved, between } => {
            (solved, unsolved, between)
        });
        let (solved, unsolved, between) = match self.only(outputs) {
            Some(((solved, unsolved, between), _)) => {
                (Some(solved), unsolved.as_ref(), between.as_ref())
            }
            None => (None, None, None),
        };
        let top = Span::new(self.findings.root, 0..0);
        let answer = Part::Value(node::local(LocalId::ANSWER, top), Scalar::Int);
        let solved = self.template(solved, Place::SolvedOutput, answer);
        let unsolved = self.template(unsolved, Place::UnsolvedOutput, Part::Text("-1".to_owned()));
        let between = between.map(|text| text.value.clone()).unwrap_or_default();
        Ok(Output { solved: solved?, unsolved: unsolved?, between })
    }

    fn template(
        &mut self,
        template: Option<&'a tree::Template>,
        place: Place,
        default: Part,
    ) -> Lowered<Frame<Vec<Part>>> {
        self.frame(place, |this| match template {
            Some(template) => all(template.parts.iter().map(|part| this.part(part))),
            None => Ok(vec![default]),
        })
    }

    fn part(&mut self, part: &'a TemplatePart) -> Lowered<Part> {
        let value = match part {
            TemplatePart::Text(text) => return Ok(Part::Text(text.clone())),
            TemplatePart::Value(value) => value,
        };
        if self.sources.text(value.span) == "path" && self.is_unshadowed("path") {
            return self.may_read(Reading::Solution, value.span).map(|()| Part::Path);
        }
        match self.term(value)? {
            Term::Array(text) if text.element == Scalar::Glyph => Ok(Part::Characters(text)),
            term => self.as_any_value(term).map(|(value, scalar)| Part::Value(value, scalar)),
        }
    }

    /// `objectives` is the number of meters that are minimised.
    pub(super) fn levels(&mut self, objectives: usize) -> Lowered<Vec<LevelBlock>> {
        let levels = each!(self, Syntax::Level { name, body } => (name, body));
        all(levels.map(|((name, body), keyword)| {
            let expectations = self.expectations(body, objectives);
            Ok(LevelBlock {
                name: name.as_ref().map(|name| name.value.clone()),
                span: name.as_ref().map_or(keyword, |name| name.span),
                body: self.frame(Place::Level, |this| this.level_body(body))?,
                expectations: expectations?,
            })
        }))
    }

    /// The map comes first wherever it is written, so that the other statements can look at it.
    fn level_body(&mut self, body: &'a tree::Block) -> Lowered<Vec<Stmt>> {
        let maps = body.statements.iter().filter_map(|statement| match statement.kind {
            StatementKind::Map(text) => Some((text, self.first_word(statement.span))),
            _ => None,
        });
        let map = self.only(maps.collect::<Vec<_>>().into_iter());
        let map = map.map(|(text, span)| Stmt { kind: StmtKind::Setup(Setup::Map(text)), span });
        let rest = body.statements.iter().filter(|statement| {
            !matches!(statement.kind, StatementKind::Map(_) | StatementKind::Expect(_))
        });
        Ok(map.into_iter().chain(self.statements(rest)?).collect())
    }

    fn expectations(
        &mut self,
        body: &tree::Block,
        objectives: usize,
    ) -> Lowered<Vec<(Expectation, Span)>> {
        let mut answer = None;
        all(body.statements.iter().filter_map(|statement| {
            let StatementKind::Expect(expectation) = &statement.kind else { return None };
            let span = statement.span;
            if let tree::Expectation::Answer(_) | tree::Expectation::Unsolvable = expectation
                && let Some(first) = answer.replace(span)
            {
                return Some(Err(self.findings.repeated("the level's answer", first, span)));
            }
            Some(self.expectation(expectation, objectives, span).map(|it| (it, span)))
        }))
    }

    fn expectation(
        &mut self,
        expectation: &tree::Expectation,
        objectives: usize,
        span: Span,
    ) -> Lowered<Expectation> {
        match expectation {
            tree::Expectation::Answer(figures) if figures.len() > objectives => Err(self.error(
                Diagnostic::error(
                    code::WRONG_ARGUMENTS,
                    "more figures are expected than meters are minimised",
                )
                .label(span, format!("{} figures, for {objectives} minimised", figures.len()))
                .help("remove the last ones, or list a meter for each after `minimize`"),
            )),
            tree::Expectation::Answer(figures) if figures.iter().any(|&figure| figure < 0) => {
                Err(self.error(
                    Diagnostic::error(code::WRONG_TYPE, "an answer is never negative")
                        .label(span, "this cannot hold")
                        .help("for a level with no solution, write `expect unsolvable`"),
                ))
            }
            tree::Expectation::Answer(figures) => Ok(Expectation::Answer(figures.clone())),
            tree::Expectation::Unsolvable => Ok(Expectation::Unsolvable),
            tree::Expectation::Unique => Ok(Expectation::Unique),
            tree::Expectation::Uses(name) => self.uses(name),
        }
    }

    fn uses(&mut self, name: &Name) -> Lowered<Expectation> {
        let text = name.text.as_str();
        let error = match (self.declared.move_names.get(text), self.declared.meaning(text)) {
            (Some(_), Some(Meaning::Tile(_))) => {
                Diagnostic::error(code::AMBIGUOUS, format!("`{text}` is both a move and a tile"))
                    .label(name.span, "this could be either")
                    .help("rename one of them")
            }
            (Some(&(id, _)), _) => return Ok(Expectation::UsesMove(id)),
            (None, Some(Meaning::Tile(tile))) => return Ok(Expectation::UsesTile(tile)),
            (None, Some(Meaning::Spoiled)) => return Err(Reported),
            _ if !self.is_surely_unknown(text, name.span) => return Err(Reported),
            _ => {
                let tiles = self.declared.tiles.iter().map(|tile| tile.name.text.as_str());
                Diagnostic::error(code::UNKNOWN_NAME, format!("there is no move or tile `{text}`"))
                    .label(name.span, "not a move or a tile")
                    .help("name the move or tile that every solution should need")
                    .did_you_mean(text, self.declared.move_names.keys().copied().chain(tiles))
            }
        };
        Err(self.error(error))
    }
}
