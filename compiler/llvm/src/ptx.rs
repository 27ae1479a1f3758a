//! PTX, which NVIDIA's driver compiles for the GPU at hand.

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetData};
use inkwell::values::{BasicValueEnum, InstructionOpcode};
use rilm_ir::{Op, Result};
use rilm_passes::cpu::Target;
use rilm_passes::gpu::Kernel;

use crate::machine::Machine;
use crate::plan::Plan;
use crate::translate::{Flavor, translate_for_cuda};

/// Narrows 64-bit divisions whose operands are known to be small, and tidies addresses.
const PASSES: &str = "cgscc(inline),function(early-cse,correlated-propagation,\
    simplifycfg,loop-mssa(licm),early-cse,adce),globaldce";

/// One module with the kernels, and with these functions of scalars for other device code to call.
pub fn ptx<'m>(kernels: &[Kernel<'m>], functions: &[Op<'m>]) -> Result<Vec<u8>> {
    // The translation asks a processor only whether it converts f16, as all of these do.
    let stand_in = Target::new(Some("aarch64-linux-gnu"), None).expect("a known triple");
    let (machine, context) = (Machine::for_cuda(), Context::create());
    let plan = Plan::new(functions.to_vec(), stand_in, Flavor::Library, false);
    let module = translate_for_cuda(&context, &plan, kernels).map_err(|mut error| {
        error.message = error.message.replace("target cpu", "target cuda");
        error
    })?;
    machine.adopt(&module);
    align_accesses(&module);
    machine.run_passes(&module, PASSES);
    Ok(machine.emit(&module, FileType::Assembly).into_iter().take_while(|&byte| byte != 0).collect())
}

/// The mapping aligns every access to its size, and PTX takes any other byte by byte.
fn align_accesses(module: &Module<'_>) {
    let layout = TargetData::create(&module.get_data_layout().as_str().to_string_lossy());
    for instruction in module.get_functions().flat_map(|it| it.get_basic_blocks()).flat_map(|it| it.get_instructions())
    {
        let moved = match instruction.get_opcode() {
            InstructionOpcode::Load => Some(layout.get_store_size(&instruction.get_type())),
            InstructionOpcode::Store => {
                let value = instruction.get_operand(0).and_then(|operand| operand.value());
                value.map(|value: BasicValueEnum<'_>| layout.get_store_size(&value.get_type()))
            }
            _ => None,
        };
        if let Some(bytes) = moved.filter(|bytes| bytes.is_power_of_two()) {
            instruction.set_alignment(bytes.min(16) as u32).expect("a load or a store takes a power of two");
        }
    }
}
