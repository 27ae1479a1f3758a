//! Messages on standard input and output.
//!
//! tower-lsp's own loop is not used: it copies a message three times, starts handlers out of order, and outlives `exit`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, PoisonError};

use futures::{FutureExt, SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::LspService;
use tower_lsp::jsonrpc::{self, Id, Request, Response};
use tower_lsp::lsp_types::notification::Notification;
use tower_service::Service;

use crate::server::Server;
use crate::workspace::Workspace;

/// A file at the limit of 2 GiB, with room for JSON's escapes.
const LONGEST_MESSAGE: u64 = 2 * rilm_ir::limits::MAX_FILE_BYTES as u64;

/// How far an outline or a chain of selections nests. Clients refuse JSON that is much deeper.
pub(crate) const DEEPEST_ANSWER: usize = 50;

pub(crate) struct Output(Mutex<Box<dyn Write + Send>>);

impl Output {
    /// A failure means that the client is gone, which the end of the input will tell.
    fn send(&self, message: &impl Serialize) {
        let body = serde_json::to_vec(message).unwrap_or_default();
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat();
        let mut out = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        _ = out.write_all(&frame).and_then(|()| out.flush());
    }

    fn respond(&self, id: Id, result: jsonrpc::Result<impl Serialize>) {
        #[derive(Serialize)]
        struct Message<R> {
            jsonrpc: &'static str,
            result: R,
            id: Id,
        }
        match result {
            Ok(result) => self.send(&Message { jsonrpc: "2.0", result, id }),
            Err(error) => self.send(&Response::from_error(id, error)),
        }
    }

    pub(crate) fn notify<N: Notification>(&self, params: N::Params) {
        #[derive(Serialize)]
        struct Message<P> {
            jsonrpc: &'static str,
            method: &'static str,
            params: P,
        }
        self.send(&Message { jsonrpc: "2.0", method: N::METHOD, params });
    }
}

#[derive(Deserialize)]
struct Incoming {
    id: Option<Id>,
    method: Option<String>,
    params: Option<Value>,
    #[serde(default)]
    result: Value,
    error: Option<jsonrpc::Error>,
}

/// `None` at the end of the input.
fn read_message(input: &mut impl BufRead) -> io::Result<Option<serde_json::Result<Incoming>>> {
    let (mut length, mut header) = (None, String::new());
    while length.is_none() || !header.trim().is_empty() {
        header.clear();
        if input.read_line(&mut header)? == 0 {
            return Ok(None);
        }
        if let Some((_, value)) = header.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("content-length"))
        {
            length = value.trim().parse::<u64>().ok().filter(|&length| length <= LONGEST_MESSAGE);
        }
    }
    let mut body = Vec::with_capacity(length.unwrap_or(0) as usize);
    input.take(length.unwrap_or(0)).read_to_end(&mut body)?;
    Ok(Some(serde_json::from_slice(&body)))
}

/// Serves until `exit` or the end of the input. Returns whether `shutdown` came first.
pub fn serve(input: impl Read, output: impl Write + Send + 'static) -> io::Result<bool> {
    let output = Arc::new(Output(Mutex::new(Box::new(output))));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(rilm_ir::limits::STACK_BYTES)
        .build()?;
    let tasks = runtime.handle().clone();
    let workspace = Arc::new(Workspace::new(output.clone(), tasks.clone()));
    let (mut service, socket) = LspService::build(|client| Server::new(client, workspace.clone()))
        .custom_method("rilm/lowered", Server::lowered)
        .finish();
    let (requests, mut responses) = socket.split();
    let outgoing = output.clone();
    std::thread::spawn(move || runtime.block_on(requests.for_each(async |request| outgoing.send(&request))));

    let (mut input, mut was_shut_down, _context) = (BufReader::with_capacity(256 << 10, input), false, tasks.enter());
    while let Some(message) = read_message(&mut input)? {
        match message {
            Err(_) => output.send(&Response::from_error(Id::Null, jsonrpc::Error::parse_error())),
            Ok(Incoming { method: Some(method), .. }) if method == "exit" => break,
            Ok(Incoming { method: Some(method), id: Some(id), params, .. })
                if method == "textDocument/semanticTokens/full" =>
            {
                let (tokens, output) = (service.inner().all_tokens(params.unwrap_or_default()), output.clone());
                tasks.spawn(tokens.map(move |tokens| output.respond(id, tokens)));
            }
            Ok(Incoming { method: Some(method), id, params, .. }) => {
                was_shut_down |= method == "shutdown";
                let request = params
                    .filter(|params| !params.is_null())
                    .into_iter()
                    .fold(Request::build(method), |request, params| request.params(params));
                let request = id.into_iter().fold(request, |request, id| request.id(id)).finish();
                let output = output.clone();
                let mut handled =
                    Box::pin(service.call(request).map(move |response| {
                        response.into_iter().flatten().for_each(|response| output.send(&response))
                    }));
                // An edit is applied by this first poll, and so in order.
                if handled.as_mut().now_or_never().is_none() {
                    tasks.spawn(handled);
                }
            }
            Ok(Incoming { id, result, error, .. }) => {
                let response = Response::from_parts(id.unwrap_or(Id::Null), error.map_or(Ok(result), Err));
                _ = responses.send(response).now_or_never();
            }
        }
        if input.buffer().is_empty() {
            workspace.publish_changed();
        }
    }
    Ok(was_shut_down)
}
