//! Constants and arithmetic, on scalars and vectors alike.

use rilm_ir::{Attr, AttrKind, Builder, Dense, Instance, Module, Type, ValueId};

/// An `arith.constant`; the attribute has a type.
pub(crate) fn constant(b: &mut Builder<'_>, value: Attr) -> ValueId {
    let ty = value.ty().expect("a typed attribute");
    b.op("arith.constant").attr("value", value).value(ty)
}

/// `scalar` itself for a scalar type, and its splat for a shaped one.
pub(crate) fn splat_attr(scalar: Attr, ty: Type) -> Attr {
    if ty.is_shaped() { Attr::dense(Dense::splat(ty, &scalar)) } else { scalar }
}

pub(crate) fn int(b: &mut Builder<'_>, value: impl Into<i128>, ty: Type) -> ValueId {
    constant(b, splat_attr(Attr::int(value, ty.element()), ty))
}

pub(crate) fn float(b: &mut Builder<'_>, value: f64, ty: Type) -> ValueId {
    constant(b, splat_attr(Attr::float(value, ty.element()), ty))
}

/// The zero of a signless integer, a float, a complex number, or a vector of scalars.
pub(crate) fn zero(b: &mut Builder<'_>, ty: Type) -> ValueId {
    match ty.complex_part() {
        Some(part) => {
            let zero = Attr::from_bits(0, part);
            b.op("complex.constant").attr("value", Attr::array([zero.clone(), zero])).value(ty)
        }
        None => constant(b, splat_attr(Attr::from_bits(0, ty.element()), ty)),
    }
}

/// An op whose result has the type of its operand.
pub(crate) fn unary(b: &mut Builder<'_>, name: &str, x: ValueId) -> ValueId {
    b.value(name, &[x], b.ty(x))
}

/// An op whose result has the type of its first operand.
pub(crate) fn binary(b: &mut Builder<'_>, name: &str, x: ValueId, y: ValueId) -> ValueId {
    b.value(name, &[x, y], b.ty(x))
}

/// `predicate` is a keyword such as `slt`.
pub(crate) fn cmpi(b: &mut Builder<'_>, predicate: &str, x: ValueId, y: ValueId) -> ValueId {
    compare(b, "arith.cmpi", predicate, x, y)
}

/// `predicate` is a keyword such as `olt`.
pub(crate) fn cmpf(b: &mut Builder<'_>, predicate: &str, x: ValueId, y: ValueId) -> ValueId {
    compare(b, "arith.cmpf", predicate, x, y)
}

fn compare(b: &mut Builder<'_>, name: &str, predicate: &str, x: ValueId, y: ValueId) -> ValueId {
    let (predicate, ty) = (op_enum(b.module, name, "predicate", predicate), b.ty(x).with_element(Type::i1()));
    b.op(name).operands(&[x, y]).attr("predicate", predicate).value(ty)
}

pub(crate) fn select(b: &mut Builder<'_>, condition: ValueId, then: ValueId, otherwise: ValueId) -> ValueId {
    b.value("arith.select", &[condition, then, otherwise], b.ty(then))
}

/// Between `index` and an integer, with its sign. Nothing, if the value has that type.
pub(crate) fn index_cast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.ty(value) == ty { value } else { b.value("arith.index_cast", &[value], ty) }
}

/// A case of an enum that an op stores as an integer.
fn op_enum(module: &Module, op: &str, attribute: &str, keyword: &str) -> Attr {
    let cases = module.catalog().op(op).and_then(|def| def.spec.attribute(attribute)?.enumeration());
    let case = cases.and_then(|cases| Some(Attr::int(cases.value_of(keyword)?, Type::int(cases.width))));
    case.unwrap_or_else(|| panic!("{attribute} of {op} has no case {keyword}"))
}

/// A case of an enum that is a dialect's attribute: `#arith.fastmath<fast>` is `("arith.fastmath", "fast")`.
pub(crate) fn dialect_enum(module: &Module, name: &str, keyword: &str) -> Attr {
    let case = module.catalog().attr_def(name).and_then(|def| {
        let cases = def.spec?.enumeration()?;
        let params = vec![Attr::int(cases.value_of(keyword)?, Type::int(cases.width))];
        Some(Attr::new(AttrKind::Dialect(Instance { def, params })))
    });
    case.unwrap_or_else(|| panic!("#{name} has no case {keyword}"))
}

/// The signless integer of the same width; any other type itself.
pub(crate) fn signless(ty: Type) -> Type {
    ty.width().filter(|_| ty.is_int()).map_or(ty, Type::int)
}

/// The same integer with another signedness.
pub(crate) fn with_signedness(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.ty(value) == ty { value } else { b.value("builtin.unrealized_conversion_cast", &[value], ty) }
}
