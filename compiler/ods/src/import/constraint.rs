//! Constraints, the C++ classes behind them, and enums.

use super::{Run, bare, cpp_class, qualifications};
use crate::predicate;
use crate::records::{Record, intern};
use crate::shared::Shared;
use crate::spec::{Class, Constraint, EnumCase, EnumSpec, ParamSpec, ShortForm};

/// The attribute inside `OptionalAttr`, `DefaultValuedAttr` and `ConfinedAttr`.
pub(super) fn base_attr(attr: Record<'_>) -> Record<'_> {
    attr.record("baseAttr").map_or(attr, base_attr)
}

/// The width of the elements of a class such as `DenseI64ArrayAttr`, and whether they are floats.
pub(super) fn dense_array(class: &str) -> Option<(u32, bool)> {
    match class.trim_start_matches("mlir::").strip_prefix("Dense")?.strip_suffix("ArrayAttr")? {
        "Bool" => Some((1, false)),
        element => Some((element.strip_prefix(['I', 'F'])?.parse().ok()?, element.starts_with('F'))),
    }
}

impl<'a> Run<'a> {
    pub(super) fn constraint(&mut self, record: Record<'a>) -> Shared<Constraint> {
        if let Some(&known) = self.constraints.get(record.name()) {
            return known;
        }
        let is_attr = record.is_a("Attr");
        // Before MLIR 20 a type constraint had its class in `cppClassName`.
        let class =
            if is_attr { record.str("storageType") } else { record.str("cppType").or(record.str("cppClassName")) };
        let class = class.filter(|_| !record.is_a("Property"));
        let condition = record.record("predicate").map_or_else(|| "true".to_owned(), Record::condition);
        let summary = record.str("summary").unwrap_or(record.name());
        let constraint = Shared::new(Constraint {
            summary: intern(if record.is_anonymous() { record.text("summary") } else { summary }),
            predicate: predicate::compile(&condition, self.records),
            buildable: self.buildable_type(record).map(|text| intern(&text)),
            class: class.and_then(|class| self.class(class, "")),
        });
        self.constraints.insert(record.name(), constraint);
        constraint
    }

    /// The class that `name` means inside the namespace `scope`.
    pub(super) fn class(&mut self, name: &str, scope: &str) -> Option<Shared<Class>> {
        if matches!(bare(name).trim_start_matches("mlir::"), "Type" | "Attribute") {
            return None;
        }
        let record = self.find_record(name, scope);
        let spec = self.find_param_spec(name, scope);
        let cpp = record.map(cpp_class).or(spec.map(|spec| spec.cpp_class)).unwrap_or_else(|| intern(bare(name)));
        if let Some(&known) = self.classes.get(cpp) {
            return Some(known);
        }
        // The definition may come later in this run, so its record speaks for it.
        let (name, body) = match (spec, record.filter(|record| record.is_a("AttrOrTypeDef"))) {
            (_, Some(def)) => {
                let has_syntax = def.is_set("assemblyFormat") || def.bit("hasCustomAssemblyFormat");
                let dialect = def.record("dialect").map_or("", |dialect| dialect.text("name"));
                (Some(super::param::diagnostic_name(def)), has_syntax.then(|| (dialect, def.text("mnemonic"))))
            }
            (Some(spec), None) => (
                Some(spec.name),
                (spec.format.is_some() || spec.has_custom_format).then_some((spec.dialect, spec.mnemonic)),
            ),
            (None, None) => (None, None),
        };
        let body = body.filter(|(_, mnemonic)| !mnemonic.is_empty());
        let short_form = body
            .map(|(dialect, mnemonic)| ShortForm::Body { dialect, mnemonic })
            .or_else(|| dense_array(cpp).map(|(width, float)| ShortForm::DenseArray { width, float }));
        let test = predicate::compile(&format!("::llvm::isa<::{cpp}>($_self)"), self.records);
        let class = Shared::new(Class { cpp, name, test, short_form });
        self.classes.insert(cpp, class);
        Some(class)
    }

    pub(super) fn find_record(&self, name: &str, scope: &str) -> Option<Record<'a>> {
        qualifications(name, scope).iter().find_map(|name| self.by_class.get(name.as_str()).copied())
    }

    pub(super) fn find_param_spec(&self, name: &str, scope: &str) -> Option<&'static ParamSpec> {
        qualifications(name, scope).iter().find_map(|name| {
            self.importer
                .params
                .get(name.as_str())
                .map(|spec| spec.get())
                .or_else(|| self.importer.base?.by_class(name))
        })
    }

    pub(super) fn find_op_name(&self, class: &str, scope: &str) -> Option<&'static str> {
        qualifications(class, scope).iter().find_map(|class| {
            self.importer
                .op_names
                .get(class.as_str())
                .copied()
                .or_else(|| Some(self.importer.base?.op_by_class(class)?.name))
        })
    }

    pub(super) fn enumeration(&mut self, record: Record<'a>) -> Shared<EnumSpec> {
        let importer = &mut *self.importer;
        *importer.enums.entry(cpp_class(record)).or_insert_with(|| {
            let width = record
                .int("bitwidth")
                .or_else(|| record.record("valueType")?.int("bitwidth"))
                .unwrap_or(32)
                .clamp(1, 64) as u32;
            let case = |case: Record<'_>| EnumCase {
                keyword: case.text("str"),
                symbol: case.text("symbol"),
                value: case.int("value").unwrap_or_default() as u64 & (u64::MAX >> (64 - width)),
            };
            let spec = Shared::new(EnumSpec {
                name: record.text("className"),
                cpp_type: intern(&format!("{}::{}", record.text("cppNamespace"), record.text("className"))),
                summary: record.text("summary"),
                cases: record.list("enumerants").map(case).collect(),
                width,
                is_bit: record.is_set("validBits"),
                separator: intern(record.str("separator").unwrap_or("|")),
                prefers_groups: record.bit("printBitEnumPrimaryGroups"),
                quotes_bits: record.int("printBitEnumQuoted") != Some(0),
            });
            importer.definitions.enums.push(spec);
            spec
        })
    }
}
