// RUN: rilm run --checks %s
// RUN: rilm opt %s --sparsification='scatter vectorize' | FileCheck %s
// A dense result is also right where the sparse operand has no entry, whichever way its rows are filled.

!dense = tensor<5x11xf32>
!csr = tensor<5x11xf32, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>>
!dcsr = tensor<5x11xf32, #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>>

// CHECK-LABEL: func.func private @by_rows
// CHECK-NOT: linalg
// CHECK: scf.for
// CHECK: vector.transfer_write
// CHECK: return
func.func private @by_rows(%a: !csr, %b: !dense) -> !dense {
  %empty = tensor.empty() : !dense
  %difference = linalg.sub ins(%a, %b : !csr, !dense) outs(%empty : !dense) -> !dense
  return %difference : !dense
}

func.func @agrees_with_the_dense_program() {
  %a = arith.constant sparse<[[1, 0], [1, 9], [3, 4], [3, 10]], [1.5, -2.0, 3.0, 4.0]> : !dense
  %b = tensor.generate {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    %whole = arith.index_cast %sum : index to i32
    %element = arith.sitofp %whole : i32 to f32
    tensor.yield %element : f32
  } : !dense
  %empty = tensor.empty() : !dense
  %expected = linalg.sub ins(%a, %b : !dense, !dense) outs(%empty : !dense) -> !dense

  %every_row = sparse_tensor.convert %a : !dense to !csr
  %by_rows = call @by_rows(%every_row, %b) : (!csr, !dense) -> !dense
  check.expect_eq(%by_rows, %expected) : !dense

  %some_rows = sparse_tensor.convert %a : !dense to !dcsr
  %at_once = linalg.sub ins(%some_rows, %b : !dcsr, !dense) outs(%empty : !dense) -> !dense
  check.expect_eq(%at_once, %expected) : !dense
  return
}
