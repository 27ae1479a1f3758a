//! A small editor that talks to `rilm lsp`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{RILM, Scratch};

/// In a test's text, marks the cursor.
const CURSOR: char = '¦';

/// The server is ended after this long, so that a test which waits in vain fails.
const LONGEST_SECONDS: &str = "120";

pub(crate) struct Editor {
    pub server: Child,
    pub input: ChildStdin,
    output: BufReader<ChildStdout>,
    pub scratch: Scratch,
    pub uri: String,
    pub text: String,
    pub version: i64,
    cursor: Value,
    next_id: i64,
}

fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

impl Editor {
    pub(crate) fn open(marked: &str) -> Editor {
        Editor::open_among(&[], marked)
    }

    /// Opens `a.mlir`, in a folder with these other files.
    pub(crate) fn open_among(files: &[(&str, &str)], marked: &str) -> Editor {
        let (scratch, text) = (Scratch::with(files), marked.replace(CURSOR, ""));
        scratch.write("a.mlir", &text);
        let mut server = scratch
            .command("timeout")
            .args([LONGEST_SECONDS, RILM, "lsp"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut editor = Editor {
            input: server.stdin.take().unwrap(),
            output: BufReader::new(server.stdout.take().unwrap()),
            server,
            uri: format!("file://{}", scratch.path("a.mlir").display()),
            cursor: position(&text, marked.find(CURSOR).unwrap_or(0)),
            scratch,
            text,
            version: 1,
            next_id: 0,
        };
        let capabilities =
            json!({ "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } } });
        editor.request(
            "initialize",
            json!({ "rootUri": format!("file://{}", editor.scratch.path("").display()), "capabilities": capabilities }),
        );
        let document = json!({ "uri": editor.uri, "languageId": "mlir", "version": 1, "text": editor.text });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
        editor
    }

    pub(crate) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        self.input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    pub(crate) fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            while !header.ends_with("\r\n\r\n") {
                assert!(self.output.read_line(&mut header).unwrap() > 0, "the server ended");
            }
            let mut body = vec![0; header.trim().rsplit(' ').next().unwrap().parse().unwrap()];
            self.output.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if wanted(&message) {
                return message;
            }
        }
    }

    /// The result, or the error.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        let id = self.next_id;
        self.send(json!({ "id": id, "method": method, "params": params }));
        let response = self.receive(|message| message["id"] == id && message["method"].is_null());
        response.get("error").unwrap_or(&response["result"]).clone()
    }

    /// A `textDocument/` request at the cursor, or over the whole text, with these further parameters.
    pub(crate) fn ask_with(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri });
        params["position"] = self.cursor.clone();
        params["positions"] = json!([self.cursor]);
        params["range"] = json!({ "start": position("", 0), "end": position(&self.text, self.text.len()) });
        self.request(&format!("textDocument/{method}"), params)
    }

    pub(crate) fn ask(&mut self, method: &str) -> Value {
        let context = json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false });
        self.ask_with(method, json!({ "context": context, "options": { "tabSize": 2, "insertSpaces": true } }))
    }

    /// Replaces the first `old` in the text.
    pub(crate) fn replace(&mut self, old: &str, new: &str) {
        let start = self.text.find(old).unwrap();
        let range = json!({ "start": position(&self.text, start), "end": position(&self.text, start + old.len()) });
        self.text.replace_range(start..start + old.len(), new);
        self.version += 1;
        let document = json!({ "uri": self.uri, "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": new }] }),
        );
    }

    /// The first diagnostics of the current version that pass the test.
    pub(crate) fn diagnostics_where(&mut self, test: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let version = self.version;
        let list = |message: &Value| {
            message["params"]["diagnostics"].as_array().filter(|_| message["params"]["version"] == version).cloned()
        };
        list(&self.receive(|message| list(message).is_some_and(|found| test(&found)))).unwrap()
    }

    /// Each diagnostic as `underlined text: first line of the message`.
    pub(crate) fn diagnostics(&mut self) -> Vec<String> {
        let found = self.diagnostics_where(|_| true);
        found
            .iter()
            .map(|found| {
                format!(
                    "{}: {}",
                    self.text_of(&found["range"]),
                    found["message"].as_str().unwrap().lines().next().unwrap()
                )
            })
            .collect()
    }

    fn offsets(&self, range: &Value) -> std::ops::Range<usize> {
        let offset = |wanted: &Value| {
            let [line, units] = ["line", "character"].map(|key| wanted[key].as_u64().unwrap() as usize);
            let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
            start
                + String::from_utf16(&self.text[start..].encode_utf16().take(units).collect::<Vec<_>>()).unwrap().len()
        };
        offset(&range["start"])..offset(&range["end"])
    }

    pub(crate) fn text_of(&self, range: &Value) -> &str {
        &self.text[self.offsets(range)]
    }

    pub(crate) fn with_edits(&self, edits: &Value) -> String {
        let mut edits: Vec<_> = edits
            .as_array()
            .unwrap()
            .iter()
            .map(|edit| (self.offsets(&edit["range"]), edit["newText"].as_str().unwrap()))
            .collect();
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        edits.into_iter().fold(self.text.clone(), |mut text, (range, new)| {
            text.replace_range(range, new);
            text
        })
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.input.write_all(b"Content-Length: 17\r\n\r\n{\"method\":\"exit\"}");
        _ = self.server.wait();
    }
}

/// The value at `pointer` in each item of a list.
pub(crate) fn column(list: &Value, pointer: &str) -> Vec<Value> {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|item| item.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}
