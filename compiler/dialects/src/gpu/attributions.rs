//! The buffers in workgroup and private memory that a kernel takes after its other arguments.

use rilm_ir::{Attr, Op, Result, Values, Verdict, ensure};
use rilm_syntax::{Argument, Delimiter, OpState, Parser, Print, Printer};

use crate::shared::query::dict_at;
use crate::shared::syntax::print_typed;

/// Holds how many are in workgroup memory.
pub(super) const COUNT: &str = "workgroup_attributions";
/// Each address space, with the attribute that holds its buffers' attributes on a function.
pub(super) const SPACES: [(&str, &str); 2] =
    [("workgroup", "workgroup_attrib_attrs"), ("private", "private_attrib_attrs")];

/// Appends any `workgroup(...)` and `private(...)` to the arguments.
pub(super) fn parse(p: &mut Parser<'_>, state: &mut OpState, arguments: &mut Vec<Argument>) -> Result {
    for (space, name) in SPACES {
        let with_attrs = state.def.is_inherent(name);
        let buffers =
            if p.eat_keyword(space) { p.argument_list(Delimiter::Paren, true, with_attrs)? } else { Vec::new() };
        if space == "workgroup" {
            state.set_attr(COUNT, Attr::i64(buffers.len() as i64));
        }
        if buffers.iter().any(|buffer| !buffer.attrs.is_empty()) {
            state.set_attr(name, Attr::array(buffers.iter().map(|buffer| Attr::dict(buffer.attrs.iter().cloned()))));
        }
        arguments.extend(buffers);
    }
    Ok(())
}

pub(super) fn workgroup_count(op: Op<'_>) -> usize {
    op.int_attr(COUNT).unwrap_or(0) as u32 as usize
}

/// Those of each address space, given how many arguments come before them.
fn buffers(op: Op<'_>, before: usize) -> [Values<'_>; 2] {
    let (all, count) = (op.region(0).args().slice(before..), workgroup_count(op));
    [all.slice(..count), all.slice(count..)]
}

pub(super) fn print(p: &mut Printer<'_>, op: Op<'_>, before: usize) {
    for (buffers, (space, name)) in buffers(op, before).into_iter().zip(SPACES).filter(|(it, _)| !it.is_empty()) {
        p.delimited(&format!(" {space}("), buffers.iter().enumerate(), ")", |p, (index, buffer)| {
            print_typed(p, buffer);
            p.optional_dict(dict_at(op, name, index));
        });
    }
}

pub(super) fn verify(op: Op<'_>, before: usize) -> Verdict {
    for (buffers, (space, _)) in buffers(op, before).into_iter().zip(SPACES) {
        for ty in buffers.types() {
            ensure!(op, ty.is_ranked_memref(), "expected memref type in attribution");
            ensure!(
                op,
                super::address_space(ty).is_none_or(|it| it == space),
                "expected memory space {space} in attribution"
            );
        }
    }
    Ok(())
}
