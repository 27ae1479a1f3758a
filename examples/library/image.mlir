// Two functions for other programs to call; see main.c and main.py.

// Mirrors an RGB image of any size.
func.func @mirror(%image: tensor<?x?x3xi8>) -> tensor<?x?x3xi8> {
  %mirrored = tosa.reverse %image {axis = 1 : i32} : (tensor<?x?x3xi8>) -> tensor<?x?x3xi8>
  return %mirrored : tensor<?x?x3xi8>
}

func.func @dot(%x: tensor<?xf32>, %y: tensor<?xf32>) -> f32 {
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.dot ins(%x, %y : tensor<?xf32>, tensor<?xf32>) outs(%zero : tensor<f32>) -> tensor<f32>
  %result = tensor.extract %sum[] : tensor<f32>
  return %result : f32
}
