//! Completion. The parser reads the op up to the cursor and says what it would take next.

use itertools::Itertools;
use rilm_ir::check::Scope;
use rilm_ir::{Block, Catalog, Damage, Flag, FloatKind, Op, Region, Span, Type, Value};
use rilm_syntax::lexer::Lexer;
use rilm_syntax::{AttrPrinter, Expected, Token, TokenKind};
use tower_lsp::lsp_types::CompletionItemKind as Kind;
use tower_lsp::lsp_types::*;

use super::hints::written_types;
use super::op_page::op_page;
use super::snippet::snippet;
use crate::cursor::{Cursor, Finder};
use crate::document::{Document, is_written};
use crate::markdown::{clipped, markup};

/// A longer list is cut and marked as incomplete, so the client asks again as more is typed.
const MOST_ITEMS: usize = 100;
/// How many ops back from the cursor are searched for values of a fitting type before others may take their place.
const NEAR_VALUES: usize = 4 * MOST_ITEMS;
const TYPE_WORDS: [&str; 12] =
    ["tensor", "memref", "vector", "index", "i1", "i8", "i16", "i32", "i64", "complex", "tuple", "none"];
const ATTR_WORDS: [&str; 11] = [
    "true",
    "false",
    "dense",
    "array",
    "affine_map",
    "affine_set",
    "strided",
    "unit",
    "dense_resource",
    "sparse",
    "loc",
];

struct Completer<'c, 'd> {
    finder: &'c Finder<'d>,
    /// What is typed so far of the word at the cursor.
    typed: &'d str,
    start: u32,
    replaced: Range,
    snippets: bool,
    items: Vec<CompletionItem>,
    is_cut: bool,
}

/// The op whose own text the cursor is in, or at the unfinished end of.
pub(crate) fn op_being_written<'d>(cursor: &Cursor<'d>) -> Option<Op<'d>> {
    op_before(&cursor.finder, cursor.offset).filter(|op| op.span().end < cursor.offset)
}

fn op_before<'d>(finder: &Finder<'d>, offset: u32) -> Option<Op<'d>> {
    let source = finder.chunk.source();
    let previous = finder.line_tokens(offset).take_while(|token| token.start < offset).last();
    let op = finder.op_at(previous.map_or(offset, |token| token.start));
    let starts_region = |token: Token<'_>| {
        token.kind == TokenKind::LBrace && op.regions().len() > 0 && op.damage() != Damage::Broken && {
            let next = Lexer::new(source, token.end()).token();
            next.indent.is_some() || op.children().any(|child| child.place().whole.start == next.start)
        }
    };
    let in_region = previous.is_some_and(starts_region)
        || (previous.is_none() && (op.regions().len() > 0 || op.place().whole.start >= offset));
    Some(op).filter(|op| !in_region && !op.span().is_empty())
}

pub(crate) fn complete(cursor: &Cursor<'_>, snippets: bool) -> CompletionList {
    let finder = &cursor.finder;
    let last = finder.line_tokens(cursor.offset).take_while(|token| token.start < cursor.offset).last();
    let word = last.filter(|token| token.end() >= cursor.offset && token.kind.spelling().is_empty());
    let span = word.map_or(Span::empty(cursor.offset), Token::span);
    let typed = word.and_then(|word| word.text().get(..(cursor.offset - word.start) as usize)).unwrap_or("");
    let line_start = cursor.offset - finder.chunk.source().position(cursor.offset).column;
    let gap =
        finder.chunk.source().bytes(Span::new(last.map_or(line_start, Token::end).min(cursor.offset), cursor.offset));
    let replaced = finder.document.range(finder.part, span);
    let mut completer =
        Completer { finder, typed, start: span.start, replaced, snippets, items: Vec::new(), is_cut: false };
    if !gap.contains(&b'/') && !typed.starts_with(|c: char| c == '"' || c.is_ascii_digit()) {
        completer.fill();
    }
    CompletionList { is_incomplete: completer.is_cut, items: completer.items }
}

/// Adds the page of an op to its item.
pub(crate) fn document_op(document: &Document<'_>, item: CompletionItem) -> CompletionItem {
    let def = document.analysis.parts[0].chunk.registry().op(&item.label);
    CompletionItem { documentation: def.map(|def| Documentation::MarkupContent(markup(op_page(def, &[])))), ..item }
}

impl<'d> Completer<'_, 'd> {
    fn is_match(&self, label: &str) -> bool {
        let mut letters = label.bytes();
        self.typed.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    }

    /// Adds an item after those so far, unless it does not match what is typed or the list is full.
    fn add(&mut self, label: &str, kind: Kind, detail: impl FnOnce() -> String) -> Option<&mut CompletionItem> {
        if !self.is_match(label) || self.is_cut {
            return None;
        }
        self.is_cut = self.items.len() + 1 == MOST_ITEMS;
        self.items.push(CompletionItem {
            label: label.to_owned(),
            kind: Some(kind),
            detail: Some(clipped(detail().trim(), 120)).filter(|detail| !detail.is_empty()),
            sort_text: Some(format!("{:03}", self.items.len())),
            text_edit: Some(TextEdit::new(self.replaced, label.to_owned()).into()),
            ..CompletionItem::default()
        });
        self.items.last_mut()
    }

    fn words<'w>(&mut self, words: impl IntoIterator<Item = &'w str>, kind: Kind) {
        words.into_iter().for_each(|word| _ = self.add(word, kind, String::new));
    }

    fn fill(&mut self) {
        let before = self.finder.line_tokens(self.start).take_while(|token| token.start < self.start).collect_vec();
        let is_result_list = |token: &Token<'_>| {
            matches!(token.kind, TokenKind::Percent | TokenKind::Comma | TokenKind::Colon | TokenKind::Integer)
        };
        let after_results = matches!(&before[..], [names @ .., equal] if equal.kind == TokenKind::Equal && !names.is_empty() && names.iter().all(is_result_list));
        let op = op_before(self.finder, self.start).filter(|op| op.span().end <= self.start && !after_results);
        match self.typed.as_bytes().first() {
            Some(b'%') => return self.values(op),
            Some(b'@') => return self.symbols(),
            Some(b'^') => return self.blocks(),
            Some(b'#') => return self.aliases_and_dialect_symbols(false),
            Some(b'!') => return self.aliases_and_dialect_symbols(true),
            _ => {}
        }
        let expected = op.map(|op| self.finder.chunk.expected_after(op, self.start)).unwrap_or_default();
        for expected in expected.iter().unique() {
            self.offer(expected, op);
        }
        let starts_line = before.last().is_none_or(|token| token.kind == TokenKind::LBrace);
        if after_results || (starts_line && (op.is_none() || expected.is_empty())) {
            self.ops();
        } else if op.is_none_or(|op| !op.def().is_registered()) && !starts_line {
            self.offer(
                if before.last().is_some_and(|token| token.kind == TokenKind::Equal) {
                    &Expected::Attr
                } else {
                    &Expected::Type
                },
                op,
            );
        }
    }

    fn offer(&mut self, expected: &Expected, op: Option<Op<'d>>) {
        match expected {
            Expected::Keyword(word) => self.words([word.as_str()], Kind::KEYWORD),
            Expected::Case(word) => self.words([word.as_str()], Kind::ENUM_MEMBER),
            Expected::Value => self.values(op),
            Expected::Symbol => self.symbols(),
            Expected::Block => self.blocks(),
            Expected::Type => self.types(op),
            Expected::Attr => {
                self.words(ATTR_WORDS, Kind::KEYWORD);
                self.aliases_and_dialect_symbols(false);
            }
            Expected::AttrName => {
                for attr in op.into_iter().flat_map(|op| &op.def().spec.attributes) {
                    self.add(attr.name, Kind::PROPERTY, || attr.constraint.summary.to_owned());
                }
            }
        }
    }

    /// Until a dialect is typed there are too many ops to list, so it offers the dialects.
    fn ops(&mut self) {
        let registry = self.finder.chunk.registry();
        let dialect = self.typed.split_once('.').and_then(|(dialect, _)| Some((dialect, registry.library(dialect)?)));
        let names = match dialect {
            Some((dialect, library)) => library.op_names(dialect).collect_vec(),
            None => {
                self.words(["return", "call", "module"], Kind::KEYWORD);
                let typed = self.typed;
                for name in registry.dialect_names().into_iter().filter(|name| name.starts_with(typed)) {
                    self.add(name, Kind::MODULE, || {
                        registry.dialect(name).map_or("", |dialect| dialect.summary).to_owned()
                    });
                }
                let short_name_fits = |name: &&str| name.split('.').skip(1).any(|part| part.starts_with(self.typed));
                if self.typed.len() < 2 {
                    Vec::new()
                } else {
                    registry.op_names().filter(short_name_fits).collect_vec()
                }
            }
        };
        let (snippets, replaced, uri) = (self.snippets, self.replaced, self.finder.document.uri);
        let is_alone = Lexer::new(self.finder.chunk.source(), self.start)
            .nth(usize::from(!self.typed.is_empty()))
            .is_none_or(|next| next.indent.is_some());
        for name in names.into_iter().sorted_by_key(|name| !name.starts_with(self.typed)) {
            let spec = || registry.library(name.split('.').next()?)?.op(name);
            let Some(item) = self.add(name, Kind::FUNCTION, || spec().map_or("", |spec| spec.summary).to_owned())
            else {
                continue;
            };
            item.data = Some(uri.as_str().into());
            if let Some(rest) = spec().filter(|_| snippets && is_alone).and_then(snippet) {
                item.insert_text_format = Some(InsertTextFormat::SNIPPET);
                item.text_edit = Some(TextEdit::new(replaced, format!("{name}{rest}")).into());
            }
        }
        self.is_cut |= dialect.is_none();
    }

    /// The named values that may be used at the cursor, the nearest first.
    fn values_in_scope(&self) -> impl Iterator<Item = Value<'d>> + use<'d> {
        let (start, innermost) = (self.start, self.finder.op_at(self.start.saturating_sub(1)));
        let current = op_before(self.finder, start);
        let around = std::iter::once(innermost).chain(innermost.ancestors());
        let owners = around.take_while_inclusive(move |op| !op.has(Flag::IsolatedFromAbove) || op.span().start > start);
        owners.flat_map(move |owner| {
            let starts_before = |region: &Region<'d>| {
                region.ops().find(|&op| is_written(op, owner)).is_some_and(|first| first.place().whole.start <= start)
            };
            let is_inside = owner != innermost || owner.regions().len() > 0;
            let region = owner.regions().rev().find(starts_before).or(owner.regions().next()).filter(|_| is_inside);
            region.into_iter().flat_map(|region| region.blocks().rev()).flat_map(move |block: Block<'d>| {
                let ops = std::iter::successors(block.last(), |op| op.prev())
                    .filter(move |&op| op.place().whole.end < start && Some(op) != current);
                ops.flat_map(|op| op.results().iter()).chain(block.args().iter())
            })
        })
    }

    /// Whether a value's type suits the operand at the cursor: 0 if the op shows that type, 1 if it may take it, else 2.
    fn misfit(&self, op: Option<Op<'d>>) -> impl Fn(Type) -> u8 + use<'d> {
        let (finder, start) = (self.finder, self.start);
        let op = op.filter(|op| op.def().is_registered());
        let operands =
            op.into_iter().flat_map(|op| finder.own_tokens(op).skip_while(move |token| token.start < op.span().start));
        let earlier = operands
            .take_while(|token| token.start < start)
            .filter(|token| token.kind == TokenKind::Percent)
            .collect_vec();
        let mut shown =
            op.map(|op| written_types(finder, op)).unwrap_or_default().into_iter().map(|(ty, _)| ty).collect_vec();
        if shown.is_empty() && op.is_some_and(|op| op.has(Flag::Elementwise) || op.implements("SameTypeOperands")) {
            shown.extend(earlier.first().and_then(|&token| match finder.resolve(token)? {
                crate::cursor::Entity::Value(value, _) => Some(value.ty()),
                _ => None,
            }));
        }
        let slot = op.and_then(|op| op.def().spec.operands.get(earlier.len()).or(op.def().spec.operands.last()));
        move |ty| match op.zip(slot) {
            Some((op, slot))
                if Scope::new(op.module().catalog(), op.name()).accepts_type(&slot.constraint.predicate, ty)
                    == Some(false) =>
            {
                2
            }
            _ => u8::from(!shown.contains(&ty)),
        }
    }

    fn values(&mut self, op: Option<Op<'d>>) {
        let (chunk, misfit) = (self.finder.chunk, self.misfit(op));
        let is_visible = |value: &Value<'_>| chunk.value_name(value.id()).is_some_and(|name| self.is_match(name));
        let near = self.values_in_scope().filter(is_visible).take(NEAR_VALUES).collect_vec();
        for value in near.into_iter().sorted_by_cached_key(|value| misfit(value.ty())) {
            let name = chunk.value_name(value.id()).unwrap_or_default();
            let results = value.defining_op().into_iter().flat_map(|op| op.results().iter());
            let group = results.filter(|other| chunk.value_name(other.id()) == Some(name)).collect_vec();
            let number = group.iter().position(|&other| other == value).filter(|_| group.len() > 1);
            self.add(&number.map_or(name.to_owned(), |number| format!("{name}#{number}")), Kind::VARIABLE, || {
                value.ty().to_string()
            });
        }
    }

    /// The types of the op's operands first, then those of the values nearby.
    fn types(&mut self, op: Option<Op<'d>>) {
        let chunk = self.finder.chunk;
        let operands = op
            .into_iter()
            .flat_map(|op| (0..op.operands().len()).filter_map(move |index| chunk.operand_target(op, index)));
        let known = operands
            .map(|value| chunk.module().ty(value))
            .chain(self.values_in_scope().take(NEAR_VALUES).map(Value::ty));
        let known =
            known.filter(|ty| !ty.is_wildcard()).unique().take(MOST_ITEMS / 4).map(|ty| ty.to_string()).collect_vec();
        let words = TYPE_WORDS.into_iter().chain(FloatKind::ALL.iter().rev().map(|kind| kind.name()));
        self.words(known.iter().map(String::as_str).chain(words).unique().collect_vec(), Kind::TYPE_PARAMETER);
        self.aliases_and_dialect_symbols(true);
    }

    fn aliases_and_dialect_symbols(&mut self, types: bool) {
        let (chunk, sigil) = (self.finder.chunk, if types { '!' } else { '#' });
        let kind = if types { Kind::TYPE_PARAMETER } else { Kind::CONSTANT };
        for (name, alias) in chunk.aliases().filter(|(name, _)| name.starts_with(sigil)) {
            self.add(name, kind, || {
                chunk.source().text(Span::new(alias.span.start, alias.end.min(alias.span.start + 200))).into_owned()
            });
        }
        let Some(typed) = self.typed.strip_prefix(sigil) else { return };
        let registry = chunk.registry();
        match typed.split_once('.').and_then(|(dialect, _)| Some((dialect, registry.library(dialect)?))) {
            Some((dialect, library)) => {
                for spec in if types {
                    library.type_specs(dialect).collect_vec()
                } else {
                    library.attr_specs(dialect).collect_vec()
                } {
                    self.add(&format!("{sigil}{dialect}.{}", spec.mnemonic), kind, || spec.summary.to_owned());
                }
            }
            None => registry
                .dialect_names()
                .into_iter()
                .for_each(|name| _ = self.add(&format!("{sigil}{name}"), Kind::MODULE, String::new)),
        }
    }

    fn symbols(&mut self) {
        let op = self.finder.op_at(self.start);
        let table = std::iter::once(op).chain(op.ancestors()).find(|op| op.has(Flag::SymbolTable));
        for symbol in table.into_iter().flat_map(Op::children) {
            let Some(name) = symbol.symbol_name().filter(|_| !self.is_cut) else { continue };
            let detail = || symbol.attr("function_type").map_or(symbol.name().to_owned(), ToString::to_string);
            self.add(&AttrPrinter::render(|p| p.symbol_name(name)), Kind::METHOD, detail);
        }
    }

    fn blocks(&mut self) {
        let (chunk, region) =
            (self.finder.chunk, self.finder.op_at(self.start.saturating_sub(1)).block().and_then(Block::region));
        for block in region.into_iter().flat_map(Region::blocks).skip(1) {
            let Some(label) = chunk.label_span(block) else { continue };
            self.add(&chunk.source().text(label), Kind::REFERENCE, || block.args().types().join(", "));
        }
    }
}
