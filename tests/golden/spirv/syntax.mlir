// RUN: rilm opt %s | FileCheck %s

!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>

spirv.module @shader Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @data bind(0, 2) : !buffer
  spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.SpecConstant @limit spec_id(3) = 8 : i32
  spirv.SpecConstantComposite @limits (@limit, @limit) : vector<2xi32>
  spirv.func @main() "Inline|Pure" {
    %zero = spirv.Constant 0 : i32
    %limit = spirv.mlir.referenceof @limit : i32
    %twice = spirv.SpecConstantOperation wraps "spirv.IAdd"(%limit, %limit) : (i32, i32) -> i32
    %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    %ids = spirv.Load "Input" %id ["Aligned", 16] : vector<3xi32>
    %x = spirv.CompositeExtract %ids[0 : i32] : vector<3xi32>
    %moved = spirv.CompositeInsert %x, %ids[2 : i32] : i32 into vector<3xi32>
    %carry = spirv.IAddCarry %x, %x : !spirv.struct<(i32, i32)>
    %inside = spirv.SLessThan %x, %twice : i32
    %count = spirv.Variable init(%zero) : !spirv.ptr<i32, Function>
    spirv.CopyMemory "Function" %count, "Function" %count ["Volatile"], ["Aligned", 4] : i32
    spirv.mlir.selection control(Flatten) {
      spirv.BranchConditional %inside [9, 1], ^store(%x : i32), ^merge
    ^store(%at: i32):
      %data = spirv.mlir.addressof @data : !buffer
      %cell = spirv.AccessChain %data[%zero, %at] : !buffer, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
      %one = spirv.Constant 1.0 : f32
      spirv.Store "StorageBuffer" %cell, %one ["Volatile"] : f32
      spirv.Switch %x : i32, [default: ^merge, 4: ^store(%zero : i32)]
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}

spirv.ARM.Graph @graph() -> !spirv.arm.tensor<2xi8> {
  %values = spirv.Constant dense<[1, 2]> : !spirv.arm.tensor<2xi8>
  spirv.ARM.GraphOutputs %values : !spirv.arm.tensor<2xi8>
}

// CHECK: spirv.module @shader Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
// CHECK: spirv.GlobalVariable @data bind(0, 2) : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
// CHECK: spirv.GlobalVariable @id built_in("GlobalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
// CHECK: spirv.SpecConstant @limit spec_id(3) = 8 : i32
// CHECK: spirv.SpecConstantComposite @limits (@limit, @limit) : vector<2xi32>
// CHECK: spirv.func @main() "Inline|Pure" {
// CHECK: %cst0_i32 = spirv.Constant 0 : i32
// CHECK: %0 = spirv.mlir.referenceof @limit : i32
// CHECK: %1 = spirv.SpecConstantOperation wraps "spirv.IAdd"(%0, %0) : (i32, i32) -> i32
// CHECK: %id_addr = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
// CHECK: %2 = spirv.Load "Input" %id_addr ["Aligned", 16] : vector<3xi32>
// CHECK: %3 = spirv.CompositeExtract %2[0 : i32] : vector<3xi32>
// CHECK: %4 = spirv.CompositeInsert %3, %2[2 : i32] : i32 into vector<3xi32>
// CHECK: %5 = spirv.IAddCarry %3, %3 : !spirv.struct<(i32, i32)>
// CHECK: %6 = spirv.SLessThan %3, %1 : i32
// CHECK: %7 = spirv.Variable init(%cst0_i32) : !spirv.ptr<i32, Function>
// CHECK: spirv.CopyMemory  "Function" %7,  "Function" %7 ["Volatile"],  ["Aligned", 4] : i32
// CHECK: spirv.mlir.selection control(Flatten) {
// CHECK: spirv.BranchConditional %6 [9, 1], ^bb1(%3 : i32), ^bb2
// CHECK: ^bb1(%8: i32):
// CHECK: %data_addr = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>
// CHECK: %9 = spirv.AccessChain %data_addr[%cst0_i32, %8] : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0])>, StorageBuffer>, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
// CHECK: %cst_f32 = spirv.Constant 1.000000e+00 : f32
// CHECK: spirv.Store "StorageBuffer" %9, %cst_f32 ["Volatile"] : f32
// CHECK: spirv.Switch %3 : i32, [
// CHECK: default: ^bb2,
// CHECK: 4: ^bb1(%cst0_i32 : i32)
// CHECK: ]
// CHECK: ^bb2:
// CHECK: spirv.mlir.merge
// CHECK: spirv.Return
// CHECK: spirv.EntryPoint "GLCompute" @main, @id
// CHECK: spirv.ExecutionMode @main "LocalSize", 64, 1, 1
// CHECK: spirv.ARM.Graph @graph() -> !spirv.arm.tensor<2xi8> {
// CHECK: %cst = spirv.Constant dense<[1, 2]> : !spirv.arm.tensor<2xi8>
// CHECK: spirv.ARM.GraphOutputs %cst : !spirv.arm.tensor<2xi8>
