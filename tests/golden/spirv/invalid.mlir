// RUN: rilm opt -split-input-file -verify-diagnostics %s

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr) {
  // expected-error @below {{invalid alignment specification without aligned memory access specification}}
  %x = spirv.Load "Function" %p {alignment = 4 : i32} : f32
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr) {
  // expected-error @below {{invalid storage_class attribute specification: "Local"}}
  %x = spirv.Load "Local" %p : f32
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr) {
  // expected-error @below {{integer literal not valid for specified type}}
  %x = spirv.Load 4 %p : f32
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr) {
  // expected-error @below {{mismatch in result type and pointer type}}
  %x = "spirv.Load"(%p) : (!ptr) -> i32
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr) {
  // expected-error @below {{invalid alignment specification without aligned memory access specification}}
  spirv.CopyMemory "Function" %p, "Function" %p : f32 {source_alignment = 4 : i32}
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
!pair = !spirv.struct<(f32, i32)>
func.func @f(%p: !spirv.ptr<!pair, Function>) {
  %i = spirv.Constant 2 : i32
  // expected-error @below {{index 2 out of bounds for '!spirv.struct<(f32, i32)>'}}
  %q = spirv.AccessChain %p[%i] : !spirv.ptr<!pair, Function>, i32 -> !ptr
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
!pair = !spirv.struct<(f32, i32)>
func.func @f(%p: !spirv.ptr<!pair, Function>) {
  %i = spirv.Constant 1 : i32
  // expected-error @below {{invalid result type: expected '!spirv.ptr<i32, Function>', but provided '!spirv.ptr<f32, Function>'}}
  %q = spirv.AccessChain %p[%i] : !spirv.ptr<!pair, Function>, i32 -> !ptr
  return
}

// -----

func.func @f(%p: !spirv.ptr<i32, Workgroup>) {
  // expected-error @below {{expected at most one of these four memory constraints to be set: `Acquire`, `Release`,`AcquireRelease` or `SequentiallyConsistent`}}
  %x = spirv.AtomicIIncrement <Device> <Acquire|Release> %p : !spirv.ptr<i32, Workgroup>
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr, %x: i32) {
  // expected-error @below {{expected 2 operands}}
  spirv.INTEL.SubgroupBlockWrite "Function" %x : i32
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr) {
  // expected-error @below {{mismatch in result type and pointer type}}
  %x = spirv.INTEL.SubgroupBlockRead %p : !ptr -> vector<2xi32>
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%x: f32) {
  // expected-error @below {{initializer must be the result of a constant or spirv.GlobalVariable op}}
  %v = spirv.Variable init(%x) : !ptr
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f() {
  // expected-error @below {{cannot have 'built_in' attribute (only allowed in spirv.GlobalVariable)}}
  %v = spirv.Variable built_in("FragCoord") : !ptr
  return
}

// -----

func.func @f() {
  // expected-error @below {{storage class must match result pointer's storage class}}
  %v = "spirv.Variable"() <{storage_class = #spirv.storage_class<Function>}> : () -> !spirv.ptr<f32, Private>
  return
}

// -----

!coop = !spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>
func.func @f(%x: f32) {
  // expected-error @below {{has incorrect number of operands: expected 1, but provided 2}}
  %v = spirv.CompositeConstruct %x, %x : (f32, f32) -> !coop
  return
}

// -----

func.func @f(%x: f32, %v: vector<2xi32>) {
  // expected-error @below {{operand element type mismatch: expected to be 'f32', but provided 'i32'}}
  %w = spirv.CompositeConstruct %x, %v : (f32, vector<2xi32>) -> vector<3xf32>
  return
}

// -----

func.func @f(%x: f32, %v: vector<2xf32>) {
  // expected-error @below {{has incorrect number of operands: expected 4, but provided 3}}
  %w = spirv.CompositeConstruct %x, %v : (f32, vector<2xf32>) -> vector<4xf32>
  return
}

// -----

!pair = !spirv.struct<(f32, i32)>
func.func @f(%s: !pair) {
  // expected-error @below {{operand type mismatch: expected operand to have a scalar or vector type, but provided '!spirv.struct<(f32, i32)>'}}
  %w = spirv.CompositeConstruct %s : (!pair) -> vector<2xf32>
  return
}

// -----

!pair = !spirv.struct<(f32, i32)>
func.func @f(%s: !pair) {
  // expected-error @below {{expected an 32-bit integer for index, but found '1.000000e+00 : f64'}}
  %x = spirv.CompositeExtract %s[1.0] : !pair
  return
}

// -----

!pair = !spirv.struct<(f32, i32)>
func.func @f(%s: !pair) {
  // expected-error @below {{index -1 out of bounds for '!spirv.struct<(f32, i32)>'}}
  %x = spirv.CompositeExtract %s[-1 : i32] : !pair
  return
}

// -----

!pair = !spirv.struct<(f32, i32)>
func.func @f(%s: !pair, %x: f32) {
  // expected-error @below {{index 2 out of bounds for '!spirv.struct<(f32, i32)>'}}
  %t = spirv.CompositeInsert %x, %s[2 : i32] : f32 into !pair
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{result type element count (2) mismatch with the number of component selectors (1)}}
  %w = spirv.VectorShuffle [0 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{component selector 4294967294 out of range: expected to be in [0, 4) or 0xffffffff}}
  %w = spirv.VectorShuffle [0 : i32, -2 : i32] %v, %v : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{expected the different bit widths for operand type and result type, but provided 'i32' and 'si32'}}
  %y = spirv.SConvert %x : i32 to si32
  return
}

// -----

!coop = !spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>
func.func @f(%m: !coop) {
  // expected-error @below {{requires the same shape for all operands and results}}
  %y = spirv.FConvert %m : !coop to !spirv.coopmatrix<4x4xf16, Subgroup, MatrixA>
  return
}

// -----

!coop = !spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>
func.func @f(%m: !coop) {
  // expected-error @below {{expected the different bit widths for operand type and result type, but provided 'f32' and 'f32'}}
  %y = spirv.FConvert %m : !coop to !coop
  return
}

// -----

func.func @f(%v: vector<3xf16>) {
  // expected-error @below {{mismatch in result type bitwidth 32 and operand type bitwidth 48}}
  %y = spirv.Bitcast %v : vector<3xf16> to i32
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
func.func @f(%p: !ptr) {
  // expected-error @below {{result must be a scalar type of unsigned integer}}
  %y = spirv.ConvertPtrToU %p : !ptr to si32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{requires Packed Vector Format attribute for integer vector operands}}
  %y = spirv.SDot %x, %x : i32 -> i32
  return
}

// -----

func.func @f(%c: vector<2xi1>, %v: vector<3xf32>) {
  // expected-error @below {{result should have the same number of elements as the condition when condition is of vector type}}
  %y = spirv.Select %c, %v, %v : vector<2xi1>, vector<3xf32>
  return
}

// -----

func.func @f(%x: f32, %i: vector<4xi32>) {
  // expected-error @below {{localid is a vector and can be with only  2 or 3 components, actual number is 4}}
  %y = spirv.GroupBroadcast <Subgroup> %x, %i : f32, vector<4xi32>
  return
}

// -----

func.func @f(%x: f32, %i: i32) {
  // expected-error @below {{id must be the result of a constant op}}
  %y = spirv.GroupNonUniformBroadcast <Subgroup> %x, %i : f32, i32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{execution scope must be 'Workgroup' or 'Subgroup'}}
  %y = spirv.GroupFAdd <Device> <Reduce> %x : f32
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @below {{execution scope must be 'Workgroup' or 'Subgroup'}}
  %y = spirv.KHR.GroupIMul <Device> <Reduce> %x : i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{execution scope must be 'Workgroup' or 'Subgroup'}}
  %y = spirv.GroupNonUniformElect <Device> : i1
  return
}

// -----

func.func @f(%x: i1) {
  // expected-error @below {{execution scope must be 'Workgroup' or 'Subgroup'}}
  %y = spirv.GroupNonUniformBallot <Device> %x : vector<4xi32>
  return
}

// -----

func.func @f(%x: i1) {
  // expected-error @below {{failed to verify that execution_scope must be Scope of value Subgroup}}
  %y = spirv.GroupNonUniformAll <Device> %x : i1
  return
}

// -----

func.func @f(%x: vector<4xi32>) {
  // expected-error @below {{failed to verify that execution_scope must be Scope of value Subgroup}}
  %y = spirv.GroupNonUniformBallotBitCount <Device> <Reduce> %x : vector<4xi32> -> i32
  return
}

// -----

func.func @f(%x: f32, %i: i32) {
  // expected-error @below {{cluster size operand must come from a constant op}}
  %y = spirv.GroupNonUniformRotateKHR <Subgroup> %x, %i, cluster_size(%i) : f32, i32, i32 -> f32
  return
}

// -----

!matrix = !spirv.matrix<2 x vector<3xf32>>
func.func @f(%m: !matrix) {
  // expected-error @below {{input matrix columns count must be equal to output matrix rows count}}
  %y = spirv.Transpose %m : !matrix -> !spirv.matrix<3 x vector<3xf32>>
  return
}

// -----

!matrix = !spirv.matrix<2 x vector<3xf32>>
func.func @f(%m: !matrix) {
  // expected-error @below {{left matrix columns' count must be equal to the right matrix rows' count}}
  %y = spirv.MatrixTimesMatrix %m, %m : !matrix, !matrix -> !matrix
  return
}

// -----

!matrix = !spirv.matrix<2 x vector<3xf32>>
func.func @f(%m: !matrix, %v: vector<3xf32>) {
  // expected-error @below {{number of columns in matrix must equal the number of components in result}}
  %y = spirv.VectorTimesMatrix %v, %m : vector<3xf32>, !matrix -> vector<3xf32>
  return
}

// -----

!matrix = !spirv.matrix<2 x vector<3xf32>>
func.func @f(%m: !matrix, %v: vector<2xf16>) {
  // expected-error @below {{matrix and result element types must match}}
  %y = spirv.MatrixTimesVector %m, %v : !matrix, vector<2xf16> -> vector<3xf16>
  return
}

// -----

!coop = !spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>
func.func @f(%m: !coop) {
  // expected-error @below {{operand #1 must be of use 'MatrixB'}}
  %y = spirv.KHR.CooperativeMatrixMulAdd %m, %m, %m : !coop, !coop -> !coop
  return
}

// -----

!ptr = !spirv.ptr<f32, Function>
!coop = !spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>
func.func @f(%p: !ptr, %m: !coop, %i: i32) {
  // expected-error @below {{not compatible with memory operand 'MakePointerVisible'}}
  spirv.KHR.CooperativeMatrixStore %p, %m, %i, <RowMajor>, <MakePointerVisible> : !ptr, !coop, i32
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!sampled = !spirv.sampled_image<!image>
func.func @f(%s: !sampled, %x: f32) {
  // expected-error @below {{Bias operand requires 1 argument}}
  %y = spirv.ImageSampleImplicitLod %s, %x ["Bias"] : !sampled, f32 -> vector<4xf32>
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!sampled = !spirv.sampled_image<!image>
func.func @f(%s: !sampled, %x: f32) {
  // expected-error @below {{Grad is only valid with explicit-lod instructions}}
  %y = spirv.ImageSampleImplicitLod %s, %x ["Grad"] : !sampled, f32 -> vector<4xf32>
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!sampled = !spirv.sampled_image<!image>
func.func @f(%s: !sampled, %x: f32) {
  // expected-error @below {{failed to verify that the result component type must match the image sampled type}}
  %y = spirv.ImageSampleImplicitLod %s, %x : !sampled, f32 -> vector<4xi32>
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!sampled = !spirv.sampled_image<!image>
func.func @f(%s: !sampled, %x: f32) {
  // expected-error @below {{it is invalid to set both the Lod and Grad bits}}
  %y = spirv.ImageSampleExplicitLod %s, %x ["Lod|Grad"] : !sampled, f32 -> vector<4xf32>
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!sampled = !spirv.sampled_image<!image>
func.func @f(%s: !sampled, %x: f32) {
  // expected-error @below {{Grad operand requires 2 arguments (scalars or vectors)}}
  %y = spirv.ImageSampleExplicitLod %s, %x ["Grad"], %x : !sampled, f32, f32 -> vector<4xf32>
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
!sampled = !spirv.sampled_image<!image>
func.func @f(%s: !sampled, %x: f32, %i: i32) {
  // expected-error @below {{for sampling operations, Lod must be a floating-point type scalar}}
  %y = spirv.ImageSampleExplicitLod %s, %x ["Lod"], %i : !sampled, f32, i32 -> vector<4xf32>
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
func.func @f(%s: !image, %i: i32) {
  // expected-error @below {{failed to verify that the result component type must match the image sampled type}}
  %y = spirv.ImageFetch %s, %i ["Lod"], %i : !image, i32, i32 -> vector<4xi32>
  return
}

// -----

!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Rgba8>
func.func @f(%s: !image, %i: i32) {
  // expected-error @below {{failed to verify that the sampled operand of the underlying image must be SamplerUnknown or NoSampler}}
  %y = spirv.ImageRead %s, %i : !image, i32 -> vector<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{expected spirv.SpecConstant or spirv.SpecConstantComposite symbol}}
  %y = spirv.mlir.referenceof @f : i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{unknown value attribute type}}
  %y = spirv.EXT.ConstantCompositeReplicate [unit] : vector<2xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{callee function 'f' not found in nearest symbol table}}
  spirv.FunctionCall @f() : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @below {{failed to verify that op must appear in a module-like op's block}}
  spirv.GlobalVariable @g : !spirv.ptr<f32, Input>
  return
}

// -----

func.func @f() {
  // expected-error @below {{invalid selection_control attribute specification: Often}}
  spirv.mlir.selection control(Often) {
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{second to last block must be the loop continue block that branches to the loop header block}}
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.Branch ^continue
  ^continue:
    spirv.Branch ^merge
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{can only have the entry and loop continue block branching to the loop header block}}
  spirv.mlir.loop {
    spirv.Branch ^header
  ^header:
    spirv.Branch ^body
  ^body:
    spirv.Branch ^header
  ^continue:
    spirv.Branch ^header
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

!tensor = !spirv.arm.tensor<2xi8>
func.func @f(%t: !tensor) {
  // expected-error @below {{failed to verify that op must appear in a spirv.ARM.Graph op's block}}
  spirv.ARM.GraphOutputs %t : !tensor
  ^next:
  return
}

// -----

// expected-error @below {{failed to verify that op must appear in a function-like op's block}}
spirv.Return

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @a : !spirv.ptr<f32, Private>
  // expected-error @below {{initializer must be result of a spirv.SpecConstant or spirv.SpecConstantCompositeOp op}}
  spirv.GlobalVariable @b initializer(@a) : !spirv.ptr<f32, Private>
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    spirv.Return
  }
  // expected-error @below {{expected spirv.GlobalVariable symbol reference instead of'@missing'}}
  spirv.EntryPoint "GLCompute" @main, @missing
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @main() "None" {
    // expected-error @below {{functions in 'spirv.module' can only contain spirv.* ops}}
    %x = arith.constant 1 : i32
    spirv.Return
  }
}

// -----

!coop = !spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>
spirv.module Logical GLSL450 {
  spirv.SpecConstant @one = 1.0 : f32
  // expected-error @below {{unsupported composite type  '!spirv.coopmatrix<8x4xf32, Subgroup, MatrixA>'}}
  spirv.SpecConstantComposite @all (@one) : !coop
}

// -----

spirv.module Logical GLSL450 {
  spirv.GlobalVariable @a : !spirv.ptr<f32, Private>
  // expected-error @below {{constituent is not a spec constant}}
  spirv.EXT.SpecConstantCompositeReplicate @all (@a) : vector<2xf32>
}

// -----

!tensor = !spirv.arm.tensor<2xi8>
// expected-error @below {{type of argument #0 must be a TensorArmType, but got 'i32'}}
spirv.ARM.Graph @g(%x: i32) -> !tensor {
  spirv.Return
}

// -----

spirv.func @f(%x: i32) "None" {
  // expected-error @below {{'selector' type ('i32') should match literals type ('i64')}}
  "spirv.Switch"(%x)[^a, ^a] <{case_operand_segments = array<i32: 0>, literals = dense<1> : vector<1xi64>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  spirv.Return
}
