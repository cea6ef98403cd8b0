//! The player's choices within one move.
//!
//! A move is run once for each way of choosing. The script remembers the options at each choice,
//! and between runs it advances like an odometer, the last choice fastest.

use foldhash::HashSet;

use super::{Extent, Halt, Machine, Observer, Refusal, Run};
use crate::rules::{Binding, Id, List, ListKind, Point, Scalar, Value};

/// Work charged for each choice point, so that the limit on work also bounds the script's memory.
const WORK_PER_CHOICE: usize = 40;

/// A value that the player chose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Choice {
    pub ty: Scalar,
    pub value: Value,
}

#[derive(Default)]
pub struct Script {
    points: Vec<ChoicePoint>,
    /// The options of every point, one after another.
    options: Vec<Value>,
    /// How many of the points this run has passed.
    passed: usize,
    /// How many of them have values known to satisfy their `where`.
    admitted: usize,
    /// Values for the first choices, each taken alone if it is among the options.
    wishes: Vec<Value>,
}

struct ChoicePoint {
    ty: Scalar,
    taken: usize,
    options: std::ops::Range<usize>,
}

impl Script {
    #[inline]
    pub fn clear(&mut self) {
        self.points.clear();
        self.options.clear();
        self.admitted = 0;
    }

    #[inline]
    pub fn restart(&mut self) {
        self.passed = 0;
    }

    #[inline]
    fn push(&mut self, ty: Scalar, options: &[Value]) {
        let first = self.options.len();
        self.options.extend_from_slice(options);
        self.points.push(ChoicePoint { ty, taken: first, options: first..self.options.len() });
    }
}

impl<'a, O: Observer> Machine<'a, O> {
    /// The choices of the latest run.
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        let script = &self.script;
        script
            .points
            .iter()
            .map(|point| Choice { ty: point.ty, value: script.options[point.taken] })
    }

    #[inline]
    pub fn choice_count(&self) -> usize {
        self.script.points.len()
    }

    /// What share of the ways to make the first `count` choices have been begun.
    pub fn share_begun(&self, count: usize) -> f64 {
        self.script.points.iter().take(count).rev().fold(1.0, |inner, point| {
            ((point.taken - point.options.start) as f64 + inner) / point.options.len() as f64
        })
    }

    /// Makes the next runs begin with these choices, which must be among the options.
    pub fn force(&mut self, choices: &[Choice]) {
        self.script.clear();
        choices.iter().for_each(|choice| self.script.push(choice.ty, &[choice.value]));
    }

    /// Narrows the first choices of later runs to these values, wherever they are on offer.
    pub fn wish(&mut self, values: impl IntoIterator<Item = Value>) {
        self.script.wishes.clear();
        self.script.wishes.extend(values);
    }

    /// Moves on to the next way of choosing, keeping the first `kept` choices. When there is none,
    /// forgets all but those and returns false.
    #[inline]
    pub fn next_choices(&mut self, kept: usize) -> bool {
        let script = &mut self.script;
        while let Some(point) = script.points[kept..].last_mut() {
            point.taken += 1;
            if point.taken < point.options.end {
                script.admitted = script.admitted.min(script.points.len() - 1);
                return true;
            }
            script.options.truncate(point.options.start);
            script.points.pop();
        }
        // The caller may now change what the last one's `where` saw.
        script.admitted = script.admitted.min(kept.saturating_sub(1));
        false
    }

    /// Binds each name to the value that the script gives it.
    #[inline]
    pub(super) fn choose(&mut self, binder: &'a [Binding]) -> Run<()> {
        for (index, binding) in binder.iter().enumerate() {
            self.pick(binding, &binder[index + 1..])?;
            if self.script.passed <= self.script.admitted {
                continue;
            }
            if let Some(filter) = &binding.filter
                && !self.holds(filter)?
            {
                self.refusal = Refusal::Unmet(filter.span);
                return Err(Halt::Fail);
            }
            self.script.admitted = self.script.passed;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn pick(&mut self, binding: &'a Binding, later: &'a [Binding]) -> Run<()> {
        if let ListKind::PiecesOn(kinds, cells) = &binding.set.kind
            && matches!(&cells.kind, ListKind::Set(cells) if cells.len() > 1)
            && O::CHOOSES_BY_CELL
            && self.catchers == 0
        {
            let cell = self.take_option(cells, |machine| machine.gather(cells))?;
            let on_cell = |machine: &mut Self| machine.gather_pieces_at(*kinds, Point(cell));
            *self.local(binding.local) = self.take_option(&binding.set, on_cell)?;
            return Ok(());
        }
        if O::CHOOSES_BY_CELL && self.catchers == 0 && self.is_worth_guessing(&binding.set) {
            let set = &binding.set;
            let guess = self.take_option(set, |machine| machine.gather_guesses(set))?;
            *self.local(binding.local) = guess;
            return if self.contains(set, guess)? { Ok(()) } else { Err(Halt::Fail) };
        }
        if self.script.passed < self.script.points.len() && self.catchers > 0 {
            // A choice with no options leaves no point, so the next one may be another choice's.
            let first = self.scratch.len();
            self.gather_options(binding, later)?;
            self.require_options(first, &binding.set)?;
            self.scratch.truncate(first);
        }
        let options = |machine: &mut Self| machine.gather_options(binding, later);
        *self.local(binding.local) = self.take_option(&binding.set, options)?;
        Ok(())
    }

    /// Whether the state says of each possible member by itself if it is one, and they are not too many.
    fn is_worth_guessing(&mut self, set: &List) -> bool {
        const MAX_GUESSES: usize = 1 << 10;
        match set.kind {
            ListKind::Tiles(tiles) => self.candidates(tiles).len() <= MAX_GUESSES,
            ListKind::Variable(set) => {
                self.rules.is_changing_set(set)
                    && self.domains.variables[set.index()].len() <= MAX_GUESSES as u64
            }
            _ => false,
        }
    }

    /// Pushes all that could be a member of such a set.
    fn gather_guesses(&mut self, set: &List) -> Run<()> {
        self.observer.absolute();
        let first = self.scratch.len();
        if let ListKind::Variable(set) = set.kind {
            let domain = &self.domains.variables[set.index()];
            self.scratch.extend((0..domain.len()).map(|index| domain.value(index)));
        } else if let Some(tiles) = set.named_tiles() {
            let sites = self.candidates(tiles);
            self.scratch.extend(sites.iter().map(|&site| self.board.point(site as usize).0));
        }
        self.spend_on_members(self.scratch.len() - first, set.span)
    }

    /// The value that the script gives the next choice. If that is new, `gather` pushes its options.
    #[inline]
    fn take_option(&mut self, set: &List, gather: impl FnOnce(&mut Self) -> Run<()>) -> Run<Value> {
        if self.script.passed == self.script.points.len() {
            let first = self.scratch.len();
            gather(self)?;
            self.offer(first, set)?;
        }
        let taken = self.script.points[self.script.passed].taken;
        self.script.passed += 1;
        Ok(self.script.options[taken])
    }

    fn gather_narrowed(&mut self, binding: &'a Binding) -> Run<()> {
        let kept = match &binding.set.kind {
            ListKind::Keyed(keyed) => self.keyed(keyed)?,
            ListKind::Memo(memo, inner) => Some((0, self.memoized(*memo, inner)?)),
            _ => None,
        };
        let Some((key, members)) = kept else { return self.gather(&binding.set) };
        self.observer.narrow(binding, key, &members, &mut self.scratch);
        Ok(())
    }

    /// Pushes a choice's options onto the scratch stack.
    #[inline]
    fn gather_options(&mut self, binding: &'a Binding, later: &'a [Binding]) -> Run<()> {
        let first = self.scratch.len();
        match binding.set.kind {
            ListKind::Pieces(kinds) if self.catchers == 0 => {
                match self.observer.choose_piece(kinds, &self.state)? {
                    Some(piece) => self.scratch.push(piece as Value),
                    None => self.gather_pieces(kinds, None, Extent::All, binding.set.span)?,
                }
            }
            ListKind::Keyed(_) | ListKind::Memo(..) if self.observer.narrows(binding) => {
                self.gather_narrowed(binding)?
            }
            _ => self.gather(&binding.set)?,
        }
        // To a player, a value that an array holds twice is one choice. A search need not care.
        if O::RECORDS && !self.scratch[first..].is_sorted_by(|a, b| a < b) {
            let mut met = HashSet::default();
            self.retain(first, |_, value| Ok(met.insert(value)))?;
        }
        // A value that the binder rules out simply fails, unless something would catch the failure
        // and make a move of it.
        if self.catchers > 0 {
            self.retain(first, |machine, value| {
                *machine.local(binding.local) = value;
                Ok(machine.admits(binding)? && machine.search(later, &mut |_| Ok(true))?)
            })?;
        }
        Ok(())
    }

    /// Fails unless the scratch stack holds some options from `first` on.
    #[inline]
    fn require_options(&mut self, first: usize, set: &List) -> Run<()> {
        if self.scratch.len() == first {
            self.refusal = Refusal::Unavailable(set.span);
            return Err(Halt::Fail);
        }
        Ok(())
    }

    /// Makes a choice point of those options.
    fn offer(&mut self, first: usize, set: &List) -> Run<()> {
        self.require_options(first, set)?;
        self.spend(WORK_PER_CHOICE, set.span)?;
        let options = &self.scratch[first..];
        let wished = self
            .script
            .wishes
            .get(self.script.points.len())
            .and_then(|wish| options.iter().position(|option| option == wish));
        let options = wished.map_or(options, |index| &options[index..=index]);
        self.script.push(set.element, &options[self.observer.offered(options.len())?..]);
        self.scratch.truncate(first);
        Ok(())
    }
}
