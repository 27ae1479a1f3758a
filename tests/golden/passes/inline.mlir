// RUN: rilm opt --inline %s | FileCheck %s

// CHECK-NOT: func private @double
func.func private @double(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %x, %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: func @quadruple
//  CHECK-NEXT:   arith.addf
//  CHECK-NEXT:   arith.addf
func.func @quadruple(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @double(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = call @double(%0) : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func @endless
//  CHECK-NEXT:   call @endless
func.func @endless(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @endless(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
