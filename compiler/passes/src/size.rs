//! What is known about a size without running the program.

use rilm_dialects::shaped::{dropped_dims, mixed_list, reassociation};
use rilm_ir::{DYNAMIC, Module, Op, Value, ValueId};

use crate::build::{Index, Slice};

/// Keeps each question quick on a long chain of ops.
const FURTHEST_TRACE: usize = 64;

/// Two sizes that are equal here are equal at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Size {
    Known(Index),
    /// A dimension of a tensor or memref.
    Dim(ValueId, usize),
}

impl Size {
    /// The dimension, traced to where its size comes from.
    pub(crate) fn of_dim(module: &Module, value: ValueId, dim: usize) -> Size {
        Size::Dim(value, dim).origins(module).last().expect("itself at least")
    }

    pub(crate) fn of(module: &Module, index: Index) -> Size {
        Size::Known(index).origins(module).last().expect("itself at least")
    }

    pub(crate) fn as_const(self) -> Option<i64> {
        if let Size::Known(index) = self { index.as_const() } else { None }
    }

    /// The size in the user's terms, if it has any.
    pub(crate) fn describe(self, module: &Module) -> Option<String> {
        let Size::Dim(value, dim) = self else { return self.as_const().map(|size| size.to_string()) };
        let (position, function) = (module.value(value).index(), self.function(module)?.symbol_name()?);
        Some(format!("dimension {dim} of argument {position} of @{function}"))
    }

    /// The function, if this is a dimension of one of its arguments.
    pub(crate) fn function(self, module: &Module) -> Option<Op<'_>> {
        let Size::Dim(value, _) = self else { return None };
        module.value(value).argument_of().filter(|block| block.is_entry())?.parent_op().filter(|op| op.is("func.func"))
    }

    /// This size, and then ever earlier names for it.
    pub(crate) fn origins(self, module: &Module) -> impl Iterator<Item = Size> {
        std::iter::successors(Some(self), |size| size.origin(module)).take(FURTHEST_TRACE)
    }

    fn origin(self, module: &Module) -> Option<Size> {
        match self {
            Size::Known(index) => {
                let value = module.value(index.as_value()?);
                let constant = value.constant_int().map(|size| Size::Known(size.into()));
                constant.or_else(|| queried_dim(value.defining_op()?).map(|(source, dim)| Size::Dim(source, dim)))
            }
            Size::Dim(value, dim) => match module.ty(value).shape()[dim] {
                DYNAMIC => dynamic_origin(module.value(value), dim),
                size => Some(Size::Known(size.into())),
            },
        }
    }
}

/// The source and the dimension of a `tensor.dim` or `memref.dim` whose dimension is fixed.
pub(crate) fn queried_dim(op: Op<'_>) -> Option<(ValueId, usize)> {
    let source = matches!(op.name(), "tensor.dim" | "memref.dim").then(|| op.operand(0))?;
    let dim = usize::try_from(op.operand(1).constant_int()?).ok()?;
    (dim < source.ty().rank()).then_some((source.id(), dim))
}

fn dynamic_origin(value: Value<'_>, dim: usize) -> Option<Size> {
    let (op, shape) = (value.defining_op()?, value.ty().shape());
    let same_as = |other: Value<'_>| other.ty().has_rank().then_some(Size::Dim(other.id(), dim));
    match op.name() {
        "tensor.empty" | "memref.alloc" | "memref.alloca" => {
            let position = shape[..dim].iter().filter(|&&size| size == DYNAMIC).count();
            Some(Size::Known(op.operand(position).id().into()))
        }
        "tensor.cast" | "memref.cast" => same_as(op.operand(0)),
        "tensor.insert" | "tensor.insert_slice" => same_as(op.value("dest")),
        "linalg.generic" | "linalg_ext.reverse" => {
            same_as(op.operand_group(1).get(value.index()).filter(|init| init.ty() == value.ty())?)
        }
        "tensor.extract_slice" | "memref.subview" => {
            let slice = Slice::of(op);
            let kept = slice.sizes.iter().zip(dropped_dims(&slice.shape(), shape)?).filter(|(_, dropped)| !dropped);
            kept.map(|(&size, _)| Size::Known(size)).nth(dim)
        }
        "tensor.expand_shape" | "memref.expand_shape" => {
            Some(Size::Known(*mixed_list(op, "static_output_shape", "output_shape").get(dim)?))
        }
        "tensor.collapse_shape" | "memref.collapse_shape" => {
            let source = op.operand(0);
            let mut parts = reassociation(op).swap_remove(dim).filter(|&part| source.ty().shape()[part] != 1);
            let only = parts.next().filter(|_| parts.next().is_none())?;
            Some(Size::Dim(source.id(), only))
        }
        _ => None,
    }
}
