//! From a structured op on sparse tensors to loops that visit only what is stored.

mod bands;
mod evaluate;
mod explain;
mod expression;
mod gather;
mod lanes;
mod lattice;
mod loops;
mod output;
mod plan;
mod sampling;

use indexmap::IndexSet;
use rilm_dialects::linalg::Structured;
use rilm_dialects::sparse_tensor::{Encoding, LevelFormat, LevelType};
use rilm_ir::{AffineMap, Builder, Flag, InsertPoint, Module, Op, OpId, Result, Type, TypeKind, ValueId};
use rustc_hash::FxHashMap;

use self::evaluate::Evaluator;
pub use self::explain::{Explanation, explain};
use self::expression::{Node, Rule};
use self::lattice::{Operands, members};
use self::loops::{DensePart, Inputs, Source};
use self::output::Output;
use self::plan::{Plan, Walk, is_blank, revisits};
use super::copy::{densify, densify_operand, densify_results};
use super::storage::{Storage, check_formats, is_sparse};
use super::{emit, touches_sparse};
use crate::build::{self, Index};
use crate::linalg::{Access, Kernel};
use crate::rewrite::{find_ops, replace_ops, unsupported};

/// The code grows with the square of a lattice. Operands that would make it larger than this are made dense.
const MOST_POINTS: usize = 16;
/// A lattice of more sparse operands than this is not even computed.
const MOST_SPARSE: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strategy {
    /// Compute a dense result as if no sparse operand had entries, and then again where one has.
    pub scatter: bool,
    /// Make the outermost loop an `scf.parallel` where its iterations write different elements.
    pub parallel: bool,
    /// Run the innermost loop on vectors where it is a sum, or writes a dense row.
    pub vectorize: bool,
}

fn is_sparse_kernel(op: Op<'_>) -> bool {
    let is_own = |inner: Op<'_>| inner.def().dialect() == "sparse_tensor" && inner.regions().len() > 0;
    op.def().dialect() == "linalg" && (touches_sparse(op) || op.children().any(is_own)) && Structured::of(op).is_some()
}

/// Rewrites each structured op that has a sparse operand.
pub(crate) fn sparsify(module: &mut Module, strategy: Strategy) -> Result {
    let scope = |&op: &OpId| module.op(op).ancestors().find(|around| around.has(Flag::IsolatedFromAbove)).map(Op::id);
    let functions: IndexSet<_> = find_ops(module, is_sparse_kernel).iter().filter_map(scope).collect();
    replace_ops(module, is_sparse_kernel, |b, op| Ok(sampling::fuse_sampled_sum(b, op)))?;
    replace_ops(module, is_sparse_kernel, |b, op| {
        check_formats(b.module.op(op))?;
        Ok(prepare(b, op)?.map(|plan| vec![lower(b, &plan, strategy)]))
    })?;
    functions.into_iter().for_each(|function| share_indices(module, function));
    emit::supply_nested_modules(module);
    Ok(())
}

/// Whether the kernel is one expression, whose points can be skipped and reordered.
fn is_expression(op: Op<'_>) -> bool {
    let is_harmless =
        |inner: Op<'_>| inner.is_pure() || inner.has(Flag::Terminator) || inner.def().dialect() == "arith";
    op.results().len() == 1
        && op.operands().len() <= Operands::BITS as usize
        && op.operands().types().all(|ty| !ty.is_shaped() || ty.is_ranked_tensor())
        && op.children().all(is_harmless)
}

/// Makes dense what is better or only possible so. `None` if that leaves a dense kernel.
fn prepare(b: &mut Builder<'_>, op: OpId) -> Result<Option<Plan>> {
    let has_semiring_op = b.module.op(op).children().any(|inner| inner.def().dialect() == "sparse_tensor");
    let types: Vec<_> = b.module.op(op).operands().types().collect();
    if !is_expression(b.module.op(op)) || types.iter().filter(|&&ty| is_sparse(ty)).count() > MOST_SPARSE {
        if has_semiring_op {
            let how =
                format!("with sparse_tensor ops beside effects, several results or over {MOST_SPARSE} sparse operands");
            return Err(unsupported(b.module.op(op), how));
        }
        densify(b, op);
        return Ok(None);
    }
    let (kernel, output) = (Kernel::of(b.module.op(op)), types.len() - 1);
    let (init, map) = &kernel.outputs[0];
    let is_fresh = b.module.value(*init).defining_op().is_some_and(is_blank) && map.is_projected_permutation();
    for (operand, &ty) in types.iter().enumerate().filter(|(_, ty)| is_sparse(**ty)) {
        let stores_all = Encoding::or_dense(ty).levels.iter().all(|level| !level.has_coordinates());
        if stores_all || (operand == output && revisits(&kernel) && !is_fresh) {
            densify_operand(b, op, operand);
            if operand == output {
                densify_results(b, op);
            }
        }
    }
    while is_sparse_kernel(b.module.op(op)) {
        let plan = Plan::of(b.module, Kernel::of(b.module.op(op)));
        let is_large = !has_semiring_op && plan.lattice(plan.sparse(), 0).points().len() > MOST_POINTS;
        match members(plan.sparse()).find(|_| is_large) {
            Some(operand) => densify_operand(b, op, operand),
            None => return Ok(Some(plan)),
        }
    }
    Ok(None)
}

fn lower(b: &mut Builder<'_>, plan: &Plan, strategy: Strategy) -> ValueId {
    let (init, output) = (plan.kernel.outputs[0].0, plan.output());
    let (ty, is_empty) = (b.ty(init), b.module.value(init).defining_op().is_some_and(is_blank));
    let absent = Operands::from(is_sparse(ty) && is_empty && !plan.accumulates) << output;
    let (sizes, result_sizes) = (loop_sizes(b, &plan.kernel), build::dims(b, init));
    if is_sparse(ty) && plan.lattice(0, absent).points().is_empty() {
        let dynamic: Vec<_> = result_sizes.iter().filter_map(|size| size.as_value()).collect();
        return b.value("tensor.empty", &dynamic, ty);
    }
    let sources: Vec<_> =
        plan.kernel.accesses().enumerate().map(|(operand, access)| source(b, plan, operand, access.0)).collect();
    let has_dense_part = !plan.accumulates && !plan.expression.has_semiring_op() && !plan.is_idle(plan.sparse());
    let scatters = strategy.scatter && has_dense_part && !is_sparse(ty) && !may_trap(b.module.op(plan.kernel.op));
    let dense_part = match scatters {
        true if strategy.vectorize && plan.has_vector_rows(b.module) => DensePart::ByRows,
        true => DensePart::Done,
        false => DensePart::Interleaved,
    };
    let identity = custom_identity(b, plan);
    let start = identity.unwrap_or_else(|| emit::zero(b, ty.element()));
    let loops = Inputs { plan, sizes: &sizes, sources: &sources, dense_part, strategy };
    if is_sparse(ty) {
        return gather::sparse_result(b, loops, absent, start);
    }
    let init = match () {
        () if dense_part == DensePart::Done => dense_pass(b, plan, &result_sizes),
        () if has_dense_part => build::empty(b, &result_sizes, ty.element()),
        () if plan.accumulates && identity.is_none() && !is_empty => init,
        () => build::fill(b, &result_sizes, start),
    };
    let buffer = emit::to_buffer(b, init, false);
    loops.writing(&Output::dense(plan, buffer)).emit(b, absent, None, &[]);
    emit::into_tensor(b, buffer)
}

/// Stops the program where the operands disagree.
fn loop_sizes(b: &mut Builder<'_>, kernel: &Kernel) -> Vec<Index> {
    let sizes = kernel.loop_sizes(b);
    for (dim, &size) in sizes.iter().enumerate() {
        for (value, position) in kernel.sources(dim) {
            let own = build::dim(b, value, position);
            emit::assert_equal(b, own, size, "the sizes of the operands do not agree");
        }
    }
    let last: Vec<_> = sizes.iter().map(|&size| build::sub(b, size, 1)).collect();
    for (value, map) in kernel.accesses() {
        for (position, subscript) in map.results.iter().enumerate().filter(|(_, it)| it.as_dim().is_none()) {
            let (reach, size) = (build::affine(b, subscript, &last, &[]), build::dim(b, *value, position));
            if reach.as_const().is_none() || size.as_const().is_none() {
                let fits = emit::compare(b, "slt", reach, size);
                build::assert(b, fits, "a subscript goes past the end of an operand");
            }
        }
    }
    sizes
}

fn source(b: &mut Builder<'_>, plan: &Plan, operand: usize, value: ValueId) -> Source {
    let is_read = plan.expression.reads(1 << operand)[plan.expression.root()];
    let is_accumulator = plan.accumulates && operand == plan.output();
    match &plan.walks[operand] {
        Some(walk) => {
            let value = if walk.is_copy { compressed_copy(b, value, walk) } else { value };
            Source::Sparse(Box::new(Storage::access(b, value)))
        }
        None if !is_read || is_accumulator || is_sparse(b.ty(value)) => Source::Unread,
        None => Source::Dense(emit::to_buffer(b, value, true)),
    }
}

fn compressed_copy(b: &mut Builder<'_>, tensor: ValueId, walk: &Walk) -> ValueId {
    let ty = b.ty(tensor);
    let encoding = Encoding {
        dim_to_level: AffineMap::projection(ty.rank(), walk.levels.iter().map(|&(dim, _)| dim)),
        ..Encoding::new(vec![LevelType::new(LevelFormat::Compressed); ty.rank()])
    };
    let encoding = Some(encoding.to_attr(b.module.catalog()));
    let ty = Type::new(TypeKind::Tensor { shape: ty.shape().to_vec(), element: ty.element(), encoding });
    b.value("sparse_tensor.convert", &[tensor], ty)
}

/// A division by an entry must not be tried with zero in its place.
fn may_trap(kernel: Op<'_>) -> bool {
    let divides = |op: Op<'_>| ["divs", "divu", "rems", "remu"].iter().any(|stem| op.name().contains(stem));
    kernel.children().any(|op| divides(op) || op.is("tensor.extract") || op.regions().len() > 0)
}

/// What a `sparse_tensor.reduce` starts from.
fn custom_identity(b: &mut Builder<'_>, plan: &Plan) -> Option<ValueId> {
    let expression = &plan.expression;
    let (_, _, children) = expression.op(expression.root()).filter(|op| op.1 == Rule::Reduce && plan.updates)?;
    let varies = expression.each(|node, varies: &[bool]| match node {
        Node::Op { children, .. } => children.iter().any(|&child| varies[child]),
        _ => matches!(node, Node::Operand(_) | Node::Index(_)),
    });
    let identity = Some(children[2]).filter(|&node| !varies[node] && revisits(&plan.kernel))?;
    Some(Evaluator::new(expression, 0, &|_, _| unreachable!("the identity has no leaves")).value(b, identity))
}

/// The result as it would be if no sparse operand had entries.
fn dense_pass(b: &mut Builder<'_>, plan: &Plan, sizes: &[Index]) -> ValueId {
    let (expression, (init, map)) = (&plan.expression, &plan.kernel.outputs[0]);
    let is_input = |operand: usize| plan.walks[operand].is_none() && expression.reads(1 << operand)[expression.root()];
    let inputs = plan.kernel.accesses().cloned().enumerate().filter(|(operand, _)| is_input(*operand));
    let (operands, inputs): (Vec<usize>, Vec<Access>) = inputs.unzip();
    let blank = build::empty(b, sizes, b.ty(*init).element());
    let (_, results) = Kernel::build(b, &inputs, &[(blank, map.clone())], &vec![false; map.dims], |b, elements| {
        let leaves = |b: &mut Builder<'_>, node: &Node| match *node {
            Node::Index(dim) => build::loop_index(b, dim),
            Node::Operand(operand) => elements[operands.partition_point(|&other| other < operand)],
            _ => unreachable!("the node is a leaf"),
        };
        vec![Evaluator::new(expression, plan.sparse(), &leaves).value(b, expression.root())]
    });
    results[0]
}

/// Leaves one of each index constant, at the start of the function.
fn share_indices(module: &mut Module, function: OpId) {
    let Some(entry) = module.op(function).body().filter(|_| module.op(function).is("func.func")).map(|it| it.id())
    else {
        return;
    };
    let mut shared = FxHashMap::default();
    for op in module.op(function).descendants() {
        let view = module.op(op);
        let is_own = view.ancestors().find(|around| around.has(Flag::IsolatedFromAbove)).map(Op::id) == Some(function);
        let result = view.results().first().filter(|it| is_own && view.is("arith.constant") && it.ty().is_index());
        let Some((result, value)) = result.and_then(|result| Some((result.id(), result.constant_int()?))) else {
            continue;
        };
        let kept = *shared.entry(value).or_insert(result);
        if kept == result {
            let first = module.block(entry).first().expect("a terminator at least").id();
            module.insert(InsertPoint::Before(first), op);
        } else {
            module.replace_op(op, &[kept]);
        }
    }
}
