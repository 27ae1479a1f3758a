//! What an updated chunk and a cold one must agree on. The fuzzer uses it too.

use rilm_ir::Diagnostic;
use rilm_syntax::{Chunk, Options, PrintOptions, Source, print_module};

/// The diagnostics, and every op with its place and what its operands name.
pub(crate) fn observed(chunk: &Chunk) -> (Vec<Diagnostic>, Vec<String>) {
    let mut ops = Vec::new();
    chunk.module().root().walk(&mut |op| {
        let targets = (0..op.operands().len())
            .map(|index| chunk.operand_target(op, index).and_then(|value| chunk.definition_span(value)));
        ops.push(format!("{} {:?} {:?} {:?}", op.name(), op.place(), op.location(), targets.collect::<Vec<_>>()));
    });
    if !chunk.has_errors() {
        let mut text = Vec::new();
        print_module(chunk.module(), &PrintOptions { generic: true, ..PrintOptions::default() }, &mut text).unwrap();
        ops.push(String::from_utf8(text).unwrap());
    }
    (chunk.diagnostics().iter().map(|found| Diagnostic { op: None, ..found.clone() }).collect(), ops)
}

pub(crate) fn cold(source: &Source) -> Chunk {
    Chunk::new(rilm_dialects::registry(), Source::new(source.bytes(source.span()).into_owned()), Options::RECOVERING)
}
