//! Vector ops that build masks and move lanes. A vector of any rank is flat, so each is a shuffle.

use inkwell::IntPredicate;
use inkwell::values::InstructionOpcode::{And, BitCast};
use rilm_dialects::shaped::mixed_list;
use rilm_ir::{Op, Result, Type};
use rilm_passes::rewrite;
use rilm_runtime::{Offsets, contiguous_strides};

use super::code::{Code, V, constant_int, lane_count};
use super::vector_fold::product_count;
use super::{Translator, unsupported};

/// LLVM takes seconds over this many.
const MOST_PRODUCTS: i64 = 1 << 15;

/// `base + sum(index * stride)` for each index of the shape.
pub(crate) fn lanes(shape: &[i64], strides: &[i64], base: i64) -> Vec<i64> {
    Offsets::new(shape, strides, base).collect()
}

pub(crate) fn lane_total(ty: Type) -> i64 {
    ty.element_count().unwrap_or(1)
}

impl<'c> Code<'c> {
    /// A scalar becomes a vector of one lane.
    pub(crate) fn as_vector(&self, value: V<'c>) -> V<'c> {
        if value.is_vector_value() { value } else { self.vector(&[value]) }
    }

    /// Undoes [`Code::as_vector`] for a value of type `ty`.
    pub(crate) fn as_type(&self, vector: V<'c>, ty: Type) -> V<'c> {
        if ty.is_vector() { vector } else { self.lane(vector, self.index(0)) }
    }

    /// `whole`, with the lanes of `part` at `positions`.
    pub(crate) fn replace_lanes(&self, whole: V<'c>, part: V<'c>, positions: &[i64]) -> V<'c> {
        let count = lane_count(whole).unwrap_or(1) as i64;
        let mut mask: Vec<_> = (0..count).collect();
        (count..).zip(positions).for_each(|(lane, &position)| mask[position as usize] = lane);
        self.shuffle(whole, self.as_vector(part), mask)
    }

    /// Which lanes have an index below `limit` in dimension `dim`.
    pub(crate) fn lanes_below(&self, shape: &[i64], dim: usize, limit: V<'c>) -> V<'c> {
        let strides: Vec<_> = (0..shape.len()).map(|other| i64::from(other == dim)).collect();
        let indices = lanes(shape, &strides, 0);
        // Comparing in 32 bits takes half the registers.
        let clamped = self.apply("smin", &[self.apply("smax", &[limit, self.index(0)]), self.index(shape[dim])]);
        let limits = self.splat(self.resize(clamped, 32, false), indices.len());
        self.compare(IntPredicate::SLT, self.ints(self.context.i32_type().into(), indices), limits)
    }
}

impl<'m, 'c> Translator<'m, 'c> {
    /// `mask` is that of a `vector.mask` around the op.
    pub(super) fn vector(&mut self, op: Op<'m>, mask: Option<V<'c>>) -> Result<Vec<V<'c>>> {
        let name = &op.name()["vector.".len()..];
        let results = match name {
            "print" => return self.print(op),
            "mask" => return self.masked(op),
            "contract" if product_count(op) > MOST_PRODUCTS => {
                let error = rewrite::unsupported(op, format!("of more than {MOST_PRODUCTS} products for target cpu"));
                return Err(error.with_help("it would be unrolled whole; use linalg, which is tiled"));
            }
            "reduction" | "multi_reduction" | "contract" | "outerproduct" | "scan" => self.vector_fold(op, name, mask),
            _ if op.operands().types().any(Type::is_memref) => self.vector_memory(op, name, mask),
            "to_elements" => {
                let lane = |lane: usize| self.code.lane(self.get(op.operand(0)), self.code.index(lane as i64));
                Some((0..op.results().len()).map(lane).collect())
            }
            "deinterleave" => {
                let (source, count) = (self.get(op.operand(0)), lane_total(op.result(0).ty()));
                Some([0, 1].map(|first| self.code.pick(source, lanes(&[count], &[2], first))).into())
            }
            _ => self.vector_value(op, name).map(|value| vec![value]),
        };
        results.ok_or_else(|| unsupported(op))
    }

    fn masked(&mut self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let (mask, body) = (self.operand(op, "mask"), op.body().ok_or_else(|| unsupported(op))?);
        let terminator = body.last().ok_or_else(|| unsupported(op))?;
        for inner in body.ops().filter(|&inner| inner != terminator) {
            if !inner.name().starts_with("vector.") {
                return Err(unsupported(inner));
            }
            let results = self.vector(inner, Some(mask))?;
            self.bind(inner.results(), &results);
        }
        let mut results = self.all_parts(terminator.operands());
        if let Some(other) = op.values("passthru").first() {
            results[0] = self.code.select(mask, results[0], self.get(other));
        }
        Ok(results)
    }

    fn vector_value(&self, op: Op<'_>, name: &str) -> Option<V<'c>> {
        let (code, operands, ty) = (&self.code, self.all_parts(op.operands()), op.results().first()?.ty());
        let source_shape = op.operands().first().map_or(&[][..], |source| source.ty().shape());
        let (shape, count, source_strides) = (ty.shape(), lane_total(ty), contiguous_strides(source_shape));
        let dot = |offsets: &[i64], strides: &[i64]| offsets.iter().zip(strides).map(|(a, b)| a * b).sum();
        Some(match name {
            "shape_cast" => *operands.first()?,
            "bitcast" => code.cast(BitCast, operands[0], code.ty(ty)),
            "fma" => code.compute("fma", ty.element(), &operands, super::arith::fast_math(op))?,
            "from_elements" => code.vector(&operands),
            "step" => code.ints(code.index_type(), 0..count),
            "create_mask" => self.prefix_mask(shape, &operands),
            "constant_mask" => {
                let limits: Vec<_> = op.ints_attr("mask_dim_sizes").into_iter().map(|size| code.index(size)).collect();
                self.prefix_mask(shape, &limits)
            }
            "broadcast" if !operands[0].is_vector_value() => code.splat(operands[0], count as usize),
            "broadcast" => {
                let kept =
                    source_shape.iter().zip(source_strides).map(|(&size, stride)| if size == 1 { 0 } else { stride });
                let strides: Vec<_> = std::iter::repeat_n(0, shape.len() - source_shape.len()).chain(kept).collect();
                code.pick(operands[0], lanes(shape, &strides, 0))
            }
            "transpose" => {
                let strides: Vec<_> =
                    op.ints_attr("permutation").iter().map(|&dim| source_strides[dim as usize]).collect();
                code.pick(operands[0], lanes(shape, &strides, 0))
            }
            "interleave" => code.shuffle(operands[0], operands[1], lanes(&[count / 2, 2], &[1, count / 2], 0)),
            "shuffle" => {
                let row = source_strides.first().copied().unwrap_or(1);
                let rows =
                    op.ints_attr("mask").into_iter().flat_map(|first| (0..row).map(move |lane| first * row + lane));
                code.shuffle(operands[0], operands[1], rows)
            }
            "extract_strided_slice" => {
                code.pick(operands[0], lanes(shape, &source_strides, dot(&op.ints_attr("offsets"), &source_strides)))
            }
            "insert_strided_slice" => {
                let strides = contiguous_strides(shape);
                let inner = &strides[shape.len() - source_shape.len()..];
                let positions = lanes(source_shape, inner, dot(&op.ints_attr("offsets"), &strides));
                code.replace_lanes(operands[1], operands[0], &positions)
            }
            "extract" => self.extract(op, operands[0], ty),
            "insert" => self.insert(op, operands[0], operands[1]),
            _ => return None,
        })
    }

    fn prefix_mask(&self, shape: &[i64], limits: &[V<'c>]) -> V<'c> {
        let shape = if shape.is_empty() { &[1] } else { shape };
        let masks = limits.iter().enumerate().map(|(dim, &limit)| self.code.lanes_below(shape, dim, limit));
        masks.reduce(|a, b| self.code.binary(And, a, b)).expect("a mask has a limit")
    }

    /// The first lane at the position of an extract or insert in a vector of type `whole`.
    fn first_lane(&self, op: Op<'_>, whole: Type) -> V<'c> {
        let (code, position) = (&self.code, self.mixed(&mixed_list(op, "static_position", "dynamic_position")));
        let terms = position.into_iter().zip(contiguous_strides(whole.shape()));
        terms.fold(code.index(0), |sum, (index, stride)| code.add(sum, code.mul(index, code.index(stride))))
    }

    fn extract(&self, op: Op<'_>, source: V<'c>, ty: Type) -> V<'c> {
        let (code, whole, count) = (&self.code, op.operand(0).ty(), lane_total(ty));
        let first = self.first_lane(op, whole);
        match constant_int(first) {
            _ if !ty.is_vector() => code.lane(source, first),
            Some(first) if (0..=lane_total(whole) - count).contains(&first) => code.pick(source, first..first + count),
            _ => code.vector(
                &(0..count).map(|lane| code.lane(source, code.add(first, code.index(lane)))).collect::<Vec<_>>(),
            ),
        }
    }

    fn insert(&self, op: Op<'_>, part: V<'c>, target: V<'c>) -> V<'c> {
        let (code, whole, count) = (&self.code, op.result(0).ty(), lane_total(op.operand(0).ty()));
        let first = self.first_lane(op, whole);
        match constant_int(first) {
            _ if !part.is_vector_value() => code.with_lane(target, first, part),
            Some(first) if (0..=lane_total(whole) - count).contains(&first) => {
                code.replace_lanes(target, part, &lanes(&[count], &[1], first))
            }
            _ => (0..count)
                .map(|lane| code.index(lane))
                .fold(target, |target, lane| code.with_lane(target, code.add(first, lane), code.lane(part, lane))),
        }
    }
}
