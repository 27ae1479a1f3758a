// RUN: rilm opt -split-input-file -verify-diagnostics %s

// Older forms that have no exact equal today.

func.func @resize(%x: tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32> {
  // expected-error @below {{cannot be upgraded: 'tosa.resize' samples by 'scale' and 'border' now}}
  %0 = "tosa.resize"(%x) {mode = "BILINEAR", offset = [0, 0], offset_fp = [0.0 : f32, 0.0 : f32], output_size = [4, 4], shift = 0 : i32, stride = [0, 0], stride_fp = [0.5 : f32, 0.5 : f32]} : (tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32>
  return %0 : tensor<1x4x4x1xf32>
}

// -----

func.func @dilated(%x: tensor<1x2x2x1xf32>, %w: tensor<1x2x2x1xf32>, %b: tensor<1xf32>) -> tensor<1x4x4x1xf32> {
  // expected-error @below {{cannot be upgraded: 'tosa.transpose_conv2d' has no 'dilation' any more}}
  %0 = "tosa.transpose_conv2d"(%x, %w, %b) {dilation = [2, 2], out_pad = [0, 0], out_shape = [1, 4, 4, 1], stride = [1, 1]} : (tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  return %0 : tensor<1x4x4x1xf32>
}

// -----

func.func @dynamic(%x: tensor<1x?x?x1xf32>, %w: tensor<1x2x2x1xf32>, %b: tensor<1xf32>) -> tensor<1x?x?x1xf32> {
  // expected-error @below {{cannot be upgraded: today's 'out_pad' cannot be worked out from dynamic sizes}}
  %0 = "tosa.transpose_conv2d"(%x, %w, %b) {out_pad = [1, 1], out_shape = [1, -1, -1, 1], stride = [1, 1]} : (tensor<1x?x?x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>) -> tensor<1x?x?x1xf32>
  return %0 : tensor<1x?x?x1xf32>
}

// -----

// expected-error @below {{cannot be upgraded: only the dialect that wrote 'opaque' elements can decode them}}
%0 = arith.constant opaque<"tf", "0x746674656E736F72"> : tensor<4xf32>

// -----

llvm.func @member(%p: !llvm.ptr<struct<(i32, f32)>>, %i: i32) {
  // expected-error @below {{cannot be upgraded: '%i' chooses a member of a struct, but is no constant above}}
  %0 = llvm.getelementptr %p[%i, %i] : (!llvm.ptr<struct<(i32, f32)>>, i32, i32) -> !llvm.ptr<f32>
  llvm.return
}

// -----

// Today's op, with an attribute that it no longer needs, is left alone.
func.func @today(%x: tensor<*xf32>, %w: tensor<1x2x2x1xf32>, %b: tensor<1xf32>) -> tensor<1x3x3x1xf32> {
  %0 = tosa.transpose_conv2d %x, %w, %b, %b, %b {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, out_shape = array<i64: 1, 3, 3, 1>, stride = array<i64: 1, 1>} : (tensor<*xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x1xf32>
  return %0 : tensor<1x3x3x1xf32>
}
