// RUN: rilm opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants
//  CHECK-NEXT:   %[[C:.+]] = arith.constant dense<[-56, 6]> : vector<2xi8>
//  CHECK-NEXT:   return %[[C]]
func.func @constants() -> vector<2xi8> {
  %a = arith.constant dense<[100, 3]> : vector<2xi8>
  %two = arith.constant dense<2> : vector<2xi8>
  %product = arith.muli %a, %two : vector<2xi8>
  return %product : vector<2xi8>
}

// CHECK-LABEL: @no_proper_result
//       CHECK:   arith.divsi
//       CHECK:   arith.shli
//       CHECK:   math.log
func.func @no_proper_result() -> (i8, i8, f32) {
  %zero = arith.constant 0 : i8
  %nine = arith.constant 9 : i8
  %negative = arith.constant -1.0 : f32
  %quotient = arith.divsi %nine, %zero : i8
  %shifted = arith.shli %nine, %nine : i8
  %log = math.log %negative : f32
  return %quotient, %shifted, %log : i8, i8, f32
}

// Adding a positive zero changes a negative one.
// CHECK-LABEL: @signs_of_zero
//       CHECK:   %[[SUM:.+]] = arith.addf
//  CHECK-NEXT:   return %[[SUM]], %arg0
func.func @signs_of_zero(%x: f32) -> (f32, f32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  %kept = arith.addf %x, %plus : f32
  %gone = arith.addf %minus, %x : f32
  return %kept, %gone : f32, f32
}

// CHECK-LABEL: @offsets
//  CHECK-NEXT:   %[[C:.+]] = arith.constant 7 : i32
//  CHECK-NEXT:   arith.subi %[[C]], %arg0
func.func @offsets(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  %sum = arith.addi %three, %x : i32
  %difference = arith.subi %ten, %sum : i32
  return %difference : i32
}

// CHECK-LABEL: @maps
//  CHECK-NEXT:   return %arg0
func.func @maps(%i: index) -> index {
  %five = arith.constant 5 : index
  %there = affine.apply affine_map<(a, b) -> (a + 2 * b)>(%i, %five)
  %back = affine.apply affine_map<(a) -> (a - 10)>(%there)
  return %back : index
}
