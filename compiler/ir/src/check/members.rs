//! The methods and functions that predicates call: MLIR's own, the getters of parameters, and dialects' hooks.

use rilm_ods::predicate::{Accessor, Builder, Class, Term, TypeClass};

use super::classes::short_name;
use super::evaluate::Evaluator;
use super::{Datum, Function, Scope};
use crate::{Attr, AttrKind, FloatKind, Instance, Type, TypeKind};

impl Scope<'_> {
    fn hook(self, dialect: &str, name: &str) -> Option<Function> {
        let functions = &self.catalog().dialect_checks(dialect)?.functions;
        functions.iter().find(|(other, _)| *other == name).map(|(_, function)| *function)
    }

    /// A namespace of the path names the dialect. Without one, it is that of the definition.
    pub(super) fn function(self, path: &str) -> Option<Function> {
        let name = short_name(path);
        let mut namespaces = path.rsplit("::").skip(1).filter(|namespace| *namespace != "mlir");
        let named = namespaces.find_map(|namespace| self.hook(&namespace.to_ascii_lowercase(), name));
        named.or_else(|| self.hook(self.dialect(), name))
    }

    pub(super) fn method<'a>(self, name: &str, arguments: &[Datum<'a>]) -> Option<Datum<'a>> {
        let instance: Option<&'a Instance> = match *arguments.first()? {
            Datum::Type(ty) => ty.instance(),
            Datum::Attr(attr) => attr.instance(),
            _ => None,
        };
        let dialect = instance.map_or(self.dialect(), |instance| instance.def.dialect());
        match self.hook(dialect, name) {
            Some(hook) => Some(hook.call(arguments)),
            None => parameter(instance.filter(|_| arguments.len() == 1)?, name),
        }
    }

    /// `Class::get` of a type whose parameters are the arguments.
    pub(super) fn construct<'a>(self, class: &str, arguments: &[Datum<'a>]) -> Option<Datum<'a>> {
        let qualified = [class.to_owned(), format!("mlir::{class}"), format!("mlir::{}::{class}", self.dialect())];
        let spec = qualified.iter().find_map(|class| self.catalog().param_by_class(class))?;
        // The text of a project's type with syntax in C++ is kept unread, so no type made here would equal it.
        let spec = Some(spec).filter(|spec| spec.place.is_none() || !spec.has_custom_format)?;
        let def = self.catalog().type_def(&format!("{}.{}", spec.dialect, spec.mnemonic))?;
        let params =
            arguments.iter().map(|argument| argument.as_type().map(Attr::of_type)).collect::<Option<Vec<_>>>()?;
        (params.len() == spec.parameters.len())
            .then(|| Datum::Type(Type::new(TypeKind::Dialect(Instance { def, params }))))
    }
}

/// The parameter that a getter such as `getElementType` reads.
fn parameter<'a>(instance: &'a Instance, getter: &str) -> Option<Datum<'a>> {
    let letters = |name: &'static str| name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase());
    let wanted = getter.strip_prefix("get")?.bytes().map(|byte| byte.to_ascii_lowercase());
    let index = instance.def.spec?.parameters.iter().position(|spec| letters(spec.name).eq(wanted.clone()))?;
    instance.params.get(index).map(Datum::inside)
}

fn cpp_name(accessor: Accessor) -> Option<&'static str> {
    Some(match accessor {
        Accessor::Type => "getType",
        Accessor::ElementType | Accessor::ElementTypeOrSelf => "getElementType",
        Accessor::Shape => "getShape",
        Accessor::ElementCount => "getNumElements",
        Accessor::Width => "getWidth",
        Accessor::Encoding => "getEncoding",
        Accessor::MemorySpace => "getMemorySpace",
        Accessor::Value => "getValue",
        Accessor::Inputs => "getInputs",
        Accessor::Results => "getResults",
        _ => return None,
    })
}

impl<'a> Evaluator<'_, 'a> {
    pub(super) fn get(&mut self, accessor: Accessor, receiver: &'a Term) -> Option<Datum<'a>> {
        // A dialect's type may have a rank but no shape.
        if let (Accessor::Size, Term::Get(Accessor::Shape, shaped)) = (accessor, receiver)
            && let shaped @ Datum::Type(ty) = self.term(shaped)
            && ty.instance().is_some()
            && let Some(rank) = self.scope.method("getRank", &[shaped])
        {
            return Some(rank);
        }
        let receiver = self.term(receiver);
        self.access(accessor, receiver)
    }

    fn access(&self, accessor: Accessor, receiver: Datum<'a>) -> Option<Datum<'a>> {
        Some(match (accessor, receiver) {
            (Accessor::Type, Datum::Value(value)) => Datum::Type(value.ty()),
            (Accessor::Type, Datum::Values(values)) => Datum::TypesOf(values),
            (Accessor::Type, Datum::Attr(attr)) if attr.ty().is_some() => Datum::Type(attr.ty()?),
            (Accessor::Size, Datum::Attr(attr)) if attr.is_elements() => Datum::Int(attr.ty()?.element_count()?),
            (Accessor::Size, _) => Datum::Int(receiver.size()? as i64),
            (Accessor::DropFront, _) => receiver.trimmed(1, 0)?,
            (Accessor::DropBack, _) => receiver.trimmed(0, 1)?,
            (Accessor::IsPowerOfTwo, _) => (receiver.as_int()? as u64).is_power_of_two().into(),
            (Accessor::Operands, Datum::Op(op)) => Datum::Values(op.operands()),
            (Accessor::Results, Datum::Op(op)) => Datum::Values(op.results()),
            (Accessor::Parent, Datum::Op(op)) => op.parent().map_or(Datum::Null, Datum::Op),
            (Accessor::ElementTypeOrSelf, Datum::Value(_) | Datum::Attr(_)) => {
                self.access(accessor, self.access(Accessor::Type, receiver)?)?
            }
            (Accessor::ElementTypeOrSelf, Datum::Type(_))
                if !self.scope.is(receiver, Class::Type(TypeClass::Shaped))? =>
            {
                receiver
            }
            (Accessor::TypeId, Datum::Type(ty)) => Datum::Text(class_name(ty)?.as_bytes()),
            _ if receiver.instance().is_some() => {
                let count = || {
                    let shape =
                        (accessor == Accessor::ElementCount).then(|| self.access(Accessor::Shape, receiver))??;
                    (0..shape.size()?).try_fold(1, |count: i64, dim| count.checked_mul(shape.item(dim)?.as_int()?))
                };
                self.scope.method(cpp_name(accessor)?, &[receiver]).or_else(|| count().map(Datum::Int))?
            }
            (Accessor::Value, Datum::Attr(attr)) => match attr.kind() {
                AttrKind::Array(items) => Datum::Attrs(items),
                _ => Some(Datum::inside(attr)).filter(|inside| !matches!(inside, Datum::Attr(_)))?,
            },
            (Accessor::Value, Datum::Int(_) | Datum::Text(_) | Datum::Null) => receiver,
            (_, Datum::Attr(attr)) if attr.is_elements() => type_member(accessor, attr.ty()?)?,
            _ => type_member(accessor, receiver.as_type()?)?,
        })
    }

    pub(super) fn build(&mut self, builder: Builder, arguments: &'a [Term]) -> Option<Type> {
        let mut datum = |index: usize| Some(self.term(arguments.get(index)?));
        let (first, second, third) = (datum(0), datum(1), datum(2));
        let (ty, other) = (first.and_then(Datum::as_type), second.and_then(Datum::as_type));
        let shaped = ty.filter(|ty| ty.is_shaped());
        Some(match builder {
            Builder::Integer => Type::int(first?.as_int()?.try_into().ok()?),
            Builder::Index => Type::index(),
            Builder::Float(keyword) => Type::float(FloatKind::from_name(keyword)?),
            Builder::Complex => Type::new(TypeKind::Complex(ty?)),
            Builder::Tensor => Type::tensor(&self.ints(&arguments[0])?, other?),
            Builder::Vector if third.is_none() => Type::vector(&self.ints(&arguments[0])?, other?),
            Builder::Vector => {
                let (shape, flags) = (self.ints(&arguments[0])?, self.ints(&arguments[2])?);
                let scalable = (0..shape.len()).map(|dim| flags.get(dim).is_some_and(|&flag| flag != 0)).collect();
                Type::new(TypeKind::Vector { shape, scalable, element: other? })
            }
            Builder::WithElement => {
                ty.filter(|ty| ty.instance().is_none_or(|it| !it.def.implements("ShapedType")))?.with_element(other?)
            }
            Builder::WithShape => shaped?.with_shape(&self.ints(arguments.get(1)?)?),
            Builder::WithDim => {
                let mut shape = shaped?.shape().to_vec();
                *shape.get_mut(usize::try_from(second?.as_int()?).ok()?)? = third?.as_int()?;
                shaped?.with_shape(&shape)
            }
            Builder::WithoutDim => {
                let (vector, dim) = (ty.filter(|ty| ty.is_vector())?, usize::try_from(second?.as_int()?).ok()?);
                let (mut shape, mut scalable) = (vector.shape().to_vec(), vector.scalable_dims().to_vec());
                (dim < shape.len()).then(|| (shape.remove(dim), scalable.remove(dim)))?;
                Type::new(TypeKind::Vector { shape, scalable, element: vector.element() })
            }
            Builder::Widened => ty?.with_element(widened(ty?.element(), second?.as_int()?.try_into().ok()?)?),
        })
    }
}

fn widened(element: Type, factor: u32) -> Option<Type> {
    let width = element.width()?.checked_mul(factor)?;
    match element.signedness() {
        Some(signedness) => Some(Type::new(TypeKind::Int(width, signedness))),
        None => FloatKind::from_name(&format!("f{width}")).map(Type::float),
    }
}

fn type_member(accessor: Accessor, ty: Type) -> Option<Datum<'static>> {
    let optional = |attr: Option<&'static Attr>| attr.map_or(Datum::Null, Datum::Attr);
    Some(match (accessor, ty.kind()) {
        (Accessor::Type, TypeKind::Tuple(types)) => Datum::Types(types),
        (Accessor::ElementType, TypeKind::Complex(part)) => Datum::Type(*part),
        (Accessor::Width, _) => Datum::Int(ty.width()?.into()),
        (Accessor::Inputs, _) => Datum::Types(ty.signature()?.0),
        (Accessor::Results, _) => Datum::Types(ty.signature()?.1),
        _ if !ty.is_shaped() => return None,
        (Accessor::ElementType | Accessor::ElementTypeOrSelf, _) => Datum::Type(ty.element()),
        (Accessor::Shape, _) => ty.ranked_shape().map_or(Datum::Null, Datum::Ints),
        (Accessor::ElementCount, _) => Datum::Int(ty.element_count()?),
        (Accessor::ScalableDims, _) => Datum::Bools(ty.scalable_dims()),
        (Accessor::Encoding, _) => optional(ty.encoding()),
        (Accessor::MemorySpace, _) => optional(ty.memory_space()),
        (Accessor::HasIdentityLayout, _) => ty.layout().is_none().into(),
        (Accessor::IsStrided, _) if ty.layout().is_some_and(|layout| layout.instance().is_some()) => return None,
        (Accessor::IsStrided, _) => ty.strides_and_offset().is_some().into(),
        _ => return None,
    })
}

/// A name that types of one C++ class share.
fn class_name(ty: Type) -> Option<&'static str> {
    Some(match ty.kind() {
        TypeKind::Int(..) => "integer",
        TypeKind::Index => "index",
        TypeKind::Float(kind) => kind.name(),
        TypeKind::Vector { .. } => "vector",
        TypeKind::Tensor { .. } => "tensor",
        TypeKind::UnrankedTensor { .. } => "unranked_tensor",
        TypeKind::MemRef { .. } => "memref",
        TypeKind::UnrankedMemRef { .. } => "unranked_memref",
        TypeKind::Dialect(instance) => instance.def.name,
        _ => return None,
    })
}
