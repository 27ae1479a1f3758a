//! Gives the operands and results that were read their types, written or implied.

use rilm_ir::check::Derived;
use rilm_ir::spec::Arity;
use rilm_ir::{Attr, Code, Error, Flag, Infer, OPERAND_SEGMENTS, OpInputs, RESULT_SEGMENTS, Result, Span, Type};
use rilm_ods::format::{Group, Index, TypeOrigin, TypeSource, Typed};
use smallvec::SmallVec;

use super::class::BoundClass;
use super::op_parse::Gathered;
use super::{BoundValue, OpFormat, derived};
use crate::{OpState, Operand, Parser};

/// No file holds more operands than this.
const MOST_ELEMENTS: i64 = 1 << 31;

/// The types of one group.
enum Types {
    /// However many values there are, each has this type.
    Each(Type),
    Repeated(Type, usize),
    /// They are among the gathered ones.
    Written(Typed),
    List(SmallVec<[Type; 2]>),
}

impl OpFormat {
    #[inline]
    pub(super) fn class(&self, of: Typed) -> Option<&BoundClass> {
        match of {
            Typed::Operands(Group::One(index)) => self.operands[usize::from(index)].class.as_ref(),
            Typed::Results(Group::One(index)) => self.results[usize::from(index)].class.as_ref(),
            Typed::Operands(Group::All) | Typed::Results(Group::All) => None,
        }
    }

    pub(super) fn resolve_types(&self, p: &mut Parser<'_>, state: &mut OpState, gathered: &Gathered) -> Result {
        let resolver = Resolver { format: self, gathered, name_span: state.name_span };
        let mut infer = state.def.hooks.infer.filter(|_| self.format.infers_results);
        if infer.is_none() {
            resolver.results(p, state)?;
            // The hook also stands in for C++ that derives a result's type.
            infer = state.def.hooks.infer.filter(|_| state.result_types.iter().any(|ty| ty.is_wildcard()));
            if infer.is_some() {
                state.result_types.clear();
            }
        }
        resolver.operands(p, state)?;
        if self.spec.has(Flag::AttrSizedOperandSegments) && !self.format.all_operands {
            let sizes = groups(&self.operands).map(|(group, _)| gathered.operands_of(group).count() as i64);
            set_unless_written(state, OPERAND_SEGMENTS, Attr::i32_array(sizes));
        }
        for (group, operand) in groups(&self.operands).filter(|_| self.has_operand_lists) {
            if let Arity::VariadicOfVariadic(name) = operand.arity {
                set_unless_written(state, name, Attr::i32_array(gathered.list_sizes_of(group).map(|size| size as i64)));
            }
        }
        infer.map_or(Ok(()), |infer| infer_results(p, state, infer))?;
        if !p.is_recovering() && state.result_types.iter().any(|ty| ty.is_wildcard()) {
            let error = p.error_at(state.name_span, "has a result type that rilm cannot infer");
            return Err(error.with_code(Code::Unsupported).with_help("write it in the generic form"));
        }
        Ok(())
    }
}

#[inline]
fn groups(values: &[BoundValue]) -> impl Iterator<Item = (Group, &BoundValue)> {
    values.iter().enumerate().map(|(index, value)| (Group::One(index as Index), value))
}

fn set_unless_written(state: &mut OpState, name: &'static str, value: Attr) {
    if state.attr(name).is_none() {
        state.attrs.push(rilm_ir::NamedAttr::new(name, value));
    }
}

fn infer_results(p: &mut Parser<'_>, state: &mut OpState, infer: Infer) -> Result {
    let operands: SmallVec<[Type; 4]> = state.operands.iter().map(|&(_, ty)| ty).collect();
    match infer(OpInputs { catalog: p.registry, def: state.def, operands: &operands, attrs: &state.attrs }) {
        Ok(types) => state.result_types.extend(types),
        Err(_) if operands.iter().any(|ty| ty.is_wildcard()) => {
            state.result_types.resize(state.named_results(), Type::wildcard())
        }
        Err(message) if message.is_empty() => return Err(p.error_at(state.name_span, "failed to infer returned types")),
        Err(message) => return Err(p.plain_error_at(state.name_span, message).with_code(Code::InvalidOp)),
    }
    Ok(())
}

struct Resolver<'a> {
    format: &'a OpFormat,
    gathered: &'a Gathered,
    name_span: Span,
}

impl Resolver<'_> {
    #[inline]
    fn results(&self, p: &Parser<'_>, state: &mut OpState) -> Result {
        let Some(sources) = &self.format.format.result_types else {
            state.result_types.extend(self.gathered.types_of(Typed::Results(Group::All)));
            return Ok(());
        };
        if let ([source], [result]) = (&sources[..], &self.format.results[..])
            && let Some(ty) = self.single_type(source, result, Typed::Results(Group::One(0)))
            && !self.format.spec.has(Flag::AttrSizedResultSegments)
        {
            state.result_types.push(ty);
            return Ok(());
        }
        let mut sizes = SmallVec::<[i64; 4]>::new();
        for ((group, result), source) in groups(&self.format.results).zip(sources) {
            let before = state.result_types.len();
            match self.types(p, source, result, Typed::Results(group))? {
                // Only the names before the `=` tell how many results C++ would have made.
                Types::Each(ty)
                    if result.arity != Arity::One && (ty.is_wildcard() || self.format.format.infers_results) =>
                {
                    let singles =
                        self.format.results.iter().skip(sizes.len()).filter(|result| result.arity == Arity::One);
                    let count = state.named_results().min(1 << 16).saturating_sub(singles.count());
                    state.result_types.resize(count.max(before), ty);
                }
                Types::Each(ty) => state.result_types.push(ty),
                Types::Repeated(ty, count) => state.result_types.extend(std::iter::repeat_n(ty, count.min(1 << 16))),
                Types::Written(of) => state.result_types.extend(self.gathered.types_of(of)),
                Types::List(types) => state.result_types.extend(types),
            }
            sizes.push((state.result_types.len() - before) as i64);
        }
        if self.format.spec.has(Flag::AttrSizedResultSegments) {
            set_unless_written(state, RESULT_SEGMENTS, Attr::i32_array(sizes));
        }
        Ok(())
    }

    #[inline]
    fn operands(&self, p: &Parser<'_>, state: &mut OpState) -> Result {
        let (gathered, format) = (self.gathered, self.format);
        let all_types = Types::Written(Typed::Operands(Group::All));
        match (&format.format.operand_types, format.format.all_operands) {
            (None, true) => self.pair(p, state, gathered.operands_of(Group::All), all_types, Some(Group::All)),
            (None, false) => {
                let operands =
                    (0..format.operands.len() as Index).flat_map(|index| gathered.operands_of(Group::One(index)));
                let only = (format.operands.len() == 1).then_some(Group::One(0));
                self.pair(p, state, operands, all_types, only)
            }
            (Some(sources), true) => {
                let types = self.concatenated_types(p, sources)?;
                self.pair(p, state, gathered.operands_of(Group::All), types, Some(Group::All))
            }
            (Some(sources), false) => {
                for ((group, operand), source) in groups(&format.operands).zip(sources) {
                    if let Some(ty) = self.single_type(source, operand, Typed::Operands(group))
                        && let Some(value) = gathered.operands_of(group).next()
                    {
                        state.operands.push((value, ty));
                        continue;
                    }
                    let types = self.types(p, source, operand, Typed::Operands(group))?;
                    self.pair(p, state, gathered.operands_of(group), types, Some(group))?;
                }
                Ok(())
            }
        }
    }

    /// The type of a group of one value, where that takes no more than a look-up. It is what most ops need.
    #[inline(always)]
    fn single_type(&self, source: &TypeSource, value: &BoundValue, of: Typed) -> Option<Type> {
        match source {
            _ if !matches!(value.arity, Arity::One) => None,
            TypeSource::Written => self.gathered.types_of(of).next(),
            TypeSource::Buildable => value.buildable,
            TypeSource::Same(origin) if self.variadic(*origin).is_none() => self.first_type(*origin),
            TypeSource::Transformed(origin, transformer) if self.variadic(*origin).is_none() => {
                derived::recall(transformer, self.first_type(*origin)?)
            }
            _ => None,
        }
    }

    /// The types of all operands, for a format that reads these as one list.
    fn concatenated_types(&self, p: &Parser<'_>, sources: &'static [TypeSource]) -> Result<Types> {
        let mut all = SmallVec::new();
        for ((group, operand), source) in groups(&self.format.operands).zip(sources) {
            match self.types(p, source, operand, Typed::Operands(group))? {
                types if sources.len() == 1 && operand.arity != Arity::One => return Ok(types),
                Types::Each(ty) | Types::Repeated(ty, _) => all.push(ty),
                Types::Written(of) => all.extend(self.gathered.types_of(of)),
                Types::List(types) => all.extend(types),
            }
        }
        Ok(Types::List(all))
    }

    /// Adds operands with their types. If their numbers differ, the error is at the start of `group`.
    #[inline]
    fn pair(
        &self,
        p: &Parser<'_>,
        state: &mut OpState,
        operands: impl Iterator<Item = Operand> + Clone,
        types: Types,
        group: Option<Group>,
    ) -> Result {
        let before = state.operands.len();
        let count = match &types {
            Types::Each(ty) => {
                operands.for_each(|operand| state.operands.push((operand, *ty)));
                return Ok(());
            }
            Types::Repeated(ty, count) => {
                state.operands.extend(operands.clone().map(|operand| (operand, *ty)));
                *count
            }
            Types::Written(of) => {
                state.operands.extend(operands.clone().zip(self.gathered.types_of(*of)));
                self.gathered.types_of(*of).count()
            }
            Types::List(types) => {
                state.operands.extend(operands.clone().zip(types.iter().copied()));
                types.len()
            }
        };
        let operands = operands.count();
        if operands == count {
            return Ok(());
        }
        state.operands.truncate(before);
        let start = group.and_then(|group| self.gathered.start_of(group)).unwrap_or(self.name_span);
        Err(p.wrong_type_count(start, operands, count))
    }

    #[inline]
    fn types(&self, p: &Parser<'_>, source: &'static TypeSource, value: &BoundValue, of: Typed) -> Result<Types> {
        Ok(match source {
            TypeSource::Written => Types::Written(of),
            TypeSource::Buildable => Types::Each(value.buildable.unwrap_or_else(Type::wildcard)),
            TypeSource::Same(origin) => match self.variadic(*origin) {
                Some(of) => Types::Written(of),
                None => Types::Each(self.first_type(*origin).unwrap_or_else(Type::wildcard)),
            },
            TypeSource::Transformed(origin, transformer) => {
                let types = self.checked_types(p, *origin)?;
                match self.format.scope.transform(transformer, &types) {
                    Some(Derived::One(ty)) if self.variadic(*origin).is_none() => {
                        types.iter().for_each(|&from| derived::remember(transformer, from, ty));
                        Types::Each(ty)
                    }
                    Some(Derived::One(ty)) => Types::Repeated(ty, 1),
                    Some(Derived::List(types)) => Types::List(types),
                    None => Types::Each(Type::wildcard()),
                }
            }
            TypeSource::Elements(origin) => {
                let shaped = self.checked_types(p, *origin)?.first().copied().filter(|ty| ty.is_shaped());
                match shaped.zip(shaped.and_then(Type::element_count)) {
                    Some((ty, count)) => Types::Repeated(ty.element(), count.clamp(0, MOST_ELEMENTS) as usize),
                    None => Types::Each(Type::wildcard()),
                }
            }
            TypeSource::Unknown => Types::Each(Type::wildcard()),
        })
    }

    /// The origin's types, if it has any number of them.
    #[inline]
    fn variadic(&self, origin: TypeOrigin) -> Option<Typed> {
        let (arity, of) = match origin {
            TypeOrigin::Operand(index) => {
                (self.format.operands[usize::from(index)].arity, Typed::Operands(Group::One(index)))
            }
            TypeOrigin::Result(index) => {
                (self.format.results[usize::from(index)].arity, Typed::Results(Group::One(index)))
            }
            TypeOrigin::Attr(_) => return None,
        };
        matches!(arity, Arity::Variadic).then(|| self.written(of).map_or(of, |(of, _)| of))
    }

    /// Where a group's types are if the format has `type(operands)` or `type(results)`, with its position there.
    #[inline]
    fn written(&self, of: Typed) -> Option<(Typed, usize)> {
        let format = self.format.format;
        match of {
            Typed::Operands(Group::One(index)) if format.operand_types.is_none() => {
                Some((Typed::Operands(Group::All), index.into()))
            }
            Typed::Results(Group::One(index)) if format.result_types.is_none() => {
                Some((Typed::Results(Group::All), index.into()))
            }
            _ => None,
        }
    }

    #[inline]
    fn first_type(&self, origin: TypeOrigin) -> Option<Type> {
        let of = match origin {
            TypeOrigin::Operand(index) => Typed::Operands(Group::One(index)),
            TypeOrigin::Result(index) => Typed::Results(Group::One(index)),
            TypeOrigin::Attr(index) => return self.gathered.attr(index)?.ty(),
        };
        let (of, position) = self.written(of).unwrap_or((of, 0));
        self.gathered.types_of(of).nth(position)
    }

    /// The origin's types. A transformer relies on their constraint, so that is checked before the verifier would.
    fn checked_types(&self, p: &Parser<'_>, origin: TypeOrigin) -> Result<SmallVec<[Type; 2]>> {
        let types: SmallVec<_> = match self.variadic(origin) {
            Some(of) => self.gathered.types_of(of).collect(),
            None => self.first_type(origin).into_iter().collect(),
        };
        let spec = match origin {
            TypeOrigin::Operand(index) => &self.format.spec.operands[usize::from(index)],
            TypeOrigin::Result(index) => &self.format.spec.results[usize::from(index)],
            TypeOrigin::Attr(_) => return Ok(types),
        };
        let constraint = spec.constraint.get();
        match types.iter().find(|&&ty| self.format.scope.accepts_type(&constraint.predicate, ty) == Some(false)) {
            Some(ty) => {
                Err(self.violation(p, format!("'{}' must be {}, but got '{ty}'", spec.name, constraint.summary)))
            }
            None => Ok(types),
        }
    }

    #[cold]
    fn violation(&self, p: &Parser<'_>, message: String) -> Error {
        p.error_at(self.name_span, message).with_code(Code::Constraint)
    }
}
