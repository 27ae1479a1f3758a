//! Calling functions: those of the module, those of the runner libraries, and the part of libc that needs no pointers.

use rilm_dialects::shared::function::signature;
use rilm_ir::{Code, Op, Result, Type, ValueId};
use rilm_passes::scalar::ScalarOp;
use rilm_runtime::print::Layout;
use rilm_runtime::{LibraryArgument, LibraryFunction, Tensor, contiguous_strides};
use smallvec::smallvec;

use crate::machine::{AtOp, ValueList};
use crate::memory::Storage;
use crate::value::unshared;
use crate::{Machine, Value, ops};

impl<'m> Machine<'m> {
    /// Calls a `func.func`. There is an argument for each of its parameters, of a shape and element type that fit.
    /// Deep recursion needs a stack of [`rilm_ir::limits::PROGRAM_STACK_BYTES`].
    pub fn run(&mut self, function: Op<'m>, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        let (inputs, outputs) = signature(function).unwrap_or_default();
        let argument = |(&ty, tensor): (&Type, &Tensor)| match ty.is_memref() {
            true => Ok(self.buffer_of(function, ty, tensor, Storage::Heap)?.into()),
            false => Ok(Value::of_type(tensor.try_clone().at(function)?, ty)),
        };
        let arguments: ValueList = inputs.iter().zip(arguments).map(argument).collect::<Result<_>>()?;
        let results = self.call(function, function, arguments.clone())?;
        let result = |(&ty, value)| unshared(self.contents(function, value, ty)?).at(function);
        let tensors = outputs.iter().zip(&results).map(result).collect();
        for memref in arguments.iter().chain(&results).filter_map(Value::as_memref) {
            self.free_if_owned(function, memref);
        }
        tensors
    }

    /// [`Machine::run`] for its time: that of the kernels where the device has a clock, and otherwise that of the call.
    pub fn time(&mut self, function: Op<'m>, arguments: &[Tensor]) -> Result<std::time::Duration> {
        self.device.take_kernel_time().at(function)?;
        let start = std::time::Instant::now();
        self.run(function, arguments)?;
        let whole = start.elapsed();
        Ok(self.device.take_kernel_time().at(function)?.filter(|time| !time.is_zero()).unwrap_or(whole))
    }

    pub(crate) fn call(&mut self, op: Op<'m>, callee: Op<'m>, arguments: ValueList) -> Result<ValueList> {
        if callee.body().is_none() {
            return self.call_external(op, callee, &arguments);
        }
        let shared =
            if self.callers.iter().rev().any(|&caller| caller == callee.id()) { values_of(callee) } else { Vec::new() };
        let saved: Vec<_> = shared.iter().map(|id| self.values[id.index()].clone()).collect();
        self.callers.push(callee.id());
        let results = self.with_stack_scope(callee, |machine| machine.run_region(callee.region(0), arguments));
        self.callers.pop();
        self.bind(&shared, saved);
        results
    }

    fn call_external(&mut self, op: Op<'m>, callee: Op<'m>, arguments: &[Value]) -> Result<ValueList> {
        let (name, (inputs, outputs)) =
            (callee.symbol_name().unwrap_or_default(), signature(callee).unwrap_or_default());
        let returns_scalar = outputs.len() <= 1 && outputs.iter().all(|ty| ty.is_scalar());
        if let Some(function) = LibraryFunction::named(name, inputs.len()).filter(|_| returns_scalar) {
            let passed = arguments.iter().zip(inputs).map(|(value, &ty)| self.library_argument(op, value, ty));
            let passed = passed.collect::<Result<Vec<_>>>()?;
            return Ok(smallvec![Value::Scalar(function.call(&passed, self.out).at(op)?)]);
        }
        if returns_scalar && inputs.iter().all(|ty| ty.is_scalar()) {
            let bits: Vec<_> = arguments.iter().map(Value::bits).collect();
            if let Some(rule) = libm_function(name, inputs, outputs) {
                return Ok(smallvec![Value::Scalar(ops::apply(op, &rule, &bits)?[0])]);
            }
            if let ("putchar", &[character]) = (name, &bits[..]) {
                self.out.write_all(&[character as u8]).at(op)?;
                return Ok(arguments.into());
            }
        }
        let error = op.plain_error(format!("cannot call @{name}: it has no body, and this device does not provide it"));
        Err(error.with_code(Code::Unsupported).with_note(callee.span(), "it is declared here"))
    }

    fn library_argument(&mut self, op: Op<'m>, value: &Value, ty: Type) -> Result<LibraryArgument> {
        let elements = unshared(self.contents(op, value, ty)?).at(op)?;
        let address = elements.bytes().as_ptr().addr();
        let layout = match value.as_memref() {
            Some(memref) => Layout { address, offset: memref.offset, strides: memref.strides.clone() },
            None => Layout { address, offset: 0, strides: contiguous_strides(elements.shape()) },
        };
        Ok(LibraryArgument { elements, layout })
    }
}

/// Every value that the function defines.
fn values_of(function: Op<'_>) -> Vec<ValueId> {
    let mut ids = Vec::new();
    function.walk(&mut |op| {
        ids.extend(op.results().ids());
        ids.extend(op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.args().ids()));
    });
    ids
}

/// The op that does what a function of C's `math.h` does.
fn libm_function(name: &str, inputs: &[Type], outputs: &[Type]) -> Option<ScalarOp> {
    let &[ty] = outputs else { return None };
    let stem = if ty == Type::f32() { name.strip_suffix('f')? } else { name };
    let (op, arity) = match stem {
        "abs" | "labs" | "llabs" => ("math.absi", 1),
        "fmod" => ("arith.remf", 2),
        "fmax" => ("arith.maxnumf", 2),
        "fmin" => ("arith.minnumf", 2),
        "pow" | "atan2" | "copysign" => (&*format!("math.{stem}"), 2),
        "fma" => ("math.fma", 3),
        _ if ty.is_float() && ScalarOp::is_unary_function(stem) => (&*format!("math.{stem}"), 1),
        _ => return None,
    };
    ScalarOp::named(op, ty).filter(|_| inputs == vec![ty; arity])
}
