//! Types. Each is interned, so a `Type` is one pointer, and equal types are the same pointer.

use std::borrow::Borrow;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use crate::intern::Interner;
use crate::{Attr, AttrKind, FloatKind, Instance};

/// A size, offset or stride that is known only at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Int(u32, Signedness),
    Index,
    Float(FloatKind),
    None,
    Complex(Type),
    Tuple(Vec<Type>),
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    /// `scalable` has one entry a dimension.
    Vector {
        shape: Vec<i64>,
        scalable: Vec<bool>,
        element: Type,
    },
    Tensor {
        shape: Vec<i64>,
        element: Type,
        encoding: Option<Attr>,
    },
    UnrankedTensor {
        element: Type,
    },
    /// An identity affine map and memory space 0 are `None`; [`Type::memref_with`] sees to it.
    MemRef {
        shape: Vec<i64>,
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    },
    UnrankedMemRef {
        element: Type,
        space: Option<Attr>,
    },
    Dialect(Instance),
    /// A type that we have no definition of, as written after `!dialect.`.
    Opaque {
        dialect: &'static str,
        body: String,
    },
    /// The type of a result of an opaque or broken op. It fits any use.
    Wildcard,
}

struct TypeNode {
    kind: TypeKind,
    spelling: OnceLock<Box<str>>,
}

impl TypeNode {
    const fn new(kind: TypeKind) -> TypeNode {
        TypeNode { kind, spelling: OnceLock::new() }
    }
}

impl Borrow<TypeKind> for TypeNode {
    fn borrow(&self) -> &TypeKind {
        &self.kind
    }
}

#[derive(Clone, Copy)]
pub struct Type(&'static TypeNode);

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// The commonest types are statics, which spares them the interner's lock.
macro_rules! common_types {
    ($($name:ident = $variant:ident $(($($field:tt)*))?;)*) => {
        impl Type {
            $(pub fn $name() -> Type {
                static NODE: TypeNode = TypeNode::new(TypeKind::$variant $(($($field)*))?);
                Type(&NODE)
            })*

            pub fn new(kind: TypeKind) -> Type {
                static TYPES: Interner<TypeKind, TypeNode> = Interner::new();
                match kind {
                    $(TypeKind::$variant $(($($field)*))? => Type::$name(),)*
                    _ => Type(TYPES.get(&kind).unwrap_or_else(|| TYPES.insert(Box::new(TypeNode::new(kind))))),
                }
            }
        }
    };
}

common_types! {
    index = Index;
    none = None;
    wildcard = Wildcard;
    i1 = Int(1, Signedness::Signless);
    i8 = Int(8, Signedness::Signless);
    i16 = Int(16, Signedness::Signless);
    i32 = Int(32, Signedness::Signless);
    i64 = Int(64, Signedness::Signless);
    f16 = Float(FloatKind::F16);
    bf16 = Float(FloatKind::BF16);
    f32 = Float(FloatKind::F32);
    f64 = Float(FloatKind::F64);
}

impl Type {
    /// A signless integer.
    pub fn int(width: u32) -> Type {
        Type::new(TypeKind::Int(width, Signedness::Signless))
    }

    pub fn float(kind: FloatKind) -> Type {
        Type::new(TypeKind::Float(kind))
    }

    pub fn function(inputs: impl Into<Vec<Type>>, results: impl Into<Vec<Type>>) -> Type {
        Type::new(TypeKind::Function { inputs: inputs.into(), results: results.into() })
    }

    pub fn vector(shape: &[i64], element: Type) -> Type {
        Type::new(TypeKind::Vector { shape: shape.to_vec(), scalable: vec![false; shape.len()], element })
    }

    pub fn tensor(shape: &[i64], element: Type) -> Type {
        Type::new(TypeKind::Tensor { shape: shape.to_vec(), element, encoding: None })
    }

    pub fn memref(shape: &[i64], element: Type) -> Type {
        Type::memref_with(shape, element, None, None)
    }

    pub fn memref_with(shape: &[i64], element: Type, layout: Option<Attr>, space: Option<Attr>) -> Type {
        let layout = layout.filter(|layout| !layout.as_affine_map().is_some_and(|map| map.is_identity()));
        Type::new(TypeKind::MemRef { shape: shape.to_vec(), element, layout, space: named_space(space) })
    }

    pub fn unranked_memref(element: Type, space: Option<Attr>) -> Type {
        Type::new(TypeKind::UnrankedMemRef { element, space: named_space(space) })
    }

    pub fn kind(self) -> &'static TypeKind {
        &self.0.kind
    }

    pub(crate) fn spelling(self) -> &'static OnceLock<Box<str>> {
        &self.0.spelling
    }

    pub fn is_index(self) -> bool {
        self == Type::index()
    }

    pub fn is_wildcard(self) -> bool {
        self == Type::wildcard()
    }

    /// An integer of any signedness; not `index`.
    pub fn is_int(self) -> bool {
        matches!(self.kind(), TypeKind::Int(..))
    }

    pub fn is_signless_int(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    pub fn is_unsigned(self) -> bool {
        self.signedness() == Some(Signedness::Unsigned)
    }

    pub fn is_int_or_index(self) -> bool {
        self.is_int() || self.is_index()
    }

    pub fn is_float(self) -> bool {
        self.float_kind().is_some()
    }

    pub fn is_int_or_float(self) -> bool {
        self.is_int() || self.is_float()
    }

    /// An integer, `index` or a float.
    pub fn is_scalar(self) -> bool {
        matches!(self.kind(), TypeKind::Int(..) | TypeKind::Index | TypeKind::Float(_))
    }

    pub fn signedness(self) -> Option<Signedness> {
        if let TypeKind::Int(_, signedness) = self.kind() { Some(*signedness) } else { None }
    }

    pub fn float_kind(self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.kind() { Some(*kind) } else { None }
    }

    /// The width of an integer or a float.
    pub fn width(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Int(width, _) => Some(*width),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The width of a scalar, with 64 bits for `index`.
    pub fn scalar_width(self) -> Option<u32> {
        if self.is_index() { Some(64) } else { self.width() }
    }

    /// The type of each part of a complex number.
    pub fn complex_part(self) -> Option<Type> {
        if let TypeKind::Complex(part) = self.kind() { Some(*part) } else { None }
    }

    /// The inputs and results of a function type.
    pub fn signature(self) -> Option<(&'static [Type], &'static [Type])> {
        if let TypeKind::Function { inputs, results } = self.kind() { Some((inputs, results)) } else { None }
    }

    pub fn instance(self) -> Option<&'static Instance> {
        if let TypeKind::Dialect(instance) = self.kind() { Some(instance) } else { None }
    }

    /// The parameters, if this is the dialect type with this full name, such as `spirv.struct`.
    pub fn instance_of(self, name: &str) -> Option<&'static Instance> {
        self.instance().filter(|instance| instance.def.name == name)
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// Ranked or not.
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. } | TypeKind::UnrankedTensor { .. })
    }

    pub fn is_ranked_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// Ranked or not.
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. })
    }

    pub fn is_ranked_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. })
    }

    /// A vector, tensor or memref, or a dialect's type that has a shape.
    pub fn is_shaped(self) -> bool {
        self.element() != self
    }

    /// The element type of a shaped type; any other type is its own element.
    pub fn element(self) -> Type {
        match self.kind() {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor { element }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. } => *element,
            TypeKind::Dialect(instance) => instance.shape().map_or(self, |(_, element)| element),
            _ => self,
        }
    }

    pub fn ranked_shape(self) -> Option<&'static [i64]> {
        match self.kind() {
            TypeKind::Vector { shape, .. } | TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => {
                Some(shape)
            }
            TypeKind::Dialect(instance) => instance.shape()?.0,
            _ => None,
        }
    }

    pub fn has_rank(self) -> bool {
        self.ranked_shape().is_some()
    }

    /// Empty for a type without a rank.
    pub fn shape(self) -> &'static [i64] {
        self.ranked_shape().unwrap_or_default()
    }

    pub fn rank(self) -> usize {
        self.shape().len()
    }

    pub fn has_static_shape(self) -> bool {
        self.ranked_shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
    }

    pub fn dynamic_dim_count(self) -> usize {
        self.shape().iter().filter(|&&size| size == DYNAMIC).count()
    }

    /// The number of elements of a static shape, saturating.
    pub fn element_count(self) -> Option<i64> {
        self.has_static_shape().then(|| self.shape().iter().fold(1, |count: i64, &size| count.saturating_mul(size)))
    }

    /// Which dimensions of a vector are scalable.
    pub fn scalable_dims(self) -> &'static [bool] {
        if let TypeKind::Vector { scalable, .. } = self.kind() { scalable } else { &[] }
    }

    pub fn is_scalable(self) -> bool {
        self.scalable_dims().contains(&true)
    }

    pub fn encoding(self) -> Option<&'static Attr> {
        if let TypeKind::Tensor { encoding, .. } = self.kind() { encoding.as_ref() } else { None }
    }

    pub fn layout(self) -> Option<&'static Attr> {
        if let TypeKind::MemRef { layout, .. } = self.kind() { layout.as_ref() } else { None }
    }

    pub fn memory_space(self) -> Option<&'static Attr> {
        match self.kind() {
            TypeKind::MemRef { space, .. } | TypeKind::UnrankedMemRef { space, .. } => space.as_ref(),
            _ => None,
        }
    }

    /// The same container of another element; `new` itself for a type that is not shaped.
    pub fn with_element(self, new: Type) -> Type {
        if !self.is_shaped() {
            return new;
        }
        let mut kind = self.kind().clone();
        if let TypeKind::Vector { element, .. }
        | TypeKind::Tensor { element, .. }
        | TypeKind::UnrankedTensor { element }
        | TypeKind::MemRef { element, .. }
        | TypeKind::UnrankedMemRef { element, .. } = &mut kind
        {
            *element = new;
        }
        Type::new(kind)
    }

    /// The same kind of container with another shape. A memref loses its layout.
    pub fn with_shape(self, shape: &[i64]) -> Type {
        let element = self.element();
        match self.kind() {
            TypeKind::Vector { scalable, .. } if scalable.len() == shape.len() => {
                Type::new(TypeKind::Vector { shape: shape.to_vec(), scalable: scalable.clone(), element })
            }
            TypeKind::Vector { .. } => Type::vector(shape, element),
            _ if self.is_memref() => Type::memref_with(shape, element, None, self.memory_space().cloned()),
            _ => Type::new(TypeKind::Tensor { shape: shape.to_vec(), element, encoding: self.encoding().cloned() }),
        }
    }

    /// The strides and offset of a ranked memref, in elements, unless its layout has none.
    pub fn strides_and_offset(self) -> Option<(Vec<i64>, i64)> {
        let TypeKind::MemRef { shape, layout, .. } = self.kind() else { return None };
        match layout.as_ref().map(Attr::kind) {
            None => Some((row_major_strides(shape), 0)),
            Some(AttrKind::Strided { strides, offset }) => Some((strides.clone(), *offset)),
            Some(AttrKind::AffineMap(map)) => map.strides_and_offset(),
            Some(_) => None,
        }
    }
}

fn named_space(space: Option<Attr>) -> Option<Attr> {
    space.filter(|space| space.as_int() != Some(0))
}

/// The product of two sizes, strides or offsets, either of which may be [`DYNAMIC`].
pub fn static_product(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

/// The sum of two sizes, strides or offsets, either of which may be [`DYNAMIC`].
pub fn static_sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// As in MLIR, every stride outside a dynamic or empty dimension is dynamic.
pub fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![1; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = if shape[dim] > 0 { static_product(strides[dim], shape[dim]) } else { DYNAMIC };
    }
    strides
}

/// Whether two shapes may be the same at run time.
pub fn compatible_shapes(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC)
}
