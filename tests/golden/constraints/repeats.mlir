// An op that passed vouches for another only as far as types and attributes decide.
// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @other_attribute(%x: tensor<4xf32>) {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error@below {{to be larger than reverse axis (1)}}
  %1 = tosa.reverse %x {axis = 1 : i32} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @other_constant(%n: index) {
  %one = arith.constant 1 : index
  %zero = arith.constant 0 : index
  scf.parallel (%i) = (%n) to (%n) step (%one) {}
  // expected-error@below {{constant step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @other_region(%c: i1, %x: f32) {
  %0 = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %x : f32 }
  // expected-error@below {{must have an else block if defining values}}
  %1 = scf.if %c -> f32 { scf.yield %x : f32 }
  return
}

// -----

func.func @right(%x: f32) -> f32 {
  return %x : f32
}

func.func @other_parent(%x: f32) -> i32 {
  // expected-error@below {{doesn't match function result type ('i32')}}
  return %x : f32
}
