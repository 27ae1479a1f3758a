//! Constant tensors, as read-only globals.

use itertools::Itertools;
use rilm_ir::{Attr, Builder, InsertPoint, OpId, Result, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::buffer_type;
use crate::rewrite::unsupported;

/// Lets a back end load whole vectors of a constant.
const ALIGNMENT: i64 = 64;

/// The globals of each symbol table.
#[derive(Default)]
pub(super) struct Globals(FxHashMap<OpId, Table>);

struct Table {
    names: FxHashSet<String>,
    constants: FxHashMap<Attr, String>,
    /// Globals go in front of this op, in the order of their first uses.
    first: OpId,
}

impl Globals {
    /// A `memref.get_global` for an `arith.constant`. Equal constants share a global, and nothing is copied.
    pub(crate) fn get(&mut self, b: &mut Builder<'_>, constant: OpId) -> Result<ValueId> {
        let op = b.module.op(constant);
        let (Some(owner), Some(value)) = (op.symbol_table(), op.attr("value").cloned()) else {
            return Err(unsupported(op, "outside a module"));
        };
        let ty = buffer_type(op.result(0).ty());
        let table = self.0.entry(owner.id()).or_insert_with(|| Table {
            names: owner.children().filter_map(|child| child.symbol_name().map(str::to_owned)).collect(),
            constants: FxHashMap::default(),
            first: owner.children().next().expect("it holds the constant").id(),
        });
        let number = table.constants.len();
        let name = table.constants.entry(value.clone()).or_insert_with(|| {
            let element: String = ty.element().to_string().chars().filter(char::is_ascii_alphanumeric).collect();
            let stem = format!("__constant_{}", ty.shape().iter().map(i64::to_string).chain([element]).join("x"));
            let mut candidates =
                std::iter::once(stem.clone()).chain((number..).map(|number| format!("{stem}_{number}")));
            let name = candidates.find(|name| table.names.insert(name.clone())).expect("names do not run out");
            b.at(InsertPoint::Before(table.first))
                .op("memref.global")
                .attr("sym_name", Attr::string(&name))
                .attr("sym_visibility", Attr::string("private"))
                .attr("type", Attr::of_type(ty))
                .attr("initial_value", value)
                .attr("constant", Attr::unit())
                .attr("alignment", Attr::i64(ALIGNMENT))
                .insert();
            name
        });
        Ok(b.op("memref.get_global").attr("name", Attr::symbol_ref(name)).value(ty))
    }
}
