// RUN: not rilm run %s --checks --device interp --format gnu 2>&1 | FileCheck %s
// RUN: not rilm run %s --checks --device cpu --format gnu 2>&1 | FileCheck %s

// CHECK: PASS @close_enough
func.func @close_enough() {
  %x = util.unfoldable_constant dense<[1.00005, 0x7FC00000, 0x7F800000]> : tensor<3xf32>
  check.expect_almost_eq_const(%x, dense<[1.0, 0x7FC00000, 0x7F800000]> : tensor<3xf32>) : tensor<3xf32>
  return
}

// CHECK-NEXT: FAIL @two_are_off
func.func @two_are_off() {
  %x = util.unfoldable_constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  // CHECK-NEXT: checks.mlir:[[@LINE+1]]:3: error: check failed: expected 5 at [0, 1], but got 2 (2 of 4 elements differ)
  check.expect_eq_const(%x, dense<[[1, 5], [3, 5]]> : tensor<2x2xi32>) : tensor<2x2xi32>
  return
}

func.func @takes_an_argument(%x: i32) {
  check.expect_true(%x) : i32
  return
}

// CHECK-NEXT: PASS @runs_after_a_failure
// CHECK-NEXT: 2 passed, 1 failed
func.func @runs_after_a_failure() {
  %zero = util.unfoldable_constant 0 : i32
  check.expect_false(%zero) : i32
  return
}
