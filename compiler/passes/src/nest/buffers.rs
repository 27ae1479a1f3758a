//! Where the elements of a memref lie, and which memrefs may overlap.

use rilm_ir::{Attr, AttrKind, Builder, Code, DYNAMIC, Module, Op, OpId, Result, Type, Value, ValueId};
use rilm_runtime::Tensor;

use super::extent::Extent;
use crate::build::{self, Index};

/// Ops whose result has the base pointer of their first operand.
const VIEWS: [&str; 7] = [
    "memref.cast",
    "memref.subview",
    "memref.reinterpret_cast",
    "memref.expand_shape",
    "memref.collapse_shape",
    "memref.transpose",
    "memref.extract_strided_metadata",
];

pub(crate) fn is_view(op: Op<'_>) -> bool {
    VIEWS.contains(&op.name())
}

/// The outermost ranked memref that this one is a view of. Offsets of all its views count from the same address.
pub(crate) fn root_of(memref: Value<'_>) -> Value<'_> {
    let source = memref.defining_op().filter(|&op| is_view(op)).map(|op| op.operand(0));
    source.filter(|source| source.ty().strides_and_offset().is_some()).map_or(memref, root_of)
}

fn is_fresh(root: Value<'_>) -> bool {
    root.defining_op().is_some_and(|op| op.is("memref.alloc") || op.is("memref.alloca"))
}

/// Whether the memory was there before the function was called.
fn is_inherited(root: Value<'_>) -> bool {
    let is_parameter =
        |block: rilm_ir::Block<'_>| block.is_entry() && block.parent_op().is_some_and(|op| op.is("func.func"));
    root.argument_of().is_some_and(is_parameter) || root.defining_op().is_some_and(|op| op.is("memref.get_global"))
}

pub(crate) fn may_overlap(module: &Module, a: ValueId, b: ValueId) -> bool {
    let is_apart = |fresh, other| is_fresh(fresh) && (is_fresh(other) || is_inherited(other));
    a == b || !(is_apart(module.value(a), module.value(b)) || is_apart(module.value(b), module.value(a)))
}

/// The `memref.global` that is this buffer, if it is constant.
pub(crate) fn constant_global(root: Value<'_>) -> Option<Op<'_>> {
    let op = root.defining_op().filter(|op| op.is("memref.get_global"))?;
    let global = op.lookup_symbol(op.attr("name")?)?;
    (global.attr("constant").is_some() && global.attr("initial_value")?.is_elements()).then_some(global)
}

/// The initial value of a `memref.global` that has one.
pub fn global_value(global: Op<'_>) -> Result<Tensor> {
    let value = global.attr("initial_value").cloned().unwrap_or_else(Attr::unit);
    let bytes = value.ty().and_then(|ty| rilm_runtime::byte_count(ty.element(), ty.shape()).ok());
    // Code reaches its data by signed offsets of 32 bits.
    if bytes > Some(i32::MAX as usize) {
        return Err(global.plain_error("this constant exceeds the limit of 2 GiB").with_code(Code::Limit));
    }
    Tensor::from_attr(global.module(), &value)
        .map_err(|error| global.plain_error(error.to_string()).with_code(Code::Unsupported))
}

/// The bytes that a `memref.global` starts with in every element, if it is a splat or has no values.
pub fn repeated_element(global: Op<'_>) -> Option<&[u8]> {
    match global.attr("initial_value")?.kind() {
        AttrKind::Unit => Some(&[0]),
        AttrKind::Dense(dense) if dense.is_splat() => Some(dense.bytes()),
        _ => None,
    }
}

/// The ops that use the memref or a view of it, other than to make a view or ask for a size.
pub(crate) fn users_of(memref: Value<'_>) -> Vec<OpId> {
    let users = memref.users().filter(|user| !user.is("memref.dim"));
    users.flat_map(|user| if is_view(user) { users_of(user.result(0)) } else { vec![user.id()] }).collect()
}

/// Sizes as values that are equal wherever it is plain that the sizes are.
#[derive(Default)]
pub(crate) struct Sizes(rustc_hash::FxHashMap<(ValueId, usize), Index>);

impl Sizes {
    /// What it makes at the builder serves for the rest of the block.
    pub(crate) fn of(&mut self, b: &mut Builder<'_>, memref: ValueId, dim: usize) -> Index {
        let ty = b.ty(memref);
        let made_by = b.module.value(memref).defining_op().filter(|_| ty.shape()[dim] == DYNAMIC);
        let size = match made_by {
            Some(op) if op.is("memref.cast") && op.operand(0).ty().has_rank() => {
                return self.of(b, op.operand(0).id(), dim);
            }
            Some(op) if is_fresh(op.result(0)) => {
                op.operand(ty.shape()[..dim].iter().filter(|&&size| size == DYNAMIC).count())
            }
            _ => return *self.0.entry((memref, dim)).or_insert_with(|| build::dim(b, memref, dim)),
        };
        let asked = size.defining_op().filter(|op| op.is("memref.dim"));
        let asked = asked.and_then(|op| Some((op.operand(0), usize::try_from(op.operand(1).constant_int()?).ok()?)));
        match asked.filter(|(source, dim)| *dim < source.ty().rank()) {
            Some((source, dim)) => self.of(b, source.id(), dim),
            None => Index::Value(size.id()).folded(b.module),
        }
    }
}

/// The offset and strides of a strided memref whose sizes are given.
pub(crate) fn layout(b: &mut Builder<'_>, memref: ValueId, sizes: &[Extent]) -> (Index, Vec<Extent>) {
    let (ty, cast) = (b.ty(memref), b.module.value(memref).defining_op().filter(|op| op.is("memref.cast")));
    if ty.layout().is_none() {
        return (Index::Const(0), (0..sizes.len()).map(|dim| Extent::product(&sizes[dim + 1..])).collect());
    }
    if let Some(source) =
        cast.map(|cast| cast.operand(0)).filter(|source| source.ty().has_rank() && source.ty().layout().is_none())
    {
        return layout(b, source.id(), sizes);
    }
    let (strides, offset) = ty.strides_and_offset().expect("a strided memref");
    let mut types = vec![Type::index(); 2 + 2 * ty.rank()];
    types[0] = ty.with_shape(&[]);
    let mut metadata = None;
    let mut field = |known: i64, position: usize| {
        if known != DYNAMIC {
            return Index::Const(known);
        }
        let op = *metadata
            .get_or_insert_with(|| b.op("memref.extract_strided_metadata").operand(memref).results(&types).insert());
        Index::Value(b.module.op(op).result(position).id())
    };
    (field(offset, 1), strides.into_iter().zip(2 + ty.rank()..).map(|(stride, at)| field(stride, at).into()).collect())
}

/// All of a buffer, from its base pointer, as a `memref<?xT>`.
pub(crate) fn flatten(b: &mut Builder<'_>, root: ValueId) -> ValueId {
    let (ty, sizes) = (b.ty(root), build::dims(b, root));
    let extents: Vec<Extent> = sizes.iter().map(|&size| size.into()).collect();
    let mut length = Extent::product(&extents).emit(b);
    if ty.layout().is_some() {
        let (offset, strides) = layout(b, root, &extents);
        length = build::add(b, offset, 1);
        for (size, stride) in sizes.into_iter().zip(strides) {
            let (last, stride) = (build::sub(b, size, 1), stride.emit(b));
            let reach = build::mul(b, last, stride);
            let forward = build::max(b, reach, 0);
            length = build::add(b, length, forward);
        }
    }
    let length = build::index(b, length);
    b.op("memref.reinterpret_cast")
        .operand(root)
        .operands(&[])
        .operand(length)
        .operands(&[])
        .attr("static_offsets", Attr::i64_array([0]))
        .attr("static_sizes", Attr::i64_array([DYNAMIC]))
        .attr("static_strides", Attr::i64_array([1]))
        .value(ty.with_shape(&[DYNAMIC]))
}
