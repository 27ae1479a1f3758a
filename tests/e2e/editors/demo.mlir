func.func @scale(%x: f32, %factor: f32) -> f32 {
  %scaled = arith.mulf %x, %factor : f32
  return %scaled : f32
}

func.func @mirror(%image: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %flipped = tosa.reverse %image {axis = 1 : i32}
      : (tensor<3x5xf32>) -> tensor<3x5xf32>
  return %flipped : tensor<3x5xf32>
}

spirv.module Logical GLSL450 {
  spirv.func @growth(%rate: f32) -> f32 "None" {
    %grown = spirv.GL.Exp %rate : f32
    spirv.ReturnValue %grown : f32
  }
}

func.func @answer() -> i32 {
  %answer = arith.constant 42 : i32
  return %answer : i32
}
