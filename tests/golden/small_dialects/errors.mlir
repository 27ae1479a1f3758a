// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error @+1 {{result type must be async value type or async token type, but got 'index'}}
async.func private @plain() -> index

// -----

shard.grid @grid(shape = 3)
func.func @uneven(%whole: tensor<8xf32>) {
  // expected-error @+1 {{Operand dimension size 8 is not divisible by collective device group size 3 for tensor axis 0.}}
  %part = shard.all_slice %whole on @grid grid_axes = [0] slice_axis = 0 : tensor<8xf32> -> tensor<?xf32>
  return
}

// -----

shard.grid @grid(shape = 2x2)
func.func @axis_twice() {
  // expected-error @+1 {{grid axis duplicated}}
  %plan = shard.sharding @grid split_axes = [[1], [1]] : !shard.sharding
  return
}

// -----

func.func @too_large() {
  // expected-error @+1 {{integer value out of range for given bit-vector type '!smt.bv<4>'}}
  %n = smt.bv.constant #smt.bv<16> : !smt.bv<4>
  return
}

// -----

// expected-error @+1 {{name of dialect should not contain uppercase letters}}
irdl.dialect @Toy

// -----

ml_program.global private @limit(8 : i32) : i32
ml_program.func @raise(%n: i32) {
  // expected-error @+1 {{cannot store to an immutable global @limit}}
  ml_program.global_store @limit = %n : i32
  ml_program.return
}
