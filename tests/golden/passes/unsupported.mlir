// RUN: rilm opt --lower-to-buffers -split-input-file -verify-diagnostics -allow-unregistered-dialect %s

func.func @custom(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot lower 'tosa.custom' to kernels}}
  %0 = tosa.custom %x {operator_name = "f", domain_name = "d", implementation_attrs = ""} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{cannot lower 'tosa.exp' on a tensor of unknown rank}}
  %0 = tosa.exp %x : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

func.func @unknown(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot lower 'other.op' to buffers}}
  %0 = "other.op"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
