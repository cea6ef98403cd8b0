//! Works on many levels at once, and delivers the answers in order as soon as each is due.
//!
//! Invariant: only the levels being worked on, and a bounded backlog of answers, are in memory.

use std::collections::VecDeque;
use std::iter::{Enumerate, Fuse};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread::{self, Scope};

use super::{Exit, Problems};
use crate::solve::memory::STACK_BYTES;

/// How much may pile up behind a slow level before the other threads wait for it.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

/// All that there is to say about one level.
#[derive(Debug, Default)]
pub struct Answer {
    /// For standard output.
    pub text: String,
    pub problems: Problems,
    pub exit: Exit,
}

impl Answer {
    pub fn fault(problems: Problems) -> Self {
        Self { problems, exit: Exit::Fault, text: String::new() }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.text.len() + 1024 * self.problems.diagnostics.len()
    }
}

/// Gives `deliver` the answer to each item, in order, until it breaks or `halt` is set. A break
/// sets `halt`, to end the work that is no longer wanted.
pub fn in_order<I: Iterator + Send>(
    threads: usize,
    halt: &AtomicBool,
    items: I,
    work: impl Fn(I::Item) -> Answer + Sync,
    mut deliver: impl FnMut(Answer) -> ControlFlow<()> + Send,
) {
    let items = items.enumerate().map(|(index, item)| {
        (index == 1).then(keep_freed_memory);
        item
    });
    if threads == 1 {
        let _ = items.take_while(|_| !halt.load(Relaxed)).map(work).try_for_each(&mut deliver);
        return;
    }
    let outbox = Outbox {
        deliver: &mut deliver,
        due: 0,
        backlog: VecDeque::new(),
        bytes: 0,
        is_closed: false,
    };
    let inbox = Mutex::new(items.fuse().enumerate());
    let batch = Batch {
        threads,
        halt,
        inbox,
        work: &work,
        outbox: Mutex::new(outbox),
        has_room: Condvar::new(),
    };
    thread::scope(|scope| batch.serve(scope));
}

/// glibc keeps free memory up to twice the size of the largest block that it has been given back.
/// Below that, each level would fault in anew the pages of the one before. A lone level gains nothing,
/// and its vectors would be copied as they grow.
fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
}

struct Batch<'a, I: Iterator> {
    threads: usize,
    halt: &'a AtomicBool,
    inbox: Mutex<Enumerate<Fuse<I>>>,
    work: &'a (dyn Fn(I::Item) -> Answer + Sync),
    outbox: Mutex<Outbox<'a>>,
    has_room: Condvar,
}

struct Outbox<'a> {
    deliver: &'a mut (dyn FnMut(Answer) -> ControlFlow<()> + Send),
    /// The index of the next answer to deliver, which is the first of the backlog.
    due: usize,
    backlog: VecDeque<Option<Answer>>,
    bytes: usize,
    is_closed: bool,
}

impl<I: Iterator + Send> Batch<'_, I> {
    /// Each of the first items starts one more thread, so a small batch starts few.
    fn serve<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        let _guard = CloseOnPanic(self);
        while let Some((index, item)) = self.take() {
            if index + 1 < self.threads {
                // If the system has no thread to give, those that run do all the work.
                let builder = thread::Builder::new().stack_size(STACK_BYTES);
                let _ = builder.spawn_scoped(scope, || self.serve(scope));
            }
            self.post(index, (self.work)(item));
        }
    }

    fn take(&self) -> Option<(usize, I::Item)> {
        let mut inbox = lock_eagerly(&self.inbox)?;
        if self.halt.load(Relaxed) { None } else { inbox.next() }
    }

    fn post(&self, index: usize, answer: Answer) {
        let Some(mut outbox) = lock_eagerly(&self.outbox) else { return };
        let was_full = outbox.add(index, answer);
        if outbox.is_closed {
            self.halt.store(true, Relaxed);
        }
        if was_full {
            self.has_room.notify_all();
        }
        drop(self.has_room.wait_while(outbox, |outbox| outbox.is_full()));
    }
}

impl Outbox<'_> {
    /// Delivers all that is now due. Says whether any thread might be waiting for room.
    fn add(&mut self, index: usize, answer: Answer) -> bool {
        let (place, was_full) = (index - self.due, self.is_full());
        self.bytes += answer.bytes();
        if self.backlog.len() <= place {
            self.backlog.resize_with(place + 1, || None);
        }
        self.backlog[place] = Some(answer);
        while let Some(answer) = self.backlog.front_mut().and_then(Option::take) {
            self.backlog.pop_front();
            self.due += 1;
            self.bytes -= answer.bytes();
            self.is_closed = self.is_closed || (self.deliver)(answer).is_break();
        }
        was_full
    }

    fn is_full(&self) -> bool {
        self.bytes > MAX_BACKLOG_BYTES && !self.is_closed
    }
}

/// Keeps the other threads from waiting for an answer that will never come.
struct CloseOnPanic<'a, 'b, I: Iterator>(&'a Batch<'b, I>);

impl<I: Iterator> Drop for CloseOnPanic<'_, '_, I> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.halt.store(true, Relaxed);
            if let Ok(mut outbox) = self.0.outbox.lock() {
                outbox.is_closed = true;
            }
            self.0.has_room.notify_all();
        }
    }
}

/// A tiny level is read in less time than it takes to wake a thread, so this tries for a while
/// before it sleeps. `None` if another thread has panicked.
fn lock_eagerly<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    for _ in 0..256 {
        if let Ok(guard) = mutex.try_lock() {
            return Some(guard);
        }
        (0..8).for_each(|_| std::hint::spin_loop());
    }
    mutex.lock().ok()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;

    fn answer(text: String) -> Answer {
        Answer { text, ..Answer::default() }
    }

    #[test]
    fn answers_keep_their_order_and_end_at_a_break() {
        for threads in [1, 2, 7] {
            let mut seen = Vec::new();
            let deliver = |answer: Answer| {
                seen.push(answer.text.parse::<usize>().unwrap());
                if seen.len() < 5000 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            in_order(
                threads,
                &AtomicBool::new(false),
                0..,
                |item: usize| answer(item.to_string()),
                deliver,
            );
            assert_eq!(seen, Vec::from_iter(0..5000));
        }
    }

    #[test]
    fn a_slow_item_holds_the_others_back() {
        const BYTES: usize = 1 << 20;
        const FILLING: usize = MAX_BACKLOG_BYTES / BYTES;
        let (begun, mut begun_at_first) = (AtomicUsize::new(0), None);
        let work = |item: usize| {
            begun.fetch_add(1, Relaxed);
            while item == 0 && begun.load(Relaxed) <= FILLING {
                thread::yield_now();
            }
            (0..if item == 0 { 1000 } else { 0 }).for_each(|_| thread::yield_now());
            answer(" ".repeat(BYTES))
        };
        in_order(2, &AtomicBool::new(false), 0..3 * FILLING, work, |_| {
            begun_at_first.get_or_insert(begun.load(Relaxed));
            ControlFlow::Continue(())
        });
        assert_eq!((begun_at_first, begun.into_inner()), (Some(FILLING + 1), 3 * FILLING));
    }
}
