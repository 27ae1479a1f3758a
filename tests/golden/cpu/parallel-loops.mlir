// RUN: rilm opt --cpu-thread-parallel-loops %s | FileCheck %s
// RUN: rilm run --checks %s

// CHECK-LABEL: func.func @long(
// CHECK:       } {rilm.threaded}
// CHECK-LABEL: func.func @short(
// CHECK-NOT:   rilm.threaded
func.func @long() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 100003 : index
  %numbers = memref.alloc() : memref<100003xindex>
  scf.forall (%i) = (1) to (100003) step (2) {
    memref.store %i, %numbers[%i] : memref<100003xindex>
  }
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%size) step (%c2) {
    memref.store %i, %numbers[%i] : memref<100003xindex>
  }
  scf.for %i = %c0 to %size step %c1 {
    %number = memref.load %numbers[%i] : memref<100003xindex>
    %same = arith.cmpi eq, %number, %i : index
    cf.assert %same, "each iteration has run"
  }
  memref.dealloc %numbers : memref<100003xindex>
  return
}

func.func @short(%numbers: memref<64xindex>) {
  scf.forall (%i) in (64) {
    memref.store %i, %numbers[%i] : memref<64xindex>
  }
  return
}
