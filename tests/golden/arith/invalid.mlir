// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @signed_constant() {
  // expected-error@below {{'arith.constant' op integer return type must be signless}}
  %0 = arith.constant 1 : si8
  return
}

// -----

func.func @string_constant() {
  // expected-error@below {{'arith.constant' op value must be an integer, float, or elements attribute}}
  %0 = arith.constant "one" : i32
  return
}

// -----

func.func @scalable_constant() {
  // expected-error@below {{'arith.constant' op intializing scalable vectors with elements attribute is not supported unless it's a vector splat}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi32>
  return
}

// -----

func.func @extension_narrows(%a: i32) {
  // expected-error@below {{'arith.extui' op operand type 'i32' and result type 'i16' are cast incompatible}}
  %0 = arith.extui %a : i32 to i16
  return
}

// -----

func.func @truncation_keeps_width(%a: f16) {
  // expected-error@below {{'arith.truncf' op operand type 'f16' and result type 'bf16' are cast incompatible}}
  %0 = arith.truncf %a : f16 to bf16
  return
}

// -----

func.func @bitcast_width(%a: tensor<4xf32>) {
  // expected-error@below {{'arith.bitcast' op operand type 'tensor<4xf32>' and result type 'tensor<4xi64>' are cast incompatible}}
  %0 = arith.bitcast %a : tensor<4xf32> to tensor<4xi64>
  return
}

// -----

func.func @cast_changes_encoding(%a: tensor<4xi32, "a">) {
  // expected-error@below {{'arith.sitofp' op operand type 'tensor<4xi32, "a">' and result type 'tensor<4xf32, "b">' are cast incompatible}}
  %0 = arith.sitofp %a : tensor<4xi32, "a"> to tensor<4xf32, "b">
  return
}

// -----

func.func @no_index(%a: i32) {
  // expected-error@below {{'arith.index_cast' op operand type 'i32' and result type 'i64' are cast incompatible}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @no_index(%a: i32) {
  // expected-error@below {{'index.casts' op operand type 'i32' and result type 'i64' are cast incompatible}}
  %0 = index.casts %a : i32 to i64
  return
}

// -----

func.func @mask_kind(%m: tensor<4xi1, "a">, %v: tensor<4xf32>) {
  // expected-error@below {{'arith.select' op expected condition type to have the same shape as the result type, expected 'tensor<4xi1>', but got 'tensor<4xi1, "a">'}}
  %0 = arith.select %m, %v, %v : tensor<4xi1, "a">, tensor<4xf32>
  return
}
