// RUN: rilm build %s --cpu x86-64-v3 --emit mlir -o - | FileCheck %s
// RUN: rilm build %s --cpu x86-64-v3 --emit mlir -o - | rilm opt

// Three-byte pixels are mirrored 32 at a time, by one shuffle.
// CHECK:      vector.load {{.*}} vector<96xi8>
// CHECK-NEXT: vector.shuffle {{.*}} [93, 94, 95, 90, 91, 92,
// CHECK:      rilm.threaded
// CHECK-LABEL: func.func @pixels(
func.func @pixels(%x: tensor<600x640x3xi8>) -> tensor<600x640x3xi8> {
  %y = tosa.reverse %x {axis = 1 : i32} : (tensor<600x640x3xi8>) -> tensor<600x640x3xi8>
  return %y : tensor<600x640x3xi8>
}

// Dynamic sizes collapse to one loop with a masked end.
// CHECK:      scf.for
// CHECK:      vector.store
// CHECK:      vector.create_mask
// CHECK:      vector.maskedstore
// CHECK-LABEL: func.func @dynamic(
// CHECK:      call @[[NEGATE:kernel_[0-9]+]](
func.func @dynamic(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = arith.negf %x : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// An equal kernel is not compiled again.
// CHECK-NOT:  func.func private
// CHECK-LABEL: func.func @again(
// CHECK:      call @[[NEGATE]](
func.func @again(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = arith.negf %x : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK:      arith.negf {{.*}} vector<16xf32>
// CHECK-NOT:  scf.parallel
// CHECK-LABEL: func.func @too_small_for_threads(
func.func @too_small_for_threads(%x: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %y = arith.negf %x : tensor<16x16xf32>
  return %y : tensor<16x16xf32>
}

// One kernel packs the right operand. The other starts from the fill's value, and keeps six rows in registers.
// CHECK-COUNT-6: math.fma {{.*}} vector<16xf32>
// CHECK-NOT:  math.fma
// CHECK-LABEL: func.func @product(
// CHECK-COUNT-2: call @kernel
// CHECK-NOT:  call
// CHECK:      return
func.func @product(%a: tensor<96x256xf32>, %b: tensor<256x256xf32>) -> tensor<96x256xf32> {
  %zeros = arith.constant dense<0.0> : tensor<96x256xf32>
  %c = linalg.matmul ins(%a, %b : tensor<96x256xf32>, tensor<256x256xf32>)
      outs(%zeros : tensor<96x256xf32>) -> tensor<96x256xf32>
  return %c : tensor<96x256xf32>
}

// The passes over each row are one kernel, and only the result is allocated.
// CHECK:      vector.reduction <max
// CHECK:      vector.reduction <add>
// CHECK-LABEL: func.func @softmax(
// CHECK:      memref.alloc
// CHECK-NOT:  memref.alloc
// CHECK:      call @kernel
// CHECK-NEXT: return
func.func @softmax(%x: tensor<256x512xf32>) -> tensor<256x512xf32> {
  %empty = tensor.empty() : tensor<256x512xf32>
  %y = linalg.softmax dimension(1) ins(%x : tensor<256x512xf32>) outs(%empty : tensor<256x512xf32>)
      -> tensor<256x512xf32>
  return %y : tensor<256x512xf32>
}
