//! Chooses the [reserves](crate::rules::reserves) by which a search tells better states from worse.

use super::bits::Bits;
use super::{Layout, StoredVariable};
use crate::rules::reserves::{Better, Candidate};
use crate::rules::{Holder, Id};
use crate::search::Reserve;
use crate::world::Domain;

/// A narrower one would save too little. The tests' numbers are small.
const MIN_WIDTH: usize = if cfg!(test) { 1 } else { 2 };
/// A chief must also repay a slower store.
const MIN_CHIEF_WIDTH: usize = if cfg!(test) { 2 } else { 3 };

pub struct StoredReserve {
    pub candidate: Candidate,
    pub bits: Bits,
}

impl StoredReserve {
    /// Those that are reserves, and those that are only spent like one.
    pub fn all(layout: &Layout) -> impl Iterator<Item = Self> {
        layout.level.rules.survey.reserves.iter().filter_map(|&candidate| {
            let bits = bits_of(layout, candidate.holder)?;
            (bits.word == 0 && bits.width() >= MIN_WIDTH).then_some(Self { candidate, bits })
        })
    }

    /// The widest that is a reserve, or else the widest that is only spent like one.
    pub fn chief(layout: &Layout) -> Option<Self> {
        let wide = Self::all(layout).filter(|it| it.bits.width() >= MIN_CHIEF_WIDTH);
        wide.max_by_key(|it| (it.candidate.better.is_ok(), it.bits.width()))
    }

    /// Of those that are reserves, however narrow.
    pub fn widest(layout: &Layout) -> Option<Self> {
        let fits = |it: &Self| it.candidate.better.is_ok() && it.bits.width() < 64;
        Self::all(layout).filter(fits).max_by_key(|it| it.bits.width())
    }

    pub fn field(&self) -> Option<Reserve> {
        self.candidate
            .better
            .ok()
            .map(|better| Reserve::new(self.bits.mask, better == Better::More))
    }
}

/// Its field, if that keeps its values in order.
fn bits_of(layout: &Layout, holder: Holder) -> Option<Bits> {
    let (bits, domain) = match holder {
        Holder::Meter(meter) => {
            let stored = layout.meters.iter().find(|stored| stored.meter == meter)?;
            return (stored.precision.period == 1).then_some(stored.bits);
        }
        Holder::Variable(id) => {
            let Some(StoredVariable::Values(fields)) = &layout.variables[id.index()] else {
                return None;
            };
            let is_coordinate =
                layout.level.rules.survey.coordinates.is_some_and(|it| it.contains(&id));
            (fields.first().filter(|_| !is_coordinate)?, &*layout.domains[id.index()])
        }
        Holder::Field(kind, field) => {
            let mut classes = layout.groups.iter().map(|it| &it.class).filter(|it| it.kind == kind);
            let class = classes.next().filter(|it| !it.takes_added && classes.next().is_none())?;
            (class.fields.get(field.index())?, &class.domains(layout.level)[field.index()])
        }
    };
    matches!(domain, Domain::Range(..)).then_some(*bits)
}
