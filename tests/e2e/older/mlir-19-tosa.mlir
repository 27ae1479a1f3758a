// A program of ours, as mlir-opt 19 prints it.
module {
  func.func @quantized(%arg0: tensor<1x4x4x2xi8>, %arg1: tensor<1x1x2x1xi8>, %arg2: tensor<2xi32>, %arg3: tensor<i8>) -> tensor<1x7x7x2xi8> {
    %0 = tosa.depthwise_conv2d %arg0, %arg1, %arg2 {dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, quantization_info = #tosa.conv_quant<input_zp = -128, weight_zp = 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xi8>, tensor<1x1x2x1xi8>, tensor<2xi32>) -> tensor<1x4x4x2xi32>
    %1 = tosa.rescale %0 {double_round = false, input_zp = 0 : i32, multiplier = array<i32: 19689>, output_zp = -3 : i32, per_channel = false, scale32 = false, shift = array<i8: 15>} : (tensor<1x4x4x2xi32>) -> tensor<1x4x4x2xi8>
    %2 = tosa.avg_pool2d %1 {acc_type = i32, kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, quantization_info = #tosa.unary_quant<input_zp = -3, output_zp = 5>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xi8>) -> tensor<1x2x2x2xi8>
    %3 = "tosa.const"() <{value = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>}> : () -> tensor<4x2xi32>
    %4 = tosa.pad %2, %3, %arg3 {quantization_info = #tosa.pad_quant<input_zp = 5>} : (tensor<1x2x2x2xi8>, tensor<4x2xi32>, tensor<i8>) -> tensor<1x4x4x2xi8>
    %5 = tosa.resize %4 {border = array<i64: 0, 0>, mode = "NEAREST_NEIGHBOR", offset = array<i64: 0, 0>, scale = array<i64: 4, 2, 4, 2>} : (tensor<1x4x4x2xi8>) -> tensor<1x7x7x2xi8>
    return %5 : tensor<1x7x7x2xi8>
  }
  func.func @transposed(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<3x3x3x2xf32>, %arg2: tensor<3xf32>, %arg3: i32, %arg4: i8) -> (tensor<1x10x8x3xf32>, i32) {
    %0 = tosa.transpose_conv2d %arg0, %arg1, %arg2 {out_pad = array<i64: 1, 0, 0, 0>, out_shape = array<i64: 1, 10, 8, 3>, stride = array<i64: 2, 2>} : (tensor<1x4x4x2xf32>, tensor<3x3x3x2xf32>, tensor<3xf32>) -> tensor<1x10x8x3xf32>
    %1 = tosa.apply_scale %arg3, %arg3, %arg4 {double_round = true} : (i32, i32, i8) -> i32
    return %0, %1 : tensor<1x10x8x3xf32>, i32
  }
}

