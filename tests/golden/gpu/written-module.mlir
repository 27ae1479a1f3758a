// RUN: rilm build %s -o %t.spv && spirv-val --target-env vulkan1.1 %t.spv
// RUN: rilm build %s --target opencl --emit spvasm -o - | FileCheck %s

// CHECK: Version: 1.3
// CHECK: OpEntryPoint GLCompute %{{[0-9]+}} "count"
// CHECK: OpDecorate %{{[0-9]+}} Binding 2
// CHECK: OpSpecConstant
// CHECK: OpPhi
// CHECK: OpLoopMerge
// CHECK: OpSelectionMerge
// CHECK: OpGroupNonUniformIAdd
// CHECK: OpExtInst {{.*}} SAbs
// CHECK: OpAtomicIAdd
!counters = !spirv.ptr<!spirv.struct<(!spirv.rtarray<i32, stride=4> [0])>, StorageBuffer>

spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []> {
  spirv.GlobalVariable @counters bind(0, 2) : !counters
  spirv.SpecConstant @rounds spec_id(1) = 4 : i32

  spirv.func @count() "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %rounds = spirv.mlir.referenceof @rounds : i32
    %counters = spirv.mlir.addressof @counters : !counters
    spirv.mlir.loop {
      spirv.Branch ^header(%zero : i32)
    ^header(%i: i32):
      %more = spirv.SLessThan %i, %rounds : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %is_later = spirv.INotEqual %i, %zero : i32
      spirv.mlir.selection {
        spirv.BranchConditional %is_later, ^then, ^done
      ^then:
        spirv.FunctionCall @add(%i) : (i32) -> ()
        spirv.Branch ^done
      ^done:
        spirv.mlir.merge
      }
      spirv.Branch ^latch
    ^latch:
      %next = spirv.IAdd %i, %one : i32
      spirv.Branch ^header(%next : i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }

  spirv.func @add(%x: i32) "DontInline" {
    %zero = spirv.Constant 0 : i32
    %counters = spirv.mlir.addressof @counters : !counters
    %slot = spirv.AccessChain %counters[%zero, %x] : !counters, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %sum = spirv.GroupNonUniformIAdd <Subgroup> <Reduce> %x : i32 -> i32
    %size = spirv.GL.SAbs %sum : i32
    %old = spirv.AtomicIAdd <Device> <None> %slot, %size : !spirv.ptr<i32, StorageBuffer>
    spirv.Return
  }

  spirv.EntryPoint "GLCompute" @count
  spirv.ExecutionMode @count "LocalSize", 8, 1, 1
}
