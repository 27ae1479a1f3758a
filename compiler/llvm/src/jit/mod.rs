//! Compiling for this process, and calling the result.

mod guard;
mod orc;
mod slots;

use std::cell::Cell;
use std::ffi::{CString, c_int, c_void};
use std::io::Write;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use itertools::Itertools;
use rilm_ir::{Code, Error, Module, Op, OpId, Result};
use rilm_passes::cpu::Target;
use rilm_runtime::embedded::{Task, rilm_splat};
use rilm_runtime::{Tensor, judge, print, write_bits};

use crate::machine::{Machine, in_parallel};
use crate::plan::{Plan, c_name, function_type};
use crate::translate::{Flavor, GUARD, STACK_LIMIT, entry_symbol, library_function, value_bytes};
use orc::Loader;
use slots::Slot;

/// What recursion may take of the stack. The rest is for the caller, for libc and for buffers.
const RECURSION_BYTES: usize = rilm_ir::limits::PROGRAM_STACK_BYTES / 2;

/// Machine code for some functions of a module.
pub struct Program<'m> {
    module: &'m Module,
    loader: Loader,
    /// Generated code knows it as [`STACK_LIMIT`].
    stack_limit: Box<Cell<usize>>,
}

fn runtime_error(op: Op<'_>, message: impl ToString) -> Error {
    op.plain_error(message.to_string()).with_code(Code::Runtime)
}

impl<'m> Program<'m> {
    /// Compiles these functions, which have bodies, and all that they call.
    pub fn compile(module: &'m Module, functions: &[Op<'m>]) -> Result<Program<'m>> {
        let plan = Plan::new(functions.to_vec(), Target::default(), Flavor::Jit, true);
        plan.symbols.iter().try_for_each(|&symbol| find_external(symbol))?;
        let objects = in_parallel(plan.units.len(), |unit| Machine::object(&plan, unit))?;
        let stack_limit = Box::new(Cell::new(0));
        let hooks = [
            (STACK_LIMIT, stack_limit.as_ptr() as *const c_void),
            (c"rilm_splat", rilm_splat as *const c_void),
            (c"rilm_host", guard::host as *const c_void),
            (c"rilm_fail", guard::fail as *const c_void),
            (c"rilm_parallel_for", guard::parallel_for as *const c_void),
        ];
        keep_freed_memory();
        Ok(Program {
            module,
            stack_limit,
            loader: Loader::new(&objects, &hooks).map_err(|fault| runtime_error(module.root(), fault))?,
        })
    }

    /// Runs one of the functions. It may write to arguments that are memrefs. What it prints goes to `out`.
    /// The thread needs a stack of [`rilm_ir::limits::PROGRAM_STACK_BYTES`].
    pub fn call(
        &self,
        function: Op<'m>,
        arguments: &mut [Tensor],
        out: &mut (dyn Write + Send),
    ) -> Result<Vec<Tensor>> {
        self.run(function, arguments, out, true).map(|(results, _)| results)
    }

    /// Runs like [`Program::call`], and returns the time that generated code took.
    pub fn time(&self, function: Op<'m>, arguments: &mut [Tensor], out: &mut (dyn Write + Send)) -> Result<Duration> {
        self.run(function, arguments, out, false).map(|(_, time)| time)
    }

    fn run(
        &self,
        function: Op<'m>,
        arguments: &mut [Tensor],
        out: &mut (dyn Write + Send),
        keeps_results: bool,
    ) -> Result<(Vec<Tensor>, Duration)> {
        let (inputs, outputs) = function_type(function).signature().unwrap_or_default();
        if inputs.len() != arguments.len() {
            return Err(runtime_error(
                function,
                format!("expected {} arguments, but got {}", inputs.len(), arguments.len()),
            ));
        }
        let mut slots = Vec::new();
        for (index, (&ty, tensor)) in inputs.iter().zip(arguments).enumerate() {
            let slot = Slot::for_argument(ty, tensor);
            slots.push(slot.ok_or_else(|| {
                runtime_error(function, format!("argument {index} is a {}, not a {ty}", tensor.ty()))
            })?);
        }
        slots.extend(outputs.iter().map(|&ty| Slot::for_result(ty)));
        let mut addresses: Vec<_> = slots.iter_mut().map(Slot::address).collect();
        let time = self.enter(function, &mut addresses, out)?;

        let results = || outputs.iter().zip(&addresses[inputs.len()..]);
        // SAFETY: the function has returned these values, whose buffers are now ours; each is freed once.
        unsafe {
            let read = results()
                .filter(|_| keeps_results)
                .map(|(&ty, &slot)| slots::read(ty, slot).map(|value| value.elements));
            let tensors: std::result::Result<Vec<_>, _> = read.collect();
            let owned = results().flat_map(|(&ty, &slot)| slots::allocations(ty, slot)).unique().collect_vec();
            owned.into_iter().for_each(|address| libc::free(address as *mut c_void));
            Ok((tensors.map_err(|fault| runtime_error(function, fault))?, time))
        }
    }

    fn enter(&self, function: Op<'m>, slots: &mut [*mut u8], out: &mut (dyn Write + Send)) -> Result<Duration> {
        let address = |name: &str| self.loader.address(name).map_err(|fault| runtime_error(function, fault));
        let (guard, entry, module) = (address(GUARD)?, address(&entry_symbol(function))?, self.module);
        let (out, failure) = (Mutex::new(out), Mutex::new(None));
        let host = |op: usize, slots: *const *mut u8| {
            let mut out = out.lock().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: generated code has filled the slots for this op.
            let Err(error) = (unsafe { perform(module.op(OpId::from_index(op)), slots, &mut **out) }) else {
                return true;
            };
            failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            false
        };
        self.stack_limit.set((&raw const failure).addr().saturating_sub(RECURSION_BYTES));
        let start = Instant::now();
        // SAFETY: both symbols were generated with these signatures, and the slots fit the function's type.
        let signal = unsafe {
            let (guard, entry) =
                (std::mem::transmute::<usize, guard::Guard>(guard), std::mem::transmute::<usize, Task>(entry));
            guard::call(guard, entry, slots.as_mut_ptr().cast(), &host)
        };
        let time = start.elapsed();
        // SAFETY: null stands for all streams. The program may have printed through libc.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        let failure = failure.into_inner().unwrap_or_else(PoisonError::into_inner);
        failure.or(signal.map(|signal| crash(function, signal))).map_or(Ok(time), Err)
    }
}

/// Does what generated code cannot do for an op. Without slots, the op has failed.
///
/// # Safety
/// The slots hold the op's operands, and then room for its results.
unsafe fn perform(op: Op<'_>, slots: *const *mut u8, out: &mut dyn Write) -> Result {
    if slots.is_null() {
        return Err(runtime_error(op, crate::failure_message(op)));
    }
    // SAFETY: the caller's promise.
    let operands = op.operands().types().enumerate().map(|(index, ty)| unsafe { slots::read(ty, *slots.add(index)) });
    let operands: Vec<_> = operands.try_collect().map_err(|fault| runtime_error(op, fault))?;
    let tensors: Vec<_> = operands.iter().map(|operand| &operand.elements).collect();
    let printed = match op.attr("callee").and_then(|name| library_function(op.lookup_symbol(name)?)) {
        Some(function) => function.call(&operands, out),
        None if op.is("vector.print") => print::vector_print(out, op, tensors.first().copied()).map(|()| 0),
        None => return judge(op, &tensors),
    };
    let bits = printed.map_err(|fault| match fault.kind() {
        std::io::ErrorKind::InvalidData => runtime_error(op, fault),
        _ => runtime_error(op, format!("cannot print: {fault}")),
    })?;
    if let Some(result) = op.results().first() {
        // SAFETY: the caller's promise.
        write_bits(
            unsafe { std::slice::from_raw_parts_mut(*slots.add(operands.len()), value_bytes(result.ty())) },
            bits,
        );
    }
    Ok(())
}

fn crash(function: Op<'_>, signal: c_int) -> Error {
    let cause = match signal {
        libc::SIGSEGV | libc::SIGBUS => "an access to invalid memory",
        libc::SIGFPE => "an integer division by zero or overflow",
        libc::SIGABRT => "an abort, as after a bad free",
        _ => "an illegal instruction",
    };
    let name = function.symbol_name().unwrap_or_default();
    runtime_error(function, format!("the generated code of @{name} crashed with {cause}"))
        .with_help("run it with --device interp, which names the op at fault")
}

/// Fails for a function or a global that is only declared, and that nothing in this process defines.
fn find_external(symbol: Op<'_>) -> Result {
    if symbol.body().is_some() || symbol.attr("initial_value").is_some() || library_function(symbol).is_some() {
        return Ok(());
    }
    let name = c_name(symbol);
    // SAFETY: the name is a C string.
    let is_found =
        CString::new(&*name).is_ok_and(|name| unsafe { !libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()).is_null() });
    if is_found {
        Ok(())
    } else {
        Err(runtime_error(symbol, format!("cannot find '{name}': it has no body, and is not in libc or libm")))
    }
}

/// Otherwise each call would hand its buffers back to the system, and fault them in again.
fn keep_freed_memory() {
    // SAFETY: these settings may change at any time.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, c_int::MAX);
    }
}
