//! Lays out a level's changing parts as bit fields.
//!
//! What never changes stays in the template and costs no bits.
//! Invariant: states that no rule can tell apart pack to equal words, and spare bits are zero.

mod packing;

use std::borrow::Cow;

use super::bits::{Allocator, Bits, Flags};
use super::class::{Class, Pose};
use super::meters::{Precision, StoredMeter};
use super::pieces::{Group, Places};
use super::sites::{StoredSite, stored_sites};
use super::{Backdrops, Demands, Opening};
use crate::eval::{Gangs, Machine, Observer};
use crate::rules::{Form, Id, KindSet, MeterId, Point};
use crate::search::{Limit, words_for};
use crate::world::{Domain, Level, Piece, PieceId, Site, State};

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
