// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error@below {{'builtin.module' op can only contain attributes with dialect-prefixed names, found: 'plain'}}
module attributes {plain = 1} {}

// -----

// expected-error@below {{'builtin.module' op visibility expected to be one of ["public", "private", "nested"], but got "hidden"}}
"builtin.module"() <{sym_name = "m", sym_visibility = "hidden"}> ({
^body:
}) : () -> ()

// -----

func.func @cast_to_nothing(%a: i32) {
  // expected-error@below {{'builtin.unrealized_conversion_cast' op expected at least one result for cast operation}}
  "builtin.unrealized_conversion_cast"(%a) : (i32) -> ()
  return
}

// -----

// expected-error@below {{expected 'true' or 'false' values for i1 type}}
#flags = array<i1: 1>

// -----

// expected-error@below {{parsed 1 elements, but type ('complex<f32>') expected 2 elements}}
#half = dense<1.0> : tensor<3xcomplex<f32>>
