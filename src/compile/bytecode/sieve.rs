//! Sieves: of many fixed members, such as guards, the few that can matter to a rule at some cell.
//!
//! The rule's test is worked out on intervals, for a whole square of cells at once. A square that is
//! often asked about is cut in four, and each quarter keeps only the members that may pass there. The
//! test itself is still run on those, so keeping too many is never wrong.

use crate::rules::{Binary, Interval, Value};
use crate::search::Stack;

/// Cutting a square takes about as long as going through its members this many times.
const VISITS_BEFORE_A_CUT: u32 = if cfg!(test) { 1 } else { 32 };
/// No square with so few members is cut, nor any once the squares take so much room.
const FEW: usize = if cfg!(test) { 1 } else { 3 };
const MAX_BYTES: usize = 1 << 25;

/// A place among a formula's terms.
pub type TermId = usize;

/// A number. Its parts come before it.
pub enum Term {
    Within(Interval),
    /// With its value for each member.
    Known(Vec<Value>),
    /// The row or the column that is asked about.
    Input(usize),
    Abs(TermId),
    Binary(Binary, TermId, TermId),
    If([TermId; 3]),
}

/// What makes a member matter.
pub struct Formula {
    pub terms: Vec<Term>,
    /// It must not be 0.
    pub test: TermId,
    /// Of those that pass, only a member with the least of this matters.
    pub rank: Option<TermId>,
}

pub struct Sieve {
    formula: Formula,
    members: Vec<Value>,
    /// The first has its corner at 0, and a side of a power of two.
    squares: Vec<Square>,
    side: Value,
    pub bytes: usize,
}

enum Square {
    /// The members go by their numbers, in order.
    Whole { kept: Vec<u32>, visits: u32 },
    /// With the place of the first quarter.
    Cut(usize),
}

impl Sieve {
    /// It serves rows and columns up to `extent`.
    pub fn new(formula: Formula, members: Vec<Value>, extent: usize) -> Self {
        let whole = Square::Whole { kept: (0..members.len() as u32).collect(), visits: 0 };
        let columns = formula.terms.iter().filter(|it| matches!(it, Term::Known(_))).count();
        let bytes = (2 + columns) * size_of_val(&*members);
        let side = (extent + 1).next_power_of_two() as Value;
        Self { formula, members, squares: vec![whole], side, bytes }
    }

    /// Whether it keeps under half of the members at some cell.
    pub fn is_fine_at(&self, cell: [Value; 2]) -> bool {
        let all: Vec<_> = (0..self.members.len() as u32).collect();
        2 * self.formula.keep(&all, cell.map(Interval::just)).len() < all.len()
    }

    /// Fills a list with the members that may matter at a row and a column, in their order.
    #[inline(never)]
    pub fn sift(&mut self, cell: [Value; 2], list: &mut Stack<Value>) {
        list.clear();
        if cell.iter().any(|it| !(0..self.side).contains(it)) {
            return self.members.iter().for_each(|&member| list.push(member));
        }
        let (mut place, mut side) = (0, self.side);
        loop {
            match &mut self.squares[place] {
                Square::Cut(first) => {
                    side /= 2;
                    let [lower, further] = cell.map(|it| usize::from(it & side != 0));
                    place = *first + 2 * lower + further;
                }
                Square::Whole { kept, visits } => {
                    if *visits < VISITS_BEFORE_A_CUT
                        || side == 1
                        || kept.len() <= FEW
                        || self.bytes > MAX_BYTES
                    {
                        *visits = visits.saturating_add(1);
                        return kept.iter().for_each(|&it| list.push(self.members[it as usize]));
                    }
                    let kept = std::mem::take(kept);
                    self.cut(place, &kept, cell.map(|it| it & -side), side / 2);
                }
            }
        }
    }

    #[cold]
    fn cut(&mut self, place: usize, kept: &[u32], [top, left]: [Value; 2], half: Value) {
        self.squares[place] = Square::Cut(self.squares.len());
        for corner in
            [[top, left], [top, left + half], [top + half, left], [top + half, left + half]]
        {
            let kept =
                self.formula.keep(kept, corner.map(|low| Interval { low, high: low + half - 1 }));
            self.bytes += 2 * size_of::<Square>() + size_of_val(&*kept);
            self.squares.push(Square::Whole { kept, visits: 0 });
        }
        self.bytes -= size_of_val(kept);
    }
}

impl Formula {
    /// Those of some members that may matter somewhere in a square.
    fn keep(&self, members: &[u32], square: [Interval; 2]) -> Vec<u32> {
        let (mut values, mut passing) = (Vec::new(), Vec::new());
        // The member that is sure to pass and whose rank is at most the least, with that rank.
        let mut best: Option<(Value, u32)> = None;
        for &member in members {
            self.work_out(member as usize, square, &mut values);
            let (test, rank) = (values[self.test], self.rank.map(|it| values[it]));
            if test.may_hold() {
                passing.push((rank.map_or(0, |it| it.low), member));
            }
            let own = rank.filter(|_| test.must_hold()).map(|it| (it.high, member));
            best = best.into_iter().chain(own).min();
        }
        passing
            .retain(|&(least, member)| best.is_none_or(|best| least < best.0 || member == best.1));
        passing.iter().map(|&(_, member)| member).collect()
    }

    #[inline]
    fn work_out(&self, member: usize, square: [Interval; 2], values: &mut Vec<Interval>) {
        values.clear();
        for term in &self.terms {
            values.push(match *term {
                Term::Within(interval) => interval,
                Term::Known(ref known) => Interval::just(known[member]),
                Term::Input(axis) => square[axis],
                Term::Abs(number) => values[number].abs(),
                Term::Binary(operator, a, b) => values[a].combine(operator, values[b]),
                Term::If([test, a, b]) => values[test].either(values[a], values[b]),
            });
        }
    }
}
