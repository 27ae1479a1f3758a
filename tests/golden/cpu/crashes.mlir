// RUN: not rilm run --checks %s 2>&1 | FileCheck %s

// A crash ends one function, even on a worker thread, and the next still runs.
// CHECK-DAG: the generated code of @wild_store crashed with an access to invalid memory
// CHECK-DAG: --device interp
// CHECK-DAG: the generated code of @in_a_task crashed with an access to invalid memory
// CHECK-DAG: assertion failed: never
// CHECK-DAG: cannot allocate a buffer
// CHECK-DAG: 1 passed, 4 failed
memref.global "private" constant @fixed : memref<2xi64> = dense<[1, 0x100000000000]>

func.func private @unknown(%position: index) -> index attributes {no_inline} {
  %fixed = memref.get_global @fixed : memref<2xi64>
  %number = memref.load %fixed[%position] : memref<2xi64>
  %index = arith.index_cast %number : i64 to index
  return %index : index
}

func.func private @poke(%buffer: memref<4xindex>, %at: index) attributes {no_inline} {
  memref.store %at, %buffer[%at] : memref<4xindex>
  return
}

func.func @wild_store() {
  %c1 = arith.constant 1 : index
  %far = call @unknown(%c1) : (index) -> index
  %buffer = memref.alloc() : memref<4xindex>
  call @poke(%buffer, %far) : (memref<4xindex>, index) -> ()
  return
}

func.func @in_a_task() {
  %c1 = arith.constant 1 : index
  %far = call @unknown(%c1) : (index) -> index
  %buffer = memref.alloc() : memref<4xindex>
  scf.forall (%i) in (1000000) {
    %at = arith.addi %far, %i : index
    memref.store %i, %buffer[%at] : memref<4xindex>
  }
  return
}

func.func @assertion() {
  %false = arith.constant false
  cf.assert %false, "never"
  return
}

func.func @negative_size() {
  %c0 = arith.constant 0 : index
  %one = call @unknown(%c0) : (index) -> index
  %size = arith.subi %c0, %one : index
  %buffer = memref.alloc(%size) : memref<?xf32>
  check.expect_eq(%buffer, %buffer) : memref<?xf32>
  return
}

func.func @survivor() {
  return
}
