//! Reductions that may be reordered.

use rilm_ir::{Attr, Module, Op, OpId, Type, ValueId};

use super::{Nest, Output};

/// Each associative op, with its kind in `vector.reduction`.
#[rustfmt::skip]
const KINDS: [(&str, &str); 15] = [
    ("arith.addf", "add"), ("arith.addi", "add"), ("arith.mulf", "mul"), ("arith.muli", "mul"),
    ("arith.andi", "and"), ("arith.ori", "or"), ("arith.xori", "xor"),
    ("arith.minsi", "minsi"), ("arith.minui", "minui"), ("arith.maxsi", "maxsi"), ("arith.maxui", "maxui"),
    ("arith.minnumf", "minnumf"), ("arith.maxnumf", "maxnumf"), ("arith.minimumf", "minimumf"), ("arith.maximumf", "maximumf"),
];

/// The value that leaves the other operand of an associative arith op as it is.
pub fn identity_of(op_name: &str, ty: Type) -> Option<Attr> {
    let least = i128::MIN >> (128 - ty.scalar_width()?.clamp(1, 128));
    Some(match op_name.strip_prefix("arith.")? {
        "addf" => Attr::float(-0.0, ty),
        "mulf" => Attr::float(1.0, ty),
        "minnumf" | "maxnumf" => Attr::float(f64::NAN, ty),
        "minimumf" => Attr::float(f64::INFINITY, ty),
        "maximumf" => Attr::float(f64::NEG_INFINITY, ty),
        "addi" | "ori" | "xori" | "maxui" => Attr::int(0, ty),
        "muli" => Attr::int(1, ty),
        "andi" | "minui" => Attr::int(-1, ty),
        "maxsi" => Attr::int(least, ty),
        "minsi" => Attr::int(!least, ty),
        _ => return None,
    })
}

/// An output whose next value is `op(current, term)`, and which nothing else looks at.
#[derive(Clone)]
pub(crate) struct Combiner {
    pub op: OpId,
    pub term: ValueId,
    pub kind: &'static str,
    pub identity: Attr,
}

impl Combiner {
    fn of(module: &Module, output: &Output) -> Option<Combiner> {
        let (current, next) = (module.value(output.current), module.value(output.next));
        let op = next.defining_op().filter(|_| current.has_one_use() && next.has_one_use())?;
        let kind = KINDS.iter().find(|(name, _)| op.is(name))?.1;
        let position = op.operands().iter().position(|operand| operand == current)?;
        let name = match op.name() {
            "arith.minnumf" if forbids_nan(op) => "arith.minimumf",
            "arith.maxnumf" if forbids_nan(op) => "arith.maximumf",
            name => name,
        };
        Some(Combiner {
            op: op.id(),
            term: op.operand(1 - position).id(),
            kind,
            identity: identity_of(name, next.ty())?,
        })
    }

    /// One for each output, if the nest is a reduction that may be reordered.
    pub(crate) fn all(module: &Module, nest: &Nest) -> Option<Vec<Combiner>> {
        nest.reductions().next()?;
        nest.outputs.iter().map(|output| Combiner::of(module, output)).collect()
    }
}

fn forbids_nan(op: Op<'_>) -> bool {
    const NO_NANS: u64 = 2;
    op.attr("fastmath").and_then(Attr::enum_value).is_some_and(|flags| flags & NO_NANS != 0)
}
