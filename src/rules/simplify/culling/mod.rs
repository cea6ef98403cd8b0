//! Makes a stand-in for the levels that lack some tiles or kinds, without the rules about those. Nor
//! has it those of an option that such a level turns off.
//!
//! A game may have dozens of mechanics, and a level just two. Any of the rest could hold a mechanism
//! back, since those go by what the rules might do.

mod cut;
mod options;

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::StandIn;
use crate::rules::{
    Id, KindSet, List, ListKind, Node, Rules, Stmt, StmtKind, TileId, TileSet, Value, VarId,
};
use cut::Cutter;
use options::Options;

/// With more stand-ins than this, all are forgotten, and made again as they are needed.
const MAX_KEPT: usize = 1 << 10;

/// Some tiles and kinds, and the values of some params.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inventory {
    pub tiles: TileSet,
    pub kinds: KindSet,
    pub options: Options,
}

#[derive(Debug)]
pub struct Culler {
    /// As they are before any stand-in is made of them.
    rules: Rules,
    /// The tiles that have a trigger or that a rule names. It makes no difference whether a level has another.
    notable: TileSet,
    options: Vec<VarId>,
    made: Mutex<HashMap<Inventory, Option<Arc<StandIn>>>>,
}

impl Culler {
    pub(super) fn new(rules: &Rules) -> Self {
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
        Self { options: options::find(&rules), rules, notable, made: Mutex::default() }
    }

    /// For a level with pieces of some kinds. `None` if there is nothing to leave out.
    pub fn stand_in(
        &self,
        kinds: KindSet,
        has_tile: impl Fn(TileId) -> bool,
        variables: &[Vec<Value>],
    ) -> Option<Arc<StandIn>> {
        let lacking: TileSet = self.notable.iter().filter(|&tile| !has_tile(tile)).collect();
        let options = Options::of(&self.rules, &self.options, variables);
        let inventory = Inventory { tiles: TileSet::ALL.without(lacking), kinds, options };
        if lacking.is_empty() && options.is_empty() && kinds == self.rules.kinds_where(|_| true) {
            return None;
        }
        let mut made = self.made.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if made.len() > MAX_KEPT {
            made.clear();
        }
        made.entry(inventory).or_insert_with(|| self.make(inventory).map(Arc::new)).clone()
    }

    fn make(&self, mut inventory: Inventory) -> Option<StandIn> {
        let mut rules = loop {
            let mut rules = self.rules.clone();
            inventory.options.write_into(&mut rules);
            let mut cutter = Cutter { inventory, has_cut: !inventory.options.is_empty() };
            cutter.cut(&mut rules);
            if !cutter.has_cut {
                return None;
            }
            inventory = with_what_is_made(inventory, &rules);
            inventory.options = inventory.options.unspent(&rules);
            if inventory == cutter.inventory {
                break rules;
            }
        };
        let survey = rules.normalise();
        Some(rules.make_stand_in(&survey, Some(inventory)))
    }
}

fn with_what_is_made(mut inventory: Inventory, rules: &Rules) -> Inventory {
    for node in Node::of_play(rules).into_iter().flat_map(Node::descendants) {
        match node {
            Node::Stmt(&Stmt { kind: StmtKind::SetTile { tile, .. }, .. }) => {
                inventory.tiles |= TileSet::of(tile)
            }
            Node::Stmt(&Stmt { kind: StmtKind::Add { kind, .. }, .. }) => {
                inventory.kinds |= KindSet::of(kind)
            }
            _ => {}
        }
    }
    inventory
}
