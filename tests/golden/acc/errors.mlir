// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @host_pointer(%m: memref<f32>) {
  // expected-error @+1 {{expect data entry/exit operation or acc.getdeviceptr as defining op}}
  acc.serial dataOperands(%m : memref<f32>) {
    acc.yield
  }
  return
}

// -----

func.func @zeroed_input(%m: memref<f32>) {
  // expected-error @+1 {{invalid data clause modifiers: zero}}
  %device = acc.copyin varPtr(%m : memref<f32>) -> memref<f32> {modifiers = #acc<data_clause_modifier zero>}
  return
}

// -----

func.func @two_levels(%n: i32) {
  // expected-error @+1 {{gang, worker or vector cannot appear with seq}}
  acc.loop worker control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
    acc.yield
  } attributes {seq = [#acc.device_type<none>]}
  return
}

// -----

func.func @same_place(%m: memref<f32>) {
  // expected-error @+1 {{read and write must not be to the same location for atomic reads}}
  acc.atomic.read %m = %m : memref<f32>, memref<f32>, f32
  return
}
