//! `memref.global`.

use inkwell::GlobalVisibility;
use inkwell::module::Linkage;
use rilm_ir::{Attr, Op, Result};
use rilm_passes::cpu::{global_value, repeated_element};

use super::code::V;
use super::memref::ALIGNMENT;
use super::types::element_bytes;
use super::{Translator, unsupported};
use crate::plan::symbol_of;

/// A larger splat is made when the program first asks for it.
const LARGEST_STORED_SPLAT: i64 = 4 << 20;

/// Saturates, so that no memory is found for a size that overflows.
fn byte_count(global: Op<'_>) -> Option<i64> {
    let ty = global.attr("type")?.as_type()?;
    Some(ty.shape().iter().fold(element_bytes(ty.element()) as i64, |bytes, &size| bytes.saturating_mul(size)))
}

fn alignment(global: Op<'_>) -> i64 {
    global.int_attr("alignment").unwrap_or(0).max(ALIGNMENT)
}

/// The element of a global that is filled at run time, and whose symbol holds only a pointer.
pub(crate) fn deferred_splat(global: Op<'_>) -> Option<&[u8]> {
    repeated_element(global).filter(|_| byte_count(global) > Some(LARGEST_STORED_SPLAT))
}

impl<'m, 'c> Translator<'m, 'c> {
    /// The address of the first element, for the op `user`.
    pub(super) fn global_elements(&self, global: Op<'m>, user: Op<'m>) -> Result<V<'c>> {
        let (code, symbol) = (&self.code, self.global(global)?);
        let (Some(element), Some(bytes)) = (deferred_splat(global), byte_count(global)) else { return Ok(symbol) };
        let sizes = [element.len() as i64, bytes, alignment(global)].map(|size| code.index(size));
        let arguments = [&[symbol, code.text(element)], &sizes[..]].concat();
        let elements =
            code.call_external("rilm_splat", &arguments, Some(code.pointer_type())).expect("it has a result");
        self.require(code.is_not_null(elements), || self.fail(user));
        Ok(elements)
    }

    /// The address of the symbol. The unit that is the global's home defines it.
    pub(super) fn global(&self, op: Op<'m>) -> Result<V<'c>> {
        let (code, is_defined) = (&self.code, op.attr("initial_value").is_some());
        let name = if is_defined { symbol_of(op) } else { op.symbol_name().unwrap_or_default().to_owned() };
        if let Some(global) = code.module.get_global(&name) {
            return Ok(global.as_pointer_value().into());
        }
        self.check_types(op, op.attr("type").and_then(Attr::as_type))?;
        let is_deferred = deferred_splat(op).is_some();
        let is_ours = is_defined && self.plan.home(op).is_none_or(|unit| unit == self.unit);
        let zeros = |bytes: i64| code.context.i8_type().array_type(bytes as u32).const_zero();
        let contents = match repeated_element(op) {
            _ if !is_ours => zeros(0),
            _ if is_deferred => zeros(8),
            Some([0]) => zeros(byte_count(op).ok_or_else(|| unsupported(op))?),
            _ => code.context.const_string(global_value(op)?.bytes(), false),
        };
        let global = code.module.add_global(contents.get_type(), None, &name);
        if is_ours {
            global.set_initializer(&contents);
        }
        if is_defined {
            global.set_constant(op.attr("constant").is_some() && !is_deferred);
            global.set_alignment(alignment(op) as u32);
            match self.plan.home(op) {
                Some(_) => global.set_visibility(GlobalVisibility::Hidden),
                None => global.set_linkage(Linkage::Internal),
            }
        }
        Ok(global.as_pointer_value().into())
    }
}
