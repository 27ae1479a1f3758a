//! Prints an op by its format.

use rilm_ir::print::Print;
use rilm_ir::spec::Arity;
use rilm_ir::{Attr, Block, Flag, NamedAttr, OPERAND_SEGMENTS, Op, RESULT_SEGMENTS, Region, Values};
use rilm_ods::format::{Argument, Element, Group, Index, Step, Typed};

use super::{OpFormat, Parts};
use crate::{Printer, RegionStyle};

#[inline]
pub(super) fn typed_values(op: Op<'_>, of: Typed) -> Values<'_> {
    match of {
        Typed::Operands(Group::One(index)) => op.operand_group(index.into()),
        Typed::Operands(Group::All) => op.operands(),
        Typed::Results(Group::One(index)) => op.result_group(index.into()),
        Typed::Results(Group::All) => op.results(),
    }
}

/// The attribute with the lengths of the group's lists, if it is a variadic of variadics.
fn list_sizes(op: Op<'_>, of: Typed) -> Option<&[i64]> {
    let Typed::Operands(Group::One(index)) = of else { return None };
    let Arity::VariadicOfVariadic(name) = op.def().spec.operands[usize::from(index)].arity else { return None };
    Some(op.attr(name).and_then(Attr::as_dense_array).unwrap_or_default())
}

pub(super) fn operand_lists(op: Op<'_>, group: Group) -> impl Iterator<Item = Values<'_>> {
    let (of, mut end) = (Typed::Operands(group), 0);
    list_sizes(op, of).unwrap_or_default().iter().map(move |&size| {
        let start = end;
        end += size as usize;
        typed_values(op, of).slice(start..end)
    })
}

/// The items of a group, where only the last can be variadic.
fn select<T>(
    items: impl Iterator<Item = T>,
    group: Group,
    is_variadic: impl Fn(usize) -> bool,
) -> impl Iterator<Item = T> {
    let (first, count) = match group {
        Group::One(index) => (index.into(), if is_variadic(index.into()) { usize::MAX } else { 1 }),
        Group::All => (0, usize::MAX),
    };
    items.skip(first).take(count)
}

pub(super) fn regions(op: Op<'_>, group: Group) -> impl Iterator<Item = Region<'_>> {
    select(op.regions(), group, move |index| op.def().spec.regions[index].variadic)
}

pub(super) fn successors(op: Op<'_>, group: Group) -> impl Iterator<Item = Block<'_>> {
    select(op.successors(), group, move |index| op.def().spec.successors[index].variadic)
}

impl OpFormat {
    pub(crate) fn print(&self, p: &mut Printer<'_>, op: Op<'_>) {
        self.print_steps(p, op, &self.format.steps);
    }

    fn print_steps(&self, p: &mut Printer<'_>, op: Op<'_>, steps: &'static [Step<Element>]) {
        for step in steps {
            if step.space {
                p.str(" ");
            }
            match step.element {
                Element::Literal(literal) => p.str(literal.text()),
                Element::Space | Element::Present(_) => {}
                Element::Newline => p.newline(),
                Element::Operands(group) if self.has_lists(op, Typed::Operands(group)) => {
                    p.list(operand_lists(op, group), |p, list| p.delimited("(", list.iter(), ")", Printer::value));
                }
                Element::Operands(group) => p.values(self.values(op, Typed::Operands(group))),
                Element::Attr { index, syntax, .. } => {
                    let bound = &self.attributes[usize::from(index)];
                    if let Some(attr) = op.attr(bound.spec.name).or(op.def().attr_defaults[usize::from(index)].as_ref())
                    {
                        bound.print(p, syntax, attr);
                    }
                }
                Element::Regions(group) => p.list(regions(op, group), |p, region| self.print_region(p, region)),
                Element::Successors(group) => p.list(successors(op, group), Printer::successor),
                Element::Types { of, stripped } => self.print_types(p, op, of, stripped),
                Element::FunctionalType { inputs, results } => {
                    p.functional_type(self.values(op, inputs).types(), self.values(op, results).types());
                }
                Element::AttrDict { .. } if op.attrs().is_empty() => {}
                Element::AttrDict { keyword } => {
                    p.dict_after(if keyword { " attributes {" } else { " {" }, self.attr_dict(op))
                }
                Element::PropDict => self.print_prop_dict(p, op),
                Element::Custom { directive, ref arguments } => {
                    (self.directives[usize::from(directive)].print)(p, Parts { op, kinds: arguments, format: self });
                }
                Element::Optional(ref group) => {
                    let is_present = self.has_any(op, &group.anchors) != group.inverted;
                    self.print_steps(p, op, if is_present { &group.then } else { &group.otherwise });
                }
                Element::Clauses(ref clauses) => {
                    for clause in clauses.iter().filter(|clause| self.has_any(op, &clause.anchors)) {
                        p.str(if clause.keyword.space { " " } else { "" });
                        p.str(clause.keyword.element.text());
                        self.print_steps(p, op, &clause.steps);
                    }
                }
            }
        }
    }

    #[inline]
    fn values<'m>(&self, op: Op<'m>, of: Typed) -> Values<'m> {
        match of {
            Typed::Operands(Group::One(index)) if self.has_single_operands => {
                op.operands().slice(index.into()..usize::from(index) + 1)
            }
            Typed::Results(_) if self.results.len() == 1 => op.results(),
            _ => typed_values(op, of),
        }
    }

    #[inline]
    fn has_lists(&self, op: Op<'_>, of: Typed) -> bool {
        self.has_operand_lists && list_sizes(op, of).is_some()
    }

    #[inline]
    fn print_types(&self, p: &mut Printer<'_>, op: Op<'_>, of: Typed, stripped: bool) {
        match (of, self.class(of)) {
            (Typed::Operands(group), _) if self.has_lists(op, of) => {
                p.list(operand_lists(op, group), |p, list| p.delimited("(", list.types(), ")", |p, ty| p.ty(ty)));
            }
            (_, Some(class)) if stripped && matches!(self.arity(of), Arity::One) => {
                self.values(op, of).types().for_each(|ty| class.print_type(p, ty));
            }
            _ => p.types(self.values(op, of).types()),
        }
    }

    fn print_region(&self, p: &mut Printer<'_>, region: Region<'_>) {
        let says_nothing =
            |last: Op<'_>| last.attrs().is_empty() && last.operands().is_empty() && last.results().is_empty();
        let is_implied =
            self.spec.implicit_terminator().is_some() && region.entry().and_then(Block::last).is_some_and(says_nothing);
        p.region(region, RegionStyle::FULL.with_terminators(!is_implied));
    }

    /// Whether any of these parts is there, and is not the default.
    #[inline]
    fn has_any(&self, op: Op<'_>, parts: &[Argument]) -> bool {
        parts.iter().any(|part| match *part {
            Argument::Attr(index) => {
                op.attr(self.attributes[usize::from(index)].spec.name).is_some_and(|attr| !is_default(op, index, attr))
            }
            Argument::Operands(group) if self.has_lists(op, Typed::Operands(group)) => {
                operand_lists(op, group).next().is_some()
            }
            Argument::Operands(group) => !self.values(op, Typed::Operands(group)).is_empty(),
            Argument::Types(of) => !self.values(op, of).is_empty(),
            Argument::Regions(group @ Group::One(index)) if !self.spec.regions[usize::from(index)].variadic => {
                regions(op, group).any(|region| !region.is_empty())
            }
            Argument::Regions(group) => regions(op, group).next().is_some(),
            Argument::Successors(group) => successors(op, group).next().is_some(),
            Argument::AttrDict | Argument::PropDict | Argument::Text(_) => false,
        })
    }

    /// The attributes that `attr-dict` shows.
    pub(super) fn attr_dict<'m>(&'m self, op: Op<'m>) -> impl Iterator<Item = &'m NamedAttr> {
        op.attrs().iter().filter(move |attr| match self.is_shown_inherent(op, attr) {
            Some(is_shown) => is_shown && !self.format.has_prop_dict,
            None => true,
        })
    }

    fn print_prop_dict(&self, p: &mut Printer<'_>, op: Op<'_>) {
        let mut shown = op.attrs().iter().filter(|attr| self.is_shown_inherent(op, attr) == Some(true)).peekable();
        p.str(" ");
        if shown.peek().is_some() {
            p.delimited("<{", shown, "}>", |p, attr| p.named_attr(attr));
        }
    }

    /// Whether an inherent attribute needs a dictionary to show it. `None` for a discardable one.
    #[inline]
    fn is_shown_inherent(&self, op: Op<'_>, attr: &NamedAttr) -> Option<bool> {
        match self.attributes.iter().position(|bound| bound.spec.name == attr.name) {
            Some(index) => Some(!self.format.elided[index] && !is_default(op, index as Index, &attr.value)),
            None if attr.name == OPERAND_SEGMENTS && self.spec.has(Flag::AttrSizedOperandSegments) => {
                Some(self.format.all_operands)
            }
            None if attr.name == RESULT_SEGMENTS && self.spec.has(Flag::AttrSizedResultSegments) => {
                Some(self.format.result_types.is_none())
            }
            None => None,
        }
    }
}

#[inline]
fn is_default(op: Op<'_>, index: Index, value: &Attr) -> bool {
    op.def().attr_defaults[usize::from(index)].as_ref() == Some(value)
}
