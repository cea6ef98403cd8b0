//! Packs one class of pieces.
//!
//! Invariant: exchanging two pieces of a class changes no bit.

use smallvec::SmallVec;

use super::Demand;
use super::bits::{Allocator, Bits, Flags, width_for};
use super::class::{Class, Pose};
use crate::rules::Point;
use crate::world::{Board, Domain, Level, Piece, State};

/// The poses that the pieces of a class can have, numbered from 0.
#[derive(Clone, Debug)]
pub enum Places {
    /// Each variant at any cell, then off the board if they may be removed.
    Anywhere { board: Board, variants: u64, removable: bool },
    /// In reading order, so that [`Pose::GONE`], if it is one, comes last.
    Listed(Vec<Pose>),
}

impl Places {
    /// All that cannot be ruled out before the moves are looked into.
    pub fn of(level: &Level, class: &Class) -> Self {
        let survey = &level.rules.survey;
        if class.is_fixture(&level.rules) {
            let at = level.initial.pieces[class.members[0]].at;
            let may_go = survey.removed.contains(class.kind) && at != Point::GONE;
            let points = [at].into_iter().chain(may_go.then_some(Point::GONE));
            return Self::Listed(points.map(Pose::first_at).collect());
        }
        let drawn = class.members.iter().filter_map(|&id| level.initial.pieces.get(id));
        let removable = survey.open_edge
            || survey.removed.contains(class.kind)
            || class.takes_added
            || drawn.into_iter().any(|piece| !piece.in_play());
        Self::Anywhere { board: *level.board(), variants: class.variants().into(), removable }
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Anywhere { board, variants, removable } => {
                board.cell_count() as u64 * variants + u64::from(*removable)
            }
            Self::Listed(poses) => poses.len() as u64,
        }
    }

    /// A piece that has just fallen off the board counts as removed.
    #[inline]
    pub fn index_of(&self, pose: Pose) -> Option<u64> {
        match self {
            Self::Anywhere { board, variants, removable } => match board.cell_site(pose.at) {
                Some(site) => Some(site as u64 * variants + u64::from(pose.variant)),
                None => removable.then(|| self.len() - 1),
            },
            Self::Listed(poses) => poses.binary_search(&pose).ok().map(|index| index as u64),
        }
    }

    #[inline]
    pub fn pose(&self, index: u64) -> Pose {
        match *self {
            Self::Anywhere { removable: true, .. } if index + 1 == self.len() => Pose::GONE,
            Self::Anywhere { board, variants: 1, .. } => {
                Pose::first_at(board.point(index as usize))
            }
            Self::Anywhere { board, variants, .. } => Pose {
                at: board.point((index / variants) as usize),
                variant: (index % variants) as u32,
            },
            Self::Listed(ref poses) => poses[index as usize],
        }
    }

    pub fn poses(&self) -> impl Iterator<Item = Pose> {
        (0..self.len()).map(|index| self.pose(index))
    }
}

#[derive(Clone, Debug)]
pub struct Group {
    pub class: Class,
    pub places: Places,
    pub storage: Storage,
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// One slot for each piece, in ascending order.
    Slots(Vec<Slot>),
    /// One bit for each place. Removed pieces have none.
    Occupancy(Flags),
}

#[derive(Clone, Debug)]
pub struct Slot {
    pub place: Bits,
    pub fields: Vec<Bits>,
}

/// The groups that have been packed for one state, by their numbers. A trail may come back to each many times.
#[derive(Default)]
pub struct PackedGroups {
    first: u64,
    others: SmallVec<[u64; 2]>,
}

impl PackedGroups {
    /// Says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, number: usize) -> bool {
        let word = match (number / 64).checked_sub(1) {
            None => &mut self.first,
            Some(index) => {
                self.others.resize(self.others.len().max(index + 1), 0);
                &mut self.others[index]
            }
        };
        let bit = 1 << (number % 64);
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

impl Group {
    /// Uses a bit for each place if that takes no more than `flag_limit` bits or than slots would.
    pub fn new(
        level: &Level,
        class: Class,
        places: Places,
        flag_limit: Option<u64>,
        bits: &mut Allocator,
    ) -> Self {
        let (count, domains) = (class.members.len(), class.domains(level));
        let in_slots = (count * width_for(places.len())) as u64;
        let storage = if count > 1
            && domains.is_empty()
            && flag_limit.is_some_and(|limit| places.len() <= limit.max(in_slots))
        {
            Storage::Occupancy(bits.flags(places.len() as usize))
        } else {
            let slot = |_| Slot {
                place: bits.number(places.len()),
                fields: if count == 1 {
                    class.fields.clone()
                } else {
                    domains.iter().map(|domain| bits.number(domain.len())).collect()
                },
            };
            Storage::Slots((0..count).map(slot).collect())
        };
        Self { class, places, storage }
    }

    /// Its slot, if it is one piece.
    #[inline]
    pub fn lone(&self) -> Option<&Slot> {
        match &self.storage {
            Storage::Slots(slots) if slots.len() == 1 => slots.first(),
            _ => None,
        }
    }

    /// The words and masks that hold it, less the variables of a lone piece.
    pub fn parts(&self) -> impl Iterator<Item = (usize, u64)> {
        let (slots, flags) = match &self.storage {
            Storage::Slots(slots) => (slots.as_slice(), None),
            Storage::Occupancy(flags) => (&[][..], Some(*flags)),
        };
        let fields = slots.iter().filter(|_| slots.len() > 1).flat_map(|slot| &slot.fields);
        let numbers = slots.iter().map(|slot| &slot.place).chain(fields);
        numbers.map(|bits| (bits.word, bits.mask)).chain(flags.into_iter().flat_map(Flags::parts))
    }

    /// Moves one of its pieces, if they are stored in ascending order.
    #[inline(always)]
    pub fn reorder(&self, words: &mut [u64], from: u64, to: u64) {
        let Storage::Slots(slots) = &self.storage else { return };
        // Each slot gets `to` if that lies between the others on either side, and else the nearer of them.
        let (mut below, mut own) = (0, slots[0].place.get(words));
        for (index, slot) in slots.iter().enumerate() {
            let next = slots.get(index + 1).map_or(u64::MAX, |next| next.place.get(words));
            let above = std::hint::select_unpredictable(own < from, own, next);
            slot.place.put(words, to.max(below).min(above));
            (below, own) = (above, next);
        }
    }

    /// The numbers of those of its places that are at a point.
    pub fn places_at(&self, at: Point) -> impl Iterator<Item = u64> {
        (0..self.class.variants())
            .filter_map(move |variant| self.places.index_of(Pose { at, variant }))
    }

    #[inline]
    fn place_of(&self, piece: &Piece) -> Result<u64, Demand> {
        self.places.index_of(self.class.pose_of(piece)).ok_or(Demand::Freedom)
    }

    #[inline]
    pub fn pack(&self, level: &Level, state: &State, words: &mut [u64]) -> Result<(), Demand> {
        let domains = self.class.domains(level);
        let place = |piece: &Piece| self.place_of(piece);
        let mut pieces = self.class.pieces(state, level.initial.pieces.len());
        // Only through a variable can a rule still see a removed piece.
        let held = level.rules.survey.held.contains(self.class.kind);
        let write = |slot: &Slot, piece: Option<&Piece>, words: &mut [u64]| {
            slot.place.put(
                words,
                piece.map_or_else(
                    || self.places.index_of(Pose::GONE).ok_or(Demand::Freedom),
                    place,
                )?,
            );
            for (index, (bits, domain)) in slot.fields.iter().zip(domains).enumerate() {
                let value =
                    piece.filter(|piece| held || piece.in_play()).map(|piece| piece.fields[index]);
                bits.put(words, value.and_then(|value| domain.index_of(value)).unwrap_or(0));
            }
            Ok(())
        };
        match &self.storage {
            Storage::Occupancy(flags) => self.pack_occupancy(*flags, pieces, words),
            Storage::Slots(slots) if slots.len() == 1 && !self.class.takes_added => {
                write(&slots[0], pieces.next(), words)
            }
            Storage::Slots(slots) => {
                let mut in_play =
                    pieces.filter(|piece| piece.in_play()).collect::<SmallVec<[_; 16]>>();
                if in_play.len() > slots.len() {
                    return Err(Demand::Room(self.class.kind));
                }
                in_play.sort_unstable_by_key(|piece| (piece.at, &piece.fields));
                (0..)
                    .zip(slots)
                    .try_for_each(|(index, slot)| write(slot, in_play.get(index).copied(), words))
            }
        }
    }

    fn pack_occupancy<'s>(
        &self,
        flags: Flags,
        pieces: impl Iterator<Item = &'s Piece>,
        words: &mut [u64],
    ) -> Result<(), Demand> {
        flags.clear(words);
        for (count, piece) in pieces.filter(|piece| piece.in_play()).enumerate() {
            let bit = flags.bit(self.place_of(piece)?);
            if count == self.class.members.len() {
                return Err(Demand::Room(self.class.kind));
            }
            if bit.get(words) == 1 {
                return Err(Demand::Stacking);
            }
            bit.put(words, 1);
        }
        Ok(())
    }

    #[inline]
    pub fn unpack(&self, domains: &[Domain], words: &[u64], state: &mut State) {
        let mut members = self.class.members.iter();
        match &self.storage {
            Storage::Slots(slots) => {
                for (slot, &id) in slots.iter().zip(members) {
                    let piece = &mut state.pieces[id];
                    self.class.put_in_pose(piece, self.places.pose(slot.place.get(words)));
                    for ((field, bits), domain) in
                        piece.fields.iter_mut().zip(&slot.fields).zip(domains)
                    {
                        *field = domain.value(bits.get(words));
                    }
                }
            }
            Storage::Occupancy(flags) => {
                flags.for_each(words, |place| {
                    if let Some(&id) = members.next() {
                        self.class.put_in_pose(&mut state.pieces[id], self.places.pose(place));
                    }
                });
                members.for_each(|&id| state.pieces[id].at = Point::GONE);
            }
        }
    }
}
