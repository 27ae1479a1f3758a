//! From the code of one thread to a `gpu.func`, and the `gpu.launch_func` that runs it on a grid.

use indexmap::IndexSet;
use rilm_dialects::spirv::TargetEnv;
use rilm_ir::{Attr, AttrKind, Builder, InsertPoint, Module, Op, OpId, Type, ValueId, ValueMap};
use rustc_hash::FxHashMap;

use super::interface::INDEX_BITS;
use super::{Target, thread};
use crate::build::{self, Index};
use crate::nest::buffers::{flatten, layout, root_of};
use crate::nest::extent::Extent;
use crate::nest::region::{Token, capture, describe, substitute};
use crate::symbols::unused_name;

/// What every device allows along each axis of a grid.
const MOST_GROUPS: i64 = 65535;

pub(super) struct Launcher<'t> {
    pub target: &'t Target,
    /// Whether the indices of the next kernels need 64 bits.
    has_wide_index: bool,
    /// Each buffer that the op in hand uses, as one row of elements.
    flat: ValueMap,
    /// The `gpu.module` of each symbol table.
    homes: FxHashMap<OpId, OpId>,
    kernels: FxHashMap<(OpId, i64, bool, Vec<Token>), Attr>,
}

impl<'t> Launcher<'t> {
    pub(super) fn new(target: &'t Target) -> Launcher<'t> {
        let (flat, homes, kernels) = Default::default();
        Launcher { target, has_wide_index: false, flat, homes, kernels }
    }

    /// Forgets values that the next op may not be able to see.
    pub(super) fn begin(&mut self, has_wide_index: bool) {
        self.flat.clear();
        self.has_wide_index = has_wide_index || self.target.has_wide_index;
    }

    pub(super) fn flat(&mut self, b: &mut Builder<'_>, root: ValueId) -> ValueId {
        *self.flat.entry(root).or_insert_with(|| flatten(b, root))
    }

    /// Runs `groups` workgroups of `threads` threads. `body` gets the number of the workgroup and of the thread in it.
    pub(super) fn launch(
        &mut self,
        b: &mut Builder<'_>,
        groups: Index,
        threads: i64,
        body: impl FnOnce(&mut Builder<'_>, Index, Index),
    ) {
        let is_one_row = groups.as_const().is_some_and(|groups| groups <= MOST_GROUPS);
        let region = b.body(&[], |b, _| {
            let (column, thread) =
                (thread::grid_value(b, "gpu.block_id", "x"), thread::grid_value(b, "gpu.thread_id", "x"));
            if is_one_row {
                return body(b, column, thread);
            }
            let (row, width) = (thread::grid_value(b, "gpu.block_id", "y"), thread::grid_value(b, "gpu.grid_dim", "x"));
            let group = build::mul_add(b, row, width, column);
            thread::within(b, &[(group, groups)], |b| body(b, group, thread));
        });
        let kernel = b.op("scf.execute_region").region(region).insert();
        let block = b.module.op(kernel).body().expect("it was just made").id();
        let end = b.at(InsertPoint::End(block)).op("gpu.return").insert();
        let at = b.at;
        let b = &mut b.at(InsertPoint::Before(kernel));
        self.probe_loop_limit(b, kernel, end);
        self.flatten_accesses(b, kernel);
        let failures = self.report_failures(b, kernel);
        let rows = build::ceil_div(b, groups, MOST_GROUPS);
        let rows = build::max(b, rows, 1);
        let grid = [build::ceil_div(b, groups, rows), rows, 1.into(), threads.into(), 1.into(), 1.into()];
        let grid = build::index_values(b, &grid);
        split_complex_operands(b, kernel);
        let operands = capture(b.module, kernel);
        let name = self.define(b.module, kernel, &operands, threads);
        let launch = grid.iter().fold(b.op("gpu.launch_func").operands(&[]), |op, &size| op.operand(size));
        (0..4).fold(launch, |op, _| op.operands(&[])).operands(&operands).operands(&[]).attr("kernel", name).insert();
        b.module.erase(kernel);
        if let Some(failures) = failures {
            failures.check(b.module, at);
        }
    }

    /// Where the driver cuts loops short, asserts that a last one of two iterations still runs them both.
    fn probe_loop_limit(&self, b: &mut Builder<'_>, kernel: OpId, end: OpId) {
        let is_users_loop = |&op: &OpId| b.module.op(op).attr(super::kernels::WRITTEN_LOOP).is_some();
        let Some(limit) = self.target.loop_limit else { return };
        if !b.module.op(kernel).descendants().iter().any(is_users_loop) {
            return;
        }
        let b = &mut b.at(InsertPoint::Before(end));
        let one = thread::grid_value(b, "gpu.grid_dim", "z");
        let (two, zero) = (build::add(b, one, 1), build::index(b, 0));
        let count = build::for_loop(b, [0.into(), two, 1.into()], &[zero], |b, _, count| {
            let next = build::add(b, count[0], count[0]);
            let next = build::add(b, next, 1);
            vec![build::index(b, next)]
        });
        let ran_both = thread::is_below(b, 2, count[0]);
        build::assert(b, ran_both, &format!("this Vulkan driver ends a thread's loops after {limit} iterations"));
    }

    /// Makes the loads and stores of the user's own code go through flat buffers too.
    fn flatten_accesses(&mut self, host: &mut Builder<'_>, kernel: OpId) {
        let mut layouts = FxHashMap::default();
        for id in host.module.op(kernel).descendants() {
            let op = host.module.op(id);
            let is_access = op.is("memref.load") || op.is("memref.store");
            if op.is("memref.dim") {
                let (memref, position) = (op.operand(0).id(), op.operand(1).id());
                let sizes = build::dims(host, memref);
                let size = pick(&mut Builder::before(host.module, id), &sizes, position);
                host.module.replace_op(id, &[size]);
            } else if is_access {
                let (memref, subscripts) = (op.value("memref"), op.values("indices").ids().to_vec());
                if host.module.op(kernel).region(0).defines(memref) || self.flat.values().any(|&it| it == memref.id()) {
                    continue;
                }
                let stored = op.is("memref.store").then(|| op.operand(0).id());
                let (memref, root) = (memref.id(), root_of(memref).id());
                let (offset, strides) = layouts.entry(memref).or_insert_with(|| {
                    let sizes: Vec<Extent> = build::dims(host, memref).into_iter().map(Extent::from).collect();
                    layout(host, memref, &sizes)
                });
                let flat = self.flat(host, root);
                let b = &mut Builder::before(host.module, id);
                let position = subscripts.iter().zip(strides.iter()).fold(*offset, |sum, (&subscript, stride)| {
                    let stride = stride.emit(b);
                    build::mul_add(b, subscript, stride, sum)
                });
                let operands: Vec<_> = stored.into_iter().chain([flat, build::index(b, position)]).collect();
                host.module.set_operands(id, &operands);
            }
        }
    }

    /// A kernel cannot stop, so an assertion that fails leaves its number in a buffer, for the host to look at.
    fn report_failures(&mut self, host: &mut Builder<'_>, kernel: OpId) -> Option<Failures> {
        let mut assertions = host.module.op(kernel).descendants();
        assertions.retain(|&op| host.module.op(op).is("cf.assert"));
        assertions.first()?;
        let (status, zero) = (build::alloc(host, &[1.into()], Type::i32()), build::int(host, 0, Type::i32()));
        thread::store_at(host, zero, status, 0.into());
        let flat = flatten(host, status);
        for (number, &assertion) in assertions.iter().enumerate() {
            let b = &mut Builder::before(host.module, assertion);
            let holds = b.module.op(assertion).operand(0).id();
            let fail = |b: &mut Builder<'_>| {
                let number = build::int(b, number as i64 + 1, Type::i32());
                thread::store_at(b, number, flat, 0.into());
                Vec::new()
            };
            build::if_else(b, holds, &[], |_| Vec::new(), fail);
            host.module.detach(assertion);
        }
        Some(Failures { status, assertions })
    }

    fn home(&mut self, module: &mut Module, table: OpId) -> OpId {
        *self.homes.entry(table).or_insert_with(|| {
            let name = unused_name(module.op(table), "kernels");
            let block = module.op(table).body().expect("it holds a function").id();
            module.set_attr(table, "gpu.container_module", Attr::unit());
            let b = &mut Builder::new(module, InsertPoint::End(block), table);
            let region = b.body(&[], |_, _| {});
            b.op("gpu.module").attr("sym_name", Attr::string(name)).region(region).insert()
        })
    }

    /// The name of a function with the kernel's body. Equal kernels share one.
    fn define(&mut self, module: &mut Module, kernel: OpId, operands: &[ValueId], threads: i64) -> Attr {
        let table = module.op(kernel).symbol_table().unwrap_or(module.root()).id();
        let (home, mut tokens) = (self.home(module, table), Vec::new());
        describe(module.op(kernel).region(0), &mut IndexSet::new(), &mut tokens);
        let (number, index_bits) = (self.kernels.len(), if self.has_wide_index { 64 } else { 32 });
        let reference = self.kernels.entry((home, threads, self.has_wide_index, tokens)).or_insert_with(|| {
            let owner = module.op(kernel).ancestors().find_map(Op::symbol_name).unwrap_or("kernel");
            let owner = owner.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
            let prefix = if owner.starts_with(|it: char| it.is_ascii_alphabetic()) { "" } else { "kernel" };
            let name = Attr::string(format!("{prefix}{owner}_{number}"));
            let function = make_function(module, kernel, operands, home);
            module.set_attr(function, "sym_name", name.clone());
            module.set_attr(function, "known_block_size", Attr::i32_array([threads, 1, 1]));
            let env =
                module.op(kernel).ancestors().find(|op| op.is("func.func")).and_then(|op| op.attr(TargetEnv::ATTR));
            module.set_attr(function, TargetEnv::ATTR, env.cloned());
            module.set_attr(function, INDEX_BITS, Attr::i64(index_bits));
            Attr::new(AttrKind::SymbolRef(
                module.op(home).attr("sym_name").cloned().into_iter().chain([name]).collect(),
            ))
        });
        reference.clone()
    }
}

/// Passes a complex number as its two parts.
fn split_complex_operands(host: &mut Builder<'_>, kernel: OpId) {
    let mut joined = ValueMap::default();
    for value in capture(host.module, kernel) {
        let (ty, first) = (host.ty(value), host.module.op(kernel).children().next().expect("it returns").id());
        if let Some(part) = ty.complex_part() {
            let parts = ["complex.re", "complex.im"].map(|name| host.value(name, &[value], part));
            joined.insert(value, host.at(InsertPoint::Before(first)).value("complex.create", &parts, ty));
        }
    }
    substitute(host.module, kernel, &joined);
}

/// The size that `position` names.
fn pick(b: &mut Builder<'_>, sizes: &[Index], position: ValueId) -> ValueId {
    let known = b.module.value(position).constant_int().and_then(|at| sizes.get(usize::try_from(at).ok()?));
    if let Some(&size) = known {
        return build::index(b, size);
    }
    sizes.iter().enumerate().rev().fold(position, |later, (at, &size)| {
        let (is_here, size) = (thread::is_below(b, position, at as i64 + 1), build::index(b, size));
        build::select(b, is_here, size, later)
    })
}

fn make_function(module: &mut Module, kernel: OpId, operands: &[ValueId], home: OpId) -> OpId {
    let body = module.op(kernel).body().expect("a kernel has a body").id();
    let types: Vec<_> = operands.iter().map(|&value| module.ty(value)).collect();
    let parameters = operands.iter().zip(&types).map(|(&value, &ty)| (value, module.add_argument(body, ty))).collect();
    substitute(module, kernel, &parameters);
    let mut arrays = module.op(kernel).descendants();
    arrays.retain(|&op| module.op(op).is("memref.alloca"));
    for &array in &arrays {
        let attribution = module.add_argument(body, module.op(array).result(0).ty());
        module.replace_op(array, &[attribution]);
    }
    let region = module.take_region(module.op(kernel).region(0).id());
    let at = InsertPoint::End(module.op(home).body().expect("it was made with one").id());
    Builder::new(module, at, kernel)
        .op("gpu.func")
        .attr("function_type", Attr::of_type(Type::function(types, [])))
        .attr("gpu.kernel", Attr::unit())
        .attr("workgroup_attributions", Attr::i64(arrays.len() as i64))
        .region(region)
        .insert()
}

/// The assertions of a kernel, which are in no block.
struct Failures {
    status: ValueId,
    assertions: Vec<OpId>,
}

impl Failures {
    fn check(self, module: &mut Module, at: InsertPoint) {
        let failed = thread::load_at(&mut Builder::new(module, at, self.assertions[0]), self.status, 0.into());
        for (number, &assertion) in self.assertions.iter().enumerate() {
            let b = &mut Builder::new(module, at, assertion);
            let number = build::int(b, number as i64 + 1, Type::i32());
            let holds = build::cmpi(b, "ne", failed, number);
            module.set_operand(assertion, 0, holds);
            module.insert(at, assertion);
        }
        Builder::new(module, at, self.assertions[0]).op("memref.dealloc").operand(self.status).insert();
    }
}
