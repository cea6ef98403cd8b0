//! Breadth-first search, for spaces whose starts cost 0 and whose moves all cost 1.

use super::intake::Intake;
use super::{BATCH, Cost, End, Finding, Reserves, Space, Successors, Watch, words_for};

/// `starts` holds states that are still being played.
pub fn breadth_first<S: Space>(
    space: &mut S,
    starts: &Successors,
    reserves: Reserves,
    watch: &mut Watch,
) -> Finding<S::Error> {
    match words_for(space.bits()) {
        1 => search::<S, 1>(space, starts, reserves, watch),
        2 => search::<S, 2>(space, starts, reserves, watch),
        _ => search::<S, 0>(space, starts, reserves, watch),
    }
}

fn search<S: Space, const W: usize>(
    space: &mut S,
    starts: &Successors,
    reserves: Reserves,
    watch: &mut Watch,
) -> Finding<S::Error> {
    let mut intake = Intake::<S, W>::new(space, reserves, watch);
    let end = spread(&mut intake, starts, 1, |_| {}).err().unwrap_or(End::Exhausted);
    Finding { end, states: intake.store.len() as u64 }
}

/// The store doubles as the queue. Each move is taken to cost the same, and `ended` is told the number of
/// stored states whenever a layer is complete.
#[inline(always)]
pub(super) fn spread<S: Space, const W: usize>(
    intake: &mut Intake<S, W>,
    starts: &Successors,
    one_move: Cost,
    mut ended: impl FnMut(u32),
) -> Result<(), End<S::Error>> {
    if starts.win.is_some() {
        return Err(intake.found(None));
    }
    intake.admit(starts.words(), |_| None)?;

    let (mut next, mut head, mut layer_end, mut cost) = (Successors::default(), 0, 0, 0);
    while (head as usize) < intake.store.len() {
        if head == layer_end {
            cost += one_move;
            layer_end = intake.begin(cost);
            ended(layer_end);
        }
        next.clear();
        while head < layer_end && next.word_count() < BATCH {
            head = intake.expand::<true>(head..layer_end, cost - one_move, &mut next)?;
            if next.win.is_some() {
                return Err(intake.found(Some(head - 1)));
            }
        }
        intake.admit(next.words(), |successor| Some(next.source(successor)))?;
    }
    Ok(())
}
