//! The borders of generated code: MLIR's C interface in both directions, and the JIT's entry points.

use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode::{And, BitCast, Or};
use rilm_ir::{Op, Result, Type};
use rilm_passes::cpu::TENSOR_ARGUMENTS;

use super::Translator;
use super::code::{Code, T, V};
use super::memref::View;
use super::types::{element_bytes, part_count, split_parts};
use crate::plan::{c_name, function_type};

/// `guard(jump_buffer, task, context, index)` calls the task after a `_setjmp`, which Rust cannot call itself.
pub(crate) const GUARD: &str = "rilm.guard";

/// The JIT's `entry(slots, _)`, where `slots` points to each argument and then to room for each result.
pub(crate) fn entry_symbol(function: Op<'_>) -> String {
    format!("rilm.entry.{}", function.id().index())
}

/// Whether the C interface returns these through a pointer in its first parameter.
fn returns_struct(results: &[Type]) -> bool {
    results.iter().map(|&ty| part_count(ty)).sum::<usize>() > 1
}

impl<'c> Code<'c> {
    /// The parts as C passes them: narrow floats go in floating-point registers.
    fn c_types(&self, ty: Type) -> Vec<T<'c>> {
        if ty == Type::f16() {
            vec![self.context.f16_type().into()]
        } else if ty == Type::bf16() {
            vec![self.context.bf16_type().into()]
        } else {
            self.part_types([ty])
                .into_iter()
                .map(|part| if ty.is_int() { self.stored_type(part) } else { part })
                .collect()
        }
    }

    fn to_c(&self, ty: Type, parts: &[V<'c>]) -> Vec<V<'c>> {
        let convert = |(&part, to)| if ty.is_int() { self.to_stored(part) } else { self.cast(BitCast, part, to) };
        parts.iter().zip(self.c_types(ty)).map(convert).collect()
    }

    fn leave_c(&self, ty: Type, parts: &[V<'c>]) -> Vec<V<'c>> {
        let convert = |(&part, to)| if ty.is_int() { self.unstore(part, to) } else { self.cast(BitCast, part, to) };
        parts.iter().zip(self.part_types([ty])).map(convert).collect()
    }

    /// Applies `convert` to the parts of each value.
    fn convert_each(
        &self,
        types: &[Type],
        parts: &[V<'c>],
        convert: impl Fn(&Self, Type, &[V<'c>]) -> Vec<V<'c>>,
    ) -> Vec<V<'c>> {
        types.iter().zip(split_parts(types, parts)).flat_map(|(&ty, parts)| convert(self, ty, parts)).collect()
    }

    fn c_results(&self, results: &[Type]) -> Vec<T<'c>> {
        results.iter().flat_map(|&ty| self.c_types(ty)).collect()
    }
}

impl<'m, 'c> Translator<'m, 'c> {
    pub(super) fn define_c_interface(&mut self, op: Op<'m>) -> Result {
        let callee = self.declare(op)?;
        let code = &self.code;
        let (inputs, results) = function_type(op).signature().unwrap_or_default();
        let by_pointer = returns_struct(results);
        let passed = |&ty: &Type| if ty.is_memref() { vec![code.pointer_type()] } else { code.c_types(ty) };
        let types: Vec<_> =
            by_pointer.then(|| code.pointer_type()).into_iter().chain(inputs.iter().flat_map(passed)).collect();
        let result = code.c_results(results).first().copied().filter(|_| !by_pointer);
        let parameters = code.begin(code.module.add_function(&c_name(op), code.function_type(&types, result), None));

        let mut rest = &parameters[usize::from(by_pointer)..];
        let (mut arguments, mut copies) = (Vec::new(), Vec::new());
        for (index, &ty) in inputs.iter().enumerate() {
            let given = rest.split_off(..passed(&ty).len()).expect("each argument has its parameters");
            arguments.extend(match ty.is_memref() {
                true => self.receive_memref(op, index, given[0], &mut copies),
                false => code.leave_c(ty, given),
            });
        }
        let returned = code.returned_parts(code.call_function(callee, &arguments));
        for copy in copies {
            code.call_external("free", &[copy], None);
        }
        let returned = code.convert_each(results, &returned, Code::to_c);
        if by_pointer {
            code.store(code.pack(&returned), parameters[0]);
        }
        code.finish(returned.first().copied().filter(|_| !by_pointer));
        Ok(())
    }

    /// Reads a descriptor, and holds it to the argument's type. A tensor may have any strides: if they are not
    /// row-major it is copied, and `copies` gets what must be freed.
    fn receive_memref(&self, op: Op<'_>, index: usize, descriptor: V<'c>, copies: &mut Vec<V<'c>>) -> Vec<V<'c>> {
        let (code, ty) = (&self.code, function_type(op).signature().unwrap_or_default().0[index]);
        let parts = code.load_value(ty, descriptor);
        if !ty.is_ranked_memref() {
            return parts;
        }
        let given = View::unchecked(&parts, element_bytes(ty.element()));
        let mut view = code.view(ty, &parts);
        let skipped = code.binary(inkwell::values::InstructionOpcode::Sub, given.offset, view.offset);
        view.aligned = code.offset(given.aligned, skipped, view.element_bytes);
        let all = |conditions: Vec<V<'c>>| conditions.into_iter().fold(code.bool(true), |a, b| code.binary(And, a, b));
        let same = |a, b| code.compare(IntPredicate::EQ, a, b);
        let sizes_fit = all(view.sizes.iter().zip(&given.sizes).map(|(&a, &b)| same(a, b)).collect());
        let is_empty = code.compare_with(IntPredicate::EQ, code.product(&view.sizes), 0);
        let stride_fits = |dim: usize| {
            code.binary(Or, same(view.strides[dim], given.strides[dim]), same(view.sizes[dim], code.index(1)))
        };
        let strides_fit = code.binary(Or, is_empty, all((0..ty.rank()).map(stride_fits).collect()));
        let complaint = format!("argument {index} of {} does not match its type", c_name(op));
        if ty.layout().is_some() || !op.ints_attr(TENSOR_ARGUMENTS).contains(&(index as i64)) {
            self.require(code.binary(And, sizes_fit, strides_fit), || self.abort(&complaint));
            return view.parts();
        }
        self.require(sizes_fit, || self.abort(&complaint));

        let ready = code.join(&[code.pointer_type(); 2]);
        let strided = code.branch(strides_fit);
        code.jump(&ready, &[view.aligned, code.pointer_type().const_zero()]);
        code.resume(strided);
        let (rank, bytes) = (code.index(ty.rank() as i64), code.index(view.element_bytes as i64));
        let copy = code.malloc(code.mul(code.product(&view.sizes), bytes));
        self.require(code.is_not_null(copy), || self.abort("out of memory"));
        let sizes = code.offset(descriptor, code.index(3), 8);
        let arguments = [copy, code.address(&given, &[]), bytes, rank, sizes, code.offset(sizes, rank, 8)];
        code.call_external("rilm_gather", &arguments, Some(code.pointer_type()));
        code.jump(&ready, &[copy, copy]);
        let chosen = code.enter(&ready);
        view.aligned = chosen[0];
        copies.push(chosen[1]);
        view.parts()
    }

    /// The body of a function that is only declared: a call of the C function.
    pub(super) fn forward_to_c(&self, op: Op<'_>, parameters: &[V<'c>]) {
        let code = &self.code;
        let (inputs, results) = function_type(op).signature().unwrap_or_default();
        let has_interface = op.attr("llvm.emit_c_interface").is_some();
        let mut arguments = code.convert_each(inputs, parameters, |code, ty, parts| match parts {
            _ if has_interface && ty.is_memref() => vec![code.spill(code.pack(parts))],
            // C extends narrow arguments to `int`.
            &[part] if ty.is_int() && ty.width() < Some(32) => {
                vec![code.resize(part, 32, !ty.is_unsigned() && ty != Type::i1())]
            }
            _ => code.to_c(ty, parts),
        });
        let types = code.c_results(results);
        let result = if types.len() > 1 { Some(code.struct_type(&types)) } else { types.first().copied() };
        let returned = match result {
            Some(result) if has_interface && returns_struct(results) => {
                arguments.insert(0, code.slot(result));
                code.call_external(&c_name(op), &arguments, None);
                Some(code.load(result, arguments[0]))
            }
            _ => code.call_external(&c_name(op), &arguments, result),
        };
        code.return_parts(&code.convert_each(results, &code.returned_parts(returned), Code::leave_c));
    }

    pub(super) fn define_jit_entry(&mut self, op: Op<'m>) -> Result {
        let callee = self.declare(op)?;
        let code = &self.code;
        let (inputs, results) = function_type(op).signature().unwrap_or_default();
        let ty = code.function_type(&[code.pointer_type(), code.index_type()], None);
        let slots = code.begin(code.module.add_function(&entry_symbol(op), ty, None))[0];
        let slot = |index: usize| code.load(code.pointer_type(), code.offset(slots, code.index(index as i64), 8));
        let arguments = inputs.iter().enumerate().flat_map(|(index, &ty)| code.load_value(ty, slot(index)));
        let returned = code.returned_parts(code.call_function(callee, &arguments.collect::<Vec<_>>()));
        for (index, parts) in split_parts(results, &returned).into_iter().enumerate() {
            code.store_value(results[index], parts, slot(inputs.len() + index));
        }
        code.finish(None);
        Ok(())
    }

    pub(super) fn define_guard(&self) {
        let code = &self.code;
        let (pointer, index) = (code.pointer_type(), code.index_type());
        let set_jump = code.function_type(&[pointer], Some(code.context.i32_type().into()));
        let set_jump = code.module.add_function("_setjmp", set_jump, None);
        code.mark(set_jump, "returns_twice");
        let guard =
            code.module.add_function(GUARD, code.function_type(&[pointer, pointer, pointer, index], None), None);
        let parameters = code.begin(guard);
        let status = code.call_function(set_jump, &parameters[..1]).expect("_setjmp has a result");
        let jumped = code.branch(code.compare_with(IntPredicate::EQ, status, 0));
        code.call(code.function_type(&[pointer, index], None), parameters[1], &parameters[2..]);
        code.finish(None);
        code.resume(jumped);
        code.finish(None);
    }
}
