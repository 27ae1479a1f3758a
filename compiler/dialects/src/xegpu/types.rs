//! The descriptors of tensors and of shared memory.

use rilm_ir::{Attr, Instance, NamedAttr, Result, Type, intern};
use rilm_syntax::{AttrPrinter, Delimiter, Hooks, Parser, Print, TokenKind};
use rustc_hash::FxHashSet;

use super::layout::{self, Layout};
use crate::shared::types::{print_shaped, sizes_and_element};
use crate::shared::{Refusal, require};

const BLOCK: &str = "xegpu.block_tdesc_attr";
const SCATTER: &str = "xegpu.scatter_tdesc_attr";

pub(super) fn register(hooks: &mut Hooks) {
    hooks
        .ty("tensor_desc")
        .syntax(|p| p.enclosed("", parse_tensor), print_shaped)
        .verify(verify_tensor)
        .shape(sizes_and_element);
    hooks.ty("mem_desc").syntax(|p| p.enclosed("", parse_memory), print_shaped).shape(sizes_and_element);
    hooks.attr("mem_layout").syntax(|p| p.enclosed("", parse_memory_layout), print_memory_layout);
    hooks.attr("scatter_tdesc_attr").verify(|it| {
        require!(number(Some(it), "chunk_size").is_none_or(|size| size > 0), "invalid chunk size");
        Ok(())
    });
}

fn number(it: Option<&Instance>, name: &str) -> Option<i64> {
    let value = it?.param(name)?;
    value.as_int().or_else(|| Some(value.enum_value()? as i64))
}

/// What a `!xegpu.tensor_desc` says beyond its shape.
pub(super) struct Descriptor {
    pub is_scattered: bool,
    pub memory_space: i64,
    pub chunk: i64,
    pub blocks: i64,
    pub layout: Option<Attr>,
}

impl Descriptor {
    /// That of any other type has the defaults.
    pub(super) fn of(ty: Type) -> Descriptor {
        Descriptor::of_instance(ty.instance_of("xegpu.tensor_desc"))
    }

    fn of_instance(it: Option<&Instance>) -> Descriptor {
        let encoding = it.and_then(|it| it.param("encoding")?.instance());
        Descriptor {
            is_scattered: encoding.is_some_and(|encoding| encoding.def.name == SCATTER),
            memory_space: number(encoding, "memory_space").unwrap_or(0),
            chunk: number(encoding, "chunk_size").unwrap_or(1),
            blocks: number(encoding, "array_length").unwrap_or(1),
            layout: it.and_then(|it| it.param("layout")).cloned(),
        }
    }
}

fn is_default_block(it: &Instance) -> bool {
    let defaults = [("memory_space", 0), ("array_length", 1), ("boundary_check", 1)];
    it.def.name == BLOCK
        && defaults.into_iter().all(|(name, default)| number(Some(it), name).unwrap_or(default) == default)
}

fn parse_tensor(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let mut params =
        vec![Attr::i64_array(p.dimensions(true, true)?), Attr::of_type(p.ty()?), Attr::absent(), Attr::absent()];
    while p.eat(TokenKind::Comma) {
        let (start, attr) = (p.span(), p.attr()?);
        match attr.instance().map(|it| it.def.name) {
            _ if attr.instance().is_some_and(is_default_block) => params[2] = Attr::absent(),
            Some(BLOCK | SCATTER) => params[2] = attr,
            Some(layout::NAME) => params[3] = attr,
            _ => return Err(p.error_at(start, "expected an encoding or a layout")),
        }
    }
    Ok(params)
}

fn parse_memory(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let (shape, element) = (p.dimensions(false, true)?, p.ty()?);
    let is_layout = |attr: &Attr| attr.instance_of("xegpu.mem_layout").is_some();
    let layout = p.eat(TokenKind::Comma).then(|| p.attr_of_class("xegpu.mem_layout", None, is_layout)).transpose()?;
    Ok(vec![Attr::i64_array(shape), Attr::of_type(element), layout.unwrap_or_else(Attr::absent)])
}

fn parse_memory_layout(p: &mut Parser<'_>) -> Result<Vec<Attr>> {
    let (mut entries, mut names) = (Vec::new(), FxHashSet::default());
    p.each_in_list(Delimiter::None, "", |p| {
        let (start, name) = (p.span(), p.keyword()?);
        if !names.insert(name) {
            return Err(p.error_at(start, format!("duplicate key '{name} in mem layout attribute")));
        }
        p.expect(TokenKind::Equal)?;
        p.attr().map(|value| entries.push(NamedAttr::new(intern(name), value)))
    })?;
    Ok(vec![Attr::dict(entries)])
}

fn print_memory_layout(p: &mut AttrPrinter, it: &Instance) {
    p.delimited("<", it.params.first().and_then(Attr::as_dict).unwrap_or_default(), ">", AttrPrinter::named_attr);
}

fn verify_tensor(it: &Instance) -> Refusal {
    let (Some((Some(shape), element)), descriptor) = (sizes_and_element(it), Descriptor::of_instance(Some(it))) else {
        return Ok(());
    };
    let &last = shape.last().ok_or("expected non-zero rank tensor")?;
    require!(
        descriptor.is_scattered || shape.len() == 1 || descriptor.memory_space != 3,
        "SLM is only supported for 1D block tensor"
    );
    // How many elements fill 32 bits.
    let packing = i64::from(32 / element.width().unwrap_or(32).clamp(1, 32));
    if descriptor.chunk > 1 {
        require!(shape.len() > 1, "expected non-contiguous elements for 1D tensor");
        require!(last == descriptor.chunk, "expected last dim of tensor to match chunk size");
        require!(last % packing == 0, "expected last dim of tensor to be a multiple of {packing}");
    }
    let Some((attr, layout)) = descriptor.layout.as_ref().and_then(|attr| Some((attr, Layout::of(attr)?))) else {
        return Ok(());
    };
    require!(layout.rank() == shape.len(), "expected layout rank to match tensor rank");
    require!(
        descriptor.chunk <= 1 || layout.lane_data.last().is_none_or(|last| last % packing == 0),
        "expected last dim of lane_data to be a multiple of: {packing}"
    );
    require!(layout.distributes(shape), "cannot distribute {shape:?} using {attr}");
    Ok(())
}
