//! The `bufferization` dialect.

use rilm_ir::check::Function;
use rilm_ir::spec::Effects;
use rilm_ir::{
    AttrKind, Code, Flag, NamedAttr, OPERAND_SEGMENTS, Op, Region, Result, Type, Verdict, compatible_shapes, ensure,
    ensure_plain,
};
use rilm_syntax::{Delimiter, Hooks, OpState, Parser, Print, Printer, TokenKind};

use crate::shaped::checks::dynamic_sizes;
use crate::shared::query::{attr_implements, type_implements};
use crate::shared::syntax::{parenthesized, print_types};

const TYPES_MATCH: &str = "specified tensor and buffer types match";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("alloc_tensor").syntax(parse_alloc_tensor, print_alloc_tensor).verify(verify_alloc_tensor);
    hooks.op("materialize_in_destination").verify(verify_materialize);
    hooks.op("dealloc").verify(verify_dealloc).infer(|op| {
        let retained = op.attr(OPERAND_SEGMENTS).and_then(|sizes| sizes.as_dense_array()?.get(2)).copied().unwrap_or(0);
        Ok(vec![Type::i1(); op.operands.len().min(retained as usize)])
    });
    hooks.ops(&["to_tensor", "to_buffer"], |op| op.condition(TYPES_MATCH, verify_conversion));
    hooks.checks.op_attr = Some(verify_op_attr);
    hooks.checks.argument_attr = Some(verify_argument_attr);
    hooks.checks.functions.extend([
        ("TensorLikeType", Function::TypeTest(|ty| ty.is_tensor() || type_implements(ty, "TensorLikeType"))),
        ("BufferLikeType", Function::TypeTest(|ty| ty.is_memref() || type_implements(ty, "BufferLikeType"))),
    ]);
}

fn parse_alloc_tensor(p: &mut Parser<'_>, state: &mut OpState) -> Result {
    let sizes = parenthesized(p, |p| p.operand_list(Delimiter::None))?;
    let copy = if p.eat_keyword("copy") { parenthesized(p, |p| Ok(vec![p.operand()?]))? } else { Vec::new() };
    let hint = p.eat_keyword("size_hint").then(|| p.expect(TokenKind::Equal).and_then(|()| p.operand())).transpose()?;
    p.optional_dict(&mut state.attrs)?;
    p.expect(TokenKind::Colon)?;
    let ty = p.type_of_class("", Type::is_tensor)?;
    state.result_types.push(ty);
    state.operands_of(&sizes, Type::index());
    state.operands_of(&copy, ty);
    state.operands_of(hint.as_slice(), Type::index());
    state.set_segment_sizes(&[sizes.len(), copy.len(), hint.as_slice().len()]);
    Ok(())
}

fn print_alloc_tensor(p: &mut Printer<'_>, op: Op<'_>) {
    p.delimited("(", op.values("dynamic_sizes").iter(), ")", Printer::value);
    for (open, name, close) in [(" copy(", "copy", ")"), (" size_hint=", "size_hint", "")] {
        op.values(name).iter().for_each(|value| p.delimited(open, [value], close, Printer::value));
    }
    p.attr_dict(op, &[OPERAND_SEGMENTS]);
    print_types(p, op.results().types());
}

fn verify_alloc_tensor(op: Op<'_>) -> Verdict {
    let Some(copy) = op.values("copy").first() else { return dynamic_sizes(op, "dynamic_sizes") };
    ensure_plain!(op, op.values("dynamic_sizes").is_empty(), "dynamic sizes not needed when copying a tensor");
    ensure_plain!(op, copy.ty() == op.result(0).ty(), "expected that `copy` and return type match");
    Ok(())
}

fn verify_materialize(op: Op<'_>) -> Verdict {
    let (source, dest) = (op.operand(0).ty(), op.operand(1).ty());
    ensure!(op, dest.is_tensor() || dest.is_memref(), "'dest' must be a tensor or a memref");
    if dest.is_tensor() {
        ensure!(op, op.results().len() == 1, "tensor 'dest' implies exactly one tensor result");
        ensure!(op, op.result(0).ty() == dest, "result and 'dest' types must match");
        ensure!(op, op.attr("restrict").is_none(), "'restrict' is valid only for memref destinations");
    } else {
        ensure!(op, op.results().is_empty(), "memref 'dest' implies zero results");
    }
    ensure!(
        op,
        op.attr("writable").is_some() == dest.is_memref(),
        "'writable' must be specified if and only if the destination is of memref type"
    );
    ensure!(op, source.has_rank() == dest.has_rank(), "source/destination shapes are incompatible");
    ensure!(op, source.rank() == dest.rank(), "rank mismatch between source and destination shape");
    ensure!(op, compatible_shapes(source.shape(), dest.shape()), "source/destination shapes are incompatible");
    Ok(())
}

fn verify_dealloc(op: Op<'_>) -> Verdict {
    ensure!(
        op,
        op.values("memrefs").len() == op.values("conditions").len(),
        "must have the same number of conditions as memrefs to deallocate"
    );
    ensure!(
        op,
        op.values("retained").len() == op.results().len(),
        "must have the same number of updated conditions (results) as retained operands"
    );
    Ok(())
}

/// `to_tensor` and `to_buffer` change nothing but the kind of container.
fn verify_conversion(op: Op<'_>) -> Verdict {
    let (from, to) = (op.operand(0).ty(), op.result(0).ty());
    let fault = match () {
        () if !from.is_shaped() || !to.is_shaped() => return Ok(()),
        () if from.shape() != to.shape() => "shapes do not match",
        () if from.element() != to.element() => "element types do not match",
        () => return Ok(()),
    };
    let echo = op.error(format!("failed to verify that {TYPES_MATCH}"));
    Err(op.plain_error(fault).with_code(Code::Constraint).with_echo(echo))
}

fn verify_op_attr(op: Op<'_>, attr: &NamedAttr) -> Verdict {
    let name = attr.name;
    ensure_plain!(
        op,
        name == "bufferization.manual_deallocation",
        "attribute '\"{name}\"' not supported as an op attribute by the bufferization dialect"
    );
    let spec = op.def().spec;
    let manages = |effects: Effects| effects.allocates || effects.frees;
    let declares =
        manages(spec.effects) || spec.operands.iter().chain(&spec.results).any(|value| manages(value.effects));
    let only_cpp_knows =
        op.implements("MemoryEffectOpInterface") && !op.has(Flag::DeclaredEffects) && !op.has(Flag::Pure);
    ensure!(
        op,
        declares || only_cpp_knows,
        "attribute '{name}' can be used only on ops that have an allocation and/or free side effect"
    );
    Ok(())
}

fn verify_argument_attr(op: Op<'_>, _index: usize, NamedAttr { name, value }: &NamedAttr) -> Verdict {
    match *name {
        "bufferization.writable" => {
            ensure_plain!(op, value.as_bool().is_some(), "'{name}' is expected to be a boolean attribute");
            ensure_plain!(op, !op.regions().all(Region::is_empty), "'{name}' is invalid on external functions");
        }
        "bufferization.access" => {
            ensure_plain!(op, value.as_bytes().is_some(), "'{name}' is expected to be a string attribute");
            ensure_plain!(
                op,
                matches!(value.as_str(), Some("none" | "read" | "write" | "read-write")),
                "invalid value for '{name}'"
            );
        }
        "bufferization.buffer_layout" => {
            let is_layout = matches!(value.kind(), AttrKind::AffineMap(_) | AttrKind::Strided { .. })
                || attr_implements(value, "MemRefLayoutAttrInterface");
            ensure_plain!(op, is_layout, "'{name}' is expected to be a memref layout attribute");
        }
        _ => {
            return Err(op.plain_error(format!(
                "attribute '{name}' not supported as a region arg attribute by the bufferization dialect"
            )));
        }
    }
    Ok(())
}
