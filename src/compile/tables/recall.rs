//! Keeps simple entries of the chart from one level to the next.
//!
//! If a piece's moves looked only at tiles, coordinates, stored variables and whether cells were
//! covered, they are the same on any level that has those tiles there and stores its variables alike.
//! In a file of many small levels, that is most of the charting.

use std::cell::RefCell;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::chart::{Chart, Effect, Leaf, Shift};
use super::crush::Crush;
use super::fact::{ClassId, Fact};
use super::sideline::Omitted;
use super::stacking;
use crate::compile::class::Class;
use crate::compile::{Layout, Pose, StoredVariable};
use crate::rules::{
    ExprKind, Glyph, Id, KindId, KindSet, ListKind, Node, Point, Rules, Unary, Value,
};
use crate::world::{Board, Domain, Look, Shape, Site};

/// On larger boards, the same surroundings seldom come again.
const MAX_CELLS: usize = 1 << 7;
/// The most surroundings kept for one piece at one place, and for all together.
const MAX_VARIANTS: usize = 24;
const MAX_KEPT: usize = MAX_VARIANTS << 10;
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

/// All that an entry's runs know of their piece.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    kind: KindId,
    glyph: Option<Glyph>,
    shape: Shape,
    constants: SmallVec<[Value; 1]>,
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
}

struct Variant {
    seen: Vec<(Site, Look)>,
    sought: KindSet,
    glyphs: Vec<Glyph>,
    facts: Vec<Fact>,
    flips: Vec<(usize, u64)>,
    /// Each with where it takes the piece. Only the lengths of its ranges mean anything.
    leaves: Vec<(Leaf, Pose)>,
}

impl Recall {
    /// What this thread has kept for the layout's rules and board, if that can be of use.
    pub fn take(layout: &Layout) -> Option<Self> {
        let (rules, setting) = (&layout.level.rules, Setting::of(layout)?);
        let kept = KEPT
            .with_borrow_mut(|kept| kept.extract_if(.., |it| Arc::ptr_eq(&it.rules, rules)).last());
        let mut recall = match kept {
            Some(kept) if kept.setting == setting && kept.variant_count <= MAX_KEPT => kept,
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
            },
        };
        let (mut present, mut repeated) = (KindSet::EMPTY, KindSet::EMPTY);
        for kind in layout.template.pieces.iter().map(|piece| KindSet::of(piece.kind)) {
            (present, repeated) = (present | kind, repeated | present & kind);
        }
        (recall.lone, recall.is_crush) = (present.without(repeated), Crush::of(layout).is_some());
        recall.glyphs.splice(.., layout.template.pieces.iter().map(|piece| piece.glyph));
        Some(recall)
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
        };
        let variant =
            self.entries.get(&self.key(layout, chart, class, from))?.iter().find(is_same)?;
        let (mut facts, mut flips) = (chart.facts.len(), chart.flips.len());
        chart.facts.extend_from_slice(&variant.facts);
        chart.flips.extend_from_slice(&variant.flips);
        for (leaf, to) in &variant.leaves {
            let shift = chart.shifts.len();
            chart.shifts.push(Shift { class, from, to: *to });
            chart.leaves.push(Leaf {
                facts: facts..facts + leaf.facts.len(),
                flips: flips..flips + leaf.flips.len(),
                shifts: shift..shift + 1,
                ..*leaf
            });
            (facts, flips) = (facts + leaf.facts.len(), flips + leaf.flips.len());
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
        Glimpse { sites, sought, glyphs }: Glimpse,
    ) -> Option<()> {
        let own = layout.groups[class].class.glyph;
        let is_portable = self.memos_are_constant && self.has_pieces(sought, &glyphs, own);
        let leaves = is_portable.then(|| &chart.leaves[first..])?;
        let kept = leaves.iter().map(|leaf| match chart.shifts[leaf.shifts.clone()] {
            [shift]
                if leaf.effect == Effect::Changes
                    && stacking::is_clear(layout, chart, leaf, shift) =>
            {
                Some((leaf.clone(), shift.to))
            }
            _ => None,
        });
        let variant = Variant {
            sought,
            glyphs,
            leaves: kept.collect::<Option<_>>()?,
            seen: sites.iter().map(|&site| (site, layout.template.terrain.look(site))).collect(),
            facts: leaves.iter().flat_map(|it| &chart.facts[it.facts.clone()]).copied().collect(),
            flips: leaves.iter().flat_map(|it| &chart.flips[it.flips.clone()]).copied().collect(),
        };
        let variants = self.entries.entry(self.key(layout, chart, class, pose)).or_default();
        if variants.len() < MAX_VARIANTS {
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

    fn key(&self, layout: &Layout, chart: &Chart, class: ClassId, pose: Pose) -> Key {
        let class = &layout.groups[class].class;
        let glyph =
            layout.level.rules.survey.glyph_read.contains(class.kind).then_some(class.glyph);
        Key {
            kind: class.kind,
            glyph,
            shape: class.shape.clone(),
            constants: class.constants.as_slice().into(),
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
