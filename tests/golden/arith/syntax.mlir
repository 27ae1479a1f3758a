// RUN: rilm opt %s | FileCheck %s
// RUN: rilm opt --mlir-print-op-generic %s | rilm opt | FileCheck %s

func.func @names() {
  %a = arith.constant -3 : i8
  %b = arith.constant 7 : index
  %c = arith.constant true
  %d = arith.constant 0.5 : f16
  %e = arith.constant dense<1> : vector<[4]xi32>
  %scale = vector.vscale
  %lanes = arith.muli %scale, %b : index
  %f:2 = arith.addui_extended %a, %a : i8, i1
  %g = index.constant 12
  %h = index.bool.constant false
  %i = ub.poison : f32
  return
}
func.func @operations(%c: i1, %m: vector<4xi1>, %v: vector<4xf32>, %n: i64) {
  %0 = arith.select %c, %v, %v : vector<4xf32>
  %1 = arith.select %m, %v, %v {note} : vector<4xi1>, vector<4xf32>
  %2 = arith.addf %v, %v fastmath<nnan, ninf> : vector<4xf32>
  %3 = arith.cmpf olt, %v, %v : vector<4xf32>
  %4 = arith.truncf %v to_nearest_even : vector<4xf32> to vector<4xbf16>
  %5 = arith.index_cast %n : i64 to index
  %6:2 = math.sincos %v : vector<4xf32>
  return
}

// CHECK: module {
// CHECK-NEXT: func.func @names() {
// CHECK-NEXT: %c-3_i8 = arith.constant -3 : i8
// CHECK-NEXT: %c7 = arith.constant 7 : index
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %cst = arith.constant 5.000000e-01 : f16
// CHECK-NEXT: %cst_0 = arith.constant dense<1> : vector<[4]xi32>
// CHECK-NEXT: %vscale = vector.vscale
// CHECK-NEXT: %c7_vscale = arith.muli %vscale, %c7 : index
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %c-3_i8, %c-3_i8 : i8, i1
// CHECK-NEXT: %idx12 = index.constant 12
// CHECK-NEXT: %false = index.bool.constant false
// CHECK-NEXT: %0 = ub.poison : f32
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: func.func @operations(%arg0: i1, %arg1: vector<4xi1>, %arg2: vector<4xf32>, %arg3: i64) {
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg2 : vector<4xf32>
// CHECK-NEXT: %1 = arith.select %arg1, %arg2, %arg2 {note} : vector<4xi1>, vector<4xf32>
// CHECK-NEXT: %2 = arith.addf %arg2, %arg2 fastmath<nnan,ninf> : vector<4xf32>
// CHECK-NEXT: %3 = arith.cmpf olt, %arg2, %arg2 : vector<4xf32>
// CHECK-NEXT: %4 = arith.truncf %arg2 to_nearest_even : vector<4xf32> to vector<4xbf16>
// CHECK-NEXT: %5 = arith.index_cast %arg3 : i64 to index
// CHECK-NEXT: %sin, %cos = math.sincos %arg2 : vector<4xf32>
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-NEXT: }
