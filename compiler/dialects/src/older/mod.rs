//! What MLIR 13 to 21 wrote, and what it is today: one table, and the rewrites of the syntax that changed.

mod attrs;
mod llvm;
mod ops;
mod text;
mod tosa;

use rilm_syntax::{Rewrite, Site, Spelling};

enum Change {
    /// The name alone.
    Name,
    /// The syntax, which today's parser refuses.
    Syntax(Rewrite),
    /// Something that today's parser takes, and only the verifier would refuse.
    Meaning(Rewrite),
}

use Change::{Meaning, Name, Syntax};

/// The old name, today's, and what changed.
const OPS: &[(&str, &str, Change)] = &[
    // The standard dialect, which was split up in MLIR 14 and 15.
    ("absf", "math.absf", Name),
    ("addf", "arith.addf", Name),
    ("addi", "arith.addi", Name),
    ("and", "arith.andi", Name),
    ("assert", "cf.assert", Name),
    ("atomic_rmw", "memref.atomic_rmw", Name),
    ("atomic_yield", "memref.atomic_yield", Name),
    ("bitcast", "arith.bitcast", Name),
    ("br", "cf.br", Name),
    ("call", "func.call", Name),
    ("call_indirect", "func.call_indirect", Name),
    ("ceildivi_signed", "arith.ceildivsi", Name),
    ("ceilf", "math.ceil", Name),
    ("cmpf", "arith.cmpf", Name),
    ("cmpi", "arith.cmpi", Name),
    ("cond_br", "cf.cond_br", Name),
    ("constant", "arith.constant", Name),
    ("copysign", "math.copysign", Name),
    ("divf", "arith.divf", Name),
    ("divi_signed", "arith.divsi", Name),
    ("divi_unsigned", "arith.divui", Name),
    ("floordivi_signed", "arith.floordivsi", Name),
    ("floorf", "math.floor", Name),
    ("fmaf", "math.fma", Name),
    ("fpext", "arith.extf", Name),
    ("fptosi", "arith.fptosi", Name),
    ("fptoui", "arith.fptoui", Name),
    ("fptrunc", "arith.truncf", Name),
    ("func", "func.func", Name),
    ("generic_atomic_rmw", "memref.generic_atomic_rmw", Name),
    ("index_cast", "arith.index_cast", Name),
    ("maxf", "arith.maximumf", Name),
    ("maxsi", "arith.maxsi", Name),
    ("maxui", "arith.maxui", Name),
    ("minf", "arith.minimumf", Name),
    ("minsi", "arith.minsi", Name),
    ("minui", "arith.minui", Name),
    ("mulf", "arith.mulf", Name),
    ("muli", "arith.muli", Name),
    ("negf", "arith.negf", Name),
    ("or", "arith.ori", Name),
    ("rank", "tensor.rank", Syntax(ops::rank)),
    ("remf", "arith.remf", Name),
    ("remi_signed", "arith.remsi", Name),
    ("remi_unsigned", "arith.remui", Name),
    ("select", "arith.select", Name),
    ("sexti", "arith.extsi", Name),
    ("shift_left", "arith.shli", Name),
    ("shift_right_signed", "arith.shrsi", Name),
    ("shift_right_unsigned", "arith.shrui", Name),
    ("sitofp", "arith.sitofp", Name),
    ("splat", "vector.broadcast", Syntax(ops::splat)),
    ("subf", "arith.subf", Name),
    ("subi", "arith.subi", Name),
    ("switch", "cf.switch", Name),
    ("trunci", "arith.trunci", Name),
    ("uitofp", "arith.uitofp", Name),
    ("xor", "arith.xori", Name),
    ("zexti", "arith.extui", Name),
    ("std.return", "func.return", Name),
    ("builtin.func", "func.func", Name),
    ("arith.addui_carry", "arith.addui_extended", Name),
    ("arith.maxf", "arith.maximumf", Name),
    ("arith.minf", "arith.minimumf", Name),
    ("math.abs", "math.absf", Name),
    ("bufferization.to_memref", "bufferization.to_buffer", Syntax(ops::to_buffer)),
    ("bufferization.to_tensor", "bufferization.to_tensor", Syntax(ops::to_tensor)),
    ("memref.buffer_cast", "bufferization.to_buffer", Syntax(ops::to_buffer)),
    ("memref.clone", "bufferization.clone", Name),
    ("memref.expand_shape", "memref.expand_shape", Syntax(ops::expand_shape)),
    ("memref.tensor_load", "bufferization.to_tensor", Syntax(ops::to_tensor)),
    ("memref.tensor_store", "bufferization.materialize_in_destination", Syntax(ops::tensor_store)),
    ("tensor.expand_shape", "tensor.expand_shape", Syntax(ops::expand_shape)),
    ("tensor.pack", "linalg.pack", Name),
    ("tensor.unpack", "linalg.unpack", Name),
    ("linalg.batch_matmul_transpose_a", "linalg.batch_matmul", Syntax(ops::transposed_matmul::<true, true>)),
    ("linalg.batch_matmul_transpose_b", "linalg.batch_matmul", Syntax(ops::transposed_matmul::<true, false>)),
    ("linalg.collapse_shape", "memref.collapse_shape", Name),
    ("linalg.conv_1d_input_nwc_filter_wcf", "linalg.conv_1d_nwc_wcf", Name),
    ("linalg.conv_2d_input_nhwc_filter_hwcf", "linalg.conv_2d_nhwc_hwcf", Name),
    ("linalg.conv_3d_input_ndhwc_filter_dhwcf", "linalg.conv_3d_ndhwc_dhwcf", Name),
    ("linalg.copy", "linalg.copy", Syntax(ops::copy)),
    ("linalg.depthwise_conv_2d_input_nhwc_filter_hwc", "linalg.depthwise_conv_2d_nhwc_hwc", Name),
    ("linalg.depthwise_conv_2d_input_nhwc_filter_hwcf", "linalg.depthwise_conv_2d_nhwc_hwcm", Name),
    ("linalg.elemwise_binary", "linalg.elementwise", Syntax(ops::elementwise)),
    ("linalg.elemwise_unary", "linalg.elementwise", Syntax(ops::elementwise)),
    ("linalg.expand_shape", "memref.expand_shape", Syntax(ops::expand_shape)),
    ("linalg.fill", "linalg.fill", Syntax(ops::fill)),
    ("linalg.init_tensor", "tensor.empty", Syntax(ops::init_tensor)),
    ("linalg.matmul_transpose_a", "linalg.matmul", Syntax(ops::transposed_matmul::<false, true>)),
    ("linalg.matmul_transpose_b", "linalg.matmul", Syntax(ops::transposed_matmul::<false, false>)),
    ("linalg.pad_tensor", "tensor.pad", Name),
    ("linalg.tensor_collapse_shape", "tensor.collapse_shape", Name),
    ("linalg.tensor_expand_shape", "tensor.expand_shape", Syntax(ops::expand_shape)),
    ("linalg.yield", "tensor.yield", Meaning(ops::padding_value)),
    ("sparse_tensor.indices", "sparse_tensor.coordinates", Syntax(ops::level_array::<false>)),
    ("sparse_tensor.indices_buffer", "sparse_tensor.coordinates_buffer", Name),
    ("sparse_tensor.pointers", "sparse_tensor.positions", Syntax(ops::level_array::<true>)),
    ("vector.extract", "vector.extract", Syntax(ops::extract)),
    ("vector.extractelement", "vector.extract", Syntax(ops::extract_element)),
    ("vector.insertelement", "vector.insert", Syntax(ops::insert_element)),
    ("vector.multi_reduction", "vector.multi_reduction", Syntax(ops::reduction::<true>)),
    ("vector.reduction", "vector.reduction", Syntax(ops::reduction::<false>)),
    ("vector.splat", "vector.broadcast", Syntax(ops::splat)),
    ("llvm.getelementptr", "llvm.getelementptr", Syntax(llvm::address)),
    ("llvm.load", "llvm.load", Syntax(llvm::load)),
    ("llvm.mlir.null", "llvm.mlir.zero", Name),
    ("llvm.store", "llvm.store", Syntax(llvm::store)),
    ("tosa.div", "tosa.intdiv", Name),
    ("tosa.int_div", "tosa.intdiv", Name),
];

/// Attributes and types by their first token, and entries of dictionaries by their key.
const VALUES: &[(Site, &str, &str, Rewrite)] = &[
    (Site::Value, "!llvm.ptr", "!llvm.ptr", llvm::pointer),
    (Site::Value, "!llvm.vec", "vector<...>", llvm::vector),
    (Site::Value, "ptr", "ptr", llvm::pointer),
    (Site::Value, "vec", "vector<...>", llvm::vector),
    (Site::Value, "opaque", "dense_resource<__elided__>", attrs::opaque_elements),
    (Site::Value, "#sparse_tensor.encoding", "map = ...", attrs::sparse_encoding),
    (Site::Value, "#spv.target_env", "#spirv.target_env", attrs::target_env),
    (Site::Value, "#vector.kind", "maxnumf or minnumf", attrs::combining_kind),
    (Site::Value, "offset", "strided<...>", attrs::strided_layout),
    (Site::Entry, "operand_segment_sizes", "operandSegmentSizes", attrs::segment_sizes),
];

/// Dialects and families that were renamed as a whole, the longest first.
const PREFIXES: &[(&str, &str)] = &[("spv.GLSL.", "spirv.GL."), ("spv.OCL.", "spirv.CL."), ("spv.", "spirv.")];

fn with_new_prefix(name: &str) -> Option<String> {
    PREFIXES.iter().find_map(|(old, today)| Some(format!("{today}{}", name.strip_prefix(old)?)))
}

pub(crate) fn spelling(site: Site, name: &str) -> Option<Spelling> {
    if site == Site::Op {
        return op_spelling(name);
    }
    if let Some(&(_, _, today, rewrite)) = VALUES.iter().find(|row| (row.0, row.1) == (site, name)) {
        return Some(Spelling { today: today.into(), rewrite: Some(rewrite), is_eager: false });
    }
    let (sigil, name) = name.split_at_checked(usize::from(site == Site::Value))?;
    let rewrite = if site == Site::Value { attrs::spirv_symbol } else { attrs::spirv_entry };
    Some(Spelling {
        today: format!("{sigil}{}", with_new_prefix(name)?).into(),
        rewrite: Some(rewrite),
        is_eager: false,
    })
}

fn op_spelling(name: &str) -> Option<Spelling> {
    let short = name.strip_prefix("std.").unwrap_or(name);
    let (today, rewrite, is_eager) = match OPS.iter().find(|(old, ..)| *old == name || *old == short) {
        Some((_, today, Name)) => ((*today).into(), None, false),
        Some((_, today, Syntax(rewrite))) => ((*today).into(), Some(*rewrite), false),
        Some((_, today, Meaning(rewrite))) => ((*today).into(), Some(*rewrite), true),
        None if tosa::changed(name).is_some() => (name.to_owned().into(), Some(tosa::op as Rewrite), true),
        None => (with_new_prefix(name)?.into(), None, false),
    };
    Some(Spelling { today, rewrite, is_eager })
}
