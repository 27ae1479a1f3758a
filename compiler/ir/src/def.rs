//! Definitions: what ODS says of an op, type or attribute, joined with the Rust that stands in for its C++.

use std::any::Any;
use std::hash::{Hash, Hasher};

use rilm_ods::spec::{OpSpec, ParamSpec};

use crate::check::Function;
use crate::print::AttrPrinter;
use crate::{Attr, NamedAttr, Op, Type, Verdict, find_attr};

/// Finds definitions by their full names, such as `arith.addf`.
pub trait Catalog: Send + Sync {
    fn op(&'static self, name: &str) -> Option<&'static OpDef>;
    fn type_def(&'static self, name: &str) -> Option<&'static ParamDef>;
    fn attr_def(&'static self, name: &str) -> Option<&'static ParamDef>;
    fn dialect_checks(&self, dialect: &str) -> Option<&DialectChecks>;

    /// The op as MLIR's diagnostics show it: in the generic form, and from a new line if it takes several.
    fn generic_text(&self, op: Op<'_>) -> String;

    /// The op with this qualified C++ class.
    fn op_by_class(&self, class: &str) -> Option<&'static OpSpec>;

    /// The type or attribute with this qualified C++ class.
    fn param_by_class(&self, class: &str) -> Option<&'static ParamSpec>;
}

pub type Check = fn(Op<'_>) -> Verdict;

/// What a dialect verifies outside its own ops.
#[derive(Clone, Default)]
pub struct DialectChecks {
    /// Verifies an attribute named `dialect.something` on any op.
    pub op_attr: Option<fn(Op<'_>, &NamedAttr) -> Verdict>,
    /// The same on a function's argument, given its index.
    pub argument_attr: Option<fn(Op<'_>, usize, &NamedAttr) -> Verdict>,
    /// The same on a function's result.
    pub result_attr: Option<fn(Op<'_>, usize, &NamedAttr) -> Verdict>,
    /// Stand-ins for the C++ that predicates call, by unqualified name.
    pub functions: Vec<(&'static str, Function)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpKind {
    /// Defined in ODS or by a dialect's Rust.
    Registered,
    /// Written in the generic form, with a name that nothing defines.
    Unregistered,
    /// Written in a syntax that we do not know. Its operands and regions are guesses, and it has no attributes.
    Opaque,
}

/// An op before it exists, as type inference sees it. Nothing in it has been verified.
#[derive(Clone, Copy)]
pub struct OpInputs<'a> {
    pub catalog: &'static dyn Catalog,
    pub def: &'static OpDef,
    pub operands: &'a [Type],
    pub attrs: &'a [NamedAttr],
}

impl<'a> OpInputs<'a> {
    pub fn attr(&self, name: &str) -> Option<&'a Attr> {
        find_attr(self.attrs, name)
    }
}

/// Gives the result types, or a message, which is empty where MLIR has none.
pub type Infer = fn(OpInputs<'_>) -> Result<Vec<Type>, String>;

/// Is given the inferred result types, and the written ones.
pub type CompatibleResults = fn(&[Type], &[Type]) -> bool;

/// What stands in for the C++ verifier of an interface or of a dialect's trait.
#[derive(Clone, Copy, Default)]
pub struct TraitChecks {
    pub verify: Option<Check>,
    /// Runs once the ops in the op's regions have passed.
    pub verify_regions: Option<Check>,
}

/// A verifier may rely on its op's ODS constraints and earlier verifiers, but not on other ops being valid.
#[derive(Clone, Default)]
pub struct OpHooks {
    /// One for each of the traits in the op's specification.
    pub traits: Vec<TraitChecks>,
    /// Runs after the constraints and traits.
    pub verify: Option<Check>,
    /// Runs once the ops in its regions have passed.
    pub verify_regions: Option<Check>,
    /// Run once the whole of the enclosing symbol table has passed.
    pub verify_symbols: Option<Check>,
    /// What `check`, `build` and the editor report although mlir-opt does not; an error or a warning.
    pub lint: Option<Check>,
    pub infer: Option<Infer>,
    /// Widens the op's type constraints: a type that fails one is judged by the stand-in that this gives.
    pub stand_in: Option<fn(Type) -> Type>,
    /// Whether inferred result types agree with written ones, where they need not be equal.
    pub compatible_results: Option<CompatibleResults>,
}

pub struct OpDef {
    pub name: &'static str,
    pub kind: OpKind,
    /// Empty unless the op is registered.
    pub spec: &'static OpSpec,
    /// The default of each of `spec.attributes`.
    pub attr_defaults: Vec<Option<Attr>>,
    pub hooks: OpHooks,
    /// Whether every verifier that upstream has for this op is here.
    pub exact: bool,
    /// How to parse and print it, in terms that only the syntax crate knows.
    pub syntax: Box<dyn Any + Send + Sync>,
}

impl OpDef {
    pub fn dialect(&self) -> &'static str {
        self.name.split_once('.').map_or("", |(dialect, _)| dialect)
    }

    pub fn is_registered(&self) -> bool {
        self.kind == OpKind::Registered
    }
}

pub type VerifyEncoding = fn(&Instance, &[i64], Type) -> Result<(), String>;

/// The sizes, unless the type is unranked, and the element type.
type Shape<'a> = (Option<&'a [i64]>, Type);
pub type ShapeOf = fn(&Instance) -> Option<Shape<'_>>;

#[derive(Clone, Default)]
pub struct ParamHooks {
    /// Checks the parameters when one is parsed.
    pub verify: Option<fn(&Instance) -> Result<(), String>>,
    /// Checks it as the encoding of a tensor with this shape and element type.
    pub verify_encoding: Option<VerifyEncoding>,
    /// Makes a type a shaped one.
    pub shape: Option<ShapeOf>,
    /// The stem of the alias under which it is printed, as `sparse` in `#sparse1`.
    pub alias: Option<fn(&Instance) -> Option<String>>,
}

/// A dialect's type or attribute.
pub struct ParamDef {
    /// The dialect and the mnemonic, such as `arith.fastmath`.
    pub name: &'static str,
    /// `None` for one that upstream defines in C++ only.
    pub spec: Option<&'static ParamSpec>,
    pub hooks: ParamHooks,
    /// Prints what follows the mnemonic.
    pub print: fn(&mut AttrPrinter, &Instance),
    pub syntax: Box<dyn Any + Send + Sync>,
}

impl ParamDef {
    pub fn dialect(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(dialect, _)| dialect)
    }

    pub fn mnemonic(&self) -> &'static str {
        self.name.split_once('.').map_or("", |(_, mnemonic)| mnemonic)
    }

    pub fn implements(&self, interface: &str) -> bool {
        self.spec.is_some_and(|spec| spec.implements(interface))
    }
}

/// A dialect's type or attribute with its parameters, in ODS order. Whatever its C++ type, a parameter is held as an
/// attribute: a number or an enum as an integer, a list as an array, and one that was left out as `Attr::absent()`.
#[derive(Clone)]
pub struct Instance {
    pub def: &'static ParamDef,
    pub params: Vec<Attr>,
}

impl Instance {
    /// The parameter that ODS calls `name`, unless it was left out.
    pub fn param(&self, name: &str) -> Option<&Attr> {
        let index = self.def.spec?.parameters.iter().position(|parameter| parameter.name == name)?;
        self.params.get(index)?.present()
    }

    pub(crate) fn shape(&self) -> Option<(Option<&[i64]>, Type)> {
        self.def.hooks.shape?(self)
    }

    pub(crate) fn self_type(&self) -> Option<Type> {
        self.def.implements("TypedAttr").then(|| self.param("type")?.as_type())?
    }
}

impl PartialEq for Instance {
    fn eq(&self, other: &Instance) -> bool {
        std::ptr::eq(self.def, other.def) && self.params == other.params
    }
}

impl Eq for Instance {}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.def, state);
        self.params.hash(state);
    }
}

impl std::fmt::Debug for Instance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{:?}", self.def.name, self.params)
    }
}
