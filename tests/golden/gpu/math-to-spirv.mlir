// RUN: rilm opt -split-input-file --convert-math-to-spirv %s | FileCheck %s

// Without an environment, the target is a shader with 32-bit types.
// CHECK-LABEL: func.func @shader
// CHECK-NEXT: %[[WIDE:.+]] = builtin.unrealized_conversion_cast %arg1 : f16 to f32
// CHECK-NEXT: %[[POWER:.+]] = spirv.GL.Exp %arg0 : vector<2xf32>
// CHECK-NEXT: %[[ONE:.+]] = spirv.Constant dense<1.000000e+00> : vector<2xf32>
// CHECK-NEXT: spirv.FSub %[[POWER]], %[[ONE]]
// CHECK-NEXT: %[[SINE:.+]] = spirv.GL.Sin %[[WIDE]] : f32
// CHECK-NEXT: spirv.GL.Cos %[[SINE]] : f32
// CHECK-NEXT: math.erf
// CHECK-NEXT: math.sqrt {{.*}} : f64
// CHECK-NEXT: math.sqrt {{.*}} : tensor<2xf32>
func.func @shader(%v: vector<2xf32>, %h: f16, %d: f64, %t: tensor<2xf32>) {
  %0 = math.expm1 %v : vector<2xf32>
  %1 = math.sin %h : f16
  %2 = math.cos %1 : f16
  %3 = math.erf %v : vector<2xf32>
  %4 = math.sqrt %d : f64
  %5 = math.sqrt %t : tensor<2xf32>
  return
}

// -----

// Vector16 implies Kernel.
// CHECK-LABEL: func.func @kernel
// CHECK-NEXT: spirv.CL.erf %arg0 : vector<8xf32>
// CHECK-NEXT: spirv.CL.pow
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Vector16], []>, #spirv.resource_limits<>>} {
  func.func @kernel(%v: vector<8xf32>) {
    %0 = math.erf %v : vector<8xf32>
    %1 = math.powf %v, %0 : vector<8xf32>
    return
  }
}
