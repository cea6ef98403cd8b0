//! The observer that turns what a run looks at into tests of the view.
//!
//! Invariant: on any state that passes those tests, the run goes the same way. In particular, the
//! tests fix the pose of every piece that the rules get hold of.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::trie::{Order, Test};
use super::view::{Place, View};
use crate::compile::bits::Bits;
use crate::compile::meters::Guard;
use crate::compile::{Group, Layout, StoredVariable};
use crate::diagnostic::Span;
use crate::eval::{Extent, Halt, Observer, Part, Run};
use crate::rules::{
    Glyph, Id, KindSet, MeterId, MeterSet, Point, Scalar, Threshold, TileSet, VarId,
};
use crate::world::{PieceId, Site, State};

/// Each option costs a run that gathers them all, so a wider choice is left to the evaluator.
const MAX_OPTIONS: usize = 256;
/// So is a move of more choices than this.
const MAX_CHOICES: usize = 32;

/// Why a run was stopped short.
#[derive(Clone, Copy)]
pub enum Pause {
    Options(u32),
    Pieces(KindSet),
    /// No test of the view can say how it goes on.
    Untraceable,
}

pub struct Recorder<'a> {
    pub view: View<'a>,
    pub guard: Guard<'a>,
    pub tests: Vec<Test>,
    pub pause: Pause,
    /// What the run is to take at each choice: an option's number, or a piece's place.
    pub choices: Vec<u32>,
    choices_made: usize,
    layout: &'a Layout<'a>,
    /// For each word of the view, the bits that need no further test; and which words have any.
    settled: Vec<u64>,
    settled_words: Vec<usize>,
    /// The kinds whose pieces are all fixed by the tests, and whether the run has hold of any piece.
    located: KindSet,
    has_met_pieces: bool,
    /// For each kind, the bits of the state that say where its pieces are.
    whereabouts: Vec<Vec<(usize, u64)>>,
    /// By the cells that they cover.
    fixtures: HashMap<Point, SmallVec<[&'a Group; 1]>>,
    moving: KindSet,
    solid: KindSet,
}

impl<'a> Recorder<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let (rules, board) = (&layout.level.rules, layout.level.board());
        let (fixtures, movers) = layout.fixtures_and_movers();
        let mut whereabouts = vec![Vec::new(); rules.kinds.len()];
        for group in &layout.groups {
            let parts = &mut whereabouts[group.class.kind.index()];
            for (word, mask) in group.parts().filter(|part| part.1 != 0) {
                match parts.last_mut() {
                    Some((last, bits)) if *last == word => *bits |= mask,
                    _ => parts.push((word, mask)),
                }
            }
        }
        let mut by_cell = HashMap::<_, SmallVec<_>>::default();
        for group in fixtures {
            let cells = group.class.shape.cells(board, group.places.pose(0).at);
            cells.for_each(|cell| by_cell.entry(cell).or_default().push(group));
        }
        let view = View::new(layout);
        Self {
            settled: vec![0; view.words.len()],
            view,
            guard: Guard::new(&layout.precisions, true),
            tests: Vec::new(),
            pause: Pause::Untraceable,
            choices: Vec::new(),
            choices_made: 0,
            layout,
            settled_words: Vec::new(),
            located: KindSet::EMPTY,
            has_met_pieces: false,
            whereabouts,
            fixtures: by_cell,
            moving: movers.iter().map(|group| group.class.kind).collect(),
            solid: rules.kinds_where(|kind| !kind.passable),
        }
    }

    /// Forgets the latest run, and takes as tested what `settle` tells its argument.
    pub fn begin(&mut self, settle: impl FnOnce(&[u64], &mut dyn FnMut(usize, u64))) {
        self.settled_words.drain(..).for_each(|word| self.settled[word] = 0);
        self.tests.clear();
        (self.choices_made, self.located, self.has_met_pieces) = (0, KindSet::EMPTY, false);
        settle(&self.view.words, &mut |word, mask| {
            self.settled[word] |= mask;
            self.settled_words.push(word);
        });
    }

    pub fn ask(&mut self, word: usize, mask: u64) {
        let mask = mask & !self.settled[word];
        if mask == 0 {
            return;
        }
        self.settled[word] |= mask;
        self.settled_words.push(word);
        let order = if mask.is_power_of_two() { Order::Rising } else { Order::AtOnce };
        let test = Test { word: word as u32, mask, value: self.view.words[word] & mask, order };
        if !self.tests.last_mut().is_some_and(|last| last.absorb(test)) {
            self.tests.push(test);
        }
    }

    /// Gives their value.
    #[inline]
    fn ask_bits(&mut self, bits: Bits) -> u64 {
        self.ask(bits.word, bits.mask);
        bits.get(&self.view.words)
    }

    pub fn ask_group(&mut self, group: &Group) {
        group.parts().for_each(|(word, mask)| self.ask(word, mask));
    }

    pub fn ask_meters(&mut self) {
        self.layout.meters.iter().for_each(|stored| self.ask(stored.bits.word, stored.bits.mask));
    }

    pub fn locate(&mut self, kinds: KindSet) {
        for kind in kinds.without(self.located).iter() {
            for index in 0..self.whereabouts[kind.index()].len() {
                let (word, mask) = self.whereabouts[kind.index()][index];
                self.ask(word, mask);
            }
        }
        self.located |= kinds;
    }

    /// Asks about the fixtures of some kinds on a cell. Gives its site if one of those kinds that
    /// moves may be there too, and some piece that moves is.
    #[inline]
    fn ask_cover(&mut self, cell: Point, kinds: KindSet) -> Option<Site> {
        let unknown = kinds.without(self.located);
        if !self.fixtures.is_empty() {
            for group in self.fixtures.get(&cell).cloned().into_iter().flatten() {
                if unknown.contains(group.class.kind) {
                    self.ask_group(group);
                }
            }
        }
        let site = self.layout.level.board().cell_site(cell)?;
        let may_hide = !(unknown & self.moving).is_empty();
        (may_hide && self.ask_bits(self.view.cover_bit(site)) == 1).then_some(site)
    }

    fn ask_site(&mut self, site: Site) {
        if let Some(number) = self.layout.site_number(site) {
            self.ask_bits(self.layout.terrain[number].bits);
        }
    }

    /// The pieces that a variable names are in the rules' hands from then on.
    fn meet_held(&mut self, variable: VarId, part: Part, state: &State) {
        let rules = &self.layout.level.rules;
        let Scalar::Piece(kinds) = rules[variable].element else { return };
        let values = &state.variables[variable.index()];
        let named = match part {
            _ if (kinds & rules.survey.fetched).is_empty() => &[],
            Part::Whole => values.as_slice(),
            Part::Element(index) => values.get(index).map_or(&[][..], std::slice::from_ref),
            Part::Member(_) => &[],
        };
        let layout = self.layout;
        for group in named.iter().filter_map(|&piece| layout.group_of(piece as PieceId)) {
            self.has_met_pieces = true;
            self.ask_group(group);
        }
    }

    /// What the run is to take at its next choice. If that is not given, it stops there.
    fn next_choice(&mut self, pause: Pause) -> Run<u32> {
        self.choices_made += 1;
        self.pause = if self.choices_made > MAX_CHOICES { Pause::Untraceable } else { pause };
        self.choices.get(self.choices_made - 1).copied().ok_or(Halt::Abandon)
    }

    fn give_up<T>(&mut self) -> Run<T> {
        self.pause = Pause::Untraceable;
        Err(Halt::Abandon)
    }

    pub fn bytes(&self) -> usize {
        self.view.bytes() + size_of_val(&*self.settled)
    }
}

impl Observer for Recorder<'_> {
    const CHOOSES_BY_CELL: bool = true;
    const FEW_CELLS: usize = 64;
    const SHORT_LINE: usize = 16;

    #[inline]
    fn tile(&mut self, _at: Point, site: Option<Site>) -> Run<()> {
        site.into_iter().for_each(|site| self.ask_site(site));
        Ok(())
    }

    #[inline]
    fn census(&mut self, site: Site, tiles: TileSet) -> Run<()> {
        let layout = self.layout;
        if layout.site_number(site).is_some_and(|number| layout.terrain[number].straddles(tiles)) {
            self.ask_site(site);
        }
        Ok(())
    }

    fn gang(&mut self, leader: Site) -> Run<()> {
        self.ask_site(leader);
        Ok(())
    }

    fn variable(&mut self, variable: VarId, part: Part, state: &State) -> Run<()> {
        let level = self.layout.level;
        match (&self.layout.variables[variable.index()], part) {
            (None, _) => {}
            (Some(StoredVariable::Values(fields)), Part::Element(index)) => {
                fields.get(index).into_iter().for_each(|bits| self.ask(bits.word, bits.mask))
            }
            (Some(StoredVariable::Values(fields)), _) => {
                fields.iter().for_each(|bits| self.ask(bits.word, bits.mask))
            }
            (Some(StoredVariable::Members(flags)), Part::Member(member)) => {
                if let Some(index) = level.domains.variables[variable.index()].index_of(member) {
                    self.ask_bits(flags.bit(index));
                }
            }
            (Some(StoredVariable::Members(flags)), _) => {
                flags.parts().for_each(|(word, mask)| self.ask(word, mask))
            }
        }
        self.meet_held(variable, part, state);
        Ok(())
    }

    fn field(&mut self, piece: PieceId, field: usize, _state: &State) -> Run<()> {
        let layout = self.layout;
        match layout.group_of(piece) {
            Some(group) if group.has_fields_in_order() => self.ask_group(group),
            Some(group) if let Some(bits) = group.class.fields.get(field) => {
                self.ask(bits.word, bits.mask)
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn pieces(
        &mut self,
        kinds: KindSet,
        _glyph: Option<Glyph>,
        _extent: Extent,
        _state: &State,
    ) -> Run<()> {
        self.has_met_pieces = true;
        self.locate(kinds);
        Ok(())
    }

    fn headcount(&mut self, kinds: KindSet, extent: Extent, state: &State) -> Run<()> {
        let (layout, survey) = (self.layout, &self.layout.level.rules.survey);
        if extent == Extent::Sample && (kinds & self.moving).is_empty() {
            for group in layout.groups.iter().filter(|group| kinds.contains(group.class.kind)) {
                self.ask_group(group);
                if state.pieces[group.class.members[0]].in_play() {
                    break;
                }
            }
        } else if survey.open_edge {
            self.locate(kinds);
        } else {
            // A piece that a variable holds may begin out of play, and be placed.
            self.locate(kinds & (survey.removed | survey.added | survey.fetched));
        }
        Ok(())
    }

    #[inline]
    fn has_located(&self, kinds: KindSet) -> bool {
        kinds.without(self.located).is_empty()
    }

    /// A piece can be named by its place only while no other is in the rules' hands.
    fn choose_piece(&mut self, kinds: KindSet, state: &State) -> Run<Option<PieceId>> {
        let mut groups = self.layout.groups.iter().filter(|it| kinds.contains(it.class.kind));
        if self.has_met_pieces
            || state.pieces.len() != self.layout.template.pieces.len()
            || groups.any(|it| !self.moving.contains(it.class.kind) || it.has_fields_in_order())
        {
            return Ok(None);
        }
        self.has_met_pieces = true;
        let place: Place = self.next_choice(Pause::Pieces(kinds))?;
        let (Group { class, .. }, pose) = self.view.meaning(place);
        Ok(class.members.iter().copied().find(|&id| class.pose_of(&state.pieces[id]) == pose))
    }

    fn offered(&mut self, options: usize) -> Run<usize> {
        match options {
            1 => Ok(0),
            ..=MAX_OPTIONS => Ok(self.next_choice(Pause::Options(options as u32))? as usize),
            _ => self.give_up(),
        }
    }

    fn pieces_on(&mut self, cell: Point, kinds: KindSet, _state: &State) -> Run<()> {
        self.has_met_pieces |= !(kinds & self.moving).is_empty();
        if let Some(site) = self.ask_cover(cell, kinds) {
            self.ask_bits(self.view.tenants(site));
        }
        Ok(())
    }

    fn solid_on(&mut self, cell: Point, _state: &State) {
        match self.ask_cover(cell, self.solid) {
            // Which of two is in the way depends on what they are.
            Some(site) if self.fixtures.contains_key(&cell) => {
                self.ask_bits(self.view.tenants(site));
            }
            Some(site) if !self.moving.without(self.solid).is_empty() => {
                self.ask_bits(self.view.solid_bit(site));
            }
            _ => {}
        }
    }

    #[inline]
    fn meter(&mut self, _meter: MeterId) {
        self.ask_meters();
    }

    fn period(&mut self, meters: MeterSet, period: u64, span: Span) -> Run<()> {
        self.guard.period(meters, period, span)
    }

    /// A deadline reads the cost so far, which is no part of a state.
    fn threshold(&mut self, test: &Threshold, ahead: u64, state: &State) -> Run<()> {
        if test.deadline {
            return self.give_up();
        }
        self.ask_meters();
        self.guard.threshold(test, ahead, state)
    }
}
