//! Pieces of syntax that several dialects of shaped types share.

use rilm_ir::print::AttrPrinter;
use rilm_ir::{Attr, Op, Result, Span, Type, Values};
use rilm_syntax::{Delimiter, OpState, Operand, Parser, Print, Printer, TokenKind};

use crate::shared::syntax::{print_discardable, print_types, trailing_operands};

pub(crate) fn memref_type(p: &mut Parser<'_>) -> Result<Type> {
    p.type_of_class("builtin.memref", Type::is_ranked_memref)
}

pub(crate) fn colon_memref_type(p: &mut Parser<'_>) -> Result<Type> {
    p.expect(TokenKind::Colon).and_then(|()| memref_type(p))
}

/// `%base[%i, %j]`, whose type comes later.
pub(crate) struct Indexed {
    pub base: Operand,
    pub indices: Vec<Operand>,
}

impl Indexed {
    pub(crate) fn parse(p: &mut Parser<'_>) -> Result<Indexed> {
        Ok(Indexed { base: p.operand()?, indices: p.operand_list(Delimiter::Square)? })
    }

    pub(crate) fn resolve(&self, state: &mut OpState, ty: Type) {
        state.operand(self.base, ty);
        state.operands_of(&self.indices, Type::index());
    }
}

/// The first value, with the others as its indices.
pub(crate) fn print_indexed(p: &mut Printer<'_>, values: Values<'_>) {
    p.values(values.slice(..1));
    p.delimited("[", values.iter().skip(1), "]", Printer::value);
}

/// Reads the rest of a memref or affine `dma_start`, given how each of its three memrefs is indexed.
pub(crate) fn parse_dma_start(
    p: &mut Parser<'_>,
    state: &mut OpState,
    [source, destination, tag]: [Indexed; 3],
    length: (usize, Operand),
    type_count_error: &str,
) -> Result {
    let strides = trailing_operands(p)?;
    if !matches!(strides.len(), 0 | 2) {
        return Err(p.error_at(state.name_span, "expected two stride related operands"));
    }
    let types: [Type; 3] =
        p.colon_type_list()?.try_into().map_err(|_| p.error_at(state.name_span, type_count_error))?;
    for (position, (memref, ty)) in (1..).zip([source, destination, tag].iter().zip(types)) {
        memref.resolve(state, ty);
        if position == length.0 {
            state.operand(length.1, Type::index());
        }
    }
    state.operands_of(&strides, Type::index());
    Ok(())
}

/// `, read, locality<3>, data {attributes} : type`, which follows the address of a prefetch.
pub(crate) fn parse_prefetch(p: &mut Parser<'_>, state: &mut OpState, address: Indexed) -> Result {
    p.expect(TokenKind::Comma)?;
    let access = p.keyword()?;
    p.expect(TokenKind::Comma)?;
    p.expect_keyword("locality")?;
    let locality = p.enclosed("", |p| p.attr_of_class("", Some(Type::i32()), |attr| attr.as_int().is_some()))?;
    p.expect(TokenKind::Comma)?;
    let cache = p.keyword()?;
    p.optional_dict(&mut state.attrs)?;
    address.resolve(state, colon_memref_type(p)?);
    if !matches!(access, "read" | "write") {
        return Err(p.error_at(state.name_span, "rw specifier has to be 'read' or 'write'"));
    }
    if !matches!(cache, "data" | "instr") {
        return Err(p.error_at(state.name_span, "cache type has to be 'data' or 'instr'"));
    }
    state.set_attr("localityHint", locality);
    state.set_attr("isWrite", Attr::bool(access == "write"));
    state.set_attr("isDataCache", Attr::bool(cache == "data"));
    Ok(())
}

pub(crate) fn print_prefetch(p: &mut Printer<'_>, op: Op<'_>) {
    let choose = |name, yes, no| if op.int_attr(name) == Some(1) { yes } else { no };
    let (access, cache) = (choose("isWrite", "write", "read"), choose("isDataCache", "data", "instr"));
    write!(p, ", {access}, locality<{}>, {cache}", op.int_attr("localityHint").unwrap_or(0));
    print_discardable(p, op);
    print_types(p, [op.operand(0).ty()]);
}

/// Turns the strings in `iterator_types` into cases of the attribute `def`. `dict` is where the attribute should
/// have been, and `stray` where to report a string that is no case.
pub(crate) fn read_iterator_types(
    p: &mut Parser<'_>,
    state: &mut OpState,
    def: &'static str,
    dict: Span,
    stray: Span,
) -> Result {
    let written = state.attrs.iter_mut().find(|attr| attr.name == "iterator_types" && attr.value.as_array().is_some());
    let written = &mut written.ok_or_else(|| p.error_at(dict, "expected \"iterator_types\" array attribute"))?.value;
    *written = p.converted_attr(def, written, |p| {
        let case = |name: &Attr| match name.as_str() {
            Some(name @ ("parallel" | "reduction")) => {
                Ok(p.registry.make_attr(def, vec![Attr::i32((name == "reduction").into())]))
            }
            text => Err(p.error_at(
                stray,
                format!("unexpected iterator_type ({})", text.map_or_else(|| name.to_string(), str::to_owned)),
            )),
        };
        written.as_array().unwrap_or_default().iter().map(case).collect::<Result<Vec<_>>>().map(Attr::array)
    })?;
    Ok(())
}

/// The dictionary of the op's own attributes, with its iterator types as strings.
pub(crate) fn print_trait_dict(p: &mut AttrPrinter, op: Op<'_>, is_own: impl Fn(&str) -> bool) {
    p.delimited(" {", op.attrs().iter().filter(|attr| is_own(attr.name)), "}", |p, attr| match attr.value.as_array() {
        Some(cases) if attr.name == "iterator_types" => p.delimited("iterator_types = [", cases, "]", |p, case| {
            p.str(if case.enum_value() == Some(1) { "\"reduction\"" } else { "\"parallel\"" });
        }),
        _ => p.named_attr(attr),
    });
}
