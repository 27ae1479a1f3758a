//! Giving a function a signature that a caller without sparse tensors can use.

use rilm_dialects::shared::function::signature;
use rilm_ir::{Attr, Builder, DYNAMIC, Module, Op, OpId, Result, Type, ValueId};

use super::copy::{convert, dense_type, for_each_listed, scatter_to_dense};
use super::entries::{Packer, Repeats};
use super::storage::{Visitor, check_format, is_sparse};
use super::{emit, files};
use crate::build;
use crate::rewrite::{find_ops, operands, unsupported};

/// The types of a tensor's sizes, coordinate tuples and values.
fn list_types(ty: Type) -> Vec<Type> {
    [Type::index(), Type::index(), ty.element()].map(|element| Type::tensor(&[DYNAMIC], element)).to_vec()
}

fn exchanged_types(ty: Type, is_listed: bool) -> Vec<Type> {
    match is_listed {
        true => list_types(ty),
        false => vec![if is_sparse(ty) { dense_type(ty) } else { ty }],
    }
}

/// Makes three of each argument and result that is flagged, which is a tensor of rank 1 or more: its sizes, the
/// coordinate tuples of its entries, and their values. Any other sparse one becomes dense.
pub fn exchange_entries(module: &mut Module, function: OpId, arguments: &[bool], results: &[bool]) -> Result {
    let view = module.op(function);
    let (inputs, outputs) = signature(view).unwrap_or_default();
    let all = |types: &[Type], flags: &[bool]| -> Vec<Type> {
        types.iter().zip(flags).flat_map(|(&ty, &is_listed)| exchanged_types(ty, is_listed)).collect()
    };
    let (new_inputs, new_outputs) = (all(inputs, arguments), all(outputs, results));
    if new_inputs == inputs && new_outputs == outputs {
        return Ok(());
    }
    inputs.iter().chain(outputs).try_for_each(|&ty| check_format(view, ty))?;
    let calls_it = |op: Op<'_>| op.attr("callee").and_then(|name| op.lookup_symbol(name)) == Some(view);
    if let Some(&call) = find_ops(module, calls_it).first() {
        return Err(unsupported(module.op(call), "to the function that is run, which takes or returns entries"));
    }
    let entry = view.body().expect("the function has a body");
    let (old, first, entry) = (entry.args().ids().to_vec(), entry.first().expect("a terminator").id(), entry.id());
    let returns: Vec<_> = view.children().filter(|op| op.is("func.return")).map(Op::id).collect();
    for (old, &is_listed) in old.into_iter().zip(arguments) {
        let ty = module.ty(old);
        let parts: Vec<_> =
            exchanged_types(ty, is_listed).into_iter().map(|ty| module.add_argument(entry, ty)).collect();
        let b = &mut Builder::new(module, rilm_ir::InsertPoint::Before(first), function);
        let new = match is_listed {
            true => unlisted(b, ty, &parts),
            false if is_sparse(ty) => convert(b, parts[0], ty),
            false => parts[0],
        };
        module.replace_all_uses(old, new);
        module.remove_argument(entry, 0);
    }
    for op in returns {
        let old = operands(module, op);
        let b = &mut Builder::before(module, op);
        let exchange = |(value, &is_listed): (ValueId, &bool)| match b.ty(value) {
            _ if is_listed => files::listed(b, value).to_vec(),
            ty if is_sparse(ty) => vec![convert(b, value, dense_type(ty))],
            _ => vec![value],
        };
        let new: Vec<_> = old.into_iter().zip(results).flat_map(exchange).collect();
        module.set_operands(op, &new);
    }
    module.set_attr(function, "function_type", Attr::of_type(Type::function(new_inputs, new_outputs)));
    ["arg_attrs", "res_attrs"].into_iter().for_each(|name| module.set_attr(function, name, None::<Attr>));
    Ok(())
}

fn unlisted(b: &mut Builder<'_>, ty: Type, parts: &[ValueId]) -> ValueId {
    let sizes = build::sizes_for(b, ty, |b, dim| emit::get_index(b, parts[0], dim as i64));
    let listed = ([parts[1], parts[2]], build::dim(b, parts[2], 0), ty.rank());
    if !is_sparse(ty) {
        let send = |b: &mut Builder<'_>, sink: &mut Visitor<'_>| drop(for_each_listed(b, listed, &[], sink));
        return scatter_to_dense(b, (ty, &sizes), Repeats::Add, send);
    }
    let packer = Packer::new(ty, &sizes);
    let list = packer.start(b);
    let list = for_each_listed(b, listed, &list, &mut |b, at, value, list| packer.push(b, list, at, value));
    packer.finish(b, &list, Repeats::Add)
}
