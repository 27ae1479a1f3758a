// RUN: rilm run %s | FileCheck %s
// RUN: env RILM_THREADS=1 rilm run %s | FileCheck %s
// RUN: env RILM_THREADS=5 rilm run %s | FileCheck %s
// Matrices with enough entries for several bands: a few full rows, many short ones, and empty ones at both ends.

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), posWidth = 32, crdWidth = 16}>
#dcsr = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>
#each = affine_map<(i, j) -> (i, j)>
!dense = tensor<701x701xi32>
!csr = tensor<701x701xi32, #csr>
!dcsr = tensor<701x701xi32, #dcsr>

func.func private @skewed(%seed: index) -> !dense {
  %empty = tensor.empty() : !dense
  %matrix = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]} outs(%empty : !dense) {
  ^bb0(%unused: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %mixed = affine.apply affine_map<(i, j, seed) -> (i * 31 + j * 17 + seed)>(%i, %j, %seed)
    %gap = affine.apply affine_map<(i) -> (i floordiv 24 + 1)>(%i)
    %edge = affine.apply affine_map<(i) -> ((i + 9) mod 701)>(%i)
    %rest = arith.remui %mixed, %gap : index
    %c0 = arith.constant 0 : index
    %c12 = arith.constant 12 : index
    %is_hit = arith.cmpi eq, %rest, %c0 : index
    %is_inner = arith.cmpi uge, %edge, %c12 : index
    %is_stored = arith.andi %is_hit, %is_inner : i1
    %kept = arith.select %is_stored, %mixed, %c0 : index
    %value = arith.index_cast %kept : index to i32
    linalg.yield %value : i32
  } -> !dense
  return %matrix : !dense
}

func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = call @skewed(%c1) : (index) -> !dense
  %b = call @skewed(%c2) : (index) -> !dense
  %sa = sparse_tensor.convert %a : !dense to !csr
  %sb = sparse_tensor.convert %b : !dense to !csr
  %da = sparse_tensor.convert %a : !dense to !dcsr
  %zeros = arith.constant dense<0> : !dense
  %none = tensor.empty() : !csr

  %sum = linalg.add ins(%a, %b : !dense, !dense) outs(%zeros : !dense) -> !dense
  %sparse_sum = linalg.add ins(%sa, %sb : !csr, !csr) outs(%none : !csr) -> !csr
  %read_sum = sparse_tensor.convert %sparse_sum : !csr to !dense
  check.expect_eq(%read_sum, %sum) : !dense

  %product = linalg.matmul ins(%a, %b : !dense, !dense) outs(%zeros : !dense) -> !dense
  %sparse_product = linalg.matmul ins(%sa, %sb : !csr, !csr) outs(%none : !csr) -> !csr
  %read_product = sparse_tensor.convert %sparse_product : !csr to !dense
  check.expect_eq(%read_product, %product) : !dense

  %by_rows = linalg.matmul ins(%sa, %b : !csr, !dense) outs(%zeros : !dense) -> !dense
  check.expect_eq(%by_rows, %product) : !dense
  %by_stored_rows = linalg.matmul ins(%da, %b : !dcsr, !dense) outs(%zeros : !dense) -> !dense
  check.expect_eq(%by_stored_rows, %product) : !dense

  // Row 3 is full: (3 * 31 + 1) + (3 * 31 + 2).
  // CHECK: 189
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %element = tensor.extract %read_sum[%c3, %c0] : !dense
  return %element : i32
}
