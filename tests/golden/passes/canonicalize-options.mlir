// RUN: rilm opt %s --canonicalize="test-convergence top-down=false" | FileCheck %s --implicit-check-not=^bb
// RUN: rilm opt %s --canonicalize="region-simplify=disabled" | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: not rilm opt %s --canonicalize="test-convergence max-iterations=1" 2>&1 | FileCheck %s --check-prefix=CUT

// CUT: error: canonicalize did not converge
func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  // CHECK: return %arg0
  return %same : i32
// KEPT: ^bb1:
^unreached:
  return %x : i32
}
