//! The values that predicates compute with.

use rilm_ods::predicate::Term;

use crate::{Attr, AttrKind, Op, Region, Type, Value, Values};

/// What a C++ expression in a predicate stands for. Truth values are 0 and 1.
#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Unknown,
    Null,
    Int(i64),
    Text(&'a [u8]),
    Type(Type),
    Attr(&'a Attr),
    Value(Value<'a>),
    Region(Region<'a>),
    Op(Op<'a>),
    Ints(&'a [i64]),
    Bools(&'a [bool]),
    Types(&'a [Type]),
    Attrs(&'a [Attr]),
    /// A list parameter of a dialect's type or attribute.
    Params(&'a [Attr]),
    Values(Values<'a>),
    TypesOf(Values<'a>),
    Repeated(Type, usize),
    /// A list in braces, whose items are computed when they are asked for.
    Terms(&'a [Term]),
}

/// A dialect's C++ function, method or class that predicates name. A method's first argument is its receiver, and a
/// class is the test of being one.
#[derive(Clone, Copy)]
pub enum Function {
    TypeTest(fn(Type) -> bool),
    AttrTest(fn(&Attr) -> bool),
    OpTest(fn(Op<'_>) -> bool),
    TypeOf(fn(Type) -> Option<Type>),
    NumberOf(fn(Type) -> Option<i64>),
    General(for<'a> fn(&[Datum<'a>]) -> Datum<'a>),
}

impl Function {
    pub(super) fn call<'a>(self, arguments: &[Datum<'a>]) -> Datum<'a> {
        match (self, arguments) {
            (Function::General(function), _) => function(arguments),
            (_, [Datum::Type(ty)]) if ty.is_wildcard() => Datum::Unknown,
            (Function::TypeTest(test), [Datum::Type(ty)]) => test(*ty).into(),
            (Function::AttrTest(test), [Datum::Attr(attr)]) => test(attr).into(),
            (Function::OpTest(test), [Datum::Op(op)]) => test(*op).into(),
            (Function::OpTest(_), [Datum::Null]) => false.into(),
            (Function::TypeOf(function), [Datum::Type(ty)]) => function(*ty).map(Datum::Type).into(),
            (Function::NumberOf(function), [Datum::Type(ty)]) => function(*ty).map(Datum::Int).into(),
            _ => Datum::Unknown,
        }
    }
}

impl From<bool> for Datum<'_> {
    fn from(value: bool) -> Self {
        Datum::Int(value.into())
    }
}

impl<'a> From<Option<Datum<'a>>> for Datum<'a> {
    fn from(known: Option<Datum<'a>>) -> Self {
        known.unwrap_or(Datum::Unknown)
    }
}

impl<'a> Datum<'a> {
    /// What an attribute holds, which is also what a parameter that is held as that attribute is in C++.
    pub fn inside(attr: &'a Attr) -> Datum<'a> {
        match attr.kind() {
            AttrKind::Int(value, _) => Datum::Int(*value as i64),
            AttrKind::String(bytes, _) => Datum::Text(bytes),
            AttrKind::Type(ty) => Datum::Type(*ty),
            AttrKind::Array(items) => Datum::Params(items),
            AttrKind::DenseArray(element, values) if element.is_int() => Datum::Ints(values),
            AttrKind::Absent => Datum::Null,
            _ => Datum::Attr(attr),
        }
    }

    pub fn as_type(self) -> Option<Type> {
        if let Datum::Type(ty) = self { Some(ty).filter(|ty| !ty.is_wildcard()) } else { None }
    }

    pub fn as_int(self) -> Option<i64> {
        match self {
            Datum::Int(value) => Some(value),
            Datum::Attr(attr) => attr.as_int().or_else(|| Some(attr.enum_value()? as i64)),
            _ => None,
        }
    }

    pub(super) fn truth(self) -> Option<bool> {
        match self {
            Datum::Unknown => None,
            Datum::Null | Datum::Int(0) => Some(false),
            _ => Some(true),
        }
    }

    /// The length of a list.
    pub(super) fn size(self) -> Option<usize> {
        Some(match self {
            Datum::Text(items) => items.len(),
            Datum::Ints(items) => items.len(),
            Datum::Bools(items) => items.len(),
            Datum::Types(items) => items.len(),
            Datum::Attrs(items) | Datum::Params(items) => items.len(),
            Datum::Values(items) | Datum::TypesOf(items) => items.len(),
            Datum::Repeated(_, count) => count,
            Datum::Terms(items) => items.len(),
            Datum::Region(region) => region.blocks().len(),
            Datum::Attr(attr) => match attr.kind() {
                AttrKind::Array(items) => items.len(),
                AttrKind::Dict(entries) => entries.len(),
                AttrKind::DenseArray(_, values) => values.len(),
                AttrKind::String(bytes, _) => bytes.len(),
                _ => return None,
            },
            _ => return None,
        })
    }

    /// An item of any list but [`Datum::Terms`].
    pub(super) fn item(self, index: usize) -> Option<Datum<'a>> {
        match self {
            Datum::Ints(items) => items.get(index).copied().map(Datum::Int),
            Datum::Bools(items) => items.get(index).copied().map(Datum::from),
            Datum::Types(items) => items.get(index).copied().map(Datum::Type),
            Datum::Attrs(items) => items.get(index).map(Datum::Attr),
            Datum::Params(items) => items.get(index).map(Datum::inside),
            Datum::Values(items) => items.get(index).map(Datum::Value),
            Datum::TypesOf(items) => items.get(index).map(|value| Datum::Type(value.ty())),
            Datum::Repeated(ty, count) => (index < count).then_some(Datum::Type(ty)),
            Datum::Attr(attr) => match attr.as_array() {
                Some(items) => items.get(index).map(Datum::Attr),
                None => Datum::Ints(attr.as_dense_array()?).item(index),
            },
            _ => None,
        }
    }

    /// Cuts a list by `front` items at the start and `back` at the end.
    pub(super) fn trimmed(self, front: usize, back: usize) -> Option<Datum<'a>> {
        let range = front..self.size()?.checked_sub(back)?;
        match self {
            Datum::Ints(items) => items.get(range).map(Datum::Ints),
            Datum::Bools(items) => items.get(range).map(Datum::Bools),
            Datum::Types(items) => items.get(range).map(Datum::Types),
            Datum::Values(items) => Some(Datum::Values(items.slice(range))),
            Datum::TypesOf(items) => Some(Datum::TypesOf(items.slice(range))),
            _ => None,
        }
    }
}
