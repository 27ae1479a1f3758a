// The ops with which transform scripts are tested. mlir-opt reads them, but MLIR installs no definition of them.

#ifndef RILM_TRANSFORM_TESTING
#define RILM_TRANSFORM_TESTING

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/MatchInterfaces.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

class Testing_Type<string name, string keyword, Trait kind> : TypeDef<Transform_Dialect, name, [kind]> {
  let mnemonic = keyword;
  let summary = "A handle for tests of the transform dialect";
  let assemblyFormat = "";
}

def Testing_OpType : Testing_Type<"TestDialectOp", "test_dialect_op", TransformHandleTypeInterface>;
def Testing_ParamType : Testing_Type<"TestDialectParam", "test_dialect_param", TransformParamTypeInterface>,
                        BuildableType<"$_builder.getType<::mlir::transform::TestDialectParamType>()">;

defvar Ops = TransformHandleTypeInterface;
defvar Values = TransformValueHandleTypeInterface;
defvar Params = TransformParamTypeInterface;

class Testing_Base<string name, string format, dag inputs, dag outputs, list<Trait> traits>
    : Op<Transform_Dialect, name, traits> {
  let summary = "An op for tests of the transform dialect";
  let arguments = inputs;
  let results = outputs;
  let assemblyFormat = format;
}

class Testing_Op<string name, string format, dag inputs = (ins), dag outputs = (outs), list<Trait> traits = []>
    : Testing_Base<"test_" # name, format, inputs, outputs, [TransformOpInterface] # traits>;

// `%target : type`
class Testing_Sink<string name, list<Trait> traits = []>
    : Testing_Op<name, "$target attr-dict `:` type($target)", (ins Ops:$target), (outs), traits>;

// `%target : (type) -> types`
class Testing_Map<string name, dag outputs, list<Trait> traits = []>
    : Testing_Op<name, "$target attr-dict `:` functional-type(operands, results)", (ins Ops:$target), outputs, traits>;

// `: type`
class Testing_Source<string name, Type type>
    : Testing_Op<name, "attr-dict `:` type($out)", (ins), (outs type:$out)>;

class Testing_KindCheck<string name, list<Trait> traits>
    : Testing_Op<name, "$target `,` $op_kind attr-dict `:` type($target)", (ins Ops:$target, StrAttr:$op_kind),
                 (outs), traits>;

class Testing_ValueAt<string name>
    : Testing_Op<name, "$in `,` $number attr-dict `:` functional-type(operands, results)",
                 (ins Ops:$in, I64Attr:$number), (outs Values:$out)>;

class Testing_Descriptor<string name, Trait interface> : Testing_Base<name, "attr-dict", (ins), (outs), [interface]>;

defvar Consumes = [FunctionalStyleTransformOpTrait];

def Testing_CheckExtensionOp : Testing_Sink<"check_if_test_extension_present">;
def Testing_ConsumeEachOp : Testing_Sink<"consume_operand_each", Consumes>;
def Testing_InvalidIROp : Testing_Sink<"produce_invalid_ir">;
def Testing_MixedSuccessOp : Testing_Sink<"mixed_success_and_silenceable", Consumes>;
def Testing_ReportHandlesOp : Testing_Sink<"report_number_of_tracked_handles_nested_under">;

def Testing_CopyOp : Testing_Map<"copy_payload", (outs Ops:$copy)>;
def Testing_MixedNullOp : Testing_Map<"mixed_null_and_non_null_results", (outs Ops:$null, Ops:$non_null), Consumes>;
def Testing_MultiResultsOp
    : Testing_Map<"correct_number_of_multi_results", (outs Ops:$result1, Ops:$result2), Consumes>;
def Testing_RemapOp : Testing_Map<"remap_operand_to_self", (outs Optional<Ops>:$result)>;
def Testing_ReverseOp : Testing_Map<"reverse_payload_ops", (outs Ops:$result), Consumes>;
def Testing_SelfValueOp : Testing_Map<"produce_value_handle_to_self_operand", (outs Values:$out)>;
def Testing_TrackedRewriteOp : Testing_Map<"tracked_rewrite", (outs)>;
def Testing_WrongMultiResultsOp : Testing_Map<"wrong_number_of_multi_results", (outs Ops:$result), Consumes>;
def Testing_WrongResultsOp : Testing_Map<"wrong_number_of_results", (outs Ops:$a, Ops:$b, Ops:$c), Consumes>;

def Testing_EmptyPayloadOp : Testing_Source<"produce_empty_payload", Ops>;
def Testing_NullParamOp : Testing_Source<"produce_null_param", Params>;
def Testing_NullPayloadOp : Testing_Source<"produce_null_payload", Ops>;
def Testing_NullValueOp : Testing_Source<"produce_null_value", Values>;

def Testing_ConsumeKindOp : Testing_KindCheck<"consume_operand_of_op_kind_or_fail", Consumes>;
def Testing_MatchKindOp : Testing_KindCheck<"succeed_if_operand_of_op_kind", [MatchOpInterface]>;

def Testing_ArgumentValueOp : Testing_ValueAt<"produce_value_handle_to_argument_of_parent_block">;
def Testing_ResultValueOp : Testing_ValueAt<"produce_value_handle_to_result">;

def Testing_PatternsOp : Testing_Descriptor<"apply_patterns.transform.test_patterns", PatternDescriptorOpInterface>;
def Testing_ConversionsOp : Testing_Descriptor<"apply_conversion_patterns.transform.test_conversion_patterns",
                                               ConversionPatternDescriptorOpInterface>;
def Testing_ConverterOp : Testing_Descriptor<"apply_conversion_patterns.transform.test_type_converter",
                                             TypeConverterBuilderOpInterface>;

def Testing_AddExtensionOp : Testing_Op<"add_test_extension", "$message attr-dict", (ins StrAttr:$message)>;
def Testing_InitializerOp : Testing_Op<"initializer_extension", "$type attr-dict", (ins StrAttr:$type)>;
def Testing_RemoveExtensionOp : Testing_Op<"remove_test_extension", "attr-dict">;

def Testing_AddToParamOp
    : Testing_Op<"add_to_param", "($param^ `,`)? $addendum attr-dict",
                 (ins Optional<Testing_ParamType>:$param, I32Attr:$addendum), (outs Testing_ParamType:$result),
                 [MatchOpInterface]>;

def Testing_ConsumeOp
    : Testing_Op<"consume_operand", "$first (`,` $second^)? attr-dict `:` type($first) (`,` type($second)^)?",
                 (ins AnyType:$first, Optional<Ops>:$second, UnitAttr:$allow_repeated_handles), (outs), Consumes>;

def Testing_CountOp
    : Testing_Op<"produce_param_with_number_of_test_ops", "$handle attr-dict `:` type($handle)", (ins Ops:$handle),
                 (outs Testing_ParamType:$result), [MatchOpInterface]>;

def Testing_EffectsOp
    : Testing_Op<"required_memory_effects", "$in attr-dict `:` functional-type(operands, results)",
                 (ins Ops:$in, UnitAttr:$has_operand_effect, UnitAttr:$has_result_effect, UnitAttr:$modifies_payload),
                 (outs Ops:$out)>;

def Testing_EraseOp
    : Testing_Op<"emit_remark_and_erase_operand", "$target `,` $remark attr-dict `:` type($target)",
                 (ins Ops:$target, StrAttr:$remark, UnitAttr:$fail_after_erase), (outs), Consumes>;

def Testing_ForwardOp
    : Testing_Op<"produce_self_handle_or_forward_operand",
                 "($target^)? attr-dict `:` functional-type($target, $result)", (ins Optional<Ops>:$target),
                 (outs Ops:$result)>;

def Testing_ForwardParamOp
    : Testing_Op<"produce_transform_param_or_forward_operand", "$in attr-dict `:` functional-type(operands, results)",
                 (ins Ops:$in, UnitAttr:$first_result_is_param, UnitAttr:$first_result_is_null,
                      UnitAttr:$second_result_is_handle),
                 (outs AnyType:$out, Params:$param)>;

def Testing_NotifyOp
    : Testing_Op<"notify_payload_op_replaced",
                 "$original `,` $replacement attr-dict `:` functional-type(operands, results)",
                 (ins Ops:$original, Ops:$replacement)>;

def Testing_ParamOp
    : Testing_Op<"produce_param", "`(` $attr `)` attr-dict `:` type($result)", (ins AnyAttr:$attr),
                 (outs Params:$result), [MatchOpInterface]>;

def Testing_PayloadOp
    : Testing_Op<"dummy_payload_op", "$inputs attr-dict `:` functional-type(operands, results)",
                 (ins Variadic<AnyType>:$inputs, UnitAttr:$fail_to_verify), (outs Variadic<AnyType>:$outputs)>;

def Testing_ReEnterOp
    : Testing_Op<"re_enter_region", "($inputs^ `:` type($inputs))? attr-dict-with-keyword regions",
                 (ins Variadic<AnyType>:$inputs)> {
  let regions = (region SizedRegion<1>:$body);
}

def Testing_RegionsOp : Testing_Op<"transform_op_with_regions", "attr-dict-with-keyword regions"> {
  let regions = (region AnyRegion:$first, AnyRegion:$second);
}

def Testing_BranchOp : Testing_Op<"branching_transform_op_terminator", ?, (ins), (outs), [Terminator]> {
  let successors = (successor VariadicSuccessor<AnySuccessor>:$destinations);
}

def Testing_MessageOp : Testing_Op<"transform_op", ?> {
  let hasCustomAssemblyFormat = 1;
}

def Testing_UnrestrictedOp
    : Testing_Op<"transform_unrestricted_op_no_interface", ?, (ins Variadic<AnyType>:$inputs),
                 (outs Variadic<AnyType>:$outputs), [PossibleTopLevelTransformOpTrait]> {
  let regions = (region VariadicRegion<AnyRegion>:$bodies);
}

#endif // RILM_TRANSFORM_TESTING
