// RUN: rilm run --checks %s

// Each packed product is held to one of the same numbers in another type, which takes another path.

func.func private @numbers(%rows: index, %columns: index) -> tensor<?x?xi8> {
  %numbers = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %c37 = arith.constant 37 : index
    %row = arith.muli %i, %c37 : index
    %sum = arith.addi %row, %j : index
    %mixed = arith.muli %sum, %j : index
    %byte = arith.index_cast %mixed : index to i8
    tensor.yield %byte : i8
  } : tensor<?x?xi8>
  return %numbers : tensor<?x?xi8>
}

func.func private @exact(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %zeros: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %wide = arith.sitofp %zeros : tensor<?x?xi32> to tensor<?x?xf64>
  %c = linalg.matmul ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>) outs(%wide : tensor<?x?xf64>) -> tensor<?x?xf64>
  %exact = arith.fptosi %c : tensor<?x?xf64> to tensor<?x?xi32>
  return %exact : tensor<?x?xi32>
}

func.func @in_pairs() {
  %m = arith.constant 67 : index
  %k = arith.constant 130 : index
  %n = arith.constant 81 : index
  %any_a = call @numbers(%m, %k) : (index, index) -> tensor<?x?xi8>
  %any_b = call @numbers(%k, %n) : (index, index) -> tensor<?x?xi8>
  %hidden_a, %hidden_b = util.optimization_barrier %any_a, %any_b : tensor<?x?xi8>, tensor<?x?xi8>
  %a = tensor.cast %hidden_a : tensor<?x?xi8> to tensor<67x130xi8>
  %b = tensor.cast %hidden_b : tensor<?x?xi8> to tensor<130x81xi8>
  %zeros = arith.constant dense<0> : tensor<67x81xi32>
  %c = linalg.matmul ins(%a, %b : tensor<67x130xi8>, tensor<130x81xi8>)
      outs(%zeros : tensor<67x81xi32>) -> tensor<67x81xi32>
  %any_zeros = tensor.cast %zeros : tensor<67x81xi32> to tensor<?x?xi32>
  %any_c = tensor.cast %c : tensor<67x81xi32> to tensor<?x?xi32>
  %exact = call @exact(%hidden_a, %hidden_b, %any_zeros)
      : (tensor<?x?xi8>, tensor<?x?xi8>, tensor<?x?xi32>) -> tensor<?x?xi32>
  check.expect_eq(%any_c, %exact) : tensor<?x?xi32>
  return
}

func.func @odd_depth() {
  %m = arith.constant 20 : index
  %k = arith.constant 33 : index
  %n = arith.constant 17 : index
  %any_a = call @numbers(%m, %k) : (index, index) -> tensor<?x?xi8>
  %any_b = call @numbers(%k, %n) : (index, index) -> tensor<?x?xi8>
  %hidden_a, %hidden_b = util.optimization_barrier %any_a, %any_b : tensor<?x?xi8>, tensor<?x?xi8>
  %a = tensor.cast %hidden_a : tensor<?x?xi8> to tensor<20x33xi8>
  %b = tensor.cast %hidden_b : tensor<?x?xi8> to tensor<33x17xi8>
  %zeros = arith.constant dense<0> : tensor<20x17xi32>
  %c = linalg.matmul ins(%a, %b : tensor<20x33xi8>, tensor<33x17xi8>)
      outs(%zeros : tensor<20x17xi32>) -> tensor<20x17xi32>
  %any_zeros = tensor.cast %zeros : tensor<20x17xi32> to tensor<?x?xi32>
  %any_c = tensor.cast %c : tensor<20x17xi32> to tensor<?x?xi32>
  %exact = call @exact(%hidden_a, %hidden_b, %any_zeros)
      : (tensor<?x?xi8>, tensor<?x?xi8>, tensor<?x?xi32>) -> tensor<?x?xi32>
  check.expect_eq(%any_c, %exact) : tensor<?x?xi32>
  return
}
