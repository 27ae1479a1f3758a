// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @bare_nest(%n: i32) {
  // expected-error @+1 {{expects parent op to be a loop wrapper}}
  omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
    omp.yield
  }
  return
}

// -----

func.func @unknown_reduction(%m: memref<i32>) {
  // expected-error @+1 {{expected symbol reference @product to point to a reduction declaration}}
  omp.parallel reduction(@product %m -> %r : memref<i32>) {
    omp.terminator
  }
  return
}

// -----

func.func @copy_back_on_entry(%m: memref<i32>) {
  %map = omp.map.info var_ptr(%m : memref<i32>, i32) map_clauses(from) capture(ByRef) -> memref<i32>
  // expected-error @+1 {{to and alloc map types are permitted}}
  omp.target_enter_data map_entries(%map : memref<i32>)
  return
}

// -----

func.func @cancel_elsewhere() {
  omp.task {
    // expected-error @+1 {{cancel parallel must appear inside a parallel region}}
    omp.cancel cancellation_construct_type(parallel)
    omp.terminator
  }
  return
}

// -----

// expected-error @+1 {{eager is not a valid hint}}
omp.critical.declare @lock hint(eager)
