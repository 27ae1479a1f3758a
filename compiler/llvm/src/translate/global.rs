//! `memref.global`.

use inkwell::GlobalVisibility;
use inkwell::module::Linkage;
use rilm_ir::{Attr, AttrKind, Op, Result};
use rilm_passes::cpu::global_value;

use super::code::V;
use super::memref::ALIGNMENT;
use super::types::element_bytes;
use super::{Translator, unsupported};
use crate::plan::symbol_of;

impl<'m, 'c> Translator<'m, 'c> {
    /// The address of the first element. The unit that is the global's home defines it.
    pub(super) fn global(&self, op: Op<'m>) -> Result<V<'c>> {
        let (code, initial) = (&self.code, op.attr("initial_value"));
        let name = if initial.is_some() { symbol_of(op) } else { op.symbol_name().unwrap_or_default().to_owned() };
        if let Some(global) = code.module.get_global(&name) {
            return Ok(global.as_pointer_value().into());
        }
        let ty = op.attr("type").and_then(Attr::as_type).ok_or_else(|| unsupported(op))?;
        self.check_types(op, [ty])?;
        let bytes = ty.element_count().and_then(|count| count.checked_mul(element_bytes(ty.element()) as i64));
        let bytes = bytes.and_then(|bytes| u32::try_from(bytes).ok());
        let array = code.context.i8_type().array_type(bytes.ok_or_else(|| op.error("is larger than 4 GiB"))?);
        let global = code.module.add_global(array, None, &name);
        if let Some(initial) = initial {
            global.set_constant(op.attr("constant").is_some());
            global.set_alignment(op.int_attr("alignment").unwrap_or(0).max(ALIGNMENT) as u32);
            match self.plan.home(op) {
                Some(_) => global.set_visibility(GlobalVisibility::Hidden),
                None => global.set_linkage(Linkage::Internal),
            }
            if self.plan.home(op).is_none_or(|unit| unit == self.unit) {
                global.set_initializer(&match initial.kind() {
                    AttrKind::Unit => array.const_zero(),
                    _ => code.context.const_string(global_value(op)?.bytes(), false),
                });
            }
        }
        Ok(global.as_pointer_value().into())
    }
}
