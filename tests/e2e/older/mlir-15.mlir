// A program of ours, as mlir-opt 15 prints it.
#map0 = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0)[s0] -> (d0 * 2 + s0)>
module {
  func.func @scalars(%arg0: f32, %arg1: i32, %arg2: i1) -> f32 {
    %cst = arith.constant 1.000000e+00 : f32
    %0 = arith.addf %arg0, %cst : f32
    %1 = arith.cmpf olt, %0, %arg0 : f32
    %2 = arith.extsi %arg1 : i32 to i64
    %3 = math.abs %0 : f32
    %4 = arith.select %1, %3, %arg0 : f32
    cf.cond_br %arg2, ^bb1, ^bb2(%4 : f32)
  ^bb1:  // pred: ^bb0
    cf.br ^bb2(%arg0 : f32)
  ^bb2(%5: f32):  // 2 preds: ^bb0, ^bb1
    return %5 : f32
  }
  func.func @tensors(%arg0: tensor<?x4xf32>, %arg1: f32, %arg2: index) -> tensor<?x2x2xf32> {
    %0 = linalg.init_tensor [%arg2, 4] : tensor<?x4xf32>
    %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<?x4xf32>) -> tensor<?x4xf32>
    %2 = linalg.generic {indexing_maps = [#map0, #map0], iterator_types = ["parallel", "parallel"]} ins(%arg0 : tensor<?x4xf32>) outs(%1 : tensor<?x4xf32>) {
    ^bb0(%arg3: f32, %arg4: f32):
      %5 = arith.addf %arg3, %arg4 : f32
      linalg.yield %5 : f32
    } -> tensor<?x4xf32>
    %3 = tensor.pad %2 low[1, 0] high[0, 0] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %arg1 : f32
    } : tensor<?x4xf32> to tensor<?x4xf32>
    %4 = tensor.expand_shape %3 [[0], [1, 2]] : tensor<?x4xf32> into tensor<?x2x2xf32>
    return %4 : tensor<?x2x2xf32>
  }
  func.func @buffers(%arg0: tensor<4xf32>, %arg1: vector<2x4xf32>, %arg2: f32, %arg3: index, %arg4: i32, %arg5: memref<4xf32, #map1>) -> (tensor<4xf32>, f32) {
    %0 = bufferization.to_memref %arg0 : memref<4xf32>
    scf.for %arg6 = %arg3 to %arg3 step %arg3 {
      %7:2 = func.call @buffers(%arg0, %arg1, %arg2, %arg6, %arg4, %arg5) : (tensor<4xf32>, vector<2x4xf32>, f32, index, i32, memref<4xf32, #map1>) -> (tensor<4xf32>, f32)
    }
    %1 = bufferization.to_tensor %0 : memref<4xf32>
    %2 = vector.extract %arg1[1] : vector<2x4xf32>
    %3 = vector.splat %arg2 : vector<4xf32>
    %4 = vector.insertelement %arg2, %2[%arg4 : i32] : vector<4xf32>
    %5 = vector.extractelement %4[%arg4 : i32] : vector<4xf32>
    %6 = vector.reduction <maxf>, %3 : vector<4xf32> into f32
    return %1, %6 : tensor<4xf32>, f32
  }
  func.func @sparse(%arg0: tensor<4x8xf64, #sparse_tensor.encoding<{ dimLevelType = [ "dense", "compressed" ], dimOrdering = affine_map<(d0, d1) -> (d1, d0)>, pointerBitWidth = 32, indexBitWidth = 0 }>>) -> memref<?xi32> {
    %c1 = arith.constant 1 : index
    %0 = sparse_tensor.pointers %arg0, %c1 : tensor<4x8xf64, #sparse_tensor.encoding<{ dimLevelType = [ "dense", "compressed" ], dimOrdering = affine_map<(d0, d1) -> (d1, d0)>, pointerBitWidth = 32, indexBitWidth = 0 }>> to memref<?xi32>
    return %0 : memref<?xi32>
  }
  func.func @network(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<3x1x1x2xf32>) -> tensor<3x8xf32> {
    %0 = "tosa.const"() {value = dense<[1.000000e+00, 2.000000e+00, 3.000000e+00]> : tensor<3xf32>} : () -> tensor<3xf32>
    %1 = "tosa.conv2d"(%arg0, %arg1, %0) {dilation = [1, 1], pad = [0, 0, 0, 0], stride = [1, 1]} : (tensor<1x4x4x2xf32>, tensor<3x1x1x2xf32>, tensor<3xf32>) -> tensor<1x4x4x3xf32>
    %2 = "tosa.clamp"(%1) {max_fp = 6.000000e+00 : f32, max_int = 6 : i64, min_fp = 0.000000e+00 : f32, min_int = 0 : i64} : (tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
    %3 = "tosa.reshape"(%2) {new_shape = [16, 3]} : (tensor<1x4x4x3xf32>) -> tensor<16x3xf32>
    %4 = "tosa.const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
    %5 = "tosa.transpose"(%3, %4) : (tensor<16x3xf32>, tensor<2xi32>) -> tensor<3x16xf32>
    %6 = "tosa.slice"(%5) {size = [3, 8], start = [0, 4]} : (tensor<3x16xf32>) -> tensor<3x8xf32>
    %7 = "tosa.mul"(%6, %6) {shift = 0 : i32} : (tensor<3x8xf32>, tensor<3x8xf32>) -> tensor<3x8xf32>
    %8 = "tosa.reverse"(%7) {axis = 1 : i64} : (tensor<3x8xf32>) -> tensor<3x8xf32>
    return %8 : tensor<3x8xf32>
  }
  module attributes {spv.target_env = #spv.target_env<#spv.vce<v1.0, [Shader], []>, #spv.resource_limits<>>} {
    spv.module Logical GLSL450 {
      spv.func @grow(%arg0: f32) -> f32 "None" {
        %0 = spv.Variable : !spv.ptr<f32, Function>
        %1 = spv.GL.Exp %arg0 : f32
        spv.Store "Function" %0, %1 : f32
        spv.ReturnValue %1 : f32
      }
    }
  }
}
