// RUN: rilm run %s | FileCheck %s
// RUN: rilm run --device interp %s | FileCheck %s

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#coo = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
#list = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
!csr = tensor<3x3xi32, #csr>

func.func @square(%a: !csr) -> !csr {
  %empty = tensor.empty() : !csr
  %r = linalg.matmul ins(%a, %a : !csr, !csr) outs(%empty : !csr) -> !csr
  return %r : !csr
}

func.func @main() {
  %dense = arith.constant dense<[[0, 2, 3], [0, 0, 4], [5, 0, 0]]> : tensor<3x3xi32>
  %a = sparse_tensor.convert %dense : tensor<3x3xi32> to !csr

  // The first row of the product gets its entries out of order.
  //      CHECK: pos[1] : ( 0, 2, 3, 5 )
  // CHECK-NEXT: crd[1] : ( 0, 2, 0, 1, 2 )
  // CHECK-NEXT: values : ( 15, 8, 20, 10, 15 )
  %square = call @square(%a) : (!csr) -> !csr
  sparse_tensor.print %square : !csr

  //      CHECK: crd[0] : ( 1, 2, 5, 6 )
  // CHECK-NEXT: values : ( 2, 3, 4, 5 )
  %flat = tensor.collapse_shape %a [[0, 1]] : !csr into tensor<9xi32, #list>
  sparse_tensor.print %flat : tensor<9xi32, #list>

  //      CHECK: crd[0] : ( 0, 2, 2, 0 )
  // CHECK-NEXT: values : ( 8, 7 )
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %eight = arith.constant 8 : i32
  %none = tensor.empty() : tensor<3x3xi32, #coo>
  %one = tensor.insert %seven into %none[%c2, %c0] : tensor<3x3xi32, #coo>
  %two = tensor.insert %eight into %one[%c0, %c2] : tensor<3x3xi32, #coo>
  %both = sparse_tensor.load %two hasInserts : tensor<3x3xi32, #coo>
  sparse_tensor.print %both : tensor<3x3xi32, #coo>
  return
}
