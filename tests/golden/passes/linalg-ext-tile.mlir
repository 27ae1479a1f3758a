// RUN: rilm opt --linalg-ext-tile=tile-sizes=0,4 %s | FileCheck %s
// RUN: not rilm opt --linalg-ext-tile=tile-sizes=-1 %s 2>&1 | FileCheck %s --check-prefix=NEGATIVE

// NEGATIVE: a tile size cannot be negative

// CHECK-LABEL: func @even
//       CHECK:   scf.for %[[START:.+]] = %c0 to %c12 step %c4 iter_args(%[[WHOLE:.+]] = %arg1)
//   CHECK-NOT:     scf.for
//       CHECK:     %[[MIRRORED:.+]] = arith.subi %c8, %[[START]]
//       CHECK:     tensor.extract_slice %arg0[0, %[[START]]] [3, 4] [1, 1]
//       CHECK:     %[[TILE:.+]] = linalg_ext.reverse {{.*}} : tensor<3x4xf32>
//       CHECK:     tensor.insert_slice %[[TILE]] into %[[WHOLE]][0, %[[MIRRORED]]] [3, 4] [1, 1]
func.func @even(%in: tensor<3x12xf32>, %out: tensor<3x12xf32>) -> tensor<3x12xf32> {
  %0 = linalg_ext.reverse dimensions(dense<[0, 1]> : tensor<2xi64>)
      ins(%in : tensor<3x12xf32>) outs(%out : tensor<3x12xf32>) : tensor<3x12xf32>
  return %0 : tensor<3x12xf32>
}

// CHECK-LABEL: func @ragged_memrefs
//       CHECK:   scf.for
//       CHECK:     %[[SIZE:.+]] = arith.minsi
//       CHECK:     %[[IN:.+]] = memref.subview %arg0[0, %{{.+}}] [2, %[[SIZE]]]
//       CHECK:     %[[OUT:.+]] = memref.subview %arg1[0, %{{.+}}] [2, %[[SIZE]]]
//       CHECK:     linalg_ext.reverse {{.*}} ins(%[[IN]] {{.*}} outs(%[[OUT]]
func.func @ragged_memrefs(%in: memref<2x?xi8>, %out: memref<2x?xi8>) {
  linalg_ext.reverse dimensions(dense<1> : tensor<1xi64>) ins(%in : memref<2x?xi8>) outs(%out : memref<2x?xi8>)
  return
}
