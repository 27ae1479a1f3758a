//! The definitions in use: ODS specifications joined with hooks, each when it is first met.

mod audit;

use std::sync::{LazyLock, OnceLock, PoisonError, RwLock};

use itertools::Itertools;
use rilm_ir::print::AttrPrinter;
use rilm_ir::spec::{DialectSpec, OpSpec, ParamSpec};
use rilm_ir::{
    Attr, AttrKind, Catalog, DialectChecks, Flag, Instance, Op, OpDef, OpHooks, OpKind, ParamDef, Result, TraitChecks,
    Type, intern,
};
use rilm_ods::Library;
use rilm_ods::traits::TraitSpec;
use rustc_hash::FxHashMap;

use crate::format::{OpFormat, ParamFormat};
use crate::{Hooks, OpEntry, OpState, ParamEntry, Parser, Printer, Site, Spelling, parse_attr};

/// The dialects that are compiled in.
#[derive(Clone, Copy)]
pub struct Builtins {
    pub library: Library,
    /// Registers the hooks of the dialect with this name, if it has any.
    pub register: fn(&str, &mut Hooks),
    pub register_shared: fn(&mut Hooks),
    /// What a name meant in an older MLIR, if that is something else than today.
    pub older: fn(Site, &str) -> Option<Spelling>,
}

/// How much of an op rilm understands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Exact,
    /// A verifier that upstream has is missing.
    Partial,
    /// Its syntax is unknown.
    Opaque,
}

impl Support {
    pub fn of(def: &'static OpDef) -> Support {
        let has_syntax = def.spec.has_custom_format || def.spec.format.is_some();
        match def.exact {
            _ if !def.is_registered() || (has_syntax && !OpSyntax::of(def).is_known()) => Support::Opaque,
            true => Support::Exact,
            false => Support::Partial,
        }
    }
}

#[derive(Default)]
pub(crate) struct OpSyntax {
    pub entry: OpEntry,
    format: Option<OpFormat>,
    /// How an op of this very name used to be written.
    pub older: Option<Spelling>,
}

impl OpSyntax {
    #[inline]
    pub(crate) fn of(def: &'static OpDef) -> &'static OpSyntax {
        def.syntax.downcast_ref().expect("a registry made the definition")
    }

    pub(crate) fn is_known(&self) -> bool {
        self.entry.syntax.is_some() || self.format.is_some()
    }

    pub(crate) fn parse(&self, p: &mut Parser<'_>, state: &mut OpState) -> Result {
        match (&self.entry.syntax, &self.format) {
            (Some((parse, _)), _) => parse(p, state),
            (_, Some(format)) => format.parse(p, state),
            _ if state.def.spec.has_custom_format || state.def.spec.format.is_some() => {
                let error = p.error_at(state.name_span, "has a syntax that rilm does not know");
                Err(error.with_code(rilm_ir::Code::Unsupported).with_help("write it in the generic form"))
            }
            _ => Err(p.error_at(state.name_span, "has no custom assembly form")),
        }
    }

    pub(crate) fn print(&self, p: &mut Printer<'_>, op: Op<'_>) {
        match (&self.entry.syntax, &self.format) {
            (Some((_, print)), _) => print(p, op),
            (_, Some(format)) => format.print(p, op),
            _ => {}
        }
    }
}

pub(crate) struct ParamSyntax {
    entry: ParamEntry,
    /// Bound on first use, since defaults of parameters may be instances of definitions that are being made.
    format: OnceLock<Option<ParamFormat>>,
    registry: &'static Registry,
}

impl ParamSyntax {
    fn of(def: &'static ParamDef) -> &'static ParamSyntax {
        def.syntax.downcast_ref().expect("a registry made the definition")
    }

    fn format(def: &'static ParamDef) -> Option<&'static ParamFormat> {
        let ParamSyntax { format, registry, .. } = ParamSyntax::of(def);
        if format.get().is_none() {
            let hooks = registry.hooks_for(registry.dialects.get(def.dialect())?);
            format.set(def.spec.and_then(|spec| ParamFormat::bind(registry, spec, &hooks))).ok();
        }
        format.get()?.as_ref()
    }

    pub(crate) fn is_known(def: &'static ParamDef) -> bool {
        ParamSyntax::of(def).entry.syntax.is_some() || ParamSyntax::format(def).is_some()
    }

    /// `None` if the syntax is unknown.
    pub(crate) fn parse(
        def: &'static ParamDef,
        p: &mut Parser<'_>,
        self_type: Option<Type>,
    ) -> Option<Result<Vec<Attr>>> {
        match ParamSyntax::of(def).entry.syntax {
            Some((parse, _)) => Some(parse(p)),
            None => Some(ParamSyntax::format(def)?.parse(p, self_type)),
        }
    }

    fn print(p: &mut AttrPrinter, instance: &Instance) {
        match ParamSyntax::of(instance.def).entry.syntax {
            Some((_, print)) => print(p, instance),
            None => ParamSyntax::format(instance.def).into_iter().for_each(|format| format.print(p, instance)),
        }
    }
}

struct Dialect {
    name: &'static str,
    library: Library,
    is_builtin: bool,
    hooks: OnceLock<Hooks>,
}

/// Definitions by name. They are made outside the lock, because making one may need others.
struct Definitions<T: 'static>(RwLock<FxHashMap<&'static str, &'static T>>);

impl<T> Default for Definitions<T> {
    fn default() -> Self {
        Definitions(RwLock::default())
    }
}

impl<T> Definitions<T> {
    fn get_or_make(&self, name: &str, make: impl FnOnce() -> Option<T>) -> Option<&'static T> {
        if let Some(found) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(name) {
            return Some(found);
        }
        let made = make()?;
        let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
        Some(table.entry(intern(name)).or_insert_with(|| Box::leak(Box::new(made))))
    }
}

pub struct Registry {
    builtins: Builtins,
    libraries: Vec<Library>,
    dialects: FxHashMap<&'static str, Dialect>,
    shared: Hooks,
    ops: Definitions<OpDef>,
    unregistered_ops: Definitions<OpDef>,
    opaque_ops: Definitions<OpDef>,
    types: Definitions<ParamDef>,
    attrs: Definitions<ParamDef>,
}

static NO_SPEC: LazyLock<OpSpec> = LazyLock::new(OpSpec::default);

impl Registry {
    /// A dialect of one of the project's libraries takes the place of a built-in one, and has no hooks.
    pub fn new(builtins: Builtins, project: &[Library]) -> &'static Registry {
        let libraries =
            std::iter::once((builtins.library, true)).chain(project.iter().map(|&library| (library, false)));
        let dialects = libraries.flat_map(|(library, is_builtin)| {
            let names = library.dialect_names().filter(move |&name| is_builtin || name != "builtin");
            names.map(move |name| (name, Dialect { name, library, is_builtin, hooks: OnceLock::new() }))
        });
        let mut shared = Hooks::default();
        (builtins.register_shared)(&mut shared);
        Box::leak(Box::new(Registry {
            builtins,
            libraries: [&[builtins.library], project].concat(),
            dialects: dialects.collect(),
            shared,
            ops: Definitions::default(),
            unregistered_ops: Definitions::default(),
            opaque_ops: Definitions::default(),
            types: Definitions::default(),
            attrs: Definitions::default(),
        }))
    }

    pub fn dialect(&self, name: &str) -> Option<&'static DialectSpec> {
        self.library(name)?.dialect(name)
    }

    /// The library that defines a dialect.
    pub fn library(&self, dialect: &str) -> Option<Library> {
        Some(self.dialects.get(dialect)?.library)
    }

    /// In alphabetical order.
    pub fn dialect_names(&self) -> Vec<&'static str> {
        let mut names: Vec<_> = self.dialects.keys().copied().collect();
        names.sort_unstable();
        names
    }

    /// The full name of every op.
    pub fn op_names(&self) -> impl Iterator<Item = &'static str> {
        self.dialect_names().into_iter().flat_map(|name| self.op_names_of(name))
    }

    /// The full names of one dialect's ops.
    pub fn op_names_of(&self, dialect: &str) -> impl Iterator<Item = &'static str> + use<> {
        let libraries = self.library(dialect).into_iter().chain(self.project_libraries().copied());
        libraries.map(|library| library.op_names(dialect)).kmerge().dedup()
    }

    /// The dialect attribute with this full name and these parameters.
    pub fn make_attr(&'static self, name: &str, params: Vec<Attr>) -> Attr {
        let def = self.attr_def(name).unwrap_or_else(|| panic!("no attribute is called {name}"));
        Attr::new(AttrKind::Dialect(Instance { def, params }))
    }

    /// The dialect type with this full name and these parameters.
    pub fn make_type(&'static self, name: &str, params: Vec<Attr>) -> Type {
        let def = self.type_def(name).unwrap_or_else(|| panic!("no type is called {name}"));
        Type::new(rilm_ir::TypeKind::Dialect(Instance { def, params }))
    }

    /// What the dialect says of a type that it lacks, if it knows all of its types.
    pub(crate) fn unknown_type(&self, dialect: &str, mnemonic: &str) -> Option<String> {
        self.hooks_for(self.dialects.get(dialect)?)[0].unknown_type.map(|message| message(mnemonic))
    }

    pub(crate) fn older(&self, site: Site, name: &str) -> Option<Spelling> {
        (self.builtins.older)(site, name)
    }

    /// A stand-in for an op that has no definition, or whose syntax we cannot read.
    pub(crate) fn unknown_op(&self, name: &str, kind: OpKind) -> &'static OpDef {
        let table = if kind == OpKind::Opaque { &self.opaque_ops } else { &self.unregistered_ops };
        let make = || {
            let (attr_defaults, hooks, syntax) = (Vec::new(), OpHooks::default(), Box::new(OpSyntax::default()));
            Some(OpDef { name: intern(name), kind, spec: &NO_SPEC, attr_defaults, hooks, exact: false, syntax })
        };
        table.get_or_make(name, make).expect("it was just made")
    }

    /// The dialect's own hooks, then the shared ones.
    fn hooks_for<'a>(&'a self, dialect: &'a Dialect) -> [&'a Hooks; 2] {
        let own = dialect.hooks.get_or_init(|| {
            let mut hooks = Hooks::default();
            if dialect.is_builtin {
                (self.builtins.register)(dialect.name, &mut hooks);
            }
            hooks
        });
        [own, &self.shared]
    }

    /// These may also add ops, types and attributes to a built-in dialect, as extensions of `transform` do.
    fn project_libraries(&self) -> impl Iterator<Item = &Library> {
        self.libraries[1..].iter()
    }

    fn define_op(&'static self, name: &str) -> Option<OpDef> {
        let (dialect, short_name) = name.split_once('.')?;
        let dialect = self.dialects.get(dialect)?;
        let all_hooks = self.hooks_for(dialect);
        let own_spec = self.project_libraries().find_map(|library| library.op(name));
        let mut entry = all_hooks[0].ops.get(short_name).filter(|_| own_spec.is_none()).cloned().unwrap_or_default();
        let spec = own_spec.or_else(|| dialect.library.op(name)).or(entry.outside_ods.then_some(&*NO_SPEC))?;
        let name = intern(name);
        all_hooks[0].op_rules.iter().filter(|_| own_spec.is_none()).for_each(|rule| rule(name, &mut entry));
        let traits: Vec<_> = spec.traits.iter().map(|spec| trait_checks(spec, &entry, &all_hooks)).collect();
        let checks_traits = entry.verify.is_some()
            || entry.verify_regions.is_some()
            || spec.traits.iter().zip(&traits).all(|(spec, checks)| is_checked(spec, checks, &entry));
        let hooks = OpHooks {
            traits,
            verify: entry.verify,
            verify_regions: entry.verify_regions,
            verify_symbols: entry.verify_symbols,
            lint: entry.lint,
            infer: entry.infer,
            stand_in: entry.stand_in,
            compatible_results: entry.compatible_results,
        };
        let exact = checks_traits
            && (!spec.has_verifier || entry.verify.is_some() || entry.verified_by_traits)
            && (!spec.has_region_verifier || entry.verify_regions.is_some())
            && (!spec.has(Flag::SymbolUser) || entry.verify_symbols.is_some());
        let attr_defaults = spec.attributes.iter().map(|attr| parse_attr(self, attr.default?).ok()).collect();
        let format = if entry.syntax.is_some() { None } else { OpFormat::bind(self, spec, &all_hooks) };
        let syntax =
            Box::new(OpSyntax { entry, format, older: self.older(Site::Op, name).filter(|_| dialect.is_builtin) });
        Some(OpDef { name, kind: OpKind::Registered, spec, attr_defaults, hooks, exact, syntax })
    }

    fn define_params(
        &'static self,
        name: &str,
        entries: fn(&Hooks) -> &FxHashMap<&'static str, ParamEntry>,
        find_spec: fn(&Library, &str, &str) -> Option<&'static ParamSpec>,
    ) -> Option<ParamDef> {
        let (dialect, mnemonic) = name.split_once('.')?;
        let dialect = self.dialects.get(dialect)?;
        let mut entry = entries(self.hooks_for(dialect)[0]).get(mnemonic).cloned().unwrap_or_default();
        let spec = std::iter::once(&dialect.library)
            .chain(self.project_libraries())
            .find_map(|library| find_spec(library, dialect.name, mnemonic));
        if spec.is_some_and(|spec| spec.has_mnemonic_alias) {
            entry.hooks.alias.get_or_insert(|instance| Some(instance.def.mnemonic().to_owned()));
        }
        (spec.is_some() || entry.syntax.is_some()).then(|| ParamDef {
            name: intern(name),
            spec,
            hooks: entry.hooks.clone(),
            print: ParamSyntax::print,
            syntax: Box::new(ParamSyntax { entry, format: OnceLock::new(), registry: self }),
        })
    }
}

fn trait_checks(spec: &TraitSpec, entry: &OpEntry, hooks: &[&Hooks]) -> TraitChecks {
    let (name, with_regions) = match *spec {
        TraitSpec::Interface { name, with_regions } => (name, with_regions),
        TraitSpec::Foreign { name, .. } | TraitSpec::Condition { summary: name, .. } => (name, false),
        _ => return TraitChecks::default(),
    };
    match entry.interfaces.iter().find(|(other, _)| *other == name) {
        Some(&(_, check)) if with_regions => TraitChecks { verify: None, verify_regions: Some(check) },
        Some(&(_, check)) => TraitChecks { verify: Some(check), verify_regions: None },
        None => hooks.iter().find_map(|hooks| hooks.interfaces.get(name)).map_or_else(TraitChecks::default, |shared| {
            TraitChecks { verify: shared.verify, verify_regions: shared.verify_regions }
        }),
    }
}

/// Whether nothing that upstream verifies for this trait is left out.
fn is_checked(spec: &TraitSpec, checks: &TraitChecks, entry: &OpEntry) -> bool {
    match spec {
        // Its verifier has only static assertions.
        TraitSpec::Interface { name: "RegionBranchTerminatorOpInterface", .. } => true,
        TraitSpec::Interface { name: "InferTypeOpInterface", .. } if entry.infer.is_some() => true,
        TraitSpec::Interface { .. } => checks.verify.or(checks.verify_regions).is_some(),
        _ => true,
    }
}

impl Catalog for Registry {
    fn op(&'static self, name: &str) -> Option<&'static OpDef> {
        self.ops.get_or_make(name, || self.define_op(name))
    }

    fn type_def(&'static self, name: &str) -> Option<&'static ParamDef> {
        self.types.get_or_make(name, || self.define_params(name, |hooks| &hooks.types, Library::type_spec))
    }

    fn attr_def(&'static self, name: &str) -> Option<&'static ParamDef> {
        self.attrs.get_or_make(name, || self.define_params(name, |hooks| &hooks.attrs, Library::attr_spec))
    }

    fn generic_text(&self, op: Op<'_>) -> String {
        crate::print::generic_text(op)
    }

    fn op_by_class(&self, class: &str) -> Option<&'static OpSpec> {
        self.libraries.iter().rev().find_map(|library| library.op_by_class(class))
    }

    fn param_by_class(&self, class: &str) -> Option<&'static ParamSpec> {
        self.libraries.iter().rev().find_map(|library| library.by_class(class))
    }

    fn dialect_checks(&self, dialect: &str) -> Option<&DialectChecks> {
        Some(&self.hooks_for(self.dialects.get(dialect)?)[0].checks)
    }
}

impl PartialEq for Registry {
    fn eq(&self, other: &Registry) -> bool {
        std::ptr::eq(self, other)
    }
}
