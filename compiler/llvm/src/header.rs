//! A C header for a built library.

use std::fmt::Write;

use itertools::Itertools;
use rilm_ir::{FloatKind, Module, Op, Result, Type, TypeKind};

use crate::plan::{c_name, function_type, public_functions};

const PROLOGUE: &str = "\
/* Written by rilm build.
 * Element [i][j] of a memref is aligned[offset + i * strides[0] + j * strides[1]].
 * A result that is a memref belongs to the caller, who frees `allocated`. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {
#endif
";

const EPILOGUE: &str = "\n#ifdef __cplusplus\n}\n#endif\n";

pub fn c_header(module: &Module) -> Result<String> {
    let (mut structs, mut prototypes) = (Vec::new(), String::new());
    for function in public_functions(module) {
        let prototype = prototype(function, &mut structs)
            .filter(|_| c_name(function).chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
        prototypes += &prototype.ok_or_else(|| function.error("has a name or a type that C cannot spell"))?;
    }
    Ok(format!("{PROLOGUE}{}{prototypes}{EPILOGUE}", structs.iter().unique().join("")))
}

fn prototype(function: Op<'_>, structs: &mut Vec<String>) -> Option<String> {
    let (name, (inputs, results)) = (c_name(function), function_type(function).signature()?);
    let mut parameters = Vec::new();
    let returned = match results {
        [] => "void".to_owned(),
        [one] if one.is_scalar() => c_type(*one, structs)?,
        [one] => {
            parameters.push(format!("{} *result", c_type(*one, structs)?));
            "void".to_owned()
        }
        several => {
            let field = |(index, &ty): (usize, &Type)| Some(format!("{} result{index}", c_type(ty, structs)?));
            let fields = several.iter().enumerate().map(field).collect::<Option<Vec<_>>>()?;
            let results = define(format!("rilm_{}_results", function.symbol_name()?), &fields, structs);
            parameters.push(format!("{results} *results"));
            "void".to_owned()
        }
    };
    for (index, &ty) in inputs.iter().enumerate() {
        match ty.complex_part() {
            Some(part) => parameters.push(format!("{0} real{index}, {0} imaginary{index}", c_type(part, structs)?)),
            None if ty.is_memref() => parameters.push(format!("const {} *argument{index}", c_type(ty, structs)?)),
            None => parameters.push(format!("{} argument{index}", c_type(ty, structs)?)),
        }
    }
    let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
    let shapes = |types: &[Type]| {
        types.iter().map(|ty| if ty.is_ranked_memref() { ty.with_shape(ty.shape()) } else { *ty }).join(", ")
    };
    let comment = format!("({}) -> ({})", shapes(inputs), shapes(results)).replace("*/", "* /");
    Some(format!("\n/* {comment} */\n{returned} {name}({parameters});\n"))
}

fn c_type(ty: Type, structs: &mut Vec<String>) -> Option<String> {
    let word =
        |ty: Type| ty.to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "_").trim_end_matches('_').to_owned();
    Some(match ty.kind() {
        TypeKind::Int(1, _) => "bool".to_owned(),
        TypeKind::Int(width @ (8 | 16 | 32 | 64), _) => {
            format!("{}int{width}_t", if ty.is_unsigned() { "u" } else { "" })
        }
        TypeKind::Index => "int64_t".to_owned(),
        TypeKind::Float(FloatKind::F16) => "_Float16".to_owned(),
        TypeKind::Float(FloatKind::BF16) => "__bf16".to_owned(),
        TypeKind::Float(FloatKind::F32) => "float".to_owned(),
        TypeKind::Float(FloatKind::F64) => "double".to_owned(),
        TypeKind::Complex(part) => {
            let fields = [format!("{} real, imaginary", c_type(*part, structs)?)];
            define(format!("rilm_{}", word(ty)), &fields, structs)
        }
        TypeKind::UnrankedMemRef { .. } => {
            define("rilm_memref".to_owned(), &["int64_t rank".into(), "void *descriptor".into()], structs)
        }
        TypeKind::MemRef { shape, element, .. } => {
            let mut fields =
                vec![format!("{} *allocated, *aligned", c_type(*element, structs)?), "int64_t offset".to_owned()];
            fields.extend((!shape.is_empty()).then(|| format!("int64_t sizes[{0}], strides[{0}]", shape.len())));
            define(format!("rilm_memref_{}d_{}", shape.len(), word(*element)), &fields, structs)
        }
        _ => return None,
    })
}

/// Adds a struct that several headers may define, and returns its name.
fn define(name: String, fields: &[String], structs: &mut Vec<String>) -> String {
    let mut text = format!("\n#ifndef {0}_DEFINED\n#define {0}_DEFINED\ntypedef struct {{\n", name.to_uppercase());
    fields.iter().for_each(|field| _ = writeln!(text, "  {field};"));
    structs.push(format!("{text}}} {name};\n#endif\n"));
    name
}
