//! A written `spirv.module`, as it stands.

mod constants;
mod control;
mod decorations;
mod instructions;
mod types;

use rilm_dialects::spirv::{Requirements, SpirvType};
use rilm_ir::{Attr, BlockId, Error, Op, OpId, Result, Type, Value, ValueId};
use rilm_passes::rewrite::unsupported;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{
    AddressingModel, Capability, ExecutionMode, ExecutionModel, FunctionControl, MemoryModel, Op as Opcode,
    StorageClass, Word,
};
use rustc_hash::FxHashMap;

use crate::Binary;
use crate::assembly::{Assembly, ids, literal};

struct Serializer<'m> {
    out: Assembly<'m>,
    types: FxHashMap<Type, Word>,
    /// Pointers that were declared ahead, to the struct with this name.
    forward_pointers: Vec<(&'static str, StorageClass, Word)>,
    /// The structs that are marked as blocks.
    blocks: Vec<Word>,
    symbols: FxHashMap<OpId, Word>,
    values: FxHashMap<ValueId, Word>,
    labels: FxHashMap<BlockId, Word>,
    /// Of the function in hand: each branch with what it passes, and its variables.
    edges: Vec<(Word, Word, Vec<Word>)>,
    variables: Vec<Instruction>,
}

/// Without a `vce_triple`, the module declares what its instructions need.
pub fn serialize(module: Op<'_>) -> Result<Binary> {
    let (types, forward_pointers, blocks, symbols, values, labels, edges, variables) = Default::default();
    let mut serializer = Serializer {
        out: Assembly::new(module),
        types,
        forward_pointers,
        blocks,
        symbols,
        values,
        labels,
        edges,
        variables,
    };
    serializer.module(module)?;
    let mut out = serializer.out;
    if let Some((attr, triple)) =
        module.attr("vce_triple").and_then(|attr| Some((attr.instance()?, Requirements::of(attr)?)))
    {
        let listed = attr.params[1].as_array().unwrap_or_default();
        out.capabilities = listed.iter().filter_map(|it| Capability::from_u32(it.enum_value()? as u32)).collect();
        (out.minor_version, out.extensions) = (triple.minor_version, triple.extensions);
    } else if out.module.entry_points.is_empty() {
        out.declare(Capability::Linkage);
    }
    out.finish()
}

impl<'m> Serializer<'m> {
    fn refusal(&self, what: impl std::fmt::Display) -> Error {
        unsupported(self.out.origin, format_args!("to SPIR-V{what}"))
    }

    /// An enum attribute as rspirv's type for it.
    fn case<T>(&self, attr: Option<&Attr>, from: fn(u32) -> Option<T>) -> Result<T> {
        attr.and_then(|attr| from(attr.enum_value()? as u32))
            .ok_or_else(|| self.refusal(": it has an unknown enum case"))
    }

    /// Notes what an enumerant needs of a device.
    fn checked(&mut self, operand: impl Into<Operand>) -> Operand {
        let operand = operand.into();
        self.out.require_any(&operand.required_capabilities());
        if matches!(operand, Operand::StorageClass(StorageClass::StorageBuffer)) {
            self.out.use_extension("SPV_KHR_storage_buffer_storage_class");
        }
        operand
    }

    fn get(&self, value: Value<'_>) -> Result<Word> {
        self.values
            .get(&value.id())
            .copied()
            .ok_or_else(|| self.refusal(": an operand is defined where it is never reached"))
    }

    fn get_all(&self, values: rilm_ir::Values<'_>) -> Result<Vec<Word>> {
        values.iter().map(|value| self.get(value)).collect()
    }

    /// The id of what a symbol names. A function may be defined later; anything else is declared now, if it has not been.
    fn symbol(&mut self, name: Option<&Attr>) -> Result<Word> {
        let op = name
            .and_then(|name| self.out.origin.lookup_symbol(name))
            .ok_or_else(|| self.refusal(": a symbol is missing"))?;
        self.declare(op)
    }

    fn declare(&mut self, op: Op<'m>) -> Result<Word> {
        if let Some(&id) = self.symbols.get(&op.id()) {
            return Ok(id);
        }
        let (id, user) = (self.out.id(), std::mem::replace(&mut self.out.origin, op));
        self.symbols.insert(op.id(), id);
        self.out.name(id, op.symbol_name().unwrap_or_default());
        let declaration = match op.name() {
            "spirv.func" => None,
            "spirv.GlobalVariable" => Some(self.global_variable(op)?),
            _ => Some(self.specialization(op)?),
        };
        let made = declaration.map(|(opcode, ty, operands)| Instruction::new(opcode, Some(ty), Some(id), operands));
        self.out.module.types_global_values.extend(made);
        self.decorate_from_attrs(id, op)?;
        self.out.origin = user;
        Ok(id)
    }

    fn written_type(&self, op: Op<'_>, name: &str) -> Result<Type> {
        op.attr(name).and_then(Attr::as_type).ok_or_else(|| self.refusal(": it has no type"))
    }

    fn storage_class(&mut self, pointer: Type) -> Result<Operand> {
        let class =
            if let Some(SpirvType::Pointer { class, .. }) = SpirvType::of(pointer) { Some(class) } else { None };
        Ok(self.checked(self.case(class, StorageClass::from_u32)?))
    }

    fn global_variable(&mut self, op: Op<'m>) -> Result<(Opcode, Word, Vec<Operand>)> {
        let ty = self.written_type(op, "type")?;
        let mut operands = vec![self.storage_class(ty)?];
        if let Some(initializer) = op.attr("initializer") {
            operands.push(Operand::IdRef(self.symbol(Some(initializer))?));
        }
        Ok((Opcode::Variable, self.ty(ty)?, operands))
    }

    fn module(&mut self, module: Op<'m>) -> Result {
        let models = vec![
            self.checked(self.case(module.attr("addressing_model"), AddressingModel::from_u32)?),
            self.checked(self.case(module.attr("memory_model"), MemoryModel::from_u32)?),
        ];
        self.out.module.memory_model = Some(Instruction::new(Opcode::MemoryModel, None, None, models));
        for op in module.children() {
            self.out.origin = op;
            match op.name() {
                "spirv.func" => self.function(op)?,
                "spirv.EntryPoint" => self.entry_point(op)?,
                "spirv.ExecutionMode" => self.execution_mode(op)?,
                _ if op.attr("sym_name").is_some() => _ = self.declare(op)?,
                _ if op.name().contains("Constant") || op.is("spirv.Undef") => self.op(op)?,
                _ => return Err(self.refusal(" outside a function")),
            }
        }
        Ok(())
    }

    fn entry_point(&mut self, op: Op<'m>) -> Result {
        let model = self.checked(self.case(op.attr("execution_model"), ExecutionModel::from_u32)?);
        let name = op.attr("fn").and_then(Attr::as_symbol).unwrap_or_default();
        let mut operands = vec![model, Operand::IdRef(self.symbol(op.attr("fn"))?), name.into()];
        for variable in op.attr("interface").and_then(Attr::as_array).unwrap_or_default() {
            operands.push(Operand::IdRef(self.symbol(Some(variable))?));
        }
        self.out.module.entry_points.push(Instruction::new(Opcode::EntryPoint, None, None, operands));
        Ok(())
    }

    fn execution_mode(&mut self, op: Op<'m>) -> Result {
        let mode = self.checked(self.case(op.attr("execution_mode"), ExecutionMode::from_u32)?);
        let mut operands = vec![Operand::IdRef(self.symbol(op.attr("fn"))?), mode];
        operands.extend(op.ints_attr("values").into_iter().map(|value| literal(value as u32)));
        self.out.module.execution_modes.push(Instruction::new(Opcode::ExecutionMode, None, None, operands));
        Ok(())
    }

    fn result_type(&mut self, types: &[Type]) -> Result<Word> {
        types.first().map_or(Ok(None), |&ty| self.ty(ty).map(Some)).map(|ty| ty.unwrap_or_else(|| self.out.void()))
    }

    fn function(&mut self, op: Op<'m>) -> Result {
        let (id, (inputs, results)) =
            (self.declare(op)?, self.written_type(op, "function_type")?.signature().unwrap_or_default());
        let (result, control) =
            (self.result_type(results)?, self.case(op.attr("function_control"), FunctionControl::from_bits)?);
        let inputs: Vec<_> = inputs.iter().map(|&ty| self.ty(ty)).collect::<Result<_>>()?;
        let parameters = self.out.begin_function(id, result, &inputs, control);
        for (&parameter, attrs) in
            parameters.iter().zip(op.attr("arg_attrs").and_then(Attr::as_array).unwrap_or_default())
        {
            if let Some(decoration) = rilm_ir::find_attr(attrs.as_dict().unwrap_or_default(), "spirv.decoration") {
                self.decorate(parameter, None, decoration, None)?;
            }
        }
        self.values.extend(op.region(0).args().ids().iter().copied().zip(parameters));
        self.body(op.region(0))?;
        self.out.end_function();
        Ok(())
    }

    fn call(&mut self, op: Op<'m>) -> Result<Word> {
        let (callee, ty) =
            (self.symbol(op.attr("callee"))?, self.result_type(&op.results().types().collect::<Vec<_>>())?);
        let arguments = self.get_all(op.operands())?;
        Ok(self.out.value(Opcode::FunctionCall, ty, ids(&[vec![callee], arguments].concat())))
    }
}
