//! The integer ops of `spirv.GL` and `spirv.CL`.

use super::emit::Lanes;
use super::power;

pub(super) type Formula = for<'e> fn(&[Lanes<'e>]) -> Lanes<'e>;

pub(super) fn formula(name: &str) -> Option<Formula> {
    Some(match name {
        "math.ipowi" => |x| power::ipowi(x[0], x[1]),
        "spirv.GL.SAbs" | "spirv.CL.s_abs" => |x| x[0].apply("math.absi"),
        "spirv.GL.SMax" | "spirv.CL.s_max" => |x| x[0].with("arith.maxsi", x[1]),
        "spirv.GL.SMin" | "spirv.CL.s_min" => |x| x[0].with("arith.minsi", x[1]),
        "spirv.GL.UMax" | "spirv.CL.u_max" => |x| x[0].with("arith.maxui", x[1]),
        "spirv.GL.UMin" | "spirv.CL.u_min" => |x| x[0].with("arith.minui", x[1]),
        "spirv.GL.SClamp" => |x| x[0].with("arith.maxsi", x[1]).with("arith.minsi", x[2]),
        "spirv.GL.UClamp" => |x| x[0].with("arith.maxui", x[1]).with("arith.minui", x[2]),
        "spirv.GL.SSign" => |x| x[0].with("arith.maxsi", -1).with("arith.minsi", 1),
        "spirv.GL.FindUMsb" => |x| highest_bit(x[0]),
        "spirv.GL.FindSMsb" => |x| highest_bit(x[0] ^ (x[0] >> (x[0].width() - 1))),
        "spirv.GL.FindILsb" => |x| highest_bit(x[0] & -x[0]),
        _ => return None,
    })
}

/// -1 where no bit is set.
fn highest_bit(x: Lanes<'_>) -> Lanes<'_> {
    x.constant(x.width() - 1) - x.apply("math.ctlz")
}
