//! What the text at a position stands for, and where else that is mentioned.

use std::cell::RefCell;

use itertools::Itertools;
use memchr::memmem;
use rilm_db::Part;
use rilm_ir::{Attr, AttrKind, Block, Flag, Op, OpId, Region, Span, Value};
use rilm_syntax::lexer::Lexer;
use rilm_syntax::{Chunk, Token, TokenKind};
use rustc_hash::FxHashMap;
use tower_lsp::lsp_types::Position;

use crate::document::{Document, is_written, offset_of};

/// Something that has a name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Entity<'d> {
    /// With the span of the name that defines it.
    Value(Value<'d>, Span),
    Block(Block<'d>),
    Symbol(Op<'d>),
    /// The span of the name in its definition.
    Alias(Span),
}

/// Finds things in one chunk. Spans are the chunk's own.
pub(crate) struct Finder<'d> {
    pub document: &'d Document<'d>,
    pub part: &'d Part,
    pub chunk: &'d Chunk,
    /// The written children of each op that was searched twice, in the order of the text.
    children: RefCell<FxHashMap<OpId, Option<Vec<Op<'d>>>>>,
}

pub(crate) struct Cursor<'d> {
    pub finder: Finder<'d>,
    pub offset: u32,
    /// The token that the cursor is in or just after, a name for preference.
    pub token: Option<Token<'d>>,
}

impl<'d> Cursor<'d> {
    pub(crate) fn at(document: &'d Document<'d>, position: Position) -> Cursor<'d> {
        let offset = offset_of(document.source, position);
        let finder = Finder::new(document, document.analysis.part_at(offset));
        let offset = offset - finder.part.offset;
        let touching = finder.line_tokens(offset).filter(|token| token.end() >= offset);
        let token = touching.max_by_key(|token| token.kind.spelling().is_empty());
        Cursor { finder, offset, token }
    }

    pub(crate) fn entity(&self) -> Option<Entity<'d>> {
        self.finder.resolve(self.name()?)
    }

    /// The token, or on the `#1` of `%r#1`, the name before it.
    pub(crate) fn name(&self) -> Option<Token<'d>> {
        let token = self.token?;
        let before = || {
            self.finder
                .line_tokens(token.start)
                .find(|name| name.kind == TokenKind::Percent && name.end() == token.start)
        };
        Some(result_number(token).and_then(|_| before()).unwrap_or(token))
    }
}

fn result_number(token: Token<'_>) -> Option<usize> {
    token.text().strip_prefix('#')?.parse().ok()
}

impl<'d> Finder<'d> {
    pub(crate) fn new(document: &'d Document<'d>, part: &'d Part) -> Finder<'d> {
        Finder { document, part, chunk: &part.chunk, children: RefCell::default() }
    }

    /// The tokens of a line that start at or before the offset. In a very long line, only those from its op on.
    pub(crate) fn line_tokens(&self, offset: u32) -> impl Iterator<Item = Token<'d>> + use<'d> {
        const LONG_LINE: u32 = 1000;
        let column = self.chunk.source().position(offset).column;
        let op_start = if column > LONG_LINE { self.op_at(offset).place().whole.start } else { 0 };
        let start = (offset - column).max(op_start.min(offset));
        Lexer::new(self.chunk.source(), start).take_while(move |token| token.start <= offset)
    }

    /// The innermost op whose text holds the offset, or else the root.
    pub(crate) fn op_at(&self, offset: u32) -> Op<'d> {
        let root = self.chunk.module().root();
        std::iter::successors(Some(root), |&op| self.child_at(op, offset)).last().unwrap_or(root)
    }

    fn child_at(&self, op: Op<'d>, offset: u32) -> Option<Op<'d>> {
        let holds = |child: &Op<'_>| child.place().whole.range().contains(&(offset as usize));
        let mut written = op.children().filter(|&child| is_written(child, op));
        let mut known = self.children.borrow_mut();
        let Some(children) = known.get_mut(&op.id()) else {
            known.insert(op.id(), None);
            return written.find(holds);
        };
        let children =
            children.get_or_insert_with(|| written.sorted_by_key(|child| child.place().whole.start).collect());
        children[..children.partition_point(|child| child.place().whole.start <= offset)].last().copied().filter(holds)
    }

    /// The tokens of an op, without those of the ops in it.
    pub(crate) fn own_tokens(&self, op: Op<'d>) -> impl Iterator<Item = Token<'d>> + use<'d> {
        let whole = op.place().whole;
        let mut children =
            op.children().filter(move |&child| is_written(child, op)).map(|child| child.place().whole).peekable();
        let mut lexer = Lexer::new(self.chunk.source(), whole.start);
        std::iter::from_fn(move || {
            let mut token = lexer.next()?;
            while let Some(child) = children.next_if(|child| child.start <= token.start) {
                lexer.seek(child.end.max(token.start));
                token = lexer.next()?;
            }
            Some(token).filter(|token| token.start < whole.end)
        })
    }

    pub(crate) fn resolve(&self, token: Token<'d>) -> Option<Entity<'d>> {
        match token.kind {
            TokenKind::Percent => self.value(token),
            TokenKind::Caret => self.block(token).map(Entity::Block),
            TokenKind::At => self.symbol(token).map(Entity::Symbol),
            TokenKind::Hash | TokenKind::Bang => self.chunk.alias(token.text()).map(|alias| Entity::Alias(alias.span)),
            _ => None,
        }
    }

    fn value(&self, token: Token<'d>) -> Option<Entity<'d>> {
        let (op, chunk) = (self.op_at(token.start), self.chunk);
        let arguments = op.regions().flat_map(Region::blocks).flat_map(|block| block.args().iter());
        if let Some(value) =
            op.results().iter().chain(arguments).find(|value| chunk.definition_span(value.id()) == Some(token.span()))
        {
            return Some(Entity::Value(value, token.span()));
        }
        let number = Lexer::new(chunk.source(), token.end()).next().and_then(result_number).unwrap_or(0);
        let spelled_so = (0..op.operands().len()).filter(|&index| {
            chunk.operand_span(op, index).is_some_and(|span| *chunk.source().bytes(span) == *token.bytes)
        });
        let targets = spelled_so.map(|index| chunk.operand_target(op, index).unwrap_or(op.operand(index).id()));
        let first_of_name = |value: Value<'_>| {
            let results = value.defining_op().into_iter().flat_map(|op| op.results().iter());
            results.take_while(|&other| chunk.definition_span(other.id()) != chunk.definition_span(value.id())).count()
        };
        let value = targets
            .map(|id| chunk.module().value(id))
            .find_or_first(|&value| value.index() == first_of_name(value) + number)?;
        Some(Entity::Value(value, chunk.definition_span(value.id()).or_else(|| self.header_name(op, value))?))
    }

    /// Where an unknown op around `user` first has the name that stands for an argument of its region.
    fn header_name(&self, user: Op<'d>, value: Value<'d>) -> Option<Span> {
        let mut around = std::iter::once(user)
            .chain(user.ancestors())
            .filter(|op| op.regions().len() > 0 && !op.def().is_registered() || op.damage() == rilm_ir::Damage::Broken);
        around.find_map(|op| self.chunk.operand_span(op, op.operands().ids().iter().position(|&id| id == value.id())?))
    }

    fn block(&self, token: Token<'d>) -> Option<Block<'d>> {
        let op = self.op_at(token.start);
        let is_named = |block: &Block<'d>| {
            self.chunk.label_span(*block).is_some_and(|span| *self.chunk.source().bytes(span) == *token.bytes)
        };
        let labelled =
            op.regions().flat_map(Region::blocks).find(|&block| self.chunk.label_span(block) == Some(token.span()));
        labelled.or_else(|| op.successors().find(is_named)).or_else(|| op.block()?.region()?.blocks().find(is_named))
    }

    /// The `@name` in the op that defines a symbol.
    pub(crate) fn symbol_span(&self, op: Op<'d>) -> Option<Span> {
        let name = op.attr("sym_name")?.as_bytes()?;
        let is_name =
            |token: &Token<'_>| matches!(token.kind, TokenKind::At | TokenKind::String) && *token.unquoted() == *name;
        self.own_tokens(op).find(is_name).map(Token::span)
    }

    fn symbol(&self, token: Token<'d>) -> Option<Op<'d>> {
        let op = self.op_at(token.start);
        // An unknown op that names a symbol may well be using it, if an op before it has the name.
        let defines =
            self.symbol_span(op) == Some(token.span()) && (op.def().is_registered() || op.results().is_empty());
        if defines && (op.def().is_registered() || op.regions().len() > 0) {
            return Some(op);
        }
        let before: Vec<_> = self.line_tokens(token.start).collect();
        let outer = before.rchunks(3).map_while(|chunk| match chunk {
            [a, b, name] if [a.kind, b.kind] == [TokenKind::Colon; 2] && name.kind == TokenKind::At => Some(()),
            _ => None,
        });
        let names = before.iter().rev().step_by(3).take(1 + outer.count()).map(|name| Attr::string(name.unquoted()));
        let reference = Attr::new(AttrKind::SymbolRef(names.collect_vec().into_iter().rev().collect()));
        let tables = std::iter::once(op)
            .chain(op.ancestors())
            .filter(|op| op.has(Flag::SymbolTable) || !op.def().is_registered());
        tables.filter_map(|table| table.lookup_inside(&reference)).next()
    }

    /// The name that defines it.
    pub(crate) fn definition(&self, entity: Entity<'d>) -> Option<Span> {
        match entity {
            Entity::Value(_, span) | Entity::Alias(span) => Some(span),
            Entity::Block(block) => self.chunk.label_span(block),
            Entity::Symbol(op) => self.symbol_span(op),
        }
    }

    /// The text in which its name can stand.
    pub(crate) fn scope(&self, entity: Entity<'d>) -> Span {
        let owner = match entity {
            Entity::Value(value, span) => value.block().and_then(Block::parent_op).or(Some(self.op_at(span.start))),
            Entity::Block(block) => block.parent_op(),
            Entity::Symbol(_) | Entity::Alias(_) => None,
        };
        owner.map_or(self.chunk.source().span(), |op| op.place().whole)
    }

    /// The tokens that are spelled `name` within `scope`, in order.
    pub(crate) fn tokens_spelled(&self, name: &[u8], scope: Span) -> Vec<Token<'d>> {
        let (source, search) = (self.chunk.source(), memmem::Finder::new(name));
        let (mut found, mut lexer, mut lexed_until) = (Vec::new(), Lexer::new(source, 0), 0);
        for (start, text) in
            source.pieces().filter(|(start, text)| *start < scope.end && start + text.len() as u32 > scope.start)
        {
            self.document.poll();
            for at in search.find_iter(text).filter(|&at| scope.touches(start + at as u32)) {
                // Lexing from the start of the line tells a name from the same text in a comment or a string.
                let unlexed =
                    &text[(lexed_until.max(start) - start) as usize..at.max((lexed_until.max(start) - start) as usize)];
                let from = start + at as u32 - unlexed.len() as u32
                    + memchr::memrchr(b'\n', unlexed).map_or(0, |newline| newline as u32 + 1);
                if lexed_until <= start + at as u32 {
                    lexer.seek(from);
                    let Some(token) = lexer.find(|token| token.end() > start + at as u32) else { break };
                    lexed_until = token.start;
                    found.extend(Some(token).filter(|token| token.start == start + at as u32 && token.bytes == name));
                }
            }
        }
        found
    }

    /// Every mention, its definition included. With `whole_group`, `%r#0` and `%r#1` count as one.
    pub(crate) fn mentions(&self, entity: Entity<'d>, whole_group: bool) -> Vec<Span> {
        let Some(definition) = self.definition(entity) else { return Vec::new() };
        let spellings = match entity {
            Entity::Symbol(op) => {
                let name = op.attr("sym_name").and_then(Attr::as_bytes).unwrap_or_default();
                let print = |print: &dyn Fn(&mut rilm_syntax::AttrPrinter)| {
                    rilm_syntax::AttrPrinter::render(print).into_bytes()
                };
                vec![print(&|p| p.symbol_name(name)), [b"@".to_vec(), print(&|p| p.string(name))].concat()]
            }
            _ => vec![self.chunk.source().bytes(definition).into_owned()],
        };
        let tokens = spellings.iter().dedup().flat_map(|name| self.tokens_spelled(name, self.scope(entity)));
        let is_it = |token: &Token<'d>| match (self.resolve(*token), entity) {
            (Some(Entity::Value(_, found)), Entity::Value(_, wanted)) if whole_group => found == wanted,
            (found, _) => found == Some(entity),
        };
        tokens.filter(is_it).map(Token::span).chain([definition]).sorted().dedup().collect()
    }
}
