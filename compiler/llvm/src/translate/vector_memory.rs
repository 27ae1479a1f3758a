//! Vector ops that read and write memrefs.

use inkwell::values::InstructionOpcode::{Add, And, Mul, Sub};
use rilm_ir::{Attr, Op, Type};
use rilm_runtime::contiguous_strides;

use super::Translator;
use super::code::{Code, V, constant_int, lane_count};
use super::vector::{lane_total, lanes};

/// Where the lanes of a vector lie in memory.
struct Places<'c> {
    first: V<'c>,
    element_bytes: usize,
    shape: &'static [i64],
    /// For each dimension of the vector, in elements.
    strides: Vec<V<'c>>,
    mask: Option<V<'c>>,
}

impl<'c> Code<'c> {
    /// The address and the lanes of each row, if rows are contiguous.
    fn rows(&self, places: &Places<'c>) -> Option<Vec<(V<'c>, std::ops::Range<i64>)>> {
        let (&length, outer) = places.shape.split_last().unwrap_or((&1, &[]));
        if length > 1 && constant_int(*places.strides.last()?) != Some(1) {
            return None;
        }
        let row = |row: i64| {
            let terms = rilm_runtime::unravel(row as usize, outer).into_iter().zip(&places.strides);
            let offset =
                terms.fold(self.index(0), |sum, (index, &stride)| self.add(sum, self.mul(self.index(index), stride)));
            let address = if row == 0 { places.first } else { self.offset(places.first, offset, places.element_bytes) };
            (address, row * length..(row + 1) * length)
        };
        Some((0..outer.iter().product()).map(row).collect())
    }

    fn addresses(&self, places: &Places<'c>) -> V<'c> {
        let term = |(dim, &stride): (usize, &V<'c>)| {
            let unit: Vec<_> = (0..places.shape.len()).map(|other| i64::from(other == dim)).collect();
            let indices = lanes(places.shape, &unit, 0);
            self.binary(Mul, self.splat(stride, indices.len()), self.ints(self.index_type(), indices))
        };
        let offsets = places.strides.iter().enumerate().map(term).reduce(|a, b| self.binary(Add, a, b));
        self.offset(places.first, offsets.expect("a vector of rank 0 is a row"), places.element_bytes)
    }

    /// These lanes of a vector, without a shuffle if they are all.
    fn lane_range(&self, vector: V<'c>, range: std::ops::Range<i64>) -> V<'c> {
        if lane_count(vector) == Some((range.end - range.start) as usize) { vector } else { self.pick(vector, range) }
    }

    /// Calls `llvm.masked.NAME`, which reads the lanes that are on and takes the others from `padding`.
    fn masked_read(&self, name: &str, address: V<'c>, mask: Option<V<'c>>, padding: V<'c>) -> V<'c> {
        let stored = self.to_stored(padding);
        let overloads = [stored.get_type(), address.get_type()];
        let overloads = &overloads[..if name == "expandload" { 1 } else { 2 }];
        let read = self.intrinsic(&format!("masked.{name}"), overloads, &[address, self.or_all(mask, padding), stored]);
        self.unstore(read.expect("a read has a result"), padding.get_type())
    }

    fn masked_write(&self, name: &str, address: V<'c>, mask: Option<V<'c>>, value: V<'c>) {
        let stored = self.to_stored(value);
        let overloads = [stored.get_type(), address.get_type()];
        let overloads = &overloads[..if name == "compressstore" { 1 } else { 2 }];
        self.intrinsic(&format!("masked.{name}"), overloads, &[stored, address, self.or_all(mask, value)]);
    }

    fn or_all(&self, mask: Option<V<'c>>, like: V<'c>) -> V<'c> {
        mask.unwrap_or_else(|| self.splat(self.bool(true), lane_count(like).unwrap_or(1)))
    }

    fn both(&self, a: Option<V<'c>>, b: Option<V<'c>>) -> Option<V<'c>> {
        a.into_iter().chain(b).reduce(|a, b| self.binary(And, a, b))
    }

    fn read(&self, places: &Places<'c>, padding: V<'c>) -> V<'c> {
        let Some(rows) = self.rows(places) else {
            return self.masked_read("gather", self.addresses(places), places.mask, padding);
        };
        let is_one_row = rows.len() == 1;
        rows.into_iter().fold(padding, |whole, (address, range)| {
            let row_padding = self.lane_range(padding, range.clone());
            let row = match places.mask {
                Some(mask) => {
                    self.masked_read("load", address, Some(self.lane_range(mask, range.clone())), row_padding)
                }
                None => self.load_part(row_padding.get_type(), address),
            };
            if is_one_row { row } else { self.replace_lanes(whole, row, &range.collect::<Vec<_>>()) }
        })
    }

    fn write(&self, places: &Places<'c>, value: V<'c>) {
        let Some(rows) = self.rows(places) else {
            return self.masked_write("scatter", self.addresses(places), places.mask, value);
        };
        for (address, range) in rows {
            let row = self.lane_range(value, range.clone());
            match places.mask {
                Some(mask) => self.masked_write("store", address, Some(self.lane_range(mask, range)), row),
                None => self.store(self.to_stored(row), address),
            }
        }
    }
}

impl<'m, 'c> Translator<'m, 'c> {
    pub(super) fn vector_memory(&self, op: Op<'_>, name: &str, outer_mask: Option<V<'c>>) -> Option<Vec<V<'c>>> {
        let code = &self.code;
        if name == "type_cast" {
            let view = self.view(op.operand(0));
            let parts = [view.allocated, code.address(&view, &[]), code.index(0)];
            return (op.result(0).ty().rank() == 0).then(|| parts.to_vec());
        }
        let stored = op.values("valueToStore").first();
        let (ty, base) = (stored.or(op.results().first())?.ty(), op.value("base"));
        let mask = code.both(outer_mask, op.values("mask").first().map(|mask| self.get(mask)));
        let padding = match (op.values("pass_thru").first(), op.values("padding").first()) {
            (Some(vector), _) => self.get(vector),
            (_, Some(scalar)) if scalar.ty().is_scalar() => code.splat(self.get(scalar), lane_total(ty) as usize),
            _ => code.ty(ty).const_zero(),
        };
        let at_once = |intrinsic, address| match stored {
            Some(value) => {
                code.masked_write(intrinsic, address, mask, self.get(value));
                Vec::new()
            }
            None => vec![code.masked_read(intrinsic, address, mask, padding)],
        };
        let places = match name {
            "expandload" | "compressstore" => return Some(at_once(name, self.accessed(op, "base"))),
            "gather" | "scatter" => {
                let view = self.view(base);
                let first = code.address(&view, &self.all_parts(op.values("offsets")));
                let indices = code.resize(self.operand(op, "indices"), 64, true);
                let steps = code.binary(Mul, indices, code.splat(*view.strides.last()?, lane_total(ty) as usize));
                return Some(at_once(name, code.offset(first, steps, view.element_bytes)));
            }
            "transfer_read" | "transfer_write" if base.ty().element().is_scalar() => self.transferred(op, ty, mask)?,
            "load" | "store" | "maskedload" | "maskedstore" => self.adjacent(op, ty, mask),
            _ => return None,
        };
        stored.inspect(|&value| code.write(&places, self.get(value)));
        Some(if stored.is_some() { Vec::new() } else { vec![code.read(&places, padding)] })
    }

    /// The vector's dimensions are the last ones of the memref.
    fn adjacent(&self, op: Op<'_>, ty: Type, mask: Option<V<'c>>) -> Places<'c> {
        let (code, base, first) = (&self.code, op.value("base"), self.accessed(op, "base"));
        let view = self.view(base);
        let strides = match view.strides.len().checked_sub(ty.rank()) {
            Some(skipped) if base.ty().element().is_scalar() => view.strides[skipped..].to_vec(),
            _ => contiguous_strides(ty.shape()).into_iter().map(|stride| code.index(stride)).collect(),
        };
        Places { first, element_bytes: super::element_bytes(ty.element()), shape: ty.shape(), strides, mask }
    }

    fn transferred(&self, op: Op<'_>, ty: Type, mask: Option<V<'c>>) -> Option<Places<'c>> {
        let (code, view, shape) = (&self.code, self.view(op.value("base")), ty.shape());
        let indices = self.all_parts(op.values("indices"));
        let map = op.attr("permutation_map")?.as_affine_map()?;
        let dims: Vec<_> = map.results.iter().take(shape.len()).map(|result| result.as_dim()).collect();
        // The mask has the dimensions that are not broadcast, in the memref's order.
        let mask_stride = |dim: &Option<usize>| match dim {
            Some(_) => dims.iter().zip(shape).filter(|(other, _)| *other > dim).map(|(_, size)| size).product(),
            None => 0,
        };
        let mut mask =
            mask.map(|mask| code.pick(mask, lanes(shape, &dims.iter().map(mask_stride).collect::<Vec<_>>(), 0)));
        let in_bounds = op.attr("in_bounds").and_then(Attr::as_array).unwrap_or_default();
        for (position, dim) in dims.iter().enumerate() {
            if let Some(dim) = *dim
                && in_bounds.get(position).and_then(Attr::as_bool) != Some(true)
            {
                let room = code.binary(Sub, view.sizes[dim], indices[dim]);
                mask = code.both(mask, Some(code.lanes_below(shape, position, room)));
            }
        }
        let strides = dims.iter().map(|dim| dim.map_or(code.index(0), |dim| view.strides[dim])).collect();
        Some(Places { first: code.address(&view, &indices), element_bytes: view.element_bytes, shape, strides, mask })
    }
}
