//! Attributes. They are counted references, compared by value, so a closed file's constants are freed.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use num_bigint::BigInt;
use rustc_hash::FxBuildHasher;

use crate::{AffineMap, Dense, Instance, IntegerSet, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrKind {
    Unit,
    /// The value as MLIR prints it: signed unless the type is unsigned, and 0 or 1 for `i1`.
    Int(i128, Type),
    /// An integer that `i128` cannot hold.
    WideInt(BigInt, Type),
    /// The bit pattern.
    Float(u128, Type),
    String(Box<[u8]>, Option<Type>),
    Type(Type),
    Array(Vec<Attr>),
    /// Sorted by name.
    Dict(Vec<NamedAttr>),
    /// The path from the root symbol, as string attributes.
    SymbolRef(Vec<Attr>),
    AffineMap(AffineMap),
    IntegerSet(IntegerSet),
    /// `array<T: ...>`. Floats are bit patterns.
    DenseArray(Type, Vec<i64>),
    Dense(Dense),
    /// One string for a splat.
    DenseStrings(Type, Vec<Box<[u8]>>),
    /// Names an entry of [`crate::Module::resources`].
    DenseResource(Type, String),
    Sparse {
        ty: Type,
        indices: Attr,
        values: Attr,
    },
    Strided {
        strides: Vec<i64>,
        offset: i64,
    },
    Distinct(u64, Attr),
    Location(Location),
    Dialect(Instance),
    /// An attribute that we have no definition of, as written after `#dialect.`.
    Opaque {
        dialect: &'static str,
        body: String,
        ty: Option<Type>,
    },
    /// An optional parameter of a dialect's type or attribute that was left out.
    Absent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Unknown,
    /// `start` and `end` are a line and a column.
    File {
        name: Attr,
        start: (u32, u32),
        end: (u32, u32),
    },
    Name {
        name: Attr,
        child: Option<Attr>,
    },
    CallSite {
        callee: Attr,
        caller: Attr,
    },
    Fused {
        locations: Vec<Attr>,
        metadata: Option<Attr>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttr {
    /// A literal, or the result of [`crate::intern`].
    pub name: &'static str,
    pub value: Attr,
}

impl NamedAttr {
    pub fn new(name: &'static str, value: Attr) -> NamedAttr {
        NamedAttr { name, value }
    }
}

pub fn find_attr<'a>(attrs: &'a [NamedAttr], name: &str) -> Option<&'a Attr> {
    attrs.iter().find(|attr| attr.name == name).map(|attr| &attr.value)
}

#[derive(PartialEq, Eq)]
struct AttrNode {
    hash: u64,
    kind: AttrKind,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Attr(Arc<AttrNode>);

impl Hash for Attr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Attr {
    pub fn new(kind: AttrKind) -> Attr {
        Attr(Arc::new(AttrNode { hash: FxBuildHasher.hash_one(&kind), kind }))
    }

    pub fn unit() -> Attr {
        static UNIT: LazyLock<Attr> = LazyLock::new(|| Attr::new(AttrKind::Unit));
        UNIT.clone()
    }

    pub fn absent() -> Attr {
        static ABSENT: LazyLock<Attr> = LazyLock::new(|| Attr::new(AttrKind::Absent));
        ABSENT.clone()
    }

    /// An integer, wrapped to the type's width.
    pub fn int(value: impl Into<i128>, ty: Type) -> Attr {
        Attr::new(AttrKind::Int(wrap_int(value.into(), ty), ty))
    }

    pub fn bool(value: bool) -> Attr {
        Attr::int(value, Type::i1())
    }

    pub fn i32(value: i32) -> Attr {
        Attr::int(value, Type::i32())
    }

    pub fn i64(value: i64) -> Attr {
        Attr::int(value, Type::i64())
    }

    pub fn index(value: i64) -> Attr {
        Attr::int(value, Type::index())
    }

    /// A float, rounded to the type, which must be a float type.
    pub fn float(value: f64, ty: Type) -> Attr {
        Attr::new(AttrKind::Float(ty.float_kind().expect("a float type").encode(value), ty))
    }

    /// The integer or float of type `ty` with this bit pattern.
    pub fn from_bits(bits: u128, ty: Type) -> Attr {
        if ty.is_float() { Attr::new(AttrKind::Float(bits, ty)) } else { Attr::int(bits as i128, ty) }
    }

    pub fn string(text: impl AsRef<[u8]>) -> Attr {
        Attr::new(AttrKind::String(text.as_ref().into(), None))
    }

    pub fn of_type(ty: Type) -> Attr {
        Attr::new(AttrKind::Type(ty))
    }

    pub fn array(items: impl IntoIterator<Item = Attr>) -> Attr {
        Attr::new(AttrKind::Array(items.into_iter().collect()))
    }

    pub fn dict(entries: impl IntoIterator<Item = NamedAttr>) -> Attr {
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|entry| entry.name);
        Attr::new(AttrKind::Dict(entries))
    }

    /// `@name`.
    pub fn symbol_ref(name: impl AsRef<[u8]>) -> Attr {
        Attr::new(AttrKind::SymbolRef(vec![Attr::string(name)]))
    }

    pub fn affine_map(map: AffineMap) -> Attr {
        Attr::new(AttrKind::AffineMap(map))
    }

    /// `array<i64: ...>`.
    pub fn i64_array(values: impl IntoIterator<Item = i64>) -> Attr {
        Attr::new(AttrKind::DenseArray(Type::i64(), values.into_iter().collect()))
    }

    /// `array<i32: ...>`.
    pub fn i32_array(values: impl IntoIterator<Item = i64>) -> Attr {
        Attr::new(AttrKind::DenseArray(Type::i32(), values.into_iter().collect()))
    }

    pub fn dense(dense: Dense) -> Attr {
        Attr::new(AttrKind::Dense(dense))
    }

    pub fn strided(strides: impl Into<Vec<i64>>, offset: i64) -> Attr {
        Attr::new(AttrKind::Strided { strides: strides.into(), offset })
    }

    pub fn location(location: Location) -> Attr {
        Attr::new(AttrKind::Location(location))
    }

    pub fn kind(&self) -> &AttrKind {
        &self.0.kind
    }

    /// The type of an attribute that has one.
    pub fn ty(&self) -> Option<Type> {
        match self.kind() {
            AttrKind::Int(_, ty)
            | AttrKind::WideInt(_, ty)
            | AttrKind::Float(_, ty)
            | AttrKind::DenseStrings(ty, _)
            | AttrKind::DenseResource(ty, _)
            | AttrKind::Sparse { ty, .. } => Some(*ty),
            AttrKind::Dense(dense) => Some(dense.ty()),
            AttrKind::String(_, ty) | AttrKind::Opaque { ty, .. } => Some(ty.unwrap_or_else(Type::none)),
            AttrKind::Dialect(instance) => instance.self_type(),
            _ => None,
        }
    }

    /// `None` for [`AttrKind::Absent`].
    pub fn present(&self) -> Option<&Attr> {
        (!matches!(self.kind(), AttrKind::Absent)).then_some(self)
    }

    /// The low 64 bits of an integer.
    pub fn as_int(&self) -> Option<i64> {
        if let AttrKind::Int(value, _) = self.kind() { Some(*value as i64) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.kind() {
            AttrKind::Int(value, ty) if *ty == Type::i1() => Some(*value != 0),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let AttrKind::Float(bits, ty) = self.kind() { Some(ty.float_kind()?.decode(*bits)) } else { None }
    }

    /// The bit pattern of an integer or a float, without bits beyond its width.
    pub fn as_bits(&self) -> Option<u128> {
        match self.kind() {
            AttrKind::Int(value, ty) => Some(*value as u128 & low_bits(ty.scalar_width()?)),
            AttrKind::Float(bits, _) => Some(*bits),
            _ => None,
        }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let AttrKind::String(bytes, _) = self.kind() { Some(bytes) } else { None }
    }

    /// A string that is valid UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    pub fn as_type(&self) -> Option<Type> {
        if let AttrKind::Type(ty) = self.kind() { Some(*ty) } else { None }
    }

    pub fn as_array(&self) -> Option<&[Attr]> {
        if let AttrKind::Array(items) = self.kind() { Some(items) } else { None }
    }

    pub fn as_dict(&self) -> Option<&[NamedAttr]> {
        if let AttrKind::Dict(entries) = self.kind() { Some(entries) } else { None }
    }

    pub fn as_symbol_path(&self) -> Option<&[Attr]> {
        if let AttrKind::SymbolRef(path) = self.kind() { Some(path) } else { None }
    }

    /// The last name of a symbol reference.
    pub fn as_symbol(&self) -> Option<&str> {
        self.as_symbol_path()?.last()?.as_str()
    }

    pub fn as_affine_map(&self) -> Option<&AffineMap> {
        if let AttrKind::AffineMap(map) = self.kind() { Some(map) } else { None }
    }

    pub fn as_integer_set(&self) -> Option<&IntegerSet> {
        if let AttrKind::IntegerSet(set) = self.kind() { Some(set) } else { None }
    }

    pub fn as_dense_array(&self) -> Option<&[i64]> {
        if let AttrKind::DenseArray(_, values) = self.kind() { Some(values) } else { None }
    }

    pub fn as_dense(&self) -> Option<&Dense> {
        if let AttrKind::Dense(dense) = self.kind() { Some(dense) } else { None }
    }

    pub fn as_location(&self) -> Option<&Location> {
        if let AttrKind::Location(location) = self.kind() { Some(location) } else { None }
    }

    /// A short list of integers in any of its forms: `array<i64: 1>`, `[1]` or `dense<1>`.
    pub fn to_ints(&self) -> Option<Vec<i64>> {
        const LONGEST_SPLAT: usize = 1 << 20;
        match self.kind() {
            AttrKind::DenseArray(ty, values) if ty.is_int() => Some(values.clone()),
            AttrKind::Array(items) => items.iter().map(Attr::as_int).collect(),
            AttrKind::Dense(dense) if dense.ty().element().is_int_or_index() => {
                (!dense.is_splat() || dense.len() <= LONGEST_SPLAT).then(|| dense.ints().collect())
            }
            _ => None,
        }
    }

    /// Dense, sparse or resource elements.
    pub fn is_elements(&self) -> bool {
        use AttrKind::{Dense, DenseResource, DenseStrings, Sparse};
        matches!(self.kind(), Dense(_) | DenseStrings(..) | DenseResource(..) | Sparse { .. })
    }

    pub fn instance(&self) -> Option<&Instance> {
        if let AttrKind::Dialect(instance) = self.kind() { Some(instance) } else { None }
    }

    /// The parameters, if this is the dialect attribute with this full name, such as `spirv.target_env`.
    pub fn instance_of(&self, name: &str) -> Option<&Instance> {
        self.instance().filter(|instance| instance.def.name == name)
    }

    /// The number of an enum case, whether it is stored as an integer or as a dialect attribute.
    pub fn enum_value(&self) -> Option<u64> {
        let number = self.instance().map_or(Some(self), |instance| instance.params.first())?;
        Some(number.as_bits()? as u64)
    }

    /// The keyword of an enum case that is a dialect attribute.
    pub fn enum_keyword(&self) -> Option<&'static str> {
        self.instance()?.def.spec?.enumeration()?.keyword_of(self.enum_value()?)
    }
}

pub(crate) fn low_bits(width: u32) -> u128 {
    if width >= 128 { u128::MAX } else { (1 << width) - 1 }
}

/// Brings a value into the range in which MLIR prints integers of this type.
pub fn wrap_int(value: i128, ty: Type) -> i128 {
    match ty.scalar_width() {
        Some(0) => 0,
        Some(width @ 1..128) if ty.is_unsigned() || ty == Type::i1() => value & low_bits(width) as i128,
        Some(width @ 1..128) => value << (128 - width) >> (128 - width),
        _ => value,
    }
}
