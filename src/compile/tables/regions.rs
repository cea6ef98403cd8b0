//! Joins places into regions by the moves between them, keeping how their weights differ.

/// For each place, another towards its region's leader, and how much more it weighs than that one.
pub struct Regions(Vec<(usize, i64)>);

impl Regions {
    pub fn new(places: usize) -> Self {
        Self((0..places).map(|place| (place, 0)).collect())
    }

    pub fn leader(&mut self, place: usize) -> usize {
        self.weigh(place).0
    }

    /// A place's leader, and how much more it weighs than that.
    pub fn weigh(&mut self, mut place: usize) -> (usize, i64) {
        let mut total = 0;
        while self.0[place].0 != place {
            let (next, more) = self.0[place];
            self.0[place] = (self.0[next].0, more + self.0[next].1);
            (place, total) = (self.0[place].0, total + self.0[place].1);
        }
        (place, total)
    }

    /// Makes `to` weigh so much more than `from`, and says whether that agrees with all before.
    pub fn join(&mut self, from: usize, to: usize, more: i64) -> bool {
        let ((leader, from), (other, to)) = (self.weigh(from), self.weigh(to));
        if leader != other {
            self.0[other] = (leader, from + more - to);
        }
        leader != other || to - from == more
    }
}
