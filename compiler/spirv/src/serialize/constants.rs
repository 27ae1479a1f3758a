//! Constants, and those that a pipeline can specialise.

use rilm_dialects::spirv::SpirvType;
use rilm_ir::{Attr, Dense, Op, Result, Signedness, Type};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Op as Opcode, Word};

use super::Serializer;
use crate::assembly::{MOST_OPERANDS, ids, literal};

/// A narrow signed integer fills its word with its sign.
fn number(value: &Attr, ty: Type) -> Option<Operand> {
    let bits =
        if ty.signedness() == Some(Signedness::Signed) { value.as_int()? as u64 } else { value.as_bits()? as u64 };
    Some(if ty.width()? > 32 { Operand::LiteralBit64(bits) } else { literal(bits as u32) })
}

impl<'m> Serializer<'m> {
    fn scalar(&mut self, value: &Attr, [yes, no, other]: [Opcode; 3]) -> Result<(Opcode, Word, Vec<Operand>)> {
        let ty = value.ty().ok_or_else(|| self.refusal(format_args!(" with the value {value}")))?;
        let (opcode, operands) = match ty.width() {
            Some(1) => (if value.as_bits() == Some(0) { no } else { yes }, Vec::new()),
            _ => (other, vec![number(value, ty).ok_or_else(|| self.refusal(format_args!(" with the value {value}")))?]),
        };
        Ok((opcode, self.ty(ty)?, operands))
    }

    pub(super) fn constant(&mut self, value: &Attr, ty: Type) -> Result<Word> {
        if let Some(dense) = value.as_dense() {
            return self.elements(dense, ty, &mut 0);
        }
        if let Some((items, part)) = value.as_array().zip(SpirvType::part(ty, 0)) {
            let parts: Vec<_> = items.iter().map(|item| self.constant(item, part)).collect::<Result<_>>()?;
            return self.composite(ty, &parts);
        }
        let (opcode, ty, operands) =
            self.scalar(value, [Opcode::ConstantTrue, Opcode::ConstantFalse, Opcode::Constant])?;
        Ok(self.out.unique(opcode, Some(ty), operands))
    }

    fn composite(&mut self, ty: Type, parts: &[Word]) -> Result<Word> {
        let ty = self.ty(ty)?;
        Ok(self.out.unique(Opcode::ConstantComposite, Some(ty), ids(parts)))
    }

    /// A constant of type `ty` from the elements that start at `next`.
    fn elements(&mut self, dense: &Dense, ty: Type, next: &mut usize) -> Result<Word> {
        let (count, part) = match SpirvType::of(ty) {
            Some(SpirvType::Array { element, count, .. }) => (count as usize, element),
            Some(SpirvType::CooperativeMatrix { element, .. }) => (1, element),
            Some(_) => return Err(self.refusal(format_args!(" with type '{ty}'"))),
            None if ty.is_vector() => (ty.element_count().unwrap_or(0) as usize, ty.element()),
            None => {
                *next += 1;
                return self.constant(&dense.get(*next - 1), ty);
            }
        };
        if dense.is_splat() && dense.bits(0) == 0 && count > 4 {
            let ty = self.ty(ty)?;
            return Ok(self.out.unique(Opcode::ConstantNull, Some(ty), Vec::new()));
        }
        if count > MOST_OPERANDS {
            return Err(self.refusal(format_args!(": an instruction holds at most {MOST_OPERANDS} elements")));
        }
        let parts = match dense.is_splat() {
            true => vec![self.elements(dense, part, &mut 0)?; count],
            false => (0..count).map(|_| self.elements(dense, part, next)).collect::<Result<_>>()?,
        };
        self.composite(ty, &parts)
    }

    pub(super) fn replicated(&mut self, value: &Attr, ty: Type) -> Result<Word> {
        self.out.require(Capability::ReplicatedCompositesEXT);
        let part = self.constant(value, value.ty().or(SpirvType::part(ty, 0)).unwrap_or(ty))?;
        let ty = self.ty(ty)?;
        Ok(self.out.unique(Opcode::ConstantCompositeReplicateEXT, Some(ty), ids(&[part])))
    }

    pub(super) fn specialization(&mut self, op: Op<'m>) -> Result<(Opcode, Word, Vec<Operand>)> {
        let (opcode, parts) = match (op.attr("default_value"), op.attr("constituents"), op.attr("constituent")) {
            (Some(value), ..) => {
                return self.scalar(value, [Opcode::SpecConstantTrue, Opcode::SpecConstantFalse, Opcode::SpecConstant]);
            }
            (_, Some(parts), _) => (Opcode::SpecConstantComposite, parts.as_array().unwrap_or_default()),
            (.., Some(part)) => (Opcode::SpecConstantCompositeReplicateEXT, std::slice::from_ref(part)),
            _ => return Err(self.refusal("")),
        };
        let parts: Vec<_> = parts.iter().map(|part| self.symbol(Some(part))).collect::<Result<_>>()?;
        Ok((opcode, self.ty(self.written_type(op, "type")?)?, ids(&parts)))
    }

    pub(super) fn specialized_operation(&mut self, op: Op<'m>) -> Result<Word> {
        let inner = op.children().next().ok_or_else(|| self.refusal(": it is empty"))?;
        let ((opcode, operands), ty) = (self.plain_instruction(inner)?, self.ty(op.result(0).ty())?);
        let operands = [vec![Operand::LiteralSpecConstantOpInteger(opcode)], operands].concat();
        Ok(self.out.global(Opcode::SpecConstantOp, Some(ty), operands))
    }
}
