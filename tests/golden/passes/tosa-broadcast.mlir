// RUN: rilm opt --lower-to-buffers %s | FileCheck %s --implicit-check-not=linalg.generic
// RUN: rilm run %s --input 2x2xi32=1,2,3,4 --input 2x2xi32=10,20,30,40 | FileCheck %s --check-prefix=SAME-SIZE
// RUN: rilm run %s --input 2x1xi32=1,2 --input 1x2xi32=10,20 | FileCheck %s --check-prefix=STRETCHED
// RUN: not rilm run %s --input 1x2xi32=1,2 --input 1x3xi32=1,2,3 2>&1 | FileCheck %s --check-prefix=MISFIT

// SAME-SIZE{LITERAL}: [[21, 42], [63, 84]]
// STRETCHED{LITERAL}: [[21, 41], [22, 42]]
// MISFIT: dimension 1 of argument 1 of @f must be 1 or equal that of the other operands

//      CHECK: scf.if
//      CHECK:   linalg.generic {{.*}} : memref<?x?xi32>, memref<?x?xi32>) outs
//      CHECK: } else {
//      CHECK:   linalg.generic {{.*}} strided<[?, ?]
func.func @f(%x: tensor<?x?xi32>, %y: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %0 = tosa.add %x, %y : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %1 = tosa.add %0, %y : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %1 : tensor<?x?xi32>
}
