// RUN: rilm opt --lower-to-buffers %s | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy \
// RUN:   --implicit-check-not=memref.dealloc --implicit-check-not=tensor

// CHECK: memref.global "private" constant @[[WEIGHTS:.+]] : memref<2x2xf32> = dense<{{\[\[}}1.0
// CHECK-NOT: memref.global

// CHECK-LABEL: func @arguments_are_not_written
//       CHECK:   %[[COPY:.+]] = memref.alloc
//       CHECK:   memref.copy %arg0, %[[COPY]]
//       CHECK:   memref.store %arg1, %[[COPY]]
//       CHECK:   memref.store %arg1, %[[COPY]]
//       CHECK:   return %[[COPY]]
func.func @arguments_are_not_written(%x: tensor<4xf32>, %v: f32, %i: index, %j: index) -> tensor<4xf32> {
  %0 = tensor.insert %v into %x[%i] : tensor<4xf32>
  %1 = tensor.insert %v into %0[%j] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func @weights_are_read_where_they_are
//       CHECK:   %[[W:.+]] = memref.get_global @[[WEIGHTS]]
//       CHECK:   %[[OUT:.+]] = memref.alloc
//       CHECK:   linalg.generic {{.*}} outs(%[[OUT]] :
//       CHECK:   linalg.generic {{.*}}"reduction"{{.*}}%[[W]]{{.*}} outs(%[[OUT]] :
//       CHECK:   linalg.generic {{.*}} outs(%[[OUT]] :
//       CHECK:     math.tanh %out
//       CHECK:   return %[[OUT]]
func.func @weights_are_read_where_they_are(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %weights = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<3x2xf32>
  %0 = linalg.matmul ins(%x, %weights : tensor<3x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<3x2xf32>) -> tensor<3x2xf32>
  %1 = math.tanh %0 : tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// CHECK-LABEL: func @temporaries_are_freed
//       CHECK:   %[[T:.+]] = memref.alloc
//       CHECK:   memref.load %[[T]]
//  CHECK-NEXT:   memref.dealloc %[[T]]
func.func @temporaries_are_freed(%x: tensor<?xf32>, %i: index) -> f32 {
  %0 = math.exp %x : tensor<?xf32>
  %1 = tensor.extract %0[%i] : tensor<?xf32>
  return %1 : f32
}

// CHECK-LABEL: func @loops_and_branches_work_in_place
//       CHECK:   %[[T:.+]] = memref.alloc
//       CHECK:   scf.for %{{[a-z0-9]+}} = %c0 to %c8 step %c2 {
//       CHECK:     scf.if %arg1 {
//       CHECK:       memref.subview %[[T]]
//       CHECK:       linalg.generic
//       CHECK:         math.sqrt %out
//       CHECK:   return %[[T]]
func.func @loops_and_branches_work_in_place(%x: tensor<8xf32>, %flag: i1) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %start = math.exp %x : tensor<8xf32>
  %0 = scf.for %i = %c0 to %c8 step %c2 iter_args(%t = %start) -> tensor<8xf32> {
    %next = scf.if %flag -> tensor<8xf32> {
      %old = tensor.extract_slice %t[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
      %new = math.sqrt %old : tensor<2xf32>
      %whole = tensor.insert_slice %new into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
      scf.yield %whole : tensor<8xf32>
    } else {
      scf.yield %t : tensor<8xf32>
    }
    scf.yield %next : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @parts_are_computed_in_the_whole
//       CHECK:   %[[WHOLE:.+]] = memref.alloc() : memref<8xf32>
//       CHECK:   %[[FIRST:.+]] = memref.subview %[[WHOLE]][0] [4] [1]
//       CHECK:   linalg.generic {{.*}} outs(%[[FIRST]] :
//       CHECK:   %[[SECOND:.+]] = memref.subview %[[WHOLE]][4] [4] [1]
//       CHECK:   linalg.generic {{.*}} outs(%[[SECOND]] :
func.func @parts_are_computed_in_the_whole(%x: tensor<4xf32>) -> tensor<8xf32> {
  %0 = math.sin %x : tensor<4xf32>
  %1 = math.cos %x : tensor<4xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<4xf32>, tensor<4xf32>) -> tensor<8xf32>
  return %2 : tensor<8xf32>
}

// CHECK-LABEL: func @results_do_not_share_memory
//       CHECK:   %[[FIRST:.+]] = memref.alloc
//       CHECK:   %[[SECOND:.+]] = memref.alloc
//       CHECK:   memref.copy %[[FIRST]], %[[SECOND]]
//       CHECK:   return %[[FIRST]], %[[SECOND]]
func.func @results_do_not_share_memory(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = math.sin %x : tensor<4xf32>
  return %0, %0 : tensor<4xf32>, tensor<4xf32>
}
