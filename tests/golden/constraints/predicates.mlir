// RUN: rilm opt --dialect %S/Rules.td -split-input-file -verify-diagnostics %s | FileCheck %s

// CHECK-LABEL: @accepted
func.func @accepted(%i: i32, %f: f16, %t: tensor<2x3xcomplex<f16>>, %v: vector<6xf32>, %odd: vector<3xf32>) {
  // What only C++ could decide holds.
  "rules.either"(%i) : (i32) -> ()
  "rules.both"(%f) : (f16) -> ()
  "rules.unreadable"() : () -> ()
  "rules.shapes"(%t, %v) : (tensor<2x3xcomplex<f16>>, vector<6xf32>) -> ()
  "rules.lists"() {rising = array<i32: 1, 4>, second = [9, 5], floats = [f32, bf16]} : () -> ()
  "rules.turn"(%v) {side = 1 : i32} : (vector<6xf32>) -> ()
  "rules.turn"(%odd) {side = 2 : i32} : (vector<3xf32>) -> ()
  %mask = rules.mask %v : vector<6xf32>
  // CHECK: arith.select %{{.*}} : vector<6xi1>, vector<6xf32>
  %0 = arith.select %mask, %v, %v : vector<6xi1>, vector<6xf32>
  return
}

// -----

func.func @false_beats_unknown(%i: i32) {
  // expected-error@below {{operand #0 must be a blessed float, but got 'i32'}}
  "rules.both"(%i) : (i32) -> ()
  return
}

// -----

func.func @nested_element(%t: tensor<2x3xcomplex<f32>>, %v: vector<6xf32>) {
  // expected-error@below {{operand #0 must be 2D tensor of}}
  "rules.shapes"(%t, %v) : (tensor<2x3xcomplex<f32>>, vector<6xf32>) -> ()
  return
}

// -----

func.func @element_counts(%t: tensor<2x3xi8>, %v: vector<4xf32>) {
  // expected-error@below {{failed to verify that all of {from, to} have same element count}}
  "rules.shapes"(%t, %v) : (tensor<2x3xi8>, vector<4xf32>) -> ()
  return
}

// -----

// expected-error@below {{attribute 'rising' failed to satisfy constraint}}
"rules.lists"() {rising = array<i32: 1, 4, 4>} : () -> ()

// -----

// expected-error@below {{attribute 'second' failed to satisfy constraint}}
"rules.lists"() {second = [3, 6]} : () -> ()

// -----

// expected-error@below {{attribute 'floats' failed to satisfy constraint: float types}}
"rules.lists"() {floats = [f32, i32]} : () -> ()

// -----

func.func @unlisted_case(%v: vector<2xf32>) {
  // expected-error@below {{attribute 'side' failed to satisfy constraint: a side}}
  "rules.turn"(%v) {side = 3 : i32} : (vector<2xf32>) -> ()
  return
}

// -----

func.func @inline_method(%v: vector<2x3xf32>) {
  // expected-error@below {{failed to verify that a left turn has an even last dimension}}
  "rules.turn"(%v) {side = 1 : i32} : (vector<2x3xf32>) -> ()
  return
}
