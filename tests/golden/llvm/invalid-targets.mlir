// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error @below {{repeated DLTI key: "a"}}
func.func private @f() attributes {a = #dlti.map<"a" = 1, "a" = 2>}

// -----

// expected-error @below {{empty string as DLTI key is not allowed}}
func.func private @f() attributes {a = #dlti.map<"" = 1>}

// -----

// expected-error @below {{value associated with key "cpu" is not a DLTI device spec}}
func.func private @f() attributes {a = #dlti.target_system_spec<"cpu" = 1>}

// -----

// expected-error @below {{no DLTI entries provided}}
func.func private @f() attributes {a = #dlti.target_device_spec<>}

// -----

// expected-error @below {{type as DLTI key is not allowed}}
func.func private @f() attributes {a = #dlti.target_device_spec<#dlti.dl_entry<i8, 1>>}

// -----

// expected-error @below {{attribute 'dlti.layout' not supported by dialect}}
module attributes {dlti.layout = 1} {}

// -----

// expected-error @below {{'dlti.map' is expected to be a #dlti.map attribute}}
module attributes {dlti.map = 1} {}

// -----

// expected-error @below {{'dlti.endianness' data layout entry is expected to be either 'big' or 'little'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----

// expected-error @below {{unknown data layout entry name: dlti.colour}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.colour" = 1>} {}

// -----

// expected-error @below {{preferred alignment is expected to be greater than or equal to the abi alignment in data}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[32, 16]> : vector<2xi64>>} {}

// -----

// expected-error @below {{expected integer attribute in the data layout entry for 'index'}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}

// -----

// expected-error @below {{expected layout attribute for '!llvm.ptr' to be a dense integer elements attribute with 3}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<2xi64>>} {}

// -----

// expected-error @below {{data layout specified for a type that does not support it}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.void = 1>} {}

// -----

// expected-error @below {{expected layout attribute for '!ptr.ptr<#ptr.generic_space>' to be a #ptr.spec attribute}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!ptr.ptr<#ptr.generic_space> = 1>} {}

// -----

// expected-note @below {{enclosing op with data layout}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"my.key" = 1>} {
  // expected-error @below {{data layout does not combine with layouts of enclosing ops}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<"my.key" = 2>} {}
}

// -----

// expected-error @below {{expected integer attribute in the data layout entry for 'index'}}
gpu.module @m attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}

// -----

// expected-error @below {{size entry must be divisible by 8}}
func.func private @f() attributes {a = #ptr.spec<size = 12, abi = 8, preferred = 8>}

// -----

// expected-error @below {{preferred alignment is expected to be at least as large as ABI alignment}}
func.func private @f() attributes {a = #ptr.spec<size = 8, abi = 16, preferred = 8>}

// -----

// expected-error @below {{the ptr-like type has no metadata}}
func.func private @f(!ptr.ptr_metadata<!ptr.ptr<#ptr.generic_space>>)

// -----

// expected-error @below {{invalid kind of attribute specified}}
// expected-error @below {{failed to parse Ptr_PtrType parameter 'memorySpace' which is to be a}}
func.func private @f(!ptr.ptr<1>)

// -----

func.func @f(%p: !ptr.ptr<#ptr.generic_space>) {
  // expected-error @below {{expected the input and output to have the same memory space}}
  %0 = ptr.from_ptr %p : !ptr.ptr<#ptr.generic_space> -> memref<f32>
  return
}

// -----

func.func @f(%p: !ptr.ptr<#ptr.generic_space>) {
  // expected-error @below {{the result type cannot be `!ptr.ptr`}}
  %0 = ptr.from_ptr %p : !ptr.ptr<#ptr.generic_space> -> !ptr.ptr<#ptr.generic_space>
  return
}

// -----

func.func @f(%p: !ptr.ptr<#ptr.generic_space>) {
  // expected-error @below {{alignment must be positive}}
  %0 = ptr.load %p alignment = 0 : !ptr.ptr<#ptr.generic_space> -> i8
  return
}

// -----

func.func @f(%p: !ptr.ptr<#ptr.generic_space>) {
  // expected-error @below {{expected alignment for atomic access}}
  %0 = ptr.load %p atomic acquire : !ptr.ptr<#ptr.generic_space> -> i8
  return
}

// -----

func.func @f(%p: !ptr.ptr<#ptr.generic_space>) {
  // expected-error @below {{unsupported ordering 'release'}}
  %0 = ptr.load %p atomic release alignment = 1 : !ptr.ptr<#ptr.generic_space> -> i8
  return
}

// -----

func.func @f(%p: !ptr.ptr<#llvm.address_space<0>>) {
  // expected-error @below {{unsupported type 'i4' for atomic access}}
  %0 = ptr.load %p atomic acquire alignment = 1 : !ptr.ptr<#llvm.address_space<0>> -> i4
  return
}

// -----

func.func @f(%p: !ptr.ptr<#llvm.address_space<0>>) {
  // expected-error @below {{type must be LLVM type with size, but got 'index'}}
  %0 = ptr.load %p alignment = 3 : !ptr.ptr<#llvm.address_space<0>> -> index
  return
}

// -----

func.func @f(%p: vector<2x!ptr.ptr<#ptr.generic_space>>) {
  // expected-error @below {{requires the same shape for all operands and results}}
  %0 = ptr.ptr_diff %p, %p : vector<2x!ptr.ptr<#ptr.generic_space>> -> i64
  return
}

// -----

func.func @f(%p: vector<2x!ptr.ptr<#ptr.generic_space>>) {
  // expected-error @below {{requires the same shape for all operands and results}}
  %0 = ptr.ptr_diff %p, %p : vector<2x!ptr.ptr<#ptr.generic_space>> -> vector<3xi64>
  return
}

// -----

func.func @f(%p: !ptr.ptr<#ptr.generic_space>) {
  // expected-error @below {{requires the same shape for all operands and results}}
  %0 = ptr.ptr_diff %p, %p : !ptr.ptr<#ptr.generic_space> -> vector<3xi64>
  return
}

// -----

func.func @f(%p: vector<2x!ptr.ptr<#ptr.generic_space>>, %i: vector<3xi8>) {
  // expected-error @below {{shapes of base and offset must match}}
  %0 = ptr.ptr_add %p, %i : vector<2x!ptr.ptr<#ptr.generic_space>>, vector<3xi8>
  return
}

// -----

// expected-error @below {{failed to verify 'elementType': 32-bit float or 16-bit float or bfloat16 type or 32-bit}}
func.func private @f(!amx.tile<2x2xi64>)

// -----

func.func @f() {
  // expected-error @below {{bad row height: 20}}
  %0 = amx.tile_zero : !amx.tile<20x4xi8>
  return
}

// -----

func.func @f() {
  // expected-error @below {{bad column width: 3}}
  %0 = amx.tile_zero : !amx.tile<2x3xi8>
  return
}

// -----

func.func @f(%m: memref<8xi8>, %i: index) {
  // expected-error @below {{requires at least 2D memref}}
  %0 = amx.tile_load %m[%i] : memref<8xi8> into !amx.tile<2x4xi8>
  return
}

// -----

func.func @f(%a: !amx.tile<2x4xi8>, %c: !amx.tile<2x1xi32>) {
  // expected-error @below {{bad mult shape: 2 x 1 x 1}}
  %0 = amx.tile_muli %a, %a, %c : !amx.tile<2x4xi8>, !amx.tile<2x4xi8>, !amx.tile<2x1xi32>
  return
}

// -----

func.func @f(%k: vector<8xi1>, %a: vector<8xi64>) {
  // expected-error @below {{cannot use both src and constant_src}}
  %0 = x86vector.avx512.mask.compress %k, %a, %a {constant_src = dense<0> : vector<8xi64>} : vector<8xi64>, vector<8xi64>
  return
}

// -----

func.func @f(%k: vector<8xi1>, %a: vector<8xi64>) {
  // expected-error @below {{failed to verify that constant_src and dst have same type}}
  %0 = x86vector.avx512.mask.compress %k, %a {constant_src = dense<0> : vector<4xi64>} : vector<8xi64>
  return
}

// -----

func.func @f() {
  // expected-error @below {{tile ID should be a 32-bit signless integer}}
  %0 = arm_sme.zero {tile_id = 0 : i8} : vector<[4]x[4]xf32>
  return
}
