//! What kernels for CUDA have beyond the CPU's code: their signatures, and the ops of the gpu dialect.

use inkwell::AddressSpace;
use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::values::InstructionOpcode::{self, Add, And, FAdd, FMul, Mul, Or, UDiv, Xor};
use rilm_ir::{Op, Result};
use rilm_passes::gpu::Kernel;

use super::code::{Code, V, built};
use super::{Translator, element_bytes, unsupported};
use crate::plan::Plan;

const WARP: i64 = 32;
/// LLVM's numbers for the calling convention of a kernel, and for the memory that a block shares.
const PTX_KERNEL: u32 = 71;
const SHARED: u16 = 3;

/// The kernels, and the plan's entries as functions that other device code can call.
pub(crate) fn translate_for_cuda<'c, 'm>(
    context: &'c Context,
    plan: &'m Plan<'m>,
    kernels: &[Kernel<'m>],
) -> Result<Module<'c>> {
    let (values, blocks) = Default::default();
    let mut translator = Translator { code: Code::new(context), plan, unit: 0, values, blocks, pending: Vec::new() };
    kernels.iter().try_for_each(|kernel| translator.define_kernel(kernel))?;
    let entries: Vec<_> = plan.entries.iter().map(|&entry| translator.declare(entry)).collect::<Result<_>>()?;
    while let Some(function) = translator.pending.pop() {
        translator.define(function)?;
    }
    for (function, entry) in entries.into_iter().zip(&plan.entries) {
        function.set_linkage(Linkage::External);
        function
            .as_global_value()
            .set_name(&entry.symbol_name().unwrap_or_default().replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
    }
    Ok(translator.code.module)
}

impl<'m, 'c> Translator<'m, 'c> {
    fn define_kernel(&mut self, kernel: &Kernel<'m>) -> Result {
        let (code, body) = (&self.code, kernel.op.body().expect("a kernel has a body"));
        self.check_types(kernel.op, body.args().types())?;
        let ty = |ty: rilm_ir::Type| if ty.is_memref() { code.pointer_type() } else { code.part_types([ty])[0] };
        let types: Vec<_> = kernel.parameters.iter().map(|(value, _)| ty(value.ty())).collect();
        let function = code.module.add_function(kernel.name, code.function_type(&types, None), None);
        function.set_call_conventions(PTX_KERNEL);
        function.add_attribute(
            AttributeLoc::Function,
            code.context.create_string_attribute("nvvm.maxntid", &kernel.threads.to_string()),
        );
        let mut arguments = code.begin(function);
        for array in &kernel.shared {
            let bytes = element_bytes(array.ty().element()) as u32 * array.ty().shape()[0] as u32;
            let ty = code.context.i8_type().array_type(bytes);
            let global = code.module.add_global(ty, Some(AddressSpace::from(SHARED)), "shared");
            global.set_initializer(&ty.get_undef());
            global.set_linkage(Linkage::Internal);
            global.set_alignment(16);
            let generic = code.pointer_type().into_pointer_type();
            arguments.push(built(code.builder.build_address_space_cast(global.as_pointer_value(), generic, "")).into());
        }
        for (value, argument) in body.args().iter().zip(arguments) {
            // A kernel never asks for the length of a buffer.
            let buffer = || vec![argument, argument, code.index(0), code.index(0), code.index(1)];
            self.values.insert(value.id(), if value.ty().is_memref() { buffer() } else { vec![argument] });
        }
        body.ops().filter(|op| !op.is("gpu.return")).try_for_each(|op| self.op(op))?;
        self.code.finish(None);
        Ok(())
    }

    fn register(&self, name: &str) -> V<'c> {
        let word = self.code.intrinsic(&format!("nvvm.read.ptx.sreg.{name}"), &[], &[]).expect("it has a result");
        built(self.code.builder.build_int_z_extend(word.into_int_value(), self.code.index_type().into_int_type(), ""))
            .into()
    }

    pub(super) fn gpu(&self, op: Op<'m>) -> Result<Vec<V<'c>>> {
        let (code, axis) = (&self.code, op.enum_attr("dimension").unwrap_or_default());
        Ok(vec![match op.name() {
            "gpu.thread_id" => self.register(&format!("tid.{axis}")),
            "gpu.block_id" => self.register(&format!("ctaid.{axis}")),
            "gpu.grid_dim" => self.register(&format!("nctaid.{axis}")),
            "gpu.lane_id" => self.register("laneid"),
            "gpu.subgroup_id" => code.with_int(UDiv, self.register("tid.x"), WARP),
            "gpu.num_subgroups" => code.with_int(UDiv, self.register("ntid.x"), WARP),
            "gpu.subgroup_reduce" => self.reduce_warp(op).ok_or_else(|| unsupported(op))?,
            "gpu.barrier" => {
                code.intrinsic("nvvm.barrier.cta.sync.aligned.all", &[], &[code.i32(0)]);
                return Ok(Vec::new());
            }
            _ => return Err(unsupported(op)),
        }])
    }

    /// The mapping reduces only words, and only in whole warps.
    fn reduce_warp(&self, op: Op<'_>) -> Option<V<'c>> {
        let (code, is_float) = (&self.code, op.result(0).ty().is_float());
        let how: std::result::Result<InstructionOpcode, &str> = match op.enum_attr("op")? {
            "add" => Ok(if is_float { FAdd } else { Add }),
            "mul" => Ok(if is_float { FMul } else { Mul }),
            "and" => Ok(And),
            "or" => Ok(Or),
            "xor" => Ok(Xor),
            "minsi" => Err("smin"),
            "maxsi" => Err("smax"),
            "minui" => Err("umin"),
            "maxui" => Err("umax"),
            "minnumf" => Err("minnum"),
            "maxnumf" => Err("maxnum"),
            _ => return None,
        };
        let shuffle = if is_float { "nvvm.shfl.sync.bfly.f32" } else { "nvvm.shfl.sync.bfly.i32" };
        (0..WARP.ilog2()).try_fold(self.get(op.operand(0)), |own, step| {
            let other = code.intrinsic(shuffle, &[], &[code.i32(-1), own, code.i32(1 << step), code.i32(WARP - 1)])?;
            Some(how.map_or_else(|name| code.apply(name, &[own, other]), |opcode| code.binary(opcode, own, other)))
        })
    }
}
