// RUN: rilm opt %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt | FileCheck %s

func.func @branches(%c: i1, %n: i8) {
  cf.assert %c, "must hold"
  cf.cond_br %c weights([3, 1]), ^choose, ^done(%n : i8)
^choose:
  cf.switch %n : i8, [default: ^only, 1: ^done(%n : i8), -2: ^only]
^only:
  cf.switch %n : i8, [default: ^done(%n : i8)]
^done(%result: i8):
  return
}

// CHECK: module {
// CHECK-NEXT: func.func @branches(%arg0: i1, %arg1: i8) {
// CHECK-NEXT: cf.assert %arg0, "must hold"
// CHECK-NEXT: cf.cond_br %arg0 weights([3, 1]), ^bb1, ^bb3(%arg1 : i8)
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: cf.switch %arg1 : i8, [
// CHECK-NEXT: default: ^bb2,
// CHECK-NEXT: 1: ^bb3(%arg1 : i8),
// CHECK-NEXT: 254: ^bb2
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb2:
// CHECK-NEXT: cf.switch %arg1 : i8, [
// CHECK-NEXT: default: ^bb3(%arg1 : i8)]
// CHECK-NEXT: ^bb3(%0: i8):
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
