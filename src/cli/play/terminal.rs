//! The terminal, taken over for a game and given back on every way out: a return, a panic or a signal.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crossterm::terminal::{
    self, Clear, ClearType, DisableLineWrap, EnableLineWrap, EnterAlternateScreen,
    LeaveAlternateScreen,
};
use crossterm::{cursor, execute, queue};

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// What is on the screen.
    shown: Vec<String>,
}

impl Terminal {
    pub fn take() -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report_panic(panic);
        }));
        #[cfg(unix)]
        give_back_on_signals()?;
        let terminal = Self { shown: Vec::new() };
        enter()?;
        Ok(terminal)
    }

    /// Columns and lines. A terminal that does not say is taken to be of the usual size.
    pub fn size(&self) -> (usize, usize) {
        let size = terminal::size().ok().filter(|&(columns, lines)| columns > 0 && lines > 0);
        size.map_or((80, 24), |(columns, lines)| (columns.into(), lines.into()))
    }

    /// Makes the next `show` draw everything.
    pub fn forget(&mut self) {
        self.shown.clear();
    }

    pub fn show(&mut self, mut lines: Vec<String>) -> io::Result<()> {
        lines.truncate(self.size().1);
        if lines == self.shown {
            return Ok(());
        }
        let mut frame = Vec::new();
        for (row, line) in lines.iter().enumerate() {
            queue!(frame, cursor::MoveTo(0, row as u16), Clear(ClearType::CurrentLine))?;
            frame.extend(line.bytes());
        }
        queue!(frame, Clear(ClearType::FromCursorDown))?;
        self.shown = lines;
        let mut out = io::stdout().lock();
        if IS_TAKEN.load(SeqCst) {
            out.write_all(&frame).and_then(|()| out.flush())
        } else {
            Ok(())
        }
    }

    /// Does what Ctrl-Z does outside a game.
    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        #[cfg(unix)]
        signal_hook::low_level::raise(signal_hook::consts::SIGTSTP)?;
        self.forget();
        enter()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn enter() -> io::Result<()> {
    IS_TAKEN.store(true, SeqCst);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, DisableLineWrap, cursor::Hide)
}

/// If the terminal has gone, there is nothing to give back and nobody to tell.
fn give_back() {
    let mut out = io::stdout().lock();
    if IS_TAKEN.swap(false, SeqCst) {
        let _ = execute!(out, cursor::Show, EnableLineWrap, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

/// On a thread of its own, so that it works whatever the game is busy with.
#[cfg(unix)]
fn give_back_on_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            give_back();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
