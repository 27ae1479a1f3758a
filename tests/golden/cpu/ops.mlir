// RUN: rilm run %s --function main | FileCheck %s

func.func private @abs(i32) -> i32
func.func private @cbrt(f64) -> f64

func.func private @control(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK: 10
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %c = index.add %a, %b
      scf.reduce.return %c : index
    }
  }
  vector.print %sum : index
  // CHECK-NEXT: 16
  %power = scf.while (%x = %c1) : (index) -> index {
    %small = index.cmp ult(%x, %sum)
    scf.condition(%small) %x : index
  } do {
  ^bb0(%x: index):
    %twice = index.shl %x, %c1
    scf.yield %twice : index
  }
  vector.print %power : index
  // CHECK-NEXT: 1
  %chosen = scf.index_switch %n -> index
  case 5 { scf.yield %c1 : index }
  default { scf.yield %c0 : index }
  vector.print %chosen : index
  %flag = arith.index_cast %n : index to i32
  cf.switch %flag : i32, [default: ^end(%c0 : index), 4: ^end(%c1 : index), 5: ^end(%power : index)]
^end(%last: index):
  // CHECK-NEXT: 16
  vector.print %last : index
  return
}

func.func private @numbers() {
  // Just above a tie in the narrow type, and exactly on it once rounded to f32.
  %above = arith.constant dense<[1.0039062500001, 1.00048828125001]> : vector<2xf64>
  %brain = arith.truncf %above : vector<2xf64> to vector<2xbf16>
  %half = arith.truncf %above : vector<2xf64> to vector<2xf16>
  // CHECK-NEXT: ( 1.00781, 1 )
  // CHECK-NEXT: ( 1.00391, 1.00098 )
  vector.print %brain : vector<2xbf16>
  vector.print %half : vector<2xf16>
  // CHECK-NEXT: ( 2050, -2048, 2052, inf )
  // CHECK-NEXT: ( 2048, -2048, 2050, 65504 )
  // CHECK-NEXT: ( 2050, -2050, 2050, inf )
  %inexact = arith.constant dense<[2049.0, -2049.0, 2050.5, 1.0e6]> : vector<4xf32>
  %upward = arith.truncf %inexact upward : vector<4xf32> to vector<4xf16>
  %inward = arith.truncf %inexact toward_zero : vector<4xf32> to vector<4xf16>
  %away = arith.truncf %inexact to_nearest_away : vector<4xf32> to vector<4xf16>
  vector.print %upward : vector<4xf16>
  vector.print %inward : vector<4xf16>
  vector.print %away : vector<4xf16>
  // CHECK-NEXT: 1065353216
  %one = complex.constant [1.0 : f32, 0.0 : f32] : complex<f32>
  %bits = complex.bitcast %one : complex<f32> to i64
  vector.print %bits : i64
  %a = arith.constant dense<[7, -7, 7, -8]> : vector<4xi8>
  %b = arith.constant dense<[2, 2, -2, -2]> : vector<4xi8>
  %up = arith.ceildivsi %a, %b : vector<4xi8>
  %down = arith.floordivsi %a, %b : vector<4xi8>
  // CHECK-NEXT: ( 4, -3, -3, 4 )
  // CHECK-NEXT: ( 3, -4, -4, 4 )
  vector.print %up : vector<4xi8>
  vector.print %down : vector<4xi8>
  %negative = arith.constant -3 : i32
  %cube = arith.constant 64.0 : f64
  %positive = call @abs(%negative) : (i32) -> i32
  %root = call @cbrt(%cube) : (f64) -> f64
  // CHECK-NEXT: 3
  // CHECK-NEXT: 4
  vector.print %positive : i32
  vector.print %root : f64
  return
}

memref.global "private" constant @grid : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func private @vectors(%c1: index) {
  %c0 = arith.constant 0 : index
  %padding = arith.constant -1 : i32
  %grid = memref.get_global @grid : memref<2x3xi32>
  // CHECK-NEXT: ( ( 2, 5 ), ( 3, 6 ), ( -1, -1 ) )
  %turned = vector.transfer_read %grid[%c0, %c1], %padding {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<2x3xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  // CHECK-NEXT: ( 3, 6 )
  %row = vector.extract %turned[%c1] : vector<2xi32> from vector<3x2xi32>
  vector.print %row : vector<2xi32>
  // CHECK-NEXT: ( 7, 16 )
  %sums = vector.multi_reduction <add>, %turned, %row [0] : vector<3x2xi32> to vector<2xi32>
  vector.print %sums : vector<2xi32>
  // CHECK-NEXT: ( ( 3, 6 ), ( 5, 11 ), ( 8, 17 ) )
  %scanned, %total = vector.scan <add>, %turned, %row {inclusive = false, reduction_dim = 0 : i64}
      : vector<3x2xi32>, vector<2xi32>
  vector.print %scanned : vector<3x2xi32>
  // CHECK-NEXT: 7
  %mask = vector.create_mask %c1 : vector<2xi1>
  %first = vector.mask %mask { vector.reduction <maxsi>, %sums : vector<2xi32> into i32 } : vector<2xi1> -> i32
  vector.print %first : i32
  return
}

func.func private @unranked() -> memref<*xi32> {
  %grid = memref.get_global @grid : memref<2x3xi32>
  %any = memref.cast %grid : memref<2x3xi32> to memref<*xi32>
  return %any : memref<*xi32>
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  call @control(%c5) : (index) -> ()
  call @numbers() : () -> ()
  call @vectors(%c1) : (index) -> ()
  // CHECK-NEXT: 3
  %any = call @unranked() : () -> memref<*xi32>
  %columns = memref.dim %any, %c1 : memref<*xi32>
  vector.print %columns : index
  return
}
