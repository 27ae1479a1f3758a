// RUN: rilm opt %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt | FileCheck %s

func.func @loops(%n: index, %k: i32, %x: f32, %c: i1) {
  scf.for unsigned %i = %k to %k step %k : i32 {} {note}
  %sum = scf.for %i = %n to %n step %n iter_args(%partial = %x) -> f32 {
    scf.yield %partial : f32
  }
  %last = scf.while (%value = %x) : (f32) -> f32 {
    scf.condition(%c) %value : f32
  } do {
  ^body(%value: f32):
    scf.yield %value : f32
  } attributes {note}
  %total = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^combine(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {}
  return
}
func.func @forall(%n: index, %t: tensor<?xf32>, %part: tensor<1xf32>) {
  scf.forall (%i, %j) = (0, 0) to (%n, 8) step (1, 1) {}
  %0 = scf.forall (%i) = (2) to (%n) step (1) shared_outs(%out = %t) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return
}
func.func @branches(%n: index, %x: f32, %c: i1) {
  scf.if %c {}
  %0 = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %x : f32 }
  %1 = scf.index_switch %n -> f32 case 2 { scf.yield %x : f32 } default { scf.yield %0 : f32 }
  %2 = scf.execute_region -> f32 no_inline { scf.yield %x : f32 }
  return
}

// CHECK: module {
// CHECK-NEXT: func.func @loops(%arg0: index, %arg1: i32, %arg2: f32, %arg3: i1) {
// CHECK-NEXT: scf.for unsigned %arg4 = %arg1 to %arg1 step %arg1  : i32 {
// CHECK-NEXT: } {note}
// CHECK-NEXT: %0 = scf.for %arg4 = %arg0 to %arg0 step %arg0 iter_args(%arg5 = %arg2) -> (f32) {
// CHECK-NEXT: scf.yield %arg5 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.while (%arg4 = %arg2) : (f32) -> f32 {
// CHECK-NEXT: scf.condition(%arg3) %arg4 : f32
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg4: f32):
// CHECK-NEXT: scf.yield %arg4 : f32
// CHECK-NEXT: } attributes {note}
// CHECK-NEXT: %2 = scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg2) -> f32 {
// CHECK-NEXT: scf.reduce(%arg2 : f32) {
// CHECK-NEXT: ^bb0(%arg5: f32, %arg6: f32):
// CHECK-NEXT: scf.reduce.return %arg5 : f32
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: scf.parallel (%arg4, %arg5) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) {
// CHECK-NEXT: scf.reduce
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @forall(%arg0: index, %arg1: tensor<?xf32>, %arg2: tensor<1xf32>) {
// CHECK-NEXT: scf.forall (%arg3, %arg4) in (%arg0, 8) {
// CHECK-NEXT: }
// CHECK-NEXT: %0 = scf.forall (%arg3) = (2) to (%arg0) step (1) shared_outs(%arg4 = %arg1) -> (tensor<?xf32>) {
// CHECK-NEXT: scf.forall.in_parallel {
// CHECK-NEXT: tensor.parallel_insert_slice %arg2 into %arg4[%arg3] [1] [1] : tensor<1xf32> into tensor<?xf32>
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @branches(%arg0: index, %arg1: f32, %arg2: i1) {
// CHECK-NEXT: scf.if %arg2 {
// CHECK-NEXT: }
// CHECK-NEXT: %0 = scf.if %arg2 -> (f32) {
// CHECK-NEXT: scf.yield %arg1 : f32
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %1 = scf.index_switch %arg0 -> f32
// CHECK-NEXT: case 2 {
// CHECK-NEXT: scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: default {
// CHECK-NEXT: scf.yield %0 : f32
// CHECK-NEXT: }
// CHECK-NEXT: %2 = scf.execute_region -> f32 no_inline {
// CHECK-NEXT: scf.yield %arg1 : f32
// CHECK-NEXT: }
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
