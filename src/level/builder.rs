//! Builds one level: gives the evaluator its maps, its sizes and what `read` finds.

use super::map::{self, Map, Style};
use super::reader::{Reader, Wanted};
use super::size::{self, Size, axis_name};
use super::{Faults, Loader, code};
use crate::diagnostic::{Diagnostic, Span};
use crate::eval::setup::{self, Host, Stage, Staged};
use crate::rules::{Axis, Block, Frame, Point, ReadTarget, Scalar, Setup, Target, Value, VarId};
use crate::world::Level;

pub struct Builder<'l, 'r> {
    loader: &'l Loader,
    /// `None` for a `level` block.
    reader: Option<&'r mut Reader<'l>>,
    size: Size,
    /// The first row of the map, once there is one.
    map: Option<Span>,
    drawn: Vec<(Point, Span)>,
    /// Each value read into a variable, with its place in the input.
    origins: Vec<(VarId, Value, Span)>,
    /// The evaluator carries one fault. These came with it.
    further_faults: Faults,
}

impl<'l, 'r> Builder<'l, 'r> {
    pub fn new(loader: &'l Loader, reader: Option<&'r mut Reader<'l>>) -> Self {
        let (drawn, origins, further_faults) = Default::default();
        Self { loader, reader, size: Size::default(), map: None, drawn, origins, further_faults }
    }

    /// The level has no name and no expectations yet.
    pub fn build(
        mut self,
        body: &Frame<Block>,
        number: usize,
        span: Span,
    ) -> Result<Level, Faults> {
        let Loader { rules, overrides, cast, legend, .. } = self.loader;
        let setup::Built { initial, domains, given } =
            setup::build(rules, body, &overrides.values, span, &mut self).map_err(|first| {
                std::iter::once(*first).chain(self.further_faults.drain(..)).collect::<Faults>()
            })?;
        let level = Level {
            rules: rules.clone(),
            number,
            name: None,
            span,
            initial,
            domains,
            given,
            expectations: Vec::new(),
        };
        size::check_shape(
            level.board(),
            self.size.rows.map(|rows| rows.span).or(self.map).unwrap_or(span),
        )?;
        cast.check(&level, legend, &self.drawn)?;
        Ok(level)
    }

    fn style(&self) -> Style<'l> {
        Style { rules: &self.loader.rules, legend: &self.loader.legend }
    }

    fn reader(&mut self) -> &mut Reader<'l> {
        self.reader.as_mut().expect("the checker allows `read` only in `input`")
    }

    fn run<'a>(
        &mut self,
        stage: &mut Stage<'a, '_, '_>,
        setup: &'a Setup,
        span: Span,
    ) -> Result<(), Faults> {
        match setup {
            Setup::Resize { axis, size } => {
                let length = stage.evaluate(size)?;
                self.resize(stage, *axis, length, span)
            }
            Setup::Map(text) => {
                let map = map::read_literal(
                    self.style(),
                    &self.loader.sources.get(text.file).text,
                    *text,
                )?;
                self.place(stage, map, span)
            }
            Setup::ReadMap => {
                let (style, size) = (self.style(), self.size);
                let map =
                    self.reader().map(style, size).map_err(|faults| self.blame(faults, span))?;
                self.place(stage, map, span)
            }
            Setup::Read { into, name } => self.read(stage, into, Wanted { name, span }),
        }
    }

    /// Marks the `read map` that met some faults.
    fn blame(&self, faults: Faults, read: Span) -> Faults {
        let is_declared = self.loader.format.is_declared;
        let blamed = |fault: Diagnostic| {
            match fault.code {
            _ if is_declared => fault.label(read, "the map is read here"),
            code::UNKNOWN_GLYPH | code::RAGGED => fault.note(
                "The puzzle has no `input` block, so this file should hold only maps, with blank lines between them.",
            ),
            _ => fault,
        }
        };
        faults.into_iter().map(blamed).collect()
    }

    fn resize(
        &mut self,
        stage: &mut Stage,
        axis: Axis,
        length: Value,
        span: Span,
    ) -> Result<(), Faults> {
        if let Some(map) = self.map {
            let drawn = stage.board().size(axis);
            if usize::try_from(length) == Ok(drawn) {
                return Ok(());
            }
            let name = axis_name(axis);
            let fault = Diagnostic::error(
                code::BAD_SIZE,
                format!("`{name}` is {length}, but the map has {drawn}"),
            )
            .label(span, "given here")
            .label(map, "the map starts here")
            .help(format!("leave `{name}` to the map, or correct one of them"));
            return Err(fault.into());
        }
        self.size.set(self.loader.rules.topology, axis, length, span)?;
        if !(self.reader.is_some() && self.loader.format.map_comes_first) {
            stage.resize(axis, length as usize);
        }
        Ok(())
    }

    fn place(&mut self, stage: &mut Stage, map: Map, span: Span) -> Result<(), Faults> {
        if let Some(first) = self.map.replace(map.span) {
            let fault = Diagnostic::error(code::BOARD_REPLACED, "a level has only one map")
                .label(span, "this gives a second")
                .label(first, "the first starts here")
                .help("read any other grid into an array: `param goal: [int; rows * cols]`, then `read goal`");
            return Err(fault.into());
        }
        stage.set_terrain(map.terrain);
        self.drawn = map.pieces.iter().map(|(piece, span)| (piece.at, *span)).collect();
        map.pieces.into_iter().for_each(|(piece, _)| stage.add_piece(piece));
        Ok(())
    }

    fn read<'a>(
        &mut self,
        stage: &mut Stage<'a, '_, '_>,
        into: &'a ReadTarget,
        wanted: Wanted,
    ) -> Result<(), Faults> {
        let span = wanted.span;
        match into {
            ReadTarget::Size(axis) => {
                let (length, place) = self.reader().number(wanted)?;
                let resized = self.resize(stage, *axis, length, place);
                resized.map_err(|faults| {
                    faults.into_iter().map(|it| it.label(span, "it is read here")).collect()
                })
            }
            ReadTarget::Number(target) | ReadTarget::Glyph(target) => {
                let variable = match *target {
                    Target::Variable(variable) | Target::Element { array: variable, .. } => {
                        Some(variable)
                    }
                    Target::Local(_) | Target::Field(_) => None,
                };
                let value = self.scalar(matches!(into, ReadTarget::Glyph(_)), variable, wanted)?;
                stage.assign(target, value, span).map_err(Faults::from)
            }
            ReadTarget::Array(variable) => {
                let length = stage.declared_length(*variable)?.unwrap_or(0);
                let is_glyph = self.loader.rules[*variable].element == Scalar::Glyph;
                let values = (0..length).map(|_| self.scalar(is_glyph, Some(*variable), wanted));
                stage
                    .assign_list(*variable, values.collect::<Result<_, _>>()?, span)
                    .map_err(Faults::from)
            }
            ReadTarget::Text { variable, whole_line } => {
                let characters = self.reader().text(*whole_line, wanted)?;
                self.origins
                    .extend(characters.iter().map(|&(value, place)| (*variable, value, place)));
                stage.assign_list(*variable, values_of(characters), span).map_err(Faults::from)
            }
            ReadTarget::LocalText { local, whole_line } => {
                stage.bind_list(*local, values_of(self.reader().text(*whole_line, wanted)?));
                Ok(())
            }
        }
    }

    fn scalar(
        &mut self,
        is_glyph: bool,
        variable: Option<VarId>,
        wanted: Wanted,
    ) -> Result<Value, Faults> {
        let (value, place) =
            if is_glyph { self.reader().character(wanted) } else { self.reader().number(wanted) }?;
        self.origins.extend(variable.map(|variable| (variable, value, place)));
        Ok(value)
    }
}

impl Host for Builder<'_, '_> {
    fn perform<'a>(
        &mut self,
        stage: &mut Stage<'a, '_, '_>,
        setup: &'a Setup,
        span: Span,
    ) -> Staged<()> {
        self.run(stage, setup, span).map_err(|mut faults| {
            let first = faults.remove(0);
            self.further_faults = faults;
            Box::new(first)
        })
    }

    fn origin(&self, variable: VarId, value: Value) -> Option<Span> {
        let read = self.origins.iter().find(|origin| (origin.0, origin.1) == (variable, value));
        self.loader.overrides.span(variable).or(read.map(|origin| origin.2))
    }
}

fn values_of(characters: Vec<(Value, Span)>) -> Vec<Value> {
    characters.into_iter().map(|(value, _)| value).collect()
}
