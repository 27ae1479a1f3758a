// What `rilm opt` accepts and `rilm check` remarks on.
// RUN: rilm opt %s | FileCheck %s --check-prefix=OPT
// RUN: grep -v RUN: %s | not rilm check --format gnu - 2>&1 | FileCheck %s

// OPT-LABEL: @rank_zero
func.func @rank_zero(%x: tensor<f32>) {
  // CHECK: warning: 'tosa.reverse' op on a tensor of rank 0 is refused by MLIR 22
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<f32>) -> tensor<f32>
  // CHECK: warning: 'tosa.reduce_sum' op on a tensor of rank 0 is refused by MLIR 22
  %1 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<f32>) -> tensor<f32>
  return
}

// OPT-LABEL: @resized
func.func @resized(%x: tensor<4x2xf32>) {
  // CHECK: error: 'tosa.reverse' op expect input and output to have the same shape, got 'tensor<4x2xf32>' and 'tensor<4x7xf32>'
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<4x2xf32>) -> tensor<4x7xf32>
  // CHECK-NOT: error:
  %1 = tosa.reverse %x {axis = 0 : i32} : (tensor<4x2xf32>) -> tensor<?x2xf32>
  return
}
