//! The side view: one function, lowered. The function is copied out of the database, and lowered without holding it.

use rilm_db::lower::{self, Artifact, Cpu, CpuOutput, GpuOutput, GpuTarget, Options};
use rilm_db::targets::Target;
use rilm_ir::Module;
use serde::{Deserialize, Serialize};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::TextDocumentIdentifier;

use super::commands::functions;
use crate::document::Document;

/// The protocol's code for a request that was valid but could not be met.
const REQUEST_FAILED: i64 = -32803;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum View {
    Loops,
    Llvm,
    Asm,
    Spirv,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Params {
    pub text_document: TextDocumentIdentifier,
    function: String,
    view: View,
}

#[derive(Serialize)]
pub(crate) struct Lowered {
    text: String,
    language: &'static str,
}

fn failed(message: String) -> Error {
    Error { code: ErrorCode::ServerError(REQUEST_FAILED), message: message.into(), data: None }
}

/// Returns the rest of the work, which may take long and cannot be cancelled.
pub(crate) fn prepare(document: &Document<'_>, params: &Params) -> Result<impl FnOnce() -> Result<Lowered> + use<>> {
    let found = functions(document).find(|(key, ..)| *key == params.function);
    let (_, part, function) = found.ok_or_else(|| failed(format!("there is no function @{}", params.function)))?;
    let (source, offset, view) = (document.source.clone(), part.offset, params.view);
    let at_its_line = move |error: &rilm_ir::Diagnostic| {
        failed(format!("line {}: {}", source.position(offset + error.span.start).line + 1, error.message))
    };
    let module = lower::extract(&part.chunk, function).map_err(&at_its_line)?;
    Ok(move || show(module, view).map_err(|error| at_its_line(&error)))
}

fn show(mut module: Module, view: View) -> rilm_ir::Result<Lowered> {
    let host = Cpu::new(None, None).map_err(|error| module.root().plain_error(error.to_string()))?;
    let mut on_host = |output| lower::build_for_cpu(&mut module, &Options::default(), &host, output);
    let (text, language) = match view {
        View::Loops => (on_host(CpuOutput::Mlir)?, "mlir"),
        View::Llvm => (on_host(CpuOutput::Compiled(Artifact::LlvmIr))?, "llvm"),
        View::Asm => (on_host(CpuOutput::Compiled(Artifact::Assembly))?, "asm"),
        View::Spirv => {
            let target = Target::stated_in(&module).and_then(Target::gpu).unwrap_or(GpuTarget::VULKAN);
            (lower::build_for_gpu(&mut module, &Options::default(), target, GpuOutput::Text)?.code, "spirv")
        }
    };
    Ok(Lowered { text: String::from_utf8_lossy(&text).into_owned(), language })
}
