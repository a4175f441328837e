//! The language server's documents. Each `@` in one is taken out, and is a place where the editor asks for help.

#[expect(dead_code, reason = "nothing here speaks over the standard streams")]
#[path = "../../../crates/fireteam-cli/src/lsp/mod.rs"]
mod lsp;

use std::sync::LazyLock;

use fireteam::NodeHelp;
use lsp_server::{Connection, Message, Notification, Request};
use serde_json::json;

use crate::readers;

/// An address with no folder, so that the server has no neighbours to read.
const URI: &str = "untitled:a";
const MAX_PLACES: usize = 2;

static SCHEMA: LazyLock<Vec<NodeHelp>> = LazyLock::new(lsp::schema);

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let texts = [readers::KDL].into_iter().chain(readers::SCENES);
    let marked = texts.map(|text| text.replace("level", "tier").replace("is=", "is=@").replace("$", "$@"));
    marked.chain(["agent é😀 {\r\n\tbrain { wa@it \"\\@".into()]).map(String::into_bytes).collect()
}

/// Returns whether the server answered every request.
pub(crate) fn read(marked: &str) -> bool {
    let text = marked.replace('@', "");
    if readers::names_files(&text) {
        return false;
    }
    let (server, editor) = Connection::memory();
    let send = |message: Message| editor.sender.send(message).expect("the server's end is open");
    let document = json!({ "textDocument": { "uri": URI, "text": text } });
    send(Notification::new("textDocument/didOpen".into(), document).into());
    let mut asked = 0;
    for (at, _) in marked.match_indices('@').take(MAX_PLACES) {
        let before = marked[..at].replace('@', "");
        let row = before.rsplit('\n').next().unwrap_or_default();
        let position = json!({ "line": before.matches('\n').count(), "character": row.encode_utf16().count() });
        for method in ["completion", "hover", "definition"] {
            let params = json!({ "textDocument": { "uri": URI }, "position": position });
            send(Request::new(0.into(), format!("textDocument/{method}"), params).into());
            asked += 1;
        }
    }
    drop(editor.sender);
    lsp::converse(&server, &SCHEMA).expect("the editor's end is open");
    editor.receiver.try_iter().filter(|message| matches!(message, Message::Response(_))).count() == asked
}
