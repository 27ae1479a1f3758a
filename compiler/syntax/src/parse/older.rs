//! Reading what an older MLIR wrote. The text is rewritten to today's and that is parsed, so `rilm upgrade` and the
//! parser cannot disagree.

use std::borrow::Cow;

use rilm_ir::{Attr, BlockId, Code, Module, NamedAttr, OpId, Place, Result, Span, Type, ValueId, intern};
use rustc_hash::FxHashMap;

use super::{OpState, Parser};
use crate::lexer::Lexer;
use crate::{Name, Notice, NoticeKind, Source, TokenKind};

/// Where a name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Op,
    /// An attribute or a type, by its first token.
    Value,
    /// An entry of a dictionary, by its key.
    Entry,
}

/// Reads the old text, which for an op starts after its name, and returns today's. It fails on any other text.
/// An error with the code [`Code::OldSpelling`] is shown, and says why the old text has no equal today.
/// For an op, each line but the last is a further op that must come first; see [`Parser::fresh_name`].
pub type Rewrite = fn(&mut Parser<'_>) -> Result<String>;

#[derive(Clone)]
pub struct Spelling {
    pub today: Cow<'static, str>,
    pub rewrite: Option<Rewrite>,
    /// Today's parser would take the old text too, so the rewrite is tried first.
    pub is_eager: bool,
}

/// The named results in a block, up to the op `last`.
#[derive(Default)]
pub(super) struct NamedResults {
    last: Option<OpId>,
    values: FxHashMap<Name, ValueId>,
}

impl<'s> Parser<'s> {
    /// What `read` returns, and the text that it read.
    pub fn spelled<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, String)> {
        let (start, value) = (self.span(), read(self)?);
        Ok((value, self.source.text(self.span_from(start)).into_owned()))
    }

    /// A name for a value that the current op needs, made unique by the name of its result.
    pub fn fresh_name(&self, stem: &str) -> String {
        let result = Lexer::new(self.source, self.op_start).token();
        format!(
            "%{stem}_{}",
            if result.kind == TokenKind::Percent { result.text()[1..].to_owned() } else { self.op_start.to_string() }
        )
    }

    /// The name of the current op as it is written, without quotes.
    pub fn written_op_name(&self) -> &'s str {
        let name = Lexer::new(self.source, self.op_start)
            .find(|token| matches!(token.kind, TokenKind::Word | TokenKind::String));
        name.map_or("", |name| name.text().trim_matches('"'))
    }

    /// Whether the current op is directly in a region of an op with this name.
    pub fn is_inside(&mut self, name: &str) -> bool {
        let is_inside = self.owners.last().is_some_and(|owner| owner.name == name);
        self.irregularities += u32::from(is_inside);
        is_inside
    }

    /// The value of the constant that an earlier op defines under this name.
    pub fn constant_named(&mut self, name: &str) -> Option<Attr> {
        self.irregularities += 1;
        let name = self.tables.find(name)?;
        let value = self.open_blocks.clone().into_iter().rev().find_map(|block| self.result_named(block, name))?;
        self.module.value(value).constant().cloned()
    }

    fn result_named(&mut self, block: BlockId, name: Name) -> Option<ValueId> {
        let (known, last) = (self.caches.named_results.entry(block).or_default(), self.module.block(block).last());
        let seen = std::mem::replace(&mut known.last, last.map(|op| op.id()));
        for op in std::iter::successors(last, |op| op.prev()).take_while(|op| Some(op.id()) != seen) {
            let named = |&value| Some((self.tables.definition(value)?.name, value));
            known.values.extend(op.results().ids().iter().filter_map(named));
        }
        known.values.get(&name).copied()
    }

    /// Runs `read` on the next text or, if that is an alias, on what its definition has after the `=`.
    pub fn behind_alias<T>(&mut self, read: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let alias = self.tables.find(self.token.text()).and_then(|name| self.tables.aliases.get(name));
        // A piece of the text is read without the definitions.
        self.irregularities += u32::from(self.known.is_some());
        let Some((name, end)) = alias.map(|alias| (alias.span, self.token.end())) else { return read(self) };
        self.irregularities += 1;
        self.seek(name.end);
        let value = self.expect(TokenKind::Equal).and_then(|()| {
            self.eat_keyword("type");
            self.nested(|p| p.behind_alias(read))
        });
        self.seek(end);
        value
    }

    pub(super) fn note_older(&mut self, span: Span, old: &str, today: &str, replacement: &str) {
        let kind = NoticeKind::Older { old: intern(old), today: intern(today) };
        self.notices.push(Notice { span, kind, replacement: Some(replacement.into()) });
    }

    /// Runs `read` on other text, with this parser's module and tables.
    fn reparse<T>(&mut self, text: &str, read: impl FnOnce(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let source = Source::new(text.to_owned());
        let module = std::mem::replace(&mut self.module, Module::new(self.registry));
        let options = crate::Options { mode: rilm_ir::verify::Mode::Stop, ..self.options };
        let mut inner = Parser::new(self.registry, &source, options, module, std::mem::take(&mut self.tables));
        (inner.surroundings, inner.known, inner.is_rewritten) = (self.surroundings, self.known, true);
        let result =
            read(&mut inner).and_then(|value| inner.expect_or(TokenKind::Eof, "unexpected text").map(|()| value));
        (self.module, self.tables) = (inner.module, inner.tables);
        // The error's place is not in the real text, so it must not be shown.
        result.map_err(|error| error.with_code(Code::Syntax))
    }

    /// [`Parser::attempt`] for a rewrite, which fails only where it refuses the old text.
    fn attempt_rewrite<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let mut refusal = None;
        let keep = |error: &rilm_ir::Error| refusal = (error.code == Code::OldSpelling).then(|| error.clone());
        let value = self.attempt(|p| read(p).inspect_err(keep));
        refusal.map_or(Ok(value), Err)
    }

    /// Reads an old attribute, type or entry, if one is next.
    fn older_text<T>(&mut self, site: Site, read: impl FnOnce(&mut Parser<'_>) -> Result<T>) -> Result<Option<T>> {
        let token = self.token;
        let Some(Spelling { today, rewrite: Some(rewrite), .. }) = self.registry.older(site, token.text()) else {
            return Ok(None);
        };
        self.attempt_rewrite(|p| {
            let notices = p.notices.len();
            let text = rewrite(p)?;
            let value = p.reparse(&text, read)?;
            p.notices.truncate(notices);
            p.note_older(p.span_from(token.span()), token.text(), &today, &text);
            Ok(value)
        })
    }

    /// The type that `read` reads from the text or, where it refuses an older spelling, from today's.
    pub fn type_or_older(&mut self, read: fn(&mut Parser<'_>) -> Result<Type>) -> Result<Type> {
        let (start, follow_ups) = (self.previous_end, self.follow_ups.len());
        read(self).or_else(|error| {
            let failed_at = self.previous_end;
            self.seek(start);
            let older = self.older_text(Site::Value, |p| if p.at_type() { p.ty() } else { read(p) })?;
            match older {
                Some(_) => self.follow_ups.truncate(follow_ups),
                None => self.seek(failed_at),
            }
            older.ok_or(error)
        })
    }

    pub(super) fn older_attr(&mut self, ty: Option<Type>) -> Result<Option<Attr>> {
        self.older_text(Site::Value, |p| p.attr_of_type(ty))
    }

    pub(super) fn older_type(&mut self) -> Result<Option<Type>> {
        self.older_text(Site::Value, |p| p.ty())
    }

    pub(super) fn older_entry(&mut self) -> Result<Option<NamedAttr>> {
        self.older_text(Site::Entry, |p| {
            let name = intern(&p.keyword_or_string()?);
            Ok(NamedAttr::new(name, if p.eat(TokenKind::Equal) { p.attr()? } else { Attr::unit() }))
        })
    }

    /// Reads the op after its name as the spelling's rewrite has it. Returns whether that worked.
    pub(super) fn older_op(&mut self, state: &mut OpState, written: &str, spelling: &Spelling) -> Result<bool> {
        let Some((rewrite, &block)) = spelling.rewrite.zip(self.open_blocks.last()).filter(|_| !self.is_rewritten)
        else {
            return Ok(false);
        };
        let (name_span, def, last) = (state.name_span, state.def, self.module.block(block).last().map(|op| op.id()));
        self.seek(name_span.end);
        let read = self.attempt_rewrite(|p| {
            let notices = p.notices.len();
            let text = rewrite(p)?;
            let (before, op) = text.rsplit_once('\n').unwrap_or(("", &text));
            state.clear_body();
            p.reparse(before, |p| {
                std::iter::from_fn(|| (!p.at(TokenKind::Eof)).then(|| p.op(block))).collect::<Result>()
            })?;
            p.reparse(op, |p| p.op_after_results(state))?;
            p.notices.truncate(notices);
            Ok(text)
        });
        state.name_span = name_span;
        let made: Vec<_> = std::iter::successors(self.module.block(block).last(), |op| op.prev())
            .map(|op| op.id())
            .take_while(|&op| Some(op) != last)
            .collect();
        let Ok(Some(text)) = read else {
            made.into_iter().for_each(|op| self.module.erase(op));
            state.def = def;
            state.clear_body();
            return read.map(|_| false);
        };
        self.place_rewritten(state, &made);
        self.note_older(
            Span::new(self.op_start, self.previous_end),
            written,
            state.def.name,
            &self.with_results(&text, name_span),
        );
        Ok(true)
    }

    /// Gives the spans that the rewritten text left behind their places in the real one.
    fn place_rewritten(&mut self, state: &mut OpState, made: &[OpId]) {
        let (name, end) = (state.name_span, self.previous_end);
        let tokens: Vec<_> = Lexer::new(self.source, name.end).take_while(|token| token.start < end).collect();
        let first_spans: FxHashMap<_, _> = tokens.iter().rev().map(|token| (token.text(), token.span())).collect();
        for (operand, _) in &mut state.operands {
            operand.span = first_spans.get(self.tables.spelling(operand.name)).copied().unwrap_or(name);
        }
        for &op in made {
            self.irregularities += 1;
            self.module.set_place(op, Place { whole: Span::empty(name.start), name: Span::empty(name.start) });
            let (op, nowhere) = (self.module.op(op), Span::default());
            self.tables.ops[op.id().index()].seen_bytes = 0;
            self.tables.uses[op.first_operand_slot()..][..op.operands().len()]
                .iter_mut()
                .flatten()
                .for_each(|written| written.span = nowhere);
            for value in op.results().ids() {
                self.tables
                    .definitions
                    .get_mut(value.index())
                    .into_iter()
                    .flatten()
                    .for_each(|definition| definition.span = nowhere);
            }
        }
    }

    /// The rewritten text with the op's results, its indentation, and any comments from within it on lines before it.
    fn with_results(&self, text: &str, name: Span) -> String {
        let line = self.source.line(self.source.position(self.op_start).line);
        let indent = self
            .source
            .text(Span::new(line.start, self.op_start))
            .chars()
            .take_while(|c| c.is_whitespace())
            .collect::<String>();
        let newline =
            if self.source.bytes(Span::new(line.end, line.end + 1)).starts_with(b"\r") { "\r\n" } else { "\n" };
        let tokens = Lexer::new(self.source, name.start).take_while(|token| token.start < self.previous_end);
        let gaps = itertools::Itertools::tuple_windows(tokens)
            .map(|(a, b)| self.source.text(Span::new(a.end(), b.start)).into_owned());
        let comments = gaps.flat_map(|gap| {
            gap.lines().filter_map(|line| Some(line[line.find("//")?..].to_owned())).collect::<Vec<_>>()
        });
        let mut lines: Vec<_> =
            comments.filter(|comment| !text.contains(comment)).chain(text.split('\n').map(str::to_owned)).collect();
        lines
            .last_mut()
            .into_iter()
            .for_each(|op| op.insert_str(0, &self.source.text(Span::new(self.op_start, name.start))));
        lines.join(&format!("{newline}{indent}"))
    }
}
