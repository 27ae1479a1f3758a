//! The ops that are one instruction. SPIR-V's grammar says which of an op's operands and attributes comes next.

use std::collections::VecDeque;

use rilm_ir::{Attr, Op, Result};
use rspirv::dr::{Instruction, Operand};
use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use rspirv::spirv::{
    CooperativeMatrixOperands, GroupOperation, ImageOperands, MemoryAccess, Op as Opcode, PackedVectorFormat,
    StorageClass, Word,
};

use super::Serializer;
use super::types::enum_number;
use crate::assembly::{GLSL, OPENCL, extended_opcode, ids, literal};

impl<'m> Serializer<'m> {
    pub(super) fn op(&mut self, op: Op<'m>) -> Result {
        self.out.origin = op;
        let result_type = op.results().first().map(|result| result.ty());
        let id = match (op.name().strip_prefix("spirv.").unwrap_or_default(), result_type, op.attr("value")) {
            ("mlir.selection" | "mlir.loop", ..) => return self.construct(op),
            ("mlir.addressof", ..) => self.symbol(op.attr("variable"))?,
            ("mlir.referenceof", ..) => self.symbol(op.attr("spec_const"))?,
            ("Constant", Some(ty), Some(value)) => self.constant(value, ty)?,
            ("EXT.ConstantCompositeReplicate", Some(ty), Some(value)) => self.replicated(value, ty)?,
            ("SpecConstantOperation", ..) => self.specialized_operation(op)?,
            ("Undef", Some(ty), _) => {
                let ty = self.ty(ty)?;
                self.out.unique(Opcode::Undef, Some(ty), Vec::new())
            }
            (name, ..) => {
                let id = self.executed(op, name)?;
                id.map(|id| self.decorate_from_attrs(id, op)).transpose()?;
                let Some(id) = id else { return Ok(()) };
                id
            }
        };
        self.values.extend(op.results().ids().first().map(|&result| (result, id)));
        Ok(())
    }

    /// An instruction in a function, and its result.
    fn executed(&mut self, op: Op<'m>, name: &str) -> Result<Option<Word>> {
        let ty = op.results().first().map(|result| self.ty(result.ty())).transpose()?;
        Ok(Some(match (name.split_once('.').unwrap_or(("", name)), ty) {
            (("", "FunctionCall"), _) => self.call(op)?,
            (("", "Variable"), Some(ty)) => {
                let (id, operands) =
                    (self.out.id(), [vec![StorageClass::Function.into()], ids(&self.get_all(op.operands())?)]);
                self.variables.push(Instruction::new(Opcode::Variable, Some(ty), Some(id), operands.concat()));
                id
            }
            ((prefix @ ("GL" | "CL"), name), Some(ty)) => {
                let set = if prefix == "GL" { GLSL } else { OPENCL };
                let (opcode, arguments) =
                    (extended_opcode(set, name).ok_or_else(|| self.refusal(""))?, self.get_all(op.operands())?);
                self.out.extended(set, opcode, ty, &arguments)
            }
            _ => {
                let (opcode, operands) = self.plain_instruction(op)?;
                let Some(ty) = ty else {
                    self.out.emit(opcode, operands);
                    return Ok(None);
                };
                self.out.value(opcode, ty, operands)
            }
        }))
    }

    pub(super) fn plain_instruction(&mut self, op: Op<'m>) -> Result<(Opcode, Vec<Operand>)> {
        let name = op.name().strip_prefix("spirv.").unwrap_or_default();
        let name = name.split_once('.').map_or_else(|| name.to_owned(), |(vendor, rest)| format!("{rest}{vendor}"));
        let grammar = INSTRUCTION_TABLE.iter().find(|it| it.opname == name).ok_or_else(|| self.refusal(""))?;
        self.out.require_any(grammar.capabilities);
        match grammar.extensions.first() {
            Some(extension) => self.out.use_extension(extension),
            None if name.starts_with("GroupNonUniform") => self.out.require_version(3),
            None => {}
        }
        let (mut values, mut attrs) = (VecDeque::from(self.get_all(op.operands())?), VecDeque::new());
        for (name, attr) in op.def().spec.attributes.iter().map(|spec| (spec.name, op.attr(spec.name))) {
            match (name, attr) {
                ("matrix_layout", Some(layout)) => values.insert(values.len() - 1, self.out.u32(enum_number(layout))),
                ("cooperative_matrix_type", _) => values.push_back(self.ty(self.written_type(op, name)?)?),
                _ => attrs.push_back(attr),
            }
        }
        let mut operands = Vec::new();
        for wanted in grammar.operands {
            match wanted.kind {
                OperandKind::IdResult | OperandKind::IdResultType => {}
                OperandKind::IdRef if wanted.quantifier == OperandQuantifier::ZeroOrMore => {
                    operands.extend(values.drain(..).map(Operand::IdRef))
                }
                OperandKind::IdRef => operands.extend(values.pop_front().map(Operand::IdRef)),
                OperandKind::StorageClass => operands.push(self.storage_class(op.result(0).ty())?),
                OperandKind::MemoryAccess => operands.extend(memory_access(&mut attrs)),
                kind => operands.extend(
                    attrs
                        .pop_front()
                        .flatten()
                        .map(|attr| self.immediate(kind, attr))
                        .transpose()?
                        .into_iter()
                        .flatten(),
                ),
            }
        }
        operands.extend(values.into_iter().map(Operand::IdRef));
        Ok((grammar.opcode, operands))
    }

    fn immediate(&mut self, kind: OperandKind, attr: &Attr) -> Result<Vec<Operand>> {
        let operand: Operand = match kind {
            OperandKind::IdScope | OperandKind::IdMemorySemantics => Operand::IdRef(self.out.u32(enum_number(attr))),
            OperandKind::LiteralInteger => {
                return Ok(attr.to_ints().into_iter().flatten().map(|it| literal(it as u32)).collect());
            }
            OperandKind::GroupOperation => self.case(Some(attr), GroupOperation::from_u32)?.into(),
            OperandKind::ImageOperands => self.case(Some(attr), ImageOperands::from_bits)?.into(),
            OperandKind::PackedVectorFormat => self.case(Some(attr), PackedVectorFormat::from_u32)?.into(),
            OperandKind::CooperativeMatrixOperands => {
                self.case(Some(attr), CooperativeMatrixOperands::from_bits)?.into()
            }
            _ => return Err(self.refusal("")),
        };
        Ok(vec![operand])
    }
}

/// Takes a memory access and its alignment. One that is left out is spelled where a later one needs it to be.
fn memory_access(attrs: &mut VecDeque<Option<&Attr>>) -> Vec<Operand> {
    let (access, alignment) = (attrs.pop_front().flatten(), attrs.pop_front().flatten());
    let bits = access.map(enum_number).or_else(|| attrs.iter().any(Option::is_some).then_some(0));
    let access = bits.map(|bits| MemoryAccess::from_bits_retain(bits).into());
    access.into_iter().chain(alignment.map(|it| literal(enum_number(it)))).collect()
}
