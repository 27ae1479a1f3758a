//! Ops on integers.

use std::cmp::Ordering;

use rilm_ir::Type;

use super::{Fault, Rule, Signature, fallible, single};

#[derive(Clone, Copy)]
pub(super) struct Width(pub u32);

impl Width {
    pub(crate) fn of(ty: Type) -> Option<Width> {
        ty.scalar_width().filter(|width| ty.is_int_or_index() && (1..=128).contains(width)).map(Width)
    }

    pub(crate) fn wrap(self, bits: u128) -> u128 {
        bits & (u128::MAX >> (128 - self.0))
    }

    pub(crate) fn signed(self, bits: u128) -> i128 {
        (bits as i128) << (128 - self.0) >> (128 - self.0)
    }

    fn leading_zeros(self, bits: u128) -> u32 {
        bits.leading_zeros() - (128 - self.0)
    }

    /// All ones where no bit is set.
    fn highest_bit(self, bits: u128) -> u128 {
        bits.checked_ilog2().map_or(u128::MAX, u128::from)
    }
}

pub(super) fn rule(signature: &Signature<'_>) -> Option<Rule> {
    let (width, result) = (Width::of(signature.first)?, Width::of(signature.result)?);
    let wrapping = |rule: fn(Width, &[u128]) -> u128| single(move |x| result.wrap(rule(width, x)));
    let signed = |rule: fn(i128, i128) -> i128| {
        single(move |x| width.wrap(rule(width.signed(x[0]), width.signed(x[x.len() - 1])) as u128))
    };
    Some(match signature.name {
        "arith.addi" | "index.add" => wrapping(|_, x| x[0].wrapping_add(x[1])),
        "arith.subi" | "index.sub" => wrapping(|_, x| x[0].wrapping_sub(x[1])),
        "arith.muli" | "index.mul" => wrapping(|_, x| x[0].wrapping_mul(x[1])),
        "arith.andi" | "index.and" => single(|x| x[0] & x[1]),
        "arith.ori" | "index.or" => single(|x| x[0] | x[1]),
        "arith.xori" | "index.xor" => single(|x| x[0] ^ x[1]),
        "arith.maxui" | "index.maxu" | "spirv.GL.UMax" | "spirv.CL.u_max" => single(|x| x[0].max(x[1])),
        "arith.minui" | "index.minu" | "spirv.GL.UMin" | "spirv.CL.u_min" => single(|x| x[0].min(x[1])),
        "arith.maxsi" | "index.maxs" | "spirv.GL.SMax" | "spirv.CL.s_max" => signed(i128::max),
        "arith.minsi" | "index.mins" | "spirv.GL.SMin" | "spirv.CL.s_min" => signed(i128::min),
        "spirv.GL.UClamp" => single(|x| x[0].max(x[1]).min(x[2])),
        "spirv.GL.SClamp" => wrapping(|w, x| w.signed(x[0]).max(w.signed(x[1])).min(w.signed(x[2])) as u128),
        "math.absi" | "spirv.GL.SAbs" | "spirv.CL.s_abs" => signed(|a, _| a.wrapping_abs()),
        "spirv.GL.SSign" => signed(|a, _| a.signum()),
        "math.ctlz" => wrapping(|w, x| w.leading_zeros(x[0]).into()),
        "math.cttz" => wrapping(|w, x| x[0].trailing_zeros().min(w.0).into()),
        "math.ctpop" => wrapping(|_, x| x[0].count_ones().into()),
        "spirv.GL.FindUMsb" => wrapping(|w, x| w.highest_bit(x[0])),
        "spirv.GL.FindSMsb" => wrapping(|w, x| w.highest_bit(x[0].min(w.wrap(!x[0])))),
        "spirv.GL.FindILsb" => wrapping(|w, x| w.highest_bit(x[0] & x[0].wrapping_neg())),
        "arith.extui" | "arith.trunci" | "arith.index_castui" | "index.castu" => wrapping(|_, x| x[0]),
        "arith.extsi" | "arith.index_cast" | "index.casts" => wrapping(|w, x| w.signed(x[0]) as u128),
        "arith.shli" | "index.shl" => shift(width, |_, bits, by| bits.unbounded_shl(by)),
        "arith.shrui" | "index.shru" => shift(width, |_, bits, by| bits.unbounded_shr(by)),
        "arith.shrsi" | "index.shrs" => shift(width, |w, bits, by| w.signed(bits).unbounded_shr(by) as u128),
        "arith.cmpi" | "index.cmp" => comparison(width, signature.keyword?)?,
        "math.ipowi" => fallible(move |x| power(width, x[0], x[1])),
        name => division(name, width).or_else(|| extended(name, width))?,
    })
}

fn shift(width: Width, rule: fn(Width, u128, u32) -> u128) -> Rule {
    fallible(move |x| {
        let shifted = width.wrap(rule(width, x[0], x[1].min(128) as u32));
        if x[1] < width.0.into() { Ok(shifted) } else { Err(Fault::Poison(shifted)) }
    })
}

fn comparison(width: Width, predicate: &str) -> Option<Rule> {
    let is_signed = predicate.starts_with('s');
    let holds = relation(predicate.trim_start_matches(['s', 'u']))?;
    Some(single(move |x| {
        holds(if is_signed { width.signed(x[0]).cmp(&width.signed(x[1])) } else { x[0].cmp(&x[1]) }).into()
    }))
}

pub(super) fn relation(name: &str) -> Option<fn(Ordering) -> bool> {
    Some(match name {
        "eq" => Ordering::is_eq,
        "ne" => Ordering::is_ne,
        "lt" => Ordering::is_lt,
        "le" => Ordering::is_le,
        "gt" => Ordering::is_gt,
        "ge" => Ordering::is_ge,
        _ => return None,
    })
}

fn division(name: &str, width: Width) -> Option<Rule> {
    let unsigned = |rule: fn(u128, u128) -> u128| {
        fallible(move |x| if x[1] == 0 { Err(Fault::DivisionByZero) } else { Ok(rule(x[0], x[1])) })
    };
    let quotient = |rule: fn(i128, i128) -> i128| {
        fallible(move |x| match (width.signed(x[0]), width.signed(x[1])) {
            (_, 0) => Err(Fault::DivisionByZero),
            (_, -1) if x[0] == 1 << (width.0 - 1) => Err(Fault::DivisionOverflow),
            (a, b) => Ok(width.wrap(rule(a, b) as u128)),
        })
    };
    Some(match name {
        "arith.divui" | "index.divu" => unsigned(|a, b| a / b),
        "arith.ceildivui" | "index.ceildivu" => unsigned(u128::div_ceil),
        "arith.remui" | "index.remu" => unsigned(|a, b| a % b),
        "arith.divsi" | "index.divs" => quotient(|a, b| a / b),
        "arith.ceildivsi" | "index.ceildivs" => quotient(|a, b| a / b + i128::from(a % b != 0 && (a < 0) == (b < 0))),
        "arith.floordivsi" | "index.floordivs" => quotient(|a, b| a / b - i128::from(a % b != 0 && (a < 0) != (b < 0))),
        "arith.remsi" | "index.rems" => fallible(move |x| match width.signed(x[1]) {
            0 => Err(Fault::DivisionByZero),
            divisor => Ok(width.wrap(width.signed(x[0]).wrapping_rem(divisor) as u128)),
        }),
        _ => return None,
    })
}

/// The ops that give the low and the high half of a result.
fn extended(name: &str, width: Width) -> Option<Rule> {
    let whole: fn(Width, &[u128]) -> u128 = match name {
        _ if width.0 > 64 => return None,
        "arith.addui_extended" => |_, x| x[0] + x[1],
        "arith.mului_extended" => |_, x| x[0] * x[1],
        "arith.mulsi_extended" => |w, x| (w.signed(x[0]) * w.signed(x[1])) as u128,
        _ => return None,
    };
    Some(Box::new(move |x| {
        let whole = whole(width, x);
        Ok([width.wrap(whole), width.wrap(whole >> width.0)])
    }))
}

/// A negative exponent gives the truncated reciprocal.
fn power(width: Width, base: u128, exponent: u128) -> Result<u128, Fault> {
    match (width.signed(base), width.signed(exponent) < 0) {
        (0, true) => Err(Fault::DivisionByZero),
        (2.. | ..=-2, true) => Ok(0),
        _ => Ok(width.wrap((0..width.0).rev().fold(1u128, |power, bit| {
            power.wrapping_mul(power).wrapping_mul(if exponent >> bit & 1 == 1 { base } else { 1 })
        }))),
    }
}
