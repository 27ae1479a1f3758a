//! `--convert-math-to-spirv`, whose output is MLIR's. It favours short code over accuracy, so kernels do not use it.

mod recipes;

use rilm_dialects::spirv::{Requirements, TargetEnv};
use rilm_ir::{Builder, InsertPoint, Module, Op, OpId, Result, Type, ValueId, ValueMap};

use crate::rewrite::find_ops;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// `GLSL.std.450`, for shaders.
    Gl,
    /// `OpenCL.std`, for kernels.
    Cl,
}

impl InstructionSet {
    fn capability(self) -> &'static str {
        match self {
            InstructionSet::Gl => "Shader",
            InstructionSet::Cl => "Kernel",
        }
    }
}

/// Converts each math op that the root's `spirv.target_env` has instructions and types for, and leaves the others.
pub(crate) fn convert_math_to_spirv(module: &mut Module) -> Result {
    let offers = TargetEnv::around(module.root()).map_or_else(|| offering(vec!["Shader"]), |env| env.offers);
    let mut conversion = Conversion { offers, converted: ValueMap::default(), casts: Vec::new() };
    for op in find_ops(module, |op| op.def().dialect() == "math") {
        conversion.convert(module, op);
    }
    for cast in conversion.casts.into_iter().rev() {
        if module.op(cast).result(0).is_unused() {
            module.erase(cast);
        }
    }
    Ok(())
}

/// The instructions that the conversion makes of a valid math op, in order and without constants, on a device that
/// has every type. `None` where it leaves the op alone, or where the instruction does not take the op's type.
pub fn spirv_instructions(op: Op<'_>, set: InstructionSet) -> Option<Vec<&'static str>> {
    let mut scratch = Module::new(op.module().catalog());
    let (_, block) = scratch.create_body(&op.operands().types().collect::<Vec<_>>());
    let arguments = scratch.block(block).args().ids().to_vec();
    let mut map: ValueMap = op.operands().ids().iter().copied().zip(arguments).collect();
    let copy = scratch.copy_op(Some(op.module()), op.id(), &mut map);
    scratch.insert(InsertPoint::End(block), copy);
    let mut capabilities = vec![set.capability(), "Int8", "Int16", "Int64", "Float16", "Float64"];
    capabilities.extend((set == InstructionSet::Cl).then_some("Vector16"));
    let mut conversion =
        Conversion { offers: offering(capabilities), converted: ValueMap::default(), casts: Vec::new() };
    conversion.convert(&mut scratch, copy)?;
    let made = scratch.block(block).ops().filter(|op| op.def().dialect() == "spirv" && !op.is("spirv.Constant"));
    made.map(|op| rilm_ir::check::invariants(op).is_ok().then_some(op.name())).collect()
}

fn offering(capabilities: Vec<&'static str>) -> Requirements {
    Requirements { minor_version: 0, capabilities, extensions: Vec::new() }
}

struct Conversion {
    offers: Requirements,
    /// The value of a SPIR-V type that stands for each value of another.
    converted: ValueMap,
    casts: Vec<OpId>,
}

impl Conversion {
    fn has_scalar(&self, ty: Type) -> bool {
        let capability = match ty.width() {
            _ if ty == Type::bf16() => "BFloat16TypeKHR".to_owned(),
            Some(1) if ty.is_int() => return true,
            Some(32) => return ty.is_int() || ty == Type::f32(),
            Some(width @ (8 | 16 | 64)) if ty.is_int() => format!("Int{width}"),
            Some(width @ (16 | 64)) => format!("Float{width}"),
            _ => return false,
        };
        self.offers.has_capability(&capability)
    }

    fn has_type(&self, ty: Type) -> bool {
        let has_length = match ty.shape() {
            _ if !ty.is_shaped() => true,
            _ if !ty.is_vector() || ty.is_scalable() => false,
            [2..=4] => true,
            [8 | 16] => self.offers.has_capability("Vector16"),
            _ => false,
        };
        has_length && self.has_scalar(ty.element())
    }

    /// A narrow type that the device lacks becomes 32 bits wide, and a vector of one element its scalar.
    fn convert_type(&self, ty: Type) -> Option<Type> {
        let element = match ty.element() {
            element if self.has_scalar(element) => element,
            element if element.is_index() || (element.is_int() && matches!(element.width()?, 2 | 4 | 8 | 16)) => {
                Type::i32()
            }
            element if element.is_float() && element.width()? == 16 => Type::f32(),
            _ => return None,
        };
        let is_single = ty.is_vector() && ty.shape() == [1] && !ty.is_scalable();
        Some(if is_single { element } else { ty.with_element(element) }).filter(|&ty| self.has_type(ty))
    }

    fn cast(&mut self, b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
        let cast = b.op("builtin.unrealized_conversion_cast").operand(value).results(&[ty]).insert();
        self.casts.push(cast);
        b.module.op(cast).result(0).id()
    }

    /// The cast stands right after the definition, where every user can share it.
    fn convert_operand(&mut self, module: &mut Module, user: OpId, value: ValueId) -> Option<ValueId> {
        let ty = self.convert_type(module.ty(value))?;
        if ty == module.ty(value) {
            return Some(value);
        }
        if !self.converted.contains_key(&value) {
            let view = module.value(value);
            let next = view.defining_op().map_or_else(|| view.block()?.first(), |op| op.next())?.id();
            let cast = self.cast(&mut Builder::new(module, InsertPoint::Before(next), user), value, ty);
            self.converted.insert(value, cast);
        }
        self.converted.get(&value).copied()
    }

    fn convert(&mut self, module: &mut Module, op: OpId) -> Option<()> {
        let (name, written) = (module.op(op).name(), module.op(op).results().first()?.ty());
        let ty = self.convert_type(written).filter(|&ty| ty == written || name != "math.round" || self.prefers_cl())?;
        let operands = module.op(op).operands().ids().to_vec();
        let operands: Vec<_> =
            operands.into_iter().map(|value| self.convert_operand(module, op, value)).collect::<Option<_>>()?;
        let sets = [InstructionSet::Cl, InstructionSet::Gl];
        let sets: Vec<_> = sets.into_iter().filter(|set| self.offers.has_capability(set.capability())).collect();
        let first_new = module.op_capacity();
        let result = recipes::build(&mut Builder::before(module, op), name, &operands, ty, &sets)?;
        let made: Vec<_> = (first_new..module.op_capacity()).map(OpId::from_index).collect();
        if !made.iter().all(|&op| self.has_type(module.op(op).result(0).ty())) {
            made.into_iter().rev().for_each(|op| module.erase(op));
            return None;
        }
        let back = if ty == written { result } else { self.cast(&mut Builder::before(module, op), result, written) };
        self.converted.insert(back, result);
        module.replace_op(op, &[back]);
        Some(())
    }

    fn prefers_cl(&self) -> bool {
        self.offers.has_capability(InstructionSet::Cl.capability())
    }
}
