//! Lays out a level's changing parts as bit fields.
//!
//! What never changes stays in the template and costs no bits.
//! Invariant: states that no rule can tell apart pack to equal words, and spare bits are zero.

use std::borrow::Cow;
use std::sync::Arc;

use super::bits::{Allocator, Bits, Flags};
use super::class::{Class, Pose};
use super::meters::{Precision, StoredMeter};
use super::pieces::{Group, Places};
use super::sites::{StoredSite, stored_sites};
use super::{Backdrops, Demand, Demands, Opening};
use crate::eval::{Change, Gangs, Machine, Observer};
use crate::rules::{Form, Id, KindSet, MeterId, Point, VarId};
use crate::search::{Limit, Successors, words_for};
use crate::world::{Domain, Level, Look, Piece, PieceId, Site, State};

/// A state larger than this could not be searched in any memory.
const MAX_BITS: u64 = 1 << 28;

#[derive(Clone)]
pub struct Layout<'a> {
    pub level: &'a Level,
    /// A state to unpack into. It has room for every piece, and all that is not stored.
    pub template: State,
    pub meters: Vec<StoredMeter>,
    /// For every meter, stored or not.
    pub precisions: Vec<Precision>,
    /// For each param and var.
    pub variables: Vec<Option<StoredVariable>>,
    /// For each, the first values of its type, as far as play can reach.
    pub domains: Vec<Cow<'a, Domain>>,
    /// In order of their first sites.
    pub terrain: Vec<StoredSite>,
    /// For each site, its place in `terrain` plus 1, or 0. Empty if no site is stored.
    pub site_numbers: Vec<u32>,
    pub groups: Vec<Group>,
    /// How many of the first groups take no bits, and are as the template has them.
    constant_groups: usize,
    /// For each piece of the template.
    group_numbers: Vec<usize>,
    /// The kinds whose pieces in the template are always all in play.
    pub steady: KindSet,
    /// The bits below this are those of everything but the groups.
    pub context_bits: usize,
    pub bits: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoredVariable {
    /// One for a single value, or one for each element.
    Values(Vec<Bits>),
    Members(Flags),
}

impl StoredVariable {
    pub fn width(&self) -> usize {
        match self {
            Self::Values(fields) => fields.iter().map(|bits| bits.width()).sum(),
            Self::Members(flags) => flags.len,
        }
    }
}

impl<'a> Layout<'a> {
    /// A layout in which any piece that moves may be anywhere.
    pub fn new(level: &'a Level, opening: &Opening, demands: &Demands) -> Result<Self, Limit> {
        let mut template = level.initial.clone();
        if let Some((start, _)) = opening.starts.first() {
            template.terrain = start.terrain.clone();
        }
        let mut bits = Allocator::default();
        let meters = stored_meters(demands, &mut bits);
        let domains: Vec<_> =
            (0..level.rules.variables.len()).map(|it| stored_domain(level, opening, it)).collect();
        let variables = stored_variables(level, &domains, &mut bits)?;
        let terrain = stored_sites(level, &template, opening, demands, &mut bits);
        let mut site_numbers =
            vec![0; if terrain.is_empty() { 0 } else { level.board().site_count() }];
        for (number, stored) in (1..).zip(&terrain) {
            stored.sites.iter().for_each(|&site| site_numbers[site] = number);
        }

        let mut classes = opening.classes(level, &demands.spare);
        for class in classes.iter_mut().filter(|class| class.members.len() == 1) {
            class.fields =
                class.domains(level).iter().map(|domain| bits.number(domain.len())).collect();
        }
        make_room(level, &classes, &mut template);
        let mut layout = Self {
            level,
            template,
            meters,
            precisions: demands.meters.clone(),
            variables,
            domains,
            terrain,
            site_numbers,
            groups: Vec::new(),
            constant_groups: 0,
            group_numbers: Vec::new(),
            steady: steady(level, opening, &classes),
            context_bits: bits.used,
            bits: 0,
        };
        let placed = classes.into_iter().map(|class| (Places::of(level, &class), class));
        layout.set_groups(placed.collect(), demands.stacking, 1);
        Ok(layout)
    }

    /// A machine for trying turns from unpacked states. Each turn must be taken back.
    pub fn machine<O: Observer>(&self, observer: O) -> Machine<'a, O> {
        let mut machine = Machine::new(self.level, observer);
        machine.state.clone_from(&self.template);
        // One that records shows its states, which must then be whole.
        if !O::RECORDS {
            machine.gangs = self.gangs();
        }
        machine
    }

    /// They hold once `start` has run.
    pub fn gangs(&self) -> Gangs {
        let gangs = self.terrain.iter().filter(|stored| stored.is_wholesale);
        Gangs::new(self.level.board().site_count(), gangs.map(|it| &it.sites[..]))
    }

    /// Lays out the pieces anew, leaving every other field where it is. Up to `free_words`, a word
    /// more is taken to cost nothing.
    pub fn set_groups(&mut self, classes: Vec<(Places, Class)>, stacking: bool, free_words: usize) {
        const ROOMY: u64 = 256;
        let words = |flag_limit| self.allocate(classes.iter().cloned(), flag_limit).1.div_ceil(64);
        // A bit for each place is the faster, so it is preferred unless it costs a word.
        let flag_limit = match classes.iter().any(|(_, class)| class.members.len() > 1) {
            true if stacking => None,
            true if words(Some(ROOMY)) <= words(Some(0)).max(free_words) => Some(ROOMY),
            _ => Some(0),
        };
        (self.groups, self.bits) = self.allocate(classes.into_iter(), flag_limit);
        let is_constant = |group: &&Group| {
            let Group { class, places, .. } = group;
            let at = self.template.pieces[class.members[0]].at;
            class.fields.is_empty() && places.len() == 1 && places.pose(0).at == at
        };
        self.constant_groups = self.fixtures_and_movers().0.iter().take_while(is_constant).count();
        self.group_numbers = vec![0; self.template.pieces.len()];
        for (number, group) in self.groups.iter().enumerate() {
            group.class.members.iter().for_each(|&id| self.group_numbers[id] = number);
        }
    }

    fn allocate(
        &self,
        classes: impl Iterator<Item = (Places, Class)>,
        flag_limit: Option<u64>,
    ) -> (Vec<Group>, usize) {
        let mut bits = Allocator { used: self.context_bits };
        let groups = classes
            .map(|(places, class)| Group::new(self.level, class, places, flag_limit, &mut bits))
            .collect();
        (groups, bits.used)
    }

    /// The groups of the pieces that never move, and then of the others.
    pub fn fixtures_and_movers(&self) -> (&[Group], &[Group]) {
        let rules = &self.level.rules;
        self.groups.split_at(self.groups.partition_point(|group| group.class.is_fixture(rules)))
    }

    /// The groups that are not always as the template has them.
    pub fn stored_groups(&self) -> &[Group] {
        &self.groups[self.constant_groups..]
    }

    /// `None` for a piece that has been added since the state was unpacked.
    #[inline]
    pub fn group_number(&self, piece: PieceId) -> Option<usize> {
        self.group_numbers.get(piece).copied()
    }

    /// How many pieces can move.
    pub fn mover_count(&self) -> usize {
        self.fixtures_and_movers().1.iter().map(|group| group.class.members.len()).sum()
    }

    /// Whether a piece can be on one cell in so many states that it pays to have a bound guide it.
    /// Pieces of the kinds that move `unbidden` count for nothing.
    pub fn has_many_states_per_cell(&self, unbidden: KindSet) -> bool {
        let movers = self.fixtures_and_movers().1.iter().map(|group| &group.class);
        let bidden = movers.filter(|class| !class.is_among(self.level, unbidden));
        bidden.map(|class| class.members.len()).sum::<usize>() > 1
            || Backdrops::words_of(self).is_some()
    }

    #[inline]
    pub fn words(&self) -> usize {
        words_for(self.bits)
    }

    /// The stored meters take a state's lowest bits. This is how many values those bits have.
    pub fn phases(&self) -> u64 {
        1 << self.meters.iter().map(|stored| stored.bits.width()).sum::<usize>()
    }

    /// A site's place in `terrain`, if it is stored.
    #[inline]
    pub fn site_number(&self, site: Site) -> Option<usize> {
        (*self.site_numbers.get(site)? as usize).checked_sub(1)
    }

    pub fn stored_sites(&self) -> impl Iterator<Item = Site> {
        self.terrain.iter().flat_map(|stored| stored.sites.iter().copied())
    }

    /// The opening as the search takes it.
    pub fn pack_opening(&self, opening: &Opening) -> Result<Successors, Demand> {
        let (mut starts, mut words) = (Successors::default(), vec![0; self.words()]);
        starts.win = opening.won;
        for (state, cost) in &opening.starts {
            self.pack(state, &self.groups, &mut words)?;
            if !Arc::ptr_eq(&state.terrain, &self.template.terrain) {
                let sites = 0..self.level.board().site_count();
                sites.into_iter().try_for_each(|site| self.pack_site(site, state, &mut words))?;
            }
            starts.push(&words, *cost);
        }
        Ok(starts)
    }

    /// Packs any state of the level, given the turn that made it from one that could be packed.
    pub fn pack_after(
        &self,
        trail: &[Change],
        state: &State,
        words: &mut [u64],
    ) -> Result<(), Demand> {
        // There may be very many that never change.
        self.pack(state, self.stored_groups(), words)?;
        trail.iter().try_for_each(|change| match change {
            Change::Terrain(site, _) => self.pack_site(*site, state, words),
            Change::Position(piece, _)
                if *piece >= self.level.initial.pieces.len() && state.pieces[*piece].in_play() =>
            {
                self.group_for_added(&state.pieces[*piece]).map(drop)
            }
            Change::Position(piece, _) => match self.group_number(*piece) {
                Some(number) if number < self.constant_groups => {
                    self.groups[number].pack(self.level, state, words)
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        })
    }

    /// Packs what is stored, without checking that the rest is as in the template.
    fn pack(&self, state: &State, groups: &[Group], words: &mut [u64]) -> Result<(), Demand> {
        words.fill(0);
        self.pack_meters(state, words);
        for (index, stored) in self.variables.iter().enumerate() {
            let indexes = state.variables[index]
                .iter()
                .filter_map(|&value| self.level.domains.variables[index].index_of(value));
            match stored {
                Some(StoredVariable::Values(fields)) => {
                    fields.iter().zip(indexes).for_each(|(bits, index)| bits.put(words, index))
                }
                Some(StoredVariable::Members(flags)) => {
                    indexes.for_each(|index| flags.bit(index).put(words, 1))
                }
                None => {}
            }
        }
        for stored in &self.terrain {
            let telling = if stored.is_wholesale { &stored.sites[..1] } else { &stored.sites };
            telling.iter().try_for_each(|&site| self.pack_site(site, state, words))?;
        }
        groups.iter().try_for_each(|group| group.pack(self.level, state, words))
    }

    /// Brings a packed state up to date with the changes on a trail.
    #[inline]
    pub fn repack(&self, trail: &[Change], state: &State, words: &mut [u64]) -> Result<(), Demand> {
        let mut last_packed = None;
        for change in trail {
            let (Change::Position(piece, _) | Change::Field(piece, ..)) = *change else {
                self.repack_context(change, state, words)?;
                continue;
            };
            let number = match self.group_number(piece) {
                Some(number) => number,
                None => self.group_for_added(&state.pieces[piece])?,
            };
            if last_packed.replace(number) != Some(number) {
                self.groups[number].pack(self.level, state, words)?;
            }
        }
        self.pack_meters(state, words);
        Ok(())
    }

    /// The same for one change to a variable or to the terrain.
    #[inline]
    pub fn repack_context(
        &self,
        change: &Change,
        state: &State,
        words: &mut [u64],
    ) -> Result<(), Demand> {
        let index_of =
            |variable: VarId, value| self.level.domains.variables[variable.index()].index_of(value);
        match (
            *change,
            change.variable().and_then(|variable| self.variables[variable.index()].as_ref()),
        ) {
            (Change::Terrain(site, _), _) => self.pack_site(site, state, words)?,
            (Change::Element(variable, element, _), Some(StoredVariable::Values(fields))) => {
                fields[element].put(
                    words,
                    index_of(variable, state.variables[variable.index()][element]).unwrap_or(0),
                );
            }
            (Change::Member(variable, member, _), Some(StoredVariable::Members(flags))) => {
                let present = state.variables[variable.index()].binary_search(&member).is_ok();
                index_of(variable, member)
                    .into_iter()
                    .for_each(|index| flags.bit(index).put(words, present.into()));
            }
            _ => {}
        }
        Ok(())
    }

    fn group_for_added(&self, piece: &Piece) -> Result<usize, Demand> {
        let takes_it = |group: &Group| group.class.takes_added && group.class.kind == piece.kind;
        self.groups.iter().position(takes_it).ok_or(Demand::Room(piece.kind))
    }

    #[inline]
    pub fn pack_meters(&self, state: &State, words: &mut [u64]) {
        for stored in &self.meters {
            stored.bits.put(words, stored.precision.reduce(state.meters[stored.meter.index()]));
        }
    }

    fn pack_site(&self, site: Site, state: &State, words: &mut [u64]) -> Result<(), Demand> {
        let (look, first) = (state.terrain.look(site), self.template.terrain.look(site));
        let demand = Demand::Terrain { site, from: first.tile, to: look.tile };
        let is_alike = |other: &Look| look.is_like(*other, &self.level.rules);
        match self.site_number(site).map(|number| &self.terrain[number]) {
            Some(stored) => {
                let value = stored.value_for(look, &self.level.rules).ok_or(demand)?;
                let went_along = |&other: &Site| is_alike(&state.terrain.look(other));
                let may_part = !stored.is_wholesale && value != stored.bits.get(words);
                if may_part && !stored.sites.iter().all(went_along) {
                    return Err(Demand::Apart(first.tile));
                }
                stored.bits.put(words, value)
            }
            None if !is_alike(&first) => return Err(demand),
            None => {}
        }
        Ok(())
    }

    /// `state` began as the template.
    #[inline]
    pub fn unpack(&self, words: &[u64], state: &mut State) {
        self.unpack_context(words, state);
        self.unpack_pieces(words, state);
    }

    /// The same, where `state` is still as `loaded` was unpacked, or that is empty. Only the sites in
    /// the words that differ are gone through. `loaded` is brought up to date.
    #[inline]
    pub fn reload(&self, words: &[u64], loaded: &mut Vec<u64>, state: &mut State) {
        const FEW_SITES: usize = 64;
        if self.terrain.len() <= FEW_SITES {
            return self.unpack(words, state);
        }
        self.unpack_numbers(words, state);
        self.unpack_pieces(words, state);
        let terrain = Arc::make_mut(&mut state.terrain);
        for word in (0..words.len()).filter(|&word| loaded.get(word) != Some(&words[word])) {
            let first = self.terrain.partition_point(|stored| stored.bits.word < word);
            let own = self.terrain[first..].iter().take_while(|stored| stored.bits.word == word);
            own.for_each(|stored| stored.unpack(stored.bits.get(words), terrain));
        }
        words.clone_into(loaded);
    }

    #[inline]
    fn unpack_pieces(&self, words: &[u64], state: &mut State) {
        for group in self.stored_groups() {
            group.unpack(group.class.domains(self.level), words, state);
        }
    }

    /// Unpacks everything but the pieces.
    #[inline]
    pub fn unpack_context(&self, words: &[u64], state: &mut State) {
        self.unpack_numbers(words, state);
        if !self.terrain.is_empty() {
            let terrain = Arc::make_mut(&mut state.terrain);
            self.terrain.iter().for_each(|stored| stored.unpack(stored.bits.get(words), terrain));
        }
    }

    /// The meters and the variables.
    #[inline]
    fn unpack_numbers(&self, words: &[u64], state: &mut State) {
        for stored in &self.meters {
            state.meters[stored.meter.index()] = stored.bits.get(words) as i64;
        }
        for ((stored, values), domain) in
            self.variables.iter().zip(&mut state.variables).zip(&self.level.domains.variables)
        {
            match stored {
                Some(StoredVariable::Values(fields)) => {
                    values
                        .iter_mut()
                        .zip(fields)
                        .for_each(|(value, bits)| *value = domain.value(bits.get(words)));
                }
                Some(StoredVariable::Members(flags)) => {
                    values.clear();
                    flags.for_each(words, |index| values.push(domain.value(index)));
                }
                None => {}
            }
        }
    }
}

fn steady(level: &Level, opening: &Opening, classes: &[Class]) -> KindSet {
    let survey = &level.rules.survey;
    let begins_short = |class: &&Class| {
        let mut starts = opening.starts.iter();
        starts.any(|(start, _)| class.poses_in(level, start).any(|pose| pose == Pose::GONE))
    };
    let short: KindSet =
        classes.iter().filter(begins_short).flat_map(|class| class.kinds(level).iter()).collect();
    let on_board = if survey.open_edge { survey.fixtures } else { KindSet::ALL };
    on_board.without(survey.removed | survey.spawned | short)
}

fn stored_meters(demands: &Demands, bits: &mut Allocator) -> Vec<StoredMeter> {
    let kept = demands.meters.iter().enumerate().filter(|(_, precision)| precision.values() > 1);
    kept.map(|(index, &precision)| StoredMeter {
        meter: MeterId::from_index(index),
        precision,
        bits: bits.number(precision.values()),
    })
    .collect()
}

fn stored_domain<'a>(level: &'a Level, opening: &Opening, variable: usize) -> Cow<'a, Domain> {
    let (survey, domain) = (&level.rules.survey, &level.domains.variables[variable]);
    // A walker is tried out on cells that it may never reach.
    let is_coordinate = || survey.coordinates.iter().flatten().any(|it| it.index() == variable);
    match (domain, survey.assigned[variable].and(survey.ceilings[variable])) {
        (&Domain::Range(low, high), Some(ceiling)) if !is_coordinate() => {
            let most = opening.highest[variable].max(ceiling);
            Cow::Owned(Domain::Range(low, most.max(low.saturating_add(1)).min(high)))
        }
        _ => Cow::Borrowed(domain),
    }
}

fn stored_variables(
    level: &Level,
    domains: &[Cow<Domain>],
    bits: &mut Allocator,
) -> Result<Vec<Option<StoredVariable>>, Limit> {
    let stored = level.rules.variables.iter().enumerate().map(|(index, variable)| {
        let values = domains[index].len();
        Ok(match variable.form {
            _ if level.rules.survey.assigned[index].is_none() => None,
            Form::Set if values > MAX_BITS => return Err(Limit::Memory),
            Form::Set => Some(StoredVariable::Members(bits.flags(values as usize))),
            _ => Some(StoredVariable::Values(
                level.initial.variables[index].iter().map(|_| bits.number(values)).collect(),
            )),
        })
    });
    stored.collect()
}

/// Gives the template a removed piece for each one that may be added.
fn make_room(level: &Level, classes: &[Class], template: &mut State) {
    let added = classes.iter().flat_map(|class| class.members.iter().map(move |&id| (id, class)));
    let mut added: Vec<_> = added.filter(|(id, _)| *id >= level.initial.pieces.len()).collect();
    added.sort_unstable_by_key(|(id, _)| *id);
    template.pieces.extend(added.into_iter().map(|(_, class)| Piece {
        kind: class.kind,
        glyph: class.glyph,
        at: Point::GONE,
        shape: class.shape.clone(),
        fields: vec![0; level.rules[class.kind].fields.len()],
    }));
}
