//! The cost of each stored state, in as few bytes as the costs so far need.

use std::mem::take;

use super::Cost;

pub enum Costs {
    Short(Vec<u16>),
    Medium(Vec<u32>),
    /// Several small totals packed into one cost leave most of its bits clear, and those are left out.
    Squeezed(Fields, Vec<u32>),
    Long(Vec<Cost>),
}

impl Costs {
    pub fn bytes_each(&self) -> usize {
        match self {
            Self::Short(_) => 2,
            Self::Medium(_) | Self::Squeezed(..) => 4,
            Self::Long(_) => 16,
        }
    }

    #[inline]
    pub fn get(&self, number: u32) -> Cost {
        match self {
            Self::Short(costs) => costs[number as usize].into(),
            Self::Medium(costs) => costs[number as usize].into(),
            Self::Squeezed(fields, costs) => fields.spread(costs[number as usize]),
            Self::Long(costs) => costs[number as usize],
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
                Self::Long(costs) => return put(costs, number, cost),
            }
        }
    }

    /// Makes room for every bit of `mask`. Each call adds a bit, so there are at most 33.
    #[cold]
    fn refitted(old: &Fields, mut costs: Vec<u32>, mask: Cost) -> Self {
        if mask.count_ones() > u32::BITS {
            return Self::Long(costs.iter().map(|&cost| old.spread(cost)).collect());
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
        assert_eq!(costs.bytes_each(), 16);
        assert_eq!([costs.get(0), costs.get(1)], [0xFFF << 64 | 0xF_FFFF, 0x1000 << 64]);
    }
}
