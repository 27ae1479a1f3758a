//! What running programs print, in the formats of MLIR's runner libraries.

use std::io::{self, Write};

use gpoint::GPoint;
use rilm_ir::{Op, Type};

use crate::Tensor;
use crate::number::Number;

/// One element, as `vector.print` and `printF32` show it.
pub(crate) fn scalar(out: &mut dyn Write, bits: u128, ty: Type) -> io::Result<()> {
    match Number::decode(bits, ty) {
        Number::Int(value) if ty.is_index() => write!(out, "{}", value as u64),
        Number::Int(value) => write!(out, "{value}"),
        Number::Float(value, _) => write!(out, "{}", GPoint(value)),
        Number::Complex(re, im, _) => write!(out, "({},{})", GPoint(re), GPoint(im)),
    }
}

/// All that a `vector.print` prints, given the value of its operand if it has one.
pub fn vector_print(out: &mut dyn Write, op: Op<'_>, source: Option<&Tensor>) -> io::Result<()> {
    if let Some(text) = op.attr("stringLiteral").and_then(|text| text.as_bytes()) {
        return out.write_all(text);
    }
    if let Some(source) = source {
        let is_rank_zero_vector = source.shape().is_empty() && op.operands().types().any(Type::is_vector);
        vector_rows(out, source, if is_rank_zero_vector { &[1] } else { source.shape() }, 0)?;
    }
    out.write_all(punctuation(op).as_bytes())
}

/// What a `vector.print` ends with.
pub fn punctuation(op: Op<'_>) -> &'static str {
    match op.enum_attr("punctuation") {
        Some("no_punctuation") => "",
        Some("comma") => ", ",
        Some("open") => "( ",
        Some("close") => " )",
        _ => "\n",
    }
}

fn vector_rows(out: &mut dyn Write, vector: &Tensor, shape: &[i64], outer: usize) -> io::Result<()> {
    let Some((&size, inner)) = shape.split_first() else { return scalar(out, vector.bits(outer), vector.element()) };
    for row in 0..size as usize {
        out.write_all(if row == 0 { b"( " } else { b", " })?;
        vector_rows(out, vector, inner, outer * size as usize + row)?;
    }
    out.write_all(b" )")
}

/// Where the elements of a memref lay before they were gathered into a [`Tensor`].
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub address: usize,
    pub offset: i64,
    pub strides: Vec<i64>,
}

/// The line that `printMemrefShape*` prints, without its end.
pub(crate) fn memref_shape(out: &mut dyn Write, shape: &[i64], layout: &Layout, ranked: bool) -> io::Result<()> {
    let (Layout { address, offset, strides }, rank) = (layout, shape.len());
    let kind = if ranked { "Memref" } else { "Unranked Memref" };
    write!(out, "{kind} base@ = {address:#x} rank = {rank} offset = {offset} sizes = {shape:?} strides = {strides:?}")
}

/// What `printMemref*` prints.
pub(crate) fn memref(out: &mut dyn Write, elements: &Tensor, layout: &Layout, ranked: bool) -> io::Result<()> {
    memref_shape(out, elements.shape(), layout, ranked)?;
    out.write_all(b" data = \n")?;
    memref_rows(out, elements, if elements.shape().is_empty() { &[1] } else { elements.shape() }, 0)?;
    out.write_all(b"\n")
}

fn memref_rows(out: &mut dyn Write, elements: &Tensor, shape: &[i64], outer: usize) -> io::Result<()> {
    let Some((&size, inner)) = shape.split_first() else {
        return scalar(out, elements.bits(outer), elements.element());
    };
    let indent = elements.shape().len() - inner.len();
    out.write_all(b"[")?;
    for row in 0..size as usize {
        if row > 0 {
            write!(out, ", {}{:indent$}", if inner.is_empty() { "" } else { "\n" }, "")?;
        }
        memref_rows(out, elements, inner, outer * size as usize + row)?;
    }
    out.write_all(b"]")
}
