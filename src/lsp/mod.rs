//! The language server: answers an editor over a connection, from the same checker as `check`.
//!
//! `server` keeps the open files and routes messages, `analysis` is what is known of one version of
//! a file, and each feature has a module that reads an analysis. Names are resolved from the syntax
//! tree, not from checked rules, so that they work in a file with errors.

mod analysis;
mod answers;
mod builtin;
mod completion;
mod diagnostics;
mod highlight;
mod hover;
mod names;
mod position;
mod scope;
mod server;
mod uri;

use gen_lsp_types as lsp;
use lsp_server::{Connection, ProtocolError};
use serde_json::json;

use position::Encoding;
use server::Server;

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor sent `shutdown` and then `exit`.
    Orderly,
    Abrupt,
}

/// Serves one editor until it leaves.
pub fn serve(connection: &Connection) -> Result<Ending, ProtocolError> {
    let (id, params) = connection.initialize_start()?;
    let offered = |pointer| params.pointer(pointer).cloned().unwrap_or_default();
    let encodings = serde_json::from_value(offered("/capabilities/general/positionEncodings"));
    let encoding = Encoding::choose(&encodings.unwrap_or(Vec::new()));
    let refreshes_hints = offered("/capabilities/workspace/inlayHint/refreshSupport") == true;
    let identity = json!({ "name": "gridwise", "version": env!("CARGO_PKG_VERSION") });
    let result = json!({ "capabilities": capabilities(encoding), "serverInfo": identity });
    connection.initialize_finish(id, result)?;
    Ok(Server::new(connection, encoding, refreshes_hints).run())
}

fn capabilities(encoding: Encoding) -> serde_json::Value {
    json!({
        "positionEncoding": encoding.kind(),
        "textDocumentSync": {
            "openClose": true,
            "change": lsp::TextDocumentSyncKind::Incremental,
            "save": true,
        },
        "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix] },
        "completionProvider": { "triggerCharacters": ["."] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
        "semanticTokensProvider": { "legend": highlight::legend(), "full": true },
    })
}
