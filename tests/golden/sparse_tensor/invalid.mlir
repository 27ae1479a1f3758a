// RUN: rilm opt -split-input-file -verify-diagnostics %s

// expected-error @below {{unknown level format: compresed}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : compresed)}>>)

// -----

// expected-error @below {{invalid level type: level format doesn't support the properties}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : dense(nonunique))}>>)

// -----

// expected-error @below {{unknown level property: sorted}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed(sorted))}>>)

// -----

// expected-error @below {{SoA is only applicable to singleton lvlTypes.}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed(soa))}>>)

// -----

// expected-error @below {{expected compressed or loose_compressed level before singleton level}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : singleton)}>>)

// -----

// expected-error @below {{unexpected coordinate bitwidth: 12}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : dense), crdWidth = 12}>>)

// -----

// expected-error @below {{unexpected key: width}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : dense), width = 8}>>)

// -----

// expected-error @below {{implicit value must be zero}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : dense), implicitVal = 1.0 : f32}>>)

// -----

// expected-error @below {{explicit value type mismatch between encoding and tensor element type: 'i8' != 'f32'}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : dense), explicitVal = 1 : i8}>>)

// -----

// expected-error @below {{redefinition of identifier 'i'}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i, i) -> (i : dense)}>>)

// -----

// expected-error @below {{failed to infer lvlToDim from dimToLvl}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i + 1 : dense)}>>)

// -----

// expected-error @below {{expected n <= m in n_out_of_m}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : structured[3, 2])}>>)

// -----

// expected-error @below {{expected coeffiencts of Affine expressions to be equal to m of n_out_of_m level}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i floordiv 2 : dense, i mod 2 : structured[2, 4])}>>)

// -----

// expected-error @below {{Batch lvlType can only be leading levels.}}
func.func private @f(tensor<4x4xf32, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : batch)}>>)

// -----

// expected-error @below {{expected lvlToDim to be an inverse of dimToLvl}}
func.func private @f(tensor<4x4xf32, #sparse_tensor.encoding<{map = {a, b} (i = b, j = a) -> (a = i : dense, b = j : dense)}>>)

// -----

// expected-error @below {{Level-variable ordering mismatch. The variable 'b' was forward-declared as the 1st level; but is bound by the 0th specification.}}
func.func private @f(tensor<4x4xf32, #sparse_tensor.encoding<{map = {a, b} (i, j) -> (b = i : dense, a = j : dense)}>>)

// -----

// expected-error @below {{expect positive value or ? for slice size}}
func.func private @f(tensor<4xf32, #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(0, 0, 1)>) -> (i : dense)}>>)

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
// expected-error @below {{dimension-rank mismatch between encoding and tensor shape: 2 != 1}}
func.func private @f(tensor<4xf32, #csr>)

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
// expected-error @below {{expect larger level upper bound than lower bound}}
func.func private @f(!sparse_tensor.iterator<#csr, lvls = 1 to 1>)

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
func.func @f(%t: tensor<4x4xf32, #csr>) {
  // expected-error @below {{unexpected type for positions}}
  %p = sparse_tensor.positions %t {level = 1 : index} : tensor<4x4xf32, #csr> to memref<?xindex>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
func.func @f(%t: tensor<4x4xf32, #csr>) {
  // expected-error @below {{requested level is out of bounds}}
  %p = sparse_tensor.coordinates %t {level = 2 : index} : tensor<4x4xf32, #csr> to memref<?xindex>
  return
}

// -----

#coo = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
func.func @f(%t: tensor<4x4xf32, #coo>) {
  // expected-error @below {{inferred type(s) 'memref<?xindex, strided<[?], offset: ?>>' are incompatible with return type(s) of operation 'memref<?xindex>'}}
  // expected-error @below {{failed to infer returned types}}
  %p = sparse_tensor.coordinates %t {level = 1 : index} : tensor<4x4xf32, #coo> to memref<?xindex>
  return
}

// -----

#soa = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton(soa))}>
func.func @f(%t: tensor<4x4xf32, #soa>) {
  // expected-error @below {{expected sparse tensor with a COO region}}
  %p = sparse_tensor.coordinates_buffer %t : tensor<4x4xf32, #soa> to memref<?xindex>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
func.func @f(%t: tensor<4x4xf32, #csr>) {
  // expected-error @below {{inferred type(s) 'memref<?xf32>' are incompatible with return type(s) of operation 'memref<7xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %p = sparse_tensor.values %t : tensor<4x4xf32, #csr> to memref<7xf32>
  return
}

// -----

func.func @f(%t: tensor<4x4xf32>) {
  // expected-error @below {{operand #0 must be sparse tensor of any type values, but got 'tensor<4x4xf32>'}}
  %p = sparse_tensor.values %t : tensor<4x4xf32> to memref<?xf32>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
func.func @f(%t: tensor<4x4xf32, #csr>) {
  // expected-error @below {{operand #0 must be sparse tensor slice of any type values, but got 'tensor<4x4xf32, #sparse_tensor.encoding<{ map = (d0, d1) -> (d0 : dense, d1 : compressed), posWidth = 32 }>>'}}
  %p = sparse_tensor.slice.offset %t at 0 : tensor<4x4xf32, #csr>
  return
}

// -----

#vec = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @f(%t: tensor<?xf32>) {
  // expected-error @below {{unexpected conversion mismatch in dimension 0}}
  %s = sparse_tensor.convert %t : tensor<?xf32> to tensor<4xf32, #vec>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
#csc = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed), posWidth = 32}>
func.func @f(%t: tensor<4x6xf32, #csr>) {
  // expected-error @below {{Level size mismatch between source/dest tensors}}
  %s = sparse_tensor.reinterpret_map %t : tensor<4x6xf32, #csr> to tensor<4x6xf32, #csc>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
#coo = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
func.func @f(%t: tensor<4x6xf32, #csr>) {
  // expected-error @below {{Expected COO sparse tensors only}}
  %s = sparse_tensor.reorder_coo quick_sort %t : tensor<4x6xf32, #csr> to tensor<4x6xf32, #coo>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
func.func @f(%i: index) {
  // expected-error @below {{Coordinate rank mismatch with encoding}}
  %l = sparse_tensor.crd_translate dim_to_lvl [%i] as #csr : index
  return
}

// -----

#vec = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @f(%p: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @below {{inconsistent number of fields between input/output}}
  %s = sparse_tensor.assemble (%p), %v : (tensor<2xindex>), tensor<3xf32> to tensor<9xf32, #vec>
  return
}

// -----

#coo = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
func.func @f(%p: tensor<2xindex>, %v: tensor<3xf32>) {
  // expected-error @below {{input/output trailing COO level-ranks don't match}}
  %s = sparse_tensor.assemble (%p, %p), %v : (tensor<2xindex>, tensor<2xindex>), tensor<3xf32> to tensor<9x9xf32, #coo>
  return
}

// -----

#vec = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @f(%t: tensor<4xf32, #vec>) {
  // expected-error @below {{The concatenation dimension of the output tensor should be the sum of all the concatenation dimensions of the input tensors.}}
  %s = sparse_tensor.concatenate %t, %t {dimension = 0 : index} : tensor<4xf32, #vec>, tensor<4xf32, #vec> to tensor<9xf32>
  return
}

// -----

#coo = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>
func.func @f(%s: !sparse_tensor.storage_specifier<#coo>) {
  // expected-error @below {{requested position memory size on a singleton level}}
  %n = sparse_tensor.storage_specifier.get %s pos_mem_sz at 1 : !sparse_tensor.storage_specifier<#coo>
  return
}

// -----

func.func @f(%m: memref<4xindex>) {
  %n = arith.constant 3 : index
  // expected-error @below {{Expected dimension(xy) >= n * (rank(perm_map) + ny) got 4 < 6}}
  sparse_tensor.sort quick_sort %n, %m {perm_map = affine_map<(i, j) -> (j, i)>} : memref<4xindex>
  return
}

// -----

func.func @f(%n: index, %m: memref<4xindex>) {
  // expected-error @below {{Expected a permutation map, got (d0, d1) -> (d1, d1)}}
  sparse_tensor.sort quick_sort %n, %m {perm_map = affine_map<(i, j) -> (j, j)>} : memref<4xindex>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{select region yield type mismatch}}
  %y = sparse_tensor.select %x : f32 {
  ^bb0(%a: f32):
    sparse_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{right=identity requires second argument to have the same type as the output}}
  %y = sparse_tensor.binary %x, %x : f32, f32 to i8 overlap = {} left = {} right = identity
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{absent region cannot yield linalg argument}}
  %y = sparse_tensor.unary %x : f32 to f32 present = {} absent = {
    sparse_tensor.yield %x : f32
  }
  return
}

// -----

#vec = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @f(%t: tensor<4xf32, #vec>) {
  // expected-error @below {{Unmatched element type between input tensor and block argument, expected:f32, got: f64}}
  sparse_tensor.foreach in %t : tensor<4xf32, #vec> do {
  ^bb0(%i: index, %v: f64):
  }
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
func.func @f(%t: tensor<4x4xf32, #csr>) {
  // expected-error @below {{parent iterator should be specified iff level lower bound equals 0}}
  %s = sparse_tensor.extract_iteration_space %t lvls = 1 : tensor<4x4xf32, #csr> -> !sparse_tensor.iter_space<#csr, lvls = 1>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
#csc = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed), posWidth = 32}>
func.func @f(%t: tensor<4x4xf32, #csr>) {
  // expected-error @below {{inferred type(s) '!sparse_tensor.iter_space<<{ map = (d0, d1) -> (d0 : dense, d1 : compressed), posWidth = 32 }>, lvls = 0>' are incompatible with return type(s) of operation '!sparse_tensor.iter_space<<{ map = (d0, d1) -> (d1 : dense, d0 : compressed), posWidth = 32 }>, lvls = 0>'}}
  // expected-error @below {{failed to infer returned types}}
  %s = sparse_tensor.extract_iteration_space %t lvls = 0 : tensor<4x4xf32, #csr> -> !sparse_tensor.iter_space<#csc, lvls = 0>
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
!space = !sparse_tensor.iter_space<#csr, lvls = 0>
func.func @f(%s: !space) {
  // expected-error @below {{required out-of-bound coordinates}}
  sparse_tensor.iterate %i in %s at(_, %c) : !space {
  }
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
!space = !sparse_tensor.iter_space<#csr, lvls = 0>
func.func @f(%s: !space, %x: f32) {
  // expected-error @below {{different number of region iter_args and yielded values: 1 != 2}}
  %r = sparse_tensor.iterate %i in %s iter_args(%a = %x) : !space -> f32 {
    sparse_tensor.yield %x, %x : f32, f32
  }
  return
}

// -----

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32}>
!space = !sparse_tensor.iter_space<#csr, lvls = 0>
func.func @f(%s: !space) {
  // expected-error @below {{contains duplicated cases.}}
  sparse_tensor.coiterate (%s, %s) : (!space, !space) case %a, _ {
  } case %b, _ {
  }
  return
}
