//! Reads an op by its format.

use rilm_ir::spec::Arity;
use rilm_ir::{Attr, BlockId, Flag, NamedAttr, RegionId, Result, Span, Type};
use rilm_ods::format::{Argument, Clause, Element, Group, Index, Optional, Step, Typed};
use smallvec::SmallVec;

use super::{OpFormat, Slots, consumes, eat_literal, expect_literal};
use crate::{Delimiter, OpState, Operand, Parser, TokenKind};

/// What has been read of an op, in the order of the text. Each item is tagged with the part of the op that it is.
#[derive(Default)]
pub(super) struct Gathered {
    pub operands: SmallVec<[(Group, Operand); 6]>,
    pub types: SmallVec<[(Typed, Type); 6]>,
    pub attrs: SmallVec<[(Index, Attr); 4]>,
    /// Where each group of any length starts.
    pub starts: SmallVec<[(Group, Span); 4]>,
    pub list_sizes: Vec<(Group, usize)>,
    pub successors: SmallVec<[(Group, BlockId); 2]>,
}

#[inline(always)]
fn tagged<K: PartialEq + Copy, V: Copy>(items: &[(K, V)], tag: K) -> impl Iterator<Item = V> + Clone {
    items.iter().filter_map(move |&(other, value)| if other == tag { Some(value) } else { None })
}

impl Gathered {
    #[inline]
    pub(super) fn operands_of(&self, group: Group) -> impl Iterator<Item = Operand> + Clone {
        tagged(&self.operands, group)
    }

    #[inline]
    pub(super) fn types_of(&self, of: Typed) -> impl Iterator<Item = Type> + Clone {
        tagged(&self.types, of)
    }

    pub(super) fn list_sizes_of(&self, group: Group) -> impl Iterator<Item = usize> {
        tagged(&self.list_sizes, group)
    }

    pub(super) fn start_of(&self, group: Group) -> Option<Span> {
        tagged(&self.starts, group).next().or_else(|| Some(self.operands_of(group).next()?.span))
    }

    pub(super) fn attr(&self, index: Index) -> Option<&Attr> {
        self.attrs.iter().find(|(other, _)| *other == index).map(|(_, value)| value)
    }
}

/// The op's region that a group names, or a new one if the group has any number.
pub(super) fn next_region(p: &mut Parser<'_>, state: &mut OpState, group: Group) -> RegionId {
    match group {
        Group::One(index) if !state.def.spec.regions[usize::from(index)].variadic => {
            make_fixed_regions(p, state);
            state.regions[usize::from(index)]
        }
        Group::One(_) => {
            make_fixed_regions(p, state);
            p.empty_region(state)
        }
        Group::All => p.empty_region(state),
    }
}

/// Only the last region can be variadic, so the others have known positions.
fn make_fixed_regions(p: &mut Parser<'_>, state: &mut OpState) {
    let fixed = state.def.spec.regions.iter().filter(|region| !region.variadic).count();
    while state.regions.len() < fixed {
        p.empty_region(state);
    }
}

impl OpFormat {
    pub(crate) fn parse(&self, p: &mut Parser<'_>, state: &mut OpState) -> Result {
        let mut reader = Reader { format: self, state, gathered: Gathered::default(), all_regions: false };
        reader.steps(p, &self.format.steps)?;
        let Reader { state, gathered, all_regions, .. } = &mut reader;
        if !self.spec.regions.is_empty() && !*all_regions {
            make_fixed_regions(p, state);
        }
        if !gathered.successors.is_empty() {
            gathered.successors.sort_by_key(|(group, _)| if let Group::One(index) = group { *index } else { 0 });
            state.successors.extend(gathered.successors.iter().map(|&(_, block)| block));
        }
        // An attribute that is in the dictionary too has the value given there.
        let in_dictionary = state.attrs.len();
        for (index, value) in &gathered.attrs {
            let name = self.attributes[usize::from(*index)].spec.name;
            if state.attrs[..in_dictionary].iter().all(|attr| attr.name != name) {
                state.attrs.push(NamedAttr::new(name, value.clone()));
            }
        }
        self.resolve_types(p, state, gathered)
    }

    #[inline]
    pub(super) fn arity(&self, of: Typed) -> Arity {
        match of {
            Typed::Operands(Group::One(index)) => self.operands[usize::from(index)].arity,
            Typed::Results(Group::One(index)) => self.results[usize::from(index)].arity,
            Typed::Operands(Group::All) | Typed::Results(Group::All) => Arity::Variadic,
        }
    }
}

struct Reader<'a> {
    format: &'a OpFormat,
    state: &'a mut OpState,
    gathered: Gathered,
    /// `regions` has read them, however many there were.
    all_regions: bool,
}

impl Reader<'_> {
    fn steps(&mut self, p: &mut Parser<'_>, steps: &'static [Step<Element>]) -> Result {
        for step in steps {
            self.element(p, &step.element)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn element(&mut self, p: &mut Parser<'_>, element: &'static Element) -> Result {
        match *element {
            Element::Literal(literal) => expect_literal(p, literal),
            Element::Space | Element::Newline => Ok(()),
            Element::Operands(group) => self.operands(p, group),
            Element::Attr { index, syntax, optional } => self.attr(p, index, syntax, optional),
            Element::Present(index) => {
                self.gathered.attrs.push((index, Attr::unit()));
                Ok(())
            }
            Element::Regions(group) => self.regions(p, group, false),
            Element::Successors(group) => self.successors(p, group),
            Element::Types { of, stripped } => self.types(p, of, stripped),
            Element::FunctionalType { inputs, results } => self.functional_type(p, inputs, results),
            Element::AttrDict { keyword: false } if !p.at(TokenKind::LBrace) => Ok(()),
            Element::AttrDict { keyword } => self.attr_dict(p, keyword),
            Element::PropDict => self.prop_dict(p),
            Element::Custom { directive, ref arguments } => self.custom(p, directive, arguments),
            Element::Optional(ref group) => self.optional(p, group),
            Element::Clauses(ref clauses) => self.clauses(p, clauses),
        }
    }

    #[inline]
    fn operands(&mut self, p: &mut Parser<'_>, group: Group) -> Result {
        let arity = self.format.arity(Typed::Operands(group));
        let Gathered { operands, starts, list_sizes, .. } = &mut self.gathered;
        if let Arity::One = arity {
            operands.push((group, p.operand()?));
            return Ok(());
        }
        starts.push((group, p.span()));
        match arity {
            Arity::One | Arity::Variadic => p.each_operand(Delimiter::None, |operand| operands.push((group, operand))),
            Arity::Optional => {
                p.optional_operand().map(|operand| operands.extend(operand.map(|operand| (group, operand))))
            }
            Arity::VariadicOfVariadic(_) => lists(p, |p| {
                let before = operands.len();
                p.each_operand(Delimiter::None, |operand| operands.push((group, operand)))?;
                list_sizes.push((group, operands.len() - before));
                Ok(())
            }),
        }
    }

    fn attr(
        &mut self,
        p: &mut Parser<'_>,
        index: Index,
        syntax: rilm_ods::format::AttrSyntax,
        optional: bool,
    ) -> Result {
        let value = self.format.attributes[usize::from(index)].parse(p, self.format.scope, syntax, optional)?;
        self.gathered.attrs.extend(value.map(|value| (index, value)));
        Ok(())
    }

    #[inline]
    fn types(&mut self, p: &mut Parser<'_>, of: Typed, stripped: bool) -> Result {
        let types = &mut self.gathered.types;
        let mut list =
            |p: &mut Parser<'_>| p.each_in_list(Delimiter::None, "", |p| p.ty().map(|ty| types.push((of, ty))));
        let ty = match self.format.arity(of) {
            Arity::One => match self.format.class(of).filter(|_| stripped) {
                Some(class) => class.parse_type(p, self.format.scope)?,
                None => p.ty()?,
            },
            Arity::Optional if p.at_type() => p.ty()?,
            Arity::Optional => return Ok(()),
            Arity::Variadic => return list(p),
            Arity::VariadicOfVariadic(_) => {
                return lists(p, |p| if p.at(TokenKind::RParen) { Ok(()) } else { list(p) });
            }
        };
        self.gathered.types.push((of, ty));
        Ok(())
    }

    fn functional_type(&mut self, p: &mut Parser<'_>, inputs: Typed, results: Typed) -> Result {
        let (start, ty) = (p.span(), p.ty()?);
        let signature = ty.signature().ok_or_else(|| p.wrong_type_class(start, "builtin.function", ty))?;
        self.gathered.types.extend(signature.0.iter().map(|&ty| (inputs, ty)));
        self.gathered.types.extend(signature.1.iter().map(|&ty| (results, ty)));
        Ok(())
    }

    fn regions(&mut self, p: &mut Parser<'_>, group: Group, optional: bool) -> Result {
        let spec = self.format.spec;
        let is_list = !matches!(group, Group::One(index) if !spec.regions[usize::from(index)].variadic);
        self.all_regions |= group == Group::All;
        if (is_list || optional) && !p.at(TokenKind::LBrace) {
            return Ok(());
        }
        loop {
            let region = next_region(p, self.state, group);
            p.region_into(region, &[])?;
            if optional && p.module.region(region).is_empty() {
                // `{}` that opens an optional group stays without a block.
            } else if spec.implicit_terminator().is_some() {
                p.ensure_terminator(self.state, region);
            } else if spec.has(Flag::SingleBlock) {
                p.ensure_block(region);
            }
            if !is_list || !p.eat(TokenKind::Comma) {
                return Ok(());
            }
        }
    }

    fn successors(&mut self, p: &mut Parser<'_>, group: Group) -> Result {
        let mut one = |p: &mut Parser<'_>| p.successor().map(|block| self.gathered.successors.push((group, block)));
        match group {
            Group::One(index) if !self.format.spec.successors[usize::from(index)].variadic => one(p),
            _ if p.at(TokenKind::Caret) => p.each_in_list(Delimiter::None, "", one),
            _ => Ok(()),
        }
    }

    fn attr_dict(&mut self, p: &mut Parser<'_>, keyword: bool) -> Result {
        let (start, attrs) = (p.span(), &mut self.state.attrs);
        if keyword {
            p.optional_dict_with_keyword(attrs)?
        } else {
            p.dict(attrs)?
        }
        p.check_inherent_attrs(self.state, start)
    }

    /// `<{name = value}>`, for the inherent attributes that have no other place.
    fn prop_dict(&mut self, p: &mut Parser<'_>) -> Result {
        let properties = p.at(TokenKind::Less).then(|| p.enclosed("", |p| p.attr())).transpose()?;
        let properties = properties.unwrap_or_else(|| Attr::dict([]));
        let format = self.format;
        let fail = |message: String| {
            let message = format!("invalid properties {properties} for op {}: {message}", format.spec.name);
            Err(p.plain_error_at(self.state.name_span, message))
        };
        let Some(entries) = properties.as_dict() else {
            return fail("expected DictionaryAttr to set properties".into());
        };
        let listed =
            (0..Index::MAX).zip(&format.attributes).filter(|(index, _)| !format.format.elided[usize::from(*index)]);
        let mut read = SmallVec::<[_; 4]>::new();
        for (index, attr) in listed.clone() {
            let (name, class) = (attr.spec.name, attr.spec.constraint.class);
            match rilm_ir::find_attr(entries, name) {
                Some(value)
                    if class.is_some_and(|class| format.scope.accepts_attr(&class.test, value) == Some(false)) =>
                {
                    return fail(format!("Invalid attribute `{name}` in property conversion: {value}"));
                }
                Some(value) => read.push((index, value.clone())),
                None if attr.spec.optional || attr.spec.default.is_some() => {}
                None => return fail(format!("expected key entry for {name} in DictionaryAttr to set Properties.")),
            }
        }
        if let Some(entry) = entries.iter().find(|entry| listed.clone().all(|(_, attr)| attr.spec.name != entry.name)) {
            return fail(format!("unknown key '\"{}\"' when parsing properties dictionary", entry.name));
        }
        self.gathered.attrs.extend(read);
        Ok(())
    }

    fn custom(&mut self, p: &mut Parser<'_>, directive: Index, kinds: &'static [Argument]) -> Result {
        for kind in kinds {
            match *kind {
                Argument::Operands(group) => self.gathered.starts.push((group, p.span())),
                Argument::Regions(Group::All) => self.all_regions = true,
                _ => {}
            }
        }
        let mut slots = Slots { state: self.state, kinds, gathered: &mut self.gathered };
        (self.format.directives[usize::from(directive)].parse)(p, &mut slots)
    }

    fn optional(&mut self, p: &mut Parser<'_>, group: &'static Optional<Element, Argument>) -> Result {
        let first = group.then.iter().position(|step| !matches!(step.element, Element::Space | Element::Newline));
        let (first, rest) = (&group.then[first.unwrap_or(0)], &group.then[first.unwrap_or(0) + 1..]);
        let is_present = match first.element {
            Element::Literal(literal) => eat_literal(p, literal),
            Element::Attr { index, syntax, .. } => consumes(p, |p| self.attr(p, index, syntax, true))?,
            Element::Regions(regions) => consumes(p, |p| self.regions(p, regions, true))?,
            _ => consumes(p, |p| self.steps(p, std::slice::from_ref(first)))?,
        };
        self.steps(p, if is_present { rest } else { &group.otherwise })
    }

    fn clauses(&mut self, p: &mut Parser<'_>, clauses: &'static [Clause]) -> Result {
        let mut seen = SmallVec::<[usize; 8]>::new();
        while let Some(index) = clauses.iter().position(|clause| eat_literal(p, clause.keyword.element)) {
            if seen.contains(&index) {
                let keyword = clauses[index].keyword.element.text();
                let message =
                    format!("`{keyword}` clause can appear at most once in the expansion of the oilist directive");
                return Err(p.error_at(self.state.name_span, message));
            }
            seen.push(index);
            self.steps(p, &clauses[index].steps)?;
        }
        Ok(())
    }
}

/// `(a, b), (), (c)`, or nothing.
fn lists<'s>(p: &mut Parser<'s>, mut contents: impl FnMut(&mut Parser<'s>) -> Result) -> Result {
    while p.eat(TokenKind::LParen) {
        contents(p)?;
        p.expect(TokenKind::RParen)?;
        if !p.eat(TokenKind::Comma) {
            break;
        }
    }
    Ok(())
}
