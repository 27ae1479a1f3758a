// RUN: rilm run %s --device interp | FileCheck %s --match-full-lines
// RUN: rilm run %s --device cpu | FileCheck %s --match-full-lines

memref.global "private" constant @grid : memref<2x3xf32> = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.5]]>
func.func private @printMemrefF32(memref<*xf32>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1.0 : f32
  %grid = memref.get_global @grid : memref<2x3xf32>

  // CHECK: ( ( 2, 5 ), ( 3, 6.5 ), ( -1, -1 ) )
  %turned = vector.transfer_read %grid[%c0, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<2x3xf32>, vector<3x2xf32>
  vector.print %turned : vector<3x2xf32>

  // CHECK-NEXT: ( 4, 10.5 )
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %sums = vector.multi_reduction <add>, %turned, %zeros [0] : vector<3x2xf32> to vector<2xf32>
  vector.print %sums : vector<2xf32>

  // CHECK-NEXT: ( ( 0, 0 ), ( 2, 5 ), ( 5, 11.5 ) )
  %before, %last = vector.scan <add>, %turned, %zeros {inclusive = false, reduction_dim = 0}
      : vector<3x2xf32>, vector<2xf32>
  vector.print %before : vector<3x2xf32>

  // CHECK-NEXT: ( 1, 2, -1, -1 )
  %word = arith.constant dense<0xFFFF0201> : vector<1xi32>
  %bytes = vector.bitcast %word : vector<1xi32> to vector<4xi8>
  vector.print %bytes : vector<4xi8>

  // CHECK-NEXT: 2
  %mask = vector.constant_mask [2] : vector<4xi1>
  %product = vector.mask %mask { vector.reduction <maxui>, %bytes : vector<4xi8> into i8 } : vector<4xi1> -> i8
  vector.print %product : i8

  // CHECK-NEXT: Unranked Memref base@ = 0x{{.*}} rank = 2 offset = 1 sizes = [2, 2] strides = [3, 1] data =
  // CHECK-NEXT: {{\[}}[2, 3],
  // CHECK-NEXT: [5, 6.5]]
  %right = memref.subview %grid[0, 1] [2, 2] [1, 1] : memref<2x3xf32> to memref<2x2xf32, strided<[3, 1], offset: 1>>
  %unranked = memref.cast %right : memref<2x2xf32, strided<[3, 1], offset: 1>> to memref<*xf32>
  call @printMemrefF32(%unranked) : (memref<*xf32>) -> ()
  return
}
