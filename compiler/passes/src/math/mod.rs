//! Expands math functions to arithmetic, on scalars and vectors alike.
//!
//! Every function on f32 and f64 is within 4 ulp on all arguments, with the special values and the signs of zero of C.
//! Narrower floats go through f32. No expansion branches, except that some test once whether any lane has a rare
//! argument. What remains of the math dialect is what a machine has an instruction for: `absf`, `absi`, `sqrt`, `fma`,
//! `floor`, `ceil`, `trunc`, `roundeven`, `ctlz`, `cttz` and `ctpop`. Of complex, `create`, `re`, `im`, `constant` and
//! `bitcast` remain.

mod angle;
mod circular;
mod emit;
mod erf;
mod exp;
mod float;
mod geometry;
mod integer;
mod log;
mod power;
mod rare;
mod tables;

use rilm_ir::{Attr, Block, Builder, Module, Op, OpId, Result, Type, TypeKind, ValueId};
use rustc_hash::FxHashMap;

use self::emit::{Emitter, Lanes};
use self::integer::Formula;
use crate::rewrite::{find_ops, replace_ops, results, unsupported};
use crate::scalar::complex::{self, Complex};
use crate::scalar::real::{Function, Real};

/// Marks an `scf.if` whose condition seldom holds, so that a back end keeps its code out of the way.
pub const UNLIKELY: &str = "unlikely";

/// What the expansions may count on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    /// IEEE 754, with a fused multiply-add.
    #[default]
    Ieee,
    /// `math.fma` may round twice, division and square roots may be off by a few ulp, and subnormals may be zero, but
    /// sums are not reassociated. f32 is then within 64 ulp, and uses only 32-bit floats and integers.
    Gpu,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MathOptions {
    pub arithmetic: Arithmetic,
    /// Large arguments may lose accuracy, as if every op carried `fastmath<afn>`.
    pub approximate: bool,
}

#[derive(Clone, Copy)]
enum Expansion {
    Float(Function),
    /// Its floats are f32 or f64.
    Widened(Formula),
    /// It works on the operands as they are.
    Direct(Formula),
    SinCos,
    Complex,
}

impl Expansion {
    fn of(op: Op<'_>) -> Option<Expansion> {
        if !matches!(op.def().dialect(), "math" | "complex" | "spirv") || op.results().types().any(Type::is_tensor) {
            return None;
        }
        Some(match op.name() {
            "math.absf" | "math.sqrt" | "math.floor" | "math.ceil" | "math.trunc" | "math.roundeven" => return None,
            "complex.create" | "complex.re" | "complex.im" | "complex.constant" | "complex.bitcast" => return None,
            "math.sincos" => Expansion::SinCos,
            "math.fpowi" => Expansion::Widened(|x| power::fpowi(x[0], x[1])),
            "spirv.GL.Ldexp" => Expansion::Widened(|x| power::ldexp(x[0], x[1])),
            "spirv.GL.Fma" | "spirv.CL.fma" => Expansion::Direct(|x| x[0].fma(x[1], x[2])),
            "math.isnan" => Expansion::Widened(|x| x[0].compare("uno", x[0])),
            "math.isinf" => Expansion::Widened(|x| x[0].abs().compare("oeq", f64::INFINITY)),
            "math.isfinite" => Expansion::Widened(|x| x[0].abs().compare("olt", f64::INFINITY)),
            "math.isnormal" => Expansion::Direct(|x| is_normal(x[0])),
            name if name.starts_with("complex.") => Expansion::Complex,
            name => {
                let direct = || integer::formula(name).or_else(|| geometry::formula(name)).map(Expansion::Direct);
                Function::named(name).map(Expansion::Float).or_else(direct)?
            }
        })
    }
}

/// Expands the ops of math, complex, `spirv.GL` and `spirv.CL`, except on tensors.
pub(crate) fn expand_math(module: &mut Module, options: MathOptions) -> Result {
    expand_math_where(module, options, |_| true)
}

/// [`expand_math`] on the ops that pass the test.
pub(crate) fn expand_math_where(module: &mut Module, options: MathOptions, wanted: impl Fn(Op<'_>) -> bool) -> Result {
    pair_sines_with_cosines(module, &wanted);
    replace_ops(module, |op| Expansion::of(op).is_some() && wanted(op), |b, op| expand(b, op, options).map(Some))
}

/// A sine and a cosine of one value in one block become a `math.sincos`, which reduces the angle once.
fn pair_sines_with_cosines(module: &mut Module, wanted: impl Fn(Op<'_>) -> bool) {
    let mut unpaired = FxHashMap::default();
    for id in
        find_ops(module, |op| matches!(op.name(), "math.sin" | "math.cos") && Expansion::of(op).is_some() && wanted(op))
    {
        let op = module.op(id);
        let (angle, is_sine) = (op.operand(0).id(), op.is("math.sin"));
        let key = |is_sine| (op.block().map(Block::id), angle, op.attr("fastmath").and_then(Attr::enum_value), is_sine);
        let Some(earlier) = unpaired.remove(&key(!is_sine)) else {
            unpaired.insert(key(is_sine), id);
            continue;
        };
        let (attrs, types) = (op.attrs().to_vec(), [module.ty(angle); 2]);
        let both =
            Builder::before(module, earlier).op("math.sincos").operand(angle).attrs(attrs).results(&types).insert();
        let order = if is_sine { [id, earlier] } else { [earlier, id] };
        order.into_iter().zip(results(module, both)).for_each(|(old, new)| module.replace_op(old, &[new]));
    }
}

/// Expands only the ops of `spirv.GL` that work across lanes, which are defined by their expansion.
pub(crate) fn expand_geometry(module: &mut Module) -> Result {
    let is_geometric = |op: Op<'_>| geometry::formula(op.name()).is_some();
    replace_ops(module, is_geometric, |b, op| expand(b, op, MathOptions::default()).map(Some))
}

/// Expands only the ops of SPIR-V, which do not take the long vectors of a CPU.
pub(crate) fn expand_spirv(module: &mut Module) -> Result {
    let is_spirv = |op: Op<'_>| op.def().dialect() == "spirv" && Expansion::of(op).is_some();
    replace_ops(module, is_spirv, |b, op| expand(b, op, MathOptions::default()).map(Some))
}

/// Whether the op has an expansion that treats each lane of a vector on its own.
pub(crate) fn expands_lane_by_lane(op: Op<'_>) -> bool {
    Expansion::of(op).is_some() && geometry::formula(op.name()).is_none()
}

fn allows_approximation(op: Op<'_>) -> bool {
    let flags = op.attr("fastmath");
    let bit = flags.and_then(Attr::instance).and_then(|flags| flags.def.spec?.enumeration()?.value_of("afn"));
    flags.and_then(Attr::enum_value).zip(bit).is_some_and(|(flags, bit)| flags & bit != 0)
}

fn expand(b: &mut Builder<'_>, id: OpId, options: MathOptions) -> Result<Vec<ValueId>> {
    let op = b.module.op(id);
    let (name, result, expansion) = (op.name(), op.result(0).ty(), Expansion::of(op).expect("chosen for having one"));
    let is_too_wide = |ty: Type| ty.complex_part().unwrap_or(ty).float_kind().is_some_and(|kind| kind.width() > 64);
    if let Some(ty) = op.operands().types().find(|ty| is_too_wide(ty.element())) {
        return Err(unsupported(op, format_args!("on {ty}")));
    }
    let options = MathOptions { approximate: options.approximate || allows_approximation(op), ..options };
    let operands: Vec<_> = op.operands().iter().map(|operand| (operand.id(), operand.ty())).collect();
    let emitter = Emitter::new(b.at(b.at), options);
    let operands = operands.into_iter().map(|(id, ty)| signless(Lanes::new(&emitter, id, ty)));
    let results = match expansion {
        Expansion::Float(function) => vec![function.apply(&operands.map(widened).collect::<Vec<_>>())],
        Expansion::Widened(formula) => vec![formula(&operands.map(widened).collect::<Vec<_>>())],
        Expansion::Direct(formula) => vec![formula(&operands.collect::<Vec<_>>())],
        Expansion::SinCos => operands.map(widened).flat_map(circular::sincos).collect(),
        Expansion::Complex => vec![expand_complex(name, &operands.collect::<Vec<_>>(), result)],
    };
    Ok(results.into_iter().map(|value| narrowed(value, result.element()).id).collect())
}

/// arith takes only signless integers, and SPIR-V's ops take any.
fn signless(x: Lanes<'_>) -> Lanes<'_> {
    match *x.ty.element().kind() {
        TypeKind::Int(width, _) => narrowed(x, Type::int(width)),
        _ => x,
    }
}

fn widened(x: Lanes<'_>) -> Lanes<'_> {
    if x.is_float() && x.width() < 32 { x.convert("arith.extf", Type::f32()) } else { x }
}

fn narrowed(x: Lanes<'_>, element: Type) -> Lanes<'_> {
    match x.ty.element() {
        found if found == element => x,
        _ => x.convert(if element.is_float() { "arith.truncf" } else { "builtin.unrealized_conversion_cast" }, element),
    }
}

fn is_normal(x: Lanes<'_>) -> Lanes<'_> {
    let least = x.ty.element().float_kind().map_or(0.0, |kind| kind.decode(1 << (kind.precision() - 1)));
    let size = widened(x).abs();
    size.compare("oge", least) & size.compare("olt", f64::INFINITY)
}

fn expand_complex<'e>(name: &str, operands: &[Lanes<'e>], result: Type) -> Lanes<'e> {
    let part = operands[0].ty.complex_part().expect("the verifier asks for a complex number");
    let parts = |z: Lanes<'e>| Complex {
        re: widened(z.convert("complex.re", part)),
        im: widened(z.convert("complex.im", part)),
    };
    let z = parts(operands[0]);
    let w = match operands.get(1) {
        Some(power) if power.ty.is_int() => {
            Complex { re: power.convert("arith.sitofp", z.re.ty), im: z.re.constant(0.0) }
        }
        other => other.map_or(z, |&other| parts(other)),
    };
    let Some(formula) = complex::formula(name) else {
        let equal = z.re.equals(w.re) & z.im.equals(w.im);
        return if name == "complex.eq" { equal } else { !equal };
    };
    let Complex { re, im } = formula(z, w);
    if result.is_float() {
        return re;
    }
    let parts = [re, im].map(|value| narrowed(value, part).id);
    re.make(|b| b.value("complex.create", &parts, result))
}
