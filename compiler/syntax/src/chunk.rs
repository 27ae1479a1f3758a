//! One independent part of a file, read, linked and verified, and kept so across edits.

use rilm_ir::limits::MOST_SUGGESTIONS;
use rilm_ir::verify::{Mode, Verdicts, reverify};
use rilm_ir::{Attr, Block, Code, Diagnostic, Focus, Module, Op, Span, Type, ValueId, nearest};
use rustc_hash::FxHashSet;

use crate::lexer::Lexer;
use crate::link::{LinkError, definition_span, link};
use crate::notices::{NearOps, diagnose};
use crate::parse::{Expected, Parsed, Reusable, expected_after, parse_file, reserve, type_at};
use crate::source::PIECE_BYTES;
use crate::tables::Tables;
use crate::{Alias, AttrPrinter, Notice, Registry, Source, Token, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Options {
    pub mode: Mode,
    pub allow_unregistered: bool,
    /// Wraps the ops in a `builtin.module` unless they are one.
    pub implicit_module: bool,
}

impl Options {
    /// As mlir-opt reads a file by default.
    pub const STRICT: Options = Options { mode: Mode::Stop, allow_unregistered: false, implicit_module: true };
    /// For `check` and the editor.
    pub const RECOVERING: Options = Options { mode: Mode::Recover, allow_unregistered: true, implicit_module: true };
}

/// Replaced ops stay in the arenas. After this much more text than the chunk has was parsed, it starts afresh.
const SLACK_BYTES: u64 = 64 << 10;

/// Spans are offsets into its own source.
pub struct Chunk {
    registry: &'static Registry,
    options: Options,
    source: Source,
    module: Module,
    tables: Tables,
    notices: Vec<Notice>,
    diagnostics: Vec<Diagnostic>,
    verdicts: Verdicts,
    near_ops: NearOps,
    bytes_parsed: u64,
}

impl Chunk {
    /// The calling thread needs a stack of [`rilm_ir::limits::STACK_BYTES`] for the deepest input.
    pub fn new(registry: &'static Registry, source: Source, options: Options) -> Chunk {
        let (mut module, mut tables) = (Module::new(registry), Tables::default());
        // A longer piece is one line, most likely of data.
        reserve(&mut module, &mut tables, source.pieces().map(|(_, text)| text.len().min(PIECE_BYTES)).sum());
        let parsed = parse_file(registry, &source, options, (module, tables, None));
        Chunk::finish(registry, source, options, parsed, Verdicts::default(), NearOps::default())
    }

    /// The same as [`Chunk::new`] gives, found by redoing only what the change from the old text touches.
    pub fn updated(mut self, registry: &'static Registry, source: Source, options: Options) -> Chunk {
        let is_worn = self.bytes_parsed > 2 * u64::from(source.len()) + SLACK_BYTES;
        if self.registry != registry || self.options != options || is_worn {
            drop(self);
            return Chunk::new(registry, source, options);
        }
        let (replaced, new_length) = self.source.difference(&source);
        if replaced.is_empty() && new_length == 0 {
            return self;
        }
        let reusable = Reusable::salvage(&mut self.module, &mut self.tables, self.notices, replaced, new_length);
        let parsed = parse_file(registry, &source, options, (self.module, self.tables, Some(reusable)));
        let mut chunk = Chunk::finish(registry, source, options, parsed, self.verdicts, self.near_ops);
        chunk.bytes_parsed += self.bytes_parsed;
        chunk
    }

    fn finish(
        registry: &'static Registry,
        source: Source,
        options: Options,
        parsed: Parsed,
        mut verdicts: Verdicts,
        near_ops: NearOps,
    ) -> Chunk {
        let Parsed { mut module, mut tables, errors, notices, stopped, aliases_changed, bytes_parsed } = parsed;
        let link_errors = link(&mut module, &mut tables, &mut verdicts, options.mode, aliases_changed);
        let bytes_parsed = bytes_parsed.into();
        let mut chunk = Chunk {
            registry,
            options,
            source,
            module,
            tables,
            notices,
            diagnostics: errors,
            verdicts,
            near_ops,
            bytes_parsed,
        };
        match options.mode {
            Mode::Stop => chunk.diagnose_first(link_errors),
            Mode::Recover if stopped => {}
            Mode::Recover => chunk.diagnose_all(link_errors),
        }
        chunk
    }

    /// Keeps what mlir-opt would report: it links as it parses, and verifies only a text that it could read.
    fn diagnose_first(&mut self, link_errors: Vec<LinkError>) {
        let stopped_at = self.diagnostics.first().map_or(u32::MAX, |error| error.span.start);
        match link_errors.iter().min_by_key(|error| error.noticed_at) {
            Some(first) if first.noticed_at < stopped_at => self.diagnostics = vec![first.diagnostic.clone()],
            _ if !self.diagnostics.is_empty() => {}
            Some(_) => self.diagnostics.extend(link_errors.into_iter().map(|error| error.diagnostic)),
            None => self.diagnostics = reverify(&self.module, Mode::Stop, &mut self.verdicts),
        }
    }

    fn diagnose_all(&mut self, link_errors: Vec<LinkError>) {
        let mut found = reverify(&self.module, Mode::Recover, &mut self.verdicts);
        let failed: FxHashSet<_> = found.iter().filter(|error| error.is_error()).filter_map(|error| error.op).collect();
        found.iter_mut().for_each(|error| error.span = self.focus_span(error).unwrap_or(error.span));
        let undefined = found.iter_mut().filter(|error| error.code == Code::Symbol).take(MOST_SUGGESTIONS);
        undefined.for_each(|error| _ = self.suggest_symbol(error));
        self.diagnostics.append(&mut found);
        let independent = link_errors.into_iter().filter(|error| error.cause.is_none_or(|op| !failed.contains(&op)));
        self.diagnostics.extend(independent.map(|error| error.diagnostic));
        diagnose(&self.notices, &self.source, self.registry, &mut self.near_ops, &mut self.diagnostics);
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    }

    fn tokens_after_name(&self, op: Op<'_>) -> impl Iterator<Item = Token<'_>> {
        let end = op.place().whole.end;
        Lexer::new(&self.source, op.span().end).take_while(move |token| token.start < end)
    }

    /// Offers a symbol like the undefined one that the error is about.
    fn suggest_symbol(&self, error: &mut Diagnostic) -> Option<()> {
        let (op, Focus::Attr(attr)) = (self.module.op(error.op?), error.focus) else { return None };
        let (name, table) = (op.attr(attr)?.as_symbol()?, op.symbol_table()?);
        let is_undefined = table.child_symbol(&Attr::string(name)).is_none();
        let near = is_undefined.then(|| nearest(name, table.children().filter_map(Op::symbol_name)))??;
        let mut own = self.tokens_after_name(op);
        let written = own.find(|token| token.kind == TokenKind::At && *token.unquoted() == *name.as_bytes())?;
        error.suggest(written.span(), AttrPrinter::render(|p| p.symbol_name(near.as_bytes())));
        Some(())
    }

    /// The part of the op that a verifier's diagnostic is about, if that is on the line of the op's name.
    fn focus_span(&self, diagnostic: &Diagnostic) -> Option<Span> {
        let op = self.module.op(diagnostic.op?);
        let span = match diagnostic.focus {
            Focus::Name => None,
            Focus::Operand(index) => self.operand_span(op, index),
            Focus::Result(index) => self.definition_span(op.results().get(index)?.id()),
            Focus::Attr(name) => {
                let mut header = self.tokens_after_name(op).take_while(|token| token.indent.is_none());
                header.find(|token| token.kind == TokenKind::Word && token.text() == name).map(|token| token.span())
            }
        };
        span.filter(|span| self.source.position(span.start).line == self.source.position(op.span().start).line)
    }

    pub fn registry(&self) -> &'static Registry {
        self.registry
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Complete and valid only if there are no errors.
    pub fn module(&self) -> &Module {
        &self.module
    }

    pub fn into_module(self) -> Module {
        self.module
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The first fault that keeps the text from being read.
    pub fn syntax_error(&self) -> Option<&Diagnostic> {
        self.diagnostics.iter().find(|found| found.is_error() && matches!(found.code, Code::Syntax | Code::Limit))
    }

    /// The type that starts at this offset, with its span.
    pub fn type_at(&self, offset: u32) -> Option<(Type, Span)> {
        type_at(self.registry, &self.source, &self.tables, offset)
    }

    /// What the op's syntax allows after its text up to this offset.
    pub fn expected_after(&self, op: Op<'_>, offset: u32) -> Vec<Expected> {
        let text = Source::new(self.source.bytes(Span::new(op.span().start, offset)).into_owned());
        expected_after(self.registry, &text, &self.tables, self.tables.op(op.id()).surroundings.default_dialect)
    }

    /// Every older spelling and unknown op.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The name of a value as written, `%` included.
    pub fn value_name(&self, value: ValueId) -> Option<&str> {
        Some(self.tables.spelling(self.tables.definition(value)?.name))
    }

    pub fn definition_span(&self, value: ValueId) -> Option<Span> {
        definition_span(&self.module, &self.tables, value)
    }

    /// The span of an operand's name, without any `#1`.
    pub fn operand_span(&self, op: Op<'_>, index: usize) -> Option<Span> {
        Some(self.written(op, index)?.span.shifted(op.place().whole.start))
    }

    /// The value that an operand names, even where its type does not fit. For an argument of an unknown op's region,
    /// that is the placeholder which is the operand of that op where the name first stands.
    pub fn operand_target(&self, op: Op<'_>, index: usize) -> Option<ValueId> {
        self.written(op, index)?.target
    }

    fn written(&self, op: Op<'_>, index: usize) -> Option<crate::tables::Use> {
        self.tables.uses.get(op.first_operand_slot() + index).copied().flatten().filter(|_| index < op.operands().len())
    }

    /// The span of `^name` where it defines the block.
    pub fn label_span(&self, block: Block<'_>) -> Option<Span> {
        Some((*self.tables.labels.get(block.id().index())?)?.shifted(block.parent_op()?.place().whole.start))
    }

    /// In the order of their definitions, each with its name, `#` or `!` included.
    pub fn aliases(&self) -> impl Iterator<Item = (&str, &Alias)> {
        self.tables.aliases.iter().map(|(name, alias)| (self.tables.spelling(name), alias))
    }

    pub fn alias(&self, name: &str) -> Option<&Alias> {
        self.tables.aliases.get(self.tables.find(name)?)
    }
}
