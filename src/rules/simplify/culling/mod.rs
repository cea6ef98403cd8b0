//! Makes a stand-in for the levels that lack some tiles or kinds, without the rules about those.
//!
//! A game may have dozens of mechanics, and a level just two. Any of the rest could hold a mechanism
//! back, since those go by what the rules might do.

mod cut;

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::StandIn;
use crate::rules::{
    Id, KindSet, List, ListKind, Node, Rules, Stmt, StmtKind, Survey, TileId, TileSet,
};
use cut::Cutter;

/// With more stand-ins than this, all are forgotten, and made again as they are needed.
const MAX_KEPT: usize = 1 << 10;

/// Some tiles and kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cast {
    pub tiles: TileSet,
    pub kinds: KindSet,
}

#[derive(Debug)]
pub struct Culler {
    /// As they are before any stand-in is made of them.
    rules: Rules,
    survey: Survey,
    /// The tiles that have a trigger or that a rule names. It makes no difference whether a level has another.
    notable: TileSet,
    made: Mutex<HashMap<Cast, Option<Arc<StandIn>>>>,
}

impl Culler {
    pub(super) fn new(rules: &Rules, survey: &Survey) -> Self {
        let named =
            Node::of_play(rules).into_iter().flat_map(Node::descendants).flat_map(
                |node| match node {
                    Node::List(&List { kind: ListKind::Tiles(tiles), .. }) => tiles.iter(),
                    _ => TileSet::EMPTY.iter(),
                },
            );
        let tiles = (0..rules.tiles.len()).map(TileId::from_index);
        let notable = tiles.filter(|&tile| !rules[tile].triggers.is_empty()).chain(named).collect();
        let rules = Rules { levels: Vec::new(), ..rules.clone() };
        Self { rules, survey: survey.clone(), notable, made: Mutex::default() }
    }

    /// For a level with pieces of some kinds. `None` if there is nothing to leave out.
    pub fn stand_in(
        &self,
        kinds: KindSet,
        has_tile: impl Fn(TileId) -> bool,
    ) -> Option<Arc<StandIn>> {
        let lacking: TileSet = self.notable.iter().filter(|&tile| !has_tile(tile)).collect();
        let cast = Cast { tiles: TileSet::ALL.without(lacking), kinds };
        if lacking.is_empty() && kinds == self.rules.kinds_where(|_| true) {
            return None;
        }
        let mut made = self.made.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if made.len() > MAX_KEPT {
            made.clear();
        }
        made.entry(cast).or_insert_with(|| self.make(cast).map(Arc::new)).clone()
    }

    fn make(&self, mut cast: Cast) -> Option<StandIn> {
        let mut rules = loop {
            let (mut rules, mut cutter) = (self.rules.clone(), Cutter { cast, has_cut: false });
            cutter.cut(&mut rules);
            cutter.has_cut.then_some(())?;
            cast = with_what_is_made(cast, &rules);
            if cast == cutter.cast {
                break rules;
            }
        };
        let survey = rules.normalise();
        // Whether any rule reads glyphs decides the order of pieces on one cell, and when a lap is the same.
        let is_alike = survey.glyph_read & cast.kinds == self.survey.glyph_read & cast.kinds
            && (survey.cell_glyph_read == self.survey.cell_glyph_read || survey.straying.is_none());
        is_alike.then(|| rules.make_stand_in(&survey, Some(cast), true))
    }
}

fn with_what_is_made(mut cast: Cast, rules: &Rules) -> Cast {
    for node in Node::of_play(rules).into_iter().flat_map(Node::descendants) {
        match node {
            Node::Stmt(&Stmt { kind: StmtKind::SetTile { tile, .. }, .. }) => {
                cast.tiles |= TileSet::of(tile)
            }
            Node::Stmt(&Stmt { kind: StmtKind::Add { kind, .. }, .. }) => {
                cast.kinds |= KindSet::of(kind)
            }
            _ => {}
        }
    }
    cast
}
