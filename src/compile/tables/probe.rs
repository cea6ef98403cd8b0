//! Runs the evaluator on a state of which almost nothing is known, once for each way it can go.
//!
//! Whenever a run looks at something unknown, the probe assumes a value and notes that as a
//! [`Fact`]. After the run it backtracks to the latest fact or choice that has another value. Each
//! run thus ends with exactly the facts that it depended on, and together they cover every state.

use smallvec::SmallVec;

use super::assumptions::{Abandoned, Assumptions, Finding, Fork, Purpose, Subject};
use super::crush::Crush;
use super::fact::{ClassId, Fact};
use super::sideline::Omitted;
use super::unknown::Unknown;
use crate::compile::bits::Bits;
use crate::compile::meters::Guard;
use crate::compile::{Demand, Layout, Pose};
use crate::eval::{Change, Halt, Machine, Run};
use crate::rules::{Expr, Frame, Id, Node, Sight, Value, VarId};
use crate::world::{Piece, State};

/// Conditions may take so much work in all, beyond a little each time the probe begins anew on one.
const CONDITION_WORK: i64 = 1 << 24;
const WORK_PER_CONDITION: i64 = 1 << 8;

pub struct Probe<'a> {
    pub machine: Machine<'a, Assumptions<'a>>,
    /// Pieces taken out of the state, kept to save allocating them again.
    spare: Vec<Vec<Piece>>,
    /// What was left of that work when it last began anew.
    condition_work: i64,
    /// The `lose when` conditions that judge a state. One that reads nothing but variables has those.
    losses: Vec<(&'a Frame<Expr>, Option<Vec<VarId>>)>,
}

impl<'a> Probe<'a> {
    pub fn new(layout: &'a Layout<'a>, omitted: Omitted) -> Self {
        let classes = layout.groups.len();
        let observer = Assumptions {
            layout,
            board: *layout.level.board(),
            purpose: Purpose::Moves,
            supposes_member: false,
            guard: Guard::new(&layout.precisions, true),
            pinned: Vec::new(),
            forks: Vec::new(),
            cover_forks: Vec::new(),
            field_forks: Vec::new(),
            piece_forks: vec![Vec::new(); classes],
            known: Vec::new(),
            known_solids: Vec::new(),
            fixtures: layout.fixtures_and_movers().0.len(),
            owners: vec![false; classes],
            sought: vec![false; classes],
            unknown: Unknown::all(layout),
            crush: Crush::of(layout),
            focus: None,
            claim: Finding::default(),
            vain_search: Finding::default(),
            choices: 0,
            omitted,
            is_replying: false,
            abandoned: Abandoned::Foreign,
            questions: 0,
            glimpse: None,
            before_memos: Vec::new(),
        };
        let mut machine = layout.machine(observer);
        machine.state.pieces.clear();
        layout.unpack_context(&vec![0; layout.words()], &mut machine.state);
        let rules = &*layout.level.rules;
        let variables_of = |loss: &Frame<Expr>| {
            let Sight { kinds, variables, meters, tiles } =
                Sight::of(rules, vec![Node::Expr(&loss.code)]);
            let sees_more = !(kinds.is_empty() && meters.is_empty() && tiles?.is_empty());
            // A toll changes variables with no trace on the trail.
            (!sees_more && !omitted.toll).then_some(variables)
        };
        let losses = rules.state_conditions().losses[rules.survey.fixed_deadlines..].iter();
        Self {
            losses: losses.map(|loss| (loss, variables_of(loss))).collect(),
            machine,
            spare: vec![Vec::new(); layout.groups.len()],
            condition_work: CONDITION_WORK,
        }
    }

    /// Begins anew, knowing only where one piece is, or nothing at all.
    pub fn focus(&mut self, purpose: Purpose, focus: Option<(ClassId, Pose)>) {
        if self.machine.observer.purpose == Purpose::Condition {
            self.condition_work += WORK_PER_CONDITION - self.machine.work_done() as i64;
        }
        self.machine.commit();
        self.machine.refresh();
        self.machine.observer.questions = 0;
        while !self.machine.observer.forks.is_empty() {
            self.retract();
            self.machine.observer.forks.pop();
        }
        while !self.known().is_empty() {
            self.forget_piece();
        }
        let Machine { observer, state, .. } = &mut self.machine;
        for (variable, _) in observer.pinned.drain(..) {
            store(observer.layout, Subject::Element(variable, 0), 0, state);
        }
        (self.machine.observer.purpose, self.machine.observer.focus) =
            (purpose, focus.map(|(class, _)| class));
        self.machine.observer.choices = 0;
        self.machine.observer.revise(0, 0);
        self.machine.observer.supposes_member = false;
        if let Some((class, pose)) = focus {
            self.learn_piece(class, pose);
        }
    }

    /// Begins anew on a condition, knowing only where two pieces are.
    pub fn focus_on_both(&mut self, [first, (class, pose)]: [(ClassId, Pose); 2]) {
        self.focus(Purpose::Condition, Some(first));
        self.learn_piece(class, pose);
    }

    /// Until it begins anew, follows only one of a variable's values. A run that reads it still says so.
    pub fn pin(&mut self, variable: VarId, number: u64) {
        let Machine { observer, state, .. } = &mut self.machine;
        store(observer.layout, Subject::Element(variable, 0), number, state);
        observer.pinned.push((variable, number));
    }

    /// Begins anew on a condition, knowing only that a set has a member, which is stored in `bits`.
    pub fn suppose_member(&mut self, set: VarId, member: Value, bits: Bits) {
        self.focus(Purpose::Condition, None);
        self.machine.observer.supposes_member = true;
        self.machine.observer.fork(Fact::Field { bits, value: 0 }, Subject::Member(set, member), 2);
        self.assume(1);
    }

    /// The machine's work since the focus was set, and the probe's own.
    pub fn effort(&self) -> u64 {
        self.machine.work_done() + self.machine.observer.questions
    }

    /// Whether conditions have had all the work that they are worth.
    pub fn is_spent(&self) -> bool {
        self.machine.work_done() as i64 > self.condition_work
    }

    /// Runs something on the machine. Call [`Probe::backtrack`] when done with what it left.
    #[inline]
    pub fn run<T>(
        &mut self,
        mut run: impl FnMut(&mut Machine<'a, Assumptions<'a>>) -> Run<T>,
    ) -> Result<Run<T>, Demand> {
        loop {
            let ran = run(&mut self.machine);
            if !matches!(ran, Err(Halt::Abandon)) {
                return Ok(ran);
            }
            if let Some(demand) = self.machine.observer.guard.demand.take() {
                return Err(demand);
            }
            let Abandoned::Locating(class) = self.machine.observer.abandoned else {
                return Ok(ran);
            };
            self.machine.rewind();
            let observer = &mut self.machine.observer;
            let Some(first) = observer.next_whereabouts(class, 0) else {
                observer.abandoned = Abandoned::Foreign;
                return Ok(ran);
            };
            let options = observer.layout.groups[class].places.len();
            observer.fork(
                Fact::Piece { class, pose: Pose::GONE, present: true },
                Subject::Whereabouts,
                options,
            );
            self.assume(first);
        }
    }

    /// Moves on to the next way for the run to go, if there is one.
    #[inline]
    pub fn backtrack(&mut self) -> bool {
        self.machine.rewind();
        loop {
            let kept = self.machine.observer.forks.last().map_or(0, |fork| fork.choices);
            if self.machine.next_choices(kept) {
                let choices = self.machine.choice_count();
                let observer = &mut self.machine.observer;
                observer.choices = choices;
                observer.revise(choices, usize::MAX);
                return true;
            }
            self.machine.observer.choices = kept;
            let observer = &mut self.machine.observer;
            observer.revise(usize::MAX, observer.forks.len());
            let Some(&Fork { fact, subject, taken, options, .. }) = observer.forks.last() else {
                return false;
            };
            self.retract();
            let next = match (fact, subject) {
                (Fact::Piece { class, .. }, Subject::Whereabouts) => {
                    self.machine.observer.next_whereabouts(class, taken + 1)
                }
                _ => Some(taken + 1).filter(|&next| next < options),
            };
            if let Some(next) = next {
                self.assume(next);
                return true;
            }
            self.machine.observer.forks.pop();
        }
    }

    /// How far the runs have got through the choices that come before any assumption.
    pub fn share_begun(&self) -> f64 {
        self.machine.share_begun(self.machine.observer.forks.first().map_or(0, |it| it.choices))
    }

    /// Why the latest run was abandoned.
    pub fn abandoned(&self) -> Abandoned {
        self.machine.observer.abandoned
    }

    /// Whether the latest run belongs to the focus, or with none, to no piece.
    pub fn is_own(&self) -> bool {
        self.machine.observer.claim.holds() == self.machine.observer.focus.is_some()
    }

    pub fn owns_moves(&self, class: ClassId) -> bool {
        self.machine.observer.owners[class]
    }

    /// For each class, whether some run has looked for its pieces on a cell.
    pub fn sought(&self) -> &[bool] {
        &self.machine.observer.sought
    }

    pub fn facts(&self) -> impl Iterator<Item = Fact> {
        self.machine.observer.forks.iter().map(|fork| fork.fact)
    }

    /// The class and first pose of each piece in the machine's state.
    pub fn known(&self) -> &[(ClassId, Pose)] {
        &self.machine.observer.known
    }

    /// How the latest run left each known piece. One that was removed lives on as a new one like
    /// it, if there is one. `None` if any other piece was added.
    #[inline]
    pub fn ends(&self) -> Option<SmallVec<[Pose; 4]>> {
        let Assumptions { known, layout, .. } = &self.machine.observer;
        let (old, new) = self.machine.state.pieces.split_at(known.len());
        let pose =
            |(&(class, _), piece): (&(ClassId, _), _)| layout.groups[class].class.pose_of(piece);
        let mut ends: SmallVec<_> = known.iter().zip(old).map(pose).collect();
        for piece in new {
            let makes_way = |&(&(class, from), ref end): &(&(ClassId, Pose), &mut Pose)| {
                let class = &layout.groups[class].class;
                class.takes_added
                    && class.kind == piece.kind
                    && from != Pose::GONE
                    && **end == Pose::GONE
            };
            let heir =
                known.iter().zip(&mut ends).find(makes_way).filter(|_| piece.fields.is_empty());
            *heir?.1 = Pose::first_at(piece.at);
        }
        Some(ends)
    }

    /// Whether a `lose when` holds after the latest run, if what is known settles that. It may be told
    /// of one more piece, which the run has not met. It may leave the guard with a demand.
    pub fn is_lost(&mut self, bystander: Option<(ClassId, Pose)>) -> Option<bool> {
        if self.losses.is_empty() {
            return Some(false);
        }
        if self.machine.observer.omitted.reply {
            return None;
        }
        // The known pieces must come first, and so none can follow one that was added.
        (self.machine.state.pieces.len() == self.known().len()).then_some(())?;
        bystander.into_iter().for_each(|(class, pose)| self.learn_piece(class, pose));
        let purpose = std::mem::replace(&mut self.machine.observer.purpose, Purpose::Loss);
        let (forks, mut is_lost) = (self.machine.observer.forks.len(), Some(false));
        for (loss, variables) in &self.losses {
            // It did not hold as the turn began.
            let mut changed = self.machine.trail().iter().filter_map(Change::variable);
            if variables.as_ref().is_some_and(|read| !changed.any(|it| read.contains(&it))) {
                continue;
            }
            let ran = self.machine.evaluate(loss, &[]);
            let has_assumed = self.machine.observer.forks.drain(forks..).count() > 0;
            match ran {
                Ok(0) if !has_assumed => continue,
                Ok(_) if !has_assumed => is_lost = Some(true),
                _ => is_lost = None,
            }
            // The search is to meet a fault.
            if is_lost.is_some() || ran == Err(Halt::Fault) {
                break;
            }
        }
        self.machine.observer.purpose = purpose;
        bystander.into_iter().for_each(|_| self.forget_piece());
        is_lost
    }

    /// Gives the latest fork one of its values.
    fn assume(&mut self, option: u64) {
        let observer = &mut self.machine.observer;
        let Some(fork) = observer.forks.last_mut() else { return };
        fork.taken = option;
        match (&mut fork.fact, fork.subject) {
            (Fact::Field { value, .. }, subject) => {
                *value = option;
                store(observer.layout, subject, option, &mut self.machine.state);
            }
            (Fact::Solid { covered, .. }, _) => *covered = true,
            (Fact::Piece { class, pose, present }, subject) => {
                match subject {
                    Subject::Whereabouts => {
                        *pose = observer.layout.groups[*class].places.pose(option)
                    }
                    _ => pose.variant = option as u32 - 1,
                }
                *present = true;
                let (class, pose) = (*class, *pose);
                self.learn_piece(class, pose);
            }
        }
    }

    /// Puts the state back as it was before the latest fork.
    #[inline]
    fn retract(&mut self) {
        let observer = &self.machine.observer;
        match observer.forks.last() {
            Some(&Fork { fact: Fact::Field { value: 1.., .. }, subject, .. }) => {
                store(observer.layout, subject, 0, &mut self.machine.state);
            }
            Some(Fork { fact: Fact::Piece { present: true, .. }, .. }) => self.forget_piece(),
            _ => {}
        }
    }

    fn learn_piece(&mut self, class: ClassId, pose: Pose) {
        let observer = &mut self.machine.observer;
        let (level, like) = (observer.layout.level, &observer.layout.groups[class].class);
        let mut piece = self.spare[class].pop().unwrap_or_else(|| {
            let stored =
                like.domains(level).iter().chain(&like.posed).map(|domain| domain.value(0));
            let fields = stored.chain(like.constants.iter().copied()).collect();
            Piece {
                kind: like.kind,
                glyph: like.glyph,
                at: pose.at,
                shape: like.shape.clone(),
                fields,
            }
        });
        like.put_in_pose(&mut piece, pose);
        self.machine.state.pieces.push(piece);
        observer.known.push((class, pose));
        observer.count_cover((class, pose), 1);
        observer.unknown.add(class, -1);
    }

    fn forget_piece(&mut self) {
        let observer = &mut self.machine.observer;
        let Some((class, pose)) = observer.known.pop() else { return };
        observer.count_cover((class, pose), -1);
        self.spare[class].extend(self.machine.state.pieces.pop());
        observer.unknown.add(class, 1);
    }
}

/// What is not known holds the first of its values, which is also each fork's first option.
fn store(layout: &Layout, subject: Subject, option: u64, state: &mut State) {
    let domains = &layout.level.domains;
    match subject {
        Subject::Site(number) => {
            layout.terrain[number].unpack(option, std::sync::Arc::make_mut(&mut state.terrain))
        }
        Subject::Element(variable, index) => {
            state.variables[variable.index()][index] =
                domains.variables[variable.index()].value(option);
        }
        Subject::Member(variable, member) => drop(state.set_member(variable, member, option == 1)),
        Subject::Field(piece, field) => {
            let piece = &mut state.pieces[piece];
            piece.fields[field] = domains.fields[piece.kind.index()][field].value(option);
        }
        Subject::Stated | Subject::Whereabouts => {}
    }
}
