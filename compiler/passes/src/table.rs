//! Every pass that `rilm opt` offers.

use crate::math::{Arithmetic, MathOptions, expand_math};
use crate::pipeline::{OptionKind, Pass, PassOption};
use crate::{Options, lower_to_buffers};

/// Sorted by name.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "canonicalize",
        summary: "Fold constants, simplify ops and remove dead code",
        options: crate::canonical::CANONICALIZE_OPTIONS,
        run: crate::canonical::canonicalize,
    },
    Pass {
        name: "check-dynamic-sizes",
        summary: "Assert at run time that dynamic sizes agree and that slices are in bounds",
        options: &[],
        run: |module, _| crate::size_checks::check_dynamic_sizes(module),
    },
    Pass {
        name: "convert-elementwise-to-linalg",
        summary: "Make a linalg.generic of each arith or math op on tensors",
        options: &[],
        run: |module, _| crate::linalg::convert_elementwise_to_linalg(module),
    },
    Pass {
        name: "convert-math-to-spirv",
        summary: "Convert math ops to the GL or CL instructions that the module's spirv.target_env has",
        options: &[],
        run: |module, _| crate::gpu::convert_math_to_spirv(module),
    },
    Pass {
        name: "convert-tensor-to-linalg",
        summary: "Rewrite pad, concat, generate, gather and splats with linalg.generic and slices",
        options: &[],
        run: |module, _| crate::tensor::convert_tensor_to_linalg(module),
    },
    Pass {
        name: "cpu-outline-kernels",
        summary: "Make a function of each kernel that cpu-vectorize-kernels marked, one for all that are equal",
        options: &[],
        run: |module, _| crate::cpu::outline_kernels(module),
    },
    Pass {
        name: "cpu-split-functions",
        summary: "Cut each very long function into parts that compile quickly",
        options: &[],
        run: |module, _| crate::cpu::split_long_functions(module),
    },
    Pass {
        name: "cpu-thread-parallel-loops",
        summary: "Cut each scf.parallel and scf.forall that has enough work into tasks for threads",
        options: &[],
        run: |module, _| crate::cpu::thread_parallel_loops(module),
    },
    Pass {
        name: "cpu-vectorize-kernels",
        summary: "Fuse, tile, vectorise and thread each linalg.generic on memrefs",
        options: &[PassOption { name: "cpu", kind: OptionKind::Text, summary: "The processor, as for rilm build" }],
        run: |module, arguments| {
            let target = crate::cpu::Target::new(None, arguments.text("cpu"));
            let target = target.map_err(|unknown| module.root().plain_error(unknown.to_string()))?;
            crate::cpu::vectorize_kernels(module, &target)
        },
    },
    Pass {
        name: "cse",
        summary: "Compute each value once",
        options: &[],
        run: |module, _| crate::canonical::eliminate_common_subexpressions(module),
    },
    Pass {
        name: "expand-math",
        summary: "Rewrite math, complex, spirv.GL and spirv.CL ops as arithmetic that is right to 4 ulp",
        options: &[PassOption {
            name: "gpu",
            kind: OptionKind::Flag,
            summary: "Count only on the arithmetic of a GPU, and be right to 64 ulp",
        }],
        run: |module, arguments| {
            let arithmetic = if arguments.flag("gpu") == Some(true) { Arithmetic::Gpu } else { Arithmetic::Ieee };
            expand_math(module, MathOptions { arithmetic, approximate: false })
        },
    },
    Pass {
        name: "extract-test-constants",
        summary: "Make the constants inside util and check ops plain constants",
        options: &[],
        run: |module, _| crate::testing::extract_test_constants(module),
    },
    Pass {
        name: "inline",
        summary: "Inline the calls that pass tensors or stand in the body of a kernel",
        options: &[],
        run: |module, _| crate::inline::inline_calls(module),
    },
    Pass {
        name: "gpu-map-kernels",
        summary: "Make a gpu.func and its launch of each linalg.generic on memrefs",
        options: &[],
        run: |module, _| crate::gpu::map_to_gpu(module, &crate::gpu::Target::stated_in(module)),
    },
    Pass {
        name: "linalg-ext-tile",
        summary: "Make each linalg_ext.reverse a loop over smaller ones",
        options: &[PassOption {
            name: "tile-sizes",
            kind: OptionKind::Ints,
            summary: "The size of a tile along each dimension; 0 leaves one whole",
        }],
        run: |module, arguments| crate::linalg_ext::linalg_ext_tile(module, arguments.ints("tile-sizes")),
    },
    Pass {
        name: "linalg-ext-to-linalg",
        summary: "Make each linalg_ext.reverse a linalg.generic that reads backward",
        options: &[],
        run: |module, _| crate::linalg_ext::linalg_ext_to_linalg(module),
    },
    Pass {
        name: "linalg-ext-to-loops",
        summary: "Make each linalg_ext.reverse a nest of scf.for",
        options: &[],
        run: |module, _| crate::linalg_ext::linalg_ext_to_loops(module),
    },
    Pass {
        name: "linalg-fuse-elementwise-ops",
        summary: "Fuse producers into their consumers, across transposes, reverses, reshapes and slices",
        options: &[],
        run: |module, _| crate::fusion::fuse_elementwise_ops(module),
    },
    Pass {
        name: "linalg-generalize-named-ops",
        summary: "Rewrite the named linalg ops, softmax, pack and unpack with linalg.generic",
        options: &[],
        run: |module, _| crate::linalg::generalize_named_ops(module),
    },
    Pass {
        name: "lower-affine",
        summary: "Lower the affine dialect to scf, memref and arith",
        options: &[],
        run: |module, _| crate::affine::lower_affine(module),
    },
    Pass {
        name: "lower-sparse-tensors",
        summary: "Sparsify, and replace each sparse tensor by its arrays",
        options: &[],
        run: |module, _| crate::sparse::lower_sparse_tensors(module),
    },
    Pass {
        name: "lower-to-buffers",
        summary: "Run the whole lowering that the back ends share",
        options: &[],
        run: |module, _| lower_to_buffers(module, &Options::default()),
    },
    Pass {
        name: "one-shot-bufferize",
        summary: "Replace tensors by memrefs, in place where that is safe, and free every temporary",
        options: &[PassOption {
            name: "bufferize-function-boundaries",
            kind: OptionKind::Flag,
            summary: "Accepted, since it always does",
        }],
        run: |module, _| crate::bufferize::bufferize(module),
    },
    Pass {
        name: "scf-forall-to-for",
        summary: "Make each scf.forall on tensors a nest of scf.for",
        options: &[],
        run: |module, _| crate::forall::forall_to_for(module),
    },
    Pass {
        name: "sparsification",
        summary: "Make each linalg op on sparse tensors loops that visit only what is stored",
        options: &[
            PassOption {
                name: "scatter",
                kind: OptionKind::Flag,
                summary: "Join sparse operands with dense ones as a dense pass and a scatter",
            },
            PassOption {
                name: "parallel",
                kind: OptionKind::Flag,
                summary: "Make the outermost loop an scf.parallel where that is safe",
            },
            PassOption { name: "vectorize", kind: OptionKind::Flag, summary: "Run innermost loops on vectors" },
        ],
        run: |module, arguments| {
            let [scatter, parallel, vectorize] =
                ["scatter", "parallel", "vectorize"].map(|name| arguments.flag(name) == Some(true));
            crate::sparse::sparsify(module, crate::sparse::Strategy { scatter, parallel, vectorize })
        },
    },
    Pass {
        name: "tosa-to-linalg",
        summary: "Lower all of tosa to kernels, tensor ops and scf",
        options: &[],
        run: |module, _| crate::tosa::tosa_to_linalg(module),
    },
];
