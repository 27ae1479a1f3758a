// RUN: rilm run %s --function main | FileCheck %s
// RUN: rilm run %s --function main --device interp | FileCheck %s

// The functions that the lowering adds must be found from a nested module too.
module @outer {
  module @inner {
    func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %nine = arith.constant 9 : i32
      %four = arith.constant 4 : i32
      %first = memref.alloc(%c1) : memref<?xi32>
      %second, %two = sparse_tensor.push_back %c0, %first, %nine, %c2 : index, memref<?xi32>, i32, index
      %list, %three = sparse_tensor.push_back %two, %second, %four : index, memref<?xi32>, i32
      sparse_tensor.sort quick_sort %three, %list {perm_map = affine_map<(i) -> (i)>} : memref<?xi32>
      // CHECK: ( 4, 9, 9 )
      %sorted = vector.transfer_read %list[%c0], %four : memref<?xi32>, vector<3xi32>
      vector.print %sorted : vector<3xi32>
      memref.dealloc %list : memref<?xi32>
      return
    }
  }
}
