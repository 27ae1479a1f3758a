// RUN: not rilm run %s --device vulkan --function positive --input 3xi32=1,-2,3 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: rilm run %s --device vulkan --function positive --input 3xi32=1,2,3 | FileCheck %s --check-prefix=HOLDS
// RUN: not rilm run %s --device vulkan --function sparse 2>&1 | FileCheck %s --check-prefix=SPARSE
// RUN: not rilm run %s --device vulkan --function long_loop --gpu llvmpipe --input i32=100000 2>&1 | FileCheck %s --check-prefix=LONG
// RUN: rilm run %s --device vulkan --function long_loop --input i32=4 | FileCheck %s --check-prefix=SHORT

// ASSERT: an element is negative
// HOLDS: [1, 2, 3]
func.func @positive(%x: tensor<3xi32>) -> tensor<3xi32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<3xi32>) {
  ^bb0(%element: i32):
    %zero = arith.constant 0 : i32
    %holds = arith.cmpi sge, %element, %zero : i32
    cf.assert %holds, "an element is negative"
    linalg.yield %element : i32
  } -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// SPARSE: cannot lower 'sparse_tensor.convert' for target vulkan: sparse tensors are not supported on GPUs
#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @sparse() -> index {
  %dense = arith.constant dense<[1.0, 0.0]> : tensor<2xf32>
  %sparse = sparse_tensor.convert %dense : tensor<2xf32> to tensor<2xf32, #sparse>
  %count = sparse_tensor.number_of_entries %sparse : tensor<2xf32, #sparse>
  return %count : index
}

// LONG: this Vulkan driver ends a thread's loops after 65535 iterations
// SHORT: [6, 6]
func.func @long_loop(%n: i32) -> tensor<2xi32> {
  %y = tensor.generate {
  ^bb0(%at: index):
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %sum = scf.for %i = %zero to %n step %one iter_args(%sum = %zero) -> i32 : i32 {
      %next = arith.addi %sum, %i : i32
      scf.yield %next : i32
    }
    tensor.yield %sum : i32
  } : tensor<2xi32>
  return %y : tensor<2xi32>
}
