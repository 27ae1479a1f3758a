// RUN: rilm opt %s | FileCheck %s

#file = #llvm.di_file<"a.c" in "/src">
#int = #llvm.di_basic_type<name = "int", tag = DW_TAG_base_type, encoding = DW_ATE_signed>
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #int>
#unit = #llvm.di_compile_unit<id = distinct[7]<>, sourceLanguage = DW_LANG_C11, file = #file, isOptimized = false, emissionKind = Full>
#root = #llvm.tbaa_root<id = "root">
#byte = #llvm.tbaa_type_desc<id = "byte", members = {<#root, 0>}>

func.func private @debug() attributes {
  a = #llvm.di_subprogram<compileUnit = #unit, scope = #pointer, type = <callingConvention = DW_CC_normal, types = #int>>,
  b = #llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_convert(16, 7), DW_OP_LLVM_fragment(0, 8)]>}

func.func private @others() attributes {
  a = #llvm.tbaa_tag<base_type = #byte, access_type = #byte, offset = 0>,
  b = #llvm.constant_range<i8, 1, 255>,
  c = #llvm.loop_annotation<unroll = <count = 4 : i32>>}

module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>, "dlti.endianness" = "big">} {}

// CHECK: #di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", encoding = DW_ATE_signed>
// CHECK: #di_file = #llvm.di_file<"a.c" in "/src">
// CHECK: #loop_unroll = #llvm.loop_unroll<count = 4 : i32>
// CHECK: #tbaa_root = #llvm.tbaa_root<id = "root">
// CHECK: #di_compile_unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #di_file, isOptimized = false, emissionKind = Full>
// CHECK: #di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_basic_type>
// CHECK: #di_subroutine_type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #di_basic_type>
// CHECK: #loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll>
// CHECK: #di_subprogram = #llvm.di_subprogram<compileUnit = #di_compile_unit, scope = #di_derived_type, type = #di_subroutine_type>
// CHECK: #tbaa_type_desc = #llvm.tbaa_type_desc<id = "byte", members = {<#tbaa_root, 0>}>
// CHECK: #tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
// CHECK: func.func private @debug() attributes {a = #di_subprogram, b = #llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_convert(16, DW_ATE_unsigned), DW_OP_LLVM_fragment(0, 8)]>}
// CHECK: func.func private @others() attributes {a = #tbaa_tag, b = #llvm.constant_range<i8, 1, -1>, c = #loop_annotation}
// CHECK: module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "big">} {
