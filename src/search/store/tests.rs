use super::*;
use crate::search::{Allowance, Limits};

/// Offers a state to a store with a reserve, and says whether it was taken.
fn offer(store: &mut Store<1>, state: u64, parent: Option<u32>, first_peer: u32) -> bool {
    store.reserve(1, 0, 0, &mut Watch::new(&Limits::default())).unwrap();
    let is_unknown = store.unknown(&[state], 1) == 1;
    let berth = (store.contenders(&[state]) == 1).then(|| store.challenge(&[state])).flatten();
    assert_eq!(berth.is_some(), is_unknown);
    berth.map(|berth| store.supplant(berth, &[state], parent, first_peer)).is_some()
}

/// The index grows, and with the fewest bits gives way to marks.
#[test]
fn a_store_takes_a_state_only_with_a_greater_reserve_than_it_has_had() {
    for (bits, shift, is_more_better) in [(23, 0, true), (23, 5, false), (40, 3, true)] {
        let (mask, mut random) = (63 << shift, fastrand::Rng::with_seed(shift));
        let mut store = Store::<1>::unnumbered(bits, Reserve::new(mask, is_more_better));
        let mut bests = foldhash::HashMap::default();
        for _ in 0..100_000 {
            let state = random.u64(..1 << 20) | random.u64(..2) << (bits - 1);
            let amount = (state & mask) as i64 * if is_more_better { 1 } else { -1 };
            let best = bests.entry(state & !mask).or_insert(i64::MIN);
            let is_new = amount > std::mem::replace(best, amount.max(*best));
            assert_eq!(offer(&mut store, state, None, u32::MAX), is_new);
        }
        assert_eq!(store.bests.is_some(), bits == 23);
    }
}

/// They all have one hash, so each would have to pass all the others.
#[test]
fn the_index_drops_the_states_that_have_been_beaten() {
    let mut store = Store::<1>::unnumbered(64, Reserve::new(0xF_FFFF, true));
    assert!((0..3 * FIRST_SLOTS as u64).all(|amount| offer(&mut store, amount, None, u32::MAX)));
    assert_eq!(store.index.filled(), 1);
}

#[test]
fn a_better_state_takes_the_place_only_of_a_peer() {
    let mut store = Store::<1>::unnumbered(64, Reserve::new(0xF, true));
    for (state, parent) in [(0x11, 7), (0x21, 7), (0x12, 8), (0x22, 9)] {
        assert!(offer(&mut store, state, Some(parent), 1));
    }
    assert_eq!(store.states, [0x11, 0x22, 0x12]);
    assert_eq!(store.parents, [7, 9, 8]);
}

/// Batches meet a roll, and then an index whose bins overflow and whose tags collide, or a bitset of either kind.
#[test]
fn a_store_tells_the_new_states_of_a_batch() {
    for (bits, width) in [(12, 1), (22, 1), (40, 1), (128, 2)] {
        let (limits, mut random) = (Limits::default(), fastrand::Rng::with_seed(bits as u64));
        match width {
            1 => assert_batches(Store::<1>::unnumbered(bits, Reserve::NONE), &mut random, &limits),
            _ => assert_batches(Store::<0>::unnumbered(bits, Reserve::NONE), &mut random, &limits),
        }
    }
}

fn assert_batches<const W: usize>(
    mut store: Store<W>,
    random: &mut fastrand::Rng,
    limits: &Limits,
) {
    let (width, mask) = (store.width(), u64::MAX >> (64 - store.bits.min(64)));
    let (mut known, mut watch) = (foldhash::HashSet::<Vec<u64>>::default(), Watch::new(limits));
    let (mut repeats, mut recognised) = (0, 0);
    for _ in 0..6000 {
        store.reserve(64, 0, 0, &mut watch).unwrap();
        let mut states = Vec::new();
        for _ in 0..64 {
            match store.len() {
                count if count > 0 && random.u8(..4) == 0 => {
                    states.extend(store.state(random.u32(..count as u32)))
                }
                _ => states.extend(
                    (1..=width).map(|word| if word == width { random.u64(..) & mask } else { 0 }),
                ),
            }
        }
        let (candidates, each) = (random.u64(..), || states.chunks(width));
        let new = sift(each(), |state| !known.contains(state));
        assert_eq!(store.unknown(&states, candidates), new & candidates);
        if store.is_marking() {
            let first =
                sift(each().enumerate(), |(at, state)| !each().take(at).any(|it| it == state));
            assert_eq!(store.mark(&states), new & first);
            store.push_some(&states, new & first, |_| None);
        } else {
            assert_eq!(store.unsettled(&states, candidates, |_| {}, |_, _| false), candidates);
            repeats += (!new).count_ones();
            recognised += (!store.unsettled(&states, !0, |_| {}, |_, _| true)).count_ones();
            for state in each() {
                match store.find(state) {
                    Lookup::New(slot) => _ = store.insert(slot, state, None),
                    Lookup::Known(number) => assert_eq!(store.state(number), state),
                }
            }
        }
        known.extend(each().map(Vec::from));
        assert_eq!(store.len(), known.len());
    }
    assert_eq!(store.is_marking(), store.bits <= 22);
    assert!(10 * recognised >= 9 * repeats, "{recognised} of {repeats}");
}

/// The states first change mostly in one field, then anywhere, so pages come and go.
#[test]
fn a_store_knows_its_states_through_every_change_of_index() {
    for (seed, shift) in [(0, 0), (1, 21), (2, 58)] {
        let (limits, mut random) = (Limits::default(), fastrand::Rng::with_seed(seed));
        let (mut store, mut watch) =
            (Store::<1>::unnumbered(64, Reserve::NONE), Watch::new(&limits));
        let (mut known, mut paged) = (foldhash::HashSet::default(), Vec::new());
        for step in 0..250_000 {
            store.reserve(1, 0, 0, &mut watch).unwrap();
            let back = if random.u8(..50) == 0 { store.len() } else { store.len().min(1) };
            let parent = (back > 0).then(|| (store.len() - random.usize(1..=back)) as u32);
            let leaps = random.u8(..20) == 0 || step > 120_000 && random.bool();
            let change = if leaps { random.u64(..) } else { random.u64(..64) << shift };
            let state = [parent.map_or(0, |parent| store.state(parent)[0] ^ change)];
            let is_new = known.insert(state[0]);
            if store.is_marking() {
                assert_eq!(store.mark(&state) == 1, is_new);
                is_new.then(|| store.push(&state, parent));
            } else if let Lookup::New(vacancy) = store.find(&state) {
                store.insert(vacancy, &state, parent);
            }
            assert_eq!(store.len(), known.len());
            paged.push(store.pages.is_some());
        }
        paged.dedup();
        assert_eq!(paged, [false, true, false], "seed {seed}");
    }
}

#[test]
fn a_roll_gives_way_to_an_index_where_memory_is_short() {
    let limits = Limits { memory: Some(Allowance::new(900 << 10)), ..Limits::default() };
    let (mut store, mut watch) = (Store::<1>::unnumbered(40, Reserve::NONE), Watch::new(&limits));
    for state in (0..15_000).map(|number| [number << 20]) {
        store.reserve(1, 0, 0, &mut watch).unwrap();
        if store.is_marking() {
            assert_eq!(store.mark(&state), 1);
            store.push(&state, None);
        } else if let Lookup::New(vacancy) = store.find(&state) {
            store.insert(vacancy, &state, None);
        }
    }
    assert!(store.roll.is_none() && store.len() == 15_000);
}
