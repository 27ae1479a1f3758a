//! From a module to the code of each GPU target, for a file or for a device.

use std::collections::HashSet;

use rilm_ir::{Code, Diagnostic, Module, Op, OpId, Result};
use rilm_passes::gpu::{self, Kernel, Target, expand_math_for_gpu, first_env, lower_for_gpu, scalar_functions};
use rilm_passes::rewrite::find_ops;
use rilm_passes::symbols::{is_public, needed_symbols};
use rilm_runtime::gpu::Info;
use rilm_spirv::{Api, Binary, Contents};
use serde_json::{Value as Json, json};

use crate::lower::{Options, module_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuTarget {
    Spirv(Api),
    Cuda,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuOutput {
    /// The kernels and the host's code, in the gpu dialect.
    Mlir,
    /// SPIR-V assembly, or PTX.
    Text,
    Binary,
}

#[derive(Default)]
pub struct GpuBuild {
    pub code: Vec<u8>,
    /// In JSON, how to run the functions of tensors and memrefs, if there are any.
    pub description: Option<String>,
    pub warnings: Vec<Diagnostic>,
}

impl GpuTarget {
    pub const VULKAN: GpuTarget = GpuTarget::Spirv(Api::Vulkan);
    pub const OPENCL: GpuTarget = GpuTarget::Spirv(Api::OpenCl);

    pub fn name(self) -> &'static str {
        match self {
            GpuTarget::Spirv(api) => api.name(),
            GpuTarget::Cuda => "cuda",
        }
    }

    fn limits(self, module: &Module) -> Target {
        let stated = Target::stated_in(module);
        match self {
            GpuTarget::Spirv(Api::Vulkan) => stated,
            GpuTarget::Spirv(Api::OpenCl) => Target { has_subgroups: false, has_wide_index: true, ..stated },
            GpuTarget::Cuda => Target::CUDA,
        }
    }

    /// Expands the math of the kernels and of these functions. The host's is evaluated as it stands.
    fn expand_math(self, module: &mut Module, options: &Options, functions: &HashSet<OpId>) -> Result {
        let is_on_device = |op: Op<'_>| op.ancestors().any(|op| op.is("gpu.func") || functions.contains(&op.id()));
        let is_native = |op: Op<'_>| matches!(self, GpuTarget::Spirv(api) if rilm_spirv::has_instruction(op, api));
        expand_math_for_gpu(module, options, |op| is_on_device(op) && !is_native(op))
    }
}

/// The public functions of scalars. Beside kernels, one that another function calls is only the host's helper.
fn exports(module: &Module) -> Vec<Op<'_>> {
    let functions = find_ops(module, |op| op.is("func.func") && is_public(op)).into_iter().map(|op| module.op(op));
    let scalar = scalar_functions(module);
    let (scalar, others): (Vec<_>, Vec<_>) = functions.partition(|function| scalar.contains(&function.id()));
    let helpers: HashSet<_> = needed_symbols(&others).into_iter().map(Op::id).collect();
    scalar.into_iter().filter(|function| !helpers.contains(&function.id())).collect()
}

pub fn build_for_gpu(module: &mut Module, options: &Options, target: GpuTarget, output: GpuOutput) -> Result<GpuBuild> {
    let encode =
        |binary: &Binary| if output == GpuOutput::Binary { binary.bytes() } else { binary.text().into_bytes() };
    if let Some(written) = written_module(module, target)? {
        let code =
            if output == GpuOutput::Mlir { module_text(module) } else { encode(&rilm_spirv::serialize(written)?) };
        return Ok(GpuBuild { code, ..GpuBuild::default() });
    }
    lower_for_gpu(module, options, &target.limits(module), target.name())?;
    if output == GpuOutput::Mlir {
        return Ok(GpuBuild { code: module_text(module), ..GpuBuild::default() });
    }
    let functions = needed_symbols(&exports(module)).into_iter().map(Op::id).collect();
    target.expand_math(module, options, &functions)?;
    let (kernels, exports) = (Kernel::all(module), exports(module));
    let (mut description, mut warnings) = gpu::describe(module);
    description["target"] = target.name().into();
    let code = match target {
        GpuTarget::Cuda => rilm_llvm::ptx(&kernels, &exports)?,
        GpuTarget::Spirv(api) => {
            let contents = Contents { root: module.root(), kernels: &kernels, exports: &exports, exact_floats: &[] };
            let binary = rilm_spirv::generate(&contents, api)?;
            description["spirv"] = json!({ "version": binary.version(), "capabilities": binary.capabilities(), "extensions": binary.extensions() });
            warnings.extend(
                exports.first().filter(|_| api == Api::Vulkan && !kernels.is_empty()).map(|&it| must_be_linked(it)),
            );
            encode(&binary)
        }
    };
    let has_functions = description["functions"] != Json::Array(Vec::new());
    Ok(GpuBuild { code, description: has_functions.then(|| format!("{description:#}\n")), warnings })
}

fn written_module(module: &Module, target: GpuTarget) -> Result<Option<Op<'_>>> {
    let refuse = |op: OpId, message: &str| Err(module.op(op).plain_error(message).with_code(Code::Unsupported));
    match find_ops(module, |op| op.is("spirv.module"))[..] {
        [] => Ok(None),
        [first, ..] if target == GpuTarget::Cuda => refuse(first, "cannot lower 'spirv.module' for target cuda"),
        [only] => Ok(Some(module.op(only))),
        [_, second, ..] => refuse(second, "a SPIR-V file holds one 'spirv.module', and this is a second"),
    }
}

fn must_be_linked(function: Op<'_>) -> Diagnostic {
    let warning =
        function.plain_error("this function is exported, so Vulkan cannot load the kernels until the module is linked");
    *warning.with_code(Code::Portability).with_help("make it private, or build it from a file of its own").warning()
}

/// Leaves the host's code for the evaluator, and the kernels for [`kernel_code`].
pub fn lower_for_device(module: &mut Module, options: &Options, target: GpuTarget, device: &Info) -> Result {
    let limits = Target {
        most_threads: device.most_threads.into(),
        workgroup_bytes: device.workgroup_bytes.into(),
        has_subgroups: device.has_subgroups,
        has_wide_index: target == GpuTarget::Cuda,
        loop_limit: device.loop_limit,
    };
    let has_subgroups = limits.has_subgroups && (first_env(module).is_none() || target.limits(module).has_subgroups);
    lower_for_gpu(module, options, &Target { has_subgroups, ..limits }, target.name())?;
    target.expand_math(module, options, &HashSet::new())
}

/// A module with one kernel, for the device's driver.
pub fn kernel_code(kernel: &Kernel<'_>, target: GpuTarget, device: &Info) -> Result<Vec<u8>> {
    let kernels = std::slice::from_ref(kernel);
    let GpuTarget::Spirv(api) = target else { return rilm_llvm::ptx(kernels, &[]) };
    let binary = rilm_spirv::generate(
        &Contents { root: kernel.op, kernels, exports: &[], exact_floats: &device.exact_floats },
        api,
    )?;
    let needed = binary.capabilities();
    match [("Float64", device.has_f64), ("Int64", device.has_i64)]
        .iter()
        .find(|(name, has)| !has && needed.iter().any(|it| it == name))
    {
        Some((name, _)) => {
            let message = format!("this kernel needs the capability {name}, which {} lacks", device.name);
            Err(kernel.op.plain_error(message).with_code(Code::Capability))
        }
        None => Ok(binary.bytes()),
    }
}
