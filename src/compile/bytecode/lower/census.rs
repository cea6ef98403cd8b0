//! Counts the cells of some tiles a word of the state at a time.

use super::{Const, Lowering, Op, Operand, Reg};
use crate::rules::{List, ListKind, Value};

/// The bits of one word that each say whether a cell is to be counted.
struct Marks {
    word: usize,
    mask: u64,
    /// Those that say so by a 0.
    inverted: u64,
}

impl Lowering<'_, '_> {
    /// Numbers whose sum is that of a set's members. `None` unless it is a set of tiles, and each cell
    /// that may join or leave it has one bit to itself.
    pub(super) fn census(&mut self, set: &List) -> Option<Vec<Operand>> {
        let (ListKind::Tiles(tiles), cells) = (&set.kind, self.board.cell_count()) else {
            return None;
        };
        let mut words: Vec<Marks> = Vec::new();
        for stored in self.layout.terrain.iter().filter(|it| it.straddles(*tiles)) {
            let (&[site], [first, _], bits) = (&stored.sites[..], &stored.looks[..], stored.bits)
            else {
                return None;
            };
            if words.last().is_none_or(|last| last.word != bits.word) {
                words.push(Marks { word: bits.word, mask: 0, inverted: 0 });
            }
            if let Some(marks) = words.last_mut().filter(|_| site < cells) {
                marks.mask |= bits.mask;
                marks.inverted |= if tiles.contains(first.tile) { bits.mask } else { 0 };
            }
        }
        let at_first = self.layout.template.terrain.cell_sites_among(*tiles).count();
        let changing: u32 = words.iter().map(|it| it.inverted.count_ones()).sum();
        let lasting = Const(at_first as Value - Value::from(changing));
        let count = |Marks { word, mask, inverted }| {
            let [mask, inverted] = [mask, inverted].map(|bits| self.reg(Const(bits as Value)));
            self.make(|to| Op::Ones { to, word: word as Reg, mask, inverted })
        };
        Some(words.into_iter().map(count).chain([lasting]).filter(|&it| it != Const(0)).collect())
    }
}
