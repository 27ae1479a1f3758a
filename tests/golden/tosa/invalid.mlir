// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @keyword(%x: tensor<2xf32>) {
  // expected-error@below {{custom op 'tosa.maximum' invalid nan_mode value: SKIP}}
  %0 = tosa.maximum %x, %x {nan_mode = SKIP} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @reduce_size(%x: tensor<2x3xf32>) {
  // expected-error@below {{'tosa.reduce_sum' op inferred type(s) 'tensor<1x3xf32>' are incompatible with return type(s) of operation 'tensor<1x4xf32>'}}
  // expected-error@below {{'tosa.reduce_sum' op failed to infer returned types}}
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<1x4xf32>
  return
}

// -----

func.func @argmax_axis(%x: tensor<2x3xf32>) {
  // expected-error@below {{'tosa.argmax' op specified axis is outside the rank of the tensor}}
  %0 = tosa.argmax %x {axis = 2 : i32} : (tensor<2x3xf32>) -> tensor<2xi32>
  return
}

// -----

func.func @concat_after_unranked(%a: tensor<*xf32>, %b: tensor<2x3xf32>, %c: tensor<2x4xf32>) {
  // expected-error@below {{Cannot concat tensors with different sizes on the non-axis dimension 1}}
  // expected-error@below {{'tosa.concat' op failed to infer returned types}}
  %0 = tosa.concat %a, %b, %c {axis = 0 : i32} : (tensor<*xf32>, tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<?x?xf32>
  return
}

// -----

func.func @unresolved_shape(%x: tensor<6xf32>, %s: !tosa.shape<2>) {
  // expected-error@below {{'tosa.reshape' op shape operand is not compile time resolvable}}
  %0 = tosa.reshape %x, %s : (tensor<6xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  return
}

// -----

func.func @reshape_rest(%x: tensor<12xf32>) {
  %s = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error@below {{'tosa.reshape' op cannot reshape 12 elements into 15}}
  %0 = tosa.reshape %x, %s : (tensor<12xf32>, !tosa.shape<2>) -> tensor<5x3xf32>
  return
}

// -----

func.func @pad_sum(%x: tensor<4xf32>, %zero: tensor<1xf32>) {
  %s = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-error@below {{'tosa.pad' op mismatch in output shape at dimension 0: expected 4 + 1 + 2 = 7, but got 6}}
  %0 = tosa.pad %x, %s, %zero : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<6xf32>
  return
}

// -----

func.func @tile_zero(%x: tensor<4xf32>) {
  %s = tosa.const_shape {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error@below {{'tosa.tile' op expect element of 'multiples' to be positive integer or -1.}}
  %0 = tosa.tile %x, %s : (tensor<4xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return
}

// -----

func.func @permutation(%x: tensor<2x2xf32>) {
  // expected-error@below {{'tosa.transpose' op expected valid permutation indices}}
  %0 = tosa.transpose %x {perms = array<i32: 1, 1>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return
}

// -----

func.func @gather_channels(%x: tensor<?x5x3xf32>, %i: tensor<2x4xi32>) {
  // expected-error@below {{'tosa.gather' op requires output dimension 2 to have size 3, got 6}}
  %0 = tosa.gather %x, %i : (tensor<?x5x3xf32>, tensor<2x4xi32>) -> tensor<2x4x6xf32>
  return
}

// -----

func.func @convolution_size(%x: tensor<1x9x9x2xf32>, %w: tensor<4x3x3x2xf32>, %b: tensor<4xf32>, %z: tensor<1xf32>) {
  // expected-error@below {{'tosa.conv2d' op calculated output width did not match expected: calculated=3, expected=4}}
  %0 = tosa.conv2d %x, %w, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
    : (tensor<1x9x9x2xf32>, tensor<4x3x3x2xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x4xf32>
  return
}

// -----

func.func @float_zero_point(%x: tensor<1x2x2xf32>) {
  %z = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  // expected-error@below {{'tosa.matmul' op a zero point must be zero for non-int8 integer types}}
  %0 = tosa.matmul %x, %x, %z, %z : (tensor<1x2x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x2xf32>
  return
}

// -----

func.func @pool_padding(%x: tensor<1x8x8x1xf32>) {
  // expected-error@below {{'tosa.max_pool2d' op expected left/right padding to be less than the width of the kernel, got pad_left=0, pad_right=2, kernel_x=2}}
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 2>, stride = array<i64: 2, 2>}
    : (tensor<1x8x8x1xf32>) -> tensor<1x4x5x1xf32>
  return
}

// -----

func.func @clamp_order(%x: tensor<4xui8>) {
  // expected-error@below {{'tosa.clamp' op expected min_val <= max_val, got min_val=200 : ui8, max_val=100 : ui8}}
  %0 = tosa.clamp %x {min_val = 200 : ui8, max_val = 100 : ui8} : (tensor<4xui8>) -> tensor<4xui8>
  return
}

// -----

func.func @narrow_product(%x: tensor<4xi32>, %shift: tensor<1xi8>) {
  // expected-error@below {{'tosa.mul' op invalid data type size for operands or result}}
  %0 = tosa.mul %x, %x, %shift : (tensor<4xi32>, tensor<4xi32>, tensor<1xi8>) -> tensor<4xi16>
  return
}

// -----

func.func @table_size(%x: tensor<4xi8>, %table: tensor<256xi8>) {
  // expected-error@below {{'tosa.table' op dim(result, 0) = 5 doesn't match dim(input, 0) = 4}}
  %0 = tosa.table %x, %table : (tensor<4xi8>, tensor<256xi8>) -> tensor<5xi8>
  return
}

// -----

func.func @fft_size(%x: tensor<1x4x6xf32>) {
  // expected-error@below {{'tosa.fft2d' op expected width to be a power of two, got 6}}
  %0:2 = tosa.fft2d %x, %x {inverse = false} : (tensor<1x4x6xf32>, tensor<1x4x6xf32>) -> (tensor<1x4x6xf32>, tensor<1x4x6xf32>)
  return
}

// -----

func.func @block_count(%x: tensor<2x64xf32>) {
  // expected-error@below {{'tosa.cast_to_block_scaled' op expect last dimension of output_scale (1) to be equal to last dimension of output_data / block_size (2)}}
  %0:2 = tosa.cast_to_block_scaled %x {block_size = BLOCK_SIZE_32} : (tensor<2x64xf32>) -> (tensor<2x64xf4E2M1FN>, tensor<2x1xf8E8M0FNU>)
  return
}

// -----

func.func @loop_condition(%x: tensor<f32>) {
  // expected-error@below {{'tosa.while_loop' op 'cond_graph' result must be a boolean tensor, got 'tensor<f32>'}}
  %0 = tosa.while_loop (%a = %x) : (tensor<f32>) -> tensor<f32> {
    tosa.yield %a : tensor<f32>
  } do {
  ^body(%a: tensor<f32>):
    tosa.yield %a : tensor<f32>
  }
  return
}

// -----

func.func @undeclared() {
  // expected-error@below {{'tosa.variable_read' op 'nowhere' has not been declared by 'tosa.variable'}}
  %0 = tosa.variable_read @nowhere : tensor<2xf32>
  return
}
