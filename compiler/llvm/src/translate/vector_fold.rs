//! Vector ops that combine lanes: reductions, contractions and scans.

use inkwell::IntPredicate;
use inkwell::values::{FastMathFlags, InstructionOpcode};
use rilm_ir::{AffineMap, Attr, Op, Type};
use rilm_passes::cpu::Architecture;
use rilm_runtime::contiguous_strides;

use super::Translator;
use super::arith::fast_math;
use super::code::{Code, V, lane_count};
use super::vector::{lane_total, lanes};

/// How two vectors are made one.
struct Combiner<'a, 'c> {
    code: &'a Code<'c>,
    /// The arith op.
    name: String,
    element: Type,
    flags: FastMathFlags,
}

impl<'a, 'c> Combiner<'a, 'c> {
    fn new(code: &'a Code<'c>, kind: &str, element: Type, flags: FastMathFlags) -> Self {
        let name = match kind {
            "add" | "mul" if element.is_float() => format!("{kind}f"),
            "add" | "mul" | "and" | "or" | "xor" => format!("{kind}i"),
            _ => kind.to_owned(),
        };
        Combiner { code, name, element, flags }
    }

    fn apply(&self, a: V<'c>, b: V<'c>) -> Option<V<'c>> {
        self.code.compute(&self.name, self.element, &[a, b], self.flags)
    }

    fn is_ordered(&self) -> bool {
        matches!(&*self.name, "addf" | "mulf") && !self.flags.contains(FastMathFlags::AllowReassoc)
    }

    /// Combines the lanes in halves, down to a vector of one.
    fn tree(&self, vector: V<'c>) -> Option<V<'c>> {
        let count = lane_count(vector)? as i64;
        if count == 1 {
            return Some(vector);
        }
        if self.element == Type::i1() && self.name == "ori" {
            let bits = self.code.cast(InstructionOpcode::BitCast, vector, self.code.int_type(count as u32).into());
            return Some(self.code.as_vector(self.code.compare_with(IntPredicate::NE, bits, 0)));
        }
        let [low, high] = [0, count / 2].map(|first| self.code.pick(vector, first..first + count / 2));
        let combined = self.tree(self.apply(low, high)?)?;
        if count % 2 == 0 { Some(combined) } else { self.apply(combined, self.code.pick(vector, [count - 1])) }
    }

    /// The value that changes nothing.
    fn identity(&self) -> Option<V<'c>> {
        let identity = rilm_passes::cpu::identity_of(&format!("arith.{}", self.name), self.element)?;
        Some(self.code.as_vector(self.code.scalar_constant(self.element, identity.as_bits()?)))
    }
}

/// A loop nest over the lanes of vectors.
struct Nest {
    sizes: Vec<i64>,
    /// The loop of each dimension of the result. The others are reduced.
    kept: Vec<usize>,
}

impl Nest {
    /// For each point of the reduced loops, the lanes of an operand whose dimensions are the loops `dims`.
    fn steps(&self, dims: &[usize]) -> Vec<Vec<i64>> {
        let own = contiguous_strides(&dims.iter().map(|&dim| self.sizes[dim]).collect::<Vec<_>>());
        let stride = |dim: usize| dims.iter().position(|&other| other == dim).map_or(0, |at| own[at]);
        let along = |loops: &[usize], base| {
            let (sizes, strides): (Vec<_>, Vec<_>) = loops.iter().map(|&dim| (self.sizes[dim], stride(dim))).unzip();
            lanes(&sizes, &strides, base)
        };
        let reduced: Vec<_> = (0..self.sizes.len()).filter(|dim| !self.kept.contains(dim)).collect();
        along(&reduced, 0).into_iter().map(|base| along(&self.kept, base)).collect()
    }
}

impl<'m, 'c> Translator<'m, 'c> {
    pub(super) fn vector_fold(&self, op: Op<'_>, name: &str, mask: Option<V<'c>>) -> Option<Vec<V<'c>>> {
        let (code, ty, source) = (&self.code, op.result(0).ty(), op.operand(0));
        let combiner = Combiner::new(code, op.enum_attr("kind").unwrap_or("add"), ty.element(), fast_math(op));
        let initial = op.values("acc").first().map(|initial| code.as_vector(self.get(initial)));
        let (shape, all) = (source.ty().shape(), (0..source.ty().rank()).collect::<Vec<_>>());
        let (nest, factors) = match name {
            "scan" => return self.scan(op, &combiner),
            "reduction" if !combiner.is_ordered() && mask.is_none() => {
                let total = combiner.tree(self.get(source))?;
                return Some(vec![
                    code.as_type(initial.map_or(Some(total), |initial| combiner.apply(initial, total))?, ty),
                ]);
            }
            "reduction" => (Nest { sizes: shape.to_vec(), kept: Vec::new() }, vec![all]),
            "multi_reduction" => {
                let reduced = op.ints_attr("reduction_dims");
                let kept = all.iter().copied().filter(|&dim| !reduced.contains(&(dim as i64))).collect();
                (Nest { sizes: shape.to_vec(), kept }, vec![all])
            }
            "outerproduct" => {
                let kept = (0..ty.rank()).collect();
                (Nest { sizes: ty.shape().to_vec(), kept }, vec![vec![0], (1..ty.rank()).collect()])
            }
            _ => contraction(op)?,
        };
        if name == "contract"
            && mask.is_none()
            && combiner.name == "addi"
            && let Some(sums) = self.pair_products(op, &nest, &factors)
        {
            return Some(vec![combiner.apply(initial?, sums)?]);
        }
        let is_plain_product = name == "outerproduct" && initial.is_none();
        let start = || Some(code.pick(combiner.identity()?, vec![0; lane_total(ty) as usize]));
        let mut total = initial.or_else(start)?;
        let factors: Vec<_> =
            op.operands().iter().zip(&factors).map(|(value, dims)| (value, nest.steps(dims))).collect();
        let masks = nest.steps(&(0..nest.sizes.len()).collect::<Vec<_>>());
        for (step, mask_lanes) in masks.into_iter().enumerate() {
            let term = |(value, steps): &(rilm_ir::Value<'_>, Vec<Vec<i64>>)| {
                let picked = code.pick(code.as_vector(self.get(*value)), steps[step].iter().copied());
                self.promoted(picked, value.ty().element(), ty.element())
            };
            let multiply = |a, b| Combiner::new(code, "mul", ty.element(), combiner.flags).apply(a, b);
            let next = match factors.iter().map(term).collect::<Vec<_>>()[..] {
                [a, b] if is_plain_product => multiply(a, b)?,
                [a, b] if combiner.name == "addf" => {
                    code.compute("fma", ty.element(), &[a, b, total], combiner.flags)?
                }
                [a, b] => combiner.apply(total, multiply(a, b)?)?,
                ref terms => combiner.apply(total, terms[0])?,
            };
            total = mask.map_or(next, |mask| code.select(code.pick(mask, mask_lanes), next, total));
        }
        Some(vec![code.as_type(total, ty)])
    }

    /// A contraction of pairs of `i16` to `i32`, by x86's instruction, which LLVM does not find by itself.
    fn pair_products(&self, op: Op<'_>, nest: &Nest, factors: &[Vec<usize>]) -> Option<V<'c>> {
        let (code, target, step) = (&self.code, &self.plan.target, self.plan.target.vector_bytes() / 4);
        let [count, 2] = nest.sizes[..] else { return None };
        let fits = target.architecture() == Architecture::X86_64
            && nest.kept == [0]
            && factors.iter().all(|dims| dims == &[0, 1])
            && op.operands().types().map(Type::element).eq([Type::i16(), Type::i16(), Type::i32()])
            && count % step == 0;
        let intrinsic = match step {
            4 => "x86.sse2.pmadd.wd",
            8 => "x86.avx2.pmadd.wd",
            _ => "x86.avx512.pmaddw.d.512",
        };
        let mut sums = fits.then(|| code.ty(op.result(0).ty()).const_zero())?;
        for first in (0..count).step_by(step as usize) {
            let halves = [0, 1].map(|factor| code.pick(self.get(op.operand(factor)), 2 * first..2 * (first + step)));
            sums = code.replace_lanes(sums, code.intrinsic(intrinsic, &[], &halves)?, &lanes(&[step], &[1], first));
        }
        Some(sums)
    }

    /// A factor of a contraction in the type of its result.
    fn promoted(&self, value: V<'c>, from: Type, to: Type) -> V<'c> {
        match to.scalar_width() {
            _ if from == to => value,
            Some(width) if !to.is_float() => self.code.resize(value, width, true),
            _ => self.code.round_to(self.code.widen(value, from), to),
        }
    }

    fn scan(&self, op: Op<'_>, combiner: &Combiner<'_, 'c>) -> Option<Vec<V<'c>>> {
        let (code, source, shape) = (&self.code, self.operand(op, "source"), op.type_of("source").shape());
        let (along, all) = (op.int_attr("reduction_dim")? as usize, (0..shape.len()).collect::<Vec<_>>());
        let nest = Nest { sizes: shape.to_vec(), kept: all.iter().copied().filter(|&dim| dim != along).collect() };
        let steps = nest.steps(&all);
        let slice = |step: usize| code.pick(source, steps[step].iter().copied());
        let inclusive = op.attr("inclusive")?.as_bool()?;
        let mut total = if inclusive { slice(0) } else { self.operand(op, "initial_value") };
        let mut result = code.replace_lanes(source, total, &steps[0]);
        for (step, positions) in steps.iter().enumerate().skip(1) {
            total = combiner.apply(total, slice(step - usize::from(!inclusive)))?;
            result = code.replace_lanes(result, total, positions);
        }
        Some(vec![result, total])
    }
}

pub(crate) fn product_count(contract: Op<'_>) -> i64 {
    contraction(contract).map_or(0, |(nest, _)| nest.sizes.iter().product())
}

/// The loops of a `vector.contract`, and those of each factor.
fn contraction(op: Op<'_>) -> Option<(Nest, Vec<Vec<usize>>)> {
    let maps: Vec<&AffineMap> = op.attr("indexing_maps")?.as_array()?.iter().filter_map(Attr::as_affine_map).collect();
    let dims = |map: &&AffineMap| map.results.iter().map(|result| result.as_dim()).collect::<Option<Vec<_>>>();
    let mut dims = maps.iter().map(dims).collect::<Option<Vec<_>>>()?;
    let mut sizes = vec![1; maps.first()?.dims];
    for (dims, operand) in dims.iter().zip(op.operands().iter()) {
        dims.iter().zip(operand.ty().shape()).for_each(|(&dim, &size)| sizes[dim] = size);
    }
    Some((Nest { sizes, kept: dims.pop()? }, dims))
}
