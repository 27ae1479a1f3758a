// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @cast_changes_stride(%m: memref<1x4xf32, strided<[9, 1]>>) {
  // expected-error @below {{operand type 'memref<1x4xf32, strided<[9, 1]>>' and result type 'memref<1x4xf32>' are cast incompatible}}
  %a = memref.cast %m : memref<1x4xf32, strided<[9, 1]>> to memref<1x4xf32>
  return
}

// -----

func.func @alloc_symbols() {
  // expected-error @below {{symbol operand count does not equal memref symbol count: expected 2, got 0}}
  %a = memref.alloc() : memref<4xf32, strided<[?], offset: ?>>
  return
}

// -----

func.func @realloc_space(%m: memref<4xf32>) {
  // expected-error @below {{different memory spaces specified for source memref type 'memref<4xf32>' and result memref type 'memref<8xf32, 1>'}}
  %a = memref.realloc %m : memref<4xf32> to memref<8xf32, 1>
  return
}

// -----

func.func @realloc_extra_size(%m: memref<4xf32>, %n: index) {
  // expected-error @below {{unnecessary dimension operand for result type 'memref<8xf32>'}}
  %a = memref.realloc %m(%n) : memref<4xf32> to memref<8xf32>
  return
}

// -----

func.func @cast_unranked(%m: memref<*xf32>) {
  // expected-error @below {{operand type 'memref<*xf32>' and result type 'memref<*xf32>' are cast incompatible}}
  %a = memref.cast %m : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @space_cast_layout(%m: memref<4xf32>) {
  // expected-error @below {{operand type 'memref<4xf32>' and result type 'memref<4xf32, strided<[2]>, 1>' are cast incompatible}}
  %a = memref.memory_space_cast %m : memref<4xf32> to memref<4xf32, strided<[2]>, 1>
  return
}

// -----

func.func @prefetch_indices(%m: memref<4xf32>) {
  // expected-error @below {{too few indices}}
  memref.prefetch %m[], read, locality<0>, data : memref<4xf32>
  return
}

// -----

func.func @dma_one_stride(%m: memref<f32>, %i: index) {
  // expected-error @below {{expected two stride related operands}}
  memref.dma_start %m[], %m[], %i, %m[], %i : memref<f32>, memref<f32>, memref<f32>
  return
}

// -----

func.func @atomic_xori(%m: memref<f32>, %x: f32) {
  // expected-error @below {{with kind 'xori' expects an integer type}}
  %a = memref.atomic_rmw xori %x, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @scope_result(%x: f32) {
  // expected-error @below {{along control flow edge from Operation memref.alloca_scope.return to parent: successor operand type #0 'f32' should match successor input type #0 'i32'}}
  %a = memref.alloca_scope -> (i32) {
    // expected-note @below {{region branch point}}
    memref.alloca_scope.return %x : f32
  }
  return
}

// -----

func.func @expand_shrinks(%m: memref<2x3xf32>) {
  // expected-error @below {{has source rank 2 and result rank 1. This is not an expansion (2 > 1).}}
  %a = memref.expand_shape %m [[0], [1]] output_shape [6] : memref<2x3xf32> into memref<6xf32>
  return
}

// -----

func.func @collapse_misses_dim(%m: memref<2x3x1xf32>) {
  // expected-error @below {{expanded rank (3) inconsistent with number of reassociation indices (2)}}
  %a = memref.collapse_shape %m [[0, 1]] : memref<2x3x1xf32> into memref<6xf32>
  return
}

// -----

func.func @collapse_gap(%m: memref<2x3xf32, strided<[4, 1]>>) {
  // expected-error @below {{invalid source layout map or collapsing non-contiguous dims}}
  %a = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[4, 1]>> into memref<6xf32>
  return
}

// -----

func.func @subview_wrong_stride(%m: memref<4x4x4xf32>) {
  // expected-error @below {{expected result type to be 'memref<1x1x4xf32, strided<[16, 4, 1]>>' or a rank-reduced version. (mismatch of result layout), but got 'memref<1x4xf32, strided<[8, 1]>>'}}
  %a = memref.subview %m[0, 0, 0] [1, 1, 4] [1, 1, 1] : memref<4x4x4xf32> to memref<1x4xf32, strided<[8, 1]>>
  return
}

// -----

func.func @transpose_result(%m: memref<2x3xf32>) {
  // expected-error @below {{result type 'memref<3x2xf32>' is not equivalent to the canonical transposed input type 'memref<3x2xf32, affine_map<(d0, d1) -> (d0 + d1 * 3)>>'}}
  %a = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @view_sizes(%m: memref<64xi8>, %i: index) {
  // expected-error @below {{incorrect number of dynamic sizes, has 0, expected 1}}
  %a = memref.view %m[%i][] : memref<64xi8> to memref<?xf32>
  return
}

// -----

func.func @reshape_dynamic_length(%m: memref<4xf32>, %s: memref<?xi32>) {
  // expected-error @below {{cannot use shape operand with dynamic length to reshape to statically-ranked memref type}}
  %a = memref.reshape %m(%s) : (memref<4xf32>, memref<?xi32>) -> memref<4xf32>
  return
}

// -----

func.func @missing_global() {
  // expected-error @below {{'nowhere' does not reference a valid global memref}}
  %a = memref.get_global @nowhere : memref<4xf32>
  return
}
