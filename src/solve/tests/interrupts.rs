//! The limits on time hold after the search too, while its solution is replayed.

use std::sync::atomic::Ordering::Relaxed;

use super::levels;
use crate::compile::Mechanisms;
use crate::search::{Limit, Limits, Wanted, Watch};
use crate::solve::{Options, Replay, Report, Status, Substitute, Task, solve};

const CORRIDOR: &str = "tile floor\npiece you\nvar unread: bool = false\n\
                        move walk { step you right; unread = true }\nwin when you.col == 40\n\
                        level { rows = 1; cols = 50; add you at cell(0, 0) }";

fn assert_interrupted_at_the_answer<S>(report: Report<S>) {
    assert!(matches!(report.status, Status::GaveUp { limit: Limit::Interrupted, lower_bound: 40 }));
}

#[test]
fn an_interrupt_ends_the_replay_of_a_path() {
    let (level, limits) = (&levels(CORRIDOR)[0].1, Limits::default());
    let mut watch = Watch::new(&limits);
    let (task, clock) = (Task { level, from: None, mechanisms: Mechanisms::NONE }, watch.clock());
    let report = task.report(Wanted::Path, &mut watch, |layout, path, cost| {
        limits.interrupt.store(true, Relaxed);
        Ok((Replay::to_a_win(layout, None, (path, cost), clock)?.0, None))
    });
    assert_interrupted_at_the_answer(report.unwrap());
}

#[test]
fn an_interrupt_ends_the_replay_of_a_stand_in_s_route() {
    let (level, options) = (&levels(CORRIDOR)[0].1, Options::default());
    let substitute = Substitute::of(level, None).ok().unwrap();
    let report = solve(&substitute.level, &options).unwrap();
    options.limits.interrupt.store(true, Relaxed);
    let restored = substitute.restore(None, report, Watch::new(&options.limits).clock());
    assert_interrupted_at_the_answer(restored.unwrap());
}
