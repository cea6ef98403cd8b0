//! A small editor that talks to the real `gridwise lsp` over its standard input and output.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

use crate::support::{Folder, command};

pub struct Editor {
    server: Child,
    output: BufReader<ChildStdout>,
    folder: Folder,
    last_id: i32,
    /// The file that requests are about, and its text.
    uri: String,
    text: String,
    pub capabilities: Value,
}

impl Editor {
    /// An editor that offers nothing beyond the protocol's defaults, with `text` open.
    pub fn on(text: &str) -> Self {
        let mut editor = Self::start(json!({}), &[]);
        editor.open("a.puzzle", text);
        editor
    }

    pub fn start(capabilities: Value, files: &[(&str, &str)]) -> Self {
        let folder = Folder::with(files);
        let mut lsp = command(&folder.path(""));
        let mut server =
            lsp.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (uri, text) = Default::default();
        let mut editor =
            Self { server, output, folder, last_id: 0, uri, text, capabilities: Value::Null };
        let result = editor.call("initialize", json!({ "capabilities": capabilities })).unwrap();
        editor.capabilities = result["capabilities"].clone();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let folder = self.folder.path("").canonicalize().unwrap();
        format!("file://{}/{name}", folder.display()).replace(' ', "%20")
    }

    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn receive(&mut self) -> Message {
        Message::read(&mut self.output).unwrap().expect("the server is running")
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_string(), params));
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.last_id += 1;
        self.send(Request::new(self.last_id.into(), method.to_string(), params));
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.last_id.into());
                return response.response_result;
            }
        }
    }

    pub fn open(&mut self, name: &str, text: &str) {
        (self.uri, self.text) = (self.uri(name), text.to_string());
        let document =
            json!({ "uri": self.uri, "languageId": "gridwise", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, change: Value) {
        let document = json!({ "uri": self.uri, "version": 2 });
        let params = json!({ "textDocument": document, "contentChanges": [change] });
        self.notify("textDocument/didChange", params);
    }

    /// The next diagnostics published for a file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            if let Message::Notification(note) = self.receive()
                && note.params["uri"] == self.uri(name)
            {
                return note.params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    /// Makes a `textDocument/…` request about the file opened last.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri });
        self.call(&format!("textDocument/{method}"), params).unwrap()
    }

    /// Asks about a place, given as the text around it with `^` for the cursor.
    pub fn ask_at(&mut self, method: &str, place: &str) -> Value {
        let position = self.position(place);
        self.ask(method, json!({ "position": position }))
    }

    /// In UTF-16 units.
    pub fn position(&self, place: &str) -> Value {
        let start = self.text.find(&place.replace('^', "")).expect("the place is in the text");
        let before = &self.text[..start + place.find('^').unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({ "line": before.matches('\n').count(), "character": column })
    }

    /// Sends `exit`, and gives the exit code.
    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        while Message::read(&mut self.output).unwrap().is_some() {}
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
