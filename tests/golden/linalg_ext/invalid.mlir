// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @two_inputs(%m: memref<4xf32>) {
  // expected-error@below {{expected exactly one input}}
  linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>) ins(%m, %m : memref<4xf32>, memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @types_differ(%a: memref<4xf32>, %b: memref<?xf32>) {
  // expected-error@below {{expected input/output types are identical}}
  linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>) ins(%a : memref<4xf32>) outs(%b : memref<?xf32>)
  return
}

// -----

func.func @no_rank(%m: memref<*xf32>) {
  // expected-error@below {{expected the input to have a rank}}
  linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>) ins(%m : memref<*xf32>) outs(%m : memref<*xf32>)
  return
}

// -----

func.func @out_of_range(%m: memref<4x4xf32>) {
  // expected-error@below {{all the dimensions must be within [0, 2)}}
  linalg_ext.reverse dimensions(dense<[1, 0, 2]> : tensor<3xi64>) ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  return
}

// -----

func.func @endless_splat(%m: memref<4x4xf32>) {
  // expected-error@below {{expected dimensions numbers are all unique}}
  linalg_ext.reverse dimensions(dense<1> : tensor<1000000000000xi64>) ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  return
}

// -----

func.func @result_differs(%t: tensor<4xf32>) {
  // expected-error@below {{expected type of operand #1 ('tensor<4xf32>') to match type of corresponding result ('tensor<5xf32>')}}
  %0 = linalg_ext.reverse dimensions(dense<0> : tensor<1xi64>) ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) : tensor<5xf32>
  return
}

// -----

func.func @constant_differs(%t: tensor<2xi32>) {
  // expected-error@below {{failed to verify that all of {lhs, value} have same type}}
  check.expect_eq_const(%t, dense<1> : tensor<3xi32>) : tensor<2xi32>
  return
}
