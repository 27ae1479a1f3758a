//! Putting its parts in the place of each sparse value, in functions, calls, loops and branches.
//!
//! A type that the module inserts into has three more parts: the coordinates, values and count of the insertions that
//! no `sparse_tensor.load` has packed yet.

use rilm_dialects::shared::function::signature;
use rilm_ir::{Attr, BlockId, Builder, DYNAMIC, InsertPoint, Module, Op, OpId, Result, Type, Value, ValueId};
use rustc_hash::FxHashSet;

use super::copy::for_each_listed;
use super::emit::{self, compare};
use super::entries::{Packer, Repeats};
use super::storage::{CAST, Layout, Storage, check_formats, is_sparse, split};
use super::touches_sparse;
use crate::build::{self, Index, Slice};
use crate::rewrite::{defined_by, erase_unused, find_ops, operands, replace_ops, results, unsupported};

/// Whether the op is left for [`flatten`].
pub(crate) fn handles(op: Op<'_>) -> bool {
    const OPS: &[&str] = &[
        "cf.br",
        "cf.cond_br",
        "func.call",
        "func.return",
        "scf.condition",
        "scf.execute_region",
        "scf.for",
        "scf.if",
        "scf.index_switch",
        "scf.while",
        "scf.yield",
        "sparse_tensor.load",
        "sparse_tensor.yield",
        "tensor.insert",
        "util.optimization_barrier",
        CAST,
    ];
    OPS.contains(&op.name())
}

pub(crate) fn flatten(module: &mut Module) -> Result {
    let insertions = find_ops(module, |op| op.is("tensor.insert") && touches_sparse(op));
    let parts = Parts { open: insertions.iter().map(|&op| module.op(op).result(0).ty()).collect() };
    replace_ops(
        module,
        |op| touches_sparse(op) && !op.is(CAST),
        |b, op| {
            check_formats(b.module.op(op))?;
            let operands = operands(b.module, op);
            Ok(Some(match b.module.op(op).name() {
                "tensor.insert" => vec![parts.insert(b, &operands)],
                "sparse_tensor.load" => vec![parts.load(b, operands[0])],
                _ => parts.rebuild(b, op),
            }))
        },
    )?;
    find_ops(module, |op| op.regions().len() > 0).into_iter().for_each(|op| parts.expand_regions(module, op));
    replace_ops(module, |op| op.is(CAST) && op.operands().types().any(is_sparse), |b, op| resolve(b, op).map(Some))?;
    find_ops(module, |op| op.is(CAST) && touches_sparse(op)).into_iter().for_each(|op| module.erase(op));
    find_ops(module, |op| op.is("bufferization.to_buffer")).into_iter().for_each(|op| read_in_place(module, op));
    let root = module.root().id();
    erase_unused(module, root);
    Ok(())
}

struct Parts {
    /// The types that have insertions.
    open: FxHashSet<Type>,
}

fn pending_types(ty: Type) -> [Type; 3] {
    [Type::tensor(&[DYNAMIC], Type::index()), Type::tensor(&[DYNAMIC], ty.element()), Type::index()]
}

impl Parts {
    fn types(&self, ty: Type) -> Vec<Type> {
        if !is_sparse(ty) {
            return vec![ty];
        }
        let mut types = Layout::of(ty).part_types();
        types.extend(self.open.contains(&ty).then(|| pending_types(ty)).into_iter().flatten());
        types
    }

    fn all_types(&self, types: &[Type]) -> Vec<Type> {
        types.iter().flat_map(|&ty| self.types(ty)).collect()
    }

    fn split(&self, b: &mut Builder<'_>, value: ValueId) -> Vec<ValueId> {
        let ty = b.ty(value);
        if is_sparse(ty) { split(b, value, &self.types(ty)) } else { vec![value] }
    }

    /// A value of each type, from the parts of all.
    fn join(&self, b: &mut Builder<'_>, types: &[Type], mut parts: &[ValueId]) -> Vec<ValueId> {
        let one = |&ty: &Type| {
            let own;
            (own, parts) = parts.split_at(self.types(ty).len());
            if is_sparse(ty) { b.value(CAST, own, ty) } else { own[0] }
        };
        types.iter().map(one).collect()
    }

    fn rebuild(&self, b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
        let view = b.module.op(op);
        let (def, attrs, types) = (view.def(), view.attrs().to_vec(), view.results().types().collect::<Vec<_>>());
        let groups: Vec<_> =
            (0..def.spec.operands.len()).map(|group| view.operand_group(group).ids().to_vec()).collect();
        let successors: Vec<_> = view.successors().map(|block| block.id()).collect();
        let regions: Vec<_> = view.regions().map(|region| region.id()).collect();
        let regions: Vec<_> = regions.into_iter().map(|region| b.module.take_region(region)).collect();
        let groups: Vec<Vec<_>> =
            groups.iter().map(|group| group.iter().flat_map(|&value| self.split(b, value)).collect()).collect();
        let mut new = b.op_of(def).attrs(attrs).results(&self.all_types(&types));
        new = groups.iter().fold(new, |new, group| new.operands(group));
        new = regions.into_iter().fold(new, |new, region| new.region(region));
        let new = successors.into_iter().fold(new, |new, block| new.successor(block)).insert();
        let parts = results(b.module, new);
        self.join(b, &types, &parts)
    }

    fn expand_regions(&self, module: &mut Module, op: OpId) {
        let view = module.op(op);
        let blocks = view.regions().flat_map(|region| region.blocks());
        let blocks: Vec<_> = blocks.filter(|block| block.args().types().any(is_sparse)).map(|it| it.id()).collect();
        if let Some((inputs, results)) = signature(view) {
            let signature = Type::function(self.all_types(inputs), self.all_types(results));
            module.set_attr(op, "function_type", Attr::of_type(signature));
            for (name, types) in [("arg_attrs", inputs), ("res_attrs", results)] {
                if types.iter().copied().any(is_sparse) {
                    module.set_attr(op, name, None::<Attr>);
                }
            }
        }
        blocks.into_iter().for_each(|block| self.expand_arguments(module, op, block));
    }

    fn expand_arguments(&self, module: &mut Module, op: OpId, block: BlockId) {
        let view = module.block(block);
        let (old, types) = (view.args().ids().to_vec(), view.args().types().collect::<Vec<_>>());
        let start = view.first().map_or(InsertPoint::End(block), |first| InsertPoint::Before(first.id()));
        let parts: Vec<_> = self.all_types(&types).into_iter().map(|ty| module.add_argument(block, ty)).collect();
        let new = self.join(&mut Builder::new(module, start, op), &types, &parts);
        for (old, new) in old.into_iter().zip(new) {
            module.replace_all_uses(old, new);
            module.remove_argument(block, 0);
        }
    }

    fn insert(&self, b: &mut Builder<'_>, operands: &[ValueId]) -> ValueId {
        let (value, ty, indices) = (operands[0], b.ty(operands[1]), &operands[2..]);
        let mut parts = self.split(b, operands[1]);
        let sizes = Storage::from_parts(Layout::of(ty), &parts).sizes;
        let fit: Vec<_> = indices.iter().zip(sizes).map(|(&index, size)| compare(b, "ult", index, size)).collect();
        let fits = emit::all(b, &fit);
        build::assert(b, fits, "the inserted entry is outside the tensor");
        let pending = parts.split_off(parts.len() - 3);
        let (count, rank, capacity) = (pending[2], indices.len() as i64, build::dim(b, pending[1], 0));
        let is_full = compare(b, "eq", count, capacity);
        let mut arrays = emit::update_if(b, Some(is_full), &pending[..2], |b| {
            let capacity = build::mul_add(b, count, 2, 16);
            let grow = |(array, width): (ValueId, i64)| {
                let (length, window) = (build::mul(b, capacity, width), Slice::leading(&build::dims(b, array)));
                let larger = build::empty(b, &[length], b.ty(array).element());
                build::insert_slice(b, array, larger, window.lists())
            };
            [(pending[0], rank), (pending[1], 1)].map(grow).to_vec()
        });
        for (dim, &index) in (0i64..).zip(indices) {
            let at = build::mul_add(b, count, rank, dim);
            let at = build::index(b, at);
            arrays[0] = build::insert(b, index, arrays[0], &[at]);
        }
        parts.extend([arrays[0], build::insert(b, value, arrays[1], &[count]), emit::next(b, count)]);
        b.value(CAST, &parts, ty)
    }

    fn load(&self, b: &mut Builder<'_>, tensor: ValueId) -> ValueId {
        let ty = b.ty(tensor);
        if !self.open.contains(&ty) {
            return tensor;
        }
        let parts = self.split(b, tensor);
        let (storage, pending) = (Storage::from_parts(Layout::of(ty), &parts), &parts[parts.len() - 3..]);
        let packer = Packer::new(ty, &storage.sizes);
        let mut push =
            |b: &mut Builder<'_>, at: &[Index], value: ValueId, list: &[ValueId]| packer.push(b, list, at, value);
        let list = packer.start(b);
        let list = storage.for_each(b, &list, &mut push);
        let list = for_each_listed(b, ([pending[0], pending[1]], pending[2].into(), ty.rank()), &list, &mut push);
        packer.finish(b, &list, Repeats::Replace)
    }
}

/// The parts that a cast takes out of a sparse value, which by now another cast has put together.
fn resolve(b: &mut Builder<'_>, op: OpId) -> Result<Vec<ValueId>> {
    let view = b.module.op(op);
    let wanted: Vec<_> = view.results().types().collect();
    let joined = defined_by(view.operand(0), CAST).map(Op::operands);
    let joined = joined.filter(|parts| parts.types().zip(&wanted).all(|(found, &wanted)| found == wanted));
    let mut parts = joined.ok_or_else(|| unsupported(view, "on a sparse tensor"))?.ids().to_vec();
    parts.truncate(wanted.len());
    for &ty in &wanted[parts.len()..] {
        let none = build::index(b, 0);
        parts.push(if ty.is_tensor() { build::empty(b, &[none.into()], ty.element()) } else { none });
    }
    Ok(parts)
}

/// Whether all uses are reads that do not depend on the memref's size.
pub(crate) fn is_only_read(memref: Value<'_>) -> bool {
    let in_bounds = Attr::array([Attr::bool(true)]);
    let is_read = |op: Op<'_>| op.is("vector.transfer_read") && op.attr("in_bounds") == Some(&in_bounds);
    memref.users().all(|user| user.is("memref.load") || is_read(user))
}

/// Reads from the tensor itself where a memref is made of it only to be read, which spares the copy.
fn read_in_place(module: &mut Module, op: OpId) {
    let (tensor, memref) = (module.op(op).operand(0).id(), module.op(op).result(0));
    if !is_only_read(memref) {
        return;
    }
    let (memref, loads) = (memref.id(), memref.users().filter(|user| user.is("memref.load")).map(Op::id));
    for load in loads.collect::<Vec<_>>() {
        let indices = operands(module, load).split_off(1);
        let element = build::load(&mut Builder::before(module, load), tensor, &indices);
        module.replace_op(load, &[element]);
    }
    module.replace_all_uses(memref, tensor);
    module.erase(op);
}
