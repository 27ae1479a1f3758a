//! The least that has to be written of an op, taken from its format.

use rilm_ir::spec::{Arity, OpSpec};
use rilm_ods::format::{Argument, Element, Group, Step, Typed};

pub(super) enum Piece {
    Text(String),
    /// To be filled in, with the text that says what belongs there.
    Blank(String),
    /// A blank for the operands that ODS declares at this position.
    Operand(usize, String),
}

fn operand(spec: &OpSpec, index: usize) -> Piece {
    let name = spec.operands[index].name;
    Piece::Operand(index, format!("%{}", if name.is_empty() { "operand" } else { name }))
}

fn all_operands(spec: &OpSpec, pieces: &mut Vec<Piece>) {
    for index in 0..spec.operands.len() {
        pieces.extend((index > 0).then(|| Piece::Text(", ".into())));
        pieces.push(operand(spec, index));
    }
}

fn type_blank(spec: &OpSpec, of: Typed) -> Piece {
    let count = match of {
        Typed::Operands(Group::All) => spec.operands.len(),
        Typed::Results(Group::All) => spec.results.len(),
        _ => 1,
    };
    Piece::Blank(vec!["type"; count].join(", "))
}

fn add(spec: &OpSpec, step: &Step<Element>, elided: &[bool], pieces: &mut Vec<Piece>) {
    let text = |text: &str| Piece::Text(text.to_owned());
    let space = if step.space { " " } else { "" };
    let shown = match &step.element {
        Element::Literal(literal) => vec![text(literal.text())],
        Element::Operands(Group::One(index)) => vec![operand(spec, usize::from(*index))],
        Element::Operands(Group::All) => {
            pieces.push(text(space));
            return all_operands(spec, pieces);
        }
        Element::Attr { index, optional: false, .. } => {
            vec![Piece::Blank(spec.attributes[usize::from(*index)].name.into())]
        }
        Element::Types { of, .. } => vec![type_blank(spec, *of)],
        Element::FunctionalType { inputs, results } => {
            vec![text("("), type_blank(spec, *inputs), text(") -> "), type_blank(spec, *results)]
        }
        Element::Regions(_) => vec![text("{"), Piece::Blank(" ".into()), text("}")],
        Element::Successors(_) => vec![Piece::Blank("^block".into())],
        Element::Custom { arguments, .. } => match arguments.first() {
            Some(Argument::Operands(Group::One(index))) => vec![operand(spec, usize::from(*index))],
            _ => vec![Piece::Blank("…".into())],
        },
        Element::AttrDict { keyword } => {
            let required = spec
                .attributes
                .iter()
                .zip(elided)
                .filter(|(attr, elided)| !**elided && !attr.optional && attr.default.is_none());
            let mut opening = if *keyword { " attributes {" } else { " {" };
            for (attr, _) in required {
                pieces.extend([
                    text(&format!("{}{} = ", std::mem::replace(&mut opening, ", "), attr.name)),
                    Piece::Blank("value".into()),
                ]);
                pieces.extend(attr.value_type.map(|ty| text(&format!(" : {ty}"))));
            }
            return pieces.extend((opening == ", ").then(|| text("}")));
        }
        Element::Optional(group) => {
            // A list of operands may be empty, but seldom is.
            let is_usual = |anchor: &Argument| matches!(anchor, Argument::Operands(Group::One(index)) if spec.operands[usize::from(*index)].arity == Arity::Variadic);
            let steps =
                if group.anchors.iter().any(is_usual) != group.inverted { &group.then } else { &group.otherwise };
            return steps.iter().for_each(|step| add(spec, step, elided, pieces));
        }
        _ => return,
    };
    pieces.push(text(space));
    pieces.extend(shown);
}

/// What follows the op's name. Where its syntax is C++, that is just its operands.
pub(super) fn outline(spec: &OpSpec) -> Vec<Piece> {
    let mut pieces = Vec::new();
    match &spec.format {
        Some(format) => format.steps.iter().for_each(|step| add(spec, step, &format.elided, &mut pieces)),
        None => {
            pieces.push(Piece::Text(" ".into()));
            all_operands(spec, &mut pieces);
        }
    }
    pieces
}

/// In the protocol's snippet syntax. `None` where the syntax is C++.
pub(super) fn snippet(spec: &OpSpec) -> Option<String> {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
    let mut numbers = 1..;
    let pieces = spec.format.as_ref().map(|_| outline(spec))?.into_iter().map(|piece| match piece {
        Piece::Text(text) => escaped(&text),
        Piece::Blank(text) | Piece::Operand(_, text) => {
            format!("${{{}:{}}}", numbers.next().unwrap_or(0), escaped(&text))
        }
    });
    Some(pieces.collect())
}
