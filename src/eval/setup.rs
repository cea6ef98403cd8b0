//! Runs the body of a `level` or of `input`, to make a level's initial state.
//!
//! The evaluator runs the ordinary statements. Maps and `read` are left to a [`Host`].

use std::sync::Arc;

use super::variable::UNSET;
use super::{Fault, Halt, Machine, Observer, Refusal, Run};
use crate::diagnostic::{Diagnostic, Span};
use crate::rules::{
    Axis, Block, Expr, Frame, Id, ListKind, LocalId, Rules, Setup, Target, Value, VarId, Variable,
};
use crate::world::{Board, Domain, Domains, Piece, PieceId, State, Terrain};

pub type Staged<T> = Result<T, Box<Diagnostic>>;

/// Gives meaning to the statements that only `level` and `input` may hold.
pub trait Host {
    fn perform<'a>(
        &mut self,
        stage: &mut Stage<'a, '_, '_>,
        setup: &'a Setup,
        span: Span,
    ) -> Staged<()>;

    /// Where in the input a variable's value was read, to be blamed if it is out of range.
    fn origin(&self, _variable: VarId, _value: Value) -> Option<Span> {
        None
    }
}

/// Those parts of a [`Level`](crate::world::Level).
pub struct Built {
    pub initial: State,
    pub domains: Domains,
    pub given: Vec<VarId>,
}

/// Runs `body`, then gives every variable that it left alone its default, and checks every value
/// against its type. `overrides` hold whatever the body assigns. `whole` marks the level itself.
pub fn build(
    rules: &Rules,
    body: &Frame<Block>,
    overrides: &[(VarId, Vec<Value>)],
    whole: Span,
    host: &mut dyn Host,
) -> Staged<Built> {
    let board = Board { topology: rules.topology, floors: 1, rows: 0, cols: 0 };
    let mut state = State {
        terrain: Arc::new(Terrain::blank(rules, board)),
        pieces: Vec::new(),
        variables: vec![Vec::new(); rules.variables.len()],
        meters: vec![0; rules.meters.len()],
    };
    let mut status = vec![Status::Unset; rules.variables.len()];
    for (variable, values) in overrides {
        state.variables[variable.index()].clone_from(values);
        status[variable.index()] = Status::Overridden;
    }
    let unresolved = Domains::default();
    let staging = Staging { host: Some(host), status, added: Vec::new() };
    let mut machine = Machine::with_state(rules, &unresolved, state, staging);
    let finished = machine.run_frame(body).and_then(|()| machine.finish(whole));
    let domains = machine.settle(finished)?;
    let is_given = |variable: &VarId| match machine.observer.status[variable.index()] {
        Status::Assigned(span) => {
            rules[*variable].start.as_ref().is_none_or(|it| it.code.span() != span)
        }
        _ => true,
    };
    let given = (0..rules.variables.len()).map(VarId::from_index).filter(is_given).collect();
    Ok(Built { initial: machine.state, domains, given })
}

/// The level under construction, as a [`Host`] sees it.
pub struct Stage<'a, 'h, 'm>(&'m mut Machine<'a, Staging<'h>>);

impl<'a> Stage<'a, '_, '_> {
    /// Until they are given, `rows` and `cols` are 0 and `floors` is 1.
    pub fn board(&self) -> Board {
        self.0.board
    }

    /// Makes the board all of the first tile. The host has checked its size.
    pub fn resize(&mut self, axis: Axis, size: usize) {
        let mut board = self.0.board;
        *match axis {
            Axis::Floor => &mut board.floors,
            Axis::Row => &mut board.rows,
            Axis::Col => &mut board.cols,
        } = size;
        self.set_terrain(Terrain::blank(self.0.rules, board));
    }

    /// Replaces the board and all its tiles. The pieces stay.
    pub fn set_terrain(&mut self, terrain: Terrain) {
        self.0.board = *terrain.board();
        self.0.state.terrain = Arc::new(terrain);
    }

    /// Its `fields` are left empty, to be given their starting values later.
    pub fn add_piece(&mut self, piece: Piece) {
        self.0.state.pieces.push(piece);
    }

    /// Evaluates an expression of the running statement.
    pub fn evaluate(&mut self, expr: &'a Expr) -> Staged<Value> {
        let value = self.0.eval(expr);
        self.0.settle(value)
    }

    pub fn assign(&mut self, target: &'a Target, value: Value, span: Span) -> Staged<()> {
        let assigned = self.0.assign(target, value, span);
        self.0.settle(assigned)
    }

    /// Replaces a whole array or text.
    pub fn assign_list(&mut self, variable: VarId, values: Vec<Value>, span: Span) -> Staged<()> {
        let assigned = self.0.assign_whole(variable, values, span);
        self.0.settle(assigned)
    }

    /// Makes a local hold a list.
    pub fn bind_list(&mut self, local: LocalId, values: Vec<Value>) {
        *self.0.local(local) = self.0.lists.keep(values);
    }

    /// The length in a variable's type, if it is an array.
    pub fn declared_length(&mut self, variable: VarId) -> Staged<Option<usize>> {
        let length = self.0.declared_length(variable);
        self.0.settle(length)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unset,
    Assigned(Span),
    Overridden,
}

struct Staging<'h> {
    /// Taken out while it is at work.
    host: Option<&'h mut dyn Host>,
    status: Vec<Status>,
    added: Vec<(PieceId, Span)>,
}

impl Observer for Staging<'_> {
    const SETS_UP: bool = true;

    fn is_unset(&self, variable: VarId) -> bool {
        self.status[variable.index()] == Status::Unset
    }

    fn assigning(&mut self, variable: VarId, span: Span) -> bool {
        let status = &mut self.status[variable.index()];
        if *status != Status::Overridden {
            *status = Status::Assigned(span);
        }
        *status != Status::Overridden
    }

    fn added(&mut self, piece: PieceId, span: Span) {
        self.added.push((piece, span));
    }

    fn set_up<'a>(machine: &mut Machine<'a, Self>, setup: &'a Setup, span: Span) -> Run<()> {
        let host = machine.observer.host.take().expect("a host runs no statements itself");
        let performed = host.perform(&mut Stage(machine), setup, span);
        machine.observer.host = Some(host);
        performed.map_err(|fault| {
            machine.fault = Some(fault);
            Halt::Fault
        })?;
        // A new board costs its size, so that a loop cannot make one after another for ever.
        let made = if matches!(setup, Setup::Read { .. }) {
            1
        } else {
            1 + machine.board.site_count() / 8
        };
        machine.spend(made, span)
    }
}

impl<'a> Machine<'a, Staging<'_>> {
    fn settle<T>(&mut self, ran: Run<T>) -> Staged<T> {
        ran.map_err(|halt| {
            if let (Halt::Fail, Refusal::Unmet(span)) = (halt, self.refusal) {
                return Box::new(Fault::UnmetRequirement.describe(span, self.rules, &self.state));
            }
            self.take_fault()
        })
    }

    fn finish(&mut self, whole: Span) -> Run<Domains> {
        if self.board.cell_count() == 0 {
            return self
                .raise(whole, Fault::NoSize(if self.board.rows == 0 { "rows" } else { "cols" }));
        }
        let mut domains = Domains::default();
        for variable in (0..self.rules.variables.len()).map(VarId::from_index) {
            domains.variables.push(self.finish_variable(variable, whole)?);
        }
        for kind in &self.rules.kinds {
            domains
                .fields
                .push(kind.fields.iter().map(|field| self.domain(field)).collect::<Run<_>>()?);
        }
        for id in 0..self.state.pieces.len() {
            self.finish_piece(id, &domains, whole)?;
        }
        Ok(domains)
    }

    fn finish_variable(&mut self, variable: VarId, whole: Span) -> Run<Domain> {
        let declared = &self.rules[variable];
        if self.observer.is_unset(variable) {
            self.initialise(variable, whole)?;
        }
        let domain = self.domain(declared)?;
        let status = self.observer.status[variable.index()];
        let span = if let Status::Assigned(span) = status { span } else { declared.span };
        let found = self.state.variables[variable.index()].len();
        if let Some(wanted) = self.declared_length(variable)?.filter(|&wanted| wanted != found) {
            return self.raise(span, Fault::WrongLength { variable: declared, wanted, found });
        }
        let values = &self.state.variables[variable.index()];
        if values.contains(&UNSET) {
            return self.raise(whole, Fault::NotSet(declared));
        }
        let Some(&value) = values.iter().find(|&&value| !domain.contains(value)) else {
            return Ok(domain);
        };
        let origin = self.observer.host.as_ref().and_then(|host| host.origin(variable, value));
        let fault = Fault::OutOfRange { variable: declared, value, domain: &domain };
        let mut fault = fault.describe(origin.unwrap_or(span), self.rules, &self.state);
        fault.help = format!("give `{}` a value within its type, or widen the type", declared.name);
        if status == Status::Overridden {
            fault.labels[0].text = "`--set` gives this its value".into();
        } else if origin.is_some() {
            fault = fault.label(span, "it is read here");
        }
        self.fault = Some(Box::new(fault));
        Err(Halt::Fault)
    }

    fn finish_piece(&mut self, id: PieceId, domains: &Domains, whole: Span) -> Run<()> {
        let piece = &mut self.state.pieces[id];
        if piece.in_play() {
            piece.at = self.board.wrap(piece.at);
        }
        let (kind, astray) = (
            piece.kind,
            piece.cells(&self.board).find(|&cell| self.board.cell_site(cell).is_none()),
        );
        if let Some(cell) = astray {
            let added = self.observer.added.iter().find(|(added, _)| *added == id);
            return self.raise(added.map_or(whole, |&(_, span)| span), Fault::OffBoard(cell));
        }
        let piece = &mut self.state.pieces[id];
        if !piece.in_play() && !self.rules.survey.held.contains(kind) {
            // No rule can see these, and their starting values may need a cell.
            let missing = domains.fields[kind.index()][piece.fields.len()..].iter();
            piece.fields.extend(missing.map_while(|it| (it.len() > 0).then(|| it.value(0))));
        }
        self.initialise_fields(id)?;
        for (index, field) in self.rules[kind].fields.iter().enumerate() {
            self.check_range(
                field,
                &domains.fields[kind.index()][index],
                self.state.pieces[id].fields[index],
                whole,
            )?;
        }
        Ok(())
    }

    fn domain(&mut self, variable: &'a Variable) -> Run<Domain> {
        let Some(Frame { locals, code: values }) = &variable.values else { return Ok(Domain::ANY) };
        Ok(match &values.kind {
            ListKind::Range(low, high) => Domain::Range(
                self.evaluate_in(*locals, &[], low)?,
                self.evaluate_in(*locals, &[], high)?,
            ),
            ListKind::Cells => Domain::Cells(self.board),
            _ => Domain::listed(self.members_in(*locals, &[], values)?),
        })
    }
}
