// RUN: rilm opt %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt | FileCheck %s

tosa.variable @counter = dense<0> : tensor<2xi32>
tosa.variable @cache {note} : tensor<?x4xf32>
func.func @keywords(%x: tensor<2x3xf32>) {
  %0 = tosa.maximum %x, %x {nan_mode = PROPAGATE} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tosa.reduce_min %x {axis = 1 : i32, nan_mode = #tosa.nan_mode<IGNORE>} : (tensor<2x3xf32>) -> tensor<?x1xf32>
  %2 = tosa.variable_read @cache : tensor<8x4xf32>
  return
}
func.func @control(%c: tensor<i1>, %x: tensor<f32>) {
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<f32> {
    tosa.yield %x : tensor<f32>
  } else {
    tosa.yield %x : tensor<f32>
  }
  %1 = tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<f32>) -> tensor<f32> {
  ^then(%a: tensor<f32>):
    tosa.yield %a : tensor<f32>
  } else {
  ^else(%a: tensor<f32>):
    tosa.yield %a : tensor<f32>
  }
  %2 = tosa.while_loop (%a = %x) : (tensor<f32>) -> tensor<f32> {
    tosa.yield %c : tensor<i1>
  } do {
  ^body(%a: tensor<f32>):
    tosa.yield %a : tensor<f32>
  }
  return
}

// CHECK: module {
// CHECK-NEXT: tosa.variable @counter = dense<0> : tensor<2xi32>
// CHECK-NEXT: tosa.variable @cache {note} : tensor<?x4xf32>
// CHECK-NEXT: func.func @keywords(%arg0: tensor<2x3xf32>) {
// CHECK-NEXT: %0 = tosa.maximum %arg0, %arg0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT: %1 = tosa.reduce_min %arg0 {axis = 1 : i32, nan_mode = IGNORE} : (tensor<2x3xf32>) -> tensor<?x1xf32>
// CHECK-NEXT: %2 = tosa.variable_read @cache : tensor<8x4xf32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @control(%arg0: tensor<i1>, %arg1: tensor<f32>) {
// CHECK-NEXT: %0 = tosa.cond_if %arg0 : tensor<i1> -> tensor<f32> {
// CHECK-NEXT: tosa.yield %arg1 : tensor<f32>
// CHECK-NEXT: } else {
// CHECK-NEXT: tosa.yield %arg1 : tensor<f32>
// CHECK-NEXT: }
// CHECK-NEXT: %1 = tosa.cond_if %arg0 (%arg2 = %arg1) : tensor<i1> (tensor<f32>) -> tensor<f32> {
// CHECK-NEXT: ^bb0(%arg2: tensor<f32>):
// CHECK-NEXT: tosa.yield %arg2 : tensor<f32>
// CHECK-NEXT: } else {
// CHECK-NEXT: ^bb0(%arg2: tensor<f32>):
// CHECK-NEXT: tosa.yield %arg2 : tensor<f32>
// CHECK-NEXT: }
// CHECK-NEXT: %2 = tosa.while_loop (%arg2 = %arg1) : (tensor<f32>) -> tensor<f32> {
// CHECK-NEXT: tosa.yield %arg0 : tensor<i1>
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg2: tensor<f32>):
// CHECK-NEXT: tosa.yield %arg2 : tensor<f32>
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
