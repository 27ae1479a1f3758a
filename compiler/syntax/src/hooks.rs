//! How a dialect supplies, in Rust, what upstream writes in C++.
//!
//! ```text
//! pub fn register(hooks: &mut Hooks) {
//!     hooks.op("for").syntax(parse_for, print_for).verify(verify_for);
//!     hooks.ops(&["addi", "subi"], |op| op.verify(verify_flags));
//!     hooks.ty("struct").syntax(parse_struct, print_struct);
//! }
//! ```

use rilm_ir::print::AttrPrinter;
use rilm_ir::{
    Attr, Check, CompatibleResults, DialectChecks, Infer, Instance, NamedAttr, Op, ParamHooks, Region, Result, Type,
    Value,
};
use rustc_hash::FxHashMap;

use crate::format::{Directive, ParamDirective};
use crate::{OpState, Parser, Printer};

/// Reads what follows the op's name.
pub type ParseOp = fn(&mut Parser<'_>, &mut OpState) -> Result;
/// Prints what follows the op's name, starting with a space if one is wanted. The op is valid.
pub type PrintOp = fn(&mut Printer<'_>, Op<'_>);
/// Reads what follows the mnemonic of a type or an attribute, and returns its parameters.
pub type ParseParams = fn(&mut Parser<'_>) -> Result<Vec<Attr>>;
pub type PrintParams = fn(&mut AttrPrinter, &Instance);
/// Gives a value its name in printed text, without the `%`.
pub type Namer<'a> = &'a mut dyn FnMut(Value<'_>, &str);

macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $ty:ty,)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, hook: $ty) -> &mut Self {
            self.$name = Some(hook);
            self
        }
    )*};
}

#[derive(Clone, Default)]
pub struct OpEntry {
    pub(crate) syntax: Option<(ParseOp, PrintOp)>,
    pub(crate) verify: Option<Check>,
    pub(crate) verify_regions: Option<Check>,
    pub(crate) verify_symbols: Option<Check>,
    pub(crate) lint: Option<Check>,
    pub(crate) infer: Option<Infer>,
    pub(crate) result_names: Option<fn(Op<'_>, Namer<'_>)>,
    pub(crate) argument_names: Option<fn(Region<'_>, Namer<'_>)>,
    pub(crate) stand_in: Option<fn(Type) -> Type>,
    pub(crate) compatible_results: Option<CompatibleResults>,
    pub(crate) generic_attr: Option<fn(Op<'_>) -> Option<NamedAttr>>,
    pub(crate) interfaces: Vec<(&'static str, Check)>,
    pub(crate) verified_by_traits: bool,
    pub(crate) outside_ods: bool,
    pub(crate) resolves_last: bool,
    pub(crate) own_names: bool,
}

impl OpEntry {
    pub fn syntax(&mut self, parse: ParseOp, print: PrintOp) -> &mut Self {
        self.syntax = Some((parse, print));
        self
    }

    /// Verifies one of the op's interfaces, in its turn and in place of any verifier that all its ops share.
    pub fn interface(&mut self, name: &'static str, check: Check) -> &mut Self {
        self.interfaces.push((name, check));
        self
    }

    /// Checks a trait whose predicate is C++ that cannot be read, found by the summary that ODS gives it.
    pub fn condition(&mut self, summary: &'static str, check: Check) -> &mut Self {
        self.interfaces.push((summary, check));
        self
    }

    /// Upstream's verifier of the op refuses nothing that its constraints and interfaces let through.
    pub fn verified_by_traits(&mut self) -> &mut Self {
        self.verified_by_traits = true;
        self
    }

    /// MLIR looks up its operands only after its regions, so it reports a fault in those first.
    pub fn resolves_last(&mut self) -> &mut Self {
        self.resolves_last = true;
        self
    }

    /// The values in its regions may have the names of values outside them.
    pub fn own_names(&mut self) -> &mut Self {
        self.own_names = true;
        self
    }

    /// The op exists although no .td file defines it.
    pub fn outside_ods(&mut self) -> &mut Self {
        self.outside_ods = true;
        self
    }

    setters! {
        verify: Check,
        verify_regions: Check,
        verify_symbols: Check,
        /// What `check`, `build` and the editor report although mlir-opt does not.
        lint: Check,
        infer: Infer,
        stand_in: fn(Type) -> Type,
        compatible_results: CompatibleResults,
        result_names: fn(Op<'_>, Namer<'_>),
        argument_names: fn(Region<'_>, Namer<'_>),
        /// An attribute that MLIR's verifier leaves on the op, and that only the generic form shows.
        generic_attr: fn(Op<'_>) -> Option<NamedAttr>,
    }
}

/// The verifiers of an interface or a native trait, run on every op that has it.
#[derive(Clone, Default)]
pub struct InterfaceHooks {
    pub(crate) verify: Option<Check>,
    pub(crate) verify_regions: Option<Check>,
}

impl InterfaceHooks {
    setters! {
        verify: Check,
        verify_regions: Check,
    }
}

/// The hooks of a type or an attribute. One that has syntax here need not be in ODS.
#[derive(Clone, Default)]
pub struct ParamEntry {
    pub(crate) syntax: Option<(ParseParams, PrintParams)>,
    pub(crate) hooks: ParamHooks,
}

impl ParamEntry {
    pub fn syntax(&mut self, parse: ParseParams, print: PrintParams) -> &mut Self {
        self.syntax = Some((parse, print));
        self
    }

    pub fn verify(&mut self, hook: fn(&Instance) -> std::result::Result<(), String>) -> &mut Self {
        self.hooks.verify = Some(hook);
        self
    }

    pub fn verify_encoding(&mut self, hook: rilm_ir::VerifyEncoding) -> &mut Self {
        self.hooks.verify_encoding = Some(hook);
        self
    }

    pub fn shape(&mut self, hook: rilm_ir::ShapeOf) -> &mut Self {
        self.hooks.shape = Some(hook);
        self
    }

    pub fn alias(&mut self, hook: fn(&Instance) -> Option<String>) -> &mut Self {
        self.hooks.alias = Some(hook);
        self
    }
}

/// Adds hooks to an op of the dialect, given its full name.
type OpRule = fn(&'static str, &mut OpEntry);

/// The hooks of one dialect, or those that all share. Names are given without the dialect.
#[derive(Default)]
pub struct Hooks {
    pub(crate) ops: FxHashMap<&'static str, OpEntry>,
    pub(crate) op_rules: Vec<OpRule>,
    pub(crate) types: FxHashMap<&'static str, ParamEntry>,
    pub(crate) attrs: FxHashMap<&'static str, ParamEntry>,
    pub(crate) interfaces: FxHashMap<&'static str, InterfaceHooks>,
    pub(crate) directives: FxHashMap<&'static str, Directive>,
    pub(crate) param_directives: FxHashMap<&'static str, ParamDirective>,
    pub checks: DialectChecks,
    /// Words the error for a type that the dialect lacks, given its mnemonic. Without it, such a type is opaque.
    pub unknown_type: Option<fn(&str) -> String>,
}

impl Hooks {
    pub fn op(&mut self, name: &'static str) -> &mut OpEntry {
        self.ops.entry(name).or_default()
    }

    pub fn ops(&mut self, names: &[&'static str], add: impl Fn(&mut OpEntry) -> &mut OpEntry) {
        for name in names {
            add(self.op(name));
        }
    }

    /// For a family that is told by its names. The rule sees each op after [`Hooks::op`] has.
    pub fn each_op(&mut self, rule: OpRule) {
        self.op_rules.push(rule);
    }

    pub fn ty(&mut self, mnemonic: &'static str) -> &mut ParamEntry {
        self.types.entry(mnemonic).or_default()
    }

    pub fn attr(&mut self, mnemonic: &'static str) -> &mut ParamEntry {
        self.attrs.entry(mnemonic).or_default()
    }

    /// By its short C++ name. It is looked for in the op's dialect, then among the shared hooks.
    pub fn interface(&mut self, name: &'static str) -> &mut InterfaceHooks {
        self.interfaces.entry(name).or_default()
    }

    /// `custom<name>` in an op's format. It is looked for in the op's dialect, then among the shared hooks.
    pub fn directive(&mut self, name: &'static str, directive: Directive) {
        self.directives.insert(name, directive);
    }

    /// `custom<name>` in the format of a type or an attribute.
    pub fn param_directive(&mut self, name: &'static str, directive: ParamDirective) {
        self.param_directives.insert(name, directive);
    }
}
