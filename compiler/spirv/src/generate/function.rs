//! Entry points, exported functions, and calls.

use rilm_dialects::shared::function::signature;
use rilm_ir::{Code, Op, Result, Type};
use rilm_passes::gpu::{Kernel, Parameter};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{
    Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl, LinkageType, Op as Opcode, StorageClass,
    Word,
};

use super::memory::Buffer;
use super::number::{Kind, Number, Scalar};
use super::{Api, Generator};
use crate::assembly::{ids, literal};

fn mentions(function: Op<'_>, wanted: impl Fn(Type) -> bool) -> bool {
    let (inputs, results) = signature(function).unwrap_or_default();
    inputs.iter().chain(results).any(|ty| wanted(ty.element()))
}

impl<'m> Generator<'m> {
    pub(super) fn kernel(&mut self, kernel: &Kernel<'m>, exact_floats: &[u32]) -> Result {
        self.begin(kernel.op, kernel.index_bits, false);
        if let Some(env) = self.out.env.as_mut().filter(|_| self.api == Api::OpenCl) {
            // Its addresses are 64 bits wide.
            env.offers.capabilities.push("Int64");
        }
        let id = self.out.id();
        self.out.name(id, kernel.name);
        for &array in &kernel.shared {
            let buffer = self.shared_array(array.ty())?;
            self.buffers.insert(array.id(), buffer);
        }
        let words = if self.api == Api::Vulkan { self.begin_shader(id, kernel) } else { self.begin_kernel(id, kernel) };
        for &(value, parameter) in &kernel.parameters {
            if let Parameter::Scalar { offset, bytes } = parameter {
                let number = self.unpack(&words[offset as usize / 4..], self.kind(value.ty())?, bytes);
                self.values.insert(value.id(), number);
            }
        }
        self.block(kernel.op.body(), &[])?;
        self.out.emit(Opcode::Return, Vec::new());
        self.out.end_function();
        let model = if self.api == Api::Vulkan { ExecutionModel::GLCompute } else { ExecutionModel::Kernel };
        let operands =
            [vec![model.into(), Operand::IdRef(id), kernel.name.into()], ids(&std::mem::take(&mut self.interface))];
        self.out.module.entry_points.push(Instruction::new(Opcode::EntryPoint, None, None, operands.concat()));
        self.execution_mode(id, ExecutionMode::LocalSize, &[kernel.threads, 1, 1]);
        match self.api {
            Api::Vulkan => self.keep_special_floats(id, kernel, exact_floats),
            Api::OpenCl => self.execution_mode(id, ExecutionMode::ContractionOff, &[]),
        }
        Ok(())
    }

    fn execution_mode(&mut self, function: Word, mode: ExecutionMode, values: &[u32]) {
        let operands = [Operand::IdRef(function), mode.into()].into_iter().chain(values.iter().copied().map(literal));
        self.out.module.execution_modes.push(Instruction::new(Opcode::ExecutionMode, None, None, operands.collect()));
    }

    /// Without this, Vulkan may assume that no float is infinite or NaN.
    fn keep_special_floats(&mut self, id: Word, kernel: &Kernel<'m>, exact_floats: &[u32]) {
        let is_offered = self.out.offers(Capability::SignedZeroInfNanPreserve);
        for width in [32, 64].into_iter().filter(|width| is_offered || exact_floats.contains(width)) {
            let has_width =
                |ty: Type| ty.element().is_float() && ty.element().width().map(|it| it.max(32)) == Some(width);
            if kernel.op.any(|op| op.results().types().any(has_width)) {
                self.out.declare(Capability::SignedZeroInfNanPreserve);
                self.out.use_extension("SPV_KHR_float_controls");
                self.execution_mode(id, ExecutionMode::SignedZeroInfNanPreserve, &[width]);
            }
        }
    }

    fn begin_body(&mut self, id: Word, result: Word, parameters: &[Word]) -> Vec<Word> {
        let (parameters, entry) =
            (self.out.begin_function(id, result, parameters, FunctionControl::NONE), self.out.id());
        self.out.begin_block(entry);
        parameters
    }

    /// Returns the words of the push constants.
    fn begin_shader(&mut self, id: Word, kernel: &Kernel<'m>) -> Vec<Number> {
        let (void, word, count) = (self.out.void(), self.ty(Kind::WORD), kernel.scalar_bytes() / 4);
        self.begin_body(id, void, &[]);
        for &(value, parameter) in &kernel.parameters {
            if let Parameter::Buffer { binding, is_written } = parameter {
                self.buffers.insert(value.id(), Buffer::Binding { binding, is_written });
            }
        }
        if count == 0 {
            return Vec::new();
        }
        let block = self.out.global(Opcode::TypeStruct, None, ids(&vec![word; count as usize]));
        self.out.decorate(block, Decoration::Block, &[]);
        let (variable, pointer) = (
            self.out.variable(StorageClass::PushConstant, block),
            self.out.pointer_type(StorageClass::PushConstant, word),
        );
        let read = |member: u32| {
            self.out.decorate_member(block, member, Decoration::Offset, &[literal(4 * member)]);
            let member = self.out.u32(member);
            let address = self.out.value(Opcode::AccessChain, pointer, ids(&[variable, member]));
            self.read(address, Kind::WORD)
        };
        (0..count).map(read).collect()
    }

    /// Returns the words of the scalar arguments.
    fn begin_kernel(&mut self, id: Word, kernel: &Kernel<'m>) -> Vec<Number> {
        let (void, word) = (self.out.void(), self.ty(Kind::WORD));
        let ty = |(_, parameter): &(_, Parameter)| match parameter {
            Parameter::Buffer { .. } => self.out.pointer_type(StorageClass::CrossWorkgroup, word),
            Parameter::Scalar { bytes, .. } => self.out.int_type(8 * bytes, false),
        };
        let (types, mut words): (Vec<_>, _) = (kernel.parameters.iter().map(ty).collect(), Vec::new());
        for (&(value, parameter), id) in kernel.parameters.iter().zip(self.begin_body(id, void, &types)) {
            let number = Number { id, kind: Kind::WORD };
            match parameter {
                Parameter::Buffer { .. } => _ = self.buffers.insert(value.id(), Buffer::Pointer(id)),
                Parameter::Scalar { bytes: 4, .. } => words.push(number),
                Parameter::Scalar { .. } => {
                    let pair = self.make(Opcode::Bitcast, Kind { lanes: 2, ..Kind::WORD }, &[number]);
                    words.extend(self.split(pair));
                }
            }
        }
        words
    }

    pub(super) fn export(&mut self, functions: &[Op<'m>]) -> Result {
        for &function in functions {
            let id = self.function_id(function);
            self.link(id, function, LinkageType::Export);
        }
        self.pending.reverse();
        while let Some(function) = self.pending.pop() {
            self.define(function)?;
        }
        Ok(())
    }

    fn function_id(&mut self, function: Op<'m>) -> Word {
        *self.functions.entry(function.id()).or_insert_with(|| {
            self.pending.push(function);
            self.out.id()
        })
    }

    fn link(&mut self, id: Word, function: Op<'m>, linkage: LinkageType) {
        self.out.declare(Capability::Linkage);
        self.out.decorate(
            id,
            Decoration::LinkageAttributes,
            &[function.symbol_name().unwrap_or_default().into(), linkage.into()],
        );
    }

    /// The type that callers see, which for a narrow number is not the one that it is held in.
    fn outer_type(&mut self, ty: Type) -> Result<Word> {
        let kind = self.kind(ty)?;
        let scalar = match kind.scalar {
            Scalar::Int(width @ (8 | 16)) => self.out.int_type(width, false),
            Scalar::Small(_) if ty.element() == Type::f16() => self.out.float_type(16),
            _ if kind == kind.container() => return Ok(self.ty(kind)),
            _ => return Err(self.unsupported(self.out.origin, Some(ty))),
        };
        Ok(self.out.vector_type(scalar, kind.lanes))
    }

    /// Converts between the outer type of a number and its container, whichever `to` is.
    fn convert(&mut self, id: Word, kind: Kind, to: Word) -> Word {
        let opcode = if kind.is_float() { Opcode::FConvert } else { Opcode::UConvert };
        if kind == kind.container() { id } else { self.out.value(opcode, to, ids(&[id])) }
    }

    fn take_in(&mut self, id: Word, ty: Type) -> Result<Number> {
        let kind = self.kind(ty)?;
        let container = self.ty(kind);
        Ok(Number { id: self.convert(id, kind, container), kind })
    }

    /// The ids and the types of the numbers, as callers see them.
    fn hand_out(&mut self, numbers: &[Number], types: &[Type]) -> Result<Vec<Word>> {
        let each = |(number, &ty): (&Number, &Type)| {
            self.outer_type(ty).map(|outer| self.convert(number.id, number.kind, outer))
        };
        numbers.iter().zip(types).map(each).collect()
    }

    /// Several results are a struct. Returns it with the type of each.
    fn result_type(&mut self, results: &[Type]) -> Result<(Word, Vec<Word>)> {
        let types: Vec<_> = results.iter().map(|&ty| self.outer_type(ty)).collect::<Result<_>>()?;
        let whole = match types[..] {
            [] => self.out.void(),
            [single] => single,
            _ => self.out.unique(Opcode::TypeStruct, None, ids(&types)),
        };
        Ok((whole, types))
    }

    fn define(&mut self, function: Op<'m>) -> Result {
        self.begin(function, rilm_passes::gpu::index_bits(function), mentions(function, |ty| ty == Type::f16()));
        let (id, (inputs, results)) = (self.function_id(function), signature(function).unwrap_or_default());
        self.out.name(id, function.symbol_name().unwrap_or_default());
        let parameters: Vec<_> = inputs.iter().map(|&ty| self.outer_type(ty)).collect::<Result<_>>()?;
        let (result, _) = self.result_type(results)?;
        if function.body().is_none() {
            self.link(id, function, LinkageType::Import);
            self.out.begin_function(id, result, &parameters, FunctionControl::NONE);
        } else {
            let parameters = self.begin_body(id, result, &parameters).into_iter().zip(inputs);
            let arguments: Vec<_> = parameters.map(|(id, &ty)| self.take_in(id, ty)).collect::<Result<_>>()?;
            let returned = self.block(function.body(), &arguments)?;
            match self.hand_out(&returned, results)?[..] {
                [] => self.out.emit(Opcode::Return, Vec::new()),
                [single] => self.out.emit(Opcode::ReturnValue, ids(&[single])),
                ref parts => {
                    let whole = self.out.value(Opcode::CompositeConstruct, result, ids(parts));
                    self.out.emit(Opcode::ReturnValue, ids(&[whole]));
                }
            }
        }
        self.out.end_function();
        Ok(())
    }

    pub(super) fn call(&mut self, op: Op<'m>) -> Result<Vec<Number>> {
        let callee =
            op.attr("callee").and_then(|name| op.lookup_symbol(name)).ok_or_else(|| self.unsupported(op, None))?;
        if self.recursive_calls.contains(&op.id()) {
            let message = format!("cannot lower a recursive call for target {}", self.api.name());
            return Err(op.plain_error(message).with_code(Code::Unsupported));
        }
        let (id, (inputs, results)) = (self.function_id(callee), signature(callee).unwrap_or_default());
        let arguments = self.hand_out(&self.get_all(op.operands())?, inputs)?;
        let (whole, types) = self.result_type(results)?;
        let returned = self.out.value(Opcode::FunctionCall, whole, ids(&[vec![id], arguments].concat()));
        let part = |(position, (&ty, outer)): (usize, (&Type, Word))| {
            let operands = vec![Operand::IdRef(returned), literal(position as u32)];
            let id =
                if results.len() == 1 { returned } else { self.out.value(Opcode::CompositeExtract, outer, operands) };
            self.take_in(id, ty)
        };
        results.iter().zip(types).enumerate().map(part).collect()
    }
}
