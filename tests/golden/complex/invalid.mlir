// RUN: rilm opt -split-input-file -verify-diagnostics %s

func.func @three_parts() {
  // expected-error@below {{'complex.constant' op requires 'value' to be a complex constant, represented as array of two values}}
  %0 = complex.constant [1.0, 2.0, 3.0] : complex<f64>
  return
}

// -----

func.func @not_numbers() {
  // expected-error@below {{'complex.constant' op requires attribute's elements to be float or integer attributes}}
  %0 = complex.constant ["a", "b"] : complex<f64>
  return
}

// -----

func.func @part_type() {
  // expected-error@below {{'complex.constant' op requires attribute's element types ('f64', 'f64') to match the element type of the op's return type ('f32')}}
  %0 = complex.constant [1.0, 2.0] : complex<f32>
  return
}

// -----

func.func @no_complex_side(%a: i32) {
  // expected-error@below {{'complex.bitcast' op requires that either input or output has a complex type}}
  %0 = complex.bitcast %a : i32 to f32
  return
}

// -----

func.func @widths(%a: complex<f32>) {
  // expected-error@below {{'complex.bitcast' op casting bitwidths do not match}}
  %0 = complex.bitcast %a : complex<f32> to i32
  return
}

// -----

func.func @vector_side(%a: vector<2xf32>) {
  // expected-error@below {{'complex.bitcast' op operand must be int/float/complex}}
  %0 = complex.bitcast %a : vector<2xf32> to complex<f32>
  return
}
