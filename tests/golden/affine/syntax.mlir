// RUN: rilm opt --mlir-print-local-scope %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @loops(
// CHECK-NEXT: %0 = affine.for %arg3 = 0 to min affine_map<()[s0] -> (s0, 64)>()[%arg1] step 2 iter_args(%arg4 = %arg2) -> (f32) {
// CHECK-NEXT: %1 = affine.load %arg0[%arg3 * 2 + symbol(%arg1)] : memref<?xf32>
// CHECK-NEXT: affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%arg3) {
// CHECK-NEXT: affine.store %1, %arg0[%arg3] : memref<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: affine.yield %1 : f32
// CHECK-NEXT: }
func.func @loops(%m: memref<?xf32>, %n: index, %x: f32) {
  %sum = affine.for %i = 0 to min affine_map<()[s] -> (s, 64)>()[%n] step 2 iter_args(%acc = %x) -> f32 {
    %v = affine.load %m[%i * 2 + symbol(%n)] : memref<?xf32>
    affine.if affine_set<(d) : (d - 3 >= 0)>(%i) {
      affine.store %v, %m[%i] : memref<?xf32>
    }
    affine.yield %v : f32
  }
  return
}

// CHECK-LABEL: func.func @parallel(
// CHECK-NEXT: %0 = affine.parallel (%arg2, %arg3) = (0, max(%arg0, 1)) to (min(%arg0, 8), symbol(%arg0)) step (1, 4) reduce ("addf") -> (f32) {
// CHECK-NEXT: affine.yield %arg1 : f32
// CHECK-NEXT: }
func.func @parallel(%n: index, %x: f32) {
  %r = affine.parallel (%i, %j) = (0, max(%n, 1)) to (min(%n, 8), symbol(%n)) step (1, 4) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  return
}

// CHECK-LABEL: func.func @transfers(
// CHECK-NEXT: affine.dma_start %arg0[%arg2 + 1], %arg0[0], %arg1[0], %arg2 : memref<8xf32>, memref<8xf32>, memref<1xi32>
// CHECK-NEXT: affine.dma_wait %arg1[0], %arg2 : memref<1xi32>
// CHECK-NEXT: affine.prefetch %arg0[%arg2], read, locality<3>, data : memref<8xf32>
// CHECK-NEXT: %0 = affine.vector_load %arg0[%arg2] : memref<8xf32>, vector<4xf32>
func.func @transfers(%m: memref<8xf32>, %tag: memref<1xi32>, %i: index) {
  affine.dma_start %m[%i + 1], %m[0], %tag[0], %i : memref<8xf32>, memref<8xf32>, memref<1xi32>
  affine.dma_wait %tag[0], %i : memref<1xi32>
  affine.prefetch %m[%i], read, locality<3>, data : memref<8xf32>
  %v = affine.vector_load %m[%i] : memref<8xf32>, vector<4xf32>
  return
}

// CHECK-LABEL: func.func @pure_op_of_symbols(
// CHECK-NEXT: affine.for %arg2 = 0 to 8 {
// CHECK-NEXT: %0 = arith.addi %arg1, %arg1 : index
// CHECK-NEXT: %1 = affine.load %arg0[symbol(%0)] : memref<8xf32>
// CHECK-NEXT: }
func.func @pure_op_of_symbols(%m: memref<8xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %twice = arith.addi %n, %n : index
    %v = affine.load %m[symbol(%twice)] : memref<8xf32>
  }
  return
}

// CHECK-LABEL: func.func @size_of_inner_buffer(
// CHECK-NEXT: affine.for %arg1 = 0 to 8 {
// CHECK-NEXT: %alloc = memref.alloc(%arg0) : memref<?xf32>
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %dim = memref.dim %alloc, %c0 : memref<?xf32>
// CHECK-NEXT: affine.for %arg2 = 0 to %dim {
// CHECK-NEXT: }
// CHECK-NEXT: }
func.func @size_of_inner_buffer(%n: index) {
  affine.for %i = 0 to 8 {
    %m = memref.alloc(%n) : memref<?xf32>
    %c0 = arith.constant 0 : index
    %size = memref.dim %m, %c0 : memref<?xf32>
    affine.for %j = 0 to %size {
    }
  }
  return
}

// CHECK-LABEL: func.func @remainder_of_symbols(
// CHECK-NEXT: affine.for %arg1 = 0 to 8 {
// CHECK-NEXT: %0 = arith.remsi %arg0, %arg0 : index
// CHECK-NEXT: affine.for %arg2 = 0 to %0 {
// CHECK-NEXT: }
// CHECK-NEXT: }
func.func @remainder_of_symbols(%n: index) {
  affine.for %i = 0 to 8 {
    %q = arith.remsi %n, %n : index
    affine.for %j = 0 to %q {
    }
  }
  return
}

// CHECK-LABEL: func.func @zero_step(
// CHECK-NEXT: affine.for %arg0 = 0 to 4 step 0 {
// CHECK-NEXT: }
func.func @zero_step() {
  affine.for %i = 0 to 4 step 0 {
  }
  return
}
