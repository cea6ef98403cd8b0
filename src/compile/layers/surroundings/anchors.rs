//! Follows what the cells in each part of a run are counted from.
//!
//! A part may start from something other than the piece, such as a guard, and never ask for the
//! piece. Such an *aside* goes the same way wherever the piece is, except where the two would meet.

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Anchor {
    /// The part has named no cell yet.
    Loose,
    #[default]
    Walker,
    Board,
}

#[derive(Clone, Default)]
pub struct Anchors {
    pub current: Anchor,
    /// Those to go back to after the asides within expressions, and that of the latest to end.
    outer: Vec<Anchor>,
    pub inner: Anchor,
    /// Whether there has been an aside, and a change to a site that a sight takes to be as it was.
    /// One part might see what another has changed, so the two must not come together.
    had_aside: bool,
    retouched: bool,
}

impl Anchors {
    /// The run has named a cell. Says whether each part still has one anchor.
    #[inline]
    pub fn count_from(&mut self, anchor: Anchor) -> bool {
        if self.current == Anchor::Loose {
            self.current = anchor;
            self.had_aside |= anchor == Anchor::Board;
        }
        self.current == anchor && !(self.had_aside && self.retouched)
    }

    /// The run changes a site that may be among the sights. Says whether those still hold.
    pub fn retouch(&mut self) -> bool {
        self.retouched = true;
        !self.had_aside
    }

    #[inline]
    pub fn is_aside(&self) -> bool {
        self.current == Anchor::Board
    }

    #[inline]
    pub fn begin_operand(&mut self) {
        self.outer.push(std::mem::replace(&mut self.current, Anchor::Loose));
    }

    #[inline]
    pub fn end_operand(&mut self) {
        self.inner = std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default());
    }
}
