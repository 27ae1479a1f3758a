// RUN: rilm opt --linalg-ext-to-loops %s | FileCheck %s

// CHECK-LABEL: func @columns
//  CHECK-SAME:   (%[[IN:.+]]: memref<2x5xf32>, %[[OUT:.+]]: memref<2x5xf32>)
//       CHECK:   scf.for %[[I:.+]] = %c0 to %c2 step %c1
//       CHECK:     scf.for %[[J:.+]] = %c0 to %c5 step %c1
//       CHECK:       %[[MIRRORED:.+]] = arith.subi %c4, %[[J]]
//       CHECK:       %[[X:.+]] = memref.load %[[IN]][%[[I]], %[[J]]]
//       CHECK:       memref.store %[[X]], %[[OUT]][%[[I]], %[[MIRRORED]]]
func.func @columns(%in: memref<2x5xf32>, %out: memref<2x5xf32>) {
  linalg_ext.reverse dimensions(dense<1> : tensor<1xi64>) ins(%in : memref<2x5xf32>) outs(%out : memref<2x5xf32>)
  return
}

// CHECK-LABEL: func @onto_itself
//       CHECK:   %[[COPY:.+]] = memref.alloc
//       CHECK:   memref.copy %arg0, %[[COPY]]
//       CHECK:     memref.load %[[COPY]]
//       CHECK:   memref.dealloc %[[COPY]]
func.func @onto_itself(%both: memref<?xf32>) {
  linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>) ins(%both : memref<?xf32>) outs(%both : memref<?xf32>)
  return
}

// CHECK-LABEL: func @tensors
//       CHECK:   scf.for {{.*}} iter_args(%[[SO_FAR:.+]] = %arg1)
//       CHECK:     %[[X:.+]] = tensor.extract %arg0
//       CHECK:     tensor.insert %[[X]] into %[[SO_FAR]]
func.func @tensors(%in: tensor<3xi8>, %out: tensor<3xi8>) -> tensor<3xi8> {
  %0 = linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>) ins(%in : tensor<3xi8>) outs(%out : tensor<3xi8>) : tensor<3xi8>
  return %0 : tensor<3xi8>
}
