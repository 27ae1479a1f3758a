// RUN: rilm opt -split-input-file -verify-diagnostics %s

// The axis is judged before the element type.
func.func @two_faults(%x: tensor<4x2xf32>) {
  // expected-error@below {{expect input tensor rank (2) to be larger than reverse axis (2)}}
  %0 = tosa.reverse %x {axis = 2 : i32} : (tensor<4x2xf32>) -> tensor<4x2xi32>
  return
}

// -----

func.func @element_type(%x: tensor<4x2xf32>) {
  // expected-error@below {{expect input and output to have same element type, got 'f32' and 'i32'}}
  %0 = tosa.reverse %x {axis = 1 : i32} : (tensor<4x2xf32>) -> tensor<4x2xi32>
  return
}

// -----

func.func @rank_zero_has_one_axis(%x: tensor<f32>) {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<f32>) -> tensor<f32>
  // expected-error@below {{expect input tensor rank (0) to be larger than reverse axis (3)}}
  %1 = tosa.reverse %x {axis = 3 : i32} : (tensor<f32>) -> tensor<f32>
  return
}
