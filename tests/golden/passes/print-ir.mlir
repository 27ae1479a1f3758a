// RUN: rilm opt %s --cse --canonicalize --mlir-print-ir-after-all -o %t 2>&1 | FileCheck %s
// RUN: rilm opt %s -p 'builtin.module(func.func(cse,canonicalize))' -mlir-print-ir-before=canonicalize -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED --implicit-check-not=Dump

// CHECK:      IR Dump After (cse)
// CHECK-NEXT: module {
// CHECK:      arith.addi
// CHECK:      IR Dump After (canonicalize)
// CHECK:      arith.constant 2

// NESTED:      IR Dump Before (canonicalize)
// NESTED-NEXT: func.func @two
func.func @two() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  return %two : i32
}
