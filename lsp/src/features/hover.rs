//! Hover.

use itertools::Itertools;
use rilm_dialects::sparse_tensor::Encoding;
use rilm_ir::print::AttrOptions;
use rilm_ir::{Attr, Block, Catalog, Op, Span, Type, Value};
use rilm_syntax::lexer::Lexer;
use rilm_syntax::{AttrPrinter, Token, TokenKind};
use tower_lsp::lsp_types::{Hover, HoverContents};

use super::op_facts::facts;
use super::op_page::{attr_item, op_page};
use super::sparse::encoding_facts;
use crate::cursor::{Cursor, Entity, Finder};
use crate::markdown::{code, code_block, dedented, escaped, markup, paragraphs};

/// How many elements of a constant are shown.
const SHOWN_ELEMENTS: usize = 16;
/// How much of a line is read to quote it or to find a type in it.
const READ_BYTES: u32 = 4096;

pub(crate) fn hover(cursor: &Cursor<'_>) -> Option<Hover> {
    let (finder, token) = (&cursor.finder, cursor.name()?);
    let op = finder.op_at(token.start);
    let (text, span) = match cursor.entity() {
        Some(entity) => (entity_page(finder, entity)?, token.span()),
        None if op.span() == token.span() => (written_op_page(finder, op), token.span()),
        None => dialect_symbol_page(finder, token)
            .or_else(|| keyword_page(op, token))
            .map(|text| (text, token.span()))
            .or_else(|| type_around(cursor).map(|(ty, span)| (type_page(ty), span)))?,
    };
    Some(Hover { contents: HoverContents::Markup(markup(text)), range: Some(finder.document.range(finder.part, span)) })
}

fn written_op_page(finder: &Finder<'_>, op: Op<'_>) -> String {
    op_page(finder.chunk.registry().op(op.name()).unwrap_or(op.def()), &facts(op))
}

/// The rest of the line from an offset.
fn quoted_line(finder: &Finder<'_>, start: u32) -> String {
    let source = finder.chunk.source();
    let end = source.line(source.position(start).line).end.clamp(start, start + READ_BYTES);
    code_block("mlir", source.text(Span::new(start, end)).trim_end())
}

fn entity_page<'d>(finder: &Finder<'d>, entity: Entity<'d>) -> Option<String> {
    let definition = finder.definition(entity)?;
    let (name, line) =
        (finder.chunk.source().text(definition), finder.document.range(finder.part, definition).start.line + 1);
    Some(match entity {
        Entity::Value(value, _) => value_page(value, &name, line),
        Entity::Block(block) => block_page(finder, block, definition),
        Entity::Symbol(op) => {
            paragraphs([quoted_line(finder, op.place().whole.start), format!("Defined on line {line}.")])
        }
        Entity::Alias(_) => {
            let value = finder.chunk.alias(&name)?.value.present()?;
            paragraphs([
                code_block("mlir", &format!("{name} = {}", shown(value))),
                value.as_type().and_then(size_of).unwrap_or_default(),
                Encoding::from_attr(value).as_ref().map(encoding_facts).unwrap_or_default(),
            ])
        }
    })
}

fn value_page(value: Value<'_>, name: &str, line: u32) -> String {
    let position = |count: usize| if count > 1 { format!(" #{}", value.index()) } else { String::new() };
    let origin = match (value.defining_op(), value.argument_of().and_then(|block| Some((block, block.parent_op()?)))) {
        (Some(op), _) => format!("Result{} of {} on line {line}.", position(op.results().len()), code(op.name())),
        (_, Some((block, op))) => {
            format!("Argument{} of a block of {} on line {line}.", position(block.args().len()), code(op.name()))
        }
        _ => format!("First named on line {line}."),
    };
    let ty = if value.ty().is_wildcard() { String::new() } else { format!(" : {}", value.ty()) };
    let constant = value.constant().map(|constant| code_block("mlir", &shown(constant)));
    paragraphs(
        [code_block("mlir", &format!("{name}{ty}")), origin].into_iter().chain(size_of(value.ty())).chain(constant),
    )
}

fn block_page<'d>(finder: &Finder<'d>, block: Block<'d>, label: Span) -> String {
    let name = |block: Block<'d>| {
        finder.chunk.label_span(block).map_or("the entry block".into(), |span| code(&finder.chunk.source().text(span)))
    };
    let others = block.region().into_iter().flat_map(|region| region.blocks());
    let predecessors =
        others.filter(|other| other.successors().contains(&block)).take(SHOWN_ELEMENTS).map(name).join(", ");
    let reached = if predecessors.is_empty() { String::new() } else { format!("Reached from {predecessors}.") };
    paragraphs([quoted_line(finder, label.start), reached])
}

/// The attribute's text, with only the first elements of a large constant.
fn shown(attr: &Attr) -> String {
    AttrPrinter::render(|p| {
        p.options = AttrOptions { elide_elements_above: Some(SHOWN_ELEMENTS), ..AttrOptions::default() };
        match attr.as_dense().filter(|dense| !dense.is_splat() && dense.len() > SHOWN_ELEMENTS) {
            Some(dense) => {
                p.str("dense<");
                p.dense_literal(&dense.first(SHOWN_ELEMENTS));
                write!(p, " …> : {}", dense.ty());
            }
            None => p.attr(attr),
        }
    })
}

/// For a sparse tensor, whose size depends on its entries, the arrays that hold it.
fn size_of(ty: Type) -> Option<String> {
    if let Some(encoding) = Encoding::of(ty) {
        return Some(encoding_facts(&encoding));
    }
    let count = if ty.is_shaped() { ty.element_count().filter(|_| !ty.is_scalable())? } else { 1 };
    let bytes = count as u128 * rilm_ir::storage_bytes(ty.element())? as u128;
    let scaled = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|(shift, _)| bytes >> shift > 0);
    let scaled = scaled
        .map(|(shift, unit)| format!(" ({:.1} {unit})", bytes as f64 / f64::from(1 << shift)))
        .unwrap_or_default();
    let plural = |count: u128| if count == 1 { "" } else { "s" };
    let elements = if ty.is_shaped() { format!("{count} element{}, ", plural(count as u128)) } else { String::new() };
    Some(format!("{elements}{bytes} byte{}{scaled}.", plural(bytes)))
}

fn type_page(ty: Type) -> String {
    let kind = match ty.float_kind() {
        Some(float) => format!("A float of {} bits, {} of them significant.", float.width(), float.precision()),
        None if ty.is_index() => "An integer as wide as the target's addresses.".to_owned(),
        None if ty.has_rank() => format!("Rank {}, with {} dynamic sizes.", ty.rank(), ty.dynamic_dim_count())
            .replace(", with 0 dynamic sizes", ""),
        None => String::new(),
    };
    let size = |size: &i64| AttrPrinter::render(|p| p.size(*size));
    let strides = ty.strides_and_offset().map(|(strides, offset)| {
        format!("Strides {}, offset {}.", code(&format!("[{}]", strides.iter().map(size).join(", "))), size(&offset))
    });
    paragraphs([code_block("mlir", &ty.to_string()), kind].into_iter().chain(size_of(ty)).chain(strides))
}

/// The innermost type whose text holds the cursor.
fn type_around(cursor: &Cursor<'_>) -> Option<(Type, Span)> {
    let chunk = cursor.finder.chunk;
    let words = cursor
        .finder
        .line_tokens(cursor.offset)
        .filter(|token| token.kind == TokenKind::Word && cursor.offset - token.start < READ_BYTES);
    words
        .collect_vec()
        .into_iter()
        .rev()
        .find_map(|word| chunk.type_at(word.start).filter(|(_, span)| span.touches(cursor.offset)))
}

/// The page of `!dialect.type` or `#dialect.attribute`.
fn dialect_symbol_page(finder: &Finder<'_>, token: Token<'_>) -> Option<String> {
    let (registry, name) = (finder.chunk.registry(), token.text().get(1..)?);
    let mnemonic = Lexer::new(finder.chunk.source(), token.end()).nth(1).filter(|_| !name.contains('.'));
    let name = mnemonic.map_or(name.to_owned(), |mnemonic| format!("{name}.{}", mnemonic.text()));
    let spec = match token.kind {
        TokenKind::Bang => registry.type_def(&name)?.spec?,
        TokenKind::Hash => registry.attr_def(&name)?.spec?,
        _ => return None,
    };
    let parameters = spec
        .parameters
        .iter()
        .map(|parameter| format!("- {}: {}", code(parameter.name), code(parameter.cpp_type)))
        .join("\n");
    let title = format!("**{}**: {}", code(&format!("{}{name}", &token.text()[..1])), escaped(spec.summary));
    Some(paragraphs([title, parameters, dedented(spec.description)]))
}

/// The page of a word that is the name of one of the op's attributes, or a case of one of its enums.
fn keyword_page(op: Op<'_>, token: Token<'_>) -> Option<String> {
    let (word, attributes) = (token.unquoted(), &op.def().spec.attributes);
    let word = str::from_utf8(&word).ok().filter(|_| matches!(token.kind, TokenKind::Word | TokenKind::String))?;
    if let Some(attr) = attributes.iter().find(|attr| attr.name == word) {
        return Some(paragraphs([
            attr_item(attr),
            escaped(attr.summary),
            format!("An attribute of {}.", code(op.name())),
        ]));
    }
    attributes.iter().find_map(|attr| {
        let (cases, value) = attr.enumeration().and_then(|cases| Some((cases, cases.value_of(word)?)))?;
        Some(paragraphs([format!("{} = {value}, a case of {}.", code(word), code(cases.name)), attr_item(attr)]))
    })
}
