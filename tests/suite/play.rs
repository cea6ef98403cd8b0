//! `play`, in a pseudo-terminal whose screen is read as a person would read it.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use pty_process::blocking::{Command, Pty};

use crate::support::{Folder, MAZE, PROGRAM, signal, with_level};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const ROWS: NonZeroU16 = NonZeroU16::new(30).unwrap();
const COLUMNS: NonZeroU16 = NonZeroU16::new(80).unwrap();
const UP: &str = "\x1b[A";
const RIGHT: &str = "\x1b[C";

struct Player {
    folder: Folder,
    pty: Arc<Pty>,
    child: Child,
    output: Receiver<Vec<u8>>,
    terminal: vt100::Parser,
}

impl Player {
    /// The shell outlives the game, to say what state the terminal was left in.
    fn start(puzzle: &str) -> Self {
        let folder = Folder::with(&[("a.puzzle", puzzle)]);
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS.get(), COLUMNS.get())).unwrap();
        let script = r#"before=$(stty -g); sh -c 'echo $$ > pid; exec "$0" play a.puzzle' "$0"
            code=$?; [ "$before" = "$(stty -g)" ] && echo "restored after $code""#;
        let shell = Command::new("sh").args(["-c", script, PROGRAM]).current_dir(folder.path(""));
        let child = shell.env("TERM", "xterm").env_remove("NO_COLOR").spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let mut player =
            Self { folder, pty, child, output, terminal: vt100::Parser::new(ROWS, COLUMNS, 0) };
        player.sees("q quit");
        player
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        while !self.terminal.screen().contents().contains(text) {
            let Ok(bytes) = self.output.recv_timeout(PATIENCE) else {
                panic!("no {text:?} on the screen:\n{}", self.terminal.screen().contents());
            };
            self.terminal.process(&bytes);
        }
        self
    }

    #[track_caller]
    fn ends_with(&mut self, code: i32) {
        self.sees(&format!("restored after {code}"));
        let screen = self.terminal.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor());
    }
}

impl Drop for Player {
    /// Ending the shell hangs up on a game that is still running.
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_game_has_moves_undo_hints_and_levels() {
    let rules = format!("{MAZE}tile ice '~' on leave {{ become wall }}");
    let mut player = Player::start(&with_level(&with_level(&rules, "", ".~@.G"), "", "G\n@"));
    player.sees(". ~ @ . G").press(UP).sees("the edge of the board is in the way");
    player.press("aa").sees("@ # . . G").sees("can no longer be won");
    player.press("u").sees(". @ . . G").sees("time=1");
    player.press("h").sees("Hint: walk(right), to win with 4 moves").press("h").sees(". # @ . G");
    player.press("dd").sees("You win with 4 moves. The best is 2 moves.");
    player.press("r").sees(". ~ @ . G").press(RIGHT).press(RIGHT).sees("which is optimal");
    player.press("n").sees("(2 of 2)").press(UP).sees("You win").press("q").ends_with(0);
    player.sees("you played");
}

#[test]
fn any_move_can_be_picked() {
    let rules = "tile road '.'\ntile gate '#' blocks unless time % 2 == 1\npiece car 'A'..='Z'
        move drive(v in car, d in orthogonal, n in 1..=2) { repeat n { step v d } }
        move honk { }
        win when any v in car: v on cell(1, 3)";
    let mut player = Player::start(&with_level(rules, "", "A..#\nB..."));
    player.sees("[1:drive(A,…)]").press("\t").sees("[2:drive(B,…)]");
    player.press(RIGHT).sees("[1:drive(B,right,1)]").press("2").sees(". . B .").sees("A . . ░");
    player.press(" ").sees("A . . #").press(RIGHT).sees("You win with 3 moves");
}

#[test]
fn a_saved_file_is_read_again() {
    let mut player = Player::start(&with_level(MAZE, "", "@.G"));
    player.press("d").sees(". @ G");
    player.folder.write("a.puzzle", with_level(MAZE, "", "@.?G"));
    player.sees("The saved file has an error");
    // The help lists every declaration, which takes more than one line of this screen.
    player.folder.write("a.puzzle", "oops");
    player.sees("no declaration starts with").sees("`meter`").sees("`input`");
    player.folder.write("a.puzzle", with_level(MAZE, "", "@...G"));
    player.sees(". @ . . G");
}

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    let puzzle = with_level(MAZE, "", "@.G");
    Player::start(&puzzle).press("\x03").ends_with(130);
    for (name, number) in [("HUP", 1), ("INT", 2), ("TERM", 15)] {
        let mut player = Player::start(&puzzle);
        signal(player.folder.read("pid").trim().parse().unwrap(), name);
        player.ends_with(128 + number);
    }
}

#[test]
fn without_a_terminal_there_is_no_game() {
    let folder = Folder::with(&[("a.puzzle", &with_level(MAZE, "", "@.G"))]);
    assert!(folder.gridwise(&["play", "a.puzzle"]).exits(2).stderr.contains("needs a terminal"));
}
