// RUN: rilm opt --mlir-print-local-scope %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @allocation(
// CHECK-NEXT: %0 = bufferization.alloc_tensor(%arg1) size_hint=%arg1 : tensor<?xf32>
// CHECK-NEXT: %1 = bufferization.alloc_tensor() copy(%arg0) {memory_space = 1 : i64} : tensor<?xf32>
func.func @allocation(%t: tensor<?xf32>, %n: index) {
  %a = bufferization.alloc_tensor(%n) size_hint=%n : tensor<?xf32>
  %b = bufferization.alloc_tensor() copy(%t) {memory_space = 1} : tensor<?xf32>
  return
}

// CHECK-LABEL: func.func @conversions(
// CHECK-NEXT: %0 = bufferization.to_buffer %arg0 read_only : tensor<4xf32> to memref<4xf32>
// CHECK-NEXT: %1 = bufferization.to_tensor %0 restrict : memref<4xf32> to tensor<4xf32>
// CHECK-NEXT: %alloc = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
// CHECK-NEXT: %2 = bufferization.dealloc (%alloc : memref<4xf32>) if (%arg1) retain (%0 : memref<4xf32>)
func.func @conversions(%t: tensor<4xf32> {bufferization.writable = true}, %c: i1) {
  %m = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
  %u = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %n = memref.alloc() {bufferization.manual_deallocation} : memref<4xf32>
  %kept = bufferization.dealloc (%n : memref<4xf32>) if (%c) retain (%m : memref<4xf32>)
  return
}
