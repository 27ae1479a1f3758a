// RUN: rilm opt %s | rilm opt | FileCheck %s

// CHECK-LABEL: func @async
func.func @async(%t: !async.token, %v: !async.value<f32>) {
  // CHECK: %token, %bodyResults = async.execute [%arg0] (%arg1 as %arg2: !async.value<f32>) -> !async.value<f32> {
  %done, %next = async.execute [%t] (%v as %x: !async.value<f32>) -> !async.value<f32> {
    async.yield %x : f32
  }
  // CHECK: %0 = async.await %bodyResults : !async.value<f32>
  %value = async.await %next : !async.value<f32>
  return
}

// CHECK-LABEL: func @shape
func.func @shape() {
  // CHECK: %0 = shape.const_shape [2, 3] : !shape.shape
  %s = shape.const_shape [2, 3] : !shape.shape
  // CHECK: %c1 = shape.const_size 1
  %one = shape.const_size 1
  // CHECK: shape.reduce(%0, %c1) : !shape.shape -> !shape.size {
  %count = shape.reduce(%s, %one) : !shape.shape -> !shape.size {
  ^bb0(%i: index, %extent: !shape.size, %so_far: !shape.size):
    shape.yield %so_far : !shape.size
  }
  return
}

// CHECK-LABEL: func @smt
func.func @smt() {
  // CHECK: %c-1_bv4 = smt.bv.constant #smt.bv<-1> : !smt.bv<4>
  %ones = smt.bv.constant #smt.bv<15> : !smt.bv<4>
  // CHECK: smt.bv.repeat 3 times %c-1_bv4 : !smt.bv<4>
  %wide = smt.bv.repeat 3 times %ones : !smt.bv<4>
  // CHECK: %c-90 = smt.int.constant -90
  %n = smt.int.constant -90
  // CHECK: smt.distinct %c-90, %c-90 : !smt.int
  %never = smt.distinct %n, %n : !smt.int
  return
}

shard.grid @grid(shape = 2x?)
// CHECK-LABEL: func @shard
func.func @shard(%part: tensor<3xf32>) {
  // CHECK: %all_gather = shard.all_gather %arg0 on @grid grid_axes = [0] gather_axis = 0
  %whole = shard.all_gather %part on @grid grid_axes = [0] gather_axis = 0 : tensor<3xf32> -> tensor<6xf32>
  // CHECK: %sharding = shard.sharding @grid split_axes = {{\[}}[], [0, 1]] halo_sizes = [1, 2]
  %plan = shard.sharding @grid split_axes = [[], [0, 1]] halo_sizes = [1, 2] : !shard.sharding
  return
}

irdl.dialect @toy {
  // CHECK: irdl.type @unit {{$}}
  irdl.type @unit
  irdl.operation @pack {
    %any = irdl.any
    // CHECK: irdl.operands(first: %0, rest: variadic %0)
    irdl.operands(first: single %any, rest: variadic %any)
    // CHECK: irdl.attributes {"tag" = %0}
    irdl.attributes {"tag" = %any}
  }
}

// CHECK: ml_program.global private mutable @steps(0 : i32) : i32
ml_program.global private mutable @steps(0 : i32) : i32
ml_program.subgraph @step() -> i32 {
  // CHECK: ml_program.global_load_graph @steps ordering(() -> !ml_program.token) : i32
  %old, %token = ml_program.global_load_graph @steps ordering(() -> !ml_program.token) : i32
  ml_program.output %old : i32
}

// CHECK: wasmssa.func exported @first(%arg0: !wasmssa<local ref to i32>) -> i32 {
wasmssa.func exported @first(%x: !wasmssa<local ref to i32>) -> i32 {
  %value = wasmssa.local_get %x : ref to i32
  wasmssa.return %value : i32
}

pdl_interp.func @each(%ops: !pdl.range<operation>, %type: !pdl.type, %tag: !pdl.attribute) {
  // CHECK: pdl_interp.foreach %arg3 : !pdl.operation in %arg0 {
  pdl_interp.foreach %op : !pdl.operation in %ops {
    // CHECK: pdl_interp.create_operation "toy.pack" {"tag" = %arg2} -> (%arg1 : !pdl.type)
    %new = pdl_interp.create_operation "toy.pack" {"tag" = %tag} -> (%type : !pdl.type)
    // CHECK: pdl_interp.create_range : !pdl.range<value>
    %none = pdl_interp.create_range : !pdl.range<value>
    pdl_interp.continue
  } -> ^done
^done:
  pdl_interp.finalize
}
