// RUN: rilm opt --mlir-print-local-scope %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: func.func @transfers(
// CHECK-NEXT: %0 = vector.transfer_read %arg0[%arg2, %arg2], %arg3, %arg4 {permutation_map = affine_map<(d0, d1) -> (d1, d0)>} : memref<?x?xf32>, vector<4x2xf32>
// CHECK-NEXT: %1 = vector.transfer_write %0, %arg1[%arg2, %arg2] {in_bounds = [true, false]} : vector<4x2xf32>, tensor<8x8xf32>
func.func @transfers(%m: memref<?x?xf32>, %t: tensor<8x8xf32>, %i: index, %x: f32, %k: vector<2x4xi1>) {
  %a = vector.transfer_read %m[%i, %i], %x, %k {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xf32>, vector<4x2xf32>
  %b = vector.transfer_write %a, %t[%i, %i] {in_bounds = [true, false]} : vector<4x2xf32>, tensor<8x8xf32>
  return
}

// CHECK-LABEL: func.func @products(
// CHECK-NEXT: %0 = vector.outerproduct %arg0, %arg1 : vector<4xf32>, vector<[2]xf32>
// CHECK-NEXT: %1 = vector.mask %arg3 { vector.contract {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %arg0, %arg0, %arg2 : vector<4xf32>, vector<4xf32> into f32 } : vector<4xi1> -> f32
func.func @products(%a: vector<4xf32>, %b: vector<[2]xf32>, %x: f32, %k: vector<4xi1>) {
  %o = vector.outerproduct %a, %b : vector<4xf32>, vector<[2]xf32>
  %d = vector.mask %k { vector.contract {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]} %a, %a, %x : vector<4xf32>, vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// CHECK-LABEL: func.func @elements(
// CHECK-NEXT: %0 = vector.extract %arg0[%arg1] : vector<2xf32> from vector<2x2xf32>
// CHECK-NEXT: %1 = vector.shuffle %0, %0 [3, -1, 0] : vector<2xf32>, vector<2xf32>
// CHECK-NEXT: %2:3 = vector.to_elements %1 : vector<3xf32>
// CHECK-NEXT: %3 = vector.interleave %0, %0 : vector<2xf32> -> vector<4xf32>
// CHECK-NEXT: %res1, %res2 = vector.deinterleave %3 : vector<4xf32> -> vector<2xf32>
func.func @elements(%a: vector<2x2xf32>, %i: index) {
  %r = vector.extract %a[%i] : vector<2xf32> from vector<2x2xf32>
  %s = vector.shuffle %r, %r [3, -1, 0] : vector<2xf32>, vector<2xf32>
  %e:3 = vector.to_elements %s : vector<3xf32>
  %w = vector.interleave %r, %r : vector<2xf32> -> vector<4xf32>
  %even, %odd = vector.deinterleave %w : vector<4xf32> -> vector<2xf32>
  return
}

// CHECK-LABEL: func.func @type_cast_strided_result(
// CHECK-NEXT: %0 = vector.type_cast %arg0 : memref<2x3xf32> to memref<2xvector<3xf32>, strided<[1]>>
func.func @type_cast_strided_result(%m: memref<2x3xf32>) {
  %r = vector.type_cast %m : memref<2x3xf32> to memref<2xvector<3xf32>, strided<[1]>>
  return
}
