//! From the affine dialect to `scf`, `memref` and `arith`.

use rilm_dialects::affine::{Applied, ForLoop, access};
use rilm_dialects::shaped::mixed_list;
use rilm_ir::{AffineExpr, AffineMap, Attr, Builder, Module, Op, OpId, RegionId, Result, Type, ValueId, ValueMap};

use crate::build::{self, Index};
use crate::rewrite::{find_ops, operands, results, unsupported};

pub(crate) fn lower_affine(module: &mut Module) -> Result {
    // Inner ops come first, since the body of a parallel loop is copied.
    for op in find_ops(module, |op| op.def().dialect() == "affine" && !op.is("affine.yield")).into_iter().rev() {
        let values =
            lower(&mut Builder::before(module, op), op).ok_or_else(|| unsupported(module.op(op), "to loops"))?;
        module.replace_op(op, &values);
    }
    Ok(())
}

/// A map with its operands, apart from the module.
struct Subscripts(AffineMap, Vec<Index>);

impl Subscripts {
    fn new(map: AffineMap, operands: &[ValueId]) -> Subscripts {
        Subscripts(map, operands.iter().map(|&operand| operand.into()).collect())
    }

    fn of(applied: Applied<'_>) -> Subscripts {
        Subscripts::new(applied.map.clone(), applied.operands.ids())
    }

    fn evaluate(&self, b: &mut Builder<'_>) -> Vec<Index> {
        let (dims, symbols) = self.1.split_at(self.0.dims);
        self.0.results.iter().map(|result| build::affine(b, result, dims, symbols)).collect()
    }
}

fn extreme(b: &mut Builder<'_>, indices: &[Index], greatest: bool) -> Option<Index> {
    indices.iter().copied().reduce(|x, y| if greatest { build::max(b, x, y) } else { build::min(b, x, y) })
}

fn lower(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let (view, inputs) = (b.module.op(op), operands(b.module, op));
    let (name, types) = (view.name().strip_prefix("affine.")?, Vec::from_iter(view.results().types()));
    let lowered = match name {
        "prefetch" => return Some(Vec::new()),
        "parallel" => return parallel(b, op),
        "linearize_index" | "delinearize_index" => return Some(change_basis(b, op)),
        "apply" | "min" | "max" => {
            let values = Subscripts::new(view.attr("map")?.as_affine_map()?.clone(), &inputs).evaluate(b);
            return extreme(b, &values, name == "max").map(|value| vec![build::index(b, value)]);
        }
        "load" | "store" | "vector_load" | "vector_store" => {
            let subscripts = Subscripts::of(access(view)?.1);
            let name = if name.starts_with("vector") { name.replace('_', ".") } else { format!("memref.{name}") };
            let indices = subscripts.evaluate(b);
            let indices = build::index_values(b, &indices);
            b.op(&name).operands(&inputs[..2 - types.len()]).operands(&indices).results(&types).insert()
        }
        "for" => {
            let ForLoop { lower, upper, step, inits } = ForLoop::of(view)?;
            let (lower, upper, inits) = (Subscripts::of(lower), Subscripts::of(upper), inits.ids().to_vec());
            let (lower, upper) = (lower.evaluate(b), upper.evaluate(b));
            let range = [extreme(b, &lower, true)?, extreme(b, &upper, false)?, step.into()];
            let (range, body) = (build::index_values(b, &range), take_region(b, op, 0));
            b.op("scf.for").operands(&range).operands(&inits).results(&types).region(body).insert()
        }
        "if" => {
            let condition = holds(b, op)?;
            let [then, otherwise] = [0, 1].map(|region| take_region(b, op, region));
            b.op("scf.if").operand(condition).results(&types).region(then).region(otherwise).insert()
        }
        _ => return None,
    };
    Some(results(b.module, lowered))
}

fn take_region(b: &mut Builder<'_>, op: OpId, region: usize) -> RegionId {
    let region = b.module.take_region(b.module.op(op).region(region).id());
    if let Some(terminator) = b.module.region(region).entry().and_then(|block| block.last()).map(Op::id) {
        let yielded = operands(b.module, terminator);
        Builder::before(b.module, terminator).op("scf.yield").operands(&yielded).insert();
        b.module.erase(terminator);
    }
    region
}

fn holds(b: &mut Builder<'_>, op: OpId) -> Option<ValueId> {
    let set = b.module.op(op).attr("condition")?.as_integer_set()?.clone();
    let (sides, are_equalities): (Vec<AffineExpr>, Vec<bool>) = set.constraints.into_iter().unzip();
    let sides = Subscripts::new(AffineMap::new(set.dims, set.symbols, sides), &operands(b.module, op)).evaluate(b);
    let (zero, mut all) = (build::index(b, 0), None);
    for (side, is_equality) in build::index_values(b, &sides).into_iter().zip(are_equalities) {
        let holds = build::cmpi(b, if is_equality { "eq" } else { "sge" }, side, zero);
        all = Some(all.map_or(holds, |others| build::binary(b, "arith.andi", others, holds)));
    }
    Some(all.unwrap_or_else(|| build::int(b, 1, Type::i1())))
}

fn change_basis(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    let view = b.module.op(op);
    let basis = mixed_list(view, "static_basis", "dynamic_basis");
    let digits = view.values("multi_index").ids().to_vec();
    // The size of the outermost digit may be given, but plays no part.
    let basis = &basis[basis.len() + 1 - digits.len().max(1)..];
    let indices = if view.is("affine.linearize_index") {
        let first = digits.first().map_or(Index::Const(0), |&digit| digit.into());
        vec![digits.iter().skip(1).zip(basis).fold(first, |sum, (&digit, &size)| {
            let shifted = build::mul(b, sum, size);
            build::add(b, shifted, digit)
        })]
    } else {
        let (number, size) = (AffineExpr::Dim(0), AffineExpr::Symbol(0));
        let split = [number.clone().floor_div(size.clone()), number % size];
        let mut indices = vec![Index::from(view.operand(0).id())];
        for &size in basis.iter().rev() {
            let parts = split.each_ref().map(|part| build::affine(b, part, &indices[..1], &[size]));
            indices.splice(..1, parts);
        }
        indices
    };
    build::index_values(b, &indices)
}

fn parallel(b: &mut Builder<'_>, op: OpId) -> Option<Vec<ValueId>> {
    let view = b.module.op(op);
    let map = |name| view.attr(name).and_then(Attr::as_affine_map).cloned();
    let (lower, upper, inputs) = (map("lowerBoundsMap")?, map("upperBoundsMap")?, operands(b.module, op));
    let (of_lower, of_upper) = inputs.split_at_checked(lower.inputs())?;
    let groups = ["lowerBoundsGroups", "upperBoundsGroups"].map(|name| view.ints_attr(name));
    let (steps, body, types) = (view.ints_attr("steps"), view.body()?.id(), Vec::from_iter(view.results().types()));
    let cases = b.module.catalog().op("memref.atomic_rmw")?.spec.attribute("kind")?.enumeration()?;
    let kinds = view.attr("reductions")?.as_array()?.iter().map(|kind| cases.keyword_of(kind.enum_value()?));
    let kinds: Vec<_> = kinds.collect::<Option<_>>()?;
    let mut bounds =
        [Subscripts::new(lower, of_lower), Subscripts::new(upper, of_upper)].map(|it| it.evaluate(b).into_iter());
    let mut ranges = Vec::new();
    for (dim, step) in steps.into_iter().enumerate() {
        let [lower, upper] = [0, 1].map(|side| Vec::from_iter(bounds[side].by_ref().take(groups[side][dim] as usize)));
        ranges.push([extreme(b, &lower, true)?, extreme(b, &upper, false)?, step.into()]);
    }
    let reductions = kinds.into_iter().zip(&types).map(|(kind, &ty)| reduction(b, kind, build::signless(ty)));
    let (names, inits): (Vec<_>, Vec<_>) = reductions.collect::<Option<_>>()?;
    let reduced = build::loop_nest(b, &ranges, &inits, |b, indices, so_far| {
        let terms = b.inline_block(body, indices, &mut ValueMap::default());
        let combine = |(name, &so_far, term): (&String, &ValueId, ValueId)| {
            let term = build::with_signedness(b, term, b.ty(so_far));
            build::binary(b, name, so_far, term)
        };
        itertools::izip!(&names, so_far, terms).map(combine).collect()
    });
    Some(reduced.into_iter().zip(types).map(|(value, ty)| build::with_signedness(b, value, ty)).collect())
}

/// The op that combines two values, and the value that it leaves any other unchanged with.
fn reduction(b: &mut Builder<'_>, kind: &str, ty: Type) -> Option<(String, ValueId)> {
    let sign_bit = 1_i128 << (ty.element().scalar_width()?.clamp(1, 127) - 1);
    let neutral = match kind {
        "addf" | "addi" | "ori" | "xori" | "maxu" => build::zero(b, ty),
        "mulf" => build::float(b, 1.0, ty),
        "maximumf" => build::float(b, f64::NEG_INFINITY, ty),
        "minimumf" => build::float(b, f64::INFINITY, ty),
        "maxnumf" | "minnumf" => build::float(b, f64::NAN, ty),
        "muli" => build::int(b, 1, ty),
        "andi" | "minu" => build::int(b, -1, ty),
        "maxs" => build::int(b, sign_bit, ty),
        "mins" => build::int(b, sign_bit - 1, ty),
        _ => return None,
    };
    Some((format!("arith.{kind}{}", if kind.ends_with(['s', 'u']) { "i" } else { "" }), neutral))
}
