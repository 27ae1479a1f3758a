//! Signature help: an op's outline, or for a call the callee's arguments.

use rilm_ir::spec::Arity;
use rilm_ir::{Catalog, Op};
use rilm_syntax::TokenKind;
use rilm_syntax::utf16_length;
use tower_lsp::lsp_types::*;

use super::completion::op_being_written;
use super::snippet::{Piece, outline};
use crate::cursor::{Cursor, Entity};

#[derive(Default)]
struct Label {
    text: String,
    parameters: Vec<ParameterInformation>,
}

impl Label {
    fn parameter(&mut self, text: &str, documentation: Option<&str>) {
        let start = utf16_length(self.text.as_bytes());
        self.text += text;
        let label = ParameterLabel::LabelOffsets([start, utf16_length(self.text.as_bytes())]);
        self.parameters.push(ParameterInformation {
            label,
            documentation: documentation.map(|text| Documentation::String(text.into())),
        });
    }
}

pub(crate) fn help(cursor: &Cursor<'_>) -> Option<SignatureHelp> {
    let op = op_being_written(cursor)?;
    let spec = cursor.finder.chunk.registry().op(op.name())?.spec;
    let before: Vec<_> = cursor
        .finder
        .own_tokens(op)
        .skip_while(|token| token.start <= op.span().start)
        .take_while(|token| token.start < cursor.offset)
        .collect();
    let is_on_operand =
        before.last().is_some_and(|token| token.kind == TokenKind::Percent && token.end() >= cursor.offset);
    let mut active =
        before.iter().filter(|token| token.kind == TokenKind::Percent).count() - usize::from(is_on_operand);
    let callee = before.iter().find_map(|&token| match cursor.finder.resolve(token)? {
        Entity::Symbol(callee) if callee != op => call_label(cursor, callee),
        _ => None,
    });
    let label = callee.unwrap_or_else(|| {
        let mut label = Label { text: op.name().to_owned(), ..Label::default() };
        for piece in outline(spec) {
            match piece {
                Piece::Text(text) | Piece::Blank(text) => label.text += &text,
                Piece::Operand(index, text) => label.parameter(&text, Some(spec.operands[index].constraint.summary)),
            }
        }
        if spec.operands.last().is_some_and(|last| last.arity != Arity::One) {
            active = active.min(label.parameters.len().saturating_sub(1));
        }
        label
    });
    let documentation = Some(Documentation::String(spec.summary.trim().to_owned()));
    let signature = SignatureInformation {
        label: label.text,
        documentation,
        parameters: Some(label.parameters),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(active as u32),
    })
}

fn call_label(cursor: &Cursor<'_>, callee: Op<'_>) -> Option<Label> {
    let (inputs, results) = callee.attr("function_type")?.as_type()?.signature()?;
    let mut label = Label { text: format!("@{}(", callee.symbol_name()?), ..Label::default() };
    for (index, ty) in inputs.iter().enumerate() {
        let name = callee.body().and_then(|body| cursor.finder.chunk.value_name(body.args().get(index)?.id()));
        label.text += if index > 0 { ", " } else { "" };
        label.parameter(&name.map_or(ty.to_string(), |name| format!("{name}: {ty}")), None);
    }
    label.text += &rilm_syntax::AttrPrinter::render(|p| {
        p.str(")");
        p.arrow_types(results.iter().copied());
    });
    Some(label)
}
