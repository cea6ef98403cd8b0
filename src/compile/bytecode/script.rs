//! The choices of a run whose code cannot be written out for each, as in a `while` or a trigger.
//!
//! That code is run once for each way of choosing, as the evaluator runs a move.

use crate::rules::Value;
use crate::search::Stack;

#[derive(Default)]
pub struct Script {
    points: Vec<ChoicePoint>,
    /// The options of every point, one after another.
    options: Vec<Value>,
    /// How many of the points this run has passed.
    passed: usize,
}

/// Its places among the options. One that has none is kept too, since a `try` may go on after it.
struct ChoicePoint {
    first: usize,
    taken: usize,
    /// How many values make up an option.
    names: usize,
    end: usize,
}

impl Script {
    #[inline]
    pub fn is_at_its_end(&self) -> bool {
        self.passed == self.points.len()
    }

    /// See [`Op::Pick`](super::op::Op::Pick).
    #[inline]
    pub fn pick(&mut self, list: &mut Stack<Value>, names: usize) -> bool {
        if self.is_at_its_end() {
            let first = self.options.len();
            self.options.extend_from_slice(list);
            self.points.push(ChoicePoint { first, taken: first, names, end: self.options.len() });
        }
        let ChoicePoint { taken, end, .. } = self.points[self.passed];
        self.passed += 1;
        list.clear();
        self.options[taken..end].iter().take(names).for_each(|&value| list.push(value));
        taken < end
    }

    /// The last choice changes fastest. After the last way of choosing, the script is empty.
    #[inline]
    pub fn advance(&mut self) -> bool {
        self.passed = 0;
        while let Some(point) = self.points.last_mut() {
            point.taken += point.names;
            if point.taken < point.end {
                return true;
            }
            self.options.truncate(point.first);
            self.points.pop();
        }
        false
    }
}
