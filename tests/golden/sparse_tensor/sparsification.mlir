// RUN: rilm opt --sparsification %s | FileCheck %s
// RUN: rilm opt --sparsification="scatter parallel" %s | FileCheck %s --check-prefix=FAST

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32, crdWidth = 32}>

// CHECK-LABEL: func @times_vector
//       CHECK:   scf.for %[[I:.+]] = %c0 to %c8
//       CHECK:     %[[SUM:.+]] = scf.for %{{.+}} iter_args
//       CHECK:       arith.mulf
//  CHECK-NEXT:       arith.addf
//       CHECK:     memref.store %[[SUM]], %{{.+}}[%[[I]]]
//  FAST-LABEL: func @times_vector
//        FAST:   scf.parallel
func.func @times_vector(%a: tensor<8x6xf32, #csr>, %x: tensor<6xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<8x6xf32, #csr>, tensor<6xf32>) outs(%y : tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @minus_dense
//       CHECK:   scf.while
//       CHECK:     arith.subf
//       CHECK:     arith.negf
//       CHECK:   scf.for
//       CHECK:     arith.negf
//  FAST-LABEL: func @minus_dense
//        FAST:   linalg.generic
//        FAST:     arith.negf
//        FAST:   scf.for
//    FAST-NOT:     scf.while
//        FAST:     arith.subf
func.func @minus_dense(%a: tensor<8x6xf32, #csr>, %b: tensor<8x6xf32>) -> tensor<8x6xf32> {
  %r = linalg.sub ins(%a, %b : tensor<8x6xf32, #csr>, tensor<8x6xf32>) outs(%b : tensor<8x6xf32>) -> tensor<8x6xf32>
  return %r : tensor<8x6xf32>
}

// CHECK-LABEL: func @sampled
//   CHECK-NOT:   linalg.matmul
//       CHECK:   scf.for
//       CHECK:     scf.for
//       CHECK:       scf.for {{.*}} to %c5
func.func @sampled(%s: tensor<8x6xf32, #csr>, %a: tensor<8x5xf32>, %b: tensor<5x6xf32>) -> tensor<8x6xf32> {
  %zeros = arith.constant dense<0.0> : tensor<8x6xf32>
  %p = linalg.matmul ins(%a, %b : tensor<8x5xf32>, tensor<5x6xf32>) outs(%zeros : tensor<8x6xf32>) -> tensor<8x6xf32>
  %r = linalg.mul ins(%p, %s : tensor<8x6xf32>, tensor<8x6xf32, #csr>) outs(%zeros : tensor<8x6xf32>) -> tensor<8x6xf32>
  return %r : tensor<8x6xf32>
}
