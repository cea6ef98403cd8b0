//! Puts a state into the fields of a layout, and gets it out again.

use std::sync::Arc;

use super::{Layout, StoredVariable};
use crate::compile::pieces::{Group, PackedGroups};
use crate::compile::{Demand, Opening};
use crate::eval::Change;
use crate::rules::{Id, VarId};
use crate::search::Successors;
use crate::world::{Look, Piece, PieceId, Site, State};

impl Layout<'_> {
    /// The opening as the search takes it.
    pub fn pack_opening(&self, opening: &Opening) -> Result<Successors, Demand> {
        let (mut starts, mut words) = (Successors::default(), vec![0; self.words()]);
        starts.win = opening.won;
        for (state, cost) in &opening.starts {
            self.pack(state, &self.groups, &mut words)?;
            if !Arc::ptr_eq(&state.terrain, &self.template.terrain) {
                let sites = 0..self.level.board().site_count();
                sites.into_iter().try_for_each(|site| self.pack_site(site, state, &mut words))?;
            }
            starts.push(&words, *cost);
        }
        Ok(starts)
    }

    /// Packs any state of the level, given the turn that made it from one that could be packed.
    pub fn pack_after(
        &self,
        trail: &[Change],
        state: &State,
        words: &mut [u64],
    ) -> Result<(), Demand> {
        // There may be very many that never change.
        self.pack(state, self.stored_groups(), words)?;
        trail.iter().try_for_each(|change| match change {
            Change::Terrain(site, _) => self.pack_site(*site, state, words),
            Change::Position(piece, _)
                if *piece >= self.level.initial.pieces.len() && state.pieces[*piece].in_play() =>
            {
                self.group_for_added(&state.pieces[*piece]).map(drop)
            }
            Change::Position(piece, _) => match self.group_number(*piece) {
                Some(number) if number < self.constant_groups => {
                    self.groups[number].pack(self.level, state, words)
                }
                _ => Ok(()),
            },
            _ => Ok(()),
        })
    }

    /// Packs what is stored, without checking that the rest is as in the template.
    fn pack(&self, state: &State, groups: &[Group], words: &mut [u64]) -> Result<(), Demand> {
        words.fill(0);
        self.pack_meters(state, words);
        for (index, stored) in self.variables.iter().enumerate() {
            let indexes = state.variables[index]
                .iter()
                .filter_map(|&value| self.level.domains.variables[index].index_of(value));
            match stored {
                Some(StoredVariable::Values(fields)) => {
                    fields.iter().zip(indexes).for_each(|(bits, index)| bits.put(words, index))
                }
                Some(StoredVariable::Members(flags)) => {
                    indexes.for_each(|index| flags.bit(index).put(words, 1))
                }
                None => {}
            }
        }
        for stored in &self.terrain {
            let telling = if stored.is_wholesale { &stored.sites[..1] } else { &stored.sites };
            telling.iter().try_for_each(|&site| self.pack_site(site, state, words))?;
        }
        groups.iter().try_for_each(|group| group.pack(self.level, state, words))
    }

    /// Brings a packed state up to date with the changes on a trail.
    #[inline]
    pub fn repack(&self, trail: &[Change], state: &State, words: &mut [u64]) -> Result<(), Demand> {
        let mut packed = PackedGroups::default();
        for change in trail {
            let (Change::Position(piece, _) | Change::Field(piece, ..)) = *change else {
                self.repack_context(change, state, words)?;
                continue;
            };
            let number = match self.group_number(piece) {
                Some(number) => number,
                None => self.group_for_added(&state.pieces[piece])?,
            };
            if packed.insert(number) {
                self.groups[number].pack(self.level, state, words)?;
            }
        }
        self.pack_meters(state, words);
        Ok(())
    }

    /// The same for one change to a variable or to the terrain.
    #[inline]
    pub fn repack_context(
        &self,
        change: &Change,
        state: &State,
        words: &mut [u64],
    ) -> Result<(), Demand> {
        let index_of =
            |variable: VarId, value| self.level.domains.variables[variable.index()].index_of(value);
        match (
            *change,
            change.variable().and_then(|variable| self.variables[variable.index()].as_ref()),
        ) {
            (Change::Terrain(site, _), _) => self.pack_site(site, state, words)?,
            (Change::Element(variable, element, _), Some(StoredVariable::Values(fields))) => {
                fields[element].put(
                    words,
                    index_of(variable, state.variables[variable.index()][element]).unwrap_or(0),
                );
            }
            (Change::Member(variable, member, _), Some(StoredVariable::Members(flags))) => {
                let present = state.variables[variable.index()].binary_search(&member).is_ok();
                index_of(variable, member)
                    .into_iter()
                    .for_each(|index| flags.bit(index).put(words, present.into()));
            }
            _ => {}
        }
        Ok(())
    }

    fn group_for_added(&self, piece: &Piece) -> Result<usize, Demand> {
        let takes_it = |group: &Group| group.class.takes_added && group.class.kind == piece.kind;
        self.groups.iter().position(takes_it).ok_or(Demand::Room(piece.kind))
    }

    #[inline]
    pub fn pack_meters(&self, state: &State, words: &mut [u64]) {
        for stored in &self.meters {
            stored.bits.put(words, stored.precision.reduce(state.meters[stored.meter.index()]));
        }
    }

    fn pack_site(&self, site: Site, state: &State, words: &mut [u64]) -> Result<(), Demand> {
        let (look, first) = (state.terrain.look(site), self.template.terrain.look(site));
        let demand = Demand::Terrain { site, from: first.tile, to: look.tile };
        let is_alike = |other: &Look| look.is_like(*other, &self.level.rules);
        match self.site_number(site).map(|number| &self.terrain[number]) {
            Some(stored) => {
                let value = stored.value_for(look, &self.level.rules).ok_or(demand)?;
                let went_along = |&other: &Site| is_alike(&state.terrain.look(other));
                let may_part = !stored.is_wholesale && value != stored.bits.get(words);
                if may_part && !stored.sites.iter().all(went_along) {
                    return Err(Demand::Apart(first.tile));
                }
                stored.bits.put(words, value)
            }
            None if !is_alike(&first) => return Err(demand),
            None => {}
        }
        Ok(())
    }

    /// `state` began as the template.
    #[inline]
    pub fn unpack(&self, words: &[u64], state: &mut State) {
        self.unpack_context(words, state);
        self.unpack_pieces(words, state);
    }

    /// The same, where `state` is still as `loaded` was unpacked, or that is empty. Only the sites in
    /// the words that differ are gone through. `loaded` is brought up to date.
    #[inline]
    pub fn reload(&self, words: &[u64], loaded: &mut Vec<u64>, state: &mut State) {
        const FEW_SITES: usize = 64;
        if self.terrain.len() <= FEW_SITES {
            return self.unpack(words, state);
        }
        self.unpack_numbers(words, state);
        self.unpack_pieces(words, state);
        let terrain = Arc::make_mut(&mut state.terrain);
        for word in (0..words.len()).filter(|&word| loaded.get(word) != Some(&words[word])) {
            let first = self.terrain.partition_point(|stored| stored.bits.word < word);
            let own = self.terrain[first..].iter().take_while(|stored| stored.bits.word == word);
            own.for_each(|stored| stored.unpack(stored.bits.get(words), terrain));
        }
        words.clone_into(loaded);
    }

    /// The same, where only variables and one piece can differ from the state that `state` is.
    pub fn reload_one(&self, words: &[u64], piece: Option<PieceId>, state: &mut State) {
        self.unpack_numbers(words, state);
        if let Some(group) = piece.and_then(|it| self.group_number(it)).map(|it| &self.groups[it]) {
            group.unpack(group.class.domains(self.level), words, state);
        }
    }

    #[inline]
    pub fn unpack_pieces(&self, words: &[u64], state: &mut State) {
        for group in self.stored_groups() {
            group.unpack(group.class.domains(self.level), words, state);
        }
    }

    /// Unpacks everything but the pieces.
    #[inline]
    pub fn unpack_context(&self, words: &[u64], state: &mut State) {
        self.unpack_numbers(words, state);
        if !self.terrain.is_empty() {
            let terrain = Arc::make_mut(&mut state.terrain);
            self.terrain.iter().for_each(|stored| stored.unpack(stored.bits.get(words), terrain));
        }
    }

    /// The meters and the variables.
    #[inline]
    fn unpack_numbers(&self, words: &[u64], state: &mut State) {
        for stored in &self.meters {
            state.meters[stored.meter.index()] = stored.bits.get(words) as i64;
        }
        for ((stored, values), domain) in
            self.variables.iter().zip(&mut state.variables).zip(&self.level.domains.variables)
        {
            match stored {
                Some(StoredVariable::Values(fields)) => {
                    values
                        .iter_mut()
                        .zip(fields)
                        .for_each(|(value, bits)| *value = domain.value(bits.get(words)));
                }
                Some(StoredVariable::Members(flags)) => {
                    values.clear();
                    flags.for_each(words, |index| values.push(domain.value(index)));
                }
                None => {}
            }
        }
    }
}
