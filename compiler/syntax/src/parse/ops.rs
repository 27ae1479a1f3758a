//! Ops: their results, their names, the generic form, and turning what was read into IR.

use itertools::Itertools;
use rilm_ir::check::Scope;
use rilm_ir::limits::MOST_SUGGESTIONS;
use rilm_ir::verify::Mode;
use rilm_ir::{
    Attr, AttrKind, BlockId, Catalog, Code, Damage, Diagnostic, Error, InsertPoint, NamedAttr, NewOp, OPERAND_SEGMENTS,
    OpDef, OpId, OpKind, PROPERTIES, Place, RESULT_SEGMENTS, Result, Span, Type, ValueId, intern, nearest,
};
use smallvec::SmallVec;

use super::locations::TrailingLocation;
use super::numbers::magnitude;
use super::types::integer_spelling;
use super::{Delimiter, OpState, Parser};
use crate::registry::OpSyntax;
use crate::tables::{Definition, OpRecord, Surroundings, Use, store};
use crate::{Notice, NoticeKind, Site, TokenKind};

/// `%r:N` on an op that could not be read makes N values, so N has a bound.
const MOST_UNKNOWN_RESULTS: usize = 1 << 16;

impl<'s> Parser<'s> {
    /// Whether the parser goes on after errors, as it does for `check` and the editor.
    pub fn is_recovering(&self) -> bool {
        self.options.mode == Mode::Recover
    }

    /// Stops the op without a message, because one was given where the fault is.
    pub(super) fn silent_error(&self) -> Error {
        Diagnostic::error(Code::Syntax, self.span(), "")
    }

    /// [`nearest`] among as many names as the file has.
    pub(super) fn similar_name<'a>(&self, typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        (self.errors.len() < MOST_SUGGESTIONS).then(|| nearest(typed, names))?
    }

    /// Keeps the error and goes on, or returns it if parsing ends here.
    pub(super) fn report(&mut self, error: Error) -> Result {
        if !self.is_recovering() || error.code == Code::Limit {
            return Err(error);
        }
        self.irregularities += 1;
        self.follow_ups.clear();
        if !error.message.is_empty() && self.errors.last().is_none_or(|last| last.span.start != error.span.start) {
            self.errors.push(*error);
        }
        Ok(())
    }

    /// Reads one op into the block. It is put there even if it fails.
    pub(super) fn op(&mut self, block: BlockId) -> Result {
        let surroundings = Surroundings { indent: self.token.indent, ..self.surroundings };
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
        let record = &mut self.tables.ops[op.index()];
        (record.surroundings, record.next_token) = (surroundings, self.token.start - start);
        record.aliases_before = self.tables.aliases.count() as u32;
        if damage == Damage::None && irregularities == self.irregularities && state.successors.is_empty() {
            record.seen_bytes = seen_bytes;
        }
        self.spare_states.push(state);
        (self.surroundings, self.op_start, self.custom_op) = outer;
        result
    }

    /// Reads an op in the generic form, without names for its results, into a block that the text leaves out.
    pub fn generic_op_into(&mut self, block: BlockId) -> Result {
        if !self.at(TokenKind::String) {
            return Err(self.wrong_token("expected operation name in quotes"));
        }
        self.nested(|p| p.op(block))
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

    /// Reads an op whose name is unknown or has no dialect as an older MLIR meant it. `Ok` gives today's op, whose own
    /// syntax is still to be read, and `Err` says that the whole op has been.
    fn renamed_op(&mut self, written: &str, state: &mut OpState) -> std::result::Result<Option<&'static OpDef>, ()> {
        let Some(spelling) = self.registry.older(Site::Op, written) else { return Ok(None) };
        if self.older_op(state, written, &spelling) {
            return Err(());
        }
        let (def, quotes) = (self.registry.op(&spelling.today), (state.name_span.len() - written.len() as u32) / 2);
        if def.is_some() {
            let span = Span::new(state.name_span.start + quotes, state.name_span.end - quotes);
            self.note_older(span, written, &spelling.today, &spelling.today);
        }
        Ok(def)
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
            let Ok(renamed) = self.renamed_op(written, state) else { return Ok(()) };
            def = renamed.or(def);
        }
        let Some(def) = def else { return self.unknown_op(written, state) };
        let syntax = OpSyntax::of(def);
        if self.is_recovering() && crate::Support::of(def) == crate::Support::Opaque {
            return self.opaque_op(def.name, def.spec.default_dialect, state);
        }
        if syntax.older.as_ref().is_some_and(|older| older.is_eager && self.older_op(state, written, older)) {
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
            if self.older_op(state, written, older) {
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

    fn generic_op(&mut self, state: &mut OpState) -> Result {
        let name = String::from_utf8_lossy(&self.token.unquoted()).into_owned();
        state.def = self.registry.op(&name).unwrap_or_else(|| self.registry.unknown_op(&name, OpKind::Unregistered));
        if name.is_empty() {
            return Err(self.plain_error("empty operation name is invalid"));
        } else if name.contains('\0') {
            return Err(self.plain_error("null character not allowed in operation name"));
        }
        self.bump();
        if !state.def.is_registered() && name.contains('.') {
            let Ok(renamed) = self.renamed_op(&name, state) else { return Ok(()) };
            state.def = renamed.unwrap_or(state.def);
        } else if OpSyntax::of(state.def)
            .older
            .as_ref()
            .is_some_and(|older| older.is_eager && self.older_op(state, &name, older))
        {
            return Ok(());
        }
        if !state.def.is_registered() {
            self.admit_unregistered(state.def.name, state.name_span)?;
        }
        self.generic_op_after_name(state)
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

    fn admit_unregistered(&mut self, name: &'static str, span: Span) -> Result {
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

    /// `(operands)[successors] <properties> (regions) {attributes} : type`.
    pub fn generic_op_after_name(&mut self, state: &mut OpState) -> Result {
        self.expect_in(TokenKind::LParen, " to start operand list")?;
        let first = state.operands.len();
        self.each_operand(Delimiter::None, |operand| state.operand(operand, Type::wildcard()))?;
        self.expect_in(TokenKind::RParen, " to end operand list")?;
        if self.eat(TokenKind::LSquare) {
            if state.def.is_registered() && !state.def.spec.has(rilm_ir::Flag::Terminator) {
                return Err(self.plain_error("successors in non-terminator"));
            } else if self.at(TokenKind::RSquare) {
                return Err(self.wrong_token("expected list element"));
            }
            self.each_until(TokenKind::RSquare, |p| p.successor().map(|block| state.successors.push(block)))?;
        }
        let mut properties = None;
        if self.eat(TokenKind::Less) {
            properties = Some(self.attr()?);
            self.expect_in(TokenKind::Greater, " to close properties")?;
        }
        if self.eat(TokenKind::LParen) {
            let is_foreign = self.is_recovering() && !state.def.is_registered();
            let outer = std::mem::replace(&mut self.surroundings.in_opaque_op, is_foreign);
            let read = self.each_in_list(Delimiter::None, "", |p| p.region(state, &[]).map(drop));
            self.surroundings.in_opaque_op = outer;
            read.and_then(|()| self.expect_in(TokenKind::RParen, " to end region list"))?;
        }
        self.optional_dict(&mut state.attrs)?;
        self.expect_in(TokenKind::Colon, " followed by operation type")?;
        let start = self.span();
        let (inputs, results) =
            self.ty()?.signature().ok_or_else(|| self.plain_error_at(start, "expected function type"))?;
        let count = state.operands.len() - first;
        if inputs.len() != count {
            let plural = if count == 1 { "" } else { "s" };
            return Err(
                self.plain_error_at(start, format!("expected {count} operand type{plural} but had {}", inputs.len()))
            );
        }
        state.operands[first..].iter_mut().zip(inputs).for_each(|(operand, &ty)| operand.1 = ty);
        state.result_types.extend_from_slice(results);
        properties.map_or(Ok(()), |properties| self.set_properties(state, properties))
    }

    /// Gives the op the attributes in its `<...>`.
    pub fn set_properties(&self, state: &mut OpState, properties: Attr) -> Result {
        let def = state.def;
        if !def.is_registered() {
            state.attrs.push(NamedAttr::new(PROPERTIES, properties));
            return Ok(());
        }
        let span = state.name_span;
        let invalid = |fault: &str| {
            self.plain_error_at(span, format!("invalid properties {properties} for op {}: {fault}", def.name))
        };
        for entry in properties.as_dict().ok_or_else(|| invalid("expected DictionaryAttr to set properties"))? {
            let name = if entry.name == "operand_segment_sizes" { OPERAND_SEGMENTS } else { entry.name };
            if def.is_inherent(name) {
                self.property_fault(def, name, &entry.value).map_or(Ok(()), |fault| Err(invalid(&fault)))?;
                state.set_attr(name, entry.value.clone());
            }
        }
        Ok(())
    }

    /// Why MLIR could not store this value in the op's property `name`.
    fn property_fault(&self, def: &'static OpDef, name: &str, value: &Attr) -> Option<String> {
        let groups = match name {
            OPERAND_SEGMENTS => def.spec.operands.len(),
            RESULT_SEGMENTS => def.spec.results.len(),
            _ => {
                let class = def.spec.attribute(name)?.constraint.class?;
                let fits = Scope::new(self.registry, def.name).accepts_attr(&class.test, value)?;
                return (!fits).then(|| format!("Invalid attribute `{name}` in property conversion: {value}"));
            }
        };
        let found = match value.kind() {
            AttrKind::DenseArray(ty, sizes) if *ty == Type::i32() => sizes.len(),
            _ => return Some("expected DenseI32ArrayAttr for key `value`".to_owned()),
        };
        (found != groups).then(|| format!("size mismatch in attribute conversion: {found} vs {groups}"))
    }

    fn create_op(&mut self, state: &mut OpState, location: Option<TrailingLocation>, damage: Damage) -> OpId {
        let (start, end) = (self.op_start, self.previous_end.max(self.op_start));
        if damage == Damage::Broken || state.def.kind == OpKind::Opaque {
            state.result_types = vec![Type::wildcard(); state.named_results().min(MOST_UNKNOWN_RESULTS)];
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
            let group = results.split_off(..results.len().min(count as usize)).unwrap_or_default();
            for (index, value) in group.iter().enumerate() {
                let count = if index == 0 { group.len() as u32 } else { 0 };
                let definition = Definition { name: operand.name, count, span: relative(operand.span) };
                store(&mut self.tables.definitions, value.index(), Some(definition));
            }
        }
        op.id()
    }
}
