//! The C++ classes that `isa<>` asks about.

use serde::{Deserialize, Serialize};

use crate::records::{Record, Records, intern};

/// Names are qualified, without a leading `::`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    Type(TypeClass),
    Attr(AttrClass),
    /// A dialect's type or attribute that has a definition.
    Defined(&'static str),
    /// An interface or a trait.
    Interface(&'static str),
    /// A class that is written in C++, named as the condition names it.
    Foreign(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sign {
    Any,
    Signless,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeClass {
    Any,
    Integer(Sign, Option<u32>),
    Index,
    Float,
    /// The float type with this keyword.
    FloatFormat(&'static str),
    Complex,
    None,
    Tuple,
    Function,
    Opaque,
    Shaped,
    Vector,
    FixedVector,
    ScalableVector,
    Tensor,
    RankedTensor,
    UnrankedTensor,
    BaseMemRef,
    MemRef,
    UnrankedMemRef,
    ValueSemantics,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttrClass {
    Any,
    Unit,
    Bool,
    Integer,
    Float,
    String,
    Type,
    Array,
    Dictionary,
    SymbolRef,
    FlatSymbolRef,
    AffineMap,
    IntegerSet,
    DenseArray,
    DenseIntArray(u32),
    DenseFloatArray(u32),
    Elements,
    DenseElements,
    DenseIntOrFloatElements,
    DenseIntElements,
    DenseFloatElements,
    DenseStringElements,
    DenseResourceElements,
    SplatElements,
    SparseElements,
    StridedLayout,
    MemRefLayout,
    Distinct,
    Location,
    Opaque,
    Typed,
}

/// The name without the namespaces that conditions write or leave out as they please.
pub(super) fn unqualified(path: &str) -> &str {
    let path = path.trim_start_matches(':');
    ["mlir::", "llvm::", "std::"].iter().find_map(|namespace| path.strip_prefix(namespace)).unwrap_or(path)
}

pub(super) fn builtin(path: &str) -> Option<Class> {
    let name = unqualified(path);
    builtin_type(name).map(Class::Type).or_else(|| builtin_attr(name).map(Class::Attr))
}

fn builtin_type(name: &str) -> Option<TypeClass> {
    Some(match name {
        "Type" => TypeClass::Any,
        "IntegerType" => TypeClass::Integer(Sign::Any, None),
        "IndexType" => TypeClass::Index,
        "FloatType" => TypeClass::Float,
        "BFloat16Type" => TypeClass::FloatFormat("bf16"),
        "FloatTF32Type" => TypeClass::FloatFormat("tf32"),
        "ComplexType" => TypeClass::Complex,
        "NoneType" => TypeClass::None,
        "TupleType" => TypeClass::Tuple,
        "FunctionType" => TypeClass::Function,
        "OpaqueType" => TypeClass::Opaque,
        "ShapedType" => TypeClass::Shaped,
        "VectorType" => TypeClass::Vector,
        "FixedVectorType" => TypeClass::FixedVector,
        "ScalableVectorType" => TypeClass::ScalableVector,
        "TensorType" => TypeClass::Tensor,
        "RankedTensorType" => TypeClass::RankedTensor,
        "UnrankedTensorType" => TypeClass::UnrankedTensor,
        "BaseMemRefType" => TypeClass::BaseMemRef,
        "MemRefType" => TypeClass::MemRef,
        "UnrankedMemRefType" => TypeClass::UnrankedMemRef,
        "ValueSemantics" => TypeClass::ValueSemantics,
        _ => return float_format(name.strip_prefix("Float")?.strip_suffix("Type")?),
    })
}

/// The float type for a suffix such as `32` or `8E5M2`.
pub(super) fn float_format(suffix: &str) -> Option<TypeClass> {
    suffix.starts_with(|c: char| c.is_ascii_digit()).then(|| TypeClass::FloatFormat(intern(&format!("f{suffix}"))))
}

fn builtin_attr(name: &str) -> Option<AttrClass> {
    Some(match name {
        "Attribute" => AttrClass::Any,
        "UnitAttr" => AttrClass::Unit,
        "BoolAttr" => AttrClass::Bool,
        "IntegerAttr" => AttrClass::Integer,
        "FloatAttr" => AttrClass::Float,
        "StringAttr" => AttrClass::String,
        "TypeAttr" => AttrClass::Type,
        "ArrayAttr" => AttrClass::Array,
        "DictionaryAttr" => AttrClass::Dictionary,
        "SymbolRefAttr" => AttrClass::SymbolRef,
        "FlatSymbolRefAttr" => AttrClass::FlatSymbolRef,
        "AffineMapAttr" => AttrClass::AffineMap,
        "IntegerSetAttr" => AttrClass::IntegerSet,
        "DenseArrayAttr" => AttrClass::DenseArray,
        "DenseBoolArrayAttr" => AttrClass::DenseIntArray(1),
        "DenseI8ArrayAttr" => AttrClass::DenseIntArray(8),
        "DenseI16ArrayAttr" => AttrClass::DenseIntArray(16),
        "DenseI32ArrayAttr" => AttrClass::DenseIntArray(32),
        "DenseI64ArrayAttr" => AttrClass::DenseIntArray(64),
        "DenseF32ArrayAttr" => AttrClass::DenseFloatArray(32),
        "DenseF64ArrayAttr" => AttrClass::DenseFloatArray(64),
        "ElementsAttr" => AttrClass::Elements,
        "DenseElementsAttr" => AttrClass::DenseElements,
        "DenseIntOrFPElementsAttr" => AttrClass::DenseIntOrFloatElements,
        "DenseIntElementsAttr" => AttrClass::DenseIntElements,
        "DenseFPElementsAttr" => AttrClass::DenseFloatElements,
        "DenseStringElementsAttr" => AttrClass::DenseStringElements,
        "DenseResourceElementsAttr" => AttrClass::DenseResourceElements,
        "SplatElementsAttr" => AttrClass::SplatElements,
        "SparseElementsAttr" => AttrClass::SparseElements,
        "StridedLayoutAttr" => AttrClass::StridedLayout,
        "MemRefLayoutAttrInterface" => AttrClass::MemRefLayout,
        "DistinctAttr" => AttrClass::Distinct,
        "LocationAttr" => AttrClass::Location,
        "OpaqueAttr" => AttrClass::Opaque,
        "TypedAttr" => AttrClass::Typed,
        _ => return None,
    })
}

/// Whether `path`, perhaps with leading namespaces left out, is the qualified name `full`.
fn names(path: &str, full: &str) -> bool {
    let outer = full.strip_suffix(path.trim_start_matches(':'));
    outer.is_some_and(|outer| outer.is_empty() || outer.ends_with(':'))
}

/// The record of a TableGen class whose C++ name, in the field `name`, is `path`, and that name in full.
fn find<'a>(records: &'a Records, class: &str, name: &str, path: &str) -> Option<(Record<'a>, String)> {
    let short = path.rsplit(':').next();
    records.instances(class).filter(|record| record.str(name) == short).find_map(|record| {
        let owner = if record.is_a("AttrOrTypeDef") { record.record("dialect")? } else { record };
        let full = format!("{}::{}", owner.str("cppNamespace").unwrap_or_default(), short?);
        names(path, &full).then(|| (record, full.trim_start_matches(':').to_owned()))
    })
}

/// The class of a dialect's type, attribute or interface.
pub(super) fn declared(records: &Records, path: &str) -> Option<Class> {
    let full = |class, name| find(records, class, name, path).map(|(_, full)| intern(&full));
    let defined = full("AttrOrTypeDef", "cppClassName").map(Class::Defined);
    defined.or_else(|| full("Interface", "cppInterfaceName").map(Class::Interface))
}

/// The condition behind the class that TableGen generates for an enum stored as an integer attribute.
pub(super) fn enum_attr_condition(records: &Records, path: &str) -> Option<String> {
    let (enumeration, _) = find(records, "EnumAttrInfo", "specializedAttrClassName", path)?;
    let base = enumeration.record("baseAttrClass").filter(|_| enumeration.bit("genSpecializedAttr"))?;
    Some(base.record("predicate")?.condition())
}

/// The number of `Enum::Case`.
pub(super) fn enum_case(records: &Records, path: &str) -> Option<i64> {
    let (class, symbol) = path.rsplit_once("::")?;
    let (enumeration, _) = find(records, "EnumInfo", "className", class)?;
    enumeration.list("enumerants").find(|case| case.str("symbol") == Some(symbol))?.int("value")
}
