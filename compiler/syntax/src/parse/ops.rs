//! Ops: their results, their names, and turning what was read into IR.

use std::ops::ControlFlow;

use itertools::Itertools;
use rilm_ir::{
    BlockId, Catalog, Code, Damage, InsertPoint, NewOp, OpDef, OpId, OpKind, Place, Result, Span, Type, ValueId,
    intern, nearest,
};
use smallvec::SmallVec;

use super::locations::TrailingLocation;
use super::numbers::magnitude;
use super::types::integer_spelling;
use super::{Delimiter, OpState, Parser};
use crate::registry::OpSyntax;
use crate::tables::{Definition, OpRecord, Surroundings, Use, store};
use crate::{Notice, NoticeKind, Site, TokenKind};

/// `%r:N` on an op that could not be read makes no more values than this. The last stands for the rest.
pub(crate) const MOST_UNKNOWN_RESULTS: u32 = 64;

impl<'s> Parser<'s> {
    /// Reads one op into the block. It is put there even if it fails.
    pub(super) fn op(&mut self, block: BlockId) -> Result {
        let surroundings = Surroundings { indent: self.token.indent, ..self.surroundings };
        if self.token.start >= self.ahead.due_at {
            self.read_ahead();
        }
        if self.reuse(block, surroundings) {
            return Ok(());
        }
        let (start, irregularities) = (self.token.start, self.irregularities);
        let outer = (std::mem::replace(&mut self.surroundings, surroundings), self.op_start, self.custom_op.take());
        self.op_start = start;
        let mut state = self.fresh_state();
        self.open_blocks.push(block);
        let read = self.op_text(&mut state);
        self.open_blocks.pop();
        (self.custom_op, self.surroundings) = (None, surroundings);
        let (location, damage, result) = match read {
            Ok(location) => (location, Damage::None, Ok(())),
            Err(error) => (None, Damage::Broken, self.report(error).and_then(|()| self.skip_broken_op(&mut state))),
        };
        let op = self.create_op(&mut state, location, damage);
        self.module.insert(InsertPoint::End(block), op);
        let seen_bytes = self.seen_since(start);
        let aliases = self.known.unwrap_or(&self.tables).aliases.count();
        let record = &mut self.tables.ops[op.index()];
        (record.surroundings, record.next_token) = (surroundings, self.token.start - start);
        record.aliases_before = aliases as u32;
        if damage == Damage::None && irregularities == self.irregularities && state.successors.is_empty() {
            record.seen_bytes = seen_bytes;
        }
        self.spare_states.push(state);
        (self.surroundings, self.op_start, self.custom_op) = outer;
        result
    }

    fn fresh_state(&mut self) -> OpState {
        let Some(mut state) = self.spare_states.pop() else {
            return OpState {
                def: self.registry.unknown_op("", OpKind::Opaque),
                name_span: Span::default(),
                operands: Vec::new(),
                result_types: Vec::new(),
                attrs: Vec::new(),
                regions: Vec::new(),
                successors: Vec::new(),
                result_names: Vec::new(),
            };
        };
        state.name_span = Span::default();
        state.clear_body();
        state.result_names.clear();
        state
    }

    fn op_text(&mut self, state: &mut OpState) -> Result<Option<TrailingLocation>> {
        let named = self.result_names(state).and_then(|()| match self.token.kind {
            TokenKind::Word if integer_spelling(self.token.text()).is_none() => Ok(()),
            TokenKind::String => Ok(()),
            _ if self.is_recovering() && state.result_names.is_empty() => {
                Err(self.plain_error("expected operation name in quotes"))
            }
            _ => Err(self.wrong_token("expected operation name in quotes")),
        });
        if let Err(error) = named {
            state.def = self.registry.unknown_op("", OpKind::Opaque);
            // What an unknown op holds in braces need not be ops at all.
            return Err(if self.surroundings.in_opaque_op { self.silent_error() } else { error });
        }
        self.op_after_results(state)?;
        let location = self.trailing_location()?;
        if self.token.indent.is_none() && self.is_recovering() && !self.may_follow_op() {
            let help = format!("this is not part of the syntax of '{}'", state.def.name);
            return Err(self.plain_error("expected operation name in quotes").with_help(help));
        }
        let (named, count) = (state.named_results(), state.result_types.len());
        if named != count && named > 0 && state.def.kind != OpKind::Opaque {
            let names = state.result_names[0].0.span;
            return Err(match count {
                0 => self.plain_error_at(names, "cannot name an operation with no results"),
                _ => self.plain_error_at(
                    names,
                    format!("operation defines {count} results but was provided {named} to bind"),
                ),
            });
        }
        Ok(location)
    }

    pub(super) fn op_after_results(&mut self, state: &mut OpState) -> Result {
        state.name_span = self.span();
        if self.at(TokenKind::Word) { self.custom_op(state) } else { self.generic_op(state) }
    }

    /// Reads an op whose name is unknown or has no dialect as an older MLIR meant it. It goes on with today's op, whose
    /// own syntax is still to be read, or breaks once the whole op has been.
    pub(super) fn renamed_op(
        &mut self,
        written: &str,
        state: &mut OpState,
    ) -> Result<ControlFlow<(), Option<&'static OpDef>>> {
        let Some(spelling) = self.registry.older(Site::Op, written) else { return Ok(ControlFlow::Continue(None)) };
        if self.older_op(state, written, &spelling)? {
            return Ok(ControlFlow::Break(()));
        }
        let (def, quotes) = (self.registry.op(&spelling.today), (state.name_span.len() - written.len() as u32) / 2);
        if def.is_some() {
            let span = Span::new(state.name_span.start + quotes, state.name_span.end - quotes);
            self.note_older(span, written, &spelling.today, &spelling.today);
        }
        Ok(ControlFlow::Continue(def))
    }

    /// Whether the next token can stand after an op on the same line. If not, the fault is that op's.
    fn may_follow_op(&mut self) -> bool {
        use TokenKind::{Bang, Caret, Eof, Hash, MetadataOpen, Percent, RBrace, String, Word};
        match self.token.kind {
            RBrace | Eof | Caret | MetadataOpen => true,
            Percent | Word | String | Hash | Bang => self.starts_op(0),
            _ => false,
        }
    }

    fn result_names(&mut self, state: &mut OpState) -> Result {
        if !self.at(TokenKind::Percent) {
            return Ok(());
        }
        self.each_in_list(Delimiter::None, "", |p| {
            if !p.at(TokenKind::Percent) {
                return Err(p.wrong_token("expected valid ssa identifier"));
            }
            let (name, mut count) = (p.value_name()?, 1);
            if p.eat(TokenKind::Colon) {
                if !p.at(TokenKind::Integer) {
                    return Err(p.wrong_token("expected integer number of results"));
                }
                let written = magnitude(p.token).filter(|&count| count > 0);
                count = written.ok_or_else(|| p.plain_error("expected named operation to have at least 1 result"))?;
                p.bump();
            }
            state.result_names.push((name, count));
            Ok(())
        })?;
        self.expect_in(TokenKind::Equal, " after SSA name")
    }

    /// The definition of an op whose name is written this way here.
    pub(super) fn find_op(&mut self, written: &'s str) -> Option<&'static OpDef> {
        let dialect = if written.contains('.') { "" } else { self.surroundings.default_dialect };
        let registry = self.registry;
        *self.caches.ops.entry((written, dialect)).or_insert_with(|| match dialect {
            "" => registry.op(written),
            _ => registry.op(&format!("{dialect}.{written}")),
        })
    }

    fn custom_op(&mut self, state: &mut OpState) -> Result {
        let written = self.bump().text();
        let mut def = self.find_op(written);
        // `constant` without a symbol is not the func dialect's.
        let is_old_constant = written == "constant" && !self.at(TokenKind::At) && !self.at(TokenKind::String);
        if (def.is_none() || is_old_constant) && (written.contains('.') || !self.surroundings.in_opaque_op) {
            let ControlFlow::Continue(renamed) = self.renamed_op(written, state)? else { return Ok(()) };
            def = renamed.or(def);
        }
        let Some(def) = def else { return self.unknown_op(written, state) };
        let syntax = OpSyntax::of(def);
        if self.is_recovering() && crate::Support::of(def) == crate::Support::Opaque {
            return self.opaque_op(def.name, def.spec.default_dialect, state);
        }
        if let Some(older) = &syntax.older
            && older.is_eager
            && self.older_op(state, written, older)?
        {
            return Ok(());
        }
        (state.def, self.custom_op) = (def, Some(def.name));
        let outer_dialect =
            std::mem::replace(&mut self.surroundings.default_dialect, def.spec.default_dialect.unwrap_or(""));
        let in_opaque_op = std::mem::take(&mut self.surroundings.in_opaque_op);
        self.surroundings.owner = std::ptr::from_ref(def).addr();
        self.owners.push(def);
        let read = syntax.parse(self, state);
        self.owners.pop();
        (self.surroundings.default_dialect, self.surroundings.in_opaque_op) = (outer_dialect, in_opaque_op);
        if let Some(older) = syntax
            .older
            .as_ref()
            .filter(|older| read.is_err() && !older.is_eager && self.region_end <= state.name_span.start)
        {
            let failed_at = self.previous_end;
            if self.older_op(state, written, older)? {
                self.follow_ups.clear();
                return Ok(());
            }
            self.seek(failed_at);
        }
        let is_open = || self.registry.dialect(def.dialect()).is_some_and(|dialect| dialect.allows_unknown_ops);
        if read.is_err() && self.is_recovering() && state.regions.is_empty() && is_open() {
            // Other projects give ops of this name another syntax.
            self.seek(state.name_span.end);
            state.attrs.clear();
            state.operands.clear();
            return self.unknown_op(written, state);
        }
        if self.is_recovering() && read.as_ref().is_err_and(|error| error.code == Code::Unsupported) {
            // A part of the op has a syntax that we do not know, which is no fault of the text.
            return Err(self.silent_error());
        }
        read?;
        state.attrs.sort_by_key(|attr| attr.name);
        match state.attrs.iter().map(|attr| attr.name).tuple_windows().find_map(|(a, b)| (a == b).then_some(a)) {
            Some(name) => Err(self
                .error_at(state.name_span, format!("attribute '{name}' occurs more than once in the attribute list"))),
            None => Ok(()),
        }
    }

    fn unknown_op(&mut self, written: &str, state: &mut OpState) -> Result {
        let default_dialect = self.surroundings.default_dialect;
        let (name, tried) = match written.contains('.') {
            true => (written.to_owned(), String::new()),
            false => {
                (format!("{default_dialect}.{written}"), format!(" (tried '{default_dialect}.{written}' as well)"))
            }
        };
        if self.is_recovering() && (tried.is_empty() || self.surroundings.in_opaque_op) {
            if tried.is_empty() {
                self.notices.push(Notice {
                    span: state.name_span,
                    kind: NoticeKind::Unknown { op: intern(written) },
                    replacement: None,
                });
            }
            return self.opaque_op(written, None, state);
        }
        state.def = self.registry.unknown_op(written, OpKind::Opaque);
        let dialect = name.split('.').next().unwrap_or_default();
        let error = match self.registry.dialect(dialect) {
            Some(_) => self.plain_error_at(state.name_span, format!("custom op '{written}' is unknown{tried}")),
            None => {
                let message = format!("Dialect `{dialect}' not found for custom op '{written}' {tried}");
                let available = self.registry.dialect_names().join(", ");
                let advice = "for more info on dialect registration see \
                              https://mlir.llvm.org/getting_started/Faq/#registered-loaded-dependent-whats-up-with-dialects-management";
                let error = self.plain_error_at(state.name_span, message);
                if self.is_recovering() {
                    error
                } else {
                    error.with_note(state.name_span, format!("Available dialects: {available} ; {advice}"))
                }
            }
        };
        let registry = self.registry;
        let near = *self.caches.near_ops.entry(name).or_insert_with_key(|name| {
            let in_function = registry.op(&format!("func.{written}")).map(|def| def.name);
            let with_short_name =
                registry.op_names().filter(|known| known.split_once('.').is_some_and(|(_, short)| short == written));
            in_function.or_else(|| with_short_name.exactly_one().ok()).or_else(|| nearest(name, registry.op_names()))
        });
        Err(error.with_code(Code::UnknownOp).suggesting(state.name_span, near))
    }

    /// The full name of an op that another op's syntax mentions.
    pub fn op_name(&mut self) -> Result<&'static OpDef> {
        let span = self.span();
        let name = self.optional_keyword().ok_or_else(|| self.plain_error("expected bare identifier or keyword"))?;
        match self.registry.op(name) {
            Some(def) => Ok(def),
            None => self
                .admit_unregistered(intern(name), span)
                .map(|()| self.registry.unknown_op(name, OpKind::Unregistered)),
        }
    }

    pub(super) fn admit_unregistered(&mut self, name: &'static str, span: Span) -> Result {
        let message = match name.split_once('.').and_then(|(dialect, _)| self.registry.dialect(dialect)) {
            _ if self.is_recovering() => {
                self.notices.push(Notice { span, kind: NoticeKind::Unknown { op: name }, replacement: None });
                return Ok(());
            }
            Some(dialect) if !dialect.allows_unknown_ops => {
                format!(
                    "unregistered operation '{name}' found in dialect ('{}') that does not allow unknown operations",
                    dialect.name
                )
            }
            None if !self.options.allow_unregistered => {
                "operation being parsed with an unregistered dialect. If this is \
                intended, please use -allow-unregistered-dialect with the MLIR tool used"
                    .to_owned()
            }
            _ => return Ok(()),
        };
        Err(self.plain_error_at(span, message).with_code(Code::UnknownOp))
    }

    fn create_op(&mut self, state: &mut OpState, location: Option<TrailingLocation>, damage: Damage) -> OpId {
        let (start, end) = (self.op_start, self.previous_end.max(self.op_start));
        let is_unknown = damage == Damage::Broken || state.def.kind == OpKind::Opaque;
        let made = |count: u32| if is_unknown { count.min(MOST_UNKNOWN_RESULTS) } else { count } as usize;
        if is_unknown {
            state.result_types = vec![Type::wildcard(); state.result_names.iter().map(|&(_, count)| made(count)).sum()];
        }
        let (location, location_alias) = match location {
            Some(TrailingLocation::Written(location)) => (Some(location), None),
            Some(TrailingLocation::Alias(name, _)) => (None, Some(name)),
            None => (None, None),
        };
        let name = if state.name_span.is_empty() { Span::empty(start) } else { state.name_span };
        let op = self.module.create_op(NewOp {
            def: state.def,
            // The linker puts the values in.
            operands: &SmallVec::<[ValueId; 8]>::from_elem(ValueId::from_index(0), state.operands.len()),
            result_types: &state.result_types,
            attrs: &state.attrs,
            regions: &state.regions,
            successors: &state.successors,
            place: Place { whole: Span::new(start, end), name },
            location,
        });
        self.module.set_damage(op, damage);
        store(&mut self.tables.ops, op.index(), OpRecord { location_alias, ..OpRecord::default() });
        let (op, relative) = (self.module.op(op), |span: Span| span.shifted(start.wrapping_neg()));
        for (slot, &(operand, ty)) in (op.first_operand_slot()..).zip(&state.operands) {
            let written =
                Use { name: operand.name, number: operand.number, span: relative(operand.span), ty, target: None };
            store(&mut self.tables.uses, slot, Some(written));
        }
        let mut results = op.results().ids();
        for &(operand, count) in &state.result_names {
            let group = results.split_off(..results.len().min(made(count))).unwrap_or_default();
            for (index, value) in group.iter().enumerate() {
                let count = if index == 0 { count } else { 0 };
                let definition = Definition { name: operand.name, count, span: relative(operand.span) };
                store(&mut self.tables.definitions, value.index(), Some(definition));
            }
        }
        op.id()
    }
}
