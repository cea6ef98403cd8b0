//! Keeps the open files, and routes each message to the feature that answers it.
//!
//! A file is analysed when a request needs it or no message is waiting, so a burst of edits costs
//! one analysis. A request for inlay hints is held back until the levels are solved.

use std::collections::HashMap;
use std::path::Path;

use crossbeam_channel::{Receiver, Sender, select};
use gen_lsp_types::{self as lsp, Notification as _, Request as _, Uri};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};

use super::analysis::Analysis;
use super::answers::{self, Answer, Job};
use super::position::{Encoding, Positions};
use super::{Ending, completion, diagnostics, highlight, hover, uri};
use crate::check;

pub struct Server<'a> {
    connection: &'a Connection,
    encoding: Encoding,
    /// Whether the editor can be told to ask for inlay hints again.
    refreshes_hints: bool,
    documents: HashMap<Uri, Document>,
    /// Numbers the analyses, so that answers to an old one are dropped.
    serial: i32,
    solved: (Sender<Solved>, Receiver<Solved>),
}

struct Document {
    text: String,
    version: i32,
    /// `None` from an edit until it is analysed.
    known: Option<Known>,
}

struct Known {
    serial: i32,
    analysis: Analysis,
    /// `None` once `answers` is complete.
    job: Option<Job>,
    answers: Vec<Answer>,
    /// Requests for inlay hints that await the job.
    waiting: Vec<(RequestId, lsp::Range)>,
}

/// The serial of an analysis, and the answers to its levels.
type Solved = (i32, Vec<Answer>);

impl<'a> Server<'a> {
    pub fn new(connection: &'a Connection, encoding: Encoding, refreshes_hints: bool) -> Self {
        let (documents, solved) = (HashMap::new(), crossbeam_channel::unbounded());
        Self { connection, encoding, refreshes_hints, documents, serial: 0, solved }
    }

    pub fn run(mut self) -> Ending {
        while let Some(message) = self.next_message() {
            match message {
                Message::Request(request)
                    if request.method == lsp::ShutdownRequest::METHOD.as_str() =>
                {
                    return self.shut_down(request.id);
                }
                Message::Notification(note) if is_exit(&note) => break,
                Message::Request(request) => self.request(&request),
                Message::Notification(note) => self.notification(note),
                Message::Response(_) => {}
            }
        }
        Ending::Abrupt
    }

    /// Does the work that is put off until no message is waiting. `None` if the editor has gone.
    fn next_message(&mut self) -> Option<Message> {
        if let Ok(message) = self.connection.receiver.try_recv() {
            return Some(message);
        }
        self.analyse();
        loop {
            select! {
                recv(self.connection.receiver) -> message => return message.ok(),
                recv(self.solved.1) -> solved => self.deliver(solved.ok()?),
            }
        }
    }

    fn shut_down(mut self, id: RequestId) -> Ending {
        self.forget(|_, _| true);
        self.send(Response::new_ok(id, ()));
        for message in &self.connection.receiver {
            match message {
                Message::Notification(note) if is_exit(&note) => return Ending::Orderly,
                Message::Request(request) => {
                    self.refuse(request.id, ErrorCode::InvalidRequest, "the server has shut down");
                }
                _ => {}
            }
        }
        Ending::Abrupt
    }

    /// If the editor has gone, the next receive ends the session.
    fn send(&self, message: impl Into<Message>) {
        self.connection.sender.send(message.into()).ok();
    }

    fn refuse(&self, id: RequestId, code: ErrorCode, why: &str) {
        self.send(Response::new_err(id, code as i32, why.to_string()));
    }

    fn request(&mut self, request: &Request) {
        use lsp::LspRequestMethod as Method;
        self.analyse();
        match Method::from(request.method.as_str()) {
            Method::TextDocumentHover => {
                self.answer::<lsp::HoverRequest>(request, |file, asked| {
                    hover::hover(file, offset(file, &asked.text_document_position_params))
                })
            }
            Method::TextDocumentDefinition => {
                self.answer::<lsp::DefinitionRequest>(request, |file, asked| {
                    let location =
                        file.definition(offset(file, &asked.text_document_position_params))?;
                    Some(lsp::Definition::from(location).into())
                })
            }
            Method::TextDocumentCompletion => {
                self.answer::<lsp::CompletionRequest>(request, |file, asked| {
                    Some(
                        completion::complete(
                            file,
                            offset(file, &asked.text_document_position_params),
                        )
                        .into(),
                    )
                })
            }
            Method::TextDocumentCodeAction => self
                .answer::<lsp::CodeActionRequest>(request, |file, asked| {
                    Some(diagnostics::quick_fixes(file, asked.range))
                }),
            Method::TextDocumentSemanticTokensFull => {
                self.answer::<lsp::SemanticTokensRequest>(request, |file, _| {
                    Some(highlight::tokens(file))
                });
            }
            Method::TextDocumentFormatting => {
                self.answer::<lsp::DocumentFormattingRequest>(request, |file, _| file.formatting());
            }
            Method::TextDocumentInlayHint => self.await_hints(request),
            _ => self.refuse(request.id.clone(), ErrorCode::MethodNotFound, "unknown method"),
        }
    }

    /// The parameters of a request about an open file. Any other request is answered here.
    fn understand<R: lsp::Request>(&self, request: &Request) -> Option<(Uri, R::Params)> {
        let uri =
            Uri(request.params["textDocument"]["uri"].as_str().unwrap_or_default().to_string());
        match serde_json::from_value(request.params.clone()) {
            Ok(params) if self.documents.contains_key(&uri) => return Some((uri, params)),
            Ok(_) => self.send(Response::new_ok(request.id.clone(), ())),
            Err(why) => self.refuse(request.id.clone(), ErrorCode::InvalidParams, &why.to_string()),
        }
        None
    }

    fn answer<R: lsp::Request>(
        &self,
        request: &Request,
        feature: fn(&Analysis, R::Params) -> R::Result,
    ) {
        if let Some((uri, params)) = self.understand::<R>(request)
            && let Some(known) = &self.documents[&uri].known
        {
            self.send(Response::new_ok(request.id.clone(), feature(&known.analysis, params)));
        }
    }

    fn await_hints(&mut self, request: &Request) {
        if let Some((uri, params)) = self.understand::<lsp::InlayHintRequest>(request)
            && let Some(known) = self.documents.get_mut(&uri).and_then(|it| it.known.as_mut())
        {
            known.waiting.push((request.id.clone(), params.range));
            known.ready_hints().into_iter().for_each(|response| self.send(response));
        }
    }

    fn notification(&mut self, note: Notification) {
        use lsp::LspNotificationMethod as Method;
        let Notification { method, params } = note;
        // A notification cannot be answered, so one that is malformed is dropped.
        let _ = match Method::from(method.as_str()) {
            Method::TextDocumentDidOpen => serde_json::from_value(params).map(|it| self.open(it)),
            Method::TextDocumentDidChange => serde_json::from_value(params).map(|it| self.edit(it)),
            Method::TextDocumentDidClose => serde_json::from_value(params).map(|it| self.close(it)),
            Method::TextDocumentDidSave | Method::WorkspaceDidChangeWatchedFiles => {
                return self.forget(|_, known| known.uses_others());
            }
            _ => return,
        };
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let lsp::TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.touch(&uri);
        self.documents.insert(uri, Document { text, version, known: None });
    }

    fn edit(&mut self, params: lsp::DidChangeTextDocumentParams) {
        use lsp::TextDocumentContentChangeEvent as Change;
        let uri = params.text_document.text_document_identifier.uri;
        self.touch(&uri);
        let Some(document) = self.documents.get_mut(&uri) else { return };
        document.version = params.text_document.version;
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => document.text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let positions = Positions::new(&document.text, self.encoding);
                    let start = positions.offset(part.range.start);
                    let end = positions.offset(part.range.end).max(start);
                    document.text.replace_range(start..end, &part.text);
                }
            }
        }
    }

    fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        self.touch(&uri);
        self.documents.remove(&uri);
        self.publish(&uri);
    }

    /// Forgets all that may depend on the text of this file.
    fn touch(&mut self, changed: &Uri) {
        self.forget(|uri, known| uri == changed || known.uses_others());
    }

    fn forget(&mut self, is_stale: impl Fn(&Uri, &Known) -> bool) {
        let stale = self
            .documents
            .iter_mut()
            .filter_map(|(uri, it)| it.known.take_if(|known| is_stale(uri, known)));
        let waiting: Vec<_> = stale.flat_map(|known| known.waiting).collect();
        for (id, _) in waiting {
            self.refuse(id, ErrorCode::ContentModified, "the file has changed");
        }
    }

    /// Brings every open file's analysis up to date, and starts solving its levels.
    fn analyse(&mut self) {
        let stale = self.documents.iter().filter(|(_, document)| document.known.is_none());
        let resolver = |path: &Path| self.buffer(path).map_or_else(|| check::from_disk(path), Ok);
        let analyses: Vec<Analysis> =
            stale.map(|(uri, it)| Analysis::new(uri, &it.text, self.encoding, &resolver)).collect();
        for analysis in analyses {
            self.serial += 1;
            let (serial, uri, solved) = (self.serial, analysis.uri.clone(), self.solved.0.clone());
            let deliver = move |answers| drop(solved.send((serial, answers)));
            let job = analysis.loader.clone().and_then(|loader| Job::start(loader, deliver));
            let known = Known { serial, analysis, job, answers: Vec::new(), waiting: Vec::new() };
            self.documents.entry(uri.clone()).and_modify(|document| document.known = Some(known));
            self.publish(&uri);
        }
    }

    /// The text of a file that is open, saved or not.
    fn buffer(&self, path: &Path) -> Option<String> {
        let wanted = uri::canonical(path);
        let is_wanted = |uri| uri::to_path(uri).is_some_and(|path| uri::canonical(&path) == wanted);
        self.documents.iter().find(|(uri, _)| is_wanted(uri)).map(|(_, it)| it.text.clone())
    }

    fn publish(&self, uri: &Uri) {
        let document = self.documents.get(uri);
        let known = document.and_then(|it| it.known.as_ref());
        let params = lsp::PublishDiagnosticsParams {
            uri: uri.clone(),
            version: document.map(|it| it.version),
            diagnostics: known.map(|it| diagnostics::all(&it.analysis)).unwrap_or_default(),
        };
        self.send(Notification::new(
            lsp::PublishDiagnosticsNotification::METHOD.to_string(),
            params,
        ));
    }

    fn deliver(&mut self, (serial, answers): Solved) {
        let mut all = self.documents.values_mut().filter_map(|document| document.known.as_mut());
        let Some(known) = all.find(|known| known.serial == serial) else { return };
        let has_news = known.finish(answers);
        let (uri, responses) = (known.analysis.uri.clone(), known.ready_hints());
        if has_news {
            self.publish(&uri);
        }
        if responses.is_empty() && self.refreshes_hints {
            let method = lsp::InlayHintRefreshRequest::METHOD.to_string();
            self.send(Request::new(serial.into(), method, ()));
        }
        responses.into_iter().for_each(|response| self.send(response));
    }
}

impl Known {
    fn uses_others(&self) -> bool {
        self.analysis.names.first_use.is_some()
    }

    /// Takes the job's answers. Returns whether they add to the diagnostics.
    fn finish(&mut self, mut answers: Vec<Answer>) -> bool {
        let shown = &mut self.analysis.diagnostics;
        let before = shown.len();
        for found in answers.iter_mut().flat_map(|answer| answer.diagnostics.drain(..)) {
            if !shown.contains(&found) {
                shown.push(found);
            }
        }
        (self.job, self.answers) = (None, answers);
        shown.len() > before
    }

    fn ready_hints(&mut self) -> Vec<Response> {
        let ready = if self.job.is_none() { std::mem::take(&mut self.waiting) } else { Vec::new() };
        let hints = |range| answers::hints(&self.analysis, &self.answers, range);
        ready.into_iter().map(|(id, range)| Response::new_ok(id, hints(range))).collect()
    }
}

fn is_exit(note: &Notification) -> bool {
    note.method == lsp::ExitNotification::METHOD.as_str()
}

fn offset(analysis: &Analysis, place: &lsp::TextDocumentPositionParams) -> usize {
    analysis.positions().offset(place.position)
}
