// The evaluator reports undefined behaviour at its op, with the values.

// RUN: not rilm run %s --device interp --format gnu --function past_the_end --input index=3 2>&1 | FileCheck %s --check-prefix=LOAD
func.func @past_the_end(%i: index) -> f32 {
  %buffer = memref.alloca() : memref<2x3xf32>
  %c1 = arith.constant 1 : index
  // LOAD: faults.mlir:[[@LINE+1]]:{{.*}} index [1, 3] is outside the shape [2, 3]
  %x = memref.load %buffer[%c1, %i] : memref<2x3xf32>
  return %x : f32
}

// RUN: not rilm run %s --device interp --function after_free 2>&1 | FileCheck %s --check-prefix=FREED
// FREED: 'memref.load' op uses a buffer after it was freed
// FREED-DAG: it was allocated here
// FREED-DAG: it was freed here
func.func @after_free() -> i32 {
  %buffer = memref.alloc() : memref<4xi32>
  %view = memref.subview %buffer[2] [1] [1] : memref<4xi32> to memref<i32, strided<[], offset: 2>>
  memref.dealloc %buffer : memref<4xi32>
  %x = memref.load %view[] : memref<i32, strided<[], offset: 2>>
  return %x : i32
}

// RUN: not rilm run %s --device interp --function freed_twice 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: frees a buffer twice
func.func @freed_twice() {
  %buffer = memref.alloc() : memref<4xi32>
  memref.dealloc %buffer : memref<4xi32>
  memref.dealloc %buffer : memref<4xi32>
  return
}

// RUN: not rilm run %s --device interp --function divide --input 2xi8=6,-7 --input 2xi8=2,0 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: not rilm run %s --device interp --function divide --input 2xi8=-128 --input 2xi8=-1 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: not rilm run %s --device interp --function divide --input 2xi8=1 --input 3xi8=1 2>&1 | FileCheck %s --check-prefix=SHAPES
// ZERO: 'arith.divsi' op divides by zero: its operands are -7 and 0
// OVERFLOW: overflows in a division: its operands are -128 and -1
// SHAPES: different shapes [2] and [3]
// SHAPES: argument 0 (%a) is a tensor<2xi8>, argument 1 (%b) is a tensor<3xi8>
func.func @divide(%a: tensor<?xi8>, %b: tensor<?xi8>) -> tensor<?xi8> {
  %quotient = arith.divsi %a, %b : tensor<?xi8>
  return %quotient : tensor<?xi8>
}

// RUN: not rilm run %s --device interp --function slice --input 4xf32=0 --input index=2 2>&1 | FileCheck %s --check-prefix=SLICE
// SLICE: offsets [2], sizes [2] and strides [2] do not fit the shape [4]
func.func @slice(%x: tensor<4xf32>, %start: index) -> tensor<2xf32> {
  %part = tensor.extract_slice %x[%start] [2] [2] : tensor<4xf32> to tensor<2xf32>
  return %part : tensor<2xf32>
}

// RUN: not rilm run %s --device interp --function write_constant 2>&1 | FileCheck %s --check-prefix=CONSTANT
// CONSTANT: 'memref.store' op writes to a constant
memref.global "private" constant @answer : memref<i32> = dense<42>
func.func @write_constant() {
  %answer = memref.get_global @answer : memref<i32>
  %zero = arith.constant 0 : i32
  memref.store %zero, %answer[] : memref<i32>
  return
}

// RUN: not rilm run %s --device interp --function endless 2>&1 | FileCheck %s --check-prefix=DEEP
// DEEP: nests calls, loops and branches more than 30000 deep
func.func @endless() {
  call @endless() : () -> ()
  return
}
