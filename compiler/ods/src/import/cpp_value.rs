//! The C++ expressions that build a type or a default value, as MLIR text.

use super::format::sample;
use super::{Run, bare};
use crate::records::Record;
use crate::spec::{EnumSpec, ParamKind, ParamSpec};

/// `callee(a, b)` or `{a, b}` as its callee, without `$_builder.` or a namespace of MLIR's, and its arguments.
fn call(text: &str) -> Option<(&str, Vec<&str>)> {
    let text = text.trim().trim_end_matches(';').trim_end();
    let open = text.find(['(', '{'])?;
    let inner = text[open + 1..].strip_suffix([')', '}'])?;
    let (mut arguments, mut depth, mut start) = (Vec::new(), 0, 0);
    for (at, character) in inner.char_indices().chain([(inner.len(), ',')]) {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' if depth == 0 => return None,
            ')' | '}' => depth -= 1,
            ',' if depth == 0 => {
                arguments.push(inner[start..at].trim());
                start = at + 1;
            }
            _ => {}
        }
    }
    arguments.retain(|argument| !["", "$_ctxt", "$_builder.getContext()"].contains(argument));
    Some((bare(text[..open].trim_start_matches("$_builder.")).trim_start_matches("mlir::"), arguments))
}

fn integer(text: &str) -> Option<i128> {
    let text = text.trim();
    match text {
        "{}" | "false" => return Some(0),
        "true" => return Some(1),
        _ => {}
    }
    if let Some((callee, arguments)) = call(text) {
        return match arguments.as_slice() {
            [inner] if callee.is_empty() || callee.starts_with("static_cast<") => integer(inner),
            _ => None,
        };
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.strip_prefix("0x") {
        Some(hex) => i128::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

fn float(text: &str) -> Option<String> {
    let text = call(text).and_then(|(_, arguments)| arguments.first().copied()).unwrap_or(text);
    let value: f64 = text.trim().trim_end_matches('f').parse().ok()?;
    let (digits, exponent) = format!("{value:e}").split_once('e').map(|(a, b)| (a.to_owned(), b.to_owned()))?;
    Some(format!("{digits}{}e{exponent}", if digits.contains('.') { "" } else { ".0" }))
}

fn enum_value(cases: &EnumSpec, text: &str) -> Option<u64> {
    text.split('|').try_fold(0, |bits, part| {
        let symbol = part.rsplit(':').next()?.trim();
        let case = cases.cases.iter().find(|case| case.symbol == symbol).map(|case| case.value);
        Some(bits | case.or_else(|| integer(part).map(|value| value as u64))?)
    })
}

fn each(list: &str, element: impl Fn(&str) -> Option<String>) -> Option<Vec<String>> {
    call(list)?.1.into_iter().map(element).collect()
}

fn builtin_type(class: &str) -> Option<String> {
    let name = bare(class).trim_start_matches("mlir::").strip_suffix("Type")?;
    Some(match name {
        "Index" | "None" | "F16" | "F32" | "F64" | "F80" | "F128" | "BF16" | "TF32" => name.to_lowercase(),
        "BFloat16" => "bf16".to_owned(),
        "FloatTF32" => "tf32".to_owned(),
        _ if name.strip_prefix('I').is_some_and(|width| width.parse::<u32>().is_ok()) => name.to_lowercase(),
        _ => format!("f{}", name.strip_prefix("Float").filter(|rest| rest.starts_with(char::is_numeric))?),
    })
}

/// A dialect's type or attribute in the syntax that is valid whatever its body holds.
fn spelled(spec: &ParamSpec, arguments: &[String]) -> Option<String> {
    let body = match &spec.format {
        Some(format) => sample(format, arguments)?,
        None if arguments.is_empty() => String::new(),
        None => format!("<{}>", arguments.join(", ")),
    };
    Some(format!("{}{}<{}{body}>", if spec.is_type { '!' } else { '#' }, spec.dialect, spec.mnemonic))
}

impl<'a> Run<'a> {
    /// The type that a constraint's `builderCall` makes.
    pub(super) fn buildable_type(&mut self, constraint: Record<'a>) -> Option<String> {
        let base = constraint.record("baseType").filter(|_| constraint.is_a("Variadic") || constraint.is_a("Optional"));
        let base = base.unwrap_or(constraint);
        let builder = base.str("builderCall")?;
        let dialect = base.record("dialect");
        let scope = dialect.map_or("", |dialect| dialect.text("cppNamespace"));
        self.built_type(builder, scope)
    }

    fn built_type(&mut self, builder: &str, scope: &str) -> Option<String> {
        let (callee, arguments) = call(builder)?;
        let class = match callee.split_once('<') {
            Some(("getType", class)) => class.strip_suffix('>')?,
            _ => callee.strip_prefix("get").or_else(|| Some(callee.rsplit_once("::")?.0))?,
        };
        let shaped = |run: &mut Self, keyword: &str, shape: &str, element: &str| {
            let sizes = each(shape, |size| Some(format!("{}x", integer(size)?)))?.concat();
            Some(format!("{keyword}<{sizes}{}>", run.built_type(element, scope)?))
        };
        match (bare(class).trim_start_matches("mlir::"), arguments.as_slice()) {
            ("IntegerType", [width]) => Some(format!("i{}", integer(width)?)),
            ("IntegerType", [width, sign]) => {
                let sign = if sign.ends_with("true") || sign.ends_with("::Signed") { 's' } else { 'u' };
                Some(format!("{sign}i{}", integer(width)?))
            }
            ("VectorType", [shape, element]) => shaped(self, "vector", shape, element),
            ("RankedTensorType", [shape, element]) => shaped(self, "tensor", shape, element),
            ("ComplexType", [element]) => Some(format!("complex<{}>", self.built_type(element, scope)?)),
            ("LLVM::LLVMStructType", [fields]) => {
                let fields: Option<Vec<_>> = call(fields)?.1.iter().map(|ty| self.built_type(ty, scope)).collect();
                Some(format!("!llvm.struct<({})>", fields?.join(", ")))
            }
            ("pdl::RangeType", [element]) => Some(format!(
                "!pdl.range<{}>",
                self.built_type(element, scope)?.strip_prefix("!pdl<")?.strip_suffix('>')?
            )),
            (_, _) => builtin_type(class).or_else(|| self.built_dialect_type(class, &arguments, scope)),
        }
    }

    fn built_dialect_type(&mut self, class: &str, arguments: &[&str], scope: &str) -> Option<String> {
        // These are written in C++ alone, so no record says what they are called.
        const WITHOUT_RECORD: [(&str, &str); 6] = [
            ("gpu::AsyncTokenType", "!gpu.async.token"),
            ("gpu::SparseSpMatHandleType", "!gpu.sparse.spmat_handle"),
            ("gpu::SparseDnTensorHandleType", "!gpu.sparse.dntensor_handle"),
            ("gpu::SparseSpGEMMOpHandleType", "!gpu.sparse.spgemmop_handle"),
            ("LLVM::LLVMTokenType", "!llvm.token"),
            ("LLVM::LLVMVoidType", "!llvm.void"),
        ];
        if let Some((_, text)) = WITHOUT_RECORD.iter().find(|(name, _)| class.ends_with(name)) {
            return Some((*text).to_owned());
        }
        let spec = self.find_param_spec(class, scope).filter(|spec| !spec.mnemonic.is_empty())?;
        let argument =
            |text: &&str| integer(text).map(|value| value.to_string()).or_else(|| self.built_type(text, scope));
        let arguments: Vec<String> = arguments.iter().map(argument).collect::<Option<_>>()?;
        (!arguments.is_empty() || spec.parameters.iter().all(|parameter| parameter.optional))
            .then(|| spelled(spec, &arguments))?
    }

    /// The attribute that an attribute constraint makes of a C++ value.
    pub(super) fn attr_value(&mut self, attr: Record<'a>, value: &str) -> Option<String> {
        let value = value.trim();
        let base = super::constraint::base_attr(attr);
        let ty = attr.record("valueType").and_then(|ty| self.buildable_type(ty));
        if base.is_a("EnumAttrInfo") {
            return Some(format!("{} : {}", enum_value(&self.enumeration(base), value)?, ty?));
        }
        let builder = attr.str("constBuilderCall").unwrap_or_default();
        let storage = bare(attr.str("storageType")?);
        match storage.trim_start_matches("mlir::") {
            "BoolAttr" => Some((integer(value)? != 0).to_string()),
            "UnitAttr" => (integer(value)? != 0).then(|| "unit".to_owned()),
            "IntegerAttr" => Some(format!("{} : {}", integer(value)?, ty?)),
            "FloatAttr" => Some(format!("{} : {}", float(value)?, ty?)),
            "StringAttr" => self.string_value(value),
            "TypeAttr" => self.built_type(value, ""),
            "DictionaryAttr" => (value == "{}").then(|| value.to_owned()),
            "ArrayAttr" if value.starts_with('{') => array_value(builder, value),
            "DenseIntElementsAttr" => {
                let elements = each(value, |element| Some(integer(element)?.to_string()))?;
                let width = if builder.contains("(32)") || builder.contains("I32") { 32 } else { 64 };
                Some(format!("dense<[{}]> : tensor<{}xi{width}>", elements.join(", "), elements.len()))
            }
            class => match super::constraint::dense_array(class) {
                Some((width, is_float)) => {
                    let element = |text: &str| match (width, is_float) {
                        (_, true) => float(text),
                        (1, _) => Some((integer(text)? != 0).to_string()),
                        _ => Some(integer(text)?.to_string()),
                    };
                    let elements = each(value, element)?.join(", ");
                    let colon = if elements.is_empty() { "" } else { ": " };
                    Some(format!("array<{}{width}{colon}{elements}>", if is_float { 'f' } else { 'i' }))
                }
                None => self
                    .dialect_attr_value(self.find_param_spec(storage, "").or_else(|| self.built_attr(builder))?, value),
            },
        }
    }

    /// The class in `$_builder.getAttr<Class>(...)` or `Class::get(...)`.
    fn built_attr(&self, builder: &str) -> Option<&'static ParamSpec> {
        let callee = call(builder)?.0;
        let class =
            callee.strip_prefix("getAttr<").map_or(callee.trim_end_matches("::get"), |rest| rest.trim_end_matches('>'));
        self.find_param_spec(class, "")
    }

    fn dialect_attr_value(&self, spec: &ParamSpec, value: &str) -> Option<String> {
        match spec.enumeration() {
            Some(cases) => spelled(spec, &[cases.spell(enum_value(cases, value)?).into_owned()]),
            None if value == "{}" => spelled(spec, &[]),
            None => spelled(spec, &[integer(value)?.to_string()]),
        }
    }

    fn string_value(&self, value: &str) -> Option<String> {
        match value.strip_suffix("::getOperationName()") {
            Some(class) => Some(format!("\"{}\"", self.find_op_name(class, "")?)),
            None if value == "{}" => Some("\"\"".to_owned()),
            None => (value.starts_with('"') && value.ends_with('"')).then(|| value.to_owned()),
        }
    }

    /// The default of a parameter, or none where it is a null or an empty list.
    pub(super) fn parameter_value(
        &mut self,
        kind: &ParamKind,
        cpp_type: &str,
        value: &str,
        scope: &str,
    ) -> Option<String> {
        let value = value.trim();
        let constructed =
            call(value).is_some_and(|(callee, arguments)| arguments.is_empty() && !callee.contains("get"));
        if cpp_type.contains("optional<") && (constructed || value.ends_with("nullopt")) {
            return None;
        }
        let value = if constructed { "{}" } else { value };
        match kind {
            ParamKind::Bool => Some((integer(value)? != 0).to_string()),
            ParamKind::Integer { .. } => Some(integer(value)?.to_string()),
            ParamKind::Float => float(if constructed { "0" } else { value }),
            ParamKind::String => self.string_value(value),
            ParamKind::Enum { cases, .. } => Some(enum_value(cases, value)?.to_string()),
            ParamKind::Type(_) => self.built_type(value, scope),
            ParamKind::Attr(_) => match call(value)? {
                ("BoolAttr::get" | "getBoolAttr", arguments) => Some((integer(arguments.first()?)? != 0).to_string()),
                ("IntegerAttr::get" | "getIntegerAttr", arguments) => {
                    Some(format!("{} : {}", integer(arguments.get(1)?)?, self.built_type(arguments.first()?, scope)?))
                }
                (callee, arguments) if callee.ends_with("ArrayAttr") => array_value(callee, arguments.first()?),
                (callee, arguments) => {
                    let spec = self.find_param_spec(callee.strip_suffix("::get")?, scope)?;
                    self.dialect_attr_value(spec, arguments.first().unwrap_or(&"{}"))
                }
            },
            ParamKind::AffineMap | ParamKind::Array(_) | ParamKind::Unknown => None,
        }
    }

    /// The attribute that stands for a property's C++ value.
    pub(super) fn property_value(&self, property: &crate::spec::Property, value: &str) -> Option<String> {
        use crate::spec::Property;
        match property {
            Property::Unit => Some(if integer(value)? == 0 { "false" } else { "unit" }.to_owned()),
            Property::Bool => Some((integer(value)? != 0).to_string()),
            Property::Integer { width } => Some(format!("{} : i{width}", integer(value)?)),
            Property::String => self.string_value(value),
            Property::Enum { cases, .. } => Some(format!("{} : i{}", enum_value(cases, value)?, cases.width)),
            Property::Optional { .. } if value.ends_with("nullopt") => Some("[]".to_owned()),
            Property::Optional { element, .. } => Some(format!("[{}]", self.property_value(element, value)?)),
            Property::Array(element) => {
                Some(format!("[{}]", each(value, |text| self.property_value(element, text))?.join(", ")))
            }
            Property::DenseArray { width } => call(value)?.1.is_empty().then(|| format!("array<i{width}>")),
            Property::Unknown => None,
        }
    }
}

/// The array that a builder such as `getI32ArrayAttr` makes of a braced list.
fn array_value(builder: &str, list: &str) -> Option<String> {
    let element = |text: &str| match builder.split_once("get")?.1.split_once("ArrayAttr")?.0 {
        "Bool" => Some((integer(text)? != 0).to_string()),
        "Str" => Some(text.to_owned()),
        ty @ ("I32" | "I64" | "Index") => Some(format!("{} : {}", integer(text)?, ty.to_lowercase())),
        ty @ ("F32" | "F64") => Some(format!("{} : {}", float(text)?, ty.to_lowercase())),
        _ => None,
    };
    Some(format!("[{}]", each(list, element)?.join(", ")))
}
