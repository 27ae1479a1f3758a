//! Imports a `TypeDef` or an `AttrDef`.

use super::{ImportError, Run, bare, cpp_class, description, flattened_traits, format, qualifications, trait_names};
use crate::records::{DagArgument, Record, intern};
use crate::shared::Shared;
use crate::spec::{EnumSpec, ParamKind, ParamSpec, ParameterSpec};

pub(super) fn diagnostic_name(def: Record<'_>) -> &'static str {
    def.text(if def.is_a("TypeDef") { "typeName" } else { "attrName" })
}

/// The width of a C++ integer type, and whether it is signed.
pub(super) fn integer_type(cpp: &str) -> Option<(u32, bool)> {
    let cpp = cpp.trim_start_matches("std::");
    Some(match cpp {
        "int" => (32, true),
        "unsigned" | "unsigned int" => (32, false),
        "long" | "long long" => (64, true),
        "size_t" | "unsigned long" | "unsigned long long" => (64, false),
        _ => {
            (cpp.trim_start_matches('u').strip_prefix("int")?.strip_suffix("_t")?.parse().ok()?, !cpp.starts_with('u'))
        }
    })
}

impl<'a> Run<'a> {
    pub(super) fn param_spec(&mut self, record: Record<'a>) -> Result<(), ImportError> {
        let class = cpp_class(record);
        if self.importer.params.contains_key(class) {
            return Ok(());
        }
        let scope = class.rsplit_once("::").map_or("", |(namespace, _)| namespace);
        // A default may be a value of a class whose record comes later.
        for argument in record.dag("parameters").filter_map(|argument| argument.record) {
            let later = argument.str("defaultValue").and_then(|_| self.find_record(argument.text("cppType"), scope));
            if let Some(later) = later.filter(|later| later.is_a("EnumAttr")) {
                self.param_spec(later)?;
            }
        }
        let mut spec = ParamSpec {
            dialect: record.record("dialect").map_or("", |dialect| dialect.text("name")),
            mnemonic: record.text("mnemonic"),
            name: diagnostic_name(record),
            record: intern(record.name()),
            cpp_class: class,
            is_type: record.is_a("TypeDef"),
            summary: record.text("summary").trim(),
            description: description(record),
            parameters: record.dag("parameters").map(|argument| self.parameter(argument, scope)).collect(),
            format: None,
            format_text: record.is_set("assemblyFormat").then(|| record.text("assemblyFormat").trim()),
            has_custom_format: record.bit("hasCustomAssemblyFormat"),
            has_verifier: record.bit("genVerifyDecl"),
            has_mnemonic_alias: record.bit("genMnemonicAlias"),
            trait_names: trait_names(&flattened_traits(record)),
            place: self.place(record),
        };
        if let Some(text) = spec.format_text.filter(|_| !spec.has_custom_format) {
            let format = format::param_format(text, &spec.parameters);
            spec.format = Some(format.map_err(|message| self.format_error(record, message))?);
        }
        let spec = Shared::new(spec);
        self.importer.params.insert(class, spec);
        self.importer.definitions.params.push(spec);
        Ok(())
    }

    fn parameter(&mut self, argument: DagArgument<'a>, scope: &str) -> ParameterSpec {
        let record = argument.record;
        let field = |name| record.and_then(|record| record.str(name));
        let written = argument.text.or(field("cppType")).or(field("storageType")).unwrap_or_default();
        let cpp_type = intern(written.trim());
        let is_enum_parameter = record.is_some_and(|record| record.is_a("EnumParameter"));
        let mut kind = self.parameter_kind(cpp_type, scope);
        if let ParamKind::Enum { lists_cases, .. } = &mut kind {
            *lists_cases = is_enum_parameter && field("parser").is_some();
        }
        let has_parser = field("parser").is_some() && !is_enum_parameter;
        let custom_syntax = record.filter(|_| has_parser).map(|record| match record.is_anonymous() {
            true => intern(record.classes().next_back().unwrap_or_default()),
            false => intern(record.name()),
        });
        let default = field("defaultValue").and_then(|value| self.parameter_value(&kind, cpp_type, value, scope));
        ParameterSpec {
            name: argument.name,
            summary: intern(field("summary").unwrap_or_default()),
            cpp_type,
            kind,
            optional: field("defaultValue").is_some(),
            default: default.map(|text| intern(&text)),
            is_self_type: record.is_some_and(|record| record.is_a("AttributeSelfTypeParameter")),
            custom_syntax,
            constraint: record.filter(|record| record.is_a("Constraint")).map(|record| self.constraint(record)),
        }
    }

    fn parameter_kind(&mut self, cpp_type: &str, scope: &str) -> ParamKind {
        let name = bare(cpp_type.trim().trim_start_matches("const "));
        let short = name.trim_start_matches("llvm::").trim_start_matches("mlir::").trim_start_matches("std::");
        if let Some((template, argument)) = short.strip_suffix('>').and_then(|rest| rest.split_once('<')) {
            return match (template, self.parameter_kind(argument, scope)) {
                (_, ParamKind::Unknown) => ParamKind::Unknown,
                ("optional", element) => element,
                ("ArrayRef" | "SmallVector" | "vector", element) => ParamKind::Array(Box::new(element)),
                _ => ParamKind::Unknown,
            };
        }
        if let Some((width, signed)) = integer_type(short) {
            return ParamKind::Integer { width, signed };
        }
        let record = self.find_record(cpp_type, scope);
        let known_enum = || {
            let names = qualifications(cpp_type, scope);
            let imported = names.iter().find_map(|name| self.importer.enums.get(name.as_str()).copied());
            // A dialect may bring in an enum from a namespace inside its own with `using`.
            let nested = |spec: &&Shared<EnumSpec>| spec.name == name && bare(spec.cpp_type).starts_with(scope);
            let nested = || self.importer.definitions.enums.iter().find(nested).copied();
            imported.or_else(nested).or_else(|| self.importer.base?.enumeration(name).map(Shared::from))
        };
        if let Some(cases) = known_enum() {
            return ParamKind::Enum { cases, lists_cases: false };
        }
        let spec = self.find_param_spec(cpp_type, scope);
        let is_type = record.map(|record| record.is_a("TypeConstraint")).or(spec.map(|spec| spec.is_type));
        match (short, is_type) {
            ("bool", _) => ParamKind::Bool,
            ("APInt", _) => ParamKind::Integer { width: 0, signed: true },
            ("float" | "double" | "APFloat", _) => ParamKind::Float,
            ("StringRef" | "string", _) => ParamKind::String,
            ("AffineMap", _) => ParamKind::AffineMap,
            (_, Some(true)) | ("Type" | "ShapedType" | "FloatType" | "TensorType" | "BaseMemRefType", _) => {
                ParamKind::Type(self.class(cpp_type, scope))
            }
            (_, Some(false)) | ("Attribute" | "Location", _) => ParamKind::Attr(self.class(cpp_type, scope)),
            // A class that only C++ defines. An enum's name may end in `Type` too, so only attributes are guessed.
            _ if short.ends_with("Attr") || short.ends_with("AttrInterface") => {
                ParamKind::Attr(self.class(cpp_type, scope))
            }
            _ => ParamKind::Unknown,
        }
    }
}
