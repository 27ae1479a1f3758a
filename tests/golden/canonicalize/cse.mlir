// RUN: rilm opt %s --cse | FileCheck %s

// CHECK-LABEL: @either_order
//  CHECK-NEXT:   %[[SUM:.+]] = arith.addi
//  CHECK-NEXT:   %[[A:.+]] = arith.subi %arg0, %arg1
//  CHECK-NEXT:   %[[B:.+]] = arith.subi %arg1, %arg0
//  CHECK-NEXT:   return %[[SUM]], %[[SUM]], %[[A]], %[[B]]
func.func @either_order(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @loads
//  CHECK-NEXT:   %[[BEFORE:.+]] = memref.load
//  CHECK-NEXT:   linalg.fill
//  CHECK-NEXT:   %[[AFTER:.+]] = memref.load
//  CHECK-NEXT:   return %[[BEFORE]], %[[BEFORE]], %[[AFTER]]
func.func @loads(%cell: memref<f32>, %x: f32) -> (f32, f32, f32) {
  %0 = memref.load %cell[] : memref<f32>
  %1 = memref.load %cell[] : memref<f32>
  linalg.fill ins(%x : f32) outs(%cell : memref<f32>)
  %2 = memref.load %cell[] : memref<f32>
  return %0, %1, %2 : f32, f32, f32
}
