//! Counting the arithmetic of a call without doing it.

use rilm_ir::{Flag, Module, Op, ValueId};
use rilm_runtime::Tensor;

use crate::{BufferId, Device, HostMemory, Machine, MemRef, Value};

/// Host code that runs more blocks than this is itself the work, and is not worth waiting for.
const MOST_HOST_BLOCKS: u64 = 100_000;

/// Adds up what each kernel would do. Once one was skipped, the contents of buffers are unknown.
#[derive(Default)]
struct Counter {
    memory: HostMemory,
    operations: u64,
    has_skipped: bool,
}

impl Device for Counter {
    fn allocate(&mut self, bytes: usize) -> Result<BufferId, String> {
        self.memory.allocate(bytes)
    }

    fn free(&mut self, buffer: BufferId) {
        self.memory.free(buffer);
    }

    fn bytes(&mut self, buffer: BufferId) -> Result<&mut [u8], String> {
        self.memory.bytes(buffer)
    }

    fn dispatch(&mut self, op: Op<'_>, loops: &[i64], _: &dyn Fn(ValueId) -> Value) -> rilm_ir::Result<bool> {
        let each: u64 = op.children().map(float_operations).sum();
        let all = loops.iter().fold(each, |count, &size| count.saturating_mul(size as u64));
        (self.operations, self.has_skipped) = (self.operations.saturating_add(all), true);
        Ok(true)
    }

    fn copy(&mut self, _: Op<'_>, _: &MemRef, _: &MemRef) -> rilm_ir::Result<bool> {
        Ok(self.has_skipped)
    }
}

/// A function such as `exp` counts as one operation.
fn float_operations(op: Op<'_>) -> u64 {
    let mut types = op.operands().types().chain(op.results().types());
    let computes = !op.has(Flag::Terminator) && !op.operands().is_empty() && !op.implements("CastOpInterface");
    if computes && types.all(|ty| ty.is_float()) { 1 + u64::from(op.is("math.fma")) } else { 0 }
}

/// The float operations in the kernels that a call runs; `module` is in the buffer form. `None` where there are none,
/// or where the host code both reads elements and branches, since then the kernels that run may depend on what others computed.
pub fn count_float_operations(module: &Module, function: Op<'_>, arguments: &[Tensor]) -> Option<u64> {
    let is_on_host = |op: Op<'_>| !op.ancestors().any(|outer| outer.is("linalg.generic"));
    let reads = |op: Op<'_>| op.is("memref.load") && is_on_host(op);
    let branches = |op: Op<'_>| matches!(op.name(), "scf.if" | "scf.while" | "cf.cond_br") && is_on_host(op);
    let has = |test: &dyn Fn(Op<'_>) -> bool| !rilm_passes::rewrite::find_ops(module, test).is_empty();
    if has(&reads) && has(&branches) {
        return None;
    }
    let (mut counter, mut out) = (Counter::default(), std::io::sink());
    let mut machine = Machine::new(module, &mut counter, &mut out);
    machine.fuel = MOST_HOST_BLOCKS;
    machine.run(module.op(function.id()), arguments).ok()?;
    (counter.operations > 0).then_some(counter.operations)
}
