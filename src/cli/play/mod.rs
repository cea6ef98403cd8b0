//! `gridwise play`: turns keys into moves, and keeps the screen, the hints and the files up to date.

mod oracle;
mod screen;
mod shelf;
mod terminal;

use std::io::{self, IsTerminal};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};

use super::shell::{Console, Exit, LimitArgs, Outcome, Problems, Source, Stop, code, wording};
use crate::diagnostic::Diagnostic;
use crate::draw::Page;
use crate::play::{Pick, Session};
use crate::route::{Spelling, refused};
use crate::rules::Point;
use oracle::Oracle;
use shelf::Shelf;
use terminal::Terminal;

/// A search follows every move, so by default it gives up before it slows the machine down.
const HINT_STATES: u64 = 20_000_000;

/// Play in the terminal, with undo and hints
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise play sokoban
  gridwise play mine.puzzle --level 2

Keys:
  arrows, WASD    Move
  Tab, 1-9        Select a piece or another move; Enter or Space plays it
  u, r            Undo, restart
  h               Show the best next move; press again to play it
  n, p            Next level, previous level
  q               Quit

The files are read again whenever they are saved. The limits are those of the search for hints.")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    limits: LimitArgs,
}

struct App {
    shelf: Shelf,
    /// Of the level being played.
    index: usize,
    session: Session,
    oracle: Oracle,
    /// Shown until the next key.
    notice: String,
    shows_hint: bool,
    /// Why the saved files could not be read.
    broken: Option<Problems>,
}

pub fn run(mut args: Args, console: &Console) -> Outcome {
    let shelf = Shelf::open(args.source)?;
    if !io::stdout().is_terminal() {
        let fault = Diagnostic::error(code::NO_TERMINAL, "`play` needs a terminal");
        return Err(fault
            .help("to check moves from a script, use `gridwise replay --moves`")
            .into());
    }
    args.limits.max_states.get_or_insert(HINT_STATES);
    let (session, oracle) =
        (Session::new(shelf.levels[0].clone()), Oracle::new(args.limits.in_background()));
    let mut app = App {
        shelf,
        index: 0,
        session,
        oracle,
        notice: String::new(),
        shows_hint: false,
        broken: None,
    };
    let exit = app.run(console.page.color).map_err(Stop::Output)?;

    // The moves outlast the screen, to be given to `replay`.
    let (level, route) = (&app.session.level, app.session.route());
    if route.len() > 1 {
        console.print(&wording::heading(console.page, level, "you played"))?;
        console.print(&wording::moves(console.page, &Spelling::of(level, &route)))?;
    }
    Ok(exit)
}

impl App {
    fn run(&mut self, color: bool) -> io::Result<Exit> {
        let mut terminal = Terminal::take()?;
        loop {
            self.reload();
            self.oracle.attend(&mut self.session);
            let (width, height) = terminal.size();
            terminal.show(screen::lines(self, Page { width, height, color }))?;
            if !event::poll(Duration::from_millis(if self.oracle.is_busy() { 20 } else { 200 }))? {
                continue;
            }
            match event::read()? {
                Event::Key(key) if key.is_release() => {}
                Event::Key(KeyEvent { code, modifiers: KeyModifiers::CONTROL, .. }) => match code {
                    KeyCode::Char('c') => return Ok(Exit::Interrupted),
                    KeyCode::Char('d') => return Ok(Exit::Answered),
                    KeyCode::Char('z') => terminal.suspend()?,
                    // A line feed, which some terminals send for Enter.
                    KeyCode::Char('j') => self.press(KeyCode::Enter),
                    _ => terminal.forget(),
                },
                Event::Key(KeyEvent { code: KeyCode::Char('q' | 'Q'), .. }) => {
                    return Ok(Exit::Answered);
                }
                Event::Key(key) => self.press(key.code),
                _ => terminal.forget(),
            }
        }
    }

    fn press(&mut self, key: KeyCode) {
        let showed_hint = std::mem::take(&mut self.shows_hint);
        self.notice.clear();
        let key = if let KeyCode::Char(letter) = key {
            KeyCode::Char(letter.to_ascii_lowercase())
        } else {
            key
        };
        match key {
            KeyCode::Char('u' | 'z') | KeyCode::Backspace => self.undo(1),
            KeyCode::Char('r') => self.undo(usize::MAX),
            KeyCode::Char('n') => {
                self.turn_to(self.index.checked_add(1), "This is the last level.")
            }
            KeyCode::Char('p') => {
                self.turn_to(self.index.checked_sub(1), "This is the first level.")
            }
            KeyCode::Char('h' | '?') => match self.hinted().filter(|_| showed_hint) {
                Some(pick) => self.carry_out(pick),
                None => self.shows_hint = true,
            },
            _ => {
                let pick = self.pick(key);
                self.carry_out(pick);
            }
        }
    }

    fn pick(&mut self, key: KeyCode) -> Pick {
        let state = self.session.state().clone();
        let Ok(menu) = &mut self.session.menu else { return Pick::Nothing };
        match key {
            KeyCode::Up | KeyCode::Char('w') => return menu.arrow(Point::UP, &state),
            KeyCode::Down | KeyCode::Char('s') => return menu.arrow(Point::DOWN, &state),
            KeyCode::Left | KeyCode::Char('a') => return menu.arrow(Point::LEFT, &state),
            KeyCode::Right | KeyCode::Char('d') => return menu.arrow(Point::RIGHT, &state),
            KeyCode::Enter | KeyCode::Char(' ') => return menu.confirm(),
            KeyCode::Char(digit @ '1'..='9') => return menu.choose(digit as usize - '1' as usize),
            KeyCode::Tab => menu.cycle(1),
            KeyCode::BackTab => menu.cycle(-1),
            KeyCode::Esc => menu.widen(),
            _ => {}
        }
        Pick::Nothing
    }

    fn hinted(&self) -> Option<Pick> {
        let hint = self.session.hint()?;
        self.session
            .menu
            .as_ref()
            .ok()?
            .turns()
            .find(|turn| turn.action == *hint)
            .cloned()
            .map(Pick::Play)
    }

    fn carry_out(&mut self, pick: Pick) {
        match pick {
            Pick::Play(turn) => {
                self.oracle.cancel();
                self.session.play(turn);
            }
            Pick::Refused(refusal) => {
                let rule = wording::excerpt(self.shelf.puzzle.sources.text(refusal.span()));
                self.notice =
                    format!("Not allowed: {} (`{rule}`).", refused(&self.session.level, refusal));
            }
            Pick::Nothing => {}
        }
    }

    fn undo(&mut self, turns: usize) {
        self.oracle.cancel();
        self.session.undo(turns);
    }

    fn turn_to(&mut self, index: Option<usize>, otherwise: &str) {
        match index.filter(|&index| index < self.shelf.levels.len()) {
            Some(index) => drop(self.begin(index)),
            None => self.notice = otherwise.into(),
        }
    }

    /// Returns the session that ends.
    fn begin(&mut self, index: usize) -> Session {
        self.oracle.cancel();
        self.index = index;
        std::mem::replace(&mut self.session, Session::new(self.shelf.levels[index].clone()))
    }

    fn reload(&mut self) {
        let Some(refreshed) = self.shelf.refresh() else { return };
        self.broken = refreshed.err();
        if self.broken.is_some() {
            return;
        }
        let (levels, name) = (&self.shelf.levels, &self.session.level.name);
        let namesakes =
            (0..levels.len()).filter(|&index| name.is_some() && levels[index].name == *name);
        let index = namesakes.min_by_key(|index| index.abs_diff(self.index));
        let earlier = self.begin(index.unwrap_or(self.index.min(levels.len() - 1)));
        self.notice = match self.session.repeat(&earlier) {
            true => "Reloaded.".into(),
            false => "Reloaded. Your moves were kept as far as they are still legal.".into(),
        };
    }
}
