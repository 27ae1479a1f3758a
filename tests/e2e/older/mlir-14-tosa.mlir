// A program of ours, as mlir-opt 14 prints it.
module {
  func @quantized(%arg0: tensor<1x4x4x2xi8>, %arg1: tensor<3x1x1x2xi8>, %arg2: tensor<3xi32>, %arg3: tensor<1x2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>) -> (tensor<1x4x4x3xui8>, tensor<1x2x2xi32>, tensor<1x6x6x2xi8>) {
    %0 = "tosa.conv2d"(%arg0, %arg1, %arg2) {dilation = [1, 1], pad = [0, 0, 0, 0], quantization_info = {input_zp = -128 : i32, weight_zp = 2 : i32}, stride = [1, 1]} : (tensor<1x4x4x2xi8>, tensor<3x1x1x2xi8>, tensor<3xi32>) -> tensor<1x4x4x3xi32>
    %1 = "tosa.rescale"(%0) {double_round = true, input_zp = 0 : i32, multiplier = [1073741824 : i32, 1173741824 : i32, 1273741824 : i32], output_zp = 130 : i32, per_channel = true, scale32 = true, shift = [31 : i32, 32 : i32, 33 : i32]} : (tensor<1x4x4x3xi32>) -> tensor<1x4x4x3xui8>
    %2 = "tosa.matmul"(%arg3, %arg3) {quantization_info = {a_zp = 3 : i32, b_zp = 3 : i32}} : (tensor<1x2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<1x2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>) -> tensor<1x2x2xi32>
    %3 = "tosa.const"() {value = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
    %4 = "tosa.pad"(%arg0, %3) {quantization_info = {input_zp = -7 : i32}} : (tensor<1x4x4x2xi8>, tensor<4x2xi32>) -> tensor<1x6x6x2xi8>
    %5 = "tosa.negate"(%4) {quantization_info = {input_zp = -7 : i32, output_zp = 1 : i32}} : (tensor<1x6x6x2xi8>) -> tensor<1x6x6x2xi8>
    return %1, %2, %5 : tensor<1x4x4x3xui8>, tensor<1x2x2xi32>, tensor<1x6x6x2xi8>
  }
  func @transposed(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<3xf32>) -> tensor<1x7x8x3xf32> {
    %0 = "tosa.const"() {value = opaque<"elided_large_const", "0xDEADBEEF"> : tensor<3x3x2x2xf32>} : () -> tensor<3x3x2x2xf32>
    %1 = "tosa.transpose_conv2d"(%arg0, %0, %arg1) {dilation = [1, 1], out_pad = [1, 0], out_shape = [1, 7, 8, 3], stride = [2, 2]} : (tensor<1x4x4x2xf32>, tensor<3x3x2x2xf32>, tensor<3xf32>) -> tensor<1x7x8x3xf32>
    return %1 : tensor<1x7x8x3xf32>
  }
}

