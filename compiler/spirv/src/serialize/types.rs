//! Types.

use rilm_dialects::spirv::{Image, SpirvType, Struct};
use rilm_ir::{Attr, DYNAMIC, Result, Signedness, Type};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Dim, FPEncoding, ImageFormat, Op as Opcode, StorageClass, Word};

use super::Serializer;
use crate::assembly::{ids, literal};

pub(super) fn enum_number(attr: &Attr) -> u32 {
    attr.enum_value().unwrap_or(0) as u32
}

impl Serializer<'_> {
    pub(super) fn ty(&mut self, ty: Type) -> Result<Word> {
        // A builtin type is made again, so that each op that uses it is held to the environment.
        let Some(own) = SpirvType::of(ty) else { return self.builtin_type(ty) };
        if let Some(&id) = self.types.get(&ty) {
            return Ok(id);
        }
        let id = self.own_type(own)?;
        self.types.insert(ty, id);
        Ok(id)
    }

    fn builtin_type(&mut self, ty: Type) -> Result<Word> {
        Ok(match (ty.width(), ty.shape()) {
            _ if ty == Type::none() => self.out.void(),
            _ if ty == Type::bf16() => {
                self.out.require(Capability::BFloat16TypeKHR);
                self.out.use_extension("SPV_KHR_bfloat16");
                self.out.unique(Opcode::TypeFloat, None, vec![literal(16), FPEncoding::BFloat16KHR.into()])
            }
            (Some(1), _) => self.out.bool_type(),
            (Some(width @ (8 | 16 | 32 | 64)), _) if ty.is_int() => {
                self.out.int_type(width, ty.signedness() == Some(Signedness::Signed))
            }
            (Some(width @ (16 | 32 | 64)), _) => self.out.float_type(width),
            (None, &[lanes @ (2..=4 | 8 | 16)]) if ty.is_vector() => {
                let element = self.ty(ty.element())?;
                self.out.vector_type(element, lanes as u32)
            }
            _ => return Err(self.refusal(format_args!(" with type '{ty}'"))),
        })
    }

    fn own_type(&mut self, ty: SpirvType) -> Result<Word> {
        Ok(match ty {
            SpirvType::Array { element, count, stride } => {
                let parts = [self.ty(element)?, self.out.u32(count)];
                self.array(Opcode::TypeArray, &parts, stride)
            }
            SpirvType::RuntimeArray { element, stride } => {
                let element = self.ty(element)?;
                self.array(Opcode::TypeRuntimeArray, &[element], stride)
            }
            SpirvType::Pointer { pointee, class } => {
                self.pointer(pointee, self.case(Some(class), StorageClass::from_u32)?)?
            }
            SpirvType::Image(image) => self.image(image)?,
            SpirvType::SampledImage(image) => {
                let image = self.ty(image)?;
                self.out.unique(Opcode::TypeSampledImage, None, ids(&[image]))
            }
            SpirvType::Struct(it) => self.structure(&it)?,
            SpirvType::Matrix { column, columns } => {
                self.out.require_any(&[Capability::Matrix, Capability::Shader]);
                let column = self.ty(column)?;
                self.out.unique(Opcode::TypeMatrix, None, vec![Operand::IdRef(column), literal(columns)])
            }
            SpirvType::CooperativeMatrix { element, rows, columns, scope, usage } => {
                self.out.require(Capability::CooperativeMatrixKHR);
                let (element, numbers) = (self.ty(element)?, [enum_number(scope), rows, columns, enum_number(usage)]);
                let parts = [&[element], &numbers.map(|number| self.out.u32(number))[..]].concat();
                self.out.unique(Opcode::TypeCooperativeMatrixKHR, None, ids(&parts))
            }
            SpirvType::Tensor { element, shape } => self.tensor(element, shape)?,
        })
    }

    fn array(&mut self, opcode: Opcode, parts: &[Word], stride: Option<u32>) -> Word {
        let id = self.out.global(opcode, None, ids(parts));
        stride.into_iter().for_each(|stride| self.out.decorate(id, Decoration::ArrayStride, &[literal(stride)]));
        id
    }

    fn pointer(&mut self, pointee: Type, class: StorageClass) -> Result<Word> {
        self.checked(class);
        let Some(SpirvType::Struct(it)) = SpirvType::of(pointee) else {
            let pointee = self.ty(pointee)?;
            return Ok(self.out.pointer_type(class, pointee));
        };
        if let Some(name) = it.name.filter(|_| it.is_reference) {
            let id = self.out.id();
            let ahead =
                Instruction::new(Opcode::TypeForwardPointer, None, None, vec![Operand::IdRef(id), class.into()]);
            self.out.module.types_global_values.push(ahead);
            self.forward_pointers.push((name, class, id));
            return Ok(id);
        }
        let pointee = self.ty(pointee)?;
        let is_interface = matches!(
            class,
            StorageClass::StorageBuffer
                | StorageClass::Uniform
                | StorageClass::PushConstant
                | StorageClass::PhysicalStorageBuffer
        );
        if is_interface && !self.blocks.contains(&pointee) {
            self.blocks.push(pointee);
            self.out.decorate(pointee, Decoration::Block, &[]);
        }
        Ok(self.out.pointer_type(class, pointee))
    }

    fn structure(&mut self, it: &Struct) -> Result<Word> {
        if it.is_reference {
            return Err(self.refusal(": a struct holds itself other than through a pointer"));
        }
        let members: Vec<_> = it.members.iter().map(|member| self.ty(member.ty)).collect::<Result<_>>()?;
        let id = self.out.global(Opcode::TypeStruct, None, ids(&members));
        it.name.into_iter().for_each(|name| self.out.name(id, name));
        for (position, member) in (0..).zip(&it.members) {
            member
                .offset
                .into_iter()
                .for_each(|offset| self.out.decorate_member(id, position, Decoration::Offset, &[literal(offset)]));
            member.decorations.iter().try_for_each(|each| self.decorate(id, Some(position), each.kind, each.value))?;
        }
        for each in &it.decorations {
            self.decorate(id, None, each.kind, each.value)?;
            self.blocks.extend(matches!(each.kind.enum_keyword(), Some("Block" | "BufferBlock")).then_some(id));
        }
        for (_, class, pointer) in self.forward_pointers.extract_if(.., |(name, ..)| Some(*name) == it.name) {
            self.out.define_unique(pointer, Opcode::TypePointer, vec![class.into(), Operand::IdRef(id)]);
        }
        Ok(id)
    }

    fn image(&mut self, image: Image) -> Result<Word> {
        let mut operands =
            vec![Operand::IdRef(self.ty(image.element)?), self.case(Some(image.dim), Dim::from_u32)?.into()];
        operands
            .extend([image.depth, image.arrayed, image.sampling, image.sampler_use].map(|it| literal(enum_number(it))));
        operands.push(self.checked(self.case(Some(image.format), ImageFormat::from_u32)?));
        Ok(self.out.unique(Opcode::TypeImage, None, operands))
    }

    fn tensor(&mut self, element: Type, shape: Option<&[i64]>) -> Result<Word> {
        self.out.require(Capability::TensorsARM);
        let mut parts = vec![self.ty(element)?];
        parts.extend(shape.map(|shape| self.out.u32(shape.len() as u32)));
        if let Some(shape) = shape.filter(|shape| !shape.contains(&DYNAMIC)) {
            let (word, sizes): (_, Vec<_>) =
                (self.out.int_type(32, false), shape.iter().map(|&size| self.out.u32(size as u32)).collect());
            let array = self.out.unique(Opcode::TypeArray, None, ids(&[word, parts[1]]));
            parts.push(self.out.unique(Opcode::ConstantComposite, Some(array), ids(&sizes)));
        }
        Ok(self.out.unique(Opcode::TypeTensorARM, None, ids(&parts)))
    }
}
