//! Keeps simple entries of the chart from one level to the next.
//!
//! If a piece's moves looked only at tiles, coordinates, stored variables and whether cells were
//! covered, they are the same on any level that has those tiles there and stores its variables alike.
//! In a file of many small levels, that is most of the charting. Moves that bump into rigid pieces are the
//! same too, if the level has the same [`Cast`].

mod cast;

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::chart::{Chart, Effect, Leaf, Shift};
use super::crush::Crush;
use super::fact::{ClassId, Fact};
use super::sideline::Omitted;
use super::stacking;
use super::unknown::Unknown;
use crate::compile::class::Class;
use crate::compile::{Layout, Pose, StoredVariable};
use crate::rules::{ExprKind, Glyph, Id, KindSet, ListKind, Node, Point, Rules, Unary};
use crate::world::{Board, Domain, Look, Site};
use cast::{Cast, Census, Sort};

/// On larger boards, the same surroundings seldom come again.
const MAX_CELLS: usize = 1 << 7;
/// The most surroundings kept for one piece at one place, and for all together.
const MAX_VARIANTS: usize = 24;
const MAX_KEPT: usize = MAX_VARIANTS << 10;
const MAX_FACTS: usize = 1 << 18;
const MAX_STAND_INS: usize = 8;

thread_local! {
    /// One for each of the stand-ins that were used last, the latest last.
    static KEPT: RefCell<Vec<Recall>> = const { RefCell::new(Vec::new()) };
}

pub struct Recall {
    rules: Arc<Rules>,
    setting: Setting,
    /// Whether nothing that is computed once per level can differ between levels.
    memos_are_constant: bool,
    /// The kinds of which the present level has just one piece.
    lone: KindSet,
    /// That of each of its pieces.
    glyphs: Vec<Glyph>,
    /// Whether it has a [`Crush`], and so asks other questions.
    is_crush: bool,
    entries: HashMap<Key, Vec<Variant>>,
    variant_count: usize,
    fact_count: usize,
    /// A number for each cast so far, and that of the present level.
    casts: HashMap<Cast, usize>,
    cast: Option<usize>,
}

/// What must be the same for two levels to share any entry.
#[derive(PartialEq, Eq)]
struct Setting {
    board: Board,
    /// For each stored variable, its fields, the values that those hold, and those of its type.
    variables: Vec<(StoredVariable, [Domain; 2])>,
}

impl Setting {
    /// `None` if the level's entries cannot be kept, or would seldom come again.
    fn of(layout: &Layout) -> Option<Self> {
        let (rules, board) = (&layout.level.rules, *layout.level.board());
        let solids = layout.template.pieces.iter().filter(|piece| !rules[piece.kind].passable);
        (board.cell_count() <= MAX_CELLS && solids.count() >= 2).then_some(())?;
        let is_plain = |class: &Class| class.posed.is_empty() && class.fields.is_empty();
        let is_bare = layout.meters.is_empty()
            && layout.terrain.is_empty()
            && rules.survey.holders.iter().all(|id| layout.variables[id.index()].is_none())
            && layout.fixtures_and_movers().0.is_empty()
            && layout.groups.iter().all(|group| is_plain(&group.class));
        // A kept entry does not say what the conditions looked at. Where those can see variables, or
        // may keep pieces apart, it is worth more to have the chart judge them.
        let has_losses = rules.lose_when.len() > rules.survey.fixed_deadlines;
        let is_simple = rules.survey.added.is_empty()
            && stacking::passable_crowds(layout).next().is_none()
            && rules.turn_conditions().is_empty()
            && !(has_losses && (layout.context_bits > 0 || rules.survey.may_stack()));
        let domains = layout.domains.iter().zip(&layout.level.domains.variables);
        let variables = layout.variables.iter().zip(domains).filter_map(|(stored, (held, all))| {
            Some((stored.clone()?, [held.as_ref().clone(), all.clone()]))
        });
        (is_bare && is_simple).then(|| Self { board, variables: variables.collect() })
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    sort: Sort,
    /// If the runs bump into other pieces, the number of the cast, and the class of their own.
    company: Option<(usize, ClassId)>,
    at: Point,
    is_crush: bool,
    omitted: Omitted,
}

/// What some runs saw of a level.
#[derive(Default)]
pub struct Glimpse {
    pub sites: Vec<Site>,
    /// The kinds of which they asked for all the pieces, only to find that the move was another's.
    pub sought: KindSet,
    /// Those by which they found a piece: their own, or another whose move it then was.
    pub glyphs: Vec<Glyph>,
    /// Whether they may ask which piece is in the way without being given up, and whether they have.
    pub may_bump: bool,
    pub has_bumped: bool,
}

struct Variant {
    seen: Vec<(Site, Look)>,
    sought: KindSet,
    glyphs: Vec<Glyph>,
    facts: Vec<Fact>,
    flips: Vec<(usize, u64)>,
    shifts: Vec<Shift>,
    /// Only the lengths of their ranges mean anything.
    leaves: Vec<Leaf>,
    census: Option<Census>,
}

impl Recall {
    /// What this thread has kept for the layout's rules and board, if that can be of use.
    pub fn take(layout: &Layout) -> Option<Self> {
        let (rules, setting) = (&layout.level.rules, Setting::of(layout)?);
        let kept = KEPT
            .with_borrow_mut(|kept| kept.extract_if(.., |it| Arc::ptr_eq(&it.rules, rules)).last());
        let mut recall = match kept {
            Some(kept) if kept.setting == setting && kept.has_room() => kept,
            kept => Self {
                rules: rules.clone(),
                setting,
                memos_are_constant: kept
                    .map_or_else(|| memos_are_constant(rules), |it| it.memos_are_constant),
                lone: KindSet::EMPTY,
                glyphs: Vec::new(),
                is_crush: false,
                entries: HashMap::default(),
                variant_count: 0,
                fact_count: 0,
                casts: HashMap::default(),
                cast: None,
            },
        };
        let (mut present, mut repeated) = (KindSet::EMPTY, KindSet::EMPTY);
        for kind in layout.template.pieces.iter().map(|piece| KindSet::of(piece.kind)) {
            (present, repeated) = (present | kind, repeated | present & kind);
        }
        (recall.lone, recall.is_crush) = (present.without(repeated), Crush::of(layout).is_some());
        recall.glyphs.splice(.., layout.template.pieces.iter().map(|piece| piece.glyph));
        let next = recall.casts.len();
        recall.cast = Cast::of(layout).map(|cast| *recall.casts.entry(cast).or_insert(next));
        Some(recall)
    }

    fn has_room(&self) -> bool {
        self.variant_count + self.casts.len() <= MAX_KEPT && self.fact_count <= MAX_FACTS
    }

    /// What an entry's runs have seen before they begin.
    pub fn first_glimpse(&self) -> Glimpse {
        Glimpse { may_bump: self.cast.is_some(), ..Glimpse::default() }
    }

    pub fn put_back(self) {
        KEPT.with_borrow_mut(|kept| {
            kept.push(self);
            kept.drain(..kept.len().saturating_sub(MAX_STAND_INS));
        });
    }

    /// Adds an entry's leaves to the chart, if they are known.
    pub fn restore(
        &self,
        layout: &Layout,
        (class, from): (ClassId, Pose),
        chart: &mut Chart,
    ) -> Option<()> {
        let (terrain, own) = (&layout.template.terrain, layout.groups[class].class.glyph);
        let is_same = |variant: &&Variant| {
            self.has_pieces(variant.sought, &variant.glyphs, own)
                && variant.seen.iter().all(|&(site, look)| terrain.look(site) == look)
                && variant.census.as_ref().is_none_or(|census| census.fits(layout))
        };
        let find = |cast| {
            self.entries.get(&self.key(layout, chart, (class, from), cast))?.iter().find(is_same)
        };
        let variant = find(None).or_else(|| find(Some(self.cast?)))?;
        let mut ends = [chart.facts.len(), chart.flips.len(), chart.shifts.len()];
        chart.facts.extend_from_slice(&variant.facts);
        chart.flips.extend_from_slice(&variant.flips);
        // A piece that moves alone may be of another class here.
        let own = |&it: &Shift| if variant.census.is_some() { it } else { Shift { class, ..it } };
        chart.shifts.extend(variant.shifts.iter().map(own));
        for leaf in &variant.leaves {
            let mut next = |part: usize, length| {
                ends[part] += length;
                ends[part] - length..ends[part]
            };
            let (facts, flips) = (next(0, leaf.facts.len()), next(1, leaf.flips.len()));
            chart.leaves.push(Leaf { facts, flips, shifts: next(2, leaf.shifts.len()), ..*leaf });
        }
        Some(())
    }

    /// Keeps the chart's leaves from `first` on, whose runs depended on no more than a glimpse.
    /// Gives `None` if no other level could use them.
    pub fn keep(
        &mut self,
        layout: &Layout,
        (class, pose): (ClassId, Pose),
        chart: &Chart,
        first: usize,
        (Glimpse { sites, sought, glyphs, has_bumped, .. }, unknown): (Glimpse, &Unknown),
    ) -> Option<()> {
        let own = layout.groups[class].class.glyph;
        let is_portable = self.memos_are_constant && self.has_pieces(sought, &glyphs, own);
        let leaves = is_portable.then(|| &chart.leaves[first..])?;
        let is_fit = |leaf: &Leaf| {
            leaf.effect == Effect::Changes
                && (has_bumped
                    || matches!(chart.shifts[leaf.shifts.clone()], [shift] if stacking::is_clear(layout, chart, leaf, shift)))
        };
        leaves.iter().all(is_fit).then_some(())?;
        let variant = Variant {
            sought,
            glyphs,
            leaves: leaves.to_vec(),
            census: has_bumped.then(|| Census::of(layout, unknown)),
            shifts: leaves
                .iter()
                .flat_map(|it| &chart.shifts[it.shifts.clone()])
                .copied()
                .collect(),
            seen: sites.iter().map(|&site| (site, layout.template.terrain.look(site))).collect(),
            facts: leaves.iter().flat_map(|it| &chart.facts[it.facts.clone()]).copied().collect(),
            flips: leaves.iter().flat_map(|it| &chart.flips[it.flips.clone()]).copied().collect(),
        };
        let variants = self
            .entries
            .entry(self.key(layout, chart, (class, pose), self.cast.filter(|_| has_bumped)))
            .or_default();
        if variants.len() < MAX_VARIANTS {
            self.fact_count += variant.facts.len();
            variants.push(variant);
            self.variant_count += 1;
        }
        Some(())
    }

    /// Whether the present level has the pieces that a glimpse counts on, given the glyph of its `own`.
    #[inline]
    fn has_pieces(&self, sought: KindSet, glyphs: &[Glyph], own: Glyph) -> bool {
        let is_there = |glyph: &Glyph| {
            let count = self.glyphs.iter().filter(|it| *it == glyph).count();
            count == 1 || count > 1 && *glyph != own
        };
        sought.without(self.lone).is_empty() && glyphs.iter().all(is_there)
    }

    fn key(
        &self,
        layout: &Layout,
        chart: &Chart,
        (class, pose): (ClassId, Pose),
        cast: Option<usize>,
    ) -> Key {
        Key {
            sort: Sort::of(&layout.level.rules, &layout.groups[class].class),
            company: cast.map(|cast| (cast, class)),
            at: pose.at,
            is_crush: self.is_crush,
            omitted: chart.omitted,
        }
    }
}

/// A memo is evaluated once, so the runs that use it are not seen to depend on the level. One that
/// just names tiles is the exception: every run that uses it says which cells it looks at.
fn memos_are_constant(rules: &Rules) -> bool {
    let is_memo = |node: &Node| match node {
        Node::Expr(expr) => matches!(expr.kind, ExprKind::Memo { .. }),
        Node::List(list) => matches!(&list.kind, ListKind::Memo(_, set) if !set.is_terrain()),
        Node::Stmt(_) => false,
    };
    let is_constant = |node: Node| match node {
        Node::Expr(expr) => !matches!(
            expr.kind,
            ExprKind::Variable(_)
                | ExprKind::Roster { .. }
                | ExprKind::Distance(_)
                | ExprKind::Unary(Unary::CellGlyph, _)
        ),
        Node::List(list) => !matches!(list.kind, ListKind::Variable(_) | ListKind::Tiles(_)),
        Node::Stmt(_) => true,
    };
    let of_turns = Node::of_turns(rules).into_iter().flat_map(Node::descendants);
    of_turns.filter(is_memo).flat_map(Node::descendants).all(is_constant)
}
