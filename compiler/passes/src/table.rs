//! Every pass that `rilm opt` offers.

use crate::pipeline::Pass;
use crate::{Options, lower_to_buffers};

/// Sorted by name.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "convert-math-to-spirv",
        summary: "Convert math ops to the GL or CL instructions that the module's spirv.target_env has",
        options: &[],
        run: |module, _| crate::gpu::convert_math_to_spirv(module),
    },
    Pass {
        name: "lower-to-buffers",
        summary: "Run the whole lowering that the back ends share",
        options: &[],
        run: |module, _| lower_to_buffers(module, &Options::default()),
    },
];
