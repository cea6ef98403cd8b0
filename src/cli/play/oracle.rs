//! Works out, while the player thinks, whether the position can still be won and how.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};

use crate::play::{Outlook, Session};
use crate::search::{Limit, Limits};
use crate::solve::Options;
use crate::solve::memory::STACK_BYTES;

pub struct Oracle {
    limits: Limits,
    /// With the count of turns of the position that it is about.
    search: Option<(usize, JoinHandle<Outlook>)>,
}

impl Oracle {
    pub fn new(limits: Limits) -> Self {
        Self { limits, search: None }
    }

    pub fn is_busy(&self) -> bool {
        self.search.is_some()
    }

    /// Call whenever the position changes. It waits for the search to end and free its memory.
    pub fn cancel(&mut self) {
        if let Some((_, search)) = self.search.take() {
            self.limits.interrupt.store(true, Relaxed);
            finish(search);
        }
    }

    /// Hands the session what has been found, and begins the search that it wants next.
    pub fn attend(&mut self, session: &mut Session) {
        if let Some((turns, search)) = self.search.take_if(|(_, search)| search.is_finished()) {
            session.learn(turns, finish(search));
        }
        let Some((turns, state)) = session.question().filter(|_| !self.is_busy()) else { return };
        self.limits.interrupt = Arc::new(AtomicBool::new(false));
        let options = Options { limits: self.limits.clone(), ..Options::default() };
        let (level, state) = (session.level.clone(), state.cloned());
        match thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || Outlook::of(&level, state.as_ref(), &options))
        {
            Ok(search) => self.search = Some((turns, search)),
            Err(_) => session.learn(turns, Outlook::Unknown(Limit::Memory)),
        }
    }
}

fn finish(search: JoinHandle<Outlook>) -> Outlook {
    search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
