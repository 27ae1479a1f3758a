// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @reduction_rank(%a: vector<2x2xf32>) {
  // expected-error @below {{unsupported reduction rank: 2}}
  %r = vector.reduction <add>, %a : vector<2x2xf32> into f32
  return
}

// -----

func.func @reduction_kind(%a: vector<2xf32>) {
  // expected-error @below {{unsupported reduction type ''f32'' for kind 'xor'}}
  %r = vector.reduction <xor>, %a : vector<2xf32> into f32
  return
}

// -----

func.func @multi_reduction_result(%a: vector<2x3xf32>, %b: vector<2xf32>) {
  // expected-error @below {{destination type 'vector<2xf32>' is incompatible with source type 'vector<2x3xf32>'}}
  %r = vector.multi_reduction <add>, %a, %b [0] : vector<2x3xf32> to vector<2xf32>
  return
}

// -----

func.func @scan_kind(%a: vector<2xi32>, %b: vector<i32>) {
  // expected-error @below {{unsupported reduction type 'i32' for kind 'maximumf'}}
  %r:2 = vector.scan <maximumf>, %a, %b {inclusive = true, reduction_dim = 0} : vector<2xi32>, vector<i32>
  return
}

// -----

func.func @shuffle_index(%a: vector<2xf32>) {
  // expected-error @below {{mask index #2 out of range}}
  %r = vector.shuffle %a, %a [0, 4] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @extract_result(%a: vector<2x3xf32>) {
  // expected-error @below {{inferred type(s) 'vector<3xf32>' are incompatible with return type(s) of operation 'vector<2xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %r = vector.extract %a[0] : vector<2xf32> from vector<2x3xf32>
  return
}

// -----

func.func @interleave_result(%a: vector<2xf32>) {
  // expected-error @below {{failed to verify that type of 'result' is double the width of the inputs}}
  %r = vector.interleave %a, %a : vector<2xf32> -> vector<2xf32>
  return
}

// -----

func.func @deinterleave_odd(%a: vector<3xf32>) {
  // expected-error @below {{failed to verify that the trailing dimension of the source vector has an even number of elements}}
  %r, %s = vector.deinterleave %a : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @deinterleave_result(%a: vector<4xf32>) {
  // expected-error @below {{failed to verify that the trailing dimension of the results is half the width of source trailing dimension}}
  %r, %s = vector.deinterleave %a : vector<4xf32> -> vector<3xf32>
  return
}

// -----

func.func @slice_past_end(%a: vector<2xf32>, %b: vector<4xf32>) {
  // expected-error @below {{expected sum(offsets, source vector shape) dimension 0 to be confined to [1, 5)}}
  %r = vector.insert_strided_slice %a, %b {offsets = [3], strides = [1]} : vector<2xf32> into vector<4xf32>
  return
}

// -----

func.func @bitcast_outer_dim(%a: vector<2x2xf32>) {
  // expected-error @below {{dimension size mismatch at: 0}}
  %r = vector.bitcast %a : vector<2x2xf32> to vector<1x2xi32>
  return
}

// -----

func.func @transpose_size(%a: vector<2x3xf32>) {
  // expected-error @below {{dimension size mismatch at: 1}}
  %r = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<2x3xf32>
  return
}

// -----

func.func @type_cast_shape(%m: memref<2x3xf32>) {
  // expected-error @below {{expects concatenated result and operand shapes to be equal: 'memref<vector<6xf32>>'}}
  %r = vector.type_cast %m : memref<2x3xf32> to memref<vector<6xf32>>
  return
}

// -----

func.func @load_element(%m: memref<4xf32>, %i: index) {
  // expected-error @below {{base and result element types should match}}
  %r = vector.load %m[%i] : memref<4xf32>, vector<4xi32>
  return
}

// -----

func.func @transfer_width(%m: memref<4xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the source element type}}
  %r = vector.transfer_read %m[%i], %x : memref<4xf32>, vector<3xf16>
  return
}

// -----

func.func @partly_set_scalable_mask() {
  // expected-error @below {{only supports 'none set' or 'all set' scalable dimensions}}
  %r = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @passthru_of_reduction(%a: vector<2xf32>, %k: vector<2xi1>, %x: f32) {
  // expected-error @below {{doesn't expect a passthru argument for this maskable operation}}
  %r = vector.mask %k, %x { vector.reduction <add>, %a : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @mask_shape(%a: vector<2xf32>, %k: vector<3xi1>) {
  // expected-error @below {{expects a 'vector<2x2xi1>' mask for the maskable operation}}
  %r = vector.mask %k { vector.outerproduct %a, %a : vector<2xf32>, vector<2xf32> } : vector<3xi1> -> vector<2x2xf32>
  return
}
