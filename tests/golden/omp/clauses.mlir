// RUN: rilm opt %s | rilm opt | FileCheck %s

omp.declare_reduction @sum : i32 init {
^bb0(%old: i32):
  omp.yield(%old : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  omp.yield(%a : i32)
}
omp.private {type = private} @own : i32
func.func private @copy(memref<i32>, memref<i32>)

// CHECK: omp.critical.declare @lock hint(contended, speculative)
omp.critical.declare @lock hint(speculative, contended)

// CHECK-LABEL: func @sharing
func.func @sharing(%n: i32, %m: memref<i32>, %k: memref<i32>) {
  // CHECK: omp.parallel allocate(%arg0 : i32 -> %arg1 : memref<i32>) proc_bind(spread) private(@own %arg1 -> %arg3 : memref<i32>) private_barrier reduction(mod: task, byref @sum %arg2 -> %arg4 : memref<i32>) {
  omp.parallel proc_bind(spread) allocate(%n : i32 -> %m : memref<i32>)
      private(@own %m -> %p : memref<i32>) private_barrier reduction(mod: task, byref @sum %k -> %r : memref<i32>) {
    // CHECK: omp.wsloop nowait order(reproducible:concurrent) schedule(guided = %arg0 : i32, none, simd) {
    omp.wsloop schedule(guided = %n : i32, simd) order(reproducible:concurrent) nowait {
      // CHECK: omp.loop_nest (%arg5, %arg6) : i32 = (%arg0, %arg0) to (%arg0, %arg0) inclusive step (%arg0, %arg0) collapse(2) tiles(4, 8) {
      omp.loop_nest (%i, %j) : i32 = (%n, %n) to (%n, %n) inclusive step (%n, %n) collapse(2) tiles(4, 8) {
        omp.yield
      }
    }
    // CHECK: omp.single copyprivate(%arg1 -> @copy : memref<i32>) {
    omp.single copyprivate(%m -> @copy : memref<i32>) {
      omp.terminator
    }
    omp.terminator
  }
  // CHECK: omp.simd aligned(%arg1 : memref<i32> -> 32 : i64) linear(%arg2 = %arg0 : memref<i32>) {
  omp.simd linear(%k = %n : memref<i32>) aligned(%m : memref<i32> -> 32) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  } {linear_var_types = [i32]}
  // CHECK: omp.taskloop grainsize(strict, %arg0: i32) in_reduction(@sum %arg1 -> %arg3 : memref<i32>) {
  omp.taskloop grainsize(strict, %n : i32) in_reduction(@sum %m -> %r : memref<i32>) {
    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
      omp.yield
    }
  }
  // CHECK: omp.task depend(taskdependin -> %arg1 : memref<i32>, taskdependout -> %arg2 : memref<i32>) {
  omp.task depend(taskdependin -> %m : memref<i32>, taskdependout -> %k : memref<i32>) {
    omp.terminator
  }
  // CHECK: omp.taskgroup task_reduction(@sum %arg1 -> %arg3 : memref<i32>) {
  omp.taskgroup task_reduction(@sum %m -> %r : memref<i32>) {
    omp.terminator
  }
  // CHECK: omp.atomic.write %arg1 = %arg0 hint(uncontended) memory_order(release) : memref<i32>, i32
  omp.atomic.write %m = %n memory_order(release) hint(uncontended) : memref<i32>, i32
  // CHECK: omp.atomic.read %arg1 = %arg2 : memref<i32>, memref<i32>, i32
  omp.atomic.read %m = %k hint(none) : memref<i32>, memref<i32>, i32
  return
}

// CHECK-LABEL: func @offloading
func.func @offloading(%n: i32, %m: memref<i32>, %size: index) {
  // CHECK: map_clauses(always, tofrom) capture(ByRef)
  %map = omp.map.info var_ptr(%m : memref<i32>, i32) map_clauses(from, to, always) capture(ByRef) -> memref<i32>
  // CHECK: capture(ByCopy) members(%0 : [0, 1] : memref<i32>)
  %whole = omp.map.info var_ptr(%m : memref<i32>, i32) map_clauses(to) capture(ByCopy) members(%map : [0, 1] : memref<i32>) -> memref<i32>
  // CHECK: omp.target host_eval(%arg0 -> %arg3 : i32) map_entries(%0 -> %arg4 : memref<i32>) private(@own %arg1 -> %arg5 [map_idx=0] : memref<i32>) {
  omp.target host_eval(%n -> %h : i32) map_entries(%map -> %x : memref<i32>) private(@own %m -> %p [map_idx=0] : memref<i32>) {
    omp.terminator
  }
  // CHECK: omp.target_data map_entries(%0 : memref<i32>) use_device_ptr(%1 -> %arg3 : memref<i32>) {
  omp.target_data map_entries(%map : memref<i32>) use_device_ptr(%whole -> %d : memref<i32>) {
    omp.terminator
  }
  // CHECK: omp.target_allocmem %arg0 : i32, f32(%arg0 : i32), %arg2, %arg2 {uniq_name = "buffer"}
  %address = omp.target_allocmem %n : i32, f32(%n : i32), %size, %size {uniq_name = "buffer"}
  return
}

// CHECK-LABEL: func @loop_names
func.func @loop_names(%n: i32) {
  // CHECK-NEXT: %canonloop_s0 = omp.new_cli
  // CHECK-NEXT: %canonloop_s0_d1 = omp.new_cli
  // CHECK-NEXT: %grid1 = omp.new_cli
  // CHECK-NEXT: %intratile1 = omp.new_cli
  %outer = omp.new_cli
  %inner = omp.new_cli
  %grid = omp.new_cli
  %tile = omp.new_cli
  omp.canonical_loop(%outer) %i : i32 in range(%n) {
    // CHECK: omp.canonical_loop(%canonloop_s0_d1) %iv_s0_d1 : i32 in range(%arg0) {
    omp.canonical_loop(%inner) %j : i32 in range(%n) {
      omp.terminator
    }
    omp.terminator
  }
  // CHECK: omp.canonical_loop %iv_s1 : i32
  omp.canonical_loop %i : i32 in range(%n) {
    omp.terminator
  }
  // CHECK: omp.tile (%grid1, %intratile1) <- (%canonloop_s0) sizes(%arg0 : i32)
  omp.tile (%grid, %tile) <- (%outer) sizes(%n : i32)
  // CHECK: omp.unroll_heuristic(%canonloop_s0_d1)
  omp.unroll_heuristic(%inner) -> ()
  return
}
