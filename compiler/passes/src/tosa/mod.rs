//! From tosa to kernels, tensor ops and `scf`.

mod broadcast;
mod control;
mod fourier;
mod layout;
mod numbers;
mod pointwise;
mod reductions;
mod resize;
mod shapes;
mod storage;
mod versions;
mod windows;

use rilm_ir::{Attr, Builder, DYNAMIC, Module, Op, OpId, Result, Type, Value, ValueId, compatible_shapes};

use self::shapes::Shapes;
use self::versions::Assumptions;
use crate::build::{self, Index};
use crate::rewrite::{defined_by, erase_unused, find_ops, replace_ops, results, unsupported};

fn is_tosa(op: Op<'_>) -> bool {
    op.def().dialect() == "tosa"
}

pub(crate) fn tosa_to_linalg(module: &mut Module) -> Result {
    if find_ops(module, is_tosa).is_empty() {
        return Ok(());
    }
    storage::use_storage_types(module);
    replace_ops(module, |op| op.is("tosa.variable"), |b, op| Ok(control::lower(b, op)))?;
    for function in find_ops(module, versions::may_need_versions) {
        versions::lower_quick_version(module, function)?;
    }
    lower_within(module, module.root().id(), None)
}

fn lower_within(module: &mut Module, outer: OpId, assumptions: Option<&Assumptions>) -> Result {
    let mut shapes = Shapes::default();
    for op in module.op(outer).descendants() {
        let view = module.op(op);
        if !is_tosa(view) || view.is("tosa.yield") {
            continue;
        }
        let b = &mut Builder::before(module, op);
        if !shapes.evaluate(b, op) {
            let values = control::lower(b, op).map_or_else(|| lower(b, op, &shapes, assumptions), Ok)?;
            let pairs = values.into_iter().zip(results(b.module, op));
            let values: Vec<_> = pairs.map(|(new, old)| as_declared(b, op, new, b.ty(old))).collect::<Result<_>>()?;
            module.replace_op(op, &values);
        }
    }
    erase_unused(module, outer);
    module.op(outer).try_walk(&mut |op| if is_tosa(op) { Err(unsupported(op, "to kernels")) } else { Ok(()) })
}

/// The verifiers let some results have a shape that the op cannot give.
fn as_declared(b: &mut Builder<'_>, op: OpId, value: ValueId, declared: Type) -> Result<ValueId> {
    let computed = b.ty(value);
    let shapes = computed.ranked_shape().zip(declared.ranked_shape());
    if computed.element() != declared.element() || shapes.is_some_and(|(x, y)| !compatible_shapes(x, y)) {
        return Err(b.module.op(op).error(format_args!("computes '{computed}', but its result is '{declared}'")));
    }
    Ok(build::cast(b, value, declared))
}

/// A tosa op that computes tensors.
struct Site<'a> {
    op: OpId,
    /// Without `tosa.`.
    name: &'static str,
    /// Each with a rank, even where the op's own operand has none.
    operands: Vec<ValueId>,
    /// The type of the first result.
    ty: Type,
    assumptions: Option<&'a Assumptions>,
}

impl Site<'_> {
    fn int(&self, b: &Builder<'_>, name: &str) -> i64 {
        b.module.op(self.op).int_attr(name).unwrap_or(0)
    }

    fn ints(&self, b: &Builder<'_>, name: &str) -> Vec<i64> {
        b.module.op(self.op).ints_attr(name)
    }

    /// Whether the enum attribute is this case.
    fn is(&self, b: &Builder<'_>, name: &str, case: &str) -> bool {
        b.module.op(self.op).enum_attr(name) == Some(case)
    }

    fn ignores_nan(&self, b: &Builder<'_>) -> bool {
        self.is(b, "nan_mode", "IGNORE")
    }

    fn element(&self) -> Type {
        self.ty.element()
    }

    /// A size of the result: the written one if it is static, and otherwise `computed`.
    fn size_or(&self, dim: usize, computed: Index) -> Index {
        self.ty.shape().get(dim).filter(|&&size| size != DYNAMIC).map_or(computed, |&size| size.into())
    }
}

/// An unranked result of an op that has been lowered is a cast of a ranked one.
fn with_rank(value: Value<'_>) -> Option<ValueId> {
    let mut origins = std::iter::successors(Some(value), |&value| Some(defined_by(value, "tensor.cast")?.operand(0)));
    origins.find(|value| !value.ty().is_tensor() || value.ty().has_rank()).map(Value::id)
}

/// The integers of a quantized constant may be written with another signedness than they have.
fn typed(values: &Attr, ty: Type) -> Attr {
    let other = values.as_dense().filter(|dense| dense.ty().element() != ty.element());
    other.map_or_else(|| values.clone(), |dense| Attr::dense(dense.reshaped(dense.ty().with_element(ty.element()))))
}

fn lower(b: &mut Builder<'_>, op: OpId, shapes: &Shapes, assumptions: Option<&Assumptions>) -> Result<Vec<ValueId>> {
    let view = b.module.op(op);
    let types = view.operands().types().chain(view.results().types());
    if let Some(ty) = types.filter(|ty| ty.is_tensor()).find(|ty| !ty.element().is_scalar()) {
        return Err(unsupported(view, format_args!("on elements of type '{}'", ty.element())));
    }
    let operands: Option<_> = view.operands().iter().map(with_rank).collect();
    let operands = operands.ok_or_else(|| unsupported(view, "on a tensor of unknown rank"))?;
    let ty = view.results().types().next().ok_or_else(|| unsupported(view, "to kernels"))?;
    let site = &Site { op, name: &view.name()["tosa.".len()..], operands, ty, assumptions };
    let value = match site.name {
        "const" => view.attr("values").map(|values| typed(values, ty)).map(|values| build::constant(b, values)),
        "fft2d" | "rfft2d" => return Ok(fourier::lower(b, site)),
        "resize" => resize::lower(b, site, shapes),
        _ => layout::lower(b, site, shapes)
            .or_else(|| reductions::lower(b, site))
            .or_else(|| windows::lower(b, site))
            .or_else(|| pointwise::lower(b, site)),
    };
    value.map(|value| vec![value]).ok_or_else(|| unsupported(b.module.op(op), "to kernels"))
}
