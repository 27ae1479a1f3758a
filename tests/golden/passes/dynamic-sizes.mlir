// RUN: rilm run %s --function add --input 2xf32=1,2 --input 2xf32=3,4 | FileCheck %s --check-prefix=SUM
// RUN: not rilm run %s --function add --input 2xf32=1,2 --input 3xf32=1,2,3 2>&1 | FileCheck %s --check-prefix=ADD
// RUN: not rilm run %s --function cast --input 2xf32=1,2 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: not rilm run %s --function slice --input 2xf32=1,2 2>&1 | FileCheck %s --check-prefix=SLICE
// RUN: not rilm run %s --function window --input 2xf32=1,2 --input 2xf32=1,2 2>&1 | FileCheck %s --check-prefix=WINDOW
// RUN: rilm opt --convert-elementwise-to-linalg --check-dynamic-sizes %s | FileCheck %s

// SUM: 4{{.*}}6
// ADD: dimension 0 of argument 1 of @add must equal dimension 0 of argument 0 of @add
// CHECK-LABEL: func @add
//       CHECK:   cf.assert
//   CHECK-NOT:   cf.assert
//       CHECK:   return
func.func @add(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %x, %y : tensor<?xf32>
  %1 = arith.maximumf %0, %y : tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CAST: dimension 0 of argument 0 of @cast must equal 4
func.func @cast(%x: tensor<?xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<?xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// SLICE: the slice is out of bounds along dimension 0
func.func @slice(%x: tensor<?xf32>) -> tensor<2xf32> {
  %0 = tensor.extract_slice %x[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %0 : tensor<2xf32>
}

// WINDOW: dimension 0 of argument 0 of @window is too small for the op's loops
func.func @window(%x: tensor<?xf32>, %w: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.conv_1d ins(%x, %w : tensor<?xf32>, tensor<2xf32>) outs(%w : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
