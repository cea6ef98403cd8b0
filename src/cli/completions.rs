//! `gridwise completions`: a shell's completion script, or the manual page.

use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;
use super::shell::{Console, Exit, Outcome, Stop};

/// Print a shell's completion script, or the manual page
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise completions bash > ~/.local/share/bash-completion/completions/gridwise
  gridwise completions fish > ~/.config/fish/completions/gridwise.fish
  gridwise completions man > ~/.local/share/man/man1/gridwise.1")]
pub struct Args {
    /// The shell, or `man` for the manual page
    shell: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Bash,
    Elvish,
    Fish,
    Powershell,
    Zsh,
    Man,
}

pub fn run(args: Args, console: &Console) -> Outcome {
    let text = match args.shell {
        Target::Bash => script(Shell::Bash),
        Target::Elvish => script(Shell::Elvish),
        Target::Fish => script(Shell::Fish),
        Target::Powershell => script(Shell::PowerShell),
        Target::Zsh => script(Shell::Zsh),
        Target::Man => manual().map_err(Stop::Output)?,
    };
    console.print(&String::from_utf8_lossy(&text))?;
    Ok(Exit::Answered)
}

fn script(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "gridwise", &mut script);
    script
}

/// One page, with a section for each command.
fn manual() -> std::io::Result<Vec<u8>> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let (man, mut page) = (Man::new(program.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    page.extend(
        section("DESCRIPTION", &program.get_after_help().unwrap_or_default().to_string()).bytes(),
    );
    for command in program.get_subcommands_mut() {
        let help = command.render_long_help().to_string();
        page.extend(section(&command.get_name().to_uppercase(), &help).bytes());
    }
    Ok(page)
}

/// A section whose text keeps its own layout.
fn section(title: &str, text: &str) -> String {
    let mut section = clap_mangen::roff::Roff::new();
    section
        .control("SH", [title])
        .control("nf", [])
        .text([clap_mangen::roff::roman(text.trim_end())])
        .control("fi", []);
    section.to_roff()
}
