//! Runs the evaluator on a state of which almost nothing is known, once for each way it can go.
//!
//! Whenever a run looks at something unknown, the probe assumes a value and notes that as a
//! [`Fact`]. After the run it backtracks to the latest fact or choice that has another value. Each
//! run thus ends with exactly the facts that it depended on, and together they cover every state.

use super::super::bits::Bits;
use super::super::meters::Guard;
use super::super::{Demand, Layout, StoredVariable};
use crate::diagnostic::Span;
use crate::eval::{Extent, Halt, Machine, Observer, Part, Run};
use crate::rules::{Id, KindSet, MeterSet, Point, Threshold, Value, VarId};
use crate::world::{Board, Piece, PieceId, Site, State};

/// No field or piece is followed through more values than this.
const MAX_FORKS: u64 = 256;

/// A number among the layout's groups, which are still whole classes while they are probed.
pub type ClassId = usize;

/// Something about the state in which the turn began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    Field {
        bits: Bits,
        value: u64,
    },
    /// Whether a solid piece covers a cell.
    Solid {
        cell: Point,
        covered: bool,
    },
    /// Whether a piece of a class has its first cell at a point.
    Piece {
        class: ClassId,
        at: Point,
        present: bool,
    },
}

/// Where a fact's value goes in a state.
#[derive(Clone, Copy)]
enum Subject {
    Site(usize),
    Element(VarId, usize),
    Member(VarId, Value),
    Field(PieceId, usize),
    /// The fact says all there is to say.
    Stated,
    /// The cell of a class's only piece, which takes each site in turn.
    Whereabouts,
}

struct Fork {
    fact: Fact,
    subject: Subject,
    taken: u64,
    options: u64,
    /// How many choices had been made when it came up.
    choices: usize,
}

/// Why the probe abandoned a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abandoned {
    /// It belongs to another piece's entry.
    Foreign,
    /// It looks at more than is worth following.
    TooCurious,
    /// It must be run again with the piece of this class in place.
    Locating(ClassId),
}

/// What the runs are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A move belongs to the first piece that it looks for.
    Moves,
    /// It is enough to learn that a condition is false.
    Condition,
}

pub struct Observing<'a> {
    layout: &'a Layout<'a>,
    board: Board,
    purpose: Purpose,
    guard: Guard<'a>,
    forks: Vec<Fork>,
    /// The class and first place of each piece in the machine's state. The focus is the first.
    known: Vec<(ClassId, Point)>,
    /// For each class, how many of its pieces are not among those.
    unknown: Vec<usize>,
    /// The same for all solid classes together.
    unknown_solids: usize,
    focus: Option<ClassId>,
    /// Whether this run has turned out to belong to the focus, and after how many choices and forks.
    claimed: bool,
    claimed_after: (usize, usize),
    /// The classes that some move belongs to.
    owners: Vec<bool>,
    choices: usize,
    abandoned: Abandoned,
}

pub struct Probe<'a> {
    pub machine: Machine<'a, Observing<'a>>,
    /// Pieces taken out of the state, kept to save allocating them again.
    spare: Vec<Vec<Piece>>,
}

impl<'a> Probe<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let rules = &layout.level.rules;
        let unknown: Vec<_> = layout.groups.iter().map(|group| group.class.members.len()).collect();
        let solids = layout.groups.iter().filter(|group| !rules[group.class.kind].passable);
        let observer = Observing {
            layout,
            board: *layout.level.board(),
            purpose: Purpose::Moves,
            guard: Guard::new(&layout.precisions, true),
            forks: Vec::new(),
            known: Vec::new(),
            unknown_solids: solids.map(|group| group.class.members.len()).sum(),
            owners: vec![false; unknown.len()],
            unknown,
            focus: None,
            claimed: false,
            claimed_after: (0, 0),
            choices: 0,
            abandoned: Abandoned::Foreign,
        };
        let mut machine = Machine::new(layout.level, observer);
        machine.state.terrain = layout.template.terrain.clone();
        machine.state.pieces.clear();
        layout.unpack_context(&vec![0; layout.words()], &mut machine.state);
        Self { machine, spare: vec![Vec::new(); layout.groups.len()] }
    }

    /// Begins anew, knowing only where one piece is, or nothing at all.
    pub fn focus(&mut self, purpose: Purpose, focus: Option<(ClassId, Point)>) {
        self.machine.commit();
        self.machine.refresh();
        while !self.machine.observer.forks.is_empty() {
            self.retract();
            self.machine.observer.forks.pop();
        }
        if !self.machine.state.pieces.is_empty() {
            self.forget_piece();
        }
        (self.machine.observer.purpose, self.machine.observer.focus) =
            (purpose, focus.map(|(class, _)| class));
        (self.machine.observer.claimed, self.machine.observer.choices) = (false, 0);
        if let Some((class, at)) = focus {
            self.learn_piece(class, at);
        }
    }

    /// Runs something on the machine. Call [`Probe::backtrack`] when done with what it left.
    #[inline]
    pub fn run<T>(
        &mut self,
        mut run: impl FnMut(&mut Machine<'a, Observing<'a>>) -> Run<T>,
    ) -> Result<Run<T>, Demand> {
        loop {
            let ran = run(&mut self.machine);
            if !matches!(ran, Err(Halt::Abandon)) {
                return Ok(ran);
            }
            if let Some(demand) = self.machine.observer.guard.demand.take() {
                return Err(demand);
            }
            let Abandoned::Locating(class) = self.machine.observer.abandoned else {
                return Ok(ran);
            };
            self.machine.rewind();
            let observer = &mut self.machine.observer;
            let options = observer.layout.groups[class].places.len();
            observer.fork(
                Fact::Piece { class, at: Point::GONE, present: true },
                Subject::Whereabouts,
                options,
            );
            self.assume(0);
        }
    }

    /// Moves on to the next way for the run to go, if there is one.
    #[inline]
    pub fn backtrack(&mut self) -> bool {
        self.machine.rewind();
        loop {
            let kept = self.machine.observer.forks.last().map_or(0, |fork| fork.choices);
            if self.machine.next_choices(kept) {
                let choices = self.machine.choice_count();
                let observer = &mut self.machine.observer;
                observer.choices = choices;
                observer.claimed &= observer.claimed_after.0 < choices;
                return true;
            }
            self.machine.observer.choices = kept;
            let observer = &mut self.machine.observer;
            observer.claimed &= observer.claimed_after.1 < observer.forks.len();
            let Some(&Fork { taken, options, .. }) = observer.forks.last() else { return false };
            self.retract();
            if taken + 1 < options {
                self.assume(taken + 1);
                return true;
            }
            self.machine.observer.forks.pop();
        }
    }

    /// Why the latest run was abandoned.
    pub fn abandoned(&self) -> Abandoned {
        self.machine.observer.abandoned
    }

    /// Whether the latest run belongs to the focus, or with none, to no piece.
    pub fn is_own(&self) -> bool {
        self.machine.observer.claimed == self.machine.observer.focus.is_some()
    }

    pub fn owns_moves(&self, class: ClassId) -> bool {
        self.machine.observer.owners[class]
    }

    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        self.machine.observer.forks.iter().map(|fork| fork.fact)
    }

    /// The class and first place of each piece in the machine's state.
    pub fn known(&self) -> &[(ClassId, Point)] {
        &self.machine.observer.known
    }

    /// Gives the latest fork one of its values.
    fn assume(&mut self, option: u64) {
        let observer = &mut self.machine.observer;
        let Some(fork) = observer.forks.last_mut() else { return };
        fork.taken = option;
        match (&mut fork.fact, fork.subject) {
            (Fact::Field { value, .. }, subject) => {
                *value = option;
                store(observer.layout, subject, option, &mut self.machine.state);
            }
            (Fact::Solid { covered, .. }, _) => *covered = true,
            (Fact::Piece { class, at, present }, subject) => {
                if let Subject::Whereabouts = subject {
                    *at = observer.layout.groups[*class].places.point(option);
                }
                *present = true;
                let (class, at) = (*class, *at);
                self.learn_piece(class, at);
            }
        }
    }

    /// Puts the state back as it was before the latest fork.
    #[inline]
    fn retract(&mut self) {
        let observer = &self.machine.observer;
        match observer.forks.last() {
            Some(&Fork { fact: Fact::Field { value: 1.., .. }, subject, .. }) => {
                store(observer.layout, subject, 0, &mut self.machine.state);
            }
            Some(Fork { fact: Fact::Piece { present: true, .. }, .. }) => self.forget_piece(),
            _ => {}
        }
    }

    fn learn_piece(&mut self, class: ClassId, at: Point) {
        let observer = &mut self.machine.observer;
        let (level, like) = (observer.layout.level, &observer.layout.groups[class].class);
        let piece = self.spare[class].pop().unwrap_or_else(|| {
            let fields = level.domains.fields[like.kind.index()]
                .iter()
                .map(|domain| domain.value(0))
                .collect();
            Piece { kind: like.kind, glyph: like.glyph, at, shape: like.shape.clone(), fields }
        });
        self.machine.state.pieces.push(Piece { at, ..piece });
        observer.known.push((class, at));
        observer.unknown[class] -= 1;
        observer.unknown_solids -= usize::from(observer.is_solid(class));
    }

    fn forget_piece(&mut self) {
        let observer = &mut self.machine.observer;
        let Some((class, _)) = observer.known.pop() else { return };
        self.spare[class].extend(self.machine.state.pieces.pop());
        observer.unknown[class] += 1;
        observer.unknown_solids += usize::from(observer.is_solid(class));
    }
}

/// What is not known holds the first of its values, which is also each fork's first option.
fn store(layout: &Layout, subject: Subject, option: u64, state: &mut State) {
    let domains = &layout.level.domains;
    match subject {
        Subject::Site(number) => {
            let stored = &layout.terrain[number];
            std::sync::Arc::make_mut(&mut state.terrain)
                .set(stored.site, stored.looks[option as usize]);
        }
        Subject::Element(variable, index) => {
            state.variables[variable.index()][index] =
                domains.variables[variable.index()].value(option);
        }
        Subject::Member(variable, member) => drop(state.set_member(variable, member, option == 1)),
        Subject::Field(piece, field) => {
            let piece = &mut state.pieces[piece];
            piece.fields[field] = domains.fields[piece.kind.index()][field].value(option);
        }
        Subject::Stated | Subject::Whereabouts => {}
    }
}

impl Observing<'_> {
    #[inline]
    fn fork(&mut self, fact: Fact, subject: Subject, options: u64) {
        self.forks.push(Fork { fact, subject, taken: 0, options, choices: self.choices });
    }

    /// A claim holds for later runs too, until something that came before it is changed. It must,
    /// since those runs do not gather again the options of the choices already made.
    fn claim(&mut self) {
        (self.claimed, self.claimed_after) = (true, (self.choices, self.forks.len()));
    }

    fn abandon<T>(&mut self, why: Abandoned) -> Run<T> {
        self.abandoned = why;
        Err(Halt::Abandon)
    }

    fn ask_field(&mut self, bits: Bits, subject: Subject, options: u64) -> Run<()> {
        let asked =
            |fork: &Fork| matches!(fork.fact, Fact::Field { bits: known, .. } if known == bits);
        if options <= 1 || self.forks.iter().any(asked) {
            return Ok(());
        }
        if options > MAX_FORKS || self.forks.len() as u64 > MAX_FORKS {
            return self.abandon(Abandoned::TooCurious);
        }
        self.fork(Fact::Field { bits, value: 0 }, subject, options);
        Ok(())
    }

    fn classes(&self, kinds: KindSet) -> impl Iterator<Item = ClassId> + use<'_> {
        (0..self.unknown.len())
            .filter(move |&class| kinds.contains(self.layout.groups[class].class.kind))
    }

    #[inline]
    fn is_solid(&self, class: ClassId) -> bool {
        !self.layout.level.rules[self.layout.groups[class].class.kind].passable
    }

    /// What is known of whether an unknown solid piece covers a cell. Solid pieces never overlap.
    #[inline]
    fn hidden_cover(&self, cell: Point) -> Option<bool> {
        let covers = |&(class, at): &(ClassId, Point)| {
            self.is_solid(class)
                && self.layout.groups[class]
                    .class
                    .shape
                    .cells(&self.board, at)
                    .any(|own| own == cell)
        };
        if self.unknown_solids == 0
            || self.board.cell_site(cell).is_none()
            || self.known.iter().any(covers)
        {
            return Some(false);
        }
        self.forks.iter().find_map(|fork| match fork.fact {
            Fact::Solid { cell: asked, covered } if asked == cell => Some(covered),
            _ => None,
        })
    }

    fn may_be_at(&self, class: ClassId, at: Point) -> bool {
        let asked = |fork: &Fork| matches!(fork.fact, Fact::Piece { class: other, at: there, .. } if (other, there) == (class, at));
        let fits = |cell| {
            self.board.cell_site(cell).is_some()
                && !(self.is_solid(class) && self.hidden_cover(cell) == Some(false))
        };
        !self.known.contains(&(class, at))
            && !self.forks.iter().any(asked)
            && self.layout.groups[class].class.shape.cells(&self.board, at).all(fits)
    }
}

impl Observer for Observing<'_> {
    #[inline]
    fn tile(&mut self, _at: Point, site: Option<Site>, state: &State) -> Run<()> {
        site.map_or(Ok(()), |site| self.census(site, state))
    }

    #[inline]
    fn census(&mut self, site: Site, _state: &State) -> Run<()> {
        let Some(number) = self.layout.site_number(site) else { return Ok(()) };
        let stored = &self.layout.terrain[number];
        self.ask_field(stored.bits, Subject::Site(number), stored.looks.len() as u64)
    }

    fn variable(&mut self, variable: VarId, part: Part, _state: &State) -> Run<()> {
        let domain = &self.layout.level.domains.variables[variable.index()];
        match (&self.layout.variables[variable.index()], part) {
            (None, _) => Ok(()),
            (Some(StoredVariable::Values(fields)), _) => {
                let wanted = fields
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| [Part::Whole, Part::Element(*index)].contains(&part));
                wanted.into_iter().try_for_each(|(index, bits)| {
                    self.ask_field(*bits, Subject::Element(variable, index), domain.len())
                })
            }
            (Some(StoredVariable::Members(flags)), _) => {
                let wanted = match part {
                    Part::Member(member) => {
                        domain.index_of(member).map_or(0..0, |index| index..index + 1)
                    }
                    _ => 0..domain.len(),
                };
                wanted.into_iter().try_for_each(|index| {
                    self.ask_field(
                        flags.bit(index),
                        Subject::Member(variable, domain.value(index)),
                        2,
                    )
                })
            }
        }
    }

    fn field(&mut self, piece: PieceId, field: usize, _state: &State) -> Run<()> {
        let Some(&(class, _)) = self.known.get(piece) else {
            return self.abandon(Abandoned::TooCurious);
        };
        let class = &self.layout.groups[class].class;
        let options = self.layout.level.domains.fields[class.kind.index()][field].len();
        self.ask_field(class.fields[field], Subject::Field(piece, field), options)
    }

    #[inline]
    fn pieces(&mut self, kinds: KindSet, extent: Extent, _state: &State) -> Run<()> {
        let layout = self.layout;
        let is_lone = |class: ClassId| layout.groups[class].class.members.len() == 1;
        let missing = self.classes(kinds).find(|&class| self.unknown[class] > 0);
        let first =
            self.classes(kinds).next().filter(|_| !self.claimed && self.purpose == Purpose::Moves);
        if let Some(first) = first {
            if !is_lone(first) {
                return self.abandon(Abandoned::TooCurious);
            }
            self.owners[first] = true;
            if self.focus != Some(first) {
                return self.abandon(Abandoned::Foreign);
            }
            self.claim();
        }
        match (missing, self.purpose) {
            (None, _) => Ok(()),
            (Some(_), Purpose::Condition) if extent == Extent::Sample => Ok(()),
            (Some(class), Purpose::Moves)
                if is_lone(class) && self.layout.groups[class].places.len() <= MAX_FORKS =>
            {
                self.abandon(Abandoned::Locating(class))
            }
            _ => self.abandon(Abandoned::TooCurious),
        }
    }

    fn choose_piece(&mut self, kinds: KindSet, state: &State) -> Run<Option<PieceId>> {
        if self.claimed
            || state.pieces.iter().map(|piece| piece.at).ne(self.known.iter().map(|(_, at)| *at))
        {
            return Ok(None);
        }
        for class in 0..self.owners.len() {
            self.owners[class] |= kinds.contains(self.layout.groups[class].class.kind);
        }
        let chosen = self.focus.is_some()
            && kinds.contains(state.pieces[0].kind)
            && state.pieces[0].in_play();
        if !chosen {
            return self.abandon(Abandoned::Foreign);
        }
        self.claim();
        Ok(Some(0))
    }

    fn pieces_on(&mut self, cell: Point, kinds: KindSet) -> Run<()> {
        for (class, group) in self.layout.groups.iter().enumerate() {
            if !kinds.contains(group.class.kind) || self.unknown[class] == 0 {
                continue;
            }
            for offset in group.class.shape.offsets() {
                let at = self.board.shift(cell, Point(-offset.0));
                if self.may_be_at(class, at) {
                    self.fork(Fact::Piece { class, at, present: false }, Subject::Stated, 2);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn hidden_piece_on(&mut self, cell: Point, fatal: bool) -> Run<bool> {
        Ok(self.hidden_cover(cell).unwrap_or_else(|| {
            self.fork(
                Fact::Solid { cell, covered: false },
                Subject::Stated,
                if fatal { 1 } else { 2 },
            );
            false
        }))
    }

    #[inline]
    fn offered(&mut self) {
        self.choices += 1;
    }

    fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        if self.purpose == Purpose::Condition {
            return self.abandon(Abandoned::TooCurious);
        }
        self.guard.period(meters, period, span)
    }

    fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        if self.purpose == Purpose::Condition {
            return self.abandon(Abandoned::TooCurious);
        }
        self.guard.threshold(test, ahead, state)
    }
}
