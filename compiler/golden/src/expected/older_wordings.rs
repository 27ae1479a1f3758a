//! Diagnostics that were worded otherwise when today's tests were written.

/// Today's words, and what older versions of MLIR said in their place.
const WORDINGS: &[(&str, &str)] = &[
    ("fixed-length vector of", "vector of"),
    ("spirv.GL.", "spirv.GLSL."),
    ("spirv.CL.", "spirv.OCL."),
    ("spirv.", "spv."),
    ("'func.func'", "'builtin.func'"),
    ("'func.return'", "'std.return'"),
    ("'func.call'", "'std.call'"),
    ("'tensor.empty'", "'linalg.init_tensor'"),
    ("'arith.", "'std."),
    ("'cf.", "'std."),
];

/// `message` itself, and every way that it may have been put before.
pub(super) fn wordings_of(message: &str) -> Vec<String> {
    let mut wordings = vec![message.to_owned()];
    for (today, older) in WORDINGS {
        let reworded = wordings.iter().filter(|text| text.contains(today)).map(|text| text.replace(today, older));
        wordings.extend(reworded.collect::<Vec<_>>());
    }
    wordings
}
