//! Rewrites checked rules into a form with the same meaning that is cheaper to run.

use super::{Rules, Survey};

impl Rules {
    pub fn simplify(mut self) -> Self {
        self.survey = Survey::of(&self);
        self
    }
}
