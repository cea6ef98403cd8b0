//! The sites that are more than their tile, since they can change or hold a fixture.
//!
//! Those that begin alike are a *family*. In a context where a family's sites are still alike, such
//! as doors that one key opens, it is as good as a tile.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::compile::bits::Bits;
use crate::compile::{Group, Layout};
use crate::world::Site;

/// Each is one more answer at every branch of a tree.
const MAX_FAMILIES: usize = 64;
/// A family costs a board, and so must save about one run for this many cells.
const CELLS_PER_MEMBER: usize = 1 << 14;

pub type FamilyId = u8;

/// All that is stored of one site.
type Fields = SmallVec<[Bits; 2]>;

pub struct Families {
    /// Every special site, with its family unless it is like too few others.
    pub special: HashMap<Site, Option<FamilyId>>,
    /// For each family, the fields of its sites without repeats.
    fields: Vec<Vec<Fields>>,
}

impl Families {
    pub fn of(layout: &Layout) -> Self {
        let board = layout.level.board();
        // `None` for a site under several fixtures, a part of one, or one that a variable can tell
        // from the rest.
        let mut covers: HashMap<Site, Option<&Group>> = HashMap::default();
        for group in layout.fixtures_and_movers().0 {
            let cells = group.class.shape.cells(board, group.places.pose(0).at);
            for site in cells.filter_map(|cell| board.cell_site(cell)) {
                let is_held = layout.level.rules.survey.held.contains(group.class.kind);
                let alone = Some(group).filter(|_| group.class.shape.is_single() && !is_held);
                covers.entry(site).and_modify(|cover| *cover = None).or_insert(alone);
            }
        }
        let mut sites: Vec<_> = layout.stored_sites().chain(covers.keys().copied()).collect();
        sites.sort_unstable();
        sites.dedup();

        let (mut numbers, mut alike) = (HashMap::default(), Vec::<Vec<(Site, Fields)>>::new());
        for &site in sites.iter().filter(|site| !matches!(covers.get(site), Some(None))) {
            let stored = layout.site_number(site).map(|number| &layout.terrain[number]);
            let cover = covers.get(&site).copied().flatten();
            let likeness = (
                layout.template.terrain.look(site),
                stored.map(|stored| &stored.looks),
                cover.map(|Group { class, .. }| (class.kind, class.glyph, &class.constants)),
            );
            let number = *numbers.entry(likeness).or_insert(alike.len());
            alike.resize_with(alike.len().max(number + 1), Vec::new);
            let slot = cover.and_then(Group::lone).into_iter();
            let of_cover = slot.flat_map(|slot| slot.fields.iter().copied().chain([slot.place]));
            alike[number].push((site, of_cover.chain(stored.map(|it| it.bits)).collect()));
        }

        let mut families =
            Self { special: sites.into_iter().map(|it| (it, None)).collect(), fields: Vec::new() };
        let fewest = 2 + board.cell_count() / CELLS_PER_MEMBER;
        let large = alike.into_iter().filter(|members| members.len() >= fewest);
        for (id, members) in (0..).zip(large.take(MAX_FAMILIES)) {
            families.special.extend(members.iter().map(|&(site, _)| (site, Some(id))));
            let mut fields: Vec<_> = members.into_iter().map(|(_, fields)| fields).collect();
            fields.dedup();
            families.fields.push(fields);
        }
        families
    }

    pub fn len(&self) -> usize {
        self.fields.len()
    }

    /// Whether all of a family's sites are alike in a packed state.
    pub fn is_uniform(&self, family: FamilyId, state: &[u64]) -> bool {
        let agree =
            |a: &Fields, b: &Fields| a.iter().zip(b).all(|(a, b)| a.get(state) == b.get(state));
        self.fields[usize::from(family)].windows(2).all(|pair| agree(&pair[0], &pair[1]))
    }
}
