//! Reading what an older MLIR wrote. The text is rewritten to today's and that is parsed, so `rilm upgrade` and the
//! parser cannot disagree.

use std::borrow::Cow;

use rilm_ir::{Attr, Module, NamedAttr, OpId, Place, Result, Span, Type, intern};

use super::{OpState, Parser};
use crate::lexer::Lexer;
use crate::{Notice, NoticeKind, Source, TokenKind};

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
/// For an op, each line but the last is a further op that must come first; see [`Parser::fresh_name`].
pub type Rewrite = fn(&mut Parser<'_>) -> Result<String>;

#[derive(Clone)]
pub struct Spelling {
    pub today: Cow<'static, str>,
    pub rewrite: Option<Rewrite>,
    /// Today's parser would take the old text too, so the rewrite is tried first.
    pub is_eager: bool,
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
        let ops = self
            .open_blocks
            .iter()
            .rev()
            .flat_map(|&block| std::iter::successors(self.module.block(block).last(), |op| op.prev()));
        let mut results = ops.flat_map(|op| op.results().iter());
        results
            .find(|value| self.tables.definition(value.id()).is_some_and(|definition| definition.name == name))?
            .constant()
            .cloned()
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
        result
    }

    /// Reads an old attribute, type or entry, if one is next.
    fn older_text<T>(&mut self, site: Site, read: fn(&mut Parser<'_>) -> Result<T>) -> Option<T> {
        let token = self.token;
        let spelling = self.registry.older(site, token.text())?;
        let rewrite = spelling.rewrite?;
        self.attempt(|p| {
            let notices = p.notices.len();
            let text = rewrite(p)?;
            let value = p.reparse(&text, read)?;
            p.notices.truncate(notices);
            p.note_older(p.span_from(token.span()), token.text(), &spelling.today, &text);
            Ok(value)
        })
    }

    pub(super) fn older_attr(&mut self) -> Option<Attr> {
        self.older_text(Site::Value, |p| p.attr())
    }

    pub(super) fn older_type(&mut self) -> Option<Type> {
        self.older_text(Site::Value, |p| p.ty())
    }

    pub(super) fn older_entry(&mut self) -> Option<NamedAttr> {
        self.older_text(Site::Entry, |p| {
            let name = intern(&p.keyword_or_string()?);
            Ok(NamedAttr::new(name, if p.eat(TokenKind::Equal) { p.attr()? } else { Attr::unit() }))
        })
    }

    /// Reads the op after its name as the spelling's rewrite has it. Returns whether that worked.
    pub(super) fn older_op(&mut self, state: &mut OpState, written: &str, spelling: &Spelling) -> bool {
        let Some((rewrite, &block)) = spelling.rewrite.zip(self.open_blocks.last()).filter(|_| !self.is_rewritten)
        else {
            return false;
        };
        let (name_span, def, last) = (state.name_span, state.def, self.module.block(block).last().map(|op| op.id()));
        self.seek(name_span.end);
        let read = self.attempt(|p| {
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
        let Some(text) = read else {
            made.into_iter().for_each(|op| self.module.erase(op));
            state.def = def;
            state.clear_body();
            return false;
        };
        self.place_rewritten(state, &made);
        self.note_older(
            Span::new(self.op_start, self.previous_end),
            written,
            state.def.name,
            &self.with_results(&text, name_span),
        );
        true
    }

    /// Gives the spans that the rewritten text left behind their places in the real one.
    fn place_rewritten(&mut self, state: &mut OpState, made: &[OpId]) {
        let (name, end) = (state.name_span, self.previous_end);
        let tokens: Vec<_> = Lexer::new(self.source, name.end).take_while(|token| token.start < end).collect();
        for (operand, _) in &mut state.operands {
            let written = tokens.iter().find(|token| token.text() == self.tables.spelling(operand.name));
            operand.span = written.map_or(name, |token| token.span());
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
