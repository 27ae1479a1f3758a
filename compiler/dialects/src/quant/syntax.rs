//! The syntax of the quantized types, such as `!quant.uniform<u8<0:200>:f32:1, {0.5:128,0.25}>`.

use rilm_ir::{Attr, AttrKind, FloatKind, Instance, Result, Span, Type, wrap_int};
use rilm_syntax::{AttrPrinter, Delimiter, Parser, Print, TokenKind};

use super::types::{Granularity, PARAMETERS, Parameter, Quantized, full_range};

const WIDEST_STORAGE: u32 = 32;

struct Parameters(Vec<Attr>);

impl Parameters {
    fn new() -> Parameters {
        Parameters(vec![Attr::absent(); PARAMETERS])
    }

    fn set(&mut self, parameter: Parameter, value: Attr) {
        self.0[parameter as usize] = value;
    }
}

/// As C's `%e`, which is how messages show a double.
fn scientific(value: f64) -> String {
    let text = format!("{value:.6e}").to_lowercase();
    match text.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => text,
    }
}

struct Storage {
    ty: Type,
    signed: bool,
    range: (i64, i64),
}

impl Storage {
    /// `i8` or `u8`, and any `<min:max>`.
    fn parse(p: &mut Parser<'_>) -> Result<Storage> {
        let start = p.span();
        let (ty, width, signed) = match p.optional_type()? {
            Some(ty) => (Some(ty), ty.width().filter(|_| ty.is_int()), !ty.is_unsigned()),
            None => {
                let digits =
                    p.keyword()?.strip_prefix('u').ok_or_else(|| p.error_at(start, "illegal storage type prefix"))?;
                (None, digits.parse().ok(), false)
            }
        };
        let width = width.ok_or_else(|| p.error_at(start, "expected storage type width"))?;
        if !(1..=WIDEST_STORAGE).contains(&width) {
            return Err(p.error_at(start, format!("illegal storage type size: {width}")));
        }
        let full @ (least, greatest) = full_range(width, signed);
        let mut range = full;
        if p.eat(TokenKind::Less) {
            let (min_span, min) = (p.span(), p.integer()?);
            p.expect(TokenKind::Colon)?;
            let (max_span, max) = (p.span(), p.integer()?);
            p.expect(TokenKind::Greater)?;
            range = match (min, max) {
                _ if min < least => return Err(p.error_at(min_span, format!("illegal storage type minimum: {min}"))),
                _ if max > greatest => return Err(p.error_at(max_span, format!("illegal storage type maximum: {max}"))),
                range => range,
            };
        }
        Ok(Storage { ty: ty.unwrap_or_else(|| Type::int(width)), signed, range })
    }

    /// An empty range is reported at `start`, once the whole type has been read.
    fn finish(self, p: &Parser<'_>, start: Span) -> Result<Parameters> {
        let (min, max) = self.range;
        if max <= min {
            return Err(p.error_at(start, format!("illegal storage min and storage max: ({min}:{max})")));
        }
        let mut parameters = Parameters::new();
        parameters.set(Parameter::Storage, Attr::of_type(self.ty));
        parameters.set(Parameter::IsSigned, Attr::bool(self.signed));
        parameters.set(Parameter::Min, Attr::i64(min));
        parameters.set(Parameter::Max, Attr::i64(max));
        Ok(parameters)
    }
}

fn parse_expressed(p: &mut Parser<'_>) -> Result<(Type, FloatKind)> {
    let (start, ty) = (p.span(), p.ty()?);
    Ok((ty, ty.float_kind().ok_or_else(|| p.error_at(start, "invalid kind of type specified"))?))
}

pub(super) fn parse_any(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    let (storage, expressed) = p.enclosed("", |p| {
        let storage = Storage::parse(p)?;
        Ok((storage, p.eat(TokenKind::Colon).then(|| parse_expressed(p)).transpose()?))
    })?;
    let mut parameters = storage.finish(p, start)?;
    parameters.set(Parameter::Expressed, expressed.map_or_else(Attr::absent, |(ty, _)| Attr::of_type(ty)));
    Ok(parameters.0)
}

/// Scales with their zero points, in the order of the text.
struct Scales {
    format: FloatKind,
    entries: Vec<(f64, i64)>,
}

impl Scales {
    /// `0.5` or `0.5:128`.
    fn parse_entry(&mut self, p: &mut Parser<'_>) -> Result {
        let (scale, (least, greatest)) = (p.float()?, self.format.positive_range());
        if scale < least || scale > greatest {
            let [scale, least, greatest] = [scale, least, greatest].map(scientific);
            return Err(p.error(format!("scale {scale} out of expressed type range [{least}, {greatest}]")));
        }
        self.entries.push((scale, if p.eat(TokenKind::Colon) { p.integer()? } else { 0 }));
        Ok(())
    }

    /// Entries in nested braces. Returns their shape.
    fn parse_nest(&mut self, p: &mut Parser<'_>) -> Result<Vec<i64>> {
        p.expect(TokenKind::LBrace)?;
        let (mut inner, mut count) = (None, 0);
        p.each_in_list(Delimiter::None, "", |p| {
            let shape = if p.at(TokenKind::LBrace) {
                p.nested(|p| self.parse_nest(p))?
            } else {
                self.parse_entry(p).map(|()| Vec::new())?
            };
            count += 1;
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(p.error("tensor literal is invalid; ranks are not consistent between elements"));
            }
            Ok(())
        })?;
        p.expect(TokenKind::RBrace)?;
        Ok(std::iter::once(count).chain(inner.unwrap_or_default()).collect())
    }
}

/// `1`, or `{0:1, 1:2}` for blocks.
fn parse_axes(p: &mut Parser<'_>) -> Result<Attr> {
    if !p.at(TokenKind::LBrace) {
        return p.integer().map(Attr::i32);
    }
    let blocks = p.list(Delimiter::Brace, |p| {
        let axis: i32 = p.integer()?;
        p.expect(TokenKind::Colon)?;
        Ok([axis.into(), p.integer()?])
    })?;
    Ok(Attr::i64_array(blocks.into_flattened()))
}

fn axes_fault(axes: &Attr) -> Option<String> {
    let single = axes.as_int().map(|axis| [axis, 1]);
    let mut blocks = single.iter().chain(axes.as_dense_array().unwrap_or_default().as_chunks().0);
    blocks.find_map(|&[axis, size]| match () {
        () if axis < 0 => Some(format!("illegal quantized dimension: {axis}")),
        () if size <= 0 => Some(format!("illegal block size: {size}")),
        () => None,
    })
}

pub(super) fn parse_uniform(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    p.expect(TokenKind::Less)?;
    let storage = Storage::parse(p)?;
    p.expect(TokenKind::Colon)?;
    let (expressed, format) = parse_expressed(p)?;
    let axes = if p.eat(TokenKind::Colon) { parse_axes(p)? } else { Attr::absent() };
    p.expect(TokenKind::Comma)?;
    let mut scales = Scales { format, entries: Vec::new() };
    let shape =
        if axes.present().is_some() { scales.parse_nest(p)? } else { scales.parse_entry(p).map(|()| Vec::new())? };
    p.expect(TokenKind::Greater)?;
    let stored = storage.ty.width().map_or(storage.ty, Type::int);
    let mut parameters = storage.finish(p, start)?;
    if let Some(fault) = axes_fault(&axes) {
        return Err(p.error_at(start, fault));
    }
    // Only blocks keep their scales in the expressed type, their zero points in the storage type, and a shape.
    if axes.as_dense_array().is_some() {
        for (scale, zero) in &mut scales.entries {
            (*scale, *zero) = (format.decode(format.encode(*scale)), wrap_int((*zero).into(), stored) as i64);
        }
        parameters.set(Parameter::ScalesShape, Attr::i64_array(shape));
    }
    let bits = scales.entries.iter().map(|(scale, _)| scale.to_bits() as i64).collect();
    parameters.set(Parameter::Expressed, Attr::of_type(expressed));
    parameters.set(Parameter::Axes, axes);
    parameters.set(Parameter::Scales, Attr::new(AttrKind::DenseArray(Type::f64(), bits)));
    parameters.set(Parameter::ZeroPoints, Attr::i64_array(scales.entries.iter().map(|&(_, zero)| zero)));
    Ok(parameters.0)
}

pub(super) fn parse_calibrated(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    p.expect(TokenKind::Less)?;
    let type_span = p.span();
    let explained = |p: &mut Parser<'_>, error, message| p.followed_by(error, p.error_at(type_span, message));
    let (expressed, _) = parse_expressed(p).map_err(|error| explained(p, error, "expecting float expressed type"))?;
    let range = p.enclosed("", |p| {
        let min = p.float()?;
        p.expect(TokenKind::Colon)?;
        Ok((min, p.float()?))
    });
    let (min, max) = range.map_err(|error| explained(p, error, "calibrated values must be present"))?;
    p.expect(TokenKind::Greater)?;
    if max <= min {
        return Err(p.error_at(start, format!("illegal min and max: ({}:{})", scientific(min), scientific(max))));
    }
    let mut parameters = Parameters::new();
    parameters.set(Parameter::Expressed, Attr::of_type(expressed));
    parameters.set(Parameter::Min, Attr::float(min, Type::f64()));
    parameters.set(Parameter::Max, Attr::float(max, Type::f64()));
    Ok(parameters.0)
}

fn print_range(p: &mut AttrPrinter, quantized: Quantized<'_>) {
    p.str("<");
    p.separated(
        ":",
        [Parameter::Min, Parameter::Max].into_iter().filter_map(|end| quantized.get(end)),
        AttrPrinter::untyped_attr,
    );
    p.str(">");
}

pub(super) fn print_calibrated(p: &mut AttrPrinter, instance: &Instance) {
    p.delimited("<", Quantized(instance).expressed(), "", AttrPrinter::ty);
    print_range(p, Quantized(instance));
    p.str(">");
}

/// A type that has a storage type: any or uniform.
pub(super) fn print_stored(p: &mut AttrPrinter, instance: &Instance) {
    let quantized = Quantized(instance);
    let (width, signed) = (quantized.storage().and_then(Type::width).unwrap_or(1), quantized.is_signed());
    write!(p, "<{}{width}", if signed { 'i' } else { 'u' });
    let end = |end| quantized.get(end).and_then(Attr::as_int);
    if end(Parameter::Min).zip(end(Parameter::Max)) != Some(full_range(width, signed)) {
        print_range(p, quantized);
    }
    if let Some(expressed) = quantized.expressed() {
        write!(p, ":{expressed}");
    }
    let (scales, zeros) = (quantized.numbers(Parameter::Scales), quantized.numbers(Parameter::ZeroPoints));
    let entries: Vec<_> = scales.iter().copied().zip(zeros.iter().copied()).collect();
    match quantized.granularity() {
        None => {}
        Some(Granularity::PerTensor) => p.delimited(", ", &entries, "", print_double),
        Some(Granularity::PerAxis(axis)) => {
            write!(p, ":{axis}, {{");
            p.separated(",", &entries, print_double);
            p.str("}");
        }
        Some(Granularity::Blocks(blocks)) => {
            p.delimited(":{", blocks, "}, ", |p, [axis, size]| write!(p, "{axis}:{size}"));
            let format = quantized.expressed().and_then(Type::float_kind).unwrap_or(FloatKind::F64);
            print_nest(p, &entries, quantized.numbers(Parameter::ScalesShape), format);
        }
    }
    p.str(">");
}

fn print_double(p: &mut AttrPrinter, entry: &(i64, i64)) {
    print_entry(p, entry, FloatKind::F64);
}

fn print_entry(p: &mut AttrPrinter, &(scale, zero): &(i64, i64), format: FloatKind) {
    p.float(format.encode(f64::from_bits(scale as u64)), format);
    if zero != 0 {
        write!(p, ":{zero}");
    }
}

fn print_nest(p: &mut AttrPrinter, entries: &[(i64, i64)], shape: &[i64], format: FloatKind) {
    match shape {
        [] => p.list(entries, |p, entry| print_entry(p, entry, format)),
        [count, inner @ ..] => {
            p.delimited("{", entries.chunks(entries.len() / *count as usize), "}", |p, part| {
                print_nest(p, part, inner, format)
            });
        }
    }
}
