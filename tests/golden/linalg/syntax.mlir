// RUN: rilm opt --mlir-print-local-scope %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @generic(
// CHECK-NEXT: %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<4x8xf32>) outs(%arg1 : tensor<4xf32>) attrs =  {note} {
// CHECK-NEXT: ^bb0(%in: f32, %out: f32):
// CHECK-NEXT: %1 = linalg.index 1 : index
// CHECK-NEXT: %2 = arith.addf %in, %out : f32
// CHECK-NEXT: linalg.yield %2 : f32
// CHECK-NEXT: } -> tensor<4xf32>
func.func @generic(%a: tensor<4x8xf32>, %b: tensor<4xf32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%a : tensor<4x8xf32>) outs(%b : tensor<4xf32>) attrs = {note} {
  ^bb0(%x: f32, %sum: f32):
    %j = linalg.index 1 : index
    %s = arith.addf %x, %sum : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return
}

// CHECK-LABEL: func.func @short_forms(
// CHECK-NEXT: %mapped = linalg.map { arith.muli {overflowFlags = #arith.overflow<none>} } ins(%arg0, %arg0 : tensor<4x8xi32>, tensor<4x8xi32>) outs(%arg0 : tensor<4x8xi32>)
// CHECK-NEXT: %reduced = linalg.reduce ins(%mapped : tensor<4x8xi32>) outs(%arg1 : tensor<4xi32>) dimensions = [1]
// CHECK-NEXT: (%in: i32, %init: i32) {
// CHECK-NEXT: %0 = arith.subi %in, %init : i32
// CHECK-NEXT: linalg.yield %0 : i32
// CHECK-NEXT: }
// CHECK-NEXT: %transposed = linalg.transpose ins(%arg0 : tensor<4x8xi32>) outs(%arg2 : tensor<8x4xi32>) permutation = [1, 0]
// CHECK-NEXT: %broadcasted = linalg.broadcast ins(%reduced : tensor<4xi32>) outs(%arg2 : tensor<8x4xi32>) dimensions = [0]
func.func @short_forms(%a: tensor<4x8xi32>, %b: tensor<4xi32>, %c: tensor<8x4xi32>) {
  %m = linalg.map { arith.muli } ins(%a, %a : tensor<4x8xi32>, tensor<4x8xi32>) outs(%a : tensor<4x8xi32>)
  %r = linalg.reduce ins(%m : tensor<4x8xi32>) outs(%b : tensor<4xi32>) dimensions = [1] (%x: i32, %y: i32) {
    %s = arith.subi %x, %y : i32
    linalg.yield %s : i32
  }
  %t = linalg.transpose ins(%a : tensor<4x8xi32>) outs(%c : tensor<8x4xi32>) permutation = [1, 0]
  %w = linalg.broadcast ins(%r : tensor<4xi32>) outs(%c : tensor<8x4xi32>) dimensions = [0]
  return
}

// CHECK-LABEL: func.func @transposed_matmul(
// CHECK-NEXT: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0, %arg1 : memref<8x4xi8>, memref<8x2xi8>) outs(%arg2 : memref<4x2xi32>)
func.func @transposed_matmul(%a: memref<8x4xi8>, %b: memref<8x2xi8>, %c: memref<4x2xi32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %b : memref<8x4xi8>, memref<8x2xi8>) outs(%c : memref<4x2xi32>)
  return
}

// CHECK-LABEL: func.func @strided_convolution(
// CHECK-NEXT: linalg.conv_1d_nwc_wcf {dilations = dense<3> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : memref<1x9x3xf16>, memref<2x3x5xf16>) outs(%arg2 : memref<1x3x5xf32>)
func.func @strided_convolution(%a: memref<1x9x3xf16>, %b: memref<2x3x5xf16>, %c: memref<1x3x5xf32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>} ins(%a, %b : memref<1x9x3xf16>, memref<2x3x5xf16>) outs(%c : memref<1x3x5xf32>)
  return
}

// CHECK-LABEL: func.func @complex_copy(
// CHECK-NEXT: linalg.copy ins(%arg0 : memref<4xi8>) outs(%arg1 : memref<4xcomplex<f32>>)
// CHECK-NEXT: linalg.copy ins(%arg1 : memref<4xcomplex<f32>>) outs(%arg2 : memref<4xcomplex<f64>>)
func.func @complex_copy(%a: memref<4xi8>, %b: memref<4xcomplex<f32>>, %c: memref<4xcomplex<f64>>) {
  linalg.copy ins(%a : memref<4xi8>) outs(%b : memref<4xcomplex<f32>>)
  linalg.copy ins(%b : memref<4xcomplex<f32>>) outs(%c : memref<4xcomplex<f64>>)
  return
}

// CHECK-LABEL: func.func @packing(
// CHECK-NEXT: %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4] into %arg1 : tensor<7x8xf32> -> tensor<8x2x4xf32>
func.func @packing(%a: tensor<7x8xf32>, %b: tensor<8x2x4xf32>, %x: f32) {
  %p = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<7x8xf32> -> tensor<8x2x4xf32>
  return
}
