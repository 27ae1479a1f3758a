//! Resolves the names of values, in one pass over the ops.
//!
//! An operand always ends up with the type that the text gives it: where its name is undefined or has another type, it
//! is a placeholder. So every op can be verified on its own terms.

use rilm_ir::limits::MOST_SUGGESTIONS;
use rilm_ir::verify::{Mode, Verdicts};
use rilm_ir::{Attr, Code, Damage, Diagnostic, Error, Flag, Focus, Module, OpId, OpKind, Span, Type, ValueId, nearest};
use rilm_ir::{AttrKind, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::parse::MOST_UNKNOWN_RESULTS;
use crate::registry::OpSyntax;
use crate::tables::{Tables, Use, store};
use crate::{Name, OpEntry};

pub(crate) struct LinkError {
    pub diagnostic: Diagnostic,
    /// Where in the text mlir-opt would notice it.
    pub noticed_at: u32,
    /// An op whose own fault, if it has one, explains this error.
    pub cause: Option<OpId>,
}

#[derive(Clone, Copy)]
struct Binding {
    first: ValueId,
    count: u32,
    /// How many unknown ops were around its definition.
    opaque_depth: u32,
    /// Its type is not to be trusted.
    untyped: bool,
}

/// A use of a name that has no definition yet.
#[derive(Clone, Copy)]
struct Forward {
    op: OpId,
    index: usize,
    /// The user is unknown, so the name may not be a use at all.
    optional: bool,
}

struct Linker<'a> {
    module: &'a mut Module,
    tables: &'a mut Tables,
    verdicts: &'a mut Verdicts,
    bindings: Vec<Option<Binding>>,
    /// What each definition in scope replaced.
    shadowed: Vec<(Name, Option<Binding>)>,
    forward: FxHashMap<Name, Vec<Forward>>,
    opaque_depth: u32,
    /// Rises with all that makes an op's links depend on what is outside it.
    loose_ends: usize,
    /// In the current isolated op, no region has several blocks and no name is used before its definition. Then the
    /// scoping of names alone shows that definitions dominate their uses.
    is_sequential: bool,
    /// How many ops around the current one are not isolated.
    plain_depth: u32,
    is_recovering: bool,
    relink_locations: bool,
    /// Uses that are spelled alike share one, because verifiers compare operands.
    placeholders: FxHashMap<(Name, u32, Type), ValueId>,
    mistyped: FxHashSet<(ValueId, Type)>,
    errors: Vec<LinkError>,
}

pub(crate) fn link(
    module: &mut Module,
    tables: &mut Tables,
    verdicts: &mut Verdicts,
    mode: Mode,
    aliases_changed: bool,
) -> Vec<LinkError> {
    let root = module.root().id();
    let mut linker = Linker {
        bindings: vec![None; tables.name_count()],
        module,
        tables,
        verdicts,
        is_sequential: true,
        plain_depth: 0,
        shadowed: Vec::new(),
        forward: FxHashMap::default(),
        opaque_depth: 0,
        loose_ends: 0,
        is_recovering: mode == Mode::Recover,
        relink_locations: aliases_changed,
        placeholders: FxHashMap::default(),
        mistyped: FxHashSet::default(),
        errors: Vec::new(),
    };
    linker.op(root);
    linker.report_undefined();
    linker.errors
}

/// The span of the name that defines a value.
pub(crate) fn definition_span(module: &Module, tables: &Tables, value: ValueId) -> Option<Span> {
    let owner = module.value(value).defining_op().or_else(|| module.value(value).argument_of()?.parent_op())?;
    Some(tables.definition(value)?.span.shifted(owner.place().whole.start))
}

impl Linker<'_> {
    fn op(&mut self, id: OpId) {
        let op = self.module.op(id);
        let (slot, operands, has_regions) = (op.first_operand_slot(), op.operands().len(), op.regions().len() > 0);
        let is_unknown = op.damage() == Damage::Broken || op.def().kind == OpKind::Opaque;
        if op.damage() == Damage::Mistyped {
            self.module.set_damage(id, Damage::None);
        }
        for index in 0..operands {
            if let Some(&Some(written)) = self.tables.uses.get(slot + index) {
                self.operand(id, index, written, is_unknown);
            }
        }
        let loose_ends = self.loose_ends;
        let stands_alone = has_regions && self.regions(id, is_unknown);
        if let Some(name) = self.tables.ops.get(id.index()).and_then(|record| record.location_alias) {
            self.op_location(id, name);
        }
        let (untyped, results) = (self.module.op(id).damage() != Damage::None, self.module.op(id).results().len());
        if has_regions {
            let is_closed = stands_alone && operands + results == 0 && loose_ends == self.loose_ends;
            store(&mut self.tables.closed, id.index(), is_closed);
        }
        for index in 0..results {
            self.define(self.module.op(id).result(index).id(), id, untyped);
        }
    }

    #[inline]
    fn operand(&mut self, op: OpId, index: usize, written: Use, optional: bool) {
        match self.bindings[written.name.0 as usize] {
            Some(binding) => self.bind(op, index, written, binding),
            None => {
                self.leave_unbound(op, index, None);
                self.forward.entry(written.name).or_default().push(Forward { op, index, optional });
            }
        }
    }

    #[inline]
    fn written(&mut self, op: OpId, index: usize) -> &mut Use {
        self.tables.uses[self.module.op(op).first_operand_slot() + index].as_mut().expect("the operand was written")
    }

    fn use_span(&mut self, op: OpId, index: usize) -> Span {
        let start = self.module.op(op).place().whole.start;
        self.written(op, index).span.shifted(start)
    }

    fn leave_unbound(&mut self, op: OpId, index: usize, target: Option<ValueId>) {
        let written = self.written(op, index);
        written.target = target;
        let Use { name, number, ty, .. } = *written;
        let current = self.module.op(op).operands().ids()[index];
        let is_usable =
            current.index() > 0 && self.module.value(current).is_placeholder() && self.module.ty(current) == ty;
        let mut own = || if is_usable { current } else { self.module.placeholder(ty) };
        // In the header of an unknown op, a name may be a definition.
        let placeholder =
            if ty.is_wildcard() { own() } else { *self.placeholders.entry((name, number, ty)).or_insert_with(own) };
        self.module.set_operand(op, index, placeholder);
    }

    #[inline]
    fn bind(&mut self, op: OpId, index: usize, written: Use, binding: Binding) {
        if let Some(value) = self.value_of(binding, written.number).filter(|&value| self.fits(op, written.ty, value)) {
            self.written(op, index).target = Some(value);
            self.module.set_operand(op, index, value);
        } else {
            self.misfit(op, index, written, binding);
        }
    }

    #[inline]
    fn value_of(&self, binding: Binding, number: u32) -> Option<ValueId> {
        let is_unmade = number >= MOST_UNKNOWN_RESULTS && self.module.ty(binding.first).is_wildcard();
        let position = if is_unmade { MOST_UNKNOWN_RESULTS - 1 } else { number };
        (number < binding.count).then(|| ValueId::from_index(binding.first.index() + position as usize))
    }

    /// Where only C++ knows the type that a format implies for an operand, the value's own is taken.
    #[inline]
    fn fits(&self, op: OpId, written: rilm_ir::Type, value: ValueId) -> bool {
        if !written.is_wildcard() {
            return self.module.ty(value) == written;
        }
        let op = self.module.op(op);
        op.def().is_registered() && op.damage() == Damage::None && !self.module.ty(value).is_wildcard()
    }

    #[cold]
    fn misfit(&mut self, op: OpId, index: usize, written: Use, binding: Binding) {
        let value = self.value_of(binding, written.number);
        self.leave_unbound(op, index, value);
        if written.ty.is_wildcard()
            || binding.untyped
            || value.is_some_and(|value| self.may_be_same(self.module.ty(value), written.ty))
        {
            return;
        }
        let span = self.use_span(op, index);
        let Some(value) = value else {
            return self.report(
                op,
                Diagnostic::error(Code::UndefinedName, span, "reference to invalid result number"),
                None,
            );
        };
        if self.module.op(op).damage() == Damage::None {
            self.module.set_damage(op, Damage::Mistyped);
        }
        self.loose_ends += 1;
        if self.mistyped.insert((value, written.ty)) {
            let defined = definition_span(self.module, self.tables, value).unwrap_or(span);
            let (name, ty) = (self.tables.spelling(written.name), self.module.ty(value));
            let error = if defined.start > span.start {
                let message = format!("definition of SSA value '{name}#{}' has type '{ty}'", written.number);
                Diagnostic::error(Code::TypeMismatch, defined, message)
                    .with_note(span, format!("previously used here with type '{}'", written.ty))
            } else {
                type_mismatch(name, span, written.ty, defined, ty)
            };
            let cause = self.module.value(value).defining_op().map(|op| op.id());
            self.report(if defined.start > span.start { cause.unwrap_or(op) } else { op }, error, cause);
        }
    }

    /// A dialect that we do not know may have several spellings of one type or attribute.
    fn may_be_same(&self, defined: Type, used: Type) -> bool {
        let dialect_of = |ty: Type| match (ty.element().kind(), ty.encoding().or(ty.memory_space()).map(Attr::kind)) {
            (TypeKind::Opaque { dialect, .. }, _) | (_, Some(AttrKind::Opaque { dialect, .. })) => {
                Some((*dialect, ty.ranked_shape()))
            }
            _ => None,
        };
        defined.is_wildcard()
            || (self.is_recovering && dialect_of(defined).is_some() && dialect_of(defined) == dialect_of(used))
    }

    #[expect(clippy::boxed_local, reason = "errors are made boxed")]
    fn report(&mut self, op: OpId, error: Error, cause: Option<OpId>) {
        self.loose_ends += 1;
        let op = self.module.op(op);
        // An op's own syntax resolves most operands once it has read them all, but before its regions.
        let body =
            op.children().next().map(|first| first.place().whole.start).filter(|&start| start > error.span.start);
        let OpEntry { syntax, resolves_last, .. } = OpSyntax::of(op.def()).entry;
        let is_declarative = syntax.is_none() && op.def().spec.format.is_some();
        let body = body.filter(|_| !resolves_last && !is_declarative);
        let noticed_at = match op.damage() {
            // The operands that such an op has were resolved before the fault that broke it.
            Damage::Broken if error.code == Code::TypeMismatch && !resolves_last => {
                op.place().whole.start.saturating_sub(1)
            }
            _ => body.unwrap_or(op.place().whole.end).max(error.span.start),
        };
        self.errors.push(LinkError { diagnostic: *error, noticed_at, cause });
    }

    #[inline]
    fn define(&mut self, value: ValueId, owner: OpId, untyped: bool) {
        let Some(definition) = self.tables.definition(value).filter(|definition| definition.count > 0) else { return };
        let binding = Binding { first: value, count: definition.count, opaque_depth: self.opaque_depth, untyped };
        // In a line with no op's name, the names may well be operands.
        if untyped && self.module.op(owner).span().is_empty() && self.bindings[definition.name.0 as usize].is_some() {
            return;
        }
        let previous = self.push_binding(definition.name, binding);
        // An unknown op may start a new scope of names.
        if let Some(previous) = previous.filter(|previous| previous.opaque_depth == self.opaque_depth)
            && let Some(first) = definition_span(self.module, self.tables, previous.first)
        {
            self.name_in_use(definition.name, first, value, owner);
        }
        if !self.forward.is_empty() {
            for Forward { op, index, optional } in self.forward.remove(&definition.name).unwrap_or_default() {
                let written = *self.written(op, index);
                self.is_sequential = false;
                if !optional && self.is_in_header(value) {
                    let first = self.use_span(op, index);
                    self.name_in_use(definition.name, first, value, owner);
                } else {
                    self.bind(op, index, written, binding);
                }
            }
        }
    }

    #[inline]
    fn push_binding(&mut self, name: Name, binding: Binding) -> Option<Binding> {
        let previous = self.bindings[name.0 as usize].replace(binding);
        self.shadowed.push((name, previous));
        previous
    }

    /// Whether it is a region's argument that the op's own syntax declares.
    fn is_in_header(&self, value: ValueId) -> bool {
        let block = self.module.value(value).argument_of();
        block.is_some_and(|block| self.tables.labels.get(block.id().index()).is_none_or(Option::is_none))
    }

    #[cold]
    fn name_in_use(&mut self, name: Name, first: Span, again: ValueId, owner: OpId) {
        let Some(span) = definition_span(self.module, self.tables, again) else { return };
        let spelling = self.tables.spelling(name);
        let (message, note) = match self.is_in_header(again) {
            true => (format!("region entry argument '{spelling}' is already in use"), "previously referenced here"),
            false => (format!("redefinition of SSA value '{spelling}'"), "previously defined here"),
        };
        self.report(owner, Diagnostic::error(Code::Redefinition, span, message).with_note(first, note), None);
        // Later uses may mean either.
        self.bindings[name.0 as usize].iter_mut().for_each(|binding| binding.untyped = true);
    }

    fn close_scope(&mut self, mark: usize) {
        for (name, previous) in self.shadowed.drain(mark..).rev() {
            self.bindings[name.0 as usize] = previous;
        }
    }

    /// Returns whether no name from outside the op was in scope.
    fn regions(&mut self, id: OpId, is_unknown: bool) -> bool {
        let is_isolated = self.module.op(id).has(Flag::IsolatedFromAbove) && !is_unknown;
        let stands_alone = is_isolated && self.shadowed.is_empty();
        let mark = self.shadowed.len();
        let outer =
            is_isolated.then(|| (std::mem::take(&mut self.forward), std::mem::replace(&mut self.is_sequential, true)));
        self.plain_depth += u32::from(!is_isolated);
        if is_unknown {
            self.bind_header_names(id);
        }
        let may_shadow = is_unknown || (is_isolated && OpSyntax::of(self.module.op(id).def()).entry.own_names);
        self.opaque_depth += u32::from(may_shadow);
        let regions = self.module.op(id).regions().len();
        for index in 0..regions {
            let mark = self.shadowed.len();
            let blocks = self.module.op(id).region(index).blocks().len();
            self.is_sequential &= blocks <= 1;
            for position in 0..blocks {
                self.block(id, self.module.op(id).region(index).block(position).id());
            }
            if is_isolated {
                self.report_undefined();
            }
            self.close_scope(mark);
        }
        self.opaque_depth -= u32::from(may_shadow);
        self.close_scope(mark);
        self.plain_depth -= u32::from(!is_isolated);
        if let Some(outer) = outer {
            self.verdicts.vouch_for_dominance(id, stands_alone && self.is_sequential && self.plain_depth == 0);
            (self.forward, self.is_sequential) = outer;
        }
        stands_alone
    }

    fn block(&mut self, owner: OpId, block: rilm_ir::BlockId) {
        for index in 0..self.module.block(block).args().len() {
            let argument = self.module.block(block).arg(index).id();
            self.define(argument, owner, false);
            if let Some(&(name, span)) = self.tables.argument_location_aliases.get(&argument)
                && let Some(location) =
                    self.location(owner, name, span.shifted(self.module.op(owner).place().whole.start))
            {
                self.module.set_argument_location(argument, location);
            }
        }
        let mut next = self.module.block(block).first().map(|op| op.id());
        while let Some(op) = next {
            let is_closed = self.tables.closed.get(op.index()) == Some(&true);
            if !is_closed || !self.shadowed.is_empty() || self.relink_locations {
                self.op(op);
            }
            next = self.module.next_op(op);
        }
    }

    /// Any name in the header of an unknown op may be an argument of its regions, with a type that we do not know.
    fn bind_header_names(&mut self, op: OpId) {
        for index in 0..self.module.op(op).operands().len() {
            let name = self.written(op, index).name;
            let outer = self.bindings[name.0 as usize];
            let argument = Binding {
                first: self.module.op(op).operand(index).id(),
                count: 1,
                opaque_depth: self.opaque_depth,
                untyped: true,
            };
            self.push_binding(name, outer.map_or(argument, |outer| Binding { untyped: true, ..outer }));
        }
    }

    fn report_undefined(&mut self) {
        let mut names: Vec<_> = self.forward.drain().collect();
        names.retain_mut(|(_, uses)| {
            uses.retain(|forward| !forward.optional);
            !uses.is_empty()
        });
        names.sort_by_cached_key(|(_, uses)| self.use_span(uses[0].op, uses[0].index));
        for (name, uses) in names {
            let (Forward { op, index, .. }, ty) = (uses[0], self.written(uses[0].op, uses[0].index).ty);
            let (span, number) = (self.use_span(op, index), self.written(op, index).number);
            let differs = uses.iter().find(|other| {
                let other = self.written(other.op, other.index);
                other.ty != ty && other.number == number
            });
            if let Some(other) = differs {
                let (other_span, other_ty) =
                    (self.use_span(other.op, other.index), self.written(other.op, other.index).ty);
                self.report(other.op, type_mismatch(self.tables.spelling(name), other_span, other_ty, span, ty), None);
            }
            let error = Diagnostic::error(Code::UndefinedName, span, "use of undeclared SSA value name")
                .with_focus(Focus::Operand(index));
            let near = (self.errors.len() < MOST_SUGGESTIONS).then(|| self.similar_name(name, ty, span)).flatten();
            self.loose_ends += 1;
            self.errors.push(LinkError {
                diagnostic: *error.suggesting(span, near),
                noticed_at: u32::MAX,
                cause: None,
            });
        }
    }

    /// A similar name of the right type that is defined before the use, and still in scope.
    fn similar_name(&self, name: Name, ty: Type, used_at: Span) -> Option<String> {
        let fits = |other: &Name| {
            let value = self.bindings[other.0 as usize]
                .map(|binding| binding.first)
                .filter(|&value| [ty, Type::wildcard()].contains(&self.module.ty(value)));
            let is_ready = |&value: &ValueId| {
                self.module.value(value).defining_op().is_none_or(|op| op.place().whole.end <= used_at.start)
            };
            value.filter(is_ready).is_some()
        };
        let candidates = self.shadowed.iter().map(|(name, _)| *name).filter(fits);
        nearest(self.tables.spelling(name), candidates.map(|name| self.tables.spelling(name))).map(str::to_owned)
    }

    fn op_location(&mut self, id: OpId, name: Name) {
        let op = self.module.op(id);
        if op.location().is_none() || self.relink_locations {
            let end = op.place().whole.end.saturating_sub(1);
            let span = Span::new(end.saturating_sub(self.tables.spelling(name).len() as u32), end);
            let location = self.location(id, name, span);
            self.module.set_location(id, location);
        }
    }

    fn location(&mut self, op: OpId, name: Name, span: Span) -> Option<Attr> {
        self.loose_ends += 1;
        let message = match self.tables.aliases.get(name).map(|alias| alias.value.present()) {
            Some(Some(value)) if value.as_location().is_some() => {
                self.loose_ends -= 1;
                return Some(value.clone());
            }
            Some(None) => return None,
            Some(Some(value)) => format!("expected location, but found '{value}'"),
            None => "operation location alias was never defined".to_owned(),
        };
        let diagnostic = *Diagnostic::error(Code::UndefinedName, span, message);
        self.errors.push(LinkError { diagnostic, noticed_at: u32::MAX, cause: Some(op) });
        None
    }
}

fn type_mismatch(name: &str, span: Span, ty: Type, prior_span: Span, prior: Type) -> Error {
    let message = format!("use of value '{name}' expects different type than prior uses: '{ty}' vs '{prior}'");
    Diagnostic::error(Code::TypeMismatch, span, message).with_note(prior_span, "prior use here")
}
