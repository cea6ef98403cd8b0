//! Holds the analyses against brute force over `eval::game`, on small random levels.

use std::collections::{BTreeSet, HashMap};

use super::feature::features_of;
use super::*;
use crate::diagnostic::Sources;
use crate::eval::Outcome;
use crate::eval::game::{Attempt, Game};
use crate::level::Loader;
use crate::rules::{Id, Value};
use crate::world::State;
use crate::{check, route};

const BOXES: &str = "
    tile floor '.'
    tile wall '#' blocks
    tile goal 'G'
    piece you '@'
    piece box '$' on bump by you { step this heading; pushes += 1 }
    meter pushes
    move walk(d in orthogonal) { step you d }
    win when all box on goal
";

const SLIDES: &str = "
    outside kills
    tile floor '.'
    tile wall '#' blocks
    tile key 'K' on enter { become floor }
    tile exit 'G' on enter { if no key { win } }
    piece you '@'
    move swipe(d in orthogonal) { slide you d }
    move hop(d in {up, left}) takes 2 { step you 2 * d }
";

/// Several starts, some already won, and two moves that can do the same.
const STONES: &str = "
    tile floor '.'
    tile stone '#' blocks unless time % 3 == 0
    tile camp 'C'
    tile goal 'G'
    piece you
    start { choose c in camp | goal where c.row == 0 or c in camp; add you at c }
    move walk(d in orthogonal) { step you d }
    move march(d in {right, still}) { step you d }
    win when you on goal
";

fn level(rules: &str, map: &str) -> Level {
    let mut sources = Sources::default();
    let file = sources.add("test", format!("{rules}\nlevel {{\nmap \"\"\"\n{map}\"\"\"\n}}\n"));
    let checked = check::load(&mut sources, file, &check::from_disk);
    let rules = checked.rules.unwrap_or_else(|| panic!("{:?}", checked.diagnostics));
    Loader::new(rules, &mut sources, &[]).unwrap().block(0).unwrap()
}

fn random_map(glyphs: &str, seed: u64) -> String {
    let mut cells: Vec<_> = glyphs.chars().collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut cells);
    cells.chunks(4).flat_map(|row| row.iter().copied().chain(['\n'])).collect()
}

fn analysis(level: &Level) -> Analysis {
    Analysis::of(level, &Limits::default(), Wants { solutions: 5, removal_states: u64::MAX })
        .unwrap()
}

struct Link {
    from: usize,
    /// `None` if the turn loses.
    to: Option<usize>,
    cost: Vec<Value>,
    features: Vec<Feature>,
}

/// Node 0 comes before `start`.
struct Brute {
    is_won: Vec<bool>,
    links: Vec<Link>,
}

impl Brute {
    /// The rules tell apart only times that differ modulo `period`.
    fn of(level: &Level, period: Value) -> Self {
        let (mut game, mut links) = (Game::new(level), Vec::new());
        let mut nodes = vec![(level.initial.clone(), Outcome::Playing)];
        let mut numbers: HashMap<(State, Outcome), usize> = HashMap::new();
        let mut from = 0;
        while let Some((state, outcome)) = nodes.get(from).cloned() {
            let attempts = match outcome {
                _ if from == 0 => game.starts().unwrap(),
                Outcome::Playing => game.attempts(&state).unwrap(),
                _ => Vec::new(),
            };
            for mut turn in attempts.into_iter().filter_map(Attempt::legal) {
                let spent = |id: usize| turn.state.meters[id] - state.meters[id];
                let cost = level.rules.minimize.iter().map(|id| spent(id.index())).collect();
                let mut features = Vec::new();
                features_of(turn.action.rule, turn.happenings.into_iter(), &mut features);
                turn.state.meters[0] %= period;
                turn.state.meters[1..].fill(0);
                turn.state.pieces.sort_by_key(|piece| (piece.kind, piece.at));
                let node = (turn.state, turn.outcome);
                let to = (node.1 != Outcome::Lost).then(|| {
                    *numbers.entry(node.clone()).or_insert_with(|| {
                        nodes.push(node);
                        nodes.len() - 1
                    })
                });
                links.push(Link { from, to, cost, features });
            }
            from += 1;
        }
        Self { is_won: nodes.iter().map(|node| node.1 == Outcome::Won).collect(), links }
    }

    /// For each node, the least cost of winning from it over some of the links.
    fn to_win(&self, admits: impl Fn(&Link) -> bool) -> Vec<Option<Vec<Value>>> {
        let zero = vec![0; self.links.first().map_or(0, |link| link.cost.len())];
        let mut best: Vec<_> = self.is_won.iter().map(|won| won.then(|| zero.clone())).collect();
        loop {
            let before = best.clone();
            for link in self.links.iter().rev().filter(|link| admits(link)) {
                best[link.from] =
                    best[link.from].clone().into_iter().chain(through(link, &best)).min();
            }
            if best == before {
                return best;
            }
        }
    }

    /// Counts move by move. A solution with more moves than there are nodes holds a loop.
    fn count(&self, is_optimal: impl Fn(&Link) -> bool) -> Count {
        let (mut ways, mut total) = (HashMap::from([(0, 1_u128)]), 0_u128);
        let links: Vec<_> = self.links.iter().filter(|link| is_optimal(link)).collect();
        for _ in 0..=self.is_won.len() {
            let mut next: HashMap<usize, u128> = HashMap::new();
            for link in links.iter().filter(|link| ways.contains_key(&link.from)) {
                let sum = next.entry(link.to.unwrap()).or_default();
                *sum = sum.saturating_add(ways[&link.from]);
            }
            ways = next;
            total = ways
                .iter()
                .filter(|(node, _)| self.is_won[**node])
                .fold(total, |sum, (_, it)| sum.saturating_add(*it));
        }
        if ways.is_empty() { Count::Finite(total.into()) } else { Count::Infinite }
    }

    /// The nodes that some of the links lead to, by the fewest links that do.
    fn layers(&self, admits: impl Fn(&Link) -> bool) -> HashMap<usize, usize> {
        let mut depths = HashMap::from([(0, 0)]);
        for depth in 0.. {
            let onward = self
                .links
                .iter()
                .filter(|link| admits(link) && depths.get(&link.from) == Some(&depth));
            let fresh: BTreeSet<_> =
                onward.filter_map(|link| link.to).filter(|to| !depths.contains_key(to)).collect();
            if fresh.is_empty() {
                break;
            }
            depths.extend(fresh.into_iter().map(|to| (to, depth + 1)));
        }
        depths
    }

    fn usage(&self, feature: Feature, admits: impl Fn(&Link) -> bool) -> Usage {
        let (reached, uses) =
            (self.layers(&admits), |link: &Link| link.features.contains(&feature));
        if !self
            .links
            .iter()
            .any(|link| admits(link) && uses(link) && reached.contains_key(&link.from))
        {
            Usage::None
        } else if self
            .layers(|link| admits(link) && !uses(link))
            .keys()
            .any(|&node| self.is_won[node])
        {
            Usage::Some
        } else {
            Usage::Every
        }
    }
}

fn through(link: &Link, best: &[Option<Vec<Value>>]) -> Option<Vec<Value>> {
    Some(best[link.to?].as_ref()?.iter().zip(&link.cost).map(|(rest, cost)| rest + cost).collect())
}

/// Gives the count of optimal solutions, once everything has been compared.
fn compare(level: &Level, period: Value, map: &str) -> Count {
    let (brute, analysis) = (Brute::of(level, period), analysis(level));
    let best = brute.to_win(|_| true);
    assert_eq!(analysis.states, best.len() - 1, "{map}");
    assert_eq!(analysis.dead_states, best[1..].iter().filter(|it| it.is_none()).count(), "{map}");
    let Verdict::Solvable(solutions) = analysis.verdict else {
        assert_eq!(best[0], None, "{map}");
        return Count::Finite(0_u8.into());
    };
    let can_win = |link: &Link| through(link, &best).is_some();
    let is_optimal = |link: &Link| can_win(link) && through(link, &best) == best[link.from];
    assert_eq!(solutions.count, brute.count(is_optimal), "{map}");
    for it in &solutions.uses {
        let expected = (brute.usage(it.feature, can_win), brute.usage(it.feature, is_optimal));
        assert_eq!((it.by_any, it.by_optimal), expected, "{} on\n{map}", it.name);
    }

    let distinct: std::collections::HashSet<_> = solutions.first.iter().collect();
    assert!(
        distinct.len() == 5 || solutions.count == Count::Finite(distinct.len().into()),
        "{map}"
    );
    for route in &solutions.first {
        let mut outcome = Outcome::Playing;
        let end = route::walk(level, route, |_, turn| outcome = turn.outcome);
        let cost = level.rules.minimize.iter().map(|id| end.meters[id.index()]).collect();
        assert_eq!((outcome, Some(cost)), (Outcome::Won, best[0].clone()), "{map}");
    }

    let depths = brute.layers(|_| true);
    let stuck =
        depths.iter().filter(|(node, _)| best[**node].is_none()).map(|(_, depth)| *depth).min();
    let lost = brute
        .links
        .iter()
        .filter(|link| link.to.is_none())
        .map(|link| depths[&link.from] + 1)
        .min();
    let Ruin { stuck: stuck_route, lost: lost_route } = solutions.ruin;
    assert_eq!(
        (stuck_route.map(|it| it.len()), lost_route.map(|it| it.len())),
        (stuck, lost),
        "{map}"
    );
    solutions.count
}

#[test]
fn the_counts_agree_with_brute_force() {
    let puzzles = [
        (BOXES.to_owned(), "@$G#............", 1),
        (format!("{BOXES}minimize pushes, moves"), "@$$GGGGG#...", 1),
        (format!("{BOXES}minimize pushes"), "@$GG#.......", 1),
        (SLIDES.to_owned(), "@KKG#####...........", 1),
        (STONES.to_owned(), "CCG#####........", 3),
    ];
    let mut kinds = BTreeSet::new();
    for (rules, glyphs, period) in puzzles {
        for map in (0..40).map(|seed| random_map(glyphs, seed)) {
            kinds.insert(match compare(&level(&rules, &map), period, &map) {
                Count::Finite(count) => count.min(2_u8.into()).to_string(),
                Count::Infinite => "infinite".into(),
            });
        }
    }
    assert_eq!(Vec::from_iter(kinds), ["0", "1", "2", "infinite"], "the levels must vary");
}

#[test]
fn a_removal_has_the_effect_of_editing_the_map() {
    // The count of keys is worked out from the map, so it must follow each removal.
    let rules = "
        tile floor '.'
        tile wall '#' blocks
        tile key 'K' on enter { become floor; missing -= 1 }
        tile goal 'G'
        piece you '@'
        piece rock 'o'
        var missing: 0..=9 = count(key)
        move walk(d in orthogonal) { step you d }
        win when you on goal and missing == 0
    ";
    let answer = |map: &str| match analysis(&level(rules, map)).verdict {
        Verdict::Solvable(solutions) => solutions.answer,
        Verdict::Unsolvable(_) => Value::MAX,
    };
    for map in (0..6).map(|seed| random_map("@KKGo###....", seed)) {
        let level = level(rules, &map);
        let removals = analysis(&level).removals;
        for (index, _) in map.match_indices(['#', 'K', 'o']) {
            let edited = format!("{}.{}", &map[..index], &map[index + 1..]);
            let is_here = |part: &Part| {
                level.board().site(part.identity(&level).1) == Some(index - index / 5)
            };
            let found = (removals.idle.iter().any(is_here), removals.hindering.iter().any(is_here));
            assert_eq!(
                found,
                (answer(&edited) == answer(&map), answer(&edited) < answer(&map)),
                "{map}\n{edited}"
            );
        }
    }
}

#[test]
fn a_count_may_outgrow_every_machine_word() {
    let rules = "tile floor '.'\npiece you '@'\nmove walk(d in orthogonal) { step you d }\nwin when you on cell(70, 70)";
    let map = format!("{}\n", ".".repeat(71)).repeat(71).replacen('.', "@", 1);
    let Verdict::Solvable(solutions) = analysis(&level(rules, &map)).verdict else {
        panic!("it is solvable")
    };
    let binomial =
        (1..=70_u32).fold(num_bigint::BigUint::from(1_u8), |product, k| product * (70 + k) / k);
    assert_eq!(solutions.count, Count::Finite(binomial));
}

#[test]
fn every_pass_over_a_finished_chart_obeys_the_limits() {
    let (level, limits) = (level(BOXES, "@$.G\n....\n"), Limits::default());
    let chart = Chart::of(&level, &limits).unwrap();
    let (prospects, optimal) =
        (Prospects::of(&chart).unwrap(), Optimal::of(&chart).unwrap().unwrap());
    let walk = Feature::Move(Id::from_index(0));
    limits.interrupt.store(true, std::sync::atomic::Ordering::Relaxed);
    let setbacks = [
        Prospects::of(&chart).err(),
        Optimal::of(&chart).err(),
        prospects.ruin().err(),
        prospects.usage(&[walk]).err(),
        optimal.usage(&[walk]).err(),
        optimal.count().err(),
        optimal.first(1).err(),
        chart.solution_without(walk).err(),
        dot(&chart).err(),
    ];
    for (pass, setback) in setbacks.into_iter().enumerate() {
        assert!(matches!(setback, Some(Setback::Limited(Limit::Interrupted, _))), "pass {pass}");
    }
}

#[test]
fn later_parts_of_an_analysis_get_no_fresh_clock() {
    let timeout = std::time::Duration::from_secs(1);
    let (limits, began) =
        (Limits { timeout: Some(timeout), ..Limits::default() }, Instant::now() - timeout);
    assert!(matches!(Pace::new(&limits, began, 1).tick(), Err(Setback::Limited(Limit::Time, 1))));
    let outcome = Obstacles::of(&level(BOXES, "$@G\n"), &limits.left_since(began));
    assert!(matches!(outcome, Err(Setback::Limited(Limit::Time, _))));
}
