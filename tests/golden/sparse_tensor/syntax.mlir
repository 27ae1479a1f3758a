// RUN: rilm opt %s | FileCheck %s

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32, crdWidth = 8}>
#blocks = #sparse_tensor.encoding<{
  map = {a, b, c, d} (i = a * 2 + c, j = b * 4 + d) ->
    (a = i floordiv 2 : dense, b = j floordiv 4 : dense, c = i mod 2 : dense, d = j mod 4 : compressed(nonordered, nonunique)),
  explicitVal = 1.0 : f32
}>
#window = #sparse_tensor.encoding<{map = [n] (i : #sparse_tensor<slice(1, ?, 2)>, j) -> (i : batch, j : loose_compressed)}>
!rows = !sparse_tensor.iter_space<#csr, lvls = 0>

func.func private @encodings(tensor<?x?xf32, #csr>, tensor<4x8xf32, #blocks>, tensor<4x8xf32, #window>)

func.func private @specifier(!sparse_tensor.storage_specifier<#csr>)

func.func @loops(%t: tensor<4x4xf32, #csr>, %zero: index) -> index {
  %all = sparse_tensor.extract_iteration_space %t lvls = 0 to 2 : tensor<4x4xf32, #csr> -> !sparse_tensor.iter_space<#csr, lvls = 0 to 2>
  %last = sparse_tensor.iterate %it in %all at(_, %j) iter_args(%seen = %zero) : !sparse_tensor.iter_space<#csr, lvls = 0 to 2> -> index {
    sparse_tensor.yield %j : index
  }
  %rows = sparse_tensor.extract_iteration_space %t lvls = 0 : tensor<4x4xf32, #csr> -> !rows
  sparse_tensor.coiterate (%rows, %rows) at(%i) : (!rows, !rows)
  case %left, %right {
  }
  case _, %right {
  }
  return %last : index
}

// CHECK: #sparse = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : dense, d1 : compressed), posWidth = 32, crdWidth = 8 }>
// CHECK: #sparse1 = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 floordiv 2 : dense, d1 floordiv 4 : dense, d0 mod 2 : dense, d1 mod 4 : compressed(nonunique, nonordered)), explicitVal = 1.000000e+00 : f32 }>
// CHECK: #sparse2 = #sparse_tensor.encoding<{ map = [s0](d0 : #sparse_tensor<slice(1, ?, 2)>, d1 : #sparse_tensor<slice(0, ?, 1)>) -> (d0 : batch, d1 : loose_compressed) }>
// CHECK: #sparse3 = #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : dense, d1 : compressed) }>
// CHECK: func.func private @encodings(tensor<?x?xf32, #sparse>, tensor<4x8xf32, #sparse1>, tensor<4x8xf32, #sparse2>)
// CHECK: func.func private @specifier(!sparse_tensor.storage_specifier<#sparse3>)
// CHECK: func.func @loops(%arg0: tensor<4x4xf32, #sparse>, %arg1: index) -> index {
// CHECK: %0 = sparse_tensor.extract_iteration_space %arg0 lvls = 0 to 2 : tensor<4x4xf32, #sparse> -> !sparse_tensor.iter_space<#sparse, lvls = 0 to 2>
// CHECK: %1 = sparse_tensor.iterate %arg4 in %0 at(_, %arg3) iter_args(%arg2 = %arg1) : !sparse_tensor.iter_space<#sparse, lvls = 0 to 2>  -> index {
// CHECK: sparse_tensor.yield %arg3 : index
// CHECK: %2 = sparse_tensor.extract_iteration_space %arg0 lvls = 0 : tensor<4x4xf32, #sparse> -> !sparse_tensor.iter_space<#sparse, lvls = 0>
// CHECK: sparse_tensor.coiterate (%2, %2) at(%arg2) : (!sparse_tensor.iter_space<#sparse, lvls = 0>, !sparse_tensor.iter_space<#sparse, lvls = 0>)
// CHECK: case %arg3, %arg4 {
// CHECK: case _, %arg3 {
// CHECK: return %1 : index
