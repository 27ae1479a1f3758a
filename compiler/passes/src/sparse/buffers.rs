//! The dialect's ops on plain memrefs.

use rilm_ir::{AffineExpr, Attr, Builder, OpId, Type, ValueId};

use super::emit::{self, compare, get, put};
use super::sort::sorted_order;
use crate::build::{self, Index};
use crate::rewrite::operands;

/// Doubles the capacity until the new elements fit.
pub(crate) fn push_back(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    let operands = operands(b.module, op);
    let (size, buffer, value) = (operands[0], operands[1], operands[2]);
    let (total, capacity) =
        (build::add(b, size, operands.get(3).map_or(Index::Const(1), |&n| n.into())), build::dim(b, buffer, 0));
    let is_short = b.module.op(op).attr("inbounds").is_none().then(|| compare(b, "ugt", total, capacity));
    let grown = is_short.map(|is_short| {
        emit::update_if(b, Some(is_short), &[buffer], |b| {
            let least = build::max(b, capacity, 1);
            let least = build::index(b, least);
            let is_short = |b: &mut Builder<'_>, capacity: &[ValueId]| compare(b, "ugt", total, capacity[0]);
            let capacity =
                emit::while_loop(b, &[least], is_short, |b, it| vec![build::binary(b, "arith.addi", it[0], it[0])]);
            let ty = b.ty(buffer);
            vec![b.op("memref.realloc").operand(buffer).operands(&capacity).value(ty)]
        })[0]
    });
    let buffer = grown.unwrap_or(buffer);
    build::for_loop(b, [size.into(), total, Index::Const(1)], &[], |b, at, _| {
        put(b, value, buffer, at);
        Vec::new()
    });
    vec![buffer, build::index(b, total)]
}

/// Stable, whichever algorithm the op names.
pub(crate) fn sort(b: &mut Builder<'_>, op: OpId) {
    let (view, operands) = (b.module.op(op), operands(b.module, op));
    let map = view.attr("perm_map").and_then(Attr::as_affine_map).expect("the op has a map");
    let columns: Vec<_> = map.results.iter().filter_map(AffineExpr::as_dim).collect();
    let (count, rank) = (operands[0], columns.len() as i64);
    let (width, length) = (rank + view.int_attr("ny").unwrap_or(0), build::mul(b, count, rank));
    let keys = emit::array(b, length, Type::index());
    emit::each(b, count, |b, tuple| {
        for (key, &column) in (0i64..).zip(&columns) {
            let (from, to) = (build::mul_add(b, tuple, width, column as i64), build::mul_add(b, tuple, rank, key));
            let value = emit::get_index(b, operands[1], from);
            emit::put_index(b, value, keys, to);
        }
    });
    let order = sorted_order(b, keys, columns.len(), count);
    permute(b, operands[1], width, order, count);
    operands[2..].iter().for_each(|&array| permute(b, array, 1, order, count));
    [keys, order].into_iter().for_each(|array| build::dealloc(b, array));
}

fn permute(b: &mut Builder<'_>, array: ValueId, width: i64, order: ValueId, count: ValueId) {
    let old = build::clone_memref(b, array);
    emit::each(b, count, |b, tuple| {
        let source = get(b, order, tuple);
        emit::each(b, width, |b, column| {
            let [from, to] = [source, tuple].map(|tuple| build::mul_add(b, tuple, width, column));
            let value = get(b, old, from);
            put(b, value, array, to);
        });
    });
    build::dealloc(b, old);
}
