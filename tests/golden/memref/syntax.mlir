// RUN: rilm opt --mlir-print-local-scope %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @views(
// CHECK-NEXT: %subview = memref.subview %arg0[%arg1, 0, 1] [2, 1, 2] [2, 1, 1] : memref<8x1x4xf32> to memref<2x2xf32, strided<[8, 1], offset: ?>>
// CHECK-NEXT: %transpose = memref.transpose %subview (d0, d1) -> (d1, d0) : memref<2x2xf32, strided<[8, 1], offset: ?>> to memref<2x2xf32, strided<[1, 8], offset: ?>>
// CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1], [2]] : memref<8x1x4xf32> into memref<8x4xf32>
// CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %collapse_shape : memref<8x4xf32> -> memref<f32>, index, index, index, index, index
func.func @views(%m: memref<8x1x4xf32>, %i: index) {
  %a = memref.subview %m[%i, 0, 1] [2, 1, 2] [2, 1, 1] : memref<8x1x4xf32> to memref<2x2xf32, strided<[8, 1], offset: ?>>
  %b = memref.transpose %a (i, j) -> (j, i) : memref<2x2xf32, strided<[8, 1], offset: ?>> to memref<2x2xf32, strided<[1, 8], offset: ?>>
  %c = memref.collapse_shape %m [[0, 1], [2]] : memref<8x1x4xf32> into memref<8x4xf32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %c : memref<8x4xf32> -> memref<f32>, index, index, index, index, index
  return
}

// CHECK-LABEL: func.func @unit_stride_is_identity(
// CHECK-NEXT: %expand_shape = memref.expand_shape %arg0 {{\[}}[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[1]>> into memref<2x3xf32>
func.func @unit_stride_is_identity(%m: memref<6xf32, strided<[1]>>) {
  %a = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<6xf32, strided<[1]>> into memref<2x3xf32>
  return
}

// CHECK-LABEL: func.func @transfers(
// CHECK-NEXT: memref.dma_start %arg0[%arg3], %arg1[%arg3], %arg3, %arg2[], %arg3, %arg3 : memref<8xf32>, memref<8xf32, 1>, memref<i32>
// CHECK-NEXT: memref.dma_wait %arg2[], %arg3 : memref<i32>
// CHECK-NEXT: memref.prefetch %arg0[%arg3], write, locality<2>, instr : memref<8xf32>
func.func @transfers(%m: memref<8xf32>, %n: memref<8xf32, 1>, %tag: memref<i32>, %i: index) {
  memref.dma_start %m[%i], %n[%i], %i, %tag[], %i, %i : memref<8xf32>, memref<8xf32, 1>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  memref.prefetch %m[%i], write, locality<2>, instr : memref<8xf32>
  return
}

// CHECK-LABEL: func.func @regions(
// CHECK-NEXT: %0 = memref.alloca_scope  -> (f32) {
// CHECK-NEXT: %1 = memref.generic_atomic_rmw %arg0[%arg1] : memref<8xf32> {
// CHECK-NEXT: ^bb0(%arg2: f32):
// CHECK-NEXT: memref.atomic_yield %arg2 : f32
// CHECK-NEXT: }
// CHECK-NEXT: memref.alloca_scope.return %1 : f32
// CHECK-NEXT: }
func.func @regions(%m: memref<8xf32>, %i: index) {
  %a = memref.alloca_scope -> (f32) {
    %b = memref.generic_atomic_rmw %m[%i] : memref<8xf32> {
    ^bb0(%old: f32):
      memref.atomic_yield %old : f32
    }
    memref.alloca_scope.return %b : f32
  }
  return
}
