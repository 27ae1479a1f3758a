//! The `tosa` dialect.

mod arithmetic;
mod axes;
mod block_scaled;
mod control;
mod layout;
mod shapes;
mod syntax;
mod types;
mod windows;

use rilm_ir::check::{Function, compatible_types};
use rilm_ir::{Check, Type};
use rilm_syntax::Hooks;

pub(crate) use self::types::stored_element;
use crate::shaped::checks::within_rank_limit;
use crate::shared::control_syntax;
use crate::shared::tables::verifiers;

const REDUCTIONS: [&str; 6] = ["reduce_all", "reduce_any", "reduce_max", "reduce_min", "reduce_product", "reduce_sum"];

/// The ops that write their enum attributes as bare keywords.
const WITH_KEYWORDS: [&str; 13] = [
    "apply_scale",
    "argmax",
    "cast_from_block_scaled",
    "cast_to_block_scaled",
    "clamp",
    "matmul_t_block_scaled",
    "max_pool2d",
    "maximum",
    "minimum",
    "reduce_max",
    "reduce_min",
    "rescale",
    "resize",
];

const VERIFIERS: &[(&str, Check)] = &[
    ("argmax", axes::arg_max),
    ("avg_pool2d", windows::average_pool),
    ("cast_from_block_scaled", |op| block_scaled::cast(op, "input_data", "input_scale")),
    ("cast_to_block_scaled", |op| block_scaled::cast(op, "output_data", "output_scale")),
    ("clamp", arithmetic::clamp),
    ("concat", layout::concat),
    ("concat_shape", shapes::concat),
    ("cond_if", control::conditional),
    ("const", arithmetic::constant),
    ("const_shape", shapes::constant),
    ("conv2d", |op| windows::convolution(op, 1)),
    ("conv3d", |op| windows::convolution(op, 1)),
    ("depthwise_conv2d", |op| windows::convolution(op, 0)),
    ("dim", shapes::dim),
    ("fft2d", arithmetic::fft),
    ("gather", layout::gather),
    ("matmul", arithmetic::matmul),
    ("matmul_t_block_scaled", block_scaled::matmul),
    ("max_pool2d", windows::max_pool),
    ("mul", arithmetic::multiply),
    ("negate", arithmetic::negate),
    ("pad", layout::pad),
    ("rescale", arithmetic::rescale),
    ("reshape", layout::reshape),
    ("resize", windows::resize),
    ("reverse", axes::reverse),
    ("rfft2d", arithmetic::real_fft),
    ("scatter", layout::scatter),
    ("select", arithmetic::select),
    ("slice", layout::slice),
    ("slice_shape", shapes::slice),
    ("table", arithmetic::table),
    ("tile", layout::tile),
    ("transpose", layout::transpose),
    ("transpose_conv2d", windows::transpose_convolution),
    ("variable", |op| within_rank_limit(op, "var_shape")),
    ("variable_read", |op| control::variable_access(op, "output1")),
    ("variable_write", |op| control::variable_access(op, "input1")),
    ("while_loop", control::while_loop),
];

pub(crate) fn register(hooks: &mut Hooks) {
    verifiers(hooks, VERIFIERS);
    hooks.ops(&REDUCTIONS, |op| {
        op.verify(axes::reduce).infer(axes::infer_reduce).compatible_results(compatible_results);
        op.stand_in(axes::at_least_one_dimension).lint(axes::lint_rank_zero)
    });
    hooks.op("reverse").stand_in(axes::at_least_one_dimension).lint(axes::lint_reverse);
    hooks.op("concat").infer(layout::infer_concat).compatible_results(compatible_results);
    hooks.op("equal").infer(arithmetic::infer_comparison).compatible_results(compatible_results);
    hooks.op("reshape").interface("InferTypeOpInterface", layout::reshape_result).compatible_results(same_element);

    hooks.ops(&WITH_KEYWORDS, |op| op.syntax(syntax::parse_with_keywords, syntax::print_with_keywords));
    hooks.op("cond_if").syntax(syntax::parse_conditional, syntax::print_conditional);
    hooks.op("while_loop").syntax(control_syntax::parse_while, control_syntax::print_while);
    hooks.op("variable").syntax(syntax::parse_variable, syntax::print_variable);

    hooks.ty("shape").verify(shapes::verify_type);
    hooks.interface("TosaResolvableShapeOperands").verify(shapes::resolvable_operands);
    hooks.interface("TosaShapeOperatorWithSameRanks").verify(shapes::same_ranks);
    hooks.checks.functions.push(("isa_tosa_shape_type", Function::TypeTest(|ty| types::shape_length(ty).is_some())));
}

fn same_element(inferred: &[Type], written: &[Type]) -> bool {
    matches!((inferred, written), ([a], [b]) if a.element() == b.element())
}

fn compatible_results(inferred: &[Type], written: &[Type]) -> bool {
    same_element(inferred, written) && compatible_types(inferred[0], written[0])
}
