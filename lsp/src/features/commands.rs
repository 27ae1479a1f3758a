//! Code lenses, and the commands behind them. A command runs only when the user asks, and in a child process.

use std::io::Write;
use std::path::Path;
use std::process::{Command as Process, Stdio};

use rilm_golden::runner::Outcome;
use rilm_ir::Op;
use serde::Deserialize;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::check_variables::{span_of, with_test_file};
use super::diagnostics::plain;
use crate::document::{Document, range_of};
use crate::workspace::{Workspace, path_of};

pub(crate) const RUN: &str = "rilm.server.run";
pub(crate) const TEST: &str = "rilm.server.test";

const VIEWS: [(&str, &str); 4] = [("loops", "Loops"), ("llvm", "LLVM IR"), ("asm", "Assembly"), ("spirv", "SPIR-V")];
/// Functions beyond this many get no lenses.
const MOST_FUNCTIONS: usize = 1000;
const LONGEST_OUTPUT: usize = 1 << 20;

/// The functions of a file that can be lowered, each with its part's offset and the key that names it in commands.
/// The key is its name, with `#2`, `#3` and so on where chunks use a name again.
pub(crate) fn functions<'d>(document: &'d Document<'_>) -> impl Iterator<Item = (String, &'d rilm_db::Part, Op<'d>)> {
    let mut seen = rustc_hash::FxHashMap::<&str, usize>::default();
    let all = document
        .analysis
        .parts
        .iter()
        .flat_map(|part| rilm_db::targets::functions(&part.chunk).into_iter().map(move |op| (part, op)));
    all.filter_map(move |(part, op)| {
        let name = op.symbol_name()?;
        let count = *seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
        Some((if count == 1 { name.to_owned() } else { format!("{name}#{count}") }, part, op))
    })
}

pub(crate) fn lenses(document: &Document<'_>) -> Vec<CodeLens> {
    let lens = |range, title: &str, command: &str, argument: Value| CodeLens {
        range,
        command: Some(Command::new(title.into(), command.into(), Some(vec![argument]))),
        data: None,
    };
    let (uri, run_line) = (document.uri, with_test_file(document, |test| test.first_run_line()).flatten());
    let mut lenses =
        Vec::from_iter(run_line.map(|line| {
            lens(range_of(document.source, span_of(&line)), "Run test", "rilm.test", json!({ "uri": uri }))
        }));
    for (function, part, op) in functions(document).take(MOST_FUNCTIONS) {
        let range = document.range(part, op.span());
        if op.region(0).args().is_empty() {
            lenses.push(lens(range, "Run", "rilm.run", json!({ "uri": uri, "function": function })));
        }
        lenses.extend(VIEWS.map(|(view, title)| {
            lens(range, title, "rilm.showLowered", json!({ "uri": uri, "function": function, "view": view }))
        }));
    }
    lenses
}

#[derive(Deserialize)]
struct Target {
    uri: Url,
    #[serde(default)]
    function: String,
}

fn failure(error: impl ToString) -> Error {
    Error { message: error.to_string().into(), ..Error::internal_error() }
}

/// Runs this program, and returns whether it succeeded, with its two outputs.
fn run_self(arguments: &[&std::ffi::OsStr], folder: Option<&Path>) -> Result<(bool, String, String)> {
    let mut process = Process::new(std::env::current_exe().map_err(failure)?);
    folder.filter(|folder| folder.is_dir()).into_iter().for_each(|folder| _ = process.current_dir(folder));
    let output = process.args(arguments).stdin(Stdio::null()).output().map_err(failure)?;
    let text = |bytes: &[u8]| crate::markdown::clipped(&String::from_utf8_lossy(bytes), LONGEST_OUTPUT);
    Ok((output.status.success(), text(&output.stdout), text(&output.stderr)))
}

pub(crate) fn execute(workspace: &Workspace, params: ExecuteCommandParams) -> Result<Value> {
    let argument = params.arguments.into_iter().next().unwrap_or_default();
    let target: Target = serde_json::from_value(argument).map_err(|error| Error::invalid_params(error.to_string()))?;
    let (success, output) = match params.command.as_str() {
        RUN => run(workspace, &target)?,
        TEST => test(workspace, &target.uri)?,
        _ => return Err(Error::method_not_found()),
    };
    Ok(json!({ "success": success, "output": output }))
}

/// Runs the text in the editor, saved or not. Its chunk is copied to a file with the same line numbers.
fn run(workspace: &Workspace, target: &Target) -> Result<(bool, String)> {
    let snapshot = workspace.snapshot(&target.uri).ok_or_else(|| Error::invalid_params("the file is not open"))?;
    let found = snapshot.run(|document| {
        let (_, part, op) = functions(document).find(|(key, ..)| *key == target.function)?;
        Some((op.symbol_name()?.to_owned(), document.source.position(part.offset).line, part.chunk.source().clone()))
    })?;
    let (name, lines_before, source) =
        found.ok_or_else(|| Error::invalid_params(format!("there is no function @{}", target.function)))?;
    let mut copy = tempfile::Builder::new().suffix(".mlir").tempfile().map_err(failure)?;
    copy.write_all("\n".repeat(lines_before as usize).as_bytes()).map_err(failure)?;
    source.pieces().try_for_each(|(_, text)| copy.write_all(text)).map_err(failure)?;
    let (path, function) = (path_of(&target.uri), format!("--function={name}"));
    let (success, stdout, stderr) =
        run_self(&["run".as_ref(), copy.path().as_ref(), function.as_ref()], path.parent())?;
    Ok((success, (stdout + &stderr).replace(&*copy.path().to_string_lossy(), &path.to_string_lossy())))
}

/// Runs the saved file, and puts each failure on its line.
fn test(workspace: &Workspace, uri: &Url) -> Result<(bool, String)> {
    let (path, version) = (path_of(uri), workspace.snapshot(uri).map(|snapshot| snapshot.version));
    let (success, stdout, stderr) =
        run_self(&["test".as_ref(), "--format=json".as_ref(), path.as_ref()], path.parent())?;
    let outcomes: Vec<Outcome> = stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let failures = outcomes.iter().filter_map(|outcome| outcome.failure.as_ref()).map(|failure| {
        let line = failure.line.saturating_sub(1) as u32;
        plain(
            Range::new(Position::new(line, 0), Position::new(line + 1, 0)),
            DiagnosticSeverity::ERROR,
            failure.message.clone(),
        )
    });
    version.into_iter().for_each(|version| workspace.publish_late(uri, version, "test", failures.clone().collect()));
    Ok((success, outcomes.iter().map(rilm_golden::runner::report::describe).chain([stderr]).collect()))
}
