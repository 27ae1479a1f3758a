//! From the kernels and scalar functions of a mapped module to SPIR-V.
//!
//! Only 32-bit and 64-bit numbers are computed with. A narrower integer is kept zero-extended, and a narrower float as
//! the `f32` that equals it, so a device needs no capability for either.

mod control;
mod extended;
mod float;
mod function;
mod group;
mod integer;
mod memory;
mod number;
mod small_float;
mod vector;

use rilm_dialects::spirv::TargetEnv;
use rilm_ir::{Code, Error, Op, OpId, Result, Type, Value, ValueId, Values};
use rilm_passes::gpu::Kernel;
use rilm_passes::symbols::recursive_references;
use rspirv::dr::Instruction;
use rspirv::spirv::{AddressingModel, BuiltIn, Capability, MemoryModel, Op as Opcode, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use self::memory::{Buffer, View};
use self::number::{Kind, Number};
use crate::Binary;
use crate::assembly::{Assembly, GLSL, OPENCL};
pub use extended::has_instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Api {
    Vulkan,
    OpenCl,
}

impl Api {
    pub fn name(self) -> &'static str {
        match self {
            Api::Vulkan => "vulkan",
            Api::OpenCl => "opencl",
        }
    }

    fn instruction_set(self) -> &'static str {
        match self {
            Api::Vulkan => GLSL,
            Api::OpenCl => OPENCL,
        }
    }
}

/// What goes into one module.
pub struct Contents<'a, 'm> {
    pub root: Op<'m>,
    pub kernels: &'a [Kernel<'m>],
    pub exports: &'a [Op<'m>],
    /// The widths of float for which the device can be told to keep infinities, NaNs and the signs of zeros.
    pub exact_floats: &'a [u32],
}

struct Generator<'m> {
    out: Assembly<'m>,
    api: Api,
    index_bits: u32,
    /// Whether the function in hand computes in `f16` itself, as its signature needs that capability anyway.
    has_half: bool,
    values: FxHashMap<ValueId, Number>,
    buffers: FxHashMap<ValueId, Buffer>,
    views: FxHashMap<View, Word>,
    builtins: FxHashMap<BuiltIn, Word>,
    /// The builtins that the kernel in hand reads.
    interface: Vec<Word>,
    functions: FxHashMap<OpId, Word>,
    /// Functions that have an id and no definition yet.
    pending: Vec<Op<'m>>,
    recursive_calls: FxHashSet<OpId>,
}

pub fn generate(contents: &Contents<'_, '_>, api: Api) -> Result<Binary> {
    let (values, buffers, views, builtins, interface, functions, pending) = Default::default();
    let out = Assembly::new(contents.root);
    let mut generator = Generator {
        out,
        api,
        index_bits: 64,
        has_half: false,
        values,
        buffers,
        views,
        builtins,
        interface,
        functions,
        pending,
        recursive_calls: recursive_references(contents.exports),
    };
    generator.begin_module(contents.kernels.is_empty());
    for kernel in contents.kernels {
        generator.kernel(kernel, contents.exact_floats)?;
    }
    generator.export(contents.exports)?;
    generator.out.finish()
}

impl<'m> Generator<'m> {
    fn begin_module(&mut self, is_library: bool) {
        let (capabilities, addressing, memory): (&[_], _, _) = match self.api {
            Api::Vulkan => (&[Capability::Shader], AddressingModel::Logical, MemoryModel::GLSL450),
            Api::OpenCl => {
                (&[Capability::Kernel, Capability::Addresses], AddressingModel::Physical64, MemoryModel::OpenCL)
            }
        };
        capabilities.iter().for_each(|&capability| self.out.declare(capability));
        if is_library {
            self.out.declare(Capability::Linkage);
        }
        self.out.import(self.api.instruction_set());
        let operands = vec![addressing.into(), memory.into()];
        self.out.module.memory_model = Some(Instruction::new(Opcode::MemoryModel, None, None, operands));
    }

    fn begin(&mut self, function: Op<'m>, index_bits: u32, has_half: bool) {
        (self.out.origin, self.out.env) = (function, TargetEnv::around(function));
        (self.index_bits, self.has_half) = (index_bits, has_half);
        self.out.require(if self.api == Api::Vulkan { Capability::Shader } else { Capability::Kernel });
    }

    fn unsupported(&self, op: Op<'_>, ty: Option<Type>) -> Error {
        let with = ty.map(|ty| format!(" with type '{ty}'")).unwrap_or_default();
        let subject = if op.is("gpu.func") { "this kernel".to_owned() } else { format!("'{}'", op.name()) };
        op.plain_error(format!("cannot lower {subject}{with} for target {}", self.api.name()))
            .with_code(Code::Unsupported)
    }

    fn kind(&self, ty: Type) -> Result<Kind> {
        let kind =
            Kind::of(ty, self.index_bits, self.has_half).filter(|kind| kind.lanes <= 4 || self.api == Api::OpenCl);
        kind.ok_or_else(|| self.unsupported(self.out.origin, Some(ty)))
    }

    fn kinds(&self, values: Values<'_>) -> Result<Vec<Kind>> {
        values.types().map(|ty| self.kind(ty)).collect()
    }

    fn get(&self, value: Value<'_>) -> Result<Number> {
        self.values.get(&value.id()).copied().ok_or_else(|| self.unsupported(self.out.origin, Some(value.ty())))
    }

    fn get_all(&self, values: Values<'_>) -> Result<Vec<Number>> {
        values.iter().map(|value| self.get(value)).collect()
    }

    fn bind(&mut self, values: Values<'_>, numbers: &[Number]) {
        self.values.extend(values.ids().iter().copied().zip(numbers.iter().copied()));
    }

    /// Translates an op that is not a terminator.
    fn op(&mut self, op: Op<'m>) -> Result {
        self.out.origin = op;
        let results = match op.name() {
            "scf.for" => self.counted_loop(op)?,
            "scf.while" => self.conditional_loop(op)?,
            "scf.if" => self.selection(op)?,
            "scf.execute_region" => self.block(op.body(), &[])?,
            "func.call" => self.call(op)?,
            "memref.load" | "vector.load" => vec![self.load(op)?],
            "memref.store" | "vector.store" => return self.store(op),
            _ if op.def().dialect() == "gpu" => self.group(op)?.into_iter().collect(),
            _ => {
                let (operands, kinds) = (self.get_all(op.operands())?, self.kinds(op.results())?);
                let results = kinds.first().and_then(|&kind| self.compute(op, &operands, kind));
                results.ok_or_else(|| self.unsupported(op, None))?
            }
        };
        self.bind(op.results(), &results);
        Ok(())
    }

    /// An op that only computes. `kind` is that of its first result.
    fn compute(&mut self, op: Op<'_>, operands: &[Number], kind: Kind) -> Option<Vec<Number>> {
        let (dialect, name) = op.name().split_once('.')?;
        Some(vec![match (dialect, name) {
            ("util", "optimization_barrier") => return Some(operands.to_vec()),
            (_, "constant" | "bool.constant" | "Constant") => self.constant(op.attr("value")?, kind)?,
            ("builtin", "unrealized_conversion_cast") if operands.len() == 1 && operands[0].kind == kind => operands[0],
            ("ub", "poison") => self.splat(kind, 0),
            ("index", "sizeof") => self.splat(kind, 64),
            ("arith", "select") => self.select(operands[0], operands[1], operands[2]),
            ("arith", "bitcast") => {
                let bits = self.bits_of(operands[0]);
                self.of_bits(bits, kind)
            }
            ("vector" | "complex", _) => self.composite(op, operands, kind)?,
            ("spirv", _) => self.written_instruction(op, operands, kind)?,
            _ if operands.first()?.kind.is_float() || kind.is_float() => self.float(op, name, operands, kind)?,
            ("arith" | "index" | "math", _) => return self.integer(op, &integer::arith_name(op), operands, kind),
            _ => return None,
        }])
    }
}
