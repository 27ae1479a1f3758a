//! The syntax of encodings, of their slices, and of the storage specifier.

use rilm_ir::limits::MAX_RANK;
use rilm_ir::{AffineExpr, AffineMap, Attr, Code, DYNAMIC, Instance, Result, Span, nearest};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind};

use super::{Encoding, LevelFormat, LevelType, Slice, encoding_rules};
use crate::shared::query::is_number;
use crate::shared::{Refusal, require};

const KEYS: [&str; 5] = ["map", "posWidth", "crdWidth", "explicitVal", "implicitVal"];

pub(super) fn register(hooks: &mut Hooks) {
    hooks
        .attr("encoding")
        .syntax(parse_encoding, print_encoding)
        .verify_encoding(encoding_rules::verify_on_tensor)
        .alias(|_| Some("sparse".to_owned()));
    hooks.attr("slice").syntax(parse_slice, print_slice).verify(verify_slice);
    hooks.ty("storage_specifier").syntax(parse_specifier, |p, it| p.delimited("<", &it.params, ">", AttrPrinter::attr));
}

fn parse_slice(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let mut params = Vec::new();
    for before in [TokenKind::LParen, TokenKind::Comma, TokenKind::Comma] {
        p.expect(before)?;
        params.push(Attr::i64(match p.optional_integer::<i64>()? {
            Some(..0) => return Err(p.error("expect positive value or ? for slice offset/size/stride")),
            Some(number) => number,
            None => p.expect(TokenKind::Question).map(|()| DYNAMIC)?,
        }));
    }
    p.expect(TokenKind::RParen).map(|()| params)
}

fn print_slice(p: &mut AttrPrinter, it: &Instance) {
    p.delimited("(", it.params.iter().filter_map(Attr::as_int), ")", AttrPrinter::size);
}

fn verify_slice(it: &Instance) -> Refusal {
    for (number, what) in it.params.iter().skip(1).zip(["size", "stride"]) {
        require!(number.as_int() != Some(0), "expect positive value or ? for slice {what}");
    }
    Ok(())
}

/// A specifier keeps only what bears on the sizes that it holds.
fn parse_specifier(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    p.expect(TokenKind::Less)?;
    let attr = p.stripped_attr(Encoding::NAME, None)?;
    let written = Encoding::from_attr(&attr).ok_or_else(|| p.error("invalid kind of attribute specified"))?;
    p.expect(TokenKind::Greater)?;
    let levels = written.levels.iter().map(|level| LevelType { unique: true, ordered: true, ..*level }).collect();
    let mut params = Encoding { slices: written.slices, ..Encoding::new(levels) }.to_params();
    // MLIR gives it no map back to dimensions, so it differs from any encoding in the text, and has its own alias.
    params[2] = Attr::unit();
    Ok(vec![p.registry.make_attr(Encoding::NAME, params)])
}

fn parse_encoding(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let (start, mut encoding, mut inverse) = (p.span(), Encoding::new(Vec::new()), None);
    p.expect(TokenKind::Less)?;
    p.expect(TokenKind::LBrace)?;
    while p.at(TokenKind::Word) {
        let key = p.bump();
        if !KEYS.contains(&key.text()) {
            let error = p.error_at(start, format!("unexpected key: {}", key.text()));
            return Err(error.suggesting(key.span(), nearest(key.text(), KEYS)));
        }
        p.expect(TokenKind::Equal)?;
        match key.text() {
            "map" => inverse = MapReader::default().read(p, &mut encoding)?,
            "posWidth" => encoding.position_width = parse_width(p, start, "position")?,
            "crdWidth" => encoding.coordinate_width = parse_width(p, start, "index")?,
            "explicitVal" => encoding.explicit_value = Some(parse_number(p, start, "explicitVal")?),
            _ => encoding.implicit_value = Some(parse_number(p, start, "implicitVal")?),
        }
        if !p.eat(TokenKind::Comma) {
            break;
        }
    }
    p.expect(TokenKind::RBrace)?;
    p.expect(TokenKind::Greater)?;
    encoding_rules::verify(&encoding, inverse.as_ref()).map_err(|message| p.error_at(start, message))?;
    Ok(encoding.to_params())
}

fn parse_width(p: &mut Parser<'_>, start: Span, what: &str) -> Result<u32> {
    let width = p.attr()?.as_int().ok_or_else(|| p.error_at(start, format!("expected an integral {what} bitwidth")))?;
    Ok(width as u32)
}

fn parse_number(p: &mut Parser<'_>, start: Span, key: &str) -> Result<Attr> {
    let value = p.attr()?;
    if is_number(&value) || value.instance_of("complex.number").is_some() {
        Ok(value)
    } else {
        Err(p.error_at(start, format!("expected a numeric value for {key}")))
    }
}

/// Reads `[symbols] {levels} (dimensions) -> (levels)`.
#[derive(Default)]
struct MapReader<'s> {
    symbols: Vec<&'s str>,
    levels: Vec<&'s str>,
    dims: Vec<&'s str>,
}

impl<'s> MapReader<'s> {
    /// Returns the map from levels to dimensions, if the text gives one.
    fn read(mut self, p: &mut Parser<'s>, encoding: &mut Encoding) -> Result<Option<AffineMap>> {
        p.each_in_list(Delimiter::OptionalSquare, " in symbol binding list", |p| {
            self.new_name(p).map(|name| self.symbols.push(name))
        })?;
        p.each_in_list(Delimiter::OptionalBrace, " in level declaration list", |p| {
            self.new_name(p).map(|name| self.levels.push(name))
        })?;
        let (mut inverse, mut slices, scope) = (Vec::new(), Vec::new(), self.scope(&self.levels));
        p.each_in_list(Delimiter::Paren, " in dimension-specifier list", |p| {
            self.dims.push(self.new_name(p)?);
            inverse.extend(p.eat(TokenKind::Equal).then(|| p.affine_expr(&scope)).transpose()?);
            slices.push(p.eat(TokenKind::Colon).then(|| parse_dim_slice(p)).transpose()?);
            Ok(())
        })?;
        p.expect(TokenKind::Arrow)?;
        let results = self.read_levels(p, &mut encoding.levels)?;
        if slices.iter().any(Option::is_some) {
            encoding.slices = slices.into_iter().map(|slice| slice.unwrap_or(Slice::WHOLE)).collect();
        }
        let inverse = (!inverse.is_empty()).then(|| AffineMap::new(results.len(), self.symbols.len(), inverse));
        encoding.dim_to_level = AffineMap::new(self.dims.len(), self.symbols.len(), results);
        Ok(inverse)
    }

    fn read_levels(&self, p: &mut Parser<'s>, types: &mut Vec<LevelType>) -> Result<Vec<AffineExpr>> {
        let (start, scope, mut results) = (p.span(), self.scope(&self.dims), Vec::new());
        p.each_in_list(Delimiter::Paren, " in level-specifier list", |p| {
            if !self.levels.is_empty() {
                self.level_name(p, results.len())?;
            }
            results.push(p.affine_expr(&scope)?);
            p.expect(TokenKind::Colon)?;
            parse_level_type(p).map(|level| types.push(level))
        })?;
        let (declared, found) = (self.levels.len(), results.len());
        if declared > 0 && declared != found {
            let message = format!(
                "Level-rank mismatch between forward-declarations and specifiers. Declared {declared} level-variables; \
                 but got {found} level-specifiers."
            );
            return Err(p.error_at(start, message));
        }
        Ok(results)
    }

    /// The symbols, and `dims` as dimensions.
    fn scope(&self, dims: &[&'s str]) -> Vec<(&'s str, AffineExpr)> {
        let symbols = self.symbols.iter().copied().zip((0..).map(AffineExpr::Symbol));
        symbols.chain(dims.iter().copied().zip((0..).map(AffineExpr::Dim))).collect()
    }

    fn new_name(&self, p: &mut Parser<'s>) -> Result<&'s str> {
        let (span, name) = (p.span(), parse_name(p)?);
        let lists = [&self.symbols, &self.levels, &self.dims];
        if lists.iter().any(|names| names.len() > MAX_RANK) {
            return Err(p
                .error_at(span, format!("shape exceeds the limit of {MAX_RANK} dimensions"))
                .with_code(Code::Limit));
        }
        if lists.iter().any(|names| names.contains(&name)) {
            return Err(p.error_at(span, format!("redefinition of identifier '{name}'")));
        }
        Ok(name)
    }

    /// `name =`, for the level at `position`.
    fn level_name(&self, p: &mut Parser<'s>, position: usize) -> Result {
        let (span, name) = (p.span(), parse_name(p)?);
        let message = match self.levels.iter().position(|&level| level == name) {
            Some(declared) if declared == position => return p.expect(TokenKind::Equal),
            Some(declared) => format!(
                "Level-variable ordering mismatch. The variable '{name}' was forward-declared as the {} level; but is \
                 bound by the {} specification.",
                ordinal(declared),
                ordinal(position)
            ),
            None => format!("use of undeclared identifier '{name}'"),
        };
        Err(p.error_at(span, message))
    }
}

fn ordinal(number: usize) -> String {
    match number {
        1 => "1st".to_owned(),
        2 => "2nd".to_owned(),
        _ => format!("{number}th"),
    }
}

fn parse_name<'s>(p: &mut Parser<'s>) -> Result<&'s str> {
    p.optional_keyword().ok_or_else(|| p.error("expected bare identifier"))
}

fn parse_dim_slice(p: &mut Parser<'_>) -> Result<Slice> {
    let start = p.span();
    Slice::from_attr(&p.attr()?).ok_or_else(|| p.error_at(start, "expected SparseTensorDimSliceAttr"))
}

fn parse_level_type(p: &mut Parser<'_>) -> Result<LevelType> {
    let start = p.span();
    let missing = |p: &Parser<'_>| p.error("expected valid level format (e.g. dense, compressed or singleton)");
    let name = p.optional_keyword().ok_or_else(|| missing(p))?;
    let format = match name {
        "structured" => Some(parse_structure(p, start)?),
        _ => LevelFormat::PLAIN.into_iter().find(|format| format.keyword() == name),
    };
    let mut level = LevelType::new(format.unwrap_or(LevelFormat::Dense));
    p.each_in_list(Delimiter::OptionalParen, " in level property list", |p| parse_property(p, &mut level))?;
    if format.is_none() {
        let near = nearest(name, LevelFormat::PLAIN.map(LevelFormat::keyword));
        return Err(p.error_at(start, format!("unknown level format: {name}")).suggesting(start, near));
    }
    if !level.has_positions() && !level.is_singleton() && level != LevelType::new(level.format) {
        return Err(p.error_at(start, "invalid level type: level format doesn't support the properties"));
    }
    Ok(level)
}

fn parse_property(p: &mut Parser<'_>, level: &mut LevelType) -> Result {
    let start = p.span();
    match p.optional_keyword() {
        Some("nonunique") => level.unique = false,
        Some("nonordered") => level.ordered = false,
        Some("soa") => level.soa = true,
        Some(name) => return Err(p.error_at(start, format!("unknown level property: {name}"))),
        None => return Err(p.error("expected valid level property (e.g. nonordered, nonunique or high)")),
    }
    Ok(())
}

/// `[n, m]`.
fn parse_structure(p: &mut Parser<'_>, start: Span) -> Result<LevelFormat> {
    let mut sizes = Vec::new();
    p.each_in_list(Delimiter::OptionalSquare, " in structured n out of m", |p| {
        let span = p.span();
        let size = p.optional_integer::<i32>()?.ok_or_else(|| p.error("expected valid integer for structured size"))?;
        sizes.push(size);
        if size < 0 { Err(p.error_at(span, "expected structured size to be >= 0")) } else { Ok(()) }
    })?;
    match sizes[..] {
        [n, m] if n > m => Err(p.error_at(start, "expected n <= m in n_out_of_m")),
        [n, m] => Ok(LevelFormat::Structured { n: n as u8, m: m as u8 }),
        _ => Err(p.error_at(start, "expected exactly 2 structured sizes")),
    }
}

fn print_encoding(p: &mut AttrPrinter, it: &Instance) {
    let Some(encoding) = Encoding::from_params(&it.params) else { return };
    let map = &encoding.dim_to_level;
    p.str("<{ map = ");
    if map.symbols > 0 {
        p.delimited("[", 0..map.symbols, "]", |p, symbol| write!(p, "s{symbol}"));
    }
    p.delimited("(", 0..map.dims, ")", |p, dim| {
        write!(p, "d{dim}");
        if let Some(slice) = encoding.slices.get(dim) {
            p.delimited(" : #sparse_tensor<slice(", [slice.offset, slice.size, slice.stride], ")>", AttrPrinter::size);
        }
    });
    p.delimited(" -> (", map.results.iter().zip(&encoding.levels), ")", |p, (expr, level)| {
        p.affine_expr(expr);
        write!(p, " : {level}");
    });
    for (key, width) in [("posWidth", encoding.position_width), ("crdWidth", encoding.coordinate_width)] {
        if width != 0 {
            write!(p, ", {key} = {width}");
        }
    }
    for (key, value) in [("explicitVal", &encoding.explicit_value), ("implicitVal", &encoding.implicit_value)] {
        if let Some(value) = value {
            write!(p, ", {key} = ");
            p.attr(value);
        }
    }
    p.str(" }>");
}
