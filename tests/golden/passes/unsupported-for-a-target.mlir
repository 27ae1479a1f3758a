// RUN: not rilm build %s --target cpu -o %t 2>&1 | FileCheck %s -DTARGET=cpu
// RUN: not rilm build %s --target vulkan -o %t 2>&1 | FileCheck %s -DTARGET=vulkan

// CHECK: cannot lower 'linalg.winograd_filter_transform' to buffers for target [[TARGET]]
func.func @f(%x: tensor<2x3x3x5xf32>, %y: tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32> {
  %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%x : tensor<2x3x3x5xf32>) outs(%y : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return %0 : tensor<6x6x5x2xf32>
}
