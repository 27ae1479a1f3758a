// RUN: rilm run --checks %s
// RUN: rilm opt --lower-to-buffers %s -o %t
// RUN: rilm run --checks --device interp %t

func.func @dynamic_sizes_of_one_stretch() {
  %x_known = arith.constant dense<[[1], [2]]> : tensor<2x1xi32>
  %x_cast = tensor.cast %x_known : tensor<2x1xi32> to tensor<?x?xi32>
  %x = util.optimization_barrier %x_cast : tensor<?x?xi32>
  %y_known = arith.constant dense<[[10, 20, 30]]> : tensor<1x3xi32>
  %y_cast = tensor.cast %y_known : tensor<1x3xi32> to tensor<?x?xi32>
  %y = util.optimization_barrier %y_cast : tensor<?x?xi32>
  %sum = tosa.add %x, %y : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %sum_known = tensor.cast %sum : tensor<?x?xi32> to tensor<2x3xi32>
  check.expect_eq_const(%sum_known, dense<[[11, 21, 31], [12, 22, 32]]> : tensor<2x3xi32>) : tensor<2x3xi32>
  return
}

func.func @casts_round_to_even_and_saturate() {
  %x = util.unfoldable_constant dense<[0.5, 1.5, -2.5, 300.0, -3.0e9, 3.0e9]> : tensor<6xf32>
  %short = tosa.cast %x : (tensor<6xf32>) -> tensor<6xi8>
  check.expect_eq_const(%short, dense<[0, 2, -2, 127, -128, 127]> : tensor<6xi8>) : tensor<6xi8>
  %long = tosa.cast %x : (tensor<6xf32>) -> tensor<6xi32>
  check.expect_eq_const(%long, dense<[0, 2, -2, 300, -2147483648, 2147483647]> : tensor<6xi32>) : tensor<6xi32>
  return
}

func.func @rescale_by_channel() {
  %x = util.unfoldable_constant dense<[[100, 100], [-1000, 7]]> : tensor<2x2xi32>
  %multiplier = "tosa.const"() {values = dense<[1073741824, 1610612736]> : tensor<2xi32>} : () -> tensor<2xi32>
  %shift = "tosa.const"() {values = dense<[31, 30]> : tensor<2xi8>} : () -> tensor<2xi8>
  %from = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %to = "tosa.const"() {values = dense<3> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.rescale %x, %multiplier, %shift, %from, %to {scale32 = true, rounding_mode = SINGLE_ROUND,
      per_channel = true, input_unsigned = false, output_unsigned = false}
      : (tensor<2x2xi32>, tensor<2xi32>, tensor<2xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x2xi8>
  check.expect_eq_const(%y, dense<[[53, 127], [-128, 14]]> : tensor<2x2xi8>) : tensor<2x2xi8>
  return
}

func.func @reductions() {
  %x = util.unfoldable_constant dense<[[3, 9, 9], [-1, -5, -2]]> : tensor<2x3xi8>
  %greatest = tosa.reduce_max %x {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2x1xi8>
  check.expect_eq_const(%greatest, dense<[[9], [-1]]> : tensor<2x1xi8>) : tensor<2x1xi8>
  %first = tosa.argmax %x {axis = 1 : i32} : (tensor<2x3xi8>) -> tensor<2xi32>
  check.expect_eq_const(%first, dense<[1, 0]> : tensor<2xi32>) : tensor<2xi32>
  return
}

func.func @quantized_convolution_pads_with_the_zero_point() {
  %x = util.unfoldable_constant dense<[[[[11], [12], [13]]]]> : tensor<1x1x3x1xi8>
  %w = "tosa.const"() {values = dense<[[[[2], [11]]]]> : tensor<1x1x2x1xi8>} : () -> tensor<1x1x2x1xi8>
  %bias = "tosa.const"() {values = dense<100> : tensor<1xi32>} : () -> tensor<1xi32>
  %x_zero = "tosa.const"() {values = dense<10> : tensor<1xi8>} : () -> tensor<1xi8>
  %w_zero = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %y = tosa.conv2d %x, %w, %bias, %x_zero, %w_zero {pad = array<i64: 0, 0, 1, 0>, stride = array<i64: 1, 1>,
      dilation = array<i64: 1, 1>, acc_type = i32}
      : (tensor<1x1x3x1xi8>, tensor<1x1x2x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x3x1xi32>
  check.expect_eq_const(%y, dense<[[[[110], [121], [132]]]]> : tensor<1x1x3x1xi32>) : tensor<1x1x3x1xi32>
  return
}

func.func @transposed_convolution() {
  %x = util.unfoldable_constant dense<[[[[1.0], [2.0]]]]> : tensor<1x1x2x1xf32>
  %w = "tosa.const"() {values = dense<[[[[1.0], [10.0], [100.0]]]]> : tensor<1x1x3x1xf32>} : () -> tensor<1x1x3x1xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.transpose_conv2d %x, %w, %zero, %zero, %zero {out_pad = array<i64: 0, 0, 0, 0>,
      stride = array<i64: 1, 2>, acc_type = f32}
      : (tensor<1x1x2x1xf32>, tensor<1x1x3x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x5x1xf32>
  check.expect_eq_const(%y, dense<[[[[1.0], [10.0], [102.0], [20.0], [200.0]]]]> : tensor<1x1x5x1xf32>) : tensor<1x1x5x1xf32>
  return
}

func.func @an_average_leaves_out_the_padding() {
  %x = util.unfoldable_constant dense<[[[[2.0], [4.0], [8.0]]]]> : tensor<1x1x3x1xf32>
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %y = tosa.avg_pool2d %x, %zero, %zero {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>,
      pad = array<i64: 0, 0, 1, 0>, acc_type = f32}
      : (tensor<1x1x3x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x3x1xf32>
  check.expect_eq_const(%y, dense<[[[[2.0], [3.0], [6.0]]]]> : tensor<1x1x3x1xf32>) : tensor<1x1x3x1xf32>
  return
}

func.func @bilinear_resize() {
  %x = util.unfoldable_constant dense<[[[[0.0], [8.0]]]]> : tensor<1x1x2x1xf32>
  %scale = tosa.const_shape {values = dense<[1, 1, 4, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %none, %none {mode = BILINEAR}
      : (tensor<1x1x2x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x1x5x1xf32>
  check.expect_eq_const(%y, dense<[[[[0.0], [2.0], [4.0], [6.0], [8.0]]]]> : tensor<1x1x5x1xf32>) : tensor<1x1x5x1xf32>
  return
}

func.func @tile_and_reshape() {
  %x_known = arith.constant dense<[[1, 2]]> : tensor<1x2xi16>
  %x_cast = tensor.cast %x_known : tensor<1x2xi16> to tensor<?x2xi16>
  %x = util.optimization_barrier %x_cast : tensor<?x2xi16>
  %twice = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %flat = tosa.const_shape {values = dense<[-1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %tiled = tosa.tile %x, %twice : (tensor<?x2xi16>, !tosa.shape<2>) -> tensor<?x4xi16>
  %y = tosa.reshape %tiled, %flat : (tensor<?x4xi16>, !tosa.shape<1>) -> tensor<?xi16>
  %y_known = tensor.cast %y : tensor<?xi16> to tensor<8xi16>
  check.expect_eq_const(%y_known, dense<[1, 2, 1, 2, 1, 2, 1, 2]> : tensor<8xi16>) : tensor<8xi16>
  return
}

func.func @scatter_then_gather() {
  %x = util.unfoldable_constant dense<[[[1], [2], [3]]]> : tensor<1x3x1xi32>
  %where = util.unfoldable_constant dense<[[2, 0]]> : tensor<1x2xi32>
  %new = util.unfoldable_constant dense<[[[30], [10]]]> : tensor<1x2x1xi32>
  %y = tosa.scatter %x, %where, %new : (tensor<1x3x1xi32>, tensor<1x2xi32>, tensor<1x2x1xi32>) -> tensor<1x3x1xi32>
  check.expect_eq_const(%y, dense<[[[10], [2], [30]]]> : tensor<1x3x1xi32>) : tensor<1x3x1xi32>
  %old = tosa.gather %x, %where : (tensor<1x3x1xi32>, tensor<1x2xi32>) -> tensor<1x2x1xi32>
  check.expect_eq_const(%old, dense<[[[3], [1]]]> : tensor<1x2x1xi32>) : tensor<1x2x1xi32>
  return
}

func.func @quantized_types_are_their_integers() {
  %x = "tosa.const"() {values = dense<[-100, 100]> : tensor<2xi8>} : () -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  %y = tosa.cast %x : (tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2xi32>
  check.expect_eq_const(%y, dense<[-100, 100]> : tensor<2xi32>) : tensor<2xi32>
  return
}

func.func @doubling_until_large() {
  %x = util.unfoldable_constant dense<3> : tensor<i32>
  %limit = "tosa.const"() {values = dense<20> : tensor<i32>} : () -> tensor<i32>
  %y = tosa.while_loop (%n = %x) : (tensor<i32>) -> tensor<i32> {
    %more = tosa.greater %limit, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %more : tensor<i1>
  } do {
  ^bb0(%n: tensor<i32>):
    %twice = tosa.add %n, %n : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %twice : tensor<i32>
  }
  check.expect_eq_const(%y, dense<24> : tensor<i32>) : tensor<i32>
  return
}
