// RUN: rilm opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @sizes
//  CHECK-NEXT:   %[[C:.+]] = arith.constant 4 : index
//  CHECK-NEXT:   return %arg1, %[[C]]
func.func @sizes(%x: tensor<4xf32>, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %open = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %first = tensor.dim %empty, %c0 : tensor<?xf32>
  %second = tensor.dim %open, %c0 : tensor<?xf32>
  return %first, %second : index, index
}

// CHECK-LABEL: @constant_slice
//  CHECK-NEXT:   tensor.extract_slice %arg0[2] [2] [1] : tensor<8xf32> to tensor<2xf32>
//  CHECK-NEXT:   tensor.cast
func.func @constant_slice(%x: tensor<8xf32>) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %part = tensor.extract_slice %x[%c2] [%c2] [1] : tensor<8xf32> to tensor<?xf32>
  return %part : tensor<?xf32>
}

// CHECK-LABEL: @reverses
//  CHECK-NEXT:   %[[SPLAT:.+]] = "tosa.const"
//  CHECK-NEXT:   %[[KEPT:.+]] = tosa.reverse %arg0 {axis = 0
//  CHECK-NEXT:   return %[[KEPT]], %arg0, %[[SPLAT]]
func.func @reverses(%x: tensor<3x1xi32>) -> (tensor<3x1xi32>, tensor<3x1xi32>, tensor<3x1xi32>) {
  %splat = "tosa.const"() {values = dense<7> : tensor<3x1xi32>} : () -> tensor<3x1xi32>
  %rows = tosa.reverse %x {axis = 0 : i32} : (tensor<3x1xi32>) -> tensor<3x1xi32>
  %columns = tosa.reverse %x {axis = 1 : i32} : (tensor<3x1xi32>) -> tensor<3x1xi32>
  %sevens = tosa.reverse %splat {axis = 0 : i32} : (tensor<3x1xi32>) -> tensor<3x1xi32>
  return %rows, %columns, %sevens : tensor<3x1xi32>, tensor<3x1xi32>, tensor<3x1xi32>
}
