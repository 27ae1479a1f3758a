//! Compiles an op's format.

use super::inference::{Seen, plan_types};
use super::tree::{self, Node};
use super::{Result, Spacing, directive_index};
use crate::format::{Argument, AttrSyntax, Clause, Element, Format, Group, Index, Optional, Step, Typed};
use crate::import::constraint::base_attr;
use crate::records::Record;
use crate::spec::{Arity, OpSpec, Property};

/// `attributes` are the records of the op's attributes, in its order.
pub(in crate::import) fn op_format(
    text: &'static str,
    op: &OpSpec,
    attributes: &[Record<'_>],
    traits: &[Record<'_>],
) -> Result<Format> {
    if op.regions.iter().rev().skip(1).any(|region| region.variadic) {
        return Err("only the last region can be variadic".to_owned());
    }
    let mut compiler = Compiler { op, attributes, spacing: Spacing::START, seen: Vec::new(), directives: Vec::new() };
    let steps = tree::read(text)?.iter().map(|node| compiler.step(node, true)).collect::<Result<_>>()?;
    let Compiler { seen, directives, .. } = compiler;
    let seen = Seen(seen);
    if let Some((_, operand)) = op.operands.iter().enumerate().find(|&(index, _)| !seen.operand(index)) {
        return Err(format!("operand '{}' does not appear", operand.name));
    }
    let (operand_types, result_types, infers_results) = plan_types(op, traits, &seen);
    let has_prop_dict = seen.0.contains(&Argument::PropDict);
    let holds_segments = |name| op.operands.iter().any(|operand| operand.arity == Arity::VariadicOfVariadic(name));
    let elided = op.attributes.iter().enumerate().map(|(index, attribute)| {
        seen.attr(index) || holds_segments(attribute.name) || attribute.property.is_some() && !has_prop_dict
    });
    Ok(Format {
        steps,
        all_operands: seen.0.contains(&Argument::Operands(Group::All)),
        operand_types,
        result_types,
        infers_results,
        elided: elided.collect(),
        has_prop_dict,
        directives,
    })
}

struct Compiler<'a> {
    op: &'a OpSpec,
    attributes: &'a [Record<'a>],
    spacing: Spacing,
    /// The parts of the op that the format has a place for.
    seen: Vec<Argument>,
    directives: Vec<&'static str>,
}

impl Compiler<'_> {
    /// `alone` says that no optional group is around the node.
    fn step(&mut self, node: &Node, alone: bool) -> Result<Step<Element>> {
        let (space, element) = match node {
            Node::Literal(literal) => (self.spacing.literal(*literal), Element::Literal(*literal)),
            Node::Space | Node::NoSpace => {
                let space = matches!(node, Node::Space);
                self.spacing = Spacing { wants_space: false, after_punctuation: !space };
                (space, Element::Space)
            }
            Node::Newline => (false, Element::Newline),
            Node::Optional(group) => (false, self.optional(group)?),
            Node::Clauses(clauses) => {
                (false, Element::Clauses(clauses.iter().map(|clause| self.clause(clause)).collect::<Result<_>>()?))
            }
            Node::Directive(name @ ("attr-dict" | "attr-dict-with-keyword" | "prop-dict"), _) => {
                self.spacing.after_punctuation = false;
                match self.bind(node)? {
                    Argument::PropDict => (false, Element::PropDict),
                    _ => (false, Element::AttrDict { keyword: name.ends_with("keyword") }),
                }
            }
            _ => (self.spacing.value(), self.value(node, alone)?),
        };
        Ok(Step { space, element })
    }

    fn value(&mut self, node: &Node, alone: bool) -> Result<Element> {
        match node {
            Node::Custom(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.bind(argument)).collect::<Result<_>>()?;
                return Ok(Element::Custom { directive: directive_index(&mut self.directives, name), arguments });
            }
            Node::Directive("functional-type", arguments) => {
                let [inputs, results] = arguments.as_slice() else {
                    return Err("'functional-type' takes two arguments".to_owned());
                };
                let (inputs, results) = (self.typed(inputs)?, self.typed(results)?);
                self.seen.extend([Argument::Types(inputs), Argument::Types(results)]);
                return Ok(Element::FunctionalType { inputs, results });
            }
            _ => {}
        }
        let qualified = match node {
            Node::Directive("type", arguments) => matches!(arguments.as_slice(), [Node::Directive("qualified", _)]),
            _ => matches!(node, Node::Directive("qualified", _)),
        };
        Ok(match self.bind(node)? {
            Argument::Operands(group) => Element::Operands(group),
            Argument::Regions(group) => Element::Regions(group),
            Argument::Successors(group) => Element::Successors(group),
            Argument::Types(of) => Element::Types { of, stripped: !qualified },
            Argument::Attr(index) => {
                let optional = alone && self.attributes[index as usize].bit("isOptional");
                Element::Attr { index, syntax: self.attr_syntax(index as usize, qualified), optional }
            }
            Argument::AttrDict | Argument::PropDict | Argument::Text(_) => {
                return Err("a string can only be an argument of a custom directive".to_owned());
            }
        })
    }

    fn attr_syntax(&self, index: usize, qualified: bool) -> AttrSyntax {
        let (spec, base) = (&self.op.attributes[index], base_attr(self.attributes[index]));
        if spec.property.is_some() {
            AttrSyntax::Property
        } else if base.is_a("EnumAttrInfo") {
            AttrSyntax::Enum
        } else if base.name() == "SymbolNameAttr" {
            AttrSyntax::SymbolName
        } else if spec.value_type.is_some() {
            AttrSyntax::Untyped
        } else if qualified || spec.constraint.class.is_none_or(|class| class.short_form.is_none()) {
            AttrSyntax::Full
        } else {
            AttrSyntax::Stripped
        }
    }

    /// Resolves a node, and notes that the format has a place for it.
    fn bind(&mut self, node: &Node) -> Result<Argument> {
        let argument = self.resolve(node)?;
        if !matches!(node, Node::Directive("ref", _)) {
            self.seen.push(argument);
        }
        Ok(argument)
    }

    fn resolve(&self, node: &Node) -> Result<Argument> {
        Ok(match node {
            Node::Text(text) => Argument::Text(text),
            Node::Variable(name) => self.variable(name)?,
            Node::Directive(name, arguments) => match (*name, arguments.as_slice()) {
                ("operands", []) => Argument::Operands(Group::All),
                ("regions", []) => Argument::Regions(Group::All),
                ("successors", []) => Argument::Successors(Group::All),
                ("attr-dict" | "attr-dict-with-keyword", []) => Argument::AttrDict,
                ("prop-dict", []) => Argument::PropDict,
                ("type", [inner]) => Argument::Types(self.typed(inner)?),
                ("ref" | "qualified", [inner]) => self.resolve(inner)?,
                _ => return Err(format!("unexpected directive '{name}'")),
            },
            _ => return Err("expected a variable or a directive".to_owned()),
        })
    }

    fn variable(&self, name: &str) -> Result<Argument> {
        let op = self.op;
        let one = |position: Option<usize>| position.map(|index| Group::One(index as Index));
        let attribute = op.attributes.iter().position(|attribute| attribute.name == name);
        (attribute.map(|index| Argument::Attr(index as Index)))
            .or(one(op.operands.iter().position(|operand| operand.name == name)).map(Argument::Operands))
            .or(one(op.regions.iter().position(|region| region.name == name)).map(Argument::Regions))
            .or(one(op.successors.iter().position(|successor| successor.name == name)).map(Argument::Successors))
            .ok_or_else(|| format!("'${name}' is no operand, attribute, region or successor of the op"))
    }

    fn typed(&self, node: &Node) -> Result<Typed> {
        let result = |name| self.op.results.iter().position(|result| result.name == name);
        match node {
            Node::Directive("results", _) => Ok(Typed::Results(Group::All)),
            Node::Directive("qualified" | "ref", inner) if inner.len() == 1 => self.typed(&inner[0]),
            Node::Variable(name) if let Some(index) = result(*name) => Ok(Typed::Results(Group::One(index as Index))),
            _ => match self.resolve(node)? {
                Argument::Operands(group) => Ok(Typed::Operands(group)),
                _ => Err("only operands and results have a type".to_owned()),
            },
        }
    }

    /// The parts of the op that a node shows.
    fn shown(&self, node: &Node) -> Vec<Argument> {
        let all = |nodes: &[Node]| nodes.iter().flat_map(|node| self.shown(node)).collect::<Vec<_>>();
        match node {
            Node::Custom(_, arguments) => all(arguments),
            Node::Optional(group) => [all(&group.then), all(&group.otherwise)].concat(),
            Node::Directive("ref", _) | Node::Text(_) => Vec::new(),
            Node::Directive("functional-type", arguments) => {
                arguments.iter().take(1).flat_map(|inputs| self.typed(inputs)).map(Argument::Types).collect()
            }
            _ => self.resolve(node).into_iter().collect(),
        }
    }

    /// The attribute that a node names, if it is a mere flag.
    fn flag(&self, node: &Node) -> Option<Index> {
        let Ok(Argument::Attr(index)) = self.resolve(node) else { return None };
        let is_flag = base_attr(self.attributes[index as usize]).name() == "UnitAttr"
            || matches!(self.op.attributes[index as usize].property, Some(Property::Unit));
        is_flag.then_some(index)
    }

    fn present(&mut self, index: Index) -> Step<Element> {
        self.seen.push(Argument::Attr(index));
        Step { space: false, element: Element::Present(index) }
    }

    fn optional(&mut self, group: &tree::Group) -> Result<Element> {
        let anchor = group.anchor();
        let is_first = |nodes: &[Node]| nodes.first().is_some_and(|first| std::ptr::eq(first, anchor));
        let flag = self.flag(anchor).filter(|_| !is_first(&group.then) && !is_first(&group.otherwise));
        let mut branch = |nodes: &[Node]| -> Result<Vec<_>> {
            let step = |node: &Node| match flag {
                Some(index) if std::ptr::eq(node, anchor) => Ok(self.present(index)),
                _ => self.step(node, false),
            };
            nodes.iter().map(step).collect()
        };
        let (then, otherwise) = (branch(&group.then)?, branch(&group.otherwise)?);
        let anchors = self.shown(anchor);
        Ok(Element::Optional(Box::new(Optional { anchors, inverted: group.inverted, then, otherwise })))
    }

    fn clause(&mut self, nodes: &[Node]) -> Result<Clause> {
        let [Node::Literal(keyword), body @ ..] = nodes else {
            return Err("a clause of 'oilist' starts with a literal".to_owned());
        };
        let keyword = Step { space: self.spacing.literal(*keyword), element: *keyword };
        let steps = match body {
            [only] if let Some(index) = self.flag(only) => vec![self.present(index)],
            _ => body.iter().map(|node| self.step(node, true)).collect::<Result<_>>()?,
        };
        Ok(Clause { keyword, anchors: body.iter().flat_map(|node| self.shown(node)).collect(), steps })
    }
}
