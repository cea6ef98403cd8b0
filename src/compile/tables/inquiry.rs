//! The probe's observer, which assumes more whenever a run looks at something unknown.

use smallvec::SmallVec;

use super::assumptions::{Abandoned, Assumptions, Purpose, Subject};
use super::fact::{ClassId, Fact};
use crate::compile::bits::Bits;
use crate::compile::{Layout, Obstacle, Pose, StoredVariable};
use crate::diagnostic::Span;
use crate::eval::{Extent, Halt, Observer, Part, Run, Tag};
use crate::rules::{Id, KindSet, Mark, MeterSet, MoveId, NO_GLYPH, Point, Threshold, TileSet};
use crate::rules::{Value, VarId};
use crate::world::{PieceId, Site, State};

/// No field or piece is followed through more values than this.
pub const MAX_FORKS: u64 = 256;
/// The machine does not count a look for each class as work, so a loop that runs away is ended by this.
const MAX_QUESTIONS: u64 = 1 << 25;
/// So many fixtures are passed over in the time of one question.
const FIXTURES_PER_QUESTION: u64 = 16;
/// So many ways for pieces to cover a cell are sooner asked about one by one.
const FEW_COVERS: usize = 2;

impl<'a> Assumptions<'a> {
    fn claim(&mut self) {
        self.claim = self.finding();
        // On a level that has the glyph, the run would be another's.
        self.glimpse.take_if(|_| self.vain_search.holds());
    }

    /// Notes what a search by a tag has told of the level. `found` is the first class that has the tag.
    fn glimpse_tagged(&mut self, tag: Tag, found: Option<ClassId>) {
        let is_one_glyph = tag.mark == Mark::Glyph
            && tag.values.iter().all(|&it| it == tag.values[0] && it != Value::from(NO_GLYPH));
        self.glimpse.take_if(|_| !is_one_glyph || self.claim.holds() && found != self.focus);
        match (found.map(|class| self.layout.groups[class].class.glyph), &mut self.glimpse) {
            (Some(glyph), Some(it)) if !it.glyphs.contains(&glyph) => it.glyphs.push(glyph),
            (None, Some(_)) if !self.vain_search.holds() => self.vain_search = self.finding(),
            _ => {}
        }
    }

    fn abandon<T>(&mut self, why: Abandoned) -> Run<T> {
        self.abandoned = why;
        Err(Halt::Abandon)
    }

    pub fn has_run_away(&self) -> bool {
        self.questions > MAX_QUESTIONS
    }

    #[inline]
    fn end_if_run_away(&mut self) -> Run<()> {
        if self.has_run_away() { self.abandon(Abandoned::TooCurious(None)) } else { Ok(()) }
    }

    #[inline(never)]
    fn ask_stored_site(&mut self, number: usize) -> Run<()> {
        let stored = &self.layout.terrain[number];
        self.ask_field(stored.bits, Subject::Site(number), stored.looks.len() as u64)
    }

    fn ask_field(&mut self, bits: Bits, subject: Subject, options: u64) -> Run<()> {
        self.questions += 1;
        if options <= 1 || self.has_asked(bits) {
            return Ok(());
        }
        if let Subject::Element(variable, _) = subject
            && let Some(&(_, value)) = self.pinned.iter().find(|it| it.0 == variable)
        {
            self.fork(Fact::Field { bits, value }, Subject::Stated, 1);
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
        let missing = classes.clone().find(|&class| self.unknown.of_class(class) > 0);
        let first = classes.clone().find(|&class| class >= self.fixtures);
        let may_sample = first.is_none() || self.purpose != Purpose::Moves;
        let first = first.filter(|_| !self.claim.holds() && self.purpose == Purpose::Moves);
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

    #[inline(never)]
    fn look_for_kinds(&mut self, kinds: KindSet, extent: Extent) -> Run<()> {
        let looked = self.look_for(self.classes(kinds), extent);
        // Which pieces there are differs from level to level, so that is noted with the sites.
        let is_foreign = looked.is_err() && self.abandoned == Abandoned::Foreign;
        match &mut self.glimpse {
            Some(glimpse) if is_foreign && kinds.iter().count() == 1 => glimpse.sought |= kinds,
            glimpse => *glimpse = None,
        }
        looked
    }

    #[inline(never)]
    fn look_for_tagged(&mut self, kinds: KindSet, tag: Tag, extent: Extent) -> Run<()> {
        // The pieces of one class differ in nothing that a rule asks.
        let groups = &self.layout.groups;
        let fits = |&it: &ClassId| tag.fits(groups[it].class.glyph, &groups[it].class.constants);
        let tagged: SmallVec<[ClassId; 4]> = self.classes(kinds).filter(fits).collect();
        self.glimpse_tagged(tag, tagged.first().copied());
        self.look_for(tagged.iter().copied(), extent)
    }

    fn cannot_locate(&self, class: ClassId) -> Abandoned {
        let like = &self.layout.groups[class].class;
        let why = match like.members.len() {
            1 => {
                "A move of another piece depends on where this is, and it can be in too many places."
            }
            _ => {
                "A move goes through all of these pieces, wherever they are, so it can go too many ways."
            }
        };
        Abandoned::TooCurious(Some(Obstacle::at(self.layout.level.rules[like.kind].span, why)))
    }

    fn classes(&self, kinds: KindSet) -> impl Iterator<Item = ClassId> + Clone + use<'a> {
        let groups = &self.layout.groups;
        (0..groups.len()).filter(move |&class| kinds.contains(groups[class].class.kind))
    }

    #[inline]
    fn ask_covers(&mut self, cell: Point, kinds: KindSet) -> Run<()> {
        self.end_if_run_away()?;
        let is_empty = self.hidden_cover(cell) == Some(false);
        for class in self.classes(kinds) {
            self.questions += 1;
            if !(is_empty && self.unknown.can_hide(class)) {
                self.ask_cover(class, cell);
            }
        }
        Ok(())
    }

    /// Assumes that no piece of a class covers a cell, wherever that is still an open question.
    #[inline]
    fn ask_cover(&mut self, class: ClassId, cell: Point) {
        let like = &self.layout.groups[class].class;
        self.sought[class] = true;
        for offset in like.shape.offsets() {
            let at = self.board.shift(cell, Point(-offset.0));
            if self.unknown.of_class(class) > 0 && self.may_be_at(class, at) {
                let absent = Fact::Piece { class, pose: Pose::first_at(at), present: false };
                self.fork(absent, Subject::Stated, 1 + u64::from(like.variants()));
            }
        }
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
    fn minds_permanent_tiles(&self) -> bool {
        self.glimpse.is_some()
    }

    #[inline]
    fn candidates(&mut self) {
        self.glimpse = None;
    }

    #[inline]
    fn census(&mut self, site: Site, tiles: TileSet) -> Run<()> {
        let Some(number) = self.layout.site_number(site) else { return Ok(()) };
        let straddles = self.layout.terrain[number].straddles(tiles);
        if straddles { self.ask_stored_site(number) } else { Ok(()) }
    }

    fn gang(&mut self, leader: Site) -> Run<()> {
        self.layout.site_number(leader).map_or(Ok(()), |number| self.ask_stored_site(number))
    }

    fn variable(&mut self, variable: VarId, part: Part, _state: &State) -> Run<()> {
        self.glimpse.take_if(|_| self.layout.variables[variable.index()].is_none());
        self.questions += 1;
        let domain = &self.layout.domains[variable.index()];
        match (&self.layout.variables[variable.index()], part) {
            (None, _) => Ok(()),
            (Some(StoredVariable::Values(fields)), _) => {
                let mut wanted = match part {
                    Part::Element(index) => index..index.saturating_add(1).min(fields.len()),
                    _ => 0..fields.len(),
                };
                wanted.try_for_each(|index| {
                    self.ask_field(fields[index], Subject::Element(variable, index), domain.len())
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
    #[inline(always)]
    fn pieces(
        &mut self,
        kinds: KindSet,
        tag: Option<Tag>,
        extent: Extent,
        state: &State,
    ) -> Run<()> {
        let extent = if self.purpose == Purpose::Moves { Extent::All } else { extent };
        match tag {
            Some(tag) => self.look_for_tagged(kinds, tag, extent),
            None => self.headcount(kinds, extent, state),
        }
    }

    #[inline(always)]
    fn headcount(&mut self, kinds: KindSet, extent: Extent, _state: &State) -> Run<()> {
        if self.claim.holds() && self.unknown.has_none_of(kinds) && self.glimpse.is_none() {
            return Ok(());
        }
        self.look_for_kinds(kinds, extent)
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

    fn piece_named(&self, name: Value) -> Value {
        let class = self.layout.group_number(name as PieceId);
        self.known.iter().position(|known| Some(known.0) == class).map_or(!name, |it| it as Value)
    }

    fn fetching(&mut self, name: Value) -> Run<()> {
        let Layout { level, groups, .. } = self.layout;
        match self.layout.group_number(name as PieceId) {
            Some(class) if level.rules.survey.fetched.contains(groups[class].class.kind) => {
                self.glimpse = None;
                self.look_for(class..class + 1, Extent::All)
            }
            _ => Ok(()),
        }
    }

    /// Until a move is claimed, its runs must go alike whichever piece is the focus.
    #[inline]
    fn has_located(&self, kinds: KindSet) -> bool {
        self.purpose == Purpose::Moves && !self.claim.holds() || self.unknown.has_none_of(kinds)
    }

    /// On another level, the move might then be another piece's.
    #[inline]
    fn weighing(&mut self) {
        self.glimpse.take_if(|_| !self.claim.holds());
    }

    fn choose_piece(&mut self, kinds: KindSet, state: &State) -> Run<Option<PieceId>> {
        if self.claim.holds()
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
        self.ask_covers(cell, kinds)
    }

    /// Where pieces could cover a cell in many ways, one question first settles all for an empty cell.
    fn bumpable_on(&mut self, cell: Point, kinds: KindSet, _state: &State) -> Run<()> {
        let hiding = self.classes(kinds).filter(|&class| self.unknown.can_hide(class));
        let ways: usize = hiding.map(|it| self.layout.groups[it].class.shape.offsets().len()).sum();
        if ways > FEW_COVERS && self.hidden_cover(cell).is_none() {
            self.fork(Fact::Solid { cell, covered: false }, Subject::Stated, 2);
        }
        self.glimpse.take_if(|it| !it.may_bump);
        self.glimpse.iter_mut().for_each(|it| it.has_bumped = true);
        self.ask_covers(cell, kinds)
    }

    fn any_piece_on(
        &mut self,
        cell: Point,
        kinds: KindSet,
        state: &State,
        is_known: bool,
    ) -> Run<bool> {
        let Some(crush) =
            self.crush.filter(|it| self.purpose == Purpose::Moves && it.is_all(kinds))
        else {
            self.glimpse = None;
            // Others on the cell would make no difference, and could be there in any combination.
            return if is_known {
                Ok(false)
            } else {
                self.pieces_on(cell, kinds, state).map(|()| false)
            };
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
        self.questions += self.fixtures as u64 / FIXTURES_PER_QUESTION;
        self.end_if_run_away()?;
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

    /// A search for the gap goes few ways only by counting on the pieces of this level.
    #[inline]
    fn coordinates(&mut self) {
        self.glimpse.take_if(|_| self.crush.is_some_and(|it| it.is_tight(&self.board)));
    }

    /// Which run is the first to need a memo depends on what earlier levels have left to recall.
    fn memoizing(&mut self, begins: bool) {
        match begins {
            true => self.before_memos.push(self.glimpse.take()),
            false => self.glimpse = self.before_memos.pop().flatten(),
        }
    }

    #[inline]
    fn ignores_idle_turns(&self) -> bool {
        let rules = &self.layout.level.rules;
        self.layout.meters.is_empty()
            && !(rules.survey.acts_after_move || self.omitted.toll)
            && rules.turn_conditions().goals.is_empty()
    }

    #[inline]
    fn prepaid(&self, rule: MoveId) -> usize {
        self.omitted.toll(self.layout).map_or(0, |toll| toll.length_in(rule))
    }

    #[inline]
    fn replying(&mut self) -> bool {
        self.is_replying = true;
        !self.omitted.reply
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
        if self.purpose != Purpose::Moves {
            return self.abandon(Abandoned::TooCurious(None));
        }
        self.guard.threshold(test, ahead, state)
    }
}
