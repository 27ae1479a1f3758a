//! The functions and methods of MLIR's and LLVM's own classes that conditions call.

use serde::{Deserialize, Serialize};

use super::class::{self, Class, Sign, TypeClass};
use super::{Arithmetic, Comparison, Predicate, Term};
use crate::records::intern;

/// The size of a dynamic dimension.
pub(super) const DYNAMIC: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Accessor {
    /// Of a value or an attribute, or of each value in a list. A tuple has a list of types.
    Type,
    /// What tells a type's class from other classes.
    TypeId,
    ElementType,
    ElementTypeOrSelf,
    /// Null without a rank.
    Shape,
    ElementCount,
    ScalableDims,
    Width,
    Encoding,
    MemorySpace,
    HasIdentityLayout,
    IsStrided,
    /// What an attribute holds.
    Value,
    /// Of a list, or the blocks of a region.
    Size,
    DropFront,
    DropBack,
    IsPowerOfTwo,
    /// Of a function type.
    Inputs,
    /// Of a function type or an op.
    Results,
    Operands,
    Parent,
}

/// A way to make a builtin type, with the arguments that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Builder {
    /// A width.
    Integer,
    Index,
    Float(&'static str),
    /// The type of each part.
    Complex,
    /// A shape, an element type, and perhaps the scalable dimensions.
    Vector,
    /// A shape and an element type.
    Tensor,
    /// A type, and its new element type.
    WithElement,
    /// A type, and its new shape.
    WithShape,
    /// A type, a dimension, and its new size.
    WithDim,
    /// A vector type, and a dimension.
    WithoutDim,
    /// A type, and the factor by which its elements widen.
    Widened,
}

fn is(term: &Term, classes: &[TypeClass]) -> Predicate {
    match classes {
        [only] => Predicate::Is(term.clone(), Class::Type(*only)),
        _ => Predicate::Any(classes.iter().map(|class| is(term, &[*class])).collect()),
    }
}

fn equal(left: Term, right: i64) -> Predicate {
    Predicate::Compare(Comparison::Equal, left, Term::Int(right))
}

/// A method that answers yes or no.
pub(super) fn test(receiver: &Term, method: &str, arguments: &[Term]) -> Option<Predicate> {
    let get = |accessor| receiver.clone().get(accessor);
    let compare = |comparison, other: &Term| Predicate::Compare(comparison, receiver.clone(), other.clone());
    Some(match (method, arguments) {
        ("hasRank", []) => Predicate::Holds(get(Accessor::Shape)),
        ("hasStaticShape", []) => Predicate::All(vec![
            Predicate::Holds(get(Accessor::Shape)),
            !Predicate::Contains(get(Accessor::Shape), Term::Int(DYNAMIC)),
        ]),
        ("isDynamicDim", [dim]) => equal(get(Accessor::Shape).item(dim.clone()), DYNAMIC),
        ("isScalable", []) => Predicate::Contains(get(Accessor::ScalableDims), Term::Int(1)),
        ("allDimsScalable", []) => !Predicate::Contains(get(Accessor::ScalableDims), Term::Int(0)),
        ("isStrided", []) => Predicate::Holds(get(Accessor::IsStrided)),
        ("isIdentity", []) => match receiver {
            Term::Method("getLayout", memref) => Predicate::Holds(memref[0].clone().get(Accessor::HasIdentityLayout)),
            _ => return None,
        },
        ("empty", []) => equal(get(Accessor::Size), 0),
        ("hasOneBlock", []) => equal(get(Accessor::Size), 1),
        ("has_value", []) => Predicate::Holds(receiver.clone()),
        ("isNegative", []) => compare(Comparison::Less, &Term::Int(0)),
        ("isNonNegative", []) => !compare(Comparison::Less, &Term::Int(0)),
        ("isStrictlyPositive", []) => compare(Comparison::Greater, &Term::Int(0)),
        ("isZero", []) => compare(Comparison::Equal, &Term::Int(0)),
        ("isPowerOf2", []) => Predicate::Holds(get(Accessor::IsPowerOfTwo)),
        ("eq", [other]) => compare(Comparison::Equal, other),
        ("slt", [other]) => compare(Comparison::Less, other),
        ("sgt", [other]) => compare(Comparison::Greater, other),
        ("sle", [other]) => !compare(Comparison::Greater, other),
        ("sge", [other]) => !compare(Comparison::Less, other),
        (_, []) => scalar_test(receiver, method, None)?,
        (_, [Term::Int(width)]) => scalar_test(receiver, method, Some(u32::try_from(*width).ok()?))?,
        _ => return None,
    })
}

fn scalar_test(ty: &Term, method: &str, width: Option<u32>) -> Option<Predicate> {
    use TypeClass::{Float, Index};
    let integer = |sign| TypeClass::Integer(sign, width);
    Some(match method {
        "isInteger" => is(ty, &[integer(Sign::Any)]),
        "isSignlessInteger" | "isSignless" => is(ty, &[integer(Sign::Signless)]),
        "isSignedInteger" | "isSigned" => is(ty, &[integer(Sign::Signed)]),
        "isUnsignedInteger" | "isUnsigned" => is(ty, &[integer(Sign::Unsigned)]),
        _ if width.is_some() => return None,
        "isIndex" => is(ty, &[Index]),
        "isFloat" => is(ty, &[Float]),
        "isIntOrIndex" => is(ty, &[integer(Sign::Any), Index]),
        "isIntOrFloat" => is(ty, &[integer(Sign::Any), Float]),
        "isIntOrIndexOrFloat" => is(ty, &[integer(Sign::Any), Index, Float]),
        "isSignlessIntOrIndex" => is(ty, &[integer(Sign::Signless), Index]),
        "isSignlessIntOrFloat" => is(ty, &[integer(Sign::Signless), Float]),
        "isSignlessIntOrIndexOrFloat" => is(ty, &[integer(Sign::Signless), Index, Float]),
        "isBF16" => is(ty, &[TypeClass::FloatFormat("bf16")]),
        "isTF32" => is(ty, &[TypeClass::FloatFormat("tf32")]),
        _ => is(ty, &[class::float_format(method.strip_prefix("isFloat").or_else(|| method.strip_prefix("isF"))?)?]),
    })
}

/// A function that answers yes or no.
pub(super) fn function_test(name: &str, arguments: &[Term]) -> Option<Predicate> {
    let size = |list: &Term, comparison, count: &Term| {
        Predicate::Compare(comparison, list.clone().get(Accessor::Size), count.clone())
    };
    Some(match (name, arguments) {
        ("equal" | "equal_to", [a, b]) => Predicate::Compare(Comparison::Equal, a.clone(), b.clone()),
        ("is_contained", [list, item]) => Predicate::Contains(list.clone(), item.clone()),
        ("bool", [value]) => Predicate::Holds(value.clone()),
        ("is_sorted", [list]) => Predicate::Sorted(list.clone()),
        ("hasNItems", [list, count]) => size(list, Comparison::Equal, count),
        ("hasNItemsOrLess", [list, count]) => !size(list, Comparison::Greater, count),
        ("hasNItemsOrMore", [list, count]) => !size(list, Comparison::Less, count),
        ("hasSingleElement", [list]) => size(list, Comparison::Equal, &Term::Int(1)),
        ("isPowerOf2_32" | "isPowerOf2_64", [number]) => Predicate::Holds(number.clone().get(Accessor::IsPowerOfTwo)),
        ("ShapedType::isDynamic", [size]) => equal(size.clone(), DYNAMIC),
        ("ShapedType::isStatic", [size]) => !equal(size.clone(), DYNAMIC),
        _ => return None,
    })
}

fn accessor(method: &str) -> Option<Accessor> {
    Some(match method {
        "getType" | "getTypes" => Accessor::Type,
        "getTypeID" => Accessor::TypeId,
        "getElementType" => Accessor::ElementType,
        "getShape" => Accessor::Shape,
        "getNumElements" => Accessor::ElementCount,
        "getScalableDims" => Accessor::ScalableDims,
        "getWidth" | "getIntOrFloatBitWidth" => Accessor::Width,
        "getEncoding" => Accessor::Encoding,
        "getMemorySpace" => Accessor::MemorySpace,
        "getValue" | "getInt" | "getSInt" | "getUInt" | "asArrayRef" | "getValues" => Accessor::Value,
        "size" => Accessor::Size,
        "drop_front" => Accessor::DropFront,
        "drop_back" => Accessor::DropBack,
        "getInputs" => Accessor::Inputs,
        "getResults" => Accessor::Results,
        "getOperands" => Accessor::Operands,
        "getParentOp" => Accessor::Parent,
        _ => return None,
    })
}

pub(super) fn method(receiver: Term, name: &str, arguments: Vec<Term>) -> Term {
    let build = |builder, receiver| Term::Build(builder, [&[receiver], arguments.as_slice()].concat());
    match (name, arguments.as_slice()) {
        ("getOperation" | "getSExtValue" | "getZExtValue" | "getBlocks" | "value", []) => receiver,
        ("getRank", []) => receiver.get(Accessor::Shape).get(Accessor::Size),
        ("getDimSize", [dim]) => receiver.get(Accessor::Shape).item(dim.clone()),
        ("getElementTypeBitWidth", []) => receiver.get(Accessor::ElementType).get(Accessor::Width),
        ("getNumInputs", []) => receiver.get(Accessor::Inputs).get(Accessor::Size),
        ("getNumOperands", []) => receiver.get(Accessor::Operands).get(Accessor::Size),
        ("getNumResults", []) => receiver.get(Accessor::Results).get(Accessor::Size),
        ("getInput", [index]) => receiver.get(Accessor::Inputs).item(index.clone()),
        ("getOperand", [index]) => receiver.get(Accessor::Operands).item(index.clone()),
        ("getResult", [index]) => receiver.get(Accessor::Results).item(index.clone()),
        ("getOperandTypes", []) => receiver.get(Accessor::Operands).get(Accessor::Type),
        ("getResultTypes", []) => receiver.get(Accessor::Results).get(Accessor::Type),
        ("front", []) => receiver.item(Term::Int(0)),
        ("back", []) => {
            let last = receiver.clone().get(Accessor::Size).arithmetic(Arithmetic::Subtract, Term::Int(1));
            receiver.item(last)
        }
        ("clone", [Term::List(_) | Term::Get(Accessor::Shape, _)]) | ("setShape", [_]) => {
            build(Builder::WithShape, receiver)
        }
        ("clone" | "setElementType", [_]) => build(Builder::WithElement, receiver),
        ("cloneWith" | "clone", [shape, element]) => {
            let keeps_shape = name == "cloneWith" && (*shape == Term::Null || *shape == Term::List(Vec::new()));
            let shaped =
                if keeps_shape { receiver } else { Term::Build(Builder::WithShape, vec![receiver, shape.clone()]) };
            Term::Build(Builder::WithElement, vec![shaped, element.clone()])
        }
        ("dropDim", [_]) => build(Builder::WithoutDim, receiver),
        ("setDim", [_, _]) => build(Builder::WithDim, receiver),
        ("scaleElementBitwidth", [_]) => build(Builder::Widened, receiver),
        _ => match accessor(name).filter(|_| arguments.is_empty()) {
            Some(accessor) => receiver.get(accessor),
            None => Term::Method(intern(name), [vec![receiver], arguments].concat()),
        },
    }
}

/// A method of `$_builder`.
pub(super) fn built(method: &str, arguments: Vec<Term>) -> Option<Term> {
    let name = method.strip_prefix("get")?.strip_suffix("Type")?;
    Some(match name {
        "Integer" if arguments.len() == 1 => Term::Build(Builder::Integer, arguments),
        "Index" => Term::Build(Builder::Index, arguments),
        "F16" | "BF16" | "F32" | "F64" => Term::Build(Builder::Float(intern(&name.to_lowercase())), arguments),
        _ => Term::Build(Builder::Integer, vec![Term::Int(name.strip_prefix('I')?.parse().ok()?)]),
    })
}

pub(super) fn function(path: &str, mut arguments: Vec<Term>) -> Term {
    let name = class::unqualified(path);
    let is_conversion = matches!(
        name,
        "static_cast" | "ArrayRef" | "SmallVector" | "TypeRange" | "to_vector" | "VectorType::Builder" | "int64_t"
    );
    match (name, arguments.as_slice()) {
        ("ArrayRef", []) => Term::List(arguments),
        (_, [_]) if is_conversion || class::builtin(name).is_some() => arguments.remove(0),
        ("APInt", [_, _, ..]) => arguments.remove(1),
        ("SmallVector", [count, item]) => Term::Repeat([count.clone(), item.clone()].into()),
        ("getElementTypeOrSelf", [_]) => arguments.remove(0).get(Accessor::ElementTypeOrSelf),
        ("getI1SameShape" | "LLVM::getI1SameShape", [_]) => {
            arguments.push(Term::Build(Builder::Integer, vec![Term::Int(1)]));
            Term::Build(Builder::WithElement, arguments)
        }
        _ => match name.strip_suffix("::get") {
            Some(class) => constructor(class, arguments),
            None => Term::Function(intern(name), arguments),
        },
    }
}

fn constructor(name: &str, arguments: Vec<Term>) -> Term {
    let builder = match (class::builtin(name), arguments.len()) {
        (None, _) => return Term::Construct(intern(name), arguments),
        (Some(Class::Type(TypeClass::Integer(..))), 1) => Builder::Integer,
        (Some(Class::Type(TypeClass::Index)), 0) => Builder::Index,
        (Some(Class::Type(TypeClass::FloatFormat(keyword))), 0) => Builder::Float(keyword),
        (Some(Class::Type(TypeClass::Complex)), 1) => Builder::Complex,
        (Some(Class::Type(TypeClass::Vector)), 2 | 3) => Builder::Vector,
        (Some(Class::Type(TypeClass::RankedTensor)), 2) => Builder::Tensor,
        _ => return Term::Unknown,
    };
    Term::Build(builder, arguments)
}
