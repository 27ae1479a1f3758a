//! Plain data that describes a dialect. Strings are borrowed from the encoded library.

mod enumeration;
mod op;
mod param;

use serde::{Deserialize, Serialize};

pub use self::enumeration::{EnumCase, EnumSpec};
pub use self::op::{Arity, AttrSpec, Effects, Flag, OpSpec, Property, RegionSpec, SuccessorSpec, ValueSpec};
pub use self::param::{ParamKind, ParamSpec, ParameterSpec};
pub use crate::format::Format;
use crate::predicate::Predicate;
use crate::shared::Shared;

#[derive(Debug, Serialize, Deserialize)]
pub struct DialectSpec {
    pub name: &'static str,
    pub summary: &'static str,
    pub description: &'static str,
    /// Other projects put ops of their own in this dialect, so a name that is not defined here is no error.
    pub allows_unknown_ops: bool,
    /// Whether the dialect reads its types (attributes) by mnemonic alone, with no C++ of its own.
    pub default_type_syntax: bool,
    pub default_attr_syntax: bool,

    pub place: Option<Place>,
}

/// Where a definition stands. Only a project's own definitions have one.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Place {
    pub file: &'static str,
    /// Counted from 1.
    pub line: u32,
}

/// What an operand, result, attribute, region or successor must satisfy.
#[derive(Debug, Serialize, Deserialize)]
pub struct Constraint {
    /// As diagnostics quote it, so "variadic of index" for a variadic operand.
    pub summary: &'static str,
    pub predicate: Predicate,
    /// The one type that satisfies a type constraint, as MLIR text.
    pub buildable: Option<&'static str>,
    /// None where any type or attribute can be stored.
    pub class: Option<Shared<Class>>,
}

/// The C++ class that holds a type or attribute. A parser rejects values of another class before any verifier runs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Class {
    /// Qualified, without a leading `::`.
    pub cpp: &'static str,
    /// The name that diagnostics use, such as `builtin.vector`.
    pub name: Option<&'static str>,
    /// Holds for the values of the class.
    pub test: Predicate,
    pub short_form: Option<ShortForm>,
}

/// Syntax that a class has beside the full one, for places where the class is known.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum ShortForm {
    /// What follows the mnemonic.
    Body { dialect: &'static str, mnemonic: &'static str },
    /// `[1, 2]` for `array<i64: 1, 2>`.
    DenseArray { width: u32, float: bool },
}
