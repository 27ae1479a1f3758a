//! `rilm opt`: stands in for mlir-opt.

mod flags;
mod report;

use std::cell::Cell;
use std::io::{BufWriter, Write};
use std::ops::Range;

use bytes::Bytes;
use flags::Flags;
pub(super) use flags::described;
use memchr::{memchr_iter, memmem};
use report::Part;
use rilm_files::OutputFile;
use rilm_ir::print::AttrOptions;
use rilm_ir::verify::{Mode, verify};
use rilm_ir::{Attr, Diagnostic, Module, Span, Value};
use rilm_passes::{Moment, Pass, Pipeline};
use rilm_syntax::{Chunk, Options, PrintOptions, Registry, Source, file_location, print_module};

use crate::files::{STANDARD_STREAM, read_source, source_name};
use crate::io::{Io, Status};

/// The IR of a larger file is left for the end of the process to free, which is quicker.
const FREED_UP_TO_BYTES: u32 = 1 << 20;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub(super) struct Args {
    /// mlir-opt's arguments; see `rilm opt --help`
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<String>,
}

pub(super) fn run(args: Args, io: &mut Io<'_>) -> anyhow::Result<Status> {
    let (flags, pipeline) = match flags::parse(&args.arguments) {
        Ok(parsed) => parsed,
        Err(error) => return super::explain_usage(&error, io),
    };
    let registry = flags.project.setup_for(&flags.input, io)?.registry;
    if flags.show_dialects {
        writeln!(io.stdout, "Available Dialects: {}", registry.dialect_names().join(","))?;
        return Ok(Status::Success);
    }
    let (opt, text) = (Opt { registry, flags: &flags, pipeline }, read_source(&flags.input, io)?);
    let succeeded = if flags.output == *STANDARD_STREAM {
        let mut out = BufWriter::with_capacity(64 << 10, &mut io.stdout);
        opt.file(&text, &mut out, io.stderr).and_then(|succeeded| out.flush().map(|()| succeeded))?
    } else {
        let mut out = OutputFile::create(&io.resolve(&flags.output))?;
        opt.file(&text, &mut out, io.stderr)? && out.commit().map(|()| true)?
    };
    Ok(if succeeded { Status::Success } else { Status::Failure })
}

/// The ranges between the markers. As in mlir-opt, a marker may stand anywhere in a line.
fn split(text: &[u8], marker: Option<&str>) -> Vec<Range<usize>> {
    let Some(marker) = marker.filter(|marker| !marker.is_empty()) else {
        return std::iter::once(0..text.len()).collect();
    };
    let cuts =
        memmem::find_iter(text, marker).filter(|at| text.get(at + marker.len()) != Some(&b'0')).chain([text.len()]);
    cuts.scan(0, |start, cut| Some(std::mem::replace(start, cut + marker.len())..cut)).collect()
}

struct Opt<'a> {
    registry: &'static Registry,
    flags: &'a Flags,
    pipeline: Pipeline,
}

impl Opt<'_> {
    fn file(&self, text: &Bytes, out: &mut dyn Write, errors: &mut dyn Write) -> std::io::Result<bool> {
        let name = source_name(&self.flags.input);
        let (mut succeeded, counted) = (true, Cell::new((0, 0)));
        for (index, range) in split(text, self.flags.split_input_file.as_deref()).into_iter().enumerate() {
            if index > 0 && !self.flags.output_split_marker.is_empty() {
                writeln!(out, "{}", self.flags.output_split_marker)?;
            }
            let lines_before = || {
                let (offset, lines) = counted.get();
                counted.set((range.start, lines + memchr_iter(b'\n', &text[offset..range.start]).count() as u32));
                counted.get().1
            };
            let part =
                Part { file: &name, source: Source::new(text.slice(range.clone())), lines_before: &lines_before };
            let diagnostics = self.part(&part, out, errors)?;
            succeeded &= match self.flags.verify_diagnostics {
                Some(level) => part.verify(&diagnostics, level, errors)?,
                None => part.report(&diagnostics, errors)?,
            };
        }
        Ok(succeeded)
    }

    fn read(&self, source: Source) -> Chunk {
        let (allow_unregistered, implicit_module) =
            (self.flags.allow_unregistered_dialect, !self.flags.no_implicit_module);
        Chunk::new(self.registry, source, Options { mode: Mode::Stop, allow_unregistered, implicit_module })
    }

    fn part(&self, part: &Part<'_>, out: &mut dyn Write, errors: &mut dyn Write) -> std::io::Result<Vec<Diagnostic>> {
        let chunk = self.read(part.source.clone());
        let mut diagnostics = chunk.diagnostics().to_vec();
        let is_valid = !chunk.has_errors();
        // Only locations need more than the IR, and the rest makes room for the output.
        let (mut module, chunk) = if self.flags.mlir_print_debuginfo {
            (chunk.module().clone(), Some(chunk))
        } else {
            (chunk.into_module(), None)
        };
        if is_valid && self.flags.verify_roundtrip {
            diagnostics.extend(self.check_round_trip(&module)?);
        }
        if is_valid && !self.pipeline.is_empty() {
            let mut dump = |moment: Moment, pass: &Pass, module: &Module| {
                if self.flags.dumps(moment, pass) {
                    let mut errors = BufWriter::new(&mut *errors);
                    _ = writeln!(errors, "// -----// IR Dump {moment:?} ({}) //----- //", pass.name);
                    _ = self.print(part, chunk.as_ref(), module, &mut errors);
                }
            };
            match self.pipeline.run(&mut module, &mut dump) {
                Err(error) => diagnostics.push(*error),
                Ok(()) if self.flags.verify_each == Some(false) => {}
                Ok(()) => diagnostics.extend(verify(&module, Mode::Stop).into_iter().filter(Diagnostic::is_error)),
            }
        }
        if !diagnostics.iter().any(Diagnostic::is_error) {
            self.print(part, chunk.as_ref(), &module, out)?;
        }
        if self.flags.split_input_file.is_none() && part.source.len() > FREED_UP_TO_BYTES {
            std::mem::forget((chunk, module));
        }
        Ok(diagnostics)
    }

    fn print(
        &self,
        part: &Part<'_>,
        chunk: Option<&Chunk>,
        module: &Module,
        out: &mut dyn Write,
    ) -> std::io::Result<()> {
        let (flags, file) = (self.flags, Attr::string(part.file));
        let locate = |span: Span, argument: Option<Value<'_>>| {
            let owner = |argument: Value<'_>| Some(argument.block()?.parent_op()?.span());
            let span = argument
                .and_then(|argument| chunk?.definition_span(argument.id()).or_else(|| owner(argument)))
                .unwrap_or(span);
            let (line, column) = if span == Span::default() { (0, 0) } else { part.line_and_column(span.start) };
            file_location(&file, line, column)
        };
        let options = PrintOptions {
            generic: flags.mlir_print_op_generic,
            local_scope: flags.mlir_print_local_scope,
            locate: flags.mlir_print_debuginfo.then_some(&locate),
            elide_resources_above: flags.mlir_elide_resource_strings_if_larger,
            attrs: AttrOptions {
                elide_elements_above: flags.mlir_elide_elementsattrs_if_larger,
                hex_above: flags.mlir_print_elementsattrs_with_hex_if_larger.map(|count| count as usize),
            },
        };
        print_module(module, &options, out)?;
        writeln!(out)
    }

    fn check_round_trip(&self, module: &Module) -> std::io::Result<Option<Diagnostic>> {
        let print = |module: &Module, generic: bool| {
            let mut text = Vec::new();
            print_module(module, &PrintOptions { generic, ..PrintOptions::default() }, &mut text).map(|()| text)
        };
        let reference = print(module, true)?;
        for text in [print(module, false)?, reference.clone()] {
            let again = self.read(Source::new(text));
            let message = match again.diagnostics().iter().find(|diagnostic| diagnostic.is_error()) {
                Some(error) => {
                    format!("failed to parse textual content back, cannot verify round-trip: {}", error.message)
                }
                None if print(again.module(), true)? != reference => {
                    "roundTrip testing roundtripped module differs from reference".into()
                }
                None => continue,
            };
            return Ok(Some(*module.root().plain_error(message)));
        }
        Ok(None)
    }
}
