// RUN: rilm opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @decided
//  CHECK-NEXT:   return %arg1
func.func @decided(%a: i32, %b: i32) -> i32 {
  %no = arith.constant false
  cf.cond_br %no, ^end(%a : i32), ^other
^other:
  %picked = scf.if %no -> i32 { scf.yield %a : i32 } else { scf.yield %b : i32 }
  cf.br ^end(%picked : i32)
^end(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @steady_value
//       CHECK:   %[[SUM:.+]] = scf.for {{.*}} -> (f32) {
//       CHECK:   return %[[SUM]], %arg1
func.func @steady_value(%n: index, %x: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum, %same = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %x, %term = %x) -> (f32, f32) {
    %next = arith.addf %so_far, %term : f32
    scf.yield %next, %term : f32, f32
  }
  return %sum, %same : f32, f32
}

// CHECK-LABEL: @effects
//  CHECK-NEXT:   linalg.fill {{.*}} outs(%arg0
//  CHECK-NEXT:   return
func.func @effects(%seen: memref<f32>, %tensor: tensor<f32>, %x: f32) {
  %unread = memref.alloc() : memref<f32>
  memref.store %x, %unread[] : memref<f32>
  memref.dealloc %unread : memref<f32>
  %unused = linalg.fill ins(%x : f32) outs(%tensor : tensor<f32>) -> tensor<f32>
  linalg.fill ins(%x : f32) outs(%seen : memref<f32>)
  return
}

// CHECK-LABEL: @uses_itself
//  CHECK-NEXT:   return
func.func @uses_itself() {
  return
^unreachable:
  %one = arith.constant 1 : i32
  %count = arith.addi %count, %one : i32
  cf.br ^unreachable
}
