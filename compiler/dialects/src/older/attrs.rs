//! The rewrites of attributes, types and entries of dictionaries. Each starts at the first token.

use itertools::Itertools;
use rilm_ir::{AffineMap, Attr, Result, find_attr};
use rilm_syntax::TokenKind::{Colon, Comma, Equal, Greater, Hash, LBrace, LSquare, Less, Question, RSquare};
use rilm_syntax::{Delimiter, Parser};

use super::text::{bracketed, mismatch, refuse, text_until, type_after};

/// `#sparse_tensor.encoding<{ dimLevelType = ["dense", "compressed"], dimOrdering = ... }>`, or with `lvlTypes`.
pub(super) fn sparse_encoding(p: &mut Parser<'_>) -> Result<String> {
    let (name, mut fields) = (p.bump().text(), Vec::new());
    p.enclosed("", |p| p.dict(&mut fields))?;
    let field = |names: &[&str]| names.iter().find_map(|name| find_attr(&fields, name));
    let types = field(&["dimLevelType", "lvlTypes"]).and_then(Attr::as_array);
    let Some(types) =
        types.and_then(|types| types.iter().map(|ty| level_type(ty.as_str()?)).collect::<Option<Vec<_>>>())
    else {
        return mismatch(p);
    };
    let map_of = |names| field(names).and_then(Attr::as_affine_map).cloned();
    let ordering = map_of(&["dimOrdering", "dimToLvl"]).unwrap_or_else(|| AffineMap::identity(types.len()));
    let map = map_of(&["higherOrdering"])
        .filter(|higher| higher.results.len() == ordering.dims)
        .map_or(ordering.clone(), |higher| ordering.compose(&higher));
    if map.results.len() != types.len() || field(&["slice", "dimSlices"]).is_some() {
        return mismatch(p);
    }
    let dims = (0..map.dims).map(|dim| format!("d{dim}")).join(", ");
    let levels = map.results.iter().zip(types).map(|(expr, ty)| format!("{expr} : {ty}")).join(", ");
    let widths = [["pointerBitWidth", "posWidth"], ["indexBitWidth", "crdWidth"]].into_iter().filter_map(|names| {
        field(&names)?.as_int().filter(|&width| width != 0).map(|width| format!(", {} = {width}", names[1]))
    });
    Ok(format!("{name}<{{ map = ({dims}) -> ({levels}){} }}>", widths.collect::<String>()))
}

/// `compressed-nu-no` and the like.
fn level_type(old: &str) -> Option<String> {
    let words = old.split(['-', '_']).collect_vec();
    let format = match words[..] {
        ["compressed24"] => "structured[2, 4]",
        ["compressed", "hi", ..] | ["loose", "compressed", ..] => "loose_compressed",
        [format @ ("dense" | "compressed" | "singleton"), ..] => format,
        _ => return None,
    };
    let properties = [("nu", "nonunique"), ("no", "nonordered")]
        .into_iter()
        .filter(|(old, _)| words.contains(old))
        .map(|(_, today)| today)
        .join(", ");
    Some(if properties.is_empty() { format.to_owned() } else { format!("{format}({properties})") })
}

pub(super) fn today_kind(old: &str, is_float: bool) -> &str {
    match (old, is_float) {
        ("maxf", _) | ("max", true) => "maxnumf",
        ("minf", _) | ("min", true) => "minnumf",
        ("max", false) => "maxsi",
        ("min", false) => "minsi",
        _ => old,
    }
}

pub(super) fn combining_kind(p: &mut Parser<'_>) -> Result<String> {
    let (name, old) = (p.bump().text(), p.enclosed("", Parser::keyword)?);
    if matches!(old, "maxf" | "minf") { Ok(format!("{name}<{}>", today_kind(old, true))) } else { mismatch(p) }
}

/// `offset: ?, strides: [?, 1]` in a memref.
pub(super) fn strided_layout(p: &mut Parser<'_>) -> Result<String> {
    p.bump();
    p.expect(Colon)?;
    let (_, offset) = p.spelled(|p| if p.eat(Question) { Ok(0) } else { p.integer::<i64>() })?;
    p.expect(Comma)?;
    p.expect_keyword("strides")?;
    p.expect(Colon)?;
    Ok(format!("strided<{}, offset: {offset}>", bracketed(p, LSquare, RSquare)?))
}

/// `operand_segment_sizes = dense<[1, 2]> : vector<2xi32>`.
pub(super) fn segment_sizes(p: &mut Parser<'_>) -> Result<String> {
    p.bump();
    p.expect(Equal)?;
    let sizes = p.attr()?;
    match sizes.as_dense().and(sizes.to_ints()) {
        Some(sizes) => Ok(format!("operandSegmentSizes = {}", Attr::i32_array(sizes))),
        None => mismatch(p),
    }
}

/// `opaque<"elided_large_const", "0xDEADBEEF">` and any `: type`, which stood for elements that were left out.
pub(super) fn opaque_elements(p: &mut Parser<'_>) -> Result<String> {
    let start = p.bump().span();
    let [dialect, bytes] = &p.list(Delimiter::Angle, Parser::string)?[..] else { return mismatch(p) };
    if !matches!(&**dialect, b"" | b"_" | b"elided_large_const") || **bytes != *b"0xDEADBEEF" {
        return refuse(p, start, "only the dialect that wrote 'opaque' elements can decode them");
    }
    let ty = if p.at(Colon) { format!(" : {}", type_after(p, Colon)?.1) } else { String::new() };
    Ok(format!("dense_resource<__elided__>{ty}"))
}

fn respelled(text: &str) -> String {
    text.replace("!spv.", "!spirv.").replace("#spv.", "#spirv.")
}

/// `!spv.ptr<...>` or `#spv.vce<...>`.
pub(super) fn spirv_symbol(p: &mut Parser<'_>) -> Result<String> {
    let name = p.bump().text();
    Ok(respelled(&format!("{name}{}", if p.at(Less) { bracketed(p, Less, Greater)? } else { String::new() })))
}

/// The fields of a dictionary as those of a struct, whose values are written without types.
fn fields(p: &mut Parser<'_>) -> Result<String> {
    let mut entries = Vec::new();
    p.dict(&mut entries)?;
    let value = |value: &Attr| match (value.as_int(), value.to_ints()) {
        (Some(number), _) => number.to_string(),
        (_, Some(numbers)) => format!("{numbers:?}"),
        _ => value.to_string(),
    };
    Ok(entries
        .iter()
        .map(|entry| format!("{} = {}", entry.name.replace("local_size", "workgroup_size"), value(&entry.value)))
        .join(", "))
}

/// Its limits were a dictionary.
pub(super) fn target_env(p: &mut Parser<'_>) -> Result<String> {
    p.bump();
    let parts = p.list(Delimiter::Angle, |p| match p.token().kind {
        LBrace => Ok(format!("#spirv.resource_limits<{}>", fields(p)?)),
        Hash => spirv_symbol(p),
        _ => text_until(p, &[Comma, Greater]),
    })?;
    Ok(format!("#spirv.target_env<{}>", parts.join(", ")))
}

/// `spv.name = value`.
pub(super) fn spirv_entry(p: &mut Parser<'_>) -> Result<String> {
    let name = p.bump().text().replacen("spv.", "spirv.", 1);
    if !p.eat(Equal) {
        return Ok(name);
    }
    let value = match p.token().text() {
        "{" if name.ends_with("entry_point_abi") => format!("#{name}<{}>", fields(p)?),
        "#spv.target_env" => target_env(p)?,
        _ => respelled(&p.spelled(Parser::attr)?.1),
    };
    Ok(format!("{name} = {value}"))
}
