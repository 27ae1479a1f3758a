//! The `sparse_tensor` dialect.

mod encoding;
mod encoding_rules;
mod encoding_syntax;
mod iteration;
mod regions;
mod storage;

use rilm_ir::check::{Datum, Function};
use rilm_syntax::Hooks;

pub use encoding::{Encoding, Field, LevelFormat, LevelType, Slice};

pub(crate) fn register(hooks: &mut Hooks) {
    encoding_syntax::register(hooks);
    iteration::register(hooks);
    regions::register(hooks);
    storage::register(hooks);
    hooks.checks.functions.extend([
        ("getSparseTensorEncoding", Function::General(encoding_of)),
        ("isSlice", Function::AttrTest(|attr| Encoding::from_attr(attr).is_some_and(|it| !it.slices.is_empty()))),
    ]);
}

fn encoding_of<'a>(arguments: &[Datum<'a>]) -> Datum<'a> {
    match arguments {
        [Datum::Type(ty)] if !ty.is_wildcard() => Encoding::attr_of(*ty).map_or(Datum::Null, Datum::Attr),
        _ => Datum::Unknown,
    }
}
