//! `gridwise lsp`: the language server, on standard input and output.

use lsp_server::Connection;

use super::shell::{Exit, Outcome, code};
use crate::diagnostic::Diagnostic;
use crate::lsp::{Ending, serve};

/// Serve an editor over the Language Server Protocol
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gridwise lsp    The command to give an editor, which starts it and talks to it")]
pub struct Args {
    /// Accepted because some editors always pass it; there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> Outcome {
    let (connection, threads) = Connection::stdio();
    let ending = serve(&connection).map_err(|error| not_an_editor(&error))?;
    drop(connection);
    threads.join().map_err(|error| not_an_editor(&error))?;
    // The protocol asks for code 1 unless `shutdown` came before `exit`.
    Ok(if ending == Ending::Orderly { Exit::Answered } else { Exit::Failed })
}

fn not_an_editor(error: &dyn std::error::Error) -> Diagnostic {
    Diagnostic::error(code::PROTOCOL, format!("the exchange with the editor broke down: {error}"))
        .help("`gridwise lsp` is for an editor to start; to check a file, run `gridwise check`")
}
