// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @copy_with_sizes(%t: tensor<?xf32>, %n: index) {
  // expected-error @below {{dynamic sizes not needed when copying a tensor}}
  %a = bufferization.alloc_tensor(%n) copy(%t) : tensor<?xf32>
  return
}

// -----

func.func @conversion_shape(%t: tensor<4xf32>) {
  // expected-error @below {{shapes do not match}}
  // expected-error @below {{failed to verify that specified tensor and buffer types match}}
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<?xf32>
  return
}

// -----

func.func @conversion_rank(%t: tensor<4xf32>) {
  // expected-error @below {{shapes do not match}}
  // expected-error @below {{failed to verify that specified tensor and buffer types match}}
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<5xf32>
  return
}

// -----

func.func @conversion_of_scalar(%t: f32) {
  // expected-error @below {{invalid kind of type specified}}
  %m = bufferization.to_buffer %t : f32 to memref<f32>
  return
}

// -----

func.func @conditions(%m: memref<4xf32>, %c: i1) {
  // expected-error @below {{must have the same number of conditions as memrefs to deallocate}}
  bufferization.dealloc (%m : memref<4xf32>) if (%c, %c)
  return
}

// -----

// expected-error @below {{is expected to be a boolean attribute}}
func.func @writable_number(%t: tensor<4xf32> {bufferization.writable = 1}) {
  return
}

// -----

// expected-error @below {{is expected to be a memref layout attribute}}
func.func @layout_string(%t: tensor<4xf32> {bufferization.buffer_layout = "rows"}) {
  return
}

// -----

// expected-error @below {{not supported as a region arg attribute by the bufferization dialect}}
func.func @unknown_argument_attribute(%t: tensor<4xf32> {bufferization.shared}) {
  return
}

// -----

func.func @unknown_op_attribute() {
  // expected-error @below {{attribute '"bufferization.shared"' not supported as an op attribute by the bufferization dialect}}
  %a = tensor.empty() {bufferization.shared} : tensor<4xf32>
  return
}
