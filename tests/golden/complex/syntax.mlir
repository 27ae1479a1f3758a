// RUN: rilm opt %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt | FileCheck %s

func.func @numbers(%bits: i64) attributes {test.number = #complex.number<:f16 0.1, -2.0>} {
  %0 = complex.constant [1.0 : f32, 0.5 : f32] : complex<f32>
  %1 = complex.bitcast %bits : i64 to complex<f32>
  %2 = complex.abs %1 : complex<f32>
  return
}

// CHECK: module {
// CHECK-NEXT: func.func @numbers(%arg0: i64) attributes {test.number = #complex.number<:f16 9.997550e-02, -2.000000e+00> : complex<f16>} {
// CHECK-NEXT: %cst = complex.constant [1.000000e+00 : f32, 5.000000e-01 : f32] : complex<f32>
// CHECK-NEXT: %0 = complex.bitcast %arg0 : i64 to complex<f32>
// CHECK-NEXT: %1 = complex.abs %0 : complex<f32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
