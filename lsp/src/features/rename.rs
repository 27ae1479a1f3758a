//! Rename, which refuses a name that is taken.

use rilm_ir::{Attr, Block, Span};
use rilm_syntax::lexer::Lexer;
use rilm_syntax::{AttrPrinter, Source, Token};
use tower_lsp::lsp_types::{Range, TextEdit, WorkspaceEdit};

use super::check_variables::{self, span_of};
use crate::cursor::{Cursor, Entity, Finder};
use crate::document::range_of;

/// The name without its sigil.
pub(crate) fn prepare(cursor: &Cursor<'_>) -> Option<Range> {
    let finder = &cursor.finder;
    match cursor.entity() {
        Some(_) => cursor.name().map(|name| finder.document.range(finder.part, Span::new(name.start + 1, name.end()))),
        None => Some(range_of(finder.document.source, span_of(&check_variables::at(cursor)?.0[0].range))),
    }
}

pub(crate) fn rename(cursor: &Cursor<'_>, wanted: &str) -> Result<WorkspaceEdit, String> {
    let edits = match (cursor.entity(), cursor.name()) {
        (Some(entity), Some(name)) => rename_entity(&cursor.finder, entity, name, wanted.trim())?,
        _ => rename_check_variable(cursor, wanted.trim())?,
    };
    Ok(WorkspaceEdit::new([(cursor.finder.document.uri.clone(), edits)].into()))
}

fn rename_entity<'d>(
    finder: &Finder<'d>,
    entity: Entity<'d>,
    old: Token<'d>,
    wanted: &str,
) -> Result<Vec<TextEdit>, String> {
    let sigil = &old.text()[..1];
    let bare = wanted.strip_prefix(sigil).unwrap_or(wanted);
    let name = match entity {
        Entity::Symbol(_) if !bare.starts_with('"') && !bare.is_empty() => AttrPrinter::render(|p| p.symbol_name(bare)),
        _ => format!("{sigil}{bare}"),
    };
    let spelled = Source::new(name.clone());
    let token = Lexer::new(&spelled, 0).token();
    let is_dialect_name = matches!(entity, Entity::Alias(_)) && name.contains('.');
    if token.kind != old.kind || token.bytes != name.as_bytes() || is_dialect_name {
        return Err(format!("'{name}' is not a valid name"));
    }
    if token.bytes != old.bytes && clashes(finder, entity, token) {
        return Err(format!("'{name}' is already in use here"));
    }
    let replacement = |span: Span| match finder.chunk.source().bytes(span).first() {
        // The generic form defines a symbol with a string.
        Some(b'"') => AttrPrinter::render(|p| p.string(token.unquoted())),
        _ => name.clone(),
    };
    Ok(finder
        .mentions(entity, true)
        .into_iter()
        .map(|span| finder.document.edit(finder.part, span, replacement(span)))
        .collect())
}

fn clashes<'d>(finder: &Finder<'d>, entity: Entity<'d>, name: Token<'_>) -> bool {
    let is_named = |span: Option<Span>| span.is_some_and(|span| *finder.chunk.source().bytes(span) == *name.bytes);
    match entity {
        Entity::Alias(_) => finder.chunk.alias(name.text()).is_some(),
        Entity::Symbol(op) => {
            op.parent().and_then(|table| table.child_symbol(&Attr::string(name.unquoted()))).is_some()
        }
        Entity::Block(block) => {
            block.region().is_some_and(|region| region.blocks().any(|other| is_named(finder.chunk.label_span(other))))
        }
        Entity::Value(_, definition) => {
            // A name is taken from its definition to the end of its region.
            let extent = |entity: Entity<'d>, definition: Span| {
                let Entity::Value(value, _) = entity else { return definition };
                let last = value.block().and_then(Block::region).and_then(|region| region.blocks().next_back()?.last());
                let start = value.defining_op().map_or(definition.start, |op| op.place().whole.end - 1);
                Span::new(start, last.map_or(finder.scope(entity).end, |last| last.place().whole.end).max(start))
            };
            let own = extent(entity, definition);
            finder.tokens_spelled(name.bytes, finder.chunk.source().span()).into_iter().any(|token| {
                match finder.resolve(token) {
                    Some(other @ Entity::Value(_, span)) => {
                        Some(extent(other, span)).is_some_and(|other| other.start <= own.end && own.start <= other.end)
                    }
                    _ => own.touches(token.start),
                }
            })
        }
    }
}

fn rename_check_variable(cursor: &Cursor<'_>, wanted: &str) -> Result<Vec<TextEdit>, String> {
    let source = cursor.finder.document.source;
    let (mentions, others) = check_variables::at(cursor).ok_or("there is nothing to rename here")?;
    let bare = wanted.strip_prefix('$').unwrap_or(wanted);
    if bare.starts_with(|c: char| c.is_ascii_digit())
        || bare.is_empty()
        || !bare.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    {
        return Err(format!("'{wanted}' is not a valid name"));
    }
    let spans: Vec<_> = mentions.iter().map(|mention| span_of(&mention.range)).collect();
    let extent = spans.iter().copied().fold(spans[0], Span::hull);
    let mut same_name = others.iter().filter(|other| source.text(span_of(&other.range)) == wanted);
    // The next mention of that name must define it anew, or it would see ours.
    if same_name
        .find(|other| other.range.start as u32 > extent.start)
        .is_some_and(|next| !next.is_definition || extent.touches(next.range.start as u32))
    {
        return Err(format!("'{wanted}' is already in use here"));
    }
    Ok(spans.into_iter().map(|span| TextEdit::new(range_of(source, span), wanted.to_owned())).collect())
}
