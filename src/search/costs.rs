//! The cost of each stored state, in as few bytes as the costs so far need.

use std::mem::take;

use prefetch_index::prefetch_index;

use super::Cost;

pub enum Costs {
    Short(Vec<u16>),
    Medium(Vec<u32>),
    /// Several small totals packed into one cost leave most of its bits clear, and those are left out.
    Squeezed(Fields, Vec<u32>),
    Long(Sheets),
}

impl Costs {
    pub fn bytes_each(&self) -> usize {
        match self {
            Self::Short(_) => 2,
            Self::Medium(_) | Self::Squeezed(..) => 4,
            Self::Long(_) => 0,
        }
    }

    /// The most that it holds besides that, after setting so many more costs.
    pub fn other_bytes(&self, more: usize) -> usize {
        if let Self::Long(sheets) = self { sheets.bytes() + more * size_of::<Cost>() } else { 0 }
    }

    pub fn are_long(&self) -> bool {
        matches!(self, Self::Long(_))
    }

    /// For a search that forgets costs only once they are long. It then never knows.
    #[inline(always)]
    pub fn is_at_most(&self, number: u32, cost: Cost) -> bool {
        !self.are_long() && self.get(number) <= cost
    }

    /// Makes a state's cost 0, which no other can beat, and which may take no room.
    #[inline]
    pub fn forget(&mut self, number: u32) {
        self.set(number, 0);
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> Cost {
        match self {
            Self::Short(costs) => costs[number as usize].into(),
            Self::Medium(costs) => costs[number as usize].into(),
            Self::Squeezed(fields, costs) => fields.spread(costs[number as usize]),
            Self::Long(sheets) => sheets.get(number),
        }
    }

    /// Begins to fetch a state's cost into the cache.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        match self {
            Self::Short(costs) => prefetch_index(costs, number as usize),
            Self::Medium(costs) | Self::Squeezed(_, costs) => {
                prefetch_index(costs, number as usize)
            }
            Self::Long(_) => {}
        }
    }

    /// `number` is that of a state with a cost, or the next one.
    #[inline]
    pub fn set(&mut self, number: u32, cost: Cost) {
        loop {
            match self {
                Self::Short(costs) => match cost.try_into() {
                    Ok(cost) => return put(costs, number, cost),
                    Err(_) => *self = Self::Medium(widened(costs)),
                },
                Self::Medium(costs) => match cost.try_into() {
                    Ok(cost) => return put(costs, number, cost),
                    Err(_) => {
                        let used = costs.iter().fold(0, |used, &cost| used | cost);
                        let old = Fields::new(u32::MAX.into());
                        *self = Self::refitted(&old, take(costs), Cost::from(used) | cost);
                    }
                },
                Self::Squeezed(fields, costs) if cost & !fields.mask == 0 => {
                    return put(costs, number, fields.squeeze(cost));
                }
                Self::Squeezed(fields, costs) => {
                    *self = Self::refitted(fields, take(costs), fields.mask | cost);
                }
                Self::Long(sheets) => return sheets.set(number, cost),
            }
        }
    }

    /// Makes room for every bit of `mask`. Each call adds a bit, so there are at most 33.
    #[cold]
    fn refitted(old: &Fields, mut costs: Vec<u32>, mask: Cost) -> Self {
        if mask.count_ones() > u32::BITS {
            let mut sheets = Sheets::default();
            (0..).zip(costs).for_each(|(number, cost)| sheets.set(number, old.spread(cost)));
            return Self::Long(sheets);
        }
        let new = Fields::new(mask);
        costs.iter_mut().for_each(|cost| *cost = new.squeeze(old.spread(*cost)));
        Self::Squeezed(new, costs)
    }
}

/// At most 32 of a cost's bits, moved down to lie side by side.
pub struct Fields {
    mask: Cost,
    /// Each run of neighbouring bits: where it lies once squeezed, and how far it moved.
    runs: Vec<(u32, u32)>,
}

impl Fields {
    fn new(mask: Cost) -> Self {
        let (mut runs, mut rest, mut filled) = (Vec::new(), mask, 0);
        while rest != 0 {
            let start = rest.trailing_zeros();
            let width = (rest >> start).trailing_ones();
            let ones = u32::MAX >> (u32::BITS - width);
            runs.push((ones << filled, start - filled));
            rest ^= Cost::from(ones) << start;
            filled += width;
        }
        Self { mask, runs }
    }

    #[inline]
    fn squeeze(&self, cost: Cost) -> u32 {
        self.runs.iter().fold(0, |all, &(bits, shift)| all | (cost >> shift) as u32 & bits)
    }

    #[inline]
    fn spread(&self, squeezed: u32) -> Cost {
        self.runs.iter().fold(0, |all, &(bits, shift)| all | Cost::from(squeezed & bits) << shift)
    }
}

/// Whole costs, in sheets that are freed once they hold only zeros.
#[derive(Default)]
pub struct Sheets {
    /// Each with how many of its costs are not 0.
    sheets: Vec<(usize, Vec<Cost>)>,
    in_use: usize,
}

impl Sheets {
    const COSTS_EACH: usize = 256;

    fn get(&self, number: u32) -> Cost {
        let (_, costs) = &self.sheets[number as usize / Self::COSTS_EACH];
        costs.get(number as usize % Self::COSTS_EACH).copied().unwrap_or(0)
    }

    fn set(&mut self, number: u32, cost: Cost) {
        let sheet = number as usize / Self::COSTS_EACH;
        self.sheets.resize_with(self.sheets.len().max(sheet + 1), Default::default);
        let (count, costs) = &mut self.sheets[sheet];
        if *count == 0 {
            if cost == 0 {
                return;
            }
            (*costs, self.in_use) = (vec![0; Self::COSTS_EACH], self.in_use + 1);
        }
        let old = std::mem::replace(&mut costs[number as usize % Self::COSTS_EACH], cost);
        *count = *count + usize::from(cost != 0) - usize::from(old != 0);
        if *count == 0 {
            (*costs, self.in_use) = (Vec::new(), self.in_use - 1);
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&*self.sheets) + self.in_use * Self::COSTS_EACH * size_of::<Cost>()
    }
}

#[inline]
fn put<T>(costs: &mut Vec<T>, number: u32, cost: T) {
    match costs.get_mut(number as usize) {
        Some(known) => *known = cost,
        None => costs.push(cost),
    }
}

#[cold]
fn widened<T: Copy + Into<U>, U>(costs: &[T]) -> Vec<U> {
    costs.iter().map(|&cost| cost.into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_read_back_as_set_through_every_change_of_form() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut costs, mut expected) = (Costs::Short(Vec::new()), Vec::new());
            let mut usable: Cost = 0;
            for _ in 0..100 {
                // Low bits come first, so that the narrow forms fill before they are outgrown.
                usable |= 1 << random.u32(..(8 + 4 * usable.count_ones()).min(Cost::BITS));
                let (number, cost) =
                    (random.u32(..=expected.len() as u32), random.u128(..) & usable);
                let cost = if random.u8(..3) == 0 { 0 } else { cost };
                costs.set(number, cost);
                put(&mut expected, number, cost);
                let stored: Vec<_> = (0..expected.len() as u32).map(|n| costs.get(n)).collect();
                assert_eq!(stored, expected, "seed {seed}");
            }
        }
    }

    #[test]
    fn ordered_totals_take_four_bytes_while_they_fit_in_32_bits_together() {
        let mut costs = Costs::Short(Vec::new());
        costs.set(0, 0xFFF << 64 | 0xF_FFFF);
        assert_eq!(costs.bytes_each(), 4);
        costs.set(1, 0x1000 << 64);
        assert!(matches!(costs, Costs::Long(_)));
        assert_eq!([costs.get(0), costs.get(1)], [0xFFF << 64 | 0xF_FFFF, 0x1000 << 64]);
    }

    #[test]
    fn long_costs_take_room_only_until_they_are_forgotten() {
        let (mut costs, long) = (Costs::Short(Vec::new()), Cost::from(u64::MAX));
        for number in 0..100_000 {
            costs.set(number, long);
            number.checked_sub(1000).into_iter().for_each(|old| costs.forget(old));
        }
        assert!((16_000..50_000).contains(&costs.other_bytes(0)));
        assert_eq!([costs.get(98_999), costs.get(99_000)], [0, long]);
    }
}
