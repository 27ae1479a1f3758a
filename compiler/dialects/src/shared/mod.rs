//! The interfaces that ops of several dialects implement, and the pieces that their hooks share.

pub(crate) mod atomic;
pub mod branch;
pub(crate) mod call;
pub(crate) mod cast;
pub(crate) mod control_syntax;
pub mod destination;
pub(crate) mod directives;
pub(crate) mod enclosing;
pub mod function;
pub(crate) mod loop_like;
pub(crate) mod query;
pub(crate) mod region_branch;
pub(crate) mod signature;
pub(crate) mod strided;
pub(crate) mod switch;
pub(crate) mod symbol;
pub(crate) mod syntax;
pub(crate) mod tables;
pub(crate) mod types;

use rilm_ir::{Attr, AttrKind, Catalog, Instance, Type};

/// The first position at which two lists of types differ, and the two types there.
pub(crate) fn first_mismatch(
    left: impl IntoIterator<Item = Type>,
    right: impl IntoIterator<Item = Type>,
) -> Option<(usize, Type, Type)> {
    let mut pairs = left.into_iter().zip(right).enumerate().map(|(index, (left, right))| (index, left, right));
    pairs.find(|&(_, left, right)| left != right && !left.is_wildcard() && !right.is_wildcard())
}

/// The case of an enum attribute such as `spirv.storage_class`, if it has one with this keyword.
pub fn enum_case(catalog: &'static dyn Catalog, name: &str, keyword: &str) -> Option<Attr> {
    let def = catalog.attr_def(name)?;
    let cases = def.spec?.enumeration()?;
    let params = vec![Attr::i64(cases.value_of(keyword)? as i64)];
    Some(Attr::new(AttrKind::Dialect(Instance { def, params })))
}

/// The interfaces and directives that any dialect may use.
pub(crate) fn register(hooks: &mut rilm_syntax::Hooks) {
    hooks.interface("BranchOpInterface").verify(branch::verify);
    hooks.interface("DestinationStyleOpInterface").verify_regions(destination::verify);
    hooks.interface("FunctionOpInterface").verify(function::verify);
    hooks.interface("OffsetSizeAndStrideOpInterface").verify(strided::verify);
    hooks.interface("ShapedDimOpInterface").verify(crate::shaped::checks::dim_op);
    hooks.interface("SymbolOpInterface").verify(symbol::verify);
    hooks.interface("SymbolTable").verify_regions(symbol::verify_table);
    hooks.interface("WeightedBranchOpInterface").verify(branch::verify_weights);
    directives::register(hooks);
}

/// What the verifier of a type or an attribute returns: a message that has no place yet.
pub(crate) type Refusal = Result<(), String>;

/// Returns the message as a [`Refusal`] unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(format!($($message)+));
        }
    };
}
pub(crate) use require;
