//! A structured op, taken apart to be put together differently.

use rilm_dialects::linalg::{IteratorType, Structured};
use rilm_ir::{AffineExpr, AffineMap, BlockId, Builder, DYNAMIC, Module, Op, OpId, ValueId, ValueMap};

use crate::build::{self, Index};
use crate::rewrite::{defined_by, erase_unused, results};

/// An operand, and the map from the loops to its subscripts.
pub(crate) type Access = (ValueId, AffineMap);

#[derive(Clone)]
pub(crate) struct Kernel {
    pub op: OpId,
    pub inputs: Vec<Access>,
    pub outputs: Vec<Access>,
    pub reductions: Vec<bool>,
    pub body: BlockId,
}

impl Kernel {
    pub(crate) fn of(op: Op<'_>) -> Kernel {
        let structured = Structured::of(op).expect("a structured op");
        let mut inputs: Vec<_> = op.operands().ids().iter().copied().zip(structured.indexing_maps()).collect();
        let outputs = inputs.split_off(structured.inputs().len());
        let reductions = structured.iterator_types().into_iter().map(|kind| kind == IteratorType::Reduction).collect();
        Kernel { op: op.id(), inputs, outputs, reductions, body: structured.body().expect("it has a region").id() }
    }

    /// A `linalg.generic` whose shaped operands are all dense tensors.
    pub(crate) fn is_on_tensors(op: Op<'_>) -> bool {
        op.is("linalg.generic")
            && !op.results().is_empty()
            && op.operands().types().all(|ty| !ty.is_memref() && !ty.is_vector() && ty.encoding().is_none())
    }

    pub(crate) fn loops(&self) -> usize {
        self.reductions.len()
    }

    /// The inputs and then the outputs.
    pub(crate) fn accesses(&self) -> impl Iterator<Item = &Access> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    /// Whether each point of the loops writes one element of each output, and each element is written.
    pub(crate) fn is_elementwise(&self) -> bool {
        !self.reductions.contains(&true) && self.outputs.iter().all(|(_, map)| map.is_permutation())
    }

    /// Whether the body uses the element of this operand.
    pub(crate) fn reads(&self, module: &Module, operand: usize) -> bool {
        !module.block(self.body).arg(operand).is_unused()
    }

    /// Whether it is elementwise, and its outputs only give their shapes.
    pub(crate) fn defines_every_element(&self, module: &Module) -> bool {
        let is_blank = |(output, (init, _)): (usize, &Access)| {
            defined_by(module.value(*init), "tensor.empty").is_some() && !self.reads(module, self.inputs.len() + output)
        };
        self.is_elementwise() && self.outputs.iter().enumerate().all(is_blank)
    }

    pub(crate) fn yielded<'m>(&self, module: &'m Module) -> &'m [ValueId] {
        module.block(self.body).last().expect("a terminator").operands().ids()
    }

    /// Each operand and dimension whose size is that of the loop.
    pub(crate) fn sources(&self, dim: usize) -> impl Iterator<Item = (ValueId, usize)> {
        self.accesses().flat_map(move |(value, map)| {
            let positions = (0..map.results.len()).filter(move |&position| map.results[position].as_dim() == Some(dim));
            positions.map(move |position| (*value, position))
        })
    }

    /// The size of each loop, or [`DYNAMIC`].
    pub(crate) fn ranges(&self, module: &Module) -> Vec<i64> {
        let size = |(value, position): (ValueId, usize)| module.ty(value).shape()[position];
        (0..self.loops()).map(|dim| self.sources(dim).map(size).max().unwrap_or(DYNAMIC)).collect()
    }

    pub(crate) fn loop_sizes(&self, b: &mut Builder<'_>) -> Vec<Index> {
        let ranges = self.ranges(b.module);
        let size = |(dim, range): (usize, i64)| match self.sources(dim).last() {
            Some((value, position)) if range == DYNAMIC => build::dim(b, value, position),
            _ => Index::Const(range),
        };
        ranges.into_iter().enumerate().map(size).collect()
    }

    /// Copies the body into another kernel's, and returns what it yields. `index` gives the index of each old loop.
    pub(crate) fn inline_body(
        &self,
        b: &mut Builder<'_>,
        elements: &[ValueId],
        mut index: impl FnMut(&mut Builder<'_>, usize) -> Index,
    ) -> Vec<ValueId> {
        let block = b.module.block(self.body);
        let mut map: ValueMap = block.args().ids().iter().copied().zip(elements.iter().copied()).collect();
        let ops: Vec<_> = block.ops().filter(|op| !op.is("linalg.yield")).map(Op::id).collect();
        for op in ops {
            let view = b.module.op(op);
            if view.is("linalg.index") {
                let (old, new) = (view.result(0).id(), view.int_attr("dim").unwrap_or(0));
                let new = index(b, new as usize);
                map.insert(old, build::index(b, new));
            } else {
                b.clone_op(op, &mut map);
            }
        }
        self.yielded(b.module).iter().map(|value| *map.get(value).unwrap_or(value)).collect()
    }

    /// [`Kernel::inline_body`], where `loops` gives the old indices in terms of the new ones.
    pub(crate) fn inline_at(&self, b: &mut Builder<'_>, elements: &[ValueId], loops: &AffineMap) -> Vec<ValueId> {
        self.inline_body(b, elements, |b, dim| {
            let expr: &AffineExpr = &loops.results[dim];
            let index = |dim| if expr.uses_dim(dim) { build::loop_index(b, dim).into() } else { Index::Const(0) };
            let indices: Vec<_> = (0..loops.dims).map(index).collect();
            build::affine(b, expr, &indices, &[])
        })
    }

    /// A generic without dead code, and its results.
    pub(crate) fn build(
        b: &mut Builder<'_>,
        inputs: &[Access],
        outputs: &[Access],
        reductions: &[bool],
        body: impl FnOnce(&mut Builder<'_>, &[ValueId]) -> Vec<ValueId>,
    ) -> (OpId, Vec<ValueId>) {
        let op = build::generic(b, inputs, outputs, reductions, body);
        erase_unused(b.module, op);
        (op, results(b.module, op))
    }
}
