//! Runs the program under test on one input, without a shell, and ends all that it started.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

/// The most bytes of output that a program may print beyond the length of the right answer.
pub const MAX_EXTRA_OUTPUT: usize = 1 << 20;
/// How much of its standard error is kept.
const KEPT_ERRORS: usize = 4096;
const LONGEST_NAP: Duration = Duration::from_millis(10);
/// How long to wait for a pipe that something outside the program's group may hold open.
const PIPE_GRACE: Duration = Duration::from_secs(1);

pub struct Program<'a> {
    pub name: &'a OsString,
    pub arguments: &'a [OsString],
    /// Whether the user has asked to stop. The program has its own group, so Ctrl-C misses it.
    pub is_interrupted: &'a dyn Fn() -> bool,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub ending: Ending,
    pub output: String,
    pub errors: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    Crashed(ExitStatus),
    TimedOut,
    /// It printed past the cap.
    Flooded,
}

impl Program<'_> {
    /// Fails with [`io::ErrorKind::Interrupted`] if the user asks to stop.
    pub fn run(
        &self,
        input: &str,
        time_limit: Duration,
        expected_length: usize,
    ) -> io::Result<Run> {
        let mut command = Command::new(self.name);
        command
            .args(self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;

        let cap = expected_length + MAX_EXTRA_OUTPUT;
        let (mut stdin, input) = (child.stdin.take().expect("it is piped"), input.to_owned());
        // A program is free not to read all of its input.
        thread::spawn(move || stdin.write_all(input.as_bytes()).ok());
        let output = capture(child.stdout.take().expect("it is piped"), cap + 1);
        let errors = capture(child.stderr.take().expect("it is piped"), KEPT_ERRORS);

        let mut printed = None;
        let ending = self.wait(&mut child, time_limit, |nap| {
            match &printed {
                None => printed = output.recv_timeout(nap).ok(),
                Some(_) => thread::sleep(nap),
            }
            printed.as_ref().is_some_and(|printed| printed.len() > cap)
        });
        end_with_children(&mut child);
        let ending = ending?;

        let printed = printed.or_else(|| output.recv_timeout(PIPE_GRACE).ok()).unwrap_or_default();
        let errors = errors.recv_timeout(PIPE_GRACE).unwrap_or_default();
        Ok(Run {
            ending: if printed.len() > cap { Ending::Flooded } else { ending },
            output: String::from_utf8_lossy(&printed).into_owned(),
            errors: String::from_utf8_lossy(&errors).into_owned(),
        })
    }

    /// `nap` waits for at most the time given, and tells whether the output is past its cap.
    fn wait(
        &self,
        child: &mut Child,
        limit: Duration,
        mut nap: impl FnMut(Duration) -> bool,
    ) -> io::Result<Ending> {
        let started = Instant::now();
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(if status.success() {
                    Ending::Finished
                } else {
                    Ending::Crashed(status)
                });
            } else if (self.is_interrupted)() {
                return Err(io::ErrorKind::Interrupted.into());
            } else if started.elapsed() >= limit {
                return Ok(Ending::TimedOut);
            } else if nap((started.elapsed() / 8).clamp(Duration::from_micros(100), LONGEST_NAP)) {
                return Ok(Ending::Flooded);
            }
        }
    }
}

/// Sends the first `kept` bytes of a pipe, and discards the rest so that the writer never blocks.
fn capture(mut pipe: impl Read + Send + 'static, kept: usize) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.by_ref().take(kept as u64).read_to_end(&mut bytes).ok();
        sender.send(bytes).ok();
        io::copy(&mut pipe, &mut io::sink()).ok();
    });
    receiver
}

/// Each step fails harmlessly if there is nothing left to end.
fn end_with_children(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        kill_process_group(Pid::from_child(child), Signal::KILL).ok();
    }
    #[cfg(windows)]
    if matches!(child.try_wait(), Ok(None)) {
        Command::new("taskkill").args(["/F", "/T", "/PID", &child.id().to_string()]).output().ok();
    }
    child.kill().ok();
    child.wait().ok();
}
