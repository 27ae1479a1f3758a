//! Functions and calls.

use std::ffi::CStr;

use inkwell::module::Linkage;
use inkwell::values::{FunctionValue, InstructionOpcode};
use inkwell::{GlobalVisibility, IntPredicate};
use rilm_ir::{Op, Result, Type, Values};

use super::code::{V, address_of};
use super::types::split_parts;
use super::{Flavor, Translator, library_function, unsupported};
use crate::plan::{function_type, symbol_of};

/// A variable of the JIT's: the lowest address of the stack from which a recursive call may start.
pub(crate) const STACK_LIMIT: &CStr = c"rilm_stack_limit";

impl<'m, 'c> Translator<'m, 'c> {
    pub(super) fn define_unit(&mut self) -> Result {
        let (plan, unit) = (self.plan, self.unit);
        for &symbol in &plan.units[self.unit] {
            if symbol.is("memref.global") {
                self.global(symbol)?;
            } else {
                self.declare(symbol)?;
            }
        }
        for entry in plan.entries_of(unit) {
            match plan.flavor {
                Flavor::Library => self.define_c_interface(entry)?,
                Flavor::Jit => self.define_jit_entry(entry)?,
            }
        }
        if plan.flavor == Flavor::Jit && self.unit == 0 {
            self.define_guard();
        }
        while let Some(function) = self.pending.pop() {
            self.define(function)?;
        }
        Ok(())
    }

    /// The function that stands for a `func.func`. Its name cannot clash with one of C.
    pub(super) fn declare(&mut self, op: Op<'m>) -> Result<FunctionValue<'c>> {
        let name = symbol_of(op);
        if let Some(function) = self.code.module.get_function(&name) {
            return Ok(function);
        }
        self.check_types(op, [function_type(op)])?;
        let function = self.code.module.add_function(&name, self.code.signature(function_type(op)), None);
        match self.plan.home(op) {
            Some(_) => function.as_global_value().set_visibility(GlobalVisibility::Hidden),
            None => function.set_linkage(Linkage::Internal),
        }
        if self.plan.is_never_inlined(op) {
            self.code.mark(function, "noinline");
        }
        if self.plan.is_tangled(op) {
            self.code.mark(function, "optnone");
        }
        if self.plan.home(op).is_none_or(|unit| unit == self.unit) {
            self.pending.push(op);
        }
        Ok(function)
    }

    pub(super) fn define(&mut self, op: Op<'m>) -> Result {
        let function = self.declare(op)?;
        let parameters = self.code.begin(function);
        self.values.clear();
        if op.body().is_none() {
            self.forward_to_c(op, &parameters);
            return Ok(());
        }
        self.region(op.region(0), &parameters, None)
    }

    pub(super) fn call(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let named = |name| op.attr(name).and_then(|name| op.lookup_symbol(name)).ok_or_else(|| unsupported(op));
        let mut arguments = self.all_parts(op.operands());
        let (ty, callee) = match op.name() {
            "func.constant" => return Ok(vec![address_of(self.declare(named("value")?)?)]),
            "func.call" if self.plan.flavor == Flavor::Jit && library_function(named("callee")?).is_some() => {
                return self.host_call(op);
            }
            "func.call" => (function_type(named("callee")?), address_of(self.declare(named("callee")?)?)),
            "func.call_indirect" => (op.operand(0).ty(), arguments.remove(0)),
            _ => return Err(unsupported(op)),
        };
        if self.plan.flavor == Flavor::Jit
            && (op.is("func.call_indirect") || self.plan.recursive_calls.contains(&op.id()))
        {
            self.check_stack(op);
        }
        let code = &self.code;
        let returned = code.call(code.signature(ty), callee, &arguments).try_as_basic_value().basic();
        let types: Vec<_> = op.results().types().collect();
        Ok(self.move_descriptors(&types, &code.returned_parts(returned), |bytes, old| {
            let new = code.dynamic_slot(bytes);
            code.copy_bytes(new, old, bytes);
            code.call_external("free", &[old], None);
            new
        }))
    }

    /// Stops an endless recursion here, since an overflow inside libc could leave one of its locks held.
    fn check_stack(&self, call: Op<'_>) {
        let (code, name) = (&self.code, STACK_LIMIT.to_string_lossy());
        let limit =
            code.module.get_global(&name).unwrap_or_else(|| code.module.add_global(code.index_type(), None, &name));
        let limit = code.load(code.index_type(), limit.as_pointer_value().into());
        let top = code.intrinsic("stacksave", &[code.pointer_type()], &[]).expect("it has a result");
        let top = code.cast(InstructionOpcode::PtrToInt, top, code.index_type());
        self.require(code.compare(IntPredicate::UGT, top, limit), || self.fail(call));
    }

    pub(super) fn return_values(&self, values: Values<'_>) {
        let (code, types) = (&self.code, values.types().collect::<Vec<_>>());
        code.return_parts(&self.move_descriptors(&types, &self.all_parts(values), |bytes, old| {
            let new = code.malloc(bytes);
            code.copy_bytes(new, old, bytes);
            new
        }));
    }

    /// The descriptor of an unranked memref lives on the stack, and crosses a return on the heap.
    /// `relocate` is given its size and address.
    fn move_descriptors(
        &self,
        types: &[Type],
        parts: &[V<'c>],
        relocate: impl Fn(V<'c>, V<'c>) -> V<'c>,
    ) -> Vec<V<'c>> {
        let code = &self.code;
        let moved = |(ty, parts): (&Type, &[V<'c>])| match parts {
            &[rank, descriptor] if ty.is_memref() => {
                vec![rank, relocate(code.add(code.mul(rank, code.index(16)), code.index(24)), descriptor)]
            }
            _ => parts.to_vec(),
        };
        types.iter().zip(split_parts(types, parts)).flat_map(moved).collect()
    }
}
