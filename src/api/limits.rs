//! When a search gives up.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use crate::search::{self, Allowance};
use crate::solve::memory::Memory;

/// Shared, so that searches on several threads do not each count on the same free memory.
static DEFAULT_ALLOWANCE: LazyLock<Arc<Allowance>> =
    LazyLock::new(|| Allowance::new(Memory::of_machine().allowance(1)));

/// The limits of one search.
///
/// By default only memory is limited: all such searches together may hold three quarters of what
/// was available when the first began.
///
/// ```
/// use std::time::Duration;
///
/// let limits = gridwise::Limits::default().max_states(1_000_000).timeout(Duration::from_secs(2));
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Limits {
    max_states: Option<u64>,
    max_memory: Option<usize>,
    timeout: Option<Duration>,
}

impl Limits {
    /// Gives up after this many states.
    pub fn max_states(self, states: u64) -> Self {
        Self { max_states: Some(states), ..self }
    }

    /// Gives up when the search would hold more than this many bytes.
    pub fn max_memory(self, bytes: usize) -> Self {
        Self { max_memory: Some(bytes), ..self }
    }

    /// Gives up after this long.
    pub fn timeout(self, time: Duration) -> Self {
        Self { timeout: Some(time), ..self }
    }

    pub(super) fn for_search(&self) -> search::Limits {
        let Self { max_states, max_memory, timeout } = *self;
        let memory = Some(max_memory.map_or_else(|| DEFAULT_ALLOWANCE.clone(), Allowance::new));
        search::Limits { max_states, timeout, memory, ..search::Limits::default() }
    }
}

/// Which of the [`Limits`] was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::max_states`].
    States,
    /// [`Limits::max_memory`], or its default.
    Memory,
    /// [`Limits::timeout`].
    Time,
}

impl Limit {
    pub(super) fn of(limit: search::Limit) -> Self {
        match limit {
            search::Limit::States => Self::States,
            search::Limit::Memory => Self::Memory,
            search::Limit::Time => Self::Time,
            search::Limit::Interrupted => unreachable!("only the search holds its interrupt"),
        }
    }
}
