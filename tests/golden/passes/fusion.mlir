// RUN: rilm opt --tosa-to-linalg --convert-elementwise-to-linalg --linalg-generalize-named-ops \
// RUN:   --convert-tensor-to-linalg --linalg-ext-to-linalg --linalg-fuse-elementwise-ops --mlir-print-local-scope %s \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic

// CHECK-LABEL: func @reverses_and_arithmetic
//       CHECK:   linalg.generic {{.*}}(-d0 + 3, -d1 + 4)>{{.*}} ins(%arg0 : tensor<4x5xf32>)
//       CHECK:     math.exp
//       CHECK:     arith.mulf
func.func @reverses_and_arithmetic(%x: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<4x5xf32>) -> tensor<4x5xf32>
  %1 = math.exp %0 : tensor<4x5xf32>
  %2 = tosa.reverse %1 {axis = 1 : i32} : (tensor<4x5xf32>) -> tensor<4x5xf32>
  %3 = arith.mulf %2, %2 : tensor<4x5xf32>
  return %3 : tensor<4x5xf32>
}

// CHECK-LABEL: func @dynamic_reverses
//       CHECK:   %[[VIEW:.+]] = tensor.extract_slice %arg0{{.*}} [-1, -1]
//       CHECK:   linalg.generic {{.*}} ins(%[[VIEW]] :
func.func @dynamic_reverses(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %1 = math.exp %0 : tensor<?x?xf32>
  %2 = tosa.reverse %1 {axis = 1 : i32} : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// CHECK-LABEL: func @reverse_twice
//  CHECK-NEXT:   return %arg0
func.func @reverse_twice(%x: tensor<7xi8>) -> tensor<7xi8> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<7xi8>) -> tensor<7xi8>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<7xi8>) -> tensor<7xi8>
  return %1 : tensor<7xi8>
}

// CHECK-LABEL: func @into_a_reduction
//       CHECK:   linalg.generic {{.*}}"reduction"{{.*}} ins(%arg0 : tensor<4x6xf32>)
//       CHECK:     math.exp
func.func @into_a_reduction(%x: tensor<4x6xf32>, %init: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %x : tensor<4x6xf32>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<4x6xf32>) outs(%init : tensor<4xf32>) dimensions = [1]
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func @across_a_reshape
//       CHECK:   linalg.generic {{.*}} outs(%{{.+}} : tensor<2x3x4xf32>)
//       CHECK:     math.exp
//       CHECK:     arith.addf
func.func @across_a_reshape(%x: tensor<6x4xf32>, %y: tensor<2x12xf32>) -> tensor<2x12xf32> {
  %shape = tosa.const_shape {values = dense<[2, 12]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = math.exp %x : tensor<6x4xf32>
  %1 = tosa.reshape %0, %shape : (tensor<6x4xf32>, !tosa.shape<2>) -> tensor<2x12xf32>
  %2 = arith.addf %1, %y : tensor<2x12xf32>
  return %2 : tensor<2x12xf32>
}

// CHECK-LABEL: func @only_the_slice_is_computed
//       CHECK:   %[[PART:.+]] = tensor.extract_slice %arg0[10] [3] [2]
//       CHECK:   linalg.generic {{.*}} ins(%[[PART]] : tensor<3xf32>)
func.func @only_the_slice_is_computed(%x: tensor<100xf32>) -> tensor<3xf32> {
  %0 = math.exp %x : tensor<100xf32>
  %1 = tensor.extract_slice %0[10] [3] [2] : tensor<100xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: func @splats_are_scalars
//       CHECK:   %[[TWO:.+]] = arith.constant 2.000000e+00 : f32
//       CHECK:   linalg.generic {{.*}} ins(%arg0 : tensor<1000x1000xf32>)
//       CHECK:     arith.mulf %in, %[[TWO]]
func.func @splats_are_scalars(%x: tensor<1000x1000xf32>) -> tensor<1000x1000xf32> {
  %two = arith.constant dense<2.0> : tensor<1000x1000xf32>
  %0 = arith.mulf %x, %two : tensor<1000x1000xf32>
  return %0 : tensor<1000x1000xf32>
}

// CHECK-LABEL: func @nothing_costly_is_computed_twice
//       CHECK:   linalg.generic
//       CHECK:     math.exp
//       CHECK:   linalg.generic
//   CHECK-NOT:     math.exp
func.func @nothing_costly_is_computed_twice(%x: tensor<8xf32>, %y: tensor<5x8xf32>) -> tensor<5x8xf32> {
  %0 = math.exp %x : tensor<8xf32>
  %1 = linalg.broadcast ins(%0 : tensor<8xf32>) outs(%y : tensor<5x8xf32>) dimensions = [0]
  %2 = arith.addf %1, %y : tensor<5x8xf32>
  return %2 : tensor<5x8xf32>
}

// CHECK-LABEL: func @a_matmul_takes_in_transposes_but_no_arithmetic
//       CHECK:   %[[NEGATED:.+]] = linalg.generic
//       CHECK:     arith.negf
//       CHECK:   linalg.generic {{.*}}"reduction"{{.*}} ins({{(%arg1, )?}}%[[NEGATED]]{{(, %arg1)?}} :
func.func @a_matmul_takes_in_transposes_but_no_arithmetic(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = arith.negf %a : tensor<8x8xf32>
  %1 = linalg.transpose ins(%b : tensor<8x8xf32>) outs(%b : tensor<8x8xf32>) permutation = [1, 0]
  %2 = linalg.matmul ins(%0, %1 : tensor<8x8xf32>, tensor<8x8xf32>) outs(%a : tensor<8x8xf32>) -> tensor<8x8xf32>
  return %2 : tensor<8x8xf32>
}

// CHECK-LABEL: func @reverse_into_a_reduction
//       CHECK:   linalg.generic {{.*}}(d0) -> (-d0 + 5)>{{.*}}"reduction"{{.*}} ins(%arg0,
func.func @reverse_into_a_reduction(%x: tensor<6xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<6xf32>) -> tensor<6xf32>
  %1 = linalg.reduce { arith.subf } ins(%0 : tensor<6xf32>) outs(%init : tensor<f32>) dimensions = [0]
  return %1 : tensor<f32>
}

// CHECK-LABEL: func @across_a_reshape_with_a_dynamic_batch
//       CHECK:   linalg.generic {{.*}} outs(%{{.+}} : tensor<?x4x8xf32>)
//       CHECK:     math.exp
//       CHECK:     math.tanh
func.func @across_a_reshape_with_a_dynamic_batch(%x: tensor<?x4x8xf32>) -> tensor<?x32xf32> {
  %0 = math.exp %x : tensor<?x4x8xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<?x4x8xf32> into tensor<?x32xf32>
  %2 = math.tanh %1 : tensor<?x32xf32>
  return %2 : tensor<?x32xf32>
}

// CHECK-LABEL: func @two_halves
//       CHECK:   linalg.generic {{.*}} outs(%{{.+}} : tensor<4xf32>)
//       CHECK:     math.exp
//       CHECK:     math.exp
func.func @two_halves(%x: tensor<8xf32>) -> tensor<4xf32> {
  %0 = math.exp %x : tensor<8xf32>
  %1 = tensor.extract_slice %0[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %2 = tensor.extract_slice %0[4] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %3 = arith.mulf %1, %2 : tensor<4xf32>
  return %3 : tensor<4xf32>
}
