//! Compiles the format of a type or an attribute.

use super::tree::{self, Node};
use super::{Result, Spacing, directive_index};
use crate::format::{Index, Optional, ParamArgument, ParamElement, ParamFormat, Step};
use crate::spec::ParameterSpec;

pub(in crate::import) fn param_format(text: &'static str, parameters: &[ParameterSpec]) -> Result<ParamFormat> {
    let mut compiler = Compiler { parameters, spacing: Spacing::START, directives: Vec::new() };
    let steps = compiler.steps(&tree::read(text)?)?;
    Ok(ParamFormat { steps, directives: compiler.directives })
}

/// The text of a value whose first parameters are spelled `arguments`, and whose others are left out.
pub(in crate::import) fn sample(format: &ParamFormat, arguments: &[String]) -> Option<String> {
    fn element_text(element: &ParamElement, arguments: &[String]) -> Option<String> {
        Some(match element {
            ParamElement::Literal(literal) => literal.text().to_owned(),
            ParamElement::Space | ParamElement::Newline => String::new(),
            ParamElement::Parameter { index, .. } => arguments.get(*index as usize).cloned().unwrap_or_default(),
            ParamElement::List(_) => arguments.join(", "),
            ParamElement::Struct(_) | ParamElement::Custom { .. } => arguments.is_empty().then(String::new)?,
            ParamElement::Optional(group) => {
                let is_present = group.anchors.iter().any(|&index| (index as usize) < arguments.len());
                steps_text(if is_present != group.inverted { &group.then } else { &group.otherwise }, arguments)?
            }
        })
    }
    fn steps_text(steps: &[Step<ParamElement>], arguments: &[String]) -> Option<String> {
        let text = |step: &Step<_>| Some(" ".repeat(step.space.into()) + &element_text(&step.element, arguments)?);
        steps.iter().map(text).collect()
    }
    steps_text(&format.steps, arguments)
}

struct Compiler<'a> {
    parameters: &'a [ParameterSpec],
    spacing: Spacing,
    directives: Vec<&'static str>,
}

impl Compiler<'_> {
    fn steps(&mut self, nodes: &[Node]) -> Result<Vec<Step<ParamElement>>> {
        nodes.iter().map(|node| self.step(node)).collect()
    }

    fn step(&mut self, node: &Node) -> Result<Step<ParamElement>> {
        let (space, element) = match node {
            Node::Literal(literal) => (self.spacing.literal(*literal), ParamElement::Literal(*literal)),
            Node::Space | Node::NoSpace | Node::Newline => {
                self.spacing.wants_space = false;
                self.spacing.after_punctuation |= matches!(node, Node::NoSpace);
                let element = if matches!(node, Node::Newline) { ParamElement::Newline } else { ParamElement::Space };
                (matches!(node, Node::Space), element)
            }
            Node::Optional(group) => {
                let before = self.spacing;
                let then = self.steps(&group.then)?;
                self.spacing = before;
                let otherwise = self.steps(&group.otherwise)?;
                let anchors = bound(&self.value(group.anchor())?);
                (
                    false,
                    ParamElement::Optional(Box::new(Optional { anchors, inverted: group.inverted, then, otherwise })),
                )
            }
            _ => (self.spacing.value(), self.value(node)?),
        };
        Ok(Step { space, element })
    }

    fn value(&mut self, node: &Node) -> Result<ParamElement> {
        Ok(match node {
            Node::Variable(name) => ParamElement::Parameter { index: self.index(name)?, qualified: false },
            Node::Custom(name, arguments) => ParamElement::Custom {
                arguments: arguments.iter().map(|argument| self.argument(argument)).collect::<Result<_>>()?,
                directive: directive_index(&mut self.directives, name),
            },
            Node::Directive(name, arguments) => match (*name, arguments.as_slice()) {
                ("qualified", [Node::Variable(name)]) => {
                    ParamElement::Parameter { index: self.index(name)?, qualified: true }
                }
                ("params", []) => ParamElement::List(self.all()),
                ("struct", [Node::Directive("params", _)]) => ParamElement::Struct(self.all()),
                ("struct", fields) => {
                    let fields: Vec<_> = fields.iter().map(|field| self.value(field)).collect::<Result<_>>()?;
                    if fields.iter().any(|field| {
                        bound(field).len() != 1 || matches!(field, ParamElement::List(_) | ParamElement::Struct(_))
                    }) {
                        return Err("each field of 'struct' holds one parameter".to_owned());
                    }
                    ParamElement::Struct(fields)
                }
                _ => return Err(format!("unexpected directive '{name}'")),
            },
            _ => return Err("expected a variable or a directive".to_owned()),
        })
    }

    fn argument(&self, node: &Node) -> Result<ParamArgument> {
        match node {
            Node::Variable(name) => self.index(name).map(ParamArgument::Parameter),
            Node::Text(text) => Ok(ParamArgument::Text(text)),
            Node::Directive("ref", inner) if let [Node::Variable(name)] = inner.as_slice() => {
                self.index(name).map(ParamArgument::Ref)
            }
            _ => Err("a custom directive takes variables, references to them, and strings".to_owned()),
        }
    }

    fn all(&self) -> Vec<ParamElement> {
        let listed = self.parameters.iter().enumerate().filter(|(_, parameter)| !parameter.is_self_type);
        listed.map(|(index, _)| ParamElement::Parameter { index: index as Index, qualified: false }).collect()
    }

    fn index(&self, name: &str) -> Result<Index> {
        let position = self.parameters.iter().position(|parameter| parameter.name == name);
        position.map(|index| index as Index).ok_or_else(|| format!("'${name}' is no parameter"))
    }
}

/// The parameters that an element reads and writes.
fn bound(element: &ParamElement) -> Vec<Index> {
    match element {
        ParamElement::Parameter { index, .. } => vec![*index],
        ParamElement::List(elements) | ParamElement::Struct(elements) => elements.iter().flat_map(bound).collect(),
        ParamElement::Custom { arguments, .. } => (arguments.iter())
            .filter_map(|argument| if let ParamArgument::Parameter(index) = argument { Some(*index) } else { None })
            .collect(),
        _ => Vec::new(),
    }
}
