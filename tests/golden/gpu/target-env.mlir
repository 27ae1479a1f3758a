// RUN: not rilm build %s --target vulkan --format gnu -o %t.spv 2>&1 | FileCheck %s
// RUN: not rilm build %s --target opencl --format gnu -o %t.spv 2>&1 | FileCheck %s --check-prefix=CL

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Float64], []>, #spirv.resource_limits<>>} {
  // CL: error: this function needs the capability Kernel
  func.func @count(%x: f64, %n: i64) -> i64 {
    %root = math.sqrt %x : f64
    // CHECK: target-env.mlir:[[@LINE+1]]:14: error: 'arith.fptosi' needs the capability Int64, which the spirv.target_env lacks
    %whole = arith.fptosi %root : f64 to i64
    return %whole : i64
  }
}
