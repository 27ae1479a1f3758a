// RUN: rilm opt --lower-to-buffers --gpu-map-kernels -split-input-file %s | rilm opt -split-input-file | FileCheck %s

// A reverse moves four elements at a time.
// CHECK-LABEL: func.func @reverse
// CHECK: gpu.launch_func @kernels::@reverse_0
// CHECK: gpu.func @reverse_0
// CHECK: vector.load {{.*}} vector<4xf32>
// CHECK: vector.store {{.*}} vector<4xf32>
func.func @reverse(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %y = tosa.reverse %x {axis = 1 : i32} : (tensor<64x64xf32>) -> tensor<64x64xf32>
  return %y : tensor<64x64xf32>
}

// -----

// CHECK-LABEL: gpu.func @transpose_0
// CHECK-SAME: workgroup({{.*}}memref<1056xf32, #gpu.address_space<workgroup>>)
// CHECK: gpu.barrier
func.func @transpose(%x: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %y = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<64x64xf32>) -> tensor<64x64xf32>
  return %y : tensor<64x64xf32>
}

// -----

// The fill is part of the kernel, and subgroups are used where the environment has them.
// CHECK-LABEL: func.func @sum
// CHECK: gpu.launch_func
// CHECK-NOT: gpu.launch_func
// CHECK: gpu.subgroup_reduce add
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, GroupNonUniformArithmetic], []>, #spirv.resource_limits<>>} {
  func.func @sum(%x: tensor<512x1024xf32>) -> tensor<512x1xf32> {
    %y = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<512x1024xf32>) -> tensor<512x1xf32>
    return %y : tensor<512x1xf32>
  }
}

// -----

// CHECK-LABEL: func.func @written_loop
// CHECK-NOT: scf.parallel
// CHECK: gpu.thread_id
func.func @written_loop(%m: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
}
