//! Which bits of a packed state some rules can read or change.

use super::{Layout, StoredVariable};
use crate::rules::{Id, Sight, VarId};

impl Layout<'_> {
    /// The fields that are out of sight, each as a word and a mask.
    pub fn unseen_by(&self, sight: &Sight) -> impl Iterator<Item = (usize, u64)> {
        let sites = self.terrain.iter().filter(|site| {
            sight.tiles.as_ref().is_some_and(|sets| !sets.iter().any(|&set| site.straddles(set)))
        });
        let meters = self.meters.iter().filter(|stored| !sight.meters.contains(stored.meter));
        let mut fields: Vec<_> = sites.map(|it| it.bits).chain(meters.map(|it| it.bits)).collect();
        let mut parts = Vec::new();
        for (index, stored) in self.variables.iter().enumerate() {
            match stored.as_ref().filter(|_| !sight.variables.contains(&VarId::from_index(index))) {
                Some(StoredVariable::Values(own)) => fields.extend(own),
                Some(StoredVariable::Members(flags)) => parts.extend(flags.parts()),
                None => {}
            }
        }
        for group in self.groups.iter().filter(|it| !it.class.is_among(self.level, sight.kinds)) {
            fields.extend(&group.class.fields);
            parts.extend(group.parts());
        }
        fields.into_iter().map(|bits| (bits.word, bits.mask)).chain(parts)
    }
}
