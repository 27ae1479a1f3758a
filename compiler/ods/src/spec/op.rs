//! The definition of an op.

use serde::{Deserialize, Serialize};

use super::{Constraint, EnumSpec, Format, Place};
use crate::shared::Shared;
use crate::traits::TraitSpec;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct OpSpec {
    /// With its dialect: `arith.addf`.
    pub name: &'static str,
    /// Qualified, without a leading `::`.
    pub cpp_class: &'static str,
    pub summary: &'static str,
    pub description: &'static str,
    pub operands: Vec<ValueSpec>,
    pub results: Vec<ValueSpec>,
    /// In the order of the definition. The sizes of operand and result segments are not among them.
    pub attributes: Vec<AttrSpec>,
    pub regions: Vec<RegionSpec>,
    pub successors: Vec<SuccessorSpec>,
    /// The dialect whose prefix the ops in this op's regions may drop.
    pub default_dialect: Option<&'static str>,
    pub has_verifier: bool,
    pub has_region_verifier: bool,

    /// The syntax is written in C++.
    pub has_custom_format: bool,
    pub format: Option<Format>,
    /// The assembly format as its author wrote it.
    pub format_text: Option<&'static str>,
    /// What the op declares that it does to memory, apart from its operands and results.
    pub effects: Effects,
    /// The traits that the verifier checks, in its order.
    pub traits: Vec<TraitSpec>,
    /// The short C++ names of all native traits and interfaces, bases first, in the order of the definition.
    pub trait_names: Vec<&'static str>,
    pub place: Option<Place>,
    pub(crate) flags: u32,
    pub(crate) implicit_terminator: Option<&'static str>,
}

impl OpSpec {
    #[inline]
    pub fn has(&self, flag: Flag) -> bool {
        self.flags & flag.bit() != 0
    }

    /// Whether the op has the native trait or interface with this short C++ name, such as `LoopLikeOpInterface`.
    pub fn implements(&self, name: &str) -> bool {
        self.trait_names.contains(&name)
    }

    /// The name of the op that ends this op's blocks where the text leaves it out.
    pub fn implicit_terminator(&self) -> Option<&'static str> {
        self.implicit_terminator
    }

    pub fn dialect(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(dialect, _)| dialect)
    }

    pub fn attribute(&self, name: &str) -> Option<&AttrSpec> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }
}

/// The traits that are asked about for every op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Terminator,
    NoTerminator,
    IsolatedFromAbove,
    SymbolTable,
    Symbol,
    /// The op uses symbols, and C++ checks them.
    SymbolUser,
    /// Its regions have no SSA dominance.
    GraphRegion,
    SingleBlock,
    Commutative,
    ConstantLike,
    /// It has no effect on memory.
    Pure,
    /// Its effects are those of the ops in its regions.
    RecursiveEffects,
    /// [`OpSpec::effects`] and those of the operands and results are all that it does to memory.
    DeclaredEffects,
    AlwaysSpeculatable,
    Elementwise,
    ReturnLike,
    AffineScope,
    /// C++ computes its result types.
    InfersResultTypes,
    AttrSizedOperandSegments,
    AttrSizedResultSegments,
}

impl Flag {
    #[inline]
    pub(crate) fn bit(self) -> u32 {
        1 << self as u32
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects {
    pub reads: bool,
    pub writes: bool,
    pub allocates: bool,
    pub frees: bool,
}

/// An operand or result, or a group of them.
#[derive(Debug, Serialize, Deserialize)]
pub struct ValueSpec {
    /// Empty for an unnamed one.
    pub name: &'static str,
    pub summary: &'static str,
    pub arity: Arity,
    pub constraint: Shared<Constraint>,
    pub effects: Effects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arity {
    One,
    Optional,
    Variadic,
    /// Lists of values, whose lengths are in the attribute with this name.
    VariadicOfVariadic(&'static str),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AttrSpec {
    pub name: &'static str,
    pub summary: &'static str,
    /// The op may lack it. One that has a default and is not optional is given that default when the op is made.
    /// A default that is C++ which cannot be read makes it optional.
    pub optional: bool,
    /// As MLIR attribute text.
    pub default: Option<&'static str>,

    pub constraint: Shared<Constraint>,
    /// The type of the value, as MLIR text, where the constraint fixes it: `i64` for `I64Attr`.
    pub value_type: Option<&'static str>,
    /// Set for a property that is no attribute in C++. It is stored as the attribute that the generic form shows.
    pub property: Option<Property>,
    pub(crate) enumeration: Option<Shared<EnumSpec>>,
}

impl AttrSpec {
    /// The cases of an enum, be it stored as an integer or as a dialect's attribute.
    pub fn enumeration(&self) -> Option<&'static EnumSpec> {
        self.enumeration.map(Shared::get)
    }
}

/// The syntax and the stored form of a property.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Property {
    /// `unit`, or `false` where it is absent.
    Unit,
    Bool,
    Integer {
        width: u32,
    },
    String,
    /// An integer of the enum's width, written `case` or `mnemonic<case>`.
    Enum {
        cases: Shared<EnumSpec>,
        mnemonic: Option<&'static str>,
    },
    /// An array of one element or none, written as the element or as `some<element>` and `none`.
    Optional {
        element: Box<Property>,
        bare: bool,
    },
    /// An array attribute, written `[a, b]`.
    Array(Box<Property>),
    /// A dense array of integers, written `[1, 2]`.
    DenseArray {
        width: u32,
    },
    /// Only C++ knows.
    Unknown,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RegionSpec {
    pub name: &'static str,
    pub variadic: bool,
    pub constraint: Shared<Constraint>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SuccessorSpec {
    pub name: &'static str,
    pub variadic: bool,
}
