//! Imports an op.

use super::constraint::base_attr;
use super::{ImportError, Run, cpp_class, description, flattened_traits, format, trait_names};
use crate::records::{DagArgument, Record, intern};
use crate::shared::Shared;
use crate::spec::{Arity, AttrSpec, Effects, Flag, OpSpec, Property, RegionSpec, SuccessorSpec, ValueSpec};
use crate::traits;

const FLAGS: [(&str, Flag); 19] = [
    ("IsTerminator", Flag::Terminator),
    ("NoTerminator", Flag::NoTerminator),
    ("IsIsolatedFromAbove", Flag::IsolatedFromAbove),
    ("SymbolTable", Flag::SymbolTable),
    ("SymbolOpInterface", Flag::Symbol),
    ("SymbolUserOpInterface", Flag::SymbolUser),
    ("HasOnlyGraphRegion", Flag::GraphRegion),
    ("SingleBlock", Flag::SingleBlock),
    ("IsCommutative", Flag::Commutative),
    ("ConstantLike", Flag::ConstantLike),
    ("HasRecursiveMemoryEffects", Flag::RecursiveEffects),
    ("AlwaysSpeculatableImplTrait", Flag::AlwaysSpeculatable),
    ("Elementwise", Flag::Elementwise),
    ("ReturnLike", Flag::ReturnLike),
    ("AffineScope", Flag::AffineScope),
    ("InferTypeOpInterface", Flag::InfersResultTypes),
    ("AttrSizedOperandSegments", Flag::AttrSizedOperandSegments),
    ("AttrSizedResultSegments", Flag::AttrSizedResultSegments),
    ("SingleBlockImplicitTerminator", Flag::SingleBlock),
];

pub(super) fn full_name(op: Record<'_>) -> &'static str {
    intern(&format!("{}.{}", op.record("opDialect").map_or("", |dialect| dialect.text("name")), op.text("opName")))
}

/// An entry of `arguments` or `results`, with any `Arg<>` or `Res<>` around it taken off.
#[derive(Clone, Copy)]
struct Variable<'a> {
    name: &'static str,
    summary: &'static str,
    constraint: Record<'a>,
    effects: Effects,
}

impl<'a> Variable<'a> {
    fn new(argument: DagArgument<'a>) -> Option<Self> {
        let (name, record) = (argument.name, argument.record?);
        Some(match record.record("constraint").filter(|_| record.is_a("OpVariable")) {
            Some(constraint) => {
                Self { name, summary: record.text("summary"), constraint, effects: effects(record.list("decorators")) }
            }
            None => Self { name, summary: "", constraint: record, effects: Effects::default() },
        })
    }
}

fn effects<'a>(records: impl Iterator<Item = Record<'a>>) -> Effects {
    let mut effects = Effects::default();
    for record in records {
        match record.text("effect").rsplit(':').next() {
            Some("Read") => effects.reads = true,
            Some("Write") => effects.writes = true,
            Some("Allocate") => effects.allocates = true,
            Some("Free") => effects.frees = true,
            _ => {}
        }
    }
    effects
}

impl<'a> Run<'a> {
    pub(super) fn op(&mut self, record: Record<'a>) -> Result<(), ImportError> {
        let trait_records = flattened_traits(record);
        let (operands, attributes): (Vec<_>, Vec<_>) = (record.dag("arguments").filter_map(Variable::new))
            .partition(|variable| variable.constraint.is_a("TypeConstraint"));
        let attributes: Vec<_> = attributes.into_iter().filter(|attr| !attr.constraint.is_a("DerivedAttr")).collect();
        let mut op = OpSpec {
            name: full_name(record),
            cpp_class: cpp_class(record),
            summary: record.text("summary").trim(),
            description: description(record),
            operands: operands.into_iter().map(|operand| self.value(operand)).collect(),
            results: record.dag("results").filter_map(Variable::new).map(|result| self.value(result)).collect(),
            attributes: attributes.iter().map(|&attribute| self.attribute(attribute)).collect(),
            regions: record.dag("regions").filter_map(|region| self.region(region)).collect(),
            successors: record.dag("successors").map(successor).collect(),
            default_dialect: default_dialect(record, &trait_records),
            has_verifier: record.bit("hasVerifier"),
            has_region_verifier: record.bit("hasRegionVerifier"),

            // A format wins over the flag, which SPIR-V sets for all its ops.
            has_custom_format: record.bit("hasCustomAssemblyFormat") && !record.is_set("assemblyFormat"),
            format: None,
            format_text: record.is_set("assemblyFormat").then(|| record.text("assemblyFormat").trim()),
            effects: effects(trait_records.iter().flat_map(|declared| declared.list("effects"))),
            traits: traits::import(record, &trait_records),
            trait_names: trait_names(&trait_records),
            place: self.place(record),
            flags: 0,
            implicit_terminator: self.implicit_terminator(record, &trait_records),
        };
        op.flags = flags(&op, record, &trait_records);
        if let Some(text) = op.format_text {
            let attributes: Vec<_> = attributes.iter().map(|attribute| attribute.constraint).collect();
            let format = format::op_format(text, &op, &attributes, &trait_records);
            op.format = Some(format.map_err(|message| self.format_error(record, message))?);
        }
        self.importer.definitions.ops.push(Shared::new(op));
        Ok(())
    }

    fn value(&mut self, Variable { name, summary, constraint, effects }: Variable<'a>) -> ValueSpec {
        let arity = if constraint.is_a("VariadicOfVariadic") {
            Arity::VariadicOfVariadic(constraint.text("segmentAttrName"))
        } else if constraint.is_a("Variadic") {
            Arity::Variadic
        } else if constraint.is_a("Optional") {
            Arity::Optional
        } else {
            Arity::One
        };
        ValueSpec { name, summary, arity, constraint: self.constraint(constraint), effects }
    }

    fn attribute(&mut self, Variable { name, summary, constraint: record, .. }: Variable<'a>) -> AttrSpec {
        let property = record.is_a("Property").then(|| self.property(record));
        let base = base_attr(record);
        // A unit attribute that defaults to false is one that may be absent.
        let is_flag = record.text("storageType").trim().ends_with("::UnitAttr");
        let declared = record.str("defaultValue").filter(|_| !is_flag);
        let default = declared.and_then(|value| match &property {
            Some(property) => self.property_value(property, value.trim()),
            None => self.attr_value(record, value),
        });
        let has_unknown_default = declared.is_some() && default.is_none();
        let enumeration = match &property {
            Some(Property::Enum { cases, .. }) => Some(*cases),
            _ if base.is_a("EnumAttrInfo") => Some(self.enumeration(base)),
            _ => {
                self.find_param_spec(base.text("storageType"), "").and_then(|spec| spec.enumeration()).map(Shared::from)
            }
        };
        AttrSpec {
            name,
            summary,
            optional: record.bit("isOptional") || has_unknown_default || is_flag && record.is_set("defaultValue"),
            default: default.map(|text| intern(&text)),
            constraint: self.constraint(record),
            value_type: record.record("valueType").and_then(|ty| self.buildable_type(ty)).map(|text| intern(&text)),
            property,
            enumeration,
        }
    }

    fn property(&mut self, record: Record<'a>) -> Property {
        if let Some(base) = record.record("baseProperty") {
            return self.property(base);
        }
        if let Some(cases) = record.record("enum").filter(|_| !record.bit("storeInCustomAttribute")) {
            return Property::Enum { cases: self.enumeration(cases), mnemonic: record.str("mnemonic").map(intern) };
        }
        if record.is_a("_cls_UnitProp") {
            return Property::Unit;
        }
        // Wrappers keep no reference to the property inside, but their storage type names its type.
        match plain_property(record.text("storageType")) {
            Property::Array(element) if record.is_a("IntArrayProp") => match *element {
                Property::Integer { width } => Property::DenseArray { width },
                _ => Property::Unknown,
            },
            Property::Optional { element, .. } => {
                Property::Optional { element, bare: !record.text("printer").contains("some<") }
            }
            property if record.classes().any(|class| class.ends_with("Prop")) => property,
            _ => Property::Unknown,
        }
    }

    fn region(&mut self, region: DagArgument<'a>) -> Option<RegionSpec> {
        let record = region.record?;
        Some(RegionSpec {
            name: region.name,
            variadic: record.is_a("VariadicRegion"),
            constraint: self.constraint(record),
        })
    }

    fn implicit_terminator(&self, op: Record<'a>, traits: &[Record<'a>]) -> Option<&'static str> {
        let class = traits.iter().find_map(|record| {
            record.text("trait").strip_prefix("SingleBlockImplicitTerminator<")?.strip_suffix(">::Impl")
        })?;
        let scope = op.text("cppNamespace");
        // The terminator may be defined in a file that this run does not include. By convention it is then `yield`.
        let by_convention = || {
            let dialect = op.record("opDialect")?.text("name");
            class.ends_with("YieldOp").then(|| intern(&format!("{dialect}.yield")))
        };
        self.find_op_name(class, scope).or_else(by_convention)
    }
}

fn plain_property(storage: &str) -> Property {
    let storage = super::bare(storage);
    let inner = |wrapper| match plain_property(storage.strip_prefix(wrapper)?.strip_suffix('>')?) {
        Property::Unknown => None,
        element => Some(Box::new(element)),
    };
    if let Some(element) = inner("std::optional<") {
        return Property::Optional { element, bare: true };
    }
    if let Some(element) = inner("llvm::SmallVector<") {
        return Property::Array(element);
    }
    match (storage, super::param::integer_type(storage)) {
        ("bool", _) => Property::Bool,
        ("std::string", _) => Property::String,
        (_, Some((width, _))) => Property::Integer { width },
        _ => Property::Unknown,
    }
}

fn successor(argument: DagArgument<'_>) -> SuccessorSpec {
    SuccessorSpec {
        name: argument.name,
        variadic: argument.record.is_some_and(|record| record.is_a("VariadicSuccessor")),
    }
}

/// The string that an inline `getDefaultDialect` returns. One that is defined elsewhere names the op's own dialect.
fn default_dialect(op: Record<'_>, traits: &[Record<'_>]) -> Option<&'static str> {
    const METHOD: &str = "getDefaultDialect";
    // Without the interface, MLIR never calls the method.
    traits.iter().find(|record| record.str("cppInterfaceName") == Some("OpAsmOpInterface"))?;
    let after = ["extraClassDeclaration", "extraClassDefinition"]
        .iter()
        .find_map(|field| Some(op.str(field)?.split_once(METHOD)?.1));
    let inline = after.and_then(|after| Some(intern(after.split_once(';')?.0.split('"').nth(1)?)));
    let is_declared = after.is_some()
        || traits.iter().any(|record| record.strings("alwaysOverriddenMethods").any(|method| method == METHOD));
    inline
        .or_else(|| Some(op.record("opDialect").filter(|_| is_declared)?.text("name")))
        .filter(|name| !name.is_empty())
}

fn flags(op: &OpSpec, record: Record<'_>, traits: &[Record<'_>]) -> u32 {
    let mut flags = FLAGS.iter().filter(|(name, _)| op.implements(name)).fold(0, |flags, (_, flag)| flags | flag.bit());
    // An op that answers `getRegionKind` in C++ does so to have a graph region.
    if op.implements("RegionKindInterface") && !record.text("extraClassDeclaration").contains("RegionKind::SSACFG") {
        flags |= Flag::GraphRegion.bit();
    }
    let on_values = op.operands.iter().chain(&op.results).any(|value| value.effects != Effects::default());
    let on_attributes = record.dag("arguments").filter_map(Variable::new).any(|v| v.effects != Effects::default());
    let declared = traits.iter().any(|record| record.is_a("MemoryEffects"));
    if declared || on_values {
        flags |= Flag::DeclaredEffects.bit();
    }
    if declared && !on_values && !on_attributes && op.effects == Effects::default() {
        flags |= Flag::Pure.bit();
    }
    flags
}
