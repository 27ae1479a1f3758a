//! The instructions of `GLSL.std.450` and `OpenCL.std`.

use rilm_ir::{Op, Type};
use rspirv::spirv::Word;

use super::number::{Kind, Number};
use super::{Api, Generator};
use crate::assembly::extended_opcode;

/// The name in the API's set of a float op of math or arith.
fn instruction_name(name: &str, api: Api) -> &str {
    match (name, api) {
        ("powf", _) => "pow",
        ("remf", _) => "fmod",
        ("rsqrt", Api::Vulkan) => "InverseSqrt",
        ("roundeven", Api::OpenCl) => "rint",
        // GL's leaves the direction of a tie open.
        ("round", Api::Vulkan) => "",
        _ => name,
    }
}

/// Whether the op is best left to one instruction: a GL or CL op that was written for this API, or on OpenCL, whose
/// functions are accurate, a math op.
pub fn has_instruction(op: Op<'_>, api: Api) -> bool {
    let is_whole = |ty: Type| (ty.is_vector() || ty.is_scalar()) && matches!(ty.element().width(), Some(32 | 64));
    let name = match (op.name().split_once('.'), api) {
        (Some(("spirv", name)), Api::Vulkan) => name.strip_prefix("GL."),
        (Some(("spirv", name)), Api::OpenCl) => name.strip_prefix("CL."),
        (Some(("arith", "remf")), Api::OpenCl) => Some("fmod"),
        (Some(("math", name)), Api::OpenCl) if op.results().types().all(|ty| ty.element().is_float()) => {
            Some(instruction_name(name, api)).filter(|_| op.results().len() == 1)
        }
        _ => None,
    };
    name.is_some_and(|name| extended_opcode(api.instruction_set(), name).is_some())
        && op.operands().types().chain(op.results().types()).all(is_whole)
}

impl Generator<'_> {
    pub(super) fn instruction(&mut self, name: &str, kind: Kind, operands: &[Number]) -> Option<Number> {
        let (set, ty) = (self.api.instruction_set(), self.ty(kind));
        let arguments: Vec<Word> = operands.iter().map(|it| it.id).collect();
        Some(Number { id: self.out.extended(set, extended_opcode(set, name)?, ty, &arguments), kind })
    }

    pub(super) fn math_instruction(&mut self, name: &str, kind: Kind, operands: &[Number]) -> Option<Number> {
        let takes_doubles = ["floor", "ceil", "trunc", "roundeven", "sqrt", "rsqrt", "fma"].contains(&name);
        (self.api == Api::OpenCl || kind.width() < 64 || takes_doubles).then_some(())?;
        self.instruction(instruction_name(name, self.api), kind, operands)
    }

    pub(super) fn written_instruction(&mut self, op: Op<'_>, operands: &[Number], kind: Kind) -> Option<Number> {
        let name = op.name().rsplit('.').next().filter(|_| has_instruction(op, self.api))?;
        self.instruction(name, kind, operands)
    }
}
