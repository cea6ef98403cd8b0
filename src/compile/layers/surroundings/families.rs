//! The sites that are more than their tile, since they can change or hold a fixture.
//!
//! Those that begin alike are a *family*. In a context where a family's sites are still alike, such
//! as doors that one key opens, it is as good as a tile.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::compile::bits::Bits;
use crate::compile::sites::StoredSite;
use crate::compile::{Group, Layout};
use crate::world::{Board, Site};

/// Each is looked at in every context.
const MAX_FAMILIES: usize = 64;
/// A family costs a board, and so must save about one run for this many cells.
const CELLS_PER_MEMBER: usize = 1 << 14;

pub type FamilyId = u8;

/// All that is stored of one site.
type Fields = SmallVec<[Bits; 2]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Plain,
    /// Special, and like too few others.
    Apart,
    In(FamilyId),
}

pub struct Families {
    /// For each site, or empty if all are plain.
    pub standings: Vec<Standing>,
    /// For each family, the fields of its sites without repeats.
    fields: Vec<Vec<Fields>>,
}

impl Families {
    /// Where terrain `is_redrawn`, a site that can change is as good as the tile that a context gives it.
    pub fn of(layout: &Layout, is_redrawn: bool) -> Self {
        let (board, fixtures) = (layout.level.board(), layout.fixtures_and_movers().0);
        let terrain = if is_redrawn { &[] } else { &layout.terrain[..] };
        if fixtures.is_empty() && terrain.is_empty() {
            return Self { standings: Vec::new(), fields: Vec::new() };
        }
        let mut standings = vec![Standing::Plain; board.site_count()];
        terrain.iter().flat_map(|it| &it.sites).for_each(|&site| standings[site] = Standing::Apart);
        let mut depths = vec![0_u8; board.site_count()];
        for site in fixtures.iter().flat_map(|group| sites_under(group, board)) {
            (standings[site], depths[site]) = (Standing::Apart, depths[site].saturating_add(1));
        }

        let (mut fields, fewest) = (Vec::new(), 2 + board.cell_count() / CELLS_PER_MEMBER);
        let large =
            alike_sites(layout, terrain, &depths).into_iter().filter(|it| it.sites.len() >= fewest);
        for (id, mut alike) in (0..).zip(large.take(MAX_FAMILIES)) {
            alike.sites.into_iter().for_each(|site| standings[site] = Standing::In(id));
            alike.fields.dedup();
            fields.push(alike.fields);
        }
        Self { standings, fields }
    }

    #[inline]
    pub fn standing(&self, site: Site) -> Standing {
        self.standings.get(site).copied().unwrap_or(Standing::Plain)
    }

    /// Whether all of a family's sites are alike in a packed state.
    pub fn is_uniform(&self, family: FamilyId, state: &[u64]) -> bool {
        let agree =
            |a: &Fields, b: &Fields| a.iter().zip(b).all(|(a, b)| a.get(state) == b.get(state));
        self.fields[usize::from(family)].windows(2).all(|pair| agree(&pair[0], &pair[1]))
    }
}

#[derive(Default)]
struct Alike {
    sites: Vec<Site>,
    fields: Vec<Fields>,
}

fn sites_under(fixture: &Group, board: &Board) -> impl Iterator<Item = Site> {
    let cells = fixture.class.shape.cells(board, fixture.places.pose(0).at);
    cells.filter_map(|cell| board.cell_site(cell))
}

/// Sorts the special sites, given how many fixtures cover each. It leaves out those under several, or
/// under a part of one, or under one that a variable can tell from the rest or that changes unbidden.
fn alike_sites(layout: &Layout, terrain: &[StoredSite], depths: &[u8]) -> Vec<Alike> {
    let (mut numbers, mut sorted) = (HashMap::default(), Vec::<Alike>::new());
    let mut add = |sites: &[Site], cover: Option<_>| {
        let Some(&site) = sites.first() else { return };
        let stored = layout.site_number(site).map(|number| &layout.terrain[number]);
        let likeness = (
            layout.template.terrain.look(site),
            stored.map(|stored| &stored.looks),
            cover.map(|Group { class, .. }: &Group| {
                (class.kind, class.glyph, class.constants.clone())
            }),
        );
        let number = *numbers.entry(likeness).or_insert(sorted.len());
        sorted.resize_with(sorted.len().max(number + 1), Alike::default);
        let slot = cover.and_then(Group::lone).into_iter();
        let of_cover = slot.flat_map(|slot| slot.fields.iter().copied().chain([slot.place]));
        sorted[number].fields.push(of_cover.chain(stored.map(|it| it.bits)).collect());
        sorted[number].sites.extend(sites);
    };
    for stored in terrain {
        let mut bare = stored.sites.clone();
        bare.retain(|site| depths[*site] == 0);
        add(&bare, None);
    }
    for group in layout.fixtures_and_movers().0 {
        let (class, survey) = (&group.class, &layout.level.rules.survey);
        if class.shape.is_single() && !(survey.held | survey.ticking).contains(class.kind) {
            let alone = sites_under(group, layout.level.board()).filter(|&site| depths[site] == 1);
            alone.for_each(|site| add(&[site], Some(group)));
        }
    }
    sorted
}
