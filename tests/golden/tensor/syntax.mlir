// RUN: rilm opt --mlir-print-local-scope %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @slices(
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[0, %arg1, 0] [1, 4, 4] [1, 2, 1] : tensor<8x16x4xf32> to tensor<4x4xf32>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[7, 0, 0] [1, 4, 4] [1, 1, 1] : tensor<4x4xf32> into tensor<8x16x4xf32>
func.func @slices(%t: tensor<8x16x4xf32>, %i: index) {
  %a = tensor.extract_slice %t[0, %i, 0] [1, 4, 4] [1, 2, 1] : tensor<8x16x4xf32> to tensor<4x4xf32>
  %b = tensor.insert_slice %a into %t[7, 0, 0] [1, 4, 4] [1, 1, 1] : tensor<4x4xf32> into tensor<8x16x4xf32>
  return
}

// CHECK-LABEL: func.func @reshapes(
// CHECK-NEXT: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1], [2, 3]] output_shape [%arg1, 2, 2, 3] : tensor<?x6xf32> into tensor<?x2x2x3xf32>
// CHECK-NEXT: %collapsed = tensor.collapse_shape %expanded {{\[}}[0], [1, 2, 3]] : tensor<?x2x2x3xf32> into tensor<?x12xf32>
// CHECK-NEXT: %reshape = tensor.reshape %collapsed(%arg2) : (tensor<?x12xf32>, tensor<1xindex>) -> tensor<?xf32>
func.func @reshapes(%t: tensor<?x6xf32>, %n: index, %s: tensor<1xindex>) {
  %a = tensor.expand_shape %t [[0, 1], [2, 3]] output_shape [%n, 2, 2, 3] : tensor<?x6xf32> into tensor<?x2x2x3xf32>
  %b = tensor.collapse_shape %a [[0], [1, 2, 3]] : tensor<?x2x2x3xf32> into tensor<?x12xf32>
  %c = tensor.reshape %b(%s) : (tensor<?x12xf32>, tensor<1xindex>) -> tensor<?xf32>
  return
}

// CHECK-LABEL: func.func @elements(
// CHECK-NEXT: %from_elements = tensor.from_elements %arg0, %arg0 : tensor<2xf32>
// CHECK-NEXT: %inserted = tensor.insert %arg0 into %from_elements[%arg1] : tensor<2xf32>
// CHECK-NEXT: %extracted = tensor.extract %inserted[%arg1] : tensor<2xf32>
// CHECK-NEXT: %splat = tensor.splat %extracted[%arg1] : tensor<?xf32>
// CHECK-NEXT: %concat = tensor.concat dim(0) %from_elements, %splat : (tensor<2xf32>, tensor<?xf32>) -> tensor<5xf32>
// CHECK-NEXT: %0 = tensor.bitcast %concat : tensor<5xf32> to tensor<5xui32>
func.func @elements(%x: f32, %i: index) {
  %a = tensor.from_elements %x, %x : tensor<2xf32>
  %b = tensor.insert %x into %a[%i] : tensor<2xf32>
  %c = tensor.extract %b[%i] : tensor<2xf32>
  %d = tensor.splat %c[%i] : tensor<?xf32>
  %e = tensor.concat dim(0) %a, %d : (tensor<2xf32>, tensor<?xf32>) -> tensor<5xf32>
  %f = tensor.bitcast %e : tensor<5xf32> to tensor<5xui32>
  return
}

// CHECK-LABEL: func.func @padding(
// CHECK-NEXT: %padded = tensor.pad %arg0 nofold low[1] high[2] {
// CHECK-NEXT: ^bb0(%arg2: index):
// CHECK-NEXT: tensor.yield %arg1 : f32
// CHECK-NEXT: } : tensor<3xf32> to tensor<6xf32>
func.func @padding(%t: tensor<3xf32>, %x: f32) {
  %a = tensor.pad %t nofold low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<6xf32>
  return
}
