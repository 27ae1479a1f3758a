// RUN: rilm opt %s | rilm opt | FileCheck %s

// CHECK-LABEL: func @offload
func.func @offload(%n: i32, %m: memref<4xf32>) {
  // CHECK: %0 = acc.copyin varPtr(%arg1 : memref<4xf32>) varType(tensor<4xf32>) async -> memref<4xf32>
  %device = acc.copyin varPtr(%m : memref<4xf32>) varType(tensor<4xf32>) async -> memref<4xf32>
  // CHECK: acc.parallel dataOperands(%0 : memref<4xf32>) num_gangs({%arg0 : i32, %arg0 : i32} [#acc.device_type<nvidia>]) num_workers(%arg0 : i32 [#acc.device_type<host>], %arg0 : i32) wait([#acc.device_type<host>], {devnum: %arg0 : i32, %arg0 : i32}) {
  acc.parallel wait([#acc.device_type<host>], {devnum: %n : i32, %n : i32}) dataOperands(%device : memref<4xf32>)
      num_gangs({%n : i32, %n : i32} [#acc.device_type<nvidia>]) num_workers(%n : i32 [#acc.device_type<host>], %n : i32) {
    // CHECK: acc.loop combined(parallel) gang({dim=%arg0 : i32, static=%arg0 : i32}) vector tile({%arg0 : i32}) control(%arg2 : i32) = (%arg0 : i32) to (%arg0 : i32) step (%arg0 : i32) {
    acc.loop combined(parallel) vector gang({dim=%n : i32, static=%n : i32}) tile({%n : i32})
        control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  // CHECK: acc.exit_data async wait(%arg0, %arg0 : i32, i32) dataOperands(%0 : memref<4xf32>)
  acc.exit_data dataOperands(%device : memref<4xf32>) async wait(%n, %n : i32, i32)
  // CHECK: acc.copyout accPtr(%0 : memref<4xf32>) to varPtr(%arg1 : memref<4xf32>){{$}}
  acc.copyout accPtr(%device : memref<4xf32>) to varPtr(%m : memref<4xf32>) varType(f32)
  return
}

// CHECK: acc.routine @plan func(@offload) bind(@kernel [#acc.device_type<nvidia>], "fallback") gang(dim: 2 : i64 [#acc.device_type<nvidia>]) worker ([#acc.device_type<host>])
acc.routine @plan func(@offload) bind("fallback", @kernel [#acc.device_type<nvidia>])
    gang(dim: 2 : i64 [#acc.device_type<nvidia>]) worker([#acc.device_type<host>])
// CHECK: acc.routine @simple func(@offload) gang nohost
acc.routine @simple func(@offload) gang nohost
