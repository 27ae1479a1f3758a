// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @size_that_varies() {
  affine.for %i = 0 to 8 {
    %m = memref.alloc(%i) : memref<?xf32>
    %c0 = arith.constant 0 : index
    %size = memref.dim %m, %c0 : memref<?xf32>
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %size {
    }
  }
  return
}

// -----

func.func @division_may_trap(%n: index) {
  affine.for %i = 0 to 8 {
    %q = arith.divui %n, %n : index
    // expected-error @below {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %q {
    }
  }
  return
}

// -----

func.func @sum_of_dims(%m: memref<8xf32>) {
  affine.for %i = 0 to 4 {
    %j = arith.addi %i, %i : index
    // expected-error @below {{operand cannot be used as a dimension id}}
    %v = affine.load %m[%j] : memref<8xf32>
  }
  return
}

// -----

func.func @carried_index(%m: memref<8xf32>, %n: index) {
  %r = affine.for %i = 0 to 4 iter_args(%j = %n) -> index {
    // expected-error @below {{operand cannot be used as a dimension id}}
    %v = affine.load %m[%j] : memref<8xf32>
    affine.yield %j : index
  }
  return
}

// -----

func.func @subscript_count(%m: memref<8xf32>) {
  // expected-error @below {{affine map num results must equal memref rank}}
  %v = affine.load %m[0, 0] : memref<8xf32>
  return
}

// -----

func.func @prefetch_subscripts(%m: memref<8xf32>) {
  // expected-error @below {{affine.prefetch affine map num results must equal memref rank}}
  affine.prefetch %m[], read, locality<3>, data : memref<8xf32>
  return
}

// -----

func.func @apply_inputs(%n: index) {
  // expected-error @below {{dimension or symbol index mismatch}}
  %a = affine.apply affine_map<(d) -> (d)>()[%n]
  return
}

// -----

func.func @two_bounds(%n: index) {
  // expected-error @below {{expected only one loop bound operand}}
  affine.for %i = %n, %n to 4 {
  }
  return
}

// -----

func.func @string_bound() {
  // expected-error @below {{expected valid affine map representation for loop bounds}}
  affine.for %i = "a" to 4 {
  }
  return
}

// -----

func.func @variable_step(%n: index) {
  // expected-error @below {{steps must be constant integers}}
  affine.parallel (%i) = (0) to (4) step (%n) {
  }
  return
}

// -----

func.func @signless_maximum(%x: i32) {
  // expected-error @below {{result type cannot match reduction attribute}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("maxs") -> i32 {
    affine.yield %x : i32
  }
  return
}

// -----

func.func @maxnum(%x: f32) {
  // expected-error @below {{result type cannot match reduction attribute}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("maxnumf") -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @exclusive_or(%x: i32) {
  // expected-error @below {{result type cannot match reduction attribute}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("xori") -> i32 {
    affine.yield %x : i32
  }
  return
}

// -----

func.func @yield_count(%x: f32) {
  affine.for %i = 0 to 4 {
    // expected-error @below {{parent of yield must have same number of results as the yield operands}}
    affine.yield %x : f32
  }
  return
}

// -----

func.func @missing_else(%x: f32, %n: index) {
  // expected-error @below {{along control flow edge from parent to parent: region branch point has 0 operands, but region successor needs 1 inputs}}
  // expected-note @below {{region branch point}}
  %r = affine.if affine_set<(d) : (d >= 0)>(%n) -> f32 {
    affine.yield %x : f32
  }
  return
}

// -----

func.func @dma_of_tensor(%t: tensor<8xf32>, %m: memref<8xf32>, %i: index) {
  // expected-error @below {{expected DMA destination to be of memref type}}
  affine.dma_start %m[0], %t[0], %m[0], %i : memref<8xf32>, tensor<8xf32>, memref<8xf32>
  return
}
