// RUN: rilm opt -split-input-file -verify-diagnostics %s

// mlir-opt has none of these limits.

// expected-error @below {{shape exceeds the limit of 64 dimensions}}
"tosa.variable"() <{sym_name = "v", type = f32, var_shape = dense<1> : tensor<1000000xindex>}> : () -> ()

// -----

// expected-error @below {{shape exceeds the limit of 64 dimensions}}
%0 = "shape.const_shape"() <{shape = dense<1> : tensor<1000000xindex>}> : () -> !shape.shape

// -----

func.func @f(%v: vector<16777216xf32>) {
  // expected-error @below {{'vector<16777216xf32>' has more than 65536 elements}}
  %0 = vector.to_elements %v : vector<16777216xf32>
  return
}
