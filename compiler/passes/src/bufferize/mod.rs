//! From tensors to memrefs, in one pass over each block.
//!
//! Each tensor is a view of a buffer. A block owns the buffers that it allocates, that its ops return, and that its
//! arguments bring, except a function's; it only borrows the others. It may write to an owned buffer that no later op
//! reads, and it frees the buffer after its last use, unless it hands it on to a loop, a branch or its caller. A buffer
//! that has to be handed on but is borrowed, or still needed, is copied. So ownership is always known statically.

mod branches;
mod control;
mod globals;
mod kernels;
mod memory_ops;
mod prepare;
mod scope;
mod tensor_ops;
mod unchanged;

use rilm_ir::{BlockId, Builder, Flag, Module, Op, OpId, Result, Type, ValueId};
use rustc_hash::FxHashMap;

use self::globals::Globals;
use self::scope::Scope;
use crate::build;
use crate::rewrite::{defined_by, erase_unused, unsupported};

/// Replaces every tensor by a memref. A function reads its tensor arguments from memrefs with the identity layout, and
/// returns new ones that its caller frees.
pub(crate) fn bufferize(module: &mut Module) -> Result {
    prepare::prepare(module)?;
    let (root, mut bufferizer) = (module.root().id(), Bufferizer::default());
    bufferizer.convert_regions(module, root, &[])?;
    bufferizer.replaced.into_iter().rev().for_each(|op| module.erase(op));
    unchanged::drop_unchanged(module);
    erase_unused(module, root);
    Ok(())
}

#[derive(Clone, Copy)]
struct Buffer {
    /// Has the tensor's shape. It has the identity layout only if it is all of `root`.
    view: ValueId,
    root: ValueId,
}

impl Buffer {
    fn whole(memref: ValueId) -> Buffer {
        Buffer { view: memref, root: memref }
    }
}

#[derive(Default)]
struct Bufferizer {
    /// A `tensor.empty` has no entry: each of its uses gets a new buffer.
    buffers: FxHashMap<ValueId, Buffer>,
    scope: Scope,
    globals: Globals,
    /// Ops on tensors that have their counterparts. They stay until their users have been converted too.
    replaced: Vec<OpId>,
    /// The buffer of the next op, a `tensor.insert_slice` whose source has been computed in place.
    already_inserted: Option<Buffer>,
}

/// The type that stands for this one at the boundary of a function or a block.
fn buffer_type(ty: Type) -> Type {
    if let Some((inputs, results)) = ty.signature() {
        let convert = |types: &[Type]| types.iter().map(|&ty| buffer_type(ty)).collect::<Vec<_>>();
        return Type::function(convert(inputs), convert(results));
    }
    match ty.ranked_shape() {
        _ if !ty.is_tensor() => ty,
        Some(shape) => Type::memref(shape, ty.element()),
        None => Type::unranked_memref(ty.element(), None),
    }
}

fn is_blank(module: &Module, tensor: ValueId) -> bool {
    defined_by(module.value(tensor), "tensor.empty").is_some()
}

impl Bufferizer {
    /// Results and block arguments change their types in place, so the type alone does not tell.
    fn is_tensor(&self, module: &Module, value: ValueId) -> bool {
        module.ty(value).is_tensor() || self.buffers.contains_key(&value)
    }

    /// Calls `visit` for each use of a tensor by the op or inside it.
    fn each_use(&self, op: Op<'_>, mut visit: impl FnMut(ValueId)) {
        op.walk(&mut |inner| {
            let operands = inner.operands().ids().iter().copied();
            operands.filter(|&value| self.is_tensor(op.module(), value)).for_each(&mut visit);
        });
    }

    /// The uses, by the op or inside it, of tensors that live in this buffer.
    fn uses_of_root(&self, op: Op<'_>, root: ValueId) -> Vec<ValueId> {
        let mut uses = Vec::new();
        self.each_use(op, |tensor| uses.extend(self.buffers.get(&tensor).filter(|it| it.root == root).map(|_| tensor)));
        uses
    }

    /// `inherited` are the buffers of the enclosing block that this one takes over.
    fn convert_block(&mut self, module: &mut Module, block: BlockId, inherited: &[ValueId]) -> Result {
        let view = module.block(block);
        let ops: Vec<_> = view.ops().map(Op::id).collect();
        let mut scope = Scope::default();
        inherited.iter().for_each(|&root| scope.own(root));
        for (position, &op) in (1..).zip(&ops) {
            self.each_use(module.op(op), |tensor| {
                scope.record_use(tensor, position, self.buffers.get(&tensor).map(|buffer| buffer.root));
            });
        }
        let borrows_arguments = view.is_entry() && view.parent_op().is_some_and(|op| op.has(Flag::IsolatedFromAbove));
        let arguments = view.args().ids().to_vec();
        let outer = std::mem::replace(&mut self.scope, scope);
        self.receive(module, &arguments, !borrows_arguments);
        for op in ops {
            let b = &mut Builder::before(module, op);
            self.free_dead(b);
            self.scope.advance();
            self.convert_op(b, op)?;
        }
        self.scope = outer;
        Ok(())
    }

    fn convert_op(&mut self, b: &mut Builder<'_>, op: OpId) -> Result {
        let view = b.module.op(op);
        if view.has(Flag::Terminator) {
            return self.convert_terminator(b, op);
        }
        let mut values = view.operands().ids().iter().chain(view.results().ids());
        let on_tensors = values.any(|&value| self.is_tensor(b.module, value));
        if view.results().types().any(|ty| ty.encoding().is_some()) {
            return Err(unsupported(view, "on tensors with an encoding"));
        }
        let replaced = match view.name() {
            "linalg.generic" if on_tensors => self.convert_kernel(b, op).map(|()| true)?,
            _ if view.def().dialect() == "bufferization" => self.convert_memory_op(b, op)?,
            _ if on_tensors => self.convert_tensor_op(b, op)?,
            _ => self.convert_other(b, op).map(|()| false)?,
        };
        self.replaced.extend(replaced.then_some(op));
        Ok(())
    }

    fn free_dead(&mut self, b: &mut Builder<'_>) {
        while let Some(root) = self.scope.pop_dead() {
            build::dealloc(b, root);
        }
    }

    fn bind(&mut self, tensor: ValueId, buffer: Buffer) {
        self.buffers.insert(tensor, buffer);
        self.scope.keep_for(buffer.root, tensor);
    }

    /// Makes memrefs of the tensors among these results or arguments.
    fn receive(&mut self, module: &mut Module, values: &[ValueId], owned: bool) {
        for &value in values {
            let ty = module.ty(value);
            module.set_type(value, buffer_type(ty));
            if ty.is_tensor() {
                let buffer = if owned { self.owned(value) } else { Buffer::whole(value) };
                self.bind(value, buffer);
            }
        }
    }

    fn owned(&mut self, memref: ValueId) -> Buffer {
        self.scope.own(memref);
        Buffer::whole(memref)
    }

    fn buffer(&mut self, b: &mut Builder<'_>, tensor: ValueId) -> Buffer {
        self.buffers.get(&tensor).copied().unwrap_or_else(|| {
            let sizes = build::dims(b, tensor);
            self.owned(build::alloc(b, &sizes, b.ty(tensor).element()))
        })
    }

    /// The memref for a tensor, and any other value itself.
    fn view(&mut self, b: &mut Builder<'_>, value: ValueId) -> ValueId {
        if self.is_tensor(b.module, value) { self.buffer(b, value).view } else { value }
    }

    fn copy_of(&mut self, b: &mut Builder<'_>, memref: ValueId) -> Buffer {
        self.owned(build::clone_memref(b, memref))
    }

    /// The tensor in a memref with the identity layout.
    fn contiguous(&mut self, b: &mut Builder<'_>, tensor: ValueId) -> Buffer {
        let buffer = self.buffer(b, tensor);
        if b.ty(buffer.view).layout().is_none() { buffer } else { self.copy_of(b, buffer.view) }
    }

    /// Whether the buffer is ours, whole, and not read after so many more ops.
    fn is_spent(&self, module: &Module, buffer: Buffer, ops_ahead: usize) -> bool {
        module.ty(buffer.view).layout().is_none() && self.scope.dies_within(buffer.root, ops_ahead)
    }

    /// A buffer with the tensor's elements that `op` may write to.
    fn writable(&mut self, b: &mut Builder<'_>, op: OpId, tensor: ValueId) -> Buffer {
        let buffer = self.buffer(b, tensor);
        if self.is_spent(b.module, buffer, 0) && self.uses_of_root(b.module.op(op), buffer.root).len() <= 1 {
            return buffer;
        }
        self.copy_of(b, buffer.view)
    }
}
