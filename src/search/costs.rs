//! The cost of each stored state, in as few bytes as the largest so far needs.

use super::Cost;

pub enum Costs {
    Short(Vec<u16>),
    Medium(Vec<u32>),
    Long(Vec<Cost>),
}

impl Costs {
    pub fn bytes_each(&self) -> usize {
        match self {
            Self::Short(_) => 2,
            Self::Medium(_) => 4,
            Self::Long(_) => 16,
        }
    }

    #[inline]
    pub fn get(&self, number: u32) -> Cost {
        match self {
            Self::Short(costs) => costs[number as usize].into(),
            Self::Medium(costs) => costs[number as usize].into(),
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
                    Err(_) => *self = Self::Long(widened(costs)),
                },
                Self::Long(costs) => return put(costs, number, cost),
            }
        }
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
