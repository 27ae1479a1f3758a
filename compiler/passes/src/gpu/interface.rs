//! What a mapped module offers: its kernels with the way to call each, and its functions of scalars.

use itertools::Itertools;
use rilm_dialects::shared::function::signature;
use rilm_ir::{Module, Op, OpId, Type, Value};
use rustc_hash::FxHashSet;

use crate::rewrite::find_ops;
use crate::symbols::{needed_symbols, post_order, references};

/// On a `gpu.func`, the width of `index` in it.
pub(super) const INDEX_BITS: &str = "rilm.index_bits";

/// A `gpu.func` that [`super::map_to_gpu`] has made.
#[derive(Clone)]
pub struct Kernel<'m> {
    pub op: Op<'m>,
    pub name: &'m str,
    pub threads: u32,
    pub index_bits: u32,
    pub parameters: Vec<(Value<'m>, Parameter)>,
    /// The arrays that a workgroup shares.
    pub shared: Vec<Value<'m>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Buffers are numbered from 0.
    Buffer { binding: u32, is_written: bool },
    /// Its bits, zero-extended to 4 or 8 bytes. `offset` is its place among the push constants.
    Scalar { offset: u32, bytes: u32 },
}

impl<'m> Kernel<'m> {
    pub fn of(op: Op<'m>) -> Option<Kernel<'m>> {
        let (index_bits, arguments) = (op.int_attr(INDEX_BITS)? as u32, op.body()?.args());
        let count = signature(op)?.0.len();
        let (mut buffers, mut end) = (0, 0);
        let parameter = |value: Value<'m>| {
            if value.ty().is_memref() {
                buffers += 1;
                let is_written = value.users().any(|user| user.name().ends_with(".store"));
                return (value, Parameter::Buffer { binding: buffers - 1, is_written });
            }
            let bytes = if value.ty().width().unwrap_or(index_bits) > 32 { 8 } else { 4 };
            end += bytes;
            (value, Parameter::Scalar { offset: end - bytes, bytes })
        };
        Some(Kernel {
            op,
            name: op.attr("sym_name")?.as_str()?,
            threads: *op.ints_attr("known_block_size").first()? as u32,
            index_bits,
            parameters: arguments.slice(..count).iter().map(parameter).collect(),
            shared: arguments.slice(count..).iter().collect(),
        })
    }

    pub fn all(module: &'m Module) -> Vec<Kernel<'m>> {
        find_ops(module, |op| op.is("gpu.func")).into_iter().filter_map(|op| Kernel::of(module.op(op))).collect()
    }

    /// The kernel of a `gpu.launch_func`.
    pub fn launched_by(launch: Op<'m>) -> Option<Op<'m>> {
        launch.lookup_symbol(launch.attr("kernel")?)
    }

    pub fn buffer_count(&self) -> u32 {
        self.parameters.iter().filter(|(value, _)| value.ty().is_memref()).count() as u32
    }

    pub fn scalar_bytes(&self) -> u32 {
        let bytes = |(_, it): &(_, Parameter)| if let Parameter::Scalar { bytes, .. } = it { *bytes } else { 0 };
        self.parameters.iter().map(bytes).sum()
    }
}

/// Each `func.func` that, with all that it calls, only computes on scalars and vectors.
pub fn scalar_functions(module: &Module) -> FxHashSet<OpId> {
    let is_data = |ty: Type| ty.is_memref() || ty.is_tensor();
    let needs_host = |op: Op<'_>| {
        let signature = signature(op).unwrap_or_default();
        op.def().dialect() == "check"
            || op.is("vector.print")
            || op.results().types().chain([signature.0, signature.1].concat()).any(is_data)
    };
    let functions = find_ops(module, |op| op.is("func.func") && op.body().is_some());
    let symbols = needed_symbols(&functions.iter().map(|&function| module.op(function)).collect_vec());
    let edges = |&user: &Op<'_>| references(user).into_iter().map(|(_, named)| (named.id(), user.id())).collect_vec();
    let users = symbols.iter().flat_map(edges).into_group_map();
    let on_host = symbols.iter().filter(|symbol| symbol.any(needs_host)).map(|symbol| symbol.id());
    let on_host = post_order(on_host, |symbol| symbol, |symbol| users.get(&symbol).into_iter().flatten().copied());
    &FxHashSet::from_iter(functions) - &FxHashSet::from_iter(on_host)
}
