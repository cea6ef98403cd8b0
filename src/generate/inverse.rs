//! Works out, from an `input` block, where in a level each thing that it reads comes from.
//!
//! A number read into a local is traced to its use: a size, a variable, a coordinate of an `add`
//! or a `set`, or the count of a `repeat` of those, give or take a constant.

use super::code;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::level::{Faults, statements};
use crate::rules::{Axis, Binary, Expr, ExprKind, Input, KindId, KindSet, List, ListKind, LocalId};
use crate::rules::{ReadTarget, Setup, Stmt, StmtKind, Target, TileId, Value, VarId};

use super::sketch::AXES;

#[derive(Debug)]
pub enum Step {
    /// `None` only while the block is being inverted.
    Item {
        source: Option<Source>,
        offset: Value,
        starts_line: bool,
        span: Span,
    },
    Map,
    /// Once for each cell of the subject.
    Each(Subject, Vec<Step>),
}

#[derive(Clone, Copy, Debug)]
pub enum Source {
    Size(Axis),
    Variable(VarId),
    Coordinate(Subject, Axis),
    Count(Subject),
}

/// Something that has one cell or several, which are written one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Variable(VarId),
    Pieces(KindId),
    Tiles(TileId),
}

pub fn invert(input: &Input, sources: &Sources) -> Result<Vec<Step>, Faults> {
    let mut inverter =
        Inverter { sources, steps: Vec::new(), locals: Vec::new(), previous: None, subject: None };
    inverter.block(&input.body.code).map(|()| inverter.steps).map_err(|span| {
        Diagnostic::error(code::NOT_INVERTIBLE, "inputs cannot be written for this `input` block")
            .label(span, "what to write for this cannot be worked out from a level")
            .help(
                "read straight into sizes, params and the map, or into locals that are then used as in \
                 `read r, c; add you at cell(r - 1, c - 1)`; `generate` can still print `level` blocks",
            ).into()
    })
}

/// The kinds that an `input` block adds, and whose pieces its map therefore does not show.
pub fn added_kinds(input: &Input) -> KindSet {
    let added =
        |it: &Stmt| if let StmtKind::Add { kind, .. } = it.kind { Some(kind) } else { None };
    statements(&input.body.code).filter_map(added).collect()
}

struct Inverter<'a> {
    sources: &'a Sources,
    steps: Vec<Step>,
    /// For each number read into a local, its step.
    locals: Vec<(LocalId, usize)>,
    /// The item read just before.
    previous: Option<Span>,
    /// What the latest cell belonged to.
    subject: Option<Subject>,
}

impl Inverter<'_> {
    /// Fails with the place of what cannot be inverted.
    fn block(&mut self, block: &[Stmt]) -> Result<(), Span> {
        block.iter().try_for_each(|statement| self.statement(statement))?;
        let untraced = |step: &Step| match *step {
            Step::Item { source: None, span, .. } => Some(span),
            _ => None,
        };
        self.steps.iter().find_map(untraced).map_or(Ok(()), Err)
    }

    fn statement(&mut self, statement: &Stmt) -> Result<(), Span> {
        match &statement.kind {
            StmtKind::Setup(Setup::ReadMap) => self.steps.push(Step::Map),
            StmtKind::Setup(Setup::Read { into, .. }) => self.read(into, statement.span)?,
            StmtKind::Setup(Setup::Resize { axis, size }) => self.trace(size, Source::Size(*axis)),
            StmtKind::Assign { target: Target::Variable(variable), value } => {
                self.trace(value, Source::Variable(*variable));
                self.trace_cell(value, Subject::Variable(*variable));
            }
            StmtKind::Add { kind, at } => self.trace_cells(at, Subject::Pieces(*kind)),
            StmtKind::SetTile { cells, tile } => self.trace_cells(cells, Subject::Tiles(*tile)),
            StmtKind::Repeat { times, body } if first_read(body).is_some() => {
                let mut inner = Self {
                    steps: Vec::new(),
                    locals: Vec::new(),
                    previous: None,
                    subject: None,
                    ..*self
                };
                inner.block(body)?;
                let subject = inner.subject.ok_or(times.span)?;
                self.trace(times, Source::Count(subject));
                self.steps.push(Step::Each(subject, inner.steps));
            }
            _ => first_read(std::slice::from_ref(statement)).map_or(Ok(()), Err)?,
        }
        Ok(())
    }

    fn read(&mut self, into: &ReadTarget, span: Span) -> Result<(), Span> {
        let source = match *into {
            ReadTarget::Size(axis) => Some(Source::Size(axis)),
            ReadTarget::Number(Target::Variable(variable))
            | ReadTarget::Glyph(Target::Variable(variable))
            | ReadTarget::Array(variable)
            | ReadTarget::Text { variable, .. } => Some(Source::Variable(variable)),
            ReadTarget::Number(Target::Local(local)) => {
                self.locals.push((local, self.steps.len()));
                None
            }
            _ => return Err(span),
        };
        // Each `read` is one line of the input, and only a comma stands between its items.
        let follows = |last: Span| {
            last.end <= span.start
                && self.sources.text(Span { start: last.end, end: span.start, ..span }).trim()
                    == ","
        };
        self.steps.push(Step::Item {
            source,
            offset: 0,
            starts_line: !self.previous.is_some_and(follows),
            span,
        });
        self.previous = Some(span);
        Ok(())
    }

    fn trace_cells(&mut self, cells: &List, subject: Subject) {
        if let ListKind::Set(cells) = &cells.kind
            && let [cell] = cells.as_slice()
        {
            self.trace_cell(cell, subject);
        }
    }

    fn trace_cell(&mut self, cell: &Expr, subject: Subject) {
        if let ExprKind::Cell(coordinates) = &cell.kind {
            self.subject = Some(subject);
            for (axis, coordinate) in AXES.into_iter().zip(coordinates.iter()) {
                self.trace(coordinate, Source::Coordinate(subject, axis));
            }
        }
    }

    /// Notes that `value` must come out as `wanted`, if it is a local give or take a constant.
    fn trace(&mut self, value: &Expr, wanted: Source) {
        let Some((local, added)) = local_plus_constant(value) else { return };
        let Some(&(_, step)) = self.locals.iter().rfind(|(read, _)| *read == local) else { return };
        if let Step::Item { source: source @ None, offset, .. } = &mut self.steps[step] {
            (*source, *offset) = (Some(wanted), added.wrapping_neg());
        }
    }
}

fn first_read(block: &[Stmt]) -> Option<Span> {
    let reads =
        |it: &&Stmt| matches!(it.kind, StmtKind::Setup(Setup::Read { .. } | Setup::ReadMap));
    statements(block).find(reads).map(|statement| statement.span)
}

fn local_plus_constant(value: &Expr) -> Option<(LocalId, Value)> {
    match &value.kind {
        ExprKind::Local(local) => Some((*local, 0)),
        ExprKind::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) => {
            let ((local, added), constant) = (local_plus_constant(left)?, right.constant()?);
            let total = if *operator == Binary::Add {
                added.checked_add(constant)
            } else {
                added.checked_sub(constant)
            };
            Some((local, total?))
        }
        _ => None,
    }
}
