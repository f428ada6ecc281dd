//! A server for the Language Server Protocol, on standard input and output.
//!
//! Worlds are checked on a second thread, so that a question never waits for a large model to load.

mod answers;
mod document;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::files::source::Sources;
use crate::import::symbols::Symbol;
use answers::Asking;
use document::Document;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};

/// Checks a world, whose files are read through these sources.
pub type Check<'a> = &'a (dyn Fn(&Path, Sources) -> (Vec<Diagnostic>, Vec<Symbol>) + Sync);

struct Server<'a> {
    connection: &'a Connection,
    /// By URI, each with the names that its latest check found.
    open: Mutex<BTreeMap<String, (Document, Vec<Symbol>)>>,
}

impl Server<'_> {
    fn open(&self) -> MutexGuard<'_, BTreeMap<String, (Document, Vec<Symbol>)>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, its side of the connection ends the loop.
        let _ = self.connection.sender.send(message.into());
    }

    fn publish(&self, uri: &str, diagnostics: Value) {
        let params = json!({"uri": uri, "diagnostics": diagnostics});
        self.send(Notification::new("textDocument/publishDiagnostics".into(), params));
    }

    /// Checks every open world, since one may place or include another. The one that changed goes first.
    fn check_all(&self, changed: &str, check: Check) {
        let mut all =
            Vec::from_iter(self.open().iter().map(|(uri, it)| (uri.clone(), it.0.clone())));
        all.sort_by_key(|it| it.0 != changed);
        for (uri, document) in &all {
            let mut sources = Sources::default();
            sources.unsaved =
                all.iter().map(|(_, it)| (it.path.clone(), it.text.clone())).collect();
            let (messages, symbols) = check(&document.path, sources);
            if let Some(now) = self.open().get_mut(uri).filter(|now| now.0.text == document.text) {
                now.1 = symbols;
                self.publish(
                    uri,
                    messages.iter().map(|it| answers::diagnostic(it, document)).collect(),
                );
            }
        }
    }

    /// Returns the URI of a text that has changed.
    fn hear(&self, Notification { method, params }: Notification) -> Option<String> {
        let uri = params["textDocument"]["uri"].as_str()?;
        let text = match method.strip_prefix("textDocument/")? {
            "didOpen" => &params["textDocument"]["text"],
            "didChange" => &params["contentChanges"].as_array()?.last()?["text"],
            "didSave" => return Some(uri.into()),
            "didClose" => {
                return self
                    .open()
                    .remove(uri)
                    .map(|_| self.publish(uri, json!([])))
                    .and(Some(uri.into()));
            }
            _ => return None,
        };
        let document = Document { path: document::path_of(uri), text: text.as_str()?.into() };
        let mut open = self.open();
        let symbols = open.remove(uri).map(|earlier| earlier.1).unwrap_or_default();
        open.insert(uri.into(), (document, symbols));
        Some(uri.into())
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let open = self.open();
        let asking = params["textDocument"]["uri"].as_str().and_then(|uri| open.get(uri)).map(
            |(document, symbols)| {
                let (line, byte) = document.locate(&params["position"]);
                Asking { document, symbols, line, byte }
            },
        );
        let answer = match &*method {
            "textDocument/completion" => asking.map(|it| it.completions()),
            "textDocument/hover" => asking.and_then(|it| it.hover()),
            "textDocument/definition" => asking.and_then(|it| it.definition()),
            "textDocument/documentColor" => {
                Some(asking.map_or(json!([]), |it| answers::colors(it.document)))
            }
            "textDocument/colorPresentation" => Some(answers::color_presentation(&params["color"])),
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("{method} is not known"),
                );
            }
        };
        Response::new_ok(id, answer)
    }
}

fn broken(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("bad-protocol", format!("the editor's connection failed: {cause}"))
        .advise("an editor starts `worldwalk lsp`, as the manual's page on editors describes")
}

/// Returns once the editor has said goodbye.
pub fn serve(check: Check) -> Result<()> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "completionProvider": {"triggerCharacters": [" "]},
        "hoverProvider": true,
        "definitionProvider": true,
        "colorProvider": true,
    });
    connection.initialize(capabilities).map_err(broken)?;
    let (server, (changes, changed)) =
        (&Server { connection: &connection, open: Mutex::default() }, mpsc::channel::<String>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while let Ok(uri) = changed.recv() {
                server.check_all(&changed.try_iter().last().unwrap_or(uri), check);
            }
        });
        // Moved in, so that the other thread ends with this one.
        let changes = changes;
        for message in &connection.receiver {
            match message {
                Message::Request(request)
                    if connection.handle_shutdown(&request).map_err(broken)? =>
                {
                    break;
                }
                Message::Request(request) => server.send(server.answer(request)),
                Message::Notification(news) => _ = server.hear(news).map(|uri| changes.send(uri)),
                Message::Response(_) => {}
            }
        }
        Ok::<_, Diagnostic>(())
    })?;
    drop(connection);
    threads.join().map_err(broken)
}
