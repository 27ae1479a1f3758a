//! The values of type `!tosa.shape`, as lists of indices.

use rilm_ir::{Builder, OpId, Type, ValueId};
use rustc_hash::FxHashMap;

use super::numbers::sole_element;
use crate::build::{self, Index};
use crate::rewrite::operands;

#[derive(Default)]
pub(super) struct Shapes(FxHashMap<ValueId, Vec<Index>>);

impl Shapes {
    pub(crate) fn get(&self, shape: ValueId) -> Option<&[Index]> {
        self.0.get(&shape).map(Vec::as_slice)
    }

    /// Returns whether the op makes a shape, which is then known.
    pub(crate) fn evaluate(&mut self, b: &mut Builder<'_>, op: OpId) -> bool {
        let sizes = self.sizes(b, op);
        sizes.map(|sizes| self.0.insert(b.module.op(op).result(0).id(), sizes)).is_some()
    }

    fn sizes(&self, b: &mut Builder<'_>, op: OpId) -> Option<Vec<Index>> {
        let (view, inputs) = (b.module.op(op), operands(b.module, op));
        if view.is("tosa.dim") {
            let (tensor, axis) = (super::with_rank(view.operand(0))?, view.int_attr("axis")? as usize);
            return (axis < b.ty(tensor).rank()).then(|| vec![build::dim(b, tensor, axis)]);
        }
        let name = view.name().strip_prefix("tosa.")?.strip_suffix("_shape")?;
        let binary: fn(&mut Builder<'_>, Index, Index) -> Index = match name {
            "const" => return Some(view.ints_attr("values").into_iter().map(Index::Const).collect()),
            "concat" => return Some(inputs.iter().map(|&part| self.get(part)).collect::<Option<Vec<_>>>()?.concat()),
            "slice" => {
                let [start, size] = [1, 2].map(|operand| {
                    let number = sole_element(b, inputs[operand]);
                    usize::try_from(b.module.value(number).constant_int()?).ok()
                });
                return Some(self.get(inputs[0])?.get(start?..)?.get(..size?)?.to_vec());
            }
            "exp2" | "log2_floor" | "log2_ceil" => {
                return Some(self.get(inputs[0])?.iter().map(|&size| power_of_two(b, name, size)).collect());
            }
            "add" => build::add,
            "sub" => build::sub,
            "mul" => build::mul,
            "div_floor" => build::div,
            "div_ceil" => build::ceil_div,
            "mod" => build::rem,
            "min" => build::min,
            "max" => build::max,
            _ => return None,
        };
        Some(self.get(inputs[0])?.iter().zip(self.get(inputs[1])?).map(|(&x, &y)| binary(b, x, y)).collect())
    }
}

fn power_of_two(b: &mut Builder<'_>, name: &str, size: Index) -> Index {
    if name == "exp2" {
        let (one, exponent) = (build::index(b, 1), build::index(b, size));
        return build::binary(b, "arith.shli", one, exponent).into();
    }
    let rounds_up = i64::from(name == "log2_ceil");
    let below = build::sub(b, size, rounds_up);
    let below = build::index(b, below);
    let bits = build::index_cast(b, below, Type::i64());
    let zeros = build::unary(b, "math.ctlz", bits);
    let zeros = build::index_cast(b, zeros, Type::index());
    build::sub(b, 63 + rounds_up, zeros)
}
