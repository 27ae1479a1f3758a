//! Making a dialect's types, and those of them that have a shape.

use rilm_ir::{Attr, Catalog, Instance, Type, TypeKind};
use rilm_syntax::AttrPrinter;

/// `None` if no dialect has a type of this name.
pub(crate) fn dialect_type(catalog: &'static dyn Catalog, name: &str, params: Vec<Attr>) -> Option<Type> {
    Some(Type::new(TypeKind::Dialect(Instance { def: catalog.type_def(name)?, params })))
}

/// For a type whose parameters start with its sizes and its element type.
pub(crate) fn sizes_and_element(it: &Instance) -> Option<(Option<&[i64]>, Type)> {
    Some((it.params.first()?.as_dense_array(), it.params.get(1)?.as_type()?))
}

/// `<2x3xf32>` for such a type, with any further parameters before the `>`.
pub(crate) fn print_shaped(p: &mut AttrPrinter, it: &Instance) {
    let Some((Some(sizes), element)) = sizes_and_element(it) else { return };
    p.str("<");
    p.dimensions(sizes);
    p.str(if sizes.is_empty() { "" } else { "x" });
    p.ty(element);
    for attr in it.params[2..].iter().filter_map(Attr::present) {
        p.str(", ");
        p.attr(attr);
    }
    p.str(">");
}

/// A tensor type, which has no rank without a shape.
pub(crate) fn tensor_of(shape: Option<&[i64]>, element: Type) -> Type {
    shape.map_or_else(|| Type::new(TypeKind::UnrankedTensor { element }), |shape| Type::tensor(shape, element))
}
