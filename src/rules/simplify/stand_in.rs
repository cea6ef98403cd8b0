//! Rewrites a copy of the rules in the ways that keep their solutions, though not all their meaning.

use std::iter::repeat;
use std::sync::Arc;

use super::culling::Inventory;
use super::{
    Belonging, Cap, Confine, Counter, Dig, Paving, Pawn, SplitIndex, Stopwatch, belongings, caps,
    confines, counters, folds, indexes, losses, paving, prelude,
};
use super::{
    projections, resets, scouts, scratch, spreads, stopwatches, swaps, tails, trails, unread,
};
use crate::diagnostic::Span;
use crate::rules::{Block, Holder, Id, KindSet, Rules, Survey};

/// Rules that have the same solutions, and are faster to search. They may differ in other ways, such
/// as how an error is worded, so nothing else runs them.
#[derive(Clone, Debug, Default)]
pub struct StandIn {
    /// With all that follows, and with all but the paving. Each is `None` if it would add nothing.
    pub paved: Option<Arc<Rules>>,
    pub unpaved: Option<Arc<Rules>>,
    pub paving: Paving,
    /// If it is for the levels that can have only some tiles and kinds, those.
    pub inventory: Option<Inventory>,
    /// Each with the rule that it was made of.
    pub rewrites: Vec<(Rewrite, Span)>,
    /// The kinds of which no two pieces may ever be on one cell.
    pub unordered: KindSet,
    /// The variables whose faults only the replay of a solution meets.
    pub unchecked: Vec<Holder>,
    pub belongings: Vec<Belonging>,
    pub counters: Vec<Counter>,
    pub digs: Vec<Dig>,
    pub stopwatches: Vec<Stopwatch>,
    pub index: Option<SplitIndex>,
    pub confines: Vec<Confine>,
    pub caps: Vec<Cap>,
    pub pawn: Option<Pawn>,
    pub misses: Vec<Miss>,
    /// For a level on which some rewrites will not do. Those that lack the fewest come first.
    pub fallbacks: Vec<Self>,
}

impl StandIn {
    pub fn has(&self, rewrite: Rewrite) -> bool {
        self.rewrites.iter().any(|it| it.0 == rewrite)
    }

    /// Itself or a fallback, whichever some rules belong to.
    pub fn owner_of(&self, rules: &Arc<Rules>) -> Option<&Self> {
        let owns =
            |it: &&Self| it.paved.iter().chain(&it.unpaved).any(|own| Arc::ptr_eq(own, rules));
        [self].into_iter().chain(&self.fallbacks).find(owns)
    }

    /// Those of its rewrites that a level may be unfit for, and that the others can do without.
    fn risks(&self) -> Vec<Rewrite> {
        use Rewrite::{Belonging, Counter, Index, Losses, Spread, Stopwatch, Trail, Unread};
        let others = [Belonging, Counter, Spread, Trail, Stopwatch, Index, Losses].into_iter();
        let unread = (!self.unordered.is_empty()).then_some(Unread);
        others.filter(|&it| self.has(it)).chain(unread).collect()
    }
}

/// The ways in which a stand-in may differ, besides its paving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    Swap,
    Unread,
    Belonging,
    Scratch,
    Reset,
    Fold,
    Scout,
    /// `start` must have been run already.
    Prelude,
    Counter,
    /// Play must be at its beginning, with one piece.
    Spread,
    /// Likewise.
    Trail,
    Stopwatch,
    Index,
    Confine,
    Cap,
    /// Play must have one beginning, at which no `lose when` holds.
    Losses,
    Tail,
    Projection,
    Pawn,
}

/// A rewrite that the rules call for, and the rule that prevents it.
#[derive(Clone, Debug)]
pub struct Miss {
    pub rewrite: Rewrite,
    pub why: String,
    pub span: Span,
}

/// A stand-in's rules, while they are rewritten.
struct Draft<'d> {
    rules: Rules,
    survey: Survey,
    made: Vec<(Rewrite, Span)>,
    omitted: &'d [Rewrite],
}

impl Draft<'_> {
    /// Makes a rewrite that may outdate the survey.
    fn reshape<S: IntoIterator<Item = Span>>(
        &mut self,
        rewrite: Rewrite,
        apply: impl FnOnce(&mut Rules, &Survey) -> S,
    ) {
        if self.omitted.contains(&rewrite) {
            return;
        }
        let before = self.made.len();
        self.made.extend(repeat(rewrite).zip(apply(&mut self.rules, &self.survey)));
        if self.made.len() > before {
            self.survey = self.rules.normalise();
        }
    }
}

impl Rules {
    pub(super) fn make_stand_in(
        &self,
        as_written: &Survey,
        inventory: Option<Inventory>,
    ) -> StandIn {
        let whole = self.rewritten(as_written, inventory, &[]);
        let risks = whole.risks();
        let subset = |bits: usize| (0..risks.len()).filter(move |it| bits >> it & 1 == 1);
        let subsets = (1..1 << risks.len()).map(|bits| subset(bits).map(|it| risks[it]).collect());
        let mut subsets: Vec<Vec<_>> = subsets.collect();
        subsets.sort_by_key(Vec::len);
        let fallbacks = subsets.iter().map(|it| self.rewritten(as_written, inventory, it));
        StandIn { fallbacks: fallbacks.collect(), ..whole }
    }

    fn rewritten(
        &self,
        as_written: &Survey,
        inventory: Option<Inventory>,
        omitted: &[Rewrite],
    ) -> StandIn {
        let mut draft =
            Draft { rules: self.clone(), survey: as_written.clone(), made: Vec::new(), omitted };
        let mut misses = Vec::new();
        draft.reshape(Rewrite::Swap, |rules, _| swaps::restate(rules));
        let (mut unordered, mut unchecked) = (KindSet::EMPTY, Vec::new());
        draft.reshape(Rewrite::Unread, |rules, survey| {
            let unread = unread::take_out(rules, survey);
            (unordered, unchecked) = (unread.kinds, unread.records);
            unread.declarations
        });
        let mut belongings = Vec::new();
        draft.reshape(Rewrite::Belonging, |rules, survey| {
            belongings = belongings::hand_over(rules, survey);
            belongings
                .iter()
                .map(|it| rules[it.kind].fields[it.field.index()].span)
                .collect::<Vec<_>>()
        });
        draft.reshape(Rewrite::Scratch, |it, survey| scratch::localise(it, survey, &mut misses));
        draft.reshape(Rewrite::Reset, resets::insert);
        draft.reshape(Rewrite::Fold, |rules, _| folds::restate(rules));
        draft.reshape(Rewrite::Scout, scouts::recall);
        draft.reshape(Rewrite::Prelude, |it, survey| prelude::take_out(it, survey, &mut misses));
        let mut counters = Vec::new();
        draft.reshape(Rewrite::Counter, |rules, survey| {
            counters = counters::wrap(rules, survey);
            counters.iter().map(|it| rules[it.variable].span).collect::<Vec<_>>()
        });
        unchecked.extend(counters.iter().map(|it| Holder::Variable(it.variable)));
        draft.reshape(Rewrite::Spread, |it, survey| spreads::take_out(it, survey, &mut misses));
        let mut digs = Vec::new();
        draft.reshape(Rewrite::Trail, |rules, survey| {
            let first;
            (first, digs) = trails::take_out(rules, survey, &mut misses)?;
            Some(first)
        });
        let mut stopwatches = Vec::new();
        // Most limits become deadlines only as restated losses.
        if !omitted.contains(&Rewrite::Losses) {
            draft.reshape(Rewrite::Stopwatch, |rules, survey| {
                stopwatches = stopwatches::take_out(rules, survey);
                stopwatches.iter().map(|it| rules[it.variable].span).collect::<Vec<_>>()
            });
        }
        unchecked.extend(stopwatches.iter().map(|it| Holder::Variable(it.variable)));
        let mut index = None;
        draft.reshape(Rewrite::Index, |rules, survey| {
            index = indexes::split(rules, survey, &mut misses);
            index.map(|it| rules[it.variable].span)
        });
        let Draft { mut rules, survey, made: mut rewrites, .. } = draft;
        let mut note = |rewrite, spans: Vec<_>| rewrites.extend(repeat(rewrite).zip(spans));
        let confines = confines::find(&rules, &survey);
        note(Rewrite::Confine, confines.iter().map(|it| rules[it.variable].span).collect());
        let caps = caps::find(&rules, &survey);
        note(Rewrite::Cap, caps.iter().map(|it| rules[it.variable].span).collect());
        if !omitted.contains(&Rewrite::Losses) {
            note(Rewrite::Losses, losses::restate(&mut rules, &survey, &mut misses));
        }
        note(Rewrite::Tail, Vec::from_iter(tails::lift(&mut rules, &mut misses)));
        let narrow = |rule| projections::narrow(rule, &survey, &mut misses);
        note(Rewrite::Projection, rules.moves.iter_mut().filter_map(narrow).collect());
        let (paving, mut paved) = paving::plan(&rules, &survey);
        let pawn = Pawn::find(&rules, &survey, &mut misses);
        if let Some(pawn) = pawn {
            paved.iter_mut().chain([&mut rules]).for_each(|rules| pawn.introduce(rules));
            rewrites.push((Rewrite::Pawn, pawn.span));
        }
        let finish = |mut rules: Self| {
            let survey = rules.normalise();
            Arc::new(rules.specialise(survey))
        };
        let differs = inventory.is_some() || !rewrites.is_empty();
        let (paved, unpaved) = (paved.map(finish), differs.then(|| finish(rules)));
        StandIn {
            paved,
            unpaved,
            paving,
            inventory,
            rewrites,
            unordered,
            unchecked,
            belongings,
            counters,
            digs,
            stopwatches,
            index,
            confines,
            caps,
            pawn,
            misses,
            fallbacks: Vec::new(),
        }
    }

    /// The bodies of the moves, of `after move` and of the triggers.
    pub(super) fn blocks_of_turns(&mut self) -> impl Iterator<Item = &mut Block> {
        let Self { tiles, outside, kinds, moves, after_move, .. } = self;
        let triggers = tiles.iter_mut().chain([outside]).map(|tile| &mut tile.triggers);
        let triggers = triggers.chain(kinds.iter_mut().map(|kind| &mut kind.triggers)).flatten();
        let blocks = moves.iter_mut().map(|rule| &mut rule.body).chain([&mut after_move.code]);
        blocks.chain(triggers.map(|it| &mut it.body.code))
    }
}
