//! Runs the evaluator where the traces give out, and adds the run to them.

use smallvec::{SmallVec, smallvec};

use super::recorder::{Pause, Recorder};
use super::trie::{Joint, Step, Trie};
use super::view::View;
use crate::compile::{Demand, Layout, Objective, Storage};
use crate::eval::{Change, Ending, Halt, Machine, Run};
use crate::rules::{Expr, Frame, KindSet, MoveId};
use crate::world::PieceId;

/// What is traced: a move, or the verdict on a state by some `lose when` conditions and the goals.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Move(MoveId),
    Verdict(&'a [Frame<Expr>]),
}

type Steps = SmallVec<[Step; 4]>;

pub struct Learner<'a> {
    layout: &'a Layout<'a>,
    machine: Machine<'a, Recorder<'a>>,
    /// Whether the machine holds the state that the view shows.
    is_loaded: bool,
    /// For [`Layout::reload`].
    loaded: Vec<u64>,
    packed: Vec<u64>,
}

impl<'a> Learner<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let machine = layout.machine(Recorder::new(layout));
        Self {
            layout,
            machine,
            is_loaded: false,
            loaded: Vec::new(),
            packed: vec![0; layout.words()],
        }
    }

    #[inline]
    pub fn view(&self) -> &View<'a> {
        &self.machine.observer.view
    }

    /// As [`View::show`].
    #[inline]
    pub fn show(&mut self, state: &[u64]) -> bool {
        self.is_loaded = false;
        self.machine.observer.view.show(state)
    }

    /// Fills the gap that the state on show comes to by way of some choices, each given with the
    /// joint before it, and then of one more joint. Gives the step at the end of the new tests, and
    /// the work that the run took.
    #[inline(never)]
    pub fn learn(
        &mut self,
        trie: &mut Trie,
        subject: Subject<'a>,
        choices: &[(Joint, u32)],
        last: Joint,
    ) -> Result<(usize, u64), Demand> {
        let (machine, mut gap) = (&mut self.machine, last);
        if !std::mem::replace(&mut self.is_loaded, true) {
            machine.refresh();
            self.layout.reload(machine.observer.view.state(), &mut self.loaded, &mut machine.state);
        }
        machine.observer.begin(|view, settle| {
            for joint in choices.iter().map(|choice| choice.0).chain([last]) {
                gap = trie.follow(joint, view, &mut *settle).err().unwrap_or(gap);
            }
        });
        machine.observer.choices.clear();
        machine.observer.choices.extend(choices.iter().map(|choice| choice.1));
        let before = machine.work_done();
        let ending = self.run(subject);
        self.machine.rewind();
        self.machine.commit();
        let recorder = &mut self.machine.observer;
        if let Some(demand) = recorder.guard.demand.take() {
            return Err(demand);
        }
        let ending = ending.unwrap_or_else(|halt| match (halt, recorder.pause) {
            (Halt::Abandon, Pause::Options(count)) => smallvec![trie.new_choice(count)],
            (Halt::Abandon, Pause::Pieces(kinds)) => smallvec![Step::EachPiece(kinds)],
            _ => smallvec![Step::Evaluate],
        });
        Ok((trie.grow(gap, &recorder.tests, &ending), self.machine.work_done() - before))
    }

    fn run(&mut self, subject: Subject<'a>) -> Run<Steps> {
        Ok(match subject {
            Subject::Verdict(losses) => {
                smallvec![Step::Verdict(self.machine.judge_state(losses, true)?)]
            }
            Subject::Move(rule) => match self.machine.attempt_and_look_back(rule)? {
                Ending::Illegal | Ending::Lost => smallvec![Step::Nothing],
                // Whether `lose when` overrules a win is for the evaluator to say.
                Ending::Won => smallvec![Step::Evaluate],
                Ending::Open => {
                    return self.successor().or_else(|it| self.machine.observer.guard.refuse(it));
                }
            },
        })
    }

    /// The steps that make of a state what the turn on the trail has made of this one.
    fn successor(&mut self) -> Result<Steps, Demand> {
        let (layout, machine) = (self.layout, &mut self.machine);
        let objective = Objective::new(&layout.level.rules);
        let cost = objective.of_turn(machine.trail(), &machine.state.meters);
        if objective.check(cost).is_err() {
            return Ok(smallvec![Step::Evaluate]);
        }
        self.packed.copy_from_slice(machine.observer.view.state());
        layout.repack(machine.trail(), &machine.state, &mut self.packed)?;
        machine.observer.ask_meters();
        let mut steps = self.shifts();
        let changes = self.machine.observer.view.state().iter().zip(&self.packed);
        let flips = (0..).zip(changes).map(|(word, (old, new))| (word, old ^ new));
        steps.extend(flips.filter(|it| it.1 != 0).map(|(word, bits)| Step::Flip { word, bits }));
        let (cost, edits) = ([cost as u64, (cost >> 64) as u64], steps.len() as u32);
        steps.insert(0, if edits == 0 { Step::Nothing } else { Step::Successor { cost, edits } });
        Ok(steps)
    }

    /// How alike pieces are packed depends on others than those that the turn changed. Where they
    /// are stored in order, this takes the change out of `packed` and gives it as shifts; elsewhere
    /// it asks about the others. It takes back the turn.
    fn shifts(&mut self) -> Steps {
        let (layout, machine) = (self.layout, &mut self.machine);
        let added = machine.state.pieces[layout.template.pieces.len()..].iter();
        let added: KindSet = added.map(|piece| piece.kind).collect();
        machine.observer.locate(added);
        let changed = machine.trail().iter().filter_map(|change| match *change {
            Change::Position(piece, _) | Change::Field(piece, ..) => Some(piece),
            _ => None,
        });
        let mut changed: SmallVec<[PieceId; 8]> = changed.collect();
        changed.sort_unstable();
        changed.dedup();

        let mut shifted = SmallVec::<[_; 4]>::new();
        for piece in changed {
            let Some(number) = layout.group_number(piece) else { continue };
            let (group, recorder) = (&layout.groups[number], &mut machine.observer);
            match &group.storage {
                _ if group.lone().is_some() || added.contains(group.class.kind) => {}
                _ if group.has_fields_in_order() => recorder.ask_group(group),
                Storage::Occupancy(flags) => flags.parts().for_each(|(word, mask)| {
                    recorder.ask(word, mask & self.packed[word] & !recorder.view.words[word])
                }),
                Storage::Slots(_) => {
                    for (word, mask) in group.parts() {
                        self.packed[word] ^= (self.packed[word] ^ recorder.view.words[word]) & mask;
                    }
                    shifted.push((
                        piece,
                        number,
                        group.class.pose_of(&machine.state.pieces[piece]),
                    ));
                }
            }
        }
        machine.rewind();
        let shift = |(piece, number, to): (PieceId, usize, _)| {
            let group = &layout.groups[number];
            let from = group.places.index_of(group.class.pose_of(&machine.state.pieces[piece]))?;
            let (from, to) = (from as u32, group.places.index_of(to)? as u32);
            (from != to).then_some(Step::Shift { group: number as u32, from, to })
        };
        shifted.into_iter().filter_map(shift).collect()
    }

    pub fn bytes(&self) -> usize {
        self.machine.observer.bytes()
    }
}
