//! The ops of the gpu dialect: where a thread is, and what it does together with others.

use rilm_ir::{Op, Result};
use rspirv::dr::Operand;
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, GroupOperation, MemorySemantics, Op as Opcode, Scope, StorageClass,
};

use super::number::{Kind, Number, Scalar};
use super::{Api, Generator};
use crate::assembly::ids;

impl<'m> Generator<'m> {
    pub(super) fn group(&mut self, op: Op<'m>) -> Result<Option<Number>> {
        let axis = op.attr("dimension").and_then(|it| it.enum_value()).map(|axis| axis as u32);
        let builtin = match op.name() {
            "gpu.thread_id" => BuiltIn::LocalInvocationId,
            "gpu.block_id" => BuiltIn::WorkgroupId,
            "gpu.grid_dim" => BuiltIn::NumWorkgroups,
            "gpu.lane_id" => BuiltIn::SubgroupLocalInvocationId,
            "gpu.subgroup_id" => BuiltIn::SubgroupId,
            "gpu.num_subgroups" => BuiltIn::NumSubgroups,
            "gpu.subgroup_reduce" => return self.reduce_subgroup(op).map(Some),
            "gpu.barrier" => {
                let scope = self.out.u32(Scope::Workgroup as u32);
                let order = self.out.u32((MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY).bits());
                self.out.emit(Opcode::ControlBarrier, ids(&[scope, scope, order]));
                return Ok(None);
            }
            _ => return Err(self.unsupported(op, None)),
        };
        let width = if self.api == Api::OpenCl { 64 } else { 32 };
        let whole =
            self.builtin(builtin, Kind { scalar: Scalar::Int(width), lanes: if axis.is_some() { 3 } else { 1 } });
        let part = self.lane(whole, axis.unwrap_or(0));
        Ok(Some(self.resized(part, self.kind(op.result(0).ty())?, false)))
    }

    fn builtin(&mut self, builtin: BuiltIn, kind: Kind) -> Number {
        let ty = self.ty(kind);
        let variable = *self.builtins.entry(builtin).or_insert_with(|| {
            let variable = self.out.variable(StorageClass::Input, ty);
            self.out.decorate(variable, Decoration::BuiltIn, &[builtin.into()]);
            variable
        });
        if !self.interface.contains(&variable) {
            self.interface.push(variable);
        }
        Number { id: self.out.value(Opcode::Load, ty, ids(&[variable])), kind }
    }

    fn reduce_subgroup(&mut self, op: Op<'m>) -> Result<Number> {
        let x = self.get(op.operand(0))?;
        let opcode = match (op.enum_attr("op").unwrap_or_default(), x.kind.is_float()) {
            ("add", true) => Opcode::GroupNonUniformFAdd,
            ("mul", true) => Opcode::GroupNonUniformFMul,
            ("add", false) => Opcode::GroupNonUniformIAdd,
            ("mul", false) => Opcode::GroupNonUniformIMul,
            ("minnumf", _) => Opcode::GroupNonUniformFMin,
            ("maxnumf", _) => Opcode::GroupNonUniformFMax,
            ("minsi", _) => Opcode::GroupNonUniformSMin,
            ("maxsi", _) => Opcode::GroupNonUniformSMax,
            ("minui", _) => Opcode::GroupNonUniformUMin,
            ("maxui", _) => Opcode::GroupNonUniformUMax,
            ("and", _) => Opcode::GroupNonUniformBitwiseAnd,
            ("or", _) => Opcode::GroupNonUniformBitwiseOr,
            ("xor", _) => Opcode::GroupNonUniformBitwiseXor,
            _ => return Err(self.unsupported(op, None)),
        };
        self.out.require_version(3);
        self.out.require(Capability::GroupNonUniformArithmetic);
        let (ty, scope) = (self.ty(x.kind), self.out.u32(Scope::Subgroup as u32));
        let operands = vec![Operand::IdScope(scope), GroupOperation::Reduce.into(), Operand::IdRef(x.id)];
        Ok(Number { id: self.out.value(opcode, ty, operands), ..x })
    }
}
