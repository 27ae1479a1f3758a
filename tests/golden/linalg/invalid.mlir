// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @map_count(%a: memref<4xf32>) {
  // expected-error @below {{expected the number of indexing_map (0) to be equal to the number of input/output operands (1)}}
  linalg.generic {indexing_maps = [], iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @loop_count(%a: memref<4xf32>) {
  // expected-error @below {{expected indexing_map #0 to have 0 dim(s) to match the number of loops}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = []} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @rank_before_inverse(%a: memref<4xf32>) {
  // expected-error @below {{expected operand #0 rank (1) to match the result rank of indexing_map (0)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>], iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @argument_count(%a: memref<4xf32>) {
  // expected-error @below {{expected as many non-induction variable region arguments as the number of input/output operands}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @argument_type(%a: memref<4xf32>, %y: f32) {
  // expected-error @below {{expected type of bb argument #0 ('i32') to match element or self type of the corresponding operand ('f32')}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : memref<4xf32>) {
  ^bb0(%x: i32):
    linalg.yield %y : f32
  }
  return
}

// -----

func.func @sizes_differ(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @below {{inferred input/output operand #1 has shape's dimension #0 to be 4, but found 5}}
  linalg.exp ins(%a : memref<4xf32>) outs(%b : memref<5xf32>)
  return
}

// -----

func.func @ranks_differ(%a: memref<4x4xf32>, %b: memref<4xf32>) {
  // expected-error @below {{expected operand #0 rank (2) to match the result rank of indexing_map (1)}}
  linalg.exp ins(%a : memref<4x4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @exp_of_integers(%a: memref<4xi32>) {
  // expected-error @below {{unsupported non numeric type}}
  linalg.exp ins(%a : memref<4xi32>) outs(%a : memref<4xi32>)
  return
}

// -----

func.func @difference_of_booleans(%a: memref<4xi1>) {
  // expected-error @below {{unsupported operation: sub with bools}}
  linalg.sub ins(%a, %a : memref<4xi1>, memref<4xi1>) outs(%a : memref<4xi1>)
  return
}

// -----

func.func @window_too_wide(%a: memref<4xf32>, %b: memref<3xf32>) {
  // expected-error @below {{inferred input/output operand #0 has shape's dimension #0 to be greater than or equal to 5, but found 4}}
  linalg.conv_1d ins(%a, %b : memref<4xf32>, memref<3xf32>) outs(%b : memref<3xf32>)
  return
}

// -----

func.func @zero_stride(%a: memref<1x4x1xf32>, %b: memref<2xf32>) {
  // expected-error @below {{unexpected loop dimension for convolution op}}
  linalg.pooling_nwc_sum {strides = dense<0> : tensor<1xi64>} ins(%a, %b : memref<1x4x1xf32>, memref<2xf32>) outs(%a : memref<1x4x1xf32>)
  return
}

// -----

func.func @stride_count(%a: memref<1x4x1xf32>, %b: memref<1xf32>) {
  // expected-error @below {{'linalg.pooling_nwc_sum' op attribute 'strides' failed to satisfy constraint: 64-bit signless int elements attribute of shape [1]}}
  linalg.pooling_nwc_sum {strides = dense<1> : tensor<2xi64>} ins(%a, %b : memref<1x4x1xf32>, memref<1xf32>) outs(%a : memref<1x4x1xf32>)
  return
}

// -----

func.func @nothing_contracted(%a: memref<4xf32>) {
  // expected-error @below {{do not specify a contracting dimension}}
  linalg.contract indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>] ins(%a, %a : memref<4xf32>, memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @softmax_dimension(%a: memref<4xf32>) {
  // expected-error @below {{incorrect dimension specified}}
  linalg.softmax dimension(1) ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @partial_tile(%a: tensor<7xf32>, %b: tensor<2x4xf32>) {
  // expected-error @below {{invalid tile factor or output size provided. Only full tiles are supported when padding_value is not set}}
  %p = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %b : tensor<7xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @tile_count(%a: tensor<8x8xf32>, %b: tensor<2x8x4xf32>) {
  // expected-error @below {{tiling factors must equal the number of dimensions to tile}}
  %p = linalg.unpack %b inner_dims_pos = [0, 1] inner_tiles = [4] into %a : tensor<2x8x4xf32> -> tensor<8x8xf32>
  return
}

// -----

func.func @unknown_attribute() {
  // expected-error @below {{attribute '"linalg.tiled"' not supported by the linalg dialect}}
  %a = tensor.empty() {linalg.tiled} : tensor<4xf32>
  return
}
