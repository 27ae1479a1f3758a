//! `isa<>`: whether a type or attribute is of a C++ class.

use rilm_ods::predicate::{AttrClass, Class, Sign, TypeClass};

use super::{Datum, Scope, Truth};
use crate::{Attr, AttrKind, Instance, Signedness, Type, TypeKind};

fn namespace(class: &str) -> &str {
    class.rsplit_once("::").map_or("", |(namespace, _)| namespace)
}

pub(super) fn short_name(path: &str) -> &str {
    path.rsplit(':').next().unwrap_or(path)
}

impl Datum<'_> {
    pub(super) fn instance(&self) -> Option<&Instance> {
        match self {
            Datum::Type(ty) => ty.instance(),
            Datum::Attr(attr) => attr.instance(),
            _ => None,
        }
    }

    /// The dialect of a type or attribute that is kept as text.
    fn opaque_dialect(self) -> Option<&'static str> {
        match self {
            Datum::Type(ty) if let TypeKind::Opaque { dialect, .. } = ty.kind() => Some(dialect),
            Datum::Attr(attr) if let AttrKind::Opaque { dialect, .. } = attr.kind() => Some(dialect),
            _ => None,
        }
    }

    fn is_opaque(self) -> bool {
        self.opaque_dialect().is_some()
    }
}

impl Scope<'_> {
    pub(super) fn is(self, subject: Datum<'_>, class: Class) -> Truth {
        let truth = self.is_by_definition(subject, class);
        // What a known dialect writes in a syntax that we cannot read may be of any class but a concrete builtin one.
        let is_concrete = matches!(class, Class::Type(_) | Class::Attr(_))
            && !matches!(class, Class::Type(TypeClass::Shaped | TypeClass::Float) | Class::Attr(AttrClass::Elements));
        let is_unread =
            || subject.opaque_dialect().is_some_and(|dialect| self.catalog().dialect_checks(dialect).is_some());
        truth.filter(|&holds| holds || is_concrete || !is_unread())
    }

    fn is_by_definition(self, subject: Datum<'_>, class: Class) -> Truth {
        let has_class =
            |class: &str| subject.instance().and_then(|it| it.def.spec).is_some_and(|it| it.cpp_class == class);
        match (subject, class) {
            (Datum::Type(ty), _) if ty.is_wildcard() => None,
            (Datum::Type(ty), Class::Type(class)) => self.is_type(ty, class),
            (Datum::Attr(attr), Class::Attr(class)) => Some(is_attr(attr, class)),
            (Datum::Attr(attr), Class::Defined("mlir::FusedLoc") | Class::Foreign("mlir::FusedLoc")) => {
                Some(matches!(attr.as_location(), Some(crate::Location::Fused { .. })))
            }
            (_, Class::Defined(class) | Class::Foreign(class)) if self.may_be_unread(subject, class) => None,
            (Datum::Type(_) | Datum::Attr(_), Class::Defined(class)) => Some(has_class(class)),
            (Datum::Type(_) | Datum::Attr(_), Class::Interface(interface)) => self.implements(subject, interface),
            (Datum::Type(_) | Datum::Attr(_), Class::Foreign(class)) => match self.function(class) {
                Some(test) => test.call(&[subject]).truth(),
                None if has_class(class) => Some(true),
                None => self.catalog().param_by_class(class).map(|_| false),
            },
            (Datum::Op(op), Class::Interface(name)) if op.def().is_registered() => {
                Some(op.implements(short_name(name)))
            }
            (Datum::Null, _) => Some(false),
            _ => None,
        }
    }

    /// Whether this is of the class, as far as its name tells, and was kept as text because its syntax is unknown.
    fn may_be_unread(self, subject: Datum<'_>, class: &str) -> bool {
        let (dialect, body) = match subject {
            Datum::Type(ty) if let TypeKind::Opaque { dialect, body } = ty.kind() => (dialect, body),
            Datum::Attr(attr) if let AttrKind::Opaque { dialect, body, .. } = attr.kind() => (dialect, body),
            _ => return false,
        };
        self.catalog()
            .param_by_class(class)
            .is_some_and(|spec| spec.dialect == *dialect && body.starts_with(spec.mnemonic))
    }

    /// Another dialect can attach its interface to a type from outside, so silence is a no only within one namespace.
    fn implements(self, subject: Datum<'_>, interface: &str) -> Truth {
        let (name, home) = (short_name(interface), namespace(interface));
        let def = subject.instance().map(|instance| instance.def);
        if def.is_some_and(|def| def.implements(name)) {
            return Some(true);
        }
        if let Some(test) = self.function(interface) {
            return test.call(&[subject]).truth();
        }
        match (def, subject) {
            (Some(def), _) => (namespace(def.spec?.cpp_class) == home).then_some(false),
            (None, Datum::Type(ty)) if name == "PtrLikeTypeInterface" && !subject.is_opaque() => Some(ty.is_memref()),
            (None, Datum::Attr(_)) if !subject.is_opaque() && home == "mlir" && !name.contains("Elements") => {
                Some(false)
            }
            _ => None,
        }
    }

    fn is_type(self, ty: Type, class: TypeClass) -> Truth {
        let interface = |name| match ty.instance() {
            // A known dialect's type that was kept as text may implement anything.
            None if matches!(ty.kind(), TypeKind::Opaque { dialect, .. } if self.catalog().dialect_checks(dialect).is_some()) => {
                None
            }
            None => Some(false),
            Some(instance) if instance.def.spec.is_some() => Some(instance.def.implements(name)),
            Some(_) => self.method(name, &[Datum::Type(ty)]).map_or(Some(false), Datum::truth),
        };
        Some(match (class, ty.kind()) {
            (TypeClass::Integer(sign, width), TypeKind::Int(actual, signedness)) => {
                let wanted = match sign {
                    Sign::Any => *signedness,
                    Sign::Signless => Signedness::Signless,
                    Sign::Signed => Signedness::Signed,
                    Sign::Unsigned => Signedness::Unsigned,
                };
                wanted == *signedness && width.is_none_or(|width| width == *actual)
            }
            (TypeClass::FloatFormat(keyword), TypeKind::Float(kind)) => kind.name() == keyword,
            (TypeClass::Float, _) => ty.is_float() || interface("FloatType")?,
            (TypeClass::Shaped, _) => ty.is_shaped() || interface("ShapedType")?,
            (TypeClass::ValueSemantics, _) => ty.is_vector() || ty.is_tensor() || interface("ValueSemantics")?,
            (TypeClass::FixedVector, TypeKind::Vector { .. }) => !ty.is_scalable(),
            (TypeClass::ScalableVector, _) => ty.is_scalable(),
            (TypeClass::Any, _)
            | (TypeClass::Index, TypeKind::Index)
            | (TypeClass::Complex, TypeKind::Complex(_))
            | (TypeClass::None, TypeKind::None)
            | (TypeClass::Tuple, TypeKind::Tuple(_))
            | (TypeClass::Function, TypeKind::Function { .. })
            | (TypeClass::Opaque, TypeKind::Opaque { .. })
            | (TypeClass::Vector, TypeKind::Vector { .. })
            | (TypeClass::Tensor | TypeClass::RankedTensor, TypeKind::Tensor { .. })
            | (TypeClass::Tensor | TypeClass::UnrankedTensor, TypeKind::UnrankedTensor { .. })
            | (TypeClass::BaseMemRef | TypeClass::MemRef, TypeKind::MemRef { .. })
            | (TypeClass::BaseMemRef | TypeClass::UnrankedMemRef, TypeKind::UnrankedMemRef { .. }) => true,
            _ => false,
        })
    }
}

fn is_attr(attr: &Attr, class: AttrClass) -> bool {
    use {AttrClass as C, AttrKind as K};
    match (class, attr.kind()) {
        (C::Bool, _) => attr.as_bool().is_some(),
        (C::Elements, K::Dialect(instance)) => instance.def.implements("ElementsAttr"),
        (C::Elements, _) => attr.is_elements(),
        (C::Typed, K::Dialect(instance)) => instance.def.implements("TypedAttr"),
        (C::Typed, _) => attr.ty().is_some(),
        (C::MemRefLayout, K::Dialect(instance)) => instance.def.implements("MemRefLayoutAttrInterface"),
        (C::Location, K::Dialect(instance)) => instance.def.implements("IsLocation"),
        (C::FlatSymbolRef, K::SymbolRef(path)) => path.len() == 1,
        (C::DenseIntArray(width), K::DenseArray(ty, _)) => ty.is_signless_int() && ty.width() == Some(width),
        (C::DenseFloatArray(width), K::DenseArray(ty, _)) => ty.is_float() && ty.width() == Some(width),
        (C::DenseIntElements, K::Dense(dense)) => dense.ty().element().is_int_or_index(),
        (C::DenseFloatElements, K::Dense(dense)) => dense.ty().element().is_float(),
        (C::SplatElements, K::Dense(dense)) => dense.is_splat(),
        (C::SplatElements, K::DenseStrings(_, strings)) => strings.len() == 1,
        (C::Any, _)
        | (C::Unit, K::Unit)
        | (C::Integer, K::Int(..) | K::WideInt(..))
        | (C::Float, K::Float(..))
        | (C::String, K::String(..))
        | (C::Type, K::Type(_))
        | (C::Array, K::Array(_))
        | (C::Dictionary, K::Dict(_))
        | (C::SymbolRef, K::SymbolRef(_))
        | (C::AffineMap | C::MemRefLayout, K::AffineMap(_))
        | (C::IntegerSet, K::IntegerSet(_))
        | (C::DenseArray, K::DenseArray(..))
        | (C::DenseElements | C::DenseIntOrFloatElements, K::Dense(_))
        | (C::DenseElements | C::DenseStringElements, K::DenseStrings(..))
        | (C::DenseResourceElements, K::DenseResource(..))
        | (C::SparseElements, K::Sparse { .. })
        | (C::StridedLayout | C::MemRefLayout, K::Strided { .. })
        | (C::Distinct, K::Distinct(..))
        | (C::Location, K::Location(_))
        | (C::Opaque, K::Opaque { .. }) => true,
        _ => false,
    }
}
