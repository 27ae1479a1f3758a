//! Branches, loops and variables.

use rilm_ir::{Attr, Builder, InsertPoint, OpId, RegionId, Type, ValueId};

use super::numbers::sole_element;
use crate::build;
use crate::rewrite::{operands, results};

pub(super) fn lower(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let (view, inputs) = (b.module.op(op), operands(b.module, op));
    let types: Vec<_> = view.results().types().collect();
    let lowered = match view.name() {
        "tosa.cond_if" => {
            let condition = sole_element(b, super::with_rank(view.operand(0))?);
            let [then, otherwise] = [0, 1].map(|region| branch(b, op, region, &inputs[1..], &types));
            b.op("scf.if").operand(condition).results(&types).region(then).region(otherwise).insert()
        }
        "tosa.while_loop" => while_loop(b, op, &inputs),
        "tosa.variable" => declare_variable(b, op)?,
        "tosa.variable_read" => {
            let memref = variable(b, op)?;
            let ty = b.ty(memref);
            return Some(vec![b.value("bufferization.to_tensor", &[memref], Type::tensor(ty.shape(), ty.element()))]);
        }
        "tosa.variable_write" => {
            let memref = variable(b, op)?;
            let value = build::cast(b, inputs[0], Type::tensor(b.ty(memref).shape(), b.ty(memref).element()));
            build::write_tensor(b, value, memref);
            return Some(Vec::new());
        }
        _ => return None,
    };
    Some(results(b.module, lowered))
}

fn cast_all(b: &mut Builder<'_>, values: &[ValueId], types: &[Type]) -> Vec<ValueId> {
    values.iter().zip(types).map(|(&value, &ty)| build::cast(b, value, ty)).collect()
}

/// Takes a region from the op. `finish` gets its arguments and what it yields, and makes the new terminator.
fn take(
    b: &mut Builder<'_>,
    op: OpId,
    region: usize,
    finish: impl FnOnce(&mut Builder<'_>, &[ValueId], &[ValueId]),
) -> RegionId {
    let region = b.module.take_region(b.module.op(op).region(region).id());
    let block = b.module.region(region).entry().expect("one block");
    let (arguments, terminator) = (block.args().ids().to_vec(), block.last().expect("a terminator").id());
    let yielded = operands(b.module, terminator);
    finish(&mut Builder::before(b.module, terminator), &arguments, &yielded);
    b.module.erase(terminator);
    region
}

fn take_yielding(b: &mut Builder<'_>, op: OpId, region: usize, types: &[Type]) -> RegionId {
    take(b, op, region, |b, _, yielded| {
        let values = cast_all(b, yielded, types);
        b.op("scf.yield").operands(&values).insert();
    })
}

fn branch(b: &mut Builder<'_>, op: OpId, region: usize, inputs: &[ValueId], types: &[Type]) -> RegionId {
    let region = take_yielding(b, op, region, types);
    let block = b.module.region(region).entry().expect("one block").id();
    for (position, &input) in inputs.iter().enumerate().take(b.module.block(block).args().len()).rev() {
        let argument = b.module.block(block).arg(position).id();
        let input = build::cast(b, input, b.ty(argument));
        b.module.replace_all_uses(argument, input);
        b.module.remove_argument(block, position);
    }
    region
}

fn while_loop(b: &mut Builder<'_>, op: OpId, inputs: &[ValueId]) -> OpId {
    let [tested, updated] = [0, 1].map(|region| Vec::from_iter(b.module.op(op).region(region).args().types()));
    let inits = cast_all(b, inputs, &tested);
    let before = take(b, op, 0, |b, arguments, yielded| {
        let (goes_on, passed) = (sole_element(b, yielded[0]), cast_all(b, arguments, &updated));
        b.op("scf.condition").operand(goes_on).operands(&passed).insert();
    });
    let after = take_yielding(b, op, 1, &tested);
    b.op("scf.while").operands(&inits).results(&updated).region(before).region(after).insert()
}

/// A variable is a global, at the top of the module wherever it is declared.
fn declare_variable(b: &mut Builder<'_>, op: OpId) -> Option<OpId> {
    let view = b.module.op(op);
    let shape = Some(view.ints_attr("var_shape")).filter(|shape| shape.iter().all(|&size| size >= 0))?;
    let (name, ty) = (view.attr("sym_name")?.clone(), Type::memref(&shape, view.attr("type")?.as_type()?));
    let value = view.attr("initial_value").cloned().unwrap_or_else(Attr::unit);
    let first = view.symbol_table()?.children().next()?.id();
    let b = &mut b.at(InsertPoint::Before(first));
    let global = b.op("memref.global").attr("sym_name", name).attr("sym_visibility", Attr::string("private"));
    Some(global.attr("type", Attr::of_type(ty)).attr("initial_value", value).insert())
}

fn variable(b: &mut Builder<'_>, op: OpId) -> Option<ValueId> {
    let view = b.module.op(op);
    let name = Attr::symbol_ref(view.attr("name")?.as_bytes()?);
    let ty = view.lookup_symbol(&name)?.attr("type")?.as_type().filter(|ty| ty.is_memref())?;
    Some(b.op("memref.get_global").attr("name", name).value(ty))
}
