// RUN: rilm opt --lower-sparse-tensors -split-input-file -verify-diagnostics %s

#batched = #sparse_tensor.encoding<{map = (i, j) -> (i : batch, j : compressed)}>
func.func @batch(%a: tensor<2x4xf32, #batched>) {
  // expected-error @+1 {{cannot lower 'sparse_tensor.print' on a sparse tensor with batch levels}}
  sparse_tensor.print %a : tensor<2x4xf32, #batched>
  return
}

// -----

#list = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @pointer(%name: !llvm.ptr) -> tensor<?xf32, #list> {
  // expected-error @+1 {{unless the file's name comes from @getTensorFilename}}
  %a = sparse_tensor.new %name : !llvm.ptr to tensor<?xf32, #list>
  return %a : tensor<?xf32, #list>
}
