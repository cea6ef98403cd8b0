//! Runs the built program, in the repository or in a folder of a test's own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_gridwise");

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Runs the program in the root of the repository, with nothing on standard input.
pub fn gridwise(args: &[&str]) -> Ran {
    gridwise_with_input(args, "")
}

pub fn gridwise_with_input(args: &[&str], input: impl AsRef<[u8]>) -> Ran {
    run(command(root()).args(args), input.as_ref())
}

/// The program, shielded from the settings of whoever runs the tests.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder);
    for setting in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLORTERM", "COLUMNS"] {
        command.env_remove(setting);
    }
    command
}

pub fn run(command: &mut Command, input: &[u8]) -> Ran {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().expect("the program starts");
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may rightly stop before it has read everything.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).expect("the program prints UTF-8");
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    let code = output.status.code().unwrap_or_else(|| panic!("{}\n{stderr}", output.status));
    Ran { code, stdout, stderr }
}

/// What one run of the program did.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}", self.transcript());
        self
    }

    /// Standard output, read as one JSON value a line.
    #[track_caller]
    pub fn json(&self) -> Vec<serde_json::Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|why| panic!("{why}: {line}"));
        self.stdout.lines().map(parse).collect()
    }

    /// Both streams and the exit code, for a snapshot.
    pub fn transcript(&self) -> String {
        let stderr = if self.stderr.is_empty() { "" } else { "--- stderr\n" };
        format!("{}{stderr}{}--- exit {}\n", self.stdout, self.stderr, self.code)
    }
}

/// An empty folder, which is removed when the test ends.
pub struct Folder(TempDir);

impl Folder {
    /// A folder that holds these files, each given as a name and its content.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs the program in this folder, so that its reports name files as the test does.
    pub fn gridwise(&self, args: &[&str]) -> Ran {
        self.gridwise_with_input(args, "")
    }

    pub fn gridwise_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        run(command(self.0.path()).args(args), input.as_ref())
    }
}

/// The files of one extension in and under a folder of the repository. There is at least one.
pub fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let (mut files, mut pending) = (Vec::new(), vec![root().join(folder)]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|own| own == extension) {
            files.push(path);
        }
    }
    assert!(!files.is_empty(), "{folder} holds no .{extension} file");
    files.sort();
    files
}

/// Whether generated text is to be rewritten, as snapshots then are, in place of being compared.
pub fn is_updating() -> bool {
    std::env::var_os("INSTA_UPDATE").is_some_and(|mode| mode == "always")
}

/// Rules for tests that need any simple puzzle. Its input is bare maps.
pub const MAZE: &str = "\
tile floor '.'
tile wall '#' blocks
tile goal 'G'
piece you '@'
move walk(d in orthogonal) { step you d }
win when you on goal
";

/// A puzzle file with one level, whose other statements are `extra`.
pub fn with_level(rules: &str, extra: &str, map: &str) -> String {
    format!("{rules}\nlevel {{\n{extra}\nmap \"\"\"\n{map}\n\"\"\"\n}}\n")
}

/// Sends a signal, such as `INT`, to a program that a test has started.
#[cfg(unix)]
pub fn signal(process: u32, name: &str) {
    let kill = Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status();
    assert!(kill.unwrap().success());
}
