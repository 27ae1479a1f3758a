//! Which feature answers each message.

use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::cursor::Cursor;
use crate::document::Document;
use crate::features::*;
use crate::workspace::{Snapshot, Workspace, path_of};

const CLIENT_CHECK_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) struct Server {
    client: Client,
    workspace: Arc<Workspace>,
    client_capabilities: OnceLock<ClientCapabilities>,
    index: Arc<symbols::Index>,
    sent_tokens: Arc<tokens::Sent>,
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| Err(Error::internal_error()))
}

/// Ends the process when the client's does, even if something else keeps our input open.
async fn exit_with(client: u32) {
    let is_alive = || Path::new(&format!("/proc/{client}")).exists();
    // A client in another container has an id that means nothing here.
    if is_alive() {
        while is_alive() {
            tokio::time::sleep(CLIENT_CHECK_INTERVAL).await;
        }
        std::process::exit(1);
    }
}

impl Server {
    pub(crate) fn new(client: Client, workspace: Arc<Workspace>) -> Server {
        Server {
            client,
            workspace,
            client_capabilities: OnceLock::new(),
            index: Arc::default(),
            sent_tokens: Arc::default(),
        }
    }

    fn snapshot(&self, uri: &Url) -> Result<Snapshot> {
        self.workspace.snapshot(uri).ok_or_else(|| Error::invalid_params(format!("{uri} is not open")))
    }

    /// Not routed by tower-lsp, which would make a JSON value of each of the millions of numbers.
    pub(crate) fn all_tokens(&self, params: Value) -> impl Future<Output = Result<SemanticTokens>> + use<> {
        let params = serde_json::from_value(params).map_err(|error| Error::invalid_params(error.to_string()));
        let snapshot = params.and_then(|params: SemanticTokensParams| self.snapshot(&params.text_document.uri));
        let sent = self.sent_tokens.clone();
        off_thread(move || snapshot?.run(|document| sent.full(document)))
    }

    async fn with_document<T: Send + 'static>(
        &self,
        uri: &Url,
        work: impl FnOnce(&Document<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        let snapshot = self.snapshot(uri)?;
        off_thread(move || snapshot.run(work)).await
    }

    async fn with_cursor<T: Send + 'static>(
        &self,
        at: TextDocumentPositionParams,
        work: impl FnOnce(&Cursor<'_>) -> T + Send + 'static,
    ) -> Result<T> {
        self.with_document(&at.text_document.uri, move |document| work(&Cursor::at(document, at.position))).await
    }

    fn client_can(&self, capability: impl FnOnce(&ClientCapabilities) -> Option<bool>) -> bool {
        self.client_capabilities.get().and_then(capability).unwrap_or(false)
    }

    pub(crate) async fn lowered(&self, params: lowering::Params) -> Result<lowering::Lowered> {
        let uri = params.text_document.uri.clone();
        let job = self.with_document(&uri, move |document| lowering::prepare(document, &params)).await??;
        off_thread(job).await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.index.set_roots(folders.chain(params.root_uri).map(|uri| path_of(&uri)));
        self.client_capabilities.get_or_init(|| params.capabilities);
        params.process_id.into_iter().for_each(|client| _ = tokio::spawn(exit_with(client)));
        let server_info = ServerInfo { name: "rilm".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: crate::capabilities::all(), server_info: Some(server_info) })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.client_can(|can| can.workspace.as_ref()?.did_change_watched_files?.dynamic_registration) {
            let register_options =
                Some(json!({ "watchers": [{ "globPattern": "**/*.td" }, { "globPattern": "**/rilm.toml" }] }));
            let watch = Registration {
                id: "project".into(),
                method: "workspace/didChangeWatchedFiles".into(),
                register_options,
            };
            _ = self.client.register_capability(vec![watch]).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        self.workspace.open(params.text_document);
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        self.workspace.change(&params.text_document.uri, params.text_document.version, params.content_changes);
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.sent_tokens.forget(&params.text_document.uri);
        self.workspace.close(params.text_document.uri);
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        let workspace = self.workspace.clone();
        tokio::task::spawn_blocking(move || workspace.refresh_projects());
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.with_cursor(params.text_document_position_params, hover::hover).await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        Ok(self.with_cursor(params.text_document_position_params, navigation::definition).await?.map(Into::into))
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.with_cursor(params.text_document_position, move |cursor| {
            navigation::references(cursor, params.context.include_declaration)
        })
        .await
    }

    async fn document_highlight(&self, params: DocumentHighlightParams) -> Result<Option<Vec<DocumentHighlight>>> {
        self.with_cursor(params.text_document_position_params, navigation::highlights).await
    }

    async fn prepare_rename(&self, params: TextDocumentPositionParams) -> Result<Option<PrepareRenameResponse>> {
        Ok(self.with_cursor(params, rename::prepare).await?.map(PrepareRenameResponse::Range))
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let renamed = self
            .with_cursor(params.text_document_position, move |cursor| rename::rename(cursor, &params.new_name))
            .await?;
        renamed.map(Some).map_err(Error::invalid_params)
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        Ok(Some(self.with_document(&params.text_document.uri, symbols::outline).await?.into()))
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<Vec<SymbolInformation>>> {
        let (index, workspace) = (self.index.clone(), self.workspace.clone());
        off_thread(move || Ok(Some(index.search(&workspace, &params.query)))).await
    }

    async fn prepare_call_hierarchy(
        &self,
        params: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        Ok(self.with_cursor(params.text_document_position_params, calls::prepare).await?.map(|item| vec![item]))
    }

    async fn incoming_calls(
        &self,
        params: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        self.with_cursor(calls::position_of(params.item), calls::incoming).await
    }

    async fn outgoing_calls(
        &self,
        params: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        self.with_cursor(calls::position_of(params.item), calls::outgoing).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.with_document(&params.text_document.uri, ranges::folds).await.map(Some)
    }

    async fn selection_range(&self, params: SelectionRangeParams) -> Result<Option<Vec<SelectionRange>>> {
        self.with_document(&params.text_document.uri, move |document| {
            Some(ranges::selections(document, &params.positions))
        })
        .await
    }

    async fn document_link(&self, params: DocumentLinkParams) -> Result<Option<Vec<DocumentLink>>> {
        self.with_document(&params.text_document.uri, links::links).await.map(Some)
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let snippets = self.client_can(|can| {
            can.text_document.as_ref()?.completion.as_ref()?.completion_item.as_ref()?.snippet_support
        });
        self.with_cursor(params.text_document_position, move |cursor| {
            Some(completion::complete(cursor, snippets).into())
        })
        .await
    }

    async fn completion_resolve(&self, item: CompletionItem) -> Result<CompletionItem> {
        let Some(uri) = item.data.clone().and_then(|uri| serde_json::from_value(uri).ok()) else { return Ok(item) };
        self.with_document(&uri, |document| completion::document_op(document, item)).await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.with_cursor(params.text_document_position_params, signature::help).await
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.with_document(&params.text_document.uri, move |document| Some(hints::result_types(document, params.range)))
            .await
    }

    async fn semantic_tokens_range(
        &self,
        params: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        self.with_document(&params.text_document.uri, move |document| {
            Some(tokens::in_range(document, params.range).into())
        })
        .await
    }

    async fn semantic_tokens_full_delta(
        &self,
        params: SemanticTokensDeltaParams,
    ) -> Result<Option<SemanticTokensFullDeltaResult>> {
        let sent = self.sent_tokens.clone();
        self.with_document(&params.text_document.uri, move |document| {
            Some(sent.delta(document, &params.previous_result_id))
        })
        .await
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        self.with_document(&params.text_document.uri, move |document| Some(fixes::quick_fixes(document, params.range)))
            .await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.with_document(&params.text_document.uri, commands::lenses).await.map(Some)
    }

    async fn formatting(&self, params: DocumentFormattingParams) -> Result<Option<Vec<TextEdit>>> {
        self.with_document(&params.text_document.uri, formatting::edits).await.map(Some)
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let workspace = self.workspace.clone();
        off_thread(move || commands::execute(&workspace, params)).await.map(Some)
    }
}
