//! Assertions that dynamic sizes fit, so that sizes which disagree stop the program before it goes out of bounds.

use rilm_dialects::shaped::reassociation;
use rilm_ir::{AffineExpr, BlockId, Builder, DYNAMIC, Module, Op, OpId, Result, Type, ValueId};
use rustc_hash::FxHashSet;

use crate::build::{self, Index, Slice};
use crate::linalg::{Kernel, Linear};
use crate::rewrite::{erase_unused, find_ops, operands};
use crate::size::Size;

/// Guards kernels, casts, slices and reshapes with `cf.assert`, wherever the text does not show that the sizes fit.
pub(crate) fn check_dynamic_sizes(module: &mut Module) -> Result {
    let mut checks = Checks::default();
    let involves_run_time = |op: Op<'_>| {
        let mut types = op.operands().types().chain(op.results().types());
        matches!(op.def().dialect(), "linalg" | "linalg_ext" | "tensor" | "bufferization")
            && types.any(|ty| ty.is_index() || (ty.is_shaped() && !ty.has_static_shape()))
    };
    for op in find_ops(module, involves_run_time) {
        checks.block = module.op(op).block().map(|block| block.id());
        checks.guard(&mut Builder::before(module, op), op);
    }
    erase_unused(module, module.root().id());
    Ok(())
}

#[derive(Default)]
struct Checks {
    block: Option<BlockId>,
    equal: FxHashSet<(Option<BlockId>, Size, Size)>,
    /// The size of a dimension, and the offset, size and stride of a slice of it.
    inside: FxHashSet<(Option<BlockId>, Size, [Index; 3])>,
}

impl Checks {
    fn guard(&mut self, b: &mut Builder<'_>, op: OpId) {
        let (view, operands) = (b.module.op(op), operands(b.module, op));
        match view.name() {
            "linalg.generic" => self.kernel(b, &Kernel::of(b.module.op(op))),
            "linalg_ext.reverse" | "bufferization.materialize_in_destination" => {
                let sizes = build::dims(b, operands[1]);
                self.has_sizes(b, operands[0], sizes);
            }
            "tensor.empty" => operands.into_iter().for_each(|size| not_negative(b, size.into())),
            "tensor.cast" => {
                let target = view.result(0).ty();
                self.cast(b, operands[0], target);
            }
            "tensor.extract_slice" => {
                let slice = Slice::of(view);
                self.within(b, &slice, operands[0]);
            }
            "tensor.insert_slice" => {
                let slice = Slice::of(view);
                let dropped = slice.dropped_for(b.ty(operands[0]));
                let kept = (0..slice.sizes.len()).filter(|dim| !dropped.contains(dim));
                self.has_sizes(b, operands[0], kept.map(|dim| slice.sizes[dim]).collect());
                self.within(b, &slice, operands[1]);
            }
            "tensor.expand_shape" => {
                let (groups, result) = (reassociation(view), view.result(0).id());
                let sizes = build::dims(b, result);
                let products = groups.into_iter().map(|group| build::product(b, &sizes[group])).collect();
                self.has_sizes(b, operands[0], products);
            }
            _ => {}
        }
    }

    fn cast(&mut self, b: &mut Builder<'_>, mut source: ValueId, target: Type) {
        if !b.ty(source).has_rank() && target.has_rank() {
            let (rank, wanted) = (b.value("tensor.rank", &[source], Type::index()), target.rank());
            require(b, "eq", rank.into(), (wanted as i64).into(), &format!("the tensor must have rank {wanted}"));
            source = build::cast(b, source, target.with_shape(&vec![DYNAMIC; wanted]));
        }
        for (dim, &size) in target.shape().iter().enumerate().filter(|(_, size)| **size != DYNAMIC) {
            let found = build::dim(b, source, dim);
            self.same(b, found, size.into());
        }
    }

    fn has_sizes(&mut self, b: &mut Builder<'_>, value: ValueId, sizes: Vec<Index>) {
        for (found, wanted) in build::dims(b, value).into_iter().zip(sizes) {
            self.same(b, found, wanted);
        }
    }

    fn same(&mut self, b: &mut Builder<'_>, found: Index, wanted: Index) {
        let (x, y) = (Size::of(b.module, found), Size::of(b.module, wanted));
        if x != y && !self.equal.contains(&(self.block, y, x)) && self.equal.insert((self.block, x, y)) {
            let message = match (x.describe(b.module), y.describe(b.module)) {
                (Some(x), Some(y)) => format!("{x} must equal {y}"),
                (Some(known), None) | (None, Some(known)) => format!("a size must equal {known}"),
                (None, None) => "the sizes of the operands disagree".to_owned(),
            };
            require(b, "eq", found, wanted, &message);
        }
    }

    fn within(&mut self, b: &mut Builder<'_>, slice: &Slice, whole: ValueId) {
        for (dim, size) in build::dims(b, whole).into_iter().enumerate() {
            let (offset, count, stride) = (slice.offsets[dim], slice.sizes[dim], slice.strides[dim]);
            let whole = Size::of(b.module, size);
            let is_all = (offset, stride) == (0.into(), 1.into()) && Size::of(b.module, count) == whole;
            if is_all || !self.inside.insert((self.block, whole, [offset, count, stride])) {
                continue;
            }
            not_negative(b, count);
            let steps = build::sub(b, count, 1);
            let span = build::mul(b, steps, stride);
            let last = build::add(b, offset, span);
            let ends = if last == offset { &[offset][..] } else { &[offset, last] };
            in_bounds(b, ends, size, &[count], &format!("the slice is out of bounds along dimension {dim}"));
        }
    }

    fn kernel(&mut self, b: &mut Builder<'_>, kernel: &Kernel) {
        let sizes = kernel.loop_sizes(b);
        for (value, map) in kernel.accesses() {
            for (dim, subscript) in map.results.iter().enumerate() {
                let size = build::dim(b, *value, dim);
                match subscript.as_dim() {
                    Some(position) => self.same(b, size, sizes[position]),
                    None => subscript_fits(b, subscript, &sizes, size),
                }
            }
        }
    }
}

/// `None` where it is known to hold.
fn compare(b: &mut Builder<'_>, predicate: &str, x: Index, y: Index) -> Option<ValueId> {
    let known = |index| Size::of(b.module, index);
    let holds = match (predicate, known(x), known(y)) {
        ("eq" | "sle", x, y) if x == y => true,
        (_, x, y) => x.as_const().zip(y.as_const()).is_some_and(|(x, y)| predicate != "eq" && (0..y).contains(&x)),
    };
    (!holds).then(|| {
        let (x, y) = (build::index(b, x), build::index(b, y));
        build::cmpi(b, predicate, x, y)
    })
}

fn require(b: &mut Builder<'_>, predicate: &str, x: Index, y: Index, message: &str) {
    if let Some(holds) = compare(b, predicate, x, y) {
        build::assert(b, holds, message);
    }
}

fn not_negative(b: &mut Builder<'_>, size: Index) {
    const DEPTH: usize = 4;
    if may_be_negative(b.module, size, DEPTH) {
        require(b, "sle", 0.into(), size, "a size must not be negative");
    }
}

/// Sums, products and choices of other sizes are not.
fn may_be_negative(module: &Module, size: Index, depth: usize) -> bool {
    let value = match Size::of(module, size) {
        Size::Dim(..) => return false,
        Size::Known(Index::Const(size)) => return size < 0,
        Size::Known(Index::Value(value)) => module.value(value),
    };
    let keeps_sign = |op: &Op<'_>| matches!(op.name(), "arith.addi" | "arith.muli" | "arith.divsi" | "arith.select");
    value.defining_op().filter(|op| depth > 0 && keeps_sign(op)).is_none_or(|op| {
        op.operands().iter().rev().take(2).any(|part| may_be_negative(module, part.id().into(), depth - 1))
    })
}

/// Requires that each of `positions` is in `0..size`, unless one of `counts` is zero.
fn in_bounds(b: &mut Builder<'_>, positions: &[Index], size: Index, counts: &[Index], message: &str) {
    let mut conditions = Vec::new();
    for &position in positions {
        // Without its sign, a negative position is larger than any size.
        conditions.extend(compare(b, "ult", position, size));
    }
    let Some(mut fits) = conditions.into_iter().reduce(|x, y| build::binary(b, "arith.andi", x, y)) else { return };
    for &count in counts {
        if count.as_const().is_none_or(|count| count == 0) {
            let Some(is_empty) = compare(b, "eq", count, 0.into()) else { return };
            fits = build::binary(b, "arith.ori", fits, is_empty);
        }
    }
    build::assert(b, fits, message);
}

fn subscript_fits(b: &mut Builder<'_>, subscript: &AffineExpr, loops: &[Index], size: Index) {
    let factors = Linear::of(subscript, loops.len()).map_or_else(|| vec![1; loops.len()], |linear| linear.factors);
    let extremes = [-1, 1].map(|direction| {
        let corner = |(&size, factor): (&Index, &i64)| match factor.signum() == direction {
            true => build::sub(b, size, 1),
            false => Index::Const(0),
        };
        let corner: Vec<_> = loops.iter().zip(&factors).map(corner).collect();
        build::affine(b, subscript, &corner, &[])
    });
    let operand = Size::of(b.module, size).describe(b.module).filter(|_| size.as_const().is_none());
    let message = format!("{} is too small for the op's loops", operand.as_deref().unwrap_or("an operand"));
    in_bounds(b, &extremes, size, loops, &message);
}
