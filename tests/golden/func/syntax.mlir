// RUN: rilm opt %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt | FileCheck %s

func.func private @declared(i32 {test.flag}, f32) -> (f32 {test.unit = "m"})
func.func nested @"with space"() -> (() -> ())
func.func @caller(%a: i32, %b: f32 {test.flag}) -> (f32, f32) attributes {no_inline} {
  %direct = func.call @declared(%a, %b) : (i32, f32) -> f32
  %target = func.constant @declared : (i32, f32) -> f32
  %indirect = func.call_indirect %target(%a, %b) : (i32, f32) -> f32
  func.return %direct, %indirect : f32, f32
}

// CHECK: module {
// CHECK-NEXT: func.func private @declared(i32 {test.flag}, f32) -> (f32 {test.unit = "m"})
// CHECK-NEXT: func.func nested @"with space"() -> (() -> ())
// CHECK-NEXT: func.func @caller(%arg0: i32, %arg1: f32 {test.flag}) -> (f32, f32) attributes {no_inline} {
// CHECK-NEXT: %0 = call @declared(%arg0, %arg1) : (i32, f32) -> f32
// CHECK-NEXT: %f = constant @declared : (i32, f32) -> f32
// CHECK-NEXT: %1 = call_indirect %f(%arg0, %arg1) : (i32, f32) -> f32
// CHECK-NEXT: return %0, %1 : f32, f32
// CHECK-NEXT: }
// CHECK-NEXT: }
