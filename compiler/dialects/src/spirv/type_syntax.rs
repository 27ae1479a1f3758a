//! Parsing and printing SPIR-V's types.

use rilm_ir::{Attr, DYNAMIC, Instance, Result, Type};
use rilm_syntax::{AttrPrinter, Hooks, Parser, Print, TokenKind};

use super::{keyword, parse_case};
use crate::shared::enclosing;

pub(super) fn register(hooks: &mut Hooks) {
    hooks.ty("array").syntax(|p| p.enclosed("", parse_array), print_array);
    hooks.ty("rtarray").syntax(|p| p.enclosed("", |p| Ok(vec![component(p)?, stride(p)?])), print_runtime_array);
    hooks.ty("ptr").syntax(|p| p.enclosed("", parse_pointer), print_plain);
    hooks.ty("image").syntax(|p| p.enclosed("", parse_image), print_plain);
    hooks.ty("sampled_image").syntax(|p| p.enclosed("", parse_sampled_image), print_plain);
    hooks.ty("struct").syntax(|p| p.enclosed("", parse_struct), print_struct);
    hooks.ty("matrix").syntax(|p| p.enclosed("", parse_matrix), print_array);
    hooks.ty("coopmatrix").syntax(|p| p.enclosed("", parse_cooperative_matrix), print_cooperative_matrix).shape(shape);
    hooks.ty("arm.tensor").syntax(|p| p.enclosed("", parse_tensor), print_tensor).shape(shape);
}

/// The parameters of a shaped type start with its element type and its shape.
fn shape(it: &Instance) -> Option<(Option<&[i64]>, Type)> {
    Some((it.params.get(1)?.as_dense_array(), it.params[0].as_type()?))
}

/// A type that may stand inside one of SPIR-V's.
fn component(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.span();
    let ty = p.ty()?;
    let fault = match ty.width() {
        _ if ty.is_float() || ty.instance().is_some_and(|it| it.def.dialect() == "spirv") => None,
        Some(1 | 8 | 16 | 32 | 64) => None,
        Some(_) => Some(format!("only 1/8/16/32/64-bit integer type allowed but found '{ty}'")),
        None if !ty.is_vector() => Some(format!("cannot use '{ty}' to compose SPIR-V types")),
        None => match ty.shape() {
            [..=4] => None,
            [length] => Some(format!("vector length has to be less than or equal to 4 but found {length}")),
            _ => Some(format!("only 1-D vector allowed but found '{ty}'")),
        },
    };
    fault.map_or(Ok(Attr::of_type(ty)), |fault| Err(p.error_at(start, fault)))
}

fn stride(p: &mut Parser<'_>) -> Result<Attr> {
    if !p.eat(TokenKind::Comma) {
        return Ok(Attr::absent());
    }
    p.expect_keyword("stride")?;
    p.expect(TokenKind::Equal)?;
    let start = p.span();
    match p.integer::<u32>()? {
        0 => Err(p.error_at(start, "ArrayStride must be greater than zero")),
        stride => Ok(Attr::i64(stride.into())),
    }
}

fn parse_array(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    match p.dimensions(false, true)?[..] {
        [0] => Err(p.error_at(start, "expected array length greater than 0")),
        [count] => Ok(vec![component(p)?, Attr::i64(count), stride(p)?]),
        _ => Err(p.error_at(start, "expected single integer for array element count")),
    }
}

fn parse_pointer(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let pointee = component(p)?;
    p.expect(TokenKind::Comma)?;
    Ok(vec![pointee, parse_case(p, "spirv.storage_class", "unknown storage class: ")?])
}

fn parse_image(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let mut params = vec![if p.at_keyword("none") { Attr::of_type(p.ty()?) } else { component(p)? }];
    for name in [
        "spirv.dim",
        "spirv.image_depth_info",
        "spirv.image_arrayed_info",
        "spirv.image_sampling_info",
        "spirv.image_sampler_use_info",
        "spirv.image_format",
    ] {
        p.expect(TokenKind::Comma)?;
        params.push(parse_case(p, name, "unknown attribute: '")?);
    }
    Ok(params)
}

fn parse_sampled_image(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    let ty = p.ty()?;
    match ty.instance_of("spirv.image").map(|image| keyword(&image.params[1])) {
        None => Err(p.error_at(start, format!("sampled image must be composed using image type, got '{ty}'"))),
        Some(dim @ ("SubpassData" | "Buffer")) => {
            Err(p.error_at(start, format!("sampled image Dim must not be SubpassData or Buffer, got {dim}")))
        }
        Some(_) => Ok(vec![Attr::of_type(ty)]),
    }
}

fn column_fault(ty: Type) -> Option<String> {
    Some(match ty.shape() {
        _ if !ty.is_vector() => format!("matrix must be composed using vector type, got '{ty}'"),
        [2..=4] if ty.element().is_float() => return None,
        [2..=4] => format!("matrix columns' elements must be of Float type, got '{}'", ty.element()),
        [rows] => format!(
            "matrix columns size has to be less than or equal to 4 and greater than or equal 2, but found {rows}"
        ),
        _ => format!("only 1-D vector allowed but found '{ty}'"),
    })
}

fn parse_matrix(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    let columns = match p.dimensions(false, true)?[..] {
        [columns @ 2..=4] => columns,
        [_] => return Err(p.error_at(start, "matrix is expected to have 2, 3, or 4 columns")),
        _ => return Err(p.error_at(start, "expected single unsigned integer for number of columns")),
    };
    let start = p.span();
    let column = p.ty()?;
    match column_fault(column) {
        Some(fault) => Err(p.error_at(start, fault)),
        None => Ok(vec![Attr::of_type(column), Attr::i64(columns)]),
    }
}

fn parse_cooperative_matrix(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    let [rows, columns] = p.dimensions(false, true)?[..] else {
        return Err(p.error_at(start, "expected row and column count"));
    };
    let element = component(p)?;
    p.expect(TokenKind::Comma)?;
    let scope = parse_case(p, "spirv.scope", "invalid scope <id> attribute specification: ")?;
    p.expect(TokenKind::Comma)?;
    let usage = parse_case(p, "spirv.coop_matrix_use_khr", "invalid use <id> attribute specification: ")?;
    Ok(vec![element, Attr::i64_array([rows, columns]), scope, usage])
}

fn parse_tensor(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    if p.eat(TokenKind::Star) {
        p.x_after_dimension()?;
        return Ok(vec![component(p)?, Attr::absent()]);
    }
    let shape = p.dimensions(true, true)?;
    let fault = if shape.is_empty() {
        "arm.tensors do not support rank zero"
    } else if shape.contains(&0) {
        "arm.tensors do not support zero dimensions"
    } else if shape.contains(&DYNAMIC) && shape.iter().any(|&size| size != DYNAMIC) {
        "arm.tensor shape dimensions must be either fully dynamic or completed shaped"
    } else {
        return Ok(vec![component(p)?, Attr::i64_array(shape)]);
    };
    Err(p.error_at(start, fault))
}

fn parse_struct(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let start = p.span();
    let Some(name) = p.optional_keyword() else { return parse_struct_body(p, Attr::absent()) };
    let is_enclosing = enclosing::includes("spirv.struct", name.as_bytes());
    if p.at(TokenKind::Greater) {
        return match is_enclosing {
            true => Ok(vec![Attr::string(name), Attr::absent(), Attr::array([])]),
            false => Err(p.error_at(start, "recursive struct reference not nested in struct definition")),
        };
    }
    p.expect(TokenKind::Comma)?;
    if is_enclosing {
        return Err(p.error_at(start, "identifier already used for an enclosing struct"));
    }
    enclosing::inside("spirv.struct", name.as_bytes(), || parse_struct_body(p, Attr::string(name)))
}

fn parse_struct_body(p: &mut Parser<'_>, name: Attr) -> Result<Vec<Attr>> {
    p.expect(TokenKind::LParen)?;
    let (mut members, mut offsets) = (Vec::new(), 0);
    while !(members.is_empty() && p.at(TokenKind::RParen)) {
        let start = p.span();
        let ty = Attr::of_type(p.ty()?);
        let (offset, decorations) = parse_member_details(p)?;
        offsets += usize::from(offset.is_some());
        members.push(Attr::array([ty, offset.map_or_else(Attr::absent, |it| Attr::i64(it.into())), decorations]));
        if offsets != 0 && offsets != members.len() {
            return Err(p.error_at(start, "offset specification must be given for all members"));
        }
        if !p.eat(TokenKind::Comma) {
            break;
        }
    }
    p.expect(TokenKind::RParen)?;
    let any = p.eat(TokenKind::Comma);
    Ok(vec![name, Attr::array(members), parse_decorations(p, any)?])
}

/// `[4, NonWritable]`, if that is next.
fn parse_member_details(p: &mut Parser<'_>) -> Result<(Option<u32>, Attr)> {
    if !p.eat(TokenKind::LSquare) {
        return Ok((None, Attr::array([])));
    }
    let offset = p.optional_integer::<u32>()?;
    let any = !p.at(TokenKind::RSquare);
    if any && offset.is_some() {
        p.expect(TokenKind::Comma)?;
    }
    let decorations = parse_decorations(p, any)?;
    p.expect(TokenKind::RSquare)?;
    Ok((offset, decorations))
}

/// Pairs of a decoration and its value, in the order of the enum.
fn parse_decorations(p: &mut Parser<'_>, mut more: bool) -> Result<Attr> {
    let mut pairs = Vec::new();
    while more {
        let kind = parse_case(p, "spirv.decoration", "unknown attribute: '")?;
        pairs.push([kind, if p.eat(TokenKind::Equal) { p.attr()? } else { Attr::absent() }]);
        more = p.eat(TokenKind::Comma);
    }
    pairs.sort_by_key(|[kind, _]| kind.enum_value());
    Ok(Attr::array(pairs.into_iter().map(Attr::array)))
}

/// A type, an enum case, a number, or a decoration with its value.
fn print_part(p: &mut AttrPrinter, part: &Attr) {
    match (part.enum_keyword(), part.as_array()) {
        (Some(keyword), _) => p.str(keyword),
        (_, Some(pair)) => p.separated("=", pair.iter().filter_map(Attr::present), print_part),
        _ => p.untyped_attr(part),
    }
}

fn print_plain(p: &mut AttrPrinter, it: &Instance) {
    p.str("<");
    p.list(&it.params, print_part);
    p.str(">");
}

fn print_stride_and_close(p: &mut AttrPrinter, stride: Option<&Attr>) {
    if let Some(stride) = stride.and_then(Attr::as_int) {
        write!(p, ", stride={stride}");
    }
    p.str(">");
}

fn print_array(p: &mut AttrPrinter, it: &Instance) {
    p.str("<");
    p.separated(" x ", it.params[..2].iter().rev(), print_part);
    print_stride_and_close(p, it.params.get(2));
}

fn print_runtime_array(p: &mut AttrPrinter, it: &Instance) {
    p.str("<");
    print_part(p, &it.params[0]);
    print_stride_and_close(p, it.params.get(1));
}

fn print_cooperative_matrix(p: &mut AttrPrinter, it: &Instance) {
    let [element, shape, scope, usage] = it.params.as_slice() else { return };
    p.str("<");
    p.dimensions(shape.as_dense_array().unwrap_or_default());
    p.delimited("x", [element, scope, usage], ">", print_part);
}

fn print_tensor(p: &mut AttrPrinter, it: &Instance) {
    p.str("<");
    match it.params[1].as_dense_array() {
        Some(shape) => p.dimensions(shape),
        None => p.str("*"),
    }
    p.str("x");
    print_part(p, &it.params[0]);
    p.str(">");
}

fn print_member(p: &mut AttrPrinter, member: &Attr) {
    let Some([ty, offset, decorations]) = member.as_array() else { return };
    print_part(p, ty);
    let details: Vec<_> = offset.present().into_iter().chain(decorations.as_array().unwrap_or_default()).collect();
    if !details.is_empty() {
        p.str(" [");
        p.list(details, print_part);
        p.str("]");
    }
}

fn print_struct(p: &mut AttrPrinter, it: &Instance) {
    let name = it.params[0].as_str();
    write!(p, "<{}", name.unwrap_or_default());
    if let Some(members) = it.params[1].as_array() {
        p.str(if name.is_some() { ", (" } else { "(" });
        p.list(members, print_member);
        p.str(")");
    }
    for decoration in it.params[2].as_array().unwrap_or_default() {
        p.str(", ");
        print_part(p, decoration);
    }
    p.str(">");
}
