// RUN: rilm opt --mlir-print-op-generic --mlir-print-local-scope %s | FileCheck %s

// CHECK: "linalg.conv_1d_nwc_wcf"
// CHECK-NEXT: ^bb0(%[[X:.*]]: f16, %[[W:.*]]: i8, %[[OUT:.*]]: f32):
// CHECK-NEXT: %[[A:.*]] = "arith.extf"(%[[X]])
// CHECK-NEXT: %[[B:.*]] = "arith.sitofp"(%[[W]])
// CHECK-NEXT: %[[PRODUCT:.*]] = "arith.mulf"(%[[A]], %[[B]])
// CHECK-NEXT: %[[SUM:.*]] = "arith.addf"(%[[OUT]], %[[PRODUCT]])
// CHECK-NEXT: "linalg.yield"(%[[SUM]])
// CHECK-NEXT: linalg.memoized_indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3 * 3, d4)>,
// CHECK-SAME: -> (d3, d4, d2)>, {{.*}} -> (d0, d1, d2)>]
func.func @convolution(%x: memref<1x9x3xf16>, %w: memref<2x3x5xi8>, %out: memref<1x3x5xf32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
    ins(%x, %w : memref<1x9x3xf16>, memref<2x3x5xi8>) outs(%out : memref<1x3x5xf32>)
  return
}

// CHECK: "linalg.quantized_matmul"
// CHECK-NEXT: ^bb0(%[[X:.*]]: i8, %[[Y:.*]]: i8, %[[X0:.*]]: i32, %[[Y0:.*]]: i32, %{{.*}}: i32):
// CHECK-NEXT: %[[WIDE_X:.*]] = "arith.extsi"(%[[X]])
// CHECK-NEXT: %[[A:.*]] = "arith.subi"(%[[WIDE_X]], %[[X0]])
// CHECK-NEXT: %[[WIDE_Y:.*]] = "arith.extsi"(%[[Y]])
// CHECK-NEXT: %[[B:.*]] = "arith.subi"(%[[WIDE_Y]], %[[Y0]])
// CHECK-NEXT: "arith.muli"(%[[A]], %[[B]])
func.func @zero_points(%x: memref<2x2xi8>, %x0: i32, %y0: i32, %out: memref<2x2xi32>) {
  linalg.quantized_matmul ins(%x, %x, %x0, %y0 : memref<2x2xi8>, memref<2x2xi8>, i32, i32) outs(%out : memref<2x2xi32>)
  return
}

// CHECK: "linalg.pooling_nwc_max_unsigned"
// CHECK-NEXT: ^bb0(%[[X:.*]]: i8, %{{.*}}: f32, %[[OUT:.*]]: i32):
// CHECK-NEXT: %[[WIDE:.*]] = "arith.extui"(%[[X]])
// CHECK-NEXT: "arith.maxui"(%[[OUT]], %[[WIDE]])
func.func @pooling(%x: memref<1x4x1xi8>, %window: memref<2xf32>, %out: memref<1x3x1xi32>) {
  linalg.pooling_nwc_max_unsigned ins(%x, %window : memref<1x4x1xi8>, memref<2xf32>) outs(%out : memref<1x3x1xi32>)
  return
}

// CHECK: "linalg.dot"
// CHECK: "arith.andi"
// CHECK-NEXT: "arith.ori"
func.func @booleans(%x: memref<4xi1>, %out: memref<i1>) {
  linalg.dot ins(%x, %x : memref<4xi1>, memref<4xi1>) outs(%out : memref<i1>)
  return
}

// The short form of a reduction passes the accumulator first.
// CHECK: "linalg.reduce"
// CHECK-NEXT: ^bb0(%[[X:.*]]: f32, %[[OUT:.*]]: f32):
// CHECK-NEXT: "arith.subf"(%[[OUT]], %[[X]])
func.func @short_reduction(%x: memref<4xf32>, %out: memref<f32>) {
  linalg.reduce { arith.subf } ins(%x : memref<4xf32>) outs(%out : memref<f32>) dimensions = [0]
  return
}
