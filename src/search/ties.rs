//! For costs whose first part only counts the moves: breadth-first search, and then a pass back over
//! its layers that breaks the ties.
//!
//! A way of the fewest moves takes one state from each layer. So the other parts of the cost matter
//! only on such ways, which mostly have few of the states, and not at all where there is none.

use foldhash::HashMap;

use super::breadth_first::spread;
use super::intake::Intake;
use super::recent::{ones, sift};
use super::{Cost, End, Finding, Reserves, Space, Successors, Verdict, Watch, hash, words_for};

/// A way takes far more time and room than a state does. So there may be so many, and one more for each
/// so many stored states: in one layer, and in all.
const SPARE_WAYS: usize = if cfg!(test) { 24 } else { 1 << 12 };
const STATES_PER_WAY: [usize; 2] = [32, 4];

/// How to read a cost.
#[derive(Clone, Copy)]
pub struct Parts {
    /// What each move adds to the first.
    pub one_move: Cost,
    /// A cost with one of these bits has a part that is too large.
    pub overflow: Cost,
}

/// The starts must cost nothing, and the space must expand a state alike however often it is asked. Gives
/// `None` if a state takes more than two words or the ways are too many, and after a failure, which a
/// search in order of cost may not meet.
pub fn fewest_moves_first<S: Space>(
    space: &mut S,
    starts: &Successors,
    parts: Parts,
    watch: &mut Watch,
) -> Option<Finding<S::Error>> {
    match words_for(space.bits()) {
        1 => search(Intake::<S, 1>::new(space, Reserves::NONE, watch), starts, parts),
        2 => search(Intake::<S, 2>::new(space, Reserves::NONE, watch), starts, parts),
        _ => None,
    }
}

fn search<S: Space, const W: usize>(
    mut intake: Intake<S, W>,
    starts: &Successors,
    parts: Parts,
) -> Option<Finding<S::Error>> {
    let mut ends = vec![0];
    let end = match spread(&mut intake, starts, parts.one_move, |end| ends.push(end)) {
        Ok(()) => End::Exhausted,
        Err(End::Found { cost: 1.., .. }) => {
            go_back(&mut intake, &ends, parts).unwrap_or_else(Some)?
        }
        Err(end) => end,
    };
    let states = intake.store.len() as u64;
    (!matches!(end, End::Failed { .. })).then_some(Finding { end, states })
}

/// The cheapest way on from a stored state to a win in the fewest moves.
#[derive(Clone, Copy)]
struct Way {
    from: u32,
    /// `None` if its first move wins.
    by: Option<u32>,
    cost: Cost,
}

/// Takes where each layer ends, down to that from which a move wins. Each state on a way is given the
/// next as its parent.
fn go_back<S: Space, const W: usize>(
    intake: &mut Intake<S, W>,
    ends: &[u32],
    parts: Parts,
) -> Result<Option<End<S::Error>>, End<S::Error>> {
    let (mut next, mut ways) = (Successors::default(), Vec::<Way>::new());
    // `None` for the last layer.
    let mut ahead: Option<Layer<W>> = None;
    let [most, mut left] = STATES_PER_WAY.map(|it| SPARE_WAYS + intake.store.len() / it);
    // The map of a layer is at worst half empty.
    if !intake.may_hold(most * (size_of::<Way>() + 2 * size_of::<([u64; W], Way)>())) {
        return Ok(None);
    }
    for (depth, layer) in ends.windows(2).enumerate().rev() {
        let (mut head, so_far, mut all_bits) = (layer[0], depth as Cost * parts.one_move, 0);
        ways.clear();
        while head < layer[1] {
            next.clear();
            head = intake.expand::<false>(head..layer[1], so_far, &mut next)?;
            let mut offer = |from, by, step: Cost, rest: Cost| {
                let way = Way { from, by, cost: step.saturating_add(rest) };
                all_bits |= step | way.cost;
                match ways.last_mut().filter(|best| best.from == from) {
                    Some(best) if best.cost <= way.cost => {}
                    Some(best) => *best = way,
                    None => ways.push(way),
                }
            };
            for (first, states) in (0..).step_by(64).zip(next.words().as_chunks().0.chunks(64)) {
                let all = u64::MAX >> (64 - states.len());
                for bit in ones(ahead.as_ref().map_or(all, |it| it.likely(states))) {
                    let (from, step) = (next.source(first + bit), next.costs[first + bit]);
                    if let Some(ahead) = &ahead {
                        ahead
                            .ways
                            .get(&states[bit])
                            .into_iter()
                            .for_each(|onward| offer(from, Some(onward.from), step, onward.cost));
                    } else if intake.judge(&states[bit], Some(from), so_far + step)?
                        == Verdict::Goal
                    {
                        offer(from, None, step, 0);
                    }
                }
            }
            next.win.into_iter().for_each(|step| offer(head - 1, None, step, 0));
            if all_bits & parts.overflow != 0 || ways.len() > most.min(left) {
                return Ok(None);
            }
        }
        left -= ways.len();
        // A sweep need not list a state's successors together.
        ways.sort_by_key(|way| (way.from, way.cost));
        ways.dedup_by_key(|way| way.from);
        let ahead = ahead.get_or_insert_with(Layer::new);
        ahead.clear();
        for &way in &ways {
            intake.store.set_parent(way.from, way.by);
            ahead.add(std::array::from_fn(|word| intake.store.state(way.from)[word]), way);
        }
    }
    Ok(ways.iter().min_by_key(|way| way.cost).map(|best| {
        let mut path = intake.store.path_to(Some(best.from));
        path.as_chunks_mut::<W>().0.reverse();
        End::Found { path, cost: best.cost }
    }))
}

/// The states of one layer that are on a way.
struct Layer<const W: usize> {
    ways: HashMap<[u64; W], Way>,
    /// Whether one has each hash. Most successors are on no way, and this soon shows that.
    hashes: Vec<bool>,
}

impl<const W: usize> Layer<W> {
    const HASH_BITS: u32 = 14;

    fn new() -> Self {
        Self { ways: HashMap::default(), hashes: vec![false; 1 << Self::HASH_BITS] }
    }

    #[inline(always)]
    fn slot(state: &[u64; W]) -> usize {
        (hash(state) >> (64 - Self::HASH_BITS)) as usize
    }

    fn add(&mut self, state: [u64; W], way: Way) {
        self.hashes[Self::slot(&state)] = true;
        self.ways.insert(state, way);
    }

    /// It takes as long as the map is large, so that is kept no larger than the layer was.
    fn clear(&mut self) {
        let count = self.ways.len();
        self.ways.drain().for_each(|(state, _)| self.hashes[Self::slot(&state)] = false);
        self.ways.shrink_to(2 * count);
    }

    /// A bit for each of up to 64 states that may be one of them.
    #[inline(always)]
    fn likely(&self, states: &[[u64; W]]) -> u64 {
        sift(states.iter(), |state| self.hashes[Self::slot(state)])
    }
}
