//! TOSA before its version 1.0, when much that is now an operand was an attribute.

use itertools::Itertools;
use rilm_ir::{Attr, NamedAttr, Result, Type};
use rilm_syntax::{Delimiter, Parser, TokenKind};

use super::text::{mismatch, one_line, operand, type_after};

const CHANGED: &[&str] = &[
    "argmax",
    "avg_pool2d",
    "clamp",
    "concat",
    "const",
    "const_shape",
    "conv2d",
    "conv3d",
    "depthwise_conv2d",
    "matmul",
    "max_pool2d",
    "mul",
    "negate",
    "pad",
    "reduce_all",
    "reduce_any",
    "reduce_max",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "reshape",
    "reverse",
    "slice",
    "tile",
    "transpose",
];

pub fn has_changed(name: &str) -> bool {
    name.strip_prefix("tosa.").is_some_and(|name| CHANGED.contains(&name))
}

/// An op in either form, taken apart.
struct Old {
    /// Each with its type, and how that is written.
    operands: Vec<(String, Type, String)>,
    /// Each with how its value is written.
    attrs: Vec<(NamedAttr, String)>,
    /// The ops that make its new operands.
    before: String,
    is_changed: bool,
}

fn entries(p: &mut Parser<'_>) -> Result<Vec<(NamedAttr, String)>> {
    p.list(Delimiter::OptionalBrace, |p| {
        let name = rilm_ir::intern(&p.keyword_or_string()?);
        let (value, text) =
            if p.eat(TokenKind::Equal) { p.spelled(Parser::attr)? } else { (Attr::unit(), "unit".into()) };
        Ok((NamedAttr::new(name, value), text))
    })
}

pub fn op(p: &mut Parser<'_>) -> Result<String> {
    let name = p.written_op_name().trim_start_matches("tosa.").to_owned();
    let names = match p.token().kind {
        TokenKind::LParen => p.list(Delimiter::Paren, operand)?,
        TokenKind::Percent => p.list(Delimiter::None, operand)?,
        _ => Vec::new(),
    };
    let mut attrs = if p.at(TokenKind::Less) { p.enclosed("", entries)? } else { Vec::new() };
    attrs.extend(entries(p)?);
    p.expect(TokenKind::Colon)?;
    let types = p.list(Delimiter::Paren, |p| p.spelled(Parser::ty))?;
    let (result, result_text) = type_after(p, TokenKind::Arrow)?;
    if names.len() != types.len() {
        return mismatch(p);
    }
    let operands = names.into_iter().zip(types).map(|(name, (ty, text))| (name, ty, text)).collect();
    let mut old = Old { operands, attrs, before: String::new(), is_changed: name == "reduce_prod" };
    if old.upgrade(p, &name, result).is_none() || !old.is_changed {
        return mismatch(p);
    }
    let (operands, types) =
        (old.operands.iter().map(|it| &it.0).join(", "), old.operands.iter().map(|it| &it.2).join(", "));
    let attrs = old.attrs.iter().map(|(attr, text)| format!("{} = {}", attr.name, one_line(text))).join(", ");
    let attrs = if attrs.is_empty() { attrs } else { format!(" {{{attrs}}}") };
    let head = match name.as_str() {
        "const" => "\"tosa.const\"()".to_owned(),
        _ => format!("tosa.{} {operands}", name.replace("reduce_prod", "reduce_product")),
    };
    Ok(format!("{}{}{attrs} : ({types}) -> {result_text}", old.before, head.trim_end()))
}

impl Old {
    fn take(&mut self, name: &str) -> Option<(Attr, String)> {
        let (attr, text) = self.attrs.remove(self.attrs.iter().position(|(attr, _)| attr.name == name)?);
        self.is_changed = true;
        Some((attr.value, text))
    }

    fn get(&self, name: &str) -> Option<&Attr> {
        self.attrs.iter().find(|(attr, _)| attr.name == name).map(|(attr, _)| &attr.value)
    }

    fn set(&mut self, name: &'static str, value: Attr) {
        self.take(name);
        self.attrs.push((NamedAttr::new(name, value.clone()), value.to_string()));
        self.is_changed = true;
    }

    fn add_operand(&mut self, p: &Parser<'_>, stem: &str, op: String, ty: String) {
        self.before += &format!("{} = {op} : () -> {ty}\n", p.fresh_name(stem));
        self.operands.push((p.fresh_name(stem), Type::none(), ty));
        self.is_changed = true;
    }

    fn add_shape(&mut self, p: &Parser<'_>, stem: &str, sizes: &[i64]) {
        let (rank, values) = (sizes.len(), if sizes.is_empty() { String::new() } else { format!("{sizes:?}") });
        self.add_operand(
            p,
            stem,
            format!("tosa.const_shape {{values = dense<{values}> : tensor<{rank}xindex>}}"),
            format!("!tosa.shape<{rank}>"),
        );
    }

    fn add_scalar(&mut self, p: &Parser<'_>, stem: &str, value: i64, element: Type) {
        let (ty, point) = (Type::tensor(&[1], element), if element.is_float() { ".0" } else { "" });
        self.add_operand(
            p,
            stem,
            format!("\"tosa.const\"() <{{values = dense<{value}{point}> : {ty}}}>"),
            ty.to_string(),
        );
    }

    fn shape_from_attr(&mut self, p: &Parser<'_>, name: &str) -> Option<()> {
        self.take(name)?.0.to_ints().map(|sizes| self.add_shape(p, name, &sizes))
    }

    /// Zero points that are not zero were in `quantization_info`, whose forms are not read.
    fn add_zero_points(&mut self, p: &Parser<'_>, elements: [Type; 2]) -> Option<()> {
        if self.get("quantization_info").is_some() || !elements.iter().all(|element| element.is_int_or_float()) {
            return None;
        }
        for (index, element) in elements.into_iter().enumerate() {
            self.add_scalar(p, &format!("zero{index}"), 0, element);
        }
        Some(())
    }

    fn add_accumulator(&mut self, input: Type, result: Type) {
        let ty = match input.width() {
            _ if input == Type::f16() && result == input => input,
            _ if input.is_float() => Type::f32(),
            Some(16) if result.width() == Some(48) => result,
            _ => Type::i32(),
        };
        if self.get("acc_type").is_none() {
            self.set("acc_type", Attr::of_type(ty));
        }
    }

    /// `None` where the op is in no form that we know.
    fn upgrade(&mut self, p: &mut Parser<'_>, name: &str, result: Type) -> Option<()> {
        for list in ["dilation", "kernel", "pad", "stride"] {
            if let Some(values) = self.get(list).filter(|value| value.as_array().is_some()).and_then(Attr::to_ints) {
                self.set(list, Attr::i64_array(values));
            }
        }
        if let Some(axis) = self.get("axis").filter(|axis| axis.ty() == Some(Type::i64())).and_then(Attr::as_int) {
            self.set("axis", Attr::int(axis, Type::i32()));
        }
        let (elements, result) = (self.operands.iter().map(|(_, ty, _)| ty.element()).collect_vec(), result.element());
        match (name, &elements[..]) {
            ("const" | "const_shape", []) => {
                let (value, text) = self.take("value")?;
                self.attrs.push((NamedAttr::new("values", value), text));
            }
            ("reshape", [_]) => self.shape_from_attr(p, "new_shape")?,
            ("tile", [_]) => self.shape_from_attr(p, "multiples")?,
            ("slice", [_]) => self.shape_from_attr(p, "start").and_then(|()| self.shape_from_attr(p, "size"))?,
            ("mul", [_, _]) => {
                self.take("shift")?.0.as_int().map(|shift| self.add_scalar(p, "shift", shift, Type::i8()))?
            }
            ("transpose", [_, _]) if self.get("perms").is_none() => {
                let order = p.constant_named(&self.operands.pop()?.0)?.to_ints()?;
                self.set("perms", Attr::i32_array(order));
            }
            ("pad", &[input, ..]) if self.operands.get(1)?.1.is_tensor() && elements.len() == 2 => {
                let padding = p.constant_named(&self.operands.pop()?.0)?.to_ints()?;
                self.add_shape(p, "padding", &padding);
                self.add_scalar(p, "value", 0, Some(input).filter(|input| input.is_int_or_float())?);
            }
            ("clamp", &[input]) if self.get("min_val").is_none() => {
                for (bound, float, int) in [("min_val", "min_fp", "min_int"), ("max_val", "max_fp", "max_int")] {
                    let (float, int) = (self.take(float)?.0.as_float()?, self.take(int)?.0.as_int()?);
                    self.set(bound, if input.is_float() { Attr::float(float, input) } else { saturated(int, input)? });
                }
            }
            ("matmul", &[a, b]) => self.add_zero_points(p, [a, b])?,
            ("negate", &[input]) => self.add_zero_points(p, [input, result])?,
            ("avg_pool2d", &[input]) => {
                self.add_zero_points(p, [input, result]).map(|()| self.add_accumulator(input, result))?
            }
            ("conv2d" | "conv3d" | "depthwise_conv2d", &[input, weight, _]) => {
                self.add_zero_points(p, [input, weight]).map(|()| self.add_accumulator(input, result))?;
            }
            _ => {}
        }
        Some(())
    }
}

fn saturated(value: i64, ty: Type) -> Option<Attr> {
    let width = ty.width().filter(|width| (1..=64).contains(width))?;
    let (low, high) = if ty.is_unsigned() {
        (0, (1i128 << width) - 1)
    } else {
        (-(1i128 << (width - 1)), (1i128 << (width - 1)) - 1)
    };
    Some(Attr::int(i128::from(value).clamp(low, high), ty))
}
