//! The definition of a dialect's type or attribute: a name and parameters.

use serde::{Deserialize, Serialize};

use super::{Class, Constraint, EnumSpec, Place};
use crate::format::ParamFormat;
use crate::shared::Shared;

#[derive(Debug, Serialize, Deserialize)]
pub struct ParamSpec {
    pub dialect: &'static str,
    /// Empty where the definition has none, as with the builtin types.
    pub mnemonic: &'static str,
    /// The name that diagnostics use, such as `llvm.ptr` or `builtin.vector`.
    pub name: &'static str,
    /// The TableGen record's name, which diagnostics about parameters quote.
    pub record: &'static str,
    /// Qualified, without a leading `::`.
    pub cpp_class: &'static str,
    pub is_type: bool,
    pub summary: &'static str,
    pub description: &'static str,
    pub parameters: Vec<ParameterSpec>,
    /// What follows the mnemonic.
    pub format: Option<ParamFormat>,
    /// The assembly format as its author wrote it.
    pub format_text: Option<&'static str>,
    /// The syntax is written in C++.
    pub has_custom_format: bool,
    pub has_verifier: bool,
    /// The printer defines an alias for it, named after the mnemonic.
    pub has_mnemonic_alias: bool,
    /// The short C++ names of all native traits and interfaces, bases included.
    pub trait_names: Vec<&'static str>,
    pub place: Option<Place>,
}

impl ParamSpec {
    /// Whether it has the native trait or interface with this short C++ name, such as `TypedAttr`.
    pub fn implements(&self, name: &str) -> bool {
        self.trait_names.contains(&name)
    }

    /// The cases, where the only parameter is an enum.
    pub fn enumeration(&self) -> Option<&'static EnumSpec> {
        match self.parameters.as_slice() {
            [ParameterSpec { kind: ParamKind::Enum { cases, .. }, .. }] => Some(cases.get()),
            _ => None,
        }
    }

    pub fn parameter_index(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ParameterSpec {
    pub name: &'static str,
    pub summary: &'static str,
    /// As the definition writes it, and as diagnostics quote it.
    pub cpp_type: &'static str,
    pub kind: ParamKind,
    /// The text may leave it out.
    pub optional: bool,
    /// Its value then, as MLIR attribute text (a number for an enum). Without one it is absent.
    pub default: Option<&'static str>,
    /// It is the attribute's own type, written after a colon.
    pub is_self_type: bool,
    /// Where C++ parses and prints it, the name of its TableGen record or class, which a hook may be registered for.
    pub custom_syntax: Option<&'static str>,
    pub constraint: Option<Shared<Constraint>>,
}

/// What a parameter's C++ type means for its syntax.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub enum ParamKind {
    Bool,
    /// A width of 0 is an integer of any size.
    Integer {
        width: u32,
        signed: bool,
    },
    Float,
    String,
    /// `lists_cases` tells apart the two parsers that upstream generates, which differ in their diagnostics and in
    /// whether they quote.
    Enum {
        cases: Shared<EnumSpec>,
        lists_cases: bool,
    },
    Type(Option<Shared<Class>>),
    Attr(Option<Shared<Class>>),
    /// Written without `affine_map<>` around it.
    AffineMap,
    /// Elements with commas between them, and no brackets.
    Array(Box<ParamKind>),
    /// Only C++ knows.
    Unknown,
}
