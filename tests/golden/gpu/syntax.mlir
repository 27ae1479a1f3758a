// RUN: rilm opt %s | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
    gpu.func @sum(%x: f32) workgroup(%tile: memref<8xf32, 3> {user.align = 16}) private(%own: memref<1xf32, 5>) kernel {
      %lane = gpu.thread_id y
      %total = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %most = gpu.subgroup_reduce maximumf %x cluster(size = 4) : (f32) -> f32
      %part = gpu.warp_execute_on_lane_0(%lane)[32] args(%x : f32) -> (vector<2xf32>) {
      ^bb0(%y: f32):
        %whole = vector.broadcast %y : f32 to vector<64xf32>
        gpu.yield %whole : vector<64xf32>
      }
      gpu.return
    }
  }
  gpu.binary @built <#gpu.select_object<1>> [#gpu.object<#nvvm.target, assembly = "ptx">, #gpu.object<#rocdl.target,
      kernels = <[#gpu.kernel_metadata<"b", () -> ()>, #gpu.kernel_metadata<"a", () -> ()>]>, "code">]
  func.func @host(%n: index, %m: i32, %x: f32, %tile: !gpu.mma_matrix<16x8xf16, "AOp">) {
    %start = gpu.wait async
    %buffer, %ready = gpu.alloc async [%start] (%n) : memref<?xf32>
    gpu.launch_func @kernels::@sum clusters in (%m, %m, %m) blocks in (%m, %m, %m) threads in (%m, %m, %m) : i32 args(%x : f32)
    %done = gpu.launch async [%ready] clusters(%c0, %c1, %c2) in (%s0 = %n, %s1 = %n, %s2 = %n)
        blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n) threads(%t0, %t1, %t2) in (%w0 = %n, %w1 = %n, %w2 = %n)
        dynamic_shared_memory_size %m module(@kernels) workgroup(%shared : memref<4xf32, 3>) {
      %sum = arith.addi %c1, %s2 : index
      gpu.terminator
    }
    gpu.wait [%done]
    return
  }
}

// CHECK: module attributes {gpu.container_module} {
// CHECK: gpu.module @kernels [#nvvm.target<chip = "sm_80">] {
// CHECK: gpu.func @sum(%arg0: f32) workgroup(%arg1 : memref<8xf32, 3> {user.align = 16 : i64}) private(%arg2 : memref<1xf32, 5>) kernel {
// CHECK: %thread_id_y = gpu.thread_id  y
// CHECK: %0 = gpu.all_reduce  add %arg0 uniform {
// CHECK: } : (f32) -> f32
// CHECK: %1 = gpu.subgroup_reduce  maximumf %arg0 cluster(size = 4) : (f32) -> f32
// CHECK: %2 = gpu.warp_execute_on_lane_0(%thread_id_y)[32] args(%arg0 : f32) -> (vector<2xf32>) {
// CHECK: ^bb0(%arg3: f32):
// CHECK: %3 = vector.broadcast %arg3 : f32 to vector<64xf32>
// CHECK: gpu.yield %3 : vector<64xf32>
// CHECK: gpu.return
// CHECK: gpu.binary @built <#gpu.select_object<1 : i64>> [#gpu.object<#nvvm.target, assembly = "ptx">, #gpu.object<#rocdl.target, kernels = <[#gpu.kernel_metadata<"a", () -> ()>, #gpu.kernel_metadata<"b", () -> ()>]>, "code">]
// CHECK: func.func @host(%arg0: index, %arg1: i32, %arg2: f32, %arg3: !gpu.mma_matrix<16x8xf16, "AOp">) {
// CHECK: %0 = gpu.wait async
// CHECK: %memref, %asyncToken = gpu.alloc async [%0] (%arg0) : memref<?xf32>
// CHECK: gpu.launch_func  @kernels::@sum clusters in (%arg1, %arg1, %arg1) blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i32 args(%arg2 : f32)
// CHECK: %1 = gpu.launch async [%asyncToken] clusters(%arg16, %arg17, %arg18) in (%arg19 = %arg0, %arg20 = %arg0, %arg21 = %arg0) blocks(%arg4, %arg5, %arg6) in (%arg10 = %arg0, %arg11 = %arg0, %arg12 = %arg0) threads(%arg7, %arg8, %arg9) in (%arg13 = %arg0, %arg14 = %arg0, %arg15 = %arg0) dynamic_shared_memory_size %arg1 module(@kernels) workgroup(%arg22 : memref<4xf32, 3>) {
// CHECK: %2 = arith.addi %arg17, %arg21 : index
// CHECK: gpu.terminator
// CHECK: gpu.wait [%1]
