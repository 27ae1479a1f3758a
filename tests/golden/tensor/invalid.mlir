// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @cast_changes_element(%t: tensor<2xf32>) {
  // expected-error @below {{operand type 'tensor<2xf32>' and result type 'tensor<2xi32>' are cast incompatible}}
  %a = tensor.cast %t : tensor<2xf32> to tensor<2xi32>
  return
}

// -----

func.func @bitcast_changes_width(%t: tensor<2xf32>) {
  // expected-error @below {{operand type 'tensor<2xf32>' and result type 'tensor<2xi16>' are cast incompatible}}
  %a = tensor.bitcast %t : tensor<2xf32> to tensor<2xi16>
  return
}

// -----

func.func @concat_axis(%t: tensor<2xf32>) {
  // expected-error @below {{concatenation dim must be less than the tensor rank}}
  %a = tensor.concat dim(1) %t : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @concat_other_sizes(%t: tensor<2x3xf32>, %u: tensor<2x?xf32>, %v: tensor<2x5xf32>) {
  // expected-error @below {{static concatenation size mismatch along non-concatenated dimension 1}}
  %a = tensor.concat dim(0) %t, %u, %v : (tensor<2x3xf32>, tensor<2x?xf32>, tensor<2x5xf32>) -> tensor<6x?xf32>
  return
}

// -----

func.func @extract_indices(%t: tensor<2x2xf32>, %i: index) {
  // expected-error @below {{incorrect number of indices for extract_element}}
  %a = tensor.extract %t[%i] : tensor<2x2xf32>
  return
}

// -----

func.func @insert_indices(%t: tensor<2x2xf32>, %x: f32) {
  // expected-error @below {{incorrect number of indices}}
  %a = tensor.insert %x into %t[] : tensor<2x2xf32>
  return
}

// -----

func.func @reshape_length(%t: tensor<6xf32>, %s: tensor<3xi32>) {
  // expected-error @below {{length of shape operand differs from the result's tensor rank}}
  %a = tensor.reshape %t(%s) : (tensor<6xf32>, tensor<3xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @collapse_grows(%t: tensor<6xf32>) {
  // expected-error @below {{expected the expanded type, 'tensor<6xf32>' to have a higher (or same) rank than the collapsed type, 'tensor<2x3xf32>'.}}
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<6xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @collapse_group_count(%t: tensor<2x3xf32>) {
  // expected-error @below {{expected collapsed rank (1) to equal the number of reassociation maps (2).}}
  %a = tensor.collapse_shape %t [[0], [1]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @collapse_misses_dim(%t: tensor<2x3x1xf32>) {
  // expected-error @below {{expected reassociation map #0 to have size equal to the expanded rank (3), but it is  2.}}
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<2x3x1xf32> into tensor<6xf32>
  return
}

// -----

func.func @collapse_out_of_order(%t: tensor<2x3x4xf32>) {
  // expected-error @below {{expected reassociation map #1 to be valid and contiguous.}}
  %a = tensor.collapse_shape %t [[0], [2, 1]] : tensor<2x3x4xf32> into tensor<2x12xf32>
  return
}

// -----

func.func @collapse_dynamic(%t: tensor<2x?xf32>) {
  // expected-error @below {{expected dimension 0 of collapsed type to be dynamic since one or more of the corresponding dimensions in the expanded type is dynamic}}
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<2x?xf32> into tensor<6xf32>
  return
}

// -----

func.func @collapse_element(%t: tensor<2x3xf32>) {
  // expected-error @below {{expected collapsed type to be 'tensor<6xf32>', but got 'tensor<6xi32>'}}
  %a = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xf32> into tensor<6xi32>
  return
}

// -----

func.func @pad_size(%t: tensor<3xf32>, %x: f32) {
  // expected-error @below {{specified type 'tensor<7xf32>' does not match the inferred type 'tensor<6xf32>'}}
  %a = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<7xf32>
  return
}

// -----

func.func @pad_list_length(%t: tensor<3xf32>, %x: f32) {
  // expected-error @below {{failed to infer expectedType from sourceType 'tensor<3xf32>', specified resultType is 'tensor<6xf32>'}}
  %a = tensor.pad %t low[1, 1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to tensor<6xf32>
  return
}

// -----

func.func @generate_argument(%x: f32) {
  // expected-error @below {{all body arguments must be index}}
  %a = tensor.generate {
  ^bb0(%i: i32):
    tensor.yield %x : f32
  } : tensor<3xf32>
  return
}

// -----

func.func @slice_past_end(%t: tensor<8xf32>) {
  // expected-error @below {{slice along dimension 0 runs out-of-bounds: 8 >= 8}}
  %a = tensor.extract_slice %t[2] [4] [2] : tensor<8xf32> to tensor<4xf32>
  return
}

// -----

func.func @slice_drops_wide_dim(%t: tensor<8x8xf32>, %u: tensor<4xf32>) {
  // expected-error @below {{expected type to be 'tensor<2x4xf32>' or a rank-reduced version. (size mismatch)}}
  %a = tensor.insert_slice %u into %t[0, 0] [2, 4] [1, 1] : tensor<4xf32> into tensor<8x8xf32>
  return
}

// -----

func.func @scatter_source(%t: tensor<4x4xf32>, %u: tensor<3x2xf32>, %i: tensor<3x1xindex>) {
  // expected-error @below {{source type mismatch: expected 'tensor<3x1x4xf32>' or its rank-reduced variant 'tensor<3x4xf32>' (got: 'tensor<3x2xf32>')}}
  %a = tensor.scatter %u into %t[%i] scatter_dims([0]) unique : (tensor<3x2xf32>, tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<4x4xf32>
  return
}
