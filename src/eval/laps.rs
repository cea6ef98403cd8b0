//! Notices when a `slide` or a `while` comes back to a configuration that it has been in.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::{Change, Machine, Observer};
use crate::rules::{Id, Value};

/// A pass that moves a piece mostly does so within so many changes.
const FIRST_CHANGES: usize = 16;

/// Earlier passes, each as a mark on the trail. `T` is whatever belongs to the loop's configuration
/// besides the machine.
pub(super) enum Laps<T> {
    /// Where a loop that repeats once repeats for ever, it is enough to notice sooner or later. By
    /// Brent's method, each pass is compared with one, which is renewed at every power of two.
    Sampled { mark: usize, extra: T, passes: u64 },
    /// Where a choice or a meter could lead out again, the very first repeat must be noticed.
    All(HashMap<T, Vec<usize>>),
}

impl<T: Eq + Hash> Laps<T> {
    #[inline]
    pub fn new<O: Observer>(machine: &Machine<O>, extra: T) -> Self {
        let mark = machine.trail.len();
        if machine.rules.survey.straying.is_some() && !O::SETS_UP {
            return Self::All(HashMap::from_iter([(extra, vec![mark])]));
        }
        Self::Sampled { mark, extra, passes: 0 }
    }

    #[inline]
    pub fn repeats<O: Observer>(&mut self, machine: &mut Machine<O>, now: T) -> bool {
        match self {
            Self::Sampled { mark, extra, passes } => {
                if now == *extra && !O::SETS_UP && machine.unchanged_since(*mark) {
                    return true;
                }
                *passes += 1;
                if passes.is_power_of_two() {
                    (*mark, *extra) = (machine.trail.len(), now);
                }
                false
            }
            Self::All(marks) => {
                let marks = marks.entry(now).or_default();
                let repeats = marks.iter().any(|&mark| machine.unchanged_since(mark));
                marks.push(machine.trail.len());
                repeats
            }
        }
    }
}

impl<O: Observer> Machine<'_, O> {
    /// Whether the state and the locals in scope, meters apart, are as they were at a mark.
    pub(super) fn unchanged_since(&mut self, mark: usize) -> bool {
        let first_motion =
            self.trail[mark..].iter().take(FIRST_CHANGES).find_map(|change| match *change {
                Change::Position(piece, from) => Some((piece, from)),
                _ => None,
            });
        if first_motion.is_some_and(|(piece, from)| self.state.pieces[piece].at != from) {
            return false;
        }
        // Most others are settled by their first few changes, and a set is slow to begin.
        let (mut first, mut rest) = (SmallVec::<[_; 8]>::new(), HashSet::default());
        for index in mark..self.trail.len() {
            self.work_left = self.work_left.saturating_sub(1);
            let then = self.trail[index];
            let finished = matches!(then, Change::Local(local, _) if local >= self.frame.end);
            // Only a place's first change holds the value that it had at the mark.
            let Some(place) = place(then)
                .filter(|place| !finished && !first.contains(place) && !rest.contains(place))
            else {
                continue;
            };
            let mut now = then;
            self.exchange(&mut now);
            let same = match (now, then) {
                (Change::Terrain(_, now), Change::Terrain(_, then)) => {
                    now.is_like(then, self.rules)
                }
                _ => now == then,
            };
            self.exchange(&mut now);
            if !same {
                return false;
            }
            if first.len() < first.inline_size() {
                first.push(place);
            } else {
                rest.insert(place);
            }
        }
        true
    }
}

/// Tells apart the places that make up a configuration, which meters do not.
fn place(change: Change) -> Option<(u8, usize, Value)> {
    match change {
        Change::Position(piece, _) => Some((0, piece, 0)),
        Change::Field(piece, field, _) => Some((1, piece, field.into())),
        Change::Terrain(site, _) => Some((2, site, 0)),
        Change::Element(variable, index, _) => Some((3, variable.index(), index as Value)),
        Change::Member(variable, member, _) => Some((4, variable.index(), member)),
        Change::Local(index, _) | Change::Declared(index) => Some((5, index, 0)),
        Change::Meter(..) | Change::Added | Change::Happened(_) => None,
    }
}
