//! What a probe has assumed so far, and the observer that assumes more as a run asks for it.

use super::crush::Crush;
use super::recall::Glimpse;
use crate::compile::bits::Bits;
use crate::compile::meters::Guard;
use crate::compile::{Layout, Obstacle, Pose, StoredVariable, stored_domain};
use crate::diagnostic::Span;
use crate::eval::{Extent, Halt, Observer, Part, Run};
use crate::rules::{Glyph, Id, KindSet, MeterSet, Point, Threshold, TileSet, Value, VarId};
use crate::world::{Board, PieceId, Site, State};

/// No field or piece is followed through more values than this.
pub const MAX_FORKS: u64 = 256;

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
    /// A piece of a class has a pose, or else none has its first cell at the pose's point.
    Piece {
        class: ClassId,
        pose: Pose,
        present: bool,
    },
}

impl Fact {
    pub fn field(self) -> Option<(Bits, u64)> {
        if let Self::Field { bits, value } = self { Some((bits, value)) } else { None }
    }
}

/// Where a fact's value goes in a state.
#[derive(Clone, Copy)]
pub enum Subject {
    Site(usize),
    Element(VarId, usize),
    Member(VarId, Value),
    Field(PieceId, usize),
    /// The fact says all there is to say.
    Stated,
    /// The cell of a class's only piece, which takes each site in turn.
    Whereabouts,
}

pub struct Fork {
    pub fact: Fact,
    pub subject: Subject,
    pub taken: u64,
    pub options: u64,
    /// How many choices had been made when it came up.
    pub choices: usize,
}

/// Why the probe abandoned a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abandoned {
    /// It belongs to another piece's entry, or to no state at all.
    Foreign,
    /// It looks at more than is worth following, perhaps because of one declaration.
    TooCurious(Option<Obstacle>),
    /// It must be run again with the piece of this class in place.
    Locating(ClassId),
}

/// What the runs are for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A move belongs to the first piece that it looks for, fixtures aside.
    Moves,
    /// It is enough to learn that a condition is false.
    Condition,
}

pub struct Assumptions<'a> {
    pub layout: &'a Layout<'a>,
    pub board: Board,
    pub purpose: Purpose,
    /// Whether the first fork supposes a member of a set, to see if that alone settles a condition.
    pub supposes_member: bool,
    pub guard: Guard<'a>,
    pub forks: Vec<Fork>,
    /// The class and first pose of each piece in the machine's state. The focus is the first.
    pub known: Vec<(ClassId, Pose)>,
    /// For each class, how many of its pieces are not among those.
    pub unknown: Vec<usize>,
    /// The same for all the solid classes that move, together.
    pub unknown_solids: usize,
    /// How many of the first classes are fixtures.
    pub fixtures: usize,
    pub crush: Option<Crush>,
    pub focus: Option<ClassId>,
    /// Whether this run has turned out to belong to the focus, and after how many choices and forks.
    pub claimed: bool,
    pub claimed_after: (usize, usize),
    /// The classes that some move belongs to.
    pub owners: Vec<bool>,
    /// The classes that some run has looked for on a cell, taking it to hold at most one of each.
    pub sought: Vec<bool>,
    pub choices: usize,
    pub abandoned: Abandoned,
    /// What the runs have seen of the level since the focus was set, for as long as that is wanted and
    /// is all that they have depended on, besides which cells are covered.
    pub glimpse: Option<Glimpse>,
}

impl<'a> Assumptions<'a> {
    #[inline]
    pub fn fork(&mut self, fact: Fact, subject: Subject, options: u64) {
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

    #[inline(never)]
    fn ask_stored_site(&mut self, number: usize) -> Run<()> {
        let stored = &self.layout.terrain[number];
        self.ask_field(stored.bits, Subject::Site(number), stored.looks.len() as u64)
    }

    fn ask_field(&mut self, bits: Bits, subject: Subject, options: u64) -> Run<()> {
        let asked =
            |fork: &Fork| matches!(fork.fact, Fact::Field { bits: known, .. } if known == bits);
        if options <= 1 || self.forks.iter().any(asked) {
            return Ok(());
        }
        if options > MAX_FORKS || self.forks.len() as u64 > MAX_FORKS {
            let obstacle = match subject {
                Subject::Element(variable, _) | Subject::Member(variable, _) => Some(Obstacle::at(
                    self.layout.level.rules[variable].span,
                    "A move looks at this, and it has too many values.",
                )),
                _ => None,
            };
            return self.abandon(Abandoned::TooCurious(obstacle));
        }
        self.fork(Fact::Field { bits, value: 0 }, subject, options);
        Ok(())
    }

    /// The run is to go through the pieces of some classes.
    #[inline]
    fn look_for(
        &mut self,
        classes: impl Iterator<Item = ClassId> + Clone,
        extent: Extent,
    ) -> Run<()> {
        let layout = self.layout;
        let is_lone = |class: ClassId| layout.groups[class].class.members.len() == 1;
        if self.claimed && self.unknown.iter().all(|&count| count == 0) {
            return Ok(());
        }
        let missing = classes.clone().find(|&class| self.unknown[class] > 0);
        let first = classes.clone().find(|&class| class >= self.fixtures);
        let may_sample = first.is_none() || self.purpose == Purpose::Condition;
        let first = first.filter(|_| !self.claimed && self.purpose == Purpose::Moves);
        if let Some(first) = first {
            if !is_lone(first) {
                return self.abandon(self.cannot_locate(first));
            }
            self.owners[first] = true;
            if self.focus != Some(first) {
                return self.abandon(Abandoned::Foreign);
            }
            self.claim();
        }
        match (missing, self.purpose) {
            (None, _) => Ok(()),
            (Some(_), _) if may_sample && extent == Extent::Sample => Ok(()),
            (Some(class), Purpose::Moves)
                if is_lone(class) && self.layout.groups[class].places.len() <= MAX_FORKS =>
            {
                self.abandon(Abandoned::Locating(class))
            }
            (Some(class), _) => self.abandon(self.cannot_locate(class)),
        }
    }

    fn cannot_locate(&self, class: ClassId) -> Abandoned {
        let like = &self.layout.groups[class].class;
        let why = match like.members.len() {
            1 => {
                "A move of another piece depends on where this is, and it can be in too many places."
            }
            _ => "A move goes through all of these, not only those on a few cells.",
        };
        Abandoned::TooCurious(Some(Obstacle::at(self.layout.level.rules[like.kind].span, why)))
    }

    fn classes(&self, kinds: KindSet) -> impl Iterator<Item = ClassId> + Clone + use<'a> {
        let groups = &self.layout.groups;
        (0..groups.len()).filter(move |&class| kinds.contains(groups[class].class.kind))
    }

    #[inline]
    pub fn is_solid(&self, class: ClassId) -> bool {
        !self.layout.level.rules[self.layout.groups[class].class.kind].passable
    }

    /// Whether a [`Fact::Solid`] can stand for a piece of the class. A fixture is asked about by name.
    #[inline]
    pub fn can_hide(&self, class: ClassId) -> bool {
        class >= self.fixtures && self.is_solid(class)
    }

    /// Assumes that no piece of a class covers a cell, wherever that is still an open question.
    #[inline]
    fn ask_cover(&mut self, class: ClassId, cell: Point) {
        let like = &self.layout.groups[class].class;
        self.sought[class] = true;
        for offset in like.shape.offsets() {
            let at = self.board.shift(cell, Point(-offset.0));
            if self.unknown[class] > 0 && self.may_be_at(class, at) {
                let absent = Fact::Piece { class, pose: Pose::first_at(at), present: false };
                self.fork(absent, Subject::Stated, 1 + u64::from(like.variants()));
            }
        }
    }

    /// As the turn began.
    #[inline(always)]
    pub fn is_under_known_solid(&self, cell: Point) -> bool {
        for &(class, Pose { at, .. }) in &self.known {
            let shape = &self.layout.groups[class].class.shape;
            if at != Point::GONE && shape.covers(&self.board, at, cell) && self.is_solid(class) {
                return true;
            }
        }
        false
    }

    /// Whether a fact follows from where the known pieces began, since solid pieces never overlap.
    #[inline]
    pub fn goes_without_saying(&self, fact: Fact) -> bool {
        match fact {
            Fact::Solid { cell, covered: true } => self.is_under_known_solid(cell),
            Fact::Piece { class, pose, present: false } => {
                self.can_hide(class) && self.is_under_known_solid(pose.at)
            }
            _ => false,
        }
    }

    /// What is known of whether an unknown solid piece covers a cell. Solid pieces never overlap.
    #[inline]
    fn hidden_cover(&self, cell: Point) -> Option<bool> {
        if self.board.cell_site(cell).is_none() || self.is_under_known_solid(cell) {
            return Some(false);
        }
        // An answer must stand for as long as its fork does, even if no piece is left to bear it out.
        let assumed = self.forks.iter().find_map(|fork| match fork.fact {
            Fact::Solid { cell: asked, covered } if asked == cell => Some(covered),
            _ => None,
        });
        assumed.or((self.unknown_solids == 0).then_some(false))
    }

    /// The first of a class's places, from one on, at which its one piece would contradict no fact.
    /// A run must go as before up to each choice, or the script would give it the wrong values.
    pub fn next_whereabouts(&self, class: ClassId, first: u64) -> Option<u64> {
        let places = &self.layout.groups[class].places;
        (first..places.len()).find(|&place| {
            let pose = places.pose(place);
            pose == Pose::GONE || self.may_be_at(class, pose.at)
        })
    }

    /// Whether a solid piece that is not known could cover a cell.
    pub fn may_hide_solid(&self, cell: Point) -> bool {
        let mut hiding = (0..self.unknown.len())
            .filter(|&class| self.unknown[class] > 0 && self.is_solid(class));
        hiding.any(|class| {
            let mut offsets = self.layout.groups[class].class.shape.offsets().iter();
            offsets.any(|offset| self.may_be_at(class, self.board.shift(cell, Point(-offset.0))))
        })
    }

    fn may_be_at(&self, class: ClassId, at: Point) -> bool {
        let asked = |fork: &Fork| matches!(fork.fact, Fact::Piece { class: other, pose, .. } if (other, pose.at) == (class, at));
        let fits = |cell| {
            self.board.cell_site(cell).is_some()
                && !(self.can_hide(class) && self.hidden_cover(cell) == Some(false))
        };
        self.layout.groups[class].places.index_of(Pose::first_at(at)).is_some()
            && !self.known.iter().any(|&(other, pose)| (other, pose.at) == (class, at))
            && !self.forks.iter().any(asked)
            && self.layout.groups[class].class.shape.cells(&self.board, at).all(fits)
    }
}

impl Observer for Assumptions<'_> {
    const CHOOSES_BY_CELL: bool = true;
    const SUPPOSES: bool = true;

    #[inline(always)]
    fn tile(&mut self, _at: Point, site: Option<Site>) -> Run<()> {
        let Some(site) = site else { return Ok(()) };
        if let Some(glimpse) = self.glimpse.as_mut().filter(|it| !it.sites.contains(&site)) {
            glimpse.sites.push(site);
        }
        self.layout.site_number(site).map_or(Ok(()), |number| self.ask_stored_site(number))
    }

    #[inline]
    fn census(&mut self, site: Site, tiles: TileSet) -> Run<()> {
        self.glimpse = None;
        let Some(number) = self.layout.site_number(site) else { return Ok(()) };
        let straddles = self.layout.terrain[number].straddles(tiles);
        if straddles { self.ask_stored_site(number) } else { Ok(()) }
    }

    fn gang(&mut self, leader: Site) -> Run<()> {
        self.glimpse = None;
        self.layout.site_number(leader).map_or(Ok(()), |number| self.ask_stored_site(number))
    }

    fn variable(&mut self, variable: VarId, part: Part, _state: &State) -> Run<()> {
        self.glimpse = None;
        let domain = stored_domain(self.layout.level, variable.index());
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
            (Some(StoredVariable::Members(_)), Part::Whole) if self.supposes_member => {
                self.abandon(Abandoned::TooCurious(None))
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
            return self.abandon(Abandoned::TooCurious(None));
        };
        let class = &self.layout.groups[class].class;
        let Some(domain) = class.domains(self.layout.level).get(field) else { return Ok(()) };
        self.glimpse = None;
        self.ask_field(class.fields[field], Subject::Field(piece, field), domain.len())
    }

    /// A piece that is not known may come first and be a fault, which a move must not pass over.
    #[inline]
    fn pieces(
        &mut self,
        kinds: KindSet,
        glyph: Option<Glyph>,
        extent: Extent,
        state: &State,
    ) -> Run<()> {
        let extent = if self.purpose == Purpose::Moves { Extent::All } else { extent };
        let Some(glyph) = glyph else { return self.headcount(kinds, extent, state) };
        // A glyph that a rule names is never shared with another in one class.
        let groups = &self.layout.groups;
        self.glimpse = None;
        self.look_for(self.classes(kinds).filter(|&it| groups[it].class.glyph == glyph), extent)
    }

    #[inline]
    fn headcount(&mut self, kinds: KindSet, extent: Extent, _state: &State) -> Run<()> {
        let looked = self.look_for(self.classes(kinds), extent);
        // Which pieces there are differs from level to level, so that is noted with the sites.
        let is_foreign = looked.is_err() && self.abandoned == Abandoned::Foreign;
        match &mut self.glimpse {
            Some(glimpse) if is_foreign && kinds.iter().count() == 1 => glimpse.sought |= kinds,
            glimpse => *glimpse = None,
        }
        looked
    }

    #[inline]
    fn supposes_members(&self) -> bool {
        self.supposes_member
    }

    /// A piece that a variable can hold is the only one of its class.
    fn name_of(&self, piece: Value) -> Value {
        let class = self.known.get(piece as usize).map(|&(class, _)| &self.layout.groups[class]);
        class.map_or(-1, |group| group.class.members[0] as Value)
    }

    fn piece_named(&mut self, name: Value) -> Run<Value> {
        let layout = self.layout;
        let Some(class) = layout.group_number(name as PieceId) else { return Ok(!name) };
        if layout.level.rules.survey.fetched.contains(layout.groups[class].class.kind) {
            self.glimpse = None;
            self.look_for(class..class + 1, Extent::All)?;
        }
        Ok(self.known.iter().position(|known| known.0 == class).map_or(!name, |it| it as Value))
    }

    /// Until a move is claimed, its runs must go alike whichever piece is the focus.
    #[inline]
    fn has_located(&self, kinds: KindSet) -> bool {
        self.purpose == Purpose::Moves && !self.claimed
            || self.classes(kinds).all(|class| self.unknown[class] == 0)
    }

    fn choose_piece(&mut self, kinds: KindSet, state: &State) -> Run<Option<PieceId>> {
        if self.claimed
            || state
                .pieces
                .iter()
                .map(|piece| piece.at)
                .ne(self.known.iter().map(|(_, pose)| pose.at))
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

    fn pieces_on(&mut self, cell: Point, kinds: KindSet, _state: &State) -> Run<()> {
        self.glimpse = None;
        for (class, group) in self.layout.groups.iter().enumerate() {
            if kinds.contains(group.class.kind) {
                self.ask_cover(class, cell);
            }
        }
        Ok(())
    }

    fn any_piece_on(&mut self, cell: Point, kinds: KindSet, state: &State) -> Run<bool> {
        let Some(crush) =
            self.crush.filter(|it| self.purpose == Purpose::Moves && it.is_all(kinds))
        else {
            return self.pieces_on(cell, kinds, state).map(|()| false);
        };
        self.glimpse.take_if(|_| !crush.is_always_all(kinds));
        Ok(self.hidden_cover(cell).unwrap_or_else(|| {
            // What is kept for another level must not count on the pieces of this one.
            let sure = crush.settles(self).filter(|_| self.glimpse.is_none());
            let fact = Fact::Solid { cell, covered: sure == Some(true) };
            self.fork(fact, Subject::Stated, if sure.is_some() { 1 } else { 2 });
            sure == Some(true)
        }))
    }

    #[inline]
    fn hidden_piece_on(&mut self, cell: Point, fatal: bool) -> Run<bool> {
        for class in 0..self.fixtures {
            if self.is_solid(class) {
                self.ask_cover(class, cell);
            }
        }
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
    fn absolute(&mut self) {
        self.glimpse = None;
    }

    #[inline]
    fn ignores_idle_turns(&self) -> bool {
        let rules = &self.layout.level.rules;
        self.layout.meters.is_empty()
            && !rules.survey.acts_after_move
            && rules.turn_conditions().goals.is_empty()
    }

    #[inline]
    fn offered(&mut self, _options: usize) -> Run<usize> {
        self.choices += 1;
        Ok(0)
    }

    fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        self.glimpse = None;
        if self.purpose == Purpose::Condition {
            return self.abandon(Abandoned::TooCurious(None));
        }
        self.guard.period(meters, period, span)
    }

    fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        self.glimpse = None;
        if self.purpose == Purpose::Condition {
            return self.abandon(Abandoned::TooCurious(None));
        }
        self.guard.threshold(test, ahead, state)
    }
}
