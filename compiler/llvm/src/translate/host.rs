//! Printing, checks and failures. The JIT hands them to rilm; a library has only libc.

use inkwell::values::InstructionOpcode::FPExt;
use rilm_dialects::shared::function::signature;
use rilm_ir::{Attr, Op, Result, Type};
use rilm_runtime::LibraryFunction;
use rilm_runtime::print::punctuation;

use super::code::{V, built, lane_count};
use super::{Flavor, Translator, unsupported};

/// The function of MLIR's runner library that this declares. The JIT stands in for those.
pub(crate) fn library_function(function: Op<'_>) -> Option<LibraryFunction> {
    let (inputs, _) = signature(function)?;
    LibraryFunction::named(function.symbol_name()?, inputs.len()).filter(|_| function.body().is_none())
}

impl<'m, 'c> Translator<'m, 'c> {
    /// Calls `rilm_host(op, slots)`, where `slots` points to each operand and then to room for each result.
    pub(super) fn host_call(&self, op: Op<'_>) -> Result<Vec<V<'c>>> {
        if self.plan.flavor == Flavor::Library || op.results().types().any(|ty| !ty.is_scalar()) {
            return Err(unsupported(op));
        }
        let code = &self.code;
        let slots: Vec<_> = op.operands().types().chain(op.results().types()).map(|ty| code.slot_for(ty)).collect();
        for (operand, &slot) in op.operands().iter().zip(&slots) {
            code.store_value(operand.ty(), self.parts(operand), slot);
        }
        code.call_external("rilm_host", &[code.index(op.id().index() as i64), code.spill(code.pack(&slots))], None);
        let results = op.results().types().zip(&slots[op.operands().len()..]);
        Ok(results.flat_map(|(ty, &slot)| code.load_value(ty, slot)).collect())
    }

    pub(super) fn assertion(&self, op: Op<'_>) -> Vec<V<'c>> {
        self.require(self.get(op.operand(0)), || self.fail(op));
        Vec::new()
    }

    /// Goes on where the condition holds. `stop` ends the other path.
    pub(super) fn require(&self, condition: V<'c>, stop: impl FnOnce()) {
        let failed = self.code.branch(condition);
        let passed = self.code.here();
        self.code.resume(failed);
        stop();
        self.code.resume(passed);
    }

    /// Ends the run with the op's failure.
    pub(super) fn fail(&self, op: Op<'_>) {
        if self.plan.flavor == Flavor::Library {
            return self.abort(&crate::failure_message(op));
        }
        self.code.call_external("rilm_fail", &[self.code.index(op.id().index() as i64)], None);
        built(self.code.builder.build_unreachable());
    }

    pub(super) fn abort(&self, message: &str) {
        let (code, line) = (&self.code, format!("error: {message}\n"));
        code.call_external(
            "write",
            &[code.i32(2), code.text(&line), code.index(line.len() as i64)],
            Some(code.index_type()),
        );
        code.call_external("abort", &[], None);
        built(code.builder.build_unreachable());
    }

    pub(super) fn print(&self, op: Op<'_>) -> Result<Vec<V<'c>>> {
        if self.plan.flavor == Flavor::Jit {
            return self.host_call(op);
        }
        let code = &self.code;
        let (mut format, mut arguments) = (String::new(), Vec::new());
        if let Some(source) = op.operands().first() {
            let (value, element) = (self.get(source), source.ty().element());
            let lanes = lane_count(value).map(|count| (0..count as i64).map(|lane| code.lane(value, code.index(lane))));
            let scalars: Vec<_> = lanes.map_or(vec![value], Iterator::collect);
            arguments.extend(scalars.into_iter().map(|scalar| self.promote(scalar, element)));
            let conversion = if element.is_float() {
                "%g"
            } else if is_printed_unsigned(element) {
                "%lu"
            } else {
                "%ld"
            };
            let shape = if source.ty().is_vector() && source.ty().rank() == 0 { &[1] } else { source.ty().shape() };
            let nest = |inner: String, &size: &i64| format!("( {} )", vec![inner; size as usize].join(", "));
            format = shape.iter().rev().fold(conversion.to_owned(), nest);
        }
        match op.attr("stringLiteral").and_then(Attr::as_bytes) {
            Some(text) => format += &String::from_utf8_lossy(text).replace('%', "%%"),
            None => format += punctuation(op),
        }
        arguments.insert(0, code.text(&format));
        code.call_typed("printf", code.context.i32_type().fn_type(&[code.pointer_type().into()], true), &arguments);
        Ok(Vec::new())
    }

    /// The scalar as an argument of `printf`.
    fn promote(&self, scalar: V<'c>, ty: Type) -> V<'c> {
        match ty.is_float() {
            true => self.code.cast(FPExt, self.code.widen(scalar, ty), self.code.ty(Type::f64())),
            false => self.code.resize(scalar, 64, !is_printed_unsigned(ty)),
        }
    }
}

fn is_printed_unsigned(ty: Type) -> bool {
    ty.is_unsigned() || ty.is_index() || ty == Type::i1()
}
