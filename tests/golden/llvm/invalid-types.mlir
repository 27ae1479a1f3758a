// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error @below {{struct without a body only allowed in a recursive struct}}
func.func private @f(!llvm.struct<"node">)

// -----

// expected-error @below {{identifier already used for an enclosing struct}}
func.func private @f(!llvm.struct<"node", (struct<"node", (i8)>)>)

// -----

// expected-error @below {{identified type already used with a different body}}
func.func private @f(!llvm.struct<"n", (i8)>, !llvm.struct<"n", packed (i8)>)

// -----

// expected-error @below {{redeclaring defined struct as opaque}}
func.func private @f(!llvm.struct<"n", (i8)>, !llvm.struct<"n", opaque>)

// -----

// expected-error @below {{only identified structs can be opaque}}
func.func private @f(!llvm.struct<opaque>)

// -----

// expected-error @below {{invalid LLVM structure element type: '!llvm.label'}}
func.func private @f(!llvm.struct<(i8, label)>)

// -----

// expected-error @below {{invalid array element type: '!llvm.token'}}
func.func private @f(!llvm.array<3 x token>)

// -----

// expected-error @below {{unknown LLVM type: pointer}}
func.func private @f(!llvm.array<3 x pointer>)

// -----

// expected-error @below {{invalid function result type: '!llvm.metadata'}}
func.func private @f(!llvm.func<metadata ()>)

// -----

// expected-error @below {{invalid function argument type: '!llvm.void'}}
func.func private @f(!llvm.func<i8 (void)>)

// -----

// expected-error @below {{expected ')'}}
func.func private @f(!llvm.func<i8 (..., i8)>)

// -----

// expected-error @below {{failed to parse parameter list for target extension type}}
func.func private @f(!llvm.target<"t", 1, i8>)

// -----

// expected-error @below {{unexpected type, expected keyword}}
func.func private @f(!llvm<f32>)

// -----

// expected-error @below {{unexpected type, expected keyword}}
func.func private @f(!llvm.tensor<2xf32>)

// -----

// expected-error @below {{expected integer value}}
// expected-error @below {{failed to parse LLVMPointerType parameter 'addressSpace' which is to be a `unsigned`}}
func.func private @f(!llvm.ptr<"a">)

// -----

// expected-error @below {{expected valid keyword}}
func.func private @f(!llvm.struct<(i8,)>)

// -----

// expected-error @below {{expected ','}}
func.func private @f(!llvm.struct<"a" (i8)>)

// -----

// expected-error @below {{invalid debug info debug info tag name: DW_TAG_bass_type}}
// expected-error @below {{failed to parse LLVM_DIBasicTypeAttr parameter 'tag' which is to be a `unsigned`}}
func.func private @f() attributes {a = #llvm.di_basic_type<tag = DW_TAG_bass_type, name = "int">}

// -----

// expected-error @below {{encountered unknown attribute encoding "DW_ATE_sined"}}
// expected-error @below {{failed to parse LLVM_DIExpressionAttr parameter 'operations' which is to be a}}
func.func private @f() attributes {a = #llvm.di_expression<[DW_OP_LLVM_convert(8, DW_ATE_sined)]>}

// -----

// expected-error @below {{expected integer value}}
// expected-error @below {{expected integer operand}}
// expected-error @below {{failed to parse LLVM_DIExpressionAttr parameter 'operations' which is to be a}}
func.func private @f() attributes {a = #llvm.di_expression<[DW_OP_plus_uconst(x)]>}

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse LLVM_DILabelAttr parameter 'scope' which is to be a `DIScopeAttr`}}
func.func private @f() attributes {a = #llvm.di_label<scope = #llvm.di_null_type>}

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse LLVM_DILabelAttr parameter 'scope' which is to be a `DIScopeAttr`}}
func.func private @f() attributes {a = #llvm.di_label<scope = #llvm.di_basic_type<name = "a">>}

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse LLVM_DILabelAttr parameter 'scope' which is to be a `DIScopeAttr`}}
func.func private @f() attributes {a = #llvm.di_label<scope = #llvm.di_string_type<name = "a">>}

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse LLVM_DILabelAttr parameter 'scope' which is to be a `DIScopeAttr`}}
func.func private @f() attributes {a = #llvm.di_label<scope = #llvm.di_subroutine_type<>>}

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse LLVM_DIDerivedTypeAttr parameter 'baseType' which is to be a `DITypeAttr`}}
func.func private @f() attributes {a = #llvm.di_derived_type<baseType = #llvm.di_file<"a" in "b">>}

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse LLVM_DICompositeTypeAttr parameter 'elements' which is to be a}}
func.func private @f() attributes {a = #llvm.di_composite_type<elements = #llvm.di_expression<>>}

// -----

// expected-error @below {{id of an alias scope must be a StringAttr or a DistrinctAttr}}
func.func private @f() attributes {a = #llvm.alias_scope<id = 1, domain = <id = "d">>}

// -----

// expected-error @below {{target features must start with '+' or '-'}}
func.func private @f() attributes {a = #llvm.target_features<["avx"]>}

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse LLVM_TBAAMemberAttr parameter 'typeDesc' which is to be a `TBAANodeAttr`}}
// expected-error @below {{failed to parse LLVM_TBAATypeDescriptorAttr parameter 'members' which is to be a}}
func.func private @f() attributes {a = #llvm.tbaa_type_desc<id = "t", members = {<#llvm.undef, 0>}>}

// -----

// expected-error @below {{only integer and string values are currently supported for unknown key '"key"'}}
func.func private @f() attributes {a = #llvm.mlir.module_flag<error, "key", [1]>}

// -----

// expected-error @below {{invalid kind of type specified: expected builtin.integer, but found 'f32'}}
func.func private @f() attributes {a = #llvm.constant_range<f32, 0, 1>}

// -----

// expected-error @below {{struct is missing required parameter: sourceLanguage}}
func.func private @f() attributes {a = #llvm.di_compile_unit<id = distinct[0]<>, file = <"a" in "b">, isOptimized = true, emissionKind = Full>}

// -----

// expected-error @below {{expected 'llvm.data_layout' to be a string attributes}}
module attributes {llvm.data_layout = 1} {}

// -----

// expected-error @below {{invalid data layout descriptor: unknown specifier 'q'}}
module attributes {llvm.data_layout = "e-q"} {}

// -----

// expected-error @below {{invalid data layout descriptor: empty specification is not allowed}}
module attributes {llvm.data_layout = "e--p:32:32"} {}
