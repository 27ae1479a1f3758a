//! What the mapping needs to know of a GPU.

use rilm_dialects::spirv::TargetEnv;
use rilm_ir::{Attr, Module};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The most threads that a workgroup may have.
    pub most_threads: i64,
    pub workgroup_bytes: i64,
    /// Whether `gpu.subgroup_reduce` may be used.
    pub has_subgroups: bool,
    /// Whether indices are always 64 bits wide, as addresses are.
    pub has_wide_index: bool,
    /// The driver ends every loop of a thread once it has run this many iterations in all, as lavapipe does.
    pub loop_limit: Option<i64>,
}

impl Target {
    /// What every Vulkan device has.
    const PORTABLE: Target = Target {
        most_threads: 128,
        workgroup_bytes: 16 << 10,
        has_subgroups: false,
        has_wide_index: false,
        loop_limit: None,
    };
    pub const CUDA: Target = Target {
        most_threads: 1024,
        workgroup_bytes: 48 << 10,
        has_subgroups: true,
        has_wide_index: true,
        loop_limit: None,
    };

    /// What the module's `spirv.target_env` allows, or else [`Target::PORTABLE`].
    pub fn stated_in(module: &Module) -> Target {
        let Some(env) = first_env(module) else { return Target::PORTABLE };
        let number = |name| env.limit(name).and_then(Attr::as_int);
        let along_x = env.limit("max_compute_workgroup_size").and_then(|sizes| sizes.to_ints()?.first().copied());
        let threads = number("max_compute_workgroup_invocations").into_iter().chain(along_x).min();
        Target {
            most_threads: threads.unwrap_or(Target::PORTABLE.most_threads),
            workgroup_bytes: number("max_compute_shared_memory_size").unwrap_or(Target::PORTABLE.workgroup_bytes),
            has_subgroups: env.offers.minor_version >= 3 && env.offers.has_capability("GroupNonUniformArithmetic"),
            ..Target::PORTABLE
        }
    }

    /// The usual size of a workgroup, which is a power of two.
    pub(super) fn threads(&self) -> i64 {
        1 << self.most_threads.clamp(1, 256).ilog2()
    }
}

/// The first `spirv.target_env` in the module.
pub fn first_env(module: &Module) -> Option<TargetEnv> {
    let owner = module.root().try_walk(&mut |op| if op.attr(TargetEnv::ATTR).is_some() { Err(op) } else { Ok(()) });
    TargetEnv::around(owner.err()?)
}
