//! `fireteam lsp`: a language server for scenes and definitions.
//!
//! Errors come from the real loader. The rest reads a forgiving `outline` of the text, since that is mostly broken while it is typed.

mod assist;
mod outline;
mod project;
mod symbols;

use std::collections::BTreeSet;

use fireteam::{Library, NodeHelp};
use fireteam_sim::Scene;
use lsp_server::{Connection, ErrorCode, Message, Notification, Response};
use serde_json::{Value, json};

use crate::{Failure, Outcome};
use assist::Cursor;
use project::Workspace;

struct Server<'a> {
    schema: &'a [NodeHelp],
    workspace: Workspace,
    /// The addresses of the files that the editor has been given errors for.
    faulted: BTreeSet<String>,
}

pub(crate) fn serve() -> Outcome {
    let (connection, threads) = Connection::stdio();
    connection.initialize(json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": ["$", "="] },
        "hoverProvider": true,
        "definitionProvider": true,
    }))?;
    converse(&connection, &schema())?;
    drop(connection);
    threads.join()?;
    Ok(String::new())
}

pub(crate) fn schema() -> Vec<NodeHelp> {
    [Library::schema(), Scene::schema()].concat()
}

/// Answers an editor until it leaves.
pub(crate) fn converse(connection: &Connection, schema: &[NodeHelp]) -> Result<(), Failure> {
    let mut server = Server { schema, workspace: Workspace::default(), faulted: BTreeSet::new() };
    let mut is_stale = false;
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => break,
            Message::Request(request) => {
                let response = match server.answer(&request.method, &request.params) {
                    Some(Ok(result)) => Response::new_ok(request.id, result),
                    Some(Err(error)) => {
                        Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string())
                    }
                    None => Response::new_err(request.id, ErrorCode::MethodNotFound as i32, request.method),
                };
                connection.sender.send(response.into())?;
            }
            Message::Notification(notification) => is_stale |= server.take_in(&notification),
            Message::Response(_) => {}
        }
        // While someone types faster than it can check, it checks only the latest text.
        if connection.receiver.is_empty() && std::mem::take(&mut is_stale) {
            server.diagnose().into_iter().try_for_each(|notification| connection.sender.send(notification.into()))?;
        }
    }
    Ok(())
}

impl Server<'_> {
    /// Returns whether any text may have changed.
    fn take_in(&mut self, Notification { method, params }: &Notification) -> bool {
        let Some(uri) = params["textDocument"]["uri"].as_str() else { return false };
        let last_change = params["contentChanges"].as_array().and_then(|changes| changes.last());
        match last_change.unwrap_or(&params["textDocument"])["text"].as_str() {
            Some(text) => self.workspace.open(uri, text),
            None if method == "textDocument/didClose" => self.workspace.close(uri),
            None => {}
        }
        true
    }

    /// Returns `None` for a method that it does not have.
    fn answer(&self, method: &str, params: &Value) -> Option<Result<Value, Failure>> {
        let assist: fn(&Cursor<'_>) -> Value = match method {
            "textDocument/completion" => |cursor| cursor.complete(),
            "textDocument/hover" => |cursor| cursor.hover(),
            "textDocument/definition" => |cursor| cursor.definition(),
            _ => return None,
        };
        let answer = || {
            let uri = params["textDocument"]["uri"].as_str().ok_or("it names no document")?;
            let [line, column] =
                ["line", "character"].map(|part| params["position"][part].as_u64().unwrap_or(0) as usize);
            let files = self.workspace.files_with(uri).ok_or("that document is not open")?;
            let offset = files[0].outline.offset(line, column);
            Ok(assist(&Cursor::new(self.schema, &self.workspace, &files, offset)))
        };
        Some(answer())
    }

    fn diagnose(&mut self) -> Vec<Notification> {
        let mut errors = self.workspace.errors();
        let mended = std::mem::replace(&mut self.faulted, errors.keys().cloned().collect());
        for uri in mended {
            errors.entry(uri).or_default();
        }
        let publish = |(uri, diagnostics)| {
            Notification::new(
                "textDocument/publishDiagnostics".into(),
                json!({ "uri": uri, "diagnostics": diagnostics }),
            )
        };
        errors.into_iter().map(publish).collect()
    }
}
