// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @too_few_operands(%a: f32) {
  // expected-error@below {{'arith.addf' op expected 2 operands, but found 1}}
  %0 = "arith.addf"(%a) : (f32) -> f32
  return
}

// -----

func.func @no_result(%a: f32) {
  // expected-error@below {{'math.sqrt' op requires one result}}
  "math.sqrt"(%a) : (f32) -> ()
  return
}

// -----

func.func @unwanted_region(%a: f32) {
  // expected-error@below {{'math.sqrt' op requires zero regions}}
  %0 = "math.sqrt"(%a) ({}) : (f32) -> f32
  return
}

// -----

func.func @missing_successor() {
  // expected-error@below {{'cf.br' op requires 1 successor but found 0}}
  "cf.br"() : () -> ()
  return
}

// -----

func.func @segments_add_up(%c: i1) {
  // expected-error@below {{'cf.cond_br' op operand count (1) does not match with the total size (2) specified in attribute 'operandSegmentSizes'}}
  "cf.cond_br"(%c)[^next, ^next] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
  ^next:
  return
}

// -----

func.func @operand_type(%a: vector<4xi32>) {
  // expected-error@below {{'math.exp' op operand #0 must be floating-point-like, but got 'vector<4xi32>'}}
  %0 = "math.exp"(%a) : (vector<4xi32>) -> vector<4xi32>
  return
}

// -----

func.func @variadic_operand_type(%m: memref<4xf32>, %i: i32) {
  // expected-error@below {{'memref.load' op operand #1 must be variadic of index, but got 'i32'}}
  %0 = "memref.load"(%m, %i) : (memref<4xf32>, i32) -> f32
  return
}

// -----

func.func @required_attribute(%a: i32) {
  // expected-error@below {{'arith.cmpi' op requires attribute 'predicate'}}
  %0 = "arith.cmpi"(%a, %a) : (i32, i32) -> i1
  return
}

// -----

func.func @bounded_attribute() {
  // expected-error@below {{'memref.alloc' op attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive and whose value is a power of two > 0}}
  %0 = "memref.alloc"() <{alignment = -4 : i64, operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<4xf32>
  return
}

// -----

func.func @derived_type(%m: memref<f32>) {
  // expected-error@below {{'memref.load' op failed to verify that result type matches element type of 'memref'}}
  %0 = "memref.load"(%m) : (memref<f32>) -> f64
  return
}

// -----

func.func @derived_by_a_lambda(%v: vector<2x[4]xf32>) {
  // expected-error@below {{'vector.interleave' op failed to verify that type of 'result' is double the width of the inputs}}
  %0 = "vector.interleave"(%v, %v) : (vector<2x[4]xf32>, vector<2x[4]xf32>) -> vector<2x8xf32>
  return
}

// -----

func.func @same_type(%a: f32, %b: f16) {
  // expected-error@below {{'arith.addf' op requires the same type for all operands and results}}
  %0 = "arith.addf"(%a, %b) : (f32, f16) -> f32
  return
}

// -----

func.func @compatible_but_not_inferred(%a: tensor<?xf32>) {
  // expected-error@below {{'math.exp' op inferred type(s) 'tensor<?xf32>' are incompatible with return type(s) of operation 'tensor<4xf32>'}}
  // expected-error@below {{'math.exp' op failed to infer returned types}}
  %0 = "math.exp"(%a) : (tensor<?xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @same_encoding(%a: tensor<4xf32>) {
  // expected-error@below {{'math.exp' op requires the same encoding for all operands and results}}
  %0 = "math.exp"(%a) : (tensor<4xf32>) -> tensor<4xf32, "tiled">
  return
}

// -----

func.func @elementwise(%a: vector<4xf32>, %n: tensor<4xi32>) {
  // expected-error@below {{'math.fpowi' op all non-scalar operands/results must have the same shape and base type}}
  %0 = "math.fpowi"(%a, %n) : (vector<4xf32>, tensor<4xi32>) -> vector<4xf32>
  return
}

// -----

func.func @scalable_with_fixed(%a: vector<[4]xi8>) {
  // expected-error@below {{'arith.extsi' op requires the same shape for all operands and results}}
  %0 = arith.extsi %a : vector<[4]xi8> to vector<4xi32>
  return
}

// -----

func.func @operands_broadcast(%a: tensor<2x3xf32>, %b: tensor<2x4xf32>) {
  // expected-error@below {{'tosa.add' op operands don't have broadcast-compatible shapes}}
  %0 = tosa.add %a, %b : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return
}

// -----

func.func @result_broadcast(%a: tensor<?x3xf32>, %b: tensor<1x1xf32>) {
  // expected-error@below {{'tosa.add' op result type '5x4' not broadcast compatible with broadcasted operands's shapes '?x3'}}
  %0 = tosa.add %a, %b : (tensor<?x3xf32>, tensor<1x1xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @parent(%c: i1) {
  scf.execute_region {
    // expected-error@below {{'scf.condition' op expects parent op 'scf.while'}}
    scf.condition(%c)
  }
  return
}

// -----

func.func @terminator_comes_last(%c: i1) {
  scf.execute_region {
    // expected-error@below {{'scf.yield' op must be the last operation in the parent block}}
    scf.yield
    scf.yield
  }
  return
}

// -----

func.func @implicit_terminator(%c: i1) {
  "scf.if"(%c) ({
    // expected-error@below {{'scf.reduce' op expects parent op 'scf.parallel'}}
    "scf.reduce"() : () -> ()
  }, {}) : (i1) -> ()
  return
}

// -----

func.func @region_blocks(%c: i1) {
  // expected-error@below {{'scf.if' op region #0 ('thenRegion') failed to verify constraint: region with 1 blocks}}
  "scf.if"(%c) ({}, {}) : (i1) -> ()
  return
}

// -----

func.func @no_terminator(%a: f32) {
  // expected-error@below {{block with no terminator, has %0 = "math.exp"(%arg0) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32}}
  %0 = math.exp %a : f32
}
