// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @argument_count(%n: i32) {
  // expected-error@below {{branch has 1 operands for successor #0, but target block has 0}}
  cf.br ^next(%n : i32)
  ^next:
  return
}

// -----

func.func @case_argument_type(%n: i32) {
  // expected-error@below {{type mismatch for bb argument #0 of successor #2}}
  cf.switch %n : i32, [default: ^plain, 1: ^plain, 2: ^typed(%n : i32)]
  ^typed(%f: f32):
  cf.br ^plain
  ^plain:
  return
}

// -----

func.func @weight_count(%c: i1) {
  // expected-error@below {{expects number of branch weights to match number of successors: 3 vs 2}}
  cf.cond_br %c weights([1, 2, 3]), ^next, ^next
  ^next:
  return
}

// -----

func.func @zero_weights(%c: i1) {
  // expected-error@below {{branch weights cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^next, ^next
  ^next:
  return
}

// -----

func.func @case_type(%n: i32) {
  // expected-error@below {{'cf.switch' op 'flag' type ('i32') should match case value type ('i8')}}
  "cf.switch"(%n)[^next, ^next] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
  ^next:
  return
}

// -----

func.func @case_count(%n: i32) {
  // expected-error@below {{'cf.switch' op number of case values (2) should match number of case destinations (1)}}
  "cf.switch"(%n)[^next, ^next] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<2xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
  ^next:
  return
}
