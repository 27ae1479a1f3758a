//! A SPIR-V module under construction, which keeps track of what its instructions need of a device.

use rilm_dialects::spirv::TargetEnv;
use rilm_ir::{Code, Op, Result};
use rspirv::binary::Assemble;
use rspirv::dr::{self, Instruction, Operand};
use rspirv::grammar::ext_inst_table;
use rspirv::spirv::{Capability, Decoration, FunctionControl, Op as Opcode, StorageClass, Word};
use rustc_hash::FxHashMap;

use crate::Binary;

pub(crate) const GLSL: &str = "GLSL.std.450";
pub(crate) const OPENCL: &str = "OpenCL.std";

/// An instruction's length in words has 16 bits.
pub(crate) const MOST_OPERANDS: usize = 65532;

pub(crate) fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}

pub(crate) fn literal(number: u32) -> Operand {
    Operand::LiteralBit32(number)
}

/// The number of an extended instruction, whatever the case of its name.
pub(crate) fn extended_opcode(set: &str, name: &str) -> Option<u32> {
    Some(ext_inst_table(set)?.iter().find(|it| it.opname.eq_ignore_ascii_case(name))?.opcode.into())
}

fn key(opcode: Opcode, ty: Option<Word>, operands: &[Operand]) -> Vec<Word> {
    let mut key = vec![opcode as Word, ty.unwrap_or(0)];
    operands.iter().for_each(|operand| operand.assemble_into(&mut key));
    key
}

pub(crate) struct Assembly<'m> {
    pub module: dr::Module,
    pub minor_version: u8,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<&'static str>,
    last_id: Word,
    /// Types and constants by their words, since the former may not be declared twice.
    unique: FxHashMap<Vec<Word>, Word>,
    /// The op that is being translated, and the environment around it.
    pub origin: Op<'m>,
    pub env: Option<TargetEnv>,
    /// What the environment lacks, with the op that needs it.
    shortfalls: Vec<(Op<'m>, String)>,
    pub function: dr::Function,
}

impl<'m> Assembly<'m> {
    pub(crate) fn new(origin: Op<'m>) -> Assembly<'m> {
        let (module, capabilities, extensions, unique, shortfalls, function) = Default::default();
        let env = TargetEnv::around(origin);
        Assembly {
            module,
            minor_version: 0,
            capabilities,
            extensions,
            last_id: 0,
            unique,
            origin,
            env,
            shortfalls,
            function,
        }
    }

    pub(crate) fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    pub(crate) fn offers(&self, capability: Capability) -> bool {
        self.env.as_ref().is_some_and(|env| env.offers.has_capability(&format!("{capability:?}")))
    }

    /// Declares a capability that says what kind of module this is, and that an environment need not list.
    pub(crate) fn declare(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }

    pub(crate) fn require(&mut self, capability: Capability) {
        self.require_any(&[capability]);
    }

    pub(crate) fn require_any(&mut self, choices: &[Capability]) {
        let Some(&first) = choices.first() else { return };
        let offered = choices.iter().copied().find(|&choice| self.offers(choice));
        if self.env.is_some() && offered.is_none() {
            let names: Vec<_> = choices.iter().map(|choice| format!("{choice:?}")).collect();
            self.shortfalls.push((self.origin, format!("the capability {}", names.join(" or "))));
        }
        if !choices.iter().any(|choice| self.capabilities.contains(choice)) {
            self.declare(offered.unwrap_or(first));
        }
    }

    pub(crate) fn require_version(&mut self, minor: u8) {
        self.minor_version = self.minor_version.max(minor);
        if self.env.as_ref().is_some_and(|env| env.offers.minor_version < minor) {
            self.shortfalls.push((self.origin, format!("version 1.{minor}")));
        }
    }

    pub(crate) fn use_extension(&mut self, name: &'static str) {
        if !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    /// A type or a constant, which is declared once.
    pub(crate) fn unique(&mut self, opcode: Opcode, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = key(opcode, ty, &operands);
        if let Some(&id) = self.unique.get(&key) {
            return id;
        }
        let id = self.global(opcode, ty, operands);
        self.unique.insert(key, id);
        id
    }

    /// A type whose id was given out before.
    pub(crate) fn define_unique(&mut self, id: Word, opcode: Opcode, operands: Vec<Operand>) {
        self.unique.insert(key(opcode, None, &operands), id);
        self.module.types_global_values.push(Instruction::new(opcode, None, Some(id), operands));
    }

    /// A type, constant or variable that is distinct from every other.
    pub(crate) fn global(&mut self, opcode: Opcode, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.module.types_global_values.push(Instruction::new(opcode, ty, Some(id), operands));
        id
    }

    pub(crate) fn void(&mut self) -> Word {
        self.unique(Opcode::TypeVoid, None, Vec::new())
    }

    pub(crate) fn bool_type(&mut self) -> Word {
        self.unique(Opcode::TypeBool, None, Vec::new())
    }

    pub(crate) fn int_type(&mut self, bits: u32, is_signed: bool) -> Word {
        match bits {
            8 => self.require(Capability::Int8),
            16 => self.require(Capability::Int16),
            64 => self.require(Capability::Int64),
            _ => {}
        }
        self.unique(Opcode::TypeInt, None, vec![literal(bits), literal(is_signed.into())])
    }

    pub(crate) fn float_type(&mut self, bits: u32) -> Word {
        match bits {
            16 => self.require(Capability::Float16),
            64 => self.require(Capability::Float64),
            _ => {}
        }
        self.unique(Opcode::TypeFloat, None, vec![literal(bits)])
    }

    /// The element itself, for one lane.
    pub(crate) fn vector_type(&mut self, element: Word, lanes: u32) -> Word {
        if lanes > 4 {
            self.require(Capability::Vector16);
        }
        if lanes == 1 {
            element
        } else {
            self.unique(Opcode::TypeVector, None, vec![Operand::IdRef(element), literal(lanes)])
        }
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.unique(Opcode::TypePointer, None, vec![class.into(), Operand::IdRef(pointee)])
    }

    pub(crate) fn variable(&mut self, class: StorageClass, pointee: Word) -> Word {
        let ty = self.pointer_type(class, pointee);
        self.global(Opcode::Variable, Some(ty), vec![class.into()])
    }

    /// A number of this type and width, from its bits.
    pub(crate) fn number(&mut self, ty: Word, width: u32, bits: u64) -> Word {
        let value = if width > 32 { Operand::LiteralBit64(bits) } else { literal(bits as u32) };
        self.unique(Opcode::Constant, Some(ty), vec![value])
    }

    pub(crate) fn u32(&mut self, value: u32) -> Word {
        let ty = self.int_type(32, false);
        self.number(ty, 32, value.into())
    }

    pub(crate) fn bool(&mut self, value: bool) -> Word {
        let ty = self.bool_type();
        self.unique(if value { Opcode::ConstantTrue } else { Opcode::ConstantFalse }, Some(ty), Vec::new())
    }

    pub(crate) fn decorate(&mut self, target: Word, decoration: Decoration, values: &[Operand]) {
        let operands = [&[Operand::IdRef(target), decoration.into()], values].concat();
        self.module.annotations.push(Instruction::new(Opcode::Decorate, None, None, operands));
    }

    pub(crate) fn decorate_member(&mut self, target: Word, member: u32, decoration: Decoration, values: &[Operand]) {
        let operands = [&[Operand::IdRef(target), literal(member), decoration.into()], values].concat();
        self.module.annotations.push(Instruction::new(Opcode::MemberDecorate, None, None, operands));
    }

    pub(crate) fn name(&mut self, target: Word, name: &str) {
        let operands = vec![Operand::IdRef(target), name.into()];
        self.module.debug_names.push(Instruction::new(Opcode::Name, None, None, operands));
    }

    /// The id of an extended instruction set.
    pub(crate) fn import(&mut self, set: &str) -> Word {
        let known = self.module.ext_inst_imports.iter().find(|it| it.operands[0].unwrap_literal_string() == set);
        known.and_then(|it| it.result_id).unwrap_or_else(|| {
            let id = self.id();
            self.module.ext_inst_imports.push(Instruction::new(
                Opcode::ExtInstImport,
                None,
                Some(id),
                vec![set.into()],
            ));
            id
        })
    }

    /// Returns the ids of the parameters.
    pub(crate) fn begin_function(
        &mut self,
        id: Word,
        result: Word,
        parameters: &[Word],
        control: FunctionControl,
    ) -> Vec<Word> {
        let ty = self.unique(Opcode::TypeFunction, None, ids(&[&[result], parameters].concat()));
        let operands = vec![control.into(), Operand::IdRef(ty)];
        self.function.def = Some(Instruction::new(Opcode::Function, Some(result), Some(id), operands));
        let parameter = |&ty: &Word| {
            let id = self.id();
            self.function.parameters.push(Instruction::new(Opcode::FunctionParameter, Some(ty), Some(id), Vec::new()));
            id
        };
        parameters.iter().map(parameter).collect()
    }

    pub(crate) fn end_function(&mut self) {
        let mut function = std::mem::take(&mut self.function);
        function.end = Some(Instruction::new(Opcode::FunctionEnd, None, None, Vec::new()));
        // Declarations come before definitions.
        let position = if function.blocks.is_empty() { 0 } else { self.module.functions.len() };
        self.module.functions.insert(position, function);
    }

    pub(crate) fn begin_block(&mut self, label: Word) {
        let label = Some(Instruction::new(Opcode::Label, None, Some(label), Vec::new()));
        self.function.blocks.push(dr::Block { label, instructions: Vec::new() });
    }

    /// The label of the open block.
    pub(crate) fn label(&self) -> Word {
        self.function.blocks.last().and_then(dr::Block::label_id).expect("a block is open")
    }

    pub(crate) fn push(&mut self, instruction: Instruction) {
        self.function.blocks.last_mut().expect("a block is open").instructions.push(instruction);
    }

    /// An instruction without a result.
    pub(crate) fn emit(&mut self, opcode: Opcode, operands: Vec<Operand>) {
        self.push(Instruction::new(opcode, None, None, operands));
    }

    pub(crate) fn value(&mut self, opcode: Opcode, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.push(Instruction::new(opcode, Some(ty), Some(id), operands));
        id
    }

    pub(crate) fn extended(&mut self, set: &str, opcode: u32, ty: Word, arguments: &[Word]) -> Word {
        let head = vec![Operand::IdRef(self.import(set)), Operand::LiteralExtInstInteger(opcode)];
        self.value(Opcode::ExtInst, ty, [head, ids(arguments)].concat())
    }

    /// Adds an edge to the phis that start the block `to`.
    pub(crate) fn feed_phis(&mut self, to: Word, from: Word, values: &[Word]) {
        let block = self.function.blocks.iter_mut().rfind(|block| block.label_id() == Some(to)).expect("it has begun");
        for (phi, &value) in block.instructions.iter_mut().zip(values) {
            phi.operands.extend(ids(&[value, from]));
        }
    }

    /// The error is at an op that computes, where one needs what is missing, rather than at a signature or a load.
    fn check_environment(&self) -> Result {
        let is_own = |op: Op<'_>| op.ancestors().all(|outer| outer.span() != op.span());
        let computes = |op: Op<'_>| !op.operands().is_empty() && !op.results().is_empty() && is_own(op);
        let Some((first, what)) = self.shortfalls.first() else { return Ok(()) };
        let better = self.shortfalls.iter().find(|(op, other)| other == what && computes(*op)).map(|(op, _)| op);
        let op = *better.filter(|_| !what.ends_with("Shader") && !what.ends_with("Kernel")).unwrap_or(first);
        let subject = match op.name() {
            "func.func" | "spirv.func" => "this function".to_owned(),
            name if is_own(op) && name != "gpu.func" => format!("'{name}'"),
            _ => "this kernel".to_owned(),
        };
        let error = op.plain_error(format!("{subject} needs {what}, which the spirv.target_env lacks"));
        let owner = std::iter::once(op).chain(op.ancestors()).find(|op| op.attr(TargetEnv::ATTR).is_some());
        let error =
            owner.into_iter().fold(error, |error, owner| error.with_note(owner.span(), "the environment is set here"));
        Err(error.with_code(Code::Capability))
    }

    pub(crate) fn finish(mut self) -> Result<Binary> {
        self.check_environment()?;
        let mut header = dr::ModuleHeader::new(self.last_id + 1);
        header.set_version(1, self.minor_version);
        self.module.header = Some(header);
        let declare = |opcode, operand: Operand| Instruction::new(opcode, None, None, vec![operand]);
        self.module.capabilities = self.capabilities.iter().map(|&it| declare(Opcode::Capability, it.into())).collect();
        self.module.extensions = self.extensions.iter().map(|&it| declare(Opcode::Extension, it.into())).collect();
        if self.module.all_inst_iter().any(|it| it.operands.len() > MOST_OPERANDS) {
            let message =
                format!("a constant or a type has more than the {MOST_OPERANDS} parts that an instruction holds");
            return Err(self.origin.plain_error(message).with_code(Code::Limit));
        }
        Ok(Binary { module: self.module })
    }
}
